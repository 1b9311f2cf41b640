//! Culls and draws a scene's meshes. Every instance is uploaded once, and each view lists the
//! ones that it sees.

use std::ops::Range;

use wgpu::{Buffer, BufferUsages};

use super::bindings::Layouts;
use super::pipelines::Pipelines;
use super::residents::Residents;
use super::stats::Pass;
use super::upload::{Stream, Upload};
use super::{VIEWS, Views};
use crate::scene::{Batch, Blending};
use crate::{Bounds, Scene, ShadowCasting};

pub(super) struct Meshes {
    residents: Residents,
    instances: Stream,
    joints: Stream,
    visible: Stream,
    /// The instances of all draws, end to end.
    listed: Vec<u32>,
    solid: [Vec<Draw>; VIEWS],
    blended: Vec<Draw>,
    /// The distance, batch and index of each instance that is being sorted.
    by_distance: Vec<(f32, usize, u32)>,
}

struct Draw {
    batch: usize,
    listed: Range<u32>,
}

impl Meshes {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self {
            residents: Residents::new(),
            instances: Stream::new(device, "instances", BufferUsages::STORAGE),
            joints: Stream::new(device, "joints", BufferUsages::STORAGE),
            visible: Stream::new(device, "visible", BufferUsages::VERTEX),
            listed: Vec::new(),
            solid: Default::default(),
            blended: Vec::new(),
            by_distance: Vec::new(),
        }
    }

    pub(super) fn prepare(
        &mut self,
        upload: &mut Upload<'_>,
        layouts: &Layouts,
        scene: &Scene,
        views: &Views,
    ) {
        let batches = &scene.batches.list;
        let max_bytes = upload.gpu.device.limits().max_buffer_size;
        let drawable = batches.iter().enumerate().filter(|(_, batch)| {
            let mesh = &batch.mesh.0;
            size_of_val(&*mesh.vertices).max(size_of_val(&*mesh.indices)) as u64 <= max_bytes
        });
        let is_blended = |(_, batch): &(usize, &Batch)| batch.key.style.blending == Blending::Blend;
        self.listed.clear();
        for view in 0..views.count {
            self.list_solid(drawable.clone().filter(|batch| !is_blended(batch)), views, view);
            self.solid[view]
                .sort_unstable_by_key(|draw| (batches[draw.batch].key.style, draw.batch));
        }
        self.list_blended(drawable.filter(is_blended), views);

        self.residents.drop_orphans();
        for draw in self.solid[..views.count].iter().flatten().chain(&self.blended) {
            self.residents.admit(upload, layouts, &batches[draw.batch]);
        }
        self.instances.fill(upload, &scene.batches.instances);
        self.joints.fill(upload, &scene.joints);
        self.visible.fill(upload, &self.listed);
    }

    pub(super) fn instances(&self) -> &Buffer {
        &self.instances.buffer
    }

    pub(super) fn joints(&self) -> &Buffer {
        &self.joints.buffer
    }

    pub(super) fn has_blended(&self) -> bool {
        !self.blended.is_empty()
    }

    pub(super) fn draw_solid(
        &self,
        pass: &mut Pass<'_>,
        pipelines: &Pipelines,
        scene: &Scene,
        view: usize,
    ) {
        self.draw(pass, pipelines, scene, view, &self.solid[view]);
    }

    pub(super) fn draw_blended(&self, pass: &mut Pass<'_>, pipelines: &Pipelines, scene: &Scene) {
        self.draw(pass, pipelines, scene, 0, &self.blended);
    }

    fn list_solid<'a>(
        &mut self,
        batches: impl Iterator<Item = (usize, &'a Batch)>,
        views: &Views,
        view: usize,
    ) {
        self.solid[view].clear();
        for (index, batch) in batches {
            let first = self.listed.len() as u32;
            self.by_distance.clear();
            self.by_distance.extend(
                seen(batch, views, view).map(|(at, bounds)| {
                    (if view == 0 { bounds.distance() } else { 0.0 }, index, *at)
                }),
            );
            // Near instances first, so that those behind them are not shaded. Shadows shade nothing.
            self.by_distance.sort_unstable_by_key(|member| member.0.to_bits());
            self.listed.extend(self.by_distance.iter().map(|member| member.2));
            let listed = first..self.listed.len() as u32;
            if !listed.is_empty() {
                self.solid[view].push(Draw { batch: index, listed });
            }
        }
    }

    /// From far to near. Neighbours in that order are one draw if they are of one batch.
    fn list_blended<'a>(
        &mut self,
        batches: impl Iterator<Item = (usize, &'a Batch)>,
        views: &Views,
    ) {
        self.by_distance.clear();
        for (index, batch) in batches {
            let members = seen(batch, views, 0);
            self.by_distance
                .extend(members.map(|(at, bounds)| (bounds.centre().length(), index, *at)));
        }
        self.by_distance.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.2.cmp(&b.2)));
        self.blended.clear();
        for run in self.by_distance.chunk_by(|a, b| a.1 == b.1) {
            let first = self.listed.len() as u32;
            self.listed.extend(run.iter().map(|member| member.2));
            self.blended.push(Draw { batch: run[0].1, listed: first..self.listed.len() as u32 });
        }
    }

    fn draw(
        &self,
        pass: &mut Pass<'_>,
        pipelines: &Pipelines,
        scene: &Scene,
        view: usize,
        draws: &[Draw],
    ) {
        pass.raw.set_vertex_buffer(1, self.visible.buffer.slice(..));
        for draw in draws {
            let batch = &scene.batches.list[draw.batch];
            let (geometry, material) = self.residents.of(batch);
            let mut style = batch.key.style;
            style.double_sided |= view > 0 && batch.key.shadow == ShadowCasting::DoubleSided;
            // wgpu skips a pipeline or a group that is already set.
            pass.raw.set_pipeline(pipelines.mesh(style, view));
            pass.raw.set_bind_group(2, material, &[]);
            pass.raw.set_vertex_buffer(0, geometry.vertices.slice(..));
            let is_only_shape = view > 0 && batch.key.style.blending == Blending::Opaque;
            let indices = if is_only_shape { &geometry.welded } else { &geometry.indices };
            pass.raw.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..batch.mesh.0.indices.len() as u32, draw.listed.clone());
        }
    }
}

fn seen<'a>(
    batch: &'a Batch,
    views: &'a Views,
    view: usize,
) -> impl Iterator<Item = &'a (u32, Bounds)> {
    let left_out = if view == 0 { ShadowCasting::ShadowsOnly } else { ShadowCasting::Off };
    let members = if batch.key.shadow == left_out { &[] } else { &*batch.members };
    members.iter().filter(move |(_, bounds)| views.need(view, bounds))
}
