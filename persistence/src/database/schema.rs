//! The migrations, and which of them a database has had.

use sqlx::SqlStr;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};

use super::{Connection, postgres, sqlite};
use crate::Error;

/// In order, each with its SQL for SQLite and for PostgreSQL. A version is a place here, from 1.
///
/// A backup reads without migrating, so what it reads must allow for every version.
const MIGRATIONS: &[(&str, &str, &str)] = &[
    (
        "first format",
        include_str!("../../migrations/sqlite/0001_first_format.sql"),
        include_str!("../../migrations/postgres/0001_first_format.sql"),
    ),
    (
        "account standing",
        include_str!("../../migrations/sqlite/0002_account_standing.sql"),
        include_str!("../../migrations/postgres/0002_account_standing.sql"),
    ),
    (
        "zones",
        include_str!("../../migrations/sqlite/0003_zones.sql"),
        include_str!("../../migrations/postgres/0003_zones.sql"),
    ),
];

const TABLES: [&str; 6] = ["accounts", "counters", "journal", "save", "settings", "zones"];

/// Whether it has had every migration. Unlike sqlx's own check, this writes nothing.
pub(super) async fn is_current(connection: &mut Connection) -> Result<bool, Error> {
    Ok(version(connection).await? == MIGRATIONS.len())
}

/// How many migrations it has had: 0 if it is empty.
pub(super) async fn version(connection: &mut Connection) -> Result<usize, Error> {
    let select = if connection.is_postgres() {
        "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = current_schema()"
    } else {
        "SELECT name FROM sqlite_schema WHERE type = 'table'"
    };
    let rows = connection.all(select, &[]).await?;
    let tables = rows.iter().map(|row| row.get(0)).collect::<Result<Vec<String>, _>>()?;
    let has = |name: &str| tables.iter().any(|table| table == name);

    let mut applied = Vec::new();
    if has("_sqlx_migrations") {
        let select = "SELECT version, checksum FROM _sqlx_migrations ORDER BY version";
        applied = connection.all(select, &[]).await?;
    }
    let known = migrations(connection);
    let mut is_ours = !applied.is_empty() || !TABLES.into_iter().any(has);
    for (row, migration) in applied.iter().zip(&known) {
        is_ours &= row.int(0)? == migration.version && *row.get::<&[u8]>(1)? == *migration.checksum;
    }
    if !is_ours {
        let cause = "no release made its tables; if they are another program's, use a new database";
        return Err(Error::Damaged(cause.to_owned()));
    }
    if let Some(last) = applied[known.len().min(applied.len())..].last() {
        return Err(Error::newer("schema", last.int(0)?, known.len() as i64));
    }
    match TABLES.into_iter().find(|table| !has(table)) {
        Some(table) if !applied.is_empty() => {
            Err(Error::Damaged(format!("its table {table} is missing")))
        }
        _ => Ok(applied.len()),
    }
}

/// Each migration is one transaction. It has no timeout, since it may rewrite a large table.
pub(super) async fn migrate(connection: &mut Connection) -> Result<(), Error> {
    let migrator = Migrator::with_migrations(migrations(connection));
    let (migrated, explain): (_, fn(_) -> _) = match connection {
        Connection::Sqlite(it) => (migrator.run(it).await, sqlite::error),
        Connection::Postgres(it, _) => (migrator.run(it).await, postgres::error),
    };
    migrated.map_err(|error| match error {
        MigrateError::Execute(cause) | MigrateError::ExecuteMigration(cause, _) => explain(cause),
        other => Error::Damaged(other.to_string()),
    })
}

fn migrations(connection: &Connection) -> Vec<Migration> {
    let migration = |(&(name, sqlite, postgres), version): (&(&'static str, _, _), _)| {
        let sql = SqlStr::from_static(if connection.is_postgres() { postgres } else { sqlite });
        Migration::new(version, name.into(), MigrationType::Simple, sql, false)
    };
    MIGRATIONS.iter().zip(1..).map(migration).collect()
}
