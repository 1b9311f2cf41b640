//! An index of boxes by their place on the map.
//!
//! Each box is linked into the one cell that holds its centre, on a level whose cells are at least
//! as wide as the box. Cells come in tiles that exist only while something is in them, so memory
//! follows the contents and the table of tiles stays small enough to grow without a hitch.

use std::ops::ControlFlow;

use glam::{IVec2, Vec2, Vec3Swizzles};

use super::pages::Pages;
use crate::{Aabb, Lookup, math};

/// The width of a cell on the first level, in metres. Each level's are four times the last's.
const FINEST_CELL: f32 = 4.0;
/// The last level's cells are as wide as the world.
const LEVELS: usize = 8;
const TILE_SHIFT: i32 = 3;
pub(super) const TILE_SIDE: i32 = 1 << TILE_SHIFT;
/// The end of a list.
const NONE: u32 = u32::MAX;
const REMOVED: &str = "the handle has been removed from the scene";

#[derive(Clone, Debug)]
pub(super) struct Grid<T> {
    nodes: Pages<Node<T>>,
    /// The first unused node; the rest follow by `next`.
    free: u32,
    levels: Vec<Level>,
}

#[derive(Clone, Debug)]
struct Node<T> {
    bounds: Aabb,
    next: u32,
    previous: u32,
    item: Option<T>,
}

#[derive(Clone, Debug)]
struct Level {
    cells_per_metre: f32,
    /// How far any box here has ever reached from its centre.
    overhang: f32,
    /// Keyed by (z, x), so that key order is the order in which a region is walked.
    tiles: Lookup<(i32, i32), Tile>,
}

#[derive(Clone, Debug)]
struct Tile {
    /// A bit for each cell that holds something, which spares most searches a read of `first`.
    occupied: u64,
    /// The first node of each cell.
    first: Box<[u32; (TILE_SIDE * TILE_SIDE) as usize]>,
}

/// Something that a [`Grid`] holds.
pub(super) trait Item {
    /// Whether it is listed after `other` when they share a cell.
    fn follows(&self, other: &Self) -> bool;
}

impl<T> Default for Grid<T> {
    fn default() -> Self {
        Self { nodes: Pages::new(), free: NONE, levels: Vec::new() }
    }
}

impl<T: Item> Grid<T> {
    /// Adds `item`, and gives its slot, which may be one that an earlier item left.
    pub(super) fn insert(&mut self, bounds: Aabb, item: T) -> u32 {
        let node = Node { bounds, next: NONE, previous: NONE, item: Some(item) };
        let slot = if self.free == NONE {
            let slot = self.nodes.push(node);
            assert!(slot < NONE as usize, "the scene is full");
            slot as u32
        } else {
            let slot = self.free;
            self.free = std::mem::replace(&mut self.nodes[slot], node).next;
            slot
        };
        self.link(slot);
        slot
    }

    pub(super) fn remove(&mut self, slot: u32) {
        self.nodes[slot].item.take().expect(REMOVED);
        self.unlink(slot);
        self.nodes[slot].next = std::mem::replace(&mut self.free, slot);
    }

    #[inline]
    pub(super) fn relocate(&mut self, slot: u32, bounds: Aabb) {
        let (old, level) = (self.nodes[slot].bounds, level_of(&bounds));
        let same_cell = level == level_of(&old) && {
            let level = &mut self.levels[level];
            level.overhang = level.overhang.max(overhang(&bounds));
            level.cell(bounds.centre().xz()) == level.cell(old.centre().xz())
        };
        if !same_cell {
            self.unlink(slot);
        }
        self.nodes[slot].bounds = bounds;
        if !same_cell {
            self.link(slot);
        }
    }

    #[inline]
    pub(super) fn item(&self, slot: u32) -> &T {
        self.nodes[slot].item.as_ref().expect(REMOVED)
    }

    #[inline]
    pub(super) fn item_mut(&mut self, slot: u32) -> &mut T {
        self.nodes[slot].item.as_mut().expect(REMOVED)
    }

    #[inline]
    pub(super) fn bounds(&self, slot: u32) -> Aabb {
        let node = &self.nodes[slot];
        assert!(node.item.is_some(), "{REMOVED}");
        node.bounds
    }

    /// Visits the slots other than `except` whose boxes meet `region`, looking at the first
    /// `max_per_cell` of each cell. The order of the cells depends only on the boxes.
    #[inline]
    pub(super) fn visit(
        &self,
        region: &Aabb,
        except: Option<u32>,
        max_per_cell: usize,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        // A walker usually has its cell to itself, and then the cell need not be read.
        let alone = except
            .map(|slot| &self.nodes[slot])
            .filter(|node| node.next == NONE && node.previous == NONE);
        for (index, level) in
            self.levels.iter().enumerate().filter(|(_, level)| !level.tiles.is_empty())
        {
            let skip = alone
                .filter(|node| level_of(&node.bounds) == index)
                .map(|node| level.cell(node.bounds.centre().xz()));
            level.visit_cells(region, skip, |mut slot| {
                for _ in 0..max_per_cell {
                    if slot == NONE {
                        break;
                    }
                    let node = &self.nodes[slot];
                    if node.bounds.intersects(region) && Some(slot) != except {
                        visit(slot)?;
                    }
                    slot = node.next;
                }
                ControlFlow::Continue(())
            })?;
        }
        ControlFlow::Continue(())
    }

    /// Starts the finest tile at `place` on its way from memory, to arrive during other work.
    #[inline]
    pub(super) fn prefetch(&self, place: Vec2) {
        if let Some(level) = self.levels.first() {
            std::hint::black_box(
                level.tiles.get(&tile_key(level.cell(place))).map(|tile| tile.occupied),
            );
        }
    }

    fn link(&mut self, slot: u32) {
        let bounds = self.nodes[slot].bounds;
        let index = level_of(&bounds);
        while self.levels.len() <= index {
            let cells_per_metre = 1.0 / cell_width(self.levels.len());
            self.levels.push(Level { cells_per_metre, overhang: 0.0, tiles: Lookup::default() });
        }
        let level = &mut self.levels[index];
        level.overhang = level.overhang.max(overhang(&bounds));
        let cell = level.cell(bounds.centre().xz());
        let tile = level.tiles.get_or_insert_with(tile_key(cell), || Tile {
            occupied: 0,
            first: Box::new([NONE; _]),
        });
        tile.occupied |= 1 << index_in_tile(cell);
        let first = &mut tile.first[index_in_tile(cell)];

        let item = |slot: u32| self.nodes[slot].item.as_ref().expect(REMOVED);
        let (mut previous, mut next) = (NONE, *first);
        while next != NONE && item(slot).follows(item(next)) {
            (previous, next) = (next, self.nodes[next].next);
        }
        match previous {
            NONE => *first = slot,
            _ => self.nodes[previous].next = slot,
        }
        if next != NONE {
            self.nodes[next].previous = slot;
        }
        let node = &mut self.nodes[slot];
        (node.previous, node.next) = (previous, next);
    }

    fn unlink(&mut self, slot: u32) {
        let Node { bounds, next, previous, .. } = self.nodes[slot];
        if next != NONE {
            self.nodes[next].previous = previous;
        }
        if previous != NONE {
            self.nodes[previous].next = next;
            return;
        }
        let level = &mut self.levels[level_of(&bounds)];
        let cell = level.cell(bounds.centre().xz());
        let tile = level.tiles.get_mut(&tile_key(cell)).expect("a linked node has a tile");
        tile.first[index_in_tile(cell)] = next;
        tile.occupied &= !(u64::from(next == NONE) << index_in_tile(cell));
        if tile.occupied == 0 {
            level.tiles.remove(&tile_key(cell));
        }
    }
}

impl Level {
    /// Visits the first node of each cell but `skip` that may hold a box that meets `region`.
    #[inline]
    fn visit_cells(
        &self,
        region: &Aabb,
        skip: Option<IVec2>,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let low = self.cell(region.min.xz() - self.overhang);
        let high = self.cell(region.max.xz() + self.overhang);
        let mut visit_tile = |key: (i32, i32)| {
            let Some(tile) = self.tiles.get(&key) else { return ControlFlow::Continue(()) };
            let corner = IVec2::new(key.1, key.0) << TILE_SHIFT;
            let mut cells = tile.occupied & cells_between(low - corner, high - corner);
            if let Some(cell) = skip.filter(|&cell| tile_key(cell) == key) {
                cells &= !(1 << index_in_tile(cell));
            }
            while cells != 0 {
                visit(tile.first[cells.trailing_zeros() as usize])?;
                cells &= cells - 1;
            }
            ControlFlow::Continue(())
        };

        let (first, last) = (tile_key(low), tile_key(high));
        let (rows, columns) = (first.0..last.0 + 1, first.1..last.1 + 1);
        if rows.len() as u64 * columns.len() as u64 > 16 + 4 * self.tiles.len() as u64 {
            let keys = self.tiles.sorted_keys().into_iter();
            return keys
                .filter(|(z, x)| rows.contains(z) && columns.contains(x))
                .try_for_each(visit_tile);
        }
        for z in rows {
            for x in columns.clone() {
                visit_tile((z, x))?;
            }
        }
        ControlFlow::Continue(())
    }

    #[inline]
    fn cell(&self, place: Vec2) -> IVec2 {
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
fn level_of(bounds: &Aabb) -> usize {
    let width = bounds.size().xz().max_element();
    (0..LEVELS - 1).find(|&level| width <= cell_width(level)).unwrap_or(LEVELS - 1)
}

#[inline]
fn cell_width(level: usize) -> f32 {
    FINEST_CELL * (1 << (2 * level)) as f32
}

/// With a centimetre to spare for the rounding of centres.
#[inline]
fn overhang(bounds: &Aabb) -> f32 {
    bounds.size().xz().max_element() * 0.5 + 0.01
}

#[inline]
fn tile_key(cell: IVec2) -> (i32, i32) {
    (cell.y >> TILE_SHIFT, cell.x >> TILE_SHIFT)
}

#[inline]
fn index_in_tile(cell: IVec2) -> usize {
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
