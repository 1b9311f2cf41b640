//! When the next tick is due, and how long the last ones took.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// How many ticks the percentiles cover.
const REMEMBERED_TICKS: usize = 1000;
/// After a longer stall the lost time is given up, rather than made up in a burst.
const CATCH_UP_TICKS: u32 = 5;

pub(super) struct Clock {
    period: Duration,
    /// `None` while paused.
    due: Option<Instant>,
    durations: VecDeque<Duration>,
    overruns: u64,
}

impl Clock {
    /// A clock that is paused.
    pub(super) fn new(tick_rate: u32) -> Self {
        Self {
            period: Duration::from_secs(1) / tick_rate,
            due: None,
            durations: VecDeque::new(),
            overruns: 0,
        }
    }

    pub(super) fn due(&self) -> Option<Instant> {
        self.due
    }

    pub(super) fn pause(&mut self) {
        self.due = None;
    }

    pub(super) fn resume(&mut self, now: Instant) {
        self.due.get_or_insert(now + self.period);
    }

    /// Records a tick that ran from `start` to `end`, and schedules the next.
    pub(super) fn ticked(&mut self, start: Instant, end: Instant) {
        if self.durations.len() == REMEMBERED_TICKS {
            self.durations.pop_front();
        }
        self.durations.push_back(end - start);
        self.overruns += u64::from(end > self.due.unwrap_or(start) + self.period);
        if let Some(due) = &mut self.due {
            *due = if end > *due + CATCH_UP_TICKS * self.period { end } else { *due + self.period };
        }
    }

    pub(super) fn overruns(&self) -> u64 {
        self.overruns
    }

    /// The median and the 99th percentile of recent ticks, in milliseconds; 0 before the first.
    pub(super) fn percentiles_ms(&self) -> [f64; 2] {
        let mut sorted = Vec::from(self.durations.clone());
        sorted.sort_unstable();
        [50, 99].map(|percent| {
            let rank = (sorted.len() * percent).div_ceil(100).saturating_sub(1);
            sorted.get(rank).map_or(0.0, |duration| duration.as_nanos() as f64 / 1e6)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: Duration = Duration::from_millis(1);

    #[test]
    fn a_late_tick_is_made_up_and_a_long_stall_is_not() {
        let (start, mut clock) = (Instant::now(), Clock::new(10));
        clock.resume(start);
        clock.ticked(start + 100 * MS, start + 250 * MS);
        assert_eq!(clock.due(), Some(start + 200 * MS));
        clock.ticked(start + 250 * MS, start + 5000 * MS);
        assert_eq!(clock.due(), Some(start + 5000 * MS));
        assert_eq!(clock.overruns(), 2);
    }

    #[test]
    fn a_quick_tick_that_starts_too_late_is_an_overrun() {
        let (start, mut clock) = (Instant::now(), Clock::new(10));
        clock.resume(start);
        clock.ticked(start + 190 * MS, start + 195 * MS);
        assert_eq!(clock.overruns(), 0);
        clock.ticked(start + 299 * MS, start + 304 * MS);
        assert_eq!(clock.overruns(), 1);
    }

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let (start, mut clock) = (Instant::now(), Clock::new(1));
        (1..=200).rev().for_each(|ms| clock.ticked(start, start + ms * MS));
        assert_eq!(clock.percentiles_ms(), [100.0, 198.0]);
        assert_eq!(clock.due(), None);
    }
}
