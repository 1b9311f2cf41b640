//! Fills an empty store from a backup.

use super::{Counter, Database, Durability};
use crate::Error;
use crate::backup::Contents;

/// What one statement writes.
const STEP_ROWS: usize = 5000;
const STEP_BYTES: usize = 1 << 20;

impl Database {
    /// One transaction. A store whose first start was cut short counts as empty.
    pub(crate) async fn restore(
        &self,
        Contents { mut rows, counters, settings, accounts }: Contents,
        mut report: impl FnMut(crate::Progress),
    ) -> Result<(), Error> {
        let mut writer = self.writer().await?;
        let mut transaction = writer.begin(Durability::Synced).await?;
        let (zone, has_accounts) =
            (transaction.zone, Counter::Accounts.read(transaction.connection).await? > 0);
        if zone.head > 0 || zone.saved_rows > 0 || has_accounts {
            transaction.roll_back().await?;
            return Err(Error::NotEmpty);
        }
        for (counter, value) in counters {
            let now = counter.read(transaction.connection).await?;
            transaction.advance(counter, value.saturating_sub(now)).await?;
        }
        for (key, value) in &settings {
            transaction.set_setting(key, value).await?;
        }
        for (key, account) in &accounts {
            transaction.insert_account(key, account).await?;
        }
        transaction.advance(Counter::Accounts, accounts.len() as u64).await?;
        let total = rows.len() as u64;
        while !rows.is_empty() {
            transaction.write_save(&rows.take_first(STEP_ROWS, STEP_BYTES)).await?;
            report(crate::Progress { done: total - rows.len() as u64, total });
        }
        transaction.commit().await
    }
}
