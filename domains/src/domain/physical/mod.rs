//! The physical domain: things have places, collide, and are seen by their spheres.

mod placement;
mod sight;
mod spaces;
mod walkers;

pub(crate) use placement::{Site, seated};
pub(crate) use sight::{Physical, in_earshot, in_margin, reach};
pub(crate) use spaces::Spaces;
