//! Sorts point lights into cells of the screen and shells of distance, so that a pixel visits only
//! those that may reach it.

use std::ops::RangeInclusive;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use super::Views;
use crate::camera::Lens;
use crate::{Bounds, PointLight, Scene};

/// Cells along each side of the screen, as in `lighting.wgsl`.
const SIDE: usize = 16;
/// Four to each doubling of the distance from 1 m. The first and last are open-ended.
const SHELLS: usize = 32;

/// A bit for each light.
type Mask = [u32; PointLight::MAX_VISIBLE / 32];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LightGrid {
    lights: [Light; PointLight::MAX_VISIBLE],
    /// Row by row from the bottom.
    cells: [Mask; SIDE * SIDE],
    shells: [Mask; SHELLS],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Light {
    position: Vec3,
    range: f32,
    color: Vec4,
}

pub(super) struct Lights {
    visible: Vec<Light>,
    grid: Box<LightGrid>,
}

impl Default for Lights {
    fn default() -> Self {
        Self { visible: Vec::new(), grid: Box::new(LightGrid::zeroed()) }
    }
}

impl Lights {
    /// Returns how many are in view.
    pub(super) fn gather(&mut self, scene: &Scene, views: &Views) -> u32 {
        let lights = scene.lights.iter().map(|light| Light {
            position: (light.position - scene.camera.position).as_vec3(),
            range: light.range,
            color: light.color.rgba(),
        });
        self.visible.clear();
        self.visible.extend(lights.filter(|light| {
            let reach = Bounds::centred(light.position, Vec3::splat(light.range * 2.0));
            light.range > 0.0
                && light.position.length().is_finite()
                && views.frustums[0].touches(&reach)
        }));
        let distance = |light: &Light| light.position.length_squared();
        self.visible.sort_unstable_by(|a, b| distance(a).total_cmp(&distance(b)));
        self.visible.truncate(PointLight::MAX_VISIBLE);

        *self.grid = LightGrid::zeroed();
        for (index, light) in self.visible.iter().enumerate() {
            self.grid.lights[index] = *light;
            let away = light.position.length();
            for shell in
                &mut self.grid.shells[shell(away - light.range)..=shell(away + light.range)]
            {
                shell[index / 32] |= 1 << (index % 32);
            }
            let [columns, rows] = cells(light, &views.lens);
            for cell in rows.flat_map(|row| columns.clone().map(move |column| row * SIDE + column))
            {
                self.grid.cells[cell][index / 32] |= 1 << (index % 32);
            }
        }
        self.visible.len() as u32
    }

    pub(super) fn uniform(&self) -> &LightGrid {
        &self.grid
    }
}

fn shell(distance: f32) -> usize {
    ((distance.max(1.0).log2() * 4.0) as usize).min(SHELLS - 1)
}

/// The columns and rows that a box around the light's reach covers.
fn cells(light: &Light, lens: &Lens) -> [RangeInclusive<usize>; 2] {
    let depth = light.position.dot(lens.forward);
    let aside = Vec2::new(light.position.dot(lens.right), light.position.dot(lens.up));
    let [near, far] = [depth - light.range, depth + light.range].map(|depth| depth.max(lens.near));
    let (low, high) =
        ((aside - light.range) / lens.tangents, (aside + light.range) / lens.tangents);
    let (low, high) = ((low / near).min(low / far), (high / near).max(high / far));
    let cell = |place: f32| (((place + 1.0) / 2.0 * SIDE as f32) as usize).min(SIDE - 1);
    [cell(low.x)..=cell(high.x), cell(low.y)..=cell(high.y)]
}
