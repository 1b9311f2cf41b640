//! Moves the walkers that are awake.

use std::collections::BTreeMap;

use demesne_physics::{Scene, Stepped, Vec3, WalkerHandle};

use super::scenes::{Collider, Placed};
use super::{Scenes, Spaces, Stance};
use crate::store::Changes;
use crate::tree::{Slot, Tree};
use crate::world::Threads;
use crate::{EntityId, State};

/// A walker that gets less than this share of its wish is pressing against something.
const HINDERED: f32 = 0.98;

impl State {
    /// Gives each awake walker one mover step, and returns those whose position changed. Those
    /// that others follow go in `leaders` too, with how they stood before.
    ///
    /// Every step is worked out before any is applied, so walkers meet each other's start-of-tick
    /// poses and their order does not matter.
    pub(crate) fn step_walkers(
        &mut self,
        threads: &Threads,
        changes: &mut Changes,
        leaders: &mut BTreeMap<Slot, Stance>,
    ) -> Vec<Slot> {
        let dt = self.dt();
        let Self { tree, scenes, spaces, waiting, .. } = self;
        let stepping = spaces.awake.iter().filter(|(id, _)| !waiting.contains(id));
        let awake: Vec<Slot> = stepping.map(|(_, &slot)| slot).collect();
        waiting.clear();
        let (start_tree, start_scenes) = (&*tree, &*scenes);
        let steps = threads.map_batches(&awake, |batch| {
            for &slot in batch {
                let (scene, walker) = locate(start_scenes, slot);
                scene.prefetch(walker, start_tree.motion(slot).pos.unwrap_or_default());
            }
            batch.iter().map(move |&slot| step_walker(start_tree, start_scenes, slot, dt))
        });

        let (mut displaced, has_bodies) =
            (Vec::with_capacity(steps.len()), !spaces.bodies.is_empty());
        for (slot, stepped) in awake.into_iter().zip(steps) {
            let before = *tree.motion(slot);
            let after = before.with_mover_state(&stepped.state);
            if stepped.at_rest && after.gait.propel == Vec3::ZERO {
                spaces.awake.remove(&tree.node(slot).id);
            }
            if !scenes.is_plain() && scenes.has_dependants(slot, tree.node(slot).id) {
                leaders.extend(Stance::now(tree, slot).map(|stance| (slot, stance)));
            }
            if after != before {
                changes.note_motion(slot, &before);
                tree.set_motion(slot, after);
            }
            if after.pos != before.pos {
                scenes.follow(tree, slot);
                displaced.push(slot);
            }
            if has_bodies {
                spaces.shove(tree, scenes, slot);
            }
        }
        displaced
    }
}

impl Spaces {
    /// Does nothing to an entity that is not a walker in a physical domain.
    pub(crate) fn wake(&mut self, tree: &Tree, scenes: &Scenes, slot: Slot) {
        if let Some(Placed { collider: Collider::Walker(_), .. }) = scenes.placed(slot) {
            self.awake.insert(tree.node(slot).id, slot);
        }
    }

    pub(crate) fn awake(&self) -> Vec<EntityId> {
        self.awake.keys().copied().collect()
    }

    /// Lets every walker sleep but those in `awake`, which is in order.
    pub(crate) fn keep_awake(&mut self, awake: &[EntityId]) {
        self.awake.retain(|id, _| awake.binary_search(id).is_ok());
    }

    /// Has a walker that is held back push the rigid bodies in its way.
    fn shove(&mut self, tree: &Tree, scenes: &Scenes, slot: Slot) {
        let (node, motion) = (tree.node(slot), tree.motion(slot));
        let (Some(holder), Some(mover), Some(pos)) = (node.parent, &node.profile.mover, motion.pos)
        else {
            return;
        };
        let wish = motion.gait.propel.with_y(0.0) * mover.speed_ground;
        if mover.solid
            && motion.gait.velocity.dot(wish) < HINDERED * wish.length_squared()
            && let (Some(bodies), Some(scene)) = (self.bodies.get_mut(&holder), scenes.get(holder))
        {
            bodies.shove(scene, &mover.body.at(pos), wish, node.profile.shove_mass);
            self.restless.insert(tree.node(holder).id, holder);
        }
    }
}

fn step_walker(tree: &Tree, scenes: &Scenes, slot: Slot, dt: f32) -> Stepped {
    let ((scene, walker), motion) = (locate(scenes, slot), tree.motion(slot));
    let settings = tree.node(slot).profile.mover.as_ref().expect("only walkers are awake");
    scene.step_walker(walker, &motion.mover_state(), settings, motion.gait.propel, dt)
}

#[inline]
fn locate(scenes: &Scenes, slot: Slot) -> (&Scene, WalkerHandle) {
    let Some(Placed { holder, collider: Collider::Walker(walker) }) = scenes.placed(slot) else {
        unreachable!("only walkers in a scene are awake");
    };
    (scenes.get(holder).expect("a scene outlives what is placed in it"), walker)
}
