//! The blocks of a running world: what is generated, and over that one record for each edited cell.

mod feed;

use std::any::Any;
use std::sync::{Arc, OnceLock};

use demesne_domains::blocks::{BlockGround, BlockSource, ColumnMaker, Feed};
use demesne_domains::{Code, Context, Error, Message, Record, State};
use demesne_physics::{Blocks, Lookup, Matter};
use glam::IVec3;
use serde::{Deserialize, Serialize};

use crate::names::RULESET;
use crate::wire::event;
use crate::{Block, CHUNK, Catalogue, Column, Generator, Grid, column_of};

const PIN: &str = "generator";
/// Then a column's `X,Z/` and the cell's number in it. The record is a block's name and its state.
const EDIT: &str = "cell/";
/// Of the layout of these records.
const FORMAT: u32 = 1;

pub(crate) struct Source(pub(crate) Arc<Catalogue>);

/// What the stored edits are edits of.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Pin {
    version: u32,
    seed: u64,
}

pub(crate) struct Land {
    pub(crate) grid: Grid,
    pub(crate) generator: Arc<Generator>,
    maker: Arc<dyn ColumnMaker>,
    pin: Pin,
    kept: Lookup<[i32; 2], Kept>,
}

#[derive(Clone)]
struct Kept {
    /// It shares with the grid each chunk that has no edit.
    generated: Column,
    /// The column as it is now, encoded once for all clients.
    message: OnceLock<Message>,
}

impl BlockSource for Source {
    fn ruleset(&self) -> &str {
        RULESET
    }

    fn fingerprint(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(self.0.declaration().welcome().declaration.as_bytes())
    }

    fn open(&self, world: &State) -> Result<Box<dyn BlockGround>, Error> {
        let fresh = Pin { version: Generator::VERSION, seed: world.rules().settings().seed };
        let pin = world.record(RULESET, PIN).map_or(Ok(fresh), Record::decode)?;
        if pin.version > Generator::VERSION {
            let message = format!(
                "this world's land is from version {} of the generator, and this release has {}",
                pin.version,
                Generator::VERSION
            );
            return Err(Error::new(Code::Conflict, message)
                .with_hint("open it with the release that made it, or a later one"));
        }
        let generator = Arc::new(Generator::new(self.0.clone(), pin.seed));
        Ok(Box::new(Land {
            grid: Grid::new(self.0.clone()),
            maker: generator.clone(),
            generator,
            pin,
            kept: Lookup::default(),
        }))
    }
}

impl ColumnMaker for Generator {
    fn make(&self, at: [i32; 2]) -> Arc<dyn Any + Send + Sync> {
        let generated = self.column(at);
        Arc::new(Kept { message: encode(at, &generated).into(), generated })
    }
}

impl Land {
    pub(crate) fn of(world: &State) -> Result<&Self, Error> {
        let land = world.block_ground().and_then(|it| (it as &dyn Any).downcast_ref());
        land.ok_or_else(|| Error::new(Code::Conflict, "the world has no blocks"))
    }

    /// Stores the generator's version and seed. Returns false if that was done before.
    pub(crate) fn pin(context: &mut Context<'_>) -> Result<bool, Error> {
        if context.record(RULESET, PIN).is_some() {
            return Ok(false);
        }
        context.put_record(PIN, Record::encode(FORMAT, &Self::of(context)?.pin)?).map(|()| true)
    }

    /// Writes a cell, and returns what was there.
    pub(crate) fn write(
        context: &mut Context<'_>,
        cell: IVec3,
        block: Block,
    ) -> Result<Block, Error> {
        let (land, [x, z]) = (Self::of(context)?, column_of(cell));
        if !(0..land.height()).contains(&cell.y) {
            return Err(Error::new(
                Code::Invalid,
                format!("blocks are from y = 0 to {}", land.height() - 1),
            ));
        }
        let unloaded =
            || Error::new(Code::Conflict, format!("the blocks at {cell} are not loaded"));
        let (kept, before) =
            land.kept.get(&[x, z]).zip(land.grid.block(cell)).ok_or_else(unloaded)?;
        let key = format!("{EDIT}{x},{z}/{}", cell.y << 8 | (cell.z & 15) << 4 | cell.x & 15);
        if kept.generated.block(cell) == block {
            context.remove_record(&key);
        } else if before != block {
            let record =
                Record::encode(FORMAT, &(land.grid.catalogue().name(block), block.state()))?;
            context.put_record(&key, record)?;
        }
        Ok(before)
    }

    fn message(&self, at: [i32; 2]) -> Option<&Message> {
        let column = self.grid.column(at)?;
        Some(self.kept.get(&at)?.message.get_or_init(|| encode(at, column)))
    }
}

impl BlockGround for Land {
    fn radius(&self) -> f32 {
        // A chunk is drawn only with all eight around it.
        self.grid.catalogue().declaration().graphics.view_radius as f32 + 1.5
    }

    fn maker(&self) -> &Arc<dyn ColumnMaker> {
        &self.maker
    }

    fn load(&mut self, at @ [x, z]: [i32; 2], made: &dyn Any, world: &State) {
        let Some(kept) = made.downcast_ref::<Kept>() else { return };
        self.grid.columns.insert(at, kept.generated.clone());
        self.kept.insert(at, kept.clone());
        for (key, record) in world.records(RULESET, &format!("{EDIT}{x},{z}/")) {
            self.follow(key, Some(record));
        }
    }

    fn unload(&mut self, at: [i32; 2]) {
        self.grid.columns.remove(&at);
        self.kept.remove(&at);
    }

    fn loaded(&self) -> Vec<[i32; 2]> {
        self.kept.sorted_keys()
    }

    fn follow(&mut self, key: &str, record: Option<&Record>) -> Vec<IVec3> {
        let Some(cell) = cell_of(key) else { return Vec::new() };
        let Some(kept) = self.kept.get_mut(&column_of(cell)) else { return Vec::new() };
        let stored = |record: &Record| {
            let (name, state) = record.decode::<(String, u8)>().ok()?;
            Some(self.grid.catalogue().block(&name)?.in_state(state))
        };
        let block =
            record.map_or(kept.generated.block(cell), |it| stored(it).unwrap_or(Block::UNKNOWN));
        if !self.grid.set(cell, block) {
            return Vec::new();
        }
        kept.message.take();
        vec![cell]
    }

    fn feed(&self) -> Box<dyn Feed> {
        Box::<feed::Stream>::default()
    }
}

impl Blocks for Land {
    fn height(&self) -> i32 {
        self.grid.height()
    }

    fn matter(&self, cell: IVec3) -> Option<Matter> {
        self.grid.matter(cell)
    }

    fn visit_solids(&self, low: IVec3, high: IVec3, visit: &mut dyn FnMut(IVec3)) -> bool {
        self.grid.visit_solids(low, high, visit)
    }
}

impl std::fmt::Debug for Land {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Land").field("pin", &self.pin).field("columns", &self.kept.len()).finish()
    }
}

fn encode(at: [i32; 2], column: &Column) -> Message {
    event::Kind::Column(column.to_wire(at)).into_message()
}

fn cell_of(key: &str) -> Option<IVec3> {
    let (column, number) = key.strip_prefix(EDIT)?.split_once('/')?;
    let (x, z) = column.split_once(',')?;
    let (x, z, number) =
        (x.parse::<i16>().ok()?, z.parse::<i16>().ok()?, i32::from(number.parse::<u16>().ok()?));
    Some(
        IVec3::new(x.into(), 0, z.into()) * CHUNK
            + IVec3::new(number & 15, number >> 8, number >> 4 & 15),
    )
}
