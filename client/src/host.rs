//! A server inside the client's process.

use std::ffi::OsString;
use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, anyhow};
use demesne_domains::RulesBuilder;
use demesne_server::folder::Source;
use demesne_server::{Error, Options, Server};
use tokio::sync::oneshot;

pub(crate) const SHARED_PORT: u16 = 6767;

/// A world to host, and where it is kept.
#[derive(Clone, Debug)]
pub(crate) struct Save {
    /// `None` is the one that the data was last served with.
    pub(crate) world: Option<OsString>,
    pub(crate) data: PathBuf,
    /// Whether others on the network may join.
    pub(crate) is_shared: bool,
}

/// Dropping it saves the world and stops it, as [`stop`](Self::stop) does.
pub(crate) struct Host {
    pub(crate) is_shared: bool,
    address: Arc<OnceLock<String>>,
    running: Option<(oneshot::Sender<()>, JoinHandle<Result<()>>)>,
}

impl Host {
    /// Returns at once. The world is ready when it has an [address](Self::address).
    pub(crate) fn start(save: Save, rules: fn() -> RulesBuilder) -> Result<Self> {
        let (is_shared, options) = (save.is_shared, options(save)?);
        let (address, (stop, stopped)) = (Arc::new(OnceLock::new()), oneshot::channel());
        let announced = address.clone();
        let serve = async move || {
            let server = Server::start(options, rules()).await?;
            _ = announced.set(server.address().to_owned());
            server.serve_until(async { _ = stopped.await }).await
        };
        let thread = thread::Builder::new().name("demesne-host".into()).spawn(move || {
            let mut runtime = tokio::runtime::Builder::new_multi_thread();
            let runtime = runtime.worker_threads(2).enable_all().build()?;
            runtime.block_on(serve()).map_err(explain)
        });
        let running = Some((stop, thread.context("the system refused a thread")?));
        Ok(Self { is_shared, address, running })
    }

    pub(crate) fn address(&self) -> Option<&str> {
        self.address.get().map(String::as_str)
    }

    /// Whether it has ended by itself. [`stop`](Self::stop) then says why.
    pub(crate) fn has_ended(&self) -> bool {
        self.running.as_ref().is_none_or(|(_, thread)| thread.is_finished())
    }

    /// Waits until all is saved.
    pub(crate) fn stop(&mut self) -> Result<()> {
        let Some((stop, thread)) = self.running.take() else { return Ok(()) };
        drop(stop);
        thread.join().unwrap_or_else(|_| Err(anyhow!("the hosted world stopped on a fault")))
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.stop().unwrap_or_else(|error| tracing::error!("{error:#}"));
    }
}

/// The server's own remedies name flags that the client does not have.
fn explain(error: Error) -> anyhow::Error {
    match error {
        Error::Listen { address, source } => {
            anyhow!(
                "cannot listen on {address}: {source}; stop what else is there, or do not share"
            )
        }
        Error::WorldGone(world) => {
            anyhow!("the save's world is gone ({world}); name its new place with --host and --data")
        }
        other => anyhow!("{other}"),
    }
}

fn options(save: Save) -> Result<Options> {
    let mut options = Options::default();
    options.world = save.world.map(Source::parse).transpose()?;
    options.data = save.data;
    // The other cores are for drawing.
    options.threads = Some(NonZeroUsize::MIN);
    options.listen = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
    if save.is_shared {
        options.listen = SocketAddr::from((Ipv4Addr::UNSPECIFIED, SHARED_PORT));
        (options.exposure.allow_plaintext, options.exposure.guests) = (true, Some(true));
    }
    Ok(options)
}
