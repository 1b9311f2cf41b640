//! Drawing to memory, and reading it back.

use std::fmt;
use std::sync::mpsc;

use glam::UVec2;
use image::ImageEncoder;
use wgpu::TextureFormat::{Bgra8Unorm, Bgra8UnormSrgb, Rgba8Unorm, Rgba8UnormSrgb};

use super::{Gpu, GpuError, Target};

/// A picture with no window.
#[derive(Debug)]
pub struct Offscreen {
    gpu: Gpu,
    view: wgpu::TextureView,
}

/// A picture in memory.
#[derive(Clone, PartialEq, Eq)]
pub struct Screenshot {
    size: UVec2,
    pixels: Vec<[u8; 4]>,
}

impl Offscreen {
    /// A picture of this many pixels.
    ///
    /// # Errors
    /// If a side is zero, or longer than the adapter allows.
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self, GpuError> {
        Self::with_format(gpu, size, Rgba8Unorm)
    }

    /// A picture in a [window's format](crate::WindowSurface::format), so that whatever draws to
    /// the window can draw to a screenshot too.
    ///
    /// # Errors
    /// As [`new`](Self::new), and if the format is not 8-bit RGBA or BGRA.
    pub fn with_format(
        gpu: &Gpu,
        size: UVec2,
        format: wgpu::TextureFormat,
    ) -> Result<Self, GpuError> {
        if size.min_element() == 0 || size.max_element() > gpu.max_side() {
            return Err(GpuError::Size(size));
        }
        if !matches!(format, Rgba8Unorm | Rgba8UnormSrgb | Bgra8Unorm | Bgra8UnormSrgb) {
            return Err(GpuError::Format(format));
        }
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("offscreen"),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        Ok(Self { gpu: gpu.clone(), view: texture.create_view(&Default::default()) })
    }

    /// The picture as a target.
    pub fn target(&self) -> Target<'_> {
        Target::new(&self.view)
    }

    /// Waits for all that has been submitted, and copies the picture to memory.
    ///
    /// # Errors
    /// If the device is lost.
    pub fn screenshot(&self) -> Result<Screenshot, GpuError> {
        let (Gpu { device, queue, .. }, texture) = (&self.gpu, self.view.texture());
        let size = self.target().size();
        let row_bytes = (size.x * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("screenshot"),
            size: u64::from(row_bytes) * u64::from(size.y),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let mut encoder = device.create_command_encoder(&Default::default());
        let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
        queue.submit([encoder.finish()]);

        let (sender, mapped) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
        device.poll(wgpu::PollType::wait_indefinitely()).map_err(failed)?;
        mapped.recv().map_err(failed)?.map_err(failed)?;
        let bytes = buffer.get_mapped_range(..).map_err(failed)?;
        let mut pixels = Vec::with_capacity(size.element_product() as usize);
        for row in bytes.chunks(row_bytes as usize) {
            pixels.extend_from_slice(&row.as_chunks::<4>().0[..size.x as usize]);
        }
        if matches!(texture.format(), Bgra8Unorm | Bgra8UnormSrgb) {
            pixels.iter_mut().for_each(|pixel| pixel.swap(0, 2));
        }
        Ok(Screenshot { size, pixels })
    }
}

impl Screenshot {
    /// Its width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Its sRGB red, green, blue and alpha, row by row from the top.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// The bytes of a PNG file of it.
    ///
    /// # Errors
    /// If the encoder fails.
    pub fn to_png(&self) -> Result<Vec<u8>, GpuError> {
        let (mut file, rgba) = (Vec::new(), image::ExtendedColorType::Rgba8);
        image::codecs::png::PngEncoder::new(&mut file)
            .write_image(self.pixels.as_flattened(), self.size.x, self.size.y, rgba)
            .map_err(failed)?;
        Ok(file)
    }
}

impl fmt::Debug for Screenshot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Screenshot").field("size", &self.size).finish_non_exhaustive()
    }
}

fn failed(error: impl fmt::Display) -> GpuError {
    GpuError::Screenshot(error.to_string())
}
