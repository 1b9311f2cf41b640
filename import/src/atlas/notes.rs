//! What an import has to tell its user.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

const SUBJECT_CHARS: usize = 300;

/// One kind of thing that was not carried over as it was, and all that it happened to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// A name for programs, such as `skipped-file`.
    pub kind: &'static str,
    /// The same for people, as a heading.
    pub text: &'static str,
    /// Files, types, properties or entities, in order. They quote the dump, so escape them for a
    /// terminal.
    pub subjects: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Topic {
    SkippedFile,
    UnknownType,
    ChangedType,
    Repaired,
    Dropped,
    SetAside,
    Arranged,
    GuessedSize,
    NotUnderstood,
    UnusedRules,
}

#[derive(Default)]
pub(super) struct Notes(RefCell<BTreeMap<Topic, BTreeSet<String>>>);

impl Notes {
    pub(super) fn add(&self, topic: Topic, subject: impl Into<String>) {
        let mut subject = subject.into();
        if let Some((cut, _)) = subject.char_indices().nth(SUBJECT_CHARS) {
            subject.replace_range(cut.., "...");
        }
        self.0.borrow_mut().entry(topic).or_default().insert(subject);
    }

    pub(super) fn finish(self) -> Vec<Note> {
        let note = |(topic, subjects): (Topic, BTreeSet<String>)| {
            let (kind, text) = topic.words();
            Note { kind, text, subjects: subjects.into_iter().collect() }
        };
        self.0.into_inner().into_iter().map(note).collect()
    }
}

impl Topic {
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::SkippedFile => ("skipped-file", "Rule files that were skipped"),
            Self::UnknownType => ("unknown-type", "Types with no rule, which got a stand-in"),
            Self::ChangedType => ("changed-type", "Types that could not stay as they were"),
            Self::Repaired => ("repaired", "Faults that were worked around"),
            Self::Dropped => ("dropped", "Values that a world cannot hold, and were left out"),
            Self::SetAside => ("set-aside", "Properties kept under a name that starts with atlas-"),
            Self::Arranged => ("arranged", "How the world was arranged"),
            Self::GuessedSize => ("guessed-size", "Types in use whose bbox is a guess"),
            Self::NotUnderstood => {
                ("not-understood", "Properties not understood, and kept as data")
            }
            Self::UnusedRules => ("unused-rules", "Rules that are not types, and were left out"),
        }
    }
}
