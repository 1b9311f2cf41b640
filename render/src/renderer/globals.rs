//! The numbers that all of a frame's shaders share, laid out as in `globals.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec4, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::Views;
use super::baked::Baked;
use super::ground::{self, Meadow};
use crate::geometry::within;
use crate::settings::MAX_CASCADES;
use crate::{GraphicsSettings, Scene, Terrain};

/// Every pattern on the ground and the water repeats in this many metres, and every movement in
/// this many seconds. So shaders need only small numbers.
const REPEAT_METRES: f64 = 2048.0;
const REPEAT_SECONDS: f64 = 3600.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Globals {
    camera: Camera,
    air: Air,
    shadows: Shadows,
    flood: Flood,
    baked: Baked,
    ground: Ground,
    blocks: Blocks,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Blocks {
    eye: UVec4,
    past: Vec4,
    lamplight: Vec4,
    gloom: Vec4,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Camera {
    right: Vec3,
    near: f32,
    up: Vec3,
    far: f32,
    forward: Vec3,
    phase: f32,
    wrapped_eye: Vec3,
    mirrors_screen: f32,
    tangents: Vec2,
    size: Vec2,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Air {
    sun: Vec3,
    night: f32,
    light: Vec3,
    clouds: f32,
    direct: Vec3,
    haze: f32,
    zenith: Vec3,
    fog_start: f32,
    horizon: Vec3,
    fog_end: f32,
    glow: Vec4,
    ambient: Vec4,
    bounced: Vec4,
    pole: Vec4,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Shadows {
    projections: [Mat4; MAX_CASCADES],
    ends: [f32; MAX_CASCADES],
    texels: [f32; MAX_CASCADES],
    count: [u32; 4],
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Flood {
    min: Vec3,
    holds_eye: f32,
    max: Vec3,
    clarity: f32,
    color: Vec4,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Ground {
    grass: Vec3,
    sand_height: f32,
    dry_grass: Vec3,
    snow_height: f32,
    soil: Vec3,
    rock_slope: f32,
    rock: Vec3,
    grass_height: f32,
    sand: Vec3,
    cell_size: f32,
    snow: Vec3,
    row_samples: u32,
    eye_in_cell: Vec2,
    plot_cells: f32,
    blades: f32,
    grass_distance: [f32; 4],
}

impl Globals {
    pub(super) fn new(scene: &Scene, views: &Views, settings: &GraphicsSettings) -> Self {
        let (lens, eye) = (&views.lens, scene.camera.position);
        let wrapped = eye.rem_euclid(glam::DVec3::splat(REPEAT_METRES)).with_y(eye.y);
        Self {
            camera: Camera {
                right: lens.right,
                near: lens.near,
                up: lens.up,
                far: lens.far,
                forward: lens.forward,
                phase: (scene.seconds / REPEAT_SECONDS).rem_euclid(1.0) as f32,
                wrapped_eye: wrapped.as_vec3(),
                mirrors_screen: settings.water_reflections.into(),
                tangents: lens.tangents,
                size: views.size.as_vec2(),
            },
            air: Air::new(scene),
            shadows: Shadows {
                projections: views.cascades.map(|cascade| cascade.projection),
                ends: views.cascades.map(|cascade| cascade.end),
                texels: views.cascades.map(|cascade| cascade.texel),
                count: [settings.shadows.cascades; 4],
            },
            flood: Flood::new(scene),
            baked: Baked::new(scene, views),
            ground: scene.terrain.as_ref().map_or_else(Ground::default, |terrain| {
                Ground::new(terrain, scene, settings.grass_distance)
            }),
            blocks: scene.blocks.as_ref().map_or_else(Blocks::default, |blocks| {
                let sixteenths = (eye * 16.0).floor();
                Blocks {
                    eye: (sixteenths.as_i64vec3() & 0xffff).as_uvec3().extend(0),
                    past: (eye - sixteenths / 16.0).as_vec3().extend(0.0),
                    lamplight: blocks.lamplight.rgba(),
                    gloom: blocks.gloom.rgb().extend(within(blocks.occlusion, 0.0, 1.0)),
                }
            }),
        }
    }
}

impl Air {
    fn new(Scene { sky, camera, .. }: &Scene) -> Self {
        let (daylight, fog) = (sky.daylight(), camera.fog_band());
        Self {
            sun: sky.sun(),
            night: daylight.night,
            light: sky.caster(0.0).as_vec3(),
            clouds: within(sky.clouds, 0.0, 1.0),
            direct: daylight.direct,
            haze: within(sky.haze, 0.0, 10.0),
            zenith: daylight.zenith,
            fog_start: fog.start,
            horizon: daylight.horizon,
            fog_end: fog.end,
            glow: daylight.glow.extend(0.0),
            ambient: daylight.ambient.extend(0.0),
            bounced: daylight.bounced.extend(0.0),
            pole: sky.pole().extend(sky.hour_angle()).as_vec4(),
        }
    }
}

impl Flood {
    /// The water that the eye is in, or else the sea.
    fn new(Scene { waters, camera, blocks, .. }: &Scene) -> Self {
        let immersion = blocks.as_ref().and_then(|it| it.immersion.as_ref());
        let around_eye = waters.iter().chain(immersion).find(|it| it.contains(camera.position));
        let Some(water) = around_eye.or(waters.iter().find(|water| water.is_sea())) else {
            return Self::default();
        };
        let bounds = water.relative_to(camera.position, camera.far() * 2.0);
        Self {
            min: bounds.min,
            holds_eye: around_eye.is_some().into(),
            max: bounds.max,
            clarity: water.clarity.max(0.01),
            color: water.color.rgba(),
        }
    }
}

impl Ground {
    fn new(terrain: &Terrain, scene: &Scene, grass_distance: f32) -> Self {
        let (look, meadow) = (&terrain.look, Meadow::of(terrain));
        Self {
            grass: look.grass.rgb(),
            sand_height: look.sand_height,
            dry_grass: look.dry_grass.rgb(),
            snow_height: look.snow_height,
            soil: look.soil.rgb(),
            rock_slope: look.rock_slope,
            rock: look.rock.rgb(),
            grass_height: look.grass_height,
            sand: look.sand.rgb(),
            cell_size: terrain.cell_size,
            snow: look.snow.rgb(),
            row_samples: terrain.tile_cells + 1,
            eye_in_cell: ground::locate(terrain, scene.camera.position.xz()).1,
            plot_cells: meadow.plot_cells,
            blades: meadow.blades as f32,
            grass_distance: [grass_distance; 4],
        }
    }
}
