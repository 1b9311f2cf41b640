//! What one frame shows.

mod batches;
mod wires;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, UVec3, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

pub(crate) use batches::{Batch, Batches, Blending, Instance, Rows, Style};
pub(crate) use wires::LineVertex;

use crate::blocks::Blocks;
use crate::model::ModelData;
use crate::{
    Alpha, BakedLight, Bounds, Camera, Color, Material, Mesh, Model, Particles, PointLight, Pose,
    Sky, Terrain, Transform, Water,
};

/// What to draw. The sky, the terrain, the blocks and the baked light stay from frame to frame; all
/// else is listed afresh after each [`begin`](Self::begin), in any order. Keep one scene and use it
/// again, since it then allocates nothing. It needs no GPU.
///
/// A frame holds up to [`Scene::CAPACITY`] each of meshes, joints, particles and lines, and leaves
/// out any more.
#[derive(Default)]
pub struct Scene {
    /// The sky, and so the light.
    pub sky: Sky,
    /// The ground, if it is a heightfield.
    pub terrain: Option<Terrain>,
    /// The ground, if it is of blocks.
    pub blocks: Option<Blocks>,
    /// Light that was worked out beforehand, as a level's is.
    pub baked: Option<BakedLight>,
    pub(crate) camera: Camera,
    pub(crate) seconds: f64,
    pub(crate) batches: Batches,
    pub(crate) joints: Vec<Rows>,
    pub(crate) waters: Vec<Water>,
    pub(crate) lights: Vec<PointLight>,
    pub(crate) sprites: Vec<Sprite>,
    pub(crate) lines: Vec<[LineVertex; 2]>,
    /// By their size in millimetres.
    outlines: FxHashMap<UVec3, Mesh>,
}

/// A particle as it is drawn.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Sprite {
    pub(crate) position: Vec3,
    pub(crate) radius: f32,
    color: Vec4,
    glows: [f32; 4],
}

impl Scene {
    /// The most of each kind of thing in a frame.
    pub const CAPACITY: usize = 1 << 20;
    const MAX_OUTLINES: usize = 64;

    /// Starts a frame seen through `camera`. `seconds` is any steady clock, and moves the water,
    /// the clouds and the grass.
    pub fn begin(&mut self, camera: Camera, seconds: f64) {
        (self.camera, self.seconds) = (camera, seconds);
        self.batches.clear();
        self.joints.clear();
        self.waters.clear();
        self.lights.clear();
        self.sprites.clear();
        self.lines.clear();
    }

    /// The camera of this frame.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// Draws a mesh.
    pub fn draw_mesh(&mut self, mesh: &Mesh, material: &Material, at: &Transform) {
        let place = at.relative_to(self.camera.position);
        let instance = Instance::new(&place, material, Color::WHITE, None);
        let bounds = mesh.bounds().transformed(&place);
        self.batches.push(mesh, material, instance.among_blocks(self.block_light(bounds)), bounds);
    }

    /// Draws a model at rest, with its colours multiplied by `tint`.
    pub fn draw_model(&mut self, model: &Model, at: &Transform, tint: Color) {
        self.draw_pieces(&model.0, &model.0.rest, at, tint);
    }

    /// Draws a model as it is posed, with its colours multiplied by `tint`.
    pub fn draw_pose(&mut self, pose: &Pose, at: &Transform, tint: Color) {
        self.draw_pieces(&pose.model().0, &pose.places, at, tint);
    }

    /// Draws bars 2 cm thick along the edges of a box in the frame of `at`, to show that it is
    /// selected. The mesh for each size is kept.
    pub fn draw_outline(&mut self, bounds: Bounds, at: &Transform, color: Color) {
        let size = (bounds.size() * at.scale.abs() * 1000.0).round().as_uvec3();
        if self.outlines.len() >= Self::MAX_OUTLINES && !self.outlines.contains_key(&size) {
            self.outlines.clear();
        }
        let outline = self.outlines.entry(size);
        let mesh = outline.or_insert_with(|| Mesh::outline(size.as_vec3() / 1000.0)).clone();
        let centre = at.position + (at.rotation * (bounds.centre() * at.scale)).as_dvec3();
        let alpha = if color.a < 1.0 { Alpha::Blend } else { Alpha::Opaque };
        let material = Material { alpha, ..Material::unlit(color) };
        self.draw_mesh(&mesh, &material, &Transform::at(centre).with_rotation(at.rotation));
    }

    /// Draws a body of water. If the eye is in it, all is seen through it.
    pub fn draw_water(&mut self, water: Water) {
        self.waters.push(water);
    }

    /// Lights what is near a point.
    pub fn draw_light(&mut self, light: PointLight) {
        self.lights.push(light);
    }

    /// Draws particles. All those of a frame are one draw.
    pub fn draw_particles(&mut self, particles: &Particles) {
        let sprites = particles.live.iter().map(|particle| {
            let (age, [born, dead]) = (particle.age, particle.emitter.size);
            let [first, last] = particle.emitter.color.map(Color::rgba);
            Sprite {
                position: (particle.position - self.camera.position).as_vec3(),
                radius: (born + (dead - born) * age) / 2.0,
                color: first.lerp(last, age),
                glows: [f32::from(particle.emitter.glows); 4],
            }
        });
        let room = Self::CAPACITY - self.sprites.len();
        self.sprites.extend(sprites.take(room));
    }

    fn draw_pieces(&mut self, model: &ModelData, places: &[Affine3A], at: &Transform, tint: Color) {
        let body = at.relative_to(self.camera.position);
        let light = self.block_light(model.bounds.transformed(&body));
        // Pieces that share a skin lie together, and share its joints.
        let mut written = None;
        for piece in &model.pieces {
            let (instance, bounds) = if let Some(skin) = piece.skin {
                if written.is_none_or(|(last, _)| last != skin) {
                    let joints = &model.skins[skin];
                    if self.joints.len() + joints.len() > Self::CAPACITY {
                        continue;
                    }
                    written = Some((skin, self.joints.len() as u32));
                    let rows =
                        joints.iter().map(|&(node, unbind)| Rows::of(&(places[node] * unbind)));
                    self.joints.extend(rows);
                }
                let first_joint = written.map(|(_, first)| first);
                let instance = Instance::new(&body, &piece.material, tint, first_joint);
                (instance, model.bounds_of(piece, places).transformed(&body))
            } else {
                let place = body * places[piece.node];
                let instance = Instance::new(&place, &piece.material, tint, None);
                (instance, piece.mesh.bounds().transformed(&place))
            };
            self.batches.push(&piece.mesh, &piece.material, instance.among_blocks(light), bounds);
        }
    }

    /// At the middle of a box about the eye.
    fn block_light(&self, bounds: Bounds) -> Option<Vec2> {
        Some(self.blocks.as_ref()?.light_at(self.camera.position + bounds.centre().as_dvec3()))
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Scene").field("camera", &self.camera).finish_non_exhaustive()
    }
}
