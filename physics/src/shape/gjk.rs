//! The distance from the origin to a convex set, by the Gilbert-Johnson-Keerthi method.
//!
//! It works in `f64` because a millimetre beside a solid kilometres long is beyond an `f32`.

use glam::DVec3;

const MAX_ITERATIONS: usize = 48;
/// The search ends when the distance is known to within this many metres.
const TOLERANCE: f64 = 1e-9;

/// The widest gap found between the origin and the set, and the unit direction from the origin
/// across it; `None` if they touch.
///
/// `support` gives the set's furthest point along a direction, and `towards` roughly points at the
/// set. The gap is to a supporting plane, so it is never too large, however the search ends.
/// It ends early with one that `suffices`.
pub(super) fn gap(
    support: impl Fn(DVec3) -> DVec3,
    towards: DVec3,
    suffices: impl Fn(f64, DVec3) -> bool,
) -> Option<(f64, DVec3)> {
    let mut nearest = Nearest::corner(support(-towards));
    let mut best = (0.0, DVec3::ZERO);
    for _ in 0..MAX_ITERATIONS {
        let distance = nearest.point.length();
        if distance <= TOLERANCE {
            break;
        }
        let direction = nearest.point / distance;
        let corner = support(-direction);
        let gap = corner.dot(direction);
        if gap > best.0 {
            best = (gap, direction);
            if suffices(gap, direction) {
                break;
            }
        }
        if distance - best.0 <= TOLERANCE || nearest.corners[..nearest.count].contains(&corner) {
            break;
        }
        nearest = match (nearest.count, nearest.corners) {
            (1, [a, ..]) => on_segment(corner, a),
            (2, [a, b, _]) => on_triangle(corner, a, b),
            (_, [a, b, c]) if encloses_origin(corner, a, b, c) => break,
            (_, [a, b, c]) => on_triangle(corner, a, b)
                .or_nearer(on_triangle(corner, b, c))
                .or_nearer(on_triangle(corner, c, a)),
        };
    }
    (best.0 > 0.0).then_some(best)
}

/// A simplex's nearest point to the origin, and the corners of the feature that it lies on.
#[derive(Clone, Copy)]
struct Nearest {
    point: DVec3,
    corners: [DVec3; 3],
    count: usize,
}

impl Nearest {
    fn corner(point: DVec3) -> Self {
        Self { point, corners: [point; 3], count: 1 }
    }

    fn or_nearer(self, other: Self) -> Self {
        if other.point.length_squared() < self.point.length_squared() { other } else { self }
    }
}

/// The newest corner was chosen to improve on the rest, so here and in [`on_triangle`] only the
/// features that include it are tried.
fn on_segment(newest: DVec3, other: DVec3) -> Nearest {
    let edge = other - newest;
    let (along, length_squared) = (-newest.dot(edge), edge.length_squared());
    if along <= 0.0 {
        return Nearest::corner(newest);
    }
    if along >= length_squared {
        return Nearest::corner(other);
    }
    // Cross products keep the result square to a long edge, where a subtraction would not.
    let point = edge.cross(newest.cross(edge)) / length_squared;
    Nearest { point, corners: [newest, other, other], count: 2 }
}

fn on_triangle(newest: DVec3, b: DVec3, c: DVec3) -> Nearest {
    let normal = (b - newest).cross(c - newest);
    let inside = |from: DVec3, to: DVec3| from.cross(to - from).dot(normal) > 0.0;
    if inside(newest, b) && inside(b, c) && inside(c, newest) {
        let point = normal * (newest.dot(normal) / normal.length_squared());
        return Nearest { point, corners: [newest, b, c], count: 3 };
    }
    on_segment(newest, b).or_nearer(on_segment(newest, c))
}

fn encloses_origin(newest: DVec3, a: DVec3, b: DVec3, c: DVec3) -> bool {
    let (a, b, c) = (a - newest, b - newest, c - newest);
    let volume = a.cross(b).dot(c);
    [(a, b), (b, c), (c, a)].iter().all(|(u, v)| u.cross(*v).dot(newest) * volume < 0.0)
}
