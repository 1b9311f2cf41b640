//! The ground: its samples, the rays that meet it, and what reshapes it.

mod error;
pub(crate) mod ground;
mod heightfield;
mod modifier;
mod outline;
mod patches;
mod ray;
mod sample_grid;
mod stamp;

pub use self::error::HeightfieldError;
pub use self::ground::{Ground, Surface};
pub use self::heightfield::Heightfield;
pub use self::modifier::{GroundArea, GroundEffect, GroundMod, GroundModError};
pub(crate) use self::patches::{PATCH_SIDE, Samples};
pub use self::sample_grid::SampleGrid;
pub(crate) use self::stamp::Stamp;
