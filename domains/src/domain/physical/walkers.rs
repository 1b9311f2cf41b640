//! Moves the walkers that are awake.

use demesne_physics::{Stepped, Vec3};

use super::Spaces;
use super::spaces::{Collider, Member};
use crate::EntityId;
use crate::store::Changes;
use crate::tree::{Slot, Tree};

impl Spaces {
    /// Gives each awake walker one mover step, and returns those whose position changed.
    ///
    /// Every step is worked out before any is applied, so walkers meet each other's start-of-tick
    /// poses and their order does not matter.
    pub(crate) fn step_walkers(
        &mut self,
        tree: &mut Tree,
        changes: &mut Changes,
        dt: f32,
    ) -> Vec<Slot> {
        let mut steps = Vec::with_capacity(self.awake.len());
        steps.extend(self.awake.values().map(|&slot| (slot, self.step_walker(tree, slot, dt))));

        let mut displaced = Vec::with_capacity(steps.len());
        for (slot, stepped) in steps {
            let before = *tree.motion(slot);
            let after = before.with_mover_state(&stepped.state);
            if stepped.at_rest && after.gait.propel == Vec3::ZERO {
                self.awake.remove(&tree.node(slot).id);
            }
            if after == before {
                continue;
            }
            changes.note_motion(slot, &before);
            tree.set_motion(slot, after);
            if let Some(Member { holder, collider: Collider::Walker(walker), .. }) =
                self.member(slot)
                && after.pos != before.pos
            {
                self.space_mut(holder).scene.move_walker(walker, stepped.state.pos);
                displaced.push(slot);
            }
        }
        displaced
    }

    /// Moves the spheres of `walkers` to where they now stand.
    pub(crate) fn follow(&mut self, tree: &Tree, walkers: &[Slot]) {
        for &slot in walkers {
            if let (Some(member), Some(pos)) = (self.member(slot), tree.motion(slot).pos) {
                self.stir(member.holder).move_to(member.sphere, pos);
            }
        }
    }

    /// Does nothing to an entity that is not a walker in a physical domain.
    pub(crate) fn wake(&mut self, tree: &Tree, slot: Slot) {
        if let Some(Member { collider: Collider::Walker(_), .. }) = self.member(slot) {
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

    fn step_walker(&self, tree: &Tree, slot: Slot, dt: f32) -> Stepped {
        let (Some(Member { holder, collider: Collider::Walker(walker), .. }), Some(settings)) =
            (self.member(slot), &tree.node(slot).profile.mover)
        else {
            unreachable!("only walkers in a space are awake");
        };
        let space = self.by_holder.get(&holder).expect("a space outlives its members");
        let motion = tree.motion(slot);
        space.scene.step_walker(walker, &motion.mover_state(), settings, motion.gait.propel, dt)
    }
}
