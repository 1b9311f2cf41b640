//! The names of the kit's types, properties and happenings.

pub(crate) const NAME: &str = "shooter";

// Each of these is a type, and most are also the property that marks its entities.
pub(crate) const BOT: &str = "bot";
pub(crate) const MONSTER: &str = "monster";
pub(crate) const WEAPON: &str = "weapon";
pub(crate) const PICKUP: &str = "pickup";
pub(crate) const SHOT: &str = "shot";
pub(crate) const VITALS_TYPE: &str = "vitals";
pub(crate) const KEY_TYPE: &str = "carried-key";

pub(crate) const FIGHTER: &str = "fighter";
pub(crate) const GIFT: &str = "gift";
pub(crate) const STATE: &str = "state";
pub(crate) const AMMO: &str = "ammo";
pub(crate) const SPAWN_POINT: &str = "spawn-point";

pub(crate) const FIRED: &str = "fired";
pub(crate) const STRUCK: &str = "struck";
pub(crate) const PICKED_UP: &str = "picked-up";
pub(crate) const DETONATED: &str = "detonated";
pub(crate) const RESPAWNED: &str = "respawned";
pub(crate) const ROUND_OVER: &str = "round-over";
pub(crate) const ROUND_BEGUN: &str = "round-begun";
