//! Times frames on the GPU, and never waits for the answer.

use std::sync::mpsc;
use std::time::Duration;

use wgpu::{BufferUsages, RenderPassTimestampWrites};

use super::upload;
use crate::Gpu;

/// More than are ever in flight to a window. A frame that finds none free goes untimed.
const SLOTS: usize = 4;
const BYTES: u64 = 2 * size_of::<u64>() as u64;

pub(super) struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    free: Vec<wgpu::Buffer>,
    /// Where this frame's timestamps will go.
    slot: Option<wgpu::Buffer>,
    /// Slots come back through this, with whether they could be mapped.
    sender: mpsc::SyncSender<(wgpu::Buffer, bool)>,
    finished: mpsc::Receiver<(wgpu::Buffer, bool)>,
    nanoseconds_per_tick: f64,
}

impl Timer {
    pub(super) fn new(Gpu { device, queue, .. }: &Gpu) -> Option<Self> {
        let buffer = |usage| upload::buffer(device, "timestamps", BYTES, usage);
        let (sender, finished) = mpsc::sync_channel(SLOTS);
        device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("timestamps"),
                ty: wgpu::QueryType::Timestamp,
                count: 2,
            }),
            resolved: buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            free: (0..SLOTS).map(|_| buffer(BufferUsages::MAP_READ)).collect(),
            slot: None,
            sender,
            finished,
            nanoseconds_per_tick: queue.get_timestamp_period().into(),
        })
    }

    /// Takes a slot for this frame, and returns the time of the oldest frame that has finished.
    pub(super) fn begin_frame(&mut self) -> Option<Duration> {
        let time = self.finished.try_recv().ok().and_then(|(slot, is_mapped)| {
            let time = is_mapped.then(|| self.read(&slot)).flatten();
            self.free.push(slot);
            time
        });
        self.slot = self.free.pop();
        time
    }

    pub(super) fn start(&self) -> Option<RenderPassTimestampWrites<'_>> {
        self.writes(Some(0), None)
    }

    pub(super) fn end(&self) -> Option<RenderPassTimestampWrites<'_>> {
        self.writes(None, Some(1))
    }

    pub(super) fn read_back(&self, encoder: &mut wgpu::CommandEncoder) {
        let Some(slot) = &self.slot else { return };
        encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, slot, 0, BYTES);
        let (sender, returned) = (self.sender.clone(), slot.clone());
        encoder.map_buffer_on_submit(slot, wgpu::MapMode::Read, .., move |outcome| {
            // Nobody listens once the renderer has been dropped.
            _ = sender.try_send((returned, outcome.is_ok()));
        });
    }

    fn writes(
        &self,
        beginning: Option<u32>,
        end: Option<u32>,
    ) -> Option<RenderPassTimestampWrites<'_>> {
        self.slot.is_some().then_some(RenderPassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: beginning,
            end_of_pass_write_index: end,
        })
    }

    fn read(&self, slot: &wgpu::Buffer) -> Option<Duration> {
        let stamps = slot.get_mapped_range(..).map(|bytes| bytemuck::pod_read_unaligned(&bytes));
        slot.unmap();
        let [start, end]: [u64; 2] = stamps.ok()?;
        let ticks = end.checked_sub(start)?;
        Some(Duration::from_nanos((ticks as f64 * self.nanoseconds_per_tick) as u64))
    }
}
