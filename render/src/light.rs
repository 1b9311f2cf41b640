//! Lamps, torches and flashes.

use glam::DVec3;

use crate::Color;

/// A light that shines all round and casts no shadow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointLight {
    /// Where it is.
    pub position: DVec3,
    /// Its colour, which fades as 1 / (1 + distance²). The noon sun is about 2, and a torch 8.
    pub color: Color,
    /// The distance at which it has been eased to nothing, in metres.
    pub range: f32,
}

impl PointLight {
    /// The most that light one frame. Of those in view, the nearest are kept.
    pub const MAX_VISIBLE: usize = 128;

    /// A light of this colour and range.
    pub fn new(position: impl Into<DVec3>, color: Color, range: f32) -> Self {
        Self { position: position.into(), color, range }
    }
}
