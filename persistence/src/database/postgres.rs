//! What is particular to PostgreSQL.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use sqlx::ConnectOptions;
use sqlx::postgres::{PgConnectOptions, PgListener, PgPoolOptions};
use tokio::runtime::Handle;
use tokio::sync::Mutex;

use super::connection::Deadline;
use super::save::SavedRow;
use super::source::Kin;
use super::{Connection, Param, Row, Source, Tenure};
use crate::{Error, Limits, Signal};

const CHANNEL: &str = "demesne";
const LISTEN_RETRY: Duration = Duration::from_millis(500);
/// The number is "accounts" in ASCII.
pub(super) const BEGIN_IN_TURN: &str =
    "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(7017561931702039667)";

/// The advisory lock that a database's one server has, or that the servers of its zones share.
const SERVER_LOCK: i64 = i64::from_be_bytes(*b"demesne\0");
const LOCK_POLL: Duration = Duration::from_millis(50);

/// Whatever the server, the database or the role says:
/// - a commit waits for the disk (and for standbys, if it is set to);
/// - the session of a machine that has died ends within half a minute, and frees its lock;
/// - no timeout cuts short a load, a backup or a quiet writer, since we keep our own;
/// - every query goes by the primary key, even if it was planned while its table was empty.
///
/// The join skips the settings that a release of PostgreSQL does not have.
const SET_UP: &str = "
    SELECT set_config(name, wanted, false) FROM pg_settings JOIN (VALUES
        ('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on')),
        ('tcp_keepalives_idle', '10'), ('tcp_keepalives_interval', '5'),
        ('tcp_keepalives_count', '3'),
        ('statement_timeout', '0'), ('transaction_timeout', '0'), ('idle_session_timeout', '0'),
        ('idle_in_transaction_session_timeout', '0'), ('client_min_messages', 'error'),
        ('enable_seqscan', 'off'), ('enable_bitmapscan', 'off'), ('jit', 'off')
    ) AS ours (name, wanted) USING (name)";

const REACH: &str = "check that PostgreSQL runs at that address, and the network to it";

/// Frees the space of folded entries as the journal turns over. Autovacuum comes once a minute at
/// best, so the table would otherwise level off only at a minute's worth of commits, or never.
#[derive(Default)]
pub(super) struct Vacuum {
    running: Arc<Mutex<()>>,
}

impl Vacuum {
    /// On a connection of its own, so that no commit waits for it.
    pub(super) fn start(&self, source: &Source, runtime: &Handle) {
        let Ok(turn) = self.running.clone().try_lock_owned() else { return };
        let source = source.clone();
        runtime.spawn(async move {
            let vacuum = async {
                let mut connection = source.reader().await?;
                connection.run("VACUUM (SKIP_LOCKED) journal").await?;
                connection.close().await;
                Ok::<_, Error>(())
            };
            if let Err(error) = vacuum.await {
                tracing::debug!(%error, "the journal is left to autovacuum");
            }
            drop(turn);
        });
    }
}

pub(super) async fn connect(
    options: &PgConnectOptions,
    name: &str,
    limits: Limits,
) -> Result<Connection, Error> {
    let options = options.clone().application_name(name).disable_statement_logging();
    let mut deadline = Deadline::of(limits.timeout);
    let mut connection = Connection::Postgres(deadline.meet(options.connect()).await?, deadline);
    connection.run(SET_UP).await?;
    Ok(connection)
}

/// Returns the connection, and whether it got the lock.
///
/// The lock is on the session that writes. So once a session has it, every commit of the one before
/// has either happened or never will.
pub(super) async fn writer(
    options: &PgConnectOptions,
    source: &Source,
    token: i64,
    tenure: &Tenure,
) -> Result<(Connection, bool), Error> {
    let (name, lock) = match tenure {
        Tenure::Sole => ("demesne writer".to_owned(), "SELECT pg_try_advisory_lock($1)"),
        _ => (source.kin.name(), "SELECT pg_try_advisory_lock_shared($1)"),
    };
    let (name, limits) = (format!("{name} {token:016x}"), source.limits);
    let mut connection = connect(options, &name, limits).await?;
    if *tenure != Tenure::Sole {
        // A server that freezes in a transaction must not hold up the others.
        connection.run("SET idle_in_transaction_session_timeout = 3000").await?;
    }
    // Keepalives are not sent while a reply is unacknowledged.
    connection.run("SET tcp_user_timeout = 25000").await?;
    // PostgreSQL may not know that this store's last session is dead, and keep its lock for it.
    let end_ours = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                    WHERE application_name = $1 AND pid <> pg_backend_pid()";
    connection.all(end_ours, &[Param::Text(&name)]).await?;

    let deadline = Instant::now() + limits.lock_patience;
    loop {
        let is_locked = connection.one(lock, &[Param::Int(SERVER_LOCK)]).await?.get(0)?;
        if is_locked || Instant::now() >= deadline {
            return Ok((connection, is_locked));
        }
        tokio::time::sleep(LOCK_POLL).await;
    }
}

/// Each signal names its server, which has told itself.
pub(super) async fn notify(
    connection: &mut Connection,
    signals: &BTreeSet<Signal>,
    kin: &Kin,
) -> Result<(), Error> {
    for signal in signals {
        let text = format!("{} {}", kin.server, signal.spell());
        connection
            .execute("SELECT pg_notify($1, $2)", &[Param::Text(CHANNEL), Param::Text(&text)])
            .await?;
    }
    Ok(())
}

/// Passes on the signals of other servers, for ever.
pub(super) async fn listen(options: PgConnectOptions, kin: Arc<Kin>) {
    let options = options.application_name(&kin.name()).disable_statement_logging();
    let pool = PgPoolOptions::new().max_connections(1).connect_lazy_with(options);
    loop {
        if let Ok(mut listener) = PgListener::connect_with(&pool).await
            && listener.listen(CHANNEL).await.is_ok()
        {
            while let Ok(news) = listener.recv().await {
                let theirs =
                    news.payload().split_once(' ').filter(|it| it.0.parse() != Ok(kin.server));
                theirs
                    .and_then(|it| Signal::read(it.1))
                    .into_iter()
                    .for_each(|it| _ = kin.signals.send(it));
            }
        }
        tokio::time::sleep(LISTEN_RETRY).await;
    }
}

/// What a session cannot set for itself.
pub(super) async fn check_settings(connection: &mut Connection) -> Result<(), Error> {
    let select = "SELECT current_setting('server_encoding'), current_setting('fsync')";
    let row = connection.one(select, &[]).await?;
    let encoding: &str = row.get(0)?;
    if !["UTF8", "SQL_ASCII"].contains(&encoding) {
        return Err(Error::Database {
            cause: format!("its encoding is {encoding}, which cannot hold every player's name"),
            remedy: "make one with `createdb --encoding UTF8 --template template0`",
        });
    }
    if row.get::<&str>(1)? == "off" {
        tracing::warn!("PostgreSQL runs with fsync off: a power cut can lose or damage the world");
    }
    Ok(())
}

/// The checksum of each of these rows that the save has.
pub(super) async fn saved_checksums(
    connection: &mut Connection,
    zone: i64,
    keys: &[&[u8]],
) -> Result<Vec<Row>, Error> {
    // A subquery for each key is always one probe. A join or ANY may be planned as a scan.
    let select = "SELECT checksum FROM unnest($2) AS wanted (key), LATERAL
                  (SELECT checksum FROM save WHERE zone = $1 AND key = wanted.key LIMIT 1) AS found";
    connection.all(select, &[Param::Int(zone), Param::BytesArray(keys)]).await
}

pub(super) async fn change_save(
    connection: &mut Connection,
    zone: i64,
    written: &[SavedRow<'_>],
    removed: &[&[u8]],
) -> Result<(), Error> {
    if !written.is_empty() {
        let keys: Vec<_> = written.iter().map(|row| row.key).collect();
        let checksums: Vec<_> = written.iter().map(|row| row.checksum).collect();
        let values: Vec<_> = written.iter().map(|row| row.value).collect();
        let upsert = "INSERT INTO save (zone, key, checksum, value)
                      SELECT $1, * FROM unnest($2, $3, $4) ON CONFLICT (zone, key)
                      DO UPDATE SET checksum = excluded.checksum, value = excluded.value";
        let params = [
            Param::Int(zone),
            Param::BytesArray(&keys),
            Param::IntArray(&checksums),
            Param::BytesArray(&values),
        ];
        connection.execute(upsert, &params).await?;
    }
    if !removed.is_empty() {
        let delete = "DELETE FROM save WHERE ctid = ANY (ARRAY (
                          SELECT (SELECT ctid FROM save WHERE zone = $1 AND key = wanted.key)
                          FROM unnest($2) AS wanted (key)))";
        connection.execute(delete, &[Param::Int(zone), Param::BytesArray(removed)]).await?;
    }
    Ok(())
}

pub(super) fn silent_for(timeout: Duration) -> Error {
    Error::Database { cause: format!("no answer in {timeout:?}"), remedy: REACH }
}

/// The codes are those of "PostgreSQL Error Codes", an appendix of its manual.
pub(super) fn error(error: sqlx::Error) -> Error {
    let Some(database) = error.as_database_error() else {
        let (cause, remedy) = match error {
            sqlx::Error::Io(cause) if cause.kind() == std::io::ErrorKind::UnexpectedEof => {
                ("the connection was closed".to_owned(), REACH)
            }
            sqlx::Error::Io(cause) if cause.kind() != std::io::ErrorKind::InvalidData => {
                (cause.to_string(), REACH)
            }
            sqlx::Error::Io(_) | sqlx::Error::Tls(_) => {
                (error.to_string(), "check sslmode and the certificates")
            }
            other => (other.to_string(), REACH),
        };
        return Error::Database { cause, remedy };
    };
    let cause = database.message().to_owned();
    let remedy = match database.code().unwrap_or_default().as_bytes() {
        b"XX001" | b"XX002" => return Error::Damaged(cause),
        b"3D000" => "create it first, as with `createdb NAME`",
        [b'2', b'8', ..] => "check the user and the password, and PostgreSQL's pg_hba.conf",
        b"42501" | b"3F000" => "make this user the owner of the database",
        b"25006" => "connect to the primary, not to a standby or a read-only database",
        b"53100" => "free space on PostgreSQL's disk",
        b"53300" => "raise PostgreSQL's max_connections",
        [b'5', b'7', b'P', ..] => "wait for PostgreSQL to start again",
        _ => "look in PostgreSQL's log",
    };
    Error::Database { cause, remedy }
}
