//! Announcing what happens, and asking a drained step about it.

use demesne_domains::{Context, Entity, EntityId, Error, Event, Message, State, Value};

/// The `kit` of this crate's messages. The kind `message` is text for a player, in UTF-8.
pub const KIT: &str = "gameplay";

/// Makes a happening both an event of this step and a hook for rulesets.
pub fn announce(
    context: &mut Context<'_>,
    name: &str,
    subject: EntityId,
    data: Value,
) -> Result<(), Error> {
    context.emit(name, subject, data.clone());
    context.publish(name, subject, &data)
}

/// Shows `text` to the player of `entity`, if it has one.
pub fn show_message(context: &mut Context<'_>, entity: EntityId, text: &str) -> Result<(), Error> {
    if !context.entity(entity).is_ok_and(Entity::is_player) {
        return Ok(());
    }
    context.tell(vec![entity], Message::new(KIT, "message", text.into()))
}

/// The bearers of an indexed property that are in the world, and for which `holder` is the nearest
/// domain that runs `ruleset`. Systems use it so that nested domains serve each entity once.
pub fn governed<'w>(
    state: &'w State,
    holder: EntityId,
    ruleset: &'static str,
    property: &str,
) -> impl Iterator<Item = Entity<'w>> + use<'w> {
    state.having(property).filter(move |&it| is_governed(it, holder, ruleset))
}

/// Whether [`governed`] would list an entity.
pub fn is_governed(entity: Entity<'_>, holder: EntityId, ruleset: &str) -> bool {
    let runs = |it: &Entity<'_>| {
        let mut names = it.prop("rulesets").and_then(Value::as_list).into_iter().flatten();
        it.domain().is_some() && names.any(|it| it.as_str() == Some(ruleset))
    };
    let nearest = entity.ancestors().find(|it| it.id() == holder || runs(it));
    nearest.is_some_and(|it| it.id() == holder) && !entity.is_parked() && !entity.is_inert()
}

/// Whether this tick is the turn of `id`, which has one in every `period`.
pub fn is_turn_of(id: EntityId, tick: u64, period: u64) -> bool {
    // Scattered, since the ids of a crowd may all differ by a multiple of the period.
    let phase = id.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
    tick.wrapping_add(phase).is_multiple_of(period.max(1))
}

/// The position of an entity's feet.
pub(crate) fn feet(entity: Entity<'_>) -> Option<demesne_domains::Vec3> {
    entity.pos().map(|pos| pos.with_y(pos.y + entity.bbox().map_or(0.0, |it| it.min.y)))
}

/// One named event.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Happening<'a> {
    /// Who it happened to.
    pub subject: EntityId,
    /// Who caused it, if its data names one as `by`.
    pub by: Option<EntityId>,
    /// All its data.
    pub data: &'a Value,
}

/// Questions for the events of a drained step.
pub trait Happenings {
    /// The events of this name, in order.
    fn named(&self, name: &str) -> impl Iterator<Item = Happening<'_>>;

    /// Whether there is one.
    fn happened(&self, name: &str) -> bool {
        self.named(name).next().is_some()
    }

    /// How many there are.
    fn times(&self, name: &str) -> usize {
        self.named(name).count()
    }

    /// How many there are whose subject is `subject`.
    fn times_to(&self, name: &str, subject: EntityId) -> usize {
        self.named(name).filter(|it| it.subject == subject).count()
    }
}

impl Happenings for [Event] {
    fn named(&self, wanted: &str) -> impl Iterator<Item = Happening<'_>> {
        self.iter().filter_map(move |event| match event {
            Event::Named { name, subject, data, .. } if name == wanted => {
                Some(Happening { subject: *subject, by: cause(data), data })
            }
            _ => None,
        })
    }
}

pub(crate) fn cause(data: &Value) -> Option<EntityId> {
    data.get("by")?.as_entity()
}
