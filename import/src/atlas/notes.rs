//! What the import of a dump has to tell its user.

use crate::notes::Heading;

pub(super) type Notes = crate::notes::Notes<Topic>;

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

impl Heading for Topic {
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
