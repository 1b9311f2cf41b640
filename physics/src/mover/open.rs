//! The common step, across gentle ground with nothing near, done with one look at the ground.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use super::probe::round_up;
use super::{MAX_STRIDE, MoverState, Probe};
use crate::quantise::{round_normal, round_position, round_velocity};
use crate::{Collision, Cylinder, Ground};

/// How far rounding may leave feet above the ground that they stand on, in metres.
const HOVER: f64 = 0.002;

impl<W: Collision> Probe<'_, W> {
    /// The state of a grounded walker at `pos` after `stride`; `None` if the step needs sweeps.
    ///
    /// The choice rests only on what every [`Collision`] must answer alike, so a client makes the
    /// same one as the server.
    #[inline]
    pub(super) fn cross_open_ground(
        &self,
        pos: Vec3,
        stride: DVec2,
        dt: f64,
    ) -> Option<MoverState> {
        let ground = self.world.ground()?;
        let length = stride.length();
        let max_length = match ground {
            Ground::Flat(_) => MAX_STRIDE,
            // No ridge fits within a quarter of a cell.
            Ground::Terrain(terrain) => MAX_STRIDE.min(f64::from(terrain.cell_size()) * 0.25),
        };
        if length == 0.0 || length > max_length {
            return None;
        }

        let feet = self.feet(pos);
        let end = round_position((pos.as_dvec3() + DVec3::new(stride.x, 0.0, stride.y)).as_vec3());
        let facet = ground.facet(end.xz().as_dvec2());
        let end = end.with_y(round_up(facet.height - self.body.feet.y));
        let max_rise = length * self.max_gradient + HOVER;
        let gentle = facet.gradient.length_squared() <= self.max_gradient * self.max_gradient
            && (facet.height - feet.y).abs() <= max_rise;
        let room = Cylinder {
            feet: feet - DVec3::Y * max_rise,
            radius: self.body.radius + length,
            height: self.body.height + 2.0 * max_rise,
        };
        (gentle && self.bounds.contains(end) && self.world.contact(&room).is_none()).then(|| {
            MoverState {
                pos: end,
                velocity: round_velocity(DVec3::new(stride.x / dt, 0.0, stride.y / dt).as_vec3()),
                grounded: true,
                ground_normal: round_normal(facet.normal().as_vec3()),
                jump_buffer: 0,
            }
        })
    }
}
