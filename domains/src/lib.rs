#![doc = include_str!("../README.md")]

mod context;
mod domain;
mod entity;
mod error;
mod harness;
mod history;
mod id;
mod index;
mod input;
pub mod limits;
mod op;
mod output;
mod players;
mod props;
mod queue;
mod random;
mod records;
mod router;
mod rules;
mod ruleset;
mod sight;
mod snapshot;
mod state;
mod store;
mod subtree;
mod things;
mod tree;
mod world;

pub use context::Context;
pub use demesne_physics::{Aabb, Heightfield, Quat, Shape, Vec2, Vec3};
pub use domain::physical::RayHit;
pub use domain::{Domain, Measure, Verdict};
pub use entity::Entity;
pub use error::{Code, Error, closest};
pub use harness::Harness;
pub use history::{Divergence, Ending, Recorder, Replay, ReplayError, Rewind, Trace, Turn};
pub use id::EntityId;
pub use input::Input;
pub use op::{Destination, NewEntity, Op, Patch, Verb};
pub use output::{
    Delivery, Event, Moved, Outcome, Perception, Reshaped, Sighting, TickOutput, Update,
};
pub use players::{Character, OnLeave, PlayerSettings, check_player_name};
pub use props::{Clearance, Value, known_properties};
pub use random::Random;
pub use records::Record;
pub use rules::{EntityType, Rules, RulesBuilder, RulesError, Settings, TypeDeclaration};
pub use ruleset::{Flow, Hook, Phase, Ruleset, Schedule};
pub use sight::{Explanation, SightStep};
pub use snapshot::Snapshot;
pub use state::State;
pub use store::readable;
pub use store::{ChangeSet, Checkpoint, LoadError, Row, SAVE_FORMAT, Save};
pub use subtree::Subtree;
pub use things::{Offered, Timer, TradeStep, Use};
pub use world::World;
