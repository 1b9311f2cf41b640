//! A physical domain from above.

use demesne_domains::{Aabb, Code, Collider, Entity, EntityId, Error, World};
use demesne_physics::math::yaw_of;
use demesne_protocol::v1::{self, map_mark::Kind};
use tonic::Status;

use super::outlines::name_of;
use crate::limits::{MAP_PAGE, RELIEF_SIDE};
use crate::wire;
use crate::zone::ZoneHandle;

pub(super) async fn marks(
    zone: &ZoneHandle,
    v1::MapRequest { domain, after, since }: v1::MapRequest,
) -> Result<v1::MapResponse, Status> {
    let holder = domain.map_or(zone.root(), EntityId);
    let start = zone.watch(move |world, watch| {
        let (holder, bounds) = site(world, holder)?;
        let page = holder.children_after(EntityId(after)).map(Entity::id);
        let page = Vec::from_iter(page.take(if since.is_some() { 0 } else { MAP_PAGE }));
        Ok((bounds, page, watch.changes(since)))
    });
    let (bounds, mut ids, (cursor, changes)) = start.await?;
    let mut response = v1::MapResponse {
        next_after: ids.get(MAP_PAGE - 1).map(|id| id.0),
        cursor,
        stale: since.is_some() && changes.is_none(),
        min: Some(wire::write_vec3(bounds.min)),
        max: Some(wire::write_vec3(bounds.max)),
        ..Default::default()
    };
    if let Some((turns, reshaped)) = changes {
        (ids, response.reshaped) = (turns.concat(), reshaped);
        ids.sort_unstable();
        ids.dedup();
    }
    let read = move |entity: Result<Entity<'_>, EntityId>| {
        let is_here = |it: &Entity<'_>| it.parent().is_some_and(|parent| parent.id() == holder);
        Some(entity.and_then(|it| Some(it).filter(is_here).map(mark).ok_or(it.id())))
    };
    for found in zone.read_each(&ids, read).await? {
        match found {
            Ok(mark) => response.marks.push(mark),
            Err(gone) => response.gone.push(gone.0),
        }
    }
    Ok(response)
}

pub(super) async fn relief(
    zone: &ZoneHandle,
    v1::ReliefRequest { domain, min_x, min_z, max_x, max_z, columns, rows }: v1::ReliefRequest,
) -> Result<v1::ReliefResponse, Status> {
    if ![columns, rows].iter().all(|side| (2..=RELIEF_SIDE).contains(side)) {
        let rule = format!("a relief has 2 to {RELIEF_SIDE} columns and rows");
        return Err(Status::invalid_argument(rule));
    }
    if !((max_x - min_x).is_finite() && (max_z - min_z).is_finite()) {
        return Err(Status::invalid_argument("the rectangle is not finite"));
    }
    let holder = domain.map_or(zone.root(), EntityId);
    // A copy of a terrain shares its samples.
    let ground = zone.read(move |world| {
        let (holder, bounds) = site(world, holder)?;
        Ok((bounds, holder.terrain().cloned(), holder.ground(bounds.min.x, bounds.min.z)?.height))
    });
    let (bounds, terrain, floor) = ground.await?;
    let sample = move || {
        let along = |at: u32, count: u32, from: f32, to: f32| {
            from + (to - from) * (at as f32 / (count - 1) as f32)
        };
        let height = |at: u32| {
            let x = along(at % columns, columns, min_x, max_x).clamp(bounds.min.x, bounds.max.x);
            let z = along(at / columns, rows, min_z, max_z).clamp(bounds.min.z, bounds.max.z);
            terrain.as_ref().and_then(|terrain| terrain.height(x, z)).unwrap_or(floor)
        };
        let extent = terrain.as_ref().map(|terrain| terrain.bounds());
        let (low, high) = extent.map_or((floor, floor), |extent| (extent.min.y, extent.max.y));
        v1::ReliefResponse { heights: (0..columns * rows).map(height).collect(), low, high }
    };
    tokio::task::spawn_blocking(sample).await.map_err(crate::services::accounts::internal)
}

fn site(world: &World, id: EntityId) -> Result<(Entity<'_>, Aabb), Error> {
    let holder = world.entity(id)?;
    let none = || Error::new(Code::Conflict, format!("entity {id} holds no physical domain"));
    Ok((holder, holder.bounds().ok_or_else(none)?))
}

fn mark(entity: Entity<'_>) -> v1::MapMark {
    let kind = match entity.collider() {
        _ if entity.is_parked() || entity.is_inert() => Kind::Absent,
        _ if entity.prop("__account").is_some() => Kind::Player,
        Collider::Water(_) => Kind::Water,
        Collider::Walker(_) => Kind::Creature,
        _ if entity.is_observer() => Kind::Creature,
        _ => Kind::Thing,
    };
    let (pos, bbox) = (entity.pos().unwrap_or_default(), entity.bbox());
    v1::MapMark {
        id: entity.id().0,
        r#type: entity.entity_type().name().to_owned(),
        name: name_of(entity).unwrap_or_default(),
        kind: kind.into(),
        x: pos.x,
        y: pos.y,
        z: pos.z,
        yaw: yaw_of(entity.orientation()),
        extent: bbox.map_or(Vec::new(), |Aabb { min, max }| vec![min.x, min.z, max.x, max.z]),
        top: pos.y + bbox.map_or(0.0, |bbox| bbox.max.y),
    }
}
