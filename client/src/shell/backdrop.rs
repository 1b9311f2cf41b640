//! The island behind the menu.

use demesne_protocol::look::{Form, Solid};
use demesne_render::{Camera, Material, Mesh, Scene, Sky, Terrain, Transform, Water};
use glam::{DVec3, UVec2, Vec2, Vec3};

use crate::stage::{luck, mesh_of};

const TILES: u32 = 4;
const TILE_CELLS: u32 = 32;
const CELL_M: f32 = 2.0;
const CORNER: Vec2 = Vec2::splat(-128.0);

#[derive(Default)]
pub(super) struct Backdrop {
    pine: Option<Mesh>,
    /// Whether the scene's terrain is still this island.
    pub(super) is_shown: bool,
}

impl Backdrop {
    pub(super) fn draw(&mut self, scene: &mut Scene, seconds: f64) {
        if !std::mem::replace(&mut self.is_shown, true) {
            (scene.terrain, scene.blocks, scene.baked, self.pine) = (island(), None, None, pine());
        }
        let eye = DVec3::new(112.0, 7.0, 52.0 + 14.0 * (seconds / 25.0).sin());
        let mut camera = Camera::looking_at(eye, DVec3::new(0.0, 16.0, 42.0));
        camera.view_distance = 900.0;
        scene.sky = Sky::at(17.35 / 24.0);
        scene.begin(camera, seconds);
        scene.draw_water(Water::sea(0.0));
        for (pine, seed) in self.pine.iter().flat_map(|pine| (0..420).map(move |it| (pine, it))) {
            let place = Vec2::new(luck(seed, 1), luck(seed, 2)) * 170.0 - 85.0;
            let at = Transform::at(Vec3::new(place.x, height(place), place.y));
            if (2.0..19.0).contains(&at.position.y) {
                let scale = Vec3::splat(0.6 + 0.6 * luck(seed, 3));
                scene.draw_mesh(pine, &Material::default(), &at.with_scale(scale));
            }
        }
    }
}

fn height(Vec2 { x, y }: Vec2) -> f32 {
    let hill = (-(x * x + y * y) / 4200.0).exp();
    let folds = (x * 0.07).sin() * (y * 0.06 + 1.0).cos() + 0.4 * (x * 0.17 + y * 0.13).sin();
    hill * (36.0 + 7.0 * folds) + folds - 7.0
}

fn island() -> Option<Terrain> {
    let (mut terrain, side) = (Terrain::new(CORNER, CELL_M, TILE_CELLS).ok()?, TILE_CELLS + 1);
    for key in (0..TILES * TILES).map(|at| UVec2::new(at % TILES, at / TILES)) {
        let samples =
            (0..side * side).map(|at| key * TILE_CELLS + UVec2::new(at % side, at / side));
        let heights = samples.map(|sample| height(CORNER + sample.as_vec2() * CELL_M));
        terrain.set_tile(key, UVec2::splat(side), heights).ok()?;
    }
    Some(terrain)
}

fn pine() -> Option<Mesh> {
    let tier = |width, y| Solid::new(Form::Cone, [width, 4.0, width], [0.0, y, 0.0], 0x2f5a36);
    let trunk = Solid::new(Form::Cylinder, [0.5, 3.0, 0.5], [0.0, 1.0, 0.0], 0x5a4030);
    mesh_of(&[trunk, tier(4.4, 3.8), tier(3.4, 5.8), tier(2.3, 7.8)])
}
