//! Collision shapes: convex ones, and compounds and meshes of convex pieces.

mod blueprint;
mod cast;
mod composite;
mod error;
mod extent;
mod faces;
mod fans;
mod figure;
mod gjk;
mod hull;
mod placed;
mod rim;
mod sweep;
mod tree;

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3, Vec3Swizzles};

pub use self::blueprint::Blueprint;
pub(crate) use self::composite::{Compound, Mesh, NearPart};
pub use self::error::ShapeError;
pub(crate) use self::extent::{Extent, Frame};
pub(crate) use self::figure::{Caster, Figure, MARGIN};
use self::placed::Placed;
use crate::{Aabb, Contact, Cylinder, Hit};

/// A solid about an entity's origin. Clones share their data.
///
/// The round shapes are the largest that fit in their box, centred in it, with their axis along y.
#[derive(Clone, Debug)]
pub struct Shape(pub(crate) Arc<Geometry>);

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        // Clones of a mesh must not be compared triangle by triangle.
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

/// A shape, or a point, in a pose.
#[derive(Clone, Copy, Debug)]
pub struct Posed<'a> {
    /// `None` is a point.
    pub shape: Option<&'a Shape>,
    /// Its entity's origin.
    pub pos: Vec3,
    /// Its entity's orientation.
    pub orientation: Quat,
}

/// Where a cast first meets something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// How far the caster travels, in metres.
    pub distance: f32,
    /// The unit normal of what it meets, towards the caster.
    pub normal: Vec3,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Geometry {
    Convex(Convex),
    Compound(Box<Compound>),
    Mesh(Box<Mesh>),
}

/// A convex solid. The round ones have their axis along y.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields' names say it all")]
pub enum Convex {
    /// A box along the axes.
    Cuboid(Aabb),
    /// A ball.
    Ball { centre: Vec3, radius: f32 },
    /// A capsule, whose `half_height` is that of its straight part.
    Capsule { centre: Vec3, radius: f32, half_height: f32 },
    /// A cylinder.
    Cylinder { centre: Vec3, radius: f32, half_height: f32 },
    /// The convex hull of these points.
    Hull(Box<[Vec3]>),
}

/// As [`Shape::sweep`], for a box that is not turned.
#[inline]
pub(crate) fn sweep_box(bbox: Aabb, body: &Cylinder, motion: DVec3) -> Option<Hit> {
    Placed::cuboid(bbox, &Frame::IDENTITY).sweep(body, motion, None)
}

/// As [`Shape::contact`], for a box that is not turned.
#[inline]
pub(crate) fn contact_box(bbox: Aabb, body: &Cylinder) -> Option<Contact> {
    Placed::cuboid(bbox, &Frame::IDENTITY).contact(body, None)
}

impl Shape {
    /// The box `bbox`.
    pub fn cuboid(bbox: Aabb) -> Self {
        Self::convex(Convex::Cuboid(Aabb::new(bbox.min.min(bbox.max), bbox.min.max(bbox.max))))
    }

    /// The largest ball in `bbox`.
    pub fn ball(bbox: Aabb) -> Self {
        Self::convex(Convex::Ball { centre: bbox.centre(), radius: half_size(bbox).min_element() })
    }

    /// The largest upright capsule in `bbox`.
    pub fn capsule(bbox: Aabb) -> Self {
        let (centre, half) = (bbox.centre(), half_size(bbox));
        let radius = half.min_element();
        Self::convex(Convex::Capsule { centre, radius, half_height: half.y - radius })
    }

    /// The largest upright cylinder in `bbox`.
    pub fn cylinder(bbox: Aabb) -> Self {
        let (centre, half) = (bbox.centre(), half_size(bbox));
        let radius = half.xz().min_element();
        Self::convex(Convex::Cylinder { centre, radius, half_height: half.y })
    }

    /// The convex hull of `points`.
    ///
    /// # Errors
    /// Unless there are 4 to 256 points, all within [`MAX_COORDINATE`](crate::MAX_COORDINATE),
    /// which enclose a volume.
    pub fn hull(points: &[Vec3]) -> Result<Self, ShapeError> {
        hull::check(points)?;
        Ok(Self::convex(Convex::Hull(points.into())))
    }

    /// Several shapes as one, each with its position and orientation. A compound among them
    /// gives up its parts.
    ///
    /// # Errors
    /// Unless there are 1 to 1024 parts in all, none of them a mesh, with finite poses within
    /// [`MAX_COORDINATE`](crate::MAX_COORDINATE).
    pub fn compound(
        parts: impl IntoIterator<Item = (Shape, Vec3, Quat)>,
    ) -> Result<Self, ShapeError> {
        Ok(Self(Arc::new(Geometry::Compound(Box::new(Compound::new(parts.into_iter())?)))))
    }

    /// A hollow surface of two-sided triangles, each three indices into `vertices`. Triangles with
    /// no area are left out.
    ///
    /// # Errors
    /// Unless there are 1 to 1,000,000 triangles, some with an area, whose vertices exist and lie
    /// within [`MAX_COORDINATE`](crate::MAX_COORDINATE).
    pub fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, ShapeError> {
        Ok(Self(Arc::new(Geometry::Mesh(Box::new(Mesh::new(vertices, triangles)?)))))
    }

    /// The least box around it, about the entity's origin.
    pub fn bounds(&self) -> Aabb {
        self.bounds_at(Vec3::ZERO, Quat::IDENTITY)
    }

    /// The least box around it when its entity has the given pose. For a mesh, it is the least box
    /// around the mesh's own box.
    pub fn bounds_at(&self, pos: Vec3, orientation: Quat) -> Aabb {
        self.figure(pos, orientation).extent().rounded()
    }

    /// The distance from `point` to its surface when its entity has the given pose; 0 inside. A
    /// mesh has no inside.
    pub fn distance(&self, pos: Vec3, orientation: Quat, point: Vec3) -> f32 {
        self.figure(pos, orientation).distance(point.as_dvec3()) as f32
    }

    /// Whether, in the given pose, it overlaps or touches `other`.
    pub fn overlaps(&self, pos: Vec3, orientation: Quat, other: Posed<'_>) -> bool {
        self.figure(pos, orientation).overlaps(&Figure::new(other))
    }

    /// [`cast`](Self::cast) for a point that starts at `origin`.
    pub fn cast_ray(
        &self,
        pos: Vec3,
        orientation: Quat,
        origin: Vec3,
        direction: Vec3,
        max_distance: f32,
    ) -> Option<Impact> {
        self.cast(pos, orientation, Posed::point(origin), direction, max_distance)
    }

    /// Where `moving` first meets it, in the given pose, within `max_distance` along `direction`.
    ///
    /// A convex piece that `moving` penetrates at the start is ignored, and one that it touches and
    /// moves into is met at 0. A solid passes what it only brushes, but a point meets an edge. A
    /// mesh moves as its box, and a zero `direction` meets nothing.
    pub fn cast(
        &self,
        pos: Vec3,
        orientation: Quat,
        moving: Posed<'_>,
        direction: Vec3,
        max_distance: f32,
    ) -> Option<Impact> {
        self.figure(pos, orientation).cast(&Caster::new(moving, direction)?, max_distance)
    }

    /// [`Collision::sweep`](crate::Collision::sweep) for this shape alone, in the given pose.
    pub fn sweep(
        &self,
        pos: Vec3,
        orientation: Quat,
        body: &Cylinder,
        motion: DVec3,
    ) -> Option<Hit> {
        match self.geometry() {
            Geometry::Convex(convex) => {
                Placed::new(convex, &Frame::new(pos, orientation)).sweep(body, motion, None)
            }
            _ => self.figure(pos, orientation).sweep(body, motion),
        }
    }

    /// [`Collision::contact`](crate::Collision::contact) for this shape alone, in the given pose.
    pub fn contact(&self, pos: Vec3, orientation: Quat, body: &Cylinder) -> Option<Contact> {
        match self.geometry() {
            Geometry::Convex(convex) => {
                Placed::new(convex, &Frame::new(pos, orientation)).contact(body, None)
            }
            _ => self.figure(pos, orientation).contact(body),
        }
    }

    pub(crate) fn geometry(&self) -> &Geometry {
        &self.0
    }

    fn convex(convex: Convex) -> Self {
        Self(Arc::new(Geometry::Convex(convex)))
    }

    #[inline]
    fn figure(&self, pos: Vec3, orientation: Quat) -> Figure<'_> {
        Figure::new(Posed { shape: Some(self), pos, orientation })
    }
}

impl Posed<'_> {
    /// The point at `pos`.
    pub fn point(pos: Vec3) -> Self {
        Self { shape: None, pos, orientation: Quat::IDENTITY }
    }

    /// As [`Shape::bounds_at`].
    pub fn bounds(&self) -> Aabb {
        Figure::new(*self).extent().rounded()
    }
}

impl Impact {
    pub(crate) fn new(distance: f64, normal: DVec3) -> Self {
        // Adding zero turns -0.0 into 0.0.
        Self { distance: distance as f32 + 0.0, normal: normal.as_vec3() + 0.0 }
    }
}

fn half_size(bbox: Aabb) -> Vec3 {
    bbox.size().abs() * 0.5
}
