//! A client's copy of a block world. It does no I/O.

mod vicinity;

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use demesne_physics::Blocks;
use glam::{IVec3, Vec3};

pub use vicinity::{Padded, Vicinity};

use crate::blocks::{cell_at, cells_in, column_of};
use crate::light::LightField;
use crate::wire::{self, event};
use crate::{Block, CHUNK, Catalogue, Column, Declaration, Grid, Light, limits};

/// Unread, the newest so many happenings are kept.
const HAPPENINGS: usize = 4096;

/// The blocks and the light that a client has been sent, with its own edits shown at once.
#[derive(Debug)]
pub struct Mirror {
    grid: Grid,
    light: LightField,
    is_welcomed: bool,
    /// Oldest first.
    guesses: Vec<Guess>,
    is_reset: bool,
    stale: BTreeSet<[i32; 3]>,
    dropped: BTreeSet<[i32; 2]>,
    happenings: VecDeque<Happening>,
}

#[derive(Debug)]
struct Guess {
    action: u64,
    cell: IVec3,
    block: Block,
    /// What the server has there.
    truth: Block,
}

/// What a renderer has to catch up with.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Changes {
    /// First: all that it had is gone, and the catalogue may be another.
    pub is_reset: bool,
    /// Second: these columns are gone.
    pub dropped: Vec<[i32; 2]>,
    /// Third: these chunks are new or look otherwise. Each has a [`Vicinity`], so a column is listed
    /// only once the eight around it have come.
    pub chunks: Vec<IVec3>,
}

/// Something to show or to sound.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Happening {
    /// A block changed. A predicted edit is told once, when it is predicted.
    Edit {
        /// Where.
        cell: IVec3,
        /// What was there.
        from: Block,
        /// What is there now.
        to: Block,
    },
    /// An explosion. It comes before its edits.
    Blast {
        /// Its middle.
        pos: Vec3,
        /// In metres.
        radius: f32,
    },
}

/// A message of the kit that no server sends. It has changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the server sent a damaged {0}")]
pub struct DamagedMessage(&'static str);

impl Default for Mirror {
    fn default() -> Self {
        let (guesses, stale, dropped, happenings) = Default::default();
        let grid = Grid::new(Arc::new(Catalogue::new(Declaration::default())));
        let light = LightField::new();
        Self {
            grid,
            light,
            is_welcomed: false,
            guesses,
            is_reset: false,
            stale,
            dropped,
            happenings,
        }
    }
}

impl Mirror {
    /// Takes a kit's message from the server. Returns false for one that is not for it.
    pub fn receive(&mut self, kit: &str, kind: &str, bytes: &[u8]) -> Result<bool, DamagedMessage> {
        match event::Kind::read(kit, kind, bytes) {
            Some(event::Kind::Welcome(welcome)) => self.start(&welcome)?,
            Some(event::Kind::Column(column)) => {
                self.add(&column).ok_or(DamagedMessage("column"))?
            }
            Some(event::Kind::Edits(edits)) => self.edit(&edits),
            Some(event::Kind::Forget(forget)) => {
                forget.columns.as_chunks().0.iter().for_each(|&at| self.forget(at));
            }
            None => return Ok(false),
        }
        Ok(true)
    }

    /// Whether the declaration has come. Until then the catalogue is empty.
    pub fn is_welcomed(&self) -> bool {
        self.is_welcomed
    }

    /// The blocks, with what has been predicted.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// What the blocks are.
    pub fn catalogue(&self) -> &Arc<Catalogue> {
        self.grid.catalogue()
    }

    /// The light in a cell, if its column has come.
    pub fn light(&self, cell: IVec3) -> Option<Light> {
        self.light.get(cell)
    }

    /// The blocks around a point as they are now, for the client library's `set_blocks`. It is cheap
    /// enough to hand over in every frame.
    pub fn collision(&self, around: Vec3) -> Arc<dyn Blocks> {
        let mut near = Grid::new(self.catalogue().clone());
        for at in columns_around(column_of(cell_at(around))) {
            self.grid.column(at).map(|column| near.columns.insert(at, column.clone()));
        }
        Arc::new(near)
    }

    /// Shows `block` in `cell` until the action of this number is [settled](Self::settle).
    pub fn predict(&mut self, action: u64, cell: IVec3, block: Block) {
        let Some(shown) = self.grid.block(cell) else { return };
        let truth = self.guesses.iter().find(|it| it.cell == cell).map_or(shown, |it| it.truth);
        self.guesses.push(Guess { action, cell, block, truth });
        self.show([(cell, block)], true);
    }

    /// An action has had its reply. Whatever that was, the server's block shows from now on, so an
    /// edit that it refused is undone.
    pub fn settle(&mut self, action: u64) {
        let settled = Vec::from_iter(self.guesses.extract_if(.., |it| it.action == action));
        self.learn(settled.into_iter().map(|it| (it.cell, it.truth)), false);
    }

    /// What has changed since the last call.
    pub fn take_changes(&mut self) -> Changes {
        let stale = std::mem::take(&mut self.stale).into_iter().map(IVec3::from);
        Changes {
            is_reset: std::mem::take(&mut self.is_reset),
            dropped: std::mem::take(&mut self.dropped).into_iter().collect(),
            chunks: stale.filter(|it| self.is_surrounded([it.x, it.z])).collect(),
        }
    }

    /// What has happened since the last call, oldest first.
    pub fn take_happenings(&mut self) -> Vec<Happening> {
        self.happenings.drain(..).collect()
    }

    fn start(&mut self, welcome: &wire::Welcome) -> Result<(), DamagedMessage> {
        let declaration = serde_json::from_str::<Declaration>(&welcome.declaration).ok();
        let declaration = declaration.filter(|it| it.faults().iter().all(|it| it.is_warning));
        let grid =
            Grid::new(Arc::new(Catalogue::new(declaration.ok_or(DamagedMessage("declaration"))?)));
        *self = Self { grid, is_welcomed: true, is_reset: true, ..Self::default() };
        Ok(())
    }

    fn add(&mut self, sent: &wire::Column) -> Option<()> {
        let at = [sent.x, sent.z];
        let fits = sent.chunks.len() == (self.grid.height() / CHUNK) as usize
            && at.iter().all(|it| it.unsigned_abs() <= limits::EXTENT as u32);
        let column = fits.then(|| Column::from_wire(sent))??;
        if self.grid.column(at).is_some() {
            let corner = IVec3::new(sent.x, 0, sent.z) * CHUNK;
            let cells = cells_in(corner, corner + IVec3::new(CHUNK, column.height(), CHUNK) - 1);
            self.learn(cells.map(|cell| (cell, column.block(cell))), false);
            return Some(());
        }
        self.grid.columns.insert(at, column.clone());
        self.light.add(&self.grid, at, &column);
        self.note_light();
        for [x, z] in Vec::from_iter(columns_around(at).filter(|&it| self.is_surrounded(it))) {
            self.stale.extend((0..column.chunks().len() as i32).map(|y| [x, y, z]));
        }
        Some(())
    }

    fn edit(&mut self, edits: &wire::Edits) {
        for &wire::Blast { x, y, z, radius } in &edits.blasts {
            let pos = Vec3::new(x, y, z);
            if pos.is_finite() && (0.0..=limits::BLAST_M).contains(&radius) {
                self.note(Happening::Blast { pos, radius });
            }
        }
        let mut cell = IVec3::ZERO;
        let cells = edits.cells.as_chunks().0.iter().map(|&[x, y, z, block]| {
            cell = cell.wrapping_add(IVec3::new(x, y, z));
            (cell, block.try_into().map_or(Block::UNKNOWN, Block))
        });
        self.learn(cells, true);
    }

    fn forget(&mut self, at: [i32; 2]) {
        if self.grid.columns.remove(&at).is_some() {
            self.light.columns.remove(&at);
            self.guesses.retain(|it| column_of(it.cell) != at);
            self.stale.retain(|&[x, _, z]| [x, z] != at);
            self.dropped.insert(at);
        }
    }

    /// Takes the server's word on some cells. The newest guess at one still shows.
    fn learn(&mut self, truths: impl Iterator<Item = (IVec3, Block)>, is_news: bool) {
        let shown = Vec::from_iter(truths.map(|(cell, truth)| {
            let guesses = self.guesses.iter_mut().filter(|it| it.cell == cell);
            let newest = guesses.fold(truth, |_, guess| {
                guess.truth = truth;
                guess.block
            });
            (cell, newest)
        }));
        self.show(shown, is_news);
    }

    fn show(&mut self, blocks: impl IntoIterator<Item = (IVec3, Block)>, is_news: bool) {
        let mut changed = Vec::new();
        for (cell, to) in blocks {
            if let Some(from) = self.grid.block(cell).filter(|_| self.grid.set(cell, to)) {
                changed.push(cell);
                is_news.then(|| self.note(Happening::Edit { cell, from, to }));
            }
        }
        self.light.mend(&self.grid, &changed);
        self.light.changed.extend(changed);
        self.note_light();
    }

    /// A cell is in the padding of every chunk that it touches.
    fn note_light(&mut self) {
        let (top, mut last) = (self.grid.height() / CHUNK - 1, None);
        for cell in self.light.changed.drain(..) {
            let (low, high): (IVec3, IVec3) = ((cell - 1) >> 4, (cell + 1) >> 4);
            if last.replace((low, high)) != Some((low, high)) {
                let chunks = cells_in(low.with_y(low.y.max(0)), high.with_y(high.y.min(top)));
                self.stale.extend(chunks.map(|it| it.to_array()));
            }
        }
    }

    fn note(&mut self, happening: Happening) {
        if self.happenings.len() == HAPPENINGS {
            self.happenings.pop_front();
        }
        self.happenings.push_back(happening);
    }

    fn is_surrounded(&self, at: [i32; 2]) -> bool {
        columns_around(at).all(|it| self.grid.columns.contains(&it))
    }
}

/// Nine, with x counting fastest.
fn columns_around([x, z]: [i32; 2]) -> impl Iterator<Item = [i32; 2]> {
    (0..9).map(move |at| [x.wrapping_add(at % 3 - 1), z.wrapping_add(at / 3 - 1)])
}
