//! The goals that are about another: `flee`, `hunt` and `follow`.

use demesne_domains::kit::Field;
use demesne_domains::{Context, Entity, EntityId, Error, Op, Value, Vec3};
use demesne_physics::WalkerBody;
use demesne_physics::math::yaw_rotation;

use super::Goal;
use super::wander::{read_above, walkable};
use crate::actors::course::WAYS;
use crate::events::feet;
use crate::{Course, Damage, Target, Way, hurt, is_dead};

/// The tick at which a hunter can strike again.
const STRIKES: &str = "__strikes";
/// A goal that has charge keeps it until the other is this many times further away.
const PERSISTENCE: f32 = 1.5;
const BOLT_M: [f32; 2] = [6.0, 2.0];
/// The turns from straight away that a fleeing creature tries, in order.
const SWERVES: [f32; 7] = [0.0, 0.5, -0.5, 1.0, -1.0, 1.5, -1.5];

/// Whom a goal is about.
struct Quarry<'a> {
    /// Types, or references to entities.
    names: Vec<Result<&'a str, EntityId>>,
    within: f32,
}

impl<'a> Quarry<'a> {
    fn read(table: &Field<'a>, key: &str, within: f32) -> Self {
        let name = |it: &Field<'a>| it.value().as_entity().map(Err).or_else(|| it.text().map(Ok));
        let names = table.need(key).map(|it| it.items(64).iter().filter_map(name).collect());
        let mut quarry = Self { names: names.unwrap_or_default(), within };
        table.fill("within", &mut quarry.within, |it| it.within(0.0..=1000.0));
        quarry
    }

    /// The nearest that is alive.
    fn find<'w>(
        &self,
        creature: Entity<'w>,
        is_current: bool,
    ) -> Result<Option<Entity<'w>>, Error> {
        let (Some(holder), Some(pos)) =
            (creature.parent().filter(|it| it.bounds().is_some()), creature.pos())
        else {
            return Ok(None);
        };
        let is_it = |other: Entity<'_>| {
            let is_named = |name: &Result<&str, _>| {
                name.map_or_else(|id| id == other.id(), |it| other.entity_type().is_a(it))
            };
            other != creature && self.names.iter().any(is_named) && !is_dead(other)
        };
        let within = self.within * if is_current { PERSISTENCE } else { 1.0 };
        Ok(holder.nearest(pos, within, is_it)?.map(|it| it.0))
    }
}

/// Reads `near`, `pace` and `way`. `near` is the gap between the two bodies.
fn read_approach(table: &Field<'_>, near: f32) -> Course {
    let mut course = Course::to(Vec3::ZERO).within(near);
    table.fill("near", &mut course.near, |it| it.within(0.1..=1000.0));
    table.fill("pace", &mut course.pace, |it| it.within(0.05..=1.0));
    table.fill("way", &mut course.way, |it| it.word(&WAYS));
    course
}

fn approach(mut course: Course, creature: Entity<'_>, other: Entity<'_>) -> Course {
    course.target = Target::Entity(other.id());
    let radii =
        [creature, other].map(|it| WalkerBody::fitting(it.bbox().unwrap_or_default()).radius);
    course.within((course.near + radii[0] + radii[1]).min(1e4))
}

pub(super) struct Flee;

impl Flee {
    fn read<'a>(table: &Field<'a>) -> (Quarry<'a>, Option<f32>) {
        table.table(&["from", "within", "above", "priority"]);
        (Quarry::read(table, "from", 8.0), read_above(table))
    }
}

impl Goal for Flee {
    fn name(&self) -> &str {
        "flee"
    }

    fn priority(&self) -> f32 {
        30.0
    }

    fn check(&self, settings: &Field<'_>) {
        Self::read(settings);
    }

    fn pursue(
        &self,
        context: &mut Context<'_>,
        id: EntityId,
        settings: &Field<'_>,
        is_current: bool,
    ) -> Result<bool, Error> {
        let ((quarry, above), creature) = (Self::read(settings), context.entity(id)?);
        let threat = quarry.find(creature, is_current)?.and_then(feet);
        let (Some(threat), Some(here)) = (threat, feet(creature)) else { return Ok(false) };
        let away = (here - threat).with_y(0.0).normalize_or(Vec3::X);
        let mut ways = BOLT_M
            .into_iter()
            .flat_map(|metres| SWERVES.map(|it| yaw_rotation(it) * away * metres));
        match ways.find_map(|way| walkable(creature, here + way, above)) {
            Some(refuge) => Course::to(refuge).by(Way::Straight).set(context, id)?,
            None => Course::stop(context, id)?,
        }
        Ok(true)
    }
}

pub(super) struct Hunt;

impl Hunt {
    /// Also gives the damage of a strike, and the seconds between two.
    fn read<'a>(table: &Field<'a>) -> (Quarry<'a>, Course, f32, f32) {
        let (mut damage, mut every) = (0.0, 1.0);
        table.table(&["prey", "within", "near", "pace", "way", "damage", "every", "priority"]);
        table.fill("damage", &mut damage, |it| it.within(0.0..=1e9));
        table.fill("every", &mut every, |it| it.within(0.5..=1e6));
        (Quarry::read(table, "prey", 16.0), read_approach(table, 0.4), damage, every)
    }
}

impl Goal for Hunt {
    fn name(&self) -> &str {
        "hunt"
    }

    fn priority(&self) -> f32 {
        20.0
    }

    fn check(&self, settings: &Field<'_>) {
        Self::read(settings);
    }

    fn pursue(
        &self,
        context: &mut Context<'_>,
        id: EntityId,
        settings: &Field<'_>,
        is_current: bool,
    ) -> Result<bool, Error> {
        let ((quarry, course, damage, every), creature) =
            (Self::read(settings), context.entity(id)?);
        let Some(prey) = quarry.find(creature, is_current)? else { return Ok(false) };
        let (course, victim) = (approach(course, creature, prey), prey.id());
        let is_ready = creature
            .prop(STRIKES)
            .and_then(Value::as_i64)
            .is_none_or(|it| it <= context.tick() as i64);
        let is_in_reach = || {
            let (from, to) = (feet(creature)? + Vec3::Y * 0.1, feet(prey)? + Vec3::Y * 0.1);
            let is_wall = |it: Entity<'_>| it.is_solid() && it.mover_state().is_none();
            let wall = creature
                .parent()?
                .cast_ray(from, to - from, from.distance(to), is_wall)
                .ok()
                .flatten();
            Some(
                from.distance(to) <= course.near + 0.6
                    && wall.is_none_or(|it| it.entity.is_none_or(|it| it == victim)),
            )
        };
        let strikes = damage > 0.0 && is_ready && is_in_reach() == Some(true);
        course.set(context, id)?;
        if strikes {
            context.apply(Op::set(
                id,
                STRIKES,
                (context.tick() + context.ticks_in(every)) as i64,
            ))?;
            hurt(context, victim, Damage::new(damage).by(id).of_kind("hunt"))?;
        }
        Ok(true)
    }
}

pub(super) struct Follow;

impl Follow {
    fn read<'a>(table: &Field<'a>) -> (Quarry<'a>, Course) {
        table.table(&["leader", "within", "near", "pace", "way", "priority"]);
        (Quarry::read(table, "leader", 32.0), read_approach(table, 2.0))
    }
}

impl Goal for Follow {
    fn name(&self) -> &str {
        "follow"
    }

    fn priority(&self) -> f32 {
        10.0
    }

    fn check(&self, settings: &Field<'_>) {
        Self::read(settings);
    }

    fn pursue(
        &self,
        context: &mut Context<'_>,
        id: EntityId,
        settings: &Field<'_>,
        is_current: bool,
    ) -> Result<bool, Error> {
        let ((quarry, course), creature) = (Self::read(settings), context.entity(id)?);
        let Some(leader) = quarry.find(creature, is_current)? else { return Ok(false) };
        approach(course, creature, leader).set(context, id).map(|()| true)
    }
}
