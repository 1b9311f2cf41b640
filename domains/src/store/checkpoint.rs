//! An exact copy of a world between two ticks.

use std::collections::BTreeMap;
use std::sync::Arc;

use demesne_physics::Bodies;
use serde::{Deserialize, Serialize};
use serde_bytes::{ByteBuf, Bytes};

use super::rows::encode;
use super::save::{damage, decode};
use crate::blocks::Arrival;
use crate::id::IdPool;
use crate::poses::{Pose, Poses};
use crate::{EntityId, LoadError, Rules, Save, State};

/// Checkpoints and recordings open only in the release that made them.
pub(crate) const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// A world that, restored under the same rules and given the same inputs, runs on bit for bit as the
/// original does.
///
/// Unlike a save it holds what is not state too (unused ids, sleeping walkers, the contacts
/// of rigid bodies, sight inside margins, recent poses), so it opens only in the release that made it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint(Vec<u8>);

/// What a checkpoint holds beside the rows of a save.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Residue {
    ids: IdPool,
    awake: Vec<EntityId>,
    bodies: Vec<(EntityId, ByteBuf)>,
    margin_sight: BTreeMap<EntityId, Vec<EntityId>>,
    poses: Vec<Vec<Pose>>,
    columns: Vec<[i32; 2]>,
}

impl Checkpoint {
    /// Takes bytes that [`as_bytes`](Self::as_bytes) gave. Restoring checks all but the physics
    /// engine's contacts, so store them with a checksum, as a recording does.
    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }

    /// MessagePack, starting with the release's version.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub(crate) fn of(state: &State) -> Self {
        let whole = state.whole();
        let rows: Vec<(ByteBuf, ByteBuf)> =
            whole.rows().filter_map(|row| Some((row.key.into(), row.value?.into()))).collect();
        Self(encode(&(RELEASE, (rows, Residue::of(state)))))
    }

    pub(crate) fn to_state(&self, rules: Arc<Rules>) -> Result<State, LoadError> {
        let (release, _): (&str, serde::de::IgnoredAny) = decode(&self.0).map_err(damage)?;
        if release != RELEASE {
            return Err(LoadError::OtherRelease(release.to_owned()));
        }
        type Rows<'a> = Vec<(&'a Bytes, &'a Bytes)>;
        let (_, (rows, residue)): (&str, (Rows<'_>, Residue)) = decode(&self.0).map_err(damage)?;
        let mut save = Save::default();
        rows.into_iter().try_for_each(|(key, value)| save.add_row(key, value))?;
        residue.over(save, rules)
    }
}

impl Residue {
    pub(crate) fn of(state: &State) -> Self {
        let bodies = state.spaces.all_bodies(&state.tree).into_iter();
        Self {
            ids: state.ids.clone(),
            awake: state.spaces.awake(),
            bodies: bodies.map(|(holder, bodies)| (holder, bodies.to_bytes().into())).collect(),
            margin_sight: state.views.all_margin_sight(state),
            poses: state.tree.poses.all(&state.tree),
            columns: state.block_ground().map(|it| it.loaded()).unwrap_or_default(),
        }
    }

    /// Roughly how many rows take as much memory.
    pub(crate) fn weight(&self) -> usize {
        const ROW_BYTES: usize = 128;
        let bodies = self.bodies.iter().map(|(_, bytes)| bytes.len() / ROW_BYTES);
        let poses = self.poses.iter().map(Vec::len);
        1 + self.awake.len() + self.margin_sight.len() + bodies.chain(poses).sum::<usize>()
    }

    /// The state that this and the rows in `save` were taken from.
    pub(crate) fn over(self, save: Save, rules: Arc<Rules>) -> Result<State, LoadError> {
        if !self.ids.is_sound() {
            return Err(damage("its blocks of ids are out of order"));
        }
        let mut state = save.into_state(rules)?;
        state.ids = self.ids;
        for column in self.columns {
            state.load_column(Arrival::of(column)).map_err(|error| damage(error.message))?;
        }
        state.spaces.keep_awake(&self.awake);
        for (holder, bytes) in self.bodies {
            let bodies = Bodies::from_bytes(&bytes).map_err(|error| damage(error.to_string()))?;
            if !state.spaces.restore_bodies(&state.tree, holder, bodies) {
                return Err(damage(format!(
                    "entity {holder} does not hold the rigid bodies that are listed for it"
                )));
            }
        }
        state.views.remembered = self.margin_sight;
        state.tree.poses = Poses::of(self.poses, &state.tree, state.rules.settings().tick_rate);
        Ok(state)
    }
}
