//! The triangles of a glTF file's scene.
//!
//! The `gltf` crate's own readers, and its validation, panic on some damaged files. So it only
//! parses, and each index and length is checked here.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use demesne_domains::{Quat, Vec3};
use glam::Mat4;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Node, Root};

use super::ModelError::{self, Damaged};
use super::Piece;
use super::accessor::Accessors;
use crate::folder::files::{FileError, Files};
use crate::folder::{limits, text};

const GLB_HEADER_BYTES: u32 = 12;
/// Extensions that change how geometry is stored. Any other may be ignored by a collider.
const PACKINGS: [&str; 3] = ["compression", "quantization", "gpu_instancing"];

/// One piece for each node that has triangles. They count against `triangles_left`.
pub(super) fn read(
    files: &Files,
    path: &str,
    triangles_left: &mut usize,
) -> Result<Vec<Piece>, ModelError> {
    let bytes = files.read(&files.find_inside(path)?, limits::MODEL_BYTES)?;
    let (root, blob) = parse(&bytes)?;
    let is_packing = |name: &&String| PACKINGS.iter().any(|word| name.contains(word));
    if let Some(name) = root.extensions_required.iter().find(is_packing) {
        return Err(ModelError::Unsupported(name.clone()));
    }
    // No collider needs a texture, but a copy of the world does.
    let textures = root.images.iter().filter_map(|it| find(files, path, it.uri.as_ref()?).ok());
    textures
        .filter(|it| it.split('/').next() == path.split('/').next())
        .for_each(|it| files.keep(it));
    let accessors = Accessors { root: &root, buffers: buffers(&root, blob, files, path)? };

    let (mut pieces, mut triangles, mut vertices) = (Vec::new(), 0, 0);
    for (node, transform) in placed_nodes(&root)? {
        let Some(mesh) = node.mesh else { continue };
        let mut piece = Piece::default();
        for primitive in &root.get(mesh).ok_or(Damaged("a node's mesh is missing"))?.primitives {
            let (before, read) =
                (piece.triangles.len(), piece.add(primitive, transform, &accessors)?);
            (triangles, vertices) = (triangles + piece.triangles.len() - before, vertices + read);
            if triangles > limits::TRIANGLES || vertices > 8 * limits::TRIANGLES {
                return Err(ModelError::TooMany(limits::TRIANGLES, "triangles"));
            }
        }
        pieces.extend(Some(piece).filter(|piece| !piece.triangles.is_empty()));
    }
    *triangles_left = (triangles_left.checked_sub(triangles))
        .ok_or(ModelError::TooMany(limits::ALL_TRIANGLES, "triangles, with the other models"))?;
    Ok(pieces)
}

/// The document, and the binary chunk of a `.glb`.
fn parse(bytes: &[u8]) -> Result<(Root, Cow<'_, [u8]>), ModelError> {
    let format = |error: &dyn ToString| ModelError::Format(error.to_string());
    let (json, blob) = if bytes.starts_with(b"glTF") {
        let length = bytes.get(8..).and_then(|rest| rest.first_chunk().copied());
        if length.is_none_or(|length| u32::from_le_bytes(length) < GLB_HEADER_BYTES) {
            return Err(Damaged("its header gives no length"));
        }
        let glb = gltf::Glb::from_slice(bytes).map_err(|error| format(&error))?;
        (glb.json, glb.bin.unwrap_or_default())
    } else {
        (Cow::Borrowed(bytes), Cow::default())
    };
    let json = text::decode(&json).0;
    let root = Root::from_str(json.trim_end_matches('\0')).map_err(|error| format(&error))?;
    Ok((root, blob))
}

fn buffers<'a>(
    root: &Root,
    mut blob: Cow<'a, [u8]>,
    files: &'a Files,
    path: &str,
) -> Result<Vec<Cow<'a, [u8]>>, ModelError> {
    let (mut buffers, mut bytes_left) = (Vec::new(), limits::MODEL_BYTES);
    for buffer in &root.buffers {
        let bytes = match buffer.uri.as_deref() {
            None => std::mem::take(&mut blob),
            Some(uri) if uri.starts_with("data:") => {
                let packed = uri.split_once(";base64,").map_or("?", |(_, packed)| packed);
                let bytes = STANDARD_NO_PAD.decode(packed.trim_end_matches('='));
                bytes.map_err(|_| Damaged("a buffer's data URI is not base64"))?.into()
            }
            Some(uri) => {
                let bytes = find(files, path, uri).and_then(|it| files.read(&it, bytes_left));
                bytes.map_err(|error| ModelError::Buffer(uri.to_owned(), error))?
            }
        };
        bytes_left = bytes_left.saturating_sub(bytes.len() as u64);
        buffers.push(bytes);
    }
    Ok(buffers)
}

/// The true path of what the model at `path` calls `uri`.
fn find(files: &Files, path: &str, uri: &str) -> Result<String, FileError> {
    if uri.starts_with(['/', '\\']) || uri.contains(':') {
        return Err(FileError::Outside);
    }
    files.find_inside(&format!("{path}/../{}", unescape(uri)))
}

/// Undoes the `%20` of a URI.
fn unescape(uri: &str) -> String {
    let mut parts = uri.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        let byte = part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(byte.unwrap_or(b'%'));
        bytes.extend(part[if byte.is_some() { 2 } else { 0 }..].bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The nodes of the default scene, or else of the first, each with its place in it. With no scene,
/// all nodes count.
fn placed_nodes(root: &Root) -> Result<Vec<(&Node, Mat4)>, ModelError> {
    let children = |node: &Node| -> Vec<usize> {
        node.children.iter().flatten().map(|child| child.value()).collect()
    };
    let tops: Vec<usize> = match root.scenes.get(root.scene.map_or(0, |scene| scene.value())) {
        Some(scene) => scene.nodes.iter().map(|node| node.value()).collect(),
        None => {
            let inner: std::collections::BTreeSet<_> =
                root.nodes.iter().flat_map(children).collect();
            (0..root.nodes.len()).filter(|node| !inner.contains(node)).collect()
        }
    };
    let mut waiting: Vec<_> = tops.into_iter().rev().map(|top| (top, Mat4::IDENTITY)).collect();
    let (mut placed, mut is_placed) = (Vec::new(), vec![false; root.nodes.len()]);
    while let Some((index, outer)) = waiting.pop() {
        let node = root.nodes.get(index).ok_or(Damaged("a node is missing"))?;
        if std::mem::replace(&mut is_placed[index], true) {
            return Err(Damaged("a node is inside itself, or in two places"));
        }
        let transform = outer * local_transform(node);
        waiting.extend(children(node).into_iter().rev().map(|child| (child, transform)));
        placed.push((node, transform));
    }
    Ok(placed)
}

fn local_transform(node: &Node) -> Mat4 {
    node.matrix.as_ref().map(Mat4::from_cols_array).unwrap_or_else(|| {
        Mat4::from_scale_rotation_translation(
            node.scale.map_or(Vec3::ONE, Vec3::from),
            node.rotation.map_or(Quat::IDENTITY, |turn| Quat::from_array(turn.0).normalize()),
            node.translation.map_or(Vec3::ZERO, Vec3::from),
        )
    })
}

impl Piece {
    /// Adds the triangles of `primitive`, with only the vertices that they use. Returns how many
    /// vertices it had to read.
    fn add(
        &mut self,
        primitive: &Primitive,
        transform: Mat4,
        accessors: &Accessors<'_>,
    ) -> Result<usize, ModelError> {
        let (Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)), Some(&at)) =
            (primitive.mode, primitive.attributes.get(&Valid(Semantic::Positions)))
        else {
            return Ok(1);
        };
        let positions = accessors.positions(at)?;
        let mut corners = match primitive.indices {
            Some(indices) => accessors.indices(indices)?,
            None => (0..positions.len() as u32).collect(),
        };
        let mut kept = vec![None; positions.len()];
        for corner in &mut corners {
            let at = *corner as usize;
            let new = kept.get_mut(at).ok_or(Damaged("a triangle's vertex is missing"))?;
            *corner = *new.get_or_insert_with(|| {
                self.vertices.push(transform.transform_point3(positions[at]));
                self.vertices.len() as u32 - 1
            });
        }
        let triples = corners.windows(3);
        match mode {
            Mode::TriangleStrip => self.triangles.extend(triples.map(|it| [it[0], it[1], it[2]])),
            Mode::TriangleFan => {
                self.triangles.extend(triples.map(|it| [corners[0], it[1], it[2]]))
            }
            _ => self.triangles.extend(corners.as_chunks::<3>().0),
        }
        Ok(1 + positions.len())
    }
}
