//! Keeps this server on the roll, and runs the zones that fall to it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use demesne_persistence::{Lease, Roll, Roster, Signal};
use demesne_protocol::v1;
use prost::Message;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tonic::Status;

use super::shares::{Server, share_out};
use super::{Realm, Running, Setup, View};
use crate::Error;

const BEAT: Duration = Duration::from_millis(500);
/// However many signals come, beats are at least this far apart.
const LEAST_GAP: Duration = Duration::from_millis(20);
/// A server that has not beaten for this long is sent no travellers and no clients,
const SILENT: Duration = Duration::from_secs(2);
/// and after this long it loses its zones.
const LEASE: Duration = Duration::from_secs(5);
/// A zone that has failed is opened again no sooner than this.
const RETRY: Duration = Duration::from_secs(3);

pub(crate) struct Steward {
    realm: Arc<Realm>,
    setup: Arc<Setup>,
    roster: Roster,
    tenures: BTreeMap<String, Tenure>,
    /// Each server's beats, and since when they have been that many.
    watched: BTreeMap<i64, (i64, Instant)>,
    last_beat: Instant,
    /// The zones in the last report.
    reported: Vec<String>,
    is_failing: bool,
}

/// A zone from its opening to the release of its lease.
struct Tenure {
    fence: i64,
    /// Dropping it stops the zone.
    keep: Option<oneshot::Sender<()>>,
    /// Whether it has opened, for a start to wait on.
    opened: Option<oneshot::Receiver<Result<(), Error>>>,
    task: JoinHandle<Result<(), Error>>,
}

impl Steward {
    /// Returns once the zones that were free for this server run.
    pub(crate) async fn start(
        realm: Arc<Realm>,
        setup: Setup,
        roster: Roster,
    ) -> Result<Self, Error> {
        let (tenures, watched, reported) = Default::default();
        let (setup, last_beat) = (Arc::new(setup), Instant::now());
        let mut steward =
            Self { realm, setup, roster, tenures, watched, last_beat, reported, is_failing: false };
        match steward.take_first_zones().await {
            Ok(()) => Ok(steward),
            Err(error) => steward.stop().await.or(Ok(())).and(Err(error)),
        }
    }

    async fn take_first_zones(&mut self) -> Result<(), Error> {
        self.realm.store.declare_zones(&self.realm.names).await?;
        self.roster.evict_the_absent(LEASE).await?;
        while self.round().await? {}
        let openings = Vec::from_iter(self.tenures.values_mut().filter_map(|it| it.opened.take()));
        for mut opening in openings {
            loop {
                match tokio::time::timeout(BEAT, &mut opening).await {
                    Ok(opened) => break opened.unwrap_or(Err(Error::Panicked))?,
                    Err(_) => _ = self.round().await?,
                }
            }
        }
        self.round().await?;
        // So that the first traveller does not find them down.
        for hosted in self.realm.all_hosted() {
            super::courier::tell_of_zones(&self.realm, &hosted).await.ok();
        }
        Ok(())
    }

    /// Until `stop` is ready. Then it saves and frees its zones, and leaves the roll.
    pub(crate) async fn run(mut self, stop: impl Future<Output = ()>) -> Result<(), Error> {
        let realm = self.realm.clone();
        let serve = async {
            loop {
                let signal = realm.store.signal(Signal::Roster);
                let has_claimed = self.try_round().await;
                tokio::time::sleep(LEAST_GAP).await;
                tokio::select! {
                    () = tokio::time::sleep(if has_claimed { Duration::ZERO } else { BEAT - LEAST_GAP }) => {}
                    () = realm.news.notified() => {}
                    () = signal => {}
                }
            }
        };
        tokio::select! {
            () = serve => {}
            () = stop => {}
        }
        self.stop().await
    }

    async fn stop(mut self) -> Result<(), Error> {
        // Or the others would leave the zones that it frees to it.
        _ = tokio::time::timeout(BEAT, self.roster.set_draining(self.roster.token(), true)).await;
        self.tenures.values_mut().for_each(|it| it.keep = None);
        let mut outcome = Ok(());
        for tenure in self.tenures.into_values() {
            outcome = outcome.and(tenure.task.await.unwrap_or(Err(Error::Panicked)));
        }
        _ = tokio::time::timeout(SILENT, self.roster.leave()).await;
        outcome
    }

    async fn try_round(&mut self) -> bool {
        let cause = match tokio::time::timeout(SILENT, self.round()).await {
            Ok(Ok(has_claimed)) => {
                if std::mem::take(&mut self.is_failing) {
                    tracing::info!("this server is in touch with the database again");
                }
                return has_claimed;
            }
            Ok(Err(error)) => error.to_string(),
            Err(_) => "it does not answer".to_owned(),
        };
        if !std::mem::replace(&mut self.is_failing, true) {
            tracing::error!(cause, "cannot renew this server's leases; retrying until it works");
        }
        // Another may be running its zones by now, so its players should look for that one.
        if self.last_beat.elapsed() > LEASE {
            let why = Status::unavailable("this server has lost touch with its database");
            self.realm.all_hosted().iter().for_each(|it| it.zone.dismiss(why.clone()));
        }
        false
    }

    /// Returns whether it has claimed a zone, which the next round opens.
    async fn round(&mut self) -> Result<bool, Error> {
        let zones = Vec::from_iter(self.realm.all_hosted().iter().map(|it| it.load()));
        let names = Vec::from_iter(zones.iter().map(|it| it.zone.clone()));
        let report = v1::ListZonesResponse { zones, servers: Vec::new() }.encode_to_vec();
        let is_news = names != self.reported || self.watched.is_empty();
        let roll = self.roster.beat(&self.realm.card, report, is_news).await?;
        self.reported = names;
        let silences = self.watch(&roll);
        let silent =
            BTreeSet::from_iter(silences.iter().filter(|it| *it.1 > SILENT).map(|it| *it.0));
        self.realm.view.send_replace(View::new(roll.clone(), silent.clone()));

        let (me, leases) = (
            Some(self.roster.token()),
            Vec::from_iter(roll.leases.iter().filter(|it| self.realm.names.contains(&it.name))),
        );
        let heard = roll.members.iter().filter(|it| !silent.contains(&it.token));
        let servers =
            Vec::from_iter(heard.map(|it| Server { token: it.token, is_draining: it.is_draining }));
        let wanted = share_out(&Vec::from_iter(leases.iter().map(|it| it.server)), &servers);
        self.tenures.retain(|_, it| !it.task.is_finished());
        let mut has_claimed = false;
        for (lease, wanted) in leases.into_iter().zip(wanted) {
            match self.tenures.get_mut(&lease.name) {
                Some(tenure) if tenure.keep.is_none() => {}
                Some(tenure) if (lease.server, lease.fence) != (me, tenure.fence) => {
                    tracing::error!(
                        zone = lease.name,
                        "this server has lost its lease, and commits nothing more to the zone"
                    );
                    tenure.keep = None;
                }
                Some(tenure) if wanted != me => tenure.keep = None,
                Some(_) => {}
                None if lease.server == me => self.open(lease.clone()),
                None if lease.server.is_none() && wanted == me => {
                    self.roster.claim(lease).await?;
                    has_claimed = true;
                }
                None => {}
            }
        }
        for member in roll.members.iter().filter(|it| silences[&it.token] > LEASE) {
            if self.roster.evict(member).await? {
                tracing::warn!(server = ?member.card.address, "a server has gone silent, so its zones are taken over");
            }
        }
        Ok(has_claimed)
    }

    /// How long each server has been seen not to beat.
    fn watch(&mut self, roll: &Roll) -> BTreeMap<i64, Duration> {
        let now = Instant::now();
        // If it could not look, as while the database was down, the others may have been unable to beat.
        if now - std::mem::replace(&mut self.last_beat, now) > SILENT {
            self.watched.clear();
        }
        let since = |token, beats| {
            self.watched.get(&token).filter(|it| it.0 == beats).map_or(now, |it| it.1)
        };
        self.watched = roll
            .members
            .iter()
            .map(|it| (it.token, (it.beats, since(it.token, it.beats))))
            .collect();
        self.watched.iter().map(|(&token, &(_, since))| (token, now - since)).collect()
    }

    fn open(&mut self, lease: Lease) {
        let ((keep, kept), (open, opened)) = (oneshot::channel(), oneshot::channel());
        let (realm, setup, roster) = (self.realm.clone(), self.setup.clone(), self.roster.clone());
        let (name, fence) = (lease.name.clone(), lease.fence);
        let task = tokio::spawn(async move {
            let outcome = hold(&realm, &setup, &lease, open, kept).await;
            // If this fails, the lease is found again, and the zone is opened again.
            _ = tokio::time::timeout(SILENT, roster.release(&lease)).await;
            outcome
        });
        self.tenures.insert(name, Tenure { fence, keep: Some(keep), opened: Some(opened), task });
    }
}

async fn hold(
    realm: &Arc<Realm>,
    setup: &Setup,
    lease: &Lease,
    opened: oneshot::Sender<Result<(), Error>>,
    mut kept: oneshot::Receiver<()>,
) -> Result<(), Error> {
    let (zone, mut store) = (&*lease.name, None);
    let opening = async {
        let loaded = setup.load(zone).await?;
        Running::open(
            realm,
            setup,
            zone,
            loaded,
            store.insert(realm.store.zone(lease).await?).clone(),
        )
        .await
    };
    let (outcome, has_failed) = match opening.await {
        Ok(mut running) => {
            _ = opened.send(Ok(()));
            let has_failed = tokio::select! {
                () = running.failure() => true,
                _ = &mut kept => false,
            };
            realm.host(zone, None);
            let stopped = running.stop().await;
            match &stopped {
                Ok(()) => tracing::info!(zone, "closed"),
                Err(error) => tracing::error!(zone, %error, "the zone has stopped"),
            }
            (stopped, has_failed)
        }
        Err(error) => {
            tracing::error!(zone, %error, "cannot open the zone");
            _ = opened.send(Err(error));
            (Ok(()), true)
        }
    };
    if let Some(store) = store {
        store.close().await;
    }
    if has_failed {
        _ = tokio::time::timeout(RETRY, kept).await;
    }
    outcome
}
