//! Creatures.

use demesne_domains::Value;
use serde::{Deserialize, Serialize};

use super::Loot;

/// A type of creature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct MobType {
    /// The property `look` of its entity type.
    #[serde(skip)]
    pub look: Value,
    /// Its width and its height, in metres.
    pub size: [f32; 2],
    /// How it gets about.
    pub gait: Gait,
    /// In m/s.
    pub speed: f32,
    /// When it is whole.
    pub health: f32,
    /// What it drops when it dies.
    pub loot: Vec<Loot>,
    /// It pursues the first that applies.
    pub goals: Vec<Goal>,
    /// How far off it notices a player, in metres.
    pub sight: f32,
    /// Of one blow or projectile.
    pub damage: f32,
    /// The seconds from one to the next.
    pub every: f32,
    /// Of its projectiles, in m/s.
    pub projectile_speed: f32,
    /// The radius of its blast, for the goal `explode`.
    pub blast: f32,
    /// The item whose holder it follows.
    pub lure: Option<String>,
    /// Where it appears by itself, if it does.
    pub spawn: Option<Spawning>,
}

impl Default for MobType {
    fn default() -> Self {
        Self {
            look: Value::Null,
            size: [0.6, 1.8],
            gait: Gait::Walk,
            speed: 2.5,
            health: 10.0,
            loot: Vec::new(),
            goals: vec![Goal::Wander],
            sight: 16.0,
            damage: 2.0,
            every: 1.0,
            projectile_speed: 20.0,
            blast: 3.0,
            lure: None,
            spawn: None,
        }
    }
}

/// How a mob gets about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Gait {
    /// Along paths, jumping up one block and dropping down three.
    Walk,
    /// The same, in jumps.
    Hop,
    /// Straight through the air, and over what is in its way.
    Fly,
}

/// Something that a mob may want.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Goal {
    /// To run from the nearest player, for a while after it is hurt.
    Flee,
    /// To reach the nearest player, and strike.
    Hunt,
    /// To get a clear line to the nearest player, and shoot.
    Shoot,
    /// To reach the nearest player, and blow up.
    Explode,
    /// To stay near a player who holds its lure.
    Follow,
    /// To stroll about.
    Wander,
}

/// Where a mob appears.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Spawning {
    /// The blocks that it appears on. With none, any that is solid.
    pub on: Vec<String>,
    /// The least and the most light, from 0 to 15, at that time of day.
    pub light: [u32; 2],
    /// No more appear while so many are near a player.
    pub most: u32,
    /// The seconds from one try to the next, for each player.
    pub every: f32,
}

impl Default for Spawning {
    fn default() -> Self {
        Self { on: Vec::new(), light: [0, 15], most: 4, every: 2.0 }
    }
}
