//! Reads the save's table in order of key, unchecked.

use super::connection::Rows;
use super::save::SavedRow;
use super::{Connection, Param, Row};
use crate::Error;

const PAGE_ROWS: i64 = 1000;
/// A longer value is read by itself, which bounds the size of a page.
const PACKED_VALUE_BYTES: usize = 4096;

pub(super) enum SavedRows<'a> {
    Streamed(Rows<'a>, Option<Row>),
    Paged(Pages<'a>),
}

/// sqlx passes each of SQLite's rows between two threads, which costs several times what reading it
/// does. So SQLite packs many rows into one.
pub(super) struct Pages<'a> {
    connection: &'a mut Connection,
    zone: i64,
    /// The checksum, the length of the key and the length of the value of each row that is left.
    outlines: std::vec::IntoIter<(i64, usize, usize)>,
    keys: Packed,
    values: Packed,
    last_key: Vec<u8>,
    long_value: Vec<u8>,
}

#[derive(Default)]
struct Packed {
    bytes: Vec<u8>,
    taken: usize,
}

impl<'a> SavedRows<'a> {
    /// `connection` must be in a transaction, so that all pages are of one moment.
    pub(super) fn of(connection: &'a mut Connection, zone: i64) -> Self {
        if connection.is_postgres() {
            let select = "SELECT key, checksum, value FROM save WHERE zone = $1 ORDER BY key";
            return Self::Streamed(connection.fetch(select, &[Param::Int(zone)]), None);
        }
        Self::Paged(Pages {
            connection,
            zone,
            outlines: Vec::new().into_iter(),
            keys: Packed::default(),
            values: Packed::default(),
            last_key: Vec::new(),
            long_value: Vec::new(),
        })
    }

    pub(super) async fn next(&mut self) -> Result<Option<SavedRow<'_>>, Error> {
        match self {
            Self::Streamed(rows, current) => {
                *current = rows.next().await?;
                let Some(row) = current else { return Ok(None) };
                Ok(Some(SavedRow { key: row.get(0)?, checksum: row.int(1)?, value: row.get(2)? }))
            }
            Self::Paged(pages) => pages.next().await,
        }
    }
}

impl Pages<'_> {
    async fn next(&mut self) -> Result<Option<SavedRow<'_>>, Error> {
        if self.outlines.len() == 0 {
            self.turn().await?;
        }
        let Some((checksum, key_bytes, value_bytes)) = self.outlines.next() else {
            return Ok(None);
        };
        let key = self.keys.take(key_bytes)?;
        // In a damaged file, pages could otherwise repeat for ever.
        if *key <= *self.last_key {
            return Err(Error::Damaged("the save's rows are out of order".to_owned()));
        }
        key.clone_into(&mut self.last_key);
        if value_bytes <= PACKED_VALUE_BYTES {
            return Ok(Some(SavedRow { key, checksum, value: self.values.take(value_bytes)? }));
        }
        let select = "SELECT value FROM save WHERE zone = $1 AND key = $2";
        let row = self.connection.one(select, &[Param::Int(self.zone), Param::Bytes(key)]).await?;
        self.long_value = row.get(0)?;
        Ok(Some(SavedRow { key, checksum, value: &self.long_value }))
    }

    async fn turn(&mut self) -> Result<(), Error> {
        let select = "SELECT group_concat(checksum), group_concat(length(key)), group_concat(size),
                             CAST(group_concat(key, '') AS BLOB),
                             CAST(group_concat(packed, '') AS BLOB)
                      FROM (SELECT key, checksum, length(value) AS size,
                                   CASE WHEN length(value) <= $3 THEN value END AS packed
                            FROM save WHERE zone = $1 AND key > $2 ORDER BY key LIMIT $4)";
        let [zone, most, rows] = [self.zone, PACKED_VALUE_BYTES as i64, PAGE_ROWS].map(Param::Int);
        let params = [zone, Param::Bytes(&self.last_key), most, rows];
        let page = self.connection.one(select, &params).await?;

        let list = |column| {
            let text = page.get::<Option<&str>>(column)?.unwrap_or_default();
            Ok::<_, Error>(text.split_terminator(','))
        };
        let outlines = list(0)?.zip(list(1)?).zip(list(2)?).map(|((checksum, key), value)| {
            Some((checksum.parse().ok()?, key.parse().ok()?, value.parse().ok()?))
        });
        self.outlines = outlines.collect::<Option<Vec<_>>>().ok_or_else(malformed)?.into_iter();
        for (packed, column) in [(&mut self.keys, 3), (&mut self.values, 4)] {
            let bytes = page.get::<Option<Vec<u8>>>(column)?.unwrap_or_default();
            *packed = Packed { bytes, taken: 0 };
        }
        Ok(())
    }
}

impl Packed {
    fn take(&mut self, count: usize) -> Result<&[u8], Error> {
        let taken = self.bytes[self.taken..].get(..count).ok_or_else(malformed)?;
        self.taken += count;
        Ok(taken)
    }
}

fn malformed() -> Error {
    Error::Damaged("a row of the save has a column of the wrong type".to_owned())
}
