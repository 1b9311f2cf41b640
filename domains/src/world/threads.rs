//! The threads that share a step's work.

use std::num::NonZeroUsize;

use demesne_physics::visibility::Search;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::tree::PREFETCH_BATCH;
use crate::{Code, Error, World, limits};

/// With fewer items than this, waking the other threads costs more than they save.
const WORTH_SHARING: usize = 128;

/// With no pool, the caller's thread does all the work.
#[derive(Default)]
pub(crate) struct Threads(Option<ThreadPool>);

impl World {
    /// Shares the work of each step among `count` threads. It starts with one, the caller's. The
    /// count changes no result.
    pub fn set_threads(&mut self, count: NonZeroUsize) -> Result<(), Error> {
        if count.get() > limits::THREADS {
            return Err(Error::limit(format!("a count of {count}"), limits::THREADS, "threads"));
        }
        let pool = ThreadPoolBuilder::new().num_threads(count.get());
        let pool = (count.get() > 1).then(|| pool.thread_name(|at| format!("step-{at}")).build());
        let refused = |error| Error::new(Code::Limit, format!("cannot start threads: {error}"));
        self.threads = Threads(pool.transpose().map_err(refused)?);
        Ok(())
    }

    /// Does `work` on every item, on the world's threads, for an owner with much to do between steps.
    pub fn share_work<T: Send>(&self, items: &mut [T], work: impl Fn(&mut T) + Sync) {
        match self.threads.0.as_ref().filter(|_| items.len() >= WORTH_SHARING) {
            Some(pool) => pool.install(|| items.par_iter_mut().for_each(&work)),
            None => items.iter_mut().for_each(work),
        }
    }
}

impl Threads {
    /// Whether so many small items are spread over several threads.
    pub(crate) fn would_share(&self, items: usize) -> bool {
        self.0.is_some() && items >= WORTH_SHARING
    }

    /// Runs a broadphase's searches side by side, or leaves them to it.
    pub(crate) fn search(&self, searches: &mut [Search<'_>]) {
        // Each kind of pair has a search of its own, however few the movers.
        if let Some(pool) = self.0.as_ref().filter(|_| searches.len() > 2) {
            pool.install(|| searches.par_iter_mut().for_each(Search::run));
        }
    }

    /// Maps `items` a [`PREFETCH_BATCH`] at a time, and keeps their order.
    pub(crate) fn map_batches<'a, T: Sync, R: Send, I: Iterator<Item = R>>(
        &self,
        items: &'a [T],
        map: impl Fn(&'a [T]) -> I + Sync,
    ) -> Vec<R> {
        match self.0.as_ref().filter(|_| items.len() >= WORTH_SHARING) {
            Some(pool) => {
                pool.install(|| items.par_chunks(PREFETCH_BATCH).flat_map_iter(&map).collect())
            }
            None => {
                let mut results = Vec::with_capacity(items.len());
                items.chunks(PREFETCH_BATCH).for_each(|batch| results.extend(map(batch)));
                results
            }
        }
    }
}
