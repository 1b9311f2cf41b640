//! The ruleset `voxel`.
//!
//! | Phase | What happens |
//! |---|---|
//! | Inputs | Intents: mining, placing, crafting, blows |
//! | Overlaps | Players land, breathe, and pick up drops |
//! | Rulesets | Block updates; mobs think, and are spawned; the hook `tick` |

mod bags;
mod blasts;
mod drops;
mod edits;
mod intents;
mod lives;
mod mobs;
mod reactions;
mod types;
mod updates;

use std::sync::Arc;

use demesne_domains::{
    Code, Context, EntityId, Error, Flow, Hook, Op, Phase, Ruleset, Schedule, State, Value, Verb,
};
use demesne_gameplay::{Damage, Health, hurt};

pub(crate) use self::bags::item_of;
pub(crate) use self::types::types;
use crate::ground::Land;
use crate::names::{self, MOB, PROJECTILE, RULESET};
use crate::{Catalogue, Grid, cell_at, limits, wire};

/// A player is where its client says only a few ticks later.
const REACH_SLACK_M: f32 = 1.0;
/// The root's op that deletes the entity that is its data, if that is still in the root.
const EXPIRE: &str = "voxel-expire";

pub(crate) struct VoxelRules(pub(crate) Arc<Catalogue>);

impl Ruleset for VoxelRules {
    fn name(&self) -> &str {
        RULESET
    }

    fn indexes(&self) -> &'static [&'static str] {
        &[MOB, lives::SPAWN_POINT]
    }

    fn schedule(&self, schedule: &mut Schedule) {
        type System = fn(&mut Context<'_>, &Catalogue) -> Result<(), Error>;
        let systems: [(Phase, System); 6] = [
            (Phase::Inputs, |context, _| lives::found(context).map(drop)),
            (Phase::Overlaps, lives::tend_players),
            (Phase::Rulesets, updates::run),
            (Phase::Rulesets, mobs::think),
            (Phase::Rulesets, mobs::spawn),
            (Phase::Rulesets, |context, _| {
                context.publish(names::TICK, context.holder(), &Value::Null)
            }),
        ];
        for (phase, system) in systems {
            let catalogue = self.0.clone();
            schedule.add(phase, move |context| {
                if is_in_root(context) { system(context, &catalogue) } else { Ok(()) }
            });
        }
    }

    fn on_op(&self, context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
        let (catalogue, id) = (&*self.0, op.to);
        let is_by_player =
            || op.from.is_some_and(|it| context.entity(it).is_ok_and(|it| it.is_player()));
        match &op.verb {
            _ if !is_in_root(context) => return Ok(Flow::Continue),
            Verb::Message(it) if it.kit == wire::KIT && it.kind == wire::INTENT => {
                intents::admit(context, catalogue, id, &it.bytes, op.seen_tick)?;
            }
            Verb::Named { name, data, .. }
                if [names::SET_BLOCK, names::EXPLODE, names::GIVE, EXPIRE].contains(&&**name) =>
            {
                if is_by_player() {
                    return refuse(Code::Forbidden, "a player may not do that");
                }
                command(context, catalogue, id, name, data)?;
            }
            Verb::Hit(_) if is_a(context, id, PROJECTILE) => _ = context.apply(Op::delete(id))?,
            Verb::Hit(_) if op.from.is_some_and(|it| is_a(context, it, PROJECTILE)) => {
                let shot = context.entity(op.from.unwrap_or(id))?;
                let mut damage = Damage::new(shot.number("damage").unwrap_or(0.0)).of_kind("shot");
                damage.by = shot.prop("launched-by").and_then(Value::as_entity);
                hurt(context, id, damage)?;
            }
            Verb::Tick(timer) if timer == lives::RESPAWN => lives::respawn(context, catalogue, id)?,
            Verb::Move(to) if to.pos.is_some() && !is_by_player() => {
                return lives::break_fall(context, id).map(|()| Flow::Continue);
            }
            Verb::Use(_)
            | Verb::Move(_)
            | Verb::Wield { .. }
            | Verb::Trade(_)
            | Verb::Named { .. }
                if is_by_player() =>
            {
                return intents::check_other_act(context, catalogue, op).map(|()| Flow::Continue);
            }
            _ => return Ok(Flow::Continue),
        }
        Ok(Flow::Handled)
    }

    fn on_hook(&self, context: &mut Context<'_>, hook: &Hook<'_>) -> Result<(), Error> {
        let (catalogue, id) = (&*self.0, hook.subject);
        let Some(subject) = context.entity(id).ok().filter(|_| is_in_root(context)) else {
            return Ok(());
        };
        let (is_mob, is_player) = (subject.prop(MOB).is_some(), subject.is_player());
        match hook.name {
            Hook::CHARACTER_CREATED | Hook::ARRIVED if is_player => {
                lives::welcome(context, catalogue, id)
            }
            Hook::JOIN => bags::tidy(context, catalogue, id),
            Hook::LEAVE => set(context, id, names::MINING, Value::Null),
            Hook::CREATED if item_of(subject).is_some() && subject.prop(names::SLOT).is_none() => {
                subject
                    .parent()
                    .map(|it| it.id())
                    .map_or(Ok(()), |holder| bags::tidy(context, catalogue, holder))
            }
            Hook::DELETING if is_mob => {
                mobs::forget(context, id);
                Ok(())
            }
            Health::HURT if is_mob => context
                .broadcast(0, id, "hurt", Value::Null)
                .and_then(|()| mobs::on_hurt(context, id)),
            Health::HURT if is_player => context.broadcast(0, id, "hurt", Value::Null),
            Health::DIED if is_mob => mobs::on_died(
                context,
                catalogue,
                id,
                hook.data.get("by").cloned().unwrap_or_default(),
            ),
            Health::DIED if is_player => lives::on_died(context, catalogue, id),
            _ => Ok(()),
        }
    }
}

/// The ops that scripts and other rulesets send.
fn command(
    context: &mut Context<'_>,
    catalogue: &Catalogue,
    id: EntityId,
    name: &str,
    data: &Value,
) -> Result<(), Error> {
    let wrong = |key: &str, what: &str| {
        Error::new(Code::Invalid, format!("the op {name:?} needs `{key}`, {what}"))
    };
    let point = |key| {
        let point = data
            .get(key)
            .and_then(Value::as_vec3)
            .filter(|it| it.abs().max_element() <= limits::EXTENT as f32);
        point.ok_or_else(|| wrong(key, "a point in the world"))
    };
    let text =
        |key| data.get(key).and_then(Value::as_str).unwrap_or_default().trim().to_lowercase();
    let number = |key, most: f64| {
        let number = data.get(key).and_then(Value::as_f64).filter(|it| (0.0..=most).contains(it));
        number.ok_or_else(|| wrong(key, &format!("a number from 0 to {most}")))
    };
    match name {
        names::SET_BLOCK => {
            let block = catalogue
                .block(&text("block"))
                .ok_or_else(|| wrong("block", "the name of a block, or \"air\""))?;
            edits::put(context, catalogue, cell_at(point("cell")?), block)
        }
        names::EXPLODE => blasts::explode(
            context,
            catalogue,
            point("pos")?,
            number("radius", limits::BLAST_M.into())? as f32,
            None,
        )
        .map(drop),
        names::GIVE => {
            let item = Some(text("item")).filter(|it| catalogue.declaration().has_item(it));
            let item = item.ok_or_else(|| wrong("item", "the name of an item or a block"))?;
            bags::give_or_drop(
                context,
                catalogue,
                id,
                &item,
                number("amount", limits::STACK.into())? as u64,
            )
        }
        _ => {
            let lying = data
                .as_entity()
                .and_then(|it| context.entity(it).ok())
                .filter(|it| it.parent() == Some(context.root()));
            lying.map(|it| it.id()).map_or(Ok(()), |id| context.apply(Op::delete(id)).map(drop))
        }
    }
}

fn is_in_root(context: &Context<'_>) -> bool {
    context.holder() == context.root().id()
}

fn is_a(state: &State, id: EntityId, type_name: &str) -> bool {
    state.entity(id).is_ok_and(|it| it.entity_type().is_a(type_name))
}

fn grid(state: &State) -> Result<&Grid, Error> {
    Ok(&Land::of(state)?.grid)
}

fn refuse<T>(code: Code, why: impl Into<String>) -> Result<T, Error> {
    Err(Error::new(code, why))
}

/// It does nothing for a null that is so already, which is most of the time.
fn set(
    context: &mut Context<'_>,
    id: EntityId,
    name: &str,
    value: impl Into<Value>,
) -> Result<(), Error> {
    match value.into() {
        Value::Null if !context.entity(id)?.overrides(name) => Ok(()),
        value => context.apply(Op::set(id, name, value)).map(drop),
    }
}

fn expire(context: &mut Context<'_>, id: EntityId, seconds: f32) -> Result<(), Error> {
    context.send_after(context.ticks_in(seconds), Op::named(context.root().id(), EXPIRE, id))
}

/// Does `work` whole or not at all, so that one failure holds up nothing else. Its error becomes an event.
fn apart<T>(
    context: &mut Context<'_>,
    subject: EntityId,
    work: impl FnOnce(&mut Context<'_>) -> Result<T, Error>,
) -> Option<T> {
    context
        .attempt(work)
        .map_err(|error| context.emit("voxel-failed", subject, error.to_string()))
        .ok()
}
