//! A convex hull around any cloud of points.

use demesne_domains::Vec3;
use demesne_physics::{Shape, ShapeError};

const MAX_POINTS: usize = 256;
/// Half the thickness that a flat mesh is given.
const SKIN_M: f32 = 0.01;

pub(super) fn around(points: Vec<Vec3>) -> Result<Shape, ShapeError> {
    let points = outermost(points, MAX_POINTS);
    Shape::hull(&points).or_else(|_| {
        // A small tetrahedron at each point has some thickness, whichever way the points are flat.
        let corners = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]];
        let thicken = |point| corners.map(|corner| point + Vec3::from(corner) * SKIN_M);
        let few = outermost(points, MAX_POINTS / corners.len());
        Shape::hull(&few.into_iter().flat_map(thicken).collect::<Vec<_>>())
    })
}

/// At most `most` of the points: the furthest in each of some directions, the axes first.
fn outermost(mut points: Vec<Vec3>, most: usize) -> Vec<Vec3> {
    points.sort_by_key(|point| point.to_array().map(f32::to_bits));
    points.dedup();
    if points.len() <= most {
        return points;
    }
    // Directions are spread over its own proportions, or a long thing would keep only its ends.
    let (low, high) =
        points.iter().fold((Vec3::MAX, Vec3::MIN), |(a, b), &it| (a.min(it), b.max(it)));
    let size = (high - low).max(Vec3::splat(SKIN_M));
    let mut kept = Vec::new();
    for direction in directions() {
        let reach = |point: &Vec3| point.dot(direction / size);
        let further = |best: (f32, Vec3), it: &Vec3| {
            Some((reach(it), *it)).filter(|it| it.0 > best.0).unwrap_or(best)
        };
        let (_, furthest) = points.iter().fold((f32::MIN, points[0]), further);
        if kept.len() < most && !kept.contains(&furthest) {
            kept.push(furthest);
        }
    }
    kept
}

/// The points of a lattice on cubes about the origin, the coarsest first. It takes no sines, so a
/// collider has the same bits on every machine.
fn directions() -> impl Iterator<Item = Vec3> {
    let span = || -3_i8..=3;
    let mut lattice: Vec<[i8; 3]> =
        span().flat_map(|x| span().flat_map(move |y| span().map(move |z| [x, y, z]))).collect();
    lattice.retain(|point| [2, 3].iter().all(|factor| point.iter().any(|it| it % factor != 0)));
    lattice.sort_by_key(|point| point.iter().map(|it| it * it).sum::<i8>());
    lattice.into_iter().map(|point| Vec3::from(point.map(f32::from)))
}
