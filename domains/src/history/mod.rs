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

use crate::{Input, Phase, Reload, TickOutput, World};

/// One call that advances a world, as a value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Turn {
    /// [`World::step`]: one tick.
    Step(Vec<Input>),
    /// [`World::apply`]: no time passes.
    Apply(Vec<Input>),
    /// [`World::reload`]: no time passes, and the rules are others.
    Reload(Box<Reload>),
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
        match self {
            Self::Step(inputs) | Self::Apply(inputs) => inputs,
            Self::Reload(_) => &[],
        }
    }
}

impl World {
    /// Steps, applies or reloads, as `turn` says.
    pub fn play(&mut self, turn: Turn) -> TickOutput {
        self.play_watched(turn, |_| {})
    }

    /// As [`play`](Self::play), with a step [watched](Self::step_watched).
    pub fn play_watched(&mut self, turn: Turn, entering: impl FnMut(Phase)) -> TickOutput {
        match turn {
            Turn::Step(inputs) => self.step_watched(inputs, entering),
            Turn::Apply(inputs) => self.apply(inputs),
            Turn::Reload(reload) => self.reload(&reload),
        }
    }
}
