//! Blocks, items, and what they drop.

use serde::{Deserialize, Serialize};

/// A type of block. Colours are `0xrrggbb`, in sRGB.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct BlockType {
    /// Of its sides, and of any face that has no other.
    pub color: u32,
    /// The colour of its top.
    pub top: Option<u32>,
    /// The colour of its bottom.
    pub bottom: Option<u32>,
    /// Its colour while it is [on](crate::Traits::is_on).
    pub lit: Option<u32>,
    /// The second colour of its pattern: an ore's spots, a flower's petals, a torch's flame.
    pub accent: Option<u32>,
    /// What is painted on its faces. Without one, a client chooses by what else it is.
    pub pattern: Option<Pattern>,
    /// The share by which its shade differs from cell to cell.
    pub variation: f32,
    /// How light meets it.
    pub surface: Surface,
    /// Its shape.
    pub form: Form,
    /// The light that it gives, up to 15. A part of a circuit gives it only while it is on.
    pub light: u32,
    /// The multiple of its colour that it shows while it gives light.
    pub glow: f32,
    /// The seconds that it takes to mine by hand.
    pub hardness: f32,
    /// If false, neither mining nor a blast breaks it.
    pub breakable: bool,
    /// The kind of tool that mines it faster.
    pub tool: Option<String>,
    /// The least tier of that tool for which it drops anything.
    pub tier: u32,
    /// What it drops, if not itself.
    pub drops: Option<Vec<Loot>>,
    /// The name of the sound of treading on it, mining it and placing it.
    pub sound: Option<String>,
    /// How many cells a liquid spreads from its source, up to 7.
    pub flow: u32,
    /// The seconds that a liquid takes for each.
    pub flow_seconds: f32,
    /// The health that it takes in a second from those who are in it.
    pub harm: f32,
    /// Its part in circuits.
    pub circuit: Option<Circuit>,
    /// With any slots, it is a chest.
    pub slots: u32,
    /// With any radius, it is a charge, which a hand, power or another blast lights.
    pub blast: f32,
}

impl Default for BlockType {
    fn default() -> Self {
        Self {
            color: 0x808080,
            top: None,
            bottom: None,
            lit: None,
            accent: None,
            pattern: None,
            variation: 0.08,
            surface: Surface::Solid,
            form: Form::Cube,
            light: 0,
            glow: 2.0,
            hardness: 0.75,
            breakable: true,
            tool: None,
            tier: 0,
            drops: None,
            sound: None,
            flow: 7,
            flow_seconds: 0.25,
            harm: 0.0,
            circuit: None,
            slots: 0,
            blast: 0.0,
        }
    }
}

impl BlockType {
    /// Whether mining or a blast can break it.
    pub(crate) fn can_break(&self) -> bool {
        self.breakable && self.surface != Surface::Liquid
    }

    /// Whether it answers to a hand: a switch, a door, a chest or a charge.
    pub fn is_operable(&self) -> bool {
        matches!(self.circuit, Some(Circuit::Switch | Circuit::Door))
            || self.slots > 0
            || self.blast > 0.0
    }
}

/// What a client paints on a block, in the block's colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it")]
#[non_exhaustive]
pub enum Pattern {
    Plain,
    Smooth,
    Stone,
    Cobble,
    Turf,
    Log,
    Planks,
    Bricks,
    Ore,
    Leaves,
    Glass,
    Tuft,
    Flower,
    Crate,
    Bench,
    Furnace,
    Lamp,
    Charge,
    Ribs,
}

/// How a client shows an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it")]
#[non_exhaustive]
pub enum Icon {
    Pick,
    Axe,
    Shovel,
    Sword,
    Stick,
    Lump,
    Ingot,
    Gem,
    Dust,
    Meat,
    Fruit,
}

/// How light meets a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Surface {
    /// It is opaque.
    Solid,
    /// It has holes, as leaves and glass do.
    Cutout,
    /// It flows, and bodies swim in it.
    Liquid,
    /// It is opaque, and shines by itself.
    Glowing,
}

/// The shape of a block. Bodies meet only cubes and closed doors, and meet both as whole cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Form {
    /// It fills its cell.
    Cube,
    /// A plant. It needs a solid below, and gives way to liquids and to other blocks.
    Cross,
    /// A torch or a lever. It needs a solid below or beside it.
    Post,
    /// It lies flat on the solid below.
    Plate,
    /// An upright panel.
    Door,
}

/// What a block does in a circuit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Circuit {
    /// It always powers its neighbours.
    Source,
    /// It carries power for 15 cells, also up and down steps.
    Wire,
    /// A source that a hand turns on and off.
    Switch,
    /// It is on while a neighbour powers it.
    Lamp,
    /// Power opens it, and so does a hand. Doors that stand on each other move together.
    Door,
    /// It powers all its neighbours but the one below, unless that one powers it.
    Inverter,
}

/// A type of item that is no block.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ItemType {
    /// As `0xrrggbb`.
    pub color: u32,
    /// Without one, a client chooses by what else it is.
    pub icon: Option<Icon>,
    /// The kind of tool that it is, such as `pick`, `axe`, `shovel` or `sword`.
    pub tool: Option<String>,
    /// Blocks of a higher tier drop nothing for it.
    pub tier: u32,
    /// How many times as fast as a hand it mines the blocks that name its kind.
    pub speed: f32,
    /// Of a blow with it, if that is more than a hand's.
    pub damage: f32,
    /// With any health to give, it can be eaten.
    pub heals: f32,
    /// How many one slot holds.
    pub stack: u32,
}

impl ItemType {
    pub(crate) const STACK: u32 = 64;
}

impl Default for ItemType {
    fn default() -> Self {
        let stack = Self::STACK;
        Self {
            color: 0x808080,
            icon: None,
            tool: None,
            tier: 1,
            speed: 2.0,
            damage: 0.0,
            heals: 0.0,
            stack,
        }
    }
}

/// Some of an item, perhaps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Loot {
    /// The name of an item or a block.
    pub item: String,
    /// The least and the most.
    pub amount: [u32; 2],
    /// From 0 to 1.
    pub chance: f32,
}

impl Loot {
    /// Always so many.
    pub fn of(item: impl Into<String>, amount: u32) -> Self {
        Self { item: item.into(), amount: [amount; 2], chance: 1.0 }
    }
}
