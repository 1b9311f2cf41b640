//! The definition of range. Every other file judges pairs through these functions.

use glam::Vec3;

/// Widens every bound that chooses candidates, in metres.
///
/// No two points are more than 114 km apart. There, a computed distance is out by under 2 cm, and
/// no bound rests on more than two such distances and a few roundings of 4 mm.
pub(super) const SLACK: f32 = 0.0625;

/// The place of what does not exist. It fails every comparison, so it is outside everything.
pub(super) const NOWHERE: Vec3 = Vec3::NAN;

/// Where an observer stands in relation to a target's sphere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Band {
    /// No further than the radius: the target appears.
    Inside,
    /// Beyond the radius by no more than the [`margin`]: sight stays as it was.
    Margin,
    /// Beyond the margin: the target disappears.
    Outside,
}

/// The band of `observer` in the sphere of `radius` about `target`.
///
/// This is the definition, rounding included: the broadphase agrees with it bit for bit.
#[inline]
pub fn band(observer: Vec3, target: Vec3, radius: f32) -> Band {
    let sphere = Sphere { centre: target, radius };
    if sphere.contains(observer) {
        Band::Inside
    } else if sphere.reaches(observer) {
        Band::Margin
    } else {
        Band::Outside
    }
}

/// How far beyond `radius` a seen target stays in sight: 5% of it, and at least 1 m.
#[inline]
pub fn margin(radius: f32) -> f32 {
    let share = radius * 0.05;
    // One instruction, where `f32::max` spends several on NaN.
    if share > 1.0 { share } else { 1.0 }
}

/// A centre and a radius: as a rule, the range from which a target is seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sphere {
    pub(super) centre: Vec3,
    pub(super) radius: f32,
}

impl Sphere {
    /// A sphere that every observer is outside.
    pub(super) const ABSENT: Self = Self::point(NOWHERE);

    pub(super) const fn point(centre: Vec3) -> Self {
        Self { centre, radius: 0.0 }
    }

    /// Whether `point` is [`Band::Inside`].
    #[inline(always)]
    pub(super) fn contains(self, point: Vec3) -> bool {
        within(point, self.centre, self.radius)
    }

    /// Whether `point` is not [`Band::Outside`].
    #[inline(always)]
    pub(super) fn reaches(self, point: Vec3) -> bool {
        within(point, self.centre, self.reach())
    }

    /// Whether `point` and another within `distance` of it might lie in different zones.
    #[inline(always)]
    pub(super) fn has_edge_near(self, point: Vec3, distance: f32) -> bool {
        let from_centre = distance_squared(point, self.centre).sqrt();
        let band = distance + SLACK;
        ((from_centre - self.radius).abs() <= band) | ((from_centre - self.reach()).abs() <= band)
    }

    /// The radius of the margin's outer edge.
    #[inline(always)]
    pub(super) fn reach(self) -> f32 {
        self.radius + margin(self.radius)
    }
}

/// Whether two points are no more than `distance` apart.
#[inline(always)]
pub(super) fn within(a: Vec3, b: Vec3, distance: f32) -> bool {
    distance_squared(a, b) <= distance * distance
}

/// Spelled out so that the order of rounding is ours, whichever backend glam is built with.
#[inline(always)]
pub(super) fn distance_squared(a: Vec3, b: Vec3) -> f32 {
    let (x, y, z) = (a.x - b.x, a.y - b.y, a.z - b.z);
    x * x + y * y + z * z
}
