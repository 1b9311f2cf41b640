//! The flags of `store`.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};

use crate::landscape::STANDARD_STATICS;

pub(crate) const EXAMPLES: &str = "\
Examples:
  world-bench store                                  all three parts, in about three minutes
  world-bench store --only actions --dir /mnt/disk   durable actions a second, on that disk
  world-bench store --only start --entities 200000   200,000 entities against 20,000
  world-bench store --only ticks --pace 100 --json   a harder pace for the store, as JSON";

#[derive(Clone, Debug, Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Options {
    /// Run one part, and not all three
    #[arg(long, value_name = "PART")]
    pub(super) only: Option<Part>,
    /// A folder on the disk to measure. The stores are made in it, and removed afterwards
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub(super) dir: PathBuf,
    /// Planted boxes in `ticks` and `actions`, from 1 to 4000000
    #[arg(long, value_name = "N", default_value_t = STANDARD_STATICS)]
    #[arg(value_parser = value_parser!(u32).range(1..=4_000_000))]
    pub(super) statics: u32,
    /// Walkers in `ticks`, from 1 to 100000
    #[arg(long, value_name = "N", default_value_t = 1_000)]
    #[arg(value_parser = value_parser!(u32).range(1..=100_000))]
    pub(super) walkers: u32,
    /// Timed ticks on each side of `ticks`, from 1 to 1000000
    #[arg(long, value_name = "N", default_value_t = 1_800)]
    #[arg(value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub(super) ticks: u32,
    /// Ticks to a real second in `ticks`, from 1 to 10000. A server runs 30
    #[arg(long, value_name = "N", default_value_t = 30)]
    #[arg(value_parser = value_parser!(u32).range(1..=10_000))]
    pub(super) pace: u32,
    /// Players in `actions`, from 1 to 5000. Each has a connection, and acts up to 90 times a second
    #[arg(long, value_name = "N", default_value_t = 500)]
    #[arg(value_parser = value_parser!(u32).range(1..=5_000))]
    pub(super) callers: u32,
    /// Timed seconds of `actions`, from 1 to 600
    #[arg(long, value_name = "N", default_value_t = 15)]
    #[arg(value_parser = value_parser!(u32).range(1..=600))]
    pub(super) seconds: u32,
    /// Entities in the large world of `start`, from 100 to 4000000. The small one has a tenth
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    #[arg(value_parser = value_parser!(u32).range(100..=4_000_000))]
    pub(super) entities: u32,
    /// How often each of those two starts, from 1 to 100
    #[arg(long, value_name = "N", default_value_t = 5)]
    #[arg(value_parser = value_parser!(u32).range(1..=100))]
    pub(super) starts: u32,
    /// Seeds the ground, the places and the headings
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(super) seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Part {
    /// The crowd's tick, with saving and without
    Ticks,
    /// Durable actions a second, through a real server
    Actions,
    /// The start of a large world, against one of a tenth the size
    Start,
}
