//! Where a test keeps its store, and how it breaks it.

use std::fs;
use std::path::PathBuf;

use demesne_domains::World;
use tempfile::TempDir;

use super::{DATABASE_FILE, Engine, ScratchDatabase, rules};
use crate::{DatabaseUrl, Error, Limits, Store};

pub(super) struct Place {
    pub(super) folder: TempDir,
    pub(super) postgres: Option<ScratchDatabase>,
}

impl Place {
    pub(super) fn new(engine: Engine) -> Self {
        let postgres = (engine == Engine::Postgres).then(ScratchDatabase::create);
        Self { folder: TempDir::new().unwrap(), postgres }
    }

    pub(super) fn url(&self) -> DatabaseUrl {
        match &self.postgres {
            Some(database) => database.url().parse().unwrap(),
            None => DatabaseUrl::in_folder(self.folder.path()),
        }
    }

    pub(super) fn file(&self, suffix: &str) -> PathBuf {
        self.folder.path().join(format!("{DATABASE_FILE}{suffix}"))
    }

    pub(super) async fn open(&self) -> Result<Store, Error> {
        Store::open_with(self.folder.path(), &self.url(), Limits::default()).await
    }

    /// What a server would start with.
    pub(super) async fn world(&self) -> Result<World, Error> {
        let store = self.open().await?;
        let save = store.load().await;
        store.close().await;
        Ok(World::open(rules(), save?).unwrap())
    }

    /// SQLite's files as a kill would leave them now. Nothing may be writing.
    pub(super) fn copy_of_files(&self) -> Self {
        let copy = Self::new(Engine::Sqlite);
        for suffix in ["", "-wal", "-commits"] {
            fs::copy(self.file(suffix), copy.file(suffix)).unwrap();
        }
        copy
    }
}

/// SQL that makes inserts into `table` fail with `injected` where `condition` holds.
pub(super) fn refuse_inserts(engine: Engine, table: &str, condition: &str) -> String {
    match engine {
        Engine::Sqlite => format!(
            "CREATE TRIGGER fault BEFORE INSERT ON {table} WHEN {condition}
             BEGIN SELECT raise(FAIL, 'injected'); END"
        ),
        Engine::Postgres => format!(
            "CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql AS
                 'BEGIN RAISE disk_full USING MESSAGE = ''injected: the disk is full''; END';
             CREATE TRIGGER fault BEFORE INSERT ON {table} FOR EACH ROW WHEN ({condition})
                 EXECUTE FUNCTION fault()"
        ),
    }
}

pub(super) fn allow_inserts(engine: Engine) -> &'static str {
    match engine {
        Engine::Sqlite => "DROP TRIGGER fault",
        Engine::Postgres => "DROP FUNCTION fault CASCADE",
    }
}

pub(super) fn fill_disk(engine: Engine) -> String {
    match engine {
        // SQLite raises this limit to the pages in use, and then fails as it does on a full disk.
        Engine::Sqlite => "PRAGMA max_page_count = 1".to_owned(),
        Engine::Postgres => refuse_inserts(engine, "journal", "TRUE"),
    }
}

pub(super) fn free_disk(engine: Engine) -> &'static str {
    match engine {
        Engine::Sqlite => "PRAGMA max_page_count = 1000000",
        Engine::Postgres => allow_inserts(engine),
    }
}

/// Bytes as SQL spells them.
pub(super) fn blob(engine: Engine, hex: &str) -> String {
    match engine {
        Engine::Sqlite => format!("x'{hex}'"),
        Engine::Postgres => format!(r"'\x{hex}'"),
    }
}
