//! Bodies of water.

use glam::{DVec3, Quat, Vec3};

use super::Scene;
use super::grid::{Grid, Item, REMOVED};
use crate::Aabb;
use crate::shape::{Extent, Frame, MARGIN};

/// A vertical line this near to a side of a box, in metres, meets it however the box's turn rounds.
const BRIM: f64 = 1e-5;

/// A body of water in a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WaterHandle(Slot);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Slot {
    Pool(u32),
    Sea(u32),
}

/// The water at one place.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Water {
    /// Its id.
    pub id: u64,
    /// The y of its surface there.
    pub surface: f32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Waters {
    pools: Grid<Pool>,
    /// The endless ones, with gaps where some have been removed but none at the end.
    seas: Vec<Option<Water>>,
}

#[derive(Clone, Debug)]
struct Pool {
    id: u64,
    bbox: Aabb,
    pos: Vec3,
    orientation: Quat,
}

impl Scene {
    /// Adds water that fills `bbox` in the given pose, or with no box all that is below `pos`. Only
    /// walkers and the queries about water find it.
    pub fn insert_water(
        &mut self,
        id: u64,
        bbox: Option<Aabb>,
        pos: Vec3,
        orientation: Quat,
    ) -> WaterHandle {
        let Waters { pools, seas } = &mut **self.waters.get_or_insert_default();
        if let Some(bbox) = bbox {
            let bounds = Extent::from(bbox).placed(&Frame::new(pos, orientation)).grown(MARGIN);
            let pool = Pool { id, bbox, pos, orientation };
            return WaterHandle(Slot::Pool(pools.insert(bounds.rounded(), pool)));
        }
        let slot = seas.iter().position(Option::is_none).unwrap_or(seas.len());
        seas.resize(seas.len().max(slot + 1), None);
        seas[slot] = Some(Water { id, surface: pos.y });
        WaterHandle(Slot::Sea(slot as u32))
    }

    /// Removes a body of water.
    pub fn remove_water(&mut self, handle: WaterHandle) {
        let Waters { pools, seas } = &mut **self.waters.as_mut().expect(REMOVED);
        match handle.0 {
            Slot::Pool(slot) => pools.remove(slot),
            Slot::Sea(slot) => {
                seas[slot as usize].take().expect(REMOVED);
                while seas.pop_if(|sea| sea.is_none()).is_some() {}
            }
        }
    }

    /// Whether there is any water.
    #[inline]
    pub fn has_water(&self) -> bool {
        self.waters.as_ref().is_some_and(|all| all.pools.len() > 0 || !all.seas.is_empty())
    }

    /// Of the waters that contain `point`, surface included, the one whose surface is highest above
    /// it; the lowest id in a tie.
    pub fn water_at(&self, point: Vec3) -> Option<Water> {
        let waters = self.waters.as_ref()?;
        let mut best: Option<Water> = None;
        let mut offer = |water: Water| {
            if water.surface >= point.y
                && best.is_none_or(|best| (water.surface, best.id) > (best.surface, water.id))
            {
                best = Some(water);
            }
        };
        waters.seas.iter().flatten().copied().for_each(&mut offer);
        waters.pools.each(&Aabb::new(point, point), |pool, _| {
            if let Some((bottom, surface)) = pool.column(point.x, point.z)
                && bottom <= point.y
            {
                offer(Water { id: pool.id, surface });
            }
        });
        best
    }

    /// The y of the top of a body of water at `x`, `z`; `None` if it is not above or below there.
    pub fn water_surface(&self, handle: WaterHandle, x: f32, z: f32) -> Option<f32> {
        let waters = self.waters.as_ref().expect(REMOVED);
        match handle.0 {
            Slot::Pool(slot) => waters.pools.item(slot).column(x, z).map(|(_, surface)| surface),
            Slot::Sea(slot) => Some(waters.seas[slot as usize].expect(REMOVED).surface),
        }
    }
}

impl Pool {
    /// The y of its bottom and of its top at `x`, `z`.
    fn column(&self, x: f32, z: f32) -> Option<(f32, f32)> {
        let frame = Frame::new(self.pos, self.orientation);
        let inwards = frame.axes.transpose();
        let start = inwards * (Vec3::new(x, self.pos.y, z).as_dvec3() - frame.origin);
        // Only faces that stand upright get the allowance, so that it never lifts the surface.
        let up = inwards.y_axis;
        let brim =
            DVec3::select(up.abs().cmplt(DVec3::splat(BRIM)), DVec3::splat(BRIM), DVec3::ZERO);
        let line = Extent { min: start - brim, max: start + brim };
        let (bottom, top) = line.passage(up, &self.bbox.into())?;
        Some(((frame.origin.y + bottom) as f32, (frame.origin.y + top) as f32))
    }
}

impl Item for Pool {}
