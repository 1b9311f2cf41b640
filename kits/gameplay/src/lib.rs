#![doc = include_str!("../README.md")]

mod harvest;
mod wander;

pub use harvest::Harvest;
pub use wander::Wander;
