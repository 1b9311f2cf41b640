//! A connection that writes, and the fence that each of its commits must pass.
//!
//! A lock keeps a second server out, but PostgreSQL's goes with a lost connection. So each commit
//! also counts itself in the zone's row, under this store's token. A store that finds another's
//! commits there, or misses its own, holds a world that the database does not, and never writes again.
//!
//! Where servers share a database, a zone's transactions begin by locking its lease and checking its
//! number. A claim waits for that lock, so no commit under an older lease can follow it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use tokio::sync::OwnedMutexGuard;

use super::source::new_token;
use super::witness::Witness;
use super::zone::Zone;
use super::{Connection, Param, Source, Traffic, postgres, schema, sqlite};
use crate::folder::Lock;
use crate::url::Location;
use crate::{Error, Lease, Signal};

pub(crate) struct Writer {
    source: Source,
    /// `None` once it is lost. On SQLite also until the first write, so that a store that turns out
    /// to be damaged has met only readers.
    connection: Option<Connection>,
    /// The last use of the connection failed, and may have left a transaction open.
    is_unfinished: bool,
    fence: Fence,
    traffic: Arc<Traffic>,
    /// Held for as long as anything can write.
    locks: Vec<Lock>,
}

/// What a writer may write.
#[derive(Clone, PartialEq)]
pub(crate) enum Tenure {
    /// All of a database, whose world is zone 0.
    Sole,
    /// What belongs to no zone, beside other servers.
    Shared,
    /// One zone.
    Leased(Lease),
}

struct Fence {
    token: i64,
    tenure: Tenure,
    /// As of this store's last confirmed commit, or else of its opening.
    last: Zone,
    /// Carries the count over a crash. PostgreSQL's own files are not ours to lose.
    witness: Option<Witness>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Durability {
    /// Servers that share a database take turns at these, unless they are a zone's.
    Synced,
    /// For what can be lost and done again. SQLite loses only its last transactions, none before a
    /// synced one, and only when this process dies too. PostgreSQL could lose one step of a fold
    /// while that went on to the next, so it syncs these as well.
    Repeatable,
}

/// Dropped without a commit, it is rolled back before the connection is used again.
pub(crate) struct Transaction<'a> {
    pub(crate) connection: &'a mut Connection,
    /// Written with the commit, if the writer has a zone.
    pub(super) zone: Zone,
    /// Sent with the commit.
    pub(crate) signals: BTreeSet<Signal>,
    durability: Durability,
    is_unfinished: &'a mut bool,
    fence: &'a mut Fence,
    source: &'a Source,
    traffic: &'a Traffic,
    _turn: Option<OwnedMutexGuard<()>>,
}

impl Tenure {
    pub(super) fn zone(&self) -> Option<i64> {
        match self {
            Self::Sole => Some(0),
            Self::Shared => None,
            Self::Leased(lease) => Some(lease.zone),
        }
    }
}

impl Writer {
    pub(super) async fn open(
        source: Source,
        tenure: Tenure,
        locks: Vec<Lock>,
        traffic: Arc<Traffic>,
    ) -> Result<Self, Error> {
        let (token, zone) = (new_token()?, tenure.zone().unwrap_or(0));
        let (connection, last, witness) = match &source.location {
            Location::Sqlite(path) => {
                let last = open_sqlite(path, zone).await;
                source.tidy().await;
                let (last, witness) = (last?, Witness::of(path, zone));
                witness.check(last.commits)?;
                (None, last, Some(witness))
            }
            Location::Postgres(options) => {
                let (mut connection, true) =
                    postgres::writer(options, &source, token, &tenure).await?
                else {
                    return Err(Error::DatabaseInUse);
                };
                if !locks.is_empty() {
                    postgres::check_settings(&mut connection).await?;
                }
                let last = migrated_zone(&mut connection, zone).await?;
                (Some(connection), last, None)
            }
        };
        let fence = Fence { token, tenure, last, witness };
        Ok(Self { source, connection, is_unfinished: false, fence, traffic, locks })
    }

    pub(crate) async fn begin(&mut self, durability: Durability) -> Result<Transaction<'_>, Error> {
        let begin = match (&self.source.location, durability) {
            (Location::Postgres(_), Durability::Synced) if self.fence.tenure == Tenure::Shared => {
                postgres::BEGIN_IN_TURN
            }
            (Location::Postgres(_), _) => "BEGIN ISOLATION LEVEL READ COMMITTED",
            (_, Durability::Synced) => "PRAGMA synchronous = FULL; BEGIN IMMEDIATE",
            (_, Durability::Repeatable) => "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE",
        };
        let turn = match self.connection().await?.is_postgres() {
            true => None,
            false => Some(self.source.kin.turn.clone().lock_owned().await),
        };
        self.start(begin, durability, turn).await
    }

    /// For reading what this store has written, even while another program has SQLite's write lock.
    pub(crate) async fn begin_reading(&mut self) -> Result<Transaction<'_>, Error> {
        self.start("BEGIN", Durability::Repeatable, None).await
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
        // The writer that holds the locks is the last to close.
        if let Some(witness) = self.fence.witness.filter(|_| !self.locks.is_empty()) {
            witness.retire(self.fence.tenure == Tenure::Shared);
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
        turn: Option<OwnedMutexGuard<()>>,
    ) -> Result<Transaction<'_>, Error> {
        self.connection().await?;
        let Self { connection, is_unfinished, fence, source, traffic, .. } = self;
        let connection = connection.as_mut().expect("it has just been made");
        *is_unfinished = true;
        connection.run(begin).await?;
        let zone = fence.pass(connection).await?;
        Ok(Transaction {
            connection,
            zone,
            signals: BTreeSet::new(),
            durability,
            is_unfinished,
            fence,
            source,
            traffic,
            _turn: turn,
        })
    }
}

impl Transaction<'_> {
    /// After an error the commit may or may not have happened. The next transaction sees which.
    pub(crate) async fn commit(mut self) -> Result<(), Error> {
        let has_zone = self.fence.tenure != Tenure::Shared;
        if has_zone {
            self.write_zone().await?;
        }
        if self.connection.is_postgres() {
            postgres::notify(self.connection, &self.signals, &self.source.kin).await?;
        }
        self.connection.run("COMMIT").await?;
        (self.fence.last, *self.is_unfinished) = (self.zone, false);
        if let (Some(witness), Durability::Synced, true) =
            (&mut self.fence.witness, self.durability, has_zone)
        {
            witness.note(self.zone.commits);
        }
        self.traffic.commits.fetch_add(1, Ordering::Relaxed);
        self.signals.into_iter().for_each(|signal| _ = self.source.kin.signals.send(signal));
        Ok(())
    }

    pub(super) async fn write_zone(&mut self) -> Result<(), Error> {
        (self.zone.owner, self.zone.commits) = (self.fence.token, self.zone.commits + 1);
        if self.zone.write(self.connection).await? { Ok(()) } else { Err(Error::Superseded) }
    }

    pub(crate) async fn roll_back(self) -> Result<(), Error> {
        self.connection.run("ROLLBACK").await?;
        *self.is_unfinished = false;
        Ok(())
    }
}

impl Fence {
    /// The zone's row, if it is still this writer's.
    async fn pass(&self, connection: &mut Connection) -> Result<Zone, Error> {
        let Some(zone) = self.tenure.zone() else { return Ok(self.last) };
        if let Tenure::Leased(lease) = &self.tenure {
            let select = match connection.is_postgres() {
                true => "SELECT fence FROM leases WHERE zone = $1 FOR UPDATE",
                false => "SELECT fence FROM leases WHERE zone = $1",
            };
            if connection.one(select, &[Param::Int(zone)]).await?.int(0)? != lease.fence {
                // Or its lock would hold up the zone's new owner.
                connection.run("ROLLBACK").await.ok();
                return Err(Error::LeaseLost(lease.name.clone()));
            }
        }
        let stored = Zone::read(connection, zone).await?;
        let is_unchanged = (stored.owner, stored.commits) == (self.last.owner, self.last.commits);
        // It is ahead of `last` after a commit of ours whose confirmation was lost.
        let is_ours = stored.owner == self.token && stored.commits >= self.last.commits;
        match is_unchanged || is_ours {
            true => Ok(stored),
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
                postgres::writer(options, source, fence.token, &fence.tenure).await?;
            if is_locked {
                return Ok(connection);
            }
            // If the holder has written nothing yet, it may go away again.
            fence.pass(&mut connection).await?;
            Err(Error::DatabaseInUse)
        }
    }
}

async fn open_sqlite(path: &std::path::Path, id: i64) -> Result<Zone, Error> {
    if !sqlite::is_half_made(path) {
        let mut reader = sqlite::reader(path).await?;
        let zone = match schema::is_current(&mut reader).await {
            Ok(true) => Zone::read(&mut reader, id).await.map(Some),
            other => other.map(|_| None),
        };
        reader.close().await;
        if let Some(zone) = zone? {
            return Ok(zone);
        }
    }
    let mut writer = sqlite::writer(path).await?;
    let zone = migrated_zone(&mut writer, id).await;
    writer.close().await;
    zone
}

async fn migrated_zone(connection: &mut Connection, id: i64) -> Result<Zone, Error> {
    if !schema::is_current(connection).await? {
        schema::migrate(connection).await?;
    }
    Zone::read(connection, id).await
}
