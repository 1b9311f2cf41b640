//! The order in which a frame is drawn.

use wgpu::{CommandEncoder, LoadOp, RenderPassDescriptor, StoreOp, TextureView};

use super::stats::Pass;
use super::targets::Targets;
use super::{FrameStats, PassStats, Renderer, Timer, Views};
use crate::{Scene, Target};

impl Renderer {
    pub(super) fn encode(
        &self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        views: &Views,
        target: &Target<'_>,
        stats: &mut FrameStats,
    ) {
        let targets = self.targets.as_ref().expect("a frame is prepared before it is encoded");
        let mut start = self.timer.as_ref().and_then(Timer::start);
        for cascade in 0..views.count - 1 {
            stats.shadows[cascade] = self.shadow_pass(encoder, scene, cascade, start.take());
        }
        let has_transparent =
            !self.effects.is_empty() || self.meshes.has_blended() || self.has_water();
        stats.opaque = self.opaque_pass(encoder, scene, targets, has_transparent, start.take());
        if has_transparent {
            stats.transparent = self.transparent_pass(encoder, scene, targets);
        }
        let end = self.timer.as_ref().and_then(Timer::end);
        stats.post = self.post.draw(encoder, &self.settings, targets, target, end);
        if let Some(timer) = &self.timer {
            timer.read_back(encoder);
        }
    }

    fn has_water(&self) -> bool {
        self.effects.has_water() || self.blocks.has_liquid()
    }

    fn shadow_pass(
        &self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        cascade: usize,
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
    ) -> PassStats {
        let descriptor = RenderPassDescriptor {
            label: Some("shadow"),
            depth_stencil_attachment: depth(self.bindings.shadow_layer(cascade), true),
            timestamp_writes,
            ..Default::default()
        };
        let (mut pass, view) = (Pass::begin(encoder, &descriptor), 1 + cascade);
        self.bindings.bind(&mut pass, view);
        self.meshes.draw_solid(&mut pass, &self.pipelines, scene, view);
        self.ground.draw_tiles(&mut pass, &self.pipelines, view);
        self.blocks.draw_opaque(&mut pass, view);
        pass.stats
    }

    fn opaque_pass(
        &self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        targets: &Targets,
        has_transparent: bool,
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
    ) -> PassStats {
        // Water reads the picture so far, which it cannot do from the one that it draws to.
        let resolve = match has_transparent {
            true => self.has_water().then_some(&targets.behind),
            false => Some(&targets.scene.view),
        };
        let descriptor = RenderPassDescriptor {
            label: Some("opaque"),
            color_attachments: &[color(targets, LoadOp::Clear(wgpu::Color::BLACK), resolve)],
            depth_stencil_attachment: depth(&targets.depth, true),
            timestamp_writes,
            ..Default::default()
        };
        let mut pass = Pass::begin(encoder, &descriptor);
        self.bindings.bind(&mut pass, 0);
        // Roughly from near to far, so that little is shaded and then covered.
        self.ground.draw_grass(&mut pass, &self.pipelines);
        self.meshes.draw_solid(&mut pass, &self.pipelines, scene, 0);
        self.ground.draw_tiles(&mut pass, &self.pipelines, 0);
        self.blocks.draw_opaque(&mut pass, 0);
        pass.raw.set_pipeline(&self.pipelines.sky);
        pass.draw(3, 0..1, 1);
        pass.stats
    }

    fn transparent_pass(
        &self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        targets: &Targets,
    ) -> PassStats {
        if self.has_water() && targets.multisampled.is_none() {
            let (from, to) = (targets.scene.view.texture(), targets.behind.texture());
            encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
        }
        let descriptor = RenderPassDescriptor {
            label: Some("transparent"),
            color_attachments: &[color(targets, LoadOp::Load, Some(&targets.scene.view))],
            depth_stencil_attachment: depth(&targets.depth, false),
            ..Default::default()
        };
        let mut pass = Pass::begin(encoder, &descriptor);
        self.bindings.bind(&mut pass, 0);
        pass.raw.set_bind_group(2, &targets.behind_group, &[]);
        self.effects.draw_water(&mut pass, &self.pipelines);
        self.blocks.draw_liquid(&mut pass);
        self.meshes.draw_blended(&mut pass, &self.pipelines, scene);
        pass.raw.set_bind_group(2, &targets.behind_group, &[]);
        self.effects.draw_particles_and_lines(&mut pass, &self.pipelines);
        pass.stats
    }
}

fn color<'a>(
    targets: &'a Targets,
    load: LoadOp<wgpu::Color>,
    resolve: Option<&'a TextureView>,
) -> Option<wgpu::RenderPassColorAttachment<'a>> {
    let resolve_target = resolve.filter(|_| targets.multisampled.is_some());
    let is_finished = resolve_target == Some(&targets.scene.view);
    Some(wgpu::RenderPassColorAttachment {
        view: targets.multisampled.as_ref().unwrap_or(&targets.scene.view),
        depth_slice: None,
        resolve_target,
        ops: wgpu::Operations {
            load,
            store: if is_finished { StoreOp::Discard } else { StoreOp::Store },
        },
    })
}

/// Depth that is not written may be read as a texture in the same pass.
fn depth(
    view: &TextureView,
    is_written: bool,
) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
    let cleared = wgpu::Operations { load: LoadOp::Clear(0.0), store: StoreOp::Store };
    let depth_ops = is_written.then_some(cleared);
    Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None })
}
