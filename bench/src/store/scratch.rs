//! A data folder that is removed afterwards.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use demesne_domains::{Rules, World};
use demesne_persistence::{Journal, Store};
use tempfile::TempDir;

pub(super) struct Scratch(TempDir);

impl Scratch {
    pub(super) fn inside(dir: &Path) -> Result<Self> {
        let made = tempfile::Builder::new().prefix("world-bench-").tempdir_in(dir);
        made.map(Self)
            .with_context(|| format!("cannot make a folder in {dir:?}; name another --dir"))
    }

    pub(super) fn path(&self) -> &Path {
        self.0.path()
    }

    /// Writes `world` into a new store, as a server's first start does.
    pub(super) async fn begin(&self, world: &World) -> Result<(Store, Journal)> {
        let store = Store::open(self.path()).await?;
        // So that a server hands out none of the ids that the world has used.
        let highest = world.scan(0, usize::MAX).0.map(|entity| entity.id().0).max();
        store.reserve_ids(highest.unwrap_or_default()).await?;
        let journal = store.journal().await?;
        journal.durable(journal.submit(world.save(), true)).await?;
        Ok((store, journal))
    }

    /// Leaves `world` in a new store, as a clean stop does.
    pub(super) async fn fill(&self, world: &World) -> Result<()> {
        let (store, journal) = self.begin(world).await?;
        journal.close().await?;
        store.close().await;
        Ok(())
    }

    /// The world that the store holds.
    pub(super) async fn reopen(&self, rules: Arc<Rules>) -> Result<World> {
        let store = Store::open(self.path()).await?;
        let save = store.load().await;
        store.close().await;
        Ok(World::open(rules, save?)?)
    }
}
