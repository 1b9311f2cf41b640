//! A scene that has blocks, as one walker sees it for one step.

use std::ops::ControlFlow;

use glam::{DVec3, IVec3, Vec3};
use smallvec::SmallVec;

use super::nearby::Nearby;
use crate::blocks::{cell_at, cube};
use crate::shape::{contact_box, sweep_box};
use crate::{Aabb, Blocks, Collision, Contact, Cylinder, Ground, Hit, MoverSettings, MoverState};

pub(super) struct AmongBlocks<'a> {
    rest: Nearby<'a>,
    blocks: &'a dyn Blocks,
    low: IVec3,
    high: IVec3,
    /// The solid cells from `low` to `high`.
    solids: SmallVec<[IVec3; 32]>,
}

impl<'a> AmongBlocks<'a> {
    /// `None` if the step may come to blocks that are missing.
    pub(super) fn gather(
        rest: Nearby<'a>,
        blocks: &'a dyn Blocks,
        state: &MoverState,
        settings: &MoverSettings,
        dt: f32,
    ) -> Option<Self> {
        let speed = settings.speed_ground.max(settings.speed_water).max(settings.speed_flight);
        let across = (speed * dt + 0.02).clamp(0.0, 4.0);
        let vertical = settings.step_height + 2.0 * across + state.velocity.y.abs() * dt;
        let margin = Vec3::new(across, vertical.clamp(0.0, 4.0), across);
        let body = settings.body.at(state.pos).swept_bounds(DVec3::ZERO);
        let (low, high) = cells_of(&Aabb::new(body.min - margin, body.max + margin));
        let mut solids = SmallVec::new();
        let is_whole = blocks.visit_solids(low, high, &mut |cell| solids.push(cell));
        is_whole.then_some(Self { rest, blocks, low, high, solids })
    }

    fn visit(&self, region: &Aabb, mut visit: impl FnMut(Aabb)) {
        let (low, high) = cells_of(region);
        if (self.low.cmple(low) & high.cmple(self.high)).all() {
            let met = self.solids.iter().filter(|it| (low.cmple(**it) & it.cmple(high)).all());
            met.for_each(|&cell| visit(cube(cell)));
        } else {
            self.blocks.visit_solids(low, high, &mut |cell| visit(cube(cell)));
        }
    }
}

/// The least and the greatest cell of a region. One that is wider than any walker's step is cut to
/// its middle, which bounds the work.
#[inline]
pub(crate) fn cells_of(region: &Aabb) -> (IVec3, IVec3) {
    const WIDEST: IVec3 = IVec3::new(32, 512, 32);
    let (low, high) = (cell_at(region.min), cell_at(region.max));
    let excess = (high - low - WIDEST).max(IVec3::ZERO) / 2;
    (low + excess, high - excess)
}

impl Collision for AmongBlocks<'_> {
    fn sweep(&self, body: &Cylinder, motion: DVec3) -> Option<Hit> {
        let mut first = self.rest.sweep(body, motion);
        self.visit(&body.swept_bounds(motion), |cube| {
            first = Hit::earlier(first, sweep_box(cube, body, motion));
        });
        first
    }

    fn contact(&self, body: &Cylinder) -> Option<Contact> {
        let mut closest = self.rest.contact(body);
        self.visit(&body.swept_bounds(DVec3::ZERO), |cube| {
            closest = Contact::closer(closest, contact_box(cube, body));
        });
        closest
    }

    fn ground(&self) -> Option<&Ground> {
        self.rest.ground()
    }

    fn water_surface(&self, point: Vec3) -> Option<f32> {
        self.blocks.liquid_surface(point).or_else(|| self.rest.water_surface(point))
    }

    fn bounds(&self) -> Aabb {
        self.rest.bounds()
    }

    fn visit_walkers(&self, region: Aabb, visit: impl FnMut(&Cylinder) -> ControlFlow<()>) {
        self.rest.visit_walkers(region, visit);
    }

    fn walker_id(&self) -> u64 {
        self.rest.walker_id()
    }
}
