//! Convex collision shapes.

mod gjk;
mod hull;
mod placed;

use std::sync::Arc;

use glam::{DVec2, DVec3, Quat, Vec3, Vec3Swizzles};

pub use self::hull::ShapeError;
use self::placed::Placed;
use crate::{Aabb, Contact, Cylinder, Hit, SKIN};

/// A convex solid about an entity's origin. Clones share their data.
///
/// The round shapes are the largest that fit in their box, centred in it, with their axis along y.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape(Arc<Geometry>);

/// All the points within `rounding` of a core, which lies about `centre`.
#[derive(Debug, PartialEq)]
struct Geometry {
    core: Core,
    centre: Vec3,
    rounding: f32,
}

#[derive(Debug, PartialEq)]
enum Core {
    Cuboid { half_size: Vec3 },
    Cylinder { radius: f32, half_height: f32 },
    Hull(Box<[Vec3]>),
}

impl Shape {
    /// The box `bbox`.
    pub fn cuboid(bbox: Aabb) -> Self {
        Self::new(Core::Cuboid { half_size: half_size(bbox) }, bbox.centre(), 0.0)
    }

    /// The largest ball in `bbox`.
    pub fn ball(bbox: Aabb) -> Self {
        let point = Core::Cuboid { half_size: Vec3::ZERO };
        Self::new(point, bbox.centre(), half_size(bbox).min_element())
    }

    /// The largest upright capsule in `bbox`.
    pub fn capsule(bbox: Aabb) -> Self {
        let half = half_size(bbox);
        let radius = half.min_element();
        Self::new(Core::Cuboid { half_size: Vec3::Y * (half.y - radius) }, bbox.centre(), radius)
    }

    /// The largest upright cylinder in `bbox`.
    pub fn cylinder(bbox: Aabb) -> Self {
        let half = half_size(bbox);
        let core = Core::Cylinder { radius: half.xz().min_element(), half_height: half.y };
        Self::new(core, bbox.centre(), 0.0)
    }

    /// The convex hull of `points`.
    ///
    /// # Errors
    /// Unless there are 4 to 256 points, all within [`MAX_COORDINATE`](crate::MAX_COORDINATE),
    /// which enclose a volume.
    pub fn hull(points: &[Vec3]) -> Result<Self, ShapeError> {
        hull::check(points)?;
        Ok(Self::new(Core::Hull(points.into()), Vec3::ZERO, 0.0))
    }

    fn new(core: Core, centre: Vec3, rounding: f32) -> Self {
        Self(Arc::new(Geometry { core, centre, rounding }))
    }

    /// The least box around it, about the entity's origin.
    pub fn bounds(&self) -> Aabb {
        self.bounds_at(Vec3::ZERO, Quat::IDENTITY)
    }

    /// The least box around it when its entity has the given pose.
    pub fn bounds_at(&self, pos: Vec3, orientation: Quat) -> Aabb {
        Placed::new(&self.0, pos, orientation).bounds()
    }

    /// The distance from `point` to its surface when its entity has the given pose; 0 inside.
    pub fn distance(&self, pos: Vec3, orientation: Quat, point: Vec3) -> f32 {
        Placed::new(&self.0, pos, orientation).distance(point.as_dvec3()) as f32
    }

    /// [`Collision::sweep`](crate::Collision::sweep) for this shape alone, in the given pose.
    pub fn sweep(
        &self,
        pos: Vec3,
        orientation: Quat,
        body: &Cylinder,
        motion: DVec3,
    ) -> Option<Hit> {
        Placed::new(&self.0, pos, orientation).sweep(body, motion)
    }

    /// [`Collision::contact`](crate::Collision::contact) for this shape alone, in the given pose.
    pub fn contact(&self, pos: Vec3, orientation: Quat, body: &Cylinder) -> Option<Contact> {
        Some(Placed::new(&self.0, pos, orientation).separation(body))
            .filter(|contact| contact.gap() < SKIN)
    }
}

impl Core {
    /// Its furthest point along `direction`.
    fn support(&self, direction: DVec3) -> DVec3 {
        match self {
            Self::Cuboid { half_size } => half_size.as_dvec3().copysign(direction),
            Self::Cylinder { radius, half_height } => {
                cylinder_support(f64::from(*radius), f64::from(*half_height), direction)
            }
            Self::Hull(points) => hull::furthest(points, |point| point.dot(direction)),
        }
    }
}

/// The furthest point along `direction` of an upright cylinder about the origin.
fn cylinder_support(radius: f64, half_height: f64, direction: DVec3) -> DVec3 {
    let rim = direction.xz().normalize_or(DVec2::ZERO) * radius;
    DVec3::new(rim.x, half_height.copysign(direction.y), rim.y)
}

fn half_size(bbox: Aabb) -> Vec3 {
    bbox.size().abs() * 0.5
}
