//! Mobs: which of them think in a tick, which may search, and what becomes of them.

mod brain;
mod paths;
mod spawning;

use demesne_domains::{Context, EntityId, Error, NewEntity, Op, Record, State, Value, Vec3};
use demesne_gameplay::{Damage, announce, hurt, is_turn_of, search_budget};
use demesne_physics::math::atan2;
use glam::IVec3;
use serde::{Deserialize, Serialize};

use self::brain::{Deed, Thinker};
use self::paths::Ways;
pub(super) use self::spawning::spawn;
use super::types::ARROW_GRAVITY;
use super::{apart, bags, blasts, drops, expire, grid, lives};
use crate::names::{self, MOB, PROJECTILE, RULESET};
use crate::{CHUNK, Catalogue, MobType, cell_at};

/// One that has appeared by itself, and so goes when it is left behind.
const WILD: &str = "__wild";
const CORPSE_S: f32 = 0.8;
const FLIGHT_S: f32 = 10.0;
/// A longer route is cut. It is planned again long before its end.
const MOST_CELLS: usize = 16;

/// A player, as mobs know it.
struct Prey {
    id: EntityId,
    feet: Vec3,
    held: Option<String>,
    is_alive: bool,
}

/// What a mob remembers. It is written only when it changes.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Memory {
    /// The ticks at which it was last hurt, can next attack, and blows up.
    hurt: Option<u64>,
    ready: u64,
    fuse: Option<u64>,
    /// When it last searched, for which cell, and what it found.
    planned: u64,
    goal: [i32; 3],
    blocked: bool,
    route: Vec<[i32; 3]>,
}

struct Search {
    id: EntityId,
    /// The tick of its last one. The longest wait is served first.
    since: u64,
    tall: i32,
    from: IVec3,
    to: IVec3,
}

/// How far from a player wild mobs live. It is well within what is loaded.
fn haunt(catalogue: &Catalogue) -> f32 {
    ((catalogue.declaration().graphics.view_radius * CHUNK as u32) as f32).min(64.0)
}

pub(super) fn think(context: &mut Context<'_>, catalogue: &Catalogue) -> Result<(), Error> {
    let (tick, glance, players) =
        (context.tick(), context.ticks_in(lives::GLANCE_S), Prey::all(context));
    // With no player, no block is loaded.
    let due = context
        .having(MOB)
        .take_while(|_| !players.is_empty())
        .map(|it| it.id())
        .filter(|&it| is_turn_of(it, tick, glance));
    let (mut searches, mut chasers) = (Vec::new(), 0);
    for id in Vec::from_iter(due) {
        let outcome =
            apart(context, id, |context| live(context, catalogue, &players, id, &mut searches));
        chasers += usize::from(outcome == Some(true));
    }
    searches.sort_by_key(|it| it.since);
    searches.truncate(search_budget(context.root(), chasers * glance as usize));
    for Search { id, tall, from, to, .. } in searches {
        let (route, is_whole) = Ways { grid: grid(context)?, tall }.route(from, to);
        let route = route.iter().take(MOST_CELLS).map(IVec3::to_array).collect();
        if context.entity(id).is_ok() {
            Memory {
                planned: tick,
                goal: to.to_array(),
                blocked: !is_whole,
                route,
                ..Memory::of(context, id)
            }
            .store(context, id)?;
        }
    }
    Ok(())
}

/// One glance of one mob. Returns whether it follows routes.
fn live(
    context: &mut Context<'_>,
    catalogue: &Catalogue,
    players: &[Prey],
    id: EntityId,
    searches: &mut Vec<Search>,
) -> Result<bool, Error> {
    if context.entity(id).is_ok() {
        lives::tend(context, catalogue, id)?;
    }
    let Some(entity) = context.entity(id).ok().filter(|&it| lives::is_about(it)) else {
        return Ok(false);
    };
    let (Some((_, mob)), Some(feet), grid) =
        (type_of(catalogue, entity.prop(MOB)), entity.pos(), grid(context)?)
    else {
        return Ok(false);
    };
    if grid.block(cell_at(feet)).is_none() {
        return Ok(false);
    } else if entity.prop(WILD).is_some()
        && players.iter().all(|it| it.feet.distance(feet) > haunt(catalogue))
    {
        return context.apply(Op::delete(id)).map(|_| false);
    }
    let (before, ways) = (Memory::of(context, id), Ways { grid, tall: mob.size[1].ceil() as i32 });
    let mut thinker =
        Thinker { entity, mob, feet, ways, memory: before.clone(), goal: None, wants_route: false };
    let intention = thinker.decide(players);
    let Thinker { memory, goal, wants_route, .. } = thinker;
    searches.extend(goal.filter(|_| wants_route).map(|to| Search {
        id,
        since: memory.planned,
        tall: ways.tall,
        from: cell_at(feet + Vec3::Y * 0.1),
        to,
    }));
    if memory != before {
        memory.store(context, id)?;
    }
    let facing =
        Some(intention.facing.unwrap_or(intention.propel)).filter(|it| it.x != 0.0 || it.z != 0.0);
    context.steer(id, intention.propel, facing.map(|it| atan2(-it.x, -it.z)))?;
    intention
        .deed
        .map_or(Ok(()), |deed| act(context, catalogue, id, mob, feet, deed))
        .map(|()| goal.is_some())
}

fn act(
    context: &mut Context<'_>,
    catalogue: &Catalogue,
    id: EntityId,
    mob: &MobType,
    feet: Vec3,
    deed: Deed,
) -> Result<(), Error> {
    context.broadcast(
        0,
        id,
        if matches!(deed, Deed::Hiss) { "fuse" } else { "attack" },
        Value::Null,
    )?;
    match deed {
        Deed::Hiss => Ok(()),
        Deed::Strike(prey) => {
            hurt(context, prey, Damage::new(mob.damage).by(id).of_kind("blow")).map(drop)
        }
        Deed::Shoot { from, at } => {
            let seconds = (from.distance(at) / mob.projectile_speed).max(context.dt());
            let velocity = (at - from) / seconds + Vec3::Y * ARROW_GRAVITY * seconds / 2.0;
            let shot = NewEntity::of(PROJECTILE)
                .at(from)
                .with("velocity", velocity)
                .with("launched-by", id)
                .with("damage", mob.damage);
            let shot = context.apply(Op::create(context.root().id(), shot))?;
            expire(context, shot, FLIGHT_S)
        }
        Deed::Explode => {
            context.apply(Op::delete(id))?;
            blasts::explode(
                context,
                catalogue,
                feet + Vec3::Y * mob.size[1] / 2.0,
                mob.blast,
                Some(id),
            )
            .map(drop)
        }
    }
}

pub(super) fn on_hurt(context: &mut Context<'_>, id: EntityId) -> Result<(), Error> {
    Memory { hurt: Some(context.tick()), ..Memory::of(context, id) }.store(context, id)
}

pub(super) fn on_died(
    context: &mut Context<'_>,
    catalogue: &Catalogue,
    id: EntityId,
    by: Value,
) -> Result<(), Error> {
    let entity = context.entity(id)?;
    let (Some((name, mob)), Some(feet)) = (type_of(catalogue, entity.prop(MOB)), entity.pos())
    else {
        return Ok(());
    };
    lives::lie_down(context, id)?;
    for (item, amount) in drops::roll(context, &mob.loot) {
        drops::scatter(context, catalogue, feet + Vec3::Y * 0.5, item, amount)?;
    }
    expire(context, id, CORPSE_S)?;
    announce(context, names::MOB_KILLED, id, Value::map([("mob", name.into()), ("by", by)]))
}

pub(super) fn forget(context: &mut Context<'_>, id: EntityId) {
    context.remove_record(&Memory::key(id));
}

fn type_of<'a>(catalogue: &'a Catalogue, name: Option<&Value>) -> Option<(&'a str, &'a MobType)> {
    catalogue
        .declaration()
        .mobs
        .get_key_value(name?.as_str()?)
        .map(|(name, mob)| (name.as_str(), mob))
}

impl Prey {
    fn all(state: &State) -> Vec<Self> {
        let prey = |id| {
            let player = state.entity(id).ok().filter(|it| it.parent() == Some(state.root()))?;
            Some(Self {
                id,
                feet: player.pos()?,
                held: bags::held(player).map(str::to_owned),
                is_alive: lives::is_about(player),
            })
        };
        state.online().into_iter().filter_map(prey).collect()
    }
}

impl Memory {
    fn key(id: EntityId) -> String {
        format!("mob/{id}")
    }

    fn of(state: &State, id: EntityId) -> Self {
        state.record(RULESET, &Self::key(id)).and_then(|it| it.decode().ok()).unwrap_or_default()
    }

    fn store(&self, context: &mut Context<'_>, id: EntityId) -> Result<(), Error> {
        context.put_record(&Self::key(id), Record::encode(1, self)?)
    }
}
