//! Our geometry as parry's.

use std::f32::consts::TAU;
use std::hash::Hasher;

use glam::{IVec3, Vec3};
use rapier3d::math::Pose;
use rapier3d::prelude::{SharedShape, TriMeshFlags};
use rustc_hash::FxHasher;

use super::form::{MIN_HALF_SIZE, Solid};
use crate::shape::{Compound, Convex, Geometry, Mesh};
use crate::{Aabb, MAX_COORDINATE, math};

/// A mesh with more corners than this moves as the hull of its outermost ones.
const MAX_HULL_POINTS: usize = 256;
const PRISM_SIDES: u8 = 24;

pub(super) fn body(geometry: &Geometry) -> Solid {
    match geometry {
        Geometry::Convex(shape) => convex(shape),
        Geometry::Compound(parts) => compound(parts),
        Geometry::Mesh(mesh) => hull(&outline(mesh)),
    }
}

pub(super) fn obstacle(geometry: &Geometry) -> Solid {
    let Geometry::Mesh(mesh) = geometry else { return body(geometry) };
    let (vertices, triangles) = (mesh.vertices.to_vec(), mesh.triangles.to_vec());
    let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
    SharedShape::trimesh_with_flags(vertices, triangles, flags)
        .map_or_else(|_| body(geometry), |shape| Solid { shape, offset: Vec3::ZERO })
}

/// The same for equal shapes, and almost surely different for others.
pub(super) fn fingerprint(geometry: &Geometry) -> u64 {
    let mut hasher = FxHasher::default();
    let mut take = |numbers: &[f32]| numbers.iter().for_each(|it| hasher.write_u32(it.to_bits()));
    match geometry {
        Geometry::Convex(shape) => take(&numbers(shape)),
        Geometry::Compound(compound) => compound.parts.iter().for_each(|part| {
            take(&numbers(&part.convex));
            take(&part.pos.to_array());
            take(&part.orientation.to_array());
        }),
        Geometry::Mesh(mesh) => corners(mesh).for_each(|corner| take(&corner.to_array())),
    }
    hasher.finish()
}

/// Its kind and then its measures.
fn numbers(shape: &Convex) -> Vec<f32> {
    let (kind, points) = match shape {
        Convex::Cuboid(bbox) => (1.0, &[bbox.min, bbox.max][..]),
        Convex::Ball { centre, radius } => (2.0, &[*centre, Vec3::X * radius][..]),
        Convex::Capsule { centre, radius, half_height } => {
            (3.0, &[*centre, Vec3::new(*radius, *half_height, 0.0)][..])
        }
        Convex::Cylinder { centre, radius, half_height } => {
            (4.0, &[*centre, Vec3::new(*radius, *half_height, 0.0)][..])
        }
        Convex::Hull(points) => (5.0, &points[..]),
    };
    std::iter::once(kind).chain(points.iter().flat_map(Vec3::to_array)).collect()
}

fn convex(shape: &Convex) -> Solid {
    let (shape, centre) = match *shape {
        Convex::Cuboid(bbox) => {
            let half = (bbox.size() * 0.5).map(size);
            (SharedShape::cuboid(half.x, half.y, half.z), bbox.centre())
        }
        Convex::Ball { centre, radius } => (SharedShape::ball(size(radius)), centre),
        Convex::Capsule { centre, radius, half_height } if half_height < MIN_HALF_SIZE => {
            (SharedShape::ball(size(radius)), centre)
        }
        Convex::Capsule { centre, radius, half_height } => {
            (SharedShape::capsule_y(size(half_height), size(radius)), centre)
        }
        Convex::Cylinder { centre, radius, half_height } => {
            (SharedShape::cylinder(size(half_height), size(radius)), centre)
        }
        Convex::Hull(ref points) => return hull(points),
    };
    let offset = centre.max(Vec3::splat(-MAX_COORDINATE)).min(Vec3::splat(MAX_COORDINATE));
    Solid { shape, offset }
}

fn compound(compound: &Compound) -> Solid {
    let parts = compound.parts.iter().map(|part| {
        let solid = match part.convex {
            // Rapier's sweeps pass over a cylinder that is part of a compound.
            Convex::Cylinder { centre, radius, half_height } => {
                let prism = hull(&prism(size(radius), size(half_height)));
                Solid { offset: prism.offset + centre, ..prism }
            }
            ref other => convex(other),
        };
        (solid.pose(&Pose::from_parts(part.pos, part.orientation)), solid.shape)
    });
    Solid { shape: SharedShape::compound(parts.collect()), offset: Vec3::ZERO }
}

fn prism(radius: f32, half_height: f32) -> Vec<Vec3> {
    let rim = (0..PRISM_SIDES).map(|side| f32::from(side) * TAU / f32::from(PRISM_SIDES));
    rim.map(math::sin_cos)
        .flat_map(|(sin, cos)| [-half_height, half_height].map(|y| [sin * radius, y, cos * radius]))
        .map(Vec3::from)
        .collect()
}

/// Points that parry can make no solid of stand as their box.
fn hull(points: &[Vec3]) -> Solid {
    let bbox = box_around(points);
    let centred: Vec<_> = points.iter().map(|&point| point - bbox.centre()).collect();
    let is_thick = bbox.size().min_element() >= 2.0 * MIN_HALF_SIZE;
    is_thick.then(|| SharedShape::convex_hull(&centred)).flatten().map_or_else(
        || convex(&Convex::Cuboid(bbox)),
        |shape| Solid { shape, offset: bbox.centre() },
    )
}

/// The mesh's corners, or if there are many the furthest in each of 124 directions.
fn outline(mesh: &Mesh) -> Vec<Vec3> {
    let points = distinct(corners(mesh).collect());
    if points.len() <= MAX_HULL_POINTS {
        return points;
    }
    let size = box_around(&points).size().max(Vec3::splat(MIN_HALF_SIZE));
    let steps = (0..125).map(|at| IVec3::new(at % 5, at / 5 % 5, at / 25) - 2);
    let furthest = steps.filter(|&step| step != IVec3::ZERO).filter_map(|step| {
        let direction = step.as_vec3() / size;
        points.iter().copied().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
    });
    distinct(furthest.collect())
}

fn corners(mesh: &Mesh) -> impl Iterator<Item = Vec3> {
    mesh.triangles.iter().flatten().map(|&index| mesh.vertices[index as usize])
}

fn distinct(mut points: Vec<Vec3>) -> Vec<Vec3> {
    points.sort_unstable_by_key(|point| point.to_array().map(f32::to_bits));
    points.dedup();
    points
}

fn box_around(points: &[Vec3]) -> Aabb {
    let nothing = Aabb::new(Vec3::MAX, Vec3::MIN);
    points.iter().fold(nothing, |bbox, &point| bbox.union(&Aabb::new(point, point)))
}

fn size(half: f32) -> f32 {
    if half > MIN_HALF_SIZE { half.min(MAX_COORDINATE) } else { MIN_HALF_SIZE }
}
