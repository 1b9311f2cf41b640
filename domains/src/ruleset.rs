//! How a game adds its rules to a world.

use crate::{Context, Entity, EntityId, Error, Op, Value, Vec3};

/// The rules of a game, or a part of them. It runs in each domain whose holder names it in
/// `rulesets`, and so in everything inside that domain.
///
/// A ruleset holds no state of its own. It keeps state in properties and in
/// [records](Context::put_record), so that it is saved, digested and rolled back with the world.
pub trait Ruleset: Send + Sync {
    /// What `rulesets` calls it: lower-case letters, digits and `-`.
    fn name(&self) -> &str;

    /// Adds the systems that run every tick.
    fn schedule(&self, _schedule: &mut Schedule) {}

    /// The properties whose bearers it lists with [`State::having`](crate::State::having).
    fn indexes(&self) -> &'static [&'static str] {
        &[]
    }

    /// Gets each op before its built-in handler does. Change `op` to change what is done, return
    /// [`Flow::Handled`] to do it instead, or return an error to veto it.
    ///
    /// The rulesets of the nearest domain are asked first. An op from a player has been checked for
    /// sight and reach by now.
    fn on_op(&self, _context: &mut Context<'_>, _op: &mut Op) -> Result<Flow, Error> {
        Ok(Flow::Continue)
    }

    /// Gets each hook that the core or a ruleset [publishes](Context::publish). An error undoes the
    /// op that published it.
    fn on_hook(&self, _context: &mut Context<'_>, _hook: &Hook<'_>) -> Result<(), Error> {
        Ok(())
    }

    /// Whether it wants the hooks [`APPEARED`](Hook::APPEARED) and
    /// [`DISAPPEARED`](Hook::DISAPPEARED) for this observer. Each costs a queued op.
    fn attends(&self, _observer: Entity<'_>) -> bool {
        false
    }

    /// Checks a property that this ruleset gives a meaning to, whenever a type or an entity anywhere
    /// is given it. Any other name must pass.
    fn check_property(&self, _name: &str, _value: &Value) -> Result<(), Error> {
        Ok(())
    }

    /// Whether [`hides`](Self::hides) is to be asked. The answer must never change.
    fn narrows_sight(&self) -> bool {
        false
    }

    /// Hides a direct child of the domain from an observer that the domain would show it to.
    ///
    /// It is asked again whenever either entity moves or changes. If anything else changes the
    /// answer, call [`Context::recheck_sight`].
    fn hides(&self, _observer: Entity<'_>, _child: Entity<'_>) -> bool {
        false
    }

    /// Whether [`hides`](Self::hides) reads this property of either entity.
    fn sight_reads(&self, _name: &str) -> bool {
        true
    }

    /// Whether [`hides`](Self::hides) may answer otherwise, of an entity or for it, than when that was
    /// at `from` a tick ago, perhaps turned otherwise. Saying no saves asking about all its pairs.
    fn motion_changes_sight(&self, _entity: Entity<'_>, _from: Vec3) -> bool {
        true
    }
}

/// What a ruleset did with an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flow {
    /// The op goes on to the next ruleset, and then to its built-in handler.
    Continue,
    /// The op is done.
    Handled,
}

/// Something that happened, offered to rulesets inside the transaction that it happened in.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Hook<'a> {
    /// One of the constants here, or a name that a ruleset publishes.
    pub name: &'a str,
    /// The entity that it happened to.
    pub subject: EntityId,
    /// More about it, or null.
    pub data: &'a Value,
}

impl Hook<'_> {
    /// An entity was created, with all its contents.
    pub const CREATED: &'static str = "created";
    /// An entity is about to be deleted.
    pub const DELETING: &'static str = "deleting";
    /// A player's character was created, with its starting kit. It has not joined yet.
    pub const CHARACTER_CREATED: &'static str = "character-created";
    /// A player's character came into the world.
    pub const JOIN: &'static str = "join";
    /// A player's character is about to leave. An error undoes the hook's changes, not the leaving.
    pub const LEAVE: &'static str = "leave";
    /// An entity has come from the zone `{from}`, with all inside it. A player's character has yet to
    /// join. An error sends it back.
    pub const ARRIVED: &'static str = "arrived-in-zone";
    /// An actor has begun a use that takes time. The subject is the thing used, and the data is
    /// `{actor, verb}`. An error refuses the use.
    pub const TASK_STARTED: &'static str = "task-started";
    /// In the last tick, the entity that is the data came into the view of the subject, which a
    /// ruleset [attends](Ruleset::attends) to.
    pub const APPEARED: &'static str = "appeared";
    /// The same, for one that went out of its view. It may be gone.
    pub const DISAPPEARED: &'static str = "disappeared";
}

/// The parts of a step, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Phase {
    /// The inputs that this tick admits.
    Inputs,
    /// The queued ops that are due.
    DueOps,
    /// For systems that move things by rule: doors, lifts.
    Kinematics,
    /// Rigid bodies fall and collide.
    Bodies,
    /// Each awake walker takes one step.
    Movers,
    /// The visibility spheres of those who walked follow them.
    Reindex,
    /// Projectiles fly, and what has moved meets water and triggers, or leaves reach.
    Overlaps,
    /// For the main work of rulesets.
    Rulesets,
    /// The ops that systems sent.
    RulesetOps,
    /// For systems that have the last word on where things are.
    Placement,
    /// Every view is brought up to date. The world is read-only from here on.
    Visibility,
    /// The tick's output is put together.
    Updates,
}

type System = Box<dyn Fn(&mut Context<'_>) -> Result<(), Error> + Send + Sync>;

/// The systems of one ruleset.
#[derive(Default)]
pub struct Schedule {
    systems: Vec<(Phase, System)>,
}

impl Schedule {
    /// Runs `system` every tick after the core's work in `phase`, once for each domain that names
    /// the ruleset. Each run is one transaction: an error undoes it, and becomes an event.
    ///
    /// # Panics
    ///
    /// If `phase` is one in which the world is read-only.
    pub fn add(
        &mut self,
        phase: Phase,
        system: impl Fn(&mut Context<'_>) -> Result<(), Error> + Send + Sync + 'static,
    ) {
        assert!(phase < Phase::Visibility, "no system can run in {phase:?}");
        self.systems.push((phase, Box::new(system)));
    }

    pub(crate) fn systems(&self, phase: Phase) -> impl Iterator<Item = &System> {
        self.systems.iter().filter(move |(at, _)| *at == phase).map(|(_, system)| system)
    }
}
