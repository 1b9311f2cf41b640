//! All that an author says about a block world.

mod check;
mod land;
mod mobs;
mod read;
mod recipes;
mod stuff;

use std::collections::BTreeMap;

use demesne_domains::Value;
use serde::{Deserialize, Serialize};

pub use land::{Biome, Generation, Ore};
pub use mobs::{Gait, Goal, MobType, Spawning};
pub(crate) use read::EXTENDS;
pub use recipes::Recipe;
pub use stuff::{BlockType, Circuit, Form, Icon, ItemType, Loot, Pattern, Surface};

/// A block world. Start from [`default`](Self::default), which is empty, or from
/// [`classic`](Self::classic), and change its fields or [`extend`](Self::extend) it with TOML.
///
/// A client gets all of it but `sounds` and the looks of mobs, which reach it as properties.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Declaration {
    /// By name. Each is an item too.
    pub blocks: BTreeMap<String, BlockType>,
    /// What can be carried and is no block, by name.
    pub items: BTreeMap<String, ItemType>,
    /// By name.
    pub recipes: BTreeMap<String, Recipe>,
    /// By name, which is also that of its entity type.
    pub mobs: BTreeMap<String, MobType>,
    /// The land.
    pub generation: Generation,
    /// The players' characters.
    pub player: PlayerType,
    /// Time, and the budget of block updates.
    pub world: WorldSettings,
    /// The root's property `sounds`.
    #[serde(skip)]
    pub sounds: BTreeMap<String, Value>,
    /// How clients draw it.
    pub graphics: Graphics,
}

/// What a player's character can do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PlayerType {
    /// When it is whole.
    pub health: f32,
    /// On the ground, in m/s.
    pub speed: f32,
    /// How high it jumps, in metres.
    pub jump: f32,
    /// Its speed as it flies, in m/s. With 0 it cannot.
    pub flight: f32,
    /// From its eyes, in metres.
    pub reach: f32,
    /// Of its bag, the [hotbar](Self::HOTBAR) included.
    pub slots: u32,
    /// Of a blow with no weapon.
    pub damage: f32,
    /// The seconds that it can stay under a liquid.
    pub breath: f32,
    /// The longest fall that does not hurt, in metres. Each metre more takes one of health.
    pub safe_fall: f32,
    /// The health that comes back in a second.
    pub regeneration: f32,
    /// The seconds from death to a new life.
    pub respawn_seconds: f32,
    /// Whether its bag stays full when it dies.
    pub keeps_items: bool,
    /// What a new one carries.
    pub kit: Vec<Loot>,
}

impl PlayerType {
    /// The first so many slots of a bag are its hotbar.
    pub const HOTBAR: u32 = 9;
    /// The height of its eyes above its feet, in metres.
    pub const EYE_HEIGHT: f32 = 1.62;
    /// The least time from one of its blows to the next, in seconds.
    pub const BLOW_SECONDS: f32 = 0.4;
}

impl Default for PlayerType {
    fn default() -> Self {
        Self {
            health: 20.0,
            speed: 4.5,
            jump: 1.25,
            flight: 0.0,
            reach: 5.0,
            slots: 36,
            damage: 1.0,
            breath: 15.0,
            safe_fall: 3.0,
            regeneration: 0.25,
            respawn_seconds: 3.0,
            keeps_items: false,
            kit: Vec::new(),
        }
    }
}

/// What holds everywhere.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct WorldSettings {
    /// Seconds from noon to noon. With 0 the sun stands still.
    pub day_length: f32,
    /// The time at tick 0.
    pub hour: f32,
    /// In m/s².
    pub gravity: f32,
    /// How many block updates one tick runs. The rest wait, in order.
    pub updates_per_tick: u32,
    /// How long a dropped item lies.
    pub drop_seconds: f32,
}

impl Default for WorldSettings {
    fn default() -> Self {
        Self {
            day_length: 1200.0,
            hour: 8.0,
            gravity: 24.0,
            updates_per_tick: 256,
            drop_seconds: 300.0,
        }
    }
}

/// How clients draw the world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Graphics {
    /// In chunks of 16 m. The server loads and sends a ring more, for the edges of the last.
    pub view_radius: u32,
    /// Columns along each side of a region that is drawn as one.
    pub region: u32,
    /// The time that one frame may spend on rebuilding regions.
    pub rebuild_ms: f32,
    /// How dark corners are, from 0 to 1.
    pub occlusion: f32,
    /// The share of the view radius at which fog begins.
    pub fog: f32,
}

impl Default for Graphics {
    fn default() -> Self {
        Self { view_radius: 8, region: 2, rebuild_ms: 2.0, occlusion: 0.6, fog: 0.7 }
    }
}

impl Declaration {
    /// The event that gives it to a client.
    #[doc(hidden)]
    pub fn welcome(&self) -> crate::wire::Welcome {
        let json = serde_json::to_string(self).expect("its keys are all text");
        crate::wire::Welcome { declaration: json }
    }

    /// Whether it is the name of a block or of an item.
    pub fn has_item(&self, name: &str) -> bool {
        self.blocks.contains_key(name) || self.items.contains_key(name)
    }

    /// How many of an item one slot holds.
    pub(crate) fn stack_of(&self, item: &str) -> u32 {
        self.items.get(item).map_or(ItemType::STACK, |it| it.stack)
    }

    /// How long it takes to mine a block with this item in hand. `None` if nothing breaks it.
    pub fn mining_seconds(&self, block: &BlockType, held: Option<&str>) -> Option<f32> {
        let speed = self.tool_for(block, held).map_or(1.0, |tool| tool.speed);
        block.can_break().then(|| block.hardness / speed)
    }

    /// Whether a block leaves its drops when it is mined with this item in hand.
    pub(crate) fn yields_to(&self, block: &BlockType, held: Option<&str>) -> bool {
        self.tool_for(block, held).map_or(0, |tool| tool.tier) >= block.tier
    }

    fn tool_for(&self, block: &BlockType, held: Option<&str>) -> Option<&ItemType> {
        self.items.get(held?).filter(|item| item.tool.is_some() && item.tool == block.tool)
    }
}
