//! One walker's view of the solids, the ground and the bounds together.

use glam::{DVec3, Vec3, Vec3Swizzles};

use super::{MoverSettings, limit};
use crate::collision::SLACK;
use crate::quantise::{POSITION_STEPS, round_position};
use crate::{Aabb, Collision, Contact, Cylinder, Hit, MAX_COORDINATE, math};

/// Short of a right angle, so that what a walker stands on always has a finite gradient.
const MAX_SLOPE: f32 = 1.5;
/// The default slope and its [`gradient_limit`], which spare most steps a tangent.
const USUAL: (f32, f32) = (0.698, 0.839_216);

/// A world, and the measures of the walker that moves through it.
pub(super) struct Probe<'a, W> {
    pub(super) world: &'a W,
    /// The body when the entity's origin is at zero.
    pub(super) body: Cylinder,
    pub(super) step_height: f64,
    pub(super) gravity: f64,
    /// The rise in a metre of the steepest slope that it stands on.
    pub(super) max_gradient: f64,
    pub(super) bounds: Aabb,
}

impl<'a, W: Collision> Probe<'a, W> {
    #[inline]
    pub(super) fn new(world: &'a W, settings: &MoverSettings) -> Self {
        let max_slope = limit(settings.max_slope, MAX_SLOPE) as f32;
        let max_gradient = if max_slope == USUAL.0 { USUAL.1 } else { gradient_limit(max_slope) };
        Self {
            world,
            body: settings.body.at(Vec3::ZERO),
            step_height: limit(settings.step_height, MAX_COORDINATE),
            gravity: limit(settings.gravity, f32::MAX),
            max_gradient: f64::from(max_gradient),
            bounds: world.bounds(),
        }
    }

    /// The first thing that stops the body as its feet move by `motion`.
    #[inline]
    pub(super) fn sweep(&self, feet: DVec3, motion: DVec3) -> Option<Hit> {
        let solid = self.world.sweep(&self.body.at(feet), motion);
        let ground = self.world.ground().and_then(|ground| ground.trace(feet, motion));
        Hit::earlier(Hit::earlier(ground, solid), self.sweep_bounds(feet, motion))
    }

    /// Where the feet end up if they move by `motion` until something stops them.
    pub(super) fn push(&self, feet: DVec3, motion: DVec3) -> DVec3 {
        feet + motion * self.sweep(feet, motion).map_or(1.0, |hit| hit.fraction)
    }

    #[inline]
    fn sweep_bounds(&self, feet: DVec3, motion: DVec3) -> Option<Hit> {
        let origin = feet - self.body.feet;
        let (min, max) = (self.bounds.min.as_dvec3(), self.bounds.max.as_dvec3());
        if ((origin + motion).cmpge(min) & (origin + motion).cmple(max)).all() {
            return None;
        }
        let faces = DVec3::AXES.into_iter().flat_map(|axis| [(axis, min), (-axis, max)]);
        faces
            .map(|(normal, corner)| {
                let (room, closing) = (normal.dot(origin - corner), -normal.dot(motion));
                (closing > SLACK && closing > room)
                    .then(|| Hit::new(room.max(0.0) / closing, normal))
            })
            .fold(None, Hit::earlier)
    }

    /// Whether the walker can stand on a surface that faces along `normal`.
    #[inline]
    pub(super) fn is_walkable(&self, normal: DVec3) -> bool {
        let allowed = normal.y * self.max_gradient;
        normal.y > 0.0 && normal.xz().length_squared() <= allowed * allowed
    }

    /// Whether the body overlaps a solid when the entity's origin is at `pos`.
    pub(super) fn overlaps(&self, pos: Vec3) -> bool {
        self.world.contact(&self.body.at(self.feet(pos))) == Some(Contact::Overlap)
    }

    /// Brings a rounded position inside the bounds and above the ground, and keeps it rounded.
    /// Where the two conflict, the ground wins.
    #[inline]
    pub(super) fn confine(&self, mut pos: Vec3) -> Vec3 {
        if !self.bounds.contains(pos) {
            let Aabb { min, max } = self.bounds;
            let low = min.map(|edge| round_up(f64::from(edge)));
            let high = max.map(|edge| -round_up(-f64::from(edge)));
            pos = round_position(Aabb::new(low, high).clamp(pos));
        }
        if let Some(ground) = self.world.ground() {
            let lowest = ground.facet(pos.xz().as_dvec2()).height - self.body.feet.y;
            if f64::from(pos.y) < lowest {
                pos.y = round_up(lowest);
            }
        }
        pos
    }

    /// The feet of an entity whose origin is at `pos`.
    #[inline]
    pub(super) fn feet(&self, pos: Vec3) -> DVec3 {
        pos.as_dvec3() + self.body.feet
    }

    /// The rounded origin of an entity whose feet are at `feet`.
    #[inline]
    pub(super) fn origin(&self, feet: DVec3) -> Vec3 {
        round_position((feet - self.body.feet).as_vec3())
    }
}

/// The allowance keeps a slope of exactly `max_slope` walkable once its normal is rounded.
fn gradient_limit(max_slope: f32) -> f32 {
    math::tan(max_slope + 2e-4)
}

/// The least coordinate that the wire carries and that is not below `value`.
#[inline]
pub(super) fn round_up(value: f64) -> f32 {
    let limit = f64::from(MAX_COORDINATE);
    let steps = -math::floor(-value.clamp(-limit, limit) * f64::from(POSITION_STEPS));
    // From 16384 m outwards an f32 holds only every other step.
    let held = steps as f32;
    (if (held as i32) < steps { held.next_up() } else { held }) / POSITION_STEPS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_gradient_is_that_of_the_default_slope() {
        let slope = MoverSettings::default().max_slope;
        assert_eq!(USUAL, (slope, gradient_limit(slope)));
    }
}
