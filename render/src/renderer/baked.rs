//! Where a frame's baked light lies in its buffer and about the eye, as in `globals.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec3, Vec3};

use super::Views;
use crate::{BakedLight, Bounds, Scene};

const PROBES: usize = BakedLight::MAX_VISIBLE_PROBES;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Baked {
    origin: Vec3,
    grid_start: u32,
    spacing: Vec3,
    probe_count: u32,
    counts: UVec3,
    unused: u32,
    lightmap: [UVec2; 2],
    probes: [Probe; PROBES],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Probe {
    position: Vec3,
    radius: f32,
    start: u32,
    size: u32,
    levels: u32,
    intensity: f32,
}

impl Baked {
    pub(super) fn new(scene: &Scene, views: &Views) -> Self {
        let Some(BakedLight(baked)) = &scene.baked else { return Self::zeroed() };
        let eye = scene.camera.position;
        let (mut probes, mut count) = ([Probe::zeroed(); PROBES + 1], 0);
        for stored in &baked.probes {
            let (position, radius) = ((stored.position - eye).as_vec3(), stored.radius);
            if views.frustums[0].touches(&Bounds::centred(position, Vec3::splat(radius * 2.0))) {
                let (start, size, levels) = (stored.start, stored.size, stored.levels);
                probes[count] =
                    Probe { position, radius, start, size, levels, intensity: stored.intensity };
                probes[..=count].sort_unstable_by_key(|probe| probe.position.length().to_bits());
                count = (count + 1).min(PROBES);
            }
        }
        Self {
            origin: (baked.origin - eye).as_vec3(),
            grid_start: baked.lightmap.element_product(),
            spacing: baked.spacing,
            probe_count: count as u32,
            counts: baked.counts,
            unused: 0,
            lightmap: [baked.lightmap; 2],
            probes: std::array::from_fn(|index| probes[index]),
        }
    }
}
