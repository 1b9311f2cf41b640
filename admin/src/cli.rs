//! The command line.

use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand, error::ErrorKind};
use demesne_client_lib::{EntityId, Props, Quat, Vec3};

use crate::{numbers, props};

const EXAMPLES: &str = r#"Examples:
  world-admin status
  world-admin create thing --pos -3,0,4 --props '{"name": "rock"}'
  world-admin find --type character --json
  world-admin --data /srv/island why 12 40
  world-admin --server 127.0.0.1:6767 --token-file admin.token pause"#;

/// Inspects and changes a running Demesne world.
#[derive(Debug, Parser)]
#[command(name = "world-admin", version, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// The server's data folder, with its server.json and admin.token (./data if not given)
    #[arg(long, global = true, value_name = "DIR", help_heading = "Global options")]
    data: Option<PathBuf>,
    /// The server's address, in place of a data folder
    #[arg(long, global = true, value_name = "URL", help_heading = "Global options")]
    server: Option<String>,
    /// The file with the admin token of that server
    #[arg(long, global = true, value_name = "FILE", help_heading = "Global options")]
    token_file: Option<PathBuf>,
    /// Print one JSON value in place of a table
    #[arg(long, global = true, help_heading = "Global options")]
    pub(crate) json: bool,
}

#[derive(Debug, PartialEq, Subcommand)]
pub(crate) enum Command {
    /// Show the tick, the counts of entities and clients, and how long ticks take
    #[command(after_help = "Examples:\n  world-admin status\n  world-admin status --json")]
    Status,
    /// Create an entity
    #[command(after_help = r#"Examples:
  world-admin create thing --pos -3,0,4 --props '{"name": "rock", "portable": true}'
  world-admin create container --in 12"#)]
    Create {
        /// The name of its type
        #[arg(value_name = "TYPE")]
        type_name: String,
        /// Its parent (the root if not given)
        #[arg(long = "in", value_name = "ID")]
        parent: Option<EntityId>,
        /// Its position in its parent's frame, in metres; y is up
        #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
        #[arg(value_parser = numbers::vector)]
        pos: Option<Vec3>,
        /// Its orientation, as a unit quaternion
        #[arg(long, value_name = "X,Y,Z,W", allow_hyphen_values = true)]
        #[arg(value_parser = numbers::quaternion)]
        orientation: Option<Quat>,
        /// Properties that differ from its type's, written as for `set`
        #[arg(long, value_name = "JSON", value_parser = props::parse)]
        props: Option<Props>,
    },
    /// Show an entity with all its properties, its type's defaults included
    #[command(after_help = "Examples:\n  world-admin get 12\n  world-admin get 12 --json")]
    Get {
        /// The entity
        id: EntityId,
    },
    /// Change an entity's properties
    #[command(after_help = r#"Examples:
  world-admin set 12 '{"name": "Old Oak", "vis-dist": 200}'
  world-admin set 12 '{"vis-dist": null}'
  world-admin set 12 '{"owner": {"$entity": "40"}, "seal": {"$bytes": "AQID"}}'"#)]
    Set {
        /// The entity
        id: EntityId,
        /// A merge patch: maps merge key by key, null removes, anything else replaces
        #[arg(value_name = "JSON", value_parser = props::parse)]
        patch: Props,
    },
    /// Move or turn an entity, or give it a new parent
    #[command(after_help = "Examples:
  world-admin move 12 --pos -3,0,-4
  world-admin move 12 --to 40
  world-admin move 12 --orientation 0,1,0,0")]
    Move {
        /// The entity
        id: EntityId,
        /// Its new parent
        #[arg(long, value_name = "ID")]
        to: Option<EntityId>,
        /// Its new position in its parent's frame, in metres; y is up
        #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
        #[arg(value_parser = numbers::vector)]
        pos: Option<Vec3>,
        /// Its new orientation, as a unit quaternion
        #[arg(long, value_name = "X,Y,Z,W", allow_hyphen_values = true)]
        #[arg(value_parser = numbers::quaternion)]
        orientation: Option<Quat>,
    },
    /// Delete an entity; its children drop into its parent, at its place
    #[command(after_help = "Examples:\n  world-admin delete 12")]
    Delete {
        /// The entity
        id: EntityId,
    },
    /// Wield or outfit an item, or empty a slot
    #[command(after_help = "Examples:
  world-admin equip 40 hand 12
  world-admin equip 40 head 13
  world-admin equip 40 hand")]
    Equip {
        /// The holder
        id: EntityId,
        /// `hand` wields; any other slot outfits
        slot: String,
        /// An item in the holder's inventory; without one the slot is emptied
        item: Option<EntityId>,
    },
    /// List the entities that pass every filter given
    #[command(after_help = "Examples:
  world-admin find --type character
  world-admin find --in 40
  world-admin find --near -10,0,5 --within 20")]
    Find {
        /// Of this type, or one that extends it
        #[arg(long = "type", value_name = "TYPE")]
        type_name: Option<String>,
        /// Direct children of this entity
        #[arg(long = "in", value_name = "ID")]
        parent: Option<EntityId>,
        /// Near this point, among the children of --in or else of the root
        #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
        #[arg(value_parser = numbers::vector, requires = "within")]
        near: Option<Vec3>,
        /// How near, in metres
        #[arg(long, value_name = "M", value_parser = numbers::distance, allow_hyphen_values = true)]
        #[arg(requires = "near")]
        within: Option<f32>,
    },
    /// List what an observer sees
    #[command(after_help = "Examples:\n  world-admin sees 40")]
    Sees {
        /// The observer
        id: EntityId,
    },
    /// List the observers that see an entity
    #[command(after_help = "Examples:\n  world-admin seen-by 12")]
    SeenBy {
        /// The entity
        id: EntityId,
    },
    /// Explain why an observer does or does not see a target
    #[command(after_help = "Examples:\n  world-admin why 40 12")]
    Why {
        /// The entity that looks
        observer: EntityId,
        /// The entity looked for
        target: EntityId,
    },
    /// Show the ground's height, normal and slope at a point
    #[command(after_help = "Examples:\n  world-admin ground 10.5 20\n  world-admin ground -5 -7")]
    Ground {
        /// In metres
        #[arg(value_parser = numbers::number, allow_hyphen_values = true)]
        x: f32,
        /// In metres
        #[arg(value_parser = numbers::number, allow_hyphen_values = true)]
        z: f32,
        /// The holder of the physical domain (the root if not given)
        #[arg(long = "in", value_name = "ID")]
        holder: Option<EntityId>,
    },
    /// Stop time; commands still apply, at once
    #[command(after_help = "Examples:\n  world-admin pause")]
    Pause,
    /// Let time run again
    #[command(after_help = "Examples:\n  world-admin resume")]
    Resume,
    /// Run a paused world for some ticks, as fast as it can
    #[command(after_help = "Examples:\n  world-admin step\n  world-admin step 300")]
    Step {
        /// How many
        #[arg(value_name = "N", default_value_t = 1, allow_negative_numbers = true)]
        #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
        ticks: u32,
    },
}

/// How to find the server.
#[derive(Debug, PartialEq)]
pub(crate) enum Target {
    DataFolder(PathBuf),
    Server { url: String, token_file: PathBuf },
}

impl Cli {
    /// Checked here because clap does not relate options on opposite sides of the command.
    pub(crate) fn target(&self) -> Result<Target, clap::Error> {
        let mistake = match (self.data.clone(), self.server.clone(), self.token_file.clone()) {
            (data, None, None) => return Ok(Target::DataFolder(data.unwrap_or("./data".into()))),
            (None, Some(url), Some(token_file)) => return Ok(Target::Server { url, token_file }),
            (Some(_), ..) => "give either --data DIR, or --server URL and --token-file FILE",
            (None, Some(_), None) => "--server needs --token-file FILE, with its admin token",
            (None, None, Some(_)) => "--token-file needs --server URL",
        };
        Err(Self::command().error(ErrorKind::ArgumentConflict, mistake))
    }
}

impl Target {
    pub(crate) fn token_file(&self) -> PathBuf {
        match self {
            Self::DataFolder(folder) => folder.join("admin.token"),
            Self::Server { token_file, .. } => token_file.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Splits as a shell would, as far as single quotes go.
    fn parse(line: &str) -> Result<Cli, clap::Error> {
        let words = line.split('\'').enumerate().flat_map(|(index, part)| match index % 2 {
            0 => part.split_whitespace().collect(),
            _ => vec![part],
        });
        Cli::try_parse_from(std::iter::once("world-admin").chain(words))
    }

    #[test]
    fn every_command_has_examples_and_every_example_parses() {
        let root = Cli::command();
        root.clone().debug_assert();
        for command in root.get_subcommands().chain([&root]) {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(help.starts_with("Examples:"), "{command} has no examples");
            for example in help.lines().skip(1) {
                let line = example.strip_prefix("  world-admin ").expect(example);
                parse(line).expect(example).target().expect(example);
            }
        }
    }

    #[test]
    fn negative_numbers_need_no_equals_sign() {
        let expected = Command::Move {
            id: EntityId(5),
            to: None,
            pos: Some(Vec3::new(-3.0, 0.0, -4.0)),
            orientation: Some(Quat::from_xyzw(-1.0, 0.0, 0.0, 0.0)),
        };
        let cli = parse("move 5 --pos -3,0,-4 --orientation -1,0,0,0").unwrap();
        assert_eq!(cli.command, expected);

        for line in ["ground -.5 -7e0 --json", "ground --json -0.5 -7", "ground -0.5 --json -7"] {
            let cli = parse(line).unwrap();
            assert_eq!(cli.command, Command::Ground { x: -0.5, z: -7.0, holder: None });
            assert!(cli.json);
        }
    }

    #[test]
    fn global_options_go_on_either_side_of_the_command() {
        for line in [
            "--json --server h:1 --token-file t status",
            "status --json --server h:1 --token-file t",
            "--server h:1 status --token-file t --json",
        ] {
            let cli = parse(line).unwrap();
            let expected = Target::Server { url: "h:1".into(), token_file: "t".into() };
            assert_eq!((cli.target().unwrap(), cli.json), (expected, true));
        }
    }

    #[test]
    fn the_defaults_are_the_data_folder_here_and_one_step() {
        let cli = parse("step").unwrap();
        assert_eq!(cli.target().unwrap(), Target::DataFolder("./data".into()));
        assert_eq!(cli.command, Command::Step { ticks: 1 });
    }

    #[test]
    fn a_mistake_is_named() {
        for (line, cause) in [
            ("find --near 0,0,0", "--within"),
            ("find --within 5", "--near"),
            ("find --near 0,0,0 --within -5", "negative"),
            ("create thing --pos -inf,0,0", "finite"),
            ("get axe", "an entity id is"),
            ("step 0", "1..=1000000"),
            ("--server h:1 status", "needs --token-file"),
            ("status --token-file t", "needs --server"),
            ("--data d status --server h:1 --token-file t", "either"),
        ] {
            let message = parse(line).and_then(|cli| cli.target()).unwrap_err().to_string();
            assert!(message.contains(cause), "{line}: {message}");
        }
    }
}
