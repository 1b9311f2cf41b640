//! A shape as plain numbers, from which another machine builds the same one to the bit.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::composite::Part;
use super::hull::{self, in_range};
use super::{Compound, Convex, Geometry, Shape, ShapeError};

/// All that a [`Shape`] is made of.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Blueprint {
    /// One convex solid.
    Convex(Convex),
    /// Convex solids, each with its position and orientation.
    Compound(Vec<(Convex, Vec3, Quat)>),
    /// Vertices, and triangles of three indices into them.
    Mesh(Vec<Vec3>, Vec<[u32; 3]>),
}

impl Shape {
    /// What it is made of.
    pub fn blueprint(&self) -> Blueprint {
        match self.geometry() {
            Geometry::Convex(convex) => Blueprint::Convex(convex.clone()),
            Geometry::Compound(compound) => {
                let parts = compound.parts.iter();
                Blueprint::Compound(
                    parts.map(|it| (it.convex.clone(), it.pos, it.orientation)).collect(),
                )
            }
            Geometry::Mesh(mesh) => {
                Blueprint::Mesh(mesh.vertices.to_vec(), mesh.triangles.to_vec())
            }
        }
    }

    /// The shape that gave this blueprint.
    ///
    /// # Errors
    /// If no shape gives it.
    pub fn from_blueprint(blueprint: Blueprint) -> Result<Self, ShapeError> {
        match blueprint {
            Blueprint::Convex(convex) => check(&convex, 0).map(|()| Self::convex(convex)),
            Blueprint::Compound(parts) => {
                let part = |(index, (convex, pos, orientation)): (usize, (Convex, Vec3, Quat))| {
                    check(&convex, index)?;
                    let is_sound = in_range(pos) && orientation.is_normalized();
                    let part = is_sound.then_some(Part { convex, pos, orientation });
                    part.ok_or(ShapeError::PartOutOfRange(index))
                };
                let parts = parts.into_iter().enumerate().map(part).collect::<Result<_, _>>()?;
                Ok(Self(Arc::new(Geometry::Compound(Box::new(Compound::of_parts(parts)?)))))
            }
            Blueprint::Mesh(vertices, triangles) => Self::mesh(&vertices, &triangles),
        }
    }
}

fn check(convex: &Convex, index: usize) -> Result<(), ShapeError> {
    let is_size = |size: Vec3| in_range(size) && size.min_element() >= 0.0;
    let is_sound = match *convex {
        Convex::Cuboid(bbox) => {
            in_range(bbox.min) && in_range(bbox.max) && bbox.min.cmple(bbox.max).all()
        }
        Convex::Ball { centre, radius } => in_range(centre) && is_size(Vec3::splat(radius)),
        Convex::Capsule { centre, radius, half_height }
        | Convex::Cylinder { centre, radius, half_height } => {
            in_range(centre) && is_size(Vec3::new(radius, half_height, radius))
        }
        Convex::Hull(ref points) => return hull::check(points),
    };
    is_sound.then_some(()).ok_or(ShapeError::PartOutOfRange(index))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Aabb;

    #[test]
    fn every_kind_of_shape_comes_back_from_its_blueprint() {
        let bbox = Aabb::new(Vec3::new(-0.3, 0.1, -0.7), Vec3::new(0.4, 2.3, 0.2));
        let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
        let mut shapes = [Shape::cuboid, Shape::ball, Shape::capsule, Shape::cylinder]
            .map(|it| it(bbox))
            .to_vec();
        shapes.push(Shape::hull(&corners).unwrap());
        let posed = |it: &Shape| (it.clone(), Vec3::X * 0.1, Quat::from_xyzw(0.1, 0.7, 0.2, 0.3));
        shapes.push(Shape::compound(shapes.iter().map(posed)).unwrap());
        shapes.push(Shape::mesh(&corners, &[[0, 1, 2], [0, 0, 1], [1, 2, 3]]).unwrap());
        for shape in shapes {
            assert_eq!(Shape::from_blueprint(shape.blueprint()), Ok(shape));
        }
    }

    #[test]
    fn a_blueprint_that_no_shape_gives_is_refused() {
        let ball = |radius| Convex::Ball { centre: Vec3::ZERO, radius };
        for blueprint in [
            Blueprint::Convex(ball(-1.0)),
            Blueprint::Convex(ball(f32::NAN)),
            Blueprint::Convex(Convex::Cuboid(Aabb { min: Vec3::ONE, max: Vec3::ZERO })),
            Blueprint::Compound(Vec::new()),
            Blueprint::Compound(vec![(ball(1.0), Vec3::ZERO, Quat::from_array([0.0; 4]))]),
        ] {
            assert!(Shape::from_blueprint(blueprint).is_err());
        }
    }
}
