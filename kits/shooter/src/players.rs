//! The lives of players and bots: their loadout, their death and their return.

use demesne_domains::{Context, Destination, Entity, EntityId, Error, NewEntity, Op, Value, Vec3};
use demesne_gameplay::{Course, announce, is_dead, revive};
use demesne_physics::math::{yaw_of, yaw_rotation};

use crate::arsenal::{READY_AT, VITALS, add_weapon};
use crate::bodies::{Figure, is_fighter};
use crate::names::{AMMO, FIGHTER, KEY_TYPE, RESPAWNED, SPAWN_POINT, VITALS_TYPE, WEAPON};
use crate::news::{name_of, notice, tell};
use crate::shoves::SLIDE;
use crate::store::set;
use crate::wire::{self, event::Kind};
use crate::{Arsenal, Mode, Roster, round};

pub(crate) const RESPAWN: &str = "shooter-respawn";
pub(crate) const KILLS: &str = "kills";
pub(crate) const DEATHS: &str = "deaths";
/// The tick at which one that is dead returns.
const RETURNS: &str = "_returns";
/// Without these a walker cannot move, whatever its player sends, and its client predicts the same.
const SPEEDS: [&str; 4] = ["speed-ground", "speed-jump", "speed-water", "speed-flight"];

/// Makes a character a fighter, unless it is one.
pub(crate) fn enlist(
    context: &mut Context<'_>,
    roster: &Roster,
    id: EntityId,
) -> Result<(), Error> {
    if Arsenal::of(context.entity(id)?).is_some() {
        return Ok(());
    }
    let vitals = context.apply(Op::create(id, NewEntity::of(VITALS_TYPE)))?;
    set(context, id, [(FIGHTER, true.into()), (VITALS, vitals.into())])?;
    equip(context, roster, id, false)
}

/// Its cooldown and its powers end at ticks of some zone's clock, which may not be this one's.
pub(crate) fn on_arrived(
    context: &mut Context<'_>,
    roster: &Roster,
    id: EntityId,
) -> Result<(), Error> {
    let fighter = context.entity(id)?;
    let (Some(vitals), was_dead) =
        (Arsenal::of(fighter).map(|it| it.vitals.id()), is_dead(fighter))
    else {
        return Ok(());
    };
    set(context, vitals, [(READY_AT, Value::Null), ("powers", Value::Null)])?;
    if was_dead { respawn(context, roster, id, true) } else { Ok(()) }
}

fn equip(
    context: &mut Context<'_>,
    roster: &Roster,
    id: EntityId,
    keeps_keys: bool,
) -> Result<(), Error> {
    let fighter = context.entity(id)?;
    let is_lost = |it: &Entity<'_>| {
        it.prop(WEAPON).is_some() || !keeps_keys && it.entity_type().is_a(KEY_TYPE)
    };
    let (lost, vitals) =
        (Vec::from_iter(fighter.children().filter(is_lost).map(Entity::id)), Arsenal::of(fighter));
    if let Some(vitals) = vitals.map(|it| it.vitals.id()) {
        let count = |kind| roster.player.ammo.get(kind).map_or(0, |&it| i64::from(it));
        set(
            context,
            vitals,
            [(AMMO, Value::map(roster.ammo.keys().map(|kind| (kind, count(kind).into()))))],
        )?;
    }
    lost.into_iter().try_for_each(|item| context.apply(Op::delete(item)).map(drop))?;
    roster.player.weapons.iter().try_for_each(|name| add_weapon(context, id, name))
}

pub(crate) fn on_died(
    context: &mut Context<'_>,
    roster: &Roster,
    id: EntityId,
    by: Option<EntityId>,
) -> Result<(), Error> {
    Course::stop(context, id)?;
    let ticks = context.ticks_in(roster.game.respawn);
    let returns = Value::Int((context.tick() + ticks) as i64);
    let stilled = SPEEDS
        .map(|it| (it, 0.into()))
        .into_iter()
        .chain([("solid", false.into()), (RETURNS, returns)]);
    context
        .apply(Op::patch(id, stilled.map(|(name, value)| (name.to_owned(), value)).collect()))?;
    context.send_after(ticks, Op::tick(id, RESPAWN))?;
    count(context, id, DEATHS, 1)?;

    let (victim, killer) =
        (name_of(context.entity(id)?), by.and_then(|it| context.entity(it).ok()));
    let text = match killer.filter(|it| it.id() != id) {
        Some(killer) if is_fighter(killer) => format!("{} killed {victim}", name_of(killer)),
        Some(killer) => {
            format!("{victim} was killed by a {}", killer.entity_type().name().replace('-', " "))
        }
        None => format!("{victim} died"),
    };
    notice(context, text)
}

/// Counts a kill. In a deathmatch only players count, and killing oneself or a friend costs one.
pub(crate) fn credit(
    context: &mut Context<'_>,
    roster: &Roster,
    killer: EntityId,
    victim: EntityId,
) -> Result<(), Error> {
    let is_player = |id| context.entity(id).is_ok_and(is_fighter);
    let change = match (roster.game.mode, is_player(victim)) {
        _ if !is_player(killer) => return Ok(()),
        (Mode::Deathmatch, true) if killer != victim => 1,
        (Mode::Coop, false) => 1,
        (_, true) => -1,
        (_, false) => return Ok(()),
    };
    let (kills, limit) =
        (count(context, killer, KILLS, change)?, i64::from(roster.game.kill_limit));
    if roster.game.mode == Mode::Deathmatch && limit > 0 && kills >= limit {
        let result = format!("{} wins", name_of(context.entity(killer)?));
        round::end(context, roster, killer, result)?;
    }
    Ok(())
}

pub(crate) fn tally(fighter: Entity<'_>, name: &str) -> i64 {
    fighter.prop(name).and_then(Value::as_f64).unwrap_or(0.0) as i64
}

fn count(context: &mut Context<'_>, id: EntityId, name: &str, change: i64) -> Result<i64, Error> {
    let count = tally(context.entity(id)?, name).saturating_add(change);
    set(context, id, [(name, count.into())]).map(|()| count)
}

pub(crate) fn respawn_if_due(
    context: &mut Context<'_>,
    roster: &Roster,
    id: EntityId,
) -> Result<(), Error> {
    let fighter = context.entity(id)?;
    match is_dead(fighter) && tally(fighter, RETURNS) <= context.tick() as i64 {
        true => respawn(context, roster, id, roster.game.mode == Mode::Coop),
        false => Ok(()),
    }
}

pub(crate) fn respawn(
    context: &mut Context<'_>,
    roster: &Roster,
    id: EntityId,
    keeps_keys: bool,
) -> Result<(), Error> {
    revive(context, id, roster.player.health)?;
    let restored = SPEEDS.into_iter().chain(["solid", RETURNS, SLIDE]);
    context.apply(Op::patch(id, restored.map(|it| (it.to_owned(), Value::Null)).collect()))?;
    equip(context, roster, id, keeps_keys)?;
    if let Some(start) = start(context, roster, Some(id)) {
        context.apply(Op::move_to(id, start))?;
    }
    let yaw = yaw_of(context.entity(id)?.orientation());
    tell(context, vec![id], Kind::Respawned(wire::Respawned { yaw }))?;
    announce(context, RESPAWNED, id, Value::Null)
}

/// A random spawn point: in a deathmatch, of the half that are furthest from all others.
pub(crate) fn start(
    context: &mut Context<'_>,
    roster: &Roster,
    of: Option<EntityId>,
) -> Option<Destination> {
    let (holder, others) = (context.holder(), Figure::fighters(context, context.holder()));
    let is_start = |it: &Entity<'_>| {
        it.prop(SPAWN_POINT) == Some(&true.into()) && it.ancestors().any(|it| it.id() == holder)
    };
    let place = |it: Entity<'_>| Some((it.parent()?.id(), it.pos()?, yaw_of(it.orientation())));
    let mut starts = Vec::from_iter(context.having(SPAWN_POINT).filter(is_start).filter_map(place));
    if roster.game.mode == Mode::Deathmatch {
        let room = |pos: Vec3| {
            others
                .iter()
                .filter(|it| Some(it.id) != of)
                .map(|it| it.feet.distance(pos))
                .fold(f32::MAX, f32::min)
        };
        starts.sort_by_cached_key(|it| std::cmp::Reverse(room(it.1).to_bits()));
        starts.truncate(starts.len().div_ceil(2));
    }
    let (domain, pos, yaw) = *starts.get(context.random().below(starts.len() as u64) as usize)?;
    Some(Destination::from(domain).at(pos).facing(yaw_rotation(yaw)))
}
