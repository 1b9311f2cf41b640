//! A little about each of many entities.

use demesne_domains::{Entity, EntityId, Value};
use demesne_protocol::v1;
use tonic::Status;

use crate::limits::{OUTLINES, SHOWN_BYTES};
use crate::wire;
use crate::zone::ZoneHandle;

pub(super) async fn of(zone: &ZoneHandle, ids: Vec<u64>) -> Result<v1::Outlines, Status> {
    if ids.len() > OUTLINES {
        return Err(Status::resource_exhausted(format!("ask about at most {OUTLINES} entities")));
    }
    let ids = Vec::from_iter(ids.into_iter().map(EntityId));
    let entities = zone.read_each(&ids, |entity| entity.ok().map(outline)).await?;
    Ok(v1::Outlines { entities, more: false })
}

pub(super) async fn children(
    zone: &ZoneHandle,
    v1::ListChildrenRequest { parent, after, limit }: v1::ListChildrenRequest,
) -> Result<v1::Outlines, Status> {
    let limit = Some(limit as usize).filter(|it| (1..OUTLINES).contains(it)).unwrap_or(OUTLINES);
    let parent = parent.map_or(zone.root(), EntityId);
    let ids = zone.read(move |world| {
        let later = world.entity(parent)?.children_after(EntityId(after));
        Ok(Vec::from_iter(later.take(limit + 1).map(|child| child.id().0)))
    });
    let mut ids = ids.await?;
    let more = ids.len() > limit;
    ids.truncate(limit);
    Ok(v1::Outlines { more, ..of(zone, ids).await? })
}

pub(super) async fn players(zone: &ZoneHandle) -> Result<v1::ListPlayersResponse, Status> {
    let online = zone.read(|world| Ok(world.online())).await?;
    let players = zone.read_each(&online, |entity| {
        let account = entity.ok()?.prop("__account")?.as_str()?.to_owned();
        Some(v1::PlayingCharacter { character: entity.ok().map(outline), account })
    });
    Ok(v1::ListPlayersResponse { players: players.await? })
}

pub(super) fn name_of(entity: Entity<'_>) -> Option<String> {
    let name = entity.prop("name").and_then(Value::as_str)?;
    Some(name[..name.floor_char_boundary(SHOWN_BYTES)].to_owned())
}

fn outline(entity: Entity<'_>) -> v1::EntityOutline {
    v1::EntityOutline {
        id: entity.id().0,
        r#type: entity.entity_type().name().to_owned(),
        name: name_of(entity),
        parent: entity.parent().map(|parent| parent.id().0),
        pos: entity.pos().map(wire::write_vec3),
        children: entity.children().len() as u64,
        radius: entity.radius(),
        observer: entity.is_observer(),
        domain: entity.domain().map(|domain| domain.name().to_owned()),
        inert: entity.is_inert(),
    }
}
