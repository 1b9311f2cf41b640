//! The bytes of a journal entry, and the checksums. They are the same on any database.
//!
//! An entry is two MessagePack values: the format's version, then an array of `[key, value]`. Both
//! are binary, and a nil value removes the row. A key comes once in an entry.

use std::iter;

use demesne_domains::Row;
use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::Error;
use crate::batch::{Batch, size_of_row};

/// The version of the entries that this release writes. It reads this one and every earlier one.
const JOURNAL_FORMAT: u32 = 1;

/// A larger commit is cut into several entries, so that it is never in memory twice, no database's
/// limit on a value applies to it, and it can be folded a piece at a time.
const ENTRY_BYTES: usize = 1 << 20;

/// One row of the journal. The numbers are signed because SQL's are.
pub(crate) struct Entry {
    pub(crate) sequence: i64,
    pub(crate) checksum: i64,
    pub(crate) bytes: Vec<u8>,
}

impl Entry {
    /// The entries that hold `batch`, numbered from `first`.
    pub(crate) fn encode(batch: &Batch, first: i64) -> impl Iterator<Item = Self> {
        let mut rows = batch.iter();
        let pieces = iter::from_fn(move || {
            let (mut piece, mut size) = (Vec::new(), 0);
            while size < ENTRY_BYTES
                && let Some(row @ (key, value)) = rows.next()
            {
                size += size_of_row(row);
                piece.push((Bytes::new(key), value.map(Bytes::new)));
            }
            (!piece.is_empty()).then_some(piece)
        });
        pieces.zip(first..).map(|(piece, sequence)| {
            let mut bytes = Vec::new();
            rmp_serde::encode::write(&mut bytes, &JOURNAL_FORMAT)
                .and_then(|()| rmp_serde::encode::write(&mut bytes, &piece))
                .expect("bytes encode, and a Vec takes every write");
            Self { sequence, checksum: entry_checksum(sequence, &bytes), bytes }
        })
    }

    /// Checks it and that it is the `expected` one, and adds its rows to `batch`.
    pub(crate) fn decode_into(&self, batch: &mut Batch, expected: i64) -> Result<(), Error> {
        let sequence = self.sequence;
        if sequence != expected {
            return Err(Self::missing(expected));
        }
        if self.checksum != entry_checksum(sequence, &self.bytes) {
            return Err(Error::Damaged(format!("journal entry {sequence} fails its checksum")));
        }
        let damaged = |cause| Error::Damaged(format!("journal entry {sequence}: {cause}"));
        let mut reader = rmp_serde::Deserializer::from_read_ref(&self.bytes);
        let format = u32::deserialize(&mut reader).map_err(damaged)?;
        if format > JOURNAL_FORMAT {
            return Err(Error::newer("journal format", format, JOURNAL_FORMAT));
        }
        let rows = Vec::<(&Bytes, Option<&Bytes>)>::deserialize(&mut reader).map_err(damaged)?;
        for (key, value) in rows {
            batch.insert(Row { key: key.to_vec(), value: value.map(|value| value.to_vec()) });
        }
        Ok(())
    }

    pub(crate) fn missing(sequence: i64) -> Error {
        Error::Damaged(format!("journal entry {sequence} is missing"))
    }
}

/// Covers the sequence number, so an entry in the wrong place fails it too.
pub(crate) fn entry_checksum(sequence: i64, bytes: &[u8]) -> i64 {
    xxh3_64_with_seed(bytes, sequence.cast_unsigned()).cast_signed()
}

/// The checksum of one row of the save.
pub(crate) fn row_checksum(key: &[u8], value: &[u8]) -> i64 {
    xxh3_64_with_seed(value, xxh3_64(key)).cast_signed()
}

/// The checksum of a row of any other table: of its kind and its columns, as a MessagePack array.
pub(crate) fn fields_checksum(fields: &impl Serialize) -> i64 {
    let bytes = rmp_serde::to_vec(fields).expect("text and numbers encode");
    xxh3_64(&bytes).cast_signed()
}
