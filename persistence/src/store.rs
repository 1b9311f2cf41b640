//! The handle to one data folder.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use demesne_domains::Save;
use tokio::runtime::Handle;
use tokio::sync::Mutex;

use crate::journal::Limits;
use crate::load::load;
use crate::sqlite::Database;
use crate::{Account, Error, Journal};

/// A world's save, journal, accounts and settings. Clones share one store.
///
/// What a method has written is on disk when it returns. The methods need a tokio runtime.
#[derive(Clone)]
pub struct Store {
    pub(crate) database: Arc<Database>,
    journal: Arc<Mutex<Option<Journal>>>,
}

impl Store {
    /// Opens the store in `data_dir` and brings its schema up to date. A missing folder is created,
    /// for its owner only.
    ///
    /// # Errors
    ///
    /// [`Error::InUse`] while another store has the folder open, in any process; [`Error::Newer`]
    /// if a later release wrote it; [`Error::Damaged`] if its file is no database.
    pub async fn open(data_dir: &Path) -> Result<Self, Error> {
        let data_dir = data_dir.to_owned();
        let database = off_workers(async move || Database::open(&data_dir).await).await?;
        Ok(Self { database: Arc::new(database), journal: Arc::default() })
    }

    /// Reads the world as of the last commit. It [is empty](Save::is_empty) for a new store.
    ///
    /// # Errors
    ///
    /// [`Error::Damaged`] if a checksum fails or the journal has a gap. It never writes.
    pub async fn load(&self) -> Result<Save, Error> {
        let database = self.database.clone();
        off_workers(async move || load(&database).await).await
    }

    /// Counts a start of the server. The first is 1.
    pub async fn next_epoch(&self) -> Result<u64, Error> {
        self.database.advance_counter("epoch", 1).await
    }

    /// Reserves `count` entity ids, above all that were ever reserved. The first is 1.
    pub async fn reserve_ids(&self, count: u64) -> Result<Range<u64>, Error> {
        let last = self.database.advance_counter("ids", count).await?;
        Ok(last + 1 - count..last + 1)
    }

    /// The value last given to [`set_setting`](Self::set_setting) for `key`.
    pub async fn setting(&self, key: &str) -> Result<Option<String>, Error> {
        self.database.setting(key).await
    }

    /// Keeps a value beside the world.
    pub async fn set_setting(&self, key: &str, value: &str) -> Result<(), Error> {
        self.database.set_setting(key, value).await
    }

    /// The account stored under `key`. Keys are compared exactly: fold their case first.
    pub async fn account(&self, key: &str) -> Result<Option<Account>, Error> {
        self.database.account(key).await
    }

    /// Stores `account` unless `key` has one. Returns the account that `key` has now and whether
    /// this call made it, so two racing first logins get one account.
    pub async fn create_account(
        &self,
        key: &str,
        account: Account,
    ) -> Result<(Account, bool), Error> {
        self.database.create_account(key, account).await
    }

    /// Starts the threads that write the journal.
    ///
    /// # Errors
    ///
    /// [`Error::JournalStarted`] the second time.
    pub async fn journal(&self) -> Result<Journal, Error> {
        self.journal_with(Limits::default()).await
    }

    /// Closes the journal and the database, and frees the data folder. Clones then return
    /// [`Error::Closed`]. To learn whether everything was written, call [`Journal::close`] first.
    pub async fn close(self) {
        let journal = self.journal.lock().await;
        if let Some(journal) = &*journal {
            // The writer has logged any loss.
            journal.close().await.ok();
        }
        self.database.close().await;
    }

    pub(crate) async fn journal_with(&self, limits: Limits) -> Result<Journal, Error> {
        let mut journal = self.journal.lock().await;
        if journal.is_some() {
            return Err(Error::JournalStarted);
        }
        Ok(journal.insert(Journal::start(self.database.clone(), limits).await?).clone())
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Store").finish_non_exhaustive()
    }
}

/// Runs work that blocks or computes for long between its awaits.
async fn off_workers<T: Send + 'static>(
    work: impl AsyncFnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let runtime = Handle::current();
    match tokio::task::spawn_blocking(move || runtime.block_on(work())).await {
        Ok(result) => result,
        Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
        Err(_runtime_is_stopping) => Err(Error::Closed),
    }
}
