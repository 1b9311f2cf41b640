//! The bound on every queue, size and rate in the shell. `docs/limits.md` gives each overflow rule.

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

/// Bytes in one message to the play service.
pub(crate) const PLAY_MESSAGE_BYTES: usize = 128 * 1024;
/// Bytes in one message to the admin service.
pub(crate) const ADMIN_MESSAGE_BYTES: usize = 4 * 1024 * 1024;
/// Bytes in one message to the health or the reflection service.
pub(crate) const PUBLIC_MESSAGE_BYTES: usize = 4 * 1024;
/// Bytes that are read from a connection before it has logged in or shown a token.
pub(crate) const BYTES_BEFORE_LOGIN: usize = 256 * 1024;
/// Bytes in the headers of one call.
pub(crate) const HEADER_BYTES: u32 = 16 * 1024;
/// Bytes in the file of a certificate chain or a key.
pub(crate) const PEM_BYTES: u64 = 1024 * 1024;
/// Connections open at once, unless the operator says otherwise.
pub(crate) const CONNECTIONS: u32 = 16_384;
/// The same, from one address beyond loopback.
pub(crate) const CONNECTIONS_PER_ADDRESS: u32 = 2048;
/// Further connections from loopback, so that a full server can still be administered.
pub(crate) const SPARE_CONNECTIONS: u32 = 8;
/// Open files that are kept for the store, recordings and backups.
pub(crate) const OTHER_FILES: u32 = 128;
/// Seconds in which a connection must log in or show a token, unless the operator says otherwise.
pub(crate) const LOGIN_S: u64 = 30;
/// Calls open at once on one connection.
pub(crate) const STREAMS_PER_CONNECTION: u32 = 128;
/// Logins from one address beyond loopback: so many at once, and then one in each such time.
pub(crate) const LOGINS_PER_ADDRESS: (u32, Duration) = (2048, Duration::from_millis(100));
/// The same for its wrong passwords and new ones, each of which costs a hash.
pub(crate) const TRIES_PER_ADDRESS: (u32, Duration) = (60, Duration::from_secs(2));
/// The same for the wrong passwords of one account, from anywhere, and its changes of password.
pub(crate) const TRIES_PER_ACCOUNT: (u32, Duration) = (10, Duration::from_secs(10));
/// Addresses or accounts that each of those three remembers.
pub(crate) const THROTTLED_KEYS: usize = 65_536;
/// Bytes in the reason for a kick, a ban or a mute.
pub(crate) const REASON_BYTES: usize = 256;
/// Seconds that a ban or a mute with an end lasts.
pub(crate) const SANCTION_S: u64 = 100 * 366 * 24 * 60 * 60;
/// Accounts in one page of their list.
pub(crate) const ACCOUNTS_PER_PAGE: u32 = 1000;
/// Bytes in a password.
pub(crate) const PASSWORD_BYTES: usize = 1024;
/// Passwords that are hashed at once. Each takes 19 MiB and a core.
pub(crate) const HASHES_AT_ONCE: usize = 2;
/// Logins that wait for their turn to be hashed.
pub(crate) const HASHES_WAITING: usize = 1024;
/// Sessions that the server remembers.
pub(crate) const SESSIONS: usize = 100_000;
/// Sessions of one account that can start calls.
pub(crate) const SESSIONS_PER_ACCOUNT: usize = 32;
/// How long after its login a session can start calls.
pub(crate) const SESSION_LIFE: Duration = Duration::from_secs(24 * 60 * 60);
/// Actions and calls a second of one session, on average.
pub(crate) const CALLS_PER_S: NonZeroU32 = NonZeroU32::new(100).unwrap();
/// Actions and calls that one session may make at once.
pub(crate) const CALLS_IN_A_BURST: NonZeroU32 = NonZeroU32::new(500).unwrap();
/// Entities a second that `View` lists for one account.
pub(crate) const VIEWED_PER_S: u32 = 20_000;
/// Intents a second of one session, on average. Each input of a batch counts.
pub(crate) const INTENTS_PER_S: NonZeroU32 = NonZeroU32::new(1000).unwrap();
/// Intents of one session at once: more than a stalled network can have held back.
pub(crate) const INTENTS_IN_A_BURST: NonZeroU32 = NonZeroU32::new(8192).unwrap();
/// Intents in one `SendIntents`, and waiting to be read from such calls.
pub(crate) const INTENTS_PER_CALL: usize = 64;
/// Movement inputs that wait for their tick, per client, if they hold until the next.
pub(crate) const STEERS_WAITING: usize = 4;
/// The same for inputs that are for one step each.
pub(crate) const PACED_STEERS_WAITING: usize = 32;
/// Seconds that a character waits for a late input.
pub(crate) const INPUT_WAIT_S: f32 = 0.5;
/// Requests that wait for the tick thread.
pub(crate) const INBOX: usize = 16_384;
/// Inputs that one tick admits, movement aside.
pub(crate) const INPUTS_PER_TICK: usize = 4096;
/// Bytes a second for each client, unless the operator says otherwise.
pub(crate) const BUDGET_BYTES_PER_S: u32 = 256 * 1024;
/// The least budget. A client's own motion takes half of it.
pub(crate) const LEAST_BUDGET_BYTES_PER_S: u32 = 4096;
/// Bytes of frames that a client has not read, past which it gets no more until it has.
pub(crate) const UNREAD_BYTES: usize = 64 * 1024;
/// Seconds for which a client may stay past that.
pub(crate) const STALL_S: u32 = 30;
/// Replies that wait for a client to read.
pub(crate) const REPLIES_WAITING: usize = 4096;
/// Bytes of speech and sights that wait for one client.
pub(crate) const PERCEPTION_BYTES: usize = 256 * 1024;
/// Ticks that one `step` runs.
pub(crate) const STEP_TICKS: u64 = 1_000_000;
/// Entities in the answer to a spatial query, and in a domain that one query may search all of.
pub(crate) const QUERY_ENTITIES: usize = 100_000;
/// Metres along x and along z that a query covers in a domain with more than those.
pub(crate) const QUERY_SPAN_M: f32 = 512.0;
/// Tiles in one frame. A level one has few bytes, but its samples must still be read.
pub(crate) const TILES_PER_FRAME: usize = 64;
/// Bytes of a recording that wait for its disk.
pub(crate) const UNRECORDED_BYTES: usize = 256 * 1024 * 1024;
/// Threads that share a step, unless more are asked for.
pub(crate) const DEFAULT_THREADS: NonZeroUsize = NonZeroUsize::new(16).unwrap();
/// Backups that are taken at once.
pub(crate) const BACKUPS: usize = 2;
/// How long a backup waits for its caller to read the next piece. Its snapshot keeps old rows.
pub(crate) const BACKUP_UNREAD: Duration = Duration::from_secs(60);
/// Bytes of a model or a sound in one answer.
pub(crate) const ASSET_CHUNK_BYTES: usize = 256 << 10;
/// Entities that the tick thread looks at for one request, before it sees whether a tick is due.
pub(crate) const READ_AT_ONCE: usize = 2000;
/// Entities in one answer to a Find that has a limit.
pub(crate) const FOUND: u32 = 10_000;
/// Entities in one answer to Outline or ListChildren.
pub(crate) const OUTLINES: usize = 5000;
/// Entities in one page of a map.
pub(crate) const MAP_PAGE: usize = 10_000;
/// Changes that are remembered for maps. One that is further behind starts afresh.
pub(crate) const MAP_CHANGES: usize = 500_000;
/// Samples along a side of a relief.
pub(crate) const RELIEF_SIDE: u32 = 512;
/// Bytes of a name in a list.
pub(crate) const SHOWN_BYTES: usize = 256;
/// Ops and events that wait for a Tail.
pub(crate) const HAPPENINGS: usize = 4096;
/// The same for the errors and prints of scripts, which are kept even if nobody asks.
pub(crate) const REMARKS: usize = 500;
/// Those that reach the log in a second, of each of the two kinds.
pub(crate) const LOGGED_REMARKS_PER_S: u32 = 20;
/// Seconds of history.
pub(crate) const SAMPLES: usize = 600;
/// Bytes of one value in the audit log.
pub(crate) const AUDITED_BYTES: usize = 4096;
/// Entries in one page of the audit log.
pub(crate) const AUDIT_PAGE: usize = 1000;
/// Files and folders that `--watch` looks through.
pub(crate) const WATCHED_FILES: usize = 32_768;
