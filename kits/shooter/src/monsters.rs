//! The chase brain.

use demesne_domains::{Context, Destination, Entity, EntityId, Error, Op, State, Value, Vec3};
use demesne_gameplay::{Course, Difficulty, governed, is_dead, is_turn_of, revive};
use demesne_physics::math::{atan2, yaw_of, yaw_rotation};
use serde::{Deserialize, Serialize};

use crate::arsenal::cooled;
use crate::bodies::{EYE_SHARE, Figure, is_fighter};
use crate::delivery::{Attack, Fight};
use crate::names::{MONSTER, NAME, STATE};
use crate::store::{self, BRAIN, set};
use crate::{Monster, Roster, pickups};

/// Where it was put: `[x, y, z, yaw]`.
const POST: &str = "__post";
/// Each monster thinks this often, on its own phase.
pub(crate) const THINK_S: f32 = 0.1;
/// An idle monster looks at this many of the players in its range at a time, in turn.
const LOOKS: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Mood {
    Idle,
    Alert,
    Chase,
    Attack,
    Hurt,
    Dead,
}

const MOODS: [(&str, Mood); 6] = [
    ("idle", Mood::Idle),
    ("alert", Mood::Alert),
    ("chase", Mood::Chase),
    ("attack", Mood::Attack),
    ("hurt", Mood::Hurt),
    ("dead", Mood::Dead),
];

/// Times are ticks.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Brain {
    target: Option<EntityId>,
    /// The end of the alert or the hurt.
    until: u64,
    /// While it does not see its target: when it gives up.
    forgets: Option<u64>,
    ready: f64,
    numb: u64,
}

fn kind_of<'r>(roster: &'r Roster, monster: Entity<'_>) -> Option<&'r Monster> {
    roster.monsters.get(monster.prop(MONSTER)?.as_str()?)
}

fn mood_of(monster: Entity<'_>) -> Mood {
    let name = monster.prop(STATE).and_then(Value::as_str);
    MOODS.iter().find(|it| Some(it.0) == name).map_or(Mood::Idle, |it| it.1)
}

/// Only a chasing monster moves.
fn enter(context: &mut Context<'_>, id: EntityId, mood: Mood) -> Result<(), Error> {
    if mood_of(context.entity(id)?) == mood {
        return Ok(());
    }
    if mood != Mood::Chase {
        Course::stop(context, id)?;
    }
    set(context, id, [(STATE, MOODS[mood as usize].0.into())])
}

pub(crate) fn think_all(context: &mut Context<'_>, fight: &mut Fight<'_>) {
    let (tick, period, holder) = (context.tick(), context.ticks_in(THINK_S), context.holder());
    let due =
        context.having(MONSTER).filter(|&it| is_turn_of(it.id(), tick, period) && !is_dead(it));
    let due = Vec::from_iter(
        due.filter(|&it| demesne_gameplay::is_governed(it, holder, NAME)).map(Entity::id),
    );
    let players = if due.is_empty() { Vec::new() } else { Figure::fighters(context, holder) };
    store::each(context, due, |context, id| think(context, fight, &players, id));
}

fn think(
    context: &mut Context<'_>,
    fight: &mut Fight<'_>,
    players: &[Figure],
    id: EntityId,
) -> Result<(), Error> {
    let (monster, now, roster) = (context.entity(id)?, context.tick(), fight.roster);
    let (Some(kind), Some(me)) = (kind_of(roster, monster), Figure::of(monster)) else {
        return Ok(());
    };
    let (Some(weapon), mood) = (roster.weapons.get(&kind.attack), mood_of(monster)) else {
        return Ok(());
    };
    if mood == Mood::Idle {
        return match spot(context, &me, kind, players) {
            Some(player) => alert(context, kind, id, player),
            None => Ok(()),
        };
    }
    let before: Brain = store::load(context, BRAIN, id).unwrap_or_default();
    if matches!(mood, Mood::Alert | Mood::Hurt) && now < before.until {
        return Ok(());
    }
    let (mut brain, mut target) = (before, players.iter().find(|it| Some(it.id) == before.target));
    let mut aim = target
        .filter(|it| it.feet.distance(me.feet) <= kind.sight)
        .and_then(|it| me.sees(context, it, true));
    // One that has lost sight of its prey takes any other that it sees.
    let is_looking =
        aim.is_none() && (target.is_none() || is_turn_of(id, now / context.ticks_in(THINK_S), 4));
    if let Some(other) = is_looking.then(|| spot(context, &me, kind, players)).flatten() {
        (target, aim) = (Some(other), me.sees(context, other, true));
    }
    brain.forgets =
        aim.is_none().then(|| before.forgets.unwrap_or(now + context.ticks_in(kind.memory)));
    let target = target.filter(|_| brain.forgets.is_none_or(|it| now < it));
    brain.target = target.map(|it| it.id);
    match (target, aim) {
        (None, _) => enter(context, id, Mood::Idle)?,
        (Some(target), Some(aim)) if is_in_range(&me, target, aim, weapon.range) => {
            enter(context, id, Mood::Attack)?;
            face(context, &me, target.feet)?;
            if brain.ready <= now as f64 {
                brain.ready = cooled(context, weapon, brain.ready, context.ticks_in(THINK_S));
                let origin = me.at(EYE_SHARE);
                let direction = (aim - origin).normalize_or(Vec3::NEG_Y);
                fight.deliver(
                    context,
                    &Attack {
                        by: id,
                        weapon: &kind.attack,
                        origin,
                        direction,
                        seen_tick: None,
                        number: 0,
                    },
                )?;
            }
        }
        (Some(target), _) => {
            enter(context, id, Mood::Chase)?;
            Course::to(target.id).within(0.1).set(context, id)?;
        }
    }
    if brain == before { Ok(()) } else { store::save(context, BRAIN, id, &brain) }
}

/// The range is from axis to axis. But a blow must land, and bodies that touch are in any range.
fn is_in_range(me: &Figure, target: &Figure, aim: Vec3, range: f32) -> bool {
    let origin = me.at(EYE_SHARE);
    (target.feet - me.feet).with_y(0.0).length() <= range.max(me.radius + target.radius + 0.1)
        && target
            .meet(origin, (aim - origin).normalize_or(Vec3::NEG_Y), 0.0)
            .is_some_and(|it| it <= range)
}

fn spot<'p>(
    state: &State,
    me: &Figure,
    kind: &Monster,
    players: &'p [Figure],
) -> Option<&'p Figure> {
    let distance = |it: &Figure| it.feet.distance_squared(me.feet);
    let mut near = Vec::from_iter(
        players
            .iter()
            .filter(|it| it.domain == me.domain && distance(it) <= kind.sight * kind.sight),
    );
    near.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    // The nearest every time, and the rest in turn.
    if near.len() > LOOKS {
        let turn = (state.tick() / state.ticks_in(THINK_S)) as usize % (near.len() - 1);
        near.swap(1, 1 + turn);
    }
    near.into_iter().take(LOOKS).find(|it| me.sees(state, it, near_enough(me, it)).is_some())
}

/// From near by, a head above cover is enough to be noticed.
fn near_enough(me: &Figure, player: &Figure) -> bool {
    me.feet.distance(player.feet) < 8.0
}

fn alert(
    context: &mut Context<'_>,
    kind: &Monster,
    id: EntityId,
    player: &Figure,
) -> Result<(), Error> {
    let monster = context.entity(id)?;
    let (me, seconds) =
        (Figure::of(monster), kind.alert_time * Difficulty::of(monster).reaction_time);
    let (before, until): (Brain, _) = (
        store::load(context, BRAIN, id).unwrap_or_default(),
        context.tick() + context.ticks_in(seconds),
    );
    store::save(
        context,
        BRAIN,
        id,
        &Brain { target: Some(player.id), until, forgets: None, ..before },
    )?;
    enter(context, id, Mood::Alert)?;
    me.map_or(Ok(()), |me| face(context, &me, player.feet))
}

pub(crate) fn face(context: &mut Context<'_>, me: &Figure, point: Vec3) -> Result<(), Error> {
    let (way, propel) = (point - me.feet, context.entity(me.id)?.propel());
    context.steer(me.id, propel, Some(atan2(-way.x, -way.z)))
}

/// A wound turns it on who dealt it, and may stop it with pain.
pub(crate) fn on_hurt(
    context: &mut Context<'_>,
    roster: &Roster,
    id: EntityId,
    by: Option<EntityId>,
) -> Result<(), Error> {
    let monster = context.entity(id)?;
    let Some(kind) = kind_of(roster, monster).filter(|_| !is_dead(monster)) else { return Ok(()) };
    let attacker =
        by.and_then(|it| context.entity(it).ok()).filter(|&it| is_fighter(it)).and_then(Figure::of);
    if let Some(attacker) = attacker.filter(|_| mood_of(monster) == Mood::Idle) {
        alert(context, kind, id, &attacker)?;
    }
    let (mut brain, now): (Brain, _) =
        (store::load(context, BRAIN, id).unwrap_or_default(), context.tick());
    if let Some(attacker) = attacker {
        (brain.target, brain.forgets) = (Some(attacker.id), None);
    }
    if now >= brain.numb && context.random().fraction() < kind.pain_chance {
        (brain.until, brain.numb) =
            (now + context.ticks_in(kind.hurt_time), now + context.ticks_in(kind.pain_cooldown));
        enter(context, id, Mood::Hurt)?;
    }
    store::save(context, BRAIN, id, &brain)
}

pub(crate) fn on_died(
    context: &mut Context<'_>,
    roster: &Roster,
    id: EntityId,
) -> Result<(), Error> {
    enter(context, id, Mood::Dead)?;
    set(context, id, [("solid", false.into())])?;
    store::forget(context, BRAIN, id);
    let monster = context.entity(id)?;
    match kind_of(roster, monster).and_then(|it| it.drop.as_ref()).zip(Figure::of(monster)) {
        Some((pickup, at)) => pickups::leave(context, pickup, &at),
        None => Ok(()),
    }
}

pub(crate) fn on_created(context: &mut Context<'_>, id: EntityId) -> Result<(), Error> {
    let monster = context.entity(id)?;
    let post = monster.pos().map(|it| it.extend(yaw_of(monster.orientation())).to_array());
    post.map_or(Ok(()), |post| set(context, id, [(POST, post.into())]))
}

/// Puts every monster back at its post, alive and idle.
pub(crate) fn reset_all(context: &mut Context<'_>) {
    let all = Vec::from_iter(governed(context, context.holder(), NAME, MONSTER).map(Entity::id));
    store::each(context, all, |context, id| {
        let monster = context.entity(id)?;
        let numbers = monster.prop(POST).and_then(Value::as_list).unwrap_or_default();
        let post = Vec::from_iter(numbers.iter().filter_map(Value::as_f64).map(|it| it as f32));
        let health = monster.entity_type().prop("health").and_then(Value::as_f64).unwrap_or(1.0);
        revive(context, id, health as f32)?;
        enter(context, id, Mood::Idle)?;
        set(context, id, [("solid", Value::Null)])?;
        store::forget(context, BRAIN, id);
        if let [x, y, z, yaw] = post[..] {
            context
                .apply(Op::move_to(id, Destination::from([x, y, z]).facing(yaw_rotation(yaw))))?;
        }
        Ok(())
    });
}
