//! Random solids, each with a twin built from parry's shapes.

use parry3d::math::Pose;
use parry3d::query;
use parry3d::shape::SharedShape;

use super::*;

pub(super) struct Solid {
    pub(super) shape: Shape,
    pub(super) pos: Vec3,
    pub(super) orientation: Quat,
    pub(super) twin: SharedShape,
    pub(super) twin_pose: Pose,
}

impl Solid {
    pub(super) fn random(random: &mut Random, pos: Vec3) -> Self {
        let (half, centre) = (random.vector(0.05, 1.5), random.vector(-0.5, 0.5));
        let bbox = Aabb::new(centre - half, centre + half);
        let least = half.min_element();
        let (shape, twin) = match random.below(5) {
            0 => (Shape::cuboid(bbox), SharedShape::cuboid(half.x, half.y, half.z)),
            1 => (Shape::ball(bbox), SharedShape::ball(least)),
            2 => (Shape::capsule(bbox), SharedShape::capsule_y(half.y - least, least)),
            3 => (Shape::cylinder(bbox), SharedShape::cylinder(half.y, half.x.min(half.z))),
            _ => {
                let points: Vec<_> = (0..10).map(|_| random.vector(-1.5, 1.5)).collect();
                let moved: Vec<_> = points.iter().map(|&point| point + centre).collect();
                (Shape::hull(&moved).unwrap(), SharedShape::convex_hull(&points).unwrap())
            }
        };
        let orientation = random.orientation();
        let twin_pose = Pose::from_parts(pos + orientation * centre, orientation);
        Self { shape, pos, orientation, twin, twin_pose }
    }

    /// Convex, a compound or a mesh.
    pub(super) fn any(random: &mut Random, pos: Vec3) -> Self {
        [Self::random, Self::random, Self::compound, Self::mesh][random.below(4)](random, pos)
    }

    /// A compound of a few solids, given to it inside another.
    pub(super) fn compound(random: &mut Random, pos: Vec3) -> Self {
        let places: Vec<_> = (0..1 + random.below(5)).map(|_| random.vector(-0.7, 0.7)).collect();
        let parts: Vec<_> = places.into_iter().map(|pos| Self::random(random, pos)).collect();
        let inner = Shape::compound(parts.iter().map(|p| (p.shape.clone(), p.pos, p.orientation)));
        let within = Pose::from_parts(random.vector(-0.2, 0.2), random.orientation());
        let shape = Shape::compound([(inner.unwrap(), within.translation, within.rotation)]);
        let twins = parts.into_iter().map(|part| (within * part.twin_pose, part.twin));
        Self::pair(
            shape.unwrap(),
            SharedShape::compound(twins.collect()),
            pos,
            random.orientation(),
        )
    }

    /// A crumpled strip of triangles.
    pub(super) fn mesh(random: &mut Random, pos: Vec3) -> Self {
        let vertices: Vec<_> = (0..14).map(|_| random.vector(-1.5, 1.5)).collect();
        let triangles: Vec<_> = (0..12).map(|i| [i, i + 1, i + 2]).collect();
        let shape = Shape::mesh(&vertices, &triangles).unwrap();
        let twin = SharedShape::trimesh(vertices, triangles).unwrap();
        Self::pair(shape, twin, pos, random.orientation())
    }

    fn pair(shape: Shape, twin: SharedShape, pos: Vec3, orientation: Quat) -> Self {
        Self { shape, pos, orientation, twin, twin_pose: Pose::from_parts(pos, orientation) }
    }

    pub(super) fn posed(&self) -> Posed<'_> {
        Posed { shape: Some(&self.shape), pos: self.pos, orientation: self.orientation }
    }

    /// The gap to `body`, negative in an overlap; `None` beyond 10 cm.
    pub(super) fn gap(&self, body: &Cylinder) -> Option<f32> {
        let centre = body.feet + DVec3::Y * body.height * 0.5;
        let offset = (centre - self.twin_pose.translation.as_dvec3()).as_vec3();
        if offset.length() > 4.5 {
            return None;
        }
        let cylinder = parry3d::shape::Cylinder::new(body.height as f32 * 0.5, body.radius as f32);
        let turned = Pose::from_parts(Vec3::ZERO, self.orientation);
        query::contact(&Pose::from_translation(offset), &cylinder, &turned, &*self.twin, 0.1)
            .unwrap()
            .map(|contact| contact.dist)
    }
}
