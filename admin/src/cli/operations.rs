//! The commands that watch a live world, or change its rules and content.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand, ValueEnum, value_parser};
use demesne_client_lib::{EntityId, Vec3};

use crate::numbers;

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub(crate) enum Operation {
    /// Show an entity and what is inside it
    #[command(after_help = "Examples:
  world-admin tree
  world-admin tree 40 --depth 5
  world-admin tree --limit 200 --after 512")]
    Tree {
        /// Where to start (the root if not given)
        id: Option<EntityId>,
        /// How many levels to go down
        #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u32).range(0..=32))]
        depth: u32,
        /// The most children to show of each entity
        #[arg(long, value_name = "N", default_value_t = 50, value_parser = value_parser!(u32).range(1..=5000))]
        limit: u32,
        /// Of the first level, only those with a higher id
        #[arg(long, value_name = "ID")]
        after: Option<EntityId>,
    },
    /// List the types
    #[command(after_help = "Examples:\n  world-admin types\n  world-admin types --json")]
    Types,
    /// List the characters that are in the world
    #[command(after_help = "Examples:\n  world-admin players")]
    Players,
    /// Tell every player something
    #[command(after_help = "Examples:\n  world-admin announce 'Back in five minutes'")]
    Announce {
        /// One line
        text: String,
    },
    /// List the zones with their servers and load
    #[command(after_help = "Examples:\n  world-admin zones\n  world-admin zones --json")]
    Zones,
    /// List the servers of the world, each with its zones
    #[command(after_help = "Examples:\n  world-admin servers\n  world-admin servers --json")]
    Servers,
    /// Hand a server's zones to the others, and wait until it is empty
    #[command(after_help = "Examples:
  world-admin drain
  world-admin drain 10.0.0.2:6767
  world-admin drain 10.0.0.2:6767 --undo")]
    Drain {
        /// As `servers` lists it (the server that is called, if not given)
        address: Option<String>,
        /// Let it have zones again
        #[arg(long)]
        undo: bool,
    },
    /// Send an entity, with all inside it, to another zone
    #[command(
        after_help = "Examples:\n  world-admin travel 40 dungeon\n  world-admin travel 12 island --pos -90,8,100"
    )]
    Travel {
        /// The entity
        id: EntityId,
        /// Where it goes
        #[arg(value_name = "ZONE")]
        to: String,
        /// Its position there (one of the spawn points, if not given)
        #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = numbers::vector)]
        pos: Option<Vec3>,
    },
    /// Show the figures of the last seconds: tick time by phase, clients, bandwidth and store lag
    #[command(
        after_help = "Examples:\n  world-admin metrics\n  world-admin metrics --seconds 600 --json"
    )]
    Metrics {
        /// How far back to go
        #[arg(long, value_name = "S", default_value_t = 10, value_parser = value_parser!(u32).range(1..=600))]
        seconds: u32,
    },
    /// Show who has changed what and when, the newest last
    #[command(after_help = "Examples:
  world-admin audit
  world-admin audit --who Ada --action delete --limit 1000")]
    Audit {
        /// The most entries to show
        #[arg(long, value_name = "N", default_value_t = 50, value_parser = value_parser!(u32).range(1..))]
        limit: u32,
        /// Only those of this account, or of admin.token
        #[arg(long, value_name = "NAME")]
        who: Option<String>,
        /// Only those of this command
        #[arg(long, value_name = "COMMAND")]
        action: Option<String>,
    },
    /// Read the world folder again, and swap its types, scripts and kits' files with players connected
    #[command(after_help = "Examples:\n  world-admin reload --dry-run\n  world-admin reload")]
    Reload(DryRun),
    /// Reload a folder in which a type or a property has a new name, and migrate its instances
    #[command(after_help = "Examples:
  world-admin rename type barrel cask --dry-run
  world-admin rename property hp health --type creature")]
    Rename {
        /// What has the name
        #[arg(value_enum, ignore_case = true)]
        what: Named,
        /// The name that goes
        old: String,
        /// The name that comes
        new: String,
        /// For a property: only on this type, and those that extend it
        #[arg(long = "type", value_name = "TYPE")]
        on: Option<String>,
        #[command(flatten)]
        dry_run: DryRun,
    },
    /// Place a group of entities from a file; run again, it changes only what differs
    #[command(
        after_help = "Examples:\n  world-admin apply village.toml --dry-run\n  world-admin apply village.toml"
    )]
    Apply {
        /// TOML, with `group` and [[entities]] that each have a `key`
        file: PathBuf,
        #[command(flatten)]
        dry_run: DryRun,
    },
}

#[derive(Clone, Debug, PartialEq, Args)]
pub(crate) struct DryRun {
    /// Only list what would change
    #[arg(long)]
    pub(crate) dry_run: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum Named {
    Type,
    Property,
}

/// Print ops, and scripts' errors and prints, as they happen; with --json, one value on each line
#[derive(Clone, Debug, PartialEq, Args)]
#[command(after_help = "Examples:
  world-admin watch
  world-admin watch --kind use,talk --entity 40
  world-admin watch --kind error,print
  world-admin watch --failed --for 30s --json")]
pub(crate) struct Watch {
    /// Only these ops, or joined, left, event, failure, print, error or reload
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    pub(crate) kind: Vec<String>,
    /// Only what is done by or to this entity
    #[arg(long, value_name = "ID")]
    pub(crate) entity: Option<EntityId>,
    /// Only what has this text in it
    #[arg(long, value_name = "TEXT")]
    pub(crate) text: Option<String>,
    /// Only what failed
    #[arg(long)]
    pub(crate) failed: bool,
    /// Stop after so many
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub(crate) count: Option<u64>,
    /// Stop after this long, such as 30s
    #[arg(long = "for", value_name = "TIME", value_parser = humantime::parse_duration)]
    pub(crate) time: Option<Duration>,
}

/// One page of a long list, which is in order of id.
#[derive(Clone, Copy, Debug, PartialEq, Args)]
pub(crate) struct Page {
    /// Only the first so many
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=10_000))]
    pub(crate) limit: Option<u32>,
    /// Only those with a higher id, such as the last of the page before
    #[arg(long, value_name = "ID")]
    pub(crate) after: Option<EntityId>,
}

impl Page {
    pub(crate) fn of(self, mut ids: Vec<EntityId>) -> Vec<EntityId> {
        ids.retain(|&id| Some(id) > self.after);
        ids.truncate(self.limit.map_or(usize::MAX, |limit| limit as usize));
        ids
    }
}
