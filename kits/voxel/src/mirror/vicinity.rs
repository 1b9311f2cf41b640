//! What a mesher needs of one chunk.

use std::sync::Arc;

use glam::IVec3;

use super::Mirror;
use crate::blocks::{cells_in, index_of};
use crate::light::LightChunk;
use crate::{Block, Chunk, Light};

/// A chunk and the 26 around it, as they were. It copies no cell, and can go to another thread.
#[derive(Clone, Debug)]
pub struct Vicinity {
    /// With x counting fastest, then z, then y. `None` is above or below the world.
    chunks: Vec<Option<(Arc<Chunk>, LightChunk)>>,
}

/// A chunk with one more layer of cells on every side.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Padded {
    /// By [`index`](Self::index). Above the world is air, and below it [`Block::UNKNOWN`].
    pub blocks: Vec<Block>,
    /// By [`index`](Self::index).
    pub light: Vec<Light>,
}

impl Padded {
    /// Cells along each edge.
    pub const SIDE: usize = 18;

    /// The place of a cell whose x, y and z are each from -1 to 16. X counts fastest, then z, then y.
    #[inline]
    pub fn index(cell: IVec3) -> usize {
        ((cell.y + 1) as usize * Self::SIDE + (cell.z + 1) as usize) * Self::SIDE
            + (cell.x + 1) as usize
    }
}

impl Mirror {
    /// Of the chunk whose least corner is 16 times `chunk`. `None` unless it and all around it have come.
    pub fn vicinity(&self, chunk: IVec3) -> Option<Vicinity> {
        self.grid.column([chunk.x, chunk.z])?.chunks().get(chunk.y as usize)?;
        let chunks = cells_in(chunk - 1, chunk + 1).map(|IVec3 { x, y, z }| {
            let (blocks, light) = (self.grid.column([x, z])?, self.light.columns.get(&[x, z])?);
            Some(blocks.chunks().get(y as usize).cloned().zip(light.get(y as usize).cloned()))
        });
        Some(Vicinity { chunks: chunks.collect::<Option<_>>()? })
    }
}

impl Vicinity {
    const MIDDLE: usize = 13;

    /// Whether the chunk itself is known to be all air, and so has no faces.
    pub fn is_empty(&self) -> bool {
        self.chunks[Self::MIDDLE].as_ref().is_none_or(|(it, _)| it.palette() == [Block::AIR])
    }

    /// Its blocks and their light.
    pub fn unpack(&self) -> Padded {
        let cells = Padded::SIDE.pow(3);
        let (mut blocks, mut light) = (Vec::with_capacity(cells), Vec::with_capacity(cells));
        for row in cells_in(IVec3::new(0, -1, -1), IVec3::new(0, 16, 16)) {
            let (west, first) = (((row.y >> 4) + 1) * 9 + ((row.z >> 4) + 1) * 3, index_of(row));
            for (chunk, along) in self.chunks[west as usize..].iter().zip([15..16, 0..16, 0..1]) {
                let cells = first + along.start..first + along.end;
                let Some((chunk, lights)) = chunk else {
                    let is_above = row.y > 0;
                    blocks
                        .extend(along.map(|_| if is_above { Block::AIR } else { Block::UNKNOWN }));
                    light.resize(blocks.len(), if is_above { Light::OPEN } else { Light(0) });
                    continue;
                };
                light.extend_from_slice(&lights[cells.clone()]);
                blocks.extend(cells.map(|cell| chunk.get(cell)));
            }
        }
        Padded { blocks, light }
    }
}
