//! The thread that commits groups, and folds the journal between commits.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::watch;

use super::backlog::Backlog;
use super::retry::Retry;
use super::{Fold, lock};
use crate::database::Database;
use crate::{Error, Limits};

/// How long a fold that is losing ground may hold up a commit.
const CATCH_UP: Duration = Duration::from_millis(100);

/// What the writer tells the tick thread.
#[derive(Default)]
pub(super) struct Status {
    /// The last ticket that is on disk.
    pub(super) durable: AtomicU64,
    pub(super) is_folding: AtomicBool,
    /// Locked only to copy or replace the pointer.
    fault: Mutex<Option<Arc<str>>>,
}

impl Status {
    /// Why the store is failing, or that the writer has stopped.
    pub(super) fn fault(&self) -> Option<Arc<str>> {
        lock(&self.fault).clone()
    }
}

pub(super) struct Writer {
    database: Arc<Database>,
    backlog: Arc<Backlog>,
    fold: Fold,
    commits: Retry,
    folds: Retry,
    checks: Retry,
    /// When to ask whether the database is still there, unless a commit shows it first.
    check_at: Instant,
    limits: Limits,
    /// Why nothing more will be written, once that is certain.
    given_up: Option<Arc<str>>,
    status: Arc<Status>,
    /// Last, so that whoever waits for it to close finds the rest dropped.
    announcer: watch::Sender<()>,
}

impl Writer {
    pub(super) fn new(
        database: Arc<Database>,
        backlog: Arc<Backlog>,
        fold: Fold,
        announcer: watch::Sender<()>,
        limits: Limits,
    ) -> Self {
        Self {
            database,
            backlog,
            fold,
            commits: Retry::new("write the journal"),
            folds: Retry::new("fold the journal"),
            checks: Retry::new("reach the database"),
            check_at: Instant::now() + limits.check_gap,
            limits,
            given_up: None,
            status: Arc::default(),
            announcer,
        }
    }

    pub(super) fn status(&self) -> Arc<Status> {
        self.status.clone()
    }

    pub(super) fn run(mut self) {
        self.serve();
        if self.given_up.is_none() && self.commit_the_rest() {
            self.fold_the_rest();
        }
    }

    /// Commits and steps of folding take turns, so that neither can starve the other.
    fn serve(&mut self) {
        while self.given_up.is_none() {
            let (outlook, now) = (self.backlog.outlook(), Instant::now());
            if outlook.has_ended {
                return;
            }
            let commit_at = outlook.due.map(|due| self.commits.not_before(due));
            let fold_at = self.fold.has_work().then(|| self.folds.not_before(now));
            if commit_at.is_some_and(|at| at <= now) {
                self.commit();
            }
            if fold_at.is_some_and(|at| at <= now) {
                let until = Instant::now() + CATCH_UP;
                while self.fold_step() && self.fold.is_losing_ground() && Instant::now() < until {}
            }
            let check_at = outlook.due.is_none().then_some(self.check_at);
            if check_at.is_some_and(|at| at <= now) {
                self.check();
            }
            let next = [commit_at, fold_at, check_at].into_iter().flatten().min();
            self.backlog.wait(outlook, next.unwrap_or(now));
        }
    }

    /// A paused world commits nothing, and must still notice a lost connection and lock again.
    fn check(&mut self) {
        match self.database.block_on(self.database.check()) {
            Ok(()) => self.checks.succeeded(),
            Err(error) if self.gives_up_on(&error) => {}
            Err(error) => self.checks.failed(&error),
        }
        self.check_at = Instant::now() + self.limits.check_gap;
        self.publish_status();
    }

    /// Returns whether it did.
    fn commit_the_rest(&mut self) -> bool {
        let deadline = Instant::now() + self.limits.close_patience;
        while !self.commit() {
            let now = Instant::now();
            if now >= deadline || self.given_up.is_some() {
                tracing::error!("the store is still failing: stopping without the last changes");
                return false;
            }
            std::thread::sleep(self.commits.not_before(now).min(deadline) - now);
        }
        true
    }

    /// A failure here loses nothing: the next start reads what is left from the journal.
    fn fold_the_rest(&mut self) {
        self.fold.fold_everything();
        while self.fold.has_work() && self.fold_step() {}
    }

    /// Commits the waiting group, if there is one. Returns false if that failed.
    fn commit(&mut self) -> bool {
        let Some(group) = self.backlog.take() else { return true };
        let appended = if group.batch.is_empty() {
            Ok(0)
        } else {
            self.database.block_on(self.database.append(&group.batch, &group.letters))
        };
        match appended {
            Ok(bytes) => {
                self.fold.appended(bytes);
                self.backlog.written(&group);
                self.commits.succeeded();
                if bytes > 0 {
                    self.checks.succeeded();
                    self.check_at = Instant::now() + self.limits.check_gap;
                }
                // Before the acknowledgement, so that whoever it wakes finds the trouble over.
                self.publish_status();
                self.status.durable.store(group.last.0, Ordering::Release);
                self.announcer.send_replace(());
                true
            }
            Err(error) => {
                self.backlog.put_back(group);
                if !self.gives_up_on(&error) {
                    self.commits.failed(&error);
                }
                self.publish_status();
                false
            }
        }
    }

    /// Returns whether it succeeded.
    fn fold_step(&mut self) -> bool {
        let stepped = self.database.block_on(self.fold.step());
        match &stepped {
            // Reading works on a full disk, so only a finished round shows that folding does.
            Ok(()) if self.fold.is_in_round() => {}
            Ok(()) => self.folds.succeeded(),
            Err(error) if self.gives_up_on(error) => {}
            Err(error) => self.folds.failed(error),
        }
        self.publish_status();
        stepped.is_ok()
    }

    /// The world's own rules go on changing it while actions are refused, so only stopping keeps
    /// the backlog of a store that never returns from taking all memory.
    fn gives_up_on(&mut self, error: &Error) -> bool {
        let reason = if error.is_final() {
            error.to_string()
        } else if self.backlog.bytes() > self.limits.hopeless_bytes {
            let limit = self.limits.hopeless_bytes >> 20;
            format!("more than {limit} MiB of changes wait to be written, and {error}")
        } else {
            return false;
        };
        tracing::error!("{reason}");
        self.given_up = Some(reason.into());
        true
    }

    fn publish_status(&self) {
        let retries = [&self.commits, &self.folds, &self.checks];
        let fault = self.given_up.clone().or_else(|| retries.into_iter().find_map(Retry::reason));
        *lock(&self.status.fault) = fault;
        self.status.is_folding.store(self.fold.has_work(), Ordering::Relaxed);
    }
}

/// Runs after a panic too, so the server never goes on taking actions that nothing will write.
impl Drop for Writer {
    fn drop(&mut self) {
        let fault = self.given_up.take().or_else(|| self.commits.reason());
        *lock(&self.status.fault) = fault.or_else(|| Some("the journal has stopped".into()));
    }
}
