//! The handle to one world's database and data folder.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use demesne_domains::Save;
use tokio::sync::Mutex;
use tokio::task::JoinError;

use crate::database::{Counter, Database, Snapshot, Tenure};
use crate::{Account, Backup, DatabaseUrl, Error, Export, Format, Journal, Limits, Progress};

/// A world's save, journal, accounts and settings. Clones share one store.
///
/// What a method has written is on disk when it returns. The methods need a tokio runtime.
#[derive(Clone)]
pub struct Store {
    /// That of its zone, and that of the accounts. They are one unless the world has zones.
    pub(crate) database: Arc<Database>,
    pub(crate) registry: Arc<Database>,
    journal: Arc<Mutex<Option<Journal>>>,
    /// Calls take turns here, so that at most one is ahead of the journal's next commit.
    pub(crate) queue: Arc<Mutex<()>>,
    /// The same, for the registry.
    pub(crate) writing: Arc<Mutex<()>>,
    reading: Arc<Mutex<()>>,
}

impl Store {
    /// Opens the SQLite store in `data_dir`, as [`open_at`](Self::open_at) does.
    pub async fn open(data_dir: &Path) -> Result<Self, Error> {
        Self::open_at(data_dir, &DatabaseUrl::in_folder(data_dir)).await
    }

    /// Locks `data_dir` and the database. A missing folder or SQLite file is created, for its owner
    /// only. It writes to the database only if the schema is missing or out of date.
    ///
    /// # Errors
    ///
    /// [`Error::InUse`] or [`Error::DatabaseInUse`] while another store has either open, in any
    /// process; [`Error::Newer`] if a later release wrote it; [`Error::Damaged`] if it is no store.
    pub async fn open_at(data_dir: &Path, database: &DatabaseUrl) -> Result<Self, Error> {
        Self::open_with(data_dir, database, Limits::default()).await
    }

    /// Reads the world as of the last commit. It [is empty](Save::is_empty) for a new store.
    ///
    /// # Errors
    ///
    /// [`Error::Damaged`] if any row of any table fails its checksum or is missing. It never writes.
    pub async fn load(&self) -> Result<Save, Error> {
        self.load_with_progress(drop).await
    }

    /// As [`load`](Self::load), calling `report` from another thread every few thousand rows.
    pub async fn load_with_progress(
        &self,
        mut report: impl FnMut(Progress) + Send + 'static,
    ) -> Result<Save, Error> {
        let load = async move |database: &Database| {
            let mut snapshot = Snapshot::open(database.source().await?).await?;
            let mut save = Save::default();
            let add = async |key: &[u8], value: &[u8], progress: Progress| {
                if progress.done.is_multiple_of(4096) {
                    report(progress);
                }
                save.add_row(key, value).map_err(Error::from_load)
            };
            let read = async {
                if database.zone() == 0 {
                    snapshot.for_each_registered(async |_| Ok(())).await?;
                }
                snapshot.for_each_row(database.zone(), add).await
            };
            let read = read.await;
            snapshot.close().await;
            report(read?);
            Ok(save)
        };
        self.at_length(load).await
    }

    /// Begins a backup, which holds all that is durable by now.
    pub async fn export(&self, format: Format) -> Result<Export, Error> {
        Export::start(self.database.source().await?.clone(), format)
    }

    /// Writes a backup into this store, whole or not at all, calling `report` as it goes.
    ///
    /// # Errors
    ///
    /// [`Error::NotEmpty`] if the store holds a world or an account.
    pub async fn restore(
        &self,
        backup: Backup,
        report: impl FnMut(Progress) + Send + 'static,
    ) -> Result<(), Error> {
        self.at_length(async |database| database.restore(backup.contents, report).await).await
    }

    /// Counts a start of the server. The first is 1.
    pub async fn next_epoch(&self) -> Result<u64, Error> {
        self.advance(Counter::Epoch, 1).await
    }

    /// Reserves `count` entity ids, above all that were ever reserved. The first is 1.
    pub async fn reserve_ids(&self, count: u64) -> Result<Range<u64>, Error> {
        let last = self.advance(Counter::Ids, count).await?;
        Ok(last + 1 - count..last + 1)
    }

    /// The value last given to [`set_setting`](Self::set_setting) for `key`.
    pub async fn setting(&self, key: &str) -> Result<Option<String>, Error> {
        let (database, key) = (self.registry.clone(), key.to_owned());
        self.in_turn(&self.reading, async move { database.setting(&key).await }).await
    }

    /// Keeps a value beside the world.
    pub async fn set_setting(&self, key: &str, value: &str) -> Result<(), Error> {
        let (database, key, value) = (self.registry.clone(), key.to_owned(), value.to_owned());
        self.in_turn(&self.writing, async move { database.set_setting(&key, &value).await }).await
    }

    /// The account stored under `key`. Keys are compared exactly: fold their case first.
    pub async fn account(&self, key: &str) -> Result<Option<Account>, Error> {
        let (database, key) = (self.registry.clone(), key.to_owned());
        self.in_turn(&self.reading, async move { database.account(&key).await }).await
    }

    /// Stores `account` unless `key` has one. Returns the account that `key` has now and whether
    /// this call made it, so two racing first logins get one account.
    pub async fn create_account(
        &self,
        key: &str,
        account: Account,
    ) -> Result<(Account, bool), Error> {
        let (database, key) = (self.registry.clone(), key.to_owned());
        let create = async move { database.create_account(&key, account).await };
        self.in_turn(&self.writing, create).await
    }

    /// Changes the account stored under `key`, if there is one, and returns it as it is then.
    pub async fn update_account(
        &self,
        key: &str,
        change: impl FnOnce(&mut Account) + Send + 'static,
    ) -> Result<Option<Account>, Error> {
        let (database, key) = (self.registry.clone(), key.to_owned());
        let update = async move { database.update_account(&key, change).await };
        self.in_turn(&self.writing, update).await
    }

    /// The first `limit` accounts whose keys sort after `after`, with their keys.
    pub async fn accounts(&self, after: &str, limit: u32) -> Result<Vec<(String, Account)>, Error> {
        let (database, after) = (self.registry.clone(), after.to_owned());
        self.in_turn(&self.reading, async move { database.accounts(&after, limit).await }).await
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

    pub(crate) async fn open_with(
        data_dir: &Path,
        url: &DatabaseUrl,
        limits: Limits,
    ) -> Result<Self, Error> {
        Self::open_as(data_dir, url, Tenure::Sole, limits).await
    }

    pub(crate) async fn open_as(
        data_dir: &Path,
        url: &DatabaseUrl,
        tenure: Tenure,
        limits: Limits,
    ) -> Result<Self, Error> {
        let (data_dir, url) = (data_dir.to_owned(), url.clone());
        let database =
            Arc::new(blocking(move || Database::open(&data_dir, &url, tenure, limits)).await?);
        let (journal, writing, reading) = <(_, Arc<Mutex<()>>, _)>::default();
        Ok(Self {
            registry: database.clone(),
            database,
            journal,
            queue: writing.clone(),
            writing,
            reading,
        })
    }

    /// A store of its own, with the same accounts.
    pub(crate) fn with_database(&self, database: Database) -> Self {
        Self {
            database: Arc::new(database),
            journal: Arc::default(),
            queue: Arc::default(),
            ..self.clone()
        }
    }

    pub(crate) async fn read_with<
        T: Send + 'static,
        F: Future<Output = Result<T, Error>> + Send + 'static,
    >(
        &self,
        read: impl FnOnce(Arc<Database>) -> F,
    ) -> Result<T, Error> {
        self.in_turn(&self.reading, read(self.registry.clone())).await
    }

    pub(crate) async fn journal_with(&self, limits: Limits) -> Result<Journal, Error> {
        let mut journal = self.journal.lock().await;
        if journal.is_some() {
            return Err(Error::JournalStarted);
        }
        let start = Journal::start(self.database.clone(), limits);
        Ok(journal.insert(self.in_turn(&self.queue, start).await?).clone())
    }

    async fn advance(&self, counter: Counter, count: u64) -> Result<u64, Error> {
        let database = self.registry.clone();
        self.in_turn(&self.writing, async move { database.advance(counter, count).await }).await
    }

    /// Work that has begun is finished even if its caller is cancelled, as a login is when its
    /// client hangs up. So a connection is never left in the middle of a statement.
    pub(crate) async fn in_turn<T: Send + 'static>(
        &self,
        queue: &Arc<Mutex<()>>,
        work: impl Future<Output = Result<T, Error>> + Send + 'static,
    ) -> Result<T, Error> {
        let turn = queue.clone().lock_owned().await;
        joined(self.registry.runtime().spawn(async move { (work.await, turn).0 }).await)
    }

    /// Runs work that computes for long between its awaits.
    async fn at_length<T: Send + 'static>(
        &self,
        work: impl AsyncFnOnce(&Database) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let database = self.database.clone();
        joined(tokio::task::spawn_blocking(move || database.block_on(work(&database))).await)
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Store").finish_non_exhaustive()
    }
}

pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    joined(tokio::task::spawn_blocking(work).await)
}

fn joined<T>(outcome: Result<Result<T, Error>, JoinError>) -> Result<T, Error> {
    match outcome {
        Ok(result) => result,
        Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
        Err(_runtime_is_stopping) => Err(Error::Closed),
    }
}
