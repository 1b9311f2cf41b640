//! Moves the rigid bodies that are awake.

use demesne_physics::{Bodies, BodyState, Scene, Vec3};

use super::scenes::{Collider, Placed};
use super::spaces::CONTACT_M;
use super::{Scenes, Spaces, Stance};
use crate::props::Mode;
use crate::store::Changes;
use crate::tree::{Gait, Motion, Slot, Tree};
use crate::{EntityId, State};

impl State {
    /// Steps the bodies of each domain in which some are awake. Returns those that moved, each with
    /// how it stood before if others may have to follow it.
    pub(crate) fn step_bodies(&mut self, changes: &mut Changes) -> Vec<(Slot, Option<Stance>)> {
        let dt = self.dt();
        let Self { tree, scenes, spaces, .. } = self;
        let (mut displaced, mut moved) = (Vec::new(), Vec::new());
        for (id, holder) in std::mem::take(&mut spaces.restless) {
            let (Some(bodies), Some(scene)) = (spaces.bodies.get_mut(&holder), scenes.get(holder))
            else {
                continue;
            };
            if !bodies.is_idle() {
                bodies.step(scene, dt, &mut moved);
                spaces.restless.insert(id, holder);
            }
            if scene.blocks().is_some() {
                hold_back(bodies, scene, tree, &mut moved);
            }
            for (id, state) in moved.drain(..) {
                let slot = tree.slot_of(EntityId(id)).expect("a body goes with its entity");
                let (before, stance) = (*tree.motion(slot), Stance::now(tree, slot));
                changes.note_motion(slot, &before);
                tree.set_motion(slot, with_body_state(&before, &state));
                scenes.follow(tree, slot);

                let bears =
                    spaces.jostle(tree, scenes, slot) || scenes.has_dependants(slot, EntityId(id));
                displaced.push((slot, stance.filter(|_| bears)));
            }
        }
        displaced
    }
}

/// Puts each body that has come to blocks which are missing to sleep where it was. They wake it.
fn hold_back(bodies: &mut Bodies, scene: &Scene, tree: &Tree, moved: &mut [(u64, BodyState)]) {
    for (id, state) in moved.iter_mut().filter(|(_, state)| scene.awaits_blocks(state.pos)) {
        let Some(slot) = tree.slot_of(EntityId(*id)) else { continue };
        let profile = &tree.node(slot).profile;
        if let (Some(shape), Some(settings)) = (&profile.shape, &profile.body) {
            *state = body_state(tree.motion(slot));
            (state.velocity, state.spin, state.asleep) = (Vec3::ZERO, Vec3::ZERO, true);
            bodies.insert(*id, shape, settings, state);
        }
    }
}

impl Spaces {
    /// Wakes the walkers around a solid body that has moved. Returns whether anything there may
    /// rest on it that friction does not carry.
    fn jostle(&mut self, tree: &Tree, scenes: &Scenes, slot: Slot) -> bool {
        let Some(Placed { holder, collider: Collider::Static(handle) }) = scenes.placed(slot)
        else {
            return false;
        };
        let near =
            scenes.get(holder).map(|it| it.ids_in(it.static_bounds(handle).grown(CONTACT_M)));
        let mut bears = false;
        for other in near.into_iter().flatten().filter_map(|id| tree.slot_of(EntityId(id))) {
            let profile = &tree.node(other).profile;
            if profile.mode == Mode::Free && profile.body.is_none() {
                self.wake(tree, scenes, other);
                bears = true;
            }
        }
        bears
    }

    /// The engine's own state, for a checkpoint.
    pub(crate) fn all_bodies(&self, tree: &Tree) -> Vec<(EntityId, &Bodies)> {
        let holders = self.bodies.sorted_keys().into_iter();
        let mut all: Vec<_> = holders
            .filter_map(|slot| Some((tree.node(slot).id, self.bodies.get(&slot)?)))
            .collect();
        all.sort_unstable_by_key(|&(id, _)| id);
        all
    }

    /// Puts back what [`all_bodies`](Self::all_bodies) gave. False unless that domain has just
    /// those bodies.
    pub(crate) fn restore_bodies(&mut self, tree: &Tree, holder: EntityId, bodies: Bodies) -> bool {
        let own = tree.slot_of(holder).and_then(|slot| self.bodies.get_mut(&slot));
        own.filter(|own| own.ids().eq(bodies.ids())).map(|own| *own = bodies).is_some()
    }
}

pub(super) fn body_state(motion: &Motion) -> BodyState {
    let mut state = BodyState::default();
    (state.pos, state.orientation) = (motion.pos.unwrap_or_default(), motion.orientation);
    (state.velocity, state.spin) = (motion.gait.velocity, motion.gait.spin);
    state.asleep = motion.gait.grounded;
    state
}

fn with_body_state(motion: &Motion, state: &BodyState) -> Motion {
    let (velocity, spin, grounded) = (state.velocity, state.spin, state.asleep);
    let gait = Gait { velocity, spin, grounded, ..motion.gait };
    Motion { pos: Some(state.pos), orientation: state.orientation, gait }
}
