//! What the server counts and times. The tick thread only adds to atomics; others do the rest.

mod exposition;

use std::collections::VecDeque;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use demesne_domains::Phase;
use demesne_persistence::Journal;
use demesne_protocol::v1;

pub(crate) use self::exposition::exposition;
use crate::limits;

/// The parts of a tick. `None` is all that follows the step: the journal's hand-over, and frames.
pub(crate) const PHASES: [(Option<Phase>, &str); 13] = [
    (Some(Phase::Inputs), "inputs"),
    (Some(Phase::DueOps), "due_ops"),
    (Some(Phase::Kinematics), "kinematics"),
    (Some(Phase::Bodies), "bodies"),
    (Some(Phase::Movers), "movers"),
    (Some(Phase::Reindex), "reindex"),
    (Some(Phase::Overlaps), "overlaps"),
    (Some(Phase::Rulesets), "rulesets"),
    (Some(Phase::RulesetOps), "ruleset_ops"),
    (Some(Phase::Placement), "placement"),
    (Some(Phase::Visibility), "visibility"),
    (Some(Phase::Updates), "updates"),
    (None, "replication"),
];
/// The upper bounds of the histogram of ticks, in seconds.
const BUCKETS_S: [f64; 11] = [0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.033, 0.05, 0.1, 0.25, 1.0];

#[derive(Default)]
pub(crate) struct Number(AtomicU64);

#[derive(Default)]
pub(crate) struct Metrics {
    pub(crate) tick: Number,
    pub(crate) entities: Number,
    pub(crate) clients: Number,
    pub(crate) paused: Number,
    pub(crate) overruns: Number,
    pub(crate) inputs: Number,
    pub(crate) sent_bytes: Number,
    pub(crate) rule_errors: Number,
    pub(crate) reloads: Number,
    pub(crate) failed_reloads: Number,
    phase_ns: [Number; PHASES.len()],
    /// Ticks by bucket, and then those beyond the last.
    ticks: [Number; BUCKETS_S.len() + 1],
    /// Since the last sample.
    longest_ns: Number,
    history: Mutex<VecDeque<v1::Sample>>,
}

/// Times the phases of one tick.
pub(crate) struct Stopwatch {
    spent: [Duration; PHASES.len()],
    current: usize,
    since: Instant,
}

impl Number {
    pub(crate) fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    pub(crate) fn set(&self, value: u64) {
        self.0.store(value, Relaxed);
    }

    pub(crate) fn add(&self, more: u64) {
        self.0.fetch_add(more, Relaxed);
    }
}

impl Stopwatch {
    pub(crate) fn start() -> Self {
        Self { spent: Default::default(), current: 0, since: Instant::now() }
    }

    pub(crate) fn enter(&mut self, phase: Option<Phase>) {
        let now = Instant::now();
        self.spent[self.current] += now - std::mem::replace(&mut self.since, now);
        self.current = PHASES.iter().position(|it| it.0 == phase).unwrap_or(self.current);
    }
}

impl Metrics {
    pub(crate) fn count_tick(&self, mut stopwatch: Stopwatch) {
        stopwatch.enter(None);
        for (total, spent) in self.phase_ns.iter().zip(stopwatch.spent) {
            total.add(spent.as_nanos() as u64);
        }
        let whole: Duration = stopwatch.spent.iter().sum();
        self.ticks[BUCKETS_S.partition_point(|&bound| bound < whole.as_secs_f64())].add(1);
        self.longest_ns.0.fetch_max(whole.as_nanos() as u64, Relaxed);
    }

    pub(crate) fn samples_after(&self, time_ms: u64) -> Vec<v1::Sample> {
        self.history().iter().filter(|sample| sample.time_ms > time_ms).cloned().collect()
    }

    pub(crate) fn last_sample(&self) -> v1::Sample {
        self.history().back().cloned().unwrap_or_default()
    }

    /// Adds a sample to the history each second, until the journal stops.
    pub(crate) async fn keep_history(self: Arc<Self>, journal: Journal) {
        let totals = || {
            let ticks: u64 = self.ticks.iter().map(Number::get).sum();
            (
                Instant::now(),
                ticks,
                self.phase_ns.each_ref().map(Number::get),
                self.sent_bytes.get(),
                journal.health(),
            )
        };
        let mut last = totals();
        while tokio::time::timeout(Duration::from_secs(1), journal.stopped()).await.is_err() {
            let (then, ticks, phase_ns, sent_bytes, store) = std::mem::replace(&mut last, totals());
            let per_s = |count: u64| count as f32 / (last.0 - then).as_secs_f32();
            let ticks = last.1 - ticks;
            let mean_ms =
                |(now, then): (&u64, u64)| (now - then) as f32 / 1e6 / ticks.max(1) as f32;
            let since_1970 = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
            let sample = v1::Sample {
                time_ms: since_1970.as_millis() as u64,
                ticks: ticks as u32,
                phase_ms: last.2.iter().zip(phase_ns).map(mean_ms).collect(),
                longest_tick_ms: self.longest_ns.0.swap(0, Relaxed) as f32 / 1e6,
                clients: self.clients.get() as u32,
                entities: self.entities.get(),
                sent_bytes_per_s: per_s(last.3 - sent_bytes),
                store_lag_ms: last.4.lag.as_secs_f32() * 1000.0,
                commits_per_s: per_s(last.4.commits - store.commits),
                written_bytes_per_s: per_s(last.4.written_bytes - store.written_bytes),
            };
            let mut history = self.history();
            if history.len() == limits::SAMPLES {
                history.pop_front();
            }
            history.push_back(sample);
        }
    }

    fn history(&self) -> MutexGuard<'_, VecDeque<v1::Sample>> {
        self.history.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
