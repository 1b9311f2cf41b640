//! The bounds of a store. `docs/limits.md` gives each overflow rule.

use std::time::Duration;

/// Tests shrink them.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// How long motion and the clock may wait for a commit.
    pub(crate) motion_delay: Duration,
    /// The size of unwritten changes past which there is trouble.
    pub(crate) backlog_bytes: usize,
    /// The age of unwritten changes past which there is trouble.
    pub(crate) lag: Duration,
    /// The size of unwritten changes past which a failing write is not tried again.
    pub(crate) hopeless_bytes: usize,
    /// How long a close goes on retrying a commit that fails.
    pub(crate) close_patience: Duration,
    /// The size of journal that starts a round of folding.
    pub(crate) fold_bytes: usize,
    /// The most rows that one step of folding writes.
    pub(crate) fold_step_rows: usize,
    /// How long PostgreSQL may take over a connection, a statement or the next row.
    pub(crate) timeout: Duration,
    /// How long to wait for PostgreSQL to end the session of a server that has just died.
    pub(crate) lock_patience: Duration,
    /// How often an idle journal asks whether the database is still there.
    pub(crate) check_gap: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            motion_delay: Duration::from_millis(250),
            backlog_bytes: 64 << 20,
            lag: Duration::from_secs(10),
            hopeless_bytes: 256 << 20,
            close_patience: Duration::from_secs(5),
            fold_bytes: 8 << 20,
            fold_step_rows: 1000,
            timeout: Duration::from_secs(20),
            lock_patience: Duration::from_secs(5),
            check_gap: Duration::from_secs(1),
        }
    }
}
