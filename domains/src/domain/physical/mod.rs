//! The physical domain: things have places, collide, and are seen by their spheres.

mod aftermath;
mod bodies;
mod carrying;
mod projectiles;
mod queries;
mod scenes;
mod seating;
mod senses;
mod settling;
mod sight;
mod site;
mod spaces;
mod stance;
mod walkers;

pub use queries::RayHit;
pub(crate) use scenes::Scenes;
pub(crate) use seating::Pick;
pub(crate) use settling::{Wish, active_rotation};
pub(crate) use sight::{Physical, in_earshot, in_margin, is_deck, reach};
pub(crate) use site::Site;
pub(crate) use spaces::Spaces;
pub(crate) use stance::Stance;
