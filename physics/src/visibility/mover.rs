//! The state of an entry that has changed lately.

use glam::Vec3;

use super::edge_cache::EdgeCache;
use super::grid::{Layer, ObserverGrid, SphereGrid};
use super::path::{Change, Path};
use super::sphere::{NOWHERE, Sphere};

/// How far a mover may stray from where the grids have it, in metres. Most steps therefore leave
/// the grids alone, and a search for movers is this much wider.
pub(super) const LEASH: f32 = 8.0;

/// A mover rests after this many updates without a change, so that a short pause costs no refiling.
const UPDATES_BEFORE_REST: u8 = 16;

/// An entry that has changed within the last few updates.
#[derive(Clone, Debug)]
pub(super) struct Mover {
    pub(super) slot: u32,
    pub(super) key: u32,
    pub(super) sphere: Change<Sphere>,
    /// Where the grids have it.
    pub(super) filed_at: Vec3,
    pub(super) sight: Sight,
    pub(super) cache: EdgeCache,
    idle_updates: u8,
}

/// Whether an entry observes, and since when.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sight {
    Blind,
    /// Since the last update, at which it counts as having been outside everything.
    New,
    Established,
}

impl Sight {
    /// The path of the point of view, if any, of an entry that moved along `path`.
    #[inline]
    pub(super) fn view(self, path: Path) -> Option<Path> {
        match self {
            Self::Blind => None,
            Self::New => Some(Path { was: NOWHERE, now: path.now }),
            Self::Established => Some(path),
        }
    }
}

impl Mover {
    pub(super) fn new(slot: u32, key: u32, sphere: Change<Sphere>, sight: Sight) -> Self {
        let (filed_at, cache) = (sphere.now.centre, EdgeCache::default());
        Self { slot, key, sphere, filed_at, sight, cache, idle_updates: 0 }
    }

    /// Files it as it is now.
    pub(super) fn file(
        &mut self,
        layer: Layer,
        spheres: &mut SphereGrid,
        observers: &mut ObserverGrid,
    ) {
        self.filed_at = self.sphere.now.centre;
        spheres.file(self.slot, layer, self.key, self.sphere.now);
        if self.sight != Sight::Blind {
            observers.file(self.slot, layer, self.key, Sphere::point(self.filed_at));
        }
    }

    /// Makes the present the state that the next update compares with.
    #[inline]
    pub(super) fn end_update(&mut self) {
        self.idle_updates = if self.sphere.is_still() { self.idle_updates + 1 } else { 0 };
        self.sphere.was = self.sphere.now;
        if self.sight == Sight::New {
            self.sight = Sight::Established;
        }
    }

    pub(super) fn is_ready_to_rest(&self) -> bool {
        self.idle_updates >= UPDATES_BEFORE_REST
    }
}
