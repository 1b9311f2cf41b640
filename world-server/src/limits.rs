//! The bound on every queue, size and rate in the shell. `docs/limits.md` gives each overflow rule.

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

/// Bytes in one message to the play service.
pub(crate) const PLAY_MESSAGE_BYTES: usize = 128 * 1024;
/// Bytes in one message to the admin service.
pub(crate) const ADMIN_MESSAGE_BYTES: usize = 4 * 1024 * 1024;
/// Calls open at once on one connection.
pub(crate) const STREAMS_PER_CONNECTION: u32 = 1024;
/// Bytes in a password.
pub(crate) const PASSWORD_BYTES: usize = 1024;
/// Passwords that are hashed at once. Each takes 19 MiB and a core.
pub(crate) const HASHES_AT_ONCE: usize = 2;
/// Logins that wait for their turn to be hashed.
pub(crate) const HASHES_WAITING: usize = 1024;
/// Sessions that the server remembers.
pub(crate) const SESSIONS: usize = 100_000;
/// How long after its login a session can start calls.
pub(crate) const SESSION_LIFE: Duration = Duration::from_secs(24 * 60 * 60);
/// Actions and calls a second of one session, on average.
pub(crate) const CALLS_PER_S: NonZeroU32 = NonZeroU32::new(100).unwrap();
/// Actions and calls that one session may make at once.
pub(crate) const CALLS_IN_A_BURST: NonZeroU32 = NonZeroU32::new(500).unwrap();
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
