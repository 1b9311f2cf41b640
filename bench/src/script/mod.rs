//! `world-bench script`: beehives whose script runs on a timer, once a second each.

use std::fmt::{self, Display, Formatter};
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use clap::{Args, value_parser};
use demesne_domains::{Event, Input, NewEntity, Op, Rules, TypeDeclaration, Value, World};
use demesne_script::Scripts;
use serde_json::json;

use crate::progress;
use crate::report::{spread, write_row};
use crate::timings::Timings;

pub(crate) const EXAMPLES: &str = "\
Examples:
  world-bench script                       10,000 handler calls a second
  world-bench script --calls 50000 --json  five times as many, as JSON";

const RATE: u32 = 30;
const WARM_UP_TICKS: u32 = 2 * RATE;

#[derive(Clone, Copy, Debug, Args)]
pub(crate) struct Options {
    /// Handler calls in each simulated second, from 1 to 200000
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    #[arg(value_parser = value_parser!(u32).range(1..=200_000))]
    calls: u32,
    /// Timed seconds, of 30 ticks each, from 1 to 600
    #[arg(long, value_name = "S", default_value_t = 10)]
    #[arg(value_parser = value_parser!(u32).range(1..=600))]
    seconds: u32,
}

pub(crate) struct Report {
    calls_per_s: f64,
    ticks: Timings,
}

/// Times the whole step: the queue, the handlers, the ops that they apply, and the tick's output.
pub(crate) fn run(Options { calls, seconds }: Options) -> Result<Report> {
    progress::stage("Building the world");
    let mut world = build(calls)?;
    (0..WARM_UP_TICKS).for_each(|_| drop(world.step([])));
    let before = honey(&world);

    progress::stage("Timing");
    let mut ticks = Timings::default();
    for _ in 0..seconds * RATE {
        let start = Instant::now();
        let output = world.step([]);
        let failure =
            output.events.iter().find(|event| matches!(event, Event::Failed { .. })).cloned();
        drop(output);
        ticks.push(start.elapsed());
        ensure!(failure.is_none(), "a handler failed, so the times are void: {failure:?}");
    }
    // Each call adds one, so the world itself has counted them.
    let (counted, expected) = (honey(&world) - before, i64::from(calls) * i64::from(seconds));
    ensure!(
        counted == expected,
        "{counted} calls took effect, not {expected}, so the times are void"
    );
    Ok(Report { calls_per_s: counted as f64 / f64::from(seconds), ticks })
}

fn build(hives: u32) -> Result<World> {
    let script = [("scripts/hive.luau", include_str!("hive.luau"))];
    let rules =
        Scripts::install(Rules::builder(), script).map_err(|faults| anyhow!("{faults:?}"))?;
    let hive =
        TypeDeclaration::new("hive").with("script", "hive").with("honey", 0).with("busy", 0.5);
    let rules = rules
        .with_type(hive.with("mode", "planted").with("bbox", [-0.5, 0.0, -0.5, 0.5, 1.0, 0.5]));
    let rules = rules.with_type(TypeDeclaration::new("world").with("rulesets", ["script"]));
    let mut world =
        World::new(rules.build().map_err(|errors| anyhow!("{errors:?}"))?, 1..u64::MAX / 2)?;
    let root = world.root().id();
    // Over one second, so that each tick has its share of the timers.
    for tick in 0..RATE {
        let place = |at: u32| [(at % 500) as f32 * 4.0, 0.0, (at / 500) as f32 * 4.0];
        let hive = |at| Input::Admin(Op::create(root, NewEntity::of("hive").at(place(at))));
        let output = world.step((tick..hives).step_by(RATE as usize).map(hive));
        output.outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))?;
    }
    Ok(world)
}

fn honey(world: &World) -> i64 {
    world.root().children().filter_map(|hive| hive.prop("honey").and_then(Value::as_i64)).sum()
}

impl Report {
    pub(crate) fn to_json(&self) -> serde_json::Value {
        let [mean, p99] = self.shares();
        json!({
            "calls_per_s": self.calls_per_s,
            "tick_ms": spread(&self.ticks),
            "share_of_tick": { "mean": mean, "p99": p99 },
            "call_us": self.call_us(),
        })
    }

    fn shares(&self) -> [f64; 2] {
        [self.ticks.mean_ms(), self.ticks.percentile_ms(99)].map(|ms| ms * f64::from(RATE) / 1000.0)
    }

    fn call_us(&self) -> f64 {
        self.ticks.mean_ms() * f64::from(RATE) * 1000.0 / self.calls_per_s
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{} handler calls a second, at {:.1} us each\n",
            self.calls_per_s,
            self.call_us()
        )?;
        let [mean, p99] =
            [self.ticks.mean_ms(), self.ticks.percentile_ms(99)].map(|ms| format!("{ms:.3}"));
        let [usual, most] = self.shares().map(|share| format!("{:.1}%", share * 100.0));
        write_row(f, ["", "mean", "p99", ""])?;
        write_row(f, ["tick, ms", &mean, &p99, ""])?;
        write_row(f, ["share of a 30 Hz tick", &usual, &most, ""])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_hive_is_called_once_a_second() {
        let report = run(Options { calls: 45, seconds: 2 }).unwrap();
        assert_eq!((report.calls_per_s, report.ticks.len()), (45.0, 60));
    }
}
