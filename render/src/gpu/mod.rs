//! The device, and the things that it draws to.

mod offscreen;
mod window;

use glam::UVec2;

pub use offscreen::{Offscreen, Screenshot};
pub use window::{WindowFrame, WindowSurface};

/// A graphics device. Clones share it, and others may draw with it too.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gpu {
    /// The card, or the software that stands in for one.
    pub adapter: wgpu::Adapter,
    /// Makes resources.
    pub device: wgpu::Device,
    /// Runs commands.
    pub queue: wgpu::Queue,
}

/// Why nothing can be drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// No driver answered.
    #[error(
        "no graphics adapter was found: install a Vulkan, Metal or Direct3D 12 driver, or on Linux \
         without a GPU, Mesa's software Vulkan (mesa-vulkan-drivers)"
    )]
    NoAdapter(#[source] wgpu::RequestAdapterError),
    /// The adapter refused.
    #[error("the graphics adapter could not be opened")]
    Device(#[from] wgpu::RequestDeviceError),
    /// The window cannot be drawn to, or can be no longer.
    #[error("the window cannot be drawn to: {0}")]
    Window(String),
    /// A side is zero, or longer than the adapter allows.
    #[error("the graphics adapter cannot draw a picture of {0} pixels")]
    Size(UVec2),
    /// The format is not one of four 8-bit channels.
    #[error("a picture in the format {0:?} cannot be read back")]
    Format(wgpu::TextureFormat),
    /// The picture did not come back from the device, or could not be encoded.
    #[error("the screenshot failed: {0}")]
    Screenshot(String),
}

/// A texture to draw a frame to. Colours arrive in sRGB, whether or not its format says so.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Target<'a> {
    /// A view of the whole texture, in the texture's own format.
    pub view: &'a wgpu::TextureView,
    /// The display's pixels to a logical one, for
    /// [`pixel_ratio_cap`](crate::GraphicsSettings::pixel_ratio_cap).
    pub pixel_ratio: f32,
}

impl Gpu {
    /// Opens the fastest adapter, to draw offscreen. wgpu's variables, such as `WGPU_BACKEND`,
    /// are honoured.
    ///
    /// # Errors
    /// If there is no adapter, or it cannot be opened.
    pub fn headless() -> Result<Self, GpuError> {
        Self::open(&instance(), None)
    }

    pub(crate) fn open(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<Self, GpuError> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter =
            pollster::block_on(instance.request_adapter(&options)).map_err(GpuError::NoAdapter)?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
                label: Some("demesne"),
                required_features: adapter.features()
                    & (wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::RG11B10UFLOAT_RENDERABLE),
                required_limits: adapter.limits(),
                ..Default::default()
            }))?;
        Ok(Self { adapter, device, queue })
    }

    pub(crate) fn max_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }
}

impl<'a> Target<'a> {
    /// A target with a pixel ratio of 1. The texture must be a render attachment of one sample.
    pub fn new(view: &'a wgpu::TextureView) -> Self {
        Self { view, pixel_ratio: 1.0 }
    }

    /// Its width and height in pixels.
    pub fn size(&self) -> UVec2 {
        UVec2::new(self.view.texture().width(), self.view.texture().height())
    }
}

fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}
