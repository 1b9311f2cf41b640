//! Finds the crossings between movers, from a table that each update builds afresh.
//!
//! Nothing is remembered about a pair, so spawns, teleports and changes of radius need no repair,
//! and a dense crowd costs time but no memory.

use std::ops::Range;

use super::block::{Block, LANES, Lanes};
use super::grid::HALF_WORLD;
use super::mover::Mover;
use super::path::{Change, Finds, Leg, Path, crossed};
use super::sphere::{SLACK, Sphere};

/// Spheres that reach less than 2^this m share a table.
const SMALLEST_CLASS: u32 = 4;

/// Spheres that reach 2^this m or more share a table.
const LARGEST_CLASS: u32 = 16;

/// How many times narrower than deep a bin is. A row is read in one run however many bins it
/// crosses, so narrow bins trim its ends for nothing.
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
        for (index, mover) in movers.iter().enumerate() {
            mover.sphere.path().for_each_leg(|leg| {
                let reach = mover.sphere.reach() + leg.spread;
                let table = self.table_for(reach);
                table.reach = table.reach.max(reach);
                let (x, z) = (leg.centre.x, leg.centre.z);
                table.targets.push(Target { mover: index as u32, x, z, bin: 0, finds: leg.finds });
            });
        }
        self.tables.retain(|table| !table.targets.is_empty());
        for table in &mut self.tables {
            table.sort(movers);
        }
    }

    /// Reports the key of every mover whose sphere an observer has entered or left along `path`.
    #[inline]
    pub(super) fn follow(&self, path: Path, mut report: impl FnMut(u32)) {
        path.for_each_leg(|leg| {
            for table in &self.tables {
                table.for_each_run(leg, |run| table.scan(run, path, leg.finds, &mut report));
            }
        });
    }

    #[inline]
    fn table_for(&mut self, reach: f32) -> &mut Table {
        let class = (reach as u32).clamp(1 << (SMALLEST_CLASS - 1), 1 << LARGEST_CLASS).ilog2();
        let index = self.tables.iter().position(|table| table.class == class);
        let index = index.unwrap_or_else(|| {
            self.tables.push(Table { class, ..Table::default() });
            self.tables.len() - 1
        });
        &mut self.tables[index]
    }
}

/// One leg of a mover's path.
#[derive(Clone, Debug)]
struct Target {
    mover: u32,
    x: f32,
    z: f32,
    bin: u32,
    finds: Finds,
}

/// Targets of one size, sorted into rows of bins.
///
/// The bins wrap around in both directions, so that their number follows that of the targets and
/// not the size of the world. Distant targets that share a bin are merely tested in vain.
#[derive(Clone, Debug, Default)]
struct Table {
    class: u32,
    /// No target, before or after its step, reaches further from where it is binned.
    reach: f32,
    targets: Vec<Target>,
    x: Axis,
    z: Axis,
    /// Where each bin starts in `blocks` and `finds`, then where the last one ends.
    starts: Vec<u32>,
    blocks: Vec<Change<Block>>,
    finds: Vec<Finds>,
}

impl Table {
    /// A counting sort of `targets` into `blocks`.
    fn sort(&mut self, movers: &[Mover]) {
        let count = self.targets.len();
        // A few targets are quicker to test than to look up.
        let rows = if count <= 2 * LANES { 1 } else { count.isqrt().next_power_of_two() };
        let columns = if rows == 1 { 1 } else { rows * BINS_PER_ROW_DEPTH };
        self.z = Axis { bins: rows, bins_per_metre: 1.0 / self.reach };
        self.x = Axis { bins: columns, bins_per_metre: BINS_PER_ROW_DEPTH as f32 / self.reach };

        self.starts.clear();
        self.starts.resize(rows * columns + 1, 0);
        for target in &mut self.targets {
            let bin = self.z.bin(target.z) * columns + self.x.bin(target.x);
            target.bin = bin as u32;
            self.starts[bin] += 1;
        }
        // Each bin's end, for now: filling it from the back leaves its start.
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }

        // Stale lanes may remain past the end, where no run includes them.
        self.blocks.resize(count.div_ceil(LANES), Change { was: Block::EMPTY, now: Block::EMPTY });
        self.finds.resize(count, Finds::Both);
        for target in &self.targets {
            let start = &mut self.starts[target.bin as usize];
            *start -= 1;
            let (index, mover) = (*start as usize, &movers[target.mover as usize]);
            let block = &mut self.blocks[index / LANES];
            block.was.set(index % LANES, mover.key, mover.sphere.was);
            block.now.set(index % LANES, mover.key, mover.sphere.now);
            self.finds[index] = target.finds;
        }
    }

    /// Visits disjoint runs of targets that include all that reach `leg`.
    #[inline]
    fn for_each_run(&self, leg: Leg, mut visit: impl FnMut(Range<usize>)) {
        let distance = self.reach + leg.spread + SLACK;
        let columns = self.x.span(leg.centre.x, distance);
        for row in self.z.span(leg.centre.z, distance) {
            let starts = &self.starts[self.z.wrap(row) * self.x.bins..];
            let mut run = columns.start..columns.end.min(self.x.bins);
            loop {
                visit(starts[run.start] as usize..starts[run.end] as usize);
                if run.start == 0 || columns.end <= self.x.bins {
                    break;
                }
                run = 0..columns.end - self.x.bins;
            }
        }
    }

    #[inline]
    fn scan(&self, run: Range<usize>, path: Path, finds: Finds, report: &mut impl FnMut(u32)) {
        for number in run.start / LANES..run.end.div_ceil(LANES) {
            let Change { was, now } = &self.blocks[number];
            let target = |lane| -> Change<Sphere> {
                Change { was: was.sphere(lane), now: now.sphere(lane) }
            };
            for lane in Lanes::passing(|lane| crossed(path, target(lane))) {
                let index = number * LANES + lane;
                if run.contains(&index)
                    && finds.includes(path.now, now.sphere(lane))
                    && self.finds[index].includes(path.now, now.sphere(lane))
                {
                    report(now.key(lane));
                }
            }
        }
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
        let count = (self.unwrapped(coordinate + distance) + 1 - first).min(self.bins);
        self.wrap(first)..self.wrap(first) + count
    }

    /// Never decreases as `coordinate` grows, which is all that a search relies on.
    #[inline]
    fn unwrapped(self, coordinate: f32) -> usize {
        ((coordinate + HALF_WORLD) * self.bins_per_metre) as u32 as usize
    }

    #[inline]
    fn wrap(self, bin: usize) -> usize {
        bin & (self.bins - 1)
    }
}
