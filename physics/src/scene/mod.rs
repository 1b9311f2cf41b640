//! The collision index of one physical domain.

pub(crate) mod among_blocks;
mod grid;
mod level;
mod local_map;
mod markers;
mod nearby;
mod pages;
mod queries;
mod reshape;
mod riders;
mod water;

use std::ops::ControlFlow;
use std::sync::Arc;

use glam::{DVec3, Quat, Vec3, Vec3Swizzles};

use self::among_blocks::AmongBlocks;
use self::grid::{Grid, Item};
use self::level::Heights;
use self::local_map::LocalMap;
use self::markers::Marker;
pub use self::markers::{GhostHandle, TriggerHandle};
use self::nearby::Nearby;
use self::reshape::Modifiers;
use self::riders::Bases;
use self::water::Waters;
pub use self::water::{Water, WaterHandle};
use crate::{
    Aabb, Blocks, Ground, Impact, MoverSettings, MoverState, Posed, Shape, Stepped, WalkerBody,
    step_mover,
};

/// The ground, statics, walkers, ghosts, triggers and water of one physical domain.
///
/// A tick calls [`step_walker`](Self::step_walker) for every walker that is awake, and then
/// [`move_walker`](Self::move_walker) for each. Results depend on ids, which must be distinct, and
/// never on handles or on the order in which the scene was built.
///
/// A handle is valid until it is removed. Using it afterwards panics, or reaches whatever has
/// taken its place.
#[derive(Clone, Debug)]
pub struct Scene {
    ground: Ground,
    bounds: Aabb,
    statics: Grid<Static>,
    walkers: Grid<Walker>,
    // Most scenes are small and have none of these.
    ghosts: Option<Box<Grid<Marker>>>,
    triggers: Option<Box<Grid<Marker>>>,
    waters: Option<Box<Waters>>,
    modifiers: Option<Box<Modifiers>>,
    bases: Option<Box<Bases>>,
    blocks: Option<Arc<dyn Blocks>>,
}

/// A static in a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StaticHandle(u32);

/// A walker in a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WalkerHandle(u32);

#[derive(Clone, Debug)]
struct Static {
    id: u64,
    shape: Shape,
    pos: Vec3,
    orientation: Quat,
}

#[derive(Clone, Debug)]
struct Walker {
    id: u64,
    pos: Vec3,
    body: WalkerBody,
    solid: bool,
    map: LocalMap,
}

impl Scene {
    /// An empty scene, whose walkers keep their origins inside `bounds`. It allocates nothing.
    pub fn new(ground: Ground, bounds: Aabb) -> Self {
        Self {
            ground,
            bounds,
            statics: Grid::default(),
            walkers: Grid::default(),
            ghosts: None,
            triggers: None,
            waters: None,
            modifiers: None,
            bases: None,
            blocks: None,
        }
    }

    /// The ground, as its modifiers leave it.
    pub fn ground(&self) -> &Ground {
        &self.ground
    }

    /// The blocks that stand on the ground, if any do.
    pub fn blocks(&self) -> Option<&dyn Blocks> {
        self.blocks.as_deref()
    }

    /// Gives it blocks, which walkers and rigid bodies meet as they do the ground.
    pub fn set_blocks(&mut self, blocks: Option<Arc<dyn Blocks>>) {
        self.blocks = blocks;
    }

    /// Where a ray first meets the ground or a block.
    pub fn cast_at_ground(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<Impact> {
        let ground = self.ground.cast_ray(origin, direction, reach);
        let reach = ground.map_or(reach, |impact| impact.distance);
        self.blocks().and_then(|blocks| blocks.cast_ray(origin, direction, reach)).or(ground)
    }

    /// Whether what is at `point` must wait for blocks that are missing.
    pub fn awaits_blocks(&self, point: Vec3) -> bool {
        self.blocks().is_some_and(|blocks| !blocks.is_present_around(point))
    }

    /// The box that walkers keep their origins in.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// Adds a solid, which stays where it is put.
    pub fn insert_static(
        &mut self,
        id: u64,
        shape: Shape,
        pos: Vec3,
        orientation: Quat,
    ) -> StaticHandle {
        let bounds = shape.bounds_at(pos, orientation);
        let slot = self.statics.insert(bounds, Static { id, shape, pos, orientation });
        self.mark_maps(slot, &bounds);
        StaticHandle(slot)
    }

    /// Gives a static a new pose.
    pub fn move_static(&mut self, handle: StaticHandle, pos: Vec3, orientation: Quat) {
        let solid = self.statics.item_mut(handle.0);
        (solid.pos, solid.orientation) = (pos, orientation);
        let bounds = solid.shape.bounds_at(pos, orientation);
        if !LocalMap::already_shows(&self.statics.bounds(handle.0), &bounds) {
            self.mark_maps(handle.0, &bounds);
        }
        self.statics.relocate(handle.0, bounds);
    }

    /// The box around a static, as [`Shape::bounds_at`] gives it.
    pub fn static_bounds(&self, handle: StaticHandle) -> Aabb {
        self.statics.bounds(handle.0)
    }

    /// Removes a static.
    pub fn remove_static(&mut self, handle: StaticHandle) {
        self.statics.remove(handle.0);
    }

    /// Adds a walker with its origin at `pos`. Others meet the `body` and `solid` given here, so
    /// insert it anew when either changes.
    pub fn insert_walker(&mut self, id: u64, pos: Vec3, settings: &MoverSettings) -> WalkerHandle {
        let map = LocalMap::draw(&self.statics, pos);
        let walker = Walker { id, pos, body: settings.body, solid: settings.solid, map };
        WalkerHandle(self.walkers.insert(walker.bounds(), walker))
    }

    /// Puts a walker's origin at `pos`.
    pub fn move_walker(&mut self, handle: WalkerHandle, pos: Vec3) {
        let walker = self.walkers.item_mut(handle.0);
        walker.pos = pos;
        if !walker.map.surrounds(pos) {
            walker.map = LocalMap::draw(&self.statics, pos);
        }
        let bounds = walker.bounds();
        self.walkers.relocate(handle.0, bounds);
    }

    /// Removes a walker.
    pub fn remove_walker(&mut self, handle: WalkerHandle) {
        self.walkers.remove(handle.0);
    }

    /// Visits the ids of the walkers, solid or not, that are in `region` or near enough to rest on
    /// something that is, in ascending order.
    pub fn walkers_in(&self, region: Aabb, visit: impl FnMut(u64)) {
        let slots = self.walker_slots(&region);
        let mut ids: Vec<_> = slots.into_iter().map(|slot| self.walkers.item(slot).id).collect();
        ids.sort_unstable();
        ids.into_iter().for_each(visit);
    }

    /// Starts what a step from `pos` will read on its way from memory. In a large world all of that
    /// misses the cache, so call this for a batch of walkers before stepping them: the waits overlap.
    #[inline]
    #[doc(hidden)]
    pub fn prefetch(&self, handle: WalkerHandle, pos: Vec3) {
        if let Ground::Terrain(terrain) = &self.ground {
            terrain.prefetch(pos.x, pos.z);
        }
        self.walkers.prefetch(pos.xz());
        std::hint::black_box(self.walkers.item(handle.0).map);
    }

    /// [`step_mover`] for one walker of this scene. Others see the result only after
    /// [`move_walker`](Self::move_walker). One that is at blocks which are missing rests as it is.
    pub fn step_walker(
        &self,
        handle: WalkerHandle,
        state: &MoverState,
        settings: &MoverSettings,
        propel: Vec3,
        dt: f32,
    ) -> Stepped {
        let nearby = Nearby::gather(self, handle, state, settings, dt);
        let Some(blocks) = self.blocks() else {
            return step_mover(state, settings, propel, dt, &nearby);
        };
        match AmongBlocks::gather(nearby, blocks, state, settings, dt) {
            Some(world) => step_mover(state, settings, propel, dt, &world),
            None => Stepped { state: *state, at_rest: true },
        }
    }

    fn mark_maps(&mut self, solid: u32, bounds: &Aabb) {
        for slot in self.walker_slots(&LocalMap::owners(bounds)) {
            self.walkers.item_mut(slot).map.mark(solid, bounds);
        }
    }

    fn walker_slots(&self, region: &Aabb) -> Vec<u32> {
        let mut slots = Vec::new();
        let _ = self.walkers.visit(region, None, usize::MAX, |slot| {
            slots.push(slot);
            ControlFlow::Continue(())
        });
        slots
    }
}

impl Walker {
    #[inline]
    fn bounds(&self) -> Aabb {
        self.body.at(self.pos).swept_bounds(DVec3::ZERO)
    }
}

impl Static {
    fn posed(&self) -> Posed<'_> {
        Posed { shape: Some(&self.shape), pos: self.pos, orientation: self.orientation }
    }
}

impl Item for Static {}

impl Item for Walker {
    /// A step sees only the first few walkers of a pile, so history must not decide which they are.
    /// Highest id first puts a new walker at the head of its cell.
    fn follows(&self, other: &Self) -> bool {
        self.id < other.id
    }

    /// In whole metres, which few steps change.
    #[inline]
    fn heights(bounds: &Aabb) -> Heights {
        // A sum with 1.5 x 2^23 has no bits left for a fraction.
        let nearest = |y: f32| (y + 12_582_912.0) - 12_582_912.0;
        Heights { low: nearest(bounds.min.y) - 1.0, high: nearest(bounds.max.y) + 1.0 }
    }
}
