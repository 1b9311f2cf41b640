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
    /// Files, types, properties or entities, in order. They quote the source, so escape them for a
    /// terminal.
    pub subjects: Vec<String>,
}

/// A format's kinds of note, the gravest first.
pub(crate) trait Heading: Ord {
    /// A note's `kind` and `text`.
    fn words(self) -> (&'static str, &'static str);
}

pub(crate) struct Notes<T>(RefCell<BTreeMap<T, BTreeSet<String>>>);

impl<T> Default for Notes<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T: Heading> Notes<T> {
    pub(crate) fn add(&self, topic: T, subject: impl Into<String>) {
        let mut subject = subject.into();
        if let Some((cut, _)) = subject.char_indices().nth(SUBJECT_CHARS) {
            subject.replace_range(cut.., "...");
        }
        self.0.borrow_mut().entry(topic).or_default().insert(subject);
    }

    pub(crate) fn finish(self) -> Vec<Note> {
        let note = |(topic, subjects): (T, BTreeSet<String>)| {
            let (kind, text) = topic.words();
            Note { kind, text, subjects: subjects.into_iter().collect() }
        };
        self.0.into_inner().into_iter().map(note).collect()
    }
}
