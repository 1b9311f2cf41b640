//! Doors, lifts, buttons, triggers and exits.

mod motion;
mod settings;

use std::collections::BTreeSet;

use demesne_domains::kit::Field;
use demesne_domains::{
    Code, Context, Destination, Entity, EntityId, Error, Flow, Op, Phase, Ruleset, Schedule, Value,
    Vec3, Verb,
};
use demesne_physics::math::yaw_rotation;

pub use settings::{Mechanism, MechanismKind, mechanism_types};

use crate::events::{announce, show_message};
use crate::is_dead;

const NAME: &str = "mechanisms";
pub(crate) const MECHANISM: &str = "mechanism";
const USE: &str = "use";
/// While it is away from its rest: where that is.
const REST: &str = "__rest";
/// While it moves: true on its way out, and false on its way back.
const STROKE: &str = "__stroke";
/// The tick at which it returns, or at which one at rest can be set off again.
const UNTIL: &str = "__until";
const SPENT: &str = "__spent";
const RETURN: &str = "mechanism-return";

/// The ruleset `mechanisms`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mechanisms;

impl Mechanisms {
    /// Its event when one is set off, with `{by}`.
    pub const ACTIVATED: &'static str = "activated";
    /// Its event when an actor uses one, with `{by, outcome}`, the name of the [`Outcome`].
    pub const USED: &'static str = "used";
    /// Its event when a player takes an exit. The subject is the player, and the data `{exit}`.
    pub const EXITED: &'static str = "exited";
}

/// What came of using a mechanism.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Outcome {
    /// It was set off.
    Activated,
    /// It is locked, and the user has no key.
    Locked {
        /// Its `lock`, if that is text.
        key: Option<String>,
    },
    /// Nothing happened: it is on its way already, or spent, or only its tag sets it off.
    Nothing,
    /// A case of the game's own.
    Other {
        /// What the game calls it.
        name: String,
        /// What the user is shown, if anything.
        message: Option<String>,
    },
}

impl Outcome {
    /// `activated`, `locked`, `nothing`, or the game's own name.
    pub fn name(&self) -> &str {
        match self {
            Self::Activated => "activated",
            Self::Locked { .. } => "locked",
            Self::Nothing => "nothing",
            Self::Other { name, .. } => name,
        }
    }

    /// What the user is shown.
    pub fn message(&self) -> Option<String> {
        match self {
            Self::Locked { key: Some(key) } => Some(format!("You need the {key} key")),
            Self::Locked { key: None } => Some("It is locked".to_owned()),
            Self::Other { message, .. } => message.clone(),
            Self::Activated | Self::Nothing => None,
        }
    }
}

type Rule =
    dyn Fn(&mut Context<'_>, EntityId, EntityId) -> Result<Option<Outcome>, Error> + Send + Sync;

/// A game's own say in the use of mechanisms, as a [resource](demesne_domains::RulesBuilder::with_resource).
pub struct UseRule(Box<Rule>);

impl UseRule {
    /// `rule` is asked first, with the mechanism and its user. If it gives an outcome, that is all
    /// that happens.
    pub fn new(
        rule: impl Fn(&mut Context<'_>, EntityId, EntityId) -> Result<Option<Outcome>, Error>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        Self(Box::new(rule))
    }
}

impl Ruleset for Mechanisms {
    fn name(&self) -> &str {
        NAME
    }

    fn indexes(&self) -> &'static [&'static str] {
        &[MECHANISM, STROKE]
    }

    fn schedule(&self, schedule: &mut Schedule) {
        schedule.add(Phase::Kinematics, motion::advance);
        schedule.add(Phase::Overlaps, motion::sense);
    }

    fn on_op(&self, context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
        let is_mechanism = || context.entity(op.to).is_ok_and(|it| it.prop(MECHANISM).is_some());
        match (&op.verb, op.from) {
            (Verb::Use(verb), user) if verb.eq_ignore_ascii_case(USE) && is_mechanism() => {
                match user {
                    Some(user) if is_dead(context.entity(user)?) => {
                        return Err(Error::new(Code::Forbidden, "the dead cannot use anything"));
                    }
                    Some(user) => _ = operate(context, op.to, user)?,
                    None => set_off(context, op.to, None)?,
                }
            }
            (Verb::Enter, Some(visitor)) if is_mechanism() => {
                let kind = Mechanism::of(context.entity(op.to)?).map(|it| it.kind);
                let counts = |it: Entity<'_>| match kind {
                    Some(MechanismKind::Exit) => it.is_player(),
                    _ => it.mover_state().is_some(),
                };
                if context.entity(visitor).is_ok_and(|it| counts(it) && !is_dead(it)) {
                    operate(context, op.to, visitor)?;
                }
                return Ok(Flow::Continue);
            }
            (Verb::Tick(timer), _) if timer == RETURN => motion::turn_back(context, op.to)?,
            _ => return Ok(Flow::Continue),
        }
        Ok(Flow::Handled)
    }

    fn check_property(&self, name: &str, value: &Value) -> Result<(), Error> {
        if name == MECHANISM { Field::check(value, |it| _ = Mechanism::read(&it)) } else { Ok(()) }
    }
}

/// Has `user` use a mechanism, from wherever it stands. A key that it carries undoes the lock for
/// good. The outcome is announced as `used`, and its message is shown to the user.
pub fn operate(
    context: &mut Context<'_>,
    mechanism: EntityId,
    user: EntityId,
) -> Result<Outcome, Error> {
    let rules = context.rules().clone();
    let ruled = rules.resource::<UseRule>().map(|rule| rule.0(context, mechanism, user));
    let outcome = match ruled.transpose()?.flatten() {
        Some(outcome) => outcome,
        None => built_in(context, mechanism, user)?,
    };
    outcome.message().map_or(Ok(()), |text| show_message(context, user, &text))?;
    if context.entity(mechanism).is_ok() {
        let data = Value::map([("by", user.into()), ("outcome", outcome.name().into())]);
        announce(context, Mechanisms::USED, mechanism, data)?;
    }
    Ok(outcome)
}

fn built_in(context: &mut Context<'_>, id: EntityId, user: EntityId) -> Result<Outcome, Error> {
    let entity = context.entity(id)?;
    let Some(settings) = Mechanism::of(entity) else { return Ok(Outcome::Nothing) };
    if entity.is_locked() {
        if !context.entity(user)?.can_unlock(entity) {
            let key = entity.prop("lock").and_then(Value::as_str).map(str::to_owned);
            return Ok(Outcome::Locked { key });
        }
        context.apply(Op::set(id, "locked", false).by(user))?;
    } else if is_remote(&settings) && entity.prop("lock").is_none() {
        return Ok(Outcome::Nothing);
    }
    if !is_ready(context.entity(id)?) {
        return Ok(Outcome::Nothing);
    }
    set_off(context, id, Some(user)).map(|()| Outcome::Activated)
}

/// A door with a tag is opened by what targets it, or its button would have no point.
fn is_remote(settings: &Mechanism) -> bool {
    settings.kind == MechanismKind::Door && settings.tag.is_some() && !settings.auto
}

/// Whether `walker` could open this door by using it now.
pub(crate) fn can_open(walker: Entity<'_>, door: Entity<'_>) -> bool {
    let is_for_hands = |it: Mechanism| {
        it.kind == MechanismKind::Door && (!is_remote(&it) || door.prop("lock").is_some())
    };
    Mechanism::of(door).is_some_and(is_for_hands)
        && is_ready(door)
        && (!door.is_locked() || walker.can_unlock(door))
}

/// It is at rest and past its wait, or it is a door or lift on its way back.
fn is_ready(entity: Entity<'_>) -> bool {
    let is_returning = entity.prop(STROKE) == Some(&Value::Bool(false));
    let is_due = tick_in(entity, UNTIL).is_none_or(|it| it <= entity.world().tick());
    entity.prop(SPENT).is_none() && (is_returning || entity.prop(REST).is_none() && is_due)
}

fn tick_in(entity: Entity<'_>, name: &str) -> Option<u64> {
    entity.prop(name)?.as_i64()?.try_into().ok()
}

/// Sets off a mechanism, whatever its lock, and then its targets and theirs, each once.
pub fn set_off(
    context: &mut Context<'_>,
    mechanism: EntityId,
    by: Option<EntityId>,
) -> Result<(), Error> {
    let (mut waiting, mut done) = (vec![mechanism], BTreeSet::new());
    while let Some(id) = waiting.pop() {
        let entity = context.entity(id).ok().filter(|&it| done.insert(id) && is_ready(it));
        let Some((entity, settings)) = entity.zip(entity.and_then(Mechanism::of)) else { continue };
        let (travel, domain) = (settings.travel_of(entity), entity.parent().map(Entity::id));
        let is_exit = settings.kind == MechanismKind::Exit;
        if settings.once || settings.wait < 0.0 && !is_exit {
            context.apply(Op::set(id, SPENT, true))?;
        }
        if travel != Vec3::ZERO {
            motion::start(context, id, true)?;
        } else if !is_exit {
            let until = context.tick() + context.ticks_in(settings.wait);
            context.apply(Op::set(id, UNTIL, until as i64))?;
            context.broadcast(0, id, "opening", Value::Null)?;
        }
        if let Some((user, (domain, pos))) = by.zip(domain.zip(settings.teleport)) {
            let mut to = Destination::from(domain).at(pos);
            to.orientation = settings.yaw.map(yaw_rotation);
            context.apply(Op::move_to(user, to))?;
        }
        if let Some((user, text)) = by.zip(settings.message.as_ref()) {
            show_message(context, user, text)?;
        }
        announce(
            context,
            Mechanisms::ACTIVATED,
            id,
            Value::map([("by", by.map_or(Value::Null, Value::from))]),
        )?;
        if let Some(user) = by.filter(|&it| is_exit && context.entity(it).is_ok()) {
            announce(context, Mechanisms::EXITED, user, Value::map([("exit", id.into())]))?;
        }
        if !settings.targets.is_empty() {
            let is_target = |it: &Entity<'_>| {
                let tag = Mechanism::of(*it).and_then(|it| it.tag);
                it.parent().map(Entity::id) == domain
                    && tag.is_some_and(|it| settings.targets.contains(&it))
            };
            let targets =
                Vec::from_iter(context.having(MECHANISM).filter(is_target).map(Entity::id));
            waiting.extend(targets.into_iter().rev());
        }
    }
    Ok(())
}

/// Puts a mechanism back at its rest at once, as if it had never been set off. Its lock stays as it is.
pub fn reset_mechanism(context: &mut Context<'_>, mechanism: EntityId) -> Result<(), Error> {
    if let Some(rest) = context.entity(mechanism)?.prop(REST).and_then(Value::as_vec3) {
        context.apply(Op::move_to(mechanism, rest))?;
    }
    let cleared = [REST, STROKE, UNTIL, SPENT].map(|it| (it.to_owned(), Value::Null));
    context.apply(Op::patch(mechanism, cleared.into())).map(drop)
}
