//! Asking a physical domain what is where.

use demesne_physics::{
    Aabb, Heightfield, MAX_COORDINATE, Posed, Quat, Scene, Shape, Surface, Vec3,
};

use super::Site;
use crate::op::check_finite;
use crate::{Entity, EntityId, Error};

/// No two places are further apart.
const FURTHEST_M: f32 = 4.0 * MAX_COORDINATE;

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
    /// The unit normal of the surface there, towards the ray's origin.
    pub normal: Vec3,
}

/// Each of these asks the physical domain that the entity holds, in its frame, and fails if it holds
/// none. They go by shapes, or by origins where there is none, and know nothing of sight.
impl<'w> Entity<'w> {
    /// The ground at `x`, `z`, or the top of the blocks there if they are loaded.
    pub fn ground(self, x: f32, z: f32) -> Result<Surface, Error> {
        let scene = self.own_scene()?;
        Site::check_over(scene.bounds(), x, z)?;
        let ground = scene.ground().surface(x, z);
        let top = scene.blocks().and_then(|it| it.floor(Vec3::new(x, MAX_COORDINATE, z)));
        let top = top.filter(|&top| top > ground.height);
        Ok(top.map_or(ground, |height| Surface::new(height, Vec3::Y)))
    }

    /// The terrain, as its modifiers have shaped it. `None` if the ground is a plain floor.
    pub fn terrain(self) -> Option<&'w Heightfield> {
        self.scene()?.ground().terrain()
    }

    /// The first that a ray meets, of the ground and the entities that `accept` passes, such as by
    /// [`is_solid`](Self::is_solid). It ignores a convex shape that it starts inside.
    pub fn cast_ray(
        self,
        origin: Vec3,
        direction: Vec3,
        max_distance: f32,
        accept: impl FnMut(Entity<'w>) -> bool,
    ) -> Result<Option<RayHit>, Error> {
        let (scene, max_distance) = (self.own_scene()?, distance(max_distance)?);
        check_point(origin)?;
        check_finite("the direction", direction)?;
        let direction = direction.as_dvec3().try_normalize().map(|unit| unit.as_vec3());
        let direction = direction.ok_or_else(|| Error::invalid("the direction has no length"))?;

        let ground = scene.cast_at_ground(origin, direction, max_distance).filter(|impact| {
            let pos = origin + direction * impact.distance;
            Site::check_over(scene.bounds(), pos.x, pos.z).is_ok()
        });
        let reach = ground.map_or(max_distance, |impact| impact.distance);
        let entity = scene.cast(point(origin), direction, reach, self.by_id(accept));
        let first = entity.map(|(id, impact)| (Some(EntityId(id)), impact));
        Ok(first.or(ground.map(|impact| (None, impact))).map(|(entity, impact)| RayHit {
            entity,
            distance: impact.distance,
            pos: origin + direction * impact.distance,
            normal: impact.normal,
        }))
    }

    /// The entities that meet a ball, in order of id.
    pub fn in_sphere(self, centre: Vec3, radius: f32) -> Result<Vec<Entity<'w>>, Error> {
        check_point(centre)?;
        let ball = Shape::ball(Aabb::default().grown(distance(radius)?));
        self.overlapping(Posed { shape: Some(&ball), ..point(centre) })
    }

    /// The entities that meet a box, in order of id.
    pub fn in_box(self, region: Aabb) -> Result<Vec<Entity<'w>>, Error> {
        check_finite("the corner", region.min).and(check_finite("the corner", region.max))?;
        if region.min.cmpgt(region.max).any() {
            let Aabb { min, max } = region;
            return Err(Error::invalid(format!("the box's min {min} is above its max {max}")));
        }
        let limit = Aabb::default().grown(FURTHEST_M);
        let shape = Shape::cuboid(Aabb::new(limit.clamp(region.min), limit.clamp(region.max)));
        self.overlapping(Posed { shape: Some(&shape), ..point(Vec3::ZERO) })
    }

    /// Of the entities that `accept` passes, the one whose surface is nearest to `point` and at most
    /// `within` metres from it, with that distance.
    pub fn nearest(
        self,
        point: Vec3,
        within: f32,
        accept: impl FnMut(Entity<'w>) -> bool,
    ) -> Result<Option<(Entity<'w>, f32)>, Error> {
        check_point(point)?;
        let found = self.own_scene()?.nearest(point, distance(within)?, self.by_id(accept));
        found.map(|(id, distance)| Ok((self.state.entity(EntityId(id))?, distance))).transpose()
    }

    pub(crate) fn scene(self) -> Option<&'w Scene> {
        self.state.scenes.get(self.slot)
    }

    fn own_scene(self) -> Result<&'w Scene, Error> {
        let message = || format!("entity {} holds no physical domain", self.id());
        self.scene().ok_or_else(|| Error::conflict(message()))
    }

    fn overlapping(self, posed: Posed<'_>) -> Result<Vec<Entity<'w>>, Error> {
        let ids = self.own_scene()?.overlapping(posed);
        ids.into_iter().map(|id| self.state.entity(EntityId(id))).collect()
    }

    fn by_id(self, mut accept: impl FnMut(Entity<'w>) -> bool) -> impl FnMut(u64) -> bool {
        move |id| self.state.entity(EntityId(id)).is_ok_and(&mut accept)
    }
}

fn point(pos: Vec3) -> Posed<'static> {
    Posed { shape: None, pos, orientation: Quat::IDENTITY }
}

fn check_point(point: Vec3) -> Result<(), Error> {
    check_finite("the point", point)?;
    if Site::ANYWHERE.contains(point) {
        return Ok(());
    }
    Err(Error::invalid(format!("the point {point} is not within ±{MAX_COORDINATE} m")))
}

fn distance(metres: f32) -> Result<f32, Error> {
    if metres >= 0.0 {
        return Ok(metres.min(FURTHEST_M));
    }
    Err(Error::invalid(format!("the distance {metres} is negative or not a number")))
}
