//! Where each patch lies in the lightmap. The baker and the mesh builder both go by this.
//!
//! Texels are on one lattice in the world, so patches of a plane agree along the edge between them.

use glam::{DVec2, DVec3, IVec2, UVec2, Vec2};

use super::Patch;
use super::patches::map_axes;
use crate::convex::{self, Plane};

/// Texels grow until there are no more than this, unless the patches are too many for that.
const MOST_TEXELS: usize = 2048 * 2048;
const LONGEST_SIDE: u32 = 4096;

pub(crate) struct Atlas {
    pub(crate) size: UVec2,
    pub(crate) charts: Vec<Chart>,
}

/// A rectangle of texels that holds all that filtering reads anywhere on its patch.
pub(crate) struct Chart {
    pub(crate) at: UVec2,
    pub(crate) size: UVec2,
    /// Where its first texel is on the world's lattice.
    pub(crate) first: IVec2,
    pub(crate) axes: [usize; 2],
    texel_m: f64,
}

impl Atlas {
    /// The side of the square in the corner that belongs to no patch, and the place of its middle.
    pub(crate) const NEUTRAL_SIDE: u32 = 2;
    pub(crate) const NEUTRAL: Vec2 = Vec2::ONE;

    pub(super) fn of(patches: &[Patch], texel_size: f32) -> Self {
        let mut texel_m = f64::from(texel_size);
        loop {
            let mut charts = Vec::from_iter(patches.iter().map(|patch| Chart::new(patch, texel_m)));
            let texels = charts.iter().map(Chart::texels).sum();
            if texels <= MOST_TEXELS.max(9 * charts.len())
                && let size = pack(&mut charts, texels)
                && size.max_element() <= LONGEST_SIDE
            {
                return Self { size, charts };
            }
            texel_m *= 1.25;
        }
    }
}

/// In shelves, tallest first.
fn pack(charts: &mut [Chart], texels: usize) -> UVec2 {
    let widest = charts.iter().map(|chart| chart.size.x).max().unwrap_or(0);
    let width =
        ((texels.isqrt() * 9 / 8) as u32).clamp(Atlas::NEUTRAL_SIDE, LONGEST_SIDE).max(widest);
    let mut order = Vec::from_iter(charts.iter_mut());
    order.sort_by_key(|chart| std::cmp::Reverse((chart.size.y, chart.size.x)));
    let (mut next, mut height) = (UVec2::new(Atlas::NEUTRAL_SIDE, 0), Atlas::NEUTRAL_SIDE);
    for chart in order {
        if next.x + chart.size.x > width {
            next = UVec2::new(0, height);
        }
        chart.at = next;
        next.x += chart.size.x;
        height = height.max(next.y + chart.size.y);
    }
    UVec2::new(width, height)
}

impl Chart {
    fn new(patch: &Patch, texel_m: f64) -> Self {
        let axes = map_axes(patch.plane.normal);
        let (min, max) = convex::extent(patch.corners.iter().copied());
        let [min, max] = [min, max].map(|it| DVec2::new(it[axes[0]], it[axes[1]]) / texel_m - 0.5);
        let (first, last) = ((min + 1e-4).floor().as_ivec2(), (max - 1e-4).ceil().as_ivec2());
        let size = (last - first + 1).max(IVec2::splat(2)).as_uvec2();
        Self { at: UVec2::ZERO, size, first, axes, texel_m }
    }

    pub(crate) fn texels(&self) -> usize {
        self.size.x as usize * self.size.y as usize
    }

    /// Where a point falls in it, with the centres of its texels at whole numbers.
    #[inline]
    pub(crate) fn local(&self, point: DVec3) -> DVec2 {
        DVec2::new(point[self.axes[0]], point[self.axes[1]]) / self.texel_m
            - 0.5
            - self.first.as_dvec2()
    }

    /// Where a point falls in the lightmap, with the centres of texels at halves.
    pub(crate) fn place(&self, point: DVec3) -> Vec2 {
        let local = self.local(point).clamp(DVec2::ZERO, (self.size - 1).as_dvec2());
        local.as_vec2() + self.at.as_vec2() + 0.5
    }

    /// The point of `plane` that is at `local`.
    pub(crate) fn point(&self, local: DVec2, plane: &Plane) -> DVec3 {
        let flat = (local + self.first.as_dvec2() + 0.5) * self.texel_m;
        let (mut point, third) = (DVec3::ZERO, 3 - self.axes[0] - self.axes[1]);
        (point[self.axes[0]], point[self.axes[1]]) = (flat.x, flat.y);
        point[third] = -plane.height(point) / plane.normal[third];
        point
    }
}
