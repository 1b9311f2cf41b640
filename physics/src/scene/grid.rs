//! An index of boxes by their place on the map.
//!
//! Each box is linked into the one cell that holds its centre, on a level whose cells are at least
//! as wide as the box. Cells come in tiles that exist only while something is in them, so memory
//! follows the contents and the table of tiles stays small enough to grow without a hitch.

use std::ops::ControlFlow;

use glam::{Vec2, Vec3Swizzles};

use super::level::{Heights, Level, NONE, PATIENCE, Tile, index_in_tile, tile_key};
use super::pages::Pages;
use crate::Aabb;

/// The width of a cell on the first level, in metres. Each level's are four times the last's.
const FINEST_CELL: f32 = 4.0;
/// The last level's cells are as wide as the world.
const LEVELS: usize = 8;
const TILED: &str = "a linked node has a tile";
pub(super) const REMOVED: &str = "the handle has been removed from the scene";

#[derive(Clone, Debug)]
pub(super) struct Grid<T> {
    nodes: Pages<Node<T>>,
    /// The first unused node; the rest follow by `next`.
    free: u32,
    len: u32,
    levels: Vec<Level>,
}

#[derive(Clone, Debug)]
struct Node<T> {
    bounds: Aabb,
    next: u32,
    previous: u32,
    item: Option<T>,
}

/// Something that a [`Grid`] holds.
pub(super) trait Item {
    /// Whether it is listed after `other` when they share a cell. Most things are sorted once
    /// gathered instead, so that a crowded cell costs an insertion nothing.
    fn follows(&self, _other: &Self) -> bool {
        false
    }

    /// A range of y that holds `bounds`. A move that changes it costs a search for the tile.
    #[inline]
    fn heights(bounds: &Aabb) -> Heights {
        Heights { low: bounds.min.y, high: bounds.max.y }
    }
}

impl<T> Default for Grid<T> {
    fn default() -> Self {
        Self { nodes: Pages::new(), free: NONE, len: 0, levels: Vec::new() }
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
        self.len += 1;
        slot
    }

    pub(super) fn remove(&mut self, slot: u32) {
        self.nodes[slot].item.take().expect(REMOVED);
        self.unlink(slot);
        self.len -= 1;
        self.nodes[slot].next = std::mem::replace(&mut self.free, slot);
    }

    #[inline]
    pub(super) fn relocate(&mut self, slot: u32, bounds: Aabb) {
        let node = &mut self.nodes[slot];
        let (old, level) = (node.bounds, level_of(&bounds));
        let same_cell = level == level_of(&old) && {
            let level = &mut self.levels[level];
            level.overhang = level.overhang.max(overhang(&bounds));
            level.cell(bounds.centre().xz()) == level.cell(old.centre().xz())
        };
        if same_cell {
            node.bounds = bounds;
            if T::heights(&bounds) != T::heights(&old) {
                self.lift(&bounds);
            }
        } else {
            self.unlink(slot);
            self.nodes[slot].bounds = bounds;
            self.link(slot);
        }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len as usize
    }

    /// A box of any height around everything. It may be wider for what has been removed.
    pub(super) fn footprint(&self) -> Option<Aabb> {
        self.levels.iter().filter_map(Level::footprint).reduce(|a, b| a.union(&b))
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

    /// Whether there is an item in `slot`, and its box meets `region`.
    #[inline]
    pub(super) fn meets(&self, slot: u32, region: &Aabb) -> bool {
        let node = &self.nodes[slot];
        node.bounds.intersects(region) && node.item.is_some()
    }

    /// Visits every item whose box meets `region`, with its box, in any order.
    pub(super) fn each<'a>(&'a self, region: &Aabb, mut visit: impl FnMut(&'a T, Aabb)) {
        let _ = self.visit(region, None, usize::MAX, |slot| {
            visit(self.item(slot), self.nodes[slot].bounds);
            ControlFlow::Continue(())
        });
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
            self.levels.push(Level::new(cell_width(self.levels.len())));
        }
        let level = &mut self.levels[index];
        level.overhang = level.overhang.max(overhang(&bounds));
        let cell = level.cell(bounds.centre().xz());
        let tile = level.settle(cell);
        tile.heights.include(T::heights(&bounds));
        tile.occupied |= 1 << index_in_tile(cell);
        let first = &mut tile.cells.first[index_in_tile(cell)];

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
        let level = &mut self.levels[level_of(&bounds)];
        let cell = level.cell(bounds.centre().xz());
        let tile = level.tiles.get_mut(&tile_key(cell)).expect(TILED);
        match previous {
            NONE => tile.cells.first[index_in_tile(cell)] = next,
            _ => self.nodes[previous].next = next,
        }
        tile.occupied &= !(u64::from(next == NONE && previous == NONE) << index_in_tile(cell));
        if tile.occupied == 0 {
            level.tiles.remove(&tile_key(cell));
        } else {
            Self::note_change(&self.nodes, tile);
        }
    }

    /// Makes the heights of a box's tile hold it, after it has moved within its cell.
    #[inline(never)]
    fn lift(&mut self, bounds: &Aabb) {
        let level = &mut self.levels[level_of(bounds)];
        let cell = level.cell(bounds.centre().xz());
        let tile = level.tiles.get_mut(&tile_key(cell)).expect(TILED);
        tile.heights.include(T::heights(bounds));
        Self::note_change(&self.nodes, tile);
    }

    /// Narrows a tile's heights again, seldom enough to cost each change half a box.
    #[inline]
    fn note_change(nodes: &Pages<Node<T>>, tile: &mut Tile) {
        tile.cells.patience -= 1;
        if tile.cells.patience > 0 {
            return;
        }
        (tile.heights, tile.cells.patience) = (Heights::EMPTY, PATIENCE);
        for mut slot in tile.cells.first {
            while slot != NONE {
                tile.heights.include(T::heights(&nodes[slot].bounds));
                tile.cells.patience = tile.cells.patience.saturating_add(2);
                slot = nodes[slot].next;
            }
        }
    }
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
