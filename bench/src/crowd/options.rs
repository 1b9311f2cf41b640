//! The flags of `crowd`, and the plan that they make.

use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use clap::{Args, value_parser};

use crate::landscape::{self, STANDARD_STATICS};

pub(crate) const EXAMPLES: &str = "\
Examples:
  world-bench crowd                               1,000 walkers among 100,000 boxes
  world-bench crowd --baseline --json             the same beside rapier and parry, as JSON
  world-bench crowd --statics 1000000             ten times the boxes, on ten times the area
  world-bench crowd --together                    every walker starts on one point
  world-bench crowd --walkers 10000 --baseline --warm-up 5 --ticks 20
                                                  a short run, as this baseline is slow";

/// In a pile each sees all the others, so memory grows with the square of their number.
const MAX_TOGETHER: u32 = 5_000;

#[derive(Debug, Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Options {
    /// Planted boxes, up to 4000000. Above 100000 the area grows in step
    #[arg(long, value_name = "N", default_value_t = STANDARD_STATICS)]
    #[arg(value_parser = value_parser!(u32).range(0..=4_000_000))]
    statics: u32,
    /// Perceptive walkers, from 1 to 100000
    #[arg(long, value_name = "N", default_value_t = 1_000)]
    #[arg(value_parser = value_parser!(u32).range(1..=100_000))]
    walkers: u32,
    /// Timed ticks, from 1 to 1000000, at 30 to the simulated second
    #[arg(long, value_name = "N", default_value_t = 300)]
    #[arg(value_parser = value_parser!(u32).range(1..=1_000_000))]
    ticks: u32,
    /// Ticks that run before the timed ones, up to 1000000
    #[arg(long, value_name = "N", default_value_t = 60)]
    #[arg(value_parser = value_parser!(u32).range(0..=1_000_000))]
    warm_up: u32,
    /// Threads that share the step. The baseline has one
    #[arg(long, value_name = "N", default_value = "1")]
    threads: NonZeroUsize,
    /// Seeds the ground, the places and the headings
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Also time rapier's character controller and a parry Bvh on the same scene
    #[arg(long)]
    baseline: bool,
    /// Start every walker (up to 5000) on one point, with no warm-up, and count the ticks until
    /// no two overlap
    #[arg(long, conflicts_with = "warm_up")]
    together: bool,
}

/// All that decides what a run does.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub(super) statics: u32,
    pub(super) walkers: u32,
    pub(super) warm_up: u32,
    pub(super) ticks: u32,
    pub(super) threads: NonZeroUsize,
    pub(super) seed: u64,
    /// The side of the square of ground: a whole number of tiles.
    pub(super) side_m: u32,
    pub(super) baseline: bool,
    pub(super) together: bool,
}

impl Options {
    pub(crate) fn plan(&self) -> Result<Plan> {
        let Self { statics, walkers, ticks, warm_up, threads, seed, baseline, together } = *self;
        ensure!(
            !together || walkers <= MAX_TOGETHER,
            "--together takes at most {MAX_TOGETHER} walkers, because each sees all the others: \
             lower --walkers"
        );
        ensure!(
            !(together && baseline),
            "--together has no baseline, because rapier's controller does not part walkers that \
             overlap as they move: leave one of the two flags out"
        );
        let (side_m, warm_up) = (landscape::side_m(statics), if together { 0 } else { warm_up });
        Ok(Plan { statics, walkers, warm_up, ticks, threads, seed, side_m, baseline, together })
    }
}

impl Plan {
    /// A scene on one thread, for a benchmark that does its own ticking.
    pub(crate) fn of_scene(statics: u32, walkers: u32, seed: u64) -> Self {
        let (threads, side_m) = (NonZeroUsize::MIN, landscape::side_m(statics));
        let (baseline, together) = (false, false);
        Self { statics, walkers, warm_up: 0, ticks: 0, threads, seed, side_m, baseline, together }
    }

    pub(super) fn all_ticks(&self) -> u32 {
        self.warm_up + self.ticks
    }

    /// Whether `tick`, counted from 0, comes after the warm-up.
    pub(super) fn is_timed(&self, tick: u32) -> bool {
        tick >= self.warm_up
    }
}
