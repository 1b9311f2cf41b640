//! All SQL. The statements are the same on SQLite and PostgreSQL, but for what `sqlite` and
//! `postgres` hold: opening, locking, bulk writes and the meaning of errors.

mod connection;
mod journal;
mod postgres;
mod registry;
mod restore;
mod save;
mod saved_rows;
mod schema;
mod snapshot;
mod source;
mod sqlite;
mod witness;
mod writer;
mod zone;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::{MappedMutexGuard, Mutex, MutexGuard, broadcast};

pub(crate) use connection::{Connection, Param, Row};
pub(crate) use registry::{Counter, Registered};
pub use snapshot::Progress;
pub(crate) use snapshot::Snapshot;
pub(crate) use source::Source;
pub(crate) use writer::{Durability, Tenure, Transaction, Writer};
pub(crate) use zone::Zone;

use crate::folder::Lock;
use crate::url::Location;
use crate::{DatabaseUrl, Error, Limits, Signal};

/// An open database, or a closed one that refuses everything.
pub(crate) struct Database {
    source: Source,
    /// This lock is fair, so a login is not starved by a stream of commits.
    writer: Mutex<Option<Writer>>,
    /// For single rows. The connection is made when it is first needed, and again after a failure.
    reader: Mutex<Option<Option<Connection>>>,
    vacuum: postgres::Vacuum,
    zone: i64,
    pub(crate) traffic: Arc<Traffic>,
    runtime: Arc<OwnRuntime>,
    /// It ends when this is dropped.
    listening: std::sync::Mutex<tokio::task::JoinSet<()>>,
}

/// What one writer has written.
#[derive(Default)]
pub(crate) struct Traffic {
    pub(crate) commits: AtomicU64,
    pub(crate) bytes: AtomicU64,
}

/// Drives the sockets and their timeouts. With its own, the journal's thread neither queues behind
/// the caller's tasks nor is cut off when the caller's runtime ends.
struct OwnRuntime {
    handle: Handle,
    runtime: Option<Runtime>,
}

impl Database {
    /// Blocks.
    pub(crate) fn open(
        data_dir: &Path,
        url: &DatabaseUrl,
        tenure: Tenure,
        limits: Limits,
    ) -> Result<Self, Error> {
        let folder = Lock::on_folder(data_dir)?;
        let runtime = OwnRuntime::start()?;
        let (source, file) = Source::for_writing(url, limits)?;
        let locks = [Some(folder), file].into_iter().flatten().collect();
        Self::connect(source, tenure, locks, Arc::new(runtime))
            .map_err(|error| source::naming(url, error))
    }

    /// Another writer of the same server. It blocks.
    pub(crate) fn sibling(&self, tenure: Tenure) -> Result<Self, Error> {
        Self::connect(self.source.clone(), tenure, Vec::new(), self.runtime.clone())
    }

    fn connect(
        source: Source,
        tenure: Tenure,
        locks: Vec<Lock>,
        runtime: Arc<OwnRuntime>,
    ) -> Result<Self, Error> {
        let (zone, traffic) = (tenure.zone().unwrap_or(0), Arc::<Traffic>::default());
        let writer = runtime.handle.block_on(Writer::open(
            source.clone(),
            tenure,
            locks,
            traffic.clone(),
        ))?;
        let (writer, reader, (vacuum, listening)) =
            (Mutex::new(Some(writer)), Mutex::new(Some(None)), Default::default());
        Ok(Self { source, writer, reader, vacuum, zone, traffic, runtime, listening })
    }

    pub(crate) fn zone(&self) -> i64 {
        self.zone
    }

    /// The token of this server, which all its writers share.
    pub(crate) fn server(&self) -> i64 {
        self.source.kin.server
    }

    pub(crate) fn is_postgres(&self) -> bool {
        matches!(self.source.location, Location::Postgres(_))
    }

    pub(crate) fn signals(&self) -> broadcast::Receiver<Signal> {
        self.source.kin.signals.subscribe()
    }

    /// Passes on the signals of other servers from now on.
    pub(crate) fn listen(&self) {
        if let (Location::Postgres(options), Ok(mut tasks)) =
            (&self.source.location, self.listening.lock())
        {
            tasks.spawn_on(
                postgres::listen((**options).clone(), self.source.kin.clone()),
                self.runtime(),
            );
        }
    }

    pub(crate) fn count_bytes(&self, bytes: usize) {
        self.traffic.bytes.fetch_add(bytes as u64, Ordering::Relaxed);
    }

    pub(crate) fn runtime(&self) -> &Handle {
        &self.runtime.handle
    }

    pub(crate) fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime().block_on(work)
    }

    /// Where to connect for a snapshot.
    pub(crate) async fn source(&self) -> Result<&Source, Error> {
        self.reader.lock().await.as_ref().map(|_| &self.source).ok_or(Error::Closed)
    }

    /// Fails unless the database is there and still this store's.
    pub(crate) async fn check(&self) -> Result<(), Error> {
        self.writer().await?.check().await
    }

    /// The writer goes last: the last connection to SQLite folds its log into the database.
    pub(crate) async fn close(&self) {
        let mut writer = self.writer.lock().await;
        self.listening.lock().into_iter().for_each(|mut tasks| tasks.abort_all());
        if let Some(reader) = self.reader.lock().await.take().flatten() {
            reader.close().await;
        }
        if let Some(writer) = writer.take() {
            writer.close().await;
        }
    }

    pub(crate) async fn writer(&self) -> Result<MappedMutexGuard<'_, Writer>, Error> {
        MutexGuard::try_map(self.writer.lock().await, Option::as_mut).map_err(|_| Error::Closed)
    }

    /// Reads a few rows, without waiting for a commit.
    pub(crate) async fn read(
        &self,
        sql: &'static str,
        params: &[Param<'_>],
    ) -> Result<Vec<Row>, Error> {
        let mut reader = self.reader.lock().await;
        let slot = reader.as_mut().ok_or(Error::Closed)?;
        // The connection may have died since it was last used, so a failure on it says nothing.
        if let Some(connection) = slot
            && let Ok(rows) = connection.all(sql, params).await
        {
            return Ok(rows);
        }
        *slot = None;
        slot.insert(self.source.reader().await?).all(sql, params).await
    }

    /// Runs SQL on the writing connection, to inject damage and faults.
    #[cfg(test)]
    pub(crate) async fn tamper(&self, sql: &str) {
        let mut writer = self.writer().await.unwrap();
        writer.connection().await.unwrap().run(sqlx::AssertSqlSafe(sql)).await.unwrap();
    }

    /// The number that a query gives on the writing connection.
    #[cfg(test)]
    pub(crate) async fn peek(&self, sql: &'static str) -> i64 {
        let mut writer = self.writer().await.unwrap();
        writer.connection().await.unwrap().one(sql, &[]).await.unwrap().int(0).unwrap()
    }

    /// Keeps every writer waiting, as a stalled disk would.
    #[cfg(test)]
    pub(crate) async fn stall(&self) -> impl Sized {
        self.writer.lock().await
    }
}

impl OwnRuntime {
    fn start() -> Result<Self, Error> {
        let mut builder = Builder::new_multi_thread();
        let runtime = builder.worker_threads(1).thread_name("store").enable_all().build();
        let runtime = runtime.map_err(Error::System)?;
        Ok(Self { handle: runtime.handle().clone(), runtime: Some(runtime) })
    }
}

impl Drop for OwnRuntime {
    fn drop(&mut self) {
        // A plain drop waits for the threads, which tokio forbids in an async caller.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
