//! Goals, and the selector that chooses among a creature's.

mod pursuits;
mod wander;

use std::sync::Arc;

use demesne_domains::kit::Field;
use demesne_domains::{Context, Entity, EntityId, Error, Event, Op, Value};

use crate::actors::NAME;
use crate::events::{is_governed, is_turn_of};
use crate::{Course, is_dead};

pub(crate) const GOALS: &str = "goals";
/// The name of the goal that a creature is pursuing.
pub(crate) const GOAL: &str = "__goal";
const DECIDE_S: f32 = 0.5;

/// Something that a creature may want. Twice a second, its goals are asked in order of priority until
/// one takes charge. A goal holds no state but in the creature's properties.
pub trait Goal: Send + Sync {
    /// Its key in `goals`.
    fn name(&self) -> &str;

    /// Its priority, unless the creature's settings have a `priority`. The built-in goals have 30
    /// (`flee`), 20 (`hunt`), 10 (`follow`) and 0 (`wander`).
    fn priority(&self) -> f32;

    /// Reports what is wrong with its settings, which may have the key `priority` too.
    fn check(&self, settings: &Field<'_>);

    /// Takes charge, usually by setting a [`Course`], or declines and changes nothing. `is_current`
    /// says whether it had charge last time; if not, the creature's course is another goal's.
    fn pursue(
        &self,
        context: &mut Context<'_>,
        creature: EntityId,
        settings: &Field<'_>,
        is_current: bool,
    ) -> Result<bool, Error>;
}

pub(crate) fn built_in() -> Vec<Arc<dyn Goal>> {
    vec![
        Arc::new(pursuits::Flee),
        Arc::new(pursuits::Hunt),
        Arc::new(pursuits::Follow),
        Arc::new(wander::Wander),
    ]
}

pub(crate) fn check(table: &Field<'_>, goals: &[Arc<dyn Goal>]) {
    table.table(&Vec::from_iter(goals.iter().map(|it| it.name())));
    for (goal, settings, _) in ranked(table, goals) {
        goal.check(&settings);
    }
}

fn ranked<'a>(
    table: &Field<'a>,
    goals: &'a [Arc<dyn Goal>],
) -> Vec<(&'a dyn Goal, Field<'a>, f32)> {
    let named = |goal: &'a Arc<dyn Goal>| {
        let settings = table.get(goal.name())?;
        let priority = settings.get("priority").and_then(|it| it.number());
        Some((&**goal, settings, priority.unwrap_or(goal.priority())))
    };
    let mut ranked = Vec::from_iter(goals.iter().filter_map(named));
    ranked.sort_by(|a, b| b.2.total_cmp(&a.2));
    ranked
}

pub(crate) fn select(context: &mut Context<'_>, goals: &[Arc<dyn Goal>]) -> Result<(), Error> {
    let (tick, period, holder) = (context.tick(), context.ticks_in(DECIDE_S), context.holder());
    let is_due =
        |it: &Entity<'_>| is_turn_of(it.id(), tick, period) && is_governed(*it, holder, NAME);
    let retired = context.having(GOAL).filter(is_due).filter(|it| it.prop(GOALS).is_none());
    let due = context.having(GOALS).filter(is_due).chain(retired);
    for id in due.map(Entity::id).collect::<Vec<_>>() {
        let earlier = context.events().len();
        if let Err(error) = context.attempt(|context| decide(context, id, goals))
            && !context.events()[..earlier].contains(&Event::Deleted(id))
        {
            context.emit("goal-failed", id, error.to_string());
        }
    }
    Ok(())
}

fn decide(context: &mut Context<'_>, id: EntityId, goals: &[Arc<dyn Goal>]) -> Result<(), Error> {
    let creature = context.entity(id)?;
    let current = creature.prop(GOAL).cloned().unwrap_or_default();
    let is_able = creature.mover_state().is_some() && !is_dead(creature);
    let wanted = creature.prop(GOALS).filter(|_| is_able).cloned().unwrap_or_default();
    let (chosen, _) = Field::read(&wanted, |table| {
        for (goal, settings, _) in ranked(&table, goals) {
            if goal.pursue(context, id, &settings, current.as_str() == Some(goal.name()))? {
                return Ok(goal.name().into());
            }
        }
        Ok::<_, Error>(Value::Null)
    });
    let chosen = chosen?;
    if chosen != current && context.entity(id).is_ok() {
        if chosen == Value::Null {
            Course::stop(context, id)?;
        }
        context.apply(Op::set(id, GOAL, chosen))?;
    }
    Ok(())
}
