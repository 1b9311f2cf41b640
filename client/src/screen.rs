//! Draws the shell's scene and HUD, to a window or offscreen.

use std::fs;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail};
use demesne_render::{FrameStats, Gpu, GraphicsSettings, Offscreen, Renderer, Target};
use glam::UVec2;

use crate::hud::Painter;
use crate::shell::Shell;

pub(crate) struct Screen {
    gpu: Gpu,
    format: wgpu::TextureFormat,
    renderer: Renderer,
    painter: Painter,
    /// Of the last target.
    size: UVec2,
    pixel_ratio: f32,
    /// The first, such as running out of memory. Left to itself, wgpu would panic.
    failure: Arc<OnceLock<String>>,
}

impl Screen {
    pub(crate) fn new(gpu: &Gpu, format: wgpu::TextureFormat, shell: &mut Shell) -> Self {
        if gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu && !shell.has_own_graphics {
            tracing::info!("there is no GPU, so the graphics start at the phone preset");
            shell.seat.settings.graphics = GraphicsSettings::phone();
        }
        let settings = shell.seat.settings.graphics;
        let failure = Arc::new(OnceLock::new());
        let noted = failure.clone();
        gpu.device.on_uncaptured_error(Arc::new(move |error| _ = noted.set(error.to_string())));
        let (renderer, painter) = (Renderer::new(gpu, settings), Painter::new(gpu, format));
        let (size, pixel_ratio) = (UVec2::ONE, 1.0);
        Self { gpu: gpu.clone(), format, renderer, painter, size, pixel_ratio, failure }
    }

    pub(crate) fn adapter_name(&self) -> String {
        self.gpu.adapter.get_info().name
    }

    pub(crate) fn size(&self) -> UVec2 {
        self.size
    }

    /// Submits the frame that the shell has last made.
    pub(crate) fn draw(&mut self, shell: &mut Shell, target: Target<'_>) -> Result<FrameStats> {
        (self.size, self.pixel_ratio) = (target.size(), target.pixel_ratio);
        self.renderer.set_settings(shell.seat.settings.graphics);
        let stats = self.renderer.render(&shell.seat.scene, target);
        self.check()?;
        self.painter.paint(&self.gpu, &mut shell.overlay, target);
        self.check().map(|()| stats)
    }

    /// Draws that frame again, to a PNG file.
    pub(crate) fn save(&mut self, shell: &mut Shell, path: &Path) -> Result<()> {
        let picture = Offscreen::with_format(&self.gpu, self.size, self.format)?;
        let mut target = picture.target();
        target.pixel_ratio = self.pixel_ratio;
        self.draw(shell, target)?;
        let file = picture.screenshot()?.to_png()?;
        let written = path.parent().map_or(Ok(()), fs::create_dir_all).and(fs::write(path, file));
        written.with_context(|| format!("cannot write {}", path.display()))
    }

    fn check(&self) -> Result<()> {
        if let Some(failure) = self.failure.get() {
            bail!(
                "the graphics adapter failed: {failure}; try --preset phone, or a smaller --size"
            );
        }
        Ok(())
    }
}
