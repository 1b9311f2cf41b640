#![doc = include_str!("../README.md")]

mod aabb;
mod blocks;
#[cfg(feature = "bodies")]
mod bodies;
mod collision;
mod lanes;
mod lookup;
pub mod math;
mod mover;
pub mod quantise;
mod scene;
mod shape;
mod terrain;
#[cfg(test)]
mod tests;
pub mod visibility;

pub use aabb::Aabb;
pub use blocks::{Blocks, Matter, cells_along};
#[cfg(feature = "bodies")]
pub use bodies::{Bodies, BodySettings, BodyState, DamagedBodies};
pub use collision::{Collision, Contact, Cylinder, Hit, SKIN};
#[doc(no_inline)]
pub use glam::{DVec3, IVec3, Quat, Vec2, Vec3};
pub use lookup::Lookup;
pub use mover::{MoverSettings, MoverState, Stepped, WalkerBody, step_mover};
pub use scene::{
    GhostHandle, Scene, StaticHandle, TriggerHandle, WalkerHandle, Water, WaterHandle,
};
pub use shape::{Blueprint, Convex, Impact, Posed, Shape, ShapeError};
pub use terrain::{
    Ground, GroundArea, GroundEffect, GroundMod, GroundModError, Heightfield, HeightfieldError,
    SampleGrid, Surface,
};

/// The furthest from zero that any coordinate may be, in metres.
pub const MAX_COORDINATE: f32 = 32768.0;
