//! `world-bench voxel`: meshing, a crowd of mobs, and players who fly apart.

mod flight;
mod meshing;
mod mobs;

use anyhow::{Result, anyhow};
use clap::{Args, ValueEnum, value_parser};
use demesne_domains::{Rules, RulesBuilder, Settings};
use demesne_voxel::{Declaration, Voxel};
use serde_json::{Map, Value};

pub(crate) const EXAMPLES: &str = "\
Examples:
  world-bench voxel
  world-bench voxel --only mobs --mobs 4000 --json";

const SEED: u64 = 3;
const TICK_MS: f64 = 1000.0 / 60.0;

#[derive(Clone, Copy, Debug, Args)]
pub(crate) struct Options {
    /// Run just one part
    #[arg(long, value_enum, ignore_case = true)]
    only: Option<Part>,
    /// Mobs, from 1 to 10000
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(1..=10_000))]
    mobs: u32,
    /// Players who fly apart, from 1 to 256
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = value_parser!(u32).range(1..=256))]
    players: u32,
    /// How long they fly, from 2 to 2000 s
    #[arg(long, value_name = "S", default_value_t = 120, value_parser = value_parser!(u64).range(2..=2000))]
    seconds: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Part {
    Meshing,
    Mobs,
    Flight,
}

pub(crate) fn run(options: Options) -> Result<(Value, String)> {
    let (mut json, mut text) = (Map::new(), Vec::new());
    for part in [Part::Meshing, Part::Mobs, Part::Flight]
        .into_iter()
        .filter(|&it| options.only.is_none_or(|only| only == it))
    {
        let (figures, table) = match part {
            Part::Meshing => meshing::run(8)?,
            Part::Mobs => mobs::run(options.mobs, 1200)?,
            Part::Flight => flight::run(options.players, options.seconds)?,
        };
        json.insert(format!("{part:?}").to_lowercase(), figures);
        text.push(table);
    }
    Ok((json.into(), text.join("\n")))
}

/// The classic game, with these changes.
fn declare(changes: &str) -> Result<Declaration> {
    Declaration::classic().extend(changes).map_err(|faults| anyhow!("{faults:?}"))
}

fn rules(declaration: Declaration) -> Result<Rules> {
    let mut settings = Settings::default();
    (settings.tick_rate, settings.seed) = (60, SEED);
    let rules = Voxel::install(Rules::builder().with_settings(settings), declaration)
        .map_err(|faults| anyhow!("{faults:?}"));
    RulesBuilder::build(rules?).map_err(|errors| anyhow!("{errors:?}"))
}

fn table(title: String, rows: &[(&str, String)]) -> String {
    rows.iter().fold(title + "\n", |table, (name, value)| format!("{table}  {name:<26}{value}\n"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_meshers_cover_the_same_faces() {
        assert!(super::meshing::run(1).unwrap().0["chunks"].as_u64() > Some(8));
    }

    #[test]
    fn a_small_crowd_of_mobs_moves_and_attacks() {
        assert!(super::mobs::run(40, 200).unwrap().0["wounds"].as_u64() > Some(0));
    }
}
