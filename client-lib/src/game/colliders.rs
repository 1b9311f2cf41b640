//! The protocol's colliders as those of the physics. What no server sends gives `None`.

use demesne_physics::{Aabb, Blueprint, Convex, MAX_COORDINATE, MoverSettings, Shape};
use demesne_protocol::v1::{self, collider, convex, shape};

use crate::{Entity, Replica, Vec3, wire};

/// What walkers meet of an entity, in its own frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Collider {
    /// A solid of this shape.
    Solid(Shape),
    /// A walker: the upright cylinder that fills this box.
    Walker(Aabb),
    /// Water that fills a box, or else all that is below the entity.
    Water(Option<Aabb>),
}

impl Collider {
    pub(super) fn of(entity: &Entity, replica: &Replica) -> Option<Self> {
        Some(match entity.collider()? {
            collider::Kind::Solid(solid) => Self::Solid(shape(solid)?),
            collider::Kind::Model(number) => Self::Solid(shape(replica.model(*number)?)?),
            collider::Kind::Walker(settings) => {
                let body = walker(settings)?.body;
                let min = Vec3::new(-body.radius, body.feet_offset, -body.radius);
                Self::Walker(Aabb { min, max: (-min).with_y(min.y + body.height) })
            }
            collider::Kind::Water(v1::Water { bounds: None }) => Self::Water(None),
            collider::Kind::Water(water) => Self::Water(Some(bounds(water.bounds?)?)),
            _ => return None,
        })
    }
}

pub(super) fn shape(shape: &v1::Shape) -> Option<Shape> {
    let part = |part: &v1::CompoundPart| {
        let (pos, orientation) =
            (wire::read_vec3_or_zero(part.pos), wire::read_orientation(part.orientation));
        Some((convex(part.convex.as_ref()?)?, pos, orientation))
    };
    let blueprint = match shape.kind.as_ref()? {
        shape::Kind::Convex(solid) => Blueprint::Convex(convex(solid)?),
        shape::Kind::Compound(all) => {
            Blueprint::Compound(all.parts.iter().map(part).collect::<Option<_>>()?)
        }
        shape::Kind::Mesh(mesh) => {
            Blueprint::Mesh(points(&mesh.vertices), mesh.triangles.as_chunks().0.to_vec())
        }
        _ => return None,
    };
    Shape::from_blueprint(blueprint).ok()
}

pub(super) fn walker(walker: &v1::Walker) -> Option<MoverSettings> {
    let &v1::Walker { radius, height, feet_offset, solid, gravity, step_height, max_slope, .. } =
        walker;
    let &v1::Walker { speed_ground, speed_water, speed_flight, speed_jump, .. } = walker;
    let mut settings = MoverSettings::default();
    (settings.body.radius, settings.body.height, settings.body.feet_offset) =
        (radius, height, feet_offset);
    (settings.speed_ground, settings.speed_water) = (speed_ground, speed_water);
    (settings.speed_flight, settings.speed_jump) = (speed_flight, speed_jump);
    (settings.gravity, settings.step_height, settings.max_slope) =
        (gravity, step_height, max_slope);
    settings.solid = solid;
    let speeds = [speed_ground, speed_water, speed_flight, speed_jump];
    let mut numbers =
        [radius, height, feet_offset, gravity, step_height, max_slope].into_iter().chain(speeds);
    let is_sound =
        numbers.all(|it| it.abs() <= 2.0 * MAX_COORDINATE) && radius > 0.0 && height > 0.0;
    is_sound.then_some(settings)
}

pub(super) fn bounds(bounds: v1::Bounds) -> Option<Aabb> {
    sound(Aabb {
        min: wire::read_vec3_or_zero(bounds.min),
        max: wire::read_vec3_or_zero(bounds.max),
    })
}

pub(super) fn sound(bounds: Aabb) -> Option<Aabb> {
    let limit = Vec3::splat(MAX_COORDINATE);
    let Aabb { min, max } = bounds;
    (min.cmpge(-limit) & min.cmple(max) & max.cmple(limit)).all().then_some(bounds)
}

fn convex(solid: &v1::Convex) -> Option<Convex> {
    let round = |it: &v1::Round| (wire::read_vec3_or_zero(it.centre), it.radius, it.half_height);
    Some(match solid.kind.as_ref()? {
        convex::Kind::Box(bbox) => Convex::Cuboid(bounds(*bbox)?),
        convex::Kind::Ball(ball) => Convex::Ball { centre: round(ball).0, radius: ball.radius },
        convex::Kind::Capsule(capsule) => {
            let (centre, radius, half_height) = round(capsule);
            Convex::Capsule { centre, radius, half_height }
        }
        convex::Kind::Cylinder(cylinder) => {
            let (centre, radius, half_height) = round(cylinder);
            Convex::Cylinder { centre, radius, half_height }
        }
        convex::Kind::Hull(hull) => Convex::Hull(points(&hull.points).into()),
        _ => return None,
    })
}

fn points(floats: &[f32]) -> Vec<Vec3> {
    floats.as_chunks().0.iter().copied().map(Vec3::from_array).collect()
}
