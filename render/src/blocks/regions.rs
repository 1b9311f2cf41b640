//! Columns of chunks that are drawn together, and the budget under which they are rebuilt.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use glam::{DVec3, IVec2, IVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::{CHUNK, ChunkMesh};
use crate::{Bounds, id};

/// A changed region waits this many frames for its other chunks, so that it is rebuilt once and an
/// edit on a border leaves no gap.
const PATIENCE: u8 = 4;
/// Making a region's buffer costs about as much as copying this many faces into it.
const OVERHEAD_FACES: f32 = 1000.0;
/// The seconds a face is taken to cost until a renderer has measured it.
const FIRST_RATE: f32 = 50e-9;

/// A region as it is drawn. It never changes: a rebuilt one has another id.
#[derive(Debug)]
pub(crate) struct Region {
    pub(crate) id: u64,
    pub(crate) chunks: Vec<Arc<ChunkMesh>>,
    pub(crate) faces: usize,
    corners: [DVec3; 2],
}

pub(crate) struct Regions {
    pub(crate) built: FxHashMap<IVec2, Region>,
    /// The newest mesh of each chunk that has faces, by region.
    members: FxHashMap<IVec2, Vec<(IVec3, Arc<ChunkMesh>)>>,
    /// With the frames for which each has waited.
    pub(super) pending: FxHashMap<IVec2, u8>,
    pub(super) rebuilds: u64,
    side: i32,
    rate: Mutex<f32>,
}

impl Region {
    pub(crate) fn bounds_about(&self, eye: DVec3) -> Bounds {
        let [min, max] = self.corners.map(|corner| (corner - eye).as_vec3());
        Bounds { min, max }
    }
}

impl Regions {
    pub(super) fn new(side: u8) -> Self {
        let (built, members, pending) = Default::default();
        let (side, rate) = (side.clamp(1, 8).into(), FIRST_RATE.into());
        Self { built, members, pending, rebuilds: 0, side, rate }
    }

    pub(super) fn key(&self, chunk: IVec3) -> IVec2 {
        chunk.xz().div_euclid(IVec2::splat(self.side))
    }

    pub(super) fn set(&mut self, chunk: IVec3, mesh: ChunkMesh) {
        let key = self.key(chunk);
        let members = self.members.entry(key).or_default();
        let old = members.iter().position(|it| it.0 == chunk);
        let is_same = match old.map(|at| &members[at].1) {
            Some(old) => old.places == mesh.places && old.shades == mesh.shades,
            None => mesh.faces() == 0,
        };
        if !is_same {
            members.retain(|it| it.0 != chunk);
            members.extend((mesh.faces() > 0).then(|| (chunk, Arc::new(mesh))));
            self.pending.entry(key).or_default();
        }
        if members.is_empty() {
            self.members.remove(&key);
        }
    }

    pub(super) fn rebuild(
        &mut self,
        eye: DVec3,
        budget: Duration,
        is_awaited: impl Fn(IVec2) -> bool,
    ) {
        let mut ready = Vec::new();
        self.pending.retain(|key, waited| {
            if !self.members.contains_key(key) && !is_awaited(*key) {
                self.built.remove(key);
                return false;
            }
            *waited = waited.saturating_add(1);
            ready.extend((*waited > PATIENCE || !is_awaited(*key)).then_some(*key));
            true
        });
        let metres = f64::from(self.side) * CHUNK as f64;
        let distance = |key: &IVec2| ((key.as_dvec2() + 0.5) * metres).distance_squared(eye.xz());
        ready.sort_unstable_by_key(|key| (distance(key).to_bits(), key.to_array()));

        let rate = *self.rate.get_mut().unwrap_or_else(PoisonError::into_inner);
        let mut left = budget.as_secs_f32();
        for (place, key) in ready.into_iter().enumerate() {
            let members = self.members.get(&key).map_or(&[][..], Vec::as_slice);
            let faces = members.iter().map(|it| it.1.faces()).sum();
            left -= (faces as f32 + OVERHEAD_FACES) * rate;
            if left < 0.0 && place > 0 {
                break;
            }
            let places = || members.iter().map(|it| it.0.as_dvec3() * CHUNK as f64);
            match places().reduce(DVec3::min).zip(places().reduce(DVec3::max)) {
                Some((min, max)) => {
                    let chunks = members.iter().map(|it| it.1.clone()).collect();
                    let corners = [min, max + CHUNK as f64];
                    self.built.insert(key, Region { id: id::unique(), chunks, faces, corners });
                    self.rebuilds += 1;
                }
                None => _ = self.built.remove(&key),
            }
            self.pending.remove(&key);
        }
    }

    /// Takes in how long a renderer took over a region.
    pub(crate) fn observe(&self, faces: usize, took: Duration) {
        let mut rate = self.rate.lock().unwrap_or_else(PoisonError::into_inner);
        // One stall, as when the thread is put aside, says little about the next.
        let measured = (took.as_secs_f32() / (faces as f32 + OVERHEAD_FACES)).min(*rate * 8.0);
        *rate += (measured.max(1e-10) - *rate) * 0.1;
    }
}
