//! Progress bars for long work on the store.

use std::time::{Duration, Instant};

use demesne_persistence::Progress;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// Work that is over sooner than this shows no bar.
const QUICK: Duration = Duration::from_millis(300);

/// Drawn on stderr if that is a terminal, and cleared when the last clone is dropped.
#[derive(Clone)]
pub(crate) struct Bar {
    bar: ProgressBar,
    /// `None` once it shows.
    shows_at: Option<Instant>,
}

impl Bar {
    pub(crate) fn new(work: &'static str) -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {elapsed}");
        let bar = ProgressBar::hidden()
            .with_style(style.expect("the template is sound"))
            .with_message(work)
            .with_finish(ProgressFinish::AndClear);
        Self { bar, shows_at: Some(Instant::now() + QUICK) }
    }

    pub(crate) fn set(&mut self, done: u64, total: u64) {
        self.bar.set_length(total.max(1));
        self.bar.set_position(done);
        if self.shows_at.take_if(|at| *at <= Instant::now()).is_some() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.bar.enable_steady_tick(QUICK);
        }
    }

    /// Goes on to other work, with the clock still running.
    pub(crate) fn rename(&self, work: impl Into<std::borrow::Cow<'static, str>>) {
        self.bar.set_message(work);
    }

    pub(crate) fn reporter(&self) -> impl FnMut(Progress) + use<> {
        let mut bar = self.clone();
        move |progress| bar.set(progress.done, progress.total)
    }
}
