//! Where a walker's cylinder comes nearest to a straight edge under its feet, or over its head.

use glam::{DVec3, Vec3Swizzles};

use crate::Cylinder;

const MAX_ITERATIONS: usize = 5;
/// A step of less than this share of the edge ends the search.
const SETTLED: f64 = 1e-9;

/// The distance from some point of the edge `a`, `b` to `body`, and the unit direction towards it.
/// The point is nearly always the nearest, but the caller must check that. `None` if they touch.
pub(super) fn across(a: DVec3, b: DVec3, body: &Cylinder, is_above: bool) -> Option<(f64, DVec3)> {
    let rim = body.feet + DVec3::Y * if is_above { 0.0 } else { body.height };
    let (start, edge) = (a - rim, b - a);
    let run_squared = edge.xz().length_squared();
    let uphill = if is_above { edge.y } else { -edge.y };
    let mut share = if uphill > 0.0 { 1.0 } else { 0.0 };
    if run_squared > 0.0 {
        // On the map, the edge is nearest to the axis here, and meets the rim a half chord further.
        share = -start.xz().dot(edge.xz()) / run_squared;
        let miss_squared = (start + edge * share).xz().length_squared();
        let half_chord = ((body.radius * body.radius - miss_squared).max(0.0) / run_squared).sqrt();
        if uphill != 0.0 {
            share = settle(start, edge, body.radius, share + half_chord.copysign(uphill));
        }
    }
    let point = a + edge * share.clamp(0.0, 1.0) - body.feet;
    let level = point.xz().clamp_length_max(body.radius);
    let way = DVec3::new(level.x, point.y.max(0.0).min(body.height), level.y) - point;
    // Square to the edge, what error is left does not tilt the plane into it.
    let normal = if 0.0 < share && share < 1.0 { way.reject_from(edge) } else { way };
    Some((way.length(), normal.try_normalize()?))
}

/// Newton's method for the least distance from a line to the level circle about the origin.
fn settle(start: DVec3, edge: DVec3, radius: f64, mut share: f64) -> f64 {
    for _ in 0..MAX_ITERATIONS {
        let point = start + edge * share;
        let out = point.xz().length();
        let (beyond, outwards) = (out - radius, point.xz().dot(edge.xz()) / out);
        let sideways_squared = edge.xz().length_squared() - outwards * outwards;
        let slope = point.y * edge.y + beyond * outwards;
        let bend = edge.y * edge.y + outwards * outwards + beyond.max(0.0) / out * sideways_squared;
        let step = slope / bend;
        if !step.is_finite() || step.abs() < SETTLED {
            break;
        }
        share -= step;
    }
    share
}
