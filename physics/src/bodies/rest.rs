//! When a body is ready to sleep.
//!
//! Rapier puts touching bodies to sleep together, but the timer is ours: rapier's own restarts
//! whenever a collider nearby is loaded, dropped or moved.

use glam::{Quat, Vec3};
use rapier3d::prelude::RigidBody;
use serde::{Deserialize, Serialize};

use super::body::Body;

/// A body may sleep once no point of it has strayed `metres` for `seconds`.
struct Stillness {
    metres: f32,
    seconds: f32,
}

const STILL: Stillness = Stillness { metres: 0.015, seconds: 0.5 };
/// A cylinder on uneven ground can rock in one place for ever.
const ROCKING: Stillness = Stillness { metres: 0.1, seconds: 5.0 };

#[derive(Serialize, Deserialize)]
pub(super) struct Rest {
    still: Anchor,
    rocking: Anchor,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Anchor {
    centre: Vec3,
    orientation: Quat,
    /// How long the body has stayed near that pose.
    seconds: f32,
}

impl Rest {
    pub(super) fn new(body: &Body) -> Self {
        let here = Anchor::at(body, body.centre());
        Self { still: here, rocking: here }
    }

    /// Whether the body has kept still since the last step.
    pub(super) fn is_calm(&self) -> bool {
        self.still.seconds > 0.0
    }

    pub(super) fn is_ready(&self) -> bool {
        self.still.seconds >= STILL.seconds || self.rocking.seconds >= ROCKING.seconds
    }

    pub(super) fn restart(&mut self) {
        (self.still.seconds, self.rocking.seconds) = (0.0, 0.0);
    }

    /// Takes in the pose after a step of `dt`.
    pub(super) fn observe(&mut self, body: &Body, centre: Vec3, wet: bool, dt: f32) {
        // Where the forces are weak, a body that is far from rest still moves slowly.
        let gravity = body.settings.gravity.abs();
        let slowness = if wet { 0.25 } else { (gravity * 0.5).clamp(0.05, 1.0) };
        let arm = if wet { body.form.radius.max(1.0) } else { body.form.radius };
        let here = Anchor::at(body, centre);
        for (anchor, limit) in [(&mut self.still, STILL), (&mut self.rocking, ROCKING)] {
            if anchor.distance(&here, arm) < limit.metres * slowness {
                anchor.seconds += dt;
            } else {
                *anchor = here;
            }
        }
    }
}

impl Anchor {
    fn at(body: &Body, centre: Vec3) -> Self {
        Self { centre, orientation: body.state.orientation, seconds: 0.0 }
    }

    /// The furthest that a point within `arm` of the centre moves between the two poses.
    fn distance(&self, other: &Self, arm: f32) -> f32 {
        let turn = 2.0 * (other.orientation * self.orientation.conjugate()).xyz().length();
        // Rounding alone turns a body this much, which counts when it is kilometres wide.
        self.centre.distance(other.centre) + (turn - 1e-5).max(0.0) * arm
    }
}

pub(super) fn may_sleep(rigid: &RigidBody) -> bool {
    rigid.activation().time_until_sleep == 0.0
}

pub(super) fn allow_sleep(rigid: &mut RigidBody, allowed: bool) {
    rigid.activation_mut().time_until_sleep = if allowed { 0.0 } else { f32::MAX };
}
