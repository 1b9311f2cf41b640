//! The tables that belong to no zone: counters, settings and accounts.

use super::{Connection, Database, Durability, Param, Row, Transaction, schema};
use crate::format::fields_checksum;
use crate::{Account, Error, Standing};

const SELECT_SETTING: &str = "SELECT key, value, checksum FROM settings WHERE key = $1";
const SELECT_ACCOUNT: &str =
    "SELECT key, name, password_hash, checksum, standing FROM accounts WHERE key = $1";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Counter {
    /// Starts of the server.
    Epoch,
    /// The last id reserved.
    Ids,
    /// Rows in that table.
    Settings,
    /// Rows in that table.
    Accounts,
}

/// What a store holds beside its world.
pub(crate) enum Registered {
    Counter(Counter, u64),
    Setting(String, String),
    Account(String, Account),
}

impl Counter {
    /// The others follow from their tables.
    pub(crate) const BACKED_UP: [Self; 2] = [Self::Epoch, Self::Ids];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Epoch => "epoch",
            Self::Ids => "ids",
            Self::Settings => "settings",
            Self::Accounts => "accounts",
        }
    }

    pub(super) async fn read(self, connection: &mut Connection) -> Result<u64, Error> {
        let select = "SELECT value, checksum FROM counters WHERE name = $1";
        let name = self.name();
        let row = connection.optional(select, &[Param::Text(name)]).await?;
        let row = row.ok_or_else(|| Error::Damaged(format!("the counter {name:?} is missing")))?;
        let value = row.int(0)?;
        verify("counter", name, row.int(1)?, self.checksum(value))?;
        Ok(value.cast_unsigned())
    }

    fn checksum(self, value: i64) -> i64 {
        fields_checksum(&("counter", self.name(), value))
    }
}

impl Database {
    /// Adds `count` to a counter, and returns its new value.
    pub(crate) async fn advance(&self, counter: Counter, count: u64) -> Result<u64, Error> {
        let mut writer = self.writer().await?;
        let mut transaction = writer.begin(Durability::Synced).await?;
        let value = transaction.advance(counter, count).await?;
        transaction.commit().await?;
        Ok(value)
    }

    pub(crate) async fn setting(&self, key: &str) -> Result<Option<String>, Error> {
        let rows = self.read(SELECT_SETTING, &[Param::Text(key)]).await?;
        rows.first().map(|row| Ok(setting_from(row)?.1)).transpose()
    }

    pub(crate) async fn set_setting(&self, key: &str, value: &str) -> Result<(), Error> {
        let mut writer = self.writer().await?;
        let mut transaction = writer.begin(Durability::Synced).await?;
        transaction.set_setting(key, value).await?;
        transaction.commit().await
    }

    pub(crate) async fn account(&self, key: &str) -> Result<Option<Account>, Error> {
        let rows = self.read(SELECT_ACCOUNT, &[Param::Text(key)]).await?;
        rows.first().map(|row| Ok(account_from(row)?.1)).transpose()
    }

    pub(crate) async fn create_account(
        &self,
        key: &str,
        account: Account,
    ) -> Result<(Account, bool), Error> {
        let mut writer = self.writer().await?;
        let mut transaction = writer.begin(Durability::Synced).await?;
        let stored = transaction.connection.optional(SELECT_ACCOUNT, &[Param::Text(key)]).await?;
        if let Some(row) = stored {
            transaction.roll_back().await?;
            return Ok((account_from(&row)?.1, false));
        }
        transaction.insert_account(key, &account).await?;
        transaction.advance(Counter::Accounts, 1).await?;
        transaction.commit().await?;
        Ok((account, true))
    }

    pub(crate) async fn update_account(
        &self,
        key: &str,
        change: impl FnOnce(&mut Account),
    ) -> Result<Option<Account>, Error> {
        let mut writer = self.writer().await?;
        let mut transaction = writer.begin(Durability::Synced).await?;
        let stored = transaction.connection.optional(SELECT_ACCOUNT, &[Param::Text(key)]).await?;
        let Some(row) = stored else { return transaction.roll_back().await.map(|()| None) };
        let (_, mut account) = account_from(&row)?;
        change(&mut account);
        let update = "UPDATE accounts SET name = $2, password_hash = $3, checksum = $4, \
                      standing = $5 WHERE key = $1";
        transaction.write_account(update, key, &account).await?;
        transaction.commit().await?;
        Ok(Some(account))
    }

    pub(crate) async fn accounts(
        &self,
        after: &str,
        limit: u32,
    ) -> Result<Vec<(String, Account)>, Error> {
        let select = "SELECT key, name, password_hash, checksum, standing FROM accounts \
                      WHERE key > $1 ORDER BY key LIMIT $2";
        let rows = self.read(select, &[Param::Text(after), Param::Int(limit.into())]).await?;
        rows.iter().map(account_from).collect()
    }
}

impl Transaction<'_> {
    pub(crate) async fn advance(&mut self, counter: Counter, count: u64) -> Result<u64, Error> {
        let old = counter.read(self.connection).await?;
        let new = (old.checked_add(count).and_then(|new| i64::try_from(new).ok()))
            .ok_or(Error::Exhausted { counter: counter.name(), count })?;
        let update = "UPDATE counters SET value = $1, checksum = $2 WHERE name = $3";
        let checksum = Param::Int(counter.checksum(new));
        let params = [Param::Int(new), checksum, Param::Text(counter.name())];
        self.connection.execute(update, &params).await?;
        Ok(new.cast_unsigned())
    }

    pub(crate) async fn set_setting(&mut self, key: &str, value: &str) -> Result<(), Error> {
        let checksum = Param::Int(setting_checksum(key, value));
        let params = [Param::Text(key), Param::Text(value), checksum];
        let update = "UPDATE settings SET value = $2, checksum = $3 WHERE key = $1";
        if self.connection.execute(update, &params).await? == 0 {
            let insert = "INSERT INTO settings (key, value, checksum) VALUES ($1, $2, $3)";
            self.connection.execute(insert, &params).await?;
            self.advance(Counter::Settings, 1).await?;
        }
        Ok(())
    }

    /// The caller counts it.
    pub(super) async fn insert_account(
        &mut self,
        key: &str,
        account: &Account,
    ) -> Result<(), Error> {
        let insert = "INSERT INTO accounts (key, name, password_hash, checksum, standing) \
                      VALUES ($1, $2, $3, $4, $5)";
        self.write_account(insert, key, account).await
    }

    async fn write_account(
        &mut self,
        sql: &'static str,
        key: &str,
        account: &Account,
    ) -> Result<(), Error> {
        let standing = (account.standing != Standing::default())
            .then(|| serde_json::to_string(&account.standing).expect("text and numbers encode"));
        let params = [
            Param::Text(key),
            Param::Text(&account.name),
            Param::OptionalText(account.password_hash.as_deref()),
            Param::Int(account_checksum(key, account, standing.as_deref())),
            Param::OptionalText(standing.as_deref()),
        ];
        self.connection.execute(sql, &params).await.map(drop)
    }
}

/// Checks and visits all that the three tables hold, but for their counts of each other.
pub(super) async fn for_each(
    connection: &mut Connection,
    mut visit: impl AsyncFnMut(Registered) -> Result<(), Error>,
) -> Result<(), Error> {
    for counter in Counter::BACKED_UP {
        visit(Registered::Counter(counter, counter.read(connection).await?)).await?;
    }
    let select_accounts = match schema::version(connection).await? {
        1 => {
            "SELECT key, name, password_hash, checksum, CAST(NULL AS TEXT) FROM accounts ORDER BY key"
        }
        _ => "SELECT key, name, password_hash, checksum, standing FROM accounts ORDER BY key",
    };
    type Read = fn(&Row) -> Result<Registered, Error>;
    let tables: [(_, _, Read); 2] = [
        (Counter::Settings, "SELECT key, value, checksum FROM settings ORDER BY key", |row| {
            setting_from(row).map(|(key, value)| Registered::Setting(key, value))
        }),
        (Counter::Accounts, select_accounts, |row| {
            account_from(row).map(|(key, account)| Registered::Account(key, account))
        }),
    ];
    for (counter, select, read) in tables {
        let expected = counter.read(connection).await?;
        let (mut rows, mut found) = (connection.fetch(select, &[]), 0);
        while let Some(row) = rows.next().await? {
            visit(read(&row)?).await?;
            found += 1;
        }
        if found != expected {
            let table = counter.name();
            return Err(Error::Damaged(format!("it has {found} of its {expected} {table}")));
        }
    }
    Ok(())
}

fn setting_from(row: &Row) -> Result<(String, String), Error> {
    let (key, value): (String, String) = (row.get(0)?, row.get(1)?);
    verify("setting", &key, row.int(2)?, setting_checksum(&key, &value))?;
    Ok((key, value))
}

fn account_from(row: &Row) -> Result<(String, Account), Error> {
    let key: String = row.get(0)?;
    let mut account = Account::new(row.get::<String>(1)?, row.get(2)?);
    let standing: Option<&str> = row.get(4)?;
    verify("account", &key, row.int(3)?, account_checksum(&key, &account, standing))?;
    if let Some(json) = standing {
        account.standing = serde_json::from_str(json)
            .map_err(|error| Error::Damaged(format!("the account {key:?}: {error}")))?;
    }
    Ok((key, account))
}

fn setting_checksum(key: &str, value: &str) -> i64 {
    fields_checksum(&("setting", key, value))
}

fn account_checksum(key: &str, account: &Account, standing: Option<&str>) -> i64 {
    let Account { name, password_hash, .. } = account;
    match standing {
        None => fields_checksum(&("account", key, name, password_hash)),
        Some(standing) => fields_checksum(&("account", key, name, password_hash, standing)),
    }
}

fn verify(kind: &str, key: &str, stored: i64, computed: i64) -> Result<(), Error> {
    if stored == computed {
        return Ok(());
    }
    Err(Error::Damaged(format!("the {kind} {key:?} fails its checksum")))
}
