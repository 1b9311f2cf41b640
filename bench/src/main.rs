#![doc = include_str!("../README.md")]

mod crowd;
mod memory;
mod progress;
mod timings;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

/// Benchmarks of a Demesne world, with no sockets or disk.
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
    let report = match &cli.benchmark {
        Benchmark::Crowd(options) => crowd::run(&options.plan()?)?,
    };
    let text = if cli.json { format!("{:#}\n", report.to_json()) } else { report.to_string() };
    io::stdout().write_all(text.as_bytes()).context("cannot write the report")
}
