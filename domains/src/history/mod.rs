//! What follows from a step being a pure function: traces, recordings, replay and rewind.

mod footprint;
mod recorder;
mod replay;
mod rewind;
mod tape;
mod trace;
mod undo;

use serde::{Deserialize, Serialize};

pub(crate) use footprint::Footprint;
pub use recorder::Recorder;
pub use replay::{Ending, Replay, ReplayError};
pub use rewind::Rewind;
pub use trace::{Divergence, Trace};
pub(crate) use undo::undoing;

use crate::{Input, TickOutput, World};

/// One call that advances a world, as a value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Turn {
    /// [`World::step`]: one tick.
    Step(Vec<Input>),
    /// [`World::apply`]: no time passes.
    Apply(Vec<Input>),
}

/// What a world adds to its outputs, for those that keep its history. Each costs time.
#[derive(Clone, Copy, Default)]
pub(crate) struct Watching {
    pub(crate) footprints: bool,
    /// For the next turn only.
    pub(crate) undo: bool,
}

impl Turn {
    /// What it admits.
    pub fn inputs(&self) -> &[Input] {
        let (Self::Step(inputs) | Self::Apply(inputs)) = self;
        inputs
    }
}

impl World {
    /// Steps or applies, as `turn` says.
    pub fn play(&mut self, turn: Turn) -> TickOutput {
        match turn {
            Turn::Step(inputs) => self.step(inputs),
            Turn::Apply(inputs) => self.apply(inputs),
        }
    }
}
