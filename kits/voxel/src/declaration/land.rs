//! What the generator is told.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The land. Heights are in blocks above y = 0, and names are those of blocks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Generation {
    /// Of the world: a multiple of 16.
    pub height: u32,
    /// The mean height of the land.
    pub ground: u32,
    /// About how far the land rises and falls from that. With 0 it is flat.
    pub hills: f32,
    /// About how wide a hill is.
    pub scale: f32,
    /// What the land is made of.
    pub rock: String,
    /// The lowest layer.
    pub floor: Option<String>,
    /// What fills all that is open below `sea_level`.
    pub sea: Option<String>,
    /// The height of the sea.
    pub sea_level: u32,
    /// What covers the land under the sea and beside it.
    pub shore: Option<String>,
    /// How wide caves are, from 0 for none to 1.
    pub caves: f32,
    /// Each place has the one whose climate is nearest to its own. With none, the rock is bare.
    pub biomes: BTreeMap<String, Biome>,
    /// By the name of their block.
    pub ores: BTreeMap<String, Ore>,
}

impl Default for Generation {
    fn default() -> Self {
        Self {
            height: 128,
            ground: 56,
            hills: 14.0,
            scale: 96.0,
            rock: "stone".into(),
            floor: None,
            sea: None,
            sea_level: 50,
            shore: None,
            caves: 0.0,
            biomes: BTreeMap::new(),
            ores: BTreeMap::new(),
        }
    }
}

/// A kind of country.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Biome {
    /// Of its climate, from 0 to 1.
    pub warmth: f32,
    /// Of its climate, from 0 to 1.
    pub wetness: f32,
    /// Multiplies the height of its hills.
    pub relief: f32,
    /// The top layer.
    pub top: Option<String>,
    /// The three layers under that.
    pub soil: Option<String>,
    /// The share of its cells on which a tree stands, up to 0.04.
    pub trees: f32,
    /// What a tree's trunk is made of.
    pub trunk: Option<String>,
    /// What its crown is made of.
    pub leaves: Option<String>,
    /// Blocks that stand on the top layer, each with the share of cells that it takes.
    pub plants: BTreeMap<String, f32>,
}

impl Default for Biome {
    fn default() -> Self {
        Self {
            warmth: 0.5,
            wetness: 0.5,
            relief: 1.0,
            top: None,
            soil: None,
            trees: 0.0,
            trunk: None,
            leaves: None,
            plants: BTreeMap::new(),
        }
    }
}

/// Veins in the rock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Ore {
    /// They start below this height.
    pub below: u32,
    /// In each column of 16 x 16.
    pub veins: u32,
    /// The most blocks in one.
    pub size: u32,
}

impl Default for Ore {
    fn default() -> Self {
        Self { below: 48, veins: 6, size: 8 }
    }
}
