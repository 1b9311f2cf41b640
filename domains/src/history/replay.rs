//! Runs a recording again, and holds it to its digests.

use std::io::{self, Read};
use std::sync::Arc;

use serde::Deserialize;

use super::tape::{Heading, Reader};
use super::{Divergence, Footprint, Turn};
use crate::store::{RELEASE, decode_nested};
use crate::{Checkpoint, LoadError, Reload, Rules, TickOutput, World};

/// An input is recorded before it is checked, so it may be nested deeper than a world allows.
const NESTING: usize = 320;

/// Reads what a [`Recorder`](crate::Recorder) wrote.
///
/// [`open`](Self::open) it and [`start`](Self::start) it. Then, for each
/// [`next_turn`](Self::next_turn), [play](World::play) it and [`check`](Self::check) the output.
pub struct Replay<R> {
    reader: Reader<R>,
    heading: Heading,
    ending: Option<Ending>,
}

/// How a replay ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The recording is whole, and every digest agrees.
    Complete,
    /// The recording stops short, as after a crash. Every digest up to there agrees.
    Cut,
    /// The replay has come out otherwise than the recorded run.
    Diverged(Divergence),
}

/// Why a recording cannot be played.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// Its source failed.
    #[error("{0}")]
    Read(#[from] io::Error),
    /// It is some other kind of file.
    #[error("it is not a recording")]
    NotARecording,
    /// It was cut before its checkpoint was whole.
    #[error("it ends inside its checkpoint, so there is nothing to play")]
    NoStart,
    /// Only the release that made a recording gives its bits.
    #[error("it was made by another release ({0}), and this is {RELEASE}")]
    OtherRelease(String),
    /// The rules are not those that it was made under.
    #[error("it was made under other rules: {0}")]
    OtherRules(String),
    /// It holds what no recorder writes.
    #[error("it is damaged at byte {offset}: {cause}")]
    Damaged {
        /// Where the faulty frame starts.
        offset: u64,
        /// What is wrong there.
        cause: String,
    },
}

impl<R: Read> Replay<R> {
    /// Reads the heading. Give it a buffered source.
    pub fn open(source: R) -> Result<Self, ReplayError> {
        let mut reader = Reader::open(source)?;
        let frame = reader.frame()?.ok_or(ReplayError::NoStart)?;
        let heading: Heading = decode(&reader, &frame)?;
        if heading.release != RELEASE {
            return Err(ReplayError::OtherRelease(heading.release.escape_debug().to_string()));
        }
        Ok(Self { reader, heading, ending: None })
    }

    /// What the recorder was given as a label.
    pub fn label(&self) -> &str {
        &self.heading.label
    }

    /// The world as the recording starts.
    pub fn start(&mut self, rules: impl Into<Arc<Rules>>) -> Result<World, ReplayError> {
        let rules = rules.into();
        if let Some(difference) = self.heading.rules.difference_to(rules.fingerprint()) {
            return Err(ReplayError::OtherRules(difference));
        }
        let checkpoint = Checkpoint::from_bytes(self.reader.frame()?.ok_or(ReplayError::NoStart)?);
        let mut world = World::restore(rules, &checkpoint).map_err(|error| match error {
            LoadError::Damaged(cause) => self.reader.damage(cause),
            other => self.reader.damage(other.to_string()),
        })?;
        if world.digest() != self.heading.digest {
            return Err(self.reader.damage("the checkpoint does not have the heading's digest"));
        }
        world.watching.footprints = true;
        Ok(world)
    }

    /// In place of playing it: its first reload, if it has one.
    pub fn first_reload(mut self) -> Result<Option<Box<Reload>>, ReplayError> {
        self.reader.frame()?;
        while let Some(turn) = self.next_turn()? {
            match turn {
                Turn::Reload(reload) => return Ok(Some(reload)),
                _ => drop(self.next_value::<Footprint>()?),
            }
        }
        Ok(None)
    }

    /// The next turn to play, or `None` once there is an [`ending`](Self::ending).
    pub fn next_turn(&mut self) -> Result<Option<Turn>, ReplayError> {
        self.next_value()
    }

    /// Compares the output of the last turn with the recording. Returns whether they agree; if not,
    /// there is an [`ending`](Self::ending).
    ///
    /// # Panics
    ///
    /// If the output is not of the world that [`start`](Self::start) gave.
    pub fn check(&mut self, output: &TickOutput) -> Result<bool, ReplayError> {
        let ours = output.footprint.as_ref().expect("the output is of the replay's world");
        let recorded = self.next_value::<Footprint>()?;
        if self.ending == Some(Ending::Complete) {
            return Err(self.reader.damage("its last turn has no digest"));
        }
        if let Some(divergence) = recorded.and_then(|recorded| ours.divergence_from(&recorded)) {
            self.ending = Some(Ending::Diverged(divergence));
        }
        Ok(self.ending.is_none())
    }

    /// How it ended, once it has.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    fn next_value<T: for<'a> Deserialize<'a>>(&mut self) -> Result<Option<T>, ReplayError> {
        if self.ending.is_none() {
            self.ending = Some(match self.reader.frame()? {
                None => Ending::Cut,
                Some(frame) if frame.is_empty() => self.reader.end().map(|()| Ending::Complete)?,
                Some(frame) => return decode(&self.reader, &frame).map(Some),
            });
        }
        Ok(None)
    }
}

fn decode<T: for<'a> Deserialize<'a>>(
    reader: &Reader<impl Read>,
    frame: &[u8],
) -> Result<T, ReplayError> {
    decode_nested(frame, NESTING).map_err(|cause| reader.damage(cause))
}
