//! Rays against the ground.

use glam::{DVec3, Vec3, Vec3Swizzles};

use super::{Ground, Heightfield};
use crate::Impact;

/// A ray is followed from this far above the highest sample, in metres.
const HEADROOM: f64 = 1.0;

impl Ground {
    /// Where a ray first meets the ground within `max_distance` along `direction`; at 0 if it starts
    /// underground. However long the ray, it crosses each row and column of samples at most once.
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<Impact> {
        let below = self.facet(origin.xz().as_dvec2());
        let impact = if origin.y < below.height as f32 {
            Impact::new(0.0, below.normal())
        } else {
            let direction = direction.as_dvec3().try_normalize()?;
            let ray = Ray { ground: self, origin: origin.as_dvec3(), direction };
            let end = f64::from(max_distance.next_up().min(f32::MAX));
            match self {
                Self::Flat(_) => ray.meet_facet(0.0, end)?,
                Self::Terrain(terrain) => ray.march(terrain, end)?,
            }
        };
        (impact.distance <= max_distance).then_some(impact)
    }
}

struct Ray<'a> {
    ground: &'a Ground,
    origin: DVec3,
    direction: DVec3,
}

impl Ray<'_> {
    fn march(&self, terrain: &Heightfield, mut end: f64) -> Option<Impact> {
        let mut from = 0.0;
        let above = self.origin.y - f64::from(terrain.bounds().max.y) - HEADROOM;
        if self.direction.y < 0.0 {
            from = (above / -self.direction.y).max(0.0);
        } else if above > 0.0 {
            return None;
        } else if self.direction.y > 0.0 {
            end = end.min(-above / self.direction.y);
        }

        let start = terrain.to_cells(self.origin.xz());
        let rate = self.direction.xz() / f64::from(terrain.cell_size());
        let mut columns = Lines::new(start.x, rate.x, from, terrain.columns());
        let mut rows = Lines::new(start.y, rate.y, from, terrain.rows());
        while from <= end {
            let lines =
                if columns.distance() <= rows.distance() { &mut columns } else { &mut rows };
            let to = lines.distance().min(end).max(from);
            lines.next += lines.rate.signum();

            let within = start - (start + rate * ((from + to) * 0.5)).floor();
            let diagonal = (within.y - within.x) / (rate.x - rate.y);
            let impact = if from < diagonal && diagonal < to {
                self.meet_facet(from, diagonal).or_else(|| self.meet_facet(diagonal, to))
            } else {
                self.meet_facet(from, to)
            };
            if impact.is_some() || to >= end {
                return impact;
            }
            from = to;
        }
        None
    }

    /// Where it meets the ground between two distances, over which the ground is one plane.
    fn meet_facet(&self, from: f64, to: f64) -> Option<Impact> {
        let lead = (to - from).min(1.0) * 0.5;
        let facet = self.ground.facet((self.origin + self.direction * (from + lead)).xz());
        let rise = facet.gradient.dot(self.direction.xz());
        let clearance = self.origin.y + self.direction.y * from - (facet.height - rise * lead);
        let closing = rise - self.direction.y;
        // Over no length at all, the facet may be one that the ray is leaving.
        (to > from && closing > 0.0 && clearance <= closing * (to - from))
            .then(|| Impact::new(from + clearance.max(0.0) / closing, facet.normal()))
    }
}

/// The columns, or the rows, that a ray has yet to cross. All but distances are in cells.
struct Lines {
    start: f64,
    rate: f64,
    next: f64,
    last: f64,
}

impl Lines {
    fn new(start: f64, rate: f64, from: f64, count: u32) -> Self {
        let (at, last) = (start + rate * from, f64::from(count - 1));
        let next =
            if rate > 0.0 { (at.floor() + 1.0).max(0.0) } else { (at.ceil() - 1.0).min(last) };
        Self { start, rate, next, last }
    }

    fn distance(&self) -> f64 {
        if self.rate != 0.0 && (0.0..=self.last).contains(&self.next) {
            (self.next - self.start) / self.rate
        } else {
            f64::INFINITY
        }
    }
}
