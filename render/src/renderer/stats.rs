//! What a frame cost.

use std::ops::Range;
use std::time::Duration;

use glam::UVec2;
use serde::Serialize;

use crate::settings::MAX_CASCADES;

/// The work of one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FrameStats {
    /// The size at which the world was drawn, after the render scale and the pixel ratio cap.
    pub size: UVec2,
    /// Each cascade's pass, from the nearest.
    pub shadows: [PassStats; MAX_CASCADES],
    /// Solid meshes, terrain, grass and sky.
    pub opaque: PassStats,
    /// Water, blended meshes, particles and lines.
    pub transparent: PassStats,
    /// Bloom, tone mapping and FXAA.
    pub post: PassStats,
    /// The point lights in view.
    pub lights: u32,
    /// The buffers, textures, bind groups and pipelines that were made for it. It is 0 unless
    /// something is new or has grown.
    pub created: u32,
    /// The processor's time, from culling to submission.
    pub encode_time: Duration,
    /// The GPU's time for an earlier frame. Each frame's is reported at most once, as soon as it
    /// can be had without waiting. Always `None` on an adapter with no timestamps.
    pub gpu_time: Option<Duration>,
}

/// The work of one pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PassStats {
    /// Draw calls.
    pub draws: u32,
    /// The things that they drew.
    pub instances: u32,
    /// The triangles of those things.
    pub triangles: u64,
}

impl FrameStats {
    /// The draw calls of all passes.
    pub fn draws(&self) -> u32 {
        let others = [&self.opaque, &self.transparent, &self.post];
        self.shadows.iter().chain(others).map(|pass| pass.draws).sum()
    }
}

/// A render pass that counts its draws.
pub(super) struct Pass<'a> {
    pub(super) raw: wgpu::RenderPass<'a>,
    pub(super) stats: PassStats,
}

impl<'a> Pass<'a> {
    pub(super) fn begin(
        encoder: &'a mut wgpu::CommandEncoder,
        descriptor: &wgpu::RenderPassDescriptor<'_>,
    ) -> Self {
        Self { raw: encoder.begin_render_pass(descriptor), stats: PassStats::default() }
    }

    pub(super) fn draw(&mut self, vertices: u32, instances: Range<u32>, triangles_each: u32) {
        self.count(&instances, triangles_each);
        self.raw.draw(0..vertices, instances);
    }

    pub(super) fn draw_indexed(&mut self, indices: Range<u32>, instances: Range<u32>) {
        self.count(&instances, indices.len() as u32 / 3);
        self.raw.draw_indexed(indices, 0, instances);
    }

    fn count(&mut self, instances: &Range<u32>, triangles_each: u32) {
        self.stats.draws += 1;
        self.stats.instances += instances.len() as u32;
        self.stats.triangles += instances.len() as u64 * u64::from(triangles_each);
    }
}
