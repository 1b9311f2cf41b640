//! The one connection that writes, and the fence that each of its commits must pass.
//!
//! A lock keeps a second server out, but PostgreSQL's goes with a lost connection. So each commit
//! also counts itself in the zone's row, under this store's token. A store that finds another's
//! commits there, or misses its own, holds a world that the database does not, and never writes again.

use std::io;

use super::witness::Witness;
use super::zone::Zone;
use super::{Connection, Source, postgres, schema, sqlite};
use crate::Error;
use crate::folder::Lock;
use crate::url::Location;

pub(super) struct Writer {
    source: Source,
    /// `None` once it is lost. On SQLite also until the first write, so that a store that turns out
    /// to be damaged has met only readers.
    connection: Option<Connection>,
    /// The last use of the connection failed, and may have left a transaction open.
    is_unfinished: bool,
    fence: Fence,
    /// Held for as long as anything can write.
    _locks: Vec<Lock>,
}

struct Fence {
    token: i64,
    /// As of this store's last confirmed commit, or else of its opening.
    last: Zone,
    /// Carries the count over a crash. PostgreSQL's own files are not ours to lose.
    witness: Option<Witness>,
}

#[derive(Clone, Copy)]
pub(super) enum Durability {
    Synced,
    /// For folding, which can be lost and done again. SQLite loses only its last transactions, none
    /// before a synced one, and only when this process dies too. PostgreSQL could lose one step
    /// while the fold went on to the next, so it syncs these as well.
    Repeatable,
}

/// Dropped without a commit, it is rolled back before the connection is used again.
pub(super) struct Transaction<'a> {
    pub(super) connection: &'a mut Connection,
    /// Written with the commit.
    pub(super) zone: Zone,
    durability: Durability,
    is_unfinished: &'a mut bool,
    fence: &'a mut Fence,
}

impl Writer {
    pub(super) async fn open(source: Source, locks: Vec<Lock>) -> Result<Self, Error> {
        let token = getrandom::u64().map_err(|error| Error::System(io::Error::other(error)))?;
        let token = token.cast_signed();
        let (connection, last, witness) = match &source.location {
            Location::Sqlite(path) => {
                let last = open_sqlite(path).await;
                source.tidy().await;
                let (last, witness) = (last?, Witness::of(path));
                witness.check(last.commits)?;
                (None, last, Some(witness))
            }
            Location::Postgres(options) => {
                let (mut connection, true) =
                    postgres::writer(options, token, source.limits).await?
                else {
                    return Err(Error::DatabaseInUse);
                };
                postgres::check_settings(&mut connection).await?;
                let last = migrated_zone(&mut connection).await?;
                (Some(connection), last, None)
            }
        };
        let fence = Fence { token, last, witness };
        Ok(Self { source, connection, is_unfinished: false, fence, _locks: locks })
    }

    pub(super) async fn begin(&mut self, durability: Durability) -> Result<Transaction<'_>, Error> {
        let begin = match (&self.source.location, durability) {
            (Location::Postgres(_), _) => "BEGIN ISOLATION LEVEL READ COMMITTED",
            (_, Durability::Synced) => "PRAGMA synchronous = FULL; BEGIN IMMEDIATE",
            (_, Durability::Repeatable) => "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE",
        };
        self.start(begin, durability).await
    }

    /// For reading what this store has written, even while another program has SQLite's write lock.
    pub(super) async fn begin_reading(&mut self) -> Result<Transaction<'_>, Error> {
        self.start("BEGIN", Durability::Repeatable).await
    }

    /// Fails unless the database is there and still this store's.
    pub(super) async fn check(&mut self) -> Result<(), Error> {
        self.begin_reading().await?.roll_back().await
    }

    pub(super) async fn close(self) {
        match self.connection {
            Some(connection) => connection.close().await,
            None => self.source.tidy().await,
        }
        if let Some(witness) = self.fence.witness {
            witness.retire();
        }
    }

    /// The connection, with its lock and outside any transaction.
    pub(super) async fn connection(&mut self) -> Result<&mut Connection, Error> {
        if let Some(connection) = &mut self.connection
            && self.is_unfinished
            // SQLite refuses this if it has rolled back by itself.
            && connection.run("ROLLBACK").await.is_err()
            && connection.is_postgres()
        {
            self.connection = None;
        }
        self.is_unfinished = false;
        let connection = match self.connection.take() {
            Some(connection) => connection,
            None => connect(&self.source, &self.fence).await?,
        };
        Ok(self.connection.insert(connection))
    }

    async fn start(
        &mut self,
        begin: &'static str,
        durability: Durability,
    ) -> Result<Transaction<'_>, Error> {
        self.connection().await?;
        let Self { connection, is_unfinished, fence, .. } = self;
        let connection = connection.as_mut().expect("it has just been made");
        *is_unfinished = true;
        connection.run(begin).await?;
        let zone = Zone::read(connection).await?;
        fence.check(&zone)?;
        Ok(Transaction { connection, zone, durability, is_unfinished, fence })
    }
}

impl Transaction<'_> {
    /// After an error the commit may or may not have happened. The next transaction sees which.
    pub(super) async fn commit(mut self) -> Result<(), Error> {
        (self.zone.owner, self.zone.commits) = (self.fence.token, self.zone.commits + 1);
        if !self.zone.write(self.connection).await? {
            return Err(Error::Superseded);
        }
        self.connection.run("COMMIT").await?;
        (self.fence.last, *self.is_unfinished) = (self.zone, false);
        if let (Some(witness), Durability::Synced) = (&mut self.fence.witness, self.durability) {
            witness.note(self.zone.commits);
        }
        Ok(())
    }

    pub(super) async fn roll_back(self) -> Result<(), Error> {
        self.connection.run("ROLLBACK").await?;
        *self.is_unfinished = false;
        Ok(())
    }
}

impl Fence {
    fn check(&self, stored: &Zone) -> Result<(), Error> {
        let is_unchanged = (stored.owner, stored.commits) == (self.last.owner, self.last.commits);
        // It is ahead of `last` after a commit of ours whose confirmation was lost.
        let is_ours = stored.owner == self.token && stored.commits >= self.last.commits;
        match is_unchanged || is_ours {
            true => Ok(()),
            false if stored.commits < self.last.commits => Err(Error::Rewound),
            false => Err(Error::Superseded),
        }
    }
}

async fn connect(source: &Source, fence: &Fence) -> Result<Connection, Error> {
    match &source.location {
        Location::Sqlite(path) => sqlite::writer(path).await,
        Location::Postgres(options) => {
            let (mut connection, is_locked) =
                postgres::writer(options, fence.token, source.limits).await?;
            if is_locked {
                return Ok(connection);
            }
            // If the holder has written nothing yet, it may go away again.
            fence.check(&Zone::read(&mut connection).await?)?;
            Err(Error::DatabaseInUse)
        }
    }
}

async fn open_sqlite(path: &std::path::Path) -> Result<Zone, Error> {
    if !sqlite::is_half_made(path) {
        let mut reader = sqlite::reader(path).await?;
        let zone = match schema::is_current(&mut reader).await {
            Ok(true) => Zone::read(&mut reader).await.map(Some),
            other => other.map(|_| None),
        };
        reader.close().await;
        if let Some(zone) = zone? {
            return Ok(zone);
        }
    }
    let mut writer = sqlite::writer(path).await?;
    let zone = migrated_zone(&mut writer).await;
    writer.close().await;
    zone
}

async fn migrated_zone(connection: &mut Connection) -> Result<Zone, Error> {
    if !schema::is_current(connection).await? {
        schema::migrate(connection).await?;
    }
    Zone::read(connection).await
}
