//! Makes a level's tiles, joins their rooms into cells and clusters, and finds the ways between them.

use std::collections::{BTreeMap, BTreeSet};

use demesne_domains::Aabb;
use glam::{DVec3, UVec3};
use rayon::prelude::*;

use super::beams::{self, Cluster, Portal};
use super::tile::{Node, Occluder, Tile};
use super::{Branch, Cell, Fork, Visibility};
use crate::Scenery;
use crate::bake::{Meter, Reporter, Stage};
use crate::convex::{self, Plane, Solid};
use crate::scenery::PartIndex;

/// Past any of these, the tiles are made larger.
const MOST_TILES: f64 = 12_000.0;
const MOST_CLUSTERS: usize = 16_384;
pub(super) const MOST_CELLS: usize = 65_536;
/// A crack under twice this counts as closed, in metres.
const SEAL_M: f64 = 0.001;

impl Visibility {
    pub(crate) fn of(scenery: &Scenery, report: Reporter<'_>) -> Self {
        let shutters = BTreeSet::from_iter(scenery.occluders().filter_map(|(_, key)| key));
        let shutters = Vec::from_iter(shutters);
        let number = |key: i64| shutters.binary_search(&key).ok().map(|it| it as u32);
        let grown = scenery
            .occluders()
            .filter_map(|(part, key)| Some((part.solid.grown(SEAL_M)?, key.and_then(number))));
        let mut occluders: Vec<Occluder> = grown.collect();
        let (min, max) = convex::extent(occluders.iter().flat_map(|(it, _)| [it.min, it.max]));
        let (min, max) = if occluders.is_empty() { (DVec3::ZERO, DVec3::ONE) } else { (min, max) };

        let mut tile_m = scenery.level().bake.cell_size;
        loop {
            let size = f64::from(tile_m);
            let first = ((min + 2.0 * SEAL_M) / size).floor();
            let counts = (((max - 2.0 * SEAL_M) / size).ceil() - first).max(DVec3::ONE);
            if counts.element_product() <= MOST_TILES {
                let lattice = Lattice {
                    origin: (first * size).as_vec3().as_dvec3(),
                    size,
                    counts: counts.as_uvec3(),
                };
                let mut builder = Builder::default();
                builder.build(&lattice, &lattice.tiles(&occluders, report));
                if builder.clusters.len() < MOST_CLUSTERS && builder.cells.len() < MOST_CELLS {
                    return builder.finish(&lattice, shutters, report);
                }
                // Larger tiles cannot join so many sealed pockets.
                if tile_m > 256.0 {
                    occluders.clear();
                }
            }
            tile_m *= 2.0;
        }
    }
}

struct Lattice {
    origin: DVec3,
    size: f64,
    counts: UVec3,
}

impl Lattice {
    fn tiles(&self, occluders: &[Occluder], report: Reporter<'_>) -> Vec<Tile> {
        let count = self.counts.element_product() as usize;
        let index = PartIndex::new(occluders.iter().map(|(solid, _)| solid.bounds()));
        let meter = Meter::new(Stage::Cells, count, report);
        let tile = |at: usize| {
            let (min, max) = self.extent(at);
            let near =
                index.touching(convex::aabb((min, max))).into_iter().map(|it| &occluders[it]);
            (Tile::new(min, max, near), meter.add(1)).0
        };
        (0..count).into_par_iter().with_max_len(1).map(tile).collect()
    }

    fn place(&self, tile: usize) -> UVec3 {
        let tile = tile as u32;
        UVec3::new(tile, tile / self.counts.x, tile / (self.counts.x * self.counts.y)) % self.counts
    }

    fn extent(&self, tile: usize) -> (DVec3, DVec3) {
        let place = self.place(tile).as_dvec3();
        (self.origin + place * self.size, self.origin + (place + 1.0) * self.size)
    }

    /// The tile beyond one of the sides of [`Plane::of_box`].
    fn neighbour(&self, tile: usize, side: usize) -> Option<usize> {
        let (axis, place) = (side / 2, self.place(tile));
        let stride = [1, self.counts.x, self.counts.x * self.counts.y][axis] as usize;
        match side % 2 {
            0 => (place[axis] > 0).then(|| tile - stride),
            _ => (place[axis] + 1 < self.counts[axis]).then_some(tile + stride),
        }
    }

    fn in_tiles(&self, (min, max): (DVec3, DVec3)) -> Aabb {
        convex::aabb(((min - self.origin) / self.size, (max - self.origin) / self.size))
    }
}

#[derive(Default)]
struct Builder {
    roots: Vec<Branch>,
    forks: Vec<Fork>,
    cells: Vec<Cell>,
    clusters: Vec<Cluster>,
    /// For each tile, the cell of each node that is a room.
    rooms: Vec<Vec<u32>>,
}

impl Builder {
    fn build(&mut self, lattice: &Lattice, tiles: &[Tile]) {
        tiles.iter().enumerate().for_each(|(at, tile)| self.add_tile(lattice, at, tile));
        let (outside, beyond) = (self.cells.len() as u32, self.clusters.len() as u32);
        self.cells.push(Cell { cluster: beyond, shutter: None, neighbours: Vec::new() });
        let mut portals: BTreeMap<(u32, usize, u32), Aabb> = BTreeMap::new();
        for (at, tile) in tiles.iter().enumerate() {
            let (min, max) = lattice.extent(at);
            let walls = Solid::enclosed_by(Plane::of_box(min, max).map(|it| (it, None)));
            for (side, wall) in walls.into_iter().flat_map(|it| it.faces).enumerate() {
                let outward = wall.plane.normal;
                for (room, share) in tile.rooms_along(tile.root(), wall.corners, -outward) {
                    let across = match lattice.neighbour(at, side) {
                        None => vec![(outside, share)],
                        Some(next) => {
                            let rooms = tiles[next].rooms_along(tiles[next].root(), share, outward);
                            rooms
                                .into_iter()
                                .map(|(it, share)| (self.rooms[next][it], share))
                                .collect()
                        }
                    };
                    for (other, share) in across {
                        let cell = self.rooms[at][room];
                        self.join(cell, other);
                        let [from, to] = [cell, other].map(|it| self.cells[it as usize].cluster);
                        let opening = lattice.in_tiles(convex::extent(share));
                        let all = portals.entry((from, side, to)).or_insert(opening);
                        *all = all.union(&opening);
                    }
                }
            }
        }
        for ((from, side, to), bounds) in portals {
            self.clusters[from as usize].portals[side].push(Portal { to, bounds });
        }
    }

    fn add_tile(&mut self, lattice: &Lattice, at: usize, tile: &Tile) {
        let shutter = |node: usize| match tile.nodes[node] {
            Node::Room { shutter, .. } => shutter,
            _ => None,
        };
        let by_cluster = groups(tile.nodes.len(), tile.joins.iter());
        let by_cell = groups(
            tile.nodes.len(),
            tile.joins.iter().filter(|it| shutter(it[0]) == shutter(it[1])),
        );
        let mut rooms = vec![0; tile.nodes.len()];
        let mut branches: Vec<Branch> = Vec::new();
        for (index, node) in tile.nodes.iter().enumerate() {
            branches.push(match *node {
                Node::Solid => Branch::Solid,
                Node::Room { shutter, extent } => {
                    let bounds = lattice.in_tiles(extent);
                    rooms[index] = if by_cell[index] == index {
                        self.cells.len() as u32
                    } else {
                        rooms[by_cell[index]]
                    };
                    if by_cluster[index] == index {
                        let (tile, portals) = (lattice.place(at).as_vec3(), Default::default());
                        self.clusters.push(Cluster { tile, bounds, portals });
                    }
                    let first = self.cells.get(rooms[by_cluster[index]] as usize);
                    let cluster = first.map_or(self.clusters.len() as u32 - 1, |it| it.cluster);
                    if by_cell[index] == index {
                        self.cells.push(Cell { cluster, shutter, neighbours: Vec::new() });
                    }
                    let all = &mut self.clusters[cluster as usize].bounds;
                    *all = all.union(&bounds);
                    Branch::Cell(rooms[index])
                }
                // Nothing is asked about the inside of a solid, so most tiles need no fork at all.
                Node::Fork(plane, sides) => match sides.map(|it| branches[it]) {
                    [Branch::Solid, only] | [only, Branch::Solid] => only,
                    [behind, in_front] if behind == in_front => behind,
                    sides => {
                        self.forks.push(Fork(plane.normal.extend(plane.offset).as_vec4(), sides));
                        Branch::Fork(self.forks.len() as u32 - 1)
                    }
                },
            });
        }
        tile.joins.iter().for_each(|&[a, b]| self.join(rooms[a], rooms[b]));
        self.roots.push(branches[tile.root()]);
        self.rooms.push(rooms);
    }

    fn join(&mut self, a: u32, b: u32) {
        for (cell, other) in [(a, b), (b, a)].into_iter().filter(|_| a != b) {
            let neighbours = &mut self.cells[cell as usize].neighbours;
            if let Err(at) = neighbours.binary_search(&other) {
                neighbours.insert(at, other);
            }
        }
    }

    fn finish(self, lattice: &Lattice, shutters: Vec<i64>, report: Reporter<'_>) -> Visibility {
        Visibility {
            origin: lattice.origin.as_vec3(),
            tile_m: lattice.size as f32,
            counts: lattice.counts.into(),
            tiles: self.roots,
            forks: self.forks,
            cells: self.cells,
            clusters: self.clusters.len() as u32 + 1,
            rows: beams::rows(&self.clusters, report),
            shutters,
        }
    }
}

/// For each of `count` things, the lowest of those that `joins` connect it with.
fn groups<'a>(count: usize, joins: impl Iterator<Item = &'a [usize; 2]>) -> Vec<usize> {
    let mut lower = Vec::from_iter(0..count);
    for pair in joins {
        let [a, b] = pair.map(|mut it| {
            while lower[it] != it {
                (lower[it], it) = (lower[lower[it]], lower[it]);
            }
            it
        });
        lower[a.max(b)] = a.min(b);
    }
    (0..count).for_each(|it| lower[it] = lower[lower[it]]);
    lower
}
