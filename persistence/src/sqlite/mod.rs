//! The SQLite backend. All SQL, and every use of sqlx, is in this module.

mod registry;
mod zone;

use std::path::Path;

use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, SqlStr, SqliteConnection, SqliteTransaction};
use tokio::sync::Mutex;

use crate::Error;
use crate::folder::Folder;

pub(crate) const DATABASE_FILE: &str = "world.db";

/// In order. A migration's version is its place here, from 1.
const MIGRATIONS: &[(&str, &str)] =
    &[("first format", include_str!("../../migrations/sqlite/0001_first_format.sql"))];

/// What the write-ahead log shrinks back to after a large commit.
const WAL_BYTES: usize = 16 << 20;

/// An open database, or a closed one that refuses everything.
pub(crate) struct Database {
    /// SQLite has one writer at a time. This lock is fair, where its own busy handler polls, so a
    /// login is not starved by a stream of commits.
    writers: Mutex<Option<Writers>>,
    reader: Mutex<Option<SqliteConnection>>,
}

struct Writers {
    synced: SqliteConnection,
    /// For folding, which can be lost and done again. Both connections append to one write-ahead
    /// log, so a power cut loses only the last transactions, and none before a synced one.
    unsynced: SqliteConnection,
    /// Held for as long as anything can write.
    folder: Folder,
}

impl Database {
    /// Blocks on the file system.
    pub(crate) async fn open(data_dir: &Path) -> Result<Self, Error> {
        let folder = Folder::lock(data_dir)?;
        // SQLite gives its other files the permissions of this one.
        let options = SqliteConnectOptions::new()
            .filename(folder.private_file(DATABASE_FILE)?)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            // On macOS a plain fsync stops at the drive's cache. Elsewhere this does nothing.
            .pragma("fullfsync", "ON")
            .pragma("journal_size_limit", WAL_BYTES.to_string())
            .disable_statement_logging();

        let mut synced = options.connect().await?;
        if let Err(error) = migrate(&mut synced).await {
            close(synced).await;
            return Err(error);
        }
        let unsynced = options.clone().synchronous(SqliteSynchronous::Normal).connect().await?;
        let reader = options.pragma("query_only", "ON").connect().await?;
        Ok(Self {
            writers: Mutex::new(Some(Writers { synced, unsynced, folder })),
            reader: Mutex::new(Some(reader)),
        })
    }

    /// The last connection to close moves the write-ahead log into the database, and removes it.
    pub(crate) async fn close(&self) {
        let mut writers = self.writers.lock().await;
        if let Some(reader) = self.reader.lock().await.take() {
            close(reader).await;
        }
        if let Some(Writers { synced, unsynced, folder }) = writers.take() {
            close(unsynced).await;
            close(synced).await;
            drop(folder);
        }
    }

    /// Runs SQL on both writing connections, to inject damage and faults.
    #[cfg(test)]
    pub(crate) async fn tamper(&self, sql: &str) {
        let mut writers = self.writers.lock().await;
        let Writers { synced, unsynced, .. } = writers.as_mut().unwrap();
        sqlx::raw_sql(sqlx::AssertSqlSafe(sql)).execute(synced).await.unwrap();
        if sql.starts_with("PRAGMA") {
            sqlx::raw_sql(sqlx::AssertSqlSafe(sql)).execute(unsynced).await.unwrap();
        }
    }

    /// Keeps every writer waiting, as a stalled disk would.
    #[cfg(test)]
    pub(crate) async fn stall(&self) -> impl Sized {
        self.writers.lock().await
    }
}

async fn migrate(connection: &mut SqliteConnection) -> Result<(), Error> {
    let migrations = MIGRATIONS.iter().zip(1..).map(|(&(name, sql), version)| {
        Migration::new(version, name.into(), MigrationType::Simple, SqlStr::from_static(sql), false)
    });
    let migrated = Migrator::with_migrations(migrations.collect()).run(connection).await;
    migrated.map_err(|error| match error {
        MigrateError::VersionMissing(found) => {
            Error::newer("schema", found, MIGRATIONS.len() as i64)
        }
        MigrateError::Execute(cause) | MigrateError::ExecuteMigration(cause, _) => cause.into(),
        other => Error::Damaged(other.to_string()),
    })
}

async fn close(connection: SqliteConnection) {
    if let Err(error) = connection.close().await {
        tracing::warn!(%error, "the database did not close cleanly; the next start recovers it");
    }
}

/// Every write is in a transaction, even a single statement: sqlx can hand over the row of a
/// `RETURNING` without saying whether the implicit commit after it failed.
async fn begin(connection: &mut SqliteConnection) -> Result<SqliteTransaction<'_>, Error> {
    Ok(connection.begin_with("BEGIN IMMEDIATE").await?)
}

fn still_open<T>(slot: &mut Option<T>) -> Result<&mut T, Error> {
    slot.as_mut().ok_or(Error::Closed)
}

#[doc(hidden)]
impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        const CORRUPT: u32 = 11;
        const NOT_A_DATABASE: u32 = 26;
        match error {
            sqlx::Error::Database(error) => {
                let cause = format!("{DATABASE_FILE}: {}", error.message());
                // The low byte of an extended result code is the primary one.
                match error.code().and_then(|code| code.parse().ok()).map(|code: u32| code & 0xff) {
                    Some(CORRUPT | NOT_A_DATABASE) => Self::Damaged(cause),
                    _ => Self::Database(cause),
                }
            }
            sqlx::Error::RowNotFound | sqlx::Error::ColumnDecode { .. } => {
                Self::Damaged(format!("{DATABASE_FILE}: {error}"))
            }
            other => Self::Database(other.to_string()),
        }
    }
}
