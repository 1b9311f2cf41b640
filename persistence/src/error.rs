//! What can go wrong with a store.

use std::io;
use std::path::PathBuf;

use demesne_domains::{LoadError, SAVE_FORMAT};

/// Why a store could not do what was asked. Each message is complete, and fit to show an operator.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Another store has this data folder open.
    #[error(
        "the data folder {} is in use by another server: stop that one, or use another folder",
        .0.display()
    )]
    InUse(PathBuf),
    /// The data folder, or a file in it, cannot be created or locked.
    #[error(
        "cannot use {}: {cause}; the data folder must be one that this user may write to",
        path.display()
    )]
    Folder {
        /// The folder or the file.
        path: PathBuf,
        /// What the operating system said.
        cause: io::Error,
    },
    /// A later release wrote the store.
    #[error("a newer release wrote this store ({0}): run that release or a later one")]
    Newer(String),
    /// The store holds something that no release writes.
    #[error("the store is damaged ({0}): keep a copy of the data folder, and restore a backup")]
    Damaged(String),
    /// The database refused a read or a write. Trying again may work.
    #[error("the database failed ({0}): check the free space and the health of its disk")]
    Database(String),
    /// Ids and epochs end at 2^63 - 1.
    #[error("the store has fewer than {count} left of its {counter} counter: ask for fewer")]
    Exhausted {
        /// Which counter.
        counter: &'static str,
        /// How many were asked for.
        count: u64,
    },
    /// The operating system would not start a thread.
    #[error("cannot start the journal's threads: {0}; raise the limit on threads or on memory")]
    Thread(io::Error),
    /// [`Store::journal`](crate::Store::journal) was called twice.
    #[error("the store's journal was started already: clone that one")]
    JournalStarted,
    /// The journal stopped before it had written a change set.
    #[error("the last changes were not saved: {0}")]
    Unwritten(String),
    /// The store was used after [`Store::close`](crate::Store::close).
    #[error("the store is closed: open it again")]
    Closed,
}

impl Error {
    pub(crate) fn from_load(error: LoadError) -> Self {
        match error {
            LoadError::Newer(format) => Self::newer("save format", format, SAVE_FORMAT),
            LoadError::Damaged(cause) => Self::Damaged(cause),
            other => Self::Damaged(other.to_string()),
        }
    }

    pub(crate) fn newer(what: &str, found: impl Into<i64>, known: impl Into<i64>) -> Self {
        let (found, known) = (found.into(), known.into());
        Self::Newer(format!("it has {what} {found}, and this release reads up to {known}"))
    }
}
