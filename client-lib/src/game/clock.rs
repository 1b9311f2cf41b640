//! The server's time, worked out from when its frames arrive.

use std::collections::VecDeque;
use std::time::Duration;

/// How many frames the clock goes by.
const FRAMES_KEPT: usize = 90;
const PINGS_KEPT: usize = 8;
const PING_GAP: Duration = Duration::from_millis(1010);
/// The first few come sooner.
const FIRST_PING_GAP: Duration = Duration::from_millis(110);
/// A frame is drawn towards for a whole tick, and this much is for the game loop's own lateness.
const MARGIN_TICKS: f64 = 1.25;
/// Jitter beyond this is not waited out.
const MOST_JITTER_S: f64 = 0.15;
/// Being this far out means that the world was paused or the network stopped, and is mended at once.
const JUMP_S: f64 = 0.5;
/// The share by which shown time may run fast or slow.
const SLEW: f64 = 0.05;

#[derive(Default)]
pub(super) struct Clock {
    tick_rate: f64,
    newest_tick: Option<u64>,
    /// For each recent frame, its tick less its arrival in ticks. The greatest came quickest.
    leads: VecDeque<f64>,
    shown_tick: f64,
    /// The number of the last ping, and when it was sent.
    ping: (u32, Duration),
    round_trips: VecDeque<Duration>,
}

impl Clock {
    pub(super) fn new(tick_rate: u32) -> Self {
        Self { tick_rate: tick_rate.max(1).into(), ..Self::default() }
    }

    pub(super) fn note_frame(&mut self, tick: u64, pong: u32, arrival: Duration) {
        if pong != 0 && pong == self.ping.0 {
            keep(&mut self.round_trips, PINGS_KEPT, arrival.saturating_sub(self.ping.1));
        }
        // A paused world sends many frames of one tick, which say nothing of the time.
        if self.newest_tick.replace(tick) != Some(tick) {
            let lead = tick as f64 - self.ticks(arrival);
            if self.extreme_lead(f64::max) - lead > JUMP_S * self.tick_rate {
                self.leads.clear();
            }
            keep(&mut self.leads, FRAMES_KEPT, lead);
            self.advance(arrival, Duration::ZERO);
        }
    }

    /// Shown time runs evenly, and drifts towards where even the slowest recent frame is in time.
    pub(super) fn advance(&mut self, now: Duration, elapsed: Duration) {
        let earliest = self.extreme_lead(f64::max) - MOST_JITTER_S * self.tick_rate;
        let target = self.ticks(now) + self.extreme_lead(f64::min).max(earliest) - MARGIN_TICKS;
        let elapsed = self.ticks(elapsed);
        let error = target - (self.shown_tick + elapsed);
        let is_lost = error.abs() > JUMP_S * self.tick_rate || self.leads.len() == 1;
        self.shown_tick +=
            elapsed + if is_lost { error } else { error.clamp(-SLEW * elapsed, SLEW * elapsed) };
    }

    /// The next ping, if one is due.
    pub(super) fn ping(&mut self, now: Duration) -> Option<u32> {
        let (last, sent) = self.ping;
        let round_trip = self.round_trip().map_or(PING_GAP, |it| 2 * it);
        let gap =
            round_trip.max(if (last as usize) < PINGS_KEPT { FIRST_PING_GAP } else { PING_GAP });
        (last == 0 || now >= sent + gap).then(|| {
            self.ping = (last.wrapping_add(1).max(1), now);
            self.ping.0
        })
    }

    pub(super) fn shown_tick(&self) -> f64 {
        self.shown_tick
    }

    pub(super) fn server_tick(&self, now: Duration) -> f64 {
        self.ticks(now + self.round_trip().unwrap_or_default() / 2) + self.extreme_lead(f64::max)
    }

    /// The least, since each includes a wait for the server's next tick.
    pub(super) fn round_trip(&self) -> Option<Duration> {
        self.round_trips.iter().copied().min()
    }

    pub(super) fn delay(&self, now: Duration) -> Duration {
        let ticks = self.ticks(now) + self.extreme_lead(f64::max) - self.shown_tick;
        Duration::try_from_secs_f64(ticks / self.tick_rate).unwrap_or_default()
    }

    fn extreme_lead(&self, pick: fn(f64, f64) -> f64) -> f64 {
        self.leads.iter().copied().reduce(pick).unwrap_or_default()
    }

    fn ticks(&self, time: Duration) -> f64 {
        time.as_secs_f64() * self.tick_rate
    }
}

fn keep<T>(recent: &mut VecDeque<T>, most: usize, newest: T) {
    recent.drain(..(recent.len() + 1).saturating_sub(most));
    recent.push_back(newest);
}
