//! What is submitted and not yet written, and the thread that encodes and coalesces it.
//!
//! That thread never waits for the disk. So however long a commit takes, the backlog grows only
//! with the number of distinct keys.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, mpsc};
use std::time::{Duration, Instant};

use demesne_domains::{ChangeSet, Letter};

use super::{Ticket, lock};
use crate::batch::Batch;

/// What a row counts as until it is encoded.
const ROW_BYTES_GUESS: usize = 100;

pub(super) struct Submission {
    pub(super) changes: ChangeSet,
    pub(super) ticket: Ticket,
    pub(super) awaited: bool,
    pub(super) at: Instant,
}

/// Whole change sets that are to be committed together.
pub(super) struct Group {
    pub(super) batch: Batch,
    /// The batch holds the outbox's copy of each, so its size stands for theirs too.
    pub(super) letters: Vec<Letter>,
    pub(super) last: Ticket,
    due: Instant,
    /// When the first of them was submitted.
    since: Instant,
}

pub(super) struct Backlog {
    state: Mutex<State>,
    changed: Condvar,
    /// Of all that is queued, coalesced or being committed.
    bytes: AtomicUsize,
    /// When the oldest of it was submitted, in microseconds from `started`, or `u64::MAX` if there
    /// is none. The tick thread reads this, and must not wait for `state` while it is merged.
    oldest_us: AtomicU64,
    started: Instant,
}

#[derive(Default)]
struct State {
    group: Option<Group>,
    /// The `since` of the group that is being committed.
    committing: Option<Instant>,
    /// Nothing more will come.
    has_ended: bool,
}

/// What the writer sees of the backlog.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Outlook {
    /// When the waiting group should be committed, if there is one.
    pub(super) due: Option<Instant>,
    pub(super) has_ended: bool,
}

impl Backlog {
    pub(super) fn new() -> Self {
        Self {
            state: Mutex::default(),
            changed: Condvar::new(),
            bytes: AtomicUsize::new(0),
            oldest_us: AtomicU64::new(u64::MAX),
            started: Instant::now(),
        }
    }

    /// How long the oldest change that is not on disk has waited.
    pub(super) fn lag(&self) -> Duration {
        let oldest = Duration::from_micros(self.oldest_us.load(Ordering::Relaxed));
        self.started.elapsed().saturating_sub(oldest)
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }

    /// Counts a change set that is about to be queued.
    pub(super) fn expect(&self, changes: &ChangeSet) {
        self.bytes.fetch_add(guess_bytes(changes), Ordering::Relaxed);
    }

    /// The encoder thread. It returns when the journal is closed or dropped.
    pub(super) fn fill_from(&self, queue: mpsc::Receiver<Submission>, motion_delay: Duration) {
        let _end = EndOnDrop(self);
        for Submission { changes, ticket, awaited, at } in queue {
            let due = if awaited || !changes.is_only_motion() { at } else { at + motion_delay };
            let mut batch = Batch::default();
            changes.rows().for_each(|row| batch.insert(row));
            self.bytes.fetch_add(batch.bytes(), Ordering::Relaxed);
            self.bytes.fetch_sub(guess_bytes(&changes), Ordering::Relaxed);

            let newer = Group { batch, letters: changes.letters(), last: ticket, due, since: at };
            let mut state = lock(&self.state);
            state.group = Some(match state.group.take() {
                Some(older) => self.merge(older, newer),
                None => newer,
            });
            self.publish_oldest(&state);
            drop(state);
            self.changed.notify_one();
        }
    }

    pub(super) fn outlook(&self) -> Outlook {
        lock(&self.state).outlook()
    }

    /// Sleeps until the outlook is other than `seen`, or until `deadline`.
    pub(super) fn wait(&self, seen: Outlook, deadline: Instant) {
        let state = lock(&self.state);
        let unchanged = |state: &mut State| state.outlook() == seen;
        let timeout = deadline.saturating_duration_since(Instant::now());
        drop(self.changed.wait_timeout_while(state, timeout, unchanged));
    }

    /// Takes the waiting group. It still counts until it is [written](Self::written).
    pub(super) fn take(&self) -> Option<Group> {
        let mut state = lock(&self.state);
        state.committing = state.group.as_ref().map(|group| group.since);
        state.group.take()
    }

    pub(super) fn written(&self, group: &Group) {
        self.bytes.fetch_sub(group.batch.bytes(), Ordering::Relaxed);
        let mut state = lock(&self.state);
        state.committing = None;
        self.publish_oldest(&state);
    }

    /// Returns a group whose commit failed, under whatever has come since.
    pub(super) fn put_back(&self, older: Group) {
        let mut state = lock(&self.state);
        state.group = Some(match state.group.take() {
            Some(newer) => self.merge(older, newer),
            None => older,
        });
        state.committing = None;
    }

    fn publish_oldest(&self, state: &State) {
        let oldest = state.committing.or(state.group.as_ref().map(|group| group.since));
        let oldest_us = oldest.map_or(u64::MAX, |at| (at - self.started).as_micros() as u64);
        self.oldest_us.store(oldest_us, Ordering::Relaxed);
    }

    fn merge(
        &self,
        Group { mut batch, mut letters, due, since, .. }: Group,
        newer: Group,
    ) -> Group {
        let apart = batch.bytes() + newer.batch.bytes();
        batch.merge(newer.batch);
        self.bytes.fetch_sub(apart - batch.bytes(), Ordering::Relaxed);
        letters.extend(newer.letters);
        Group { batch, letters, last: newer.last, due: due.min(newer.due), since }
    }
}

impl State {
    fn outlook(&self) -> Outlook {
        Outlook { due: self.group.as_ref().map(|group| group.due), has_ended: self.has_ended }
    }
}

/// Lets the writer finish even if the encoder panics.
struct EndOnDrop<'a>(&'a Backlog);

impl Drop for EndOnDrop<'_> {
    fn drop(&mut self) {
        lock(&self.0.state).has_ended = true;
        self.0.changed.notify_one();
    }
}

fn guess_bytes(changes: &ChangeSet) -> usize {
    changes.size_hint() * ROW_BYTES_GUESS
}
