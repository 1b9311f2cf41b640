//! Seas and pools.

use glam::DVec3;

use crate::{Bounds, Color};

/// A body of water with a level surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Water {
    /// Its colour where it is too deep to see through.
    pub color: Color,
    /// About how far one sees through it, in metres.
    pub clarity: f32,
    /// How choppy it is: 0 is a mirror, and 1 a lake in a breeze.
    pub waves: f32,
    min: DVec3,
    max: DVec3,
}

impl Water {
    /// Endless water up to the height `level`.
    pub fn sea(level: f64) -> Self {
        Self::between(DVec3::NEG_INFINITY, DVec3::INFINITY.with_y(level))
    }

    /// Water that fills the box between two opposite corners.
    pub fn pool(a: impl Into<DVec3>, b: impl Into<DVec3>) -> Self {
        let (a, b) = (a.into(), b.into());
        Self::between(a.min(b), a.max(b))
    }

    fn between(min: DVec3, max: DVec3) -> Self {
        Self { color: Color::hex(0x0d5a73), clarity: 7.0, waves: 1.0, min, max }
    }

    pub(crate) fn is_sea(&self) -> bool {
        self.min.x.is_infinite()
    }

    pub(crate) fn contains(&self, point: DVec3) -> bool {
        self.min.cmple(point).all() && point.cmplt(self.max).all()
    }

    /// Its extent about the eye, cut off at `reach`.
    pub(crate) fn relative_to(&self, eye: DVec3, reach: f32) -> Bounds {
        let reach = DVec3::splat(reach.into());
        let [min, max] = [self.min, self.max].map(|at| (at - eye).clamp(-reach, reach).as_vec3());
        Bounds { min, max }
    }
}
