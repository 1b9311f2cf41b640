//! The tables that belong to no zone: counters, settings and accounts.

use sqlx::{SqliteConnection, query, query_as, query_scalar};

use super::{Database, begin, still_open};
use crate::{Account, Error};

impl Database {
    /// Adds `count` to a counter, and returns its new value.
    pub(crate) async fn advance_counter(
        &self,
        counter: &'static str,
        count: u64,
    ) -> Result<u64, Error> {
        let mut writers = self.writers.lock().await;
        let mut transaction = begin(&mut still_open(&mut writers)?.synced).await?;
        let old: u64 = query_scalar("SELECT value FROM counters WHERE name = ?")
            .bind(counter)
            .fetch_one(&mut *transaction)
            .await?;
        let new = (old.checked_add(count).and_then(|new| i64::try_from(new).ok()))
            .ok_or(Error::Exhausted { counter, count })?;
        query("UPDATE counters SET value = ? WHERE name = ?")
            .bind(new)
            .bind(counter)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(new.cast_unsigned())
    }

    pub(crate) async fn setting(&self, key: &str) -> Result<Option<String>, Error> {
        let mut reader = self.reader.lock().await;
        let select = query_scalar("SELECT value FROM settings WHERE key = ?").bind(key);
        Ok(select.fetch_optional(still_open(&mut reader)?).await?)
    }

    pub(crate) async fn set_setting(&self, key: &str, value: &str) -> Result<(), Error> {
        let mut writers = self.writers.lock().await;
        let mut transaction = begin(&mut still_open(&mut writers)?.synced).await?;
        query(
            "INSERT INTO settings (key, value) VALUES (?, ?)
             ON CONFLICT (key) DO UPDATE SET value = excluded.value",
        )
        .bind(key)
        .bind(value)
        .execute(&mut *transaction)
        .await?;
        Ok(transaction.commit().await?)
    }

    pub(crate) async fn account(&self, key: &str) -> Result<Option<Account>, Error> {
        select_account(still_open(&mut *self.reader.lock().await)?, key).await
    }

    pub(crate) async fn create_account(
        &self,
        key: &str,
        account: Account,
    ) -> Result<(Account, bool), Error> {
        let mut writers = self.writers.lock().await;
        let mut transaction = begin(&mut still_open(&mut writers)?.synced).await?;
        if let Some(stored) = select_account(&mut transaction, key).await? {
            transaction.rollback().await?;
            return Ok((stored, false));
        }
        query("INSERT INTO accounts (key, name, password_hash) VALUES (?, ?, ?)")
            .bind(key)
            .bind(&account.name)
            .bind(&account.password_hash)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok((account, true))
    }
}

async fn select_account(
    connection: &mut SqliteConnection,
    key: &str,
) -> Result<Option<Account>, Error> {
    let select = query_as("SELECT name, password_hash FROM accounts WHERE key = ?").bind(key);
    let row = select.fetch_optional(connection).await?;
    Ok(row.map(|(name, password_hash)| Account { name, password_hash }))
}
