//! `world-server import`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Subcommand, ValueEnum};
use demesne_domains::RulesBuilder;
use demesne_import::atlas::{self, Note, Summary, Up};
use demesne_import::map;
use serde_json::json;

use super::outcome::{Failure, Outcome, summary, title};
use crate::folder::{self, Created, Problems, escape};

const ATLAS_EXAMPLES: &str = "\
Examples:
  world-server import atlas world.xml --rules cyphesis/rules --out my-world
  world-server import atlas old.xml --rules rules --out old-world --up z --json";

const MAP_EXAMPLES: &str = "\
Examples:
  world-server import map arena.map --out arena && world-server bake arena
  world-server import map big.map --out big --units-per-metre 40 --json";

const EXAMPLES: &str = "\
Examples:
  world-server import atlas world.xml --rules cyphesis/rules --out my-world
  world-server import map arena.map --out arena";

/// How much of a note's subjects the text shows, in characters. The JSON has them all.
const NOTE_CHARS: usize = 600;
const LINE_CHARS: usize = 100;

/// Make a world folder from another program's files
#[derive(Subcommand, Clone, Debug)]
#[command(after_help = EXAMPLES)]
pub(super) enum Format {
    Atlas(AtlasArgs),
    Map(MapArgs),
}

/// Make a world folder from a Quake .map file, as TrenchBroom saves it
#[derive(Args, Clone, Debug)]
#[command(after_help = MAP_EXAMPLES)]
pub(super) struct MapArgs {
    /// The map, in the standard, Valve 220 or Quake 2 dialect
    file: PathBuf,
    /// The folder to make, which may exist if it is empty. The world is named after it
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The map's scale, from 4 to 256
    #[arg(long, value_name = "N", default_value_t = map::UNITS_PER_METRE)]
    #[arg(alias = "units-per-meter", allow_negative_numbers = true)]
    units_per_metre: f64,
    /// Print the result as one JSON value
    #[arg(long)]
    json: bool,
}

/// Make a world folder from a WorldForge dump and its rules
#[derive(Args, Clone, Debug)]
#[command(after_help = ATLAS_EXAMPLES)]
pub(super) struct AtlasArgs {
    /// The dump, in Atlas XML
    file: PathBuf,
    /// The folder of rule files. Every .xml file in it is read, at any depth
    #[arg(long, value_name = "DIR")]
    rules: PathBuf,
    /// The folder to make, which may exist if it is empty. The world is named after it
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The dump's vertical axis [default: z for a flat dump, y for a nested one]
    #[arg(long, value_name = "AXIS", ignore_case = true)]
    up: Option<Axis>,
    /// Print the result as one JSON value
    #[arg(long)]
    json: bool,
}

#[derive(ValueEnum, Clone, Copy, Debug)]
enum Axis {
    Y,
    Z,
}

/// `builder` gives rules that have the server's kits and nothing else.
pub(super) fn run(format: Format, builder: impl Fn() -> RulesBuilder) -> ExitCode {
    let (outcome, json) = match &format {
        Format::Atlas(args) => (import_atlas(args, &builder), args.json),
        Format::Map(args) => (import_map(args, builder()), args.json),
    };
    outcome.unwrap_or_else(Outcome::from).print(json)
}

fn import_atlas(args: &AtlasArgs, builder: &impl Fn() -> RulesBuilder) -> Result<Outcome, Failure> {
    let up = args.up.map(|axis| match axis {
        Axis::Y => Up::Y,
        Axis::Z => Up::Z,
    });
    let mut found = Summary::default();
    let make = || {
        let imported = atlas::import(&args.file, &args.rules, up, builder)?;
        found = imported.summary;
        Ok::<_, Failure>(imported.files)
    };
    let created = folder::create_from(&args.out, make, builder())?;

    let axis = if found.up == Up::Z { "z" } else { "y" };
    let read = format!("Read {} entities, the root among them, with {axis} up.", found.entities);
    let mut outcome = report(&created, &args.out, &read, &found.notes, "");
    outcome.json["dump"] = json!({"entities": found.entities, "up": axis});
    Ok(outcome)
}

fn import_map(args: &MapArgs, builder: RulesBuilder) -> Result<Outcome, Failure> {
    let mut imported = map::import(&args.file, args.units_per_metre)?;
    let files = std::mem::take(&mut imported.files);
    let created = folder::create_from(&args.out, || Ok::<_, Failure>(files), builder)?;

    let (level, dialect) = (&imported.level, imported.dialect.to_string());
    let brushes = level.entities.iter().fold(level.brushes.len(), |sum, it| sum + it.brushes.len());
    let (lights, entities) = (level.lights.len(), level.entities.len());
    let read =
        format!("Read a {dialect} map: {brushes} brushes, {lights} lights, {entities} entities.");
    let next =
        format!("Light it with: world-server bake {}\n", escape(&args.out.to_string_lossy()));
    let mut outcome = report(&created, &args.out, &read, &imported.notes, &next);
    outcome.json["map"] =
        json!({"dialect": dialect, "brushes": brushes, "lights": lights, "entities": entities});
    Ok(outcome)
}

fn report(created: &Created, out: &Path, read: &str, notes: &[Note], next: &str) -> Outcome {
    let mut text = format!(
        "{read}\n{}\nMade {} in {}: {}.\n",
        notes.iter().map(|note| paragraph(note.text, &note.subjects)).collect::<String>(),
        title(&created.world),
        escape(&out.to_string_lossy()),
        summary(&created.world)
    );
    if notes.iter().any(|note| shown(&note.subjects) < note.subjects.len()) {
        text += "With --json, the lists above are whole.\n";
    }
    let note = |it: &Note| json!({"kind": it.kind, "text": it.text, "subjects": it.subjects});
    let mut outcome = Outcome::made(created, out, &(text + next));
    outcome.json["notes"] = notes.iter().map(note).collect();
    outcome
}

fn paragraph(heading: &str, subjects: &[String]) -> String {
    let mut items: Vec<String> = subjects[..shown(subjects)].iter().map(|it| escape(it)).collect();
    if items.len() < subjects.len() {
        items.push(format!("and {} more", subjects.len() - items.len()));
    }
    // Single names share lines; anything longer gets a line of its own.
    let are_names = subjects.iter().all(|subject| !subject.contains(' '));
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if are_names && line.len() + item.len() + 3 <= LINE_CHARS => {
                *line += &format!(" {item}");
            }
            _ => lines.push(item),
        }
    }
    format!("\n{heading} ({}):\n  {}\n", subjects.len(), lines.join("\n  "))
}

fn shown(subjects: &[String]) -> usize {
    let mut before = 0;
    let fits = |subject: &&String| {
        let start = before;
        before += subject.len() + 1;
        start < NOTE_CHARS
    };
    subjects.iter().take_while(fits).count()
}

impl From<atlas::Error> for Failure {
    fn from(error: atlas::Error) -> Self {
        let help = error.help().map(str::to_owned);
        Self { cause: error.to_string(), help, problems: Problems::default() }
    }
}

impl From<map::Error> for Failure {
    fn from(error: map::Error) -> Self {
        let help = "give the .map that the editor saves, and not a compiled .bsp";
        let help = matches!(error, map::Error::Malformed { line: 1, .. }).then(|| help.to_owned());
        Self { cause: error.to_string(), help, problems: Problems::default() }
    }
}
