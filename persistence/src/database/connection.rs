//! One connection to either database, behind the few calls that the store needs.

use std::pin::Pin;
use std::time::Duration;

use sqlx::postgres::{PgArguments, PgRow};
use sqlx::query::Query;
use sqlx::sqlite::{SqliteArguments, SqliteRow};
use sqlx::{
    Connection as _, Decode, PgConnection, Postgres, Row as _, SqlSafeStr, Sqlite,
    SqliteConnection, Type, query, raw_sql,
};
use tokio_stream::{Stream, StreamExt};

use super::{postgres, sqlite};
use crate::Error;

pub(crate) enum Connection {
    Sqlite(SqliteConnection),
    Postgres(PgConnection, Deadline),
}

/// A network can go silent, where a file cannot.
pub(crate) struct Deadline {
    timeout: Duration,
    /// The connection is then in the middle of a statement, and of no more use.
    has_passed: bool,
}

/// The value of `$1`, `$2` and so on.
#[derive(Clone, Copy)]
pub(crate) enum Param<'a> {
    Int(i64),
    Text(&'a str),
    OptionalText(Option<&'a str>),
    Bytes(&'a [u8]),
    /// PostgreSQL only.
    IntArray(&'a [i64]),
    /// PostgreSQL only.
    BytesArray(&'a [&'a [u8]]),
}

pub(crate) enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

/// The rows of a query, as they come.
pub(crate) enum Rows<'a> {
    Sqlite(RowStream<'a, SqliteRow>),
    Postgres(RowStream<'a, PgRow>, &'a mut Deadline),
}

type RowStream<'a, R> = Pin<Box<dyn Stream<Item = sqlx::Result<R>> + Send + 'a>>;

impl Connection {
    pub(super) fn is_postgres(&self) -> bool {
        matches!(self, Self::Postgres(..))
    }

    /// Runs statements that take no parameters.
    pub(super) async fn run(&mut self, sql: impl SqlSafeStr) -> Result<(), Error> {
        match self {
            Self::Sqlite(it) => raw_sql(sql).execute(it).await.map(drop).map_err(sqlite::error),
            Self::Postgres(it, deadline) => deadline.meet(raw_sql(sql).execute(it)).await.map(drop),
        }
    }

    /// Returns how many rows it changed.
    pub(crate) async fn execute(
        &mut self,
        sql: impl SqlSafeStr,
        params: &[Param<'_>],
    ) -> Result<u64, Error> {
        Ok(match self {
            Self::Sqlite(it) => {
                for_sqlite(sql, params).execute(it).await.map_err(sqlite::error)?.rows_affected()
            }
            Self::Postgres(it, deadline) => {
                deadline.meet(for_postgres(sql, params).execute(it)).await?.rows_affected()
            }
        })
    }

    pub(super) fn fetch(&mut self, sql: impl SqlSafeStr, params: &[Param<'_>]) -> Rows<'_> {
        match self {
            Self::Sqlite(it) => Rows::Sqlite(for_sqlite(sql, params).fetch(it)),
            Self::Postgres(it, deadline) => {
                Rows::Postgres(for_postgres(sql, params).fetch(it), deadline)
            }
        }
    }

    pub(crate) async fn all(
        &mut self,
        sql: impl SqlSafeStr,
        params: &[Param<'_>],
    ) -> Result<Vec<Row>, Error> {
        let (mut rows, mut all) = (self.fetch(sql, params), Vec::new());
        while let Some(row) = rows.next().await? {
            all.push(row);
        }
        Ok(all)
    }

    pub(crate) async fn optional(
        &mut self,
        sql: &'static str,
        params: &[Param<'_>],
    ) -> Result<Option<Row>, Error> {
        Ok(self.all(sql, params).await?.pop())
    }

    /// For a query that has a row whatever the tables hold.
    pub(crate) async fn one(
        &mut self,
        sql: &'static str,
        params: &[Param<'_>],
    ) -> Result<Row, Error> {
        let row = self.optional(sql, params).await?;
        row.ok_or_else(|| Error::Damaged(format!("`{sql}` gave no row")))
    }

    pub(super) async fn close(self) {
        let closed = match self {
            Self::Sqlite(it) => it.close().await.map_err(sqlite::error),
            Self::Postgres(it, mut deadline) => deadline.meet(it.close()).await,
        };
        if let Err(error) = closed {
            tracing::debug!(%error, "a connection did not close cleanly");
        }
    }
}

impl Deadline {
    pub(super) fn of(timeout: Duration) -> Self {
        Self { timeout, has_passed: false }
    }

    pub(super) async fn meet<T>(
        &mut self,
        work: impl Future<Output = sqlx::Result<T>>,
    ) -> Result<T, Error> {
        if !self.has_passed
            && let Ok(outcome) = tokio::time::timeout(self.timeout, work).await
        {
            return outcome.map_err(postgres::error);
        }
        self.has_passed = true;
        Err(postgres::silent_for(self.timeout))
    }
}

impl Rows<'_> {
    pub(super) async fn next(&mut self) -> Result<Option<Row>, Error> {
        Ok(match self {
            Self::Sqlite(rows) => rows.try_next().await.map_err(sqlite::error)?.map(Row::Sqlite),
            Self::Postgres(rows, deadline) => {
                deadline.meet(rows.try_next()).await?.map(Row::Postgres)
            }
        })
    }
}

impl Row {
    pub(crate) fn int(&self, column: usize) -> Result<i64, Error> {
        self.get(column)
    }

    pub(crate) fn get<'a, T>(&'a self, column: usize) -> Result<T, Error>
    where
        T: Decode<'a, Sqlite> + Type<Sqlite> + Decode<'a, Postgres> + Type<Postgres>,
    {
        let value = match self {
            Self::Sqlite(row) => row.try_get(column),
            Self::Postgres(row) => row.try_get(column),
        };
        value.map_err(|error| Error::Damaged(error.to_string()))
    }
}

fn for_sqlite(
    sql: impl SqlSafeStr,
    params: &[Param<'_>],
) -> Query<'static, Sqlite, SqliteArguments> {
    params.iter().fold(query(sql), |query, param| match *param {
        Param::Int(value) => query.bind(value),
        Param::Text(value) => query.bind(value),
        Param::OptionalText(value) => query.bind(value),
        Param::Bytes(value) => query.bind(value),
        Param::IntArray(_) | Param::BytesArray(_) => unreachable!("SQLite has no arrays"),
    })
}

fn for_postgres(
    sql: impl SqlSafeStr,
    params: &[Param<'_>],
) -> Query<'static, Postgres, PgArguments> {
    params.iter().fold(query(sql), |query, param| match *param {
        Param::Int(value) => query.bind(value),
        Param::Text(value) => query.bind(value),
        Param::OptionalText(value) => query.bind(value),
        Param::Bytes(value) => query.bind(value),
        Param::IntArray(values) => query.bind(values),
        Param::BytesArray(values) => query.bind(values),
    })
}
