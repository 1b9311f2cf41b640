//! Makes connections to one database.

use std::io::ErrorKind;

use super::{Connection, postgres, sqlite};
use crate::folder::{Lock, at};
use crate::url::Location;
use crate::{DatabaseUrl, Error, Limits};

#[derive(Clone)]
pub(crate) struct Source {
    pub(super) location: Location,
    pub(super) limits: Limits,
}

impl Source {
    /// Creates and locks a SQLite file. PostgreSQL's lock belongs to a connection.
    pub(super) fn for_writing(
        url: &DatabaseUrl,
        limits: Limits,
    ) -> Result<(Self, Option<Lock>), Error> {
        let Location::Sqlite(path) = &url.0 else {
            return Ok((Self { location: url.0.clone(), limits }, None));
        };
        let (path, lock) = sqlite::create_and_lock(path)?;
        Ok((Self { location: Location::Sqlite(path), limits }, Some(lock)))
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
        Ok(Self { location, limits: Limits::default() })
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
