//! Flat-shaded triangles, from a look's solids or from a collider.

use std::f32::consts::{PI, SQRT_2, TAU};

use demesne_client_lib::Shape;
use demesne_physics::{Blueprint, Convex};
use demesne_protocol::look::{Form, Solid};
use demesne_render::{Color, Mesh, Vertex};
use glam::{EulerRot, Quat, Vec2, Vec3};

pub(super) const WHITE: u32 = 0xff_ffff;

/// A triangle, anticlockwise seen from outside.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Facet {
    pub(crate) corners: [Vec3; 3],
    pub(crate) color: Color,
    pub(crate) glow: f32,
}

/// A look's `turn`.
pub(crate) fn rotation([x, y, z]: [f32; 3]) -> Quat {
    Quat::from_euler(EulerRot::YZX, y, z, x)
}

/// From 0 to 1, and always the same for the same numbers.
pub(crate) fn luck(a: u64, b: u64) -> f32 {
    let bits = (a ^ b.rotate_left(20)).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((bits ^ bits >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40) as f32 / (1 << 24) as f32
}

pub(super) fn of_solids(solids: &[Solid]) -> Vec<Facet> {
    let mut facets = Vec::new();
    for (seed, solid) in (0..).zip(solids) {
        let (turn, size, at) = (rotation(solid.turn), Vec3::from(solid.size), Vec3::from(solid.at));
        for (index, corners) in (0..).zip(unit_triangles(solid, seed)) {
            let [a, b, c] = corners.map(|corner| at + turn * (corner * size));
            let shade = 1.0 - 0.35 * solid.rough * luck(seed, index);
            let facet = Facet {
                corners: [a, b, c],
                color: Color::hex(solid.color).scaled(shade),
                glow: solid.glow,
            };
            facets.push(facet);
            let mirrored = [a, c, b].map(|corner| corner.with_x(-corner.x));
            facets.extend(solid.mirror.then_some(Facet { corners: mirrored, ..facet }));
        }
    }
    facets
}

pub(crate) fn mesh_of(solids: &[Solid]) -> Option<Mesh> {
    mesh(&of_solids(solids))
}

/// In white.
pub(super) fn of_shape(shape: &Shape) -> Vec<Facet> {
    match shape.blueprint() {
        Blueprint::Convex(convex) => of_convex(&convex),
        Blueprint::Compound(parts) => {
            let placed = parts.iter().flat_map(|&(ref convex, at, turn)| {
                let moved =
                    move |it: Facet| Facet { corners: it.corners.map(|it| at + turn * it), ..it };
                of_convex(convex).into_iter().map(moved)
            });
            placed.collect()
        }
        Blueprint::Mesh(vertices, triangles) => indexed(&vertices, &triangles),
        _ => Vec::new(),
    }
}

/// `None` if there is nothing to draw.
pub(super) fn mesh(facets: &[Facet]) -> Option<Mesh> {
    let mut vertices = Vec::with_capacity(3 * facets.len());
    for &Facet { corners: [a, b, c], color, glow } in facets {
        let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
        vertices.extend([a, b, c].map(|position| {
            let mut vertex = Vertex::new(position, normal);
            (vertex.color, vertex.glow) = (color, glow);
            vertex
        }));
    }
    Mesh::new(&vertices, (0..vertices.len() as u32).collect()).ok().filter(|it| it.triangles() > 0)
}

fn of_convex(convex: &Convex) -> Vec<Facet> {
    let solid = |form, size: Vec3, at: Vec3| Solid::new(form, size.into(), at.into(), WHITE);
    let ball = |radius: f32, at| solid(Form::Ball, Vec3::splat(2.0 * radius), at);
    let tube = |radius, half, at| solid(Form::Cylinder, 2.0 * Vec3::new(radius, half, radius), at);
    match *convex {
        Convex::Cuboid(bbox) => of_solids(&[solid(Form::Box, bbox.size(), bbox.centre())]),
        Convex::Ball { centre, radius } => of_solids(&[ball(radius, centre)]),
        Convex::Cylinder { centre, radius, half_height } => {
            of_solids(&[tube(radius, half_height, centre)])
        }
        Convex::Capsule { centre, radius, half_height } => {
            let [top, bottom] =
                [1.0, -1.0].map(|way| ball(radius, centre + Vec3::Y * half_height * way));
            of_solids(&[tube(radius, half_height, centre), top, bottom])
        }
        Convex::Hull(ref points) => {
            // parry asserts on some degenerate points.
            let hull =
                std::panic::catch_unwind(|| parry3d::transformation::try_convex_hull(points).ok());
            hull.ok()
                .flatten()
                .map_or(Vec::new(), |(vertices, triangles)| indexed(&vertices, &triangles))
        }
        _ => Vec::new(),
    }
}

fn indexed(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Facet> {
    let facet = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|at| vertices.get(at as usize).copied());
        Some(Facet { corners: [a?, b?, c?], color: Color::WHITE, glow: 0.0 })
    };
    triangles.iter().filter_map(facet).collect()
}

/// Rings of points, joined from the bottom up, that fill a cube of side 1 about the origin.
fn unit_triangles(solid: &Solid, seed: u64) -> Vec<[Vec3; 3]> {
    let prism =
        |top: Vec2| vec![(Vec2::ZERO, -1.0), (Vec2::ONE, -1.0), (top, 1.0), (Vec2::ZERO, 1.0)];
    let round: u8 = if solid.rough > 0.0 { 8 } else { 12 };
    let (sides, rings) = match solid.form {
        Form::Wedge => (4, prism(Vec2::Y)),
        Form::Cylinder => (round, prism(Vec2::splat(solid.taper))),
        Form::Cone => (round, prism(Vec2::ZERO)),
        Form::Ball => {
            let bands = round / 2 + 1;
            let ring = |at: u8| (f32::from(at) / f32::from(bands) * PI).sin_cos();
            (
                round,
                (0..=bands).map(ring).map(|(out, up)| (Vec2::splat(out.max(0.0)), -up)).collect(),
            )
        }
        _ => (4, prism(Vec2::splat(solid.taper))),
    };
    let corner = |ring: usize, side: u8| {
        let ((radius, y), side) = (rings[ring], side % sides);
        let way = Vec2::from_angle((f32::from(side) + 0.5) / f32::from(sides) * TAU);
        let out = Vec2::new(way.y, way.x) * radius * if sides == 4 { SQRT_2 } else { 1.0 };
        let jolt = |axis: u64| luck(seed * 3 + axis, ring as u64 * 16 + u64::from(side)) - 0.5;
        let jolt = Vec3::new(jolt(0), jolt(1), jolt(2)) * solid.rough * radius.min_element();
        (Vec3::new(out.x, y, out.y) + jolt * 0.6) / 2.0
    };
    let mut triangles = Vec::new();
    for (ring, side) in (1..rings.len()).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
        let (a, b) = (corner(ring - 1, side), corner(ring - 1, side + 1));
        let (c, d) = (corner(ring, side), corner(ring, side + 1));
        triangles.extend([[a, b, d], [a, d, c]]);
    }
    triangles.retain(|&[a, b, c]| (b - a).cross(c - a).length() > 1e-6);
    triangles
}

#[cfg(test)]
mod tests {
    use super::*;

    /// It is right only for a closed surface that faces out.
    fn volume(facets: &[Facet]) -> f32 {
        facets.iter().map(|&Facet { corners: [a, b, c], .. }| a.dot(b.cross(c)) / 6.0).sum()
    }

    #[test]
    fn each_form_encloses_its_share_of_its_box_and_a_mirror_doubles_it() {
        // A polygon of 12 sides has 3/4 of the area of the square around its circle.
        for (form, share) in [
            (Form::Box, 1.0),
            (Form::Wedge, 0.5),
            (Form::Cylinder, 0.75),
            (Form::Cone, 0.25),
            (Form::Ball, 0.475),
        ] {
            let mut solid = Solid::new(form, [1.0, 2.0, 3.0], [4.0, 0.5, -1.0], WHITE);
            (solid.turn, solid.mirror) = ([0.3, 1.0, 2.0], true);
            let volume = volume(&of_solids(&[solid]));
            assert!((volume / 12.0 - share).abs() < 0.005, "{form:?}: {volume}");
        }
    }

    #[test]
    fn a_hull_is_drawn_as_the_solid_that_collides() {
        let corners = [Vec3::ZERO, Vec3::X, Vec3::Y * 2.0, Vec3::Z * 3.0];
        assert!((volume(&of_shape(&Shape::hull(&corners).unwrap())) - 1.0).abs() < 1e-4);
    }
}
