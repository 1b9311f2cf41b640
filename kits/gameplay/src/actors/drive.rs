//! Steers every actor that is on a course, and makes the searches that the budget allows.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use demesne_domains::{Context, Entity, EntityId, Error, Op, State, Value, Vec3};
use demesne_physics::math::atan2;

use super::course::COURSE;
use super::gait::{Move, Walker, across};
use super::plan::{Plan, search_budget};
use super::{Actors, Course, NAME, Target, Way};
use crate::events::{announce, feet, is_governed, is_turn_of};
use crate::nav::{Build, FlowField, Grounds, Hop, NavGrid};
use crate::{is_dead, operate};

/// An actor on a flow field in the open looks at its way this often,
const GLANCE_S: f32 = 0.1;
/// and any other that is on the ground this often, however fast the world ticks.
pub(super) const STEER_S: f32 = 0.03;
/// A wish that would change by less than this stays, so that most ticks write nothing.
const STEADY: f32 = 0.03;
/// One that has caught up sets off again when its target is this much further away.
const SLACK_M: f32 = 0.5;
/// A target that is further above or below than this is on another floor.
const STOREY_M: f32 = 1.5;

/// One pass over the actors of a domain. It only reads, and notes what is to be written.
struct Pass<'w> {
    state: &'w State,
    grounds: &'w Grounds,
    holder: EntityId,
    /// [`GLANCE_S`] and [`STEER_S`] in ticks.
    periods: [u64; 2],
    grids: BTreeMap<EntityId, Option<Arc<NavGrid>>>,
    /// The last few are kept at hand, since a crowd asks for the same one.
    fields: Vec<(EntityId, Target, Build, Option<FlowField>)>,
    flows: BTreeSet<String>,
    searchers: usize,
    searches: Vec<Search>,
    notes: Vec<(EntityId, Note)>,
}

struct Search {
    /// The tick of the last one, or 0. The longest wait is served first.
    since: u64,
    key: String,
    target: Target,
    goal: Vec3,
    /// `None` for the goal of a flow field.
    walker: Option<(Arc<NavGrid>, Vec3, Build)>,
}

enum Note {
    Steer(Vec3),
    Amend(Value),
    Passed(Plan),
    Open(EntityId),
    Arrived { is_last: bool },
    Lost,
}

pub(super) fn drive(context: &mut Context<'_>, grounds: &Grounds) -> Result<(), Error> {
    let (state, holder): (&State, _) = (context, context.holder());
    let (grids, fields, flows, searchers, searches, notes) = Default::default();
    let periods = [GLANCE_S, STEER_S].map(|it| state.ticks_in(it));
    let mut pass =
        Pass { state, grounds, holder, periods, grids, fields, flows, searchers, searches, notes };
    state.having(COURSE).try_for_each(|actor| pass.look_after(actor))?;
    let Pass { flows, searchers, mut searches, notes, .. } = pass;

    let prefix = format!("flow/{holder}/");
    let unused = context.records(NAME, &prefix).filter(|it| !flows.contains(it.0));
    // A field's actors may all be between glances.
    let is_old = |key: &String| {
        Plan::load(context, key).is_none_or(|it| it.made + context.ticks_in(2.0) < context.tick())
    };
    for key in unused.map(|it| it.0.to_owned()).filter(is_old).collect::<Vec<_>>() {
        context.remove_record(&key);
    }
    for (actor, note) in notes {
        // A ruleset that refuses one actor's op holds up no other.
        _ = context.attempt(|context| write(context, actor, note));
    }
    if !searches.is_empty() {
        searches.sort_by_key(|it| it.since);
        searches.truncate(search_budget(context.entity(holder)?, searchers));
    }
    for Search { key, target, goal, walker, .. } in searches {
        let route =
            walker.map_or(Some(Vec::new()), |(grid, from, build)| grid.route(from, goal, &build));
        let route = route.map(|all| all.into_iter().map(|it| (it.pos, it.hop)).collect());
        Plan::new(context.tick(), target, goal, route).store(context, &key)?;
    }
    Ok(())
}

fn is_searcher(actor: Entity<'_>) -> bool {
    actor.prop(COURSE).and_then(|it| it.get("way")?.as_str()).is_none_or(|it| it == "path")
}

fn write(context: &mut Context<'_>, actor: EntityId, note: Note) -> Result<(), Error> {
    match note {
        Note::Steer(propel) => {
            let yaw = (across(propel).length_squared() > 0.01).then(|| atan2(-propel.x, -propel.z));
            context.steer(actor, propel, yaw)
        }
        Note::Amend(entries) => context.apply(Op::set(actor, COURSE, entries)).map(drop),
        Note::Passed(plan) => plan.store(context, &Plan::key(actor)),
        Note::Open(door) => operate(context, door, actor).map(drop),
        Note::Arrived { is_last } => {
            match is_last {
                true => Course::stop(context, actor)?,
                false => {
                    write(context, actor, Note::Amend(Value::map([("arrived", true.into())])))?
                }
            }
            announce(context, Actors::ARRIVED, actor, Value::Null)
        }
        Note::Lost => Course::stop(context, actor),
    }
}

impl<'w> Pass<'w> {
    fn look_after(&mut self, entity: Entity<'w>) -> Result<(), Error> {
        let (Some(mover), Some(holder)) = (entity.mover_state(), entity.parent()) else {
            return Ok(());
        };
        let (id, tick, [glance, beat]) = (entity.id(), self.state.tick(), self.periods);
        let is_glancing = is_turn_of(id, tick, glance);
        let is_off_duty = |grid: &NavGrid| {
            let ahead = mover.velocity.length() * glance as f32 * self.state.dt();
            mover.grounded && grid.is_open_around(mover.pos, ahead)
        };
        if mover.grounded && !is_glancing && !is_turn_of(id, tick, beat) {
            self.searchers += usize::from(is_searcher(entity));
            return Ok(());
        }
        // Only once a grid has been needed, so that none is baked for actors that go straight.
        let known = self.grids.get(&holder.id()).and_then(Option::as_deref);
        let is_off_duty = !is_glancing && known.is_some_and(is_off_duty);
        if is_off_duty && !is_searcher(entity) || !is_governed(entity, self.holder, NAME) {
            return Ok(());
        }
        let (Some(course), Some(feet)) = (Course::of(entity), feet(entity)) else { return Ok(()) };
        let walker = Walker { entity, holder, course, feet, is_grounded: mover.grounded };
        let goal = match course.target {
            Target::Point(point) => Some(point),
            Target::Entity(id) => {
                let target = self.state.entity(id).ok().map(Entity::body);
                target
                    .filter(|it| it.parent() == Some(holder) && !it.is_parked())
                    .and_then(crate::events::feet)
            }
        };
        let Some(goal) = goal.filter(|_| !is_dead(entity)) else {
            self.notes.push((id, Note::Lost));
            return Ok(());
        };
        let next = match walker.carry_on() {
            Some(next) => next,
            None if self.has_arrived(&walker, goal) => Move::default(),
            None => self.find_way(&walker, goal)?,
        };
        self.note(&walker, next);
        Ok(())
    }

    fn has_arrived(&mut self, walker: &Walker<'_>, goal: Vec3) -> bool {
        let (course, id, way) = (walker.course, walker.entity.id(), goal - walker.feet);
        let near = course.near + if course.has_arrived { SLACK_M } else { 0.0 };
        let is_level = course.way == Way::Straight || way.y.abs() <= STOREY_M.max(near);
        let distance = across(way).length();
        let is_there =
            is_level && (distance <= near || distance < 2.0 && distance <= walker.stride());
        match (is_there, course.has_arrived) {
            (true, false) => {
                self.notes.push((
                    id,
                    Note::Arrived { is_last: matches!(course.target, Target::Point(_)) },
                ));
            }
            (false, true) => {
                self.notes.push((id, Note::Amend(Value::map([("arrived", Value::Null)]))))
            }
            _ => {}
        }
        is_there
    }

    fn find_way(&mut self, walker: &Walker<'w>, goal: Vec3) -> Result<Move, Error> {
        let holder = walker.holder;
        if walker.course.way == Way::Straight {
            return Ok(walker.walk(None, goal));
        }
        if !self.grids.contains_key(&holder.id()) {
            self.grids.insert(holder.id(), self.grounds.grid(holder)?);
        }
        let Some(grid) = self.grids[&holder.id()].clone() else {
            return Ok(walker.walk(None, goal));
        };
        let next = match walker.course.way {
            Way::Flow => self.by_flow(walker, &grid, goal),
            _ => self.by_path(walker, &grid, goal),
        };
        // One that is off the grid, as in water, makes for its goal until it is on it again.
        let is_off = || grid.floor_at(walker.feet).is_none();
        Ok(next.or_else(|| is_off().then(|| walker.walk(None, goal))).unwrap_or_default())
    }

    fn by_flow(&mut self, walker: &Walker<'_>, grid: &Arc<NavGrid>, goal: Vec3) -> Option<Move> {
        let (domain, target, build) =
            (walker.holder.id(), walker.course.target, Build::of(walker.entity));
        let known =
            self.fields.iter().rposition(|it| (it.0, it.1, it.2) == (domain, target, build));
        let at = known.unwrap_or_else(|| {
            let key = match target {
                Target::Entity(id) => format!("flow/{}/{domain}/{id}", self.holder),
                Target::Point(point) => format!("flow/{}/{domain}/{point}", self.holder),
            };
            let plan = Plan::load(self.state, &key);
            let field = plan.as_ref().and_then(|it| grid.flow_field(it.goal, &build));
            if self.flows.insert(key.clone()) {
                self.ask(
                    plan.as_ref(),
                    domain,
                    Search { since: 0, key, target, goal, walker: None },
                );
            }
            self.fields.drain(..self.fields.len().saturating_sub(15));
            self.fields.push((domain, target, build, field));
            self.fields.len() - 1
        });
        let (floor, next) = self.fields[at].3.as_ref()?.next(walker.feet)?;
        Some(match next.hop {
            Hop::Walk => walker.walk(Some(grid), if next.pos == floor { goal } else { next.pos }),
            hop => walker.leap(grid, floor, next.pos, hop),
        })
    }

    fn by_path(&mut self, walker: &Walker<'_>, grid: &Arc<NavGrid>, goal: Vec3) -> Option<Move> {
        let (id, target) = (walker.entity.id(), walker.course.target);
        let key = Plan::key(id);
        let plan = Plan::load(self.state, &key);
        self.searchers += 1;
        if plan.as_ref().is_none_or(|it| it.is_stale(self.state, id, target, goal)) {
            let walker = Some((grid.clone(), walker.feet, Build::of(walker.entity)));
            self.searches.push(Search {
                since: plan.as_ref().map_or(0, |it| it.made),
                key,
                target,
                goal,
                walker,
            });
        }
        // A route to a nearby goal serves until there is a new one.
        let mut plan = plan
            .filter(|it| !it.is_blocked && (it.is_for(target) || it.goal.distance(goal) < 3.0))?;
        let within = (0.6 * grid.cell_size()).max(walker.stride());
        let is_at = |point: Vec3, within: f32| {
            across(point - walker.feet).length() <= within
                && (point.y - walker.feet.y).abs() <= STOREY_M
        };
        let before = plan.ahead.len();
        let next = loop {
            match plan.ahead[..] {
                [] => break walker.walk(Some(grid), goal),
                [(_, Hop::Walk)] if plan.goal.distance(goal) > 0.0 && is_at(goal, 2.0) => {
                    break walker.walk(Some(grid), goal);
                }
                [(from, _), (to, hop), ..] if hop != Hop::Walk => {
                    let has_left = walker.course.landing.is_some()
                        && walker.feet.distance(to) < walker.feet.distance(from);
                    if has_left && (walker.feet.y - to.y).abs() <= grid.step_height() {
                        plan.ahead[1].1 = Hop::Walk;
                    } else if is_at(
                        from,
                        within + if hop == Hop::Drop { walker.radius() } else { 0.1 },
                    ) {
                        break walker.leap(grid, from, to, hop);
                    } else {
                        break walker.walk(Some(grid), from);
                    }
                }
                [(point, _), ..] if !is_at(point, within) => break walker.walk(Some(grid), point),
                _ => {}
            }
            plan.ahead.remove(0);
        };
        if plan.ahead.len() < before {
            self.notes.push((id, Note::Passed(plan)));
        }
        Some(next)
    }

    fn ask(&mut self, plan: Option<&Plan>, phase: EntityId, search: Search) {
        if plan.is_none_or(|it| it.is_stale(self.state, phase, search.target, search.goal)) {
            self.searches.push(Search { since: plan.map_or(0, |it| it.made), ..search });
        }
    }

    fn note(&mut self, walker: &Walker<'_>, next: Move) {
        let (id, course, wish) = (walker.entity.id(), walker.course, walker.entity.propel());
        if next.propel.distance_squared(wish) > STEADY * STEADY
            || next.propel == Vec3::ZERO && wish != Vec3::ZERO
        {
            self.notes.push((id, Note::Steer(next.propel)));
        }
        if (next.landing, next.is_riding) != (course.landing, course.is_riding) {
            let landing = next.landing.map_or(Value::Null, Value::from);
            let riding = if next.is_riding { true.into() } else { Value::Null };
            self.notes
                .push((id, Note::Amend(Value::map([("landing", landing), ("riding", riding)]))));
        }
        self.notes.extend(next.opens.map(|door| (id, Note::Open(door))));
    }
}
