//! Numbers by which a renderer recognises what it has already uploaded.

use std::sync::atomic::{AtomicU64, Ordering};

/// A number that is never zero and never given again.
pub(crate) fn unique() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
