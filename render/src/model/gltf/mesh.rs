//! A glTF file's triangles.

use glam::{Vec2, Vec3};
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Accessor, Index};

use super::{Loader, Result, at_most, broken, ensure, limits, valid};
use crate::mesh::PackedVertex;
use crate::{Color, Material, Mesh, MeshError, Vertex};

pub(super) struct Primitive {
    pub(super) mesh: Mesh,
    pub(super) material: Material,
    /// How many joints a skin needs to have for it.
    pub(super) joints: usize,
}

type Source = json::mesh::Primitive;

impl Loader<'_, '_> {
    /// Points and lines are left out.
    pub(super) fn read_mesh(&mut self, mesh: &json::Mesh) -> Result<Vec<Primitive>> {
        at_most(mesh.primitives.len(), limits::PIECES, "meshes")?;
        let mut primitives = Vec::new();
        for source in &mesh.primitives {
            let mode = valid(&source.mode, "a primitive's mode")?;
            if matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
                primitives.push(self.read_primitive(source, mode)?);
            }
        }
        Ok(primitives)
    }

    fn read_primitive(&mut self, source: &Source, mode: Mode) -> Result<Primitive> {
        let mut vertices = self.read_vertices(source)?;
        let joints = self.read_weights(source, &mut vertices)?;
        let mut indices = self.read_triangles(source, mode, vertices.len())?;
        if attribute(source, Semantic::Normals).is_none() {
            self.budget.take::<PackedVertex>(indices.len())?;
            vertices = flat_shaded(&vertices, &indices)?;
            indices = (0..indices.len() as u32).collect();
        }
        // A mesh keeps its indices twice.
        self.budget.take::<u32>(indices.len())?;
        let material = self.read_material(source.material)?;
        Ok(Primitive { mesh: Mesh::checked(vertices, indices)?, material, joints })
    }

    fn read_vertices(&mut self, source: &Source) -> Result<Vec<PackedVertex>> {
        let positions = attribute(source, Semantic::Positions);
        let positions =
            self.floats::<3>(positions.ok_or_else(|| broken("a mesh has no positions"))?)?;
        let count = positions.len();
        let (set, mapping) = self.uv_mapping(source.material)?;
        let normals = self.per_vertex::<3>(attribute(source, Semantic::Normals), count)?;
        let uvs = self.per_vertex::<2>(attribute(source, Semantic::TexCoords(set)), count)?;
        let colors = attribute(source, Semantic::Colors(0));
        let has_alpha = colors.map(|colors| self.components(colors)).transpose()? == Some(4);
        let rgba = self.per_vertex::<4>(colors.filter(|_| has_alpha), count)?;
        let rgb = self.per_vertex::<3>(colors.filter(|_| !has_alpha), count)?;

        self.budget.take::<PackedVertex>(count)?;
        let vertices = positions.iter().enumerate().map(|(index, &position)| {
            let normal = normals.get(index).map_or(Vec3::Y, |&normal| normal.into());
            let uv = mapping.transform_point2(uvs.get(index).map_or(Vec2::ZERO, |&uv| uv.into()));
            let opaque = rgb.get(index).map_or(Color::WHITE, |&[r, g, b]| Color::linear(r, g, b));
            let color = rgba.get(index).map_or(opaque, |&color| Color::from_array(color));
            Vertex { uv, color, ..Vertex::new(position.into(), normal) }.packed()
        });
        Ok(vertices.collect())
    }

    /// Returns one more than the highest joint that has any weight.
    fn read_weights(&mut self, source: &Source, vertices: &mut [PackedVertex]) -> Result<usize> {
        let Some(joints) = attribute(source, Semantic::Joints(0)) else { return Ok(0) };
        let joints = self.integers::<4>(joints)?;
        let weights =
            self.per_vertex::<4>(attribute(source, Semantic::Weights(0)), vertices.len())?;
        ensure(joints.len() == weights.len(), "joints and weights do not match")?;
        let mut needed = 0;
        for ((vertex, joints), weights) in vertices.iter_mut().zip(joints).zip(weights) {
            vertex.weights = weights.map(|weight| (weight * 255.0 + 0.5) as u8);
            for (slot, joint) in joints.into_iter().enumerate() {
                if vertex.weights[slot] > 0 {
                    vertex.joints[slot] =
                        u8::try_from(joint).map_err(|_| broken("a joint is too high"))?;
                    needed = needed.max(joint as usize + 1);
                }
            }
        }
        Ok(needed)
    }

    fn read_triangles(&mut self, source: &Source, mode: Mode, vertices: usize) -> Result<Vec<u32>> {
        let order = match source.indices {
            Some(indices) => self.integers::<1>(indices)?.into_flattened(),
            None => {
                self.budget.take::<u32>(vertices)?;
                (0..vertices as u32).collect()
            }
        };
        if mode == Mode::Triangles {
            return Ok(order);
        }
        self.budget.take::<[u32; 3]>(order.len())?;
        let triangles = order.windows(3).enumerate().flat_map(|(index, three)| match mode {
            Mode::TriangleFan => [order[0], three[1], three[2]],
            _ if index % 2 == 0 => [three[0], three[1], three[2]],
            _ => [three[0], three[2], three[1]],
        });
        Ok(triangles.collect())
    }

    /// One value for each vertex, or none at all.
    fn per_vertex<const N: usize>(
        &mut self,
        accessor: Option<Index<Accessor>>,
        vertices: usize,
    ) -> Result<Vec<[f32; N]>> {
        let Some(accessor) = accessor else { return Ok(Vec::new()) };
        let values = self.floats(accessor)?;
        ensure(values.len() == vertices, "a mesh's attributes differ in length")?;
        Ok(values)
    }
}

fn attribute(source: &Source, semantic: Semantic) -> Option<Index<Accessor>> {
    source.attributes.get(&Checked::Valid(semantic)).copied()
}

/// Gives each triangle vertices of its own, which face the way that it does.
fn flat_shaded(vertices: &[PackedVertex], indices: &[u32]) -> Result<Vec<PackedVertex>> {
    let vertex =
        |&index: &u32| vertices.get(index as usize).copied().ok_or(MeshError::Index(index));
    let mut flat = Vec::with_capacity(indices.len());
    for index in indices {
        flat.push(vertex(index)?);
    }
    for corners in flat.as_chunks_mut::<3>().0 {
        let [a, b, c] = corners.map(|corner| corner.position);
        let normal = Vertex::new(a, (b - a).cross(c - a)).packed().normal_and_glow;
        corners.iter_mut().for_each(|corner| corner.normal_and_glow = normal);
    }
    Ok(flat)
}
