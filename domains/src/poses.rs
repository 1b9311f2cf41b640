//! Where things were in the last few ticks, so that rulesets can see what a lagging player saw.

use std::collections::{BTreeMap, VecDeque};

use demesne_physics::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::tree::{Column, Slot, Tree};
use crate::{Entity, EntityId, limits};

/// For each recent tick, how each entity that moved in it stood before. It is in checkpoints, and
/// not in saves.
#[derive(Default)]
pub(crate) struct Poses {
    /// The last is of the tick that is running, or ran last. Nothing is noted while it is empty.
    ticks: VecDeque<Vec<Entry>>,
    /// Counts the ticks that have begun, from wherever this started.
    now: u32,
    latest: Column<Link>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pose {
    pub(crate) id: EntityId,
    pub(crate) parent: Option<EntityId>,
    pub(crate) pos: Option<Vec3>,
    pub(crate) orientation: Quat,
}

struct Entry {
    before: Pose,
    earlier: Link,
}

/// May be stale: the entry that it leads to must have the right id.
#[derive(Clone, Copy, Default)]
struct Link {
    tick: u32,
    index: u32,
}

impl Poses {
    pub(crate) fn begin_tick(&mut self, tick_rate: u32) {
        let kept = (limits::LAG_S * tick_rate as f32).ceil() as usize;
        let mut entries = if self.ticks.len() >= kept { self.ticks.pop_front() } else { None };
        if let Some(entries) = &mut entries {
            entries.shrink_to(2 * entries.len());
            entries.clear();
        }
        self.ticks.push_back(entries.unwrap_or_default());
        self.now = self.now.wrapping_add(1);
    }

    /// Call it before each write to an entity's place. Only the first of a tick counts.
    #[inline]
    pub(crate) fn note(&mut self, slot: Slot, before: Pose) {
        let Some(entries) = self.ticks.back_mut() else { return };
        let earlier = self.latest.at_mut(slot);
        let is_noted = earlier.tick == self.now
            && entries.get(earlier.index as usize).is_some_and(|it| it.before.id == before.id);
        if !is_noted {
            let link = Link { tick: self.now, index: entries.len() as u32 };
            entries.push(Entry { before, earlier: std::mem::replace(earlier, link) });
        }
    }

    /// Only what tells of a change, in order of id: a write that was undone leaves nothing here.
    pub(crate) fn all(&self, tree: &Tree) -> Vec<Vec<Pose>> {
        let mut later = BTreeMap::new();
        let mut has_changed = |before: &Pose| {
            let Some(slot) = tree.slot_of(before.id) else { return false };
            later.insert(before.id, *before).unwrap_or_else(|| tree.pose(slot)) != *before
        };
        let changes = |entries: &Vec<Entry>| {
            let mut poses = Vec::from_iter(entries.iter().map(|it| it.before));
            poses.retain(&mut has_changed);
            poses.sort_unstable_by_key(|pose| pose.id);
            poses
        };
        let mut all: Vec<_> = self.ticks.iter().rev().map(changes).collect();
        all.reverse();
        all
    }

    /// From what [`all`](Self::all) gave.
    pub(crate) fn of(all: Vec<Vec<Pose>>, tree: &Tree, tick_rate: u32) -> Self {
        let mut poses = Self::default();
        for tick in all {
            poses.begin_tick(tick_rate);
            for pose in tick {
                tree.slot_of(pose.id).into_iter().for_each(|slot| poses.note(slot, pose));
            }
        }
        poses
    }

    /// How it stood at the end of the tick `ticks_ago`, or else when it came into its parent.
    fn back(&self, slot: Slot, now: Pose, ticks_ago: u32) -> Pose {
        let (mut pose, mut link) = (now, self.latest.get(slot).copied().unwrap_or_default());
        let mut least_age = 0;
        while let age = self.now.wrapping_sub(link.tick)
            && (least_age..ticks_ago).contains(&age)
            && let Some(entries) = self.ticks.iter().rev().nth(age as usize)
            && let Some(Entry { before, earlier }) = entries.get(link.index as usize)
            && (before.id, before.parent) == (now.id, now.parent)
        {
            (pose, link, least_age) = (*before, *earlier, age + 1);
        }
        pose
    }
}

impl Entity<'_> {
    /// Its position and orientation at `tick`, which may lie between two ticks, such as an op's
    /// [`seen_tick`](crate::Op::seen_tick). `None` if it has no position now.
    ///
    /// It goes back [`limits::LAG_S`] at most, and not beyond when the entity came into its parent
    /// or the world was opened.
    pub fn pose_at(self, tick: f64) -> Option<(Vec3, Quat)> {
        let (tree, pos) = (&self.state.tree, self.pos()?);
        let furthest = limits::LAG_S * self.state.rules.settings().tick_rate as f32;
        // Unlike `clamp`, this takes NaN for now.
        let ago = ((self.state.tick() as f64 - tick) as f32).max(0.0).min(furthest);
        let [later, earlier] = [ago as u32, ago as u32 + 1]
            .map(|ticks| tree.poses.back(self.slot, tree.pose(self.slot), ticks));
        let (from, to) = (later.pos.unwrap_or(pos), earlier.pos.unwrap_or(pos));
        let share = ago.fract();
        if share == 0.0 || is_teleport(to, from, self.velocity(), self.state.dt()) {
            return Some((from, later.orientation));
        }
        Some((from.lerp(to, share), later.orientation.lerp(earlier.orientation, share)))
    }
}

/// Whether one tick took something further than it can have travelled.
pub(crate) fn is_teleport(from: Vec3, to: Vec3, velocity: Vec3, dt: f32) -> bool {
    const GLIDE_M_S: f32 = 30.0;
    from.distance(to) > (GLIDE_M_S + velocity.length()) * dt
}
