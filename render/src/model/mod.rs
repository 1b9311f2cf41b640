//! Models: trees of nodes that carry meshes, from files or from rigs.

mod cache;
mod clip;
mod error;
mod gltf;
pub mod limits;
mod pose;
mod vox;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, LazyLock};

use glam::{Affine3A, Quat, Vec3};

pub use cache::ModelCache;
use clip::Clip;
pub use error::ModelError;
pub use pose::{Motion, Playback, Pose};

use crate::rig::{Gait, Role};
use crate::{Bounds, Color, Cuboid, Material, Mesh};

/// Meshes on a tree of named nodes, with the clips or the gait that move them. Clones share it.
/// Making one needs no GPU, so any thread may do it.
#[derive(Clone)]
pub struct Model(pub(crate) Arc<ModelData>);

#[derive(Default)]
pub(crate) struct ModelData {
    /// Parents come before their children.
    pub(crate) nodes: Vec<Node>,
    pub(crate) pieces: Vec<Piece>,
    pub(crate) skins: Vec<Skin>,
    pub(crate) clips: Vec<Clip>,
    pub(crate) gait: Option<Gait>,
    /// Each node's place in the model's frame, at rest. `finish` fills it and all below.
    pub(crate) rest: Vec<Affine3A>,
    pub(crate) bounds: Bounds,
    /// Of its meshes and clips.
    pub(crate) bytes: usize,
}

pub(crate) struct Node {
    pub(crate) name: String,
    pub(crate) parent: Option<usize>,
    pub(crate) rest: Local,
    pub(crate) role: Role,
}

/// A mesh on a node.
pub(crate) struct Piece {
    pub(crate) node: usize,
    pub(crate) mesh: Mesh,
    pub(crate) material: Material,
    pub(crate) skin: Option<usize>,
}

/// Each joint's node, and the inverse of its place when the mesh was bound.
pub(crate) type Skin = Vec<(usize, Affine3A)>;

/// A node's place in its parent's frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Local {
    pub(crate) translation: Vec3,
    pub(crate) rotation: Quat,
    pub(crate) scale: Vec3,
}

impl Model {
    /// Reads a glTF, GLB or MagicaVoxel file, told apart by its first bytes.
    ///
    /// `resolve` is asked for each other file that a glTF file names. It gets a relative path with
    /// `/` between its parts, none of which is `..`, and returns `None` if there is no such file.
    ///
    /// A voxel is 0.1 m wide, and MagicaVoxel's z becomes y.
    ///
    /// # Errors
    /// If the file is broken, passes one of the [`limits`], or needs a file that is missing.
    pub fn load(
        file: &[u8],
        mut resolve: impl FnMut(&str) -> Option<Vec<u8>>,
    ) -> Result<Self, ModelError> {
        error::at_most(file.len(), limits::FILE_BYTES, "bytes in a file")?;
        let data = if file.starts_with(b"VOX ") {
            vox::load(file)
        } else {
            gltf::load(file, &mut resolve)
        }?;
        error::ensure(
            data.pieces.iter().any(|piece| piece.mesh.triangles() > 0),
            "it has no triangles",
        )?;
        let model = data.finish();
        error::ensure(
            model.0.rest.iter().all(Affine3A::is_finite),
            "a node's place is not finite",
        )?;
        Ok(model)
    }

    /// What stands in for a model that is missing or broken: a magenta and black cube, 1 m a side,
    /// that stands on the origin.
    pub fn placeholder() -> Self {
        static PLACEHOLDER: LazyLock<Model> = LazyLock::new(|| {
            let centres = Bounds::centred(Vec3::Y * 0.5, Vec3::splat(0.5));
            let mesh = Mesh::boxes((0..8_usize).map(|corner| {
                let color = Color::hex([0xff00ff, 0x141414][corner.count_ones() as usize % 2]);
                Cuboid { glow: 0.3, ..Cuboid::new(centres.corner(corner), Vec3::splat(0.5), color) }
            }));
            let mut data = ModelData::default();
            data.push_node(String::new(), None, Local::at(Vec3::ZERO), Some(mesh));
            data.finish()
        });
        PLACEHOLDER.clone()
    }

    /// Whether it is the [placeholder](Self::placeholder).
    pub fn is_placeholder(&self) -> bool {
        *self == Self::placeholder()
    }

    /// A box around it at rest, in its own frame.
    pub fn bounds(&self) -> Bounds {
        self.0.bounds
    }

    /// The names of its clips.
    pub fn clips(&self) -> impl Iterator<Item = &str> {
        self.0.clips.iter().map(|clip| clip.name.as_str())
    }

    /// The names of its nodes, each of which is an [attachment point](Pose::attachment).
    pub fn nodes(&self) -> impl Iterator<Item = &str> {
        self.0.nodes.iter().map(|node| node.name.as_str()).filter(|name| !name.is_empty())
    }

    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

/// Models are equal if one is a clone of the other.
impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Model").field("bounds", &self.0.bounds).finish_non_exhaustive()
    }
}

impl ModelData {
    /// Adds a node, perhaps with a mesh in its own colours, and returns its index.
    pub(crate) fn push_node(
        &mut self,
        name: String,
        parent: Option<usize>,
        rest: Local,
        mesh: Option<Mesh>,
    ) -> usize {
        let node = self.nodes.len();
        self.nodes.push(Node { name, parent, rest, role: Role::Fixed });
        let material = Material::default();
        self.pieces.extend(mesh.map(|mesh| Piece { node, mesh, material, skin: None }));
        node
    }

    pub(crate) fn finish(mut self) -> Model {
        let mut rest = vec![Affine3A::IDENTITY; self.nodes.len()];
        self.place_nodes(self.nodes.iter().map(|node| node.rest), &mut rest);
        let bounds = self.pieces.iter().map(|piece| self.bounds_of(piece, &rest));
        self.bounds = bounds.reduce(Bounds::union).unwrap_or_default();
        (self.rest, self.bytes) = (rest, self.measure());
        Model(Arc::new(self))
    }

    fn measure(&self) -> usize {
        let meshes =
            HashMap::<_, _>::from_iter(self.pieces.iter().map(|it| (it.mesh.0.id, &it.mesh.0)));
        let meshes = meshes.values().map(|it| {
            size_of_val(&*it.vertices) + size_of_val(&*it.indices) + size_of_val(&*it.welded)
        });
        let tracks = self.clips.iter().flat_map(|clip| &clip.tracks);
        meshes.chain(tracks.map(|it| size_of_val(&*it.times) + size_of_val(&*it.values))).sum()
    }

    fn place_nodes(&self, locals: impl Iterator<Item = Local>, places: &mut [Affine3A]) {
        for (index, (node, local)) in self.nodes.iter().zip(locals).enumerate() {
            let Local { translation, rotation, scale } = local;
            let local = Affine3A::from_scale_rotation_translation(scale, rotation, translation);
            places[index] = node.parent.map_or(local, |parent| places[parent] * local);
        }
    }

    /// A box around a piece, with the nodes at `places`.
    pub(crate) fn bounds_of(&self, piece: &Piece, places: &[Affine3A]) -> Bounds {
        let bounds = piece.mesh.bounds();
        let Some(skin) = piece.skin else { return bounds.transformed(&places[piece.node]) };
        // A skinned vertex is a mean of where its joints would each put it.
        let joints = self.skins[skin].iter();
        let each = joints.map(|&(node, unbind)| bounds.transformed(&(places[node] * unbind)));
        each.reduce(Bounds::union).unwrap_or(bounds)
    }
}

impl Local {
    pub(crate) fn at(translation: Vec3) -> Self {
        Self { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    fn of(affine: Affine3A) -> Self {
        let (scale, rotation, translation) = affine.to_scale_rotation_translation();
        // A node flattened to nothing has no rotation to find.
        let rotation = if rotation.is_finite() { rotation } else { Quat::IDENTITY };
        Self { translation, rotation, scale }
    }

    fn lerp(self, to: Self, share: f32) -> Self {
        Self {
            translation: self.translation.lerp(to.translation, share),
            rotation: self.rotation.slerp(to.rotation, share),
            scale: self.scale.lerp(to.scale, share),
        }
    }
}
