//! Water, particles and lines: what is drawn over the opaque pass, and reads its depth.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use wgpu::BufferUsages;

use super::Views;
use super::pipelines::Pipelines;
use super::stats::Pass;
use super::upload::{Stream, Upload};
use crate::geometry::within;
use crate::scene::Sprite;
use crate::{Bounds, Scene};

pub(super) struct Effects {
    surfaces: Vec<Surface>,
    sprites: Vec<Sprite>,
    lines: u32,
    surface_stream: Stream,
    sprite_stream: Stream,
    line_stream: Stream,
}

/// The top of a body of water, about the eye.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Surface {
    /// The least x and z, and the greatest.
    corners: [f32; 4],
    color: Vec3,
    clarity: f32,
    level: f32,
    waves: f32,
}

impl Effects {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self {
            surfaces: Vec::new(),
            sprites: Vec::new(),
            lines: 0,
            surface_stream: Stream::new(device, "water", BufferUsages::VERTEX),
            sprite_stream: Stream::new(device, "particles", BufferUsages::VERTEX),
            line_stream: Stream::new(device, "lines", BufferUsages::VERTEX),
        }
    }

    pub(super) fn prepare(&mut self, upload: &mut Upload<'_>, scene: &Scene, views: &Views) {
        let frustum = &views.frustums[0];
        self.surfaces.clear();
        self.surfaces.extend(scene.waters.iter().filter_map(|water| {
            let Bounds { min, max } = water.relative_to(scene.camera.position, views.lens.far);
            frustum.touches(&Bounds { min: min.with_y(max.y), max }).then(|| Surface {
                corners: [min.x, min.z, max.x, max.z],
                color: water.color.rgb(),
                clarity: water.clarity.max(0.01),
                level: max.y,
                waves: within(water.waves, 0.0, 4.0),
            })
        }));
        // Of level surfaces along one ray, the nearest in height is the nearest.
        self.surfaces.sort_unstable_by(|a, b| b.level.abs().total_cmp(&a.level.abs()));
        self.surface_stream.fill(upload, &self.surfaces);

        self.sprites.clear();
        self.sprites.extend(scene.sprites.iter().filter(|sprite| {
            frustum.touches(&Bounds::centred(sprite.position, Vec3::splat(sprite.radius * 2.0)))
        }));
        let distance = |sprite: &Sprite| sprite.position.length_squared();
        self.sprites.sort_unstable_by(|a, b| distance(b).total_cmp(&distance(a)));
        self.sprite_stream.fill(upload, &self.sprites);

        self.lines = scene.lines.len() as u32;
        self.line_stream.fill(upload, &scene.lines);
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.has_water() && self.sprites.is_empty() && self.lines == 0
    }

    pub(super) fn has_water(&self) -> bool {
        !self.surfaces.is_empty()
    }

    pub(super) fn draw_water(&self, pass: &mut Pass<'_>, pipelines: &Pipelines) {
        draw_quads(pass, &pipelines.water, &self.surface_stream, self.surfaces.len());
    }

    pub(super) fn draw_particles_and_lines(&self, pass: &mut Pass<'_>, pipelines: &Pipelines) {
        draw_quads(pass, &pipelines.particles, &self.sprite_stream, self.sprites.len());
        if self.lines > 0 {
            pass.raw.set_pipeline(&pipelines.lines);
            pass.raw.set_vertex_buffer(0, self.line_stream.buffer.slice(..));
            pass.draw(self.lines * 2, 0..1, 0);
        }
    }
}

fn draw_quads(pass: &mut Pass<'_>, pipeline: &wgpu::RenderPipeline, stream: &Stream, count: usize) {
    if count > 0 {
        pass.raw.set_pipeline(pipeline);
        pass.raw.set_vertex_buffer(0, stream.buffer.slice(..));
        pass.draw(4, 0..count as u32, 2);
    }
}
