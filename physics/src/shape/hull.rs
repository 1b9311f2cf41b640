//! Point sets that stand for their convex hull.
//!
//! Every query can do with the furthest point in a direction, so a hull needs no faces.

use glam::{DVec3, Vec3};

use super::ShapeError;
use crate::MAX_COORDINATE;

pub(super) const MIN_POINTS: usize = 4;
pub(super) const MAX_POINTS: usize = 256;
/// Points that span less than this share of their length in some direction count as flat.
const MIN_THICKNESS: f64 = 1e-6;

pub(super) fn check(points: &[Vec3]) -> Result<(), ShapeError> {
    if !(MIN_POINTS..=MAX_POINTS).contains(&points.len()) {
        return Err(ShapeError::PointCount(points.len()));
    }
    if let Some(index) = points.iter().position(|&point| !in_range(point)) {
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

/// Whether `point` is finite and within the world.
pub(super) fn in_range(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(MAX_COORDINATE)).all()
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
