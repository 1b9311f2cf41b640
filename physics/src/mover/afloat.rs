//! The step of a walker that water or its own flight holds up.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use super::escape::Freed;
use super::swim::{DRIFT_SPEED, Stroke};
use super::{DEAD_BAND, MAX_SPEED, MoverSettings, MoverState, Probe, Progress, flies, limit};
use crate::Collision;

impl<W: Collision> Probe<'_, W> {
    /// Swims if there is a `surface` above its centre, and flies otherwise.
    pub(super) fn advance_afloat(
        &self,
        freed: &Freed,
        state: &MoverState,
        settings: &MoverSettings,
        propel: Vec3,
        surface: Option<f32>,
        dt: f64,
    ) -> MoverState {
        let start = Progress::resume(freed.feet, state);
        let speed = if surface.is_some() { settings.speed_water } else { settings.speed_flight };
        let speed = limit(speed, MAX_SPEED);
        let wish = propel.as_dvec3() * (speed * dt);
        let mut end = self.steer(start.feet, state, settings, wish.xz(), dt, |across, fences| {
            let Some(surface) = surface else {
                return self.soar(start.feet, DVec3::new(across.x, wish.y, across.y), fences, dt);
            };
            let stroke = Stroke { propel, speed, surface, flies: flies(settings) };
            self.swim(start, &stroke, across, fences, dt)
        });

        let mut pos = self.confine(self.origin(end.feet));
        let mut across = (end.feet - start.feet).xz();
        let meant = if wish == DVec3::ZERO { DRIFT_SPEED * dt } else { wish.length() };
        let trembled = end.feet.distance(self.feet(freed.pos)) < DEAD_BAND.min(meant * 0.25);
        if trembled || self.overlaps(pos) {
            (pos, across, end.climb) = (freed.pos, DVec2::ZERO, 0.0);
        }
        end.state(pos, across / dt, 0)
    }
}
