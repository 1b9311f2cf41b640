//! Blocks, packed by a palette.

use std::sync::Arc;

use glam::IVec3;

use super::{Block, CHUNK, index_of};
use crate::wire;

/// 16 x 16 x 16 blocks, each as an index of as few bits as its palette needs. Cells are numbered
/// with x counting fastest, then z, then y.
#[derive(Clone, Debug)]
pub struct Chunk {
    palette: Vec<Block>,
    /// 0, or a power of two, so that no index lies across two words.
    bits: usize,
    words: Box<[u64]>,
}

impl Chunk {
    /// The number of its cells.
    pub const CELLS: usize = 4096;

    /// Packs these blocks.
    pub fn pack(blocks: &[Block; Self::CELLS]) -> Self {
        let (mut palette, mut indices, mut last) = (vec![blocks[0]], [0; Self::CELLS], 0);
        for (index, block) in indices.iter_mut().zip(blocks) {
            if palette[last] != *block {
                last = palette.iter().position(|it| it == block).unwrap_or(palette.len());
                palette.extend((last == palette.len()).then_some(block));
            }
            *index = last as u16;
        }
        Self::of(palette, &indices, 0)
    }

    /// All its blocks.
    pub fn unpack(&self) -> [Block; Self::CELLS] {
        std::array::from_fn(|cell| self.get(cell))
    }

    /// The block in the cell of this number.
    #[inline]
    pub fn get(&self, cell: usize) -> Block {
        self.palette[self.index(cell)]
    }

    /// Every block that it holds, and perhaps some that it once did.
    pub fn palette(&self) -> &[Block] {
        &self.palette
    }

    /// Puts a block in the cell of this number.
    pub fn set(&mut self, cell: usize, block: Block) {
        if !self.palette.contains(&block) && self.palette.len() == 1 << self.bits {
            // Packing drops what is no longer used, so a palette does not grow with a chunk's age.
            let tight = Self::pack(&self.unpack());
            let indices = std::array::from_fn(|cell| tight.index(cell) as u16);
            *self = Self::of(tight.palette, &indices, 1);
        }
        let index = self.palette.iter().position(|&it| it == block).unwrap_or(self.palette.len());
        self.palette.extend((index == self.palette.len()).then_some(block));
        if let Some(word) = self.words.get_mut(cell * self.bits / 64) {
            let shift = cell * self.bits % 64;
            *word = *word & !(((1 << self.bits) - 1) << shift) | (index as u64) << shift;
        }
    }

    #[inline]
    fn index(&self, cell: usize) -> usize {
        let word = self.words.get(cell * self.bits / 64).copied().unwrap_or(0);
        (word >> (cell * self.bits % 64) & ((1 << self.bits) - 1)) as usize
    }

    /// With room for `spare` more blocks in its palette.
    fn of(palette: Vec<Block>, indices: &[u16; Self::CELLS], spare: usize) -> Self {
        let bits = match (palette.len() + spare).next_power_of_two().ilog2() as usize {
            0 => return Self { palette, bits: 0, words: Box::default() },
            needed => needed.next_power_of_two(),
        };
        let word = |it: &[u16]| it.iter().rev().fold(0, |word, &at| word << bits | u64::from(at));
        Self { palette, bits, words: indices.chunks_exact(64 / bits).map(word).collect() }
    }

    fn to_wire(&self) -> wire::Chunk {
        let (kinds, mut runs) = (self.palette.len() as u32, Vec::new());
        let (mut start, mut current) = (0, self.index(0));
        for cell in (1..Self::CELLS).take_while(|_| self.bits > 0) {
            if self.index(cell) != current {
                runs.push((cell - start - 1) as u32 * kinds + current as u32);
                (start, current) = (cell, self.index(cell));
            }
        }
        runs.push((Self::CELLS - start - 1) as u32 * kinds + current as u32);
        wire::Chunk { palette: self.palette.iter().map(|it| it.0.into()).collect(), runs }
    }

    fn from_wire(chunk: &wire::Chunk) -> Option<Self> {
        let kinds = Some(chunk.palette.len()).filter(|it| (1..=1 << 16).contains(it))?;
        let (mut blocks, mut filled) = ([Block::AIR; Self::CELLS], 0);
        for &run in &chunk.runs {
            let (cells, index) = (run as usize / kinds + 1, run as usize % kinds);
            let block = Block(chunk.palette[index].try_into().ok()?);
            blocks.get_mut(filled..)?.get_mut(..cells)?.fill(block);
            filled += cells;
        }
        (filled == Self::CELLS).then(|| Self::pack(&blocks))
    }
}

/// The chunks above one square of 16 x 16 m, from y = 0 upwards. A clone shares them.
#[derive(Clone, Debug)]
pub struct Column(pub(crate) Box<[Arc<Chunk>]>);

impl Column {
    /// Its chunks.
    pub fn chunks(&self) -> &[Arc<Chunk>] {
        &self.0
    }

    /// The block in a cell, of whose x and z only the place within a column counts. Above and below
    /// the column is air.
    #[inline]
    pub fn block(&self, cell: IVec3) -> Block {
        self.0.get((cell.y >> 4) as usize).map_or(Block::AIR, |chunk| chunk.get(index_of(cell)))
    }

    /// Returns whether that changed it.
    pub(crate) fn set(&mut self, cell: IVec3, block: Block) -> bool {
        let differs = (0..self.height()).contains(&cell.y) && self.block(cell) != block;
        if differs {
            Arc::make_mut(&mut self.0[(cell.y >> 4) as usize]).set(index_of(cell), block);
        }
        differs
    }

    pub(crate) fn height(&self) -> i32 {
        self.0.len() as i32 * CHUNK
    }

    /// As it is sent, for the column at this x and z.
    #[doc(hidden)]
    pub fn to_wire(&self, [x, z]: [i32; 2]) -> wire::Column {
        wire::Column { x, z, chunks: self.0.iter().map(|chunk| chunk.to_wire()).collect() }
    }

    pub(crate) fn from_wire(column: &wire::Column) -> Option<Self> {
        let chunks = column.chunks.iter().map(|chunk| Chunk::from_wire(chunk).map(Arc::new));
        chunks.collect::<Option<_>>().map(Self)
    }
}
