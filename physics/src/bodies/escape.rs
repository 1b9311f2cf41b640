//! The way out for a body that finds itself inside a static.
//!
//! The solver pushes along the shortest way. When that leads into the ground or another static,
//! the two pushes wind each other up and fling the body, so it is slid out along an open way instead.

use glam::Vec3;
use rapier3d::math::Pose;
use rapier3d::parry::query;
use rapier3d::prelude::{Collider, Shape as ParryShape};

use super::body::{Body, unit};
use super::ground::Patches;
use super::roster::Roster;
use super::shapes::Shapes;
use crate::Scene;

/// In m/s, as fast as the solver parts what overlaps.
pub(super) const SPEED: f32 = 3.0;
/// A shallower overlap, in metres, is only a contact.
const TOLERANCE: f32 = 0.02;
/// Places are tried at this many distances, each [`GROWTH`] times the last: from 5 cm to 60 m.
const RINGS: usize = 28;
const GROWTH: f32 = 1.3;
const DIRECTIONS: [Vec3; 6] = [Vec3::Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::NEG_Y];

pub(super) struct Search<'a> {
    pub(super) id: u64,
    pub(super) body: &'a Body,
    pub(super) level: u8,
    pub(super) scene: &'a Scene,
    pub(super) roster: &'a Roster,
    pub(super) patches: &'a Patches,
    pub(super) shapes: &'a mut Shapes,
}

impl Search<'_> {
    /// The move that frees the body from `solid`, if it is inside and the solver's way is blocked.
    pub(super) fn way_out_of(&mut self, solid: &Collider) -> Option<Vec3> {
        let shortest =
            overlap(self.body, &self.body.state.pose(), solid.position(), solid.shape())?;
        if self.is_free(shortest) {
            return None;
        }
        let distances = std::iter::successors(Some(0.05), |distance| Some(distance * GROWTH));
        let mut tries = distances.take(RINGS).flat_map(|length| DIRECTIONS.map(|way| way * length));
        let mut free = tries.find(|&shift| self.is_free(shift))?;
        let mut blocked = free / GROWTH;
        for _ in 0..5 {
            let middle = (free + blocked) * 0.5;
            *(if self.is_free(middle) { &mut free } else { &mut blocked }) = middle;
        }
        Some(free)
    }

    fn is_free(&mut self, shift: Vec3) -> bool {
        let (solid, pose) =
            (&self.body.form.solid, self.body.state.pose().append_translation(shift));
        // Sideways into a slope is all right, since the ground then lifts it.
        let lowest = solid.furthest(&pose, Vec3::NEG_Y);
        let ground = self.patches.facet(self.scene.ground(), self.level, lowest).height as f32;
        let sinks = shift.y < -0.5 * shift.length() && lowest.y < ground - TOLERANCE;
        let mut free = !sinks && self.scene.bounds().contains(pose.translation);
        self.scene.visit_solids(&solid.bounds(&pose), |id, posed| {
            let is_obstacle =
                self.roster.place(id).is_none() && self.scene.carrier(id) != Some(self.id);
            if let Some(shape) = posed.shape.filter(|_| free && is_obstacle) {
                let other = self.shapes.obstacle(shape);
                let other_pose = other.pose(&Pose::from_parts(posed.pos, unit(posed.orientation)));
                free = overlap(self.body, &pose, &other_pose, &*other.shape).is_none();
            }
        });
        free
    }
}

/// The shortest move that takes `body`, at `pose`, out of the other shape.
fn overlap(body: &Body, pose: &Pose, other_pose: &Pose, other: &dyn ParryShape) -> Option<Vec3> {
    let solid = &body.form.solid;
    let contact =
        query::contact(other_pose, other, &solid.pose(pose), &*solid.shape, 0.0).ok()??;
    Some(contact.normal1 * -contact.dist).filter(|out| contact.dist < -TOLERANCE && out.is_finite())
}
