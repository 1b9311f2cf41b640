//! The admin service's searches. They run on the tick thread, so each bounds its work.

use std::sync::Arc;

use demesne_domains::{
    Aabb, Code, Entity, EntityId, EntityType, Error, Snapshot, Value, Vec3, World,
};
use demesne_protocol::v1;
use tonic::Status;

use crate::limits::{FOUND, QUERY_ENTITIES, QUERY_SPAN_M, READ_AT_ONCE, SHOWN_BYTES};
use crate::wire;
use crate::zone::ZoneHandle;

/// A page of Find ends when it has this many entities, or has looked at `FIND_SCAN`.
const FIND_PAGE: usize = 1000;
const FIND_SCAN: usize = 50 * FIND_PAGE;

/// One page, or with a limit the lowest ids in the whole world. No tick waits for either.
pub(super) async fn find(
    zone: &ZoneHandle,
    mut request: v1::FindRequest,
) -> Result<(Vec<Snapshot>, Option<u64>), Status> {
    if request.limit.is_some_and(|limit| !(1..=FOUND).contains(&limit)) {
        return Err(Status::invalid_argument(format!("a limit is from 1 to {FOUND}")));
    }
    if request.text.len() > SHOWN_BYTES {
        return Err(Status::invalid_argument(format!("the text is over {SHOWN_BYTES} bytes")));
    }
    request.text = request.text.trim().to_lowercase();
    let (first, limit) = (request.page, request.limit.map(|limit| limit as usize));
    let (request, mut found, mut cursor) = (Arc::new(request), Vec::new(), Some(first));
    while let Some(from) = cursor
        && (limit.is_some() || found.len() < FIND_PAGE && from - first < FIND_SCAN as u64)
    {
        // Once there are enough, only lower ids are of use.
        let highest = limit.and_then(|limit| found.get(limit - 1)).map(Snapshot::id);
        let request = request.clone();
        let (part, next) =
            zone.read(move |world| find_part(world, &request, from, highest)).await?;
        found.extend(part);
        cursor = next;
        if let Some(limit) = limit {
            found.sort_by_key(Snapshot::id);
            found.truncate(limit);
        }
    }
    Ok((found, cursor))
}

fn find_part(
    world: &World,
    request: &v1::FindRequest,
    from: u64,
    highest: Option<EntityId>,
) -> Result<(Vec<Snapshot>, Option<u64>), Error> {
    let wanted = entity_type(world, request.r#type.as_deref())?;
    let parent = request.parent.map(|id| world.entity(EntityId(id))).transpose()?;
    // Positions compare only within one parent's frame.
    let parent = parent.or(request.near.map(|_| world.root()));
    let is_near = |entity: Entity<'_>, near| {
        entity.pos().is_some_and(|pos| pos.distance(near) <= request.within)
    };
    let (text, id) = (&request.text, request.text.parse().ok().map(EntityId));
    let has_text = |entity: Entity<'_>| {
        let name = entity.prop("name").and_then(Value::as_str);
        let names = name.into_iter().chain([entity.entity_type().name()]);
        Some(entity.id()) == id || names.into_iter().any(|it| it.to_lowercase().contains(text))
    };
    let matches = |&entity: &Entity<'_>| {
        entity.id().0 > request.after
            && highest.is_none_or(|highest| entity.id() < highest)
            && parent.is_none_or(|parent| entity.parent() == Some(parent))
            && request.near.is_none_or(|near| is_near(entity, wire::read_vec3(near)))
            && wanted.is_none_or(|wanted| entity.entity_type().is_a(wanted.name()))
            && (text.is_empty() || has_text(entity))
    };
    let (entities, next) = world.scan(from, READ_AT_ONCE);
    Ok((entities.filter(matches).map(Entity::snapshot).collect(), next))
}

/// A ray looks only along its path, so it needs no limit.
pub(super) fn ray(world: &World, request: v1::RayRequest) -> Result<v1::RayResponse, Error> {
    let wanted = entity_type(world, request.r#type.as_deref())?;
    let stops = |entity: Entity<'_>| match wanted {
        Some(wanted) => entity.entity_type().is_a(wanted.name()),
        None => request.all || entity.is_solid(),
    };
    let hit = holder(world, request.domain)?.cast_ray(
        vector("origin", request.origin)?,
        vector("direction", request.direction)?,
        request.max_distance.unwrap_or(f32::INFINITY),
        stops,
    )?;
    let hit = hit.map(|hit| v1::RayHit {
        entity: hit.entity.map(|id| id.0),
        distance: hit.distance,
        pos: Some(wire::write_vec3(hit.pos)),
        normal: Some(wire::write_vec3(hit.normal)),
    });
    Ok(v1::RayResponse { hit })
}

pub(super) fn in_sphere(world: &World, request: v1::SphereRequest) -> Result<v1::EntityIds, Error> {
    let (holder, centre) = (holder(world, request.domain)?, vector("centre", request.centre)?);
    check_span(holder, 2.0 * request.radius)?;
    ids(&holder.in_sphere(centre, request.radius)?)
}

pub(super) fn in_box(world: &World, request: v1::BoxRequest) -> Result<v1::EntityIds, Error> {
    let holder = holder(world, request.domain)?;
    let region = Aabb { min: vector("min", request.min)?, max: vector("max", request.max)? };
    check_span(holder, region.size().x.max(region.size().z))?;
    ids(&holder.in_box(region)?)
}

pub(super) fn nearest(
    world: &World,
    request: v1::NearestRequest,
) -> Result<v1::NearestResponse, Error> {
    let (holder, point) = (holder(world, request.domain)?, vector("point", request.point)?);
    let wanted = entity_type(world, request.r#type.as_deref())?;
    let accept = |entity: Entity<'_>| wanted.is_none_or(|it| entity.entity_type().is_a(it.name()));
    // A search that may be too wide is refused only if the part that is allowed finds nothing.
    let within = request.within.unwrap_or(f32::INFINITY);
    let allowed = check_span(holder, 2.0 * within);
    let within = if allowed.is_ok() { within } else { QUERY_SPAN_M / 2.0 };
    match holder.nearest(point, within, accept)? {
        Some((entity, distance)) => {
            Ok(v1::NearestResponse { entity: Some(entity.id().0), distance })
        }
        None => allowed.map(|()| v1::NearestResponse::default()),
    }
}

fn holder(world: &World, id: Option<u64>) -> Result<Entity<'_>, Error> {
    id.map_or(Ok(world.root()), |id| world.entity(EntityId(id)))
}

fn entity_type<'w>(world: &'w World, name: Option<&str>) -> Result<Option<&'w EntityType>, Error> {
    name.map(|name| Ok(&**world.rules().entity_type(name)?)).transpose()
}

fn vector(name: &str, vector: Option<v1::Vec3>) -> Result<Vec3, Error> {
    let missing = || Error::new(Code::Invalid, format!("the request has no {name}"));
    vector.map(wire::read_vec3).ok_or_else(missing)
}

fn check_span(holder: Entity<'_>, span_m: f32) -> Result<(), Error> {
    if span_m > QUERY_SPAN_M && holder.children().len() > QUERY_ENTITIES {
        let message = format!(
            "in a domain of over {QUERY_ENTITIES} entities, a search covers at most {QUERY_SPAN_M} m across"
        );
        return Err(Error::new(Code::Limit, message).with_hint("search less, or use `find`"));
    }
    Ok(())
}

fn ids(found: &[Entity<'_>]) -> Result<v1::EntityIds, Error> {
    if found.len() > QUERY_ENTITIES {
        let message = format!("the answer is over the limit of {QUERY_ENTITIES} entities");
        return Err(Error::new(Code::Limit, message).with_hint("search less, or use `find`"));
    }
    Ok(v1::EntityIds { ids: found.iter().map(|entity| entity.id().0).collect() })
}

#[cfg(test)]
mod tests {
    use demesne_domains::{Harness, Input, NewEntity, Op, Rules};

    use super::*;

    #[test]
    fn a_crowded_domain_is_searched_only_in_parts() {
        let mut world = Harness::new(Rules::builder().build().unwrap());
        let root = world.root().id();
        // One more than the limit, a metre apart in rows of 400.
        let place = |at: usize| [(at % 400) as f32, 0.0, (at / 400) as f32];
        let thing = |at| Input::Admin(Op::create(root, NewEntity::of("thing").at(place(at))));
        world.step((0..=QUERY_ENTITIES).map(thing));

        let sphere = |x, radius| {
            let request =
                v1::SphereRequest { domain: None, centre: Some([x, 0.0, 100.0].into()), radius };
            in_sphere(&world, request).map(|found| found.ids.len()).map_err(|error| error.message)
        };
        assert_eq!(sphere(200.0, 1.1), Ok(5));
        assert!(sphere(200.0, 256.0).unwrap_err().contains("100000 entities"));
        assert!(sphere(900.0, 257.0).unwrap_err().contains("512 m"));

        let nearest_to = |x| {
            let request =
                v1::NearestRequest { point: Some([x, 0.0, 0.0].into()), ..Default::default() };
            nearest(&world, request).map(|found| found.distance).map_err(|error| error.code)
        };
        assert_eq!([nearest_to(-200.0), nearest_to(-300.0)], [Ok(200.0), Err(Code::Limit)]);
    }
}
