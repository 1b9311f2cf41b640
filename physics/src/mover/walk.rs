//! Moving across: along the ground, along walls, and up and down steps.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::crowd::Fence;
use super::{Probe, Progress};
use crate::collision::SLACK;
use crate::{Collision, Cylinder, Hit, SKIN};

/// The most surfaces that one slide meets.
const MAX_BUMPS: usize = 6;
/// A step up must win this share of the stride over staying down.
const MIN_STEP_GAIN: f64 = 1e-3;

/// Where a slide ends.
pub(super) struct Slid {
    pub(super) feet: DVec3,
    /// Whether it met a wall that might be a step.
    pub(super) blocked: bool,
}

impl<W: Collision> Probe<'_, W> {
    /// One stride of a walker that stands on a surface facing along `footing`.
    pub(super) fn walk(
        &self,
        start: DVec3,
        footing: DVec3,
        stride: DVec2,
        fences: &[Fence],
    ) -> Progress {
        let Slid { feet, blocked } = self.slide(start, footing, stride, fences);
        if blocked
            && self.step_height > 0.0
            && let Some(stepped) = self.step_up(start, footing, stride, fences, feet)
        {
            return stepped;
        }

        // Over a crest the slide carries on upwards while the ground drops away.
        let length = stride.length();
        let over_crest = (feet.y - start.y).max(0.0) + length * self.max_gradient;
        let (below, support) = self.descend(feet, self.step_height.max(over_crest) + 2.0 * SKIN);
        // Slipping further than this down a steep face is a fall, and must take its time.
        let max_slip = length * 0.5 + 2.0 * SKIN;
        match support {
            Some(normal) if (below - feet).xz().length_squared() <= max_slip * max_slip => {
                Progress::standing(below, normal)
            }
            _ => Progress { feet, footing: None, climb: 0.0 },
        }
    }

    /// Tries the stride again from a step higher, and keeps it if that gets further than `stopped`
    /// and comes down on something walkable.
    pub(super) fn step_up(
        &self,
        start: DVec3,
        footing: DVec3,
        stride: DVec2,
        fences: &[Fence],
        stopped: DVec3,
    ) -> Option<Progress> {
        let share_of =
            |stride: DVec2, end: DVec3| (end - start).xz().dot(stride) / stride.length_squared();
        // However slow the walker, it must cross its skin to get a foot on the ledge.
        let long_stride = stride.clamp_length_min(2.0 * SKIN);
        let step_over = |lift: f64| {
            let raised = self.push(start, DVec3::Y * lift);
            let over = self.slide(raised, footing, long_stride, fences).feet;
            if share_of(long_stride, over) < share_of(stride, stopped) + MIN_STEP_GAIN {
                return None;
            }
            let drop = raised.y - start.y + long_stride.length() * self.max_gradient + SKIN;
            let down = DVec3::NEG_Y * drop;
            let hit = self.sweep(over, down).filter(|hit| self.is_walkable(hit.normal))?;
            Some(Progress::standing(over + down * hit.fraction, hit.normal))
        };
        // A whole step higher, the head may meet the lintel of a door whose sill needs less.
        let whole = self.step_height + SKIN;
        step_over(whole).or_else(|| step_over(self.sill(start, long_stride, whole)?))
    }

    /// The lift, of less than `whole`, that just puts the feet on a solid at the end of `stride`.
    fn sill(&self, start: DVec3, stride: DVec2, whole: f64) -> Option<f64> {
        let feet = start + DVec3::new(stride.x, whole, stride.y);
        let soles = Cylinder { feet, height: SKIN, ..self.body };
        let hit = self.world.sweep(&soles, DVec3::NEG_Y * (whole - SKIN * 0.5))?;
        (hit.fraction > 0.0 && self.is_walkable(hit.normal))
            .then_some(whole - (whole - SKIN * 0.5) * hit.fraction)
    }

    /// Moves by `wish` across the map, in the plane that faces along `footing`.
    ///
    /// A walkable surface becomes the new plane; any other is a wall. Keeping to the plane makes
    /// this a problem in two dimensions, and means that no wall can lift the walker.
    pub(super) fn slide(
        &self,
        mut feet: DVec3,
        footing: DVec3,
        mut wish: DVec2,
        fences: &[Fence],
    ) -> Slid {
        let mut gradient =
            if self.is_walkable(footing) { gradient_of(footing) } else { DVec2::ZERO };
        let mut walls = [DVec3::ZERO; MAX_BUMPS];
        let mut wall_count = 0;
        let mut blocked = false;
        for _ in 0..MAX_BUMPS {
            let across = nearest_allowed(wish, &walls[..wall_count], gradient);
            if across.length_squared() < SLACK * SLACK {
                break;
            }
            let motion = DVec3::new(across.x, gradient.dot(across), across.y);
            let obstacle = self.sweep(feet, motion);
            let fence =
                fences.iter().map(|fence| fence.sweep(feet.xz(), across)).fold(None, Hit::earlier);
            let Some(hit) = Hit::earlier(obstacle, fence) else {
                feet += motion;
                break;
            };
            feet += motion * hit.fraction;
            wish *= 1.0 - hit.fraction;
            if self.is_walkable(hit.normal) {
                gradient = gradient_of(hit.normal);
            } else {
                walls[wall_count] = hit.normal;
                wall_count += 1;
                blocked |= obstacle == Some(hit);
            }
        }
        Slid { feet, blocked }
    }
}

/// The nearest motion to `wish` that enters none of `walls` while it follows `gradient`.
#[inline]
fn nearest_allowed(wish: DVec2, walls: &[DVec3], gradient: DVec2) -> DVec2 {
    let outwards = |wall: &DVec3| wall.xz() + gradient * wall.y;
    let allowed =
        |motion: &DVec2| walls.iter().all(|wall| outwards(wall).dot(*motion) >= -SLACK * 0.01);
    if allowed(&wish) {
        return wish;
    }
    let entered = walls.iter().rev().map(outwards).filter(|outwards| outwards.dot(wish) < 0.0);
    entered.map(|outwards| wish.reject_from(outwards)).find(allowed).unwrap_or(DVec2::ZERO)
}

#[inline]
fn gradient_of(normal: DVec3) -> DVec2 {
    normal.xz() * (-1.0 / normal.y)
}
