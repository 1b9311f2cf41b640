//! Where a walker can go among blocks. Each counts as one cell wide.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use demesne_physics::Lookup;
use glam::IVec3;

use crate::blocks::SIDES;
use crate::{Grid, limits};

/// The most that it drops of its own accord.
const DROP: i32 = 3;
const STRAIGHT: u32 = 10;
const DIAGONAL: u32 = 14;
/// For each block up or down.
const CLIMB: u32 = 5;

/// The blocks, as a walker that is so many cells tall has them.
#[derive(Clone, Copy)]
pub(super) struct Ways<'a> {
    pub(super) grid: &'a Grid,
    pub(super) tall: i32,
}

impl Ways<'_> {
    /// Where its feet come to rest after a step from `from` into the cell beside.
    pub(super) fn landing(self, from: IVec3, step: IVec3) -> Option<IVec3> {
        let beside = from + step;
        if !self.fits(beside) {
            let has_headroom = self.is_free(from + IVec3::Y * self.tall);
            return Some(beside + IVec3::Y)
                .filter(|&it| has_headroom && self.fits(it) && self.bears(it));
        }
        let fall = (0..=DROP).map(|down| beside - IVec3::Y * down);
        fall.take_while(|&it| it == beside || self.is_free(it)).find(|&it| self.bears(it))
    }

    pub(super) fn fits(self, feet: IVec3) -> bool {
        (0..self.tall).all(|up| self.is_free(feet + IVec3::Y * up))
    }

    /// The cells from `from` to `to`, or as near as a search gets, and whether they lead all the way.
    pub(super) fn route(self, from: IVec3, to: IVec3) -> (Vec<IVec3>, bool) {
        let guess = |cell: IVec3| {
            let [x, y, z] = (to - cell).abs().to_array().map(|it| it as u32);
            // A little too much, so that of equal ways it follows one and does not try all.
            (x.max(z) * STRAIGHT + x.min(z) * (DIAGONAL - STRAIGHT) + y * CLIMB) * 9 / 8
        };
        let (mut open, mut seen, mut best) =
            (BinaryHeap::from([Reverse((0, 0, from.to_array()))]), Lookup::default(), from);
        seen.insert(from, (0, from));
        for _ in 0..limits::SEARCHED {
            let Some(Reverse((_, cost, cell))) = open.pop() else { break };
            let cell = IVec3::from(cell);
            best = if guess(cell) < guess(best) { cell } else { best };
            if is_beside(cell, to) {
                best = cell;
                break;
            }
            for (next, step) in self.steps(cell) {
                if seen.get(&next).is_none_or(|it: &(u32, IVec3)| cost + step < it.0) {
                    seen.insert(next, (cost + step, cell));
                    open.push(Reverse((cost + step + guess(next), cost + step, next.to_array())));
                }
            }
        }
        let back = std::iter::successors(Some(best), |it| {
            seen.get(it).map(|it| it.1).filter(|before| before != it)
        });
        let mut cells = Vec::from_iter(back);
        cells.reverse();
        (cells, is_beside(best, to))
    }

    /// It cuts a corner only on the level, with nothing at either side.
    fn steps(self, cell: IVec3) -> impl Iterator<Item = (IVec3, u32)> {
        let landings: [_; 4] = std::array::from_fn(|side| self.landing(cell, SIDES[side]));
        let is_level = move |side: usize| landings[side].is_some_and(|it| it.y == cell.y);
        let corners = [(0, 2), (0, 3), (1, 2), (1, 3)]
            .into_iter()
            .filter(move |&(a, b)| is_level(a) && is_level(b));
        let corners = corners
            .map(move |(a, b)| cell + SIDES[a] + SIDES[b])
            .filter(move |&it| self.fits(it) && self.bears(it));
        let straight = landings
            .into_iter()
            .flatten()
            .map(move |it| (it, STRAIGHT + it.y.abs_diff(cell.y) * CLIMB));
        straight.chain(corners.map(|it| (it, DIAGONAL)))
    }

    fn is_free(self, cell: IVec3) -> bool {
        let catalogue = self.grid.catalogue();
        cell.y >= 0
            && self.grid.block(cell).is_some_and(|it| {
                !catalogue.traits(it).is_solid() && catalogue.block_type(it).harm == 0.0
            })
    }

    /// Whether it stands or swims there.
    fn bears(self, feet: IVec3) -> bool {
        feet.y == 0
            || self.grid.traits(feet - IVec3::Y).is_some_and(|it| it.is_solid())
            || self.grid.traits(feet).is_some_and(|it| it.is_liquid())
    }
}

/// Its prey may be in a jump.
fn is_beside(cell: IVec3, to: IVec3) -> bool {
    (cell.x, cell.z) == (to.x, to.z) && cell.y.abs_diff(to.y) <= 1
}
