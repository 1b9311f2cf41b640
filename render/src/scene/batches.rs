//! Sorts a frame's meshes into those that can be one draw.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use crate::{Alpha, Bounds, Color, Material, Mesh, Scene, ShadowCasting, Texture};

#[derive(Default)]
pub(crate) struct Batches {
    pub(crate) list: Vec<Batch>,
    pub(crate) instances: Vec<Instance>,
    by_key: FxHashMap<Key, usize>,
}

pub(crate) struct Batch {
    pub(crate) key: Key,
    pub(crate) mesh: Mesh,
    pub(crate) textures: [Option<Texture>; 4],
    /// The index of each instance, and its extent about the eye.
    pub(crate) members: Vec<(u32, Bounds)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    mesh: u64,
    /// Their ids, with 0 for none.
    pub(crate) textures: [u64; 4],
    pub(crate) style: Style,
    pub(crate) shadow: ShadowCasting,
}

/// What chooses a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Style {
    pub(crate) blending: Blending,
    pub(crate) double_sided: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Blending {
    Opaque,
    Cutout,
    Blend,
}

/// As in `mesh.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Instance {
    place: Rows,
    color: Vec4,
    emissive: Vec3,
    cutoff: f32,
    roughness: f32,
    metallic: f32,
    first_joint: u32,
    flags: u32,
}

/// An affine transform as a shader reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Rows([Vec4; 3]);

const SKINNED: u32 = 1;
const UNLIT: u32 = 2;
const MIRRORED: u32 = 4;
const NORMAL_MAPPED: u32 = 8;
const TEXTURED: u32 = 16;
const LIGHTMAPPED: u32 = 32;
const AMONG_BLOCKS: u32 = 64;

impl Batches {
    /// Keeps the room of the batches that were used, and lets go of the others' meshes.
    pub(super) fn clear(&mut self) {
        self.instances.clear();
        self.list.retain(|batch| !batch.members.is_empty());
        self.list.iter_mut().for_each(|batch| batch.members.clear());
        if self.list.len() != self.by_key.len() {
            self.by_key.clear();
            self.by_key
                .extend(self.list.iter().enumerate().map(|(index, batch)| (batch.key, index)));
        }
    }

    pub(super) fn push(
        &mut self,
        mesh: &Mesh,
        material: &Material,
        instance: Instance,
        bounds: Bounds,
    ) {
        if mesh.triangles() == 0 || self.instances.len() == Scene::CAPACITY {
            return;
        }
        let blending = match material.alpha {
            Alpha::Opaque => Blending::Opaque,
            Alpha::Cutout(_) => Blending::Cutout,
            Alpha::Blend => Blending::Blend,
        };
        // A mirror image winds the other way, so culling its backs would take its fronts.
        let double_sided = material.double_sided || instance.flags & MIRRORED != 0;
        let key = Key {
            mesh: mesh.0.id,
            textures: material.textures().map(|texture| texture.map_or(0, |texture| texture.0.id)),
            style: Style { blending, double_sided },
            shadow: material.shadow,
        };
        let index = *self.by_key.entry(key).or_insert_with(|| {
            let textures = material.textures().map(Option::<&Texture>::cloned);
            self.list.push(Batch { key, mesh: mesh.clone(), textures, members: Vec::new() });
            self.list.len() - 1
        });
        self.list[index].members.push((self.instances.len() as u32, bounds));
        self.instances.push(instance);
    }
}

impl Instance {
    /// `light` is the sky's and the blocks', if the scene has blocks.
    pub(super) fn among_blocks(mut self, light: Option<Vec2>) -> Self {
        if let Some(levels) = light.map(|it| (it * 255.0).round().as_u8vec2().as_uvec2()) {
            self.flags |= AMONG_BLOCKS | levels.x << 16 | levels.y << 24;
        }
        self
    }

    pub(super) fn new(
        place: &Affine3A,
        material: &Material,
        tint: Color,
        first_joint: Option<u32>,
    ) -> Self {
        let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
        Self {
            place: Rows::of(place),
            color: material.color.rgba() * tint.rgba(),
            emissive: material.emissive.rgb(),
            cutoff: if let Alpha::Cutout(cutoff) = material.alpha { cutoff } else { 0.0 },
            roughness: material.roughness,
            metallic: material.metallic,
            first_joint: first_joint.unwrap_or(0),
            flags: flag(first_joint.is_some(), SKINNED)
                | flag(material.unlit, UNLIT)
                | flag(material.lightmapped && first_joint.is_none(), LIGHTMAPPED)
                | flag(place.matrix3.determinant() < 0.0, MIRRORED)
                | flag(material.normal_texture.is_some(), NORMAL_MAPPED)
                | flag(material.textures().iter().any(Option::is_some), TEXTURED),
        }
    }
}

impl Rows {
    pub(super) fn of(affine: &Affine3A) -> Self {
        let rows = Mat4::from(*affine).transpose();
        Self([rows.x_axis, rows.y_axis, rows.z_axis])
    }
}
