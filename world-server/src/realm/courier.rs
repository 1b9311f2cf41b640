//! Carries one zone's letters to the store and from it. Every step may be done twice, or cut short.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use demesne_domains::{Input, Letter};
use demesne_persistence::Signal;
use tokio::sync::watch;
use tonic::Status;

use super::{Hosted, Realm};

const AT_ONCE: u32 = 128;
/// How often it looks, in case a signal was lost or a step has failed.
const POLL: Duration = Duration::from_millis(500);
/// A traveller whose target has not taken it by now is recalled.
const PATIENCE: Duration = Duration::from_secs(2);

struct Sender {
    realm: Arc<Realm>,
    hosted: Arc<Hosted>,
    /// The last letter that it has posted.
    posted: u64,
    /// The last from before this zone was opened. Such a letter may have arrived and its row be gone,
    /// as after a restore, so it is never recalled.
    before: u64,
    recallable: VecDeque<(Instant, u64)>,
}

pub(super) async fn send(
    realm: Arc<Realm>,
    hosted: Arc<Hosted>,
    mut letters: watch::Receiver<u64>,
    before: u64,
) {
    let mut sender = Sender { realm, hosted, posted: 0, before, recallable: VecDeque::new() };
    let (mut settled_at, mut log) = (Instant::now(), Log::default());
    loop {
        letters.mark_unchanged();
        let mut outcome = sender.post().await;
        if settled_at.elapsed() >= POLL {
            (outcome, settled_at) = (outcome.and(sender.settle().await), Instant::now());
        }
        log.note(&sender.hosted, "send", outcome);
        if tokio::time::timeout(POLL, letters.changed()).await.is_ok_and(|it| it.is_err()) {
            return;
        }
    }
}

impl Sender {
    async fn post(&mut self) -> Result<(), Status> {
        let Hosted { zone, store, .. } = &*self.hosted;
        loop {
            let after = self.posted;
            let letters: Vec<Letter> = zone
                .read(move |world| world.outbox(after).take(AT_ONCE as usize).collect())
                .await?;
            let Some(last) = letters.last().map(|it| it.number) else { return Ok(()) };
            let fresh = letters.iter().filter(|it| it.number > self.before && it.may_be_recalled());
            let fresh = Vec::from_iter(fresh.map(|it| it.number));
            zone.durable().await?;
            store.post(letters).await.map_err(failure)?;
            self.recallable.extend(fresh.into_iter().map(|number| (Instant::now(), number)));
            self.posted = last;
            self.realm.traffic.send_replace(());
        }
    }

    async fn settle(&mut self) -> Result<(), Status> {
        let Hosted { name, zone, store, .. } = &*self.hosted;
        let keys = |numbers: &[u64]| Vec::from_iter(numbers.iter().map(|&it| (name.clone(), it)));
        let receipts = store.receipts(name, 16 * AT_ONCE).await.map_err(failure)?;
        let settled = [&receipts.delivered[..], &receipts.recalled].concat();
        self.recallable.retain(|it| !settled.contains(&it.1));
        for &number in &receipts.recalled {
            zone.change(Input::Recall(number)).await?;
        }
        if !receipts.delivered.is_empty() {
            zone.change(Input::Forget(receipts.delivered)).await?;
        }
        store.discard(keys(&settled)).await.map_err(failure)?;

        let overdue = self.recallable.iter().take_while(|it| it.0.elapsed() > PATIENCE);
        let overdue = Vec::from_iter(overdue.map(|it| it.1));
        store.recall(keys(&overdue)).await.map_err(failure)?;
        self.recallable.drain(..overdue.len());
        Ok(())
    }
}

pub(super) async fn receive(realm: Arc<Realm>, hosted: Arc<Hosted>) {
    let Hosted { name, zone, store, .. } = &*hosted;
    let (ours, mut log) = (Signal::Letters(name.clone()), Log::default());
    loop {
        let mut signals = store.signals();
        let take_in = async {
            let letters = store.collect(name, AT_ONCE).await.map_err(failure)?;
            let keys = Vec::from_iter(letters.iter().map(|it| (it.from.clone(), it.number)));
            if !keys.is_empty() {
                // One input, so that no letter is counted while one before it is refused.
                zone.change(Input::Receive(letters)).await?;
                realm.traffic.send_replace(());
            }
            let is_full = keys.len() == AT_ONCE as usize;
            store.mark_delivered(keys).await.map(|()| is_full).map_err(failure)
        };
        let outcome = take_in.await;
        if !outcome.as_ref().is_ok_and(|&has_more| has_more) {
            log.note(&hosted, "receive", outcome.map(drop));
            _ = tokio::time::timeout(POLL, async {
                while signals.recv().await.is_ok_and(|it| it != ours) {}
            })
            .await;
        }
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
    if known.as_ref() != Some(&zones) {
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
