//! The fields of each kind of line. Their names are part of the readable format.

use demesne_physics::{Quat, Vec3};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Plain, tags};
use crate::props::Props;
use crate::tree::Gait;
use crate::{EntityId, Perception, Random, Verb};

pub(super) const CLOCK: &str = "clock";
pub(super) const ENTITY: &str = "entity";
pub(super) const OP: &str = "op";
pub(super) const BROADCAST: &str = "broadcast";
pub(super) const RECORD: &str = "record";

#[derive(Serialize, Deserialize)]
pub(super) struct ClockLine {
    pub(super) tick: Count,
    pub(super) random: Random,
    pub(super) arrivals: Count,
}

#[derive(Serialize, Deserialize)]
pub(super) struct EntityLine {
    pub(super) id: EntityId,
    #[serde(rename = "type")]
    pub(super) type_name: String,
    pub(super) parent: Option<EntityId>,
    pub(super) pos: Option<Vec3>,
    #[serde(default)]
    pub(super) orientation: Quat,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) gait: Option<Gait>,
    #[serde(default)]
    pub(super) props: Props,
}

#[derive(Serialize, Deserialize)]
pub(super) struct OpLine {
    pub(super) due: Count,
    pub(super) arrival: Count,
    #[serde(default)]
    pub(super) depth: u32,
    pub(super) from: Option<EntityId>,
    pub(super) to: EntityId,
    pub(super) verb: Verb,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) seen_tick: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct BroadcastLine {
    pub(super) due: Count,
    pub(super) arrival: Count,
    pub(super) audience: Vec<EntityId>,
    pub(super) perception: Perception,
}

/// It has either `value` or, where that could not give the same bytes back, `packed`.
#[derive(Serialize, Deserialize)]
pub(super) struct RecordLine {
    pub(super) owner: String,
    pub(super) key: String,
    pub(super) version: u32,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub(super) value: Option<AsItIs>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) packed: Option<serde_bytes::ByteBuf>,
}

/// A `u64` that is no id, and so is a number for as long as every reader keeps it exact.
#[derive(Clone, Copy, Deserialize)]
#[serde(transparent)]
pub(super) struct Count(pub(super) u64);

impl Serialize for Count {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match i128::from(self.0) <= tags::EXACT {
            true => serializer.serialize_i64(self.0.cast_signed()),
            false => serializer.serialize_u64(self.0),
        }
    }
}

/// Data that is spelt already, so that its numbers are all small, and must stay numbers.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct AsItIs<P = Plain>(pub(super) P);

impl<P: std::borrow::Borrow<Plain>> Serialize for AsItIs<P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.borrow() {
            Plain::Int(value) => serializer.serialize_i64(*value as i64),
            Plain::List(items) => serializer.collect_seq(items.iter().map(AsItIs)),
            Plain::Map(entries) => {
                serializer.collect_map(entries.iter().map(|(key, value)| (key, AsItIs(value))))
            }
            other => other.serialize(serializer),
        }
    }
}

/// Takes null for a value, where a plain `Option` would take it for none.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<AsItIs>, D::Error> {
    AsItIs::deserialize(deserializer).map(Some)
}
