//! Backs off from work that is failing, and logs the failure once.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::Error;

const FIRST_DELAY: Duration = Duration::from_millis(20);
const LONGEST_DELAY: Duration = Duration::from_secs(1);

pub(super) struct Retry {
    /// What the work is, to follow "cannot".
    work: &'static str,
    failure: Option<Failure>,
}

struct Failure {
    reason: Arc<str>,
    delay: Duration,
    retry_at: Instant,
}

impl Retry {
    pub(super) fn new(work: &'static str) -> Self {
        Self { work, failure: None }
    }

    /// When work that is wanted at `time` may be tried.
    pub(super) fn not_before(&self, time: Instant) -> Instant {
        self.failure.as_ref().map_or(time, |failure| failure.retry_at.max(time))
    }

    /// Why the work is failing, if it is.
    pub(super) fn reason(&self) -> Option<Arc<str>> {
        self.failure.as_ref().map(|failure| failure.reason.clone())
    }

    pub(super) fn failed(&mut self, error: &Error) {
        let reason: Arc<str> = format!("cannot {}: {error}", self.work).into();
        let last = self.failure.take();
        if last.as_ref().is_none_or(|last| last.reason != reason) {
            tracing::error!("{reason}; retrying until it works");
        }
        let delay = last.map_or(FIRST_DELAY, |last| LONGEST_DELAY.min(2 * last.delay));
        self.failure = Some(Failure { reason, delay, retry_at: Instant::now() + delay });
    }

    pub(super) fn succeeded(&mut self) {
        if self.failure.take().is_some() {
            tracing::info!("the store can {} again", self.work);
        }
    }
}
