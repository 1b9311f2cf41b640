#![doc = include_str!("../README.md")]

mod bake;
mod breach;
mod convex;
mod document;
mod fingerprint;
pub mod limits;
mod packing;
mod rules;
mod scenery;
mod visibility;

pub use bake::{Bake, BakedLight, BakedProbe, LightGrid, Lightmap, Progress, Stage, decode_rgbm};
pub use breach::{Cut, Piece};
pub use document::{
    BakeSettings, Brush, Falloff, Form, Land, Level, LevelEntity, Light, Material, Pattern, Probe,
    Rise, Shadow, Sky, Spotlight,
};
pub use packing::UnpackError;
pub use rules::{Levels, breach};
pub use scenery::{Region, Scenery, Surface, Vertex};
pub use visibility::{Cells, InSight, Visibility};
