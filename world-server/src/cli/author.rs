//! The commands for authors of worlds: `new` and `check`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use demesne_domains::{Heightfield, RulesBuilder};
use demesne_physics::MAX_COORDINATE;

use super::outcome::{Failure, Outcome, summary, title};
use crate::folder::{self, Heightmap, Source, escape};

const NEW_EXAMPLES: &str = "\
Examples:
  world-server new my-world
  world-server new my-island --from demo
  world-server new hills --heightmap hills.png --cell-size 2 --height-range -20,80
  world-server new valley --heightmap valley.r16 --size 1025,513";

const CHECK_EXAMPLES: &str = "\
Examples:
  world-server check my-world
  world-server check my-world --json";

/// Make a world folder
#[derive(Args, Clone, Debug)]
#[command(after_help = NEW_EXAMPLES)]
pub(super) struct NewArgs {
    /// The folder to make, which may exist if it is empty. The world is named after it
    dir: PathBuf,
    /// The world to copy: a bundled one, or a folder [default: blank]
    #[arg(long, value_name = "NAME")]
    from: Option<PathBuf>,
    /// The ground: a PNG, or a .raw, .r16 or .r8 file. Its first pixel is at x = 0, z = 0
    #[arg(long, value_name = "FILE")]
    heightmap: Option<PathBuf>,
    /// Metres from one pixel to the next [default: 1]
    #[arg(long, value_name = "M", requires = "heightmap", allow_negative_numbers = true)]
    #[arg(value_parser = cell_size)]
    cell_size: Option<f32>,
    /// The heights of black and of white, in metres [default: 0,100]
    #[arg(long, value_name = "LO,HI", requires = "heightmap", allow_hyphen_values = true)]
    #[arg(value_parser = height_range)]
    height_range: Option<[f32; 2]>,
    /// The samples in a raw heightmap that is not square
    #[arg(long, value_name = "COLUMNS,ROWS", requires = "heightmap", value_parser = size)]
    size: Option<[u32; 2]>,
    /// Print the result as one JSON value
    #[arg(long)]
    json: bool,
}

/// Find every mistake in a world folder
#[derive(Args, Clone, Debug)]
#[command(after_help = CHECK_EXAMPLES)]
pub(super) struct CheckArgs {
    /// The world's folder, its world.toml, or the name of a bundled world
    dir: PathBuf,
    /// Print the result as one JSON value
    #[arg(long)]
    json: bool,
}

/// Runs `world-server new`. `builder` gives rules that have the server's kits and nothing else.
pub(super) fn run_new(args: NewArgs, builder: impl Fn() -> RulesBuilder) -> ExitCode {
    new(&args, &builder).unwrap_or_else(Outcome::from).print(args.json)
}

/// Runs `world-server check`. `builder` gives rules that have the server's kits and nothing else.
pub(super) fn run_check(args: CheckArgs, builder: impl Fn() -> RulesBuilder) -> ExitCode {
    check(&args, &builder).unwrap_or_else(Outcome::from).print(args.json)
}

fn new(args: &NewArgs, builder: &impl Fn() -> RulesBuilder) -> Result<Outcome, Failure> {
    let template = Source::parse(args.from.as_deref().unwrap_or(Path::new("bundled:blank")))?;
    let NewArgs { cell_size, height_range, size, .. } = *args;
    let heightmap =
        args.heightmap.clone().map(|path| Heightmap { path, cell_size, height_range, size });
    let created = folder::create(&args.dir, &template, heightmap.as_ref(), builder)?;

    let (world, dir) = (&created.world, args.dir.to_string_lossy());
    let mut text = format!("Made {} in {}: {}.\n", title(world), escape(&dir), summary(world));
    if heightmap.is_some() && !world.entities.is_empty() {
        text += "Its entities were moved, and its scatters thinned, to fit the heightmap.\n";
    }
    Ok(Outcome::made(&created, &args.dir, &text))
}

fn check(args: &CheckArgs, builder: &impl Fn() -> RulesBuilder) -> Result<Outcome, Failure> {
    let source = Source::parse(&args.dir)?;
    let world = folder::load(&source, builder()).map_err(|it| Failure::of_world(&source, it))?;
    Ok(Outcome::success(&world, format!("{} is sound: {}.", title(&world), summary(&world))))
}

fn cell_size(text: &str) -> Result<f32, String> {
    let metres = metres(text)?;
    if metres < Heightfield::MIN_CELL_SIZE {
        return Err(format!("a cell is at least {} m", Heightfield::MIN_CELL_SIZE));
    }
    Ok(metres)
}

fn height_range(text: &str) -> Result<[f32; 2], String> {
    let (low, high) = text.split_once(',').ok_or("expected two heights, such as -20,80")?;
    let (low, high) = (metres(low)?, metres(high)?);
    if low > high {
        return Err(format!("put the lowest first: {high},{low}"));
    }
    Ok([low, high])
}

fn metres(text: &str) -> Result<f32, String> {
    let number = text.trim().parse::<f32>().ok().filter(|number| number.abs() <= MAX_COORDINATE);
    number.ok_or_else(|| format!("{text:?} is not a number within ±{MAX_COORDINATE}"))
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| {
        text.trim().parse().ok().filter(|side| (2..=Heightfield::MAX_SIDE).contains(side))
    };
    let sides = text.split_once([',', 'x', 'X']).and_then(|(a, b)| Some([side(a)?, side(b)?]));
    sides.ok_or_else(|| {
        format!("expected two counts from 2 to {}, such as 1025,513", Heightfield::MAX_SIDE)
    })
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use demesne_domains::Rules;
    use serde_json::json;

    use super::*;

    #[derive(Parser)]
    enum Command {
        New(NewArgs),
        Check(CheckArgs),
    }

    fn run(words: &[&str]) -> Result<Outcome, clap::Error> {
        let outcome = match Command::try_parse_from(["world-server"].iter().chain(words))? {
            Command::New(args) => new(&args, &Rules::builder),
            Command::Check(args) => check(&args, &Rules::builder),
        };
        Ok(outcome.unwrap_or_else(Outcome::from))
    }

    #[test]
    fn a_new_world_passes_check_until_it_is_broken() {
        let scratch = tempfile::tempdir().unwrap();
        let (dir, map) = (scratch.path().join("my hills"), scratch.path().join("a.raw"));
        std::fs::write(&map, [0, 0, 0, 0, 0, 255]).unwrap();
        let (name, map) = (dir.to_str().unwrap(), map.to_str().unwrap());
        let flags = ["--cell-size", "0.1", "--height-range", "-20,80", "--size", "3x2"];

        let made = run(&[&["new", name, "--heightmap", map], &flags[..]].concat()).unwrap();
        assert!(made.text.unwrap().contains(&format!("world-server check '{name}'")));
        let json = run(&["check", name, "--json"]).unwrap().json;
        assert_eq!((&json["ok"], &json["name"]), (&json!(true), &json!("my hills")));
        assert_eq!(json["terrain"]["min"], json!([0.0, -20.0, 0.0]));
        assert_eq!(json["terrain"]["max"], json!([0.2, 80.0, 0.1]));

        std::fs::write(dir.join("types/a.toml"), "[a]\nmass = 'heavy'").unwrap();
        let failed = run(&["check", name]).unwrap();
        assert!(failed.text.is_err());
        assert_eq!(
            (&failed.json["ok"], &failed.json["problems"][0]["line"]),
            (&json!(false), &json!(2))
        );
    }

    #[test]
    fn a_bad_flag_is_told_what_is_wrong_with_it() {
        for (flag, value, cause) in [
            ("--cell-size", "-1", "at least 0.01 m"),
            ("--cell-size", "nan", "not a number"),
            ("--height-range", "80,-20", "lowest first: -20,80"),
            ("--height-range", "80", "two heights"),
            ("--size", "1,1", "from 2 to"),
        ] {
            let error = run(&["new", "w", "--heightmap", "a.png", flag, value]).err().unwrap();
            assert!(error.to_string().contains(cause), "{error}");
        }
        assert!(run(&["new", "w", "--cell-size", "2"]).is_err());
    }
}
