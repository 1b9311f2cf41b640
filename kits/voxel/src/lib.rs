#![doc = include_str!("../README.md")]

mod blocks;
mod declaration;
mod game;
mod generator;
mod ground;
mod kit;
mod light;
pub mod limits;
mod mirror;
pub mod names;
pub mod wire;

pub use blocks::{Aim, Block, CHUNK, Catalogue, Chunk, Column, Grid, Traits, cell_at, column_of};
pub use declaration::{
    Biome, BlockType, Circuit, Declaration, Form, Gait, Generation, Goal, Graphics, Icon, ItemType,
    Loot, MobType, Ore, Pattern, PlayerType, Recipe, Spawning, Surface, WorldSettings,
};
pub use demesne_physics::Matter;
pub use generator::Generator;
#[doc(no_inline)]
pub use glam::IVec3;
pub use kit::Voxel;
pub use light::Light;
pub use mirror::{Changes, DamagedMessage, Happening, Mirror, Padded, Vicinity};
