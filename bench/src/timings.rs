//! Statistics of measured times.

use std::time::Duration;

/// One time for each tick. With none, every statistic is 0.
#[derive(Debug, Default)]
pub(crate) struct Timings(Vec<Duration>);

impl Extend<Duration> for Timings {
    fn extend<I: IntoIterator<Item = Duration>>(&mut self, times: I) {
        self.0.extend(times);
    }
}

impl Timings {
    pub(crate) fn push(&mut self, time: Duration) {
        self.0.push(time);
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn mean_ms(&self) -> f64 {
        milliseconds(self.0.iter().sum()) / self.0.len().max(1) as f64
    }

    /// By nearest rank, so it is always a time that was measured, and 100 gives the worst.
    pub(crate) fn percentile_ms(&self, percent: usize) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_unstable();
        let rank = (sorted.len() * percent).div_ceil(100).max(1);
        sorted.get(rank - 1).copied().map_or(0.0, milliseconds)
    }
}

pub(crate) fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let timings = Timings((1..=300).rev().map(Duration::from_millis).collect());
        assert_eq!(timings.mean_ms(), 150.5);
        assert_eq!(
            [50, 99, 100].map(|percent| timings.percentile_ms(percent)),
            [150.0, 297.0, 300.0]
        );
    }
}
