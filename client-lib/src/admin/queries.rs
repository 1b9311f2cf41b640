//! Asking a physical domain what is where.

use demesne_protocol::v1;
use glam::Vec3;

use super::Admin;
use crate::{Aabb, EntityId, Error, wire};

/// A ray to [cast](Admin::cast_ray). By default it meets the ground and solid entities.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Ray {
    /// Where it starts. It ignores a convex shape that it starts inside.
    pub origin: Vec3,
    /// Of any length but 0.
    pub direction: Vec3,
    /// In metres. `None` means any distance.
    pub max_distance: Option<f32>,
    /// It also meets entities that are not solid.
    pub all: bool,
    /// It meets only the ground, and entities of this type or one that extends it, solid or not.
    pub type_name: Option<String>,
}

impl Ray {
    /// A ray of any length.
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction, max_distance: None, all: false, type_name: None }
    }
}

/// Where a ray ends.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// What it met; `None` for the ground.
    pub entity: Option<EntityId>,
    /// How far it got, in metres.
    pub distance: f32,
    /// Where.
    pub pos: Vec3,
    /// The unit normal of the surface there.
    pub normal: Vec3,
}

/// The entity that is [nearest](Admin::nearest) to a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Nearest {
    /// The entity.
    pub entity: EntityId,
    /// Metres from the point to its surface; 0 inside it.
    pub distance: f32,
}

/// Each query asks the physical domain that `holder` holds, or else the root's, in its frame. They
/// go by shapes, or by origins where there is none.
///
/// In a domain of over 100,000 entities a search covers at most 512 m across, and no answer lists
/// more than 100,000. Past either, the server refuses with `ResourceExhausted`.
impl Admin {
    /// The first thing that a ray meets.
    pub async fn cast_ray(
        &self,
        ray: Ray,
        holder: Option<EntityId>,
    ) -> Result<Option<RayHit>, Error> {
        let request = v1::RayRequest {
            domain: holder.map(|id| id.0),
            origin: Some(wire::write_vec3(ray.origin)),
            direction: Some(wire::write_vec3(ray.direction)),
            max_distance: ray.max_distance,
            all: ray.all,
            r#type: ray.type_name,
        };
        Ok(self.client().ray(request).await?.into_inner().hit.map(|hit| RayHit {
            entity: hit.entity.map(EntityId),
            distance: hit.distance,
            pos: wire::read_vec3_or_zero(hit.pos),
            normal: wire::read_vec3_or_zero(hit.normal),
        }))
    }

    /// The entities that meet a ball, in order of id.
    pub async fn in_sphere(
        &self,
        centre: Vec3,
        radius: f32,
        holder: Option<EntityId>,
    ) -> Result<Vec<EntityId>, Error> {
        let (domain, centre) = (holder.map(|id| id.0), Some(wire::write_vec3(centre)));
        let response =
            self.client().in_sphere(v1::SphereRequest { domain, centre, radius }).await?;
        Ok(response.into_inner().ids.into_iter().map(EntityId).collect())
    }

    /// The entities that meet a box, in order of id.
    pub async fn in_box(
        &self,
        region: Aabb,
        holder: Option<EntityId>,
    ) -> Result<Vec<EntityId>, Error> {
        let [min, max] = [region.min, region.max].map(|corner| Some(wire::write_vec3(corner)));
        let request = v1::BoxRequest { domain: holder.map(|id| id.0), min, max };
        Ok(self
            .client()
            .in_box(request)
            .await?
            .into_inner()
            .ids
            .into_iter()
            .map(EntityId)
            .collect())
    }

    /// The entity whose surface is nearest to a point: if given, `within` so many metres, and of a
    /// type or one that extends it.
    pub async fn nearest(
        &self,
        point: Vec3,
        within: Option<f32>,
        type_name: Option<&str>,
        holder: Option<EntityId>,
    ) -> Result<Option<Nearest>, Error> {
        let request = v1::NearestRequest {
            domain: holder.map(|id| id.0),
            point: Some(wire::write_vec3(point)),
            within,
            r#type: type_name.map(str::to_owned),
        };
        let v1::NearestResponse { entity, distance } =
            self.client().nearest(request).await?.into_inner();
        Ok(entity.map(|id| Nearest { entity: EntityId(id), distance }))
    }
}
