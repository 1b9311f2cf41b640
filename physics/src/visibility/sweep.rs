//! Finds the crossings between movers, from a table that each update builds afresh.
//!
//! Nothing is remembered about a pair, so spawns, teleports and changes of radius need no repair,
//! and a dense crowd costs time but no memory.

use std::ops::Range;

use super::block::Block;
use super::mover::{Mover, Sight};
use super::path::{Change, Finds, Leg, Path, crossed};
use super::sphere::{SLACK, Sphere};
use crate::lanes::{LANES, select_lanes};

/// Spheres that reach less than twice this share a table. In metres.
const SMALLEST_CLASS: f32 = 8.0;

/// Spheres that reach further than this share a table. In metres.
const LARGEST_CLASS: f32 = 65_536.0;

/// The depth of a row, as a multiple of its table's reach.
const ROW_DEPTH: f32 = 1.5;

/// How many times narrower than deep a bin is. A row is read in one run however many bins it
/// crosses, so narrow bins trim its ends for next to nothing.
const BINS_PER_ROW_DEPTH: usize = 4;

/// Every mover as a target, in a table for each size of sphere.
#[derive(Clone, Debug, Default)]
pub(super) struct Sweep {
    tables: Vec<Table>,
}

impl Sweep {
    pub(super) fn rebuild(&mut self, movers: &[Mover]) {
        for table in &mut self.tables {
            table.targets.clear();
            table.reach = 0.0;
        }
        for &Mover { key, sphere, sight, .. } in movers {
            sphere.path().for_each_leg(|leg| {
                let reach = sphere.reach() + leg.spread;
                let table = self.table_for(reach);
                table.reach = table.reach.max(reach);
                table.targets.push(Target { key, sphere, sight, leg });
            });
        }
        self.tables.retain(|table| !table.targets.is_empty());
        for table in &mut self.tables {
            table.sort();
        }
    }

    /// How many places [`find_crossings`](Self::find_crossings) has for observers.
    pub(super) fn len(&self) -> usize {
        self.tables.iter().map(|table| table.targets.len()).sum()
    }

    /// Reports the keys of observer and target for every crossing between two movers, whose observer
    /// is in `places`.
    pub(super) fn find_crossings(&self, places: Range<usize>, mut report: impl FnMut(u32, u32)) {
        // In the tables' order, each observer reads much the same blocks as the one before.
        let mut passed = 0;
        let observers = self.tables.iter().flat_map(|table| {
            let lane = |place: usize| place.saturating_sub(passed).min(table.targets.len());
            let lanes = lane(places.start)..lane(places.end);
            passed += table.targets.len();
            table.sorted(lanes)
        });
        for observer in observers {
            // A jump is binned at both ends, but observes only once.
            if observer.leg.finds == Finds::Leaving {
                continue;
            }
            let Some(path) = observer.sight.view(observer.sphere.path()) else { continue };
            self.find_crossings_of(path, |target| {
                if target != observer.key {
                    report(observer.key, target);
                }
            });
        }
    }

    /// Reports the key of every mover whose edge an observer has crossed along `path`.
    #[inline(always)]
    pub(super) fn find_crossings_of(&self, path: Path, mut report: impl FnMut(u32)) {
        path.for_each_leg(|leg| {
            for table in &self.tables {
                table.for_each_run(leg, |run| table.scan(run, path, leg, &mut report));
            }
        });
    }

    #[inline]
    fn table_for(&mut self, reach: f32) -> &mut Table {
        // A float's exponent, which is its logarithm.
        let class = reach.clamp(SMALLEST_CLASS, LARGEST_CLASS).to_bits() >> 23;
        let index = self.tables.iter().position(|table| table.class == class);
        let index = index.unwrap_or_else(|| {
            self.tables.push(Table { class, ..Table::default() });
            self.tables.len() - 1
        });
        &mut self.tables[index]
    }
}

/// A mover, binned at one leg of its path.
#[derive(Clone, Debug)]
struct Target {
    key: u32,
    sphere: Change<Sphere>,
    sight: Sight,
    leg: Leg,
}

impl Target {
    /// The furthest that either of its edges has moved.
    #[inline]
    fn shift(&self) -> f32 {
        if self.sphere.was.radius == self.sphere.now.radius { self.leg.shift() } else { f32::MAX }
    }
}

/// What the first test of a pair needs to know of [`LANES`] targets.
#[derive(Clone, Debug)]
struct TargetBlock {
    /// As they are now, keyed by their index in [`Table::targets`].
    spheres: Block,
    shifts: [f32; LANES],
}

/// Targets of one size, sorted into rows of bins.
///
/// The bins wrap around in both directions, so that their number follows that of the targets and
/// not the size of the world. Distant targets that share a bin are merely tested in vain.
#[derive(Clone, Debug, Default)]
struct Table {
    class: u32,
    /// No target reaches further from the centre of its leg.
    reach: f32,
    targets: Vec<Target>,
    x: Axis,
    z: Axis,
    /// The lane of `blocks` at which each bin starts, then that at which the last one ends.
    starts: Vec<u32>,
    blocks: Vec<TargetBlock>,
}

impl Table {
    /// A counting sort of `targets` into `blocks`.
    fn sort(&mut self) {
        let count = self.targets.len();
        // A few targets are quicker to test than to look up.
        let rows = if count <= 2 * LANES { 1 } else { count.isqrt().next_power_of_two() };
        let columns = if rows == 1 { 1 } else { rows * BINS_PER_ROW_DEPTH };
        let z = Axis { bins: rows, bins_per_metre: 1.0 / (ROW_DEPTH * self.reach) };
        let x =
            Axis { bins: columns, bins_per_metre: BINS_PER_ROW_DEPTH as f32 * z.bins_per_metre };
        (self.x, self.z) = (x, z);
        let bin = |Target { leg, .. }: &Target| z.bin(leg.centre.z) * columns + x.bin(leg.centre.x);

        self.starts.clear();
        self.starts.resize(rows * columns + 1, 0);
        for target in &self.targets {
            self.starts[bin(target)] += 1;
        }
        // Each bin's end, for now: filling it from the back leaves its start.
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }

        // Stale lanes may remain past the end, where no run includes them.
        let empty = TargetBlock { spheres: Block::EMPTY, shifts: [0.0; LANES] };
        self.blocks.resize(count.div_ceil(LANES), empty);
        for (index, target) in self.targets.iter().enumerate() {
            let start = &mut self.starts[bin(target)];
            *start -= 1;
            let (block, lane) =
                (&mut self.blocks[*start as usize / LANES], *start as usize % LANES);
            block.spheres.set(lane, index as u32, target.sphere.now);
            block.shifts[lane] = target.shift();
        }
    }

    fn sorted(&self, lanes: Range<usize>) -> impl Iterator<Item = &Target> {
        let index = |lane: usize| self.blocks[lane / LANES].spheres.key(lane % LANES) as usize;
        lanes.map(move |lane| &self.targets[index(lane)])
    }

    /// Visits disjoint runs of lanes that include every target that reaches `leg`.
    #[inline]
    fn for_each_run(&self, leg: Leg, mut visit: impl FnMut(Range<usize>)) {
        let distance = self.reach + leg.spread + SLACK;
        let columns = self.x.span(leg.centre.x, distance);
        for row in self.z.span(leg.centre.z, distance) {
            let starts = &self.starts[self.z.wrap(row) * self.x.bins..];
            let lanes = |bins: Range<usize>| starts[bins.start] as usize..starts[bins.end] as usize;
            if columns.end <= self.x.bins {
                visit(lanes(columns.clone()));
            } else {
                visit(lanes(columns.start..self.x.bins));
                visit(lanes(0..columns.end - self.x.bins));
            }
        }
    }

    /// A pair can have crossed only if it is now as close to an edge as the two have moved. That
    /// takes half the arithmetic of the full test, and few pairs pass it.
    #[inline(always)]
    fn scan(&self, run: Range<usize>, path: Path, leg: Leg, report: &mut impl FnMut(u32)) {
        let (first_block, shift) = (run.start / LANES, leg.shift());
        select_lanes(
            &self.blocks[first_block..run.end.div_ceil(LANES)],
            #[inline(always)]
            |block, lane| {
                block.spheres.sphere(lane).has_edge_near(path.now, shift + block.shifts[lane])
            },
            |offset, block| {
                if !run.contains(&(first_block * LANES + offset)) {
                    return;
                }
                let target = &self.targets[block.spheres.key(offset % LANES) as usize];
                let answers = |finds: Finds| finds.includes(path.now, target.sphere.now);
                if crossed(path, target.sphere) && answers(leg.finds) && answers(target.leg.finds) {
                    report(target.key);
                }
            },
        );
    }
}

/// One direction of a table.
#[derive(Clone, Copy, Debug, Default)]
struct Axis {
    /// A power of two.
    bins: usize,
    bins_per_metre: f32,
}

impl Axis {
    #[inline]
    fn bin(self, coordinate: f32) -> usize {
        self.wrap(self.unwrapped(coordinate))
    }

    /// The bins within `distance` of `coordinate`, each once. The end is not wrapped.
    #[inline]
    fn span(self, coordinate: f32, distance: f32) -> Range<usize> {
        let first = self.unwrapped(coordinate - distance);
        let count = (self.unwrapped(coordinate + distance).abs_diff(first) + 1).min(self.bins);
        self.wrap(first)..self.wrap(first) + count
    }

    /// Never decreases as `coordinate` grows, which is all that a search relies on.
    #[inline]
    fn unwrapped(self, coordinate: f32) -> usize {
        // Floats around this one are whole numbers with consecutive bits. Adding it rounds for a
        // fraction of the cost of a saturating cast.
        const WHOLE_NUMBERS: f32 = (3 << 22) as f32;
        (coordinate * self.bins_per_metre + WHOLE_NUMBERS).to_bits() as usize
    }

    #[inline]
    fn wrap(self, bin: usize) -> usize {
        bin & (self.bins - 1)
    }
}
