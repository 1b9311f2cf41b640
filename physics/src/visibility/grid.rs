//! A sparse grid of spheres, with a level per size so that a search opens few cells of each.

use std::ops::RangeInclusive;

use glam::Vec3;

use super::block::{SphereList, trim};
use super::sphere::{SLACK, Sphere};
use crate::Lookup;

/// Added to a coordinate to make it positive, so that a cast rounds it down.
const HALF_WORLD: f32 = 32_768.0;

/// Cells of 2^16 m span the world, so no sphere needs larger ones.
const COARSEST: u32 = 16;

/// The two halves of a grid, which are searched apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layer {
    Resting,
    Moving,
}

/// Spheres filed under their centres, at most one for each slot.
///
/// The smallest cells are 2^`FINEST` m wide.
#[derive(Clone, Debug, Default)]
pub(super) struct Grid<const FINEST: u32> {
    /// For each layer, the levels that hold anything.
    layers: [Vec<Level>; 2],
    /// Indexed by slot.
    places: Vec<Place>,
}

impl<const FINEST: u32> Grid<FINEST> {
    /// Visits, once each, the cells that may hold a sphere that reaches within `spread` of `centre`.
    #[inline]
    pub(super) fn search<'a>(
        &'a self,
        layer: Layer,
        centre: Vec3,
        spread: f32,
        mut visit: impl FnMut(&'a Cell),
    ) {
        for level in &self.layers[layer as usize] {
            level.search(centre, level.reach + spread + SLACK, &mut visit);
        }
    }

    /// Every cell of a layer that holds anything.
    pub(super) fn cells(&self, layer: Layer) -> impl Iterator<Item = &Cell> {
        let levels = self.layers[layer as usize].iter();
        levels.flat_map(|level| level.occupied.iter().filter_map(|id| level.cells.get(id)))
    }

    pub(super) fn is_empty(&self, layer: Layer) -> bool {
        self.layers[layer as usize].is_empty()
    }

    pub(super) fn contains(&self, slot: u32) -> bool {
        self.places.get(slot as usize).is_some_and(|place| place.cell != CellId::NONE)
    }

    /// The key and sphere filed for `slot`, which must be in the grid.
    pub(super) fn member(&self, slot: u32) -> (u32, Sphere) {
        let Place { cell, index } = self.places[slot as usize];
        let levels = &self.layers[cell.layer()];
        let level = levels.iter().find(|level| level.scale == cell.scale());
        let cell = level.and_then(|level| level.cells.get(&cell)).expect("the slot is filed");
        cell.spheres.member(index as usize)
    }

    /// Files a sphere for `slot`, in place of any that it had.
    pub(super) fn file(&mut self, slot: u32, layer: Layer, key: u32, sphere: Sphere) {
        self.remove(slot);
        if self.places.len() <= slot as usize {
            self.places.resize(slot as usize + 1, Place::NONE);
        }
        // Cells about as wide as the reach balance the cost of opening them against their excess.
        let scale = ((sphere.reach() * 1.25) as u32).max(1).ilog2().clamp(FINEST, COARSEST);
        let levels = &mut self.layers[layer as usize];
        let rank = levels.iter().position(|level| level.scale == scale).unwrap_or_else(|| {
            levels.push(Level::new(layer, scale));
            levels.len() - 1
        });
        self.places[slot as usize] = levels[rank].insert(slot, key, sphere);
    }

    /// Removes the sphere of `slot`, if it has one.
    pub(super) fn remove(&mut self, slot: u32) {
        if !self.contains(slot) {
            return;
        }
        let place = std::mem::replace(&mut self.places[slot as usize], Place::NONE);
        let levels = &mut self.layers[place.cell.layer()];
        let rank = levels.iter().position(|level| level.scale == place.cell.scale());
        let rank = rank.expect("the slot is filed");
        if let Some(moved) = levels[rank].remove(place) {
            self.places[moved as usize] = place;
        }
        if levels[rank].occupied.is_empty() {
            levels.remove(rank);
        }
    }
}

/// The spheres of one level whose centres lie in one square column.
#[derive(Clone, Debug)]
pub(super) struct Cell {
    pub(super) spheres: SphereList,
    /// The slot of each sphere.
    pub(super) slots: Vec<u32>,
    /// The cell's index in [`Level::occupied`].
    rank: u32,
}

#[derive(Clone, Debug)]
struct Level {
    layer: Layer,
    /// Cells are 2^`scale` m wide.
    scale: u32,
    /// No sphere here reaches further.
    reach: f32,
    cells: Lookup<CellId, Cell>,
    occupied: Vec<CellId>,
}

impl Level {
    fn new(layer: Layer, scale: u32) -> Self {
        Self { layer, scale, reach: 0.0, cells: Lookup::default(), occupied: Vec::new() }
    }

    #[inline]
    fn search<'a>(&'a self, centre: Vec3, distance: f32, visit: &mut impl FnMut(&'a Cell)) {
        let (xs, zs) = (self.span(centre.x, distance), self.span(centre.z, distance));
        let mut open = |id| {
            if let Some(cell) = self.cells.get(&id) {
                visit(cell);
            }
        };
        // A wide search of a sparse level is quicker from the list of cells that exist.
        if xs.size_hint().0 * zs.size_hint().0 > self.occupied.len() {
            for &id in &self.occupied {
                if xs.contains(&id.x()) && zs.contains(&id.z()) {
                    open(id);
                }
            }
        } else {
            for z in zs {
                for x in xs.clone() {
                    open(CellId::new(self.layer, self.scale, x, z));
                }
            }
        }
    }

    fn insert(&mut self, slot: u32, key: u32, sphere: Sphere) -> Place {
        self.reach = self.reach.max(sphere.reach());
        let (x, z) = (self.column(sphere.centre.x), self.column(sphere.centre.z));
        let id = CellId::new(self.layer, self.scale, x, z);
        let cell = self.cells.get_or_insert_with(id, || {
            let rank = self.occupied.len() as u32;
            self.occupied.push(id);
            Cell { spheres: SphereList::default(), slots: Vec::new(), rank }
        });
        let index = cell.spheres.len() as u32;
        cell.spheres.push(key, sphere);
        cell.slots.push(slot);
        Place { cell: id, index }
    }

    /// Empties a place, and returns the slot that moves into it.
    fn remove(&mut self, place: Place) -> Option<u32> {
        let cell = self.cells.get_mut(&place.cell).expect("the slot is filed");
        let index = place.index as usize;
        cell.spheres.swap_remove(index);
        cell.slots.swap_remove(index);
        if !cell.slots.is_empty() {
            cell.spheres.trim();
            trim(&mut cell.slots);
            return cell.slots.get(index).copied();
        }
        let rank = cell.rank;
        self.cells.remove(&place.cell);
        self.occupied.swap_remove(rank as usize);
        if let Some(moved) = self.occupied.get(rank as usize) {
            self.cells.get_mut(moved).expect("a listed cell exists").rank = rank;
        }
        None
    }

    #[inline]
    fn span(&self, coordinate: f32, distance: f32) -> RangeInclusive<u32> {
        self.column(coordinate - distance)..=self.column(coordinate + distance)
    }

    /// Never decreases as `coordinate` grows, which is all that a search relies on.
    #[inline]
    fn column(&self, coordinate: f32) -> u32 {
        u32::from((coordinate + HALF_WORLD) as u16) >> self.scale
    }
}

#[derive(Clone, Copy, Debug)]
struct Place {
    cell: CellId,
    index: u32,
}

impl Place {
    const NONE: Self = Self { cell: CellId::NONE, index: 0 };
}

/// From the top: 1 bit of layer, 5 of scale, and 13 each of z and x, enough for cells of 8 m.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct CellId(u32);

impl CellId {
    const NONE: Self = Self(u32::MAX);

    #[inline]
    fn new(layer: Layer, scale: u32, x: u32, z: u32) -> Self {
        Self((layer as u32) << 31 | scale << 26 | z << 13 | x)
    }

    fn layer(self) -> usize {
        (self.0 >> 31) as usize
    }

    fn scale(self) -> u32 {
        self.0 >> 26 & 0x1f
    }

    fn z(self) -> u32 {
        self.0 >> 13 & 0x1fff
    }

    fn x(self) -> u32 {
        self.0 & 0x1fff
    }
}

/// Targets. Cells of 32 m keep even the smallest spheres several to a cell.
pub(super) type SphereGrid = Grid<5>;

/// Observers, as points. Cells of 64 m suit the usual ranges of sight.
pub(super) type ObserverGrid = Grid<6>;
