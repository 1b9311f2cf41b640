//! What can be seen from where. It may show too much, and never too little.
//!
//! Space is cut into cubic tiles. What hangs together within a tile is a *cluster*, so a wall of any
//! thickness or angle parts two clusters. [`beams`] finds the clusters that lines join. Doors and
//! breakable brushes are *shutters*, which divide a cluster into *cells*: of all that a cluster may
//! see, only what can be reached past the open shutters is in sight.

mod beams;
mod cells;
mod tile;

use demesne_domains::{Aabb, Vec3};
use glam::{UVec3, Vec4};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// A box in more tiles than this is taken to be everywhere.
const WIDEST_BOX: u32 = 4096;

/// The cells of a level, and what each may see.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Visibility {
    origin: Vec3,
    tile_m: f32,
    counts: [u32; 3],
    /// Along x, then y, then z.
    tiles: Vec<Branch>,
    /// Each after those that it leads to.
    forks: Vec<Fork>,
    /// The last is all that lies outside the tiles.
    cells: Vec<Cell>,
    clusters: u32,
    /// For each cluster, a bit for each cluster.
    #[serde(with = "serde_bytes")]
    rows: Vec<u8>,
    /// Their fixtures' keys.
    shutters: Vec<i64>,
}

/// A part of a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Branch {
    Solid,
    Cell(u32),
    Fork(u32),
}

/// A plane, and what is behind it and in front of it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Fork(Vec4, [Branch; 2]);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Cell {
    cluster: u32,
    /// The one that fills it while closed.
    shutter: Option<u32>,
    neighbours: Vec<u32>,
}

/// Some cells. With none, nothing is known of where a thing is, and so it is never hidden.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cells(SmallVec<[u32; 8]>);

/// The cells that may be seen from somewhere.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InSight(Vec<bool>);

impl Visibility {
    /// The cells that a box reaches into.
    pub fn cells_touching(&self, bounds: Aabb) -> Cells {
        let (mut cells, counts) = (Cells::default(), UVec3::from(self.counts));
        let [low, high] =
            [bounds.min, bounds.max].map(|it| ((it - self.origin) / self.tile_m).floor());
        if low.min_element() < 0.0 || high.cmpge(counts.as_vec3()).any() {
            cells.insert(self.outside());
        }
        let (first, end) = (low.as_uvec3().min(counts), (high + 1.0).as_uvec3().min(counts));
        if end.saturating_sub(first).element_product() > WIDEST_BOX {
            return Cells::default();
        }
        let (centre, half) = (bounds.centre(), bounds.size() / 2.0);
        let mut waiting = SmallVec::<[Branch; 16]>::new();
        for (y, z) in (first.z..end.z).flat_map(|z| (first.y..end.y).map(move |y| (y, z))) {
            let row = (z * counts.y + y) * counts.x;
            waiting.extend((first.x..end.x).map(|x| self.tiles[(row + x) as usize]));
            while let Some(branch) = waiting.pop() {
                match branch {
                    Branch::Solid => {}
                    Branch::Cell(cell) => cells.insert(cell),
                    Branch::Fork(fork) => {
                        let Fork(plane, [behind, in_front]) = self.forks[fork as usize];
                        let height = plane.truncate().dot(centre) - plane.w;
                        let reach = plane.truncate().abs().dot(half);
                        waiting.extend((height <= reach).then_some(behind));
                        waiting.extend((height >= -reach).then_some(in_front));
                    }
                }
            }
        }
        cells
    }

    /// What may be seen from anywhere in `cells`. `open` is the property `level-open` of the
    /// domain's holder: a bit for each door that is not shut and each brush that is breached.
    pub fn seen_from(&self, cells: &Cells, open: &[u8]) -> InSight {
        let mut seen = vec![cells.0.is_empty(); self.cells.len()];
        for &cell in &cells.0 {
            seen.iter_mut()
                .zip(self.seen_from_one(cell, open).0)
                .for_each(|(all, own)| *all |= own);
        }
        InSight(seen)
    }

    /// How many cells there are.
    pub fn cell_count(&self) -> usize {
        self.cells.len()
    }

    pub(crate) fn shutters(&self) -> &[i64] {
        &self.shutters
    }

    pub(crate) fn seen_from_one(&self, start: u32, open: &[u8]) -> InSight {
        let (mut seen, mut waiting) = (vec![false; self.cells.len()], vec![start]);
        let Some(own) = self.cells.get(start as usize) else {
            return InSight(vec![true; seen.len()]);
        };
        let row = &self.rows[own.cluster as usize * self.clusters.div_ceil(8) as usize..];
        seen[start as usize] = true;
        while let Some(cell) = waiting.pop() {
            for &next in &self.cells[cell as usize].neighbours {
                let Cell { cluster, shutter, .. } = self.cells[next as usize];
                // A line that has left the tiles never comes back.
                if bit(row, cluster)
                    && !std::mem::replace(&mut seen[next as usize], true)
                    && next != self.outside()
                    && shutter.is_none_or(|shutter| bit(open, shutter))
                {
                    waiting.push(next);
                }
            }
        }
        InSight(seen)
    }

    /// Whether every index leads somewhere, and no fork is reached twice.
    pub(crate) fn is_sound(&self) -> bool {
        let (cells, mut is_reached) = (self.cells.len(), vec![false; self.forks.len()]);
        let tiles: u64 = self.counts.iter().map(|&it| u64::from(it.min(1 << 20))).product();
        let from_forks = self.forks.iter().enumerate().flat_map(|(at, it)| it.1.map(|to| (at, to)));
        let mut branches = from_forks.chain(self.tiles.iter().map(|&to| (self.forks.len(), to)));
        let is_cell = |cell: &Cell| {
            cell.cluster < self.clusters && cell.neighbours.iter().all(|&it| (it as usize) < cells)
        };
        (1..1 << 20).contains(&tiles)
            && tiles == self.tiles.len() as u64
            && (1..=cells::MOST_CELLS).contains(&cells)
            && self.cells.iter().all(is_cell)
            && self.rows.len() as u64
                == u64::from(self.clusters) * u64::from(self.clusters.div_ceil(8))
            && branches.all(|(from, to)| match to {
                Branch::Solid => true,
                Branch::Cell(cell) => (cell as usize) < cells,
                Branch::Fork(fork) => {
                    (fork as usize) < from
                        && !std::mem::replace(&mut is_reached[fork as usize], true)
                }
            })
    }

    fn outside(&self) -> u32 {
        self.cells.len() as u32 - 1
    }
}

impl Cells {
    pub(crate) fn add(&mut self, other: &Self) {
        other.0.iter().for_each(|&cell| self.insert(cell));
    }

    pub(crate) fn numbers(&self) -> &[u32] {
        &self.0
    }

    fn insert(&mut self, cell: u32) {
        if let Err(at) = self.0.binary_search(&cell) {
            self.0.insert(at, cell);
        }
    }
}

impl InSight {
    /// Whether anything in `cells` may be seen.
    pub fn holds(&self, cells: &Cells) -> bool {
        cells.0.is_empty() || cells.0.iter().any(|&cell| self.has(cell))
    }

    /// Whether anything beyond the level may be seen, such as the sky.
    pub fn holds_outside(&self) -> bool {
        self.0.last().is_none_or(|&it| it)
    }

    pub(crate) fn has(&self, cell: u32) -> bool {
        self.0.get(cell as usize).is_none_or(|&it| it)
    }
}

pub(crate) fn bit(bits: &[u8], number: u32) -> bool {
    bits.get(number as usize / 8).is_some_and(|byte| byte >> (number % 8) & 1 != 0)
}

pub(crate) fn set_bit(bits: &mut [u8], number: u32) {
    bits[number as usize / 8] |= 1 << (number % 8);
}
