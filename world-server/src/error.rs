//! Why a server did not start, or did not stop cleanly.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use crate::folder::{Problems, SourceError};

/// Why a server did not start, or did not stop cleanly.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no such world.
    #[error(transparent)]
    Source(#[from] SourceError),
    /// The world folder has mistakes.
    #[error("{0}")]
    Folder(#[from] Problems),
    /// No world was named, and the one that the data was last served with is gone.
    #[error("the data was last served with a world that is gone ({0}); name one with --world")]
    WorldGone(String),
    /// One of the world's first entities was refused.
    #[error("the world's entities cannot be created: {0}")]
    Seed(#[from] demesne_domains::Error),
    /// The store cannot be opened, read or written.
    #[error(transparent)]
    Store(#[from] demesne_persistence::Error),
    /// The save does not hold a world.
    #[error("{0}; keep a copy of the store, and restore a backup")]
    Save(#[from] demesne_domains::LoadError),
    /// The file to restore is no sound backup. No store was touched.
    #[error("cannot restore {}: {source}", path.display())]
    Restore {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: demesne_persistence::BackupError,
    },
    /// No database was named, and the data folder's world is in one elsewhere.
    #[error(
        "this data folder was last served from {0}; name that with --database or DEMESNE_DATABASE, \
         or delete database.url in it to use its own world.db"
    )]
    DatabaseElsewhere(String),
    /// The data folder has served a world, and the database that is named holds none.
    #[error(
        "the database holds no world, but this data folder has served one from {0}; check \
         --database, fill it with --restore, or name a new --data for a new world"
    )]
    WorldMissing(String),
    /// The store is that of a world with zones, and the world that is named declares none.
    #[error(
        "this store holds the zones {0}, and the world declares none; name the world that does with --world"
    )]
    ZonesMissing(String),
    /// The address that other servers and clients are to be given is no URL, or there is none.
    #[error(
        "{0}; give --advertise the URL at which clients and the other servers reach this one, such as https://a.example.com:6767"
    )]
    Advertise(String),
    /// The address is taken, or is not this machine's.
    #[error("cannot listen on {address}: {source}; choose another address with --listen")]
    Listen {
        /// The address.
        address: SocketAddr,
        /// The cause.
        source: io::Error,
    },
    /// The address is beyond loopback, and there is neither TLS nor leave to do without.
    #[error(
        "{0} is beyond loopback, where passwords and tokens would travel in clear; give --tls-cert \
         and --tls-key, or --allow-plaintext if the network or a proxy protects them"
    )]
    Plaintext(SocketAddr),
    /// The certificate or its key is unusable.
    #[error(
        "cannot use {} for TLS: {cause}; --tls-cert takes a PEM certificate chain, and --tls-key \
         the unencrypted PEM key of its first certificate",
        path.display()
    )]
    Tls {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// An allowed origin is not one that a browser could send.
    #[error(
        "{0:?} is no origin; give --allow-origin a scheme, a host and perhaps a port, such as \
         https://play.example.com, or * for every page"
    )]
    Origin(String),
    /// An allowed host is not one that a browser could send.
    #[error("{0:?} is no host; give --allow-host a name, such as ops.example.com")]
    Host(String),
    /// A bundled world cannot change, so there is nothing to watch.
    #[error(
        "--watch needs a world folder, and {0} is inside this binary; make a copy with \
         `world-server new DIR --from {0}`"
    )]
    NothingToWatch(String),
    /// A file in the data folder cannot be read or written.
    #[error("cannot use {}: {source}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// The system would not give a thread or random numbers.
    #[error("the system refused a resource: {0}")]
    System(#[source] io::Error),
    /// The step panicked, which is a fault in the server or in a ruleset.
    #[error("the world stopped on a fault, shown above; it is saved up to the tick before")]
    Panicked,
}
