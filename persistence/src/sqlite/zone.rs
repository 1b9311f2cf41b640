//! The tables of a zone: its journal and its save.

use std::future::poll_fn;

use sqlx::query::Query;
use sqlx::sqlite::{SqliteArguments, SqliteRow};
use sqlx::{
    Connection, QueryBuilder, Row, Sqlite, SqliteConnection, SqliteTransaction, query, query_as,
    query_scalar,
};
use tokio::sync::MutexGuard;

use super::{Database, begin, still_open};
use crate::Error;
use crate::batch::Batch;
use crate::format::{Entry, row_checksum};

/// The zone of a world that is one zone.
const ZONE: i64 = 0;

/// Each statement is a round trip to sqlx's thread, which costs more than a row does.
const ROWS_PER_STATEMENT: usize = 250;

/// The journal holds the entries after `folded`, up to and including `head`.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub(crate) folded: i64,
    pub(crate) head: i64,
}

/// The reading connection, held.
pub(crate) struct Reader<'a>(MutexGuard<'a, Option<SqliteConnection>>);

/// The zone at one moment, whatever is committed or folded meanwhile.
pub(crate) struct Snapshot<'a>(SqliteTransaction<'a>);

impl Database {
    /// Appends `batch` to the journal in one synced transaction. Returns the size of its entries.
    ///
    /// The numbers come from the database. So if a commit reported a failure and yet took place,
    /// its retry follows it in the journal and writes the same rows again, which is harmless.
    pub(crate) async fn append(&self, batch: &Batch) -> Result<usize, Error> {
        let mut writers = self.writers.lock().await;
        let mut transaction = begin(&mut still_open(&mut writers)?.synced).await?;
        let mut head = select_extent(&mut transaction).await?.head;
        let mut bytes = 0;
        for entry in Entry::encode(batch, head + 1) {
            head = entry.sequence;
            bytes += entry.bytes.len();
            query("INSERT INTO journal (zone, sequence, checksum, entry) VALUES (?, ?, ?, ?)")
                .bind(ZONE)
                .bind(entry.sequence)
                .bind(entry.checksum)
                .bind(entry.bytes)
                .execute(&mut *transaction)
                .await?;
        }
        let update = query("UPDATE zones SET head = ? WHERE id = ?").bind(head).bind(ZONE);
        update.execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(bytes)
    }

    /// The journal's extent, and the size of its entries.
    pub(crate) async fn measure_journal(&self) -> Result<(Extent, usize), Error> {
        let mut writers = self.writers.lock().await;
        let connection = &mut still_open(&mut writers)?.unsynced;
        let select = "SELECT coalesce(sum(length(entry)), 0) FROM journal WHERE zone = ?";
        let bytes: u64 = query_scalar(select).bind(ZONE).fetch_one(&mut *connection).await?;
        Ok((select_extent(connection).await?, usize::try_from(bytes).unwrap_or(usize::MAX)))
    }

    /// The entries that follow `after`, until there are `count` of them or they have `bytes`.
    pub(crate) async fn entries_after(
        &self,
        after: i64,
        count: u32,
        bytes: usize,
    ) -> Result<Vec<Entry>, Error> {
        // Not the reader, which a load holds for seconds.
        let mut writers = self.writers.lock().await;
        let connection = &mut still_open(&mut writers)?.unsynced;
        // Sizes first: `length` does not read an entry, and a stream would read ahead.
        let sizes: Vec<u32> = query_scalar(
            "SELECT length(entry) FROM journal WHERE zone = ? AND sequence > ?
             ORDER BY sequence LIMIT ?",
        )
        .bind(ZONE)
        .bind(after)
        .bind(count)
        .fetch_all(&mut *connection)
        .await?;
        let totals_before = sizes
            .iter()
            .scan(0, |total, &size| Some(std::mem::replace(total, *total + size as usize)));
        let count = totals_before.take_while(|&total| total < bytes).count();
        let rows = query(
            "SELECT sequence, checksum, entry FROM journal WHERE zone = ? AND sequence > ?
             ORDER BY sequence LIMIT ?",
        )
        .bind(ZONE)
        .bind(after)
        .bind(count as i64)
        .fetch_all(connection)
        .await?;
        rows.iter().map(entry_from).collect()
    }

    /// Writes and removes rows of the save, in one transaction.
    pub(crate) async fn write_save(&self, batch: &Batch) -> Result<(), Error> {
        let (mut written, mut removed) = (Vec::new(), Vec::new());
        for (key, value) in batch.iter() {
            match value {
                Some(value) => written.push((key, value)),
                None => removed.push(key),
            }
        }
        let mut writers = self.writers.lock().await;
        let mut transaction = begin(&mut still_open(&mut writers)?.unsynced).await?;
        for rows in written.chunks(ROWS_PER_STATEMENT) {
            QueryBuilder::new("INSERT INTO save (zone, key, checksum, value) ")
                .push_values(rows, |mut tuple, &(key, value)| {
                    let checksum = row_checksum(key, value);
                    tuple.push(ZONE).push_bind(key).push_bind(checksum).push_bind(value);
                })
                .push(" ON CONFLICT (zone, key)")
                .push(" DO UPDATE SET checksum = excluded.checksum, value = excluded.value")
                .build()
                // Statements of every odd length would push the useful ones out of the cache.
                .persistent(rows.len() == ROWS_PER_STATEMENT)
                .execute(&mut *transaction)
                .await?;
        }
        for keys in removed.chunks(ROWS_PER_STATEMENT) {
            let mut delete = QueryBuilder::new("DELETE FROM save WHERE zone = ");
            let mut list = delete.push(ZONE).push(" AND key IN (").separated(", ");
            for &key in keys {
                list.push_bind(key);
            }
            let delete = delete.push(")").build().persistent(keys.len() == ROWS_PER_STATEMENT);
            delete.execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Removes the entries up to and including `folded`, whose rows the save must hold by now.
    pub(crate) async fn trim_journal(&self, folded: i64) -> Result<(), Error> {
        let mut writers = self.writers.lock().await;
        let mut transaction = begin(&mut still_open(&mut writers)?.unsynced).await?;
        let delete = query("DELETE FROM journal WHERE zone = ? AND sequence <= ?");
        delete.bind(ZONE).bind(folded).execute(&mut *transaction).await?;
        let update = query("UPDATE zones SET folded = ? WHERE id = ?");
        update.bind(folded).bind(ZONE).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    pub(crate) async fn reader(&self) -> Reader<'_> {
        Reader(self.reader.lock().await)
    }
}

impl Reader<'_> {
    pub(crate) async fn snapshot(&mut self) -> Result<Snapshot<'_>, Error> {
        Ok(Snapshot(still_open(&mut self.0)?.begin().await?))
    }
}

impl Snapshot<'_> {
    pub(crate) async fn extent(&mut self) -> Result<Extent, Error> {
        select_extent(&mut self.0).await
    }

    pub(crate) async fn for_each_entry_newest_first(
        &mut self,
        mut visit: impl FnMut(Entry) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let select =
            "SELECT sequence, checksum, entry FROM journal WHERE zone = ? ORDER BY sequence DESC";
        self.for_each(query(select).bind(ZONE), |row| visit(entry_from(row)?)).await
    }

    /// Visits each row's key, checksum and value.
    pub(crate) async fn for_each_saved_row(
        &mut self,
        mut visit: impl FnMut(&[u8], i64, &[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let select = query("SELECT key, checksum, value FROM save WHERE zone = ?").bind(ZONE);
        self.for_each(select, |row| visit(row.try_get(0)?, row.try_get(1)?, row.try_get(2)?)).await
    }

    async fn for_each(
        &mut self,
        select: Query<'static, Sqlite, SqliteArguments>,
        mut visit: impl FnMut(&SqliteRow) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut rows = select.fetch(&mut *self.0);
        while let Some(row) = poll_fn(|context| rows.as_mut().poll_next(context)).await {
            visit(&row?)?;
        }
        Ok(())
    }
}

async fn select_extent(connection: &mut SqliteConnection) -> Result<Extent, Error> {
    let select = query_as("SELECT folded, head FROM zones WHERE id = ?").bind(ZONE);
    let (folded, head) = select.fetch_one(connection).await?;
    // The upper bound is never reached by counting, and leaves room to count on without overflow.
    if !(0 <= folded && folded <= head && head < i64::MAX / 2) {
        return Err(Error::Damaged(format!("the journal runs from entry {folded} to {head}")));
    }
    Ok(Extent { folded, head })
}

fn entry_from(row: &SqliteRow) -> Result<Entry, Error> {
    Ok(Entry { sequence: row.try_get(0)?, checksum: row.try_get(1)?, bytes: row.try_get(2)? })
}
