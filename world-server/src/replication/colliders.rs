//! Colliders as the protocol has them, to the bit.

use demesne_domains::{Aabb, Collider, Rules, Shape, Vec3};
use demesne_physics::{Blueprint, Convex, MoverSettings};
use demesne_protocol::v1::{self, collider, convex, shape};

use crate::wire::write_vec3;

pub(super) fn collider(collider: Collider<'_>, rules: &Rules) -> v1::Collider {
    let kind = match collider {
        Collider::Solid(solid) => Some(match rules.model_number(solid) {
            Some(number) => collider::Kind::Model(number),
            None => collider::Kind::Solid(shape(solid)),
        }),
        Collider::Walker(settings) => Some(collider::Kind::Walker(walker(settings))),
        Collider::Water(bbox) => {
            Some(collider::Kind::Water(v1::Water { bounds: bbox.map(bounds) }))
        }
        _ => None,
    };
    v1::Collider { kind }
}

pub(super) fn shape(shape: &Shape) -> v1::Shape {
    let part =
        |(solid, pos, orientation): (Convex, Vec3, demesne_domains::Quat)| v1::CompoundPart {
            convex: Some(convex(solid)),
            pos: Some(write_vec3(pos)),
            orientation: Some(orientation.to_array().into()),
        };
    let kind = match shape.blueprint() {
        Blueprint::Convex(solid) => Some(shape::Kind::Convex(convex(solid))),
        Blueprint::Compound(parts) => Some(shape::Kind::Compound(v1::Compound {
            parts: parts.into_iter().map(part).collect(),
        })),
        Blueprint::Mesh(vertices, triangles) => Some(shape::Kind::Mesh(v1::Mesh {
            vertices: floats(&vertices),
            triangles: triangles.into_flattened(),
        })),
        _ => None,
    };
    v1::Shape { kind }
}

fn convex(solid: Convex) -> v1::Convex {
    let round = |centre, radius, half_height| v1::Round {
        centre: Some(write_vec3(centre)),
        radius,
        half_height,
    };
    let kind = match solid {
        Convex::Cuboid(bbox) => Some(convex::Kind::Box(bounds(bbox))),
        Convex::Ball { centre, radius } => Some(convex::Kind::Ball(round(centre, radius, 0.0))),
        Convex::Capsule { centre, radius, half_height } => {
            Some(convex::Kind::Capsule(round(centre, radius, half_height)))
        }
        Convex::Cylinder { centre, radius, half_height } => {
            Some(convex::Kind::Cylinder(round(centre, radius, half_height)))
        }
        Convex::Hull(points) => Some(convex::Kind::Hull(v1::Hull { points: floats(&points) })),
        _ => None,
    };
    v1::Convex { kind }
}

fn walker(settings: &MoverSettings) -> v1::Walker {
    v1::Walker {
        radius: settings.body.radius,
        height: settings.body.height,
        feet_offset: settings.body.feet_offset,
        solid: settings.solid,
        speed_ground: settings.speed_ground,
        speed_water: settings.speed_water,
        speed_flight: settings.speed_flight,
        speed_jump: settings.speed_jump,
        gravity: settings.gravity,
        step_height: settings.step_height,
        max_slope: settings.max_slope,
    }
}

fn bounds(Aabb { min, max }: Aabb) -> v1::Bounds {
    v1::Bounds { min: Some(write_vec3(min)), max: Some(write_vec3(max)) }
}

fn floats(points: &[Vec3]) -> Vec<f32> {
    points.iter().flat_map(Vec3::to_array).collect()
}
