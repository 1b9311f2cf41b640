//! What the import of a map has to tell its user.

use crate::notes::Heading;

pub(super) type Notes = crate::notes::Notes<Topic>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Topic {
    SkippedBrush,
    UnknownClass,
    Dropped,
    Arranged,
    UnknownKey,
    GuessedTexture,
}

impl Heading for Topic {
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::SkippedBrush => ("skipped-brush", "Brushes that were skipped"),
            Self::UnknownClass => ("unknown-class", "Classes of entity that were not understood"),
            Self::Dropped => ("dropped", "Entities and values that were left out"),
            Self::Arranged => ("arranged", "What works otherwise here"),
            Self::UnknownKey => ("unknown-key", "Keys that were not understood"),
            Self::GuessedTexture => ("guessed-texture", "Textures whose look is a guess"),
        }
    }
}
