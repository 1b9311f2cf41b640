//! Tasks: uses that take time. The actor's `task` property is all their state.

use super::Use;
use super::timers::Purpose;
use crate::props::known::TASK;
use crate::tree::Slot;
use crate::{Context, Entity, EntityId, Error, Event, Hook, Value};

struct Task {
    verb: String,
    target: EntityId,
    wait: Wait,
}

#[derive(Clone, Copy, PartialEq)]
enum Wait {
    Until(u64),
    /// Its actor is parked, with so many ticks to go.
    Left(u64),
}

impl Task {
    fn of(actor: Entity<'_>) -> Option<Self> {
        let task = actor.stored().get(TASK)?;
        let ticks = |key| u64::try_from(task.get(key)?.as_i64()?).ok();
        Some(Self {
            verb: task.get("verb")?.as_str()?.to_owned(),
            target: task.get("target")?.as_entity()?,
            wait: ticks("until").map(Wait::Until).or(ticks("left").map(Wait::Left))?,
        })
    }

    /// The use, if the actor can still go on with it.
    fn terms(&self, actor: Entity<'_>) -> Result<Use, Error> {
        let target = actor.look_at(self.target)?;
        let gone = || Error::conflict(format!("entity {} no longer has that use", self.target));
        let terms = target.find_use(actor, &self.verb).ok_or_else(gone)?;
        target.check_conditions(actor, &terms).map(|()| terms)
    }
}

impl Entity<'_> {
    /// Whether it has a task that it cannot go on with.
    pub(super) fn has_lost_task(self) -> bool {
        self.profile().is_present() && Task::of(self).is_some_and(|task| task.terms(self).is_err())
    }
}

impl Context<'_> {
    pub(super) fn start_task(
        &mut self,
        slot: Slot,
        target: EntityId,
        terms: &Use,
    ) -> Result<(), Error> {
        self.end_task(slot)?;
        let wait = Wait::Until(self.tick() + self.ticks_in(terms.duration_s));
        self.write_task(slot, Task { verb: terms.verb.clone(), target, wait })?;
        let data = [("actor", self.at(slot).id().into()), ("verb", terms.verb.as_str().into())];
        self.publish(Hook::TASK_STARTED, target, &Value::map(data))
    }

    /// Ends a task unfinished, if there is one.
    pub(super) fn end_task(&mut self, slot: Slot) -> Result<(), Error> {
        let Some(task) = Task::of(self.at(slot)) else { return Ok(()) };
        self.mark(slot, [(TASK, None)])?;
        self.broadcast(0, self.at(slot).id(), "task-ended", task.verb)
    }

    /// Does what the task that was due at `until` was for, if it is still going on.
    pub(super) fn finish_task(&mut self, slot: Slot, until: u64) -> Result<(), Error> {
        let actor = self.at(slot);
        let Some(task) = Task::of(actor).filter(|task| task.wait == Wait::Until(until)) else {
            return Ok(());
        };
        let (id, terms) = (actor.id(), task.terms(actor));
        self.mark(slot, [(TASK, None)])?;
        let done =
            terms.and_then(|terms| self.attempt(|it| it.complete_use(id, task.target, &terms)));
        let name = if done.is_ok() { "task-done" } else { "task-ended" };
        self.log.events.extend(done.err().map(|error| Event::Failed { subject: id, error }));
        if self.entity(id).is_ok() { self.broadcast(0, id, name, task.verb) } else { Ok(()) }
    }

    /// Stops the clock of a task as its actor is parked, or starts it again.
    pub(crate) fn hold_task(&mut self, slot: Slot, held: bool) -> Result<(), Error> {
        let Some(task) = Task::of(self.at(slot)) else { return Ok(()) };
        let wait = match (task.wait, held) {
            (Wait::Until(until), true) => Wait::Left(until.saturating_sub(self.tick())),
            (Wait::Left(ticks), false) => Wait::Until(self.tick().saturating_add(ticks.max(1))),
            _ => return Ok(()),
        };
        self.write_task(slot, Task { wait, ..task })
    }

    fn write_task(&mut self, slot: Slot, Task { verb, target, wait }: Task) -> Result<(), Error> {
        let (key, ticks) = match wait {
            Wait::Left(ticks) => ("left", ticks),
            Wait::Until(until) => {
                self.set_timer(self.at(slot).id(), Purpose::Task, until)?;
                ("until", until)
            }
        };
        let task =
            [("verb", verb.into()), ("target", target.into()), (key, Value::Int(ticks as i64))];
        self.mark(slot, [(TASK, Some(Value::map(task)))])
    }
}
