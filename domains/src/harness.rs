//! A world and a store in memory, for tests.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::Deref;
use std::sync::Arc;

use crate::{
    ChangeSet, EntityId, Error, Input, LoadError, NewEntity, Op, Outcome, Row, Rules, Save,
    TickOutput, World,
};

const IDS_PER_START: u64 = 1 << 32;

/// Runs a world with no sockets, disk or sleeps, for the tests of a game or a ruleset. It reads as
/// the [`World`], keeps every tick's output, and journals into memory so that it can restart.
pub struct Harness {
    world: World,
    rows: BTreeMap<Vec<u8>, Vec<u8>>,
    outputs: Vec<TickOutput>,
    starts: u64,
    planner: crate::blocks::ColumnPlanner,
}

impl Harness {
    /// A world that holds only its root.
    pub fn new(rules: impl Into<Arc<Rules>>) -> Self {
        let world = World::new(rules, 1..IDS_PER_START).expect("the block of ids is a valid one");
        let (rows, outputs, planner) = Default::default();
        let mut harness = Self { world, rows, outputs, starts: 1, planner };
        harness.journal(&harness.world.save());
        harness
    }

    /// Creates an entity in the root, as an admin and with no time passing.
    pub fn create(&mut self, entity: NewEntity) -> Result<EntityId, Error> {
        self.admin(Op::create(self.root().id(), entity))
    }

    /// Applies an admin's op with no time passing. Returns the entity created, or else the target.
    pub fn admin(&mut self, op: Op) -> Result<EntityId, Error> {
        let target = op.to;
        Ok(self.input(Input::Admin(op))?.entity.map_or(target, |entity| entity.id()))
    }

    /// Takes the character `name` of the account `name`, and joins with it.
    pub fn join(&mut self, name: &str) -> Result<EntityId, Error> {
        let taken = self.input(Input::TakeCharacter { account: name.into(), name: name.into() })?;
        let character =
            taken.entity.ok_or_else(|| Error::conflict("a hook deleted the character"))?;
        self.input(Input::Join(character.id())).map(|_| character.id())
    }

    /// Applies a player's op with no time passing.
    pub fn act(&mut self, character: EntityId, op: Op) -> Result<(), Error> {
        let number = Some(self.last_action(character).saturating_add(1));
        self.input(Input::Act { character, number, op }).map(drop)
    }

    /// Applies one input with no time passing.
    pub fn input(&mut self, input: Input) -> Result<Outcome, Error> {
        let output = self.world.apply([input]);
        self.keep(output).outcomes[0].clone()
    }

    /// Runs one tick, which admits `inputs`.
    pub fn step(&mut self, inputs: impl IntoIterator<Item = Input>) -> &TickOutput {
        let output = self.world.step(inputs);
        self.keep(output)
    }

    /// Loads all the [blocks](crate::blocks) around the players, and unloads the rest, with no time
    /// passing. A server does that by itself, off the tick.
    pub fn load_blocks(&mut self) -> &TickOutput {
        let (unload, orders) = self.planner.plan(&self.world, usize::MAX);
        let output =
            self.world.apply(unload.into_iter().chain(orders.into_iter().map(Input::Load)));
        self.keep(output)
    }

    /// Gives the world other rules.
    pub fn reload(&mut self, rules: impl Into<Arc<Rules>>) -> Result<(), Error> {
        let output = self.world.reload(&crate::Reload::new(rules.into()));
        self.keep(output).outcomes[0].clone().map(drop)
    }

    /// As [`World::set_threads`], until the next restart.
    pub fn set_threads(&mut self, count: NonZeroUsize) -> Result<(), Error> {
        self.world.set_threads(count)
    }

    /// Runs some ticks with no inputs.
    pub fn run(&mut self, ticks: u64) {
        for _ in 0..ticks {
            self.step([]);
        }
    }

    /// Every output since the last call, in order.
    pub fn take_outputs(&mut self) -> Vec<TickOutput> {
        std::mem::take(&mut self.outputs)
    }

    /// Drops the world as a crash would, and opens what its change sets have stored, under `rules`.
    pub fn restart(&mut self, rules: impl Into<Arc<Rules>>) -> Result<(), LoadError> {
        let mut save = Save::default();
        self.rows.iter().try_for_each(|(key, value)| save.add_row(key, value))?;
        self.world = World::open(rules, save)?;
        let first = self.starts * IDS_PER_START;
        self.starts += 1;
        let output = self.world.apply([Input::Ids(first..first + IDS_PER_START), Input::LeaveAll]);
        self.keep(output);
        Ok(())
    }

    fn keep(&mut self, output: TickOutput) -> &TickOutput {
        self.journal(&output.changes);
        self.outputs.push(output);
        &self.outputs[self.outputs.len() - 1]
    }

    fn journal(&mut self, changes: &ChangeSet) {
        for Row { key, value } in changes.rows() {
            match value {
                Some(value) => self.rows.insert(key, value),
                None => self.rows.remove(&key),
            };
        }
    }
}

impl Deref for Harness {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}
