//! The tick thread's end of the journal.

mod backlog;
mod fold;
mod retry;
mod writer;

use std::fmt;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use demesne_domains::ChangeSet;
use tokio::sync::watch;

use backlog::{Backlog, Submission};
pub(crate) use fold::Fold;
use writer::{Status, Writer};

use crate::database::{Database, Traffic};
use crate::{Error, Limits};

/// Writes change sets to the store, in order and each whole. Clones share one journal.
#[derive(Clone)]
pub struct Journal(Arc<Shared>);

/// Names a submitted change set. Once it is durable, so is every lower one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(u64);

struct Shared {
    inlet: Mutex<Inlet>,
    backlog: Arc<Backlog>,
    status: Arc<Status>,
    traffic: Arc<Traffic>,
    /// Changes after each commit, and closes when the writer has stopped.
    commits: watch::Receiver<()>,
    limits: Limits,
    overloaded: Arc<str>,
    stalled: Arc<str>,
}

/// Under one lock, so that change sets are queued in the order of their tickets.
struct Inlet {
    last: Ticket,
    /// `None` once the journal is closing.
    sender: Option<mpsc::Sender<Submission>>,
}

/// How far the store is behind the world.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Health {
    /// The size of the changes that are submitted and not yet on disk, merged by key.
    pub backlog_bytes: u64,
    /// The backlog past which there is trouble.
    pub backlog_limit_bytes: u64,
    /// How long the oldest of those changes has waited.
    pub lag: Duration,
    /// As [`Journal::trouble`] gives it.
    pub trouble: Option<Arc<str>>,
    /// Whether the journal is being folded into the save, or is long enough for that to begin.
    pub is_folding: bool,
    /// Transactions since the store was opened.
    pub commits: u64,
    /// What they have added to the journal, the save and the letters between zones.
    pub written_bytes: u64,
}

impl Journal {
    /// Queues one step's changes, with their letters to other zones. It neither blocks nor encodes,
    /// and needs no runtime.
    ///
    /// `awaited` says that somebody waits for the ticket. Such a change set is committed at once, as
    /// is any that is not [only motion](ChangeSet::is_only_motion); the rest wait up to 250 ms.
    /// After [`close`](Self::close), the changes are dropped and the ticket never becomes durable.
    pub fn submit(&self, changes: ChangeSet, awaited: bool) -> Ticket {
        let mut inlet = lock(&self.0.inlet);
        let ticket = Ticket(inlet.last.0 + 1);
        let Some(sender) = &inlet.sender else { return ticket };
        self.0.backlog.expect(&changes);
        // If the encoder has gone, `durable` and `trouble` say so.
        sender.send(Submission { changes, ticket, awaited, at: Instant::now() }).ok();
        inlet.last = ticket;
        ticket
    }

    /// Whether the change set is on disk. This is one atomic load.
    pub fn is_durable(&self, ticket: Ticket) -> bool {
        self.0.status.durable.load(Ordering::Acquire) >= ticket.0
    }

    /// Waits until the change set is on disk, for however long the store is failing.
    ///
    /// # Errors
    ///
    /// [`Error::Unwritten`] if the journal closed without writing it.
    pub async fn durable(&self, ticket: Ticket) -> Result<(), Error> {
        let mut commits = self.0.commits.clone();
        while !self.is_durable(ticket) && commits.changed().await.is_ok() {}
        if self.is_durable(ticket) {
            return Ok(());
        }
        Err(Error::Unwritten(self.0.status.fault().as_deref().unwrap_or_default().to_owned()))
    }

    /// Why new actions should be refused now: the store is failing, the backlog is too large or too
    /// old, or the journal has stopped. All but the last clear by themselves. Cheap enough for
    /// every tick.
    pub fn trouble(&self) -> Option<Arc<str>> {
        let Shared { status, backlog, limits, overloaded, stalled, .. } = &*self.0;
        (status.fault())
            .or_else(|| (backlog.bytes() > limits.backlog_bytes).then(|| overloaded.clone()))
            .or_else(|| (backlog.lag() > limits.lag).then(|| stalled.clone()))
    }

    /// How far the store is behind. It never waits for the disk.
    pub fn health(&self) -> Health {
        Health {
            backlog_bytes: self.0.backlog.bytes() as u64,
            backlog_limit_bytes: self.0.limits.backlog_bytes as u64,
            lag: self.0.backlog.lag(),
            trouble: self.trouble(),
            is_folding: self.0.status.is_folding.load(Ordering::Relaxed),
            commits: self.0.traffic.commits.load(Ordering::Relaxed),
            written_bytes: self.0.traffic.bytes.load(Ordering::Relaxed),
        }
    }

    /// Waits until the journal has stopped: it was closed, or it gave up, as it does when another
    /// server has taken over its database. [`trouble`](Self::trouble) then says why.
    pub async fn stopped(&self) {
        let mut commits = self.0.commits.clone();
        while commits.changed().await.is_ok() {}
    }

    /// Writes all that was submitted, folds the journal into the save, and stops.
    ///
    /// # Errors
    ///
    /// [`Error::Unwritten`] if commits still fail after five seconds. The store then holds the world
    /// as of the last commit.
    pub async fn close(&self) -> Result<(), Error> {
        let last = {
            let mut inlet = lock(&self.0.inlet);
            inlet.sender = None;
            inlet.last
        };
        self.stopped().await;
        self.durable(last).await
    }

    pub(crate) async fn start(database: Arc<Database>, limits: Limits) -> Result<Self, Error> {
        let backlog = Arc::new(Backlog::new());
        let (sender, submissions) = mpsc::channel();
        let (announcer, commits) = watch::channel(());
        let (fold, traffic) =
            (Fold::new(database.clone(), limits).await?, database.traffic.clone());
        let writer = Writer::new(database, backlog.clone(), fold, announcer, limits);
        let status = writer.status();

        // The encoder goes first: if the writer then cannot start, dropping the sender ends it.
        let encoder = backlog.clone();
        spawn("journal-encoder", move || encoder.fill_from(submissions, limits.motion_delay))?;
        spawn("journal-writer", move || writer.run())?;

        let overloaded = format!(
            "the store is not keeping up: more than {} MiB of changes wait to be written",
            limits.backlog_bytes >> 20
        );
        let stalled = format!(
            "the store is not answering: changes have waited more than {:?} to be written",
            limits.lag
        );
        Ok(Self(Arc::new(Shared {
            inlet: Mutex::new(Inlet { last: Ticket(0), sender: Some(sender) }),
            backlog,
            status,
            traffic,
            commits,
            limits,
            overloaded: overloaded.into(),
            stalled: stalled.into(),
        })))
    }
}

impl fmt::Debug for Journal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Journal").field("trouble", &self.trouble()).finish_non_exhaustive()
    }
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<(), Error> {
    thread::Builder::new().name(name.to_owned()).spawn(work).map(drop).map_err(Error::System)
}

/// A panic on one of the journal's threads must not spread to the tick thread.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
