#![doc = include_str!("../README.md")]

pub mod blocks;
mod collider;
mod context;
mod domain;
mod entity;
mod error;
mod group;
mod harness;
mod history;
mod id;
mod index;
mod input;
pub mod kit;
pub mod limits;
mod op;
mod output;
mod players;
mod poses;
mod props;
mod queue;
mod random;
mod records;
mod reload;
mod router;
mod rules;
mod ruleset;
mod sight;
mod snapshot;
mod state;
mod store;
mod subtree;
mod things;
mod trace;
mod tree;
mod world;
mod zones;

pub use collider::Collider;
pub use context::Context;
#[doc(no_inline)]
pub use demesne_physics::{Aabb, Heightfield, Quat, Shape, Vec2, Vec3};
pub use domain::physical::RayHit;
pub use domain::{Domain, Measure, Verdict};
pub use entity::Entity;
pub use error::{Code, Error, closest};
pub use group::{Group, Member, Placing};
pub use harness::Harness;
pub use history::{Divergence, Ending, Recorder, Replay, ReplayError, Rewind, Trace, Turn};
pub use id::EntityId;
pub use input::Input;
pub use op::{Destination, Message, NewEntity, Op, Patch, Verb};
pub use output::{
    Delivery, Event, Moved, Outcome, Perception, Reshaped, Sighting, TickOutput, Update,
};
pub use players::{Character, OnLeave, PlayerSettings, check_player_name};
pub use props::{Clearance, Value, known_properties};
pub use random::Random;
pub use records::Record;
pub use reload::{Difference, Fate, Reload, Reloaded, Rename};
pub use rules::{EntityType, Rules, RulesBuilder, RulesError, Settings, TypeDeclaration};
pub use ruleset::{Flow, Hook, Phase, Ruleset, Schedule};
pub use sight::{Explanation, SightStep};
pub use snapshot::Snapshot;
pub use state::State;
// For `demesne-persistence` alone, whose backups are the public way to these lines.
#[doc(hidden)]
pub use store::readable;
pub use store::{ChangeSet, Checkpoint, LoadError, Row, SAVE_FORMAT, Save};
pub use subtree::Subtree;
pub use things::{Offered, Timer, TradeStep, Use};
pub use trace::{Remark, TracedOp, Tracing};
pub use world::World;
#[doc(hidden)]
pub use zones::{Letter, Passport};
pub use zones::{Passage, Zones};
