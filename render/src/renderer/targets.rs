//! The pictures that a frame passes through on its way to the target.

use glam::UVec2;
use wgpu::{BindGroup, BindingResource, TextureFormat, TextureUsages, TextureView};

use super::bindings::{self, Layouts};
use super::upload::Upload;

/// Tone-mapped and in sRGB's gamma, which is what FXAA reads.
pub(super) const GRADED: TextureFormat = TextureFormat::Rgba8Unorm;
pub(super) const DEPTH: TextureFormat = TextureFormat::Depth32Float;
/// Its steps are under a centimetre at the default distance.
pub(super) const SHADOW_DEPTH: TextureFormat = TextureFormat::Depth16Unorm;
const BLOOM_LEVELS: usize = 5;

/// The format of the lit scene. The smaller one halves the cost of MSAA's samples.
pub(super) fn hdr(device: &wgpu::Device) -> TextureFormat {
    match device.features().contains(wgpu::Features::RG11B10UFLOAT_RENDERABLE) {
        true => TextureFormat::Rg11b10Ufloat,
        false => TextureFormat::Rgba16Float,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Shape {
    pub(super) size: UVec2,
    pub(super) samples: u32,
}

pub(super) struct Targets {
    pub(super) shape: Shape,
    pub(super) depth: TextureView,
    pub(super) multisampled: Option<TextureView>,
    pub(super) scene: Picture,
    /// The scene as the opaque pass left it.
    pub(super) behind: TextureView,
    pub(super) behind_group: BindGroup,
    /// Each half the size of the last, from half that of the scene.
    pub(super) bloom: [Picture; BLOOM_LEVELS],
    pub(super) graded: Picture,
}

/// A texture that one pass draws and a later one reads.
pub(super) struct Picture {
    pub(super) view: TextureView,
    pub(super) group: BindGroup,
}

impl Targets {
    pub(super) fn new(upload: &mut Upload<'_>, layouts: &Layouts, shape: Shape) -> Self {
        let (Shape { size, samples }, hdr) = (shape, hdr(&upload.gpu.device));
        let sampler =
            upload.create().create_sampler(&bindings::smooth(wgpu::AddressMode::ClampToEdge));
        let mut picture = |label, size: UVec2, format| {
            let view = attachment(upload, label, Shape { size, samples: 1 }, format);
            let resources =
                [BindingResource::TextureView(&view), BindingResource::Sampler(&sampler)];
            Picture { group: bindings::group(upload.create(), &layouts.picture, resources), view }
        };
        let (scene, graded) = (picture("scene", size, hdr), picture("graded", size, GRADED));
        let bloom = std::array::from_fn(|level| {
            picture("bloom", (size >> (level as u32 + 1)).max(UVec2::ONE), hdr)
        });
        let depth = attachment(upload, "depth", shape, DEPTH);
        let behind = attachment(upload, "behind", Shape { size, samples: 1 }, hdr);
        let behind_group = bindings::group(
            upload.create(),
            &layouts.behind[usize::from(samples > 1)],
            [
                BindingResource::TextureView(&depth),
                BindingResource::TextureView(&behind),
                BindingResource::Sampler(&sampler),
            ],
        );
        let multisampled = (samples > 1).then(|| attachment(upload, "multisampled", shape, hdr));
        Self { shape, depth, multisampled, scene, behind, behind_group, bloom, graded }
    }
}

fn attachment(
    upload: &mut Upload<'_>,
    label: &str,
    shape: Shape,
    format: TextureFormat,
) -> TextureView {
    let mut usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
    usage.set(
        TextureUsages::COPY_SRC | TextureUsages::COPY_DST,
        format != DEPTH && shape.samples == 1,
    );
    let texture = upload.create().create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d {
            width: shape.size.x,
            height: shape.size.y,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: shape.samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}
