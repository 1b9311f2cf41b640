//! What the mover asks of a world.
//!
//! Queries are in `f64`: far from the origin, an `f32` cannot hold the gaps that they deal in.

use std::ops::ControlFlow;

use glam::{DVec3, Vec3};

use crate::{Aabb, Ground, MAX_COORDINATE};

/// The gap that a walker keeps from solids, in metres. Rounding its position cannot close it.
pub const SKIN: f64 = 0.006;

/// A motion that closes on a surface by no more than this many metres runs along it.
pub(crate) const SLACK: f64 = 1e-4;

/// A world as one walker sees it, for [`step_mover`](crate::step_mover).
///
/// Only the two queries about solids are required. A world of convex pieces (blocks, brushes) can
/// answer them with [`Shape::sweep`](crate::Shape::sweep) and
/// [`Shape::contact`](crate::Shape::contact). Answers must not depend on the order in which the
/// world was built.
pub trait Collision {
    /// The first solid that stops `body` as it moves by `motion`, leaving a gap of [`SKIN`].
    ///
    /// Solids that it overlaps at the start, moves away from or only grazes do not stop it.
    fn sweep(&self, body: &Cylinder, motion: DVec3) -> Option<Hit>;

    /// The closest solid within [`SKIN`] of `body`. Any overlap is closer than any gap.
    fn contact(&self, body: &Cylinder) -> Option<Contact>;

    /// The ground, if the world has one beside its solids. It bears the middle of the feet.
    fn ground(&self) -> Option<&Ground> {
        None
    }

    /// The y of the surface of the water that holds `point`, if any does.
    fn water_surface(&self, point: Vec3) -> Option<f32> {
        let _ = point;
        None
    }

    /// The box that the walker's origin stays in.
    fn bounds(&self) -> Aabb {
        Aabb::new(Vec3::splat(-MAX_COORDINATE), Vec3::splat(MAX_COORDINATE))
    }

    /// Visits the other solid walkers in `region`, as they stood at the start of the tick, until
    /// `visit` breaks.
    fn visit_walkers(&self, region: Aabb, visit: impl FnMut(&Cylinder) -> ControlFlow<()>) {
        let _ = (region, visit);
    }

    /// The walker's id, which picks its way out when others stand exactly where it does.
    fn walker_id(&self) -> u64 {
        0
    }
}

/// A walker's body at one place: an upright cylinder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cylinder {
    /// The centre of its base.
    pub feet: DVec3,
    /// Its radius.
    pub radius: f64,
    /// Its height.
    pub height: f64,
}

impl Cylinder {
    /// A box around every solid that can matter as it moves by `motion`.
    #[inline(always)]
    pub(crate) fn swept_bounds(&self, motion: DVec3) -> Aabb {
        let end = self.feet + motion;
        let margin = 2.0 * SKIN;
        let side = self.radius + margin;
        Aabb::new(
            (self.feet.min(end) - DVec3::new(side, margin, side)).as_vec3(),
            (self.feet.max(end) + DVec3::new(side, self.height + margin, side)).as_vec3(),
        )
    }

    #[inline]
    pub(crate) fn at(&self, feet: DVec3) -> Self {
        Self { feet, ..*self }
    }
}

/// Where a sweep stops.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// How much of the motion is free, from 0 to 1.
    pub fraction: f64,
    /// The unit normal of the obstacle, towards the body.
    pub normal: DVec3,
}

impl Hit {
    /// A stop after `fraction` of the motion, at a surface that faces along `normal`.
    #[inline]
    pub fn new(fraction: f64, normal: DVec3) -> Self {
        Self { fraction, normal }
    }

    /// The earlier of two hits; `first` in a tie.
    #[inline]
    pub fn earlier(first: Option<Hit>, second: Option<Hit>) -> Option<Hit> {
        match (first, second) {
            (Some(a), Some(b)) if b.fraction < a.fraction => second,
            _ => first.or(second),
        }
    }
}

/// How a body lies against a solid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Contact {
    /// They overlap.
    Overlap,
    /// They touch or are apart.
    Apart {
        /// The room between them along `normal`, in metres.
        gap: f64,
        /// The unit normal of a plane between them, towards the body.
        normal: DVec3,
    },
}

impl Contact {
    /// The closer of two contacts; `first` in a tie.
    #[inline]
    pub fn closer(first: Option<Contact>, second: Option<Contact>) -> Option<Contact> {
        match (first, second) {
            (Some(a), Some(b)) if b.gap() < a.gap() => second,
            _ => first.or(second),
        }
    }

    pub(crate) fn gap(&self) -> f64 {
        match *self {
            Self::Overlap => f64::NEG_INFINITY,
            Self::Apart { gap, .. } => gap,
        }
    }
}
