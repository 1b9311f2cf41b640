use std::io;
use std::path::PathBuf;

/// Why a dump gives no world. Its text may quote the files, so escape it for a terminal.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or a folder cannot be read.
    #[error("cannot read {path:?}: {cause}")]
    Unreadable {
        /// Which.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// A file is not Atlas XML.
    #[error("{}:{line}: {cause}", path.display())]
    Malformed {
        /// Which.
        path: PathBuf,
        /// Where, counted from 1.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
    /// The file is Atlas XML, but no dump.
    #[error("{0:?} holds no entities")]
    NoEntities(PathBuf),
    /// The only rule for a type that the dump uses is in a file that cannot be read.
    #[error("the world needs the type {name:?}, whose rule file is broken: {cause}")]
    BrokenRule {
        /// The type.
        name: String,
        /// What is wrong with the file, and where.
        cause: String,
    },
    /// Something is too large.
    #[error("{what} is over the limit of {limit}")]
    Limit {
        /// What is.
        what: String,
        /// The limit, with its unit.
        limit: String,
    },
    /// The world refuses an entity even with none of its properties.
    #[error("the entity {label:?} cannot be created: {cause}")]
    Refused {
        /// Its id in the dump.
        label: String,
        /// The refusal.
        cause: demesne_domains::Error,
    },
}

impl Error {
    /// The remedy, where the cause does not imply it.
    pub fn help(&self) -> Option<&'static str> {
        match self {
            Self::Malformed { .. } => {
                Some("a dump is XML in <atlas>; unpack one that is compressed")
            }
            Self::NoEntities(_) => {
                Some("give a world's dump; rule files go in the folder of rules")
            }
            Self::BrokenRule { .. } => {
                Some("mend the file, or remove it to get a stand-in for the type")
            }
            Self::Unreadable { .. } | Self::Limit { .. } | Self::Refused { .. } => None,
        }
    }

    pub(super) fn limit(what: impl Into<String>, limit: impl ToString) -> Self {
        Self::Limit { what: what.into(), limit: limit.to_string() }
    }
}
