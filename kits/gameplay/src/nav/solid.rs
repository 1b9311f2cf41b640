//! What a grid is baked from.

use demesne_domains::{Aabb, Vec2, Vec3};

/// A cell's centre that lies on a seam belongs to the solids on both sides.
const SEAM_M: f32 = 1e-3;

/// A convex solid.
#[derive(Clone, Debug, PartialEq)]
pub struct Solid {
    planes: Vec<(Vec3, f32)>,
    pub(super) bounds: Aabb,
}

/// A platform that carries walkers.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lift {
    /// Where it is at rest.
    pub platform: Aabb,
    /// How far it goes from there.
    pub travel: Vec3,
}

impl Lift {
    /// A platform and its travel. Do not pass the platform as a solid too.
    pub fn new(platform: Aabb, travel: Vec3) -> Self {
        Self { platform, travel }
    }
}

/// The part of a vertical line that is inside something.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) low: f32,
    pub(super) high: f32,
    /// The y of the normal at its top.
    pub(super) upwards: f32,
}

impl Solid {
    /// The points `p` within `bounds` with `normal · p <= distance` for each of `planes`. Normals
    /// have length 1.
    pub fn new(planes: Vec<(Vec3, f32)>, bounds: Aabb) -> Self {
        Self { planes, bounds }
    }

    /// A box.
    pub fn cuboid(bounds: Aabb) -> Self {
        let faces = |axis: Vec3| [(axis, axis.dot(bounds.max)), (-axis, -axis.dot(bounds.min))];
        Self::new(Vec3::AXES.into_iter().flat_map(faces).collect(), bounds)
    }

    /// Its span over `at`, once it has grown sideways by `margin`.
    pub(super) fn span(&self, at: Vec2, margin: f32) -> Option<Span> {
        let Aabb { min, max } = self.bounds;
        let mut span = Span { low: min.y, high: f32::INFINITY, upwards: 1.0 };
        for &(normal, distance) in &self.planes {
            let across = Vec2::new(normal.x, normal.z);
            let mut room = distance - across.dot(at);
            if margin > 0.0 {
                room += margin * across.length();
            }
            if normal.y > 1e-4 {
                if room / normal.y < span.high {
                    (span.high, span.upwards) = (room / normal.y, normal.y);
                }
            } else if normal.y < -1e-4 {
                span.low = span.low.max(room / normal.y);
            } else if room < -SEAM_M {
                return None;
            }
        }
        if span.high > max.y + SEAM_M {
            (span.high, span.upwards) = (max.y, 1.0);
        }
        (span.low <= span.high).then_some(span)
    }

    /// The way across the map to it from the vertical line over `at`, between two heights. `None` if
    /// it is a floor or a ceiling there, and no wall.
    pub(super) fn way_to(&self, at: Vec2, [low, high]: [f32; 2], level: f32) -> Option<Vec2> {
        let nearest = self.bounds.clamp(Vec3::new(at.x, 0.0, at.y));
        let mut way = Vec2::new(nearest.x, nearest.z) - at;
        let mut length = way.length();
        for &(normal, distance) in &self.planes {
            let across = Vec2::new(normal.x, normal.z);
            let outside = across.dot(at) + (normal.y * low).min(normal.y * high) - distance;
            if outside <= 0.0 {
                continue;
            }
            if normal.y.abs() >= level {
                return None;
            }
            if outside > length * across.length() {
                length = outside / across.length();
                way = -across.normalize_or_zero() * length;
            }
        }
        Some(way)
    }
}
