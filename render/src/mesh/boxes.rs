//! Meshes made of boxes.

use glam::{Vec2, Vec3};

use super::{Mesh, PackedVertex, Vertex};
use crate::{Bounds, Color};

/// One coloured box of a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cuboid {
    /// Where it is in the mesh.
    pub bounds: Bounds,
    /// Its colour.
    pub color: Color,
    /// As [`Vertex::glow`].
    pub glow: f32,
}

impl Cuboid {
    /// A box of this size about a centre.
    pub fn new(centre: Vec3, size: Vec3, color: Color) -> Self {
        Self { bounds: Bounds::centred(centre, size), color, glow: 0.0 }
    }
}

impl Mesh {
    /// Any number of boxes as one mesh, and so one draw. Each face shows the whole of a texture.
    pub fn boxes(boxes: impl IntoIterator<Item = Cuboid>) -> Self {
        let mut quads = Quads::default();
        for Cuboid { bounds, color, glow } in boxes {
            for axis in 0..3 {
                quads.push_face(bounds, axis, false, color, glow);
                quads.push_face(bounds, axis, true, color, glow);
            }
        }
        quads.into_mesh()
    }

    /// A white box about the origin.
    pub fn cuboid(size: Vec3) -> Self {
        Self::boxes([Cuboid::new(Vec3::ZERO, size, Color::WHITE)])
    }

    /// Bars along the edges of a box about the origin.
    pub(crate) fn outline(size: Vec3) -> Self {
        const HALF_THICKNESS: f32 = 0.01;
        Self::boxes(Bounds::centred(Vec3::ZERO, size).edges().map(|[from, to]| Cuboid {
            bounds: Bounds::new(from - HALF_THICKNESS, to + HALF_THICKNESS),
            color: Color::WHITE,
            glow: 0.0,
        }))
    }
}

/// Collects the faces of boxes.
#[derive(Default)]
pub(crate) struct Quads(Vec<PackedVertex>);

impl Quads {
    /// Adds the face at the greater or lesser end of an axis.
    pub(crate) fn push_face(
        &mut self,
        bounds: Bounds,
        axis: usize,
        greater: bool,
        color: Color,
        glow: f32,
    ) {
        // Corners anticlockwise from the bottom left, as seen from outside.
        const FACES: [[[usize; 4]; 2]; 3] = [
            [[0, 4, 6, 2], [5, 1, 3, 7]],
            [[0, 1, 5, 4], [6, 7, 3, 2]],
            [[1, 0, 2, 3], [4, 5, 7, 6]],
        ];
        let normal = Vec3::AXES[axis] * if greater { 1.0 } else { -1.0 };
        let packed = Vertex { color, glow, ..Vertex::new(Vec3::ZERO, normal) }.packed();
        let corners = FACES[axis][usize::from(greater)].map(|corner| bounds.corner(corner));
        for (position, uv) in corners.into_iter().zip([Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO]) {
            self.0.push(PackedVertex { position, uv, ..packed });
        }
    }

    pub(crate) fn into_mesh(self) -> Mesh {
        let firsts = (0..self.0.len() as u32).step_by(4);
        let indices = firsts.flat_map(|first| [0, 1, 2, 0, 2, 3].map(|index| first + index));
        Mesh::trusted(self.0, indices.collect())
    }
}
