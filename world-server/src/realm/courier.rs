//! Takes in one zone's letters, and follows up those that its journal has sent. Every step may be
//! done twice, or cut short.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use demesne_domains::{Input, Letter};
use demesne_persistence::Signal;
use tokio::time::timeout;
use tonic::{Code, Status};

use super::{Hosted, Realm};

const AT_ONCE: u32 = 128;
const RECEIPTS_AT_ONCE: u32 = 2048;
/// How often it looks, in case a signal was lost or a step has failed.
const POLL: Duration = Duration::from_millis(500);
/// A traveller is recalled if its target has not taken it this long after a poll has found it.
const PATIENCE: Duration = Duration::from_millis(1400);
/// While the store is away, a reading goes ahead after this long with what the zone has.
const READER_PATIENCE: Duration = Duration::from_secs(1);

struct Sender {
    hosted: Arc<Hosted>,
    /// The last letter that it has looked at.
    seen: u64,
    recallable: VecDeque<(Instant, u64)>,
}

/// A letter up to `before` is from before this zone was opened. It may have arrived and its row be
/// gone, as after a restore, so it is never recalled.
pub(super) async fn follow_up(hosted: Arc<Hosted>, before: u64) {
    let mut sender = Sender { hosted, seen: before, recallable: VecDeque::new() };
    let mut log = Log::default();
    loop {
        let outcome = sender.note_travellers().await.and(sender.settle().await);
        log.note(&sender.hosted, "follow up", outcome);
        tokio::time::sleep(POLL).await;
    }
}

impl Sender {
    async fn note_travellers(&mut self) -> Result<(), Status> {
        let zone = &self.hosted.zone;
        loop {
            let after = self.seen;
            let letters: Vec<Letter> = zone
                .read(move |world| world.outbox(after).take(AT_ONCE as usize).collect())
                .await?;
            let Some(last) = letters.last().map(|it| it.number) else { return Ok(()) };
            // Until then there is no row to recall.
            zone.durable().await?;
            let travellers = letters.iter().filter(|it| it.may_be_recalled());
            self.recallable.extend(travellers.map(|it| (Instant::now(), it.number)));
            self.seen = last;
            if letters.len() < AT_ONCE as usize {
                return Ok(());
            }
        }
    }

    async fn settle(&mut self) -> Result<(), Status> {
        let Hosted { name, zone, store, .. } = &*self.hosted;
        let keys = |numbers: &[u64]| Vec::from_iter(numbers.iter().map(|&it| (name.clone(), it)));
        let overdue = self.recallable.iter().take_while(|it| it.0.elapsed() > PATIENCE);
        let overdue = Vec::from_iter(overdue.map(|it| it.1));
        store.recall(keys(&overdue)).await.map_err(failure)?;
        self.recallable.drain(..overdue.len());

        let receipts = store.receipts(name, RECEIPTS_AT_ONCE).await.map_err(failure)?;
        let settled = [&receipts.delivered[..], &receipts.recalled].concat();
        self.recallable.retain(|it| !settled.contains(&it.1));
        self.hosted.take_back(&receipts.recalled).await?;
        if !receipts.delivered.is_empty() {
            zone.change(Input::Forget(receipts.delivered)).await?;
        }
        store.discard(keys(&settled)).await.map_err(failure)
    }
}

pub(super) async fn receive(realm: Arc<Realm>, hosted: Arc<Hosted>) {
    let mut log = Log::default();
    loop {
        let signal = hosted.store.signal(Signal::Letters(hosted.name.clone()));
        log.note(&hosted, "receive", hosted.take_in(&realm).await);
        _ = timeout(POLL, signal).await;
    }
}

impl Hosted {
    /// Has `read` find each traveller on the side of the border where the store has it: those that
    /// have been given to this zone are in it first, and those that it misses have been given away.
    pub(crate) async fn in_step_with_crossings<T>(
        &self,
        realm: &Realm,
        read: impl Future<Output = T>,
    ) -> T {
        if !realm.has_zones() || self.journal.trouble().is_some() {
            return read.await;
        }
        let catch_up = async {
            self.take_in(realm).await?;
            let receipts = self.store.receipts(&self.name, RECEIPTS_AT_ONCE).await;
            self.take_back(&receipts.map_err(failure)?.recalled).await
        };
        _ = timeout(READER_PATIENCE, catch_up).await;
        let found = read.await;
        _ = timeout(READER_PATIENCE, self.zone.durable()).await;
        found
    }

    /// What `read` gives. Only if that `has_missed` an entity, which may be a traveller, is it read
    /// again [in step](Self::in_step_with_crossings).
    pub(crate) async fn read_without_missing<T, F: Future<Output = Result<T, Status>>>(
        &self,
        realm: &Realm,
        read: impl Fn() -> F,
        has_missed: impl Fn(&T) -> bool,
    ) -> Result<T, Status> {
        match read().await {
            Ok(found) if !has_missed(&found) => Ok(found),
            Err(status) if status.code() != Code::NotFound => Err(status),
            _ => self.in_step_with_crossings(realm, read()).await,
        }
    }

    async fn take_in(&self, realm: &Realm) -> Result<(), Status> {
        loop {
            let letters = self.store.collect(&self.name, AT_ONCE).await.map_err(failure)?;
            let keys = Vec::from_iter(letters.iter().map(|it| (it.from.clone(), it.number)));
            if keys.is_empty() {
                return Ok(());
            }
            // One input, so that no letter is counted while one before it is refused.
            self.zone.change(Input::Receive(letters)).await?;
            realm.arrivals.send_replace(());
            let is_all = keys.len() < AT_ONCE as usize;
            self.store.mark_delivered(keys).await.map_err(failure)?;
            if is_all {
                return Ok(());
            }
        }
    }

    async fn take_back(&self, recalled: &[u64]) -> Result<(), Status> {
        for &number in recalled {
            self.zone.change(Input::Recall(number)).await?;
        }
        Ok(())
    }
}

/// Keeps a zone told of which others are down.
pub(super) async fn report_on_zones(realm: Arc<Realm>, hosted: Arc<Hosted>) {
    let mut view = realm.view.subscribe();
    while view.changed().await.is_ok() {
        // The next beat tries again.
        tell_of_zones(&realm, &hosted).await.ok();
    }
}

pub(super) async fn tell_of_zones(realm: &Realm, hosted: &Hosted) -> Result<(), Status> {
    let known = hosted.zone.read(|world| Ok(world.zones())).await?;
    let zones = realm.zones(&hosted.name);
    if known != zones {
        hosted.zone.query(Input::Zones(Box::new(zones))).await?;
    }
    Ok(())
}

/// Says once that something has begun to fail.
#[derive(Default)]
struct Log {
    is_failing: bool,
}

impl Log {
    fn note(&mut self, hosted: &Hosted, verb: &str, outcome: Result<(), Status>) {
        if let (false, Err(status)) =
            (std::mem::replace(&mut self.is_failing, outcome.is_err()), outcome)
        {
            tracing::warn!(
                zone = hosted.name,
                cause = status.message(),
                "cannot {verb} letters; retrying until it works"
            );
        }
    }
}

fn failure(error: demesne_persistence::Error) -> Status {
    Status::unavailable(error.to_string())
}
