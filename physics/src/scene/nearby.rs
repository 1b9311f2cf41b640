//! A scene as one walker sees it for one step.

use std::ops::ControlFlow;

use glam::{DVec3, Quat, Vec3};
use smallvec::SmallVec;

use super::{Scene, Static, WalkerHandle};
use crate::shape::{Geometry, NearPart};
use crate::{Aabb, Collision, Contact, Cylinder, Ground, Hit, MoverSettings, MoverState};

/// The most walkers of one cell that a step looks at, which bounds the work beside a pile. Fifty
/// people fill a cell.
const MAX_WALKERS_PER_CELL: usize = 256;

type Slots = SmallVec<[u32; 8]>;

type Solids<'a> = SmallVec<[Solid<'a>; 6]>;

/// A level is a few compounds of many brushes, of which a step meets two or three, over and over.
enum Solid<'a> {
    Whole(u32),
    Part(NearPart<'a>),
}

/// The statics that a step is likely to meet, found with one search of the index.
pub(super) struct Nearby<'a> {
    scene: &'a Scene,
    walker: WalkerHandle,
    region: Aabb,
    /// Those that meet `region`, in order of id.
    statics: Solids<'a>,
}

impl<'a> Nearby<'a> {
    #[inline]
    pub(super) fn gather(
        scene: &'a Scene,
        walker: WalkerHandle,
        state: &MoverState,
        settings: &MoverSettings,
        dt: f32,
    ) -> Self {
        // Only a guess: a query that leaves the region searches the index again.
        let across = settings.speed_ground * dt + 0.02;
        let vertical = settings.step_height + 2.0 * across + state.velocity.y.abs() * dt;
        let margin = Vec3::new(across, vertical, across);
        let body = settings.body.at(state.pos).swept_bounds(DVec3::ZERO);
        let region = Aabb::new(body.min - margin, body.max + margin);
        let statics = search(scene, walker, &region);
        Self { scene, walker, region, statics }
    }

    #[inline]
    fn is_empty(&self, region: &Aabb) -> bool {
        self.statics.is_empty() && self.region.encloses(region)
    }

    /// Folds over the statics that meet `region`, in order of id.
    #[inline(never)]
    fn fold_statics<T>(
        &self,
        region: &Aabb,
        whole: impl Fn(&Static) -> Option<T>,
        part: impl Fn(&NearPart<'_>) -> Option<T>,
        first_of: impl Fn(Option<T>, Option<T>) -> Option<T>,
    ) -> Option<T> {
        let searched;
        let solids = if self.region.encloses(region) {
            &self.statics
        } else {
            searched = search(self.scene, self.walker, region);
            &searched
        };
        let statics = &self.scene.statics;
        let ask = |solid: &Solid<'_>| match solid {
            Solid::Whole(slot) if statics.bounds(*slot).intersects(region) => {
                whole(statics.item(*slot))
            }
            Solid::Part(near) if near.meets(region) => part(near),
            _ => None,
        };
        solids.iter().map(ask).fold(None, first_of)
    }
}

impl Collision for Nearby<'_> {
    #[inline]
    fn sweep(&self, body: &Cylinder, motion: DVec3) -> Option<Hit> {
        let region = body.swept_bounds(motion);
        if self.is_empty(&region) {
            return None;
        }
        let whole = |it: &Static| it.shape.sweep(it.pos, it.orientation, body, motion);
        self.fold_statics(&region, whole, |part| part.sweep(body, motion), Hit::earlier)
    }

    #[inline]
    fn contact(&self, body: &Cylinder) -> Option<Contact> {
        let region = body.swept_bounds(DVec3::ZERO);
        if self.is_empty(&region) {
            return None;
        }
        let whole = |it: &Static| it.shape.contact(it.pos, it.orientation, body);
        self.fold_statics(&region, whole, |part| part.contact(body), Contact::closer)
    }

    #[inline]
    fn ground(&self) -> Option<&Ground> {
        Some(&self.scene.ground)
    }

    #[inline]
    fn water_surface(&self, point: Vec3) -> Option<f32> {
        // Asked here, a dry scene costs a step no call.
        self.scene.waters.as_ref()?;
        self.scene.water_at(point).map(|water| water.surface)
    }

    #[inline]
    fn bounds(&self) -> Aabb {
        self.scene.bounds
    }

    #[inline(always)]
    fn visit_walkers(&self, region: Aabb, mut visit: impl FnMut(&Cylinder) -> ControlFlow<()>) {
        let walkers = &self.scene.walkers;
        let _ = walkers.visit(&region, Some(self.walker.0), MAX_WALKERS_PER_CELL, |slot| {
            let other = walkers.item(slot);
            if !other.solid {
                return ControlFlow::Continue(());
            }
            visit(&other.body.at(other.pos))
        });
    }

    fn walker_id(&self) -> u64 {
        self.scene.walkers.item(self.walker.0).id
    }
}

/// Most steps meet nothing, and the walker's own map says so without a call.
#[inline]
fn search<'a>(scene: &'a Scene, walker: WalkerHandle, region: &Aabb) -> Solids<'a> {
    match scene.walkers.item(walker.0).map.candidates(region) {
        Some([]) => Solids::new(),
        candidates => search_among(scene, walker, region, candidates),
    }
}

/// With no `candidates`, it searches the index.
fn search_among<'a>(
    scene: &'a Scene,
    walker: WalkerHandle,
    region: &Aabb,
    candidates: Option<&[u32]>,
) -> Solids<'a> {
    let mut slots = Slots::new();
    if let Some(candidates) = candidates {
        slots.extend(candidates.iter().copied().filter(|&it| scene.statics.meets(it, region)));
    } else {
        let _ = scene.statics.visit(region, None, usize::MAX, |slot| {
            slots.push(slot);
            ControlFlow::Continue(())
        });
    }
    if scene.bases.is_some() {
        let walker = Some(scene.walkers.item(walker.0).id);
        slots.retain(|slot| scene.carrier(scene.statics.item(*slot).id) != walker);
    }
    slots.sort_unstable_by_key(|&slot| scene.statics.item(slot).id);
    let mut solids = Solids::new();
    for slot in slots {
        let Static { shape, pos, orientation, .. } = scene.statics.item(slot);
        match shape.geometry() {
            Geometry::Compound(compound) if *orientation == Quat::IDENTITY => {
                compound.parts_in(*pos, region, |part| solids.push(Solid::Part(part)));
            }
            _ => solids.push(Solid::Whole(slot)),
        }
    }
    solids
}
