//! Rations attempts by key, in bounded memory. Unlike governor's limiters, it can give one back.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::limits;

pub(super) struct Throttle<K> {
    at_once: u32,
    gap: Duration,
    /// When each key will have its whole ration again.
    rested_at: Mutex<HashMap<K, Instant>>,
}

impl<K: Eq + Hash + Clone> Throttle<K> {
    /// Each key has `at_once` attempts, and earns one back in each `gap`.
    pub(super) fn new((at_once, gap): (u32, Duration)) -> Self {
        Self { at_once, gap, rested_at: Mutex::default() }
    }

    /// Takes an attempt, or says how long it is until there is one.
    pub(super) fn take(&self, key: &K, now: Instant) -> Result<(), Duration> {
        let mut keys = self.keys();
        let debt = keys.get(key).map_or(Duration::ZERO, |at| at.saturating_duration_since(now));
        let wait = (debt + self.gap).saturating_sub(self.gap * self.at_once);
        if !wait.is_zero() {
            return Err(wait);
        }
        if keys.len() >= limits::THROTTLED_KEYS {
            // The half that has tried least goes, so a flood of new keys frees no guesser.
            let mut times: Vec<_> = keys.values().copied().collect();
            let median = *times.select_nth_unstable(keys.len() / 2).1;
            keys.retain(|_, at| *at > median);
        }
        keys.insert(key.clone(), now + debt + self.gap);
        Ok(())
    }

    pub(super) fn give_back(&self, key: &K) {
        if let Some(at) = self.keys().get_mut(key) {
            *at -= self.gap;
        }
    }

    pub(super) fn forgive(&self, key: &K) {
        self.keys().remove(key);
    }

    fn keys(&self) -> MutexGuard<'_, HashMap<K, Instant>> {
        self.rested_at.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn attempts_run_out_and_are_earned_or_given_back() {
        let (throttle, start) = (Throttle::new((2, 10 * SECOND)), Instant::now());
        let take = |key, seconds| throttle.take(&key, start + seconds * SECOND);
        assert_eq!([take('a', 0), take('a', 0), take('a', 3)], [Ok(()), Ok(()), Err(7 * SECOND)]);
        assert_eq!(
            [take('b', 3), take('a', 10), take('a', 10)],
            [Ok(()), Ok(()), Err(10 * SECOND)]
        );
        throttle.give_back(&'a');
        assert_eq!([take('a', 10), take('a', 10)], [Ok(()), Err(10 * SECOND)]);
    }

    #[test]
    fn a_flood_of_keys_takes_bounded_memory_and_frees_no_guesser() {
        let (throttle, now) = (Throttle::new((2, SECOND)), Instant::now());
        for key in [0, 0].into_iter().chain(1..2 * limits::THROTTLED_KEYS) {
            throttle.take(&key, now).unwrap();
        }
        assert!(throttle.keys().len() <= limits::THROTTLED_KEYS);
        assert_eq!(throttle.take(&0, now), Err(SECOND));
    }
}
