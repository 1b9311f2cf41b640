//! Writes to the save's table, and keeps the zone's count and sum of its rows.

use super::{Database, Durability, Transaction, postgres, sqlite};
use crate::Error;
use crate::batch::Batch;
use crate::format::row_checksum;

pub(super) struct SavedRow<'a> {
    pub(super) key: &'a [u8],
    pub(super) checksum: i64,
    pub(super) value: &'a [u8],
}

impl Database {
    /// Writes and removes rows of the save, in one transaction.
    pub(crate) async fn write_save(&self, batch: &Batch) -> Result<(), Error> {
        let mut writer = self.writer().await?;
        let mut transaction = writer.begin(Durability::Repeatable).await?;
        transaction.write_save(batch).await?;
        self.count_bytes(batch.bytes());
        transaction.commit().await
    }
}

impl Transaction<'_> {
    pub(super) async fn write_save(&mut self, batch: &Batch) -> Result<(), Error> {
        let (mut keys, mut written, mut removed) = (Vec::new(), Vec::new(), Vec::new());
        for (key, value) in batch.iter() {
            keys.push(key);
            match value {
                Some(value) => {
                    written.push(SavedRow { key, checksum: row_checksum(key, value), value });
                }
                None => removed.push(key),
            }
        }
        let Self { connection, zone, .. } = self;
        let replaced;
        if connection.is_postgres() {
            replaced = postgres::saved_checksums(connection, zone.id, &keys).await?;
            postgres::change_save(connection, zone.id, &written, &removed).await?;
        } else {
            replaced = sqlite::saved_checksums(connection, zone.id, &keys).await?;
            sqlite::change_save(connection, zone.id, &written, &removed).await?;
        }
        zone.saved_rows += written.len() as i64 - replaced.len() as i64;
        for row in &replaced {
            zone.saved_sum = zone.saved_sum.wrapping_sub(row.int(0)?);
        }
        zone.saved_sum =
            written.iter().fold(zone.saved_sum, |sum, it| sum.wrapping_add(it.checksum));
        Ok(())
    }
}
