//! Puts the parts together: the store, the zones and the gRPC services.

use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use demesne_domains::RulesBuilder;
use demesne_persistence::{Backup, Card, Store};
use tokio::sync::oneshot;
use tokio::task::{JoinHandle, JoinSet};
use tonic_health::server::HealthReporter;

use crate::audit::Audit;
use crate::data_folder::{DataFolder, new_token};
use crate::folder::{self, LoadedWorld, Source};
use crate::listener::Listener;
use crate::realm::{Realm, Running, Setup, Steward};
use crate::zone::Recording;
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
    /// The world. `None` is the one that the data was last served with. For new data it is `demo`,
    /// unless the program has [its own](folder::bundle).
    pub world: Option<Source>,
    /// The folder of `server.json` and `admin.token`, and of the store unless that is elsewhere.
    pub data: PathBuf,
    /// The store's database. `None` is SQLite, in the data folder.
    pub database: Option<DatabaseUrl>,
    /// A backup to fill the store from, which must then be empty.
    pub restore: Option<PathBuf>,
    /// The address to listen on. Port 0 picks a free port.
    pub listen: SocketAddr,
    /// In a world with zones, the URL at which clients and the other servers reach this one.
    pub advertise: Option<String>,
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
            advertise: None,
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
    zones: Zones,
    health: HealthReporter,
    stop_listening: oneshot::Sender<()>,
    listening: JoinHandle<()>,
    /// They end when this is dropped.
    chores: JoinSet<()>,
}

enum Zones {
    /// The one zone of a world that declares none.
    Whole(Running),
    /// The steward, which stops when the sender is dropped.
    Shared(oneshot::Sender<()>, JoinHandle<Result<(), Error>>),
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
        let (source, loaded, mut store) =
            open_sources(&options, &database, backup.as_ref(), kits.clone()).await?;
        data.withdraw()?;
        let admin_token = data.admin_token()?;
        let (connections, address) = listener.bind()?;
        let (world_name, has_zones) = (loaded.name.clone(), !loaded.zones.is_empty());
        let advertised = advertised(&options, &address, has_zones && database.is_postgres())?;

        if let Some(backup) = backup {
            // A start that fails after this cannot be repeated.
            if let Some(path) = options.record.as_ref().filter(|_| !has_zones) {
                let failure = |source| Error::File { path: path.clone(), source };
                Recording::reserve(path).map_err(failure)?;
            }
            restoring::write(backup, &store).await?;
            if has_zones {
                store.close().await;
                store = Store::open_shared(&options.data, &database).await?;
            }
        }
        let card = Card::new(
            advertised,
            listener.certificate.clone(),
            new_token().map_err(Error::System)?,
        );
        let roster = if has_zones { Some(store.roster().await?) } else { None };
        let realm = Realm::new(
            world_name.clone(),
            loaded.zones.clone(),
            store.clone(),
            card,
            roster.clone(),
        );
        let audit = Audit::start(options.data.join(AUDIT_FILE), has_zones.then(|| store.clone()));
        let expected_in = data.earlier_database(&database);
        let setup =
            Setup { options, source: source.clone(), kits, audit: audit.clone(), expected_in };
        tracing::info!(%database, "opening");
        let zones = Zones::start(&realm, setup, loaded).await?;
        let noted =
            async { remember_world(&store, &source).await.and(data.note_database(&database)) };
        if let Err(error) = noted.await {
            return zones.stop().await.and(Err(error));
        }

        let mut chores = JoinSet::new();
        let (routes, health, backstage) =
            services::routes(&realm, audit, &admin_token, listener.admission(), &mut chores).await;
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
            zones,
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
    /// the world does, or if the store can never be written again. In a world with zones, only that
    /// zone stops, and is opened again.
    pub async fn serve_until(mut self, signal: impl Future<Output = ()>) -> Result<(), Error> {
        tokio::select! {
            () = signal => {}
            () = self.zones.failure() => {}
        }
        tracing::info!("stopping");
        self.chores.abort_all();
        let withdrawn = self.data.withdraw();
        services::report_stopping(&self.health).await;
        _ = self.stop_listening.send(());
        let saved = self.zones.stop().await;
        if tokio::time::timeout(FAREWELL, &mut self.listening).await.is_err() {
            self.listening.abort();
        }
        self.store.close().await;
        saved?;
        tracing::info!("saved and stopped");
        withdrawn
    }
}

impl Zones {
    async fn start(
        realm: &std::sync::Arc<Realm>,
        setup: Setup,
        loaded: LoadedWorld,
    ) -> Result<Self, Error> {
        let Some(roster) = realm.roster.clone() else {
            return Running::open(realm, &setup, "", loaded, realm.store.clone())
                .await
                .map(Self::Whole);
        };
        if let Some(database) = setup.expected_in.clone()
            && realm.store.setting(WORLD_SETTING).await?.is_none()
        {
            return Err(Error::WorldMissing(database));
        }
        let (steward, (keep, kept)) =
            (Steward::start(realm.clone(), setup, roster).await?, oneshot::channel());
        Ok(Self::Shared(keep, tokio::spawn(steward.run(async { _ = kept.await }))))
    }

    async fn failure(&mut self) {
        match self {
            Self::Whole(running) => running.failure().await,
            Self::Shared(keep, _) => keep.closed().await,
        }
    }

    async fn stop(self) -> Result<(), Error> {
        match self {
            Self::Whole(running) => running.stop().await,
            Self::Shared(keep, steward) => {
                drop(keep);
                steward.await.unwrap_or(Err(Error::Panicked))
            }
        }
    }
}

/// `own` is the URL for clients on this machine.
fn advertised(options: &Options, own: &str, has_peers: bool) -> Result<String, Error> {
    let Some(given) = options.advertise.as_deref().map(str::trim) else {
        return match has_peers && options.listen.ip().is_unspecified() {
            true => Err(Error::Advertise("this server listens on every address".to_owned())),
            false => Ok(own.to_owned()),
        };
    };
    let (scheme, host) =
        given.split_once("://").unwrap_or((own.split(':').next().unwrap_or_default(), given));
    let (scheme, host) = (
        scheme.to_ascii_lowercase(),
        host.trim_end_matches('/').parse::<http::uri::Authority>().ok(),
    );
    match host.filter(|it| {
        !it.as_str().contains(['@', ','])
            && (scheme == "https" || scheme == "http" && it.port().is_some())
    }) {
        Some(host) => Ok(format!("{scheme}://{host}")),
        None => Err(Error::Advertise(format!("{given:?} is no URL with a host and a port"))),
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
    let last_served = |last: Option<&str>| match last {
        Some(last) => Source::parse(last).map_err(|_| Error::WorldGone(last.to_owned())),
        None => Ok(Source::usual()),
    };
    let open = async |has_zones: bool| match has_zones && backup.is_none() {
        true => Store::open_shared(&options.data, database).await,
        false => Store::open_at(&options.data, database).await,
    };
    let source = match (&options.world, backup) {
        (Some(source), _) => source.clone(),
        (None, Some(backup)) => last_served(backup.setting(WORLD_SETTING))?,
        (None, None) => match Store::shared_setting(database, WORLD_SETTING).await {
            Some(last) => last_served(Some(&last))?,
            None => {
                let store = open(false).await?;
                let source = last_served(store.setting(WORLD_SETTING).await?.as_deref())?;
                let loaded = load(&source)?;
                if loaded.zones.is_empty() {
                    return Ok((source, loaded, store));
                }
                store.close().await;
                return Ok((source, loaded, open(true).await?));
            }
        },
    };
    // The world comes first, so that a mistake in it leaves no data folder behind.
    let loaded = load(&source)?;
    let store = open(!loaded.zones.is_empty()).await?;
    Ok((source, loaded, store))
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
