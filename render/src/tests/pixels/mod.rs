//! Tests of what is drawn. They take turns with one renderer, since compiling is most of the cost.

mod baked;
mod blocks;
mod frames;
mod ground;
mod light;
mod meshes;
mod water;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use glam::{DVec3, IVec3, UVec2, Vec3};

use crate::{
    Antialiasing, Camera, Color, FrameStats, Gpu, GraphicsSettings, Material, Mesh, Offscreen,
    Renderer, Scene, Screenshot, ShadowSettings, Sky, Transform,
};

const SIZE: UVec2 = UVec2::splat(96);
/// Every scene is set here, where a float's steps are 2 mm.
const HERE: DVec3 = DVec3::new(30_000.0, 0.0, -30_000.0);
const RED: Color = Color::linear(1.0, 0.0, 0.0);
const BLUE: Color = Color::linear(0.0, 0.0, 1.0);

/// Nothing that blurs a pixel, and small shadow maps.
const PLAIN: GraphicsSettings = GraphicsSettings {
    render_scale: 1.0,
    pixel_ratio_cap: 2.0,
    antialiasing: Antialiasing::Off,
    shadows: ShadowSettings { cascades: 2, resolution: 256, distance: 60.0, sun_step: 0.0 },
    bloom: false,
    water_reflections: false,
    grass_distance: 0.0,
};

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

struct Stage {
    renderer: MutexGuard<'static, Renderer>,
    scene: Scene,
}

struct Picture {
    shot: Screenshot,
    camera: Camera,
    stats: FrameStats,
}

fn at(x: f32, y: f32, z: f32) -> DVec3 {
    HERE + Vec3::new(x, y, z).as_dvec3()
}

impl Stage {
    /// An empty scene under a clear noon sky.
    fn new(eye: DVec3, target: DVec3) -> Self {
        static RENDERER: LazyLock<Mutex<Renderer>> =
            LazyLock::new(|| Renderer::new(&GPU, PLAIN).into());
        let mut renderer = RENDERER.lock().unwrap_or_else(PoisonError::into_inner);
        renderer.set_settings(PLAIN);
        let mut scene = Scene::default();
        scene.sky = Sky { clouds: 0.0, haze: 0.0, ..Sky::at(0.5) };
        scene.begin(Camera::looking_at(eye, target), 0.0);
        Self { renderer, scene }
    }

    fn clear(&mut self) {
        self.scene.begin(*self.scene.camera(), 0.0);
    }

    fn block(&mut self, centre: DVec3, size: [f32; 3], material: &Material) {
        static CUBE: LazyLock<Mesh> = LazyLock::new(|| Mesh::cuboid(Vec3::ONE));
        self.scene.draw_mesh(&CUBE, material, &Transform::at(centre).with_scale(size.into()));
    }

    /// A grey floor with its top at `y`.
    fn floor(&mut self, y: f32) {
        self.block(
            at(0.0, y - 0.5, 0.0),
            [200.0, 1.0, 200.0],
            &Material::new(Color::WHITE.scaled(0.3)),
        );
    }

    fn draw(&mut self) -> Picture {
        self.draw_to(&Offscreen::new(&GPU, SIZE).unwrap())
    }

    fn draw_to(&mut self, offscreen: &Offscreen) -> Picture {
        let stats = self.renderer.render(&self.scene, offscreen.target());
        Picture { shot: offscreen.screenshot().unwrap(), camera: *self.scene.camera(), stats }
    }
}

impl Picture {
    fn pixel(&self, at: UVec2) -> IVec3 {
        let [r, g, b, _] = self.shot.pixels()[(at.y * self.shot.size().x + at.x) as usize];
        IVec3::new(r.into(), g.into(), b.into())
    }

    #[track_caller]
    fn at(&self, point: DVec3) -> IVec3 {
        let size = self.shot.size().as_vec2();
        let place = self.camera.project(point, size).unwrap();
        assert!(
            place.min_element() >= 0.0 && place.cmplt(size).all(),
            "{place} is off the picture"
        );
        self.pixel(place.as_uvec2())
    }

    fn pixels(&self) -> impl Iterator<Item = IVec3> {
        super::grid(self.shot.size()).map(|at| self.pixel(at))
    }

    /// How many pixels differ from another picture's by more than `slack`.
    fn differences(&self, other: &Self, slack: i32) -> usize {
        self.pixels()
            .zip(other.pixels())
            .filter(|(a, b)| (a - b).abs().max_element() > slack)
            .count()
    }
}

fn is_red(pixel: IVec3) -> bool {
    pixel.x > pixel.y.max(pixel.z) + 80
}

/// The light behind an sRGB byte, by undoing the tone curve of `post.wgsl`.
fn light_of(byte: i32) -> f32 {
    let shown = Color::hex(byte as u32).b;
    shown / (1.0 - shown * shown).sqrt() / 1.15 + 0.012
}
