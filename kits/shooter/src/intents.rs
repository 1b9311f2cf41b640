//! What players ask for. It waits in a record until its turn in the step.

use demesne_domains::{Code, Context, Entity, EntityId, Error, Message, Vec3};
use demesne_gameplay::{Mechanism, MechanismKind, is_dead, operate};
use prost::Message as _;
use serde::{Deserialize, Serialize};

use crate::arsenal::{LAST_SHOT, spend, wield};
use crate::bodies::{eye, is_clear, is_scenery};
use crate::delivery::{Attack, Fight};
use crate::news::tell;
use crate::store::{self, INTENTS};
use crate::wire::{self, event, intent};
use crate::{Arsenal, Roster};

/// A shot that is at most this early waits for its weapon.
const EARLY_S: f32 = 0.25;
const MOST_WAITING: usize = 32;
/// A client's eye may be this far from the server's, since its movement is applied a little late.
const DRIFT_M: f32 = 1.0;

#[derive(Clone, Serialize, Deserialize)]
enum Intent {
    Fire {
        number: u64,
        direction: [f32; 3],
        origin: Option<[f32; 3]>,
        held: bool,
        seen_tick: Option<f64>,
    },
    Select(Result<String, u32>),
    Use([f32; 3]),
}

pub(crate) fn admit(
    context: &mut Context<'_>,
    id: EntityId,
    message: &Message,
    seen_tick: Option<f64>,
) -> Result<(), Error> {
    let invalid = |what: &str| Error::new(Code::Invalid, what);
    let aim = |it: Option<wire::Vec3>| {
        let direction = it.and_then(|it| Vec3::from(it).try_normalize());
        direction
            .map(Into::into)
            .ok_or_else(|| invalid("the direction is missing, has no length or is not finite"))
    };
    let decoded = wire::Intent::decode(&*message.bytes).ok().and_then(|it| it.kind);
    let player = context.entity(id)?;
    let arsenal = Arsenal::of(player)
        .ok_or_else(|| Error::new(Code::Conflict, "this character has no arsenal"))?;
    let intent = match decoded.ok_or_else(|| invalid("the message is no intent of the shooter"))? {
        intent::Kind::Fire(wire::Fire { number, direction, origin, held }) => {
            let origin = origin.map(Vec3::from).filter(|it| it.is_finite()).map(Into::into);
            Intent::Fire { number, direction: aim(direction)?, origin, held, seen_tick }
        }
        intent::Kind::Select(select) => Intent::Select(match select.choice {
            Some(wire::select::Choice::Slot(slot)) => Err(slot),
            Some(wire::select::Choice::Weapon(name))
                if arsenal.weapons().any(|it| it.0 == name) =>
            {
                Ok(name)
            }
            _ => return Err(Error::new(Code::NotFound, "the character owns no such weapon")),
        }),
        intent::Kind::Use(used) => Intent::Use(aim(used.direction)?),
    };
    let mut waiting: Vec<Intent> = store::load(context, INTENTS, id).unwrap_or_default();
    if waiting.len() >= MOST_WAITING {
        return Err(Error::new(Code::Limit, format!("{MOST_WAITING} intents are waiting already")));
    }
    waiting.push(intent);
    store::save(context, INTENTS, id, &waiting)
}

/// The use key, which waits for no weapon.
pub(crate) fn use_keys(context: &mut Context<'_>) {
    for id in store::having(context, INTENTS) {
        let mut waiting: Vec<Intent> = store::load(context, INTENTS, id).unwrap_or_default();
        let Some(Intent::Use(direction)) =
            waiting.iter().rfind(|it| matches!(it, Intent::Use(_))).cloned()
        else {
            continue;
        };
        waiting.retain(|it| !matches!(it, Intent::Use(_)));
        keep(context, id, &waiting);
        store::each(context, [id], |context, id| press(context, id, direction.into()));
    }
}

fn press(context: &mut Context<'_>, id: EntityId, direction: Vec3) -> Result<(), Error> {
    let player = context.entity(id)?;
    let (holder, reach) = (player.holder(), player.number("reach").unwrap_or(0.0));
    let Some(eye) = eye(player).filter(|_| !is_dead(player)) else { return Ok(()) };
    let is_usable =
        |it: Entity<'_>| Mechanism::of(it).is_some_and(|it| it.kind != MechanismKind::Trigger);
    let looked_at = holder.cast_ray(eye, direction, reach, |it| is_scenery(it) || is_usable(it))?;
    let looked_at =
        looked_at.and_then(|it| context.entity(it.entity?).ok()).filter(|&it| is_usable(it));
    let is_at_hand = |it: Entity<'_>| {
        let spot = it
            .shape()
            .zip(it.pos())
            .map(|(shape, pos)| shape.bounds_at(pos, it.orientation()).clamp(eye));
        is_usable(it)
            && spot.is_some_and(|spot| is_clear(holder, eye, spot.move_towards(eye, 0.05), it.id()))
    };
    match looked_at.map_or_else(
        || holder.nearest(eye, reach, is_at_hand).map(|it| it.map(|it| it.0)),
        |it| Ok(Some(it)),
    )? {
        Some(mechanism) => operate(context, mechanism.id(), id).map(drop),
        None => tell(
            context,
            vec![id],
            event::Kind::Used(wire::Used { mechanism: 0, outcome: "nothing".to_owned() }),
        ),
    }
}

/// Selects and fires, in the order asked. With no `fight`, the round is over and shots are dropped.
pub(crate) fn work_weapons(
    context: &mut Context<'_>,
    roster: &Roster,
    mut fight: Option<&mut Fight<'_>>,
) {
    for id in store::having(context, INTENTS) {
        let mut waiting: Vec<Intent> = store::load(context, INTENTS, id).unwrap_or_default();
        let is_ready = |context: &Context<'_>, intent: &Intent| {
            let arsenal = context.entity(id).ok().and_then(Arsenal::of);
            let early = arsenal.map_or(0.0, |it| it.ready_at() - context.tick() as f64);
            !matches!(intent, Intent::Fire { .. })
                || early <= 0.0
                || early > context.ticks_in(EARLY_S) as f64
        };
        let before = waiting.len();
        while waiting.first().is_some_and(|it| is_ready(context, it)) {
            let intent = waiting.remove(0);
            store::each(context, [id], |context, id| {
                carry_out(context, roster, fight.as_deref_mut(), id, &intent)
            });
        }
        if waiting.len() < before || before == 0 {
            keep(context, id, &waiting);
        }
    }
}

fn keep(context: &mut Context<'_>, id: EntityId, waiting: &[Intent]) {
    if waiting.is_empty() || store::save(context, INTENTS, id, &waiting).is_err() {
        store::forget(context, INTENTS, id);
    }
}

fn carry_out(
    context: &mut Context<'_>,
    roster: &Roster,
    fight: Option<&mut Fight<'_>>,
    id: EntityId,
    intent: &Intent,
) -> Result<(), Error> {
    let player = context.entity(id)?;
    let (Some(arsenal), is_able) = (Arsenal::of(player), !is_dead(player) && !player.is_parked())
    else {
        return Ok(());
    };
    match *intent {
        Intent::Select(ref choice) if is_able => {
            let chosen = match choice {
                Ok(name) => arsenal.weapons().find(|it| it.0 == name).map(|it| it.1),
                Err(slot) => arsenal.next_in_slot(roster, *slot),
            };
            chosen.map_or(Ok(()), |weapon| wield(context, id, weapon))
        }
        Intent::Fire { number, direction, origin, held, seen_tick } => {
            let wielded = arsenal.wielded().and_then(|it| roster.weapons.get_key_value(it));
            let wielded = wielded.filter(|it| is_able && (it.1.automatic || !held));
            let is_plausible = |eye: Vec3, it: Vec3| {
                it.distance(eye) <= DRIFT_M && is_clear(player.holder(), eye, it, id)
            };
            let origin = eye(player).map(|eye| {
                origin.map(Vec3::from).filter(|&it| is_plausible(eye, it)).unwrap_or(eye)
            });
            let vitals = arsenal.vitals.id();
            store::set(
                context,
                vitals,
                [(LAST_SHOT, (number.min(i64::MAX as u64) as i64).into())],
            )?;
            match (wielded, origin, fight) {
                (Some((name, weapon)), Some(origin), Some(fight))
                    if spend(context, roster, id, weapon, 1)? =>
                {
                    fight.deliver(
                        context,
                        &Attack {
                            by: id,
                            weapon: name,
                            origin,
                            direction: direction.into(),
                            seen_tick,
                            number,
                        },
                    )
                }
                _ => Ok(()),
            }
        }
        _ => Ok(()),
    }
}
