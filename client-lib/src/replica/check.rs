//! Finding a frame's contradictions before any of it is applied.

use std::collections::{BTreeMap, BTreeSet};

use demesne_physics::MAX_COORDINATE;
use demesne_protocol::motion::{self, Motion};
use demesne_protocol::v1;

use super::Replica;
use crate::{EntityId, Vec3, wire};

/// How a frame contradicts the replica.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FrameError {
    /// An entity that is not in sight was said to disappear, change or move.
    #[error("entity {id} {change}, but it is not in sight")]
    UnknownEntity {
        /// The entity.
        id: EntityId,
        /// What the frame said of it.
        change: &'static str,
    },
    /// An entity that is in sight was said to appear.
    #[error("entity {0} appeared, but it is already in sight")]
    AlreadyVisible(EntityId),
    /// An entity appeared before its type was sent.
    #[error("entity {id} has the type {type_name:?}, which was never sent")]
    UnknownType {
        /// The entity.
        id: EntityId,
        /// The name of its type.
        type_name: String,
    },
    /// Following an entity's parents would never end.
    #[error("the parents of entity {0} form a cycle")]
    Cycle(EntityId),
    /// Its packed motion cannot be read.
    #[error("its motion is malformed")]
    BadMotion,
    /// An entity's place or velocity is not finite or is out of range, or its orientation is none.
    #[error("entity {0} has an impossible place")]
    BadPlace(EntityId),
    /// The ground makes no sense, for this reason.
    #[error("the terrain has {0}")]
    BadTerrain(&'static str),
}

/// The records of `moved` and of `placed`.
pub(super) type Motions = [Vec<(u64, Motion)>; 2];

pub(super) fn check(replica: &Replica, frame: &v1::Frame) -> Result<Motions, FrameError> {
    let mut tree = Rehearsal { replica, changes: BTreeMap::new() };
    for &id in &frame.disappeared {
        let id = tree.require(id, "disappeared")?;
        tree.changes.insert(id, Place::Unseen);
    }

    let new_types: BTreeSet<&String> = frame.types.iter().map(|sent| &sent.name).collect();
    for entity in &frame.appeared {
        let id = EntityId(entity.id);
        if tree.place(id) != Place::Unseen {
            return Err(FrameError::AlreadyVisible(id));
        }
        if !replica.types.contains_key(&entity.r#type) && !new_types.contains(&entity.r#type) {
            return Err(FrameError::UnknownType { id, type_name: entity.r#type.clone() });
        }
        tree.changes.insert(id, Place::Under(entity.parent.map(EntityId)));
    }
    for entity in &frame.refreshed {
        let id = tree.require(entity.id, "was refreshed")?;
        tree.changes.insert(id, Place::Under(entity.parent.map(EntityId)));
    }
    for entity in frame.appeared.iter().chain(&frame.refreshed) {
        check_place(entity.id, [entity.pos, entity.velocity], entity.orientation)?;
    }

    for update in &frame.updated {
        let id = tree.require(update.id, "was updated")?;
        if let Some(location) = &update.location {
            check_place(update.id, [location.pos, location.velocity], location.orientation)?;
            tree.changes.insert(id, Place::Under(location.parent.map(EntityId)));
        }
    }
    let [moved, placed] = [&frame.moved, &frame.placed].map(|list| motion::read(list).ok());
    let motions: Motions = moved.zip(placed).ok_or(FrameError::BadMotion)?.into();
    for &(id, _) in motions.iter().flatten() {
        tree.require(id, "moved")?;
    }

    // Only the end counts: a parent and child that swap places pass through a cycle.
    match tree.changes.keys().find(|&&id| tree.leads_into_cycle(id)) {
        Some(&id) => Err(FrameError::Cycle(id)),
        None => Ok(motions),
    }
}

fn check_place(
    id: u64,
    vectors: [Option<v1::Vec3>; 2],
    orientation: Option<v1::Quat>,
) -> Result<(), FrameError> {
    let in_range = |it| wire::read_vec3_or_zero(it).abs().cmple(Vec3::splat(MAX_COORDINATE)).all();
    let is_sound =
        vectors.into_iter().all(in_range) && wire::read_orientation(orientation).is_normalized();
    is_sound.then_some(()).ok_or(FrameError::BadPlace(EntityId(id)))
}

/// The shape of the tree part of the way through a frame.
struct Rehearsal<'a> {
    replica: &'a Replica,
    changes: BTreeMap<EntityId, Place>,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Unseen,
    Under(Option<EntityId>),
}

impl Rehearsal<'_> {
    fn require(&self, id: u64, change: &'static str) -> Result<EntityId, FrameError> {
        let id = EntityId(id);
        match self.place(id) {
            Place::Unseen => Err(FrameError::UnknownEntity { id, change }),
            Place::Under(_) => Ok(id),
        }
    }

    fn leads_into_cycle(&self, id: EntityId) -> bool {
        let mut ancestry = std::iter::successors(Some(id), |&id| match self.place(id) {
            Place::Under(parent) => parent,
            Place::Unseen => None,
        });
        // A chain with more links than there are entities has met one of them twice.
        ancestry.nth(self.replica.entities.len() + self.changes.len() + 1).is_some()
    }

    fn place(&self, id: EntityId) -> Place {
        self.changes.get(&id).copied().unwrap_or_else(|| {
            self.replica.entity(id).map_or(Place::Unseen, |entity| Place::Under(entity.parent))
        })
    }
}
