//! What the mesher is given.

use glam::IVec3;

use super::CHUNK;

/// A chunk's cells with one more on every side, which decide its outer faces and their light.
#[derive(Clone)]
pub struct Cells {
    /// Numbers in the [`Palette`](super::Palette), by [`index`](Self::index).
    pub blocks: [u16; Self::COUNT],
    /// The sky's light times 16 plus the blocks' light, each from 0 to 15.
    pub light: [u8; Self::COUNT],
}

impl Cells {
    /// The cells along a side.
    pub const SIDE: usize = CHUNK + 2;
    /// All the cells.
    pub const COUNT: usize = Self::SIDE.pow(3);

    /// Where a cell is kept, with each coordinate from -1 to 16. x varies fastest, and then z.
    pub const fn index(cell: IVec3) -> usize {
        let side = Self::SIDE as i32;
        (((cell.y + 1) * side + cell.z + 1) * side + cell.x + 1) as usize
    }

    /// Sets each cell to a block and its light.
    pub fn fill(&mut self, mut cell: impl FnMut(IVec3) -> (u16, u8)) {
        for at in 0..Self::COUNT {
            let [x, z, y] = [1, Self::SIDE, Self::SIDE.pow(2)].map(|step| at / step % Self::SIDE);
            (self.blocks[at], self.light[at]) = cell(IVec3::new(x as i32, y as i32, z as i32) - 1);
        }
    }
}

impl Default for Cells {
    /// Block 0, in the dark.
    fn default() -> Self {
        Self { blocks: [0; Self::COUNT], light: [0; Self::COUNT] }
    }
}

impl std::fmt::Debug for Cells {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Cells").finish_non_exhaustive()
    }
}

/// The light of a chunk's own cells, which is kept to light what stands in it.
#[derive(Debug)]
pub(super) enum Light {
    Even(u8),
    Cells(Box<[[u8; CHUNK]]>),
}

impl Light {
    pub(super) fn of(cells: &Cells) -> Self {
        let rows = (0..(CHUNK * CHUNK) as i32).map(|row| {
            let first = Cells::index(IVec3::new(0, row / CHUNK as i32, row % CHUNK as i32));
            std::array::from_fn(|x| cells.light[first + x])
        });
        let first = cells.light[Cells::index(IVec3::ZERO)];
        match rows.clone().all(|row| row == [first; CHUNK]) {
            true => Self::Even(first),
            false => Self::Cells(rows.collect()),
        }
    }

    /// Of a cell of the world that is in this chunk.
    pub(super) fn at(&self, cell: IVec3) -> u8 {
        let [x, y, z] = cell.to_array().map(|it| it as usize % CHUNK);
        match self {
            Self::Even(light) => *light,
            Self::Cells(rows) => rows[y * CHUNK + z][x],
        }
    }
}
