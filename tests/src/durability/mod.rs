//! What the real server keeps through kills and failing stores, on both databases.

mod backups;
#[allow(dead_code, reason = "the tests of the store use the rest")]
#[path = "../../../persistence/src/tests/support/mod.rs"]
mod databases;
mod faults;
mod kills;
mod load;
mod opening;
mod released;
mod removed_types;

use databases::{Engine, Network, Proxy, ScratchDatabase, on_both};

use crate::support::TestServer;

/// An empty database for a server.
struct Storage {
    /// `None` is SQLite, in the server's data folder.
    postgres: Option<ScratchDatabase>,
    url: Option<String>,
}

impl Storage {
    fn new(engine: Engine) -> Self {
        let postgres = (engine == Engine::Postgres).then(ScratchDatabase::create);
        Self { url: postgres.as_ref().map(ScratchDatabase::url), postgres }
    }

    /// From now on servers reach PostgreSQL through this.
    fn proxy(&mut self) -> Option<Proxy> {
        let proxy = Proxy::before(self.postgres.as_ref()?);
        self.url = Some(proxy.url.clone());
        Some(proxy)
    }

    fn args<'a>(&'a self, others: &[&'a str]) -> Vec<&'a str> {
        self.url.iter().flat_map(|url| ["--database", url]).chain(others.iter().copied()).collect()
    }

    fn start(&self, args: &[&str]) -> TestServer {
        TestServer::start(&self.args(args))
    }
}
