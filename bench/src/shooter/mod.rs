//! `world-bench shooter`: a fight in a level.

mod arena;

use std::fmt::{self, Display, Formatter};

use anyhow::{Result, ensure};
use clap::{Args, value_parser};
use demesne_domains::TickOutput;
use demesne_gameplay::{Happenings, Health};
use serde_json::{Map, Value, json};

use self::arena::Arena;
use crate::phases::{Phases, failure_in};
use crate::progress;
use crate::report::{spread, write_row};
use crate::timings::Timings;

pub(crate) const EXAMPLES: &str = "\
Examples:
  world-bench shooter
  world-bench shooter --players 16 --monsters 2000 --json";

const TICK_MS: f64 = 1000.0 / 60.0;
const WARM_UP: u32 = 120;
const COUNTED: [&str; 5] = ["shots", "hits", "detonations", "kills", "wounds"];

#[derive(Clone, Copy, Debug, Args)]
pub(crate) struct Options {
    /// Players, from 3 to 1000
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = value_parser!(u32).range(3..=1000))]
    players: u32,
    /// Monsters that are awake, from 1 to 10000
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = value_parser!(u32).range(1..=10_000))]
    monsters: u32,
    /// Timed ticks, from 120 to 36000
    #[arg(long, value_name = "N", default_value_t = 1200, value_parser = value_parser!(u32).range(120..=36_000))]
    ticks: u32,
    /// Seeds the level and the places
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub(crate) struct Report {
    players: u32,
    awake: f64,
    ticks: Timings,
    phases: Phases,
    counts: [usize; 5],
}

pub(crate) fn run(options: Options) -> Result<Report> {
    progress::stage("Building the level");
    let mut arena = Arena::new(options)?;
    let (mut ticks, mut phases) = (Timings::default(), Phases::default());
    let (mut awake, mut counts, mut failure) = (0, [0; 5], None);
    for tick in progress::ticks("Timing the steps", WARM_UP + options.ticks) {
        if tick == WARM_UP {
            (ticks, phases, awake, counts) = Default::default();
        }
        let inputs = arena.inputs();
        ticks.push(phases.time_step(&mut arena.world, inputs, |output| {
            counts.iter_mut().zip(count(output, &arena.players)).for_each(|(sum, it)| *sum += it);
            failure = failure.take().or_else(|| failure_in(output));
        }));
        awake += arena.awake();
    }
    ensure!(failure.is_none(), "something failed, so the times are void: {failure:?}");
    let awake = awake as f64 / f64::from(options.ticks);
    ensure!(awake >= options.monsters.into(), "only {awake:.1} monsters were awake");
    for (name, count) in COUNTED.iter().zip(counts) {
        ensure!(count > 0, "there were no {name}, so the times are void");
    }
    Ok(Report { players: options.players, awake, ticks, phases, counts })
}

fn count(output: &TickOutput, players: &[demesne_domains::EntityId]) -> [usize; 5] {
    let wounds = output.events.named(Health::HURT).filter(|it| players.contains(&it.subject));
    let [shots, hits, detonations, kills] =
        ["fired", "struck", "detonated", Health::DIED].map(|name| output.events.times(name));
    [shots, hits, detonations, kills, wounds.count()]
}

impl Report {
    fn spikiness(&self) -> f64 {
        self.ticks.percentile_ms(99) / self.ticks.percentile_ms(50)
    }

    pub(crate) fn to_json(&self) -> Value {
        let mut report = json!({
            "players": self.players,
            "awake": self.awake,
            "tick_ms": spread(&self.ticks),
            "share_of_tick": self.ticks.mean_ms() / TICK_MS,
            "p99_over_median": self.spikiness(),
            "phases_ms": Map::from_iter(self.phases.means_ms().map(|(name, ms)| (name, ms.into()))),
        });
        COUNTED.into_iter().zip(self.counts).for_each(|(name, count)| report[name] = count.into());
        report
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} players and {:.0} awake monsters\n", self.players, self.awake)?;
        let (mean, p99) = (self.ticks.mean_ms(), self.ticks.percentile_ms(99));
        let share = format!("{:.1}%", 100.0 * mean / TICK_MS);
        write_row(f, ["tick, mean", &format!("{mean:.2} ms"), &share, ""])?;
        write_row(
            f,
            ["tick, p99", &format!("{p99:.2} ms"), &format!("{:.2}x p50", self.spikiness()), ""],
        )?;
        for (name, ms) in self.phases.means_ms() {
            write_row(f, [&format!("  {name}"), &format!("{ms:.2} ms"), "", ""])?;
        }
        let mut counts = COUNTED.iter().zip(self.counts);
        counts.try_for_each(|(name, count)| write_row(f, [name, &count.to_string(), "", ""]))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_small_fight_has_shots_blasts_kills_and_wounds() {
        let report = super::run(super::Options { players: 3, monsters: 12, ticks: 300, seed: 1 });
        assert_eq!(report.unwrap().ticks.len(), 300);
    }
}
