//! Turns a run into bytes.

use super::Turn;
use super::tape::{FORMAT, Heading, MAGIC, write_frame};
use crate::store::{RELEASE, encode};
use crate::{Phase, TickOutput, World};

/// Records a checkpoint and every turn after it, for a [`Replay`](crate::Replay). Its owner takes
/// the bytes as they come and appends them to a file; any first part of them is a recording.
///
/// A recording holds the whole world, private properties included.
pub struct Recorder {
    tape: Vec<u8>,
}

impl Recorder {
    /// What every recording starts with.
    pub const MAGIC: &[u8] = MAGIC;

    /// Starts at `world` as it is. This walks every entity. A replay shows `label` before it needs
    /// the rules, so it can say where they are.
    pub fn start(world: &mut World, label: &str) -> Self {
        world.watching.footprints = true;
        let heading = Heading {
            release: RELEASE.to_owned(),
            label: label.to_owned(),
            rules: world.rules().fingerprint().clone(),
            digest: world.digest(),
        };
        let mut tape = [MAGIC, &FORMAT.to_le_bytes()].concat();
        write_frame(&mut tape, &encode(&heading));
        write_frame(&mut tape, world.checkpoint().as_bytes());
        Self { tape }
    }

    /// Plays a turn in the world that it was started on, and records it. If a ruleset panics, the
    /// turn is recorded all the same, so that a replay meets the same fault.
    pub fn play(&mut self, world: &mut World, turn: Turn) -> TickOutput {
        self.play_watched(world, turn, |_| {})
    }

    /// As [`play`](Self::play), with a step [watched](World::step_watched).
    pub fn play_watched(
        &mut self,
        world: &mut World,
        turn: Turn,
        entering: impl FnMut(Phase),
    ) -> TickOutput {
        write_frame(&mut self.tape, &encode(&turn));
        world.watching.footprints = true;
        let output = world.play_watched(turn, entering);
        output.footprint.iter().for_each(|it| write_frame(&mut self.tape, &encode(it)));
        output
    }

    /// The bytes since the last call.
    pub fn take_bytes(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.tape)
    }

    /// The last bytes, which say that nothing is missing.
    pub fn finish(mut self) -> Vec<u8> {
        write_frame(&mut self.tape, &[]);
        self.tape
    }
}
