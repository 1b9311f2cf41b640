//! Where a box touches smooth terrain.
//!
//! Parry runs a full test of separating axes for each triangle, and rapier then merges the results
//! whose normals agree. Where all the triangles agree, that one result can be had directly: clip the
//! box's lowest face to each triangle on the map, and measure how far above it the pieces are.

use glam::{Vec3, Vec3Swizzles};
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::prelude::{Cuboid, TriMesh, Triangle};
use smallvec::SmallVec;

/// The cosine of the angle, 5 degrees, within which rapier merges normals.
const AGREEMENT: f32 = 0.996;
/// The least y of the normal. The map is a poor view of a steeper face.
const LEAST_UPWARDS: f32 = 0.7;
/// Gaps that differ by less than this, in metres, are alike, and the outer point is the better
/// support. Rounding would otherwise choose for a box that lies flat.
const SLACK: f32 = 0.001;

/// In the frame of the terrain.
pub(super) struct Footing {
    pub(super) normal: Vec3,
    pub(super) supports: SmallVec<[Support; 4]>,
}

#[derive(Clone, Copy)]
pub(super) struct Support {
    /// On the box.
    pub(super) point: Vec3,
    /// From the terrain, and negative inside it.
    pub(super) gap: f32,
}

/// Three cuts leave a quadrilateral with seven corners at most.
type Polygon = SmallVec<[Vec3; 8]>;

impl Footing {
    /// Up to four points of `cuboid` within `range` of `terrain`, or `None` if the terrain there is
    /// creased or steep.
    pub(super) fn find(
        terrain: &TriMesh,
        cuboid: &Cuboid,
        pose: &Pose,
        range: f32,
    ) -> Option<Self> {
        let region = cuboid.aabb(pose).loosened(range);
        let mut facets = SmallVec::<[(Triangle, Vec3); 24]>::new();
        let mut sum = Vec3::ZERO;
        for index in terrain.bvh().intersect_aabb(&region) {
            let triangle = terrain.triangle(index);
            let normal = triangle.scaled_normal().try_normalize()?;
            facets.push((triangle, normal));
            sum += normal;
        }
        let normal = sum.normalize_or(Vec3::Y);
        if normal.y < LEAST_UPWARDS || facets.iter().any(|(_, own)| own.dot(normal) < AGREEMENT) {
            return None;
        }

        // Its other faces rise at 35 degrees or more, so they cannot touch first.
        let face = cuboid.support_face(pose.rotation.inverse() * -normal).vertices;
        let face = face.map(|corner| pose * corner);
        let mut near = SmallVec::<[Support; 64]>::new();
        for (triangle, normal) in &facets {
            let support = |point: Vec3| Support { point, gap: (point - triangle.a).dot(*normal) };
            if face.iter().any(|&corner| support(corner).gap <= range) {
                let piece = over(triangle, &face);
                near.extend(piece.into_iter().map(support).filter(|it| it.gap <= range));
            }
        }
        Some(Self { normal, supports: choose(&near, &face, normal) })
    }
}

/// The part of `face` that is straight above or below `triangle`.
fn over(triangle: &Triangle, face: &[Vec3; 4]) -> Polygon {
    let mut polygon = Polygon::from_slice(face);
    let Triangle { a, b, c } = *triangle;
    for (start, end) in [(a, b), (b, c), (c, a)] {
        let inwards = |point: Vec3| (point - start).xz().perp_dot((end - start).xz());
        let Some(&last) = polygon.last() else { break };
        let (mut kept, mut from) = (Polygon::new(), (last, inwards(last)));
        for &corner in &polygon {
            let to = (corner, inwards(corner));
            if (from.1 < 0.0) != (to.1 < 0.0) {
                kept.push(from.0.lerp(to.0, from.1 / (from.1 - to.1)));
            }
            if to.1 >= 0.0 {
                kept.push(corner);
            }
            from = to;
        }
        polygon = kept;
    }
    polygon
}

/// The deepest of `near`, the next that the box would tip onto, and the next on each side of those
/// two. The widest spread would leave out a hump in between, and the box would rock on it for ever.
fn choose(near: &[Support], face: &[Vec3; 4], normal: Vec3) -> SmallVec<[Support; 4]> {
    let middle = face[0].midpoint(face[2]);
    let bias = SLACK / face[0].distance_squared(middle);
    let mut chosen = SmallVec::new();
    let depth = |it: &Support| bias * it.point.distance_squared(middle) - it.gap;
    let Some(first) = best(near, f32::MIN, depth) else { return chosen };
    chosen.push(first);

    // The less the box must turn about a pivot to bring a point down, the higher that scores.
    let readiness =
        |arm: f32, rise: f32| if arm > SLACK { arm / (rise.max(0.0) + SLACK) } else { 0.0 };
    let next = best(near, 0.0, |it| readiness(it.point.distance(first.point), it.gap - first.gap));
    let Some(second) = next else { return chosen };
    chosen.push(second);

    let edge = second.point - first.point;
    let (across, slope) = (
        edge.cross(normal).normalize_or_zero(),
        edge * (second.gap - first.gap) / edge.length_squared(),
    );
    for side in [across, -across] {
        chosen.extend(best(near, 0.0, |it| {
            let offset = it.point - first.point;
            readiness(offset.dot(side), it.gap - first.gap - offset.dot(slope))
        }));
    }
    chosen
}

/// The first with the highest score, if that is above `least`.
fn best(supports: &[Support], least: f32, score: impl Fn(&Support) -> f32) -> Option<Support> {
    let scored = supports.iter().map(|support| (score(support), Some(support)));
    scored.fold((least, None), |best, next| if next.0 > best.0 { next } else { best }).1.copied()
}
