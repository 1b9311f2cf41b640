//! The heights and normals of the tiles in reach, in equal slots of one buffer.

use bytemuck::{Pod, Zeroable};
use glam::IVec2;
use rustc_hash::FxHashMap;
use wgpu::{Buffer, BufferUsages};

use crate::Terrain;
use crate::renderer::upload::{self, Upload};
use crate::terrain::{Detail, Tile};

pub(super) struct Atlas {
    pub(super) buffer: Buffer,
    slot_samples: u32,
    slots: FxHashMap<IVec2, Slot>,
    /// The bases of the slots that hold no tile.
    free: Vec<u32>,
    scratch: Vec<Sample>,
}

struct Slot {
    base: u32,
    revision: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Sample {
    height: f32,
    /// Its x and z.
    normal: [i16; 2],
}

const SAMPLE_BYTES: u64 = size_of::<Sample>() as u64;

impl Atlas {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self {
            buffer: upload::buffer(
                device,
                "terrain",
                SAMPLE_BYTES,
                BufferUsages::STORAGE | BufferUsages::COPY_SRC,
            ),
            slot_samples: 0,
            slots: FxHashMap::default(),
            free: Vec::new(),
            scratch: Vec::new(),
        }
    }

    /// Uploads the tiles in reach that are new or have changed. Any beyond what the adapter can
    /// bind are left out.
    pub(super) fn hold(&mut self, upload: &mut Upload<'_>, terrain: &Terrain, detail: &Detail) {
        let slot_samples = (terrain.tile_cells + 1).pow(2);
        if slot_samples != self.slot_samples {
            self.slot_samples = slot_samples;
            self.slots.clear();
            self.free = (0..self.capacity()).map(|slot| slot * slot_samples).collect();
        }
        let gone = self.slots.extract_if(|key, _| !detail.levels.contains_key(key));
        self.free.extend(gone.map(|(_, slot)| slot.base));
        self.grow(upload, detail.levels.len());

        for &key in detail.levels.keys() {
            let tile = &terrain.tiles[&key];
            let base = match self.slots.get(&key) {
                Some(slot) if slot.revision == tile.revision => None,
                Some(slot) => Some(slot.base),
                None => self.free.pop(),
            };
            if let Some(base) = base {
                self.slots.insert(key, Slot { base, revision: tile.revision });
                self.sample(terrain, key, tile);
                upload.write(&self.buffer, u64::from(base) * SAMPLE_BYTES, &self.scratch);
            }
        }
    }

    pub(super) fn base(&self, key: IVec2) -> Option<u32> {
        self.slots.get(&key).map(|slot| slot.base)
    }

    fn capacity(&self) -> u32 {
        (self.buffer.size() / SAMPLE_BYTES) as u32 / self.slot_samples
    }

    fn grow(&mut self, upload: &mut Upload<'_>, tiles: usize) {
        let limits = upload.gpu.device.limits();
        let most = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 30);
        let needed = tiles as u64 * u64::from(self.slot_samples) * SAMPLE_BYTES;
        let size = needed.next_power_of_two().min(most / SAMPLE_BYTES * SAMPLE_BYTES);
        if size > self.buffer.size() {
            let before = self.capacity();
            let larger = upload::buffer(upload.create(), "terrain", size, self.buffer.usage());
            upload.encoder.copy_buffer_to_buffer(&self.buffer, 0, &larger, 0, self.buffer.size());
            self.buffer = larger;
            let (added, slot_samples) = (before..self.capacity(), self.slot_samples);
            self.free.extend(added.map(|slot| slot * slot_samples));
        }
    }

    /// Rows keep their full width, even in a tile that the grid's edge cuts short.
    fn sample(&mut self, terrain: &Terrain, key: IVec2, tile: &Tile) {
        self.scratch.clear();
        for row in 0..=tile.cells.y {
            self.scratch.extend((0..=terrain.tile_cells as i32).map(|column| {
                let at = IVec2::new(column.min(tile.cells.x), row);
                let normal = terrain.normal(key, tile, at) * 32767.0;
                Sample { height: tile.height(at), normal: [normal.x as i16, normal.z as i16] }
            }));
        }
    }
}
