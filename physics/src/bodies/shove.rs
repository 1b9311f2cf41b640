//! How a walker pushes a body.

use glam::{DVec3, Vec3};
use rapier3d::math::Pose;
use rapier3d::parry::{query, shape};

use super::body::{Body, MAX_SPEED, limited};
use super::form::MIN_HALF_SIZE;
use crate::{Aabb, Cylinder};

/// A walker presses against what is within this many metres.
const REACH: f32 = 0.05;
/// A surface whose normal rises more than this is above or below the walker, not beside it.
const MAX_RISE: f32 = 0.77;
/// The speed that one shove can add to the heaviest body, in m/s. It limits the walker's force, so
/// that a light crate is no lever to move a house with.
const HEAVIEST_GAIN: f32 = 0.5;

pub(super) struct Push {
    direction: Vec3,
    speed: f32,
    max_gain: f32,
}

impl Push {
    pub(super) fn applied_to(&self, velocity: Vec3) -> Vec3 {
        let lacking = self.speed - velocity.dot(self.direction);
        velocity + self.direction * lacking.max(0.0).min(self.max_gain)
    }
}

/// A box around all that `walker` can press against.
pub(super) fn reach(walker: &Cylinder) -> Aabb {
    walker.swept_bounds(DVec3::ZERO).grown(REACH)
}

pub(super) fn push(walker: &Cylinder, wish: Vec3, max_mass: f32, body: &Body) -> Option<Push> {
    if !(body.settings.solid && body.settings.mass <= max_mass) {
        return None;
    }
    let solid = &body.form.solid;
    let pose = solid.pose(&body.state.pose());
    let meet = |height: f32, radius: f32, half_height: f32, within: f32| {
        let at = Pose::from_translation(walker.feet.as_vec3() + Vec3::Y * height);
        let part = shape::Cylinder::new(half_height.max(MIN_HALF_SIZE), radius.max(MIN_HALF_SIZE));
        query::contact(&at, &part, &pose, &*solid.shape, within).ok().flatten()
    };
    let (radius, half_height) = (walker.radius as f32, walker.height as f32 * 0.5);
    let normal = meet(half_height, radius, half_height, REACH)?.normal1;
    let stands_on = || meet(-REACH * 0.5, radius * 0.8, REACH * 0.5, 0.0).is_some();
    if normal.y.abs() > MAX_RISE || stands_on() {
        return None;
    }
    let direction = normal.with_y(0.0).try_normalize()?;
    let burden = body.settings.mass / max_mass;
    let speed = limited(wish, MAX_SPEED).dot(direction) * (1.0 - 0.5 * burden);
    (speed > 0.01).then_some(Push { direction, speed, max_gain: HEAVIEST_GAIN / burden })
}
