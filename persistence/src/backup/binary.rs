//! The binary backup: [`MAGIC`], the format's version, then records, the last of which says so.
//!
//! A record is its length, a MessagePack [`Item`], and an xxh3 checksum of that, seeded with the
//! checksum before it (the first with the version). So one that is changed, moved or missing is
//! noticed. The version and lengths are four bytes and checksums eight, all little-endian.

use std::io::{self, BufRead, ErrorKind, Read};

use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{BackupError, Gathering, counter_named};
use crate::database::Registered;
use crate::{Account, Standing};

pub(super) const MAGIC: &[u8] = b"Demesne backup\n\0";
const FORMAT: u32 = 2;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Item<'a> {
    Row(#[serde(borrow)] &'a Bytes, #[serde(borrow)] &'a Bytes),
    Counter(&'a str, u64),
    Setting(&'a str, &'a str),
    /// Format 1 has no standing.
    Account(&'a str, &'a str, Option<&'a str>, #[serde(default)] Standing),
    /// The rows that follow are this zone's. At first they are those of zone 0.
    Zone(u32),
    End,
}

pub(super) struct Writer {
    checksum: u64,
}

impl Writer {
    pub(super) fn begin(out: &mut Vec<u8>) -> Self {
        out.extend(MAGIC);
        out.extend(FORMAT.to_le_bytes());
        Self { checksum: FORMAT.into() }
    }

    pub(super) fn row(&mut self, key: &[u8], value: &[u8], out: &mut Vec<u8>) {
        self.write(&Item::Row(Bytes::new(key), Bytes::new(value)), out);
    }

    pub(super) fn registered(&mut self, item: &Registered, out: &mut Vec<u8>) {
        let item = match item {
            Registered::Counter(counter, value) => Item::Counter(counter.name(), *value),
            Registered::Setting(key, value) => Item::Setting(key, value),
            Registered::Account(key, Account { name, password_hash, standing }) => {
                Item::Account(key, name, password_hash.as_deref(), standing.clone())
            }
        };
        self.write(&item, out);
    }

    pub(super) fn zone(&mut self, number: u32, out: &mut Vec<u8>) {
        self.write(&Item::Zone(number), out);
    }

    pub(super) fn end(&mut self, out: &mut Vec<u8>) {
        self.write(&Item::End, out);
    }

    fn write(&mut self, item: &Item<'_>, out: &mut Vec<u8>) {
        let bytes = rmp_serde::to_vec(item).expect("bytes, text and numbers encode");
        let length = u32::try_from(bytes.len()).expect("neither database holds a row of 4 GiB");
        self.checksum = xxh3_64_with_seed(&bytes, self.checksum);
        out.extend_from_slice(&length.to_le_bytes());
        out.extend_from_slice(&bytes);
        out.extend_from_slice(&self.checksum.to_le_bytes());
    }
}

/// Reads what follows the magic.
pub(super) fn read(mut file: impl BufRead, gathering: &mut Gathering) -> Result<(), BackupError> {
    let format = u32::from_le_bytes(take(&mut file)?);
    if format > FORMAT {
        return Err(BackupError::newer(format, FORMAT));
    }
    let (mut checksum, mut offset) = (u64::from(format), MAGIC.len() + 4);
    let mut bytes = Vec::new();
    loop {
        let damaged = |cause: &str| {
            BackupError(format!("it is damaged at byte {offset} ({cause}): use another backup"))
        };
        // The buffer grows with what is there, however large a damaged length is.
        let length = u32::from_le_bytes(take(&mut file)?);
        bytes.clear();
        file.by_ref().take(length.into()).read_to_end(&mut bytes).map_err(BackupError::io)?;
        checksum = xxh3_64_with_seed(&bytes, checksum);
        if checksum != u64::from_le_bytes(take(&mut file)?) {
            return Err(damaged("a record fails its checksum"));
        }
        let added = match rmp_serde::from_slice(&bytes).map_err(|it| damaged(&it.to_string()))? {
            Item::Row(key, value) => gathering.add_row(key.to_vec(), value.to_vec()),
            Item::Counter(name, value) => {
                let counter = counter_named(name).ok_or_else(|| damaged("an unknown counter"))?;
                gathering.register(Registered::Counter(counter, value))
            }
            Item::Setting(key, value) => {
                gathering.register(Registered::Setting(key.into(), value.into()))
            }
            Item::Account(key, name, hash, standing) => {
                let account = Account { standing, ..Account::new(name, hash.map(str::to_owned)) };
                gathering.register(Registered::Account(key.into(), account))
            }
            Item::Zone(number) => gathering.begin_zone(number),
            Item::End if file.fill_buf().map_err(BackupError::io)?.is_empty() => return Ok(()),
            Item::End => return Err(damaged("more follows its end")),
        };
        added.map_err(BackupError)?;
        offset += 4 + bytes.len() + 8;
    }
}

fn take<const N: usize>(file: &mut impl Read) -> Result<[u8; N], BackupError> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).map(|()| bytes).map_err(|error: io::Error| match error.kind() {
        ErrorKind::UnexpectedEof => BackupError::cut_short(),
        _ => BackupError::io(error),
    })
}
