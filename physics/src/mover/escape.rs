//! Getting clear of solids before a step.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DVec3, Vec3};

use super::Probe;
use crate::{Collision, Contact, MAX_COORDINATE, SKIN};

/// A gap that rounding has worn down to this is opened to [`SKIN`] again.
const WORN_SKIN: f64 = SKIN * 0.75;
/// Enough for the floor and two walls.
const MAX_NUDGES: usize = 3;
/// How far to look for a way out that crosses no other solid, in metres.
const MAX_CLEAR_EXIT: f64 = 16.0;
/// The ways out that are tried, best first.
const EXITS: [DVec3; 10] = [
    DVec3::Y,
    DVec3::X,
    DVec3::NEG_X,
    DVec3::Z,
    DVec3::NEG_Z,
    DVec3::new(FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2),
    DVec3::new(-FRAC_1_SQRT_2, 0.0, -FRAC_1_SQRT_2),
    DVec3::new(FRAC_1_SQRT_2, 0.0, -FRAC_1_SQRT_2),
    DVec3::new(-FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2),
    DVec3::NEG_Y,
];

/// Where a step starts from.
pub(super) struct Freed {
    /// A rounded origin at which the body overlaps nothing.
    pub(super) pos: Vec3,
    /// The feet there, moved a little to restore the skin.
    pub(super) feet: DVec3,
}

impl<W: Collision> Probe<'_, W> {
    /// The nearest free place to `pos`; `None` if the solids leave no room at all.
    #[inline]
    pub(super) fn free(&self, pos: Vec3) -> Option<Freed> {
        let mut feet = self.feet(pos);
        for _ in 0..MAX_NUDGES {
            match self.world.contact(&self.body.at(feet)) {
                Some(Contact::Overlap) => {
                    return self.escape(pos).map(|pos| Freed { pos, feet: self.feet(pos) });
                }
                Some(Contact::Apart { gap, normal }) if gap < WORN_SKIN => {
                    feet = self.push(feet, normal * (SKIN - gap));
                }
                _ => break,
            }
        }
        Some(Freed { pos, feet })
    }

    /// Leaves through other solids only when there is no other way: a crate put down beside a thin
    /// wall must not send the walker into the next room.
    #[cold]
    fn escape(&self, pos: Vec3) -> Option<Vec3> {
        let body = self.body.at(self.feet(pos));
        let is_clear = |exit: Vec3| self.world.sweep(&body, self.feet(exit) - body.feet).is_none();
        self.nearest_exit(pos, MAX_CLEAR_EXIT, is_clear)
            .or_else(|| self.nearest_exit(pos, 2.0 * f64::from(MAX_COORDINATE), |_| true))
    }

    /// Tries ever wider rings of places about `pos`.
    fn nearest_exit(
        &self,
        pos: Vec3,
        max_distance: f64,
        accept: impl Fn(Vec3) -> bool,
    ) -> Option<Vec3> {
        let mut distance = SKIN;
        while distance < max_distance {
            let nearest = EXITS
                .iter()
                .map(|&way| self.confine(self.origin(self.feet(pos) + way * distance)))
                .filter(|&exit| !self.overlaps(exit))
                .map(|exit| self.draw_back(exit, pos))
                .filter(|&exit| accept(exit))
                .min_by(|a, b| a.distance_squared(pos).total_cmp(&b.distance_squared(pos)));
            if nearest.is_some() {
                return nearest;
            }
            distance *= 1.3;
        }
        None
    }

    /// The free place nearest to `pos` on the way back from `exit`.
    fn draw_back(&self, exit: Vec3, pos: Vec3) -> Vec3 {
        let (feet, back) = (self.feet(exit), (pos - exit).as_dvec3());
        let fraction = self.world.sweep(&self.body.at(feet), back).map_or(0.0, |hit| hit.fraction);
        let nearer = self.confine(self.origin(feet + back * fraction));
        if self.overlaps(nearer) { exit } else { nearer }
    }
}
