//! Triangles to draw.

mod boxes;
mod shapes;

use std::fmt;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

pub use boxes::Cuboid;
pub(crate) use boxes::Quads;

use crate::{Bounds, Color, id};

/// Indexed triangles, anticlockwise seen from the front. Clones share them. They are uploaded when
/// first drawn, and leave the GPU once the last clone is dropped.
#[derive(Clone)]
pub struct Mesh(pub(crate) Arc<MeshData>);

pub(crate) struct MeshData {
    pub(crate) id: u64,
    pub(crate) vertices: Vec<PackedVertex>,
    pub(crate) indices: Vec<u32>,
    /// The same triangles on one vertex for each place. Shadows need no normals, and so can share
    /// the corners that flat faces cannot.
    pub(crate) welded: Vec<u32>,
    bounds: Bounds,
}

/// A corner of a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vertex {
    /// In the mesh's own frame.
    pub position: Vec3,
    /// The way that the surface faces.
    pub normal: Vec3,
    /// Its place on the textures, from their top left corner.
    pub uv: Vec2,
    /// Multiplies the material's colour. Each component is from 0 to 1.
    pub color: Color,
    /// The multiple of its own colour that it gives off as light, up to 16.
    pub glow: f32,
    /// Its place on the [`Lightmap`](crate::Lightmap), in texels, whose centres are at halves.
    pub lightmap: Vec2,
}

/// Why there is no mesh.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// The indices do not come in threes.
    #[error("{0} indices do not make whole triangles")]
    IndexCount(usize),
    /// An index is past the last vertex.
    #[error("there is no vertex {0}")]
    Index(u32),
    /// A vertex is infinite, or not a number.
    #[error("the position of vertex {0} is not finite")]
    Position(usize),
}

impl Mesh {
    /// A mesh with a triangle for each three indices.
    ///
    /// # Errors
    /// Unless the indices make whole triangles of the vertices, and every position is finite.
    pub fn new(vertices: &[Vertex], indices: Vec<u32>) -> Result<Self, MeshError> {
        Self::checked(vertices.iter().map(Vertex::packed).collect(), indices)
    }

    /// The least box around it.
    pub fn bounds(&self) -> Bounds {
        self.0.bounds
    }

    /// The number of its triangles.
    pub fn triangles(&self) -> usize {
        self.0.indices.len() / 3
    }

    pub(crate) fn checked(
        vertices: Vec<PackedVertex>,
        indices: Vec<u32>,
    ) -> Result<Self, MeshError> {
        if !indices.len().is_multiple_of(3) {
            return Err(MeshError::IndexCount(indices.len()));
        }
        if let Some(&index) = indices.iter().find(|&&index| index as usize >= vertices.len()) {
            return Err(MeshError::Index(index));
        }
        if let Some(index) = vertices.iter().position(|vertex| !vertex.position.is_finite()) {
            return Err(MeshError::Position(index));
        }
        Ok(Self::trusted(vertices, indices))
    }

    fn trusted(vertices: Vec<PackedVertex>, indices: Vec<u32>) -> Self {
        let bounds = Bounds::around(vertices.iter().map(|vertex| vertex.position));
        let mut firsts = FxHashMap::default();
        let first_alike: Vec<u32> = (0..)
            .zip(&vertices)
            .map(|(index, vertex)| {
                let place =
                    (vertex.position.to_array().map(f32::to_bits), vertex.joints, vertex.weights);
                *firsts.entry(place).or_insert(index)
            })
            .collect();
        let welded = indices.iter().map(|&index| first_alike[index as usize]).collect();
        Self(Arc::new(MeshData { id: id::unique(), vertices, indices, welded, bounds }))
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Mesh").field("triangles", &self.triangles()).finish_non_exhaustive()
    }
}

impl Vertex {
    /// A white vertex.
    pub fn new(position: Vec3, normal: Vec3) -> Self {
        Self {
            position,
            normal,
            uv: Vec2::ZERO,
            color: Color::WHITE,
            glow: 0.0,
            lightmap: Vec2::ZERO,
        }
    }

    pub(crate) fn packed(&self) -> PackedVertex {
        let normal = self.normal.normalize_or(Vec3::Y).extend(self.glow.max(0.0) / MAX_GLOW);
        // What is lightmapped has no skin, so those bytes hold its place, in 16.16 fixed point.
        let [joints, weights] =
            self.lightmap.to_array().map(|at| ((at * 65536.0) as u32).to_le_bytes());
        PackedVertex {
            position: self.position,
            normal_and_glow: normal.to_array().map(|value| (value * 32767.0) as i16),
            uv: self.uv,
            color: self.color.rgba().to_array().map(|value| (value * 65535.0 + 0.5) as u16),
            joints,
            weights,
        }
    }
}

/// As in `mesh.wgsl`.
const MAX_GLOW: f32 = 16.0;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PackedVertex {
    pub(crate) position: Vec3,
    pub(crate) normal_and_glow: [i16; 4],
    pub(crate) uv: Vec2,
    pub(crate) color: [u16; 4],
    pub(crate) joints: [u8; 4],
    pub(crate) weights: [u8; 4],
}
