//! Round meshes.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Vec2, Vec3};

use super::{Mesh, Vertex};

const SIDES: u32 = 20;

impl Mesh {
    /// A white ball about the origin.
    pub fn sphere(radius: f32) -> Self {
        Self::capsule(radius, 0.0)
    }

    /// A white, upright capsule about the origin, `height` from tip to tip.
    pub fn capsule(radius: f32, height: f32) -> Self {
        const RINGS: i32 = 6;
        let half = (height / 2.0 - radius).max(0.0);
        let ring = |index: i32, y: f32| {
            let normal = Vec2::from_angle(index as f32 / RINGS as f32 * FRAC_PI_2);
            (normal * radius + Vec2::Y * y, normal)
        };
        let below = (-RINGS..=0).map(|index| ring(index, -half));
        let above = (i32::from(half == 0.0)..=RINGS).map(|index| ring(index, half));
        lathe(&below.chain(above).collect::<Vec<_>>())
    }

    /// A white, upright cylinder about the origin. With unequal radii it tapers, as far as a cone.
    pub fn cylinder(bottom_radius: f32, top_radius: f32, height: f32) -> Self {
        let bottom = Vec2::new(bottom_radius, -height / 2.0);
        let top = Vec2::new(top_radius, height / 2.0);
        let side = -(top - bottom).perp();
        lathe(&[
            (bottom * Vec2::Y, Vec2::NEG_Y),
            (bottom, Vec2::NEG_Y),
            (bottom, side),
            (top, side),
            (top, Vec2::Y),
            (top * Vec2::Y, Vec2::Y),
        ])
    }
}

/// Turns points and their normals, from the bottom up, about the y axis.
fn lathe(profile: &[(Vec2, Vec2)]) -> Mesh {
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for (ring, &(point, normal)) in profile.iter().enumerate() {
        let has_area_below = ring > 0 && profile[ring - 1].0 != point;
        for side in 0..=SIDES {
            let (sin, cos) = ((side % SIDES) as f32 / SIDES as f32 * TAU).sin_cos();
            let turned = |flat: Vec2| Vec3::new(flat.x * sin, flat.y, flat.x * cos);
            let up = ring as f32 / (profile.len() - 1) as f32;
            let uv = Vec2::new(side as f32 / SIDES as f32, 1.0 - up);
            let here = vertices.len() as u32;
            vertices.push(Vertex { uv, ..Vertex::new(turned(point), turned(normal)) }.packed());
            if has_area_below && side > 0 {
                let below = here - (SIDES + 1);
                indices.extend([below - 1, below, here, below - 1, here, here - 1]);
            }
        }
    }
    Mesh::trusted(vertices, indices)
}
