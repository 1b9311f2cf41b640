#![doc = include_str!("../README.md")]

mod bodies;
mod crowd;
mod dungeon;
mod landscape;
mod memory;
mod nav;
mod phases;
mod progress;
mod report;
mod script;
mod shooter;
mod soak;
mod store;
mod timings;
mod voxel;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

/// Benchmarks of a Demesne world.
#[derive(Debug, Parser)]
#[command(name = "world-bench", version, after_help = crowd::EXAMPLES)]
struct Cli {
    /// Print one JSON value instead of a table
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    benchmark: Benchmark,
}

#[derive(Debug, Subcommand)]
enum Benchmark {
    /// Time the step while a crowd walks among boxes on rolling ground, then check what it did
    #[command(after_help = crowd::EXAMPLES)]
    Crowd(crowd::Options),
    /// Time the crowd and its baseline at several sizes, and plot that
    #[command(after_help = crowd::curve::EXAMPLES)]
    Curve(crowd::curve::Options),
    /// Time the step while crates tumble among boxes, beside bare rapier doing the same
    #[command(after_help = bodies::EXAMPLES)]
    Bodies(bodies::Options),
    /// Time a crowd that follows one flow field, beside as many plain walkers; then a level's bake
    #[command(after_help = nav::EXAMPLES)]
    Nav(nav::Options),
    /// Write the crowd's ground and boxes as a world folder, to serve under `world-admin load`
    #[command(after_help = "Examples:\n  world-bench crowd-world crowd")]
    CrowdWorld {
        /// The folder to make
        dir: std::path::PathBuf,
    },
    /// Time the step while Luau handlers run on timers, then check that each took effect
    #[command(after_help = script::EXAMPLES)]
    Script(script::Options),
    /// Time the step while players and monsters fight in a level
    #[command(after_help = shooter::EXAMPLES)]
    Shooter(shooter::Options),
    /// Follow a real server's memory and disk while bots come, play and go
    #[command(after_help = soak::EXAMPLES)]
    Soak(soak::Options),
    /// Time the store: what saving adds to a tick, durable actions a second, and start-up
    #[command(after_help = store::EXAMPLES)]
    Store(store::Options),
    /// Time a block world: meshing beside block-mesh, a crowd of mobs, and players who fly apart
    #[command(after_help = voxel::EXAMPLES)]
    Voxel(voxel::Options),
    /// The server that `store` starts as a child
    #[command(hide = true)]
    Serve(store::ServeOptions),
}

fn main() -> ExitCode {
    match run(&Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(cli: &Cli) -> Result<()> {
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build; build with --release for figures that count");
    }
    let (json, table) = match &cli.benchmark {
        Benchmark::CrowdWorld { dir } => {
            landscape::write_folder(dir)?;
            (serde_json::json!({ "dir": dir.to_string_lossy() }), format!("Wrote {dir:?}.\n"))
        }
        Benchmark::Crowd(options) => {
            crowd::run(&options.plan()?).map(|report| (report.to_json(), report.to_string()))?
        }
        Benchmark::Bodies(options) => {
            bodies::run(&options.plan()).map(|report| (report.to_json(), report.to_string()))?
        }
        Benchmark::Curve(options) => crowd::curve::run(options)?,
        Benchmark::Nav(options) => nav::run(options)?,
        Benchmark::Script(options) => {
            script::run(*options).map(|report| (report.to_json(), report.to_string()))?
        }
        Benchmark::Shooter(options) => {
            shooter::run(*options).map(|report| (report.to_json(), report.to_string()))?
        }
        Benchmark::Soak(options) => soak::run(options)?,
        Benchmark::Store(options) => {
            store::run(options).map(|report| (report.to_json(), report.to_string()))?
        }
        Benchmark::Voxel(options) => voxel::run(*options)?,
        Benchmark::Serve(options) => return store::serve(options),
    };
    let text = if cli.json { format!("{json:#}\n") } else { table };
    io::stdout().write_all(text.as_bytes()).context("cannot write the report")
}

#[cfg(test)]
#[track_caller]
fn assert_fails<T>(result: Result<T>, cause: &str) {
    let Err(error) = result else { panic!("it passed, but should fail with {cause:?}") };
    assert!(format!("{error:#}").contains(cause), "{cause:?} is not in: {error:#}");
}
