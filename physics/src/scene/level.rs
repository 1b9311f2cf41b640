//! The cells of one width in a [`Grid`](super::grid::Grid).

use std::ops::ControlFlow;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use crate::{Aabb, Lookup, math};

const TILE_SHIFT: i32 = 3;
pub(super) const TILE_SIDE: i32 = 1 << TILE_SHIFT;
/// The end of a list.
pub(super) const NONE: u32 = u32::MAX;
/// How many changes a tile takes, besides two for each box, before its heights are measured again.
pub(super) const PATIENCE: u32 = 16;

#[derive(Clone, Debug)]
pub(super) struct Level {
    cells_per_metre: f32,
    /// How far any box here has ever reached from its centre.
    pub(super) overhang: f32,
    /// The least and the greatest cell that has ever been the first in its tile.
    settled: (IVec2, IVec2),
    /// Keyed by (z, x), so that key order is the order in which a region is walked.
    pub(super) tiles: Lookup<(i32, i32), Tile>,
}

#[derive(Clone, Debug)]
pub(super) struct Tile {
    /// A bit for each cell that holds something, which spares most searches a read of `cells`.
    pub(super) occupied: u64,
    /// A range of y that holds every box, and may be wider than it need be.
    pub(super) heights: Heights,
    pub(super) cells: Box<Cells>,
}

#[derive(Clone, Debug)]
pub(super) struct Cells {
    /// The first node of each cell.
    pub(super) first: [u32; (TILE_SIDE * TILE_SIDE) as usize],
    /// How many more boxes may leave or change height before the heights are measured again.
    pub(super) patience: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Heights {
    pub(super) low: f32,
    pub(super) high: f32,
}

impl Heights {
    pub(super) const EMPTY: Self = Self { low: f32::INFINITY, high: f32::NEG_INFINITY };

    #[inline]
    pub(super) fn include(&mut self, other: Self) {
        *self = Self { low: self.low.min(other.low), high: self.high.max(other.high) };
    }

    #[inline]
    fn meets(&self, region: &Aabb) -> bool {
        self.low <= region.max.y && region.min.y <= self.high
    }
}

impl Level {
    pub(super) fn new(cell_width: f32) -> Self {
        Self {
            cells_per_metre: 1.0 / cell_width,
            overhang: 0.0,
            settled: (IVec2::MAX, IVec2::MIN),
            tiles: Lookup::default(),
        }
    }

    /// The tile of `cell`, made if there is none.
    #[inline]
    pub(super) fn settle(&mut self, cell: IVec2) -> &mut Tile {
        self.tiles.get_or_insert_with(tile_key(cell), || {
            self.settled = (self.settled.0.min(cell), self.settled.1.max(cell));
            let cells = Box::new(Cells { first: [NONE; _], patience: PATIENCE });
            Tile { occupied: 0, heights: Heights::EMPTY, cells }
        })
    }

    /// A box of any height around everything here.
    pub(super) fn footprint(&self) -> Option<Aabb> {
        let corner = |cell: IVec2, y: f32| {
            let place = cell.as_vec2() / self.cells_per_metre;
            Vec3::new(place.x, y, place.y)
        };
        (!self.tiles.is_empty()).then(|| {
            let (low, high) = (self.settled.0 - TILE_SIDE, self.settled.1 + TILE_SIDE);
            Aabb::new(corner(low, f32::MIN), corner(high, f32::MAX)).grown(self.overhang)
        })
    }

    /// Visits the first node of each cell but `skip` that may hold a box that meets `region`.
    #[inline]
    pub(super) fn visit_cells(
        &self,
        region: &Aabb,
        skip: Option<IVec2>,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let low = self.cell(region.min.xz() - self.overhang);
        let high = self.cell(region.max.xz() + self.overhang);
        let mut visit_tile = |key: (i32, i32)| {
            let Some(tile) = self.tiles.get(&key).filter(|tile| tile.heights.meets(region)) else {
                return ControlFlow::Continue(());
            };
            let corner = IVec2::new(key.1, key.0) << TILE_SHIFT;
            let mut cells = tile.occupied & cells_between(low - corner, high - corner);
            if let Some(cell) = skip.filter(|&cell| tile_key(cell) == key) {
                cells &= !(1 << index_in_tile(cell));
            }
            while cells != 0 {
                visit(tile.cells.first[cells.trailing_zeros() as usize])?;
                cells &= cells - 1;
            }
            ControlFlow::Continue(())
        };

        let (first, last) = (tile_key(low), tile_key(high));
        let (rows, columns) = (first.0..last.0 + 1, first.1..last.1 + 1);
        // Reading the table straight through costs about a quarter as much a tile as looking up.
        if rows.len() as u64 * columns.len() as u64 > 16 + self.tiles.len() as u64 / 4 {
            let keys = self.tiles.sorted_keys_where(|(z, x), tile| {
                tile.heights.meets(region) && rows.contains(z) && columns.contains(x)
            });
            return keys.into_iter().try_for_each(visit_tile);
        }
        for z in rows {
            for x in columns.clone() {
                visit_tile((z, x))?;
            }
        }
        ControlFlow::Continue(())
    }

    #[inline]
    pub(super) fn cell(&self, place: Vec2) -> IVec2 {
        cell_at(place * self.cells_per_metre)
    }
}

/// The unit square that holds `place`.
#[inline]
pub(super) fn cell_at(place: Vec2) -> IVec2 {
    // Far outside any world, and far enough inside an i32 for the arithmetic on cells.
    const LIMIT: Vec2 = Vec2::splat(1e6);
    let place = place.max(-LIMIT).min(LIMIT).as_dvec2();
    IVec2::new(math::floor(place.x), math::floor(place.y))
}

#[inline]
pub(super) fn tile_key(cell: IVec2) -> (i32, i32) {
    (cell.y >> TILE_SHIFT, cell.x >> TILE_SHIFT)
}

#[inline]
pub(super) fn index_in_tile(cell: IVec2) -> usize {
    let within = cell & (TILE_SIDE - 1);
    (within.y * TILE_SIDE + within.x) as usize
}

/// The bits of a tile's cells from `low` to `high`, which count from its corner and may overhang.
#[inline]
pub(super) fn cells_between(low: IVec2, high: IVec2) -> u64 {
    let (before, after) = (low.max(IVec2::ZERO), (TILE_SIDE - 1 - high).max(IVec2::ZERO));
    let columns = (u8::MAX << before.x) & (u8::MAX >> after.x);
    let rows = (u64::MAX << (before.y * TILE_SIDE)) & (u64::MAX >> (after.y * TILE_SIDE));
    u64::from_ne_bytes([columns; 8]) & rows
}
