//! Keeps two fast bodies from passing through each other.
//!
//! Rapier sweeps a fast body against all that is slow, but not against another fast one.

use glam::Vec3;
use rapier3d::parry::query::{self, ShapeCastOptions};
use rapier3d::prelude::PhysicsWorld;

use super::awake::Awake;
use crate::Aabb;

/// They stop this many metres apart. Parry can miss the contact of shapes that touch exactly.
const GAP: f32 = 0.005;
/// Bodies that start a step this near to that have a contact, and are the solver's business.
const TOUCHING: f32 = 0.01;

/// The way that a fast body has gone in the last step.
struct Flight<'a> {
    awake: &'a Awake,
    travel: Vec3,
    swept: Aabb,
    /// The share of `travel` before it met another.
    share: f32,
}

/// Takes fast bodies back to where they met. They keep their speeds, so the next step has them
/// collide. Call it after rapier's step, while `awake` still has the poses from before.
pub(super) fn stop_at_impacts<'a>(
    world: &mut PhysicsWorld,
    awake: impl Iterator<Item = &'a Awake>,
) {
    let mut flights: Vec<_> = awake.filter_map(|awake| Flight::of(world, awake)).collect();
    flights.sort_by(|a, b| a.swept.min.x.total_cmp(&b.swept.min.x));
    let mut rest = &mut flights[..];
    while let Some((first, others)) = rest.split_first_mut() {
        let end = first.swept.max.x;
        for other in others.iter_mut().take_while(|other| other.swept.min.x <= end) {
            if let Some(share) = first.impact(other) {
                (first.share, other.share) = (first.share.min(share), other.share.min(share));
            }
        }
        rest = others;
    }
    for Flight { awake, travel, share, .. } in flights.into_iter().filter(|it| it.share < 1.0) {
        let pose = awake.body.state.pose().append_translation(travel * share);
        world.bodies[awake.handle].set_position(pose, false);
    }
}

impl<'a> Flight<'a> {
    #[inline]
    fn of(world: &PhysicsWorld, awake: &'a Awake) -> Option<Self> {
        let (rigid, form) = (&world.bodies[awake.handle], &awake.body.form);
        let (start, end) = (awake.body.centre(), rigid.position() * form.centre());
        let is_fast = rigid.is_ccd_enabled() || start.distance(end) > form.half_size.min_element();
        (is_fast && awake.meets_bodies() && end.is_finite()).then(|| Self {
            awake,
            travel: end - start,
            swept: Aabb::new(start.min(end), start.max(end)).grown(form.radius),
            share: 1.0,
        })
    }

    /// The share of the step at which the two meet, if they go on too far for a contact to part them.
    fn impact(&self, other: &Self) -> Option<f32> {
        if !self.swept.intersects(&other.swept) {
            return None;
        }
        let (a, b) = (&self.awake.body, &other.awake.body);
        let [pose_a, pose_b] = [a, b].map(|body| body.form.solid.pose(&body.state.pose()));
        let (shape_a, shape_b) = (&*a.form.solid.shape, &*b.form.solid.shape);
        let options = ShapeCastOptions {
            target_distance: GAP,
            ..ShapeCastOptions::with_max_time_of_impact(1.0)
        };
        let hit = query::cast_shapes(
            &pose_a,
            self.travel,
            shape_a,
            &pose_b,
            other.travel,
            shape_b,
            options,
        );
        let hit = hit.ok()??;
        let closing = (self.travel - other.travel).dot(pose_a.rotation * hit.normal1);
        let (before, after) = (closing * hit.time_of_impact, closing * (1.0 - hit.time_of_impact));
        let thinnest = a.form.half_size.min(b.form.half_size).min_element();
        (before > TOUCHING && after > thinnest).then_some(hit.time_of_impact)
    }
}
