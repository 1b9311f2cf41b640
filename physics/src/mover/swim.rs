//! Moving through water: strokes, floating, and getting out.

use glam::{DVec2, DVec3, Vec3};

use super::crowd::Fence;
use super::walk::Slid;
use super::{MAX_SPEED, Probe, Progress};
use crate::Collision;

/// How fast a swimmer that is left alone makes for the surface, in m/s.
pub(super) const DRIFT_SPEED: f64 = 1.0;
/// How far under the surface its centre floats, in metres: a tenth of its height, within these.
const FLOAT_DEPTH: (f64, f64) = (0.01, 0.05);
/// It is at the surface when this near to that depth, which rounding may not let it reach.
const AFLOAT: f64 = 0.002;
/// The share of a plunge's speed that water takes in a second, and how that grows with each m/s.
const DRAG: (f64, f64) = (3.0, 0.5);
/// Bodies of water this near above one another, in metres, are one to a swimmer.
const SEAM: f32 = 0.01;
const MAX_LAYERS: usize = 4;

/// What a swimmer tries to do in one step.
pub(super) struct Stroke {
    pub(super) propel: Vec3,
    /// At full propel, in m/s.
    pub(super) speed: f64,
    pub(super) surface: f32,
    /// Whether it can rise out of the water.
    pub(super) flies: bool,
}

impl<W: Collision> Probe<'_, W> {
    /// The surface of the water that the body's centre is in, when the entity's origin is at `pos`.
    #[inline(always)]
    pub(super) fn water_over(&self, pos: Vec3) -> Option<f32> {
        let centre = pos.with_y(pos.y + (self.body.feet.y + self.body.height * 0.5) as f32);
        self.world.water_surface(centre).map(|surface| self.top_layer(centre, surface))
    }

    /// The surface of any water that lies on that whose `surface` is above `centre`.
    #[inline(never)]
    fn top_layer(&self, centre: Vec3, mut surface: f32) -> f32 {
        for _ in 1..MAX_LAYERS {
            let Some(higher) = self.world.water_surface(centre.with_y(surface + SEAM)) else {
                break;
            };
            surface = higher;
        }
        surface
    }

    /// Moves by `across` on the map, and then up or down.
    ///
    /// It crosses as a walker does, so a shore lifts it out and a steep bank does not.
    pub(super) fn swim(
        &self,
        start: Progress,
        stroke: &Stroke,
        across: DVec2,
        fences: &[Fence],
        dt: f64,
    ) -> Progress {
        let depth = (self.body.height * 0.1).clamp(FLOAT_DEPTH.0, FLOAT_DEPTH.1);
        let draught = self.body.height * 0.5 + depth;
        let Slid { feet, blocked } = self.slide(start.feet, DVec3::Y, across, fences);
        let headroom = f64::from(stroke.surface) - draught - feet.y;
        if blocked
            && self.step_height > 0.0
            && let Some(stepped) = self.step_up(start.feet, DVec3::Y, across, fences, feet)
        {
            return stepped;
        }
        // It leaps only at something in its way, so swimming up never makes it bob.
        if blocked && stroke.propel.y > 0.0 && headroom <= AFLOAT && !stroke.flies {
            let leap = draught + self.step_height.max(self.body.height * 0.5);
            let climb = (2.0 * self.gravity * leap).sqrt().min(f64::from(MAX_SPEED));
            return self.fly(feet, climb, dt);
        }

        // Speed beyond its own is a plunge, which runs on until the water has taken it.
        let plunge = start.climb / (1.0 + (DRAG.0 + DRAG.1 * start.climb.abs()) * dt);
        let rise = if plunge.abs() > stroke.speed.max(DRIFT_SPEED) {
            plunge * dt
        } else {
            self.own_rise(stroke, headroom, dt)
        };
        let (end, footing) = match rise {
            0.0 => (feet, None),
            ..0.0 => self.descend(feet, -rise),
            _ => (self.ascend(feet, rise).0, None),
        };
        match footing {
            Some(normal) => Progress::standing(end, normal),
            None => Progress { feet: end, footing: None, climb: (end.y - feet.y) / dt },
        }
    }

    /// How far it means to rise, from `headroom` metres below where it floats.
    fn own_rise(&self, stroke: &Stroke, headroom: f64, dt: f64) -> f64 {
        let wish = f64::from(stroke.propel.y) * stroke.speed * dt;
        let drift = DRIFT_SPEED * dt;
        let to_surface = if headroom.abs() <= AFLOAT { 0.0 } else { headroom.max(-drift) };
        if wish > 0.0 && stroke.flies {
            wish
        } else if wish != 0.0 {
            wish.min(to_surface)
        } else if stroke.propel == Vec3::ZERO || stroke.speed == 0.0 || headroom < self.body.height
        {
            drift.min(to_surface)
        } else {
            // A diver that swims level keeps its depth.
            0.0
        }
    }
}
