//! What is particular to SQLite.

use std::path::{Path, PathBuf};

use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{AssertSqlSafe, ConnectOptions};

use super::save::SavedRow;
use super::witness::Witness;
use super::{Connection, Param, Row};
use crate::Error;
use crate::folder::{Lock, private_file};

/// What the write-ahead log shrinks back to after a large commit.
const WAL_BYTES: usize = 16 << 20;

/// Each statement is a round trip to sqlx's thread, which costs more than a row does.
const ROWS_PER_STATEMENT: usize = 250;

/// Returns the file's real path, which SQLite cannot take for a `file:` URI.
pub(super) fn create_and_lock(path: &Path) -> Result<(PathBuf, Lock), Error> {
    let log = beside(path, "-wal");
    // SQLite would take it for a new database, and delete the log.
    if size_of(path) == 0 && size_of(&log) > 0 {
        let (path, log) = (path.display(), log.display());
        return Err(Error::Damaged(format!("{path} is missing or empty, but {log} is not")));
    }
    if size_of(path) == 0 {
        Witness::of(path, 0).check(0)?;
    }
    // SQLite gives its other files the permissions of this one.
    let path = private_file(path)?;
    let lock = Lock::on_file(&beside(&path, ".lock"))?.ok_or(Error::DatabaseInUse)?;
    Ok((path, lock))
}

/// Unlike a writer, it does not fold the log into the database when it is the last to close.
pub(super) async fn reader(path: &Path) -> Result<Connection, Error> {
    connect(SqliteConnectOptions::new().filename(path).read_only(true)).await
}

pub(super) async fn writer(path: &Path) -> Result<Connection, Error> {
    let options = SqliteConnectOptions::new()
        .filename(path)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full)
        // On macOS a plain fsync stops at the drive's cache. Elsewhere this does nothing.
        .pragma("fullfsync", "ON")
        .pragma("journal_size_limit", WAL_BYTES.to_string());
    connect(options).await
}

/// Whether a crash cut short the file's change to WAL mode, which only a writer can roll back.
pub(super) fn is_half_made(path: &Path) -> bool {
    beside(path, "-journal").exists()
}

/// A reader cannot remove the empty log and the index that it made. A writer does as it closes.
pub(super) async fn tidy_after_readers(path: &Path) {
    if beside(path, "-wal").metadata().is_ok_and(|log| log.len() == 0)
        && let Ok(mut connection) = connect(SqliteConnectOptions::new().filename(path)).await
    {
        connection.run("PRAGMA schema_version").await.ok();
        connection.close().await;
    }
}

/// The checksum of each of these rows that the save has.
pub(super) async fn saved_checksums(
    connection: &mut Connection,
    zone: i64,
    keys: &[&[u8]],
) -> Result<Vec<Row>, Error> {
    let mut found = Vec::new();
    for keys in keys.chunks(ROWS_PER_STATEMENT) {
        let (filter, params) = among(zone, keys);
        let select = AssertSqlSafe(format!("SELECT checksum FROM save WHERE {filter}"));
        found.extend(connection.all(select, &params).await?);
    }
    Ok(found)
}

pub(super) async fn change_save(
    connection: &mut Connection,
    zone: i64,
    written: &[SavedRow<'_>],
    removed: &[&[u8]],
) -> Result<(), Error> {
    for rows in written.chunks(ROWS_PER_STATEMENT) {
        let values = vec![format!("({zone}, ?, ?, ?)"); rows.len()].join(", ");
        let upsert = format!(
            "INSERT INTO save (zone, key, checksum, value) VALUES {values} ON CONFLICT (zone, key)
             DO UPDATE SET checksum = excluded.checksum, value = excluded.value"
        );
        let params = rows.iter().flat_map(|row| {
            [Param::Bytes(row.key), Param::Int(row.checksum), Param::Bytes(row.value)]
        });
        let params: Vec<_> = params.collect();
        connection.execute(AssertSqlSafe(upsert), &params).await?;
    }
    for keys in removed.chunks(ROWS_PER_STATEMENT) {
        let (filter, params) = among(zone, keys);
        let delete = AssertSqlSafe(format!("DELETE FROM save WHERE {filter}"));
        connection.execute(delete, &params).await?;
    }
    Ok(())
}

pub(super) fn error(error: sqlx::Error) -> Error {
    const BUSY: u32 = 5;
    const READ_ONLY: u32 = 8;
    const CORRUPT: u32 = 11;
    const CANNOT_OPEN: u32 = 14;
    const NOT_A_DATABASE: u32 = 26;
    let database = error.as_database_error();
    let cause = database.map_or_else(|| error.to_string(), |it| it.message().to_owned());
    // The low byte of an extended result code is the primary one.
    let code = database.and_then(|it| it.code()?.parse().ok()).map(|code: u32| code & 0xff);
    let remedy = match code {
        Some(CORRUPT | NOT_A_DATABASE) => return Error::Damaged(cause),
        Some(BUSY) => "close the other program that has it open",
        Some(READ_ONLY | CANNOT_OPEN) => "check that this user may write to it and to its folder",
        _ => "check the free space and the health of its disk",
    };
    Error::Database { cause, remedy }
}

async fn connect(options: SqliteConnectOptions) -> Result<Connection, Error> {
    options.disable_statement_logging().connect().await.map(Connection::Sqlite).map_err(error)
}

fn among<'a>(zone: i64, keys: &[&'a [u8]]) -> (String, Vec<Param<'a>>) {
    let filter = format!("zone = {zone} AND key IN ({})", vec!["?"; keys.len()].join(", "));
    (filter, keys.iter().map(|key| Param::Bytes(key)).collect())
}

pub(super) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn size_of(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len())
}
