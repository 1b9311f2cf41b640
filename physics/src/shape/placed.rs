//! One convex piece in a pose.

use glam::{DMat3, DVec2, DVec3, Vec3, Vec3Swizzles};

use super::faces::Face;
use super::{Convex, Extent, Frame, gjk, hull};
use crate::{Aabb, Cylinder};

/// Shapes that overlap by less than this, or are nearer, in metres, only touch.
pub(super) const TOUCH: f64 = 1e-6;

/// All the points within `rounding` of a core, which lies about `centre`.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub(super) core: Core<'a>,
    pub(super) rounding: f64,
    pub(super) centre: DVec3,
    pub(super) axes: DMat3,
    pub(super) upright: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Core<'a> {
    Cuboid {
        half_size: DVec3,
    },
    Cylinder {
        radius: f64,
        half_height: f64,
    },
    Hull {
        points: &'a [Vec3],
        scale: f64,
        /// Empty unless they are known, and it is not turned.
        faces: &'a [Face],
    },
    /// Its first corner is the centre, and its axes are the world's.
    Triangle {
        corners: [DVec3; 2],
        normal: DVec3,
    },
}

impl<'a> Placed<'a> {
    #[inline(always)]
    pub(super) fn new(convex: &'a Convex, frame: &Frame) -> Self {
        let rounded = |centre: Vec3, half_height: f32, radius: f32| {
            let core = Core::Cuboid { half_size: DVec3::Y * f64::from(half_height) };
            Self { rounding: f64::from(radius), ..Self::at(core, centre.as_dvec3(), frame) }
        };
        match *convex {
            Convex::Cuboid(bbox) => Self::cuboid(bbox, frame),
            Convex::Ball { centre, radius } => rounded(centre, 0.0, radius),
            Convex::Capsule { centre, radius, half_height } => rounded(centre, half_height, radius),
            Convex::Cylinder { centre, radius, half_height } => {
                let core =
                    Core::Cylinder { radius: radius.into(), half_height: half_height.into() };
                Self::at(core, centre.as_dvec3(), frame)
            }
            Convex::Hull(ref points) => {
                Self::at(Core::Hull { points, scale: 1.0, faces: &[] }, DVec3::ZERO, frame)
            }
        }
    }

    #[inline]
    pub(super) fn cuboid(bbox: Aabb, frame: &Frame) -> Self {
        let Extent { min, max } = bbox.into();
        Self::at(Core::Cuboid { half_size: (max - min) * 0.5 }, (min + max) * 0.5, frame)
    }

    pub(super) fn point(point: DVec3) -> Self {
        Self::at(Core::Cuboid { half_size: DVec3::ZERO }, point, &Frame::IDENTITY)
    }

    pub(super) fn cylinder(body: &Cylinder) -> Self {
        let half_height = body.height * 0.5;
        let core = Core::Cylinder { radius: body.radius, half_height };
        Self::at(core, body.feet + DVec3::Y * half_height, &Frame::IDENTITY)
    }

    pub(super) fn triangle(corners: [Vec3; 3], frame: &Frame) -> Self {
        let [a, b, c] = corners.map(|corner| corner.as_dvec3());
        let normal = (b - a).cross(c - a);
        let core = Core::Triangle {
            corners: [frame.axes * (b - a), frame.axes * (c - a)],
            normal: frame.axes * (normal / normal.length()),
        };
        Self { core, rounding: 0.0, centre: frame.outer(a), axes: DMat3::IDENTITY, upright: false }
    }

    #[inline]
    fn at(core: Core<'a>, centre: DVec3, frame: &Frame) -> Self {
        let Frame { axes, upright, .. } = *frame;
        Self { core, rounding: 0.0, centre: frame.outer(centre), axes, upright }
    }

    pub(super) fn extent(&self) -> Extent {
        let corner = |sign: f64| {
            let reach = DVec3::AXES.map(|axis| self.support(axis * sign).dot(axis));
            self.centre + DVec3::from(reach) + self.rounding * sign
        };
        Extent { min: corner(-1.0), max: corner(1.0) }
    }

    /// The room between it and `other` moved by `shift`, and the normal of a plane between them,
    /// towards `other`. If they overlap, the room is negative or there is no answer.
    pub(super) fn gap(&self, other: &Placed<'_>, shift: DVec3) -> Option<(f64, DVec3)> {
        self.gap_that(other, shift, None, |_, _| false)
    }

    /// As [`gap`](Self::gap), but any plane that `suffices` will do. The search starts from `guess`.
    #[inline]
    pub(super) fn gap_that(
        &self,
        other: &Placed<'_>,
        shift: DVec3,
        guess: Option<DVec3>,
        suffices: impl Fn(f64, DVec3) -> bool,
    ) -> Option<(f64, DVec3)> {
        let (offset, rounding) =
            (other.centre + shift - self.centre, self.rounding + other.rounding);
        let difference = |direction| offset + other.support(direction) - self.support(-direction);
        gjk::gap(difference, guess.unwrap_or(offset), |gap, normal| {
            suffices(gap - rounding, normal)
        })
        .map(|(gap, normal)| (gap - self.rounding - other.rounding, normal))
    }

    /// How far all of `other` lies beyond all of this along the unit `normal`.
    pub(super) fn gap_along(&self, other: &Placed<'_>, normal: DVec3) -> f64 {
        let offset = other.centre - self.centre + other.support(-normal) - self.support(normal);
        offset.dot(normal) - self.rounding - other.rounding
    }

    /// The core's furthest point along `direction`, from the centre.
    fn support(&self, direction: DVec3) -> DVec3 {
        let local = || self.axes.transpose() * direction;
        match self.core {
            Core::Cuboid { half_size } => self.axes * half_size.copysign(local()),
            Core::Cylinder { radius, half_height } => {
                let local = local();
                let rim = local.xz().normalize_or(DVec2::ZERO) * radius;
                self.axes * DVec3::new(rim.x, half_height.copysign(local.y), rim.y)
            }
            Core::Hull { points, scale, .. } => {
                let local = local();
                self.axes * (hull::furthest(points, |point| point.dot(local)) * scale)
            }
            Core::Triangle { corners: [b, c], .. } => {
                let further = if b.dot(direction) >= c.dot(direction) { b } else { c };
                if further.dot(direction) > 0.0 { further } else { DVec3::ZERO }
            }
        }
    }
}
