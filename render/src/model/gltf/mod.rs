//! Reads glTF 2 and GLB.
//!
//! Only the `gltf` crate's JSON types are used. Its validator and its readers index by numbers
//! from the file, and panic on bad ones.

mod accessor;
mod animation;
mod files;
mod material;
mod mesh;

use std::borrow::Cow;

use glam::{Affine3A, Mat4, Vec3, Vec4};
use gltf::json::validation::Checked;
use gltf::json::{self, Index, Root};
use rustc_hash::FxHashMap;

use super::error::{Budget, at_most, broken, ensure};
use super::{Local, ModelData, ModelError, Piece, Skin, clip, limits};
use crate::{Texture, TextureOptions};

type Result<T> = std::result::Result<T, ModelError>;
type Resolver<'a> = dyn FnMut(&str) -> Option<Vec<u8>> + 'a;

pub(super) fn load(file: &[u8], resolve: &mut Resolver<'_>) -> Result<ModelData> {
    let (text, binary) = files::split(file)?;
    let items = text.iter().filter(|byte| matches!(byte, b'{' | b'[' | b',')).count();
    at_most(items, limits::JSON_ITEMS, "items of JSON")?;
    let root = Root::from_slice(text).map_err(broken)?;
    if let Some(name) = root.extensions_required.iter().find(|name| !can_do_without(name)) {
        return Err(ModelError::Unsupported(name.clone()));
    }
    let mut loader = Loader {
        root: &root,
        resolve,
        budget: Budget::default(),
        buffers: Vec::new(),
        textures: FxHashMap::default(),
        nodes: FxHashMap::default(),
        model: ModelData::default(),
    };
    loader.read_buffers(binary)?;
    let order = loader.read_nodes()?;
    loader.read_pieces(&order)?;
    loader.read_clips()?;
    Ok(loader.model)
}

/// Whether a required extension is read, or only changes the finish of a surface.
fn can_do_without(extension: &str) -> bool {
    matches!(extension, "KHR_texture_transform" | "KHR_mesh_quantization" | "KHR_lights_punctual")
        || extension.starts_with("KHR_materials_")
}

struct Loader<'a, 'r> {
    root: &'a Root,
    resolve: &'a mut Resolver<'r>,
    budget: Budget,
    buffers: Vec<Cow<'a, [u8]>>,
    textures: FxHashMap<(usize, TextureOptions), Texture>,
    /// The model's index for each of the file's nodes that is in the scene.
    nodes: FxHashMap<usize, usize>,
    model: ModelData,
}

impl<'a> Loader<'a, '_> {
    /// Returns the file's nodes in the model's order.
    fn read_nodes(&mut self) -> Result<Vec<&'a json::Node>> {
        let root = self.root;
        let scene = item(&root.scenes, root.scene.unwrap_or(Index::new(0)), "scene")?;
        let mut waiting: Vec<_> = scene.nodes.iter().rev().map(|&node| (node, None)).collect();
        let mut order = Vec::new();
        while let Some((index, parent)) = waiting.pop() {
            at_most(order.len() + 1, limits::NODES, "nodes")?;
            let node = item(&root.nodes, index, "node")?;
            let name = node.name.clone().unwrap_or_default();
            let here = self.model.push_node(name, parent, local(node), None);
            ensure(self.nodes.insert(index.value(), here).is_none(), "the nodes are not a tree")?;
            waiting.extend(node.children.iter().flatten().rev().map(|&child| (child, Some(here))));
            order.push(node);
        }
        Ok(order)
    }

    fn read_pieces(&mut self, order: &[&json::Node]) -> Result<()> {
        let root = self.root;
        let (mut meshes, mut skins) = (FxHashMap::default(), FxHashMap::default());
        for (node, source) in order.iter().enumerate() {
            let Some(mesh) = source.mesh else { continue };
            if let std::collections::hash_map::Entry::Vacant(entry) = meshes.entry(mesh.value()) {
                entry.insert(self.read_mesh(item(&root.meshes, mesh, "mesh")?)?);
            }
            if let Some(skin) = source.skin.filter(|skin| !skins.contains_key(&skin.value())) {
                skins.insert(skin.value(), self.model.skins.len());
                let skin = self.read_skin(item(&root.skins, skin, "skin")?)?;
                self.model.skins.push(skin);
            }
            let skin = source.skin.map(|skin| skins[&skin.value()]);
            for mesh::Primitive { mesh, material, joints } in &meshes[&mesh.value()] {
                self.budget.take_piece(mesh.triangles())?;
                let skin = skin.filter(|_| *joints > 0);
                let has_joints = skin.is_none_or(|skin| *joints <= self.model.skins[skin].len());
                ensure(has_joints, "a vertex names a joint that its skin lacks")?;
                let (mesh, material) = (mesh.clone(), material.clone());
                self.model.pieces.push(Piece { node, mesh, material, skin });
            }
        }
        Ok(())
    }

    fn read_skin(&mut self, skin: &json::Skin) -> Result<Skin> {
        at_most(skin.joints.len(), limits::JOINTS, "joints in a skin")?;
        self.budget.take::<(usize, Affine3A)>(skin.joints.len())?;
        let unbinds = match skin.inverse_bind_matrices {
            Some(accessor) => self.floats::<16>(accessor)?,
            None => vec![Mat4::IDENTITY.to_cols_array(); skin.joints.len()],
        };
        ensure(unbinds.len() >= skin.joints.len(), "a skin has too few matrices")?;
        let joints = skin.joints.iter().zip(&unbinds).map(|(joint, unbind)| {
            let node = self.nodes.get(&joint.value());
            let node = node.ok_or_else(|| broken("a joint is not in the scene"))?;
            Ok((*node, Affine3A::from_mat4(Mat4::from_cols_array(unbind))))
        });
        joints.collect()
    }
}

fn local(node: &json::Node) -> Local {
    match node.matrix {
        Some(matrix) => Local::of(Affine3A::from_mat4(Mat4::from_cols_array(&matrix))),
        None => Local {
            translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
            rotation: clip::rotation(node.rotation.map_or(Vec4::W, |turn| turn.0.into())),
            scale: node.scale.map_or(Vec3::ONE, Vec3::from),
        },
    }
}

fn item<'a, T>(list: &'a [T], index: Index<T>, what: &str) -> Result<&'a T> {
    list.get(index.value()).ok_or_else(|| broken(format!("there is no {what} {}", index.value())))
}

fn valid<T: Copy>(value: &Checked<T>, what: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(*value),
        Checked::Invalid => Err(broken(format!("{what} is unknown"))),
    }
}
