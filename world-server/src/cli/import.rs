//! `world-server import`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Subcommand, ValueEnum};
use demesne_domains::RulesBuilder;
use demesne_import::atlas::{self, Summary, Up};
use serde_json::json;

use super::outcome::{Failure, Outcome, summary, title};
use crate::folder::{self, Problems, escape};

const ATLAS_EXAMPLES: &str = "\
Examples:
  world-server import atlas world.xml --rules cyphesis/rules --out my-world
  world-server import atlas old.xml --rules rules --out old-world --up z --json";

/// How much of a note's subjects the text shows, in characters. The JSON has them all.
const NOTE_CHARS: usize = 600;
const LINE_CHARS: usize = 100;

/// Make a world folder from another program's files
#[derive(Subcommand, Clone, Debug)]
#[command(after_help = ATLAS_EXAMPLES)]
pub(super) enum Format {
    Atlas(AtlasArgs),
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
pub(super) fn run(Format::Atlas(args): Format, builder: impl Fn() -> RulesBuilder) -> ExitCode {
    import_atlas(&args, &builder).unwrap_or_else(Outcome::from).print(args.json)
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

    let (world, axis) = (&created.world, if found.up == Up::Z { "z" } else { "y" });
    let mut text = format!(
        "Read {} entities, the root among them, with {axis} up.\n{}\nMade {} in {}: {}.\n",
        found.entities,
        found.notes.iter().map(|note| paragraph(note.text, &note.subjects)).collect::<String>(),
        title(world),
        escape(&args.out.to_string_lossy()),
        summary(world)
    );
    if found.notes.iter().any(|note| shown(&note.subjects) < note.subjects.len()) {
        text += "With --json, the lists above are whole.\n";
    }
    let note =
        |it: &atlas::Note| json!({"kind": it.kind, "text": it.text, "subjects": it.subjects});
    let notes: Vec<_> = found.notes.iter().map(note).collect();
    let mut outcome = Outcome::made(&created, &args.out, &text);
    outcome.json["dump"] = json!({"entities": found.entities, "up": axis});
    outcome.json["notes"] = notes.into();
    Ok(outcome)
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
