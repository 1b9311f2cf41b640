//! What the commands that end by themselves print, as text or as JSON.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use demesne_domains::{Heightfield, NewEntity, Value};
use serde_json::json;

use crate::folder::{self, CreateError, Created, LoadedWorld, Problems, Source, escape};

/// What a command has to say, in both of its forms.
pub(super) struct Outcome {
    /// For stdout, or for stderr after a failure.
    pub(super) text: Result<String, String>,
    pub(super) json: serde_json::Value,
    problems: Problems,
}

pub(super) struct Failure {
    pub(super) cause: String,
    pub(super) help: Option<String>,
    pub(super) problems: Problems,
}

impl Outcome {
    pub(super) fn new(text: Result<String, String>, json: serde_json::Value) -> Self {
        Self { text, json, problems: Problems::default() }
    }

    pub(super) fn success(world: &LoadedWorld, text: String) -> Self {
        let terrain = ground(world).map(|terrain| {
            let numbers = |numbers: &[f32]| -> Vec<Option<f64>> {
                numbers.iter().map(|&number| Value::from(number).as_f64()).collect()
            };
            json!({
                "columns": terrain.columns(),
                "rows": terrain.rows(),
                "cell_size": Value::from(terrain.cell_size()).as_f64(),
                "min": numbers(&terrain.bounds().min.to_array()),
                "max": numbers(&terrain.bounds().max.to_array()),
            })
        });
        let json = json!({
            "ok": true,
            "name": world.name,
            "types": world.rules.entity_types().count(),
            "entities": count(&world.entities),
            "terrain": terrain,
            "problems": world.warnings.to_json(),
        });
        Self { text: Ok(text), json, problems: world.warnings.clone() }
    }

    /// A folder was made. `text` says so, and is followed by what to do next.
    pub(super) fn made(created: &Created, dir: &Path, text: &str) -> Self {
        let [word, data] = [dir, &dir.join("data")].map(|it| shell_word(&it.to_string_lossy()));
        let text = format!(
            "{text}\nEdit its world.toml and types/*.toml. Then:\n  \
             world-server check {word}\n  \
             world-server run --world {word} --data {data}"
        );
        let mut outcome = Self::success(&created.world, text);
        outcome.json["dir"] = json!(dir.to_string_lossy());
        outcome.json["files"] = json!(created.files);
        outcome
    }

    pub(super) fn print(self, as_json: bool) -> ExitCode {
        self.problems.print();
        let mut failure = self.text.as_ref().err().cloned();
        let output = if as_json { Some(format!("{:#}", self.json)) } else { self.text.ok() };
        match output.map_or(Ok(()), |output| writeln!(io::stdout(), "{output}")) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                failure.get_or_insert(format!("error: cannot write the result: {error}"));
            }
            _ => {}
        }
        let Some(failure) = failure else { return ExitCode::SUCCESS };
        // With stderr gone, the exit status is all that is left to tell.
        let _ = writeln!(io::stderr(), "{failure}");
        ExitCode::FAILURE
    }
}

impl Failure {
    pub(super) fn of_world(source: &Source, problems: Problems) -> Self {
        Self { cause: format!("the world {source} has mistakes"), help: None, problems }
    }
}

impl From<Failure> for Outcome {
    fn from(Failure { cause, help, problems }: Failure) -> Self {
        let remedy =
            help.as_ref().map_or(String::new(), |help| format!("\nhelp: {}", escape(help)));
        let json =
            json!({"ok": false, "error": cause, "help": help, "problems": problems.to_json()});
        Self { text: Err(format!("error: {}{remedy}", escape(&cause))), json, problems }
    }
}

impl From<folder::SourceError> for Failure {
    fn from(error: folder::SourceError) -> Self {
        Self { cause: error.to_string(), help: None, problems: Problems::default() }
    }
}

impl From<CreateError> for Failure {
    fn from(error: CreateError) -> Self {
        let problems = error.problems().cloned().unwrap_or_default();
        Self { cause: error.to_string(), help: error.help(), problems }
    }
}

pub(super) fn title(world: &LoadedWorld) -> String {
    format!("\"{}\"", escape(&world.name))
}

pub(super) fn summary(world: &LoadedWorld) -> String {
    if !world.zones.is_empty() {
        return format!("the zones {}", world.zones.join(", "));
    }
    let ground = ground(world).map_or("no terrain".to_owned(), |terrain| {
        let (size, bounds) = (terrain.bounds().size(), terrain.bounds());
        format!(
            "{} x {} m of ground from y = {:.1} to {:.1}",
            size.x, size.z, bounds.min.y, bounds.max.y
        )
    });
    let entities = match count(&world.entities) {
        1 => "1 entity".to_owned(),
        count => format!("{count} entities"),
    };
    format!("{} types, {entities}, {ground}", world.rules.entity_types().count())
}

fn ground(world: &LoadedWorld) -> Option<&Heightfield> {
    world.rules.terrain(folder::GROUND).map(|terrain| &**terrain)
}

fn count(entities: &[NewEntity]) -> usize {
    entities.iter().map(|entity| 1 + count(&entity.contents)).sum()
}

/// A path as it can be pasted into a shell.
fn shell_word(path: &str) -> String {
    let path = escape(path);
    if path
        .chars()
        .all(|c| c.is_alphanumeric() || "-_./:".contains(c) || std::path::is_separator(c))
    {
        return path;
    }
    format!("'{}'", path.replace('\'', r"'\''"))
}
