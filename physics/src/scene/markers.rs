//! Ghosts and triggers: what queries find, and nothing collides with.

use glam::{Quat, Vec3};

use super::Scene;
use super::grid::{Grid, Item, REMOVED};
use crate::shape::{Figure, MARGIN};
use crate::{Aabb, Posed, Shape};

/// A ghost in a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GhostHandle(u32);

/// A trigger in a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TriggerHandle(u32);

#[derive(Clone, Debug)]
pub(super) struct Marker {
    pub(super) id: u64,
    shape: Option<Shape>,
    pos: Vec3,
    orientation: Quat,
}

impl Scene {
    /// Adds something that queries find and nothing collides with. With no shape it is a point.
    pub fn insert_ghost(
        &mut self,
        id: u64,
        shape: Option<Shape>,
        pos: Vec3,
        orientation: Quat,
    ) -> GhostHandle {
        GhostHandle(Marker { id, shape, pos, orientation }.insert(&mut self.ghosts))
    }

    /// Gives a ghost a new pose.
    pub fn move_ghost(&mut self, handle: GhostHandle, pos: Vec3, orientation: Quat) {
        let ghosts = self.ghosts.as_mut().expect(REMOVED);
        let ghost = ghosts.item_mut(handle.0);
        (ghost.pos, ghost.orientation) = (pos, orientation);
        let bounds = ghost.posed().bounds();
        ghosts.relocate(handle.0, bounds);
    }

    /// Removes a ghost.
    pub fn remove_ghost(&mut self, handle: GhostHandle) {
        self.ghosts.as_mut().expect(REMOVED).remove(handle.0);
    }

    /// Adds a volume that only [`triggers_touching`](Self::triggers_touching) finds.
    pub fn insert_trigger(
        &mut self,
        id: u64,
        shape: Shape,
        pos: Vec3,
        orientation: Quat,
    ) -> TriggerHandle {
        let trigger = Marker { id, shape: Some(shape), pos, orientation };
        TriggerHandle(trigger.insert(&mut self.triggers))
    }

    /// Removes a trigger.
    pub fn remove_trigger(&mut self, handle: TriggerHandle) {
        self.triggers.as_mut().expect(REMOVED).remove(handle.0);
    }

    /// Whether there is any trigger.
    pub fn has_triggers(&self) -> bool {
        self.triggers.as_ref().is_some_and(|triggers| triggers.len() > 0)
    }

    /// The ids of the triggers that overlap or touch `posed`, in ascending order.
    pub fn triggers_touching(&self, posed: Posed<'_>) -> Vec<u64> {
        let Some(triggers) = &self.triggers else { return Vec::new() };
        let (figure, mut ids) = (Figure::new(posed), Vec::new());
        triggers.each(&figure.extent().grown(MARGIN).rounded(), |trigger, _| {
            if Figure::new(trigger.posed()).overlaps(&figure) {
                ids.push(trigger.id);
            }
        });
        ids.sort_unstable();
        ids
    }

    /// Visits the ghosts whose boxes meet `region`, in any order.
    #[allow(dead_code, reason = "only rigid bodies ask, and they are a feature")]
    pub(crate) fn visit_ghosts(&self, region: &Aabb, mut visit: impl FnMut(u64, Posed<'_>)) {
        if let Some(ghosts) = &self.ghosts {
            ghosts.each(region, |ghost, _| visit(ghost.id, ghost.posed()));
        }
    }
}

impl Marker {
    pub(super) fn posed(&self) -> Posed<'_> {
        Posed { shape: self.shape.as_ref(), pos: self.pos, orientation: self.orientation }
    }

    fn insert(self, index: &mut Option<Box<Grid<Self>>>) -> u32 {
        index.get_or_insert_default().insert(self.posed().bounds(), self)
    }
}

impl Item for Marker {}
