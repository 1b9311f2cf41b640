//! The light in every cell of a grid, kept up as columns come and blocks change.

use std::collections::VecDeque;
use std::sync::Arc;

use demesne_physics::{Blocks, Lookup};
use glam::IVec3;

use super::Light;
use crate::blocks::{SIDES, cells_in, column_of, index_of};
use crate::{Block, CHUNK, Chunk, Column, Grid};

pub(crate) type LightChunk = Arc<[Light; Chunk::CELLS]>;

/// Where each of the two lights is in a [`Light`].
const SKY: u8 = 4;
const LAMPS: u8 = 0;

#[derive(Debug)]
pub(crate) struct LightField {
    pub(crate) columns: Lookup<[i32; 2], Box<[LightChunk]>>,
    /// Most chunks are one of these two, and share it.
    open: LightChunk,
    dark: LightChunk,
    /// The cells whose light has changed, until the owner takes them.
    pub(crate) changed: Vec<IVec3>,
}

impl LightField {
    pub(crate) fn new() -> Self {
        let [open, dark] = [Light::OPEN, Light(0)].map(|it| Arc::new([it; Chunk::CELLS]));
        Self { columns: Lookup::default(), open, dark, changed: Vec::new() }
    }

    pub(crate) fn get(&self, cell: IVec3) -> Option<Light> {
        let chunk = self.columns.get(&column_of(cell)).filter(|_| cell.y >= 0)?;
        Some(chunk.get((cell.y >> 4) as usize).map_or(Light::OPEN, |it| it[index_of(cell)]))
    }

    /// Lights a column that has just joined `grid`.
    pub(crate) fn add(&mut self, grid: &Grid, at: [i32; 2], column: &Column) {
        let corner = IVec3::new(at[0], 0, at[1]) * CHUNK;
        let (mut sun, mut chunks, mut seeds) = ([15; 256], Vec::new(), VecDeque::new());
        for (level, chunk) in column.chunks().iter().enumerate().rev() {
            let base = corner.with_y(level as i32 * CHUNK);
            chunks.push(
                self.shine_down(grid, chunk, &mut sun, |local| seeds.push_back(base + local)),
            );
        }
        chunks.reverse();
        for side in &SIDES[..4] {
            let Some(others) = self.columns.get(&[at[0] + side.x, at[1] + side.z]) else {
                continue;
            };
            let (low, high) = (side.max(IVec3::ZERO) * 15, 15 + side.min(IVec3::ZERO) * 15);
            let pairs = chunks.iter().zip(others).enumerate();
            for (level, (own, other)) in pairs.filter(|(_, (a, b))| !Arc::ptr_eq(a, b)) {
                for cell in cells_in(low, high).map(|it| it + corner.with_y(level as i32 * CHUNK)) {
                    let (here, there) = (own[index_of(cell)], other[index_of(cell + *side)]);
                    seeds.extend(outshines(here, there).then_some(cell));
                    seeds.extend(outshines(there, here).then_some(cell + *side));
                }
            }
        }
        self.columns.insert(at, chunks.into());
        self.spread(grid, seeds.clone(), SKY);
        self.spread(grid, seeds, LAMPS);
    }

    /// Takes the sunlight in `sun` down through a chunk, and tells `seed` where light may spread.
    fn shine_down(
        &self,
        grid: &Grid,
        chunk: &Chunk,
        sun: &mut [u8; 256],
        mut seed: impl FnMut(IVec3),
    ) -> LightChunk {
        let catalogue = grid.catalogue();
        if chunk.palette() == [Block::AIR] && *sun == [15; 256] {
            return self.open.clone();
        }
        if *sun == [0; 256] && chunk.palette().iter().all(|&it| catalogue.traits(it).light == 0) {
            return self.dark.clone();
        }
        let (mut lights, mut is_opaque) = ([Light(0); Chunk::CELLS], [false; Chunk::CELLS]);
        for cell in (0..Chunk::CELLS).rev() {
            let (traits, sun) = (catalogue.traits(chunk.get(cell)), &mut sun[cell & 255]);
            *sun = match *sun {
                _ if traits.is_opaque => 0,
                15 if !traits.dims => 15,
                weaker => weaker.saturating_sub(1),
            };
            (lights[cell], is_opaque[cell]) = (Light(*sun << SKY | traits.light), traits.is_opaque);
        }
        for cell in (0..Chunk::CELLS).filter(|&cell| lights[cell] != Light(0)) {
            let (x, z) = (cell & 15, cell >> 4 & 15);
            let lights_up =
                |other: usize| !is_opaque[other] && outshines(lights[cell], lights[other]);
            if lights[cell].block() > 0
                || x > 0 && lights_up(cell - 1)
                || x < 15 && lights_up(cell + 1)
                || z > 0 && lights_up(cell - 16)
                || z < 15 && lights_up(cell + 16)
            {
                seed(IVec3::new(x as i32, cell as i32 >> 8, z as i32));
            }
        }
        Arc::new(lights)
    }

    /// Follows a change of the blocks in `cells`: takes away all light that may have come by way of
    /// them, and lets what is left around flow back.
    pub(crate) fn mend(&mut self, grid: &Grid, cells: &[IVec3]) {
        for shift in [SKY, LAMPS] {
            let (mut doubted, mut seeds) = (VecDeque::new(), VecDeque::new());
            for &cell in cells {
                doubted.push_back((cell, self.level(cell, shift)));
                self.reset(grid, cell, shift);
                seeds.push_back(cell);
            }
            while let Some((cell, was)) = doubted.pop_front() {
                for side in SIDES {
                    let (next, level) = (cell + side, self.level(cell + side, shift));
                    let is_sunbeam = shift == SKY && side.y < 0 && was == 15;
                    if level > 0 && next.y < grid.height() && (level < was || is_sunbeam) {
                        doubted.extend(self.reset(grid, next, shift).then_some((next, level)));
                    }
                    seeds.extend((level > 0).then_some(next));
                }
            }
            self.spread(grid, seeds, shift);
        }
    }

    /// Leaves a cell only the light that it gives itself. Returns whether that changed it.
    fn reset(&mut self, grid: &Grid, cell: IVec3, shift: u8) -> bool {
        let own = grid.traits(cell).filter(|_| shift == LAMPS).map_or(0, |it| it.light);
        let differs = self.level(cell, shift) != own;
        if differs {
            self.put(cell, shift, own);
        }
        differs
    }

    fn spread(&mut self, grid: &Grid, mut seeds: VecDeque<IVec3>, shift: u8) {
        while let Some(cell) = seeds.pop_front() {
            let level = self.level(cell, shift);
            for side in SIDES.into_iter().filter(|_| level > 1) {
                let next = cell + side;
                let is_inside = (0..grid.height()).contains(&next.y);
                let Some(traits) = grid.traits(next).filter(|it| is_inside && !it.is_opaque) else {
                    continue;
                };
                let is_sunbeam = shift == SKY && side.y < 0 && level == 15 && !traits.dims;
                let given = level - u8::from(!is_sunbeam);
                if self.level(next, shift) < given {
                    self.put(next, shift, given);
                    seeds.push_back(next);
                }
            }
        }
    }

    fn level(&self, cell: IVec3, shift: u8) -> u8 {
        self.get(cell).map_or(0, |light| light.0 >> shift & 15)
    }

    fn put(&mut self, cell: IVec3, shift: u8, level: u8) {
        let column = self.columns.get_mut(&column_of(cell));
        if let Some(chunk) = column.and_then(|it| it.get_mut((cell.y >> 4) as usize)) {
            let light = &mut Arc::make_mut(chunk)[index_of(cell)];
            light.0 = light.0 & !(15 << shift) | level << shift;
            self.changed.push(cell);
        }
    }
}

fn outshines(light: Light, beside: Light) -> bool {
    light.sky() > beside.sky() + 1 || light.block() > beside.block() + 1
}
