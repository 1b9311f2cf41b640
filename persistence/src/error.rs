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
    /// Another store has this database open.
    #[error("the database is in use by another server: stop that one, or use another database")]
    DatabaseInUse,
    /// Another server opened the database while this one had lost its connection.
    #[error(
        "another server has taken over the database, so this one can write nothing more: \
         run only one of the two"
    )]
    Superseded,
    /// The zone has been claimed since, as when this server was frozen or cut off.
    #[error(
        "the lease on the zone {0:?} has passed to another server, so this one can commit nothing more to it"
    )]
    LeaseLost(String),
    /// The database holds less than it has confirmed, so further changes would not fit on it.
    #[error(
        "the database has lost commits that it had confirmed, as after a restore or a failover: \
         start the server again to carry on from what it holds"
    )]
    Rewound,
    /// A [`DatabaseUrl`](crate::DatabaseUrl) makes no sense. This never quotes it.
    #[error(
        "cannot use the database URL: {0}; write postgres://USER:PASSWORD@HOST:PORT/DATABASE \
         or sqlite:PATH"
    )]
    Url(String),
    /// The data folder, or a file of the store, cannot be created or locked.
    #[error(
        "cannot use {}: {cause}; the store's folder must be one that this user may write to",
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
    #[error("the store is damaged ({0}): keep a copy of it, and restore a backup")]
    Damaged(String),
    /// The database refused a read or a write, or cannot be reached. Trying again may work.
    #[error("the database failed ({cause}): {remedy}")]
    #[non_exhaustive]
    Database {
        /// What the database or the network said.
        cause: String,
        /// What an operator can do about it.
        remedy: &'static str,
    },
    /// There is nothing to back up.
    #[error("there is no world in that store: name the data folder or database of one")]
    NoWorld,
    /// A backup is restored only where it replaces nothing.
    #[error(
        "the store holds a world or accounts already: restore into a new data folder or database, \
         or start without restoring to carry on with this one"
    )]
    NotEmpty,
    /// Ids and epochs end at 2^63 - 1.
    #[error("the store has fewer than {count} left of its {counter} counter: ask for fewer")]
    Exhausted {
        /// Which counter.
        counter: &'static str,
        /// How many were asked for.
        count: u64,
    },
    /// The operating system would not give a thread, or random numbers.
    #[error("the system refused the store a resource: {0}; raise its limits on threads and files")]
    System(io::Error),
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
    /// Whether no later write of this store can succeed.
    pub(crate) fn is_final(&self) -> bool {
        matches!(self, Self::Superseded | Self::Rewound | Self::LeaseLost(_))
    }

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
