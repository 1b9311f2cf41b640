//! Buoyancy and drag.
//!
//! A floating body is held upright by a torque of its own, not by the shape of its hull: a real
//! cube at half the density of water would lie on an edge, and nobody could stand on it.

use glam::Vec3;
use rapier3d::prelude::RigidBody;

use super::body::Body;
use crate::Scene;

/// The rate at which a submerged body loses speed, per second.
const DRAG: f32 = 4.0;
const SPIN_DRAG: f32 = 8.0;
/// The share of its weight that water bears for a body that sinks.
const SINKING_LIFT: f32 = 0.5;
/// Twice its weight when submerged, so that a floating body rests half under.
const FLOATING_LIFT: f32 = 2.0;

/// The share of the body's height that is under water, if any is.
pub(super) fn immersion(scene: &Scene, body: &Body, centre: Vec3, dt: f32) -> Option<f32> {
    let pose = body.state.pose();
    let end = |direction: Vec3| body.form.solid.furthest(&pose, direction).y;
    let (bottom, top) = (end(Vec3::NEG_Y), end(Vec3::Y));
    let middle = (bottom + top) * 0.5;
    let height = spring_height(top - bottom, body.settings.gravity.abs(), dt);
    let water = scene
        .water_at(centre.with_y(middle))
        .or_else(|| scene.water_at(centre.with_y(middle - height * 0.5)))?;
    // Looking ahead damps the bobbing.
    let ahead = middle + body.state.velocity.y * 3.0 * dt;
    Some((0.5 + (water.surface - ahead) / height).clamp(0.0, 1.0))
}

/// Sets the forces on a body for one step, with 0 `immersion` for a dry one.
pub(super) fn apply(rigid: &mut RigidBody, body: &Body, immersion: f32, dt: f32) {
    let Body { form, settings, state } = body;
    let lift = if settings.floats { FLOATING_LIFT } else { SINKING_LIFT };
    rigid.set_gravity_scale(settings.gravity * (1.0 - lift * immersion), false);
    rigid.set_linear_damping(DRAG * immersion);
    rigid.set_angular_damping(form.rolling_drag() + SPIN_DRAG * immersion);
    if !settings.floats {
        return;
    }
    let up = state.orientation * Vec3::Y;
    let tilt = if form.is_log {
        // Exactly on end, it needs a side to fall to.
        Vec3::Y.cross(up).normalize_or(Vec3::X) * up.y
    } else if up.y < 0.0 {
        up.cross(Vec3::Y).normalize_or(Vec3::X)
    } else {
        up.cross(Vec3::Y)
    };
    // As stiff as its bobbing, which is true of a raft. But never more than its weight can resist,
    // or a beached boat would stand up.
    let (gravity, depth) = (settings.gravity.abs(), form.half_size.y.min(form.half_size.x) * 2.0);
    let stiffness = FLOATING_LIFT * gravity / spring_height(depth, gravity, dt);
    let righting = (tilt * stiffness).clamp_length_max(gravity / form.radius);
    let kick = righting * ((2.0 * immersion).min(1.0) * dt);
    rigid.set_angvel(rigid.angvel() + kick, false);
}

/// Buoyancy is a spring, which on a thin body would be too stiff for the step.
fn spring_height(height: f32, gravity: f32, dt: f32) -> f32 {
    height.max(8.0 * gravity * dt * dt)
}
