//! `world-server run`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::BoolishValueParser;
use demesne_domains::RulesBuilder;

use super::exposure::ExposureArgs;
use super::logging::LogArgs;
use super::store::StoreArgs;
use crate::folder::Source;
use crate::{Error, Options, Server, limits};

const EXAMPLES: &str = "\
Examples:
  world-server run --world blank --data scratch --paused
  world-server run --world my-world --data my-data --listen 127.0.0.1:0 --json
  world-server run --database postgres://demesne@localhost/island
  world-server run --data new-data --restore monday.backup
  world-server run --listen 0.0.0.0:6767 --tls-cert fullchain.pem --tls-key privkey.pem
  world-server run --world my-world --data my-data --watch
  world-server run --config /etc/demesne/server.toml --log-format json";

/// Serve a world (the default command)
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct RunArgs {
    /// A TOML file whose keys are these flags. The environment beats it, and a flag beats both
    #[arg(long, env = "DEMESNE_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
    /// A bundled world or a world folder [default: the one that the data was last served with, or
    /// the world demo]
    #[arg(long, env = "DEMESNE_WORLD", value_name = "NAME|DIR")]
    world: Option<OsString>,
    #[command(flatten)]
    store: StoreArgs,
    /// First fill the store, which must be empty, from a backup or from JSON Lines
    #[arg(long, value_name = "FILE")]
    restore: Option<PathBuf>,
    /// The address to listen on; port 0 picks a free port
    #[arg(long, env = "DEMESNE_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:6767", value_parser = socket_address)]
    listen: SocketAddr,
    /// In a world with zones, the URL at which clients and the other servers reach this one
    /// [default: its own address]
    #[arg(long, env = "DEMESNE_ADVERTISE", value_name = "URL")]
    advertise: Option<String>,
    /// Start with time standing still
    #[arg(long, env = "DEMESNE_PAUSED", value_parser = BoolishValueParser::new())]
    paused: bool,
    /// Reload the world's types and scripts whenever its folder changes
    #[arg(long, env = "DEMESNE_WATCH", value_parser = BoolishValueParser::new())]
    watch: bool,
    /// Record the run, for `world-server replay`, with a file for each zone. An older recording there is moved to FILE.1
    #[arg(long, env = "DEMESNE_RECORD", value_name = "FILE")]
    record: Option<PathBuf>,
    /// Threads that share each step; any number gives the same results [default: one for each
    /// core, up to 16]
    #[arg(long, env = "DEMESNE_THREADS", value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// The most that one client is sent, in KiB a second
    #[arg(long, env = "DEMESNE_CLIENT_BUDGET", value_name = "KIB", default_value_t = limits::BUDGET_BYTES_PER_S / 1024)]
    #[arg(value_parser = clap::value_parser!(u32).range(4..=1 << 20))]
    client_budget: u32,
    /// Once it accepts calls, print its address as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    exposure: ExposureArgs,
    #[command(flatten)]
    log: LogArgs,
}

pub(super) fn run(args: RunArgs, kits: RulesBuilder) -> ExitCode {
    args.log.install();
    let logs_json = args.log.is_json();
    let served = tokio::runtime::Runtime::new().map_err(Error::System).and_then(|runtime| {
        let served = runtime.block_on(serve(args, kits));
        // A load or a restore that Ctrl-C has interrupted is not waited for.
        runtime.shutdown_background();
        served
    });
    match served {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if logs_json => {
            tracing::error!(%error, "the server has failed");
            ExitCode::FAILURE
        }
        Err(Error::Folder(problems)) => {
            problems.print();
            ExitCode::FAILURE
        }
        Err(error) => {
            _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn serve(args: RunArgs, kits: RulesBuilder) -> Result<(), Error> {
    let RunArgs {
        world,
        store,
        restore,
        listen,
        advertise,
        paused,
        watch,
        record,
        threads,
        client_budget,
        json,
        exposure,
        ..
    } = args;
    let client_budget = client_budget * 1024;
    let (database, data) = (store.database()?, store.data);
    let saved_in = database.as_ref().map_or(data.display().to_string(), ToString::to_string);
    let world = world.map(Source::parse).transpose()?;
    let mut signal = std::pin::pin!(stop_signal().map_err(Error::System)?);
    let options = Options {
        world,
        data: data.clone(),
        database,
        restore,
        listen,
        advertise,
        paused,
        watch,
        record,
        threads,
        client_budget,
        exposure: exposure.into(),
    };
    let server = tokio::select! {
        server = Server::start(options, kits) => server?,
        // The store takes a stop at any moment, so there is nothing to finish.
        () = &mut signal => return Ok(()),
    };
    let greeting = if json {
        let (address, world) = (server.address(), server.world_name());
        let (console, data) = (format!("{address}/"), data.to_string_lossy());
        serde_json::json!({ "address": address, "console": console, "world": world, "data": data })
            .to_string()
    } else {
        greeting(&server, &data, &saved_in, paused)
    };
    // The server is of use even if nobody reads its output.
    _ = writeln!(io::stdout(), "{greeting}");
    server.serve_until(signal).await
}

fn greeting(server: &Server, data: &Path, saved_in: &str, paused: bool) -> String {
    let (name, address) = (server.world_name(), server.address());
    let from_cargo =
        std::env::var_os("CARGO_PKG_NAME").is_some_and(|package| package == env!("CARGO_PKG_NAME"));
    let cargo = if cfg!(debug_assertions) { "cargo run" } else { "cargo run --release" };
    let mut admin =
        if from_cargo { format!("{cargo} --bin world-admin --") } else { "world-admin".to_owned() };
    if data != Path::new("./data") {
        admin = format!("{admin} --data {}", shell_word(&data.to_string_lossy()));
    }
    let mut next =
        vec![format!("{admin} status"), format!("{admin} find --near 0,0,0 --within 50")];
    next.extend(paused.then(|| format!("{admin} resume")));
    let in_clear = address.starts_with("http:");
    next.extend(
        (from_cargo && in_clear).then(|| format!("{cargo} --example first_client -- {address}")),
    );
    format!(
        "Serving {name:?} at {address}, saved in {saved_in}. Ctrl-C stops it.\n\
         The console is at {address}/ and takes the token in {}.\n\n\
         In another terminal, try:\n  {}\n",
        data.join("admin.token").display(),
        next.join("\n  ")
    )
}

fn shell_word(text: &str) -> String {
    let plain = text.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    if plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// Catches signals from the moment that it is called, not from when it is first polled.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    // Past `ulimit -f`, a write then fails as on a full disk, and does not kill the server.
    const SIGXFSZ: i32 = 25;
    drop(signal(SignalKind::from_raw(SIGXFSZ))?);
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}

fn socket_address(text: &str) -> Result<SocketAddr, String> {
    let remedy = "give an address and a port, such as 127.0.0.1:6767";
    let found = text.trim().to_socket_addrs().map_err(|error| format!("{error}; {remedy}"))?;
    found
        .min_by_key(SocketAddr::is_ipv6)
        .ok_or_else(|| format!("the name has no address; {remedy}"))
}
