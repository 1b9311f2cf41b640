//! Makes connections to one database.

use std::io::{self, ErrorKind};
use std::sync::Arc;

use tokio::sync::{Mutex, broadcast};

use super::{Connection, Param, postgres, sqlite};
use crate::folder::{Lock, at};
use crate::url::Location;
use crate::{DatabaseUrl, Error, Limits, Signal};

#[derive(Clone)]
pub(crate) struct Source {
    pub(super) location: Location,
    pub(super) limits: Limits,
    pub(super) kin: Arc<Kin>,
}

/// What the writers of one server have in common.
pub(super) struct Kin {
    /// Above 0.
    pub(super) server: i64,
    pub(super) signals: broadcast::Sender<Signal>,
    /// SQLite has one lock for all, and would sleep on it.
    pub(super) turn: Arc<Mutex<()>>,
}

impl Kin {
    fn new() -> Result<Arc<Self>, Error> {
        let (server, signals) = ((new_token()? & i64::MAX).max(1), broadcast::Sender::new(1024));
        Ok(Arc::new(Self { server, signals, turn: Arc::default() }))
    }

    /// What PostgreSQL calls its connections, so that another server can end them.
    pub(super) fn name(&self) -> String {
        format!("demesne {:016x}", self.server)
    }
}

pub(super) fn new_token() -> Result<i64, Error> {
    getrandom::u64().map(u64::cast_signed).map_err(|error| Error::System(io::Error::other(error)))
}

impl Source {
    /// Creates and locks a SQLite file. PostgreSQL's lock belongs to a connection.
    pub(super) fn for_writing(
        url: &DatabaseUrl,
        limits: Limits,
    ) -> Result<(Self, Option<Lock>), Error> {
        let Location::Sqlite(path) = &url.0 else {
            return Ok((Self { location: url.0.clone(), limits, kin: Kin::new()? }, None));
        };
        let (path, lock) = sqlite::create_and_lock(path)?;
        Ok((Self { location: Location::Sqlite(path), limits, kin: Kin::new()? }, Some(lock)))
    }

    /// Creates nothing, and locks nothing.
    pub(crate) fn for_reading(url: &DatabaseUrl) -> Result<Self, Error> {
        let location = match &url.0 {
            Location::Sqlite(path) => Location::Sqlite(match path.canonicalize() {
                Err(error) if error.kind() == ErrorKind::NotFound => return Err(Error::NoWorld),
                found => found.map_err(at(path))?,
            }),
            postgres => postgres.clone(),
        };
        Ok(Self { location, limits: Limits::default(), kin: Kin::new()? })
    }

    pub(crate) async fn shared_setting(&self, key: &str) -> Option<String> {
        let Location::Postgres(_) = self.location else { return None };
        let mut connection = self.reader().await.ok()?;
        let row = connection
            .optional("SELECT value FROM settings WHERE key = $1", &[Param::Text(key)])
            .await;
        connection.close().await;
        row.ok()??.get(0).ok()
    }

    /// Removes what readers have left behind, if nothing else has the database open.
    pub(crate) async fn tidy(&self) {
        if let Location::Sqlite(path) = &self.location {
            sqlite::tidy_after_readers(path).await;
        }
    }

    /// A connection that changes nothing.
    pub(super) async fn reader(&self) -> Result<Connection, Error> {
        match &self.location {
            Location::Sqlite(path) => sqlite::reader(path).await,
            Location::Postgres(options) => postgres::connect(options, "demesne", self.limits).await,
        }
    }
}

/// Says which database would not open. Later errors do not, because players are shown them.
pub(super) fn naming(url: &DatabaseUrl, error: Error) -> Error {
    match error {
        Error::Database { cause, remedy } => {
            Error::Database { cause: format!("{url}: {cause}"), remedy }
        }
        Error::Damaged(cause) => Error::Damaged(format!("{url}: {cause}")),
        other => other,
    }
}
