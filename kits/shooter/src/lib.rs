#![doc = include_str!("../README.md")]

mod arsenal;
mod blasts;
mod bodies;
mod bots;
mod delivery;
mod gifts;
mod intents;
mod kit;
mod monsters;
mod names;
mod news;
mod pickups;
mod players;
mod roster;
mod round;
mod ruleset;
mod shoves;
mod store;
pub mod wire;

pub use arsenal::Arsenal;
pub use bodies::{EYE_SHARE, eye};
pub use gifts::{Gift, Offer};
pub use kit::Shooter;
pub use roster::{Behaviour, Game, HitZones, Loadout, Mode, Monster, Pickup, Roster, Weapon};
