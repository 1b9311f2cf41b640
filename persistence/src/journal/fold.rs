//! Moves the journal's oldest entries into the save, a small step at a time.
//!
//! A round reads some entries and coalesces them, writes their rows to the save, and then trims them
//! from the journal, oldest first. It can stop anywhere. Until the trimming, each row that it has
//! written is overridden by an entry that is still there. After that, the entries that are left
//! repeat what the save holds.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::batch::Batch;
use crate::database::Database;
use crate::format::Entry;
use crate::{Error, Limits};

/// A step stops once it has this many bytes, or entries.
const STEP_BYTES: usize = 256 << 10;
const STEP_ENTRIES: u32 = 500;

pub(crate) struct Fold {
    database: Arc<Database>,
    limits: Limits,
    /// The size of journal that starts a round.
    threshold_bytes: usize,
    journal_bytes: usize,
    round: Option<Round>,
}

struct Round {
    /// The last entry that has been read.
    read: i64,
    /// The entry to read up to.
    goal: i64,
    read_bytes: usize,
    /// What the journal has gained since the round began.
    appended_bytes: usize,
    unwritten: Batch,
    /// The last entry and the size of each step's reading, which is trimmed in the same steps.
    untrimmed: VecDeque<(i64, usize)>,
}

impl Fold {
    pub(crate) async fn new(database: Arc<Database>, limits: Limits) -> Result<Self, Error> {
        let (_, journal_bytes) = database.measure_journal().await?;
        Ok(Self {
            database,
            limits,
            threshold_bytes: limits.fold_bytes,
            journal_bytes,
            round: None,
        })
    }

    /// Counts a commit.
    pub(crate) fn appended(&mut self, bytes: usize) {
        self.journal_bytes += bytes;
        if let Some(round) = &mut self.round {
            round.appended_bytes += bytes;
        }
    }

    /// From now on there is work until the journal is empty.
    pub(crate) fn fold_everything(&mut self) {
        self.threshold_bytes = 1;
    }

    pub(crate) fn has_work(&self) -> bool {
        self.is_in_round() || self.journal_bytes >= self.threshold_bytes
    }

    pub(crate) fn is_in_round(&self) -> bool {
        self.round.is_some()
    }

    /// Whether the journal could be longer after this round than before it.
    pub(crate) fn is_losing_ground(&self) -> bool {
        self.round.as_ref().is_some_and(|round| round.appended_bytes > self.limits.fold_bytes / 2)
    }

    /// Does one bounded piece of work. After a failure, the next step tries the same again.
    pub(crate) async fn step(&mut self) -> Result<(), Error> {
        let Some(round) = &mut self.round else { return self.begin_round().await };
        if round.read < round.goal {
            round.read_some(&self.database).await?;
            // This bounds the memory of a round, however long the journal is.
            if round.read_bytes >= 2 * self.limits.fold_bytes {
                round.goal = round.read;
            }
        } else if !round.unwritten.is_empty() {
            let rows = round.unwritten.take_first(self.limits.fold_step_rows, STEP_BYTES);
            if let Err(error) = self.database.write_save(&rows).await {
                round.unwritten.merge(rows);
                return Err(error);
            }
        } else if let Some(&(last, bytes)) = round.untrimmed.front() {
            self.database.trim_journal(last).await?;
            round.untrimmed.pop_front();
            self.journal_bytes = self.journal_bytes.saturating_sub(bytes);
        } else {
            self.round = None;
            self.database.reclaim_journal();
        }
        Ok(())
    }

    async fn begin_round(&mut self) -> Result<(), Error> {
        let (zone, journal_bytes) = self.database.measure_journal().await?;
        if zone.folded == zone.head && journal_bytes > 0 {
            return Err(Error::Damaged("the journal holds stray entries".to_owned()));
        }
        self.journal_bytes = journal_bytes;
        self.round = Some(Round {
            read: zone.folded,
            goal: zone.head,
            read_bytes: 0,
            appended_bytes: 0,
            unwritten: Batch::default(),
            untrimmed: VecDeque::new(),
        });
        Ok(())
    }
}

impl Round {
    async fn read_some(&mut self, database: &Database) -> Result<(), Error> {
        let entries = database.entries_after(self.read, STEP_ENTRIES, STEP_BYTES).await?;
        if entries.is_empty() {
            return Err(Entry::missing(self.read + 1));
        }
        let mut batch = Batch::default();
        for (entry, expected) in entries.iter().zip(self.read + 1..) {
            entry.decode_into(&mut batch, expected)?;
        }
        let bytes = entries.iter().map(|entry| entry.bytes.len()).sum();
        self.read += entries.len() as i64;
        self.read_bytes += bytes;
        self.unwritten.merge(batch);
        self.untrimmed.push_back((self.read, bytes));
        Ok(())
    }
}
