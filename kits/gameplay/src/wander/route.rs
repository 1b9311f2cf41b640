//! Where a creature may stroll.

use std::f32::consts::PI;

use demesne_domains::{Entity, Random, Value, Vec2};
use demesne_physics::{MoverSettings, math};

use super::{ABOVE, HOME, RADIUS, Stroll};

/// A creature that finds no goal in this many tries pauses, and tries again.
const TRIES: u32 = 6;
const LONGEST_STROLL_M: f32 = 12.0;
/// This near its goal, a creature has arrived.
const ARRIVED_M: f32 = 0.2;
/// The ground along a route is looked at this often.
const PROBE_M: f32 = 0.5;
/// Any slower, and a stride would outlast anyone's patience with a creature that has changed.
const LEAST_SPEED: f32 = 0.01;

/// A creature that is able to walk, and the ground that it is on. Places are x and z.
pub(super) struct Walker<'w> {
    pub(super) place: Vec2,
    pub(super) speed: f32,
    holder: Entity<'w>,
    home: Vec2,
    radius: f32,
    lowest: f32,
    max_slope: f32,
}

impl<'w> Walker<'w> {
    /// `None` for a creature that is carried, planted or lame.
    pub(super) fn of(creature: Entity<'w>) -> Option<Self> {
        let (pos, holder) = (creature.mover_state()?.pos, creature.parent()?);
        let home = creature.prop(HOME).and_then(Value::as_vec3)?;
        let ground = holder.ground(pos.x, pos.z).ok()?;
        Some(Self {
            place: Vec2::new(pos.x, pos.z),
            speed: creature.number("speed-ground").filter(|&speed| speed >= LEAST_SPEED)?,
            holder,
            home: Vec2::new(home.x, home.z),
            radius: creature.number(RADIUS)?,
            // One that is too low already may go anywhere but lower, and so finds its way out.
            lowest: creature.number(ABOVE).map_or(f32::MIN, |above| above.min(ground.height)),
            max_slope: creature.number("max-slope").unwrap_or(MoverSettings::default().max_slope),
        })
    }

    /// A place on the way to a random one in its range, with a good route to it.
    pub(super) fn choose_goal(&self, random: &mut Random) -> Option<Vec2> {
        (0..TRIES).find_map(|_| {
            let (sin, cos) = math::sin_cos(random.between(-PI, PI));
            let aim = self.home + Vec2::new(cos, sin) * self.radius * random.fraction().sqrt();
            let goal = self.place + (aim - self.place).clamp_length_max(LONGEST_STROLL_M);
            self.can_walk_to(goal).then_some(goal)
        })
    }

    /// Whether it has made headway, and still has a good route ahead.
    pub(super) fn can_go_on(&self, stroll: Stroll) -> bool {
        self.place.distance(stroll.goal) <= stroll.expected_m && self.can_walk_to(stroll.goal)
    }

    fn can_walk_to(&self, goal: Vec2) -> bool {
        let distance = self.place.distance(goal);
        let probes = (distance / PROBE_M).ceil() as u32;
        distance > ARRIVED_M
            && (1..=probes).all(|probe| {
                let point = self.place.lerp(goal, probe as f32 / probes as f32);
                self.holder.ground(point.x, point.y).is_ok_and(|ground| {
                    ground.height >= self.lowest && ground.slope() <= self.max_slope
                })
            })
    }
}
