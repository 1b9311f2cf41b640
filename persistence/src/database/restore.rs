//! Fills an empty store from a backup.

use super::{Counter, Database, Durability, Zone};
use crate::Error;
use crate::backup::Contents;

/// What one statement writes.
const STEP_ROWS: usize = 5000;
const STEP_BYTES: usize = 1 << 20;

impl Database {
    /// One transaction. A store whose first start was cut short counts as empty.
    pub(crate) async fn restore(
        &self,
        Contents { zones, counters, settings, accounts }: Contents,
        mut report: impl FnMut(crate::Progress),
    ) -> Result<(), Error> {
        let mut writer = self.writer().await?;
        let mut transaction = writer.begin(Durability::Synced).await?;
        let has_accounts = Counter::Accounts.read(transaction.connection).await? > 0;
        if has_accounts || !Zone::in_use(transaction.connection).await?.is_empty() {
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
        transaction.connection.execute("DELETE FROM leases", &[]).await?;
        let mut progress =
            crate::Progress { done: 0, total: zones.values().map(|it| it.len() as u64).sum() };
        // Zone 0 comes last, since the commit writes its row.
        for (id, mut rows) in zones.into_iter().rev() {
            Zone::create(transaction.connection, id).await?;
            transaction.zone = Zone::read(transaction.connection, id).await?;
            while !rows.is_empty() {
                let step = rows.take_first(STEP_ROWS, STEP_BYTES);
                transaction.write_save(&step).await?;
                progress.done += step.len() as u64;
                report(progress);
            }
            if id != 0 {
                transaction.write_zone().await?;
            }
        }
        transaction.commit().await
    }
}
