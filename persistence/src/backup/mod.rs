//! A whole store as one file, which opens on either database.

mod binary;
mod export;
mod lines;

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::{self, BufRead, BufReader, Read};

use demesne_domains::readable::Outline;
use demesne_domains::{LoadError, Row, Save};

pub use export::{Export, Piece};

use crate::Account;
use crate::batch::Batch;
use crate::database::{Counter, Registered};

/// Leaves a store room to count on.
const HIGHEST_COUNT: u64 = 1 << 62;

/// The form of a backup.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Compact, and checksummed throughout.
    Binary,
    /// One JSON object a line, for a person to read and edit. It has no checksums.
    JsonLines,
}

/// A backup that has been read whole and found sound, for [`Store::restore`](crate::Store::restore).
pub struct Backup {
    pub(crate) contents: Contents,
    tick: u64,
}

#[derive(Default)]
pub(crate) struct Contents {
    /// The rows of each.
    pub(crate) zones: BTreeMap<i64, Batch>,
    pub(crate) counters: BTreeMap<Counter, u64>,
    pub(crate) settings: BTreeMap<String, String>,
    pub(crate) accounts: BTreeMap<String, Account>,
}

/// Why a file is no sound backup. For JSON Lines it names the line and the field.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BackupError(String);

/// What has been read so far.
#[derive(Default)]
struct Gathering {
    contents: Contents,
    /// The zone whose rows come now, and those rows.
    zone: i64,
    save: Save,
    /// That of zone 0.
    tick: u64,
    highest_id: u64,
}

impl Backup {
    /// Reads either [`Format`], and checks that it holds a whole world. It blocks.
    pub fn read(mut file: impl Read) -> Result<Self, BackupError> {
        let mut start = Vec::new();
        let magic = binary::MAGIC;
        file.by_ref().take(magic.len() as u64).read_to_end(&mut start).map_err(BackupError::io)?;
        let mut gathering = Gathering::default();
        if start == magic {
            binary::read(BufReader::new(file), &mut gathering)?;
        } else {
            let whole: &mut dyn BufRead = &mut BufReader::new(start.chain(file));
            lines::read(whole, &mut gathering)?;
        }
        gathering.end_zone().map_err(BackupError)?;
        let Gathering { mut contents, tick, highest_id, .. } = gathering;
        // Whoever adds an entity by hand need not also raise the counter.
        let ids = contents.counters.entry(Counter::Ids).or_default();
        *ids = highest_id.max(*ids);
        Ok(Self { contents, tick })
    }

    /// The tick that it was taken at, in its first zone.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// One of the store's [settings](crate::Store::setting).
    pub fn setting(&self, key: &str) -> Option<&str> {
        self.contents.settings.get(key).map(String::as_str)
    }
}

impl fmt::Debug for Backup {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Backup").field("tick", &self.tick).finish_non_exhaustive()
    }
}

impl BackupError {
    fn io(error: io::Error) -> Self {
        Self(error.to_string())
    }

    fn cut_short() -> Self {
        Self("it is cut short: its end is missing; copy it again, or use another backup".to_owned())
    }

    fn newer(found: u32, known: u32) -> Self {
        Self(format!(
            "it is in format {found}, and this release reads up to {known}: run a newer release"
        ))
    }

    fn on_line(number: u64, cause: impl Display) -> Self {
        Self(format!("line {number}: {cause}"))
    }
}

impl Gathering {
    fn add_row(&mut self, key: Vec<u8>, value: Vec<u8>) -> Result<(), String> {
        self.save.add_row(&key, &value).map_err(cause_of)?;
        self.contents.zones.entry(self.zone).or_default().insert(Row { key, value: Some(value) });
        Ok(())
    }

    /// The rows that follow are this zone's.
    fn begin_zone(&mut self, number: u32) -> Result<(), String> {
        if i64::from(number) <= self.zone {
            return Err(format!("zone {number} comes after zone {}; put them in order", self.zone));
        }
        self.end_zone().map(|()| self.zone = number.into())
    }

    fn end_zone(&mut self) -> Result<(), String> {
        let outline = Outline::of(std::mem::take(&mut self.save)).map_err(cause_of)?;
        self.tick = if self.zone == 0 { outline.tick } else { self.tick };
        self.highest_id = self.highest_id.max(outline.highest_id.0);
        Ok(())
    }

    fn register(&mut self, item: Registered) -> Result<(), String> {
        let Contents { counters, settings, accounts, .. } = &mut self.contents;
        let (kind, key, is_new) = match item {
            Registered::Counter(_, value) if value > HIGHEST_COUNT => {
                return Err(format!("field value: it is over the limit of {HIGHEST_COUNT}"));
            }
            Registered::Counter(counter, value) => {
                ("counter", counter.name().to_owned(), counters.insert(counter, value).is_none())
            }
            Registered::Setting(key, value) => {
                ("setting", key.clone(), settings.insert(key, value).is_none())
            }
            Registered::Account(key, account) => {
                ("account", key.clone(), accounts.insert(key, account).is_none())
            }
        };
        if is_new { Ok(()) } else { Err(format!("the {kind} {key:?} comes twice; remove one")) }
    }
}

fn counter_named(name: &str) -> Option<Counter> {
    Counter::BACKED_UP.into_iter().find(|counter| counter.name() == name)
}

fn cause_of(error: LoadError) -> String {
    match error {
        LoadError::Damaged(cause) => format!("it does not hold a whole world: {cause}"),
        other => other.to_string(),
    }
}
