//! The journal's table.

use demesne_domains::Letter;

use super::zone::Zone;
use super::{Database, Durability, Param, Row};
use crate::Error;
use crate::batch::Batch;
use crate::format::Entry;

impl Database {
    /// Appends `batch` to the journal and gives `letters` to their zones, in one synced transaction.
    /// Returns the size of its entries.
    ///
    /// The numbers come from the database. So if a commit reported a failure and yet took place,
    /// its retry follows it in the journal and writes the same rows again, which is harmless.
    pub(crate) async fn append(&self, batch: &Batch, letters: &[Letter]) -> Result<usize, Error> {
        let mut writer = self.writer().await?;
        let mut transaction = writer.begin(Durability::Synced).await?;
        let mut total = 0;
        for Entry { sequence, checksum, bytes } in Entry::encode(batch, transaction.zone.head + 1) {
            let insert =
                "INSERT INTO journal (zone, sequence, checksum, entry) VALUES ($1, $2, $3, $4)";
            let [zone, number, checksum] = [self.zone, sequence, checksum].map(Param::Int);
            let params = [zone, number, checksum, Param::Bytes(&bytes)];
            transaction.connection.execute(insert, &params).await?;
            transaction.zone.head = sequence;
            total += bytes.len();
        }
        let posted = crate::cluster::post(&mut transaction, letters).await?;
        transaction.commit().await?;
        self.count_bytes(total + posted);
        Ok(total)
    }

    /// The zone, and the size of its journal's entries.
    pub(crate) async fn measure_journal(&self) -> Result<(Zone, usize), Error> {
        let mut writer = self.writer().await?;
        let transaction = writer.begin_reading().await?;
        let select = "SELECT coalesce(sum(length(entry)), 0) FROM journal WHERE zone = $1";
        let bytes = transaction.connection.one(select, &[Param::Int(self.zone)]).await?.int(0)?;
        let zone = transaction.zone;
        transaction.roll_back().await?;
        Ok((zone, usize::try_from(bytes).unwrap_or(usize::MAX)))
    }

    /// The entries that follow `after`, until there are `count` of them or they have `bytes`.
    pub(crate) async fn entries_after(
        &self,
        after: i64,
        count: u32,
        bytes: usize,
    ) -> Result<Vec<Entry>, Error> {
        let mut writer = self.writer().await?;
        let transaction = writer.begin_reading().await?;
        // Sizes first: `length` does not read an entry, and a stream would read ahead.
        let select = "SELECT CAST(length(entry) AS BIGINT) FROM journal
                      WHERE zone = $1 AND sequence > $2 ORDER BY sequence LIMIT $3";
        let params = [self.zone, after, count.into()].map(Param::Int);
        let (mut count, mut total) = (0, 0);
        for size in transaction.connection.all(select, &params).await? {
            if total < bytes as i64 {
                (count, total) = (count + 1, total + size.int(0)?);
            }
        }
        let select = "SELECT sequence, checksum, entry FROM journal
                      WHERE zone = $1 AND sequence > $2 ORDER BY sequence LIMIT $3";
        let params = [self.zone, after, count].map(Param::Int);
        let rows = transaction.connection.all(select, &params).await?;
        transaction.roll_back().await?;
        rows.iter().map(entry_from).collect()
    }

    /// Removes the entries up to and including `folded`, whose rows the save must hold by now.
    pub(crate) async fn trim_journal(&self, folded: i64) -> Result<(), Error> {
        let mut writer = self.writer().await?;
        let mut transaction = writer.begin(Durability::Repeatable).await?;
        let delete = "DELETE FROM journal WHERE zone = $1 AND sequence <= $2";
        transaction.connection.execute(delete, &[self.zone, folded].map(Param::Int)).await?;
        transaction.zone.folded = folded;
        transaction.commit().await
    }

    /// Has the space of trimmed entries used again. SQLite does so by itself.
    pub(crate) fn reclaim_journal(&self) {
        if self.is_postgres() {
            self.vacuum.start(&self.source, self.runtime());
        }
    }
}

pub(super) fn entry_from(row: &Row) -> Result<Entry, Error> {
    Ok(Entry { sequence: row.int(0)?, checksum: row.int(1)?, bytes: row.get(2)? })
}
