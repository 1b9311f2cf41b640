#![doc = include_str!("../README.md")]

mod baked;
pub mod blocks;
mod camera;
mod color;
mod geometry;
mod gpu;
mod id;
mod light;
mod material;
mod mesh;
mod model;
mod particles;
mod renderer;
pub mod rig;
mod scene;
mod settings;
mod sky;
mod terrain;
#[cfg(test)]
mod tests;
mod texture;
mod water;

pub use baked::{
    BakedLight, BakedLightError, LightGrid, LightPoint, Lightmap, ReflectionProbe, Rgbm,
};
pub use camera::Camera;
pub use color::Color;
pub use geometry::{Bounds, Transform};
pub use gpu::{Gpu, GpuError, Offscreen, Screenshot, Target, WindowFrame, WindowSurface};
pub use light::PointLight;
pub use material::{Alpha, Material, ShadowCasting};
pub use mesh::{Cuboid, Mesh, MeshError, Vertex};
pub use model::{Model, ModelCache, ModelError, Motion, Playback, Pose, limits};
pub use particles::{Emitter, Particles};
pub use renderer::{FrameStats, PassStats, Renderer};
pub use scene::Scene;
pub use settings::{Antialiasing, GraphicsSettings, ShadowSettings};
pub use sky::Sky;
pub use terrain::{Terrain, TerrainError, TerrainLook};
pub use texture::{Texture, TextureError, TextureOptions, Wrap};
pub use water::Water;
pub use {glam, wgpu};
