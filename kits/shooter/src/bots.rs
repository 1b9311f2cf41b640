//! Fighters that the server plays. They have a player's arsenal, and fire by its rules.

use demesne_domains::{Context, Entity, EntityId, Error, NewEntity, Op, Value, Vec3};
use demesne_gameplay::{Course, Difficulty, Vitals, governed, is_dead, is_turn_of};

use crate::arsenal::{spend, wield};
use crate::bodies::{EYE_SHARE, Figure};
use crate::delivery::{Attack, Fight, scatter};
use crate::monsters::{THINK_S, face};
use crate::names::{BOT, GIFT, MONSTER, NAME};
use crate::store::{self, BRAIN};
use crate::{Arsenal, Mode, Roster, Weapon, news, pickups, players};

/// On the bots that the roster's number accounts for.
const HIRED: &str = "__hired";
const SIGHT_M: f32 = 40.0;
/// How many of the nearest enemies it looks for at a time.
const LOOKS: usize = 3;
/// Its reaction time, and the error in its aim, before difficulty.
const REACTION_S: f32 = 0.4;
const WAVER: f32 = 0.05;
const FIGHTING_RANGE_M: f32 = 8.0;
/// It makes for a pickup that is this near, and gives that up after this long.
const ERRAND_M: f32 = 12.0;
const ERRAND_S: f32 = 5.0;

/// The enemy in its sight, the tick from which it fires, and the tick until which it is on an errand.
type Brain = (Option<EntityId>, u64, u64);

/// Hires or dismisses a bot now and then, until there are as many as the roster says.
pub(crate) fn muster(context: &mut Context<'_>, roster: &Roster) -> Result<(), Error> {
    if !context.tick().is_multiple_of(context.ticks_in(0.25)) {
        return Ok(());
    }
    let hired =
        governed(context, context.holder(), NAME, BOT).filter(|it| it.prop(HIRED).is_some());
    let hired = Vec::from_iter(hired.map(Entity::id));
    if let Some(&bot) = hired.get(roster.game.bots as usize) {
        let carried = Vec::from_iter(context.entity(bot)?.children().map(Entity::id));
        carried
            .into_iter()
            .chain([bot])
            .try_for_each(|it| context.apply(Op::delete(it)).map(drop))?;
    } else if hired.len() < roster.game.bots as usize {
        let start = players::start(context, roster, None).unwrap_or_default();
        let mut bot =
            NewEntity::of(BOT).with("name", format!("Bot {}", hired.len() + 1)).with(HIRED, true);
        (bot.pos, bot.orientation) = (start.pos, start.orientation);
        context.apply(Op::create(start.parent.unwrap_or(context.holder()), bot))?;
    }
    Ok(())
}

pub(crate) fn think_all(context: &mut Context<'_>, fight: &mut Fight<'_>) {
    let (tick, period, holder) = (context.tick(), context.ticks_in(THINK_S), context.holder());
    let due = governed(context, holder, NAME, BOT)
        .filter(|&it| is_turn_of(it.id(), tick, period) && !is_dead(it));
    let due = Vec::from_iter(due.map(Entity::id));
    if due.is_empty() {
        return;
    }
    // With nobody there, they would play the game to its end.
    if news::everyone(context).is_empty() {
        return store::each(context, due, Course::stop);
    }
    let fighters = Figure::fighters(context, holder);
    let monsters =
        governed(context, holder, NAME, MONSTER).filter(|&it| !is_dead(it)).filter_map(Figure::of);
    let is_deathmatch = fight.roster.game.mode == Mode::Deathmatch;
    let enemies =
        Vec::from_iter(monsters.chain(fighters.iter().copied().filter(|_| is_deathmatch)));
    let is_leader = |it: &Figure| context.entity(it.id).is_ok_and(Entity::is_player);
    let sought = if is_deathmatch {
        enemies.clone()
    } else {
        fighters.into_iter().filter(is_leader).collect()
    };
    store::each(context, due, |context, id| think(context, fight, &enemies, &sought, id));
}

fn nearest_first<'a>(me: &Figure, others: &'a [Figure], within: f32) -> Vec<&'a Figure> {
    let distance = |it: &Figure| it.feet.distance(me.feet);
    let mut near = Vec::from_iter(
        others
            .iter()
            .filter(|it| it.id != me.id && it.domain == me.domain && distance(it) <= within),
    );
    near.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    near
}

fn think(
    context: &mut Context<'_>,
    fight: &mut Fight<'_>,
    enemies: &[Figure],
    sought: &[Figure],
    id: EntityId,
) -> Result<(), Error> {
    let (bot, now, roster) = (context.entity(id)?, context.tick(), fight.roster);
    let (Some(me), Some(arsenal)) = (Figure::of(bot), Arsenal::of(bot)) else { return Ok(()) };
    let before: Brain = store::load(context, BRAIN, id).unwrap_or_default();
    let (mut brain, slowness) = (before, Difficulty::of(bot).reaction_time);
    let near = nearest_first(&me, enemies, SIGHT_M).into_iter().take(LOOKS);
    let seen = near.into_iter().find_map(|it| Some((it, me.sees(context, it, true)?)));
    if seen.map(|it| it.0.id) != brain.0 {
        (brain.0, brain.1) =
            (seen.map(|it| it.0.id), now + context.ticks_in(REACTION_S * slowness));
    }
    if let Some((enemy, aim)) = seen {
        let distance = enemy.distance(me.at(EYE_SHARE));
        let suits = |it: &Weapon| it.range >= distance && it.blast_radius < distance.max(0.01);
        arsenal.best(roster, suits).map_or(Ok(()), |it| wield(context, id, it))?;
        let wielded = Arsenal::of(context.entity(id)?).and_then(Arsenal::wielded);
        if let Some((name, weapon)) = wielded.and_then(|it| roster.weapons.get_key_value(it)) {
            let near = (weapon.range * 0.6).min(FIGHTING_RANGE_M.max(2.0 * weapon.blast_radius));
            Course::to(enemy.id).within(near).set(context, id)?;
            face(context, &me, enemy.feet)?;
            if now >= brain.1
                && distance <= weapon.range
                && spend(context, roster, id, weapon, context.ticks_in(THINK_S))?
            {
                let origin = me.at(EYE_SHARE);
                let direction = scatter(
                    (aim - origin).normalize_or(Vec3::NEG_Y),
                    (WAVER * slowness).min(1.0),
                    context.random(),
                );
                fight.deliver(
                    context,
                    &Attack { by: id, weapon: name, origin, direction, seen_tick: None, number: 0 },
                )?;
            }
        }
        brain.2 = 0;
    } else if now >= brain.2 || Course::progress(bot).is_none_or(|it| it.is_blocked) {
        let (near, errand) =
            (nearest_first(&me, sought, f32::MAX), errand(context, roster, bot, &me));
        // Errands and the hunt take turns, so that a pickup that it cannot reach does not keep it.
        let is_errands_turn =
            (now / context.ticks_in(ERRAND_S)).wrapping_add(id.0).is_multiple_of(2)
                || near.is_empty();
        match (errand.filter(|_| is_errands_turn), near.first()) {
            (Some(pos), _) => {
                brain.2 = now + context.ticks_in(ERRAND_S);
                Course::to(pos).within(0.3).set(context, id)?;
            }
            (None, Some(it)) => Course::to(it.id)
                .within(if roster.game.mode == Mode::Coop { 3.0 } else { 0.5 })
                .set(context, id)?,
            (None, None) => Course::stop(context, id)?,
        }
    }
    if brain == before { Ok(()) } else { store::save(context, BRAIN, id, &brain) }
}

/// The nearest pickup that it has a use for. Beside players it takes only weapons, which come back.
fn errand(context: &Context<'_>, roster: &Roster, bot: Entity<'_>, me: &Figure) -> Option<Vec3> {
    let (arsenal, vitals) = (Arsenal::of(bot)?, Vitals::of(bot)?);
    let is_wanted = |item: &Entity<'_>| {
        let part =
            |key| item.prop(GIFT).and_then(|it| it.get(key)).and_then(Value::as_str).unwrap_or("");
        match part("kind") {
            "weapon" => arsenal.weapons().all(|it| it.0 != part("of")),
            _ if roster.game.mode == Mode::Coop => false,
            "health" => vitals.health < vitals.max_health,
            "armour" => vitals.armour < vitals.max_armour,
            "ammo" => {
                roster.ammo.get(part("of")).is_some_and(|&most| arsenal.ammo(part("of")) < most)
            }
            kind => kind == "power",
        }
    };
    let is_near = |it: &Entity<'_>| {
        it.pos().is_some_and(|pos| pos.distance(me.feet) <= ERRAND_M) && it.parent() == bot.parent()
    };
    let wanted =
        context.having(GIFT).filter(is_near).filter(|&it| pickups::is_lying(it)).filter(is_wanted);
    wanted.filter_map(Entity::pos).min_by_key(|it| it.distance(me.feet).to_bits())
}
