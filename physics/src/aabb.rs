//! Boxes aligned with the axes.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A box aligned with the axes. Its faces belong to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Aabb {
    /// The corner with the least coordinates.
    pub min: Vec3,
    /// The corner with the greatest coordinates.
    pub max: Vec3,
}

impl Aabb {
    /// The box from `min` to `max`.
    #[inline]
    pub const fn new(min: Vec3, max: Vec3) -> Self {
        Self { min, max }
    }

    /// Its length along each axis.
    #[inline]
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    /// The point midway between its corners.
    #[inline]
    pub fn centre(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// Whether `point` is inside it or on a face.
    #[inline]
    pub fn contains(&self, point: Vec3) -> bool {
        self.intersects(&Self::new(point, point))
    }

    /// Its nearest point to `point`.
    #[inline]
    pub fn clamp(&self, point: Vec3) -> Vec3 {
        point.max(self.min).min(self.max)
    }

    /// The box with every face moved outwards by `margin`.
    #[inline]
    #[must_use]
    pub fn grown(&self, margin: f32) -> Self {
        Self::new(self.min - margin, self.max + margin)
    }

    /// The least box around both.
    #[inline]
    #[must_use]
    pub fn union(&self, other: &Aabb) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// Whether the boxes overlap or touch.
    #[inline]
    pub fn intersects(&self, other: &Aabb) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// Whether all of `other` is inside it.
    #[inline]
    pub(crate) fn encloses(&self, other: &Aabb) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }
}
