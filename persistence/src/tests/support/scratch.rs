//! A PostgreSQL database for one test.

use std::hash::{BuildHasher, RandomState};

use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection};

/// It is dropped with this.
pub(crate) struct ScratchDatabase {
    server: PgConnectOptions,
    pub(crate) name: String,
}

impl ScratchDatabase {
    pub(crate) fn create() -> Self {
        let server = std::env::var("DEMESNE_TEST_POSTGRES").expect(
            "DEMESNE_TEST_POSTGRES is the URL of a PostgreSQL server; .ci/postgres starts one",
        );
        let name = format!("demesne_test_{:016x}", RandomState::new().hash_one(0));
        let database = Self { server: server.parse().unwrap(), name };
        run(&database.server, &format!("CREATE DATABASE {}", database.name)).unwrap();
        database
    }

    pub(crate) fn url(&self) -> String {
        url_of(&self.options())
    }

    pub(crate) fn options(&self) -> PgConnectOptions {
        self.server.clone().database(&self.name)
    }

    /// Runs SQL on a connection of its own.
    pub(crate) fn run(&self, sql: &str) {
        run(&self.options(), sql).unwrap();
    }
}

impl Drop for ScratchDatabase {
    fn drop(&mut self) {
        run(&self.server, &format!("DROP DATABASE {} WITH (FORCE)", self.name)).ok();
    }
}

pub(super) fn url_of(options: &PgConnectOptions) -> String {
    let mut url = options.to_url_lossy();
    url.set_query(Some("sslmode=disable"));
    url.into()
}

/// On a thread of its own, so that it can block inside a runtime.
fn run(options: &PgConnectOptions, sql: &str) -> sqlx::Result<()> {
    let work = || {
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let mut connection = options.connect().await?;
            sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut connection).await?;
            connection.close().await
        })
    };
    std::thread::scope(|scope| scope.spawn(work).join().unwrap())
}
