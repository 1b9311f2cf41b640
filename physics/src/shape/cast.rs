//! Where one convex piece, moving in a line, first meets another.
//!
//! Poses are rounded to `f32`, so things put side by side overlap or part by a hair. The moving
//! piece is therefore made a hair slimmer, to pass what it only brushes, and starts a hair further
//! back, to meet what it rests on. The distance is then measured with its true size.

use glam::DVec3;

use super::hull;
use super::placed::{Core, Placed, TOUCH};

/// How much slimmer the moving piece is made, in metres, besides the rounding of its pose.
const SHAVE: f64 = 2e-5;
/// How much further back it starts, likewise.
const RUN_UP: f64 = 1e-4;
/// A path that closes on a plane by less than this in a metre runs along it.
const PARALLEL: f64 = 1e-9;
/// A ray that enters a box's planes this far outside it misses it, in metres.
const CLEAR_MISS: f64 = 1e-3;
const MAX_ADVANCES: usize = 64;

pub(super) enum Meeting {
    /// They overlap at the start.
    Inside,
    Miss,
    Hit {
        distance: f64,
        normal: DVec3,
    },
}

impl Placed<'_> {
    /// How `moving` meets it within `limit` metres along the unit `direction`.
    pub(super) fn meet(&self, moving: &Placed<'_>, direction: DVec3, limit: f64) -> Meeting {
        let (here, there) = (self.centre.abs(), moving.centre.abs());
        let rounding = f64::from(f32::EPSILON);
        let slim = moving.shaved(SHAVE + here.min(there).max_element() * rounding);
        let run_up = RUN_UP + here.max(there).dot(direction.abs()) * rounding;
        let reach = |normal: DVec3| self.gap_along(moving, normal) / -normal.dot(direction);

        // Its own faces come first: they give exact answers, and hide the seams of a mesh.
        let (mut travelled, mut plane) = (-run_up, None);
        let clear = if matches!(self.core, Core::Triangle { .. }) { -TOUCH } else { TOUCH };
        for normal in self.faces().flat_map(|normal| [normal, -normal]) {
            let (gap, closing) = (self.gap_along(&slim, normal), -normal.dot(direction));
            if closing <= PARALLEL {
                if gap + run_up * closing > clear {
                    return Meeting::Miss;
                }
            } else if gap / closing > travelled {
                (travelled, plane) = (gap / closing, Some(normal));
            }
        }

        // A ray that is not in a box where it crosses the last of its planes has already left another.
        if let (Core::Cuboid { half_size }, Some(normal)) = (self.core, plane)
            && self.rounding == 0.0
            && moving.is_point()
        {
            let entry =
                self.axes.transpose() * (moving.centre + direction * travelled - self.centre);
            let beyond = (entry.abs() - half_size).max_element();
            if beyond <= TOUCH && reach(normal) <= limit {
                return Meeting::Hit { distance: reach(normal).max(0.0), normal };
            } else if beyond > CLEAR_MISS {
                return Meeting::Miss;
            }
        }

        for _ in 0..MAX_ADVANCES {
            if plane.is_some_and(|normal| reach(normal) > limit) {
                return Meeting::Miss;
            }
            let Some((gap, normal)) = self.gap(&slim, direction * travelled) else { break };
            let closing = -normal.dot(direction);
            if gap <= if plane.is_some() { TOUCH } else { 0.0 } {
                // The cores of round pieces are still well apart, so this normal is the truest.
                if closing > PARALLEL && self.rounding + slim.rounding > 0.0 {
                    plane = plane.and(Some(normal));
                }
                break;
            }
            if closing <= PARALLEL {
                return Meeting::Miss;
            }
            (travelled, plane) = (travelled + gap / closing, Some(normal));
        }

        match plane {
            Some(normal) if reach(normal) <= limit => {
                Meeting::Hit { distance: reach(normal).max(0.0), normal }
            }
            None if self.gap(&slim, direction * run_up).is_none_or(|(gap, _)| gap <= 0.0) => {
                Meeting::Inside
            }
            _ => Meeting::Miss,
        }
    }

    fn is_point(&self) -> bool {
        self.rounding == 0.0 && matches!(self.core, Core::Cuboid { half_size: DVec3::ZERO })
    }

    /// A normal for each pair of opposite flat faces that it is known to have.
    fn faces(&self) -> impl Iterator<Item = DVec3> {
        let axes = [self.axes.y_axis, self.axes.x_axis, self.axes.z_axis];
        let (normals, count) = match self.core {
            Core::Cuboid { .. } if self.rounding == 0.0 => (axes, 3),
            Core::Cylinder { .. } => (axes, 1),
            Core::Triangle { normal, .. } => ([normal; 3], 1),
            _ => (axes, 0),
        };
        normals.into_iter().take(count)
    }

    /// The piece with up to `depth` taken off all round.
    fn shaved(&self, depth: f64) -> Self {
        let less = |length: f64| (length - depth).max(0.0);
        let mut slim = *self;
        match &mut slim.core {
            _ if self.rounding > 0.0 => slim.rounding = less(self.rounding),
            Core::Cuboid { half_size } => *half_size = half_size.map(less),
            Core::Cylinder { radius, half_height } => {
                (*radius, *half_height) = (less(*radius), less(*half_height));
            }
            Core::Hull { points, scale, .. } => {
                let sum: DVec3 = points.iter().map(|point| point.as_dvec3()).sum();
                let middle = sum / points.len() as f64;
                let corner = hull::furthest(points, |point| point.distance_squared(middle));
                let radius = corner.distance(middle);
                *scale = less(radius) / radius;
                slim.centre += self.axes * middle * (1.0 - *scale);
            }
            Core::Triangle { .. } => {}
        }
        slim
    }
}
