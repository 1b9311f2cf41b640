#![doc = include_str!("../README.md")]

pub mod admin;
mod bot;
mod connection;
mod description;
mod error;
mod event;
mod id;
#[cfg(test)]
mod mock;
mod player;
mod replica;
mod session;
mod uses;
mod wire;

pub use demesne_physics::{Aabb, Surface};
/// The wire protocol, for the messages that [`Replica::apply`] takes and the kinds of [`Value`].
pub use demesne_protocol as protocol;
pub use demesne_protocol::v1::Value;
pub use glam::{Quat, Vec3};
pub use tonic::Code;

pub use self::{
    admin::Admin,
    bot::{Bot, BotReport},
    connection::{Connection, DEFAULT_URL},
    description::{Description, View},
    error::Error,
    event::{Event, TileChange},
    id::{EntityId, ParseIdError},
    player::{Player, yaw_towards},
    replica::{
        Entity, FrameError, Goods, MoverState, Replica, Task, Terrain, Tile, TileKey, Trade,
        Welcome,
    },
    session::{Character, Session},
    uses::Use,
};

/// Properties by name.
pub type Props = std::collections::BTreeMap<String, Value>;

/// The slot of an outfit that holds the wielded item.
pub const HAND: &str = "hand";
