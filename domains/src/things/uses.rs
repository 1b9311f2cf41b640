//! Uses: the verbs that a thing has, and what an actor needs in order to use one.

use crate::domain::physical::reach;
use crate::error::Quoted;
use crate::props::fields::{self, Fields};
use crate::props::{check_name, known};
use crate::rules::DomainIndex;
use crate::{Context, Entity, EntityId, Error, Op, Value, limits};

use super::timers::Purpose;

const BUILT_IN: [&str; 7] = ["close", "enter", "exit", "lock", "open", "stop", "unlock"];

/// One way to use a thing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Use {
    /// Its name.
    pub verb: String,
    /// How near the actor must be, in metres.
    pub reach: f32,
    /// Seconds until it takes effect.
    pub duration_s: f32,
    /// Seconds after that until the actor can use this verb again.
    pub cooldown_s: f32,
    /// The type of what the actor must wield.
    pub tool: Option<String>,
}

pub(crate) fn check(uses: &Value) -> Result<(), Error> {
    fields::each_entry(uses, |verb, terms| Use::read(verb, terms, 0.0)).map(drop)
}

impl Use {
    fn read(verb: &str, terms: &Value, reach: f32) -> Result<Self, Error> {
        check_name("verb", verb)?;
        let terms = Fields::of(terms, &["reach", "duration", "cooldown", "tool"])?;
        let number = |key, most: f64| terms.read(key, |it| fields::number(it, 0.0..=most));
        let seconds =
            |key| Ok::<_, Error>(number(key, f64::from(limits::SECONDS))?.unwrap_or(0.0) as f32);
        Ok(Self {
            verb: verb.to_owned(),
            reach: number("reach", 1000.0)?.map_or(reach, |reach| reach as f32),
            duration_s: seconds("duration")?,
            cooldown_s: seconds("cooldown")?,
            tool: terms.read("tool", fields::text)?.map(|tool| tool.trim().to_owned()),
        })
    }
}

impl<'w> Entity<'w> {
    /// The uses that it has for `actor`, declared and built in, in order of verb.
    pub fn uses(self, actor: Self) -> Vec<Use> {
        let declared = self.prop("uses").and_then(Value::as_map).into_iter().flatten();
        let mut verbs: Vec<&str> = declared.map(|(verb, _)| verb.as_str()).collect();
        verbs.extend(BUILT_IN.into_iter().filter(|verb| self.has_built_in(actor, verb)));
        let mut uses: Vec<Use> =
            verbs.into_iter().filter_map(|it| self.find_use(actor, it)).collect();
        uses.sort_by(|a, b| a.verb.cmp(&b.verb));
        uses.dedup();
        uses
    }

    /// Refuses what `actor` cannot do with it right now, unless a ruleset knows better: for reach, a
    /// lock, a key, a tool or a cooldown.
    pub fn check_use(self, actor: Self, terms: &Use) -> Result<(), Error> {
        self.check_start(actor, terms)?;
        match built_in(&terms.verb).filter(|verb| self.can_do(actor, verb)) {
            Some("lock" | "unlock") => self.check_key(actor),
            Some("exit") => self.way_out(actor).map(drop),
            _ => Ok(()),
        }
    }

    /// What must hold before any ruleset gets a use.
    fn check_start(self, actor: Self, terms: &Use) -> Result<(), Error> {
        self.check_conditions(actor, terms)?;
        if let Some(until) = actor.prop(known::COOLDOWNS).and_then(|all| all.get(&terms.verb)) {
            let ticks = until.as_i64().unwrap_or(0).saturating_sub(self.state.tick() as i64).max(1);
            let (verb, seconds) = (Quoted(&terms.verb), ticks as f32 * self.state.dt());
            return Err(Error::conflict(format!("{verb} is ready again in {seconds:.1} s")));
        }
        Ok(())
    }

    /// What must hold for as long as a use takes.
    pub(super) fn check_conditions(self, actor: Self, terms: &Use) -> Result<(), Error> {
        actor.reach_within(self.id(), Some(terms.reach))?;
        self.check_unlocked(actor, &terms.verb)?;
        let wielded = actor.equipped("hand").and_then(|id| self.state.entity(id).ok());
        match &terms.tool {
            Some(tool) if !wielded.is_some_and(|item| item.entity_type().is_a(tool)) => {
                let message = format!("{} takes a wielded {}", Quoted(&terms.verb), Quoted(tool));
                Err(Error::conflict(message))
            }
            _ => Ok(()),
        }
    }

    /// The use that `verb` names, whatever its letter case.
    pub(crate) fn find_use(self, actor: Self, verb: &str) -> Option<Use> {
        let declared = self.prop("uses").and_then(Value::as_map).into_iter().flatten();
        let mut named = declared.filter(|(known, _)| known.eq_ignore_ascii_case(verb));
        let (reach, no_terms) = (reach(actor), Value::Map(Default::default()));
        match (named.next(), built_in(verb)) {
            (Some((verb, terms)), _) => Use::read(verb, terms, reach).ok(),
            (None, Some(verb)) if self.can_do(actor, verb) => {
                Use::read(verb, &no_terms, reach).ok()
            }
            _ => None,
        }
    }

    fn check_unlocked(self, actor: Self, verb: &str) -> Result<(), Error> {
        let is_keyed = || verb.eq_ignore_ascii_case("use") && actor.can_unlock(self);
        if self.is_locked() && !matches!(built_in(verb), Some("unlock" | "stop")) && !is_keyed() {
            let message = format!("entity {} is locked", self.id());
            return Err(Error::forbidden(message).with_hint("unlock it first"));
        }
        Ok(())
    }

    /// Whether the core has a handler of this built-in verb for it.
    fn can_do(self, actor: Self, verb: &str) -> bool {
        match verb {
            "open" | "close" => self.profile().domain == Some(DomainIndex::CONTAINER),
            "lock" | "unlock" => self.prop("lock").is_some() || self.is_locked(),
            "enter" if self.passage_for(actor).is_some() => true,
            "enter" => self.entrance().is_some() && !actor.is_inside(self),
            "exit" => self.entrance().is_some() && actor.parent() == Some(self),
            _ => self == actor,
        }
    }

    /// Whether the verb would also change something.
    fn has_built_in(self, actor: Self, verb: &str) -> bool {
        self.can_do(actor, verb)
            && match verb {
                "open" | "close" => self.is_open_to(actor.id()) == (verb == "close"),
                "lock" | "unlock" => self.is_locked() == (verb == "unlock"),
                "stop" => self.prop(known::TASK).is_some(),
                _ => true,
            }
    }
}

fn built_in(verb: &str) -> Option<&'static str> {
    BUILT_IN.into_iter().find(|known| known.eq_ignore_ascii_case(verb))
}

impl Context<'_> {
    /// Holds an actor's Use to its terms, and then routes it, or starts it as a task.
    pub(crate) fn begin_use(
        &mut self,
        op: Op,
        actor: EntityId,
        verb: &str,
    ) -> Result<EntityId, Error> {
        let (user, target) = (self.entity(actor)?, self.entity(op.to)?);
        let Some(terms) = target.find_use(user, verb) else {
            target.check_unlocked(user, verb)?;
            return self.route(op);
        };
        target.check_start(user, &terms)?;
        if terms.duration_s > 0.0 {
            self.start_task(user.slot, op.to, &terms)?;
            return Ok(op.to);
        }
        self.complete_use(actor, op.to, &terms)
    }

    pub(super) fn complete_use(
        &mut self,
        actor: EntityId,
        target: EntityId,
        terms: &Use,
    ) -> Result<EntityId, Error> {
        let op = Op::use_as(target, &terms.verb).by(actor);
        if terms.duration_s > 0.0 {
            self.trace(&op, self.depth);
        }
        let done = self.route(op)?;
        if let Some(user) = self.entity(actor).ok().filter(|_| terms.cooldown_s > 0.0) {
            let (slot, until) = (user.slot, self.tick() + self.ticks_in(terms.cooldown_s));
            self.mark_entry(slot, known::COOLDOWNS, &terms.verb, Some(Value::Int(until as i64)))?;
            self.set_timer(actor, Purpose::Cooldown(terms.verb.clone()), until)?;
        }
        Ok(done)
    }

    /// The built-in handler of Use.
    pub(crate) fn use_built_in(
        &mut self,
        actor: Option<EntityId>,
        id: EntityId,
        verb: &str,
    ) -> Result<(), Error> {
        let (target, user) = (self.entity(id)?, actor.map(|id| self.entity(id)).transpose()?);
        let known = built_in(verb).zip(user).filter(|&(verb, user)| target.can_do(user, verb));
        let Some((verb, user)) = known else {
            let error = Error::conflict(format!(
                "entity {id} does not respond to the verb {}",
                Quoted(verb)
            ));
            if target.prop("uses").and_then(|uses| uses.get(verb)).is_some() {
                return Err(error.with_hint("it is declared, but no ruleset here handles it"));
            }
            let others = user.map(|user| target.uses(user)).unwrap_or_default();
            let others: Vec<_> =
                others.iter().map(|it| it.verb.as_str()).filter(|&it| it != verb).collect();
            return Err(match others.is_empty() {
                true => error,
                false => error.with_hint(format!("its uses are {}", others.join(", "))),
            });
        };
        let (slot, actor) = (target.slot, user.id());
        match verb {
            "open" => self.open(slot, actor),
            "close" => self.close(slot, |opener| opener == actor),
            "lock" | "unlock" => self.turn_lock(actor, id, verb == "lock"),
            "enter" => self.enter(actor, id),
            "exit" => self.exit(actor, id),
            _ => self.end_task(slot),
        }
    }
}
