//! Poses and boxes in `f64`.

use glam::{DMat3, DQuat, DVec3, DVec4, Quat, Vec3};

use crate::Aabb;

/// A pose.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub(crate) origin: DVec3,
    pub(crate) axes: DMat3,
    /// Whether it is turned about y alone.
    pub(crate) upright: bool,
}

impl Frame {
    pub(crate) const IDENTITY: Self =
        Self { origin: DVec3::ZERO, axes: DMat3::IDENTITY, upright: true };

    #[inline]
    pub(crate) fn new(pos: Vec3, orientation: Quat) -> Self {
        let axes = if orientation == Quat::IDENTITY {
            DMat3::IDENTITY
        } else {
            DMat3::from_quat(unit(orientation))
        };
        Self { origin: pos.as_dvec3(), axes, upright: orientation.x == 0.0 && orientation.z == 0.0 }
    }

    /// The pose of something that has the pose `inner` within this one.
    pub(crate) fn carrying(&self, inner: &Self) -> Self {
        Self {
            origin: self.outer(inner.origin),
            axes: self.axes * inner.axes,
            upright: self.upright && inner.upright,
        }
    }

    /// Where a point of this frame is in the world.
    #[inline]
    pub(crate) fn outer(&self, point: DVec3) -> DVec3 {
        self.origin + self.axes * point
    }

    pub(crate) fn inverse(&self) -> Self {
        let axes = self.axes.transpose();
        Self { origin: -(axes * self.origin), axes, upright: self.upright }
    }
}

/// `orientation` at unit length; no rotation if it has no length.
pub(super) fn unit(orientation: Quat) -> DQuat {
    DVec4::from(orientation.as_dquat()).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

/// A box aligned with the axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub(crate) min: DVec3,
    pub(crate) max: DVec3,
}

impl Extent {
    pub(crate) fn point(point: DVec3) -> Self {
        Self { min: point, max: point }
    }

    pub(crate) fn rounded(&self) -> Aabb {
        Aabb::new(self.min.as_vec3(), self.max.as_vec3())
    }

    pub(crate) fn grown(&self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub(crate) fn shifted(&self, shift: DVec3) -> Self {
        Self { min: self.min + shift, max: self.max + shift }
    }

    pub(crate) fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The least box around this one when it is carried by `frame`.
    pub(crate) fn placed(&self, frame: &Frame) -> Self {
        let centre = frame.outer((self.min + self.max) * 0.5);
        let half = frame.axes.abs() * ((self.max - self.min) * 0.5);
        Self { min: centre - half, max: centre + half }
    }

    pub(crate) fn distance(&self, point: DVec3) -> f64 {
        point.distance(point.max(self.min).min(self.max))
    }

    /// The first and last multiples of `motion`, negative ones too, at which it touches `other`.
    pub(crate) fn passage(&self, motion: DVec3, other: &Self) -> Option<(f64, f64)> {
        let (low, high) = (other.min - self.max, other.max - self.min);
        let (mut first, mut last) = (f64::NEG_INFINITY, f64::INFINITY);
        for axis in 0..3 {
            if motion[axis] != 0.0 {
                let (a, b) = (low[axis] / motion[axis], high[axis] / motion[axis]);
                (first, last) = (first.max(a.min(b)), last.min(a.max(b)));
            } else if low[axis] > 0.0 || high[axis] < 0.0 {
                return None;
            }
        }
        (first <= last).then_some((first, last))
    }

    /// Gives how much of `motion` takes it to another box, or a hair less; infinite if none does.
    /// A search asks that of each branch, so it has no division and no jump.
    #[inline]
    pub(crate) fn entries(&self, motion: DVec3) -> impl Fn(&Self) -> f64 + use<> {
        const HAIR: f64 = 1e-9;
        // Along an axis with no motion, any gap then takes longer than any limit.
        let rates = motion.to_array().map(|it| if it.abs() < 1e-200 { 1e200 } else { 1.0 / it });
        let Self { min, max } = self.grown(HAIR);
        let ordered = |a: f64, b: f64| if a < b { (a, b) } else { (b, a) };
        move |other| {
            let (low, high) = ((other.min - max).to_array(), (other.max - min).to_array());
            let (mut first, mut last) = (0.0, f64::MAX);
            for axis in 0..3 {
                let (near, far) = ordered(low[axis] * rates[axis], high[axis] * rates[axis]);
                (first, last) = (ordered(first, near).1, ordered(last, far).0);
            }
            if first <= last { first } else { f64::INFINITY }
        }
    }
}

impl From<Aabb> for Extent {
    fn from(bounds: Aabb) -> Self {
        Self { min: bounds.min.as_dvec3(), max: bounds.max.as_dvec3() }
    }
}
