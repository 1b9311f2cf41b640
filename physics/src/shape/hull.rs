//! Point sets that stand for their convex hull.
//!
//! Every query asks only for the furthest point in a direction, so no faces are ever built.

use glam::{DVec3, Vec3};

use crate::MAX_COORDINATE;

const MIN_POINTS: usize = 4;
const MAX_POINTS: usize = 256;
/// Points that span less than this share of their length in some direction count as flat.
const MIN_THICKNESS: f64 = 1e-6;

/// Why points do not make a [`Shape`](crate::Shape).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ShapeError {
    /// There are too few or too many points.
    #[error("a hull has {MIN_POINTS} to {MAX_POINTS} points, not {0}")]
    PointCount(usize),
    /// The point with this index is not finite or lies beyond [`MAX_COORDINATE`].
    #[error("point {0} of the hull must be finite and within {MAX_COORDINATE} m of zero")]
    PointOutOfRange(usize),
    /// The points enclose no volume.
    #[error("the points of the hull lie in one plane; a hull needs some thickness")]
    Flat,
}

pub(super) fn check(points: &[Vec3]) -> Result<(), ShapeError> {
    if !(MIN_POINTS..=MAX_POINTS).contains(&points.len()) {
        return Err(ShapeError::PointCount(points.len()));
    }
    let in_range = |point: &Vec3| point.abs().cmple(Vec3::splat(MAX_COORDINATE)).all();
    if let Some(index) = points.iter().position(|point| !in_range(point)) {
        return Err(ShapeError::PointOutOfRange(index));
    }
    // Grow a large tetrahedron a corner at a time, and see how tall it gets.
    let first = points[0].as_dvec3();
    let edge = furthest(points, |point| point.distance_squared(first)) - first;
    let side = furthest(points, |point| (point - first).cross(edge).length_squared()) - first;
    let normal = edge.cross(side).normalize_or_zero();
    let height = |point: DVec3| (point - first).dot(normal).abs();
    if height(furthest(points, height)) > edge.length() * MIN_THICKNESS {
        Ok(())
    } else {
        Err(ShapeError::Flat)
    }
}

/// The first of the points with the greatest `measure`.
pub(super) fn furthest(points: &[Vec3], measure: impl Fn(DVec3) -> f64) -> DVec3 {
    let mut best = (f64::NEG_INFINITY, DVec3::ZERO);
    for point in points.iter().map(|point| point.as_dvec3()) {
        let value = measure(point);
        if value > best.0 {
            best = (value, point);
        }
    }
    best.1
}
