//! Spheres stored a column at a time, so that a test runs on several at once.

use std::hint::black_box;

use glam::Vec3;

use super::sphere::Sphere;
use crate::lanes::{LANES, select_lanes};

/// An unordered list of keyed spheres.
#[derive(Clone, Debug, Default)]
pub(super) struct SphereList {
    blocks: Vec<Block>,
    len: usize,
}

impl SphereList {
    /// Calls `visit` with the index, key and sphere of each member that passes `test`.
    ///
    /// `test` should be free of branches and `#[inline(always)]`, and must fail [`Sphere::ABSENT`].
    #[inline(always)]
    pub(super) fn select(
        &self,
        test: impl Fn(Sphere) -> bool,
        mut visit: impl FnMut(usize, u32, Sphere),
    ) {
        select_lanes(
            &self.blocks,
            #[inline(always)]
            |block, lane| test(block.sphere(lane)),
            |index, block| visit(index, block.key(index % LANES), block.sphere(index % LANES)),
        );
    }

    /// Starts the list on its way into the processor's cache, by reading from each line of it.
    ///
    /// With nothing waiting on them, many such reads overlap, where those of a scan would queue.
    #[inline]
    pub(super) fn prefetch(&self) {
        let touch = |block: &Block| block.x[0].to_bits() ^ block.z[0].to_bits() ^ block.keys[0];
        black_box(self.blocks.iter().fold(0, |all, block| all ^ touch(block)));
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn member(&self, index: usize) -> (u32, Sphere) {
        let block = &self.blocks[index / LANES];
        (block.key(index % LANES), block.sphere(index % LANES))
    }

    pub(super) fn position(&self, key: u32) -> Option<usize> {
        self.blocks.iter().flat_map(|block| &block.keys).take(self.len).position(|&k| k == key)
    }

    #[inline]
    pub(super) fn push(&mut self, key: u32, sphere: Sphere) {
        if self.len == self.blocks.len() * LANES {
            self.add_block();
        }
        self.blocks[self.len / LANES].set(self.len % LANES, key, sphere);
        self.len += 1;
    }

    fn add_block(&mut self) {
        if self.blocks.len() == self.blocks.capacity() {
            // These lists are most of a static's memory, and doubling would waste a third of it.
            self.blocks.reserve_exact(1 + self.blocks.len() / 4);
        }
        self.blocks.push(Block::EMPTY);
    }

    /// Removes a member, and moves the last one into its place.
    pub(super) fn swap_remove(&mut self, index: usize) {
        self.len -= 1;
        let (key, sphere) = self.member(self.len);
        self.blocks[index / LANES].set(index % LANES, key, sphere);
        self.blocks[self.len / LANES].set(self.len % LANES, 0, Sphere::ABSENT);
        self.blocks.truncate(self.len.div_ceil(LANES));
    }

    /// Empties the list and keeps its memory.
    pub(super) fn clear(&mut self) {
        self.blocks.clear();
        self.len = 0;
    }

    /// Gives memory back if most of it is unused.
    pub(super) fn trim(&mut self) {
        trim(&mut self.blocks);
    }
}

/// Gives back the memory of a vector that has shrunk far below its peak.
pub(super) fn trim<T>(vector: &mut Vec<T>) {
    if vector.capacity() > 4 * vector.len() + 16 {
        vector.shrink_to(2 * vector.len());
    }
}

/// [`LANES`] keyed spheres. Unused lanes hold [`Sphere::ABSENT`], so loops need no remainder.
#[derive(Clone, Debug)]
pub(super) struct Block {
    x: [f32; LANES],
    y: [f32; LANES],
    z: [f32; LANES],
    radii: [f32; LANES],
    keys: [u32; LANES],
}

impl Block {
    pub(super) const EMPTY: Self = Self {
        x: [Sphere::ABSENT.centre.x; LANES],
        y: [Sphere::ABSENT.centre.y; LANES],
        z: [Sphere::ABSENT.centre.z; LANES],
        radii: [Sphere::ABSENT.radius; LANES],
        keys: [0; LANES],
    };

    #[inline(always)]
    pub(super) fn sphere(&self, lane: usize) -> Sphere {
        let centre = Vec3 { x: self.x[lane], y: self.y[lane], z: self.z[lane] };
        Sphere { centre, radius: self.radii[lane] }
    }

    #[inline(always)]
    pub(super) fn key(&self, lane: usize) -> u32 {
        self.keys[lane]
    }

    #[inline(always)]
    pub(super) fn set(&mut self, lane: usize, key: u32, sphere: Sphere) {
        self.x[lane] = sphere.centre.x;
        self.y[lane] = sphere.centre.y;
        self.z[lane] = sphere.centre.z;
        self.radii[lane] = sphere.radius;
        self.keys[lane] = key;
    }
}
