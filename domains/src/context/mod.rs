//! The one write path: what a handler, a hook or a system is given.

mod impetus;
mod outfit;
mod place;
mod props;
mod spawn;
mod transaction;
mod transplant;

use std::ops::Deref;
use std::sync::Arc;

use demesne_physics::math::yaw_rotation;
use demesne_physics::{Vec3, quantise};

pub(crate) use props::checked_profile_for;
pub(crate) use transaction::{Log, Undo};
pub(crate) use transplant::Terms;

use crate::op::check_finite;
use crate::props::check_name;
use crate::queue::{Job, JobKey};
use crate::records::full_key;
use crate::rules::RulesetIndex;
use crate::{
    Delivery, EntityId, Error, Event, Message, Op, Perception, Phase, Random, Record, State, Value,
    limits,
};

/// The owner of the core's own records. No ruleset can have this name.
pub(crate) const CORE: &str = "$core";

/// A world inside a transaction. It reads as [`State`], its own writes included.
///
/// All that is done through it commits together or is dropped whole: entities, records, queued ops,
/// events and random draws.
pub struct Context<'w> {
    pub(crate) state: &'w mut State,
    pub(crate) log: &'w mut Log,
    pub(crate) phase: Phase,
    /// The holder and the ruleset that this runs for; `None` in the core.
    pub(crate) binding: Option<(EntityId, RulesetIndex)>,
    /// How many ops and hooks led here within this tick.
    pub(crate) depth: u32,
}

impl Context<'_> {
    /// The phase of the step that is running.
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// The holder of the domain that the ruleset is running in.
    pub fn holder(&self) -> EntityId {
        self.binding.map_or_else(|| self.root().id(), |(holder, _)| holder)
    }

    /// The world's seeded random numbers.
    pub fn random(&mut self) -> &mut Random {
        &mut self.state.clock.random
    }

    /// What has happened so far in this step, in order.
    pub fn events(&self) -> &[Event] {
        &self.log.events
    }

    /// Adds an [`Event::Named`] to this step.
    pub fn emit(&mut self, name: impl Into<String>, subject: EntityId, data: impl Into<Value>) {
        self.log.events.push(Event::Named { name: name.into(), subject, data: data.into() });
    }

    /// Queues `op` for this tick, behind those that are waiting. It applies or fails by itself.
    pub fn send(&mut self, op: Op) -> Result<(), Error> {
        self.send_after(0, op)
    }

    /// Queues `op` for `ticks` ticks from now. It is saved with the world.
    pub fn send_after(&mut self, ticks: u64, op: Op) -> Result<(), Error> {
        op.check()?;
        self.enqueue(ticks, Job::Op { op, depth: if ticks == 0 { self.depth } else { 0 } })
    }

    /// Shows, `ticks` ticks from now, that `entity` does `name`. The audience is those who see it
    /// now, wherever they are by then.
    pub fn broadcast(
        &mut self,
        ticks: u64,
        entity: EntityId,
        name: &str,
        data: impl Into<Value>,
    ) -> Result<(), Error> {
        let data = data.into();
        check_name("broadcast", name)?;
        data.measure()?;
        let audience = self.entity(entity)?.seen_by();
        self.deliver(ticks, audience, Perception::Sight { entity, name: name.to_owned(), data })
    }

    /// Sends a kit's message to the clients of these observers, in order with broadcasts. It is for
    /// the ruleset to tell them nothing that they cannot [see](crate::Entity::seen_by).
    pub fn tell(&mut self, mut audience: Vec<EntityId>, message: Message) -> Result<(), Error> {
        message.check()?;
        audience.sort_unstable();
        audience.dedup();
        self.deliver(0, audience, Perception::Message(message))
    }

    /// Sets a walker's wish to move and, with `yaw`, which way it faces. This is plain motion: it is
    /// no op, and it is saved within a second rather than at once.
    pub fn steer(&mut self, entity: EntityId, propel: Vec3, yaw: Option<f32>) -> Result<(), Error> {
        check_finite("propel", propel)?;
        if let Some(yaw) = yaw.filter(|yaw| !yaw.is_finite()) {
            return Err(Error::invalid(format!("the yaw {yaw} is not finite")));
        }
        let walker = self.entity(entity)?;
        walker.check_not_inert()?;
        let (slot, before) = (walker.slot, *walker.motion());
        let mut motion = before;
        motion.gait.propel = quantise::round_propel(propel);
        if let Some(yaw) = yaw.filter(|_| walker.profile().mover.is_some()) {
            motion.orientation = yaw_rotation(quantise::round_yaw(yaw));
        }
        if motion != before {
            self.log.undo.push(Undo::Steered(slot, before));
            self.state.tree.set_motion(slot, motion);
        }
        Ok(())
    }

    /// Has sight worked out again at the end of this tick, both of `entity` and by it. For a ruleset
    /// that [narrows](crate::Ruleset::hides) sight by something other than the two entities.
    pub fn recheck_sight(&mut self, entity: EntityId) -> Result<(), Error> {
        let slot = self.entity(entity)?.slot;
        self.log.undo.push(Undo::SightDoubted(slot));
        Ok(())
    }

    /// Stores one of the running ruleset's own records.
    pub fn put_record(&mut self, key: &str, record: Record) -> Result<(), Error> {
        if key.len() > limits::RECORD_KEY_BYTES {
            return Err(Error::limit("the record's key", limits::RECORD_KEY_BYTES, "bytes"));
        }
        let key = self.own_key(key);
        let before = self.state.records.insert(key.clone(), record);
        self.note_record(key, before);
        Ok(())
    }

    /// Removes one of the running ruleset's own records, if it is there.
    pub fn remove_record(&mut self, key: &str) {
        let key = self.own_key(key);
        if let Some(before) = self.state.records.remove(&key) {
            self.note_record(key, Some(before));
        }
    }

    fn note_record(&mut self, key: String, before: Option<Record>) {
        self.log.undo.extend(self.state.follow_record(&key).into_iter().map(Undo::Block));
        self.log.undo.push(Undo::Record(key, before));
    }

    pub(crate) fn deliver(
        &mut self,
        ticks: u64,
        audience: Vec<EntityId>,
        perception: Perception,
    ) -> Result<(), Error> {
        if audience.is_empty() {
            return Ok(());
        }
        self.enqueue(ticks, Job::Deliver(Delivery { audience, perception }))
    }

    /// Applies `op`, and also says whether it made the entity that it returns. A ruleset may have
    /// handled a Create, or turned an op to another target, so neither verb nor id tells.
    pub(crate) fn apply_noting_creation(&mut self, op: Op) -> Result<(EntityId, bool), Error> {
        let earlier = self.log.events.len();
        let id = self.apply(op)?;
        Ok((id, self.log.events[earlier..].contains(&Event::Created(id))))
    }

    /// The same transaction, for another ruleset or for the core.
    pub(crate) fn rebound(&mut self, binding: Option<(EntityId, RulesetIndex)>) -> Context<'_> {
        Context { state: self.state, log: self.log, phase: self.phase, binding, depth: self.depth }
    }

    fn enqueue(&mut self, ticks: u64, job: Job) -> Result<(), Error> {
        if self.state.queue.len() >= limits::QUEUED {
            return Err(Error::limit("the queue", limits::QUEUED, "ops"));
        }
        let clock = &mut self.state.clock;
        let key = JobKey { due: clock.tick.saturating_add(ticks), arrival: clock.arrivals };
        clock.arrivals += 1;
        self.state.queue.insert(key, Arc::new(job));
        self.log.undo.push(Undo::Job(key, None));
        Ok(())
    }

    fn own_key(&self, key: &str) -> String {
        let ruleset = self.binding.map(|(_, index)| self.rules.catalogue.ruleset(index));
        full_key(ruleset.map_or(CORE, |ruleset| ruleset.name()), key)
    }
}

impl Deref for Context<'_> {
    type Target = State;

    fn deref(&self) -> &State {
        self.state
    }
}
