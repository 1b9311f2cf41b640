//! Ops: the requests that change a world, as data.

use std::collections::BTreeMap;

use demesne_physics::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::props::check_name;
use crate::{EntityId, Error, Passage, Timer, TradeStep, Value, limits};

/// A merge patch on properties (RFC 7386): maps merge, null removes, anything else replaces.
pub type Patch = BTreeMap<String, Value>;

/// A request to one entity. It applies whole or not at all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Op {
    /// The entity that acts, if one does.
    pub from: Option<EntityId>,
    /// The entity that it is done to. The rulesets of the domains around it get the op first.
    pub to: EntityId,
    /// What is done.
    pub verb: Verb,
    /// For a player's op, the moment that its player was seeing, for [`Entity::pose_at`].
    ///
    /// [`Entity::pose_at`]: crate::Entity::pose_at
    // Fields are stored by position, so only the last may be skipped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen_tick: Option<f64>,
}

/// What a kit's client and its ruleset tell each other, in a form of the kit's own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Message {
    /// The kit.
    pub kit: String,
    /// Which of the kit's messages it is.
    pub kind: String,
    /// At most [`limits::MESSAGE_BYTES`].
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

impl Message {
    /// A message of this kit and kind.
    pub fn new(kit: impl Into<String>, kind: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self { kit: kit.into(), kind: kind.into(), bytes }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.bytes.len() > limits::MESSAGE_BYTES {
            return Err(Error::limit("the message", limits::MESSAGE_BYTES, "bytes"));
        }
        check_name("kit", &self.kit).and(check_name("kind of message", &self.kind))
    }
}

/// What an [`Op`] does. All but those that the core sends have a constructor on `Op`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Verb {
    /// Makes a child of the target.
    Create(Box<NewEntity>),
    /// Deletes the target. Its children drop into its parent, at its place.
    Delete,
    /// Moves the target.
    Move(Destination),
    /// Changes the target's properties.
    Set(Patch),
    /// Sends observers all that changed in the target this tick, and nothing if nothing did. Every
    /// write is followed by one already, so this adds none.
    Update,
    /// Fails unless the actor sees the target.
    Look,
    /// The target says this, to those within its `talk-range`.
    Talk(String),
    /// The actor uses the target in the way that this verb names. A ruleset must handle it, unless
    /// it is built in. If the use has a duration, rulesets get this once that has passed.
    Use(String),
    /// Fills or empties a slot of the target.
    #[non_exhaustive]
    Wield {
        /// `hand` wields; any other slot outfits.
        slot: String,
        /// An item in the target's inventory, or none to empty the slot.
        item: Option<EntityId>,
    },
    /// The actor hits the target. Rulesets give the data its meaning.
    Hit(Value),
    /// A timer of this name, for rulesets.
    Tick(String),
    /// The actor takes a step in a trade with the target.
    Trade(TradeStep),
    /// The actor has come into the target, a trigger. The core sends this.
    Enter,
    /// The actor has gone out of the target, a trigger, or is gone. The core sends this.
    Leave,
    /// One of the core's own timers. No ruleset gets it.
    Timer(Timer),
    /// An op that a ruleset names, and must handle.
    #[non_exhaustive]
    Named {
        /// Its name.
        name: String,
        /// Its argument.
        data: Value,
    },
    /// The target's player tells a kit something. A ruleset must handle it.
    Message(Box<Message>),
    /// The target goes to another zone with all inside it, at the end of this tick.
    Travel(Box<Passage>),
}

impl Op {
    /// Makes `entity` inside `parent`.
    pub fn create(parent: EntityId, entity: NewEntity) -> Self {
        Self::new(parent, Verb::Create(Box::new(entity)))
    }

    /// Deletes `entity`.
    pub fn delete(entity: EntityId) -> Self {
        Self::new(entity, Verb::Delete)
    }

    /// Moves `entity` to a position, a parent or a whole [`Destination`].
    pub fn move_to(entity: EntityId, destination: impl Into<Destination>) -> Self {
        Self::new(entity, Verb::Move(destination.into()))
    }

    /// Changes one property of `entity`; [`Value::Null`] removes it.
    pub fn set(entity: EntityId, name: impl Into<String>, value: impl Into<Value>) -> Self {
        Self::patch(entity, [(name.into(), value.into())].into())
    }

    /// Changes several properties of `entity` at once.
    pub fn patch(entity: EntityId, patch: Patch) -> Self {
        Self::new(entity, Verb::Set(patch))
    }

    /// A bare Update of `entity`.
    pub fn update(entity: EntityId) -> Self {
        Self::new(entity, Verb::Update)
    }

    /// Looks at `target`.
    pub fn look(target: EntityId) -> Self {
        Self::new(target, Verb::Look)
    }

    /// Makes `speaker` say `text`.
    pub fn talk(speaker: EntityId, text: impl Into<String>) -> Self {
        Self::new(speaker, Verb::Talk(text.into()))
    }

    /// Uses `target` in the way that `verb` names.
    pub fn use_as(target: EntityId, verb: impl Into<String>) -> Self {
        Self::new(target, Verb::Use(verb.into()))
    }

    /// Puts `item` in a slot of `holder`, or empties the slot.
    pub fn wield(holder: EntityId, slot: impl Into<String>, item: Option<EntityId>) -> Self {
        Self::new(holder, Verb::Wield { slot: slot.into(), item })
    }

    /// Hits `target`.
    pub fn hit(target: EntityId, data: impl Into<Value>) -> Self {
        Self::new(target, Verb::Hit(data.into()))
    }

    /// The timer `name` of `entity`.
    pub fn tick(entity: EntityId, name: impl Into<String>) -> Self {
        Self::new(entity, Verb::Tick(name.into()))
    }

    /// A step in a trade with `partner`.
    pub fn trade(partner: EntityId, step: TradeStep) -> Self {
        Self::new(partner, Verb::Trade(step))
    }

    /// An op that a ruleset names.
    pub fn named(target: EntityId, name: impl Into<String>, data: impl Into<Value>) -> Self {
        Self::new(target, Verb::Named { name: name.into(), data: data.into() })
    }

    /// A message to a kit, from the player of `character`.
    pub fn message(character: EntityId, message: Message) -> Self {
        Self::new(character, Verb::Message(Box::new(message)))
    }

    /// Sends `entity` to another zone.
    pub fn travel(entity: EntityId, passage: Passage) -> Self {
        Self::new(entity, Verb::Travel(Box::new(passage)))
    }

    /// Names the entity that acts.
    #[must_use]
    pub fn by(mut self, actor: EntityId) -> Self {
        self.from = Some(actor);
        self
    }

    pub(crate) fn new(to: EntityId, verb: Verb) -> Self {
        Self { from: None, to, verb, seen_tick: None }
    }

    /// Refuses what is wrong in any world, so that no ruleset meets it and no queue stores it.
    pub(crate) fn check(&self) -> Result<(), Error> {
        if let Some(tick) = self.seen_tick.filter(|tick| !tick.is_finite()) {
            return Err(Error::invalid(format!("the tick {tick} is not finite")));
        }
        match &self.verb {
            Verb::Create(entity) => entity.check(0),
            Verb::Move(to) if to.amount == Some(0) => Err(Error::invalid("the amount is 0")),
            Verb::Move(to) => check_pose(to.pos, to.orientation),
            Verb::Set(patch) => check_patch(patch),
            Verb::Talk(text) if text.len() > limits::TALK_BYTES => {
                Err(Error::limit("the text", limits::TALK_BYTES, "bytes"))
            }
            Verb::Talk(text) if text.trim().is_empty() => Err(Error::invalid("the text is empty")),
            Verb::Use(verb) => check_name("verb", verb),
            Verb::Wield { slot, .. } => check_name("slot", slot),
            Verb::Hit(data) => data.measure().map(drop),
            Verb::Tick(name) => check_name("timer", name),
            Verb::Named { name, data } => check_name("op", name).and(data.measure().map(drop)),
            Verb::Message(message) => message.check(),
            Verb::Trade(step) => step.check(),
            Verb::Travel(passage) => passage.check(),
            Verb::Delete | Verb::Update | Verb::Look | Verb::Talk(_) => Ok(()),
            Verb::Enter | Verb::Leave | Verb::Timer(_) => Ok(()),
        }
    }
}

/// An entity to create, with its contents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NewEntity {
    /// The name of its type.
    pub type_name: String,
    /// Its position. In a physical domain the default is on the ground at the origin, or in the
    /// middle of a domain that does not surround its origin.
    pub pos: Option<Vec3>,
    /// Its orientation.
    pub orientation: Option<Quat>,
    /// A patch on its type's defaults.
    pub props: Patch,
    /// The slot of its parent to put it in.
    pub slot: Option<String>,
    /// Its children.
    pub contents: Vec<NewEntity>,
}

impl NewEntity {
    /// An entity with nothing but the defaults of its type.
    pub fn of(type_name: impl Into<String>) -> Self {
        Self {
            type_name: type_name.into(),
            pos: None,
            orientation: None,
            props: Patch::new(),
            slot: None,
            contents: Vec::new(),
        }
    }

    /// Gives it a position.
    #[must_use]
    pub fn at(mut self, pos: impl Into<Vec3>) -> Self {
        self.pos = Some(pos.into());
        self
    }

    /// Gives it an orientation.
    #[must_use]
    pub fn facing(mut self, orientation: Quat) -> Self {
        self.orientation = Some(orientation);
        self
    }

    /// Gives it a property.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.props.insert(name.into(), value.into());
        self
    }

    /// Has its parent wield or wear it.
    #[must_use]
    pub fn in_slot(mut self, slot: impl Into<String>) -> Self {
        self.slot = Some(slot.into());
        self
    }

    /// Gives it a child.
    #[must_use]
    pub fn holding(mut self, child: NewEntity) -> Self {
        self.contents.push(child);
        self
    }

    fn check(&self, depth: usize) -> Result<(), Error> {
        if depth >= limits::TREE_DEPTH {
            return Err(Error::limit("the depth of the contents", limits::TREE_DEPTH, "levels"));
        }
        check_name("type", self.type_name.trim())?;
        check_pose(self.pos, self.orientation)?;
        check_patch(&self.props)?;
        self.slot.iter().try_for_each(|slot| check_name("slot", slot))?;
        self.contents.iter().try_for_each(|child| child.check(depth + 1))
    }
}

/// Where to move an entity. What is absent stays as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Destination {
    /// The new parent.
    pub parent: Option<EntityId>,
    /// The new position. Without one, an entity that comes out of something lands at its place.
    pub pos: Option<Vec3>,
    /// The new orientation.
    pub orientation: Option<Quat>,
    /// How many of a stack go. Without one, all do.
    #[serde(default)]
    pub amount: Option<u64>,
}

impl Destination {
    /// Sets the position.
    #[must_use]
    pub fn at(mut self, pos: impl Into<Vec3>) -> Self {
        self.pos = Some(pos.into());
        self
    }

    /// Sets the amount.
    #[must_use]
    pub fn taking(mut self, amount: u64) -> Self {
        self.amount = Some(amount);
        self
    }

    /// Sets the orientation.
    #[must_use]
    pub fn facing(mut self, orientation: Quat) -> Self {
        self.orientation = Some(orientation);
        self
    }
}

impl From<EntityId> for Destination {
    fn from(parent: EntityId) -> Self {
        Self { parent: Some(parent), ..Self::default() }
    }
}

impl From<Vec3> for Destination {
    fn from(pos: Vec3) -> Self {
        Self::default().at(pos)
    }
}

impl From<[f32; 3]> for Destination {
    fn from(pos: [f32; 3]) -> Self {
        Self::default().at(pos)
    }
}

pub(crate) fn check_finite(what: &str, vector: Vec3) -> Result<(), Error> {
    if vector.is_finite() {
        return Ok(());
    }
    Err(Error::invalid(format!("{what} {vector} is not finite")))
}

pub(crate) fn check_pose(pos: Option<Vec3>, orientation: Option<Quat>) -> Result<(), Error> {
    pos.map_or(Ok(()), |pos| check_finite("the position", pos))?;
    match orientation {
        Some(turn) if !turn.is_finite() => {
            Err(Error::invalid(format!("the orientation {turn} is not finite")))
        }
        Some(turn) if !(1e-6..1e6).contains(&turn.length()) => {
            Err(Error::invalid(format!("the orientation {turn} is not a rotation"))
                .with_hint("give a unit quaternion x, y, z, w, such as 0, 0, 0, 1"))
        }
        _ => Ok(()),
    }
}

/// A rotation that is one already is kept to the bit, so that it reads back as it was sent.
pub(crate) fn unit(orientation: Quat) -> Quat {
    if (orientation.length_squared() - 1.0).abs() < 1e-6 {
        orientation
    } else {
        orientation.normalize()
    }
}

fn check_patch(patch: &Patch) -> Result<(), Error> {
    if patch.len() > limits::PROPS {
        return Err(Error::limit("the number of properties", limits::PROPS, "properties"));
    }
    patch.iter().try_for_each(|(name, value)| {
        check_name("property", name)?;
        value.measure().map(drop).map_err(|error| error.about_property(name))
    })
}
