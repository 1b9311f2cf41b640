//! The meshes and textures that are on the GPU, for as long as anything holds their sources.

use std::sync::{Arc, Weak};

use glam::UVec2;
use rustc_hash::FxHashMap;
use wgpu::{AddressMode, BindGroup, BindingResource, Buffer, BufferUsages, Sampler, TextureView};

use super::bindings::{self, Layouts};
use super::upload::{self, Upload};
use crate::mesh::MeshData;
use crate::scene::Batch;
use crate::texture::TextureData;
use crate::{Mesh, Texture, TextureOptions, Wrap};

pub(super) struct Residents {
    meshes: FxHashMap<u64, Geometry>,
    textures: FxHashMap<u64, (Weak<TextureData>, TextureView)>,
    samplers: FxHashMap<TextureOptions, Sampler>,
    /// By the ids of their textures.
    materials: FxHashMap<[u64; 4], BindGroup>,
    /// Stands in for a texture that a material lacks.
    white: Texture,
}

pub(super) struct Geometry {
    source: Weak<MeshData>,
    pub(super) vertices: Buffer,
    pub(super) indices: Buffer,
    pub(super) welded: Buffer,
}

impl Residents {
    pub(super) fn new() -> Self {
        let white = Texture::with_mipmaps(UVec2::ONE, vec![255; 4], TextureOptions::default());
        let (meshes, textures, samplers, materials) = Default::default();
        Self { meshes, textures, samplers, materials, white }
    }

    pub(super) fn drop_orphans(&mut self) {
        self.meshes.retain(|_, geometry| geometry.source.strong_count() > 0);
        self.textures.retain(|_, (source, _)| source.strong_count() > 0);
        self.materials
            .retain(|ids, _| ids.iter().all(|id| *id == 0 || self.textures.contains_key(id)));
    }

    /// Uploads whatever the batch needs that is not there yet.
    pub(super) fn admit(&mut self, upload: &mut Upload<'_>, layouts: &Layouts, batch: &Batch) {
        let Mesh(mesh) = &batch.mesh;
        self.meshes.entry(mesh.id).or_insert_with(|| Geometry {
            source: Arc::downgrade(mesh),
            vertices: upload.fixed("vertices", BufferUsages::VERTEX, &mesh.vertices),
            indices: upload.fixed("indices", BufferUsages::INDEX, &mesh.indices),
            welded: upload.fixed("welded", BufferUsages::INDEX, &mesh.welded),
        });
        if !self.materials.contains_key(&batch.key.textures) {
            let bound = batch.textures.clone().map(|texture| self.admit_texture(upload, texture));
            let resources = bound.iter().flat_map(|(view, sampler)| {
                [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]
            });
            let group = bindings::group(upload.create(), &layouts.material, resources);
            self.materials.insert(batch.key.textures, group);
        }
    }

    /// Of a batch that has been admitted.
    pub(super) fn of(&self, batch: &Batch) -> (&Geometry, &BindGroup) {
        (&self.meshes[&batch.mesh.0.id], &self.materials[&batch.key.textures])
    }

    fn admit_texture(
        &mut self,
        upload: &mut Upload<'_>,
        texture: Option<Texture>,
    ) -> (TextureView, Sampler) {
        let texture = texture.unwrap_or_else(|| self.white.clone());
        let (_, view) = self.textures.entry(texture.0.id).or_insert_with(|| {
            upload.created += 1;
            (Arc::downgrade(&texture.0), upload::texture(upload.gpu, &texture))
        });
        let options = texture.0.options;
        let sampler = self.samplers.entry(options);
        let sampler = sampler.or_insert_with(|| new_sampler(upload.create(), options));
        (view.clone(), sampler.clone())
    }
}

fn new_sampler(device: &wgpu::Device, options: TextureOptions) -> Sampler {
    let [address_mode_u, address_mode_v] = options.wrap.map(|wrap| match wrap {
        Wrap::Repeat => AddressMode::Repeat,
        Wrap::Mirror => AddressMode::MirrorRepeat,
        Wrap::Clamp => AddressMode::ClampToEdge,
    });
    let (mag_filter, anisotropy_clamp) = match options.pixelated {
        true => (wgpu::FilterMode::Nearest, 1),
        false => (wgpu::FilterMode::Linear, bindings::anisotropy(device)),
    };
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_v,
        mag_filter,
        anisotropy_clamp,
        ..bindings::smooth(address_mode_u)
    })
}
