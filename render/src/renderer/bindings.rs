//! What shaders read. Group 0 is the frame and its geometry, group 1 the lighting, which shadow
//! passes do without, group 2 belongs to each draw, and group 3 is the blocks' palette.

use glam::Mat4;
use wgpu::{BindGroup, BindGroupLayout, BindingResource, BindingType, Buffer, Device, TextureView};

use super::globals::Globals;
use super::lights::LightGrid;
use super::stats::Pass;
use super::targets::SHADOW_DEPTH;
use super::upload::{self, Upload};
use super::{VIEWS, Views, noise};
use crate::{BakedLight, Gpu, ShadowSettings};

/// The widest alignment that an adapter may ask of a dynamic offset.
const VIEW_STRIDE: usize = 256;

pub(super) struct Layouts {
    pub(super) frame: BindGroupLayout,
    pub(super) lighting: BindGroupLayout,
    pub(super) material: BindGroupLayout,
    /// The opaque pass's depth and colour: without MSAA, and with it.
    pub(super) behind: [BindGroupLayout; 2],
    pub(super) picture: BindGroupLayout,
    pub(super) palette: BindGroupLayout,
}

impl Layouts {
    pub(super) fn new(device: &Device) -> Self {
        use wgpu::{
            BufferBindingType as Kind, TextureSampleType as Sample, TextureViewDimension::*,
        };
        let buffer = |ty, has_dynamic_offset| BindingType::Buffer {
            ty,
            has_dynamic_offset,
            min_binding_size: None,
        };
        let texture = |sample_type, view_dimension, multisampled| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled,
        };
        let (uniform, view) = (buffer(Kind::Uniform, false), buffer(Kind::Uniform, true));
        let storage = buffer(Kind::Storage { read_only: true }, false);
        let image = texture(Sample::Float { filterable: true }, D2, false);
        let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let shadows = texture(Sample::Depth, D2Array, false);
        let comparer = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        Self {
            frame: layout(device, "frame", &[uniform, view, storage, storage, storage]),
            lighting: layout(
                device,
                "lighting",
                &[uniform, shadows, comparer, image, sampler, storage],
            ),
            material: layout(device, "material", [[image, sampler]; 4].as_flattened()),
            behind: [false, true].map(|multisampled| {
                layout(
                    device,
                    "behind",
                    &[texture(Sample::Depth, D2, multisampled), image, sampler],
                )
            }),
            picture: layout(device, "picture", &[image, sampler]),
            palette: layout(device, "palette", &[image, storage]),
        }
    }
}

pub(super) struct Bindings {
    globals: Buffer,
    projections: Buffer,
    lights: Buffer,
    noise: TextureView,
    /// With the storage buffers that it was made from.
    frame: Option<(BindGroup, [Buffer; 3])>,
    /// With the id of its baked light, or 0.
    lighting: Option<(BindGroup, u64)>,
    shadow_layers: Vec<TextureView>,
}

impl Bindings {
    pub(super) fn new(gpu: &Gpu, shadows: &ShadowSettings) -> Self {
        let uniform = |label, size: usize| {
            upload::buffer(&gpu.device, label, size as u64, wgpu::BufferUsages::UNIFORM)
        };
        let mut bindings = Self {
            globals: uniform("globals", size_of::<Globals>()),
            projections: uniform("projections", VIEW_STRIDE * VIEWS),
            lights: uniform("lights", size_of::<LightGrid>()),
            noise: upload::texture(gpu, &noise::texture()),
            frame: None,
            lighting: None,
            shadow_layers: Vec::new(),
        };
        bindings.fit_shadows(&gpu.device, shadows);
        bindings
    }

    /// Makes the shadow maps again if their number or size has changed.
    pub(super) fn fit_shadows(&mut self, device: &Device, shadows: &ShadowSettings) {
        // With no shadows there must still be something to bind.
        let side = if shadows.cascades == 0 { 1 } else { shadows.resolution };
        let layers = shadows.cascades.max(1);
        let size = wgpu::Extent3d { width: side, height: side, depth_or_array_layers: layers };
        if self.shadow_layers.first().is_some_and(|layer| layer.texture().size() == size) {
            return;
        }
        let maps = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("shadows"),
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: SHADOW_DEPTH,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let view = |base_array_layer| {
            maps.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer,
                array_layer_count: Some(1),
                ..Default::default()
            })
        };
        self.shadow_layers = (0..layers).map(view).collect();
        self.lighting = None;
    }

    /// Makes group 1 again if the shadow maps or the baked light have changed.
    pub(super) fn bind_lighting(
        &mut self,
        upload: &mut Upload<'_>,
        layouts: &Layouts,
        baked: Option<&BakedLight>,
    ) {
        let id = baked.map_or(0, |baked| baked.0.id);
        if self.lighting.as_ref().is_some_and(|(_, bound)| *bound == id) {
            return;
        }
        let words = baked.map(|baked| &*baked.0.words).filter(|words| !words.is_empty());
        let baked = upload.fixed("baked", wgpu::BufferUsages::STORAGE, words.unwrap_or(&[[0; 4]]));
        let device = upload.create();
        let maps = self.shadow_layers[0].texture().create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2Array),
            ..Default::default()
        });
        let comparer = wgpu::SamplerDescriptor {
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..smooth(wgpu::AddressMode::ClampToEdge)
        };
        let tiling = wgpu::SamplerDescriptor {
            anisotropy_clamp: anisotropy(device),
            ..smooth(wgpu::AddressMode::Repeat)
        };
        let group = group(
            device,
            &layouts.lighting,
            [
                self.lights.as_entire_binding(),
                BindingResource::TextureView(&maps),
                BindingResource::Sampler(&device.create_sampler(&comparer)),
                BindingResource::TextureView(&self.noise),
                BindingResource::Sampler(&device.create_sampler(&tiling)),
                baked.as_entire_binding(),
            ],
        );
        self.lighting = Some((group, id));
    }

    pub(super) fn write(
        &self,
        upload: &mut Upload<'_>,
        globals: &Globals,
        views: &Views,
        lights: &LightGrid,
    ) {
        let padded =
            views.projections.map(|projection| [projection; VIEW_STRIDE / size_of::<Mat4>()]);
        upload.write(&self.projections, 0, &padded);
        upload.write(&self.globals, 0, std::slice::from_ref(globals));
        upload.write(&self.lights, 0, std::slice::from_ref(lights));
    }

    /// Makes group 0 again if the instances, the joints or the terrain's samples have moved.
    pub(super) fn bind_storage(
        &mut self,
        upload: &mut Upload<'_>,
        layouts: &Layouts,
        storage: [&Buffer; 3],
    ) {
        if self.frame.as_ref().is_some_and(|(_, bound)| bound.each_ref() == storage) {
            return;
        }
        let size = wgpu::BufferSize::new(size_of::<Mat4>() as u64);
        let view = wgpu::BufferBinding { buffer: &self.projections, offset: 0, size };
        let uniforms = [self.globals.as_entire_binding(), BindingResource::Buffer(view)];
        let resources = uniforms.into_iter().chain(storage.map(Buffer::as_entire_binding));
        self.frame =
            Some((group(upload.create(), &layouts.frame, resources), storage.map(Buffer::clone)));
    }

    pub(super) fn bind(&self, pass: &mut Pass<'_>, view: usize) {
        let frame = self.frame.as_ref().map(|(group, _)| group);
        pass.raw.set_bind_group(0, frame, &[(view * VIEW_STRIDE) as u32]);
        if view == 0 {
            pass.raw.set_bind_group(1, self.lighting.as_ref().map(|(group, _)| group), &[]);
        }
    }

    pub(super) fn shadow_layer(&self, cascade: usize) -> &TextureView {
        &self.shadow_layers[cascade]
    }
}

/// A bind group whose bindings count from 0.
pub(super) fn group<'a>(
    device: &Device,
    layout: &BindGroupLayout,
    resources: impl IntoIterator<Item = BindingResource<'a>>,
) -> BindGroup {
    let entries =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
    let entries = &entries.collect::<Vec<_>>();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
}

pub(super) fn smooth(edges: wgpu::AddressMode) -> wgpu::SamplerDescriptor<'static> {
    wgpu::SamplerDescriptor {
        address_mode_u: edges,
        address_mode_v: edges,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    }
}

/// Mesa's software adapter takes minutes over one frame with anisotropic filtering.
pub(super) fn anisotropy(device: &Device) -> u16 {
    if device.adapter_info().device_type == wgpu::DeviceType::Cpu { 1 } else { 4 }
}

fn layout(device: &Device, label: &str, types: &[BindingType]) -> BindGroupLayout {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entry =
        |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries = &(0..).zip(types).map(entry).collect::<Vec<_>>();
    device
        .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries })
}
