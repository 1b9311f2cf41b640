//! Tells each player of what it could perceive.

use demesne_domains::{Context, Entity, EntityId, Error, Message};
use prost::Message as _;

use crate::wire::{self, event::Kind};

pub(crate) fn tell(
    context: &mut Context<'_>,
    mut audience: Vec<EntityId>,
    kind: Kind,
) -> Result<(), Error> {
    audience.retain(|&it| context.entity(it).is_ok_and(|it| it.is_player() && !it.is_parked()));
    if audience.is_empty() {
        return Ok(());
    }
    context.tell(
        audience,
        Message::new(wire::KIT, wire::EVENT, wire::Event { kind: Some(kind) }.encode_to_vec()),
    )
}

/// Tells those who see `subject`. `event` gets the id of `cause`, or 0 for those who
/// do not see that.
pub(crate) fn witness(
    context: &mut Context<'_>,
    subject: EntityId,
    cause: Option<EntityId>,
    event: impl Fn(u64) -> Kind,
) -> Result<(), Error> {
    let (subject, cause) = (context.entity(subject)?, cause.and_then(|it| context.entity(it).ok()));
    let sees_cause = |id: &EntityId| {
        cause.is_some_and(|cause| context.entity(*id).is_ok_and(|it| it.sees(cause)))
    };
    let (knowing, unknowing): (Vec<_>, Vec<_>) =
        subject.seen_by().into_iter().partition(sees_cause);
    let cause = cause.map(Entity::id).map_or(0, |it| it.0);
    tell(context, knowing, event(cause))?;
    tell(context, unknowing, event(0))
}

/// The players that are in the domain of the running ruleset.
pub(crate) fn everyone(context: &Context<'_>) -> Vec<EntityId> {
    let (mut players, holder) = (context.online(), context.holder());
    players.retain(|&it| {
        context.entity(it).is_ok_and(|it| it.ancestors().any(|it| it.id() == holder))
    });
    players
}

pub(crate) fn notice(context: &mut Context<'_>, text: String) -> Result<(), Error> {
    tell(context, everyone(context), Kind::Notice(wire::Notice { text }))
}

/// What people call it.
pub(crate) fn name_of(entity: Entity<'_>) -> String {
    let own = entity.prop("name").and_then(|it| it.as_str());
    own.unwrap_or(entity.entity_type().name()).chars().take(64).collect()
}
