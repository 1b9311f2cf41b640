//! The bound on every size in a block world.

/// Blocks, items, recipes, biomes, ores or mobs in one declaration, each.
pub(crate) const ENTRIES: usize = 1024;
/// Bytes in the name of one.
pub const NAME_BYTES: usize = 64;
/// Items in one list of drops, loot or blocks.
pub(crate) const LIST: usize = 64;
/// Declarations that extend each other.
pub(crate) const DERIVATIONS: usize = 8;
/// The world's height, in blocks.
pub const HEIGHT: u32 = 256;
/// How far the world reaches from its origin along x and z, in metres.
pub(crate) const EXTENT: i32 = 30_000;
/// The view radius, in chunks.
pub const VIEW_RADIUS: u32 = 32;
/// Items in one slot.
pub(crate) const STACK: u32 = 9999;
/// Slots of a bag or a chest.
pub const SLOTS: u32 = 108;
/// The radius of an explosion, in metres.
pub(crate) const BLAST_M: f32 = 8.0;
/// Times that one intent crafts.
pub const CRAFTS: u32 = 64;
/// Cells that one search for a path looks at.
pub(crate) const SEARCHED: usize = 256;
