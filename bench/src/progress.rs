//! Progress on stderr. Nothing here starts a thread, which would compete with the timed one.

use indicatif::{ProgressBar, ProgressFinish, ProgressIterator};

/// Announces a stage of a benchmark.
pub(crate) fn stage(what: &str) {
    eprintln!("{what}...");
}

/// Announces a stage, and counts its ticks from 0, with a bar if stderr is a terminal.
pub(crate) fn ticks(what: &str, count: u32) -> impl Iterator<Item = u32> + use<> {
    stage(what);
    (0..count).progress_with(ProgressBar::new(count.into()).with_finish(ProgressFinish::AndClear))
}
