//! When a body is ready to sleep.
//!
//! Rapier puts touching bodies to sleep together, but the timer is ours: rapier's own restarts
//! whenever a collider nearby is loaded, dropped or moved.

use glam::{Quat, Vec3};
use rapier3d::prelude::RigidBody;
use serde::{Deserialize, Serialize};

use super::body::Body;

/// In seconds.
const TIME_TO_SLEEP: f32 = 0.5;
/// A body is still while no point of it strays further than this, in metres.
const TOLERANCE: f32 = 0.015;

#[derive(Serialize, Deserialize)]
pub(super) struct Rest {
    centre: Vec3,
    orientation: Quat,
    /// How long the body has stayed near that pose.
    seconds: f32,
}

impl Rest {
    pub(super) fn new(body: &Body) -> Self {
        Self { centre: body.centre(), orientation: body.state.orientation, seconds: 0.0 }
    }

    /// Whether the body has kept still since the last step.
    pub(super) fn is_calm(&self) -> bool {
        self.seconds > 0.0
    }

    pub(super) fn is_ready(&self) -> bool {
        self.seconds >= TIME_TO_SLEEP
    }

    pub(super) fn restart(&mut self) {
        self.seconds = 0.0;
    }

    /// Takes in the pose after a step of `dt`.
    pub(super) fn observe(&mut self, body: &Body, centre: Vec3, wet: bool, dt: f32) {
        // Where the forces are weak, a body that is far from rest still moves slowly.
        let gravity = body.settings.gravity.abs();
        let slowness = if wet { 0.25 } else { (gravity * 0.5).clamp(0.05, 1.0) };
        let turn = 2.0 * (body.state.orientation * self.orientation.conjugate()).xyz().length();
        // Rounding alone turns a body this much, which counts when it is kilometres wide.
        let turn = (turn - 1e-5).max(0.0);
        let arm = if wet { body.form.radius.max(1.0) } else { body.form.radius };
        let strayed = centre.distance(self.centre) + turn * arm;
        if strayed < TOLERANCE * slowness {
            self.seconds += dt;
        } else {
            *self = Self { centre, orientation: body.state.orientation, seconds: 0.0 };
        }
    }
}

pub(super) fn may_sleep(rigid: &RigidBody) -> bool {
    rigid.activation().time_until_sleep == 0.0
}

pub(super) fn allow_sleep(rigid: &mut RigidBody, allowed: bool) {
    rigid.activation_mut().time_until_sleep = if allowed { 0.0 } else { f32::MAX };
}
