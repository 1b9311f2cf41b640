//! Puts regions of blocks on the GPU, culls them and draws them.

use std::sync::{Arc, Weak};
use std::time::Instant;

use rustc_hash::FxHashMap;
use wgpu::{BindGroup, BindingResource, Buffer, BufferUsages, Device, Face, RenderPipeline};

use super::bindings::{self, Layouts};
use super::pipelines::{Depth, PRELUDE, Recipe, each, effects_header, module, wgsl};
use super::stats::Pass;
use super::upload::{self, Upload};
use super::{VIEWS, Views};
use crate::Scene;
use crate::blocks::quads::{Place, Shade};
use crate::blocks::regions::Region;
use crate::blocks::{Blocks, PaletteData, Surface};

const LIQUID: usize = Surface::Liquid as usize;
/// Cutouts go last, since a shader that discards is dearer where it is hidden.
const OPAQUE: [Surface; 3] = [Surface::Solid, Surface::Glowing, Surface::Cutout];

#[derive(Default)]
pub(super) struct BlockRegions {
    /// They are compiled when blocks are first drawn, and for so many samples.
    pipelines: Option<(BlockPipelines, u32)>,
    palette: Option<(BindGroup, Weak<PaletteData>)>,
    /// Two triangles for each face of the largest region.
    indices: Option<Buffer>,
    residents: FxHashMap<u64, Resident>,
    /// For each view, the distances and ids of what it sees, from near to far.
    seen: [Vec<(f32, u64)>; VIEWS],
}

struct Resident {
    /// Every place, and then every shade.
    vertices: Buffer,
    /// Where each surface's faces start, and where the last one's end.
    starts: [u32; Surface::COUNT + 1],
    is_wanted: bool,
}

struct BlockPipelines {
    surfaces: [RenderPipeline; Surface::COUNT],
    shadow: RenderPipeline,
    cutout_shadow: RenderPipeline,
}

impl BlockRegions {
    pub(super) fn prepare(
        &mut self,
        upload: &mut Upload<'_>,
        layouts: &Layouts,
        scene: &Scene,
        views: &Views,
        samples: u32,
    ) {
        self.seen.iter_mut().for_each(Vec::clear);
        let Some(blocks) = &scene.blocks else { return self.residents.clear() };
        if self.pipelines.as_ref().is_none_or(|it| it.1 != samples) {
            self.pipelines =
                Some((BlockPipelines::new(upload.create(), layouts, samples), samples));
        }
        self.bind_palette(upload, layouts, &blocks.palette.0);
        let mut most_faces = 0;
        for region in blocks.regions.built.values() {
            let resident = self.residents.entry(region.id).or_insert_with(|| {
                let started = Instant::now();
                let resident = Resident::new(upload, region);
                blocks.regions.observe(region.faces, started.elapsed());
                resident
            });
            resident.is_wanted = true;
            most_faces = most_faces.max(resident.starts[Surface::COUNT]);
            let bounds = region.bounds_about(scene.camera.position);
            if bounds.min.abs().max(bounds.max.abs()).max_element() > Blocks::MAX_DISTANCE + 256.0 {
                continue;
            }
            let distance = bounds.distance();
            for view in (0..views.count).filter(|&view| views.need(view, &bounds)) {
                self.seen[view]
                    .extend((distance < views.lens.far).then_some((distance, region.id)));
            }
        }
        self.residents.retain(|_, it| std::mem::take(&mut it.is_wanted));
        self.seen[0].sort_unstable_by_key(|it| (it.0.to_bits(), it.1));
        if self.indices.as_ref().is_none_or(|it| it.size() < u64::from(most_faces) * 24) {
            let faces = 0..most_faces.next_power_of_two().max(1 << 15);
            let indices = Vec::from_iter(faces.map(|it| [0, 1, 2, 0, 2, 3].map(|at| it * 4 + at)));
            self.indices = Some(upload.fixed("block indices", BufferUsages::INDEX, &indices));
        }
    }

    pub(super) fn has_liquid(&self) -> bool {
        let mut seen = self.seen[0].iter().map(|it| &self.residents[&it.1]);
        seen.any(|it| it.starts[LIQUID] < it.starts[LIQUID + 1])
    }

    pub(super) fn draw_opaque(&self, pass: &mut Pass<'_>, view: usize) {
        let Some((pipelines, _)) = &self.pipelines else { return };
        for surface in OPAQUE {
            let pipeline = match surface {
                _ if view == 0 => &pipelines.surfaces[surface as usize],
                Surface::Cutout => &pipelines.cutout_shadow,
                _ => &pipelines.shadow,
            };
            self.draw(pass, pipeline, surface as usize, self.seen[view].iter(), view == 0);
        }
    }

    pub(super) fn draw_liquid(&self, pass: &mut Pass<'_>) {
        let Some((pipelines, _)) = &self.pipelines else { return };
        self.draw(pass, &pipelines.surfaces[LIQUID], LIQUID, self.seen[0].iter().rev(), true);
    }

    fn draw<'a>(
        &self,
        pass: &mut Pass<'_>,
        pipeline: &RenderPipeline,
        surface: usize,
        seen: impl Iterator<Item = &'a (f32, u64)>,
        is_shaded: bool,
    ) {
        let Some(((palette, _), indices)) = self.palette.as_ref().zip(self.indices.as_ref()) else {
            return;
        };
        let having = seen.map(|it| &self.residents[&it.1]);
        let having = having.filter(|it| it.starts[surface] < it.starts[surface + 1]);
        for (place, Resident { vertices, starts, .. }) in having.enumerate() {
            if place == 0 {
                pass.raw.set_pipeline(pipeline);
                pass.raw.set_bind_group(3, palette, &[]);
                pass.raw.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            }
            let shades = u64::from(starts[Surface::COUNT]) * size_of::<[Place; 4]>() as u64;
            pass.raw.set_vertex_buffer(0, vertices.slice(..shades));
            if is_shaded {
                pass.raw.set_vertex_buffer(1, vertices.slice(shades..));
            }
            pass.draw_indexed(starts[surface] * 6..starts[surface + 1] * 6, 0..1);
        }
    }

    fn bind_palette(
        &mut self,
        upload: &mut Upload<'_>,
        layouts: &Layouts,
        data: &Arc<PaletteData>,
    ) {
        if self.palette.as_ref().is_some_and(|it| it.1.as_ptr() == Arc::as_ptr(data)) {
            return;
        }
        let atlas = upload::texture(upload.gpu, &data.atlas);
        let finishes = if data.finishes.is_empty() { &[[0.0; 2]] } else { &*data.finishes };
        let finishes = upload.fixed("finishes", BufferUsages::STORAGE, finishes);
        let resources = [BindingResource::TextureView(&atlas), finishes.as_entire_binding()];
        let group = bindings::group(upload.create(), &layouts.palette, resources);
        self.palette = Some((group, Arc::downgrade(data)));
    }
}

impl Resident {
    fn new(upload: &mut Upload<'_>, region: &Region) -> Self {
        let bytes = |faces: usize| (faces * size_of::<[Place; 4]>()) as u64;
        let size = bytes(region.faces) + (region.faces * size_of::<[Shade; 4]>()) as u64;
        let is_too_large = size > upload.gpu.device.limits().max_buffer_size;
        let room = if is_too_large { 4 } else { size };
        let vertices = upload::buffer(upload.create(), "blocks", room, BufferUsages::VERTEX);
        let mut starts = [0; Surface::COUNT + 1];
        if let Some(size) = wgpu::BufferSize::new(size).filter(|_| !is_too_large) {
            let mut staged = upload.belt.write_buffer(upload.encoder, &vertices, 0, size);
            let mut ends = [0, bytes(region.faces) as usize];
            for surface in 0..Surface::COUNT {
                starts[surface + 1] = starts[surface];
                for chunk in &region.chunks {
                    let range = chunk.range(surface);
                    starts[surface + 1] += range.len() as u32;
                    let places: &[u8] = bytemuck::cast_slice(&chunk.places[range.clone()]);
                    let shades: &[u8] = bytemuck::cast_slice(&chunk.shades[range]);
                    for (end, part) in ends.iter_mut().zip([places, shades]) {
                        staged.slice(*end..*end + part.len()).copy_from_slice(part);
                        *end += part.len();
                    }
                }
            }
        }
        Self { vertices, starts, is_wanted: true }
    }
}

impl BlockPipelines {
    fn new(device: &Device, layouts: &Layouts, samples: u32) -> Self {
        const BUFFERS: &[Option<wgpu::VertexBufferLayout<'_>>] = &[
            each::<Place>(wgpu::VertexStepMode::Vertex, &wgpu::vertex_attr_array![0 => Uint16x4]),
            each::<Shade>(wgpu::VertexStepMode::Vertex, &wgpu::vertex_attr_array![1 => Uint32]),
        ];
        let sources = [&effects_header(samples), PRELUDE, wgsl!("behind", "water", "blocks")];
        let module = module(device, "blocks", &sources);
        let (frame, lighting) = (Some(&layouts.frame), Some(&layouts.lighting));
        let (behind, palette) = (&layouts.behind[usize::from(samples > 1)], Some(&layouts.palette));
        let solid = Recipe {
            groups: &[frame, lighting, None, palette],
            buffers: BUFFERS,
            culls: Some(Face::Back),
            depth: Depth::Written,
            samples,
            ..Recipe::new(&module, "block_vertex", "solid_fragment")
        };
        let liquid = Recipe {
            fragment: Some("liquid_fragment"),
            groups: &[frame, lighting, Some(behind), palette],
            culls: None,
            depth: Depth::Tested,
            blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            ..solid
        };
        let shadow = Recipe {
            vertex: "block_shadow_vertex",
            fragment: None,
            groups: &[frame, None, None, palette],
            buffers: &BUFFERS[..1],
            depth: Depth::Shadow,
            samples: 1,
            ..solid
        };
        let (vertex, fragment) = ("leaf_shadow_vertex", Some("leaf_shadow_fragment"));
        Self {
            surfaces: [
                solid,
                Recipe { fragment: Some("leaf_fragment"), culls: None, ..solid },
                liquid,
                Recipe { fragment: Some("glowing_fragment"), ..solid },
            ]
            .map(|it| it.build(device)),
            shadow: shadow.build(device),
            cutout_shadow: Recipe { vertex, fragment, culls: None, ..shadow }.build(device),
        }
    }
}
