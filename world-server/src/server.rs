//! Puts the parts together: the store, the tick thread and the gRPC services.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use demesne_domains::RulesBuilder;
use demesne_persistence::{Backup, Journal, Store};
use tokio::sync::oneshot;
use tokio::task::{JoinHandle, JoinSet};
use tonic_health::server::HealthReporter;

use crate::audit::Audit;
use crate::data_folder::DataFolder;
use crate::folder::{self, LoadedWorld, Source};
use crate::listener::Listener;
use crate::opening::open_world;
use crate::reloader::{Beginning, Reloader};
use crate::zone::{self, Engine, Identity, Recording, ZoneHandle};
use crate::{DatabaseUrl, Error, Exposure, limits, restoring, services};

/// The store's setting that remembers which world its data was last served with.
const WORLD_SETTING: &str = "world";
/// In the data folder.
const AUDIT_FILE: &str = "audit.jsonl";
/// How long a stop waits for clients to read the ends of their streams.
const FAREWELL: Duration = Duration::from_secs(1);

/// What to serve, and where.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The world. `None` is the one that the data was last served with, or `demo` for new data.
    pub world: Option<Source>,
    /// The folder of `server.json` and `admin.token`, and of the store unless that is elsewhere.
    pub data: PathBuf,
    /// The store's database. `None` is SQLite, in the data folder.
    pub database: Option<DatabaseUrl>,
    /// A backup to fill the store from, which must then be empty.
    pub restore: Option<PathBuf>,
    /// The address to listen on. Port 0 picks a free port.
    pub listen: SocketAddr,
    /// Whether time stands still at first.
    pub paused: bool,
    /// Whether to reload the world whenever its folder changes.
    pub watch: bool,
    /// The file to record the run in, for `world-server replay`.
    pub record: Option<PathBuf>,
    /// Threads that share each step. `None` is one for each core, up to 16.
    pub threads: Option<NonZeroUsize>,
    /// The most bytes a second that one client is sent; 256 KiB at first, and at least 4 KiB.
    pub client_budget: u32,
    /// Who may connect, and on what terms.
    pub exposure: Exposure,
}

impl Default for Options {
    fn default() -> Self {
        let listen = (Ipv4Addr::LOCALHOST, 6767).into();
        Self {
            world: None,
            data: "data".into(),
            database: None,
            restore: None,
            listen,
            paused: false,
            watch: false,
            record: None,
            threads: None,
            client_budget: limits::BUDGET_BYTES_PER_S,
            exposure: Exposure::default(),
        }
    }
}

/// A running server. End it with [`stop`](Self::stop) or [`serve_until`](Self::serve_until).
pub struct Server {
    address: String,
    world_name: String,
    data: DataFolder,
    store: Store,
    journal: Journal,
    zone: ZoneHandle,
    ticking: JoinHandle<bool>,
    health: HealthReporter,
    stop_listening: oneshot::Sender<()>,
    listening: JoinHandle<()>,
    /// They end when this is dropped.
    chores: JoinSet<()>,
}

impl Server {
    /// Opens the world under the rulesets in `kits`, and returns once it accepts calls.
    pub async fn start(options: Options, kits: RulesBuilder) -> Result<Self, Error> {
        let listener = Listener::prepare(options.listen, &options.exposure)?;
        let data = DataFolder(options.data.clone());
        let database = data.database(options.database.as_ref())?;
        let backup = match &options.restore {
            Some(path) => Some(restoring::read(path).await?),
            None => None,
        };
        let (source, mut loaded, store) =
            open_sources(&options, &database, backup.as_ref(), kits.clone()).await?;
        data.withdraw()?;
        let admin_token = data.admin_token()?;
        let (connections, address) = listener.bind()?;

        if let Some(backup) = backup {
            // A start that fails after this cannot be repeated.
            if let Some(path) = &options.record {
                let failure = |source| Error::File { path: path.clone(), source };
                Recording::reserve(path).map_err(failure)?;
            }
            restoring::write(backup, &store).await?;
        }
        let (world_name, beginning) = (loaded.name.clone(), Beginning::of(&mut loaded));
        let (mut world, journal) =
            open_world(&store, loaded, data.earlier_database(&database)).await?;
        remember_world(&store, &source).await?;
        data.note_database(&database)?;
        tracing::info!(world = ?world_name, tick = world.tick(), entities = world.entity_count(), %database, "opened");
        let identity = Identity {
            world_name: world_name.clone(),
            epoch: store.next_epoch().await?,
            budget_bytes_per_s: options.client_budget.max(limits::LEAST_BUDGET_BYTES_PER_S),
        };
        let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        let threads = options.threads.unwrap_or(cores.min(limits::DEFAULT_THREADS));
        world.set_threads(threads).map_err(|error| Error::System(io::Error::other(error)))?;
        let recording = options.record.map(|path| {
            Recording::start(&path, &mut world, &source.locator())
                .map_err(|source| Error::File { path, source })
        });
        let engine = Engine::new(world, identity, journal.clone(), recording.transpose()?);
        let metrics = engine.metrics.clone();
        let (zone, thread) =
            zone::spawn(engine, options.paused, store.clone()).map_err(Error::System)?;
        let ticking = tokio::task::spawn_blocking(move || thread.join().is_ok());

        let audit = Audit::start(options.data.join(AUDIT_FILE));
        let watched = source.path().filter(|_| options.watch).map(PathBuf::from);
        let reloader =
            Arc::new(Reloader::new(source, kits, beginning, zone.clone(), metrics.clone()));
        let mut chores = JoinSet::new();
        chores.spawn(metrics.clone().keep_history(journal.clone()));
        if let Some(folder) = watched {
            chores.spawn(reloader.clone().watch(folder, audit.clone()).await);
        }
        let parts = services::Parts {
            zone: zone.clone(),
            store: store.clone(),
            journal: journal.clone(),
            metrics,
            audit,
            reloader,
        };
        let (routes, health, backstage) =
            services::routes(parts, &admin_token, listener.admission()).await;
        let (stop_listening, stopped) = oneshot::channel();
        let certificate = listener.certificate.clone();
        let listening = tokio::spawn(
            listener.serve(connections, routes, backstage, async { _ = stopped.await }),
        );

        let server = Self {
            address,
            world_name,
            data,
            store,
            journal,
            zone,
            ticking,
            health,
            stop_listening,
            listening,
            chores,
        };
        match server.data.announce(&server.address, certificate.as_deref(), &admin_token) {
            Ok(()) => Ok(server),
            Err(error) => server.stop().await.and(Err(error)),
        }
    }

    /// The URL that clients on this machine connect to.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// The name of the world.
    pub fn world_name(&self) -> &str {
        &self.world_name
    }

    /// Has every player leave, saves all, and releases the data folder.
    pub async fn stop(self) -> Result<(), Error> {
        self.serve_until(async {}).await
    }

    /// Serves until `signal` is ready, then [stops](Self::stop). It stops early, with an error, if
    /// the world does, or if the store can never be written again.
    pub async fn serve_until(mut self, signal: impl Future<Output = ()>) -> Result<(), Error> {
        let ended_early = tokio::select! {
            () = signal => None,
            () = self.journal.stopped() => None,
            ended = &mut self.ticking => Some(ended),
        };
        tracing::info!("stopping");
        self.chores.abort_all();
        let withdrawn = self.data.withdraw();
        services::report_stopping(&self.health).await;
        _ = self.stop_listening.send(());
        self.zone.stop();
        let ended = match ended_early {
            Some(ended) => ended,
            None => self.ticking.await,
        };
        let saved = self.journal.close().await;
        if tokio::time::timeout(FAREWELL, &mut self.listening).await.is_err() {
            self.listening.abort();
        }
        self.store.close().await;
        saved?;
        if !ended.map_err(|error| Error::System(io::Error::other(error)))? {
            return Err(Error::Panicked);
        }
        tracing::info!("saved and stopped");
        withdrawn
    }
}

async fn open_sources(
    options: &Options,
    database: &DatabaseUrl,
    backup: Option<&Backup>,
    kits: RulesBuilder,
) -> Result<(Source, LoadedWorld, Store), Error> {
    let load = |source: &Source| {
        if options.watch && source.path().is_none() {
            return Err(Error::NothingToWatch(source.to_string()));
        }
        let loaded = folder::load_copying(source, kits, options.record.is_some())?;
        for warning in loaded.warnings.iter() {
            let place = format!("{}:{}:{}", warning.file(), warning.line(), warning.column());
            tracing::warn!(?place, message = ?warning.message(), help = warning.help());
        }
        Ok::<_, Error>(loaded)
    };
    let last_served = |last: Option<&str>| {
        let last = last.unwrap_or("bundled:demo");
        Source::parse(last).map_err(|_| Error::WorldGone(last.to_owned()))
    };
    let open = Store::open_at(&options.data, database);
    let source = match (&options.world, backup) {
        (Some(source), _) => source.clone(),
        (None, Some(backup)) => last_served(backup.setting(WORLD_SETTING))?,
        (None, None) => {
            let store = open.await?;
            let source = last_served(store.setting(WORLD_SETTING).await?.as_deref())?;
            return Ok((source.clone(), load(&source)?, store));
        }
    };
    // The world comes first, so that a mistake in it leaves no data folder behind.
    let loaded = load(&source)?;
    Ok((source, loaded, open.await?))
}

async fn remember_world(store: &Store, source: &Source) -> Result<(), Error> {
    let now = source.locator();
    if let Some(last) = store.setting(WORLD_SETTING).await?.filter(|last| *last != now) {
        tracing::warn!(
            ?last,
            ?now,
            "this data was last served with another world: its entities carry on under the new \
             rules, and the new world's entities are not added; for a fresh world, name a new --data"
        );
    }
    Ok(store.set_setting(WORLD_SETTING, &now).await?)
}
