//! The admin service's searches. They run on the tick thread, so each bounds its work.

use demesne_domains::{Aabb, Code, Entity, EntityId, EntityType, Error, Snapshot, Vec3, World};
use demesne_protocol::v1;

use crate::limits::{QUERY_ENTITIES, QUERY_SPAN_M};
use crate::wire;

/// A page of Find ends when it has this many entities, or has looked at `FIND_SCAN`, so that no
/// search holds the tick up.
const FIND_PAGE: usize = 1000;
const FIND_SCAN: usize = 20 * FIND_PAGE;

pub(super) fn find(
    world: &World,
    request: &v1::FindRequest,
) -> Result<(Vec<Snapshot>, Option<u64>), Error> {
    let wanted = entity_type(world, request.r#type.as_deref())?;
    let parent = request.parent.map(|id| world.entity(EntityId(id))).transpose()?;
    // Positions compare only within one parent's frame.
    let parent = parent.or(request.near.map(|_| world.root()));
    let is_near = |entity: Entity<'_>, near| {
        entity.pos().is_some_and(|pos| pos.distance(near) <= request.within)
    };
    let matches = |&entity: &Entity<'_>| {
        parent.is_none_or(|parent| entity.parent() == Some(parent))
            && request.near.is_none_or(|near| is_near(entity, wire::read_vec3(near)))
            && wanted.is_none_or(|wanted| entity.entity_type().is_a(wanted.name()))
    };

    let (mut found, mut cursor) = (Vec::new(), Some(request.page));
    for _ in 0..FIND_SCAN / FIND_PAGE {
        let Some(from) = cursor.filter(|_| found.len() < FIND_PAGE) else { break };
        let (entities, next) = world.scan(from, FIND_PAGE);
        found.extend(entities.filter(matches).map(Entity::snapshot));
        cursor = next;
    }
    Ok((found, cursor))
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
