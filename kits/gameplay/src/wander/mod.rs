//! Creatures that stroll about their home.

mod route;
#[cfg(test)]
mod tests;

use demesne_domains::{
    Code, Context, EntityId, Error, Flow, Hook, Op, Record, Ruleset, Value, Vec2, Vec3, Verb,
};
use demesne_physics::{MAX_COORDINATE, math};

use route::Walker;

const NAME: &str = "wander";
const RADIUS: &str = "wander-radius";
const ABOVE: &str = "wander-above";
const HOME: &str = "__home";

/// The timer at which a creature decides what to do next.
const DECIDE: &str = "wander";
/// Follows an op that may have started or ended a creature's wandering.
const REVIEW: &str = "wander-review";

const MAX_RADIUS_M: f32 = 10_000.0;
const PAUSE_S: (f32, f32) = (1.5, 6.0);
/// A new creature sets off within this time, so that a herd does not move in step.
const FIRST_PAUSE_S: (f32, f32) = (0.1, 2.0);
/// A creature takes aim again after this far, as what it slides along turns it from its route.
const STRIDE_M: f32 = 1.5;
const RECORD_VERSION: u32 = 1;

/// The ruleset `wander`: whatever has a `wander-radius` strolls and pauses about its home.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wander;

impl Wander {
    /// The properties that it gives a meaning to.
    pub const PROPERTIES: [&str; 3] = [RADIUS, ABOVE, HOME];
}

impl Ruleset for Wander {
    fn name(&self) -> &str {
        NAME
    }

    fn on_op(&self, context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
        let needs_review = match &op.verb {
            Verb::Tick(timer) if timer == DECIDE => {
                return decide(context, op.to).map(|()| Flow::Handled);
            }
            Verb::Tick(timer) if timer == REVIEW => {
                return review(context, op.to).map(|()| Flow::Handled);
            }
            Verb::Set(patch) => patch.contains_key(RADIUS),
            Verb::Move(_) => wanders(context, op.to),
            _ => false,
        };
        // This op has yet to apply, and may still be refused.
        if needs_review {
            context.send(Op::tick(op.to, REVIEW))?;
        }
        Ok(Flow::Continue)
    }

    fn on_hook(&self, context: &mut Context<'_>, hook: &Hook<'_>) -> Result<(), Error> {
        match hook.name {
            Hook::CREATED if wanders(context, hook.subject) => review(context, hook.subject)?,
            Hook::DELETING => Plan::remove(context, hook.subject),
            _ => {}
        }
        Ok(())
    }

    fn check_property(&self, name: &str, value: &Value) -> Result<(), Error> {
        let is_within = |low: f32, high: f32| {
            value.as_number().is_some_and(|number| (low.into()..=high.into()).contains(&number))
        };
        let is_a_place =
            || value.as_vec3().is_some_and(|at| at.abs().max_element() <= MAX_COORDINATE);
        let expected = match name {
            RADIUS if !is_within(0.0, MAX_RADIUS_M) => format!("a number from 0 to {MAX_RADIUS_M}"),
            ABOVE if !is_within(-MAX_COORDINATE, MAX_COORDINATE) => {
                format!("a height within ±{MAX_COORDINATE}")
            }
            HOME if !is_a_place() => format!("[x, y, z], each within ±{MAX_COORDINATE}"),
            _ => return Ok(()),
        };
        Err(Error::new(Code::Invalid, format!("expected {expected}")))
    }
}

fn wanders(context: &Context<'_>, id: EntityId) -> bool {
    context.entity(id).is_ok_and(|entity| entity.prop(RADIUS).is_some())
}

/// Starts or stops a creature, as its properties now ask.
fn review(context: &mut Context<'_>, id: EntityId) -> Result<(), Error> {
    match (wanders(context, id), Plan::of(context, id)) {
        (true, Some(plan)) if plan.due >= context.tick() => Ok(()),
        // An overdue timer was lost while the creature was where this ruleset does not run.
        (true, _) => pause(context, id, FIRST_PAUSE_S),
        (false, Some(_)) => retire(context, id),
        (false, None) => Ok(()),
    }
}

fn decide(context: &mut Context<'_>, id: EntityId) -> Result<(), Error> {
    // A queued op cannot be withdrawn. One that the plan does not expect ends here, without an heir.
    let Some(plan) = Plan::of(context, id).filter(|plan| plan.due <= context.tick()) else {
        return Ok(());
    };
    if !wanders(context, id) {
        return retire(context, id);
    }
    let creature = context.entity(id)?;
    if let (None, Some(pos)) = (creature.prop(HOME), creature.pos()) {
        context.apply(Op::set(id, HOME, pos))?;
    }

    let mut random = context.random().clone();
    let stride = Walker::of(context.entity(id)?).and_then(|walker| {
        let goal = match plan.stroll {
            Some(stroll) => Some(stroll.goal).filter(|_| walker.can_go_on(stroll)),
            None => walker.choose_goal(&mut random),
        };
        Some((goal?, goal? - walker.place, walker.speed))
    });
    *context.random() = random;
    match stride {
        Some((goal, way, speed)) => walk(context, id, goal, way, speed),
        None => pause(context, id, PAUSE_S),
    }
}

/// Takes one stride along `way`, which leads to `goal`.
fn walk(
    context: &mut Context<'_>,
    id: EntityId,
    goal: Vec2,
    way: Vec2,
    speed: f32,
) -> Result<(), Error> {
    let distance = way.length();
    let (stride, per_tick) = (distance.min(STRIDE_M), speed * context.dt());
    let ticks = (stride / per_tick).ceil().max(1.0);
    // Slowed a little, so that a whole number of ticks ends where the stride does.
    let propel = way / distance * (stride / (ticks * per_tick));
    context.steer(id, Vec3::new(propel.x, 0.0, propel.y), Some(math::atan2(-way.x, -way.y)))?;
    let stroll = Stroll { goal, expected_m: distance - stride * 0.5 };
    Plan::make(context, id, ticks as u64, Some(stroll))
}

fn pause(context: &mut Context<'_>, id: EntityId, (least, most): (f32, f32)) -> Result<(), Error> {
    halt(context, id)?;
    let seconds = context.random().between(least, most);
    Plan::make(context, id, context.ticks_in(seconds), None)
}

fn retire(context: &mut Context<'_>, id: EntityId) -> Result<(), Error> {
    Plan::remove(context, id);
    halt(context, id)
}

/// Steering is saved late, so after a crash a creature could walk on through its pause. An op is
/// saved with the plan.
fn halt(context: &mut Context<'_>, id: EntityId) -> Result<(), Error> {
    if context.entity(id)?.propel() != Vec3::ZERO {
        context.apply(Op::set(id, "propel", Vec3::ZERO))?;
    }
    Ok(())
}

/// What a creature is doing until its timer is due. It is the ruleset's record under its id.
struct Plan {
    due: u64,
    /// `None` in a pause.
    stroll: Option<Stroll>,
}

#[derive(Clone, Copy)]
struct Stroll {
    goal: Vec2,
    /// If it is further than this from its goal when the timer is due, something is in its way.
    expected_m: f32,
}

impl Plan {
    fn of(context: &Context<'_>, id: EntityId) -> Option<Self> {
        let record = context.record(NAME, &id.to_string())?;
        let (due, stroll): (u64, Option<[f32; 3]>) = record.decode().ok()?;
        let stroll = stroll.map(|[x, z, expected_m]| Stroll { goal: Vec2::new(x, z), expected_m });
        Some(Self { due, stroll })
    }

    /// Stores a plan for the next `ticks` ticks, and sets the timer that ends it.
    fn make(
        context: &mut Context<'_>,
        id: EntityId,
        ticks: u64,
        stroll: Option<Stroll>,
    ) -> Result<(), Error> {
        let due = context.tick().saturating_add(ticks);
        let stroll = stroll.map(|Stroll { goal, expected_m }| [goal.x, goal.y, expected_m]);
        context.put_record(&id.to_string(), Record::encode(RECORD_VERSION, &(due, stroll))?)?;
        context.send_after(ticks, Op::tick(id, DECIDE))
    }

    fn remove(context: &mut Context<'_>, id: EntityId) {
        context.remove_record(&id.to_string());
    }
}
