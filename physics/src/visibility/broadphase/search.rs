//! The part of an update that threads can share.

use std::ops::Range;

use super::Crossing;
use crate::visibility::grid::SphereGrid;
use crate::visibility::mover::Mover;
use crate::visibility::sweep::Sweep;

/// How many movers one search covers. It is fixed, so the order of crossings is too.
const MOVERS_PER_SEARCH: usize = 128;

/// How many observers' caches are fetched from memory together.
const CACHES_PER_FETCH: usize = 16;

/// One piece of [`Broadphase::update_sharing`](super::Broadphase::update_sharing). The pieces do
/// not depend on each other.
#[derive(Debug)]
pub struct Search<'a> {
    /// `None` once it has run.
    scope: Option<Scope<'a>>,
    found: Vec<Crossing>,
}

#[derive(Debug)]
enum Scope<'a> {
    /// These of the sweep's observers, against all its targets.
    Moving(&'a Sweep, Range<usize>),
    /// These observers, against the resting targets.
    Resting(&'a mut [Mover], &'a SphereGrid),
}

impl<'a> Search<'a> {
    /// Every pair whose observer is a mover.
    pub(super) fn all(
        sweep: &'a Sweep,
        movers: &'a mut [Mover],
        grid: &'a SphereGrid,
    ) -> Vec<Self> {
        let starts = (0..sweep.len()).step_by(MOVERS_PER_SEARCH);
        let moving = starts.map(|start| Scope::Moving(sweep, start..start + MOVERS_PER_SEARCH));
        let resting = movers.chunks_mut(MOVERS_PER_SEARCH).map(|some| Scope::Resting(some, grid));
        moving.chain(resting).map(|scope| Self { scope: Some(scope), found: Vec::new() }).collect()
    }

    /// Does the work, unless it is done.
    pub fn run(&mut self) {
        if let Some(scope) = self.scope.take() {
            scope.search(&mut self.found);
        }
    }

    pub(super) fn finish(mut self, crossings: &mut Vec<Crossing>) {
        match self.scope {
            Some(scope) => scope.search(crossings),
            None => crossings.append(&mut self.found),
        }
    }
}

impl Scope<'_> {
    fn search(self, crossings: &mut Vec<Crossing>) {
        match self {
            Self::Moving(sweep, observers) => {
                sweep.find_crossings(observers, |observer, target| {
                    crossings.push(Crossing { observer, target });
                })
            }
            Self::Resting(movers, grid) => follow_caches(movers, grid, crossings),
        }
    }
}

fn follow_caches(movers: &mut [Mover], grid: &SphereGrid, crossings: &mut Vec<Crossing>) {
    for batch in movers.chunks_mut(CACHES_PER_FETCH) {
        for mover in &*batch {
            mover.cache.prefetch(mover.sphere.now.centre);
        }
        for Mover { key, sphere, sight, cache, .. } in batch {
            if let Some(path) = sight.view(sphere.path())
                && !path.is_still()
            {
                let report = |target| crossings.push(Crossing { observer: *key, target });
                cache.follow(*key, path, grid, report);
            }
        }
    }
}
