//! Where in the world each texel takes its light from.

use demesne_domains::{Random, Vec2, Vec3};
use glam::{DVec2, DVec3, UVec2};

use super::tracer::Tracer;
use crate::Scenery;
use crate::convex::edges;
use crate::scenery::{Chart, Patch, Source, smooth_normal};

/// How far a site is from its own face, and from the edges of its patch, in metres.
const CLEARANCE_M: f64 = 0.01;

#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) point: Vec3,
    pub(super) normal: Vec3,
}

impl Site {
    /// That of a place in a chart, or `None` if it is buried.
    ///
    /// A place off the patch counts as itself only if nothing stands between the two. So light
    /// neither leaks through a wall, nor jumps at an open edge.
    pub(super) fn at(
        scenery: &Scenery,
        tracer: &Tracer,
        (patch, chart): (&Patch, &Chart),
        local: DVec2,
    ) -> Option<Self> {
        let exact = chart.point(local, &patch.plane);
        if let (Source::Ground(..), Some(land)) = (&patch.source, &scenery.land) {
            let Vec3 { x, z, .. } = land.bounds().clamp(exact.as_vec3());
            let point = Vec3::new(x, land.height(x, z)? + 3.0 * CLEARANCE_M as f32, z);
            let site = Self { point, normal: smooth_normal(land, Vec2::new(x, z)) };
            return (!tracer.is_buried(point)).then_some(site);
        }
        let lifted = |point: DVec3| (point + patch.plane.normal * CLEARANCE_M).as_vec3();
        let (inner, exact) = (lifted(within(patch, exact)), lifted(exact));
        let point = if tracer.is_clear_between(inner, exact) { exact } else { inner };
        (!tracer.is_buried(point)).then_some(Self { point, normal: patch.plane.normal.as_vec3() })
    }
}

/// The random numbers of a texel in one pass. They go by its place in the world, so two patches
/// that share a texel agree on it.
pub(super) fn stream(patch: &Patch, chart: &Chart, texel: UVec2, pass: u32) -> Random {
    let place = chart.first + texel.as_ivec2();
    let plane = (patch.plane.normal.extend(patch.plane.offset) * 256.0).round().as_ivec4();
    let words = [place.x, place.y, plane.x, plane.y, plane.z, plane.w, pass as i32];
    Random::new(words.iter().fold(0, |seed, &word| Random::new(seed ^ word as u64).bits()))
}

/// Whether a point in its plane is on the patch, or all but.
pub(super) fn holds(patch: &Patch, point: DVec3) -> bool {
    edges(&patch.corners).all(|(from, to)| {
        let inward = patch.plane.normal.cross(to - from);
        let depth = inward.dot(point - from);
        depth >= 0.0 || depth * depth <= CLEARANCE_M * CLEARANCE_M * inward.length_squared()
    })
}

/// A point of the patch that is near `point`, and clear of its edges.
fn within(patch: &Patch, mut point: DVec3) -> DVec3 {
    for _ in 0..8 {
        let before = point;
        for (from, to) in edges(&patch.corners) {
            let inward = patch.plane.normal.cross(to - from).normalize_or_zero();
            point += inward * (CLEARANCE_M - inward.dot(point - from)).max(0.0);
        }
        if point.abs_diff_eq(before, 1e-4) {
            break;
        }
    }
    let is_inside =
        |(from, to): (DVec3, DVec3)| patch.plane.normal.cross(to - from).dot(point - from) >= 0.0;
    if edges(&patch.corners).all(is_inside) {
        return point;
    }
    // It is a sliver, or this is its sharp corner.
    let middle = patch.corners.iter().sum::<DVec3>() / patch.corners.len() as f64;
    let nearest = edges(&patch.corners).map(|(from, to)| {
        from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0))
    });
    let nearest = nearest.min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)));
    nearest.map_or(middle, |it| it.move_towards(middle, 5.0 * CLEARANCE_M))
}
