//! Portable maths, collision, the character mover and the visibility broadphase of Demesne.

mod lookup;
pub mod visibility;

pub use glam::{Quat, Vec2, Vec3};
pub use lookup::Lookup;
