//! A world and its replication, with no sockets or sleeps.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use demesne_domains::{EntityId, Error, Input, Outcome, Rules, TickOutput, World};
use demesne_protocol::v1;
use prost::Message;

use crate::replication::Replicator;

/// Steps a world and hands out the very frames that a server would send, for a test to pass to
/// replicas by hand. It reads as the [`World`].
pub struct Harness {
    world: demesne_domains::Harness,
    replicator: Replicator,
    frames: BTreeMap<EntityId, Vec<v1::Frame>>,
}

impl Harness {
    /// A world that holds only its root.
    pub fn new(rules: impl Into<Arc<Rules>>) -> Self {
        let world = demesne_domains::Harness::new(rules);
        Self { world, replicator: Replicator::default(), frames: BTreeMap::new() }
    }

    /// Starts a stream of frames for any observer, as if a client had just joined with it.
    pub fn connect(&mut self, observer: EntityId) {
        let tick_rate = self.rules().settings().tick_rate;
        self.replicator.add(v1::Welcome { character: observer.0, tick_rate, ..Default::default() });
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

    /// Sends what a paused server would while nothing happens: the next tiles of terrain.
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
        for (observer, frame) in self.replicator.frames(&self.world, output, |_| true) {
            let frame = v1::Frame::decode(frame.0).expect("the server's frames decode");
            self.frames.entry(observer).or_default().push(frame);
        }
    }
}

impl Deref for Harness {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}
