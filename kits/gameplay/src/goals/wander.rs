//! The goal `wander`, and the ground that a creature will cross without a search.

use std::f32::consts::PI;

use demesne_domains::kit::Field;
use demesne_domains::{Context, Entity, EntityId, Error, Op, Value, Vec3};
use demesne_physics::{MAX_COORDINATE, MoverSettings, math};

use super::Goal;
use crate::events::feet;
use crate::nav::{Build, level_grid};
use crate::{Course, Target, Way};

const HOME: &str = "__home";
/// A creature that finds no place in this many tries goes on pausing.
const TRIES: u32 = 6;
const LONGEST_STROLL_M: f32 = 12.0;
/// The chance that a pause ends at a decision, which makes it 3.5 s on average.
const RESTLESSNESS: f32 = 1.0 / 7.0;
/// The ground along a way is looked at this often.
const PROBE_M: f32 = 0.5;

pub(super) struct Wander;

struct Settings {
    radius: f32,
    above: Option<f32>,
    pace: f32,
}

fn read(table: &Field<'_>) -> Settings {
    let mut it = Settings { radius: 10.0, above: read_above(table), pace: 1.0 };
    table.table(&["radius", "above", "pace", "priority"]);
    table.fill("radius", &mut it.radius, |it| it.within(0.0..=10_000.0));
    table.fill("pace", &mut it.pace, |it| it.within(0.05..=1.0));
    it
}

pub(super) fn read_above(table: &Field<'_>) -> Option<f32> {
    table.get("above")?.within(-MAX_COORDINATE..=MAX_COORDINATE)
}

impl Goal for Wander {
    fn name(&self) -> &str {
        "wander"
    }

    fn priority(&self) -> f32 {
        0.0
    }

    fn check(&self, settings: &Field<'_>) {
        read(settings);
    }

    fn pursue(
        &self,
        context: &mut Context<'_>,
        id: EntityId,
        settings: &Field<'_>,
        is_current: bool,
    ) -> Result<bool, Error> {
        let (Settings { radius, above, pace }, creature) = (read(settings), context.entity(id)?);
        let Some(here) = feet(creature) else { return Ok(false) };
        let Some(home) = creature.prop(HOME).and_then(Value::as_vec3) else {
            context.apply(Op::set(id, HOME, here))?;
            return Course::stop(context, id).map(|()| true);
        };
        if let Some(course) = Course::of(creature) {
            let speed = creature.number("speed-ground").unwrap_or(0.0) * pace;
            let goes_on = |to: Vec3| {
                let headway = creature.velocity().dot((to - here).with_y(0.0).normalize_or_zero());
                headway > 0.5 * speed && walkable(creature, to, above).is_some()
            };
            if !(is_current && matches!(course.target, Target::Point(to) if goes_on(to))) {
                Course::stop(context, id)?;
            }
            return Ok(true);
        }
        let mut random = context.random().clone();
        let (creature, tries) =
            (context.entity(id)?, if random.fraction() < RESTLESSNESS { TRIES } else { 0 });
        let place = (0..tries).find_map(|_| {
            let (sin, cos) = math::sin_cos(random.between(-PI, PI));
            let aim = home + Vec3::new(cos, 0.0, sin) * radius * random.fraction().sqrt();
            let way = (aim - here).with_y(0.0).clamp_length_max(LONGEST_STROLL_M);
            walkable(creature, here + way, above).filter(|_| way.length() > PROBE_M)
        });
        *context.random() = random;
        let stroll =
            |it| Course::to(it).by(Way::Straight).within(0.2).at_pace(pace).set(context, id);
        place.map_or(Ok(()), stroll).map(|()| true)
    }
}

/// The floor at `to`, if the straight way there is in the domain, not too steep, and not below `above`.
pub(super) fn walkable(creature: Entity<'_>, to: Vec3, above: Option<f32>) -> Option<Vec3> {
    let (holder, from) = (creature.parent()?, feet(creature)?);
    // One that is too low already may go anywhere but lower, and so finds its way out.
    let lowest = above
        .map_or(f32::MIN, |it| it.min(holder.ground(from.x, from.z).map_or(it, |it| it.height)));
    if let Some(grid) = level_grid(holder) {
        let floor = grid.floor_at(to).filter(|it| it.y >= lowest)?;
        return grid.is_straight(from, floor, &Build::of(creature)).then_some(floor);
    }
    let max_slope = creature.number("max-slope").unwrap_or(MoverSettings::default().max_slope);
    let probes = ((to - from).with_y(0.0).length() / PROBE_M).ceil().max(1.0) as u32;
    (1..=probes).try_fold(to, |_, probe| {
        let point = from.lerp(to, probe as f32 / probes as f32);
        let ground = holder.ground(point.x, point.z).ok()?;
        (ground.height >= lowest && ground.slope() <= max_slope)
            .then_some(point.with_y(ground.height))
    })
}
