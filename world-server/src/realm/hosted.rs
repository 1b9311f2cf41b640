//! One zone that runs in this process: its tick thread, its journal and its chores.

use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use demesne_domains::RulesBuilder;
use demesne_persistence::{Journal, Store};
use demesne_protocol::v1;
use tokio::task::{JoinHandle, JoinSet};

use super::{Realm, courier};
use crate::audit::Audit;
use crate::folder::{self, LoadedWorld, Source};
use crate::metrics::Metrics;
use crate::opening::open_world;
use crate::reloader::{Beginning, Reloader};
use crate::zone::{self, Engine, Identity, Recording, ZoneHandle};
use crate::{Error, Options, limits};

/// What every zone of this server is opened with.
pub(crate) struct Setup {
    pub(crate) options: Options,
    pub(crate) source: Source,
    pub(crate) kits: RulesBuilder,
    pub(crate) audit: Audit,
    /// Where the data folder's world has been, so that an empty store is a mistake.
    pub(crate) expected_in: Option<String>,
}

/// A zone, as the services have it.
pub(crate) struct Hosted {
    /// Empty in a world that declares none.
    pub(crate) name: String,
    pub(crate) zone: ZoneHandle,
    pub(crate) store: Store,
    pub(crate) journal: Journal,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) reloader: Arc<Reloader>,
}

/// A zone, as its owner has it. End it with [`stop`](Self::stop).
pub(crate) struct Running {
    pub(crate) hosted: Arc<Hosted>,
    ticking: JoinHandle<bool>,
    /// Whether the tick thread ended well, once it has.
    ticked: Option<bool>,
    /// They end when this is dropped.
    chores: JoinSet<()>,
}

impl Setup {
    pub(crate) fn source_of(&self, zone: &str) -> Source {
        if zone.is_empty() { self.source.clone() } else { self.source.zone(zone) }
    }

    /// Reads a zone's folder as it is now.
    pub(super) async fn load(&self, zone: &str) -> Result<LoadedWorld, Error> {
        let (source, kits, copies) =
            (self.source_of(zone), self.kits.clone(), self.options.record.is_some());
        let load = tokio::task::spawn_blocking(move || folder::load_copying(&source, kits, copies));
        Ok(load.await.map_err(system)??)
    }
}

impl Running {
    pub(crate) async fn open(
        realm: &Arc<Realm>,
        setup: &Setup,
        name: &str,
        mut loaded: LoadedWorld,
        store: Store,
    ) -> Result<Self, Error> {
        let (options, source, beginning) =
            (&setup.options, setup.source_of(name), Beginning::of(&mut loaded));
        let zones = realm.has_zones().then(|| realm.zones(name));
        let expected_in = setup.expected_in.clone().filter(|_| !realm.has_zones());
        let (mut world, journal) = open_world(&store, loaded, zones, expected_in).await?;
        if realm.has_zones() && store.unlisted_zones().await?.iter().any(|it| it == name) {
            let travelling = world.outbox(0).flatten().flat_map(|it| it.passports);
            let passports = world.passports(None).into_iter().chain(travelling).collect();
            store.list_characters(passports, Some(name)).await?;
        }
        let zone = Some(name).filter(|it| !it.is_empty());
        tracing::info!(world = ?realm.world_name, zone, tick = world.tick(), entities = world.entity_count(), "opened");

        let identity = Identity {
            world_name: realm.world_name.clone(),
            zone: name.to_owned(),
            epoch: store.next_epoch().await?,
            budget_bytes_per_s: options.client_budget.max(limits::LEAST_BUDGET_BYTES_PER_S),
        };
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let share =
            NonZeroUsize::new(cores / realm.names.len().max(1)).unwrap_or(NonZeroUsize::MIN);
        world
            .set_threads(options.threads.unwrap_or(share.min(limits::DEFAULT_THREADS)))
            .map_err(system)?;
        let recording = options.record.as_deref().map(|path| {
            let path = recording_of(name, path);
            Recording::start(&path, &mut world, &source.locator())
                .map_err(|source| Error::File { path, source })
        });
        let (letters_before, engine) = (
            world.letters_sent(),
            Engine::new(world, identity, journal.clone(), recording.transpose()?),
        );
        let metrics = engine.metrics.clone();
        let (zone, thread) =
            zone::spawn(engine, options.paused, store.clone()).map_err(Error::System)?;
        let ticking = tokio::task::spawn_blocking(move || thread.join().is_ok());

        let watched = source.path().filter(|_| options.watch).map(PathBuf::from);
        let reloader = Arc::new(Reloader::new(
            source,
            setup.kits.clone(),
            beginning,
            zone.clone(),
            metrics.clone(),
        ));
        let mut chores = JoinSet::new();
        chores.spawn(metrics.clone().keep_history(journal.clone()));
        if let Some(folder) = watched {
            chores.spawn(reloader.clone().watch(folder, setup.audit.clone()).await);
        }
        let hosted =
            Arc::new(Hosted { name: name.to_owned(), zone, store, journal, metrics, reloader });
        if realm.has_zones() {
            chores.spawn(courier::follow_up(hosted.clone(), letters_before));
            chores.spawn(courier::receive(realm.clone(), hosted.clone()));
            chores.spawn(courier::report_on_zones(realm.clone(), hosted.clone()));
        }
        realm.host(name, Some(hosted.clone()));
        Ok(Self { hosted, ticking, ticked: None, chores })
    }

    /// Ready once the world has stopped on a fault, or its store can never be written again.
    pub(crate) async fn failure(&mut self) {
        tokio::select! {
            () = self.hosted.journal.stopped() => {}
            ended = &mut self.ticking => self.ticked = Some(ended.unwrap_or(false)),
        }
    }

    /// Has every player leave, and saves all.
    pub(crate) async fn stop(mut self) -> Result<(), Error> {
        self.chores.shutdown().await;
        self.hosted.zone.stop();
        let ticked = match self.ticked {
            Some(ticked) => ticked,
            None => self.ticking.await.unwrap_or(false),
        };
        self.hosted.journal.close().await?;
        if ticked { Ok(()) } else { Err(Error::Panicked) }
    }
}

impl Hosted {
    pub(super) fn load(&self) -> v1::ZoneStatus {
        let sample = self.metrics.last_sample();
        v1::ZoneStatus {
            zone: self.name.clone(),
            running: true,
            entities: self.metrics.entities.get(),
            clients: self.metrics.clients.get() as u32,
            tick_ms: sample.phase_ms.iter().sum::<f32>().max(0.0),
            commits_per_s: sample.commits_per_s,
            written_bytes_per_s: sample.written_bytes_per_s,
            ..Default::default()
        }
    }
}

/// `run.rec` becomes `run.ZONE.rec`.
fn recording_of(zone: &str, path: &Path) -> PathBuf {
    match (zone, path.extension()) {
        ("", _) => path.to_owned(),
        (_, None) => path.with_extension(zone),
        (_, Some(extension)) => path.with_extension(format!("{zone}.{}", extension.display())),
    }
}

fn system(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::System(io::Error::other(error))
}
