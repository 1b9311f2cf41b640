#![doc = include_str!("../README.md")]

mod action;
pub mod admin;
mod assets;
mod bot;
mod client;
mod connection;
mod description;
mod error;
mod event;
mod event_queue;
mod game;
mod id;
#[cfg(test)]
mod mock;
mod player;
mod replica;
mod route;
mod session;
mod stroll;
mod tls;
mod uses;
mod wire;

pub use demesne_physics::{Aabb, Blocks, Impact, Posed, Shape, Surface};
/// The wire protocol, for the messages that [`Replica::apply`] takes and the kinds of [`Value`].
pub use demesne_protocol as protocol;
pub use demesne_protocol::v1::Value;
#[doc(no_inline)]
pub use glam::{Quat, Vec3};
pub use tonic::Code;

pub use self::{
    action::Action,
    admin::Admin,
    assets::{Asset, Assets},
    bot::{Bot, BotReport},
    client::{Client, ClientOptions},
    connection::{Connection, DEFAULT_URL},
    description::{Description, View},
    error::Error,
    event::{Event, TileChange},
    game::{Collider, Game, NetStats, Pose, Steering},
    id::{EntityId, ParseIdError},
    player::{Player, yaw_towards},
    replica::{
        Entity, FrameError, Goods, MoverState, Replica, Task, Terrain, Tile, TileKey, Tiling,
        Trade, Welcome,
    },
    session::{Character, Session},
    stroll::{Stroll, StrollReport},
    uses::Use,
};

/// Properties by name.
pub type Props = std::collections::BTreeMap<String, Value>;

/// The slot of an outfit that holds the wielded item.
pub const HAND: &str = "hand";
