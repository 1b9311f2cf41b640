//! The greedy mesher. Whole rows of cells are compared as bits, so a face that is hidden costs
//! nothing, and only those that show are lit and merged.

use glam::IVec3;

use super::palette::{CLEAR, FLUID, Form, SHAPED};
use super::quads::{Quads, TANGENTS};
use super::survey::{Rows, STEPS, Survey, bits};
use super::{CHUNK, Cells, ChunkMesh, Palette, shapes};

/// The bits of a row that are the chunk's own cells.
pub(super) const INNER: u32 = ((1 << CHUNK) - 1) << 1;

/// For each slice along an axis, the faces that show: a bit across, in a row for each step up.
type Slices = [[u16; CHUNK]; CHUNK];

/// Turns cells into faces with ambient occlusion and smooth light. Keep one for each thread.
pub struct Mesher {
    survey: Box<Survey>,
    quads: Quads,
    plane: Box<Plane>,
}

/// The faces of one slice. Those merge whose blocks and corners are the same.
struct Plane {
    blocks: [[u16; CHUNK]; CHUNK],
    corners: [[[u16; 4]; CHUNK]; CHUNK],
}

impl Default for Mesher {
    fn default() -> Self {
        let plane = Plane { blocks: Default::default(), corners: Default::default() };
        Self { survey: Box::new(Survey::new()), quads: Quads::default(), plane: Box::new(plane) }
    }
}

impl Mesher {
    /// The faces of the chunk whose least cell is 16 times `chunk`.
    pub fn mesh(&mut self, palette: &Palette, cells: &Cells, chunk: IVec3) -> ChunkMesh {
        let forms = &palette.0.forms;
        self.survey.classify(cells, &palette.0.classes);
        if self.survey.found == 0 {
            return ChunkMesh::default();
        }
        self.survey.sample(cells);
        self.quads.begin(chunk);
        // Tops go first, since liquids are drawn in order and a waterfall stands before its pool.
        self.cubes::<3>(cells, forms);
        self.cubes::<0>(cells, forms);
        self.cubes::<1>(cells, forms);
        self.cubes::<2>(cells, forms);
        self.cubes::<4>(cells, forms);
        self.cubes::<5>(cells, forms);
        if self.survey.found & FLUID != 0 {
            shapes::banks(&self.survey, cells, forms, &mut self.quads);
        }
        if self.survey.found & SHAPED != 0 {
            shapes::shaped(&self.survey, cells, forms, &mut self.quads);
        }
        self.quads.finish()
    }

    fn cubes<const FACING: usize>(&mut self, cells: &Cells, forms: &[Form]) {
        let Survey { opaque, fluid, found, .. } = &*self.survey;
        let mut showing = [[0; CHUNK]; CHUNK];
        each_row(&mut showing, |y, z| opaque[y][z] & !beyond::<FACING>(opaque, y, z));
        if found & CLEAR != 0 {
            each_row(&mut showing, |y, z| clear_faces::<FACING>(&self.survey, cells, y, z));
        }
        let mut tops = [[0; CHUNK]; CHUNK];
        let has_tops = FACING == 3 && found & FLUID != 0;
        if has_tops {
            each_row(&mut tops, |y, z| fluid[y][z] & !fluid[y + 1][z]);
        }
        self.slices::<FACING, false>(&turned::<FACING>(&showing), cells, forms);
        if has_tops {
            self.slices::<FACING, true>(&tops, cells, forms);
        }
    }

    /// The top of a fluid lies within its own cell, and has that cell's light.
    fn slices<const FACING: usize, const IS_FLUID: bool>(
        &mut self,
        slices: &Slices,
        cells: &Cells,
        forms: &[Form],
    ) {
        let (axis, [across, up]) = (FACING / 2, TANGENTS[FACING / 2]);
        for (slice, rows) in slices.iter().enumerate().filter(|it| *it.1 != [0; CHUNK]) {
            let first = Cells::index(IVec3::ZERO) + slice * STEPS[axis];
            let mut filled = 0;
            rows.iter().enumerate().for_each(|(v, row)| filled |= u32::from(*row != 0) << v);
            for v in bits(filled).map(|it| it % CHUNK) {
                for u in bits(rows[v].into()).map(|it| it % CHUNK) {
                    let cell = first + u * STEPS[across] + v * STEPS[up];
                    let front = if IS_FLUID { cell } else { next::<FACING>(cell) };
                    self.plane.blocks[v][u] = cells.blocks[cell];
                    self.plane.corners[v][u] = self.survey.corners(front, STEPS[across], STEPS[up]);
                }
            }
            self.plane.merge(*rows, filled, |[u, v], [width, height], block, corners| {
                let form = &forms[usize::from(block)];
                let (mut min, mut max) =
                    ([slice * 16; 3], [slice * 16 + usize::from(form.height); 3]);
                (min[across], max[across]) = (u * 16, (u + width) * 16);
                (min[up], max[up]) = (v * 16, (v + height) * 16);
                let room = [min, max].map(|corner| corner.map(|it| it as u16));
                self.quads.push_side(FACING, (form.surface, form.paints[FACING]), room, corners);
            });
        }
    }
}

impl Plane {
    /// Covers the set bits with rectangles: each as wide as it can be, and then as high.
    #[inline(always)]
    fn merge(
        &self,
        mut rows: [u16; CHUNK],
        filled: u32,
        mut emit: impl FnMut([usize; 2], [usize; 2], u16, [u16; 4]),
    ) {
        for v in bits(filled).map(|it| it % CHUNK) {
            let mut row = u32::from(rows[v]);
            while row != 0 {
                let u = row.trailing_zeros() as usize % CHUNK;
                let (block, corners) = (self.blocks[v][u], self.corners[v][u]);
                let is_same = |u: usize, v: usize| {
                    (self.corners[v][u % CHUNK] == corners) & (self.blocks[v][u % CHUNK] == block)
                };
                // A face is stretched only along a way in which its light does not change.
                let [a, b, c, d] = corners;
                let (mut width, mut height) = (1, 1);
                while (a == b) & (c == d) & (row >> (u + width) & 1 != 0) & is_same(u + width, v) {
                    width += 1;
                }
                let run = (((1_u32 << width) - 1) << u) as u16;
                while (a == c)
                    & (b == d)
                    & (v + height < CHUNK)
                    & (rows[(v + height) % CHUNK] & run == run)
                    && (u..u + width).all(|u| is_same(u, (v + height) % CHUNK))
                {
                    rows[(v + height) % CHUNK] &= !run;
                    height += 1;
                }
                row &= !u32::from(run);
                emit([u, v], [width, height], block, corners);
            }
        }
    }
}

/// Adds bits to each of the chunk's own rows, from a function of its padded y and z.
#[inline(always)]
fn each_row(rows: &mut Slices, mut bits: impl FnMut(usize, usize) -> u32) {
    for (y, layer) in rows.iter_mut().enumerate() {
        for (z, row) in layer.iter_mut().enumerate() {
            *row |= (bits(y + 1, z + 1) >> 1) as u16;
        }
    }
}

/// A clear cube shows against all but an opaque one and its own kind.
fn clear_faces<const FACING: usize>(survey: &Survey, cells: &Cells, y: usize, z: usize) -> u32 {
    let mut showing = survey.clear[y][z] & !beyond::<FACING>(&survey.opaque, y, z) & INNER;
    for x in bits(showing & beyond::<FACING>(&survey.clear, y, z)) {
        let cell = x + y * STEPS[1] + z * STEPS[2];
        showing ^= u32::from(cells.blocks[cell] == cells.blocks[next::<FACING>(cell)]) << x;
    }
    showing
}

/// From rows along x by y and z, to the slices of a facing.
fn turned<const FACING: usize>(rows: &Slices) -> Slices {
    match FACING / 2 {
        0 => {
            // Each layer is a square of bits, which is transposed by swapping ever smaller blocks.
            let mut by_z: Slices = std::array::from_fn(|z| std::array::from_fn(|y| rows[y][z]));
            for (shift, mask) in [(8, 0x00ff), (4, 0x0f0f), (2, 0x3333), (1, 0x5555)] {
                for low in (0..CHUNK).filter(|it| it & shift == 0) {
                    let (before, after) = by_z.split_at_mut(low + shift);
                    for (low, high) in before[low].iter_mut().zip(&mut after[0]) {
                        let swapped = (*low >> shift ^ *high) & mask;
                        (*low, *high) = (*low ^ swapped << shift, *high ^ swapped);
                    }
                }
            }
            by_z
        }
        1 => *rows,
        _ => std::array::from_fn(|z| std::array::from_fn(|y| rows[y][z])),
    }
}

/// The row of the cells that a row's faces look at.
#[inline(always)]
pub(super) fn beyond<const FACING: usize>(rows: &Rows, y: usize, z: usize) -> u32 {
    match FACING {
        0 => rows[y][z] << 1,
        1 => rows[y][z] >> 1,
        2 => rows[y - 1][z],
        3 => rows[y + 1][z],
        4 => rows[y][z - 1],
        _ => rows[y][z + 1],
    }
}

#[inline(always)]
pub(super) fn next<const FACING: usize>(cell: usize) -> usize {
    if FACING % 2 == 1 { cell + STEPS[FACING / 2] } else { cell - STEPS[FACING / 2] }
}

impl std::fmt::Debug for Mesher {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Mesher").finish_non_exhaustive()
    }
}
