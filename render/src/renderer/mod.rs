//! Turns a [`Scene`] into passes: shadows, opaque, transparent, and post-processing.

mod baked;
mod bindings;
mod blocks;
pub(crate) mod cascades;
mod effects;
mod globals;
mod ground;
mod lights;
mod meshes;
mod noise;
mod passes;
mod pipelines;
mod post;
mod residents;
mod stats;
mod targets;
mod timer;
mod upload;

use std::time::Instant;

use glam::{Mat4, UVec2};
use wgpu::util::StagingBelt;

use bindings::{Bindings, Layouts};
use blocks::BlockRegions;
use cascades::Cascade;
use effects::Effects;
use globals::Globals;
use ground::Ground;
use lights::Lights;
use meshes::Meshes;
use pipelines::{Pipelines, Shaders};
use post::Post;
pub use stats::{FrameStats, PassStats};
use targets::Targets;
use timer::Timer;
use upload::Upload;

use crate::camera::Lens;
use crate::geometry::Frustum;
use crate::settings::MAX_CASCADES;
use crate::{
    Antialiasing, Bounds, Gpu, GpuError, GraphicsSettings, Offscreen, Scene, Screenshot, Target,
};

/// Draws scenes. It holds what they have put on the GPU, and makes nothing new there for a frame
/// like the last.
pub struct Renderer {
    gpu: Gpu,
    settings: GraphicsSettings,
    layouts: Layouts,
    shaders: Shaders,
    pipelines: Pipelines,
    bindings: Bindings,
    targets: Option<Targets>,
    belt: StagingBelt,
    ground: Ground,
    blocks: BlockRegions,
    meshes: Meshes,
    effects: Effects,
    lights: Lights,
    post: Post,
    timer: Option<Timer>,
}

/// The camera, and then each cascade.
const VIEWS: usize = 1 + MAX_CASCADES;

/// Where one frame is seen from.
struct Views {
    size: UVec2,
    lens: Lens,
    cascades: [Cascade; MAX_CASCADES],
    /// How many of the projections and frustums are in use.
    count: usize,
    projections: [Mat4; VIEWS],
    frustums: [Frustum; VIEWS],
    /// Holds all whose shadow the camera could see.
    casters: Frustum,
}

impl Renderer {
    /// Compiles the shaders.
    pub fn new(gpu: &Gpu, settings: GraphicsSettings) -> Self {
        let (device, settings) = (&gpu.device, settings.in_range());
        let (layouts, shaders) = (Layouts::new(device), Shaders::new(device));
        Self {
            pipelines: Pipelines::new(device, &layouts, &shaders, samples(&settings)),
            bindings: Bindings::new(gpu, &settings.shadows),
            targets: None,
            belt: StagingBelt::new(device.clone(), 1 << 20),
            ground: Ground::new(device),
            blocks: BlockRegions::default(),
            meshes: Meshes::new(device),
            effects: Effects::new(device),
            lights: Lights::default(),
            post: Post::new(device, &layouts),
            timer: Timer::new(gpu),
            gpu: gpu.clone(),
            settings,
            layouts,
            shaders,
        }
    }

    /// The settings in force, held to their ranges.
    pub fn settings(&self) -> &GraphicsSettings {
        &self.settings
    }

    /// Changes the settings from the next frame on. Turning MSAA on or off compiles pipelines.
    pub fn set_settings(&mut self, settings: GraphicsSettings) {
        let (device, settings) = (&self.gpu.device, settings.in_range());
        if samples(&settings) != samples(&self.settings) {
            self.pipelines =
                Pipelines::new(device, &self.layouts, &self.shaders, samples(&settings));
        }
        self.bindings.fit_shadows(device, &settings.shadows);
        self.settings = settings;
    }

    /// Draws the scene over the whole target and submits it, without waiting for the GPU. Passes
    /// submitted after this, such as a HUD's, draw on top.
    pub fn render(&mut self, scene: &Scene, target: Target<'_>) -> FrameStats {
        let started = Instant::now();
        let gpu = self.gpu.clone();
        let views = self.views(scene, &target);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut stats = self.prepare(scene, &views, &target, &mut encoder);
        self.encode(&mut encoder, scene, &views, &target, &mut stats);
        self.belt.finish_and_recall_on_submit(&encoder);
        gpu.queue.submit([encoder.finish()]);
        stats.encode_time = started.elapsed();
        stats
    }

    /// Draws the scene to a picture of its own, and waits for it. For one with a HUD, draw both
    /// to an [`Offscreen`].
    ///
    /// # Errors
    /// If the size is out of range, or the device is lost.
    pub fn screenshot(&mut self, scene: &Scene, size: UVec2) -> Result<Screenshot, GpuError> {
        let offscreen = Offscreen::new(&self.gpu, size)?;
        self.render(scene, offscreen.target());
        offscreen.screenshot()
    }

    fn views(&self, scene: &Scene, target: &Target<'_>) -> Views {
        let size = self.settings.drawn_size(target.size(), target.pixel_ratio);
        let lens = scene.camera.lens(target.size().x as f32 / target.size().y as f32);
        let mut shadows = self.settings.shadows;
        if scene.sky.sunlight.is_some_and(|light| light.rgb().max_element() <= 0.0) {
            shadows.cascades = 0;
        }
        let caster = scene.sky.caster(shadows.sun_step);
        let cascades = cascades::fit(&shadows, &lens, scene.camera.position, caster);
        let projections = std::array::from_fn(|view| match view {
            0 => lens.projection(),
            _ => cascades[view - 1].projection,
        });
        Views {
            size: size.min(UVec2::splat(self.gpu.max_side())),
            lens,
            cascades,
            count: 1 + shadows.cascades as usize,
            frustums: projections.each_ref().map(Frustum::of),
            casters: Frustum::of(&projections[0]).towards(caster.as_vec3()),
            projections,
        }
    }

    /// Culls, and puts all that the passes read on the GPU.
    fn prepare(
        &mut self,
        scene: &Scene,
        views: &Views,
        target: &Target<'_>,
        encoder: &mut wgpu::CommandEncoder,
    ) -> FrameStats {
        let (gpu, layouts, settings) = (&self.gpu, &self.layouts, &self.settings);
        // Finished frames hand back their staging memory and their timestamps here. A lost
        // device is reported where it is next waited on.
        _ = gpu.device.poll(wgpu::PollType::Poll);
        let gpu_time = self.timer.as_mut().and_then(Timer::begin_frame);

        let upload = &mut Upload { gpu, encoder, belt: &mut self.belt, created: 0 };
        let shape = targets::Shape { size: views.size, samples: samples(settings) };
        if self.targets.as_ref().is_none_or(|targets| targets.shape != shape) {
            self.targets = Some(Targets::new(upload, layouts, shape));
        }
        self.post.prepare(upload, settings, target);
        self.ground.prepare(upload, scene, views, settings.grass_distance);
        self.blocks.prepare(upload, layouts, scene, views, shape.samples);
        self.meshes.prepare(upload, layouts, scene, views);
        self.effects.prepare(upload, scene, views);
        let lights = self.lights.gather(scene, views);
        let globals = Globals::new(scene, views, settings);
        self.bindings.write(upload, &globals, views, self.lights.uniform());
        let storage = [self.meshes.instances(), self.meshes.joints(), self.ground.samples()];
        self.bindings.bind_lighting(upload, layouts, scene.baked.as_ref());
        self.bindings.bind_storage(upload, layouts, storage);
        FrameStats {
            size: views.size,
            lights,
            gpu_time,
            created: upload.created,
            ..Default::default()
        }
    }
}

impl Views {
    /// Whether something must be drawn for a view.
    fn need(&self, view: usize, bounds: &Bounds) -> bool {
        self.frustums[view].touches(bounds) && (view == 0 || self.casters.touches(bounds))
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Renderer").field("settings", &self.settings).finish_non_exhaustive()
    }
}

fn samples(settings: &GraphicsSettings) -> u32 {
    if settings.antialiasing == Antialiasing::Msaa { 4 } else { 1 }
}
