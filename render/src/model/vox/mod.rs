//! Reads MagicaVoxel files.

mod faces;

use dot_vox::{Dict, DotVoxData, Frame, SceneNode};
use glam::{Affine3A, Mat3, Vec3};

use super::error::{Budget, at_most, broken, ensure};
use super::{Local, ModelData, ModelError, limits};
use crate::Mesh;
use faces::Mesher;

const VOXEL_METRES: f32 = 0.1;

pub(super) fn load(file: &[u8]) -> Result<ModelData, ModelError> {
    check_chunks(file)?;
    let vox = dot_vox::load_bytes(file).map_err(broken)?;
    let mut loader = Loader {
        mesher: Mesher::new(&vox),
        meshes: vec![None; vox.models.len()],
        vox: &vox,
        budget: Budget::default(),
        model: ModelData::default(),
    };
    if vox.scenes.is_empty() { loader.read_lone_model() } else { loader.read_scene() }?;
    Ok(loader.model)
}

/// The parser recurses into nested chunks without a limit, and no sound file has any.
fn check_chunks(file: &[u8]) -> Result<(), ModelError> {
    let header = |bytes: &[u8]| {
        let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
        word(4).zip(word(8)).ok_or_else(|| broken("a chunk is cut short"))
    };
    let main = file.get(8..).unwrap_or_default();
    let (content, children) = header(main)?;
    let rest = main[12..].get(content..).and_then(|rest| rest.get(..children));
    let mut rest = rest.ok_or_else(|| broken("its main chunk is cut short"))?;
    let mut chunks = 0;
    while !rest.is_empty() {
        let (content, children) = header(rest)?;
        ensure(children == 0, "its chunks are nested")?;
        // Dictionaries take many times their size in the file, and sound ones are small.
        ensure(rest.starts_with(b"XYZI") || content <= 64 << 10, "a chunk is too long")?;
        rest = rest[12..].get(content..).ok_or_else(|| broken("a chunk is cut short"))?;
        chunks += 1 + if content <= 64 << 10 { content / 1024 } else { 0 };
        at_most(chunks, limits::CHUNKS, "chunks")?;
    }
    Ok(())
}

struct Loader<'a> {
    vox: &'a DotVoxData,
    mesher: Mesher,
    meshes: Vec<Option<Mesh>>,
    budget: Budget,
    model: ModelData,
}

impl Loader<'_> {
    /// A file with no scene shows its first model, standing on the origin.
    fn read_lone_model(&mut self) -> Result<(), ModelError> {
        let mesh = self.mesh(0)?;
        let lift = (self.vox.models[0].size.z / 2) as f32 * VOXEL_METRES;
        self.model.push_node(String::new(), None, Local::at(Vec3::Y * lift), Some(mesh));
        Ok(())
    }

    fn read_scene(&mut self) -> Result<(), ModelError> {
        let vox = self.vox;
        let (mut waiting, mut visits) = (vec![(0, None)], 1);
        while let Some((index, parent)) = waiting.pop() {
            let node = vox.scenes.get(index as usize).ok_or_else(|| broken("a node is missing"))?;
            match node {
                SceneNode::Transform { attributes, frames, child, layer_id } => {
                    let layer = vox.layers.get(*layer_id as usize);
                    if is_hidden(attributes) || layer.is_some_and(|layer| layer.hidden()) {
                        continue;
                    }
                    let name = attributes.get("_name").filter(|name| name.len() <= 256);
                    let name = name.cloned().unwrap_or_default();
                    let rest = frames.first().map_or(Ok(Local::at(Vec3::ZERO)), local)?;
                    waiting.push((*child, Some(self.model.push_node(name, parent, rest, None))));
                    visits += 1;
                }
                SceneNode::Group { children, .. } => {
                    waiting.extend(children.iter().rev().map(|&child| (child, parent)));
                    visits += children.len();
                }
                // Any further models are frames of an animation.
                SceneNode::Shape { models, .. } => {
                    let mesh = models.first().map(|shape| self.mesh(shape.model_id)).transpose()?;
                    self.model.push_node(String::new(), parent, Local::at(Vec3::ZERO), mesh);
                }
            }
            // This also ends a graph that leads back into itself.
            at_most(visits, limits::NODES, "nodes")?;
        }
        Ok(())
    }

    fn mesh(&mut self, index: u32) -> Result<Mesh, ModelError> {
        let index = index as usize;
        let source = self.vox.models.get(index).ok_or_else(|| broken("a model is missing"))?;
        let mesh = match &self.meshes[index] {
            Some(mesh) => mesh.clone(),
            None => self.mesher.mesh(source, &mut self.budget)?,
        };
        self.meshes[index] = Some(mesh.clone());
        self.budget.take_piece(mesh.triangles())?;
        Ok(mesh)
    }
}

fn is_hidden(attributes: &Dict) -> bool {
    attributes.get("_hidden").is_some_and(|hidden| hidden == "1")
}

/// From MagicaVoxel's axes, where z is up, to ours.
const Y_UP: Mat3 = Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y);

fn local(frame: &Frame) -> Result<Local, ModelError> {
    let turn = match frame.attributes.get("_r") {
        Some(text) => text.parse().ok().and_then(rotation),
        None => Some(Mat3::IDENTITY),
    };
    let turn = turn.ok_or_else(|| broken("a node's rotation is not one"))?;
    let place = frame.position().map(|at| Vec3::new(at.x as f32, at.y as f32, at.z as f32));
    let place = Y_UP * place.unwrap_or_default() * VOXEL_METRES;
    Ok(Local::of(Affine3A::from_mat3_translation(Y_UP * turn * Y_UP.transpose(), place)))
}

/// Two bits name the column of each of the first two rows, and three more give the rows' signs.
/// The parser's own conversion panics on a bad byte.
fn rotation(byte: u8) -> Option<Mat3> {
    let (first, second) = (usize::from(byte & 3), usize::from(byte >> 2 & 3));
    (first < 3 && second < 3 && first != second).then(|| {
        let row = |column: usize, bit: u8| {
            Vec3::AXES[column] * if byte >> bit & 1 == 0 { 1.0 } else { -1.0 }
        };
        Mat3::from_cols(row(first, 4), row(second, 5), row(3 - first - second, 6)).transpose()
    })
}
