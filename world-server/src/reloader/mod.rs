//! Reads the world folder again, off the tick thread, and has the world take its rules.

mod sources;
mod survey;
mod watching;

use std::collections::BTreeSet;
use std::sync::Arc;

use demesne_domains::{Reload, Rename, RulesBuilder};
use demesne_protocol::v1;
use tokio::sync::{Mutex, watch};
use tonic::Status;

pub(crate) use sources::Sources;

use crate::audit::Entry;
use crate::folder::{self, Assets, LoadedWorld, Source};
use crate::metrics::Metrics;
use crate::wire;
use crate::zone::ZoneHandle;

pub(crate) struct Reloader {
    source: Source,
    kits: RulesBuilder,
    zone: ZoneHandle,
    metrics: Arc<Metrics>,
    assets: watch::Sender<Assets>,
    /// Reloads take turns here. It is `None` unless the run is recorded.
    recorded: Mutex<Option<Sources>>,
    /// The files that the last sound load has read.
    paths: watch::Sender<BTreeSet<String>>,
}

/// What a reloader needs of the world as it starts.
pub(crate) struct Beginning {
    assets: Assets,
    paths: BTreeSet<String>,
    recorded: Option<Sources>,
}

impl Beginning {
    pub(crate) fn of(loaded: &mut LoadedWorld) -> Self {
        let (assets, paths) = (loaded.assets.clone(), loaded.paths.clone());
        Self { assets, paths, recorded: loaded.copy.take().map(Sources::starting_with) }
    }
}

impl Reloader {
    pub(crate) fn new(
        source: Source,
        kits: RulesBuilder,
        Beginning { assets, paths, recorded }: Beginning,
        zone: ZoneHandle,
        metrics: Arc<Metrics>,
    ) -> Self {
        let (assets, paths) = (watch::Sender::new(assets), watch::Sender::new(paths));
        Self { source, kits, zone, metrics, assets, recorded: recorded.into(), paths }
    }

    /// The files that clients may fetch, as of the last reload.
    pub(crate) fn assets(&self) -> watch::Receiver<Assets> {
        self.assets.subscribe()
    }

    /// With no `entry` for the audit log, it is a dry run.
    pub(crate) async fn reload(
        self: &Arc<Self>,
        rename: Option<Rename>,
        entry: Option<Entry>,
    ) -> Result<v1::ReloadResponse, Status> {
        let this = self.clone();
        // A task of its own, so that a caller who hangs up cannot leave it half done.
        let task = tokio::spawn(async move {
            let outcome = this.attempt(rename, entry.is_none()).await;
            if let Some(entry) = entry {
                this.conclude(&outcome, entry).await;
            }
            outcome
        });
        task.await.map_err(broken)?
    }

    async fn attempt(
        &self,
        rename: Option<Rename>,
        is_dry_run: bool,
    ) -> Result<v1::ReloadResponse, Status> {
        let mut recorded = self.recorded.lock().await;
        let old = self.zone.rules().await?;
        let (source, kits, is_recorded) =
            (self.source.clone(), self.kits.clone(), recorded.is_some());
        let load = tokio::task::spawn_blocking(move || {
            let loaded = folder::load_copying(&source, kits, is_recorded)?;
            let changes = survey::changes(&old, &loaded.rules);
            Ok::<_, folder::Problems>((Reload::new(loaded.rules.clone()), loaded, changes))
        });
        let (mut reload, loaded, mut response) = match load.await.map_err(broken)? {
            Ok(loaded) => loaded,
            Err(problems) => {
                let problems = problems.iter().map(wire::problem).collect();
                return Ok(v1::ReloadResponse { problems, ..Default::default() });
            }
        };
        response.problems = loaded.warnings.iter().map(wire::problem).collect();
        if let Some(rename) = rename.clone() {
            reload = reload.renaming(rename);
        }
        survey::count(&self.zone, &reload, rename.as_ref(), &mut response).await?;
        let has_new_rules =
            rename.is_some() || !(response.changes.is_empty() && response.types.is_empty());
        response.changes.extend(survey::assets(&self.assets.borrow(), &loaded.assets));
        if is_dry_run {
            return Ok(response);
        }
        if has_new_rules {
            let next = recorded.as_ref().zip(loaded.copy).map(|(last, files)| last.then(files));
            let (next, bytes) = next.unzip();
            self.zone.reload(reload.with_source(bytes.unwrap_or_default())).await?;
            *recorded = next;
        }
        self.assets.send_replace(loaded.assets);
        self.paths.send_replace(loaded.paths);
        Ok(v1::ReloadResponse {
            applied: has_new_rules || !response.changes.is_empty(),
            ..response
        })
    }

    async fn conclude(&self, outcome: &Result<v1::ReloadResponse, Status>, mut entry: Entry) {
        for problem in outcome.iter().flat_map(|done| &done.problems) {
            let place = format!("{}:{}:{}", problem.file, problem.line, problem.column);
            tracing::warn!(?place, message = ?problem.message, help = problem.help);
        }
        let refusal = wire::refusal_of(outcome.as_ref().map(|done| &done.problems[..]));
        if let Some(cause) = &refusal {
            self.metrics.failed_reloads.add(1);
            tracing::error!(?cause, "cannot reload, so the old rules stay");
        } else if let Some(done) = outcome.as_ref().ok().filter(|done| done.applied) {
            let parts = done.changes.iter().map(|it| (it.difference(), it.part.clone()));
            let types =
                done.types.iter().map(|it| (it.difference(), format!("the type {:?}", it.name)));
            let spell = |(difference, part)| format!("{} {part}", wire::word(difference));
            let changes = Vec::from_iter(parts.chain(types).map(spell));
            self.metrics.reloads.add(1);
            tracing::info!(changes = ?changes.join(", "), done.migrated, done.made_inert, "reloaded");
            entry.note("changes", changes);
            entry.note("migrated", Some(done.migrated).filter(|&count| count > 0));
        }
        entry.end(refusal.as_deref()).await;
    }
}

fn broken(error: tokio::task::JoinError) -> Status {
    Status::internal(format!("the reload could not be completed: {error}"))
}
