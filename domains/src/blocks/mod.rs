//! Ground made of blocks, which a kit gives to the root's physical domain.
//!
//! The ground is derived: from columns that are generated off the tick, and from the records of one
//! ruleset, which it follows through every write and every undo. Which columns are loaded changes only
//! by inputs. A checkpoint holds that, and a save does not.

mod planner;

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use demesne_physics::{Aabb, Blocks, IVec3, MAX_COORDINATE, Vec3};
use serde::{Deserialize, Serialize};

pub use planner::ColumnPlanner;

use crate::{Entity, Error, Message, Record, State, TickOutput};

/// The side of a column, in metres. The column `[x, z]` has its least corner at so many times those.
pub(crate) const COLUMN_M: i32 = 16;

/// The part of the rules that [gives](crate::RulesBuilder::with_blocks) the root its blocks.
pub trait BlockSource: Send + Sync {
    /// The ruleset whose records the ground follows.
    fn ruleset(&self) -> &str;

    /// A hash of all that it is made from. A reload that leaves this alone keeps the loaded columns.
    fn fingerprint(&self) -> u64;

    /// The ground of a world that is being made or opened, with no column loaded. An error refuses
    /// the world.
    fn open(&self, world: &State) -> Result<Box<dyn BlockGround>, Error>;
}

/// The blocks of a running world.
pub trait BlockGround: Blocks + Any {
    /// How many columns away from a player they are wanted.
    fn radius(&self) -> f32;

    /// What generates its columns. It must always be the same one.
    fn maker(&self) -> &Arc<dyn ColumnMaker>;

    /// Takes in what its maker made of a column that is missing, with what `world` has stored for it.
    fn load(&mut self, column: [i32; 2], made: &dyn Any, world: &State);

    /// Drops a column, if it is loaded.
    fn unload(&mut self, column: [i32; 2]);

    /// The loaded columns, in order.
    fn loaded(&self) -> Vec<[i32; 2]>;

    /// Follows one of the ruleset's records to its new value. Returns the cells that have changed.
    fn follow(&mut self, key: &str, record: Option<&Record>) -> Vec<IVec3>;

    /// What tells one client about it, from the start of a stream.
    fn feed(&self) -> Box<dyn Feed>;
}

/// Generates columns, on any thread.
pub trait ColumnMaker: Send + Sync {
    /// It must give the same for the same column, on every platform.
    fn make(&self, column: [i32; 2]) -> Arc<dyn Any + Send + Sync>;
}

/// Tells one client about the ground. It is a part of replication, so it may keep state of its own,
/// and none of its messages is ever dropped.
pub trait Feed: Send + Sync {
    /// The messages for the client of `observer` after each turn. It should start on nothing that can
    /// wait once they are `credit` bytes long. With no credit at all the client is not reading, and
    /// there must be none.
    fn advance(
        &mut self,
        observer: Entity<'_>,
        output: &TickOutput,
        credit: Option<i64>,
    ) -> Vec<Message>;

    /// Whether it has more to send even if nothing happens.
    fn is_owing(&self) -> bool;
}

/// A column on its way into a world, by [`Input::Load`](crate::Input::Load). A recording holds only
/// which it is, and a replay generates it again.
#[derive(Clone, Serialize, Deserialize)]
pub struct Arrival {
    column: [i32; 2],
    #[serde(skip)]
    maker: Option<Arc<dyn ColumnMaker>>,
    #[serde(skip)]
    made: Option<Arc<dyn Any + Send + Sync>>,
}

impl Arrival {
    /// One that the step will have to generate.
    pub fn of(column: [i32; 2]) -> Self {
        Self { column, maker: None, made: None }
    }

    /// Does the generating for one that a [`ColumnPlanner`] has ordered. Call it off the tick.
    #[must_use]
    pub fn generate(self) -> Self {
        Self { made: self.maker.as_ref().map(|maker| maker.make(self.column)), ..self }
    }

    fn is_by(&self, maker: &Arc<dyn ColumnMaker>) -> bool {
        self.maker.as_ref().is_some_and(|own| Arc::ptr_eq(own, maker))
    }
}

impl PartialEq for Arrival {
    fn eq(&self, other: &Self) -> bool {
        self.column == other.column
    }
}

impl fmt::Debug for Arrival {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Arrival").field(&self.column).finish()
    }
}

impl State {
    /// The root's blocks, if the rules give it any.
    pub fn block_ground(&self) -> Option<&dyn BlockGround> {
        self.scenes.block_ground()
    }

    pub(crate) fn open_blocks(&mut self) -> Result<(), Error> {
        if let Some(source) = self.rules.catalogue.blocks.clone() {
            let ground = source.open(self)?;
            self.scenes.put_blocks(self.root, ground.into());
        }
        Ok(())
    }

    /// Returns the room in which things may have been waiting for it.
    pub(crate) fn load_column(&mut self, arrival: Arrival) -> Result<Aabb, Error> {
        let [x, z] = arrival.column;
        if x.unsigned_abs().max(z.unsigned_abs()) > 2 * MAX_COORDINATE as u32 / COLUMN_M as u32 {
            return Err(Error::invalid(format!("the column {x}, {z} is outside the world")));
        }
        let corner = IVec3::new(x, 0, z) * COLUMN_M;
        let loaded = self.change_blocks(|ground, world| {
            if ground.matter(corner).is_none() {
                let made = arrival.made.clone().filter(|_| arrival.is_by(ground.maker()));
                let made = made.unwrap_or_else(|| ground.maker().make(arrival.column));
                ground.load(arrival.column, &*made, world);
            }
        });
        loaded.ok_or_else(|| Error::conflict("the world has no blocks"))?;
        let low = corner.as_vec3().with_y(-MAX_COORDINATE);
        let high = (corner.as_vec3() + Vec3::splat(COLUMN_M as f32)).with_y(MAX_COORDINATE);
        Ok(Aabb::new(low, high).grown(4.0))
    }

    pub(crate) fn unload_columns(&mut self, columns: &[[i32; 2]]) {
        self.change_blocks(|ground, _| columns.iter().for_each(|&column| ground.unload(column)));
    }

    /// Must come after each write to a record. Returns the cells that have changed.
    pub(crate) fn follow_record(&mut self, full_key: &str) -> Vec<IVec3> {
        let source = self.rules.catalogue.blocks.as_ref();
        let key = source.and_then(|it| full_key.strip_prefix(it.ruleset())?.strip_prefix('/'));
        let Some(key) = key else { return Vec::new() };
        self.change_blocks(|ground, world| ground.follow(key, world.records.get(full_key)))
            .unwrap_or_default()
    }

    /// Wakes what is in a region of the root whose blocks have changed.
    pub(crate) fn disturb_blocks(&mut self, region: Aabb) {
        self.spaces.disturb(&self.tree, &self.scenes, self.root, None, region);
    }

    fn change_blocks<T>(
        &mut self,
        change: impl FnOnce(&mut dyn BlockGround, &Self) -> T,
    ) -> Option<T> {
        let mut ground = self.scenes.take_blocks()?;
        let done =
            change(Arc::get_mut(&mut ground).expect("only the scenes hold the ground"), self);
        self.scenes.put_blocks(self.root, ground);
        Some(done)
    }
}
