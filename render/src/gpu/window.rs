//! Drawing to a window.

use glam::UVec2;
use wgpu::CurrentSurfaceTexture;

use super::{Gpu, GpuError, Target};

/// The part of a window that is drawn to.
#[derive(Debug)]
pub struct WindowSurface {
    gpu: Gpu,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
}

/// One picture of a window, to draw to and then present.
#[derive(Debug)]
pub struct WindowFrame {
    texture: wgpu::SurfaceTexture,
    view: wgpu::TextureView,
    queue: wgpu::Queue,
}

impl WindowSurface {
    /// Opens an adapter that can draw to `window`, such as an `Arc` of winit's. Frames wait for
    /// the display until [`set_vsync`](Self::set_vsync) says otherwise.
    ///
    /// # Errors
    /// If there is no such adapter, or it cannot be opened.
    pub fn open(window: impl Into<wgpu::SurfaceTarget<'static>>) -> Result<Self, GpuError> {
        let instance = super::instance();
        let surface = instance.create_surface(window).map_err(|error| {
            // With no driver it is the surface that fails first, and says least.
            Gpu::open(&instance, None).err().unwrap_or_else(|| GpuError::Window(error.to_string()))
        })?;
        let gpu = Gpu::open(&instance, Some(&surface))?;
        let config = surface.get_default_config(&gpu.adapter, 1, 1);
        let mut config = config.ok_or_else(|| GpuError::Window("it offers no format".into()))?;
        // Interfaces such as egui blend in gamma space, and so want a format that is not sRGB.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        config.format = plain.into_iter().find(|it| formats.contains(it)).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        Ok(Self { gpu, surface, config, is_configured: false })
    }

    /// The device that draws to it.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The format of its frames, for the pipelines of others who draw to them.
    pub fn format(&self) -> wgpu::TextureFormat {
        self.config.format
    }

    /// Sets whether frames wait for the display.
    pub fn set_vsync(&mut self, vsync: bool) {
        let mode =
            if vsync { wgpu::PresentMode::AutoVsync } else { wgpu::PresentMode::AutoNoVsync };
        self.is_configured &= self.config.present_mode == mode;
        self.config.present_mode = mode;
    }

    /// The next frame of a window that is now `size` pixels. `None` means that this frame should
    /// be skipped, as while the window is hidden or changing. Present or drop a frame before
    /// asking for another.
    ///
    /// # Errors
    /// If the surface is lost, and must be opened again.
    pub fn next_frame(&mut self, size: UVec2) -> Result<Option<WindowFrame>, GpuError> {
        let size = size.min(UVec2::splat(self.gpu.max_side()));
        if size.min_element() == 0 {
            return Ok(None);
        }
        if !self.is_configured || size != UVec2::new(self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size.into();
            self.surface.configure(&self.gpu.device, &self.config);
        }
        let current = self.surface.get_current_texture();
        self.is_configured = !matches!(
            current,
            CurrentSurfaceTexture::Suboptimal(_) | CurrentSurfaceTexture::Outdated
        );
        match current {
            CurrentSurfaceTexture::Success(texture)
            | CurrentSurfaceTexture::Suboptimal(texture) => {
                let view = texture.texture.create_view(&Default::default());
                Ok(Some(WindowFrame { texture, view, queue: self.gpu.queue.clone() }))
            }
            CurrentSurfaceTexture::Timeout
            | CurrentSurfaceTexture::Occluded
            | CurrentSurfaceTexture::Outdated => Ok(None),
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                Err(GpuError::Window("its surface was lost".into()))
            }
        }
    }
}

impl WindowFrame {
    /// The frame as a target. `pixel_ratio` is the window's scale factor.
    pub fn target(&self, pixel_ratio: f32) -> Target<'_> {
        Target { view: &self.view, pixel_ratio }
    }

    /// Shows what has been submitted.
    pub fn present(self) {
        self.queue.present(self.texture);
    }
}
