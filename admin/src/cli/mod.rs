//! The command line.

mod accounts;
mod operations;
mod queries;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand, error::ErrorKind};
use demesne_client_lib::{EntityId, Props, Quat, Vec3};

pub(crate) use self::accounts::{AccountCommand, RoleName};
pub(crate) use self::operations::{Named, Operation, Page, Watch};
pub(crate) use self::queries::Query;
use crate::{load::Load, numbers, props};

const EXAMPLES: &str = r#"Examples:
  world-admin status
  world-admin create thing --pos -3,0,4 --props '{"name": "rock"}'
  world-admin find --type character --json
  world-admin --data /srv/island why 12 40
  world-admin --server 127.0.0.1:6767 --token-file admin.token pause
  world-admin --server https://play.example.com:6767 --login Ada accounts"#;

/// Inspects and changes a running Demesne world.
#[derive(Debug, Parser)]
#[command(name = "world-admin", version, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// The server's data folder, with its server.json and admin.token (DEMESNE_DATA, or ./data)
    #[arg(long, global = true, value_name = "DIR", help_heading = "Global options")]
    data: Option<PathBuf>,
    /// The server's address, in place of a data folder
    #[arg(long, global = true, value_name = "URL", help_heading = "Global options")]
    server: Option<String>,
    /// The file with the admin token of that server
    #[arg(long, global = true, value_name = "FILE", help_heading = "Global options")]
    token_file: Option<PathBuf>,
    /// An admin's account, in place of the token; its password comes from the terminal or stdin
    #[arg(long, global = true, value_name = "NAME", help_heading = "Global options")]
    login: Option<String>,
    /// PEM certificates to trust for that server, in place of the public authorities
    #[arg(long, global = true, value_name = "FILE", help_heading = "Global options")]
    ca_file: Option<PathBuf>,
    /// In a world with zones, the one that is meant (else the entity's, all, or the first)
    #[arg(long, global = true, value_name = "NAME", help_heading = "Global options")]
    pub(crate) zone: Option<String>,
    /// Print one JSON value in place of a table
    #[arg(long, global = true, help_heading = "Global options")]
    pub(crate) json: bool,
}

#[derive(Clone, Debug, PartialEq, Subcommand)]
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
  world-admin move 12 --to 40 --amount 3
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
        /// Move only so many of a stack; the stack that results is shown, and may have another id
        #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = numbers::amount)]
        amount: Option<u64>,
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
    /// Have an actor use an entity, on the terms that hold for a player, and show the actor
    #[command(after_help = "Examples:\n  world-admin use 40 12 open\n  world-admin use 40 40 stop")]
    Use {
        /// Who uses it
        actor: EntityId,
        /// What is used
        target: EntityId,
        /// One of the verbs that `uses` lists
        verb: String,
    },
    /// List the uses that an entity has for an actor, and what stands in the way of each
    #[command(after_help = "Examples:\n  world-admin uses 40 12")]
    Uses {
        /// Who would use it
        actor: EntityId,
        /// What would be used
        target: EntityId,
    },
    /// List the entities that pass every filter given
    #[command(after_help = "Examples:
  world-admin find --type character
  world-admin find --in 40
  world-admin find --near -10,0,5 --within 20
  world-admin find --text oak --limit 100 --after 512")]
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
        /// With this text in its name or its type's, or as its id
        #[arg(long, value_name = "TEXT")]
        text: Option<String>,
        #[command(flatten)]
        page: Page,
    },
    /// List what an observer sees
    #[command(after_help = "Examples:\n  world-admin sees 40")]
    Sees {
        /// The observer
        id: EntityId,
        #[command(flatten)]
        page: Page,
    },
    /// List the observers that see an entity
    #[command(after_help = "Examples:\n  world-admin seen-by 12")]
    SeenBy {
        /// The entity
        id: EntityId,
        #[command(flatten)]
        page: Page,
    },
    /// Explain why an observer does or does not see a target
    #[command(after_help = "Examples:\n  world-admin why 40 12")]
    Why {
        /// The entity that looks
        observer: EntityId,
        /// The entity looked for
        target: EntityId,
    },
    #[command(flatten)]
    Query(Query),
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
    /// Copy the running world and its accounts into a file, for `world-server run --restore`
    #[command(after_help = "Examples:
  world-admin backup monday.backup
  world-admin backup monday.jsonl")]
    Backup {
        /// The file to write or replace; one named *.jsonl gets readable JSON Lines
        file: PathBuf,
    },
    #[command(flatten)]
    Account(AccountCommand),
    /// Load the server with guests that walk, and report what they get; their characters stay
    Load(Load),
    #[command(flatten)]
    Operation(Operation),
    Watch(Watch),
    /// Print the script by which a shell completes these commands
    #[command(
        after_help = "Examples:\n  world-admin completions bash\n  world-admin completions zsh"
    )]
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

/// How to find the server.
#[derive(Debug, PartialEq)]
pub(crate) enum Target {
    DataFolder(PathBuf),
    Server { url: String, ca_file: Option<PathBuf>, credential: Credential },
}

/// How to be let in.
#[derive(Debug, PartialEq)]
pub(crate) enum Credential {
    TokenFile(PathBuf),
    Login(String),
}

impl Cli {
    /// Checked here because clap does not relate options on opposite sides of the command.
    pub(crate) fn target(&self) -> Result<Target, clap::Error> {
        let server =
            |url, credential| Ok(Target::Server { url, ca_file: self.ca_file.clone(), credential });
        let given = (self.server.clone(), self.token_file.clone(), self.login.clone());
        let mistake = match (self.data.clone(), given) {
            (_, (None, None, None)) if self.ca_file.is_some() => "--ca-file needs --server URL",
            (data, (None, None, None)) => {
                let data = data.or_else(|| std::env::var_os("DEMESNE_DATA").map(PathBuf::from));
                return Ok(Target::DataFolder(data.unwrap_or("./data".into())));
            }
            (None, (Some(url), Some(file), None)) => {
                return server(url, Credential::TokenFile(file));
            }
            (None, (Some(url), None, Some(name))) => return server(url, Credential::Login(name)),
            (Some(_), _) => "give either --data DIR, or --server URL with --token-file or --login",
            (None, (_, Some(_), Some(_))) => "give either --token-file FILE or --login NAME",
            (None, (Some(_), ..)) => {
                "--server needs --token-file FILE, with its admin token, or --login NAME"
            }
            (None, (None, Some(_), None)) => "--token-file needs --server URL",
            (None, (None, None, Some(_))) => "--login needs --server URL",
        };
        Err(Self::command().error(ErrorKind::ArgumentConflict, mistake))
    }
}

impl Command {
    /// The entity that it is about, which tells its zone.
    pub(crate) fn subject(&self) -> Option<EntityId> {
        match *self {
            Self::Get { id }
            | Self::Set { id, .. }
            | Self::Move { id, .. }
            | Self::Delete { id }
            | Self::Equip { id, .. }
            | Self::Use { actor: id, .. }
            | Self::Uses { actor: id, .. }
            | Self::Sees { id, .. }
            | Self::SeenBy { id, .. }
            | Self::Why { observer: id, .. }
            | Self::Operation(Operation::Travel { id, .. }) => Some(id),
            Self::Create { parent: id, .. }
            | Self::Find { parent: id, .. }
            | Self::Operation(Operation::Tree { id, .. })
            | Self::Watch(Watch { entity: id, .. }) => id,
            Self::Query(
                Query::Ground { ref domain, .. }
                | Query::Ray { ref domain, .. }
                | Query::Sphere { ref domain, .. }
                | Query::Box { ref domain, .. }
                | Query::Nearest { ref domain, .. },
            ) => domain.holder,
            _ => None,
        }
    }

    /// Whether it is about every zone, unless one is named.
    pub(crate) fn is_world_wide(&self) -> bool {
        matches!(
            self,
            Self::Find { parent: None, near: None, .. }
                | Self::Operation(Operation::Players | Operation::Announce { .. })
        )
    }
}

impl Target {
    pub(crate) fn token_file(&self) -> Option<PathBuf> {
        match self {
            Self::DataFolder(folder) => Some(folder.join("admin.token")),
            Self::Server { credential: Credential::TokenFile(file), .. } => Some(file.clone()),
            Self::Server { credential: Credential::Login(_), .. } => None,
        }
    }
}
