//! Moves bytes to the GPU through staging memory that is used again.

use bytemuck::Pod;
use wgpu::util::{DeviceExt, StagingBelt};
use wgpu::{Buffer, BufferUsages};

use crate::{Gpu, Texture};

/// What preparing a frame writes through.
pub(super) struct Upload<'a> {
    pub(super) gpu: &'a Gpu,
    pub(super) encoder: &'a mut wgpu::CommandEncoder,
    pub(super) belt: &'a mut StagingBelt,
    pub(super) created: u32,
}

impl<'a> Upload<'a> {
    /// The device, to make one object with.
    pub(super) fn create(&mut self) -> &'a wgpu::Device {
        self.created += 1;
        &self.gpu.device
    }

    pub(super) fn write<T: Pod>(&mut self, buffer: &Buffer, offset: u64, values: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        if let Some(size) = wgpu::BufferSize::new(bytes.len() as u64) {
            self.belt.write_buffer(self.encoder, buffer, offset, size).copy_from_slice(bytes);
        }
    }

    /// A buffer that never changes.
    pub(super) fn fixed<T: Pod>(
        &mut self,
        label: &str,
        usage: BufferUsages,
        values: &[T],
    ) -> Buffer {
        let (label, contents) = (Some(label), bytemuck::cast_slice(values));
        self.create().create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label,
            contents,
            usage,
        })
    }
}

/// A buffer that is filled each frame, and replaced when it is too small.
pub(super) struct Stream {
    pub(super) buffer: Buffer,
    label: &'static str,
}

impl Stream {
    pub(super) fn new(device: &wgpu::Device, label: &'static str, usage: BufferUsages) -> Self {
        Self { buffer: buffer(device, label, 64 << 10, usage), label }
    }

    pub(super) fn fill<T: Pod>(&mut self, upload: &mut Upload<'_>, values: &[T]) {
        let bytes = size_of_val(values) as u64;
        if bytes > self.buffer.size() {
            let size = bytes.next_power_of_two();
            self.buffer = buffer(upload.create(), self.label, size, self.buffer.usage());
        }
        upload.write(&self.buffer, 0, values);
    }
}

/// A buffer that can be written to.
pub(super) fn buffer(device: &wgpu::Device, label: &str, size: u64, usage: BufferUsages) -> Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size,
        usage: usage | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

pub(super) fn texture(gpu: &Gpu, Texture(source): &Texture) -> wgpu::TextureView {
    let (width, height) = source.size.into();
    let descriptor = wgpu::TextureDescriptor {
        label: Some("texture"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: source.levels.len() as u32,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: match source.options.is_data {
            true => wgpu::TextureFormat::Rgba8Unorm,
            false => wgpu::TextureFormat::Rgba8UnormSrgb,
        },
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let order = wgpu::util::TextureDataOrder::MipMajor;
    let texture = gpu.device.create_texture_with_data(
        &gpu.queue,
        &descriptor,
        order,
        &source.levels.concat(),
    );
    texture.create_view(&Default::default())
}
