//! The flags of `bodies`, and the plan that they make.

use clap::{Args, value_parser};

use crate::landscape::{self, STANDARD_STATICS};

pub(crate) const EXAMPLES: &str = "\
Examples:
  world-bench bodies                       1,000 awake crates among 100,000 boxes
  world-bench bodies --statics 1000000     ten times the boxes, on ten times the area
  world-bench bodies --statics 0 --json    on bare ground, as JSON";

#[derive(Debug, Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Options {
    /// Crates, from 1 to 100000
    #[arg(long, value_name = "N", default_value_t = 1_000)]
    #[arg(value_parser = value_parser!(u32).range(1..=100_000))]
    bodies: u32,
    /// Planted boxes, up to 4000000. Above 100000 the area grows in step
    #[arg(long, value_name = "N", default_value_t = STANDARD_STATICS)]
    #[arg(value_parser = value_parser!(u32).range(0..=4_000_000))]
    statics: u32,
    /// Timed ticks with all crates awake, from 1 to 10000, at 30 to the simulated second
    #[arg(long, value_name = "N", default_value_t = 300)]
    #[arg(value_parser = value_parser!(u32).range(1..=10_000))]
    ticks: u32,
    /// Seeds the ground, the places and the kicks
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

/// All that decides what a run does.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub(super) bodies: u32,
    pub(super) statics: u32,
    pub(super) ticks: u32,
    pub(super) seed: u64,
    pub(super) side_m: u32,
}

impl Options {
    pub(crate) fn plan(&self) -> Plan {
        let Self { bodies, statics, ticks, seed } = *self;
        Plan { bodies, statics, ticks, seed, side_m: landscape::side_m(statics) }
    }
}
