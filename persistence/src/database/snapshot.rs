//! Reads and checks a whole store as it is at one moment, whatever is committed or folded meanwhile.

use std::collections::BTreeSet;

use demesne_domains::Row;

use super::journal::entry_from;
use super::registry::{self, Registered};
use super::save::SavedRow;
use super::saved_rows::SavedRows;
use super::witness::Witness;
use super::zone::Zone;
use super::{Connection, Param, Source, schema};
use crate::Error;
use crate::batch::Batch;
use crate::format::{Entry, row_checksum};
use crate::url::Location;

/// How far the reading of a world has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The rows read so far. An entity is one row or two.
    pub done: u64,
    /// The rows that there are to read.
    pub total: u64,
}

/// It has a connection of its own, and holds up no commit.
pub(crate) struct Snapshot(Connection, Option<Witness>);

impl Snapshot {
    /// Its moment is that of the first read.
    pub(crate) async fn open(source: &Source) -> Result<Self, Error> {
        let witness = match &source.location {
            Location::Sqlite(path) => Some(Witness::of(path, 0)),
            Location::Postgres(_) => None,
        };
        let mut connection = source.reader().await?;
        let begin = match connection.is_postgres() {
            // A sort would send nothing until it had read everything.
            true => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL enable_sort = off",
            false => "BEGIN",
        };
        connection.run(begin).await?;
        Ok(Self(connection, witness))
    }

    /// What opening a store checks, for a database that none has opened first.
    pub(crate) async fn check_whole(&mut self) -> Result<(), Error> {
        if schema::version(&mut self.0).await? == 0 {
            return Err(Error::NoWorld);
        }
        let commits = Zone::read(&mut self.0, 0).await?.commits;
        self.1.as_ref().map_or(Ok(()), |witness| witness.check(commits))
    }

    /// Zone 0, and the others that hold a world.
    pub(crate) async fn zones(&mut self) -> Result<BTreeSet<i64>, Error> {
        Ok(Zone::in_use(&mut self.0).await?.into_iter().chain([0]).collect())
    }

    pub(crate) async fn for_each_registered(
        &mut self,
        visit: impl AsyncFnMut(Registered) -> Result<(), Error>,
    ) -> Result<(), Error> {
        registry::for_each(&mut self.0, visit).await
    }

    /// Visits the key and value of each row of a zone, in order of key: those of the save, with
    /// the journal applied. Only the journal is held in memory.
    pub(crate) async fn for_each_row(
        &mut self,
        id: i64,
        mut visit: impl AsyncFnMut(&[u8], &[u8], Progress) -> Result<(), Error>,
    ) -> Result<Progress, Error> {
        let zone = Zone::read(&mut self.0, id).await?;
        let journal = self.journal(&zone).await?;
        let total = zone.saved_rows.cast_unsigned() + journal.len() as u64;
        let mut progress = Progress { done: 0, total };
        let mut pass = async |key: &[u8], value: Option<&[u8]>| {
            progress.done += 1;
            let Some(value) = value else { return Ok(()) };
            visit(key, value, progress).await
        };

        let mut newer = journal.into_rows().peekable();
        let mut saved = SavedRows::of(&mut self.0, id);
        let (mut count, mut sum) = (0, 0_i64);
        while let Some(SavedRow { key, checksum, value }) = saved.next().await? {
            if checksum != row_checksum(key, value) {
                let key = key.escape_ascii();
                return Err(Error::Damaged(format!("the save's row {key} fails its checksum")));
            }
            (count, sum) = (count + 1, sum.wrapping_add(checksum));
            let mut in_force = Some(value);
            while let Some(row) = newer.next_if(|row| *row.key <= *key) {
                in_force = in_force.filter(|_| row.key != key);
                pass(&row.key, row.value.as_deref()).await?;
            }
            pass(key, in_force).await?;
        }
        if count != zone.saved_rows {
            let expected = zone.saved_rows;
            return Err(Error::Damaged(format!("the save has {count} of its {expected} rows")));
        }
        if sum != zone.saved_sum {
            return Err(Error::Damaged("a row of the save is not the one written last".to_owned()));
        }
        for Row { key, value } in newer {
            pass(&key, value.as_deref()).await?;
        }
        Ok(progress)
    }

    pub(crate) async fn close(self) {
        self.0.close().await;
    }

    async fn journal(&mut self, zone: &Zone) -> Result<Batch, Error> {
        let select =
            "SELECT sequence, checksum, entry FROM journal WHERE zone = $1 ORDER BY sequence";
        let mut rows = self.0.fetch(select, &[Param::Int(zone.id)]);
        let (mut batch, mut expected) = (Batch::default(), zone.folded + 1);
        while let Some(row) = rows.next().await? {
            let entry = entry_from(&row)?;
            if entry.sequence < expected || entry.sequence > zone.head {
                return Err(Error::Damaged(format!("journal entry {} is a stray", entry.sequence)));
            }
            entry.decode_into(&mut batch, expected)?;
            expected += 1;
        }
        if expected <= zone.head {
            return Err(Entry::missing(expected));
        }
        Ok(batch)
    }
}
