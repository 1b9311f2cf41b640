//! A walker's own small map of the statics around it.
//!
//! Searching a large index costs a chain of cache misses. The map spares most steps the search, and
//! is redrawn every few metres. It only ever rules statics out, so its history cannot be seen.

use std::ops::ControlFlow;

use glam::{IVec2, Vec3, Vec3Swizzles};

use super::Static;
use super::grid::Grid;
use super::level::{TILE_SIDE as SIDE, cell_at, cells_between};
use crate::Aabb;

/// With more statics than this on a map, it only says where there are none.
const LISTED: usize = 7;

/// Eight by eight squares of a metre, each of any height.
#[derive(Clone, Copy, Debug)]
pub(super) struct LocalMap {
    corner: IVec2,
    /// A bit for each square that a static may reach into.
    marked: u64,
    /// The slots of those statics, some of which may have gone.
    slots: [u32; LISTED],
    /// More than [`LISTED`] if they do not fit.
    count: u32,
}

impl LocalMap {
    pub(super) fn draw(statics: &Grid<Static>, pos: Vec3) -> Self {
        let corner = cell_at(pos.xz() + 0.5) - SIDE / 2;
        let mut map = Self { corner, marked: 0, slots: [0; LISTED], count: 0 };
        let corner = Vec3::new(map.corner.x as f32, 0.0, map.corner.y as f32);
        let region = column(Aabb::new(corner, corner + SIDE as f32));
        let _ = statics.visit(&region, None, usize::MAX, |slot| {
            map.mark(slot, &statics.bounds(slot));
            let is_full = map.marked == u64::MAX && map.listed().is_none();
            if is_full { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        map
    }

    /// A box around every walker whose map a static in `bounds` may be on.
    pub(super) fn owners(bounds: &Aabb) -> Aabb {
        column(bounds.grown(SIDE as f32))
    }

    /// Whether a static that moves from `old` to `new` reaches into no square that it did not.
    pub(super) fn already_shows(old: &Aabb, new: &Aabb) -> bool {
        cell_at(old.min.xz()).cmple(cell_at(new.min.xz())).all()
            && cell_at(new.max.xz()).cmple(cell_at(old.max.xz())).all()
    }

    pub(super) fn mark(&mut self, slot: u32, bounds: &Aabb) {
        let (low, high) = self.squares(bounds);
        if low.max_element() < SIDE && high.min_element() >= 0 {
            self.marked |= cells_between(low, high);
            if self.listed().is_some_and(|listed| !listed.contains(&slot)) {
                if let Some(free) = self.slots.get_mut(self.count as usize) {
                    *free = slot;
                }
                self.count += 1;
            }
        }
    }

    /// Whether `pos` is on it, and not at its edge.
    #[inline]
    pub(super) fn surrounds(&self, pos: Vec3) -> bool {
        let square = cell_at(pos.xz()) - self.corner;
        square.min_element() >= 1 && square.max_element() < SIDE - 1
    }

    /// At least the statics that meet `region`, if it can tell.
    #[inline]
    pub(super) fn candidates(&self, region: &Aabb) -> Option<&[u32]> {
        let (low, high) = self.squares(region);
        if low.min(high).min_element() < 0 || low.max(high).max_element() >= SIDE {
            None
        } else if self.marked & cells_between(low, high) == 0 {
            Some(&[])
        } else {
            self.listed()
        }
    }

    #[inline]
    fn listed(&self) -> Option<&[u32]> {
        self.slots.get(..self.count as usize)
    }

    #[inline]
    fn squares(&self, bounds: &Aabb) -> (IVec2, IVec2) {
        (cell_at(bounds.min.xz()) - self.corner, cell_at(bounds.max.xz()) - self.corner)
    }
}

fn column(bounds: Aabb) -> Aabb {
    Aabb::new(bounds.min.with_y(f32::NEG_INFINITY), bounds.max.with_y(f32::INFINITY))
}
