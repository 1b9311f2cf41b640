//! The light in one cell, by a search from it. The server asks seldom, so it keeps no light.

use demesne_physics::{Blocks, Lookup};
use glam::IVec3;

use super::Light;
use crate::Grid;
use crate::blocks::{SIDES, cells_in};

impl Grid {
    /// The light in a cell. This searches up to 14 cells around it, so a client asks its
    /// [`Mirror`](crate::Mirror) instead.
    pub fn light_at(&self, cell: IVec3) -> Light {
        let (mut sky, mut lamps) = (0, 0);
        let (mut ring, mut seen, mut shades) = (vec![cell], Lookup::default(), Lookup::default());
        seen.insert(cell, ());
        let may_have_lamps = self.may_have_lamps_near(cell);
        for steps in 0..15 {
            if sky > 0 && !may_have_lamps {
                break;
            }
            for at in std::mem::take(&mut ring) {
                let Some(traits) = self.traits(at).filter(|_| at.y >= 0) else { continue };
                lamps = lamps.max(traits.light.saturating_sub(steps));
                if traits.is_opaque {
                    continue;
                }
                if sky == 0 && at.y >= *shades.get_or_insert_with([at.x, at.z], || self.shade(at)) {
                    sky = 15 - steps;
                }
                let around = SIDES.map(|side| at + side).into_iter();
                let is_new = |next: &IVec3| seen.insert(*next, ()).is_none();
                ring.extend(around.filter(|it| it.y <= self.height()).filter(is_new));
            }
        }
        Light(sky << 4 | lamps)
    }

    fn may_have_lamps_near(&self, cell: IVec3) -> bool {
        let chunks = cells_in((cell - 14) >> 4, (cell + 14) >> 4);
        let chunks = chunks.filter_map(|it| self.column([it.x, it.z])?.chunks().get(it.y as usize));
        chunks.flat_map(|it| it.palette()).any(|&it| self.catalogue().traits(it).light > 0)
    }

    /// The least y that full sunlight reaches, above and below `cell`.
    fn shade(&self, cell: IVec3) -> i32 {
        let dims = |&y: &i32| self.traits(cell.with_y(y)).is_some_and(|it| it.dims);
        (0..self.height()).rev().find(dims).map_or(0, |y| y + 1)
    }
}
