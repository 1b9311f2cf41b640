//! Takes ops and hooks to the handlers of the entity that they are about.

use std::sync::Arc;

use demesne_domains::{
    Code, Context, Entity, EntityId, Error, Flow, Hook, Op, Ruleset, TradeStep, Value, Verb,
};

use crate::library::{Group, Library};
use crate::machine::{self, Call, Stop};
use crate::values::invalid;
use crate::{SCRIPT, dialog, limits};

/// A handler for one of these comes before the core's, as one for an op does.
const BUILT_IN_USES: [&str; 7] = ["close", "enter", "exit", "lock", "open", "stop", "unlock"];

pub(crate) struct Scripted(pub(crate) Arc<Library>);

impl Ruleset for Scripted {
    fn name(&self) -> &str {
        SCRIPT
    }

    fn on_op(&self, context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
        if let Verb::Named { name, data, .. } = &op.verb
            && name == dialog::OP
            && op.from == Some(op.to)
        {
            if let Some((host, choice)) = dialog::answer(context, op.to, data)? {
                self.choose(context, host, &choice, op.to)?;
            }
            return Ok(Flow::Handled);
        }
        let Some((group, name)) = handler_of(&op.verb) else { return Ok(Flow::Continue) };
        let scripts = self.scripts_with(context.entity(op.to)?, group, name);
        let is_built_in =
            group == Group::Ops || group == Group::Uses && BUILT_IN_USES.contains(&name);
        // An undeclared use has no terms, so it would need no tool and take no time.
        let is_declared =
            |target: Entity<'_>| target.prop("uses").and_then(|it| it.get(name)).is_some();
        if scripts.is_empty()
            || group == Group::Uses && !is_built_in && !is_declared(context.entity(op.to)?)
        {
            return Ok(Flow::Continue);
        }
        let (actor, data) = (op.from.map_or(Value::Null, Value::Entity), data_of(&op.verb));
        for script in scripts {
            let call = Call { script, group, name, subject: op.to, arguments: [&actor, &data] };
            let is_done = self.run(context, &call).map_err(Ended::into_error)?;
            if is_done && is_built_in || context.entity(op.to).is_err() {
                return Ok(Flow::Handled);
            }
        }
        Ok(if is_built_in { Flow::Continue } else { Flow::Handled })
    }

    fn on_hook(&self, context: &mut Context<'_>, hook: &Hook<'_>) -> Result<(), Error> {
        let (name, subject) = (hook.name, hook.subject);
        // Another ruleset may have deleted it.
        let Ok(entity) = context.entity(subject) else { return Ok(()) };
        for script in self.scripts_with(entity, Group::Hooks, name) {
            let arguments = [hook.data, &Value::Null];
            // What happened has happened: a broken handler must not keep a player out.
            match self.run(context, &Call { script, group: Group::Hooks, name, subject, arguments })
            {
                Err(Ended::Refused(error)) => return Err(error),
                _ if context.entity(subject).is_err() => return Ok(()),
                _ => {}
            }
        }
        if name == Hook::LEAVE { dialog::close(context, subject) } else { Ok(()) }
    }

    fn attends(&self, observer: Entity<'_>) -> bool {
        let has = |name| !self.scripts_with(observer, Group::Hooks, name).is_empty();
        has(Hook::APPEARED) || has(Hook::DISAPPEARED)
    }

    fn check_property(&self, name: &str, value: &Value) -> Result<(), Error> {
        if name != SCRIPT {
            return Ok(());
        }
        if names_in(value).len() > limits::SCRIPTS_EACH {
            return Err(invalid(format!("an entity has at most {} scripts", limits::SCRIPTS_EACH)));
        }
        names_in(value).iter().try_for_each(|name| {
            let name = name
                .as_str()
                .ok_or_else(|| invalid("expected a script's name, or a list of them"))?;
            let script = &self.0.scripts[self.0.find(name)?];
            let unfit = |cause| invalid(format!("{} has no handlers: {cause}", script.path));
            script.handlers.as_ref().map(drop).map_err(unfit)
        })
    }
}

/// How a handler ended whose changes were dropped.
enum Ended {
    Refused(Error),
    Failed(Error),
}

impl Ended {
    fn into_error(self) -> Error {
        let (Self::Refused(error) | Self::Failed(error)) = self;
        error
    }
}

impl Scripted {
    fn scripts_with(&self, entity: Entity<'_>, group: Group, name: &str) -> Vec<usize> {
        let Some(names) = entity.prop(SCRIPT).map(names_in) else { return Vec::new() };
        let scripts = names.iter().filter_map(|name| self.0.find(name.as_str()?).ok());
        scripts.filter(|&at| self.0.scripts[at].handler(group, name).is_some()).collect()
    }

    fn choose(
        &self,
        context: &mut Context<'_>,
        subject: EntityId,
        name: &str,
        visitor: EntityId,
    ) -> Result<(), Error> {
        let Some(&script) =
            self.scripts_with(context.entity(subject)?, Group::Choices, name).first()
        else {
            let cause = format!("no script of entity {subject} has the handler `choices.{name}`");
            context.remark_error(subject, &cause);
            return Err(Error::new(Code::Conflict, cause));
        };
        let arguments = [&visitor.into(), &Value::Null];
        let call = Call { script, group: Group::Choices, name, subject, arguments };
        self.run(context, &call).map(drop).map_err(Ended::into_error)
    }

    fn run(&self, context: &mut Context<'_>, call: &Call<'_>) -> Result<bool, Ended> {
        machine::call(&self.0, context, call).map_err(|stop| match stop {
            Stop::Refused(error) => Ended::Refused(error),
            Stop::Failed(failure) => {
                context.remark_error(call.subject, failure.to_string());
                // The cause may quote what a player is not to know.
                let message = format!("a script failed at {}:{}", failure.file, failure.line);
                Ended::Failed(
                    Error::new(Code::Conflict, message).with_hint("the server's log says why"),
                )
            }
        })
    }
}

fn names_in(value: &Value) -> &[Value] {
    value.as_list().unwrap_or(std::slice::from_ref(value))
}

/// A game's own ops have a group to themselves, since a player may send one of any name.
fn handler_of(verb: &Verb) -> Option<(Group, &str)> {
    Some(match verb {
        Verb::Use(verb) => (Group::Uses, verb),
        Verb::Tick(name) => (Group::Timers, name),
        Verb::Named { name, .. } => (Group::Named, name),
        Verb::Create(_) => (Group::Ops, "create"),
        Verb::Delete => (Group::Ops, "delete"),
        Verb::Move(_) => (Group::Ops, "move"),
        Verb::Set(_) => (Group::Ops, "set"),
        Verb::Look => (Group::Ops, "look"),
        Verb::Talk(_) => (Group::Ops, "talk"),
        Verb::Wield { .. } => (Group::Ops, "wield"),
        Verb::Hit(_) => (Group::Ops, "hit"),
        Verb::Trade(_) => (Group::Ops, "trade"),
        Verb::Enter => (Group::Ops, "enter"),
        Verb::Leave => (Group::Ops, "leave"),
        Verb::Travel(_) => (Group::Ops, "travel"),
        _ => return None,
    })
}

fn data_of(verb: &Verb) -> Value {
    fn or_null(value: Option<impl Into<Value>>) -> Value {
        value.map_or(Value::Null, Into::into)
    }
    match verb {
        Verb::Named { data, .. } | Verb::Hit(data) => data.clone(),
        Verb::Create(new) => {
            Value::map([("type", (*new.type_name).into()), ("props", new.props.clone().into())])
        }
        Verb::Move(to) => Value::map([
            ("parent", or_null(to.parent)),
            ("pos", or_null(to.pos)),
            ("amount", or_null(to.amount.map(|amount| amount as i64))),
        ]),
        Verb::Set(patch) => patch.clone().into(),
        Verb::Talk(text) => (**text).into(),
        Verb::Travel(passage) => (*passage.zone).into(),
        Verb::Wield { slot, item, .. } => {
            Value::map([("slot", (**slot).into()), ("item", or_null(*item))])
        }
        Verb::Trade(TradeStep::Cancel) => "cancel".into(),
        Verb::Trade(TradeStep::Confirm(_)) => "confirm".into(),
        Verb::Trade(_) => "offer".into(),
        _ => Value::Null,
    }
}
