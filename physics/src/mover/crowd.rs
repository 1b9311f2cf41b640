//! Keeping walkers out of each other, when each knows only where the others started the tick.
//!
//! Walkers that are apart each keep to their own half of the gap between them, so they cannot meet
//! whatever they both do. Walkers that overlap drift until they find room. They drift through
//! others, because a ring of sleepers would otherwise shut them in for good.

use std::ops::ControlFlow;

use glam::{DVec2, DVec3, Vec3Swizzles};
use smallvec::SmallVec;

use crate::collision::SLACK;
use crate::quantise::{position_to_steps, yaw_from_steps};
use crate::{Aabb, Collision, Cylinder, Hit, SKIN, math};

/// The gap that walkers keep between them, in metres.
const SPACING: f64 = 2.0 * SKIN;
/// A walker with somewhere to go still respects the others in an overlap this shallow, in metres.
const SHALLOW_OVERLAP: f64 = 0.05;
/// The top speed at which an overlap is left, in m/s.
const DRIFT_SPEED: f64 = 6.0;
/// How much more a drifter heeds its own heading than the way out of its present overlap.
const DRIFT_PERSISTENCE: f64 = 6.0;
/// How much it heeds a direction of its own, on the same scale.
const DRIFT_WHIM: f64 = 0.4;
/// A walker in a pile looks no further than this many overlaps.
const MAX_OVERLAPS: u32 = 8;

/// What other walkers do to one step.
#[derive(Default)]
pub(super) struct Crowd {
    /// Motion to add to the walker's wish.
    pub(super) push: DVec2,
    pub(super) fences: SmallVec<[Fence; 8]>,
    drifting: bool,
}

impl Crowd {
    /// Looks about `body`, which wants to move by `wish` and last moved at `velocity`.
    #[inline]
    pub(super) fn survey(
        &mut self,
        world: &impl Collision,
        body: &Cylinder,
        wish: DVec2,
        velocity: DVec2,
        dt: f64,
    ) {
        let (reach, region) = surroundings(body, wish);
        let mut away = DVec2::ZERO;
        let mut least_gap = f64::INFINITY;
        let mut overlaps = 0;
        world.visit_walkers(region, |other| {
            let offset = body.feet - other.feet;
            let distance = offset.xz().length();
            let gap = distance - body.radius - other.radius;
            if gap > reach || !share_height(body, other) {
                return ControlFlow::Continue(());
            }
            let normal = if distance > 0.0 { offset.xz() / distance } else { DVec2::ZERO };
            let own_half = ((gap - SPACING) * 0.5).max(0.0);
            self.fences.push(Fence { normal, limit: normal.dot(body.feet.xz()) - own_half });
            away += normal * (SPACING - gap).max(0.0);
            least_gap = least_gap.min(gap);
            overlaps += u32::from(gap < 0.0);
            if overlaps < MAX_OVERLAPS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });

        // Rounding wears at the spacing of walkers on the move, so they mend it before it is gone.
        let (idle, deep) = (wish == DVec2::ZERO, least_gap < -SHALLOW_OVERLAP);
        if least_gap >= if idle { 0.0 } else { SPACING * 0.5 } {
            return;
        }
        // A little of its own whim parts twins, and keeps a drifter from going round in circles.
        let mut heading =
            away.normalize_or_zero() + whim(world.walker_id(), body.feet) * DRIFT_WHIM;
        let mut distance = SPACING - least_gap;
        if idle {
            heading += velocity.normalize_or_zero() * DRIFT_PERSISTENCE;
            distance += velocity.length() * dt;
        } else if deep {
            // All in a pile see the same few neighbours, and would flee them as one herd. So each
            // holds a course of its own there, at a pace of its own lest they form a ring.
            let (id, course) = (world.walker_id(), whim(world.walker_id(), DVec3::ZERO));
            (heading, distance) = if overlaps == MAX_OVERLAPS {
                (course, DRIFT_SPEED * dt * ((id % 16 + 1) as f64 / 16.0).sqrt())
            } else {
                (away.normalize_or_zero() + course * 0.9, DRIFT_SPEED * dt)
            };
        }
        self.push = heading.normalize_or_zero() * distance.min(DRIFT_SPEED * dt);
        self.drifting = idle;
        if idle || deep {
            self.fences.clear();
        }
    }

    /// Other motions for a drifter to try, if its push only got it as far as `shift`. Turning away
    /// from a wall, rather than following it, takes it to the room in the middle.
    #[inline]
    pub(super) fn detours(&self, shift: DVec2) -> Option<[DVec2; 3]> {
        let blocked = self.drifting && shift.length_squared() < self.push.length_squared() * 0.98;
        blocked.then(|| [self.push.perp(), -self.push.perp(), -self.push])
    }
}

/// Whether no walker is near enough to matter to `body` as it moves by `wish`.
#[inline(always)]
pub(super) fn is_alone(world: &impl Collision, body: &Cylinder, wish: DVec2) -> bool {
    let (reach, region) = surroundings(body, wish);
    let mut alone = true;
    world.visit_walkers(region, |other| {
        alone &= (body.feet - other.feet).xz().length() - body.radius - other.radius > reach
            || !share_height(body, other);
        if alone { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    alone
}

/// The widest gap of which a step could use more than half, and a box that holds it.
#[inline]
fn surroundings(body: &Cylinder, wish: DVec2) -> (f64, Aabb) {
    let reach = 2.0 * (wish.length() + SHALLOW_OVERLAP + SPACING);
    (reach, Cylinder { radius: body.radius + reach, ..*body }.swept_bounds(DVec3::ZERO))
}

#[inline]
fn share_height(a: &Cylinder, b: &Cylinder) -> bool {
    a.feet.y < b.feet.y + b.height && b.feet.y < a.feet.y + a.height
}

/// A direction that varies with `id` and `place`. At one place, consecutive ids turn by the golden
/// angle, which spreads any number of them evenly.
fn whim(id: u64, place: DVec3) -> DVec2 {
    let [x, _, z] = position_to_steps(place.as_vec3());
    let seed = id.wrapping_add((x as u64) << 20).wrapping_add(z as u64);
    let steps = (seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 48) as u16;
    let (sin, cos) = math::sin_cos(yaw_from_steps(steps));
    DVec2::new(f64::from(cos), f64::from(sin))
}

/// A line on the map that the feet may not cross in this step.
pub(super) struct Fence {
    normal: DVec2,
    /// The least that the feet may measure along `normal`.
    limit: f64,
}

impl Fence {
    pub(super) fn sweep(&self, feet: DVec2, motion: DVec2) -> Option<Hit> {
        let (room, closing) = (self.normal.dot(feet) - self.limit, -self.normal.dot(motion));
        let normal = DVec3::new(self.normal.x, 0.0, self.normal.y);
        (closing > SLACK && closing > room).then(|| Hit::new(room.max(0.0) / closing, normal))
    }
}
