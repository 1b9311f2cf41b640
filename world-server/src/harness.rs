//! A world and its replication, with no sockets or sleeps.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::Deref;
use std::sync::Arc;

use demesne_domains::{EntityId, Error, Input, Outcome, Rules, TickOutput, World};
use demesne_protocol::v1;
use prost::Message;

use crate::limits;
use crate::replication::Replicator;

/// Steps a world and hands out the very frames that a server would send, for a test to pass to
/// replicas by hand. It reads as the [`World`].
pub struct Harness {
    world: demesne_domains::Harness,
    replicator: Replicator,
    frames: BTreeMap<EntityId, Vec<v1::Frame>>,
    budget_bytes_per_s: u32,
}

impl Harness {
    /// A world that holds only its root.
    pub fn new(rules: impl Into<Arc<Rules>>) -> Self {
        let world = demesne_domains::Harness::new(rules);
        Self {
            world,
            replicator: Replicator::default(),
            frames: BTreeMap::new(),
            budget_bytes_per_s: limits::BUDGET_BYTES_PER_S,
        }
    }

    /// Sets the budget of the streams that start from now on. It begins as a server's.
    pub fn set_budget(&mut self, bytes_per_s: u32) {
        self.budget_bytes_per_s = bytes_per_s;
    }

    /// As [`World::set_threads`]. They share the building of frames too.
    pub fn set_threads(&mut self, count: NonZeroUsize) -> Result<(), Error> {
        self.world.set_threads(count)
    }

    /// Has an observer's client fall behind in its reading, or catch up.
    pub fn set_reading(&mut self, observer: EntityId, is_reading: bool) {
        self.replicator.viewer(observer).into_iter().for_each(|it| it.is_reading = is_reading);
    }

    /// Whether some client has more to come even if nothing happens.
    pub fn owes_any(&self) -> bool {
        self.replicator.owes_any()
    }

    /// Starts a stream of frames for any observer, as if a client had just joined with it.
    pub fn connect(&mut self, observer: EntityId) {
        let tick_rate = self.rules().settings().tick_rate;
        let welcome = v1::Welcome { character: observer.0, tick_rate, ..Default::default() };
        self.replicator.add(welcome, self.budget_bytes_per_s);
        self.idle();
    }

    /// Applies one input with no time passing.
    pub fn input(&mut self, input: Input) -> Result<Outcome, Error> {
        let outcome = self.world.input(input);
        self.catch_up();
        outcome
    }

    /// Runs one tick, which admits `inputs`.
    pub fn step(&mut self, inputs: impl IntoIterator<Item = Input>) -> TickOutput {
        self.world.step(inputs);
        self.catch_up()
    }

    /// As [`demesne_domains::Harness::load_blocks`].
    pub fn load_blocks(&mut self) {
        self.world.load_blocks();
        self.catch_up();
    }

    /// Sends what a paused server would while nothing happens: more of what its clients are owed.
    pub fn idle(&mut self) {
        self.replicate(&TickOutput::default());
    }

    /// The frames sent to an observer since the last call, in order.
    pub fn take_frames(&mut self, observer: EntityId) -> Vec<v1::Frame> {
        self.frames.remove(&observer).unwrap_or_default()
    }

    fn catch_up(&mut self) -> TickOutput {
        let output = self.world.take_outputs().pop().expect("each input or step gives one output");
        self.replicate(&output);
        output
    }

    fn replicate(&mut self, output: &TickOutput) {
        for viewer in self.replicator.replicate(&self.world, output) {
            let Some(frame) = viewer.take_frame() else { continue };
            let frame = v1::Frame::decode(frame.0).expect("the server's frames decode");
            self.frames.entry(viewer.character).or_default().push(frame);
        }
    }
}

impl Deref for Harness {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}
