//! The shaders, and the pipelines that draw the world with them.

use wgpu::{
    BindGroupLayout, BlendState, Device, Face, PrimitiveTopology, RenderPipeline, ShaderModule,
    VertexAttribute, VertexBufferLayout, VertexStepMode, vertex_attr_array,
};

use super::bindings::Layouts;
use super::effects::Surface;
use super::ground::Patch;
use super::targets::{self, DEPTH, SHADOW_DEPTH};
use crate::mesh::PackedVertex;
use crate::scene::{LineVertex, Sprite, Style};

macro_rules! wgsl {
    ($($name:literal),+) => { concat!($(include_str!(concat!("../shaders/", $name, ".wgsl"))),+) };
}

pub(super) use wgsl;

/// What every shader of the world starts with.
pub(super) const PRELUDE: &str = wgsl!("globals", "air", "baked", "lighting");

pub(super) struct Shaders {
    solids: ShaderModule,
    ground: ShaderModule,
}

impl Shaders {
    pub(super) fn new(device: &Device) -> Self {
        Self {
            solids: module(device, "solids", &[PRELUDE, wgsl!("mesh", "sky")]),
            ground: module(device, "ground", &[PRELUDE, wgsl!("terrain", "grass")]),
        }
    }
}

pub(super) struct Pipelines {
    /// By blending, and then by whether both sides show.
    meshes: [[RenderPipeline; 2]; 3],
    /// The same, but what is blended casts none.
    mesh_shadows: [[RenderPipeline; 2]; 2],
    pub(super) terrain: RenderPipeline,
    pub(super) terrain_shadow: RenderPipeline,
    pub(super) grass: RenderPipeline,
    pub(super) sky: RenderPipeline,
    pub(super) water: RenderPipeline,
    pub(super) particles: RenderPipeline,
    pub(super) lines: RenderPipeline,
}

const MESH: &[Option<VertexBufferLayout<'_>>] = &[
    each::<PackedVertex>(
        VertexStepMode::Vertex,
        &vertex_attr_array![
            0 => Float32x3, 1 => Snorm16x4, 2 => Float32x2, 3 => Unorm16x4, 4 => Uint8x4, 5 => Unorm8x4
        ],
    ),
    each::<u32>(VertexStepMode::Instance, &vertex_attr_array![6 => Uint32]),
];
const PATCH: &[Option<VertexBufferLayout<'_>>] = &[each::<Patch>(
    VertexStepMode::Instance,
    &vertex_attr_array![0 => Sint32x2, 1 => Sint32x2, 2 => Uint32, 3 => Uint8x4, 4 => Float32x2, 5 => Uint32],
)];
const SURFACE: &[Option<VertexBufferLayout<'_>>] = &[each::<Surface>(
    VertexStepMode::Instance,
    &vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x2],
)];
const SPRITE: &[Option<VertexBufferLayout<'_>>] = &[each::<Sprite>(
    VertexStepMode::Instance,
    &vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32],
)];
const LINE: &[Option<VertexBufferLayout<'_>>] = &[each::<LineVertex>(
    VertexStepMode::Vertex,
    &vertex_attr_array![0 => Float32x3, 1 => Float32x4],
)];

impl Pipelines {
    pub(super) fn new(device: &Device, layouts: &Layouts, shaders: &Shaders, samples: u32) -> Self {
        let header = effects_header(samples);
        let effects =
            module(device, "effects", &[&header, PRELUDE, wgsl!("behind", "water", "overlays")]);

        let (frame, lighting) = (Some(&layouts.frame), Some(&layouts.lighting));
        let (material, behind) =
            (Some(&layouts.material), Some(&layouts.behind[usize::from(samples > 1)]));
        let ground = Recipe {
            groups: &[frame, lighting],
            buffers: PATCH,
            depth: Depth::Written,
            samples,
            ..Recipe::new(&shaders.ground, "terrain_vertex", "terrain_fragment")
        };
        let mesh = Recipe {
            module: &shaders.solids,
            vertex: "mesh_vertex",
            groups: &[frame, lighting, material],
            buffers: MESH,
            ..ground
        };
        let shadow = Recipe { fragment: None, depth: Depth::Shadow, samples: 1, ..ground };
        let mesh_shadow = Recipe {
            module: &shaders.solids,
            groups: &[frame, None, material],
            buffers: MESH,
            ..shadow
        };
        let sided =
            |recipe| [Some(Face::Back), None].map(|culls| Recipe { culls, ..recipe }.build(device));
        let blend = Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let effect = |vertex, fragment, buffers, topology, depth| {
            Recipe {
                groups: &[frame, lighting, behind],
                buffers,
                topology,
                depth,
                blend,
                samples,
                ..Recipe::new(&effects, vertex, fragment)
            }
            .build(device)
        };
        let strip = PrimitiveTopology::TriangleStrip;

        Self {
            meshes: [
                Recipe { fragment: Some("opaque_fragment"), ..mesh },
                Recipe { fragment: Some("cutout_fragment"), ..mesh },
                Recipe { fragment: Some("blend_fragment"), depth: Depth::Tested, blend, ..mesh },
            ]
            .map(sided),
            mesh_shadows: [
                Recipe { vertex: "opaque_shadow_vertex", ..mesh_shadow },
                Recipe {
                    vertex: "cutout_shadow_vertex",
                    fragment: Some("cutout_shadow_fragment"),
                    ..mesh_shadow
                },
            ]
            .map(sided),
            terrain: Recipe { culls: Some(Face::Back), ..ground }.build(device),
            // Light that enters a hill must leave it, so the slopes that face away cast all its shadow.
            terrain_shadow: Recipe { groups: &[frame], culls: Some(Face::Front), ..shadow }
                .build(device),
            grass: Recipe { vertex: "grass_vertex", fragment: Some("grass_fragment"), ..ground }
                .build(device),
            sky: Recipe {
                groups: &[frame, lighting],
                depth: Depth::Tested,
                samples,
                ..Recipe::new(&shaders.solids, "sky_vertex", "sky_fragment")
            }
            .build(device),
            water: effect("water_vertex", "water_fragment", SURFACE, strip, Depth::Tested),
            particles: effect("sprite_vertex", "sprite_fragment", SPRITE, strip, Depth::Tested),
            lines: effect(
                "line_vertex",
                "line_fragment",
                LINE,
                PrimitiveTopology::LineList,
                Depth::Ignored,
            ),
        }
    }

    pub(super) fn mesh(
        &self,
        Style { blending, double_sided }: Style,
        view: usize,
    ) -> &RenderPipeline {
        let by_blending: &[_] = if view == 0 { &self.meshes } else { &self.mesh_shadows };
        &by_blending[blending as usize][usize::from(double_sided)]
    }
}

/// All that differs between pipelines.
#[derive(Clone, Copy)]
pub(super) struct Recipe<'a> {
    pub(super) module: &'a ShaderModule,
    pub(super) vertex: &'a str,
    pub(super) fragment: Option<&'a str>,
    pub(super) constants: &'a [(&'a str, f64)],
    pub(super) groups: &'a [Option<&'a BindGroupLayout>],
    pub(super) buffers: &'a [Option<VertexBufferLayout<'a>>],
    pub(super) topology: PrimitiveTopology,
    pub(super) culls: Option<Face>,
    pub(super) depth: Depth,
    /// `None` is that of the lit scene. A shadow pass has no colour at all.
    pub(super) format: Option<wgpu::TextureFormat>,
    pub(super) blend: Option<BlendState>,
    pub(super) samples: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    Absent,
    Ignored,
    Tested,
    Written,
    /// Written, and pushed back by the slope.
    Shadow,
}

impl<'a> Recipe<'a> {
    /// Triangles with no buffers and no depth.
    pub(super) fn new(module: &'a ShaderModule, vertex: &'a str, fragment: &'a str) -> Self {
        Self {
            module,
            vertex,
            fragment: Some(fragment),
            constants: &[],
            groups: &[],
            buffers: &[],
            topology: PrimitiveTopology::TriangleList,
            culls: None,
            depth: Depth::Absent,
            format: None,
            blend: None,
            samples: 1,
        }
    }

    pub(super) fn build(&self, device: &Device) -> RenderPipeline {
        let Self { module, buffers, depth, .. } = *self;
        let label = self.fragment.or(Some(self.vertex));
        let layout = wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: self.groups,
            immediate_size: 0,
        };
        let options =
            wgpu::PipelineCompilationOptions { constants: self.constants, ..Default::default() };
        let format = self.format.unwrap_or(targets::hdr(device));
        let target = (depth != Depth::Shadow)
            .then(|| Some(wgpu::ColorTargetState { blend: self.blend, ..format.into() }));
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(self.vertex),
                compilation_options: options.clone(),
                buffers,
            },
            fragment: self.fragment.map(|entry_point| wgpu::FragmentState {
                module,
                entry_point: Some(entry_point),
                compilation_options: options,
                targets: target.as_slice(),
            }),
            primitive: wgpu::PrimitiveState {
                topology: self.topology,
                cull_mode: self.culls,
                ..Default::default()
            },
            depth_stencil: (depth != Depth::Absent).then(|| wgpu::DepthStencilState {
                format: if depth == Depth::Shadow { SHADOW_DEPTH } else { DEPTH },
                depth_write_enabled: Some(matches!(depth, Depth::Written | Depth::Shadow)),
                depth_compare: Some(match depth {
                    Depth::Ignored => wgpu::CompareFunction::Always,
                    _ => wgpu::CompareFunction::GreaterEqual,
                }),
                stencil: Default::default(),
                bias: wgpu::DepthBiasState {
                    constant: if depth == Depth::Shadow { -2 } else { 0 },
                    slope_scale: if depth == Depth::Shadow { -1.5 } else { 0.0 },
                    ..Default::default()
                },
            }),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

pub(super) fn module(device: &Device, label: &str, sources: &[&str]) -> ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(sources.concat().into());
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
}

/// What `behind.wgsl` needs before it.
pub(super) fn effects_header(samples: u32) -> String {
    let depth = if samples > 1 { "texture_depth_multisampled_2d" } else { "texture_depth_2d" };
    format!("alias Depth = {depth};\nconst SAMPLES = {samples};\n")
}

pub(super) const fn each<T>(
    step_mode: VertexStepMode,
    attributes: &'static [VertexAttribute],
) -> Option<VertexBufferLayout<'static>> {
    Some(VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
}
