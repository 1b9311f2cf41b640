//! Ground that has one height at every place.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

use crate::collision::{Hit, SLACK};
use crate::{Heightfield, math};

/// The ground of a physical domain. It has a height everywhere.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Ground {
    /// Level ground at this height.
    Flat(f32),
    /// A heightfield. Beyond its edges, the nearest edge's height carries on.
    Terrain(Arc<Heightfield>),
}

/// The ground at one place.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// Its y.
    pub height: f32,
    /// The upward unit normal of its triangle.
    pub normal: Vec3,
}

impl Surface {
    /// The ground at `height`, with this unit normal.
    pub fn new(height: f32, normal: Vec3) -> Self {
        Self { height, normal }
    }

    /// The angle from level, in radians.
    pub fn slope(&self) -> f32 {
        math::atan2(self.normal.xz().length(), self.normal.y)
    }
}

impl Ground {
    /// Its heightfield, unless it is flat.
    pub fn terrain(&self) -> Option<&Heightfield> {
        match self {
            Self::Flat(_) => None,
            Self::Terrain(terrain) => Some(terrain),
        }
    }

    /// The height and normal at `x`, `z`.
    pub fn surface(&self, x: f32, z: f32) -> Surface {
        self.facet(Vec2::new(x, z).as_dvec2()).surface()
    }

    /// The height at `x`, `z`.
    pub fn height(&self, x: f32, z: f32) -> f32 {
        self.facet(Vec2::new(x, z).as_dvec2()).height as f32
    }

    /// Where a point that moves from `start` by `motion` first goes underground. It visits every
    /// triangle on the way, so no ridge is too thin to be hit.
    #[inline]
    pub(crate) fn trace(&self, start: DVec3, motion: DVec3) -> Option<Hit> {
        let mut from = 0.0;
        while from < 1.0 {
            let to = match self {
                Self::Terrain(terrain) if motion.xz() != DVec2::ZERO => {
                    terrain.next_edge(start.xz(), motion.xz(), from)
                }
                _ => 1.0,
            };
            let middle = (from + to) * 0.5;
            let point = start + motion * middle;
            let facet = self.facet(point.xz());
            let clearance = point.y - facet.height;
            let closing = facet.gradient.dot(motion.xz()) - motion.y;
            if closing > SLACK && clearance < closing * (to - middle) {
                return Some(Hit::new((middle + clearance / closing).max(from), facet.normal()));
            }
            from = to;
        }
        None
    }

    #[inline]
    pub(crate) fn facet(&self, place: DVec2) -> Facet {
        match self {
            Self::Flat(height) => Facet { height: f64::from(*height), gradient: DVec2::ZERO },
            Self::Terrain(terrain) => terrain.facet(place),
        }
    }
}

/// The plane of the ground at one place.
pub(crate) struct Facet {
    pub(crate) height: f64,
    /// The rise for a metre along x, and along z.
    pub(crate) gradient: DVec2,
}

impl Facet {
    pub(crate) fn surface(&self) -> Surface {
        // Adding zero turns -0.0 into 0.0.
        Surface { height: self.height as f32, normal: self.normal().as_vec3() + 0.0 }
    }

    #[inline]
    pub(crate) fn normal(&self) -> DVec3 {
        DVec3::new(-self.gradient.x, 1.0, -self.gradient.y).normalize()
    }
}
