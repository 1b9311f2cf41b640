//! The commands that ask a physical domain what is where.

use clap::{Args, Subcommand};
use demesne_client_lib::{EntityId, Vec3};

use crate::numbers;

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub(crate) enum Query {
    /// Show the ground's height, normal and slope at a point
    #[command(after_help = "Examples:\n  world-admin ground 10.5 20\n  world-admin ground -5 -7")]
    Ground {
        /// In metres
        #[arg(value_parser = numbers::number, allow_hyphen_values = true)]
        x: f32,
        /// In metres
        #[arg(value_parser = numbers::number, allow_hyphen_values = true)]
        z: f32,
        #[command(flatten)]
        domain: Domain,
    },
    /// Show the first solid entity or ground that a ray meets
    #[command(after_help = "Examples:
  world-admin ray 0,50,0 0,-1,0
  world-admin ray -3,1,0 1,0,0 --max 20 --all
  world-admin ray 0,1,0 0,0,-1 --type character --in 12")]
    Ray {
        /// Where it starts, as x,y,z
        #[arg(value_name = "ORIGIN", value_parser = numbers::vector, allow_hyphen_values = true)]
        origin: Vec3,
        /// Which way it goes, as x,y,z
        #[arg(value_name = "DIRECTION", value_parser = numbers::vector, allow_hyphen_values = true)]
        direction: Vec3,
        /// How far it goes, in metres (any distance if not given)
        #[arg(long, value_name = "M", value_parser = numbers::distance, allow_hyphen_values = true)]
        max: Option<f32>,
        /// Meet entities that are not solid too
        #[arg(long)]
        all: bool,
        /// Meet only the ground, and entities of this type or one that extends it, solid or not
        #[arg(long = "type", value_name = "TYPE")]
        type_name: Option<String>,
        #[command(flatten)]
        domain: Domain,
    },
    /// List the entities whose shapes meet a ball
    #[command(after_help = "Examples:\n  world-admin sphere -10,0,5 20")]
    Sphere {
        /// Its middle, as x,y,z
        #[arg(value_name = "CENTRE", value_parser = numbers::vector, allow_hyphen_values = true)]
        centre: Vec3,
        /// In metres
        #[arg(value_parser = numbers::distance, allow_hyphen_values = true)]
        radius: f32,
        #[command(flatten)]
        domain: Domain,
    },
    /// List the entities whose shapes meet a box
    #[command(after_help = "Examples:\n  world-admin box -10,0,-10 10,5,10")]
    Box {
        /// Its least corner, as x,y,z
        #[arg(value_name = "MIN", value_parser = numbers::vector, allow_hyphen_values = true)]
        min: Vec3,
        /// Its greatest corner, as x,y,z
        #[arg(value_name = "MAX", value_parser = numbers::vector, allow_hyphen_values = true)]
        max: Vec3,
        #[command(flatten)]
        domain: Domain,
    },
    /// Show the entity whose surface is nearest to a point
    #[command(after_help = "Examples:
  world-admin nearest -3,0,4
  world-admin nearest 0,0,0 --within 50 --type character")]
    Nearest {
        /// Where to measure from, as x,y,z
        #[arg(value_name = "POINT", value_parser = numbers::vector, allow_hyphen_values = true)]
        point: Vec3,
        /// How far to look, in metres (any distance if not given)
        #[arg(long, value_name = "M", value_parser = numbers::distance, allow_hyphen_values = true)]
        within: Option<f32>,
        /// Of this type, or one that extends it
        #[arg(long = "type", value_name = "TYPE")]
        type_name: Option<String>,
        #[command(flatten)]
        domain: Domain,
    },
}

// A doc comment here would replace the help of each command that has it.
#[derive(Clone, Debug, Default, PartialEq, Args)]
pub(crate) struct Domain {
    /// The holder of the physical domain (the root if not given)
    #[arg(long = "in", value_name = "ID")]
    pub(crate) holder: Option<EntityId>,
}
