//! The last word on where a body may be after a step.

use glam::{Vec3, Vec3Swizzles};
use rapier3d::prelude::{ColliderHandle, ColliderSet, Ray};

use super::body::{Body, BodyState};
use super::ground::Patches;
use crate::{Aabb, Ground};

/// A body deeper in the ground than this, in metres, is lifted.
const MAX_DEPTH: f32 = 0.03;
/// It is left this deep, so that the next step finds the contact and bounces or stops it.
const LIFTED_DEPTH: f32 = 0.002;
/// Below this speed, in m/s, a body at the world's edge is held rather than sliding along it.
const HELD_SPEED: f32 = 0.5;

/// Cuts short a move from `start` that left the box where rapier knew the obstacles. Only a body
/// that is hit hard does so, and it keeps its speed for the next step.
#[inline]
pub(super) fn to_surveyed(body: &mut Body, start: Vec3, surveyed: &Aabb) {
    let (room, end) = (surveyed.grown(-body.form.radius), body.centre());
    if room.contains(end) {
        return;
    }
    let motion = end - start;
    let excess = (end - room.clamp(end)).abs() / motion.abs().max(Vec3::splat(1e-6));
    body.state.pos -= motion * excess.max_element().min(1.0);
}

/// Stops the body's core short of any static that it would enter. Rapier's sweep misses a small
/// body that starts a step touching a thin floor.
#[inline]
pub(super) fn out_of_statics(
    body: &mut Body,
    before: &BodyState,
    statics: &[(ColliderHandle, Aabb)],
    colliders: &ColliderSet,
) {
    if statics.is_empty() {
        return;
    }
    let (start, end) = (before.pose() * body.form.core, body.core());
    let (path, ray) = (Aabb::new(start.min(end), start.max(end)), Ray::new(start, end - start));
    let hit = statics
        .iter()
        .filter(|(_, bounds)| bounds.intersects(&path) && start != end)
        .filter_map(|&(handle, _)| colliders.get(handle))
        .filter_map(|solid| {
            solid.shape().cast_ray_and_get_normal(solid.position(), &ray, 1.0, true)
        })
        // A core that starts inside is on its way out.
        .filter(|hit| hit.time_of_impact > 0.0 && hit.normal.is_finite())
        .min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact));
    let Some(hit) = hit else { return };
    let closing = hit.normal.dot(ray.dir);
    let room = 0.5 * body.form.half_size.min_element() / closing.abs().max(1e-9);
    body.state.pos -= ray.dir * (1.0 - (hit.time_of_impact - room).max(0.0));
    stop_along(&mut body.state, hit.normal.normalize_or_zero() * -closing.signum());
}

#[inline]
pub(super) fn above_ground(body: &mut Body, ground: &Ground, patches: &Patches, level: u8) {
    let core = body.core();
    let facet = patches.facet(ground, level, core);
    let clearance = core.y - facet.height as f32;
    if clearance > 2.0 * body.form.radius * (1.0 + facet.gradient.abs().element_sum() as f32) {
        return;
    }
    let normal = facet.normal().as_vec3();
    let lowest = body.form.solid.furthest(&body.state.pose(), -normal);
    let under = patches.facet(ground, level, lowest);
    let depth = under.height as f32 - lowest.y;
    let state = &mut body.state;
    if clearance < 0.0 {
        state.pos.y += (depth - LIFTED_DEPTH).max(-clearance);
        // The surface between a narrow body and the sky may be too small for a contact to find.
        if under.gradient != facet.gradient {
            stop_along(state, normal);
        }
    } else if depth > MAX_DEPTH {
        // Along the normal, or a corner in a cliff would take the body to the top.
        let normal = under.normal().as_vec3();
        let depth = depth * normal.y;
        if depth > MAX_DEPTH {
            let out = normal * (depth - LIFTED_DEPTH);
            let buried = out.xz().length() > body.form.radius;
            state.pos += if buried { Vec3::Y * (depth / normal.y) } else { out };
        }
    }
}

#[inline]
pub(super) fn to_bounds(state: &mut BodyState, before: &BodyState, bounds: &Aabb) {
    if bounds.contains(state.pos) {
        return;
    }
    let inside = bounds.clamp(state.pos);
    let outwards = (state.pos - inside) * state.velocity;
    state.velocity = Vec3::select(outwards.cmpgt(Vec3::ZERO), Vec3::ZERO, state.velocity);
    (state.pos, state.spin) = (inside, Vec3::ZERO);
    // On a slope it would otherwise creep a little each step, and never sleep.
    if state.velocity.length() < HELD_SPEED {
        state.pos = bounds.clamp(before.pos.with_y(state.pos.y));
        (state.orientation, state.velocity) = (before.orientation, state.velocity * Vec3::Y);
    }
}

/// Takes away the motion into a surface that faces along `normal`.
fn stop_along(state: &mut BodyState, normal: Vec3) {
    state.velocity -= normal * state.velocity.dot(normal).min(0.0);
}
