//! One sound as the device's thread plays it.

use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use rodio::{ChannelCount, SampleRate, Source};

use super::Clip;

/// The share of a change of gain that each sample makes. A jump would click.
const EASING: f32 = 0.005;
const SILENT: f32 = 1e-4;

/// What the game's thread changes while a sound plays.
#[derive(Default)]
pub(super) struct Knobs {
    /// The bits of the left and right gains.
    gains: [AtomicU32; 2],
    pub(super) is_stopped: AtomicBool,
}

pub(super) struct Voice {
    clip: Clip,
    knobs: Arc<Knobs>,
    gains: [f32; 2],
    loops: bool,
    /// Counts both channels.
    played: usize,
}

impl Knobs {
    pub(super) fn set_gains(&self, gains: [f32; 2]) {
        self.gains.iter().zip(gains).for_each(|(knob, gain)| knob.store(gain.to_bits(), Relaxed));
    }

    fn gain(&self, side: usize) -> f32 {
        if self.is_stopped.load(Relaxed) {
            0.0
        } else {
            f32::from_bits(self.gains[side].load(Relaxed))
        }
    }
}

impl Voice {
    pub(super) fn new(clip: Clip, knobs: Arc<Knobs>, loops: bool) -> Self {
        let gains = [0, 1].map(|side| if loops { 0.0 } else { knobs.gain(side) });
        Self { clip, knobs, gains, loops, played: 0 }
    }
}

impl Iterator for Voice {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        let (at, side) = (self.played / 2, self.played % 2);
        let has_faded =
            self.knobs.is_stopped.load(Relaxed) && self.gains.iter().all(|&it| it < SILENT);
        if has_faded && side == 0 {
            return None;
        }
        let at = if self.loops { at.checked_rem(self.clip.samples.len())? } else { at };
        self.played = at * 2 + side + 1;
        self.gains[side] += (self.knobs.gain(side) - self.gains[side]) * EASING;
        Some(self.clip.samples.get(at)? * self.gains[side])
    }
}

impl Source for Voice {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        const { NonZero::new(2).unwrap() }
    }

    fn sample_rate(&self) -> SampleRate {
        NonZero::new(self.clip.rate).unwrap_or(NonZero::<u32>::MIN)
    }

    fn total_duration(&self) -> Option<Duration> {
        None
    }
}
