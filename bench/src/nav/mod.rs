//! `world-bench nav`: what finding the way costs, and baking a level.

mod bake;
mod flow;

use anyhow::Result;
use serde_json::{Value, json};

pub(crate) const EXAMPLES: &str =
    "Examples:\n  world-bench nav\n  world-bench nav --actors 1000 --json";

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// Actors on the flow field, and plain walkers beside them
    #[arg(long, default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(1..=40_000))]
    actors: u32,
    /// Timed ticks
    #[arg(long, default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..=3000))]
    ticks: u32,
    /// Rooms along a side of the level that is baked
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u32).range(1..=40))]
    rooms: u32,
    /// Seeds the places
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// The report, as JSON and as a table.
pub(crate) fn run(options: &Options) -> Result<(Value, String)> {
    let flow = flow::run(options.actors, options.ticks, options.seed)?;
    let bake = bake::run(options.rooms, options.seed)?;
    Ok((json!({ "flow": flow.to_json(), "bake": bake.to_json() }), format!("{flow}\n{bake}")))
}
