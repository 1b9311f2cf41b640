//! Draws the HUD over a frame.

use demesne_render::{Gpu, Target};
use egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};

use super::Overlay;

/// One renderer for each layer, since each has its own textures.
pub(crate) struct Painter([Renderer; 2]);

impl Painter {
    pub(crate) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        Self([(); 2].map(|()| Renderer::new(&gpu.device, format, RendererOptions::default())))
    }

    pub(crate) fn paint(&mut self, gpu: &Gpu, overlay: &mut Overlay, target: Target<'_>) {
        let Gpu { device, queue, .. } = gpu;
        let screen = ScreenDescriptor {
            size_in_pixels: target.size().into(),
            pixels_per_point: overlay.readouts.context.pixels_per_point(),
        };
        let (mut encoder, mut commands) =
            (device.create_command_encoder(&Default::default()), Vec::new());
        let mut layers = [&mut overlay.readouts, &mut overlay.panels];
        for (renderer, layer) in self.0.iter_mut().zip(&mut layers) {
            for (id, deltas) in layer.textures.set.drain() {
                deltas.iter().for_each(|delta| renderer.update_texture(device, queue, id, delta));
            }
            if std::mem::take(&mut layer.is_fresh) {
                commands.extend(renderer.update_buffers(
                    device,
                    queue,
                    &mut encoder,
                    &layer.primitives,
                    &screen,
                ));
            }
        }
        let attachment = wgpu::RenderPassColorAttachment {
            view: target.view,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
        };
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("HUD"),
            color_attachments: &[Some(attachment)],
            ..Default::default()
        };
        let mut pass = encoder.begin_render_pass(&descriptor).forget_lifetime();
        for (renderer, layer) in self.0.iter().zip(&layers) {
            renderer.render(&mut pass, &layer.primitives, &screen);
        }
        drop(pass);
        queue.submit(commands.into_iter().chain([encoder.finish()]));
        for (renderer, layer) in self.0.iter_mut().zip(layers) {
            layer.textures.free.drain().for_each(|id| renderer.free_texture(&id));
        }
    }
}
