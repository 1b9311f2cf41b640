//! Those under `pixels` need an adapter, and `samples` needs other people's files.

mod baked;
mod blocks;
mod cascades;
mod files;
mod fuzz;
mod gltf;
mod pixels;
mod posing;
mod rigs;
mod samples;
mod scene;
mod terrain;
mod view;
mod vox;

use glam::{UVec2, Vec2, Vec3};

use crate::{Model, Pose, Terrain, Transform};

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3) {
    assert!(found.abs_diff_eq(expected, 2e-3), "{found} is not {expected}");
}

fn load(file: &[u8]) -> Model {
    Model::load(file, |_| None).unwrap()
}

/// Where a point of a node's own frame is, with the model at the origin.
fn point_on(pose: &Pose, node: &str, point: Vec3) -> Vec3 {
    let at = pose.attachment(node, &Transform::at(Vec3::ZERO)).unwrap();
    at.position.as_vec3() + at.rotation * point
}

/// Cuts a grid of 1 m cells into tiles, as a server does.
fn tiled(origin: Vec2, cells: UVec2, tile_cells: u32, height: impl Fn(UVec2) -> f32) -> Terrain {
    let mut terrain = Terrain::new(origin, 1.0, tile_cells).unwrap();
    for key in grid((cells + tile_cells - 1) / tile_cells) {
        let samples = (cells - key * tile_cells).min(UVec2::splat(tile_cells)) + 1;
        terrain
            .set_tile(key, samples, grid(samples).map(|at| height(key * tile_cells + at)))
            .unwrap();
    }
    terrain
}

fn grid(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |row| (0..size.x).map(move |column| UVec2::new(column, row)))
}

/// A seeded stream of numbers.
struct Random(u64);

impl Random {
    fn below(&mut self, end: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % end
    }

    /// From -1 to 1.
    fn signed(&mut self) -> f32 {
        self.below(2001) as f32 / 1000.0 - 1.0
    }
}
