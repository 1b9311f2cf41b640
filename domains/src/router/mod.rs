//! Takes an op to the rulesets around its target, and then to its built-in handler.

mod intent;

use smallvec::SmallVec;

pub(crate) use intent::{check_intent, is_portable};

use crate::error::Quoted;
use crate::rules::RulesetIndex;
use crate::sight::hearers;
use crate::{
    Code, Context, Entity, EntityId, Error, Event, Flow, Hook, Op, Perception, Value, Verb, limits,
};

impl Context<'_> {
    /// Routes `op` at once, as a part of this transaction. An op that fails has changed nothing.
    ///
    /// Returns the new entity for a Create, and otherwise the target. For a stack that was created or
    /// moved, that is the part that was split off, or the stack that it joined.
    pub fn apply(&mut self, op: Op) -> Result<EntityId, Error> {
        op.check()?;
        let depth = self.depth;
        self.link(|context| {
            context.trace(&op, depth);
            let slot = context.target_of(&op)?.slot;
            match (&op.verb, op.from) {
                (Verb::Timer(timer), _) => context.ring(slot, timer.clone()).map(|()| op.to),
                (Verb::Use(verb), Some(actor)) => context.begin_use(op.clone(), actor, verb),
                _ => context.route(op),
            }
        })
    }

    /// Offers `op` to the rulesets, and then to its built-in handler.
    pub(crate) fn route(&mut self, mut op: Op) -> Result<EntityId, Error> {
        let bindings = bindings(self.target_of(&op)?);
        if !bindings.is_empty() {
            let rules = self.rules.clone();
            for binding in bindings {
                let ruleset = rules.catalogue.ruleset(binding.1);
                if ruleset.on_op(&mut self.rebound(Some(binding)), &mut op)? == Flow::Handled {
                    return Ok(op.to);
                }
                op.check()?;
            }
        }
        self.handle(op)
    }

    /// Offers a hook to the rulesets around `subject`, at once and as a part of this transaction.
    /// If one returns an error, what the others did is undone too.
    pub fn publish(&mut self, name: &str, subject: EntityId, data: &Value) -> Result<(), Error> {
        let bindings = bindings(self.entity(subject)?);
        if bindings.is_empty() {
            return Ok(());
        }
        let (rules, hook) = (self.rules.clone(), Hook { name, subject, data });
        self.link(|context| {
            bindings.into_iter().try_for_each(|binding| {
                rules
                    .catalogue
                    .ruleset(binding.1)
                    .on_hook(&mut context.rebound(Some(binding)), &hook)
            })
        })
    }

    /// Runs `work` as the next link of a chain, whole or not at all.
    fn link<T>(
        &mut self,
        work: impl FnOnce(&mut Context<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.depth >= limits::CHAIN_DEPTH {
            let what = "a chain of ops that cause each other";
            return Err(Error::limit(what, limits::CHAIN_DEPTH as usize, "links in one tick"));
        }
        let mut next = self.rebound(None);
        next.depth += 1;
        next.attempt(work)
    }

    fn target_of(&self, op: &Op) -> Result<Entity<'_>, Error> {
        let target = self.entity(op.to)?;
        match op.verb {
            // An admin may clear an inert entity away, or mend a property that made it so.
            Verb::Move(_) | Verb::Delete => {}
            Verb::Set(_) if !target.entity_type().profile.inert => {}
            _ => target.check_not_inert()?,
        }
        Ok(target)
    }

    fn handle(&mut self, op: Op) -> Result<EntityId, Error> {
        let slot = self.target_of(&op)?.slot;
        let Op { from, to, verb, .. } = op;
        let actor = || from.ok_or_else(|| Error::invalid("this op needs an actor"));
        match verb {
            Verb::Create(new) => return self.create(to, *new),
            Verb::Delete => self.delete(to)?,
            Verb::Move(destination) => {
                return self.relocate(slot, destination).map(|it| self.at(it).id());
            }
            Verb::Set(patch) => self.patch(slot, patch)?,
            Verb::Wield { slot: name, item } => self.wield(slot, &name, item)?,
            Verb::Talk(text) => self.talk(to, text)?,
            Verb::Look => from.map_or(Ok(()), |from| self.entity(from)?.look_at(to).map(drop))?,
            Verb::Hit(data) => self.log.events.push(Event::Hit { by: from, target: to, data }),
            Verb::Use(verb) => self.use_built_in(from, to, &verb)?,
            Verb::Trade(step) => self.trade(actor()?, to, step)?,
            Verb::Enter | Verb::Leave => self.triggered(to, actor()?, verb == Verb::Enter)?,
            Verb::Travel(passage) => self.book_passage(to, *passage)?,
            Verb::Update | Verb::Tick(_) | Verb::Timer(_) => {}
            Verb::Message(message) => {
                let (kit, kind) = (Quoted(&message.kit), Quoted(&message.kind));
                return Err(Error::conflict(format!("no kit {kit} here takes the message {kind}")));
            }
            Verb::Named { name, .. } => {
                let message = format!("entity {to} does not respond to the op {}", Quoted(&name));
                return Err(Error::conflict(message));
            }
        }
        Ok(to)
    }

    fn talk(&mut self, id: EntityId, text: String) -> Result<(), Error> {
        let speaker = self.entity(id)?;
        if speaker.is_parked() {
            return Err(Error::conflict(format!("entity {id} is parked")));
        }
        let (mut seeing, mut unseeing) = (Vec::new(), Vec::new());
        for hearer in hearers(speaker) {
            if hearer.sees(speaker) { &mut seeing } else { &mut unseeing }.push(hearer.id());
        }
        self.deliver(0, seeing, Perception::Sound { speaker: Some(id), text: text.clone() })?;
        self.deliver(0, unseeing, Perception::Sound { speaker: None, text: text.clone() })?;
        self.log.events.push(Event::Talked { speaker: id, text });
        Ok(())
    }
}

impl Entity<'_> {
    pub(crate) fn check_not_inert(self) -> Result<(), Error> {
        if !self.is_inert() {
            return Ok(());
        }
        let (id, type_name) = (self.id(), Quoted(self.entity_type().name()));
        let cause = match crate::context::checked_profile_for(
            &self.state.rules,
            self.entity_type(),
            self.stored(),
        ) {
            Err(error) if !self.entity_type().profile.inert => error.message,
            _ => format!("there is no type {type_name}"),
        };
        Err(Error::new(Code::Conflict, format!("entity {id} is inert: {cause}"))
            .with_hint("put that back in the world's rules, and restart"))
    }
}

/// Whether a ruleset around `observer` wants the hooks for what it sees.
pub(crate) fn is_attended(observer: Entity<'_>) -> bool {
    let catalogue = &observer.state.rules.catalogue;
    bindings(observer).iter().any(|&(_, ruleset)| catalogue.ruleset(ruleset).attends(observer))
}

/// The rulesets that run around `entity`, nearest domain first. Each comes once.
fn bindings(entity: Entity<'_>) -> SmallVec<[(EntityId, RulesetIndex); 4]> {
    let mut found = SmallVec::<[(EntityId, RulesetIndex); 4]>::new();
    for holder in std::iter::once(entity).chain(entity.ancestors()) {
        for &ruleset in &holder.profile().rulesets {
            if found.iter().all(|&(_, known)| known != ruleset) {
                found.push((holder.id(), ruleset));
            }
        }
    }
    found
}
