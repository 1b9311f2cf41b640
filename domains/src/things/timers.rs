//! The core's timers: the ends of tasks, cooldowns and effects.

use serde::{Deserialize, Serialize};

use crate::props::known;
use crate::tree::Slot;
use crate::{Context, EntityId, Error, Hook, Op, Sighting, Value, Verb};

/// What a [`Verb::Timer`] ends. Only the core makes one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timer {
    purpose: Purpose,
    /// As the property has it. A timer whose property has since been given another does nothing, so
    /// none is ever taken out of the queue.
    until: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Purpose {
    Task,
    Cooldown(String),
    Effect(String),
    Appeared(EntityId),
    Disappeared(EntityId),
}

/// What it is for, such as `the cooldown of "chop"`.
impl std::fmt::Display for Timer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.purpose {
            Purpose::Task => f.write_str("its task"),
            Purpose::Cooldown(verb) => write!(f, "the cooldown of {verb:?}"),
            Purpose::Effect(name) => write!(f, "the effect {name:?}"),
            Purpose::Appeared(id) => write!(f, "entity {id} appeared"),
            Purpose::Disappeared(id) => write!(f, "entity {id} disappeared"),
        }
    }
}

impl Context<'_> {
    pub(super) fn set_timer(
        &mut self,
        id: EntityId,
        purpose: Purpose,
        until: u64,
    ) -> Result<(), Error> {
        let ticks = until.saturating_sub(self.tick());
        self.send_after(ticks, Op::new(id, Verb::Timer(Timer { purpose, until })))
    }

    pub(crate) fn ring(
        &mut self,
        slot: Slot,
        Timer { purpose, until }: Timer,
    ) -> Result<(), Error> {
        let (stored, due) = (self.at(slot).stored(), Value::Int(until as i64));
        let entry = |name, key| stored.get(name)?.get(key);
        match &purpose {
            Purpose::Task => self.finish_task(slot, until),
            Purpose::Cooldown(verb) if entry(known::COOLDOWNS, verb) == Some(&due) => {
                self.mark_entry(slot, known::COOLDOWNS, verb, None)
            }
            Purpose::Effect(name)
                if entry(known::EFFECTS, name).and_then(|it| it.get("until")) == Some(&due) =>
            {
                self.mark_entry(slot, known::EFFECTS, name, None)
            }
            Purpose::Cooldown(_) | Purpose::Effect(_) => Ok(()),
            &Purpose::Appeared(id) => self.publish(Hook::APPEARED, self.at(slot).id(), &id.into()),
            &Purpose::Disappeared(id) => {
                self.publish(Hook::DISAPPEARED, self.at(slot).id(), &id.into())
            }
        }
    }

    /// Makes a timer from another zone, and the cooldown or effect that it ends, due in `ticks`.
    pub(crate) fn retime(&mut self, mut op: Op, ticks: u64) -> Result<Op, Error> {
        let (Verb::Timer(timer), Ok(entity)) = (&mut op.verb, self.entity(op.to)) else {
            return Ok(op);
        };
        let (slot, until) = (entity.slot, self.tick().saturating_add(ticks));
        let (name, key) = match &timer.purpose {
            Purpose::Cooldown(verb) => (known::COOLDOWNS, verb),
            Purpose::Effect(name) => (known::EFFECTS, name),
            _ => return Ok(op),
        };
        let mut entry = entity.stored().get(name).and_then(|it| it.get(key)).cloned();
        let due = match &mut entry {
            Some(Value::Map(effect)) => effect.get_mut("until"),
            cooldown => cooldown.as_mut(),
        };
        if let Some(due) = due.filter(|it| **it == Value::Int(timer.until as i64)) {
            (*due, timer.until) = (Value::Int(until as i64), until);
            self.mark_entry(slot, name, key, entry)?;
        }
        Ok(op)
    }

    /// Hooks cannot run while views are brought up to date, so they wait for the next turn.
    pub(crate) fn queue_sightings(&mut self, sightings: &[Sighting]) -> Result<(), Error> {
        for &Sighting { observer, entity, appeared, .. } in sightings {
            let purpose = if appeared { Purpose::Appeared } else { Purpose::Disappeared };
            if entity != observer {
                self.set_timer(observer, purpose(entity), self.tick())?;
            }
        }
        Ok(())
    }

    /// Writes or removes one entry of a map that the core keeps. An empty map is removed.
    pub(super) fn mark_entry(
        &mut self,
        slot: Slot,
        name: &str,
        key: &str,
        value: Option<Value>,
    ) -> Result<(), Error> {
        let stored = self.at(slot).stored().get(name);
        let mut entries = stored.and_then(Value::as_map).cloned().unwrap_or_default();
        entries.remove(key);
        entries.extend(value.map(|value| (key.to_owned(), value)));
        let map = (!entries.is_empty()).then(|| Value::from(entries));
        map.iter().try_for_each(|map| map.measure().map(drop))?;
        self.write_props(slot, [(name, map)])
    }
}
