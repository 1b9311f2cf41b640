//! Writes model files.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Mat4, Vec3};
use image::ImageEncoder;
use serde_json::{Value, json};

pub(super) struct Gltf {
    pub(super) json: Value,
    pub(super) binary: Vec<u8>,
}

impl Gltf {
    /// A square that faces +z, from (0,0) to (1,1), with the top of its texture at the top.
    pub(super) fn square() -> Self {
        let mut file = Self::empty();
        let positions = file.floats("VEC3", &[0., 0., 0., 1., 0., 0., 1., 1., 0., 0., 1., 0.]);
        let uvs = file.floats("VEC2", &[0., 1., 1., 1., 1., 0., 0., 0.]);
        let indices = file.accessor("SCALAR", 5121, 6, &[0, 1, 2, 0, 2, 3]);
        file.json["meshes"] = json!([{ "primitives": [{
            "attributes": { "POSITION": positions, "TEXCOORD_0": uvs }, "indices": indices, "material": 0,
        }]}]);
        file.json["nodes"] = json!([{ "name": "square", "mesh": 0 }]);
        file
    }

    /// A red strip that faces +z, 0.4 m wide and 2 m tall. Its top follows the joint `elbow`, 1 m
    /// up, which carries `tip` 1 m above that. In one second `Armature|Bend` turns the elbow a
    /// right angle towards -x. `idle`, `walk` and `swim` hold the root at z = 1, 2 and 3.
    pub(super) fn arm() -> Self {
        let mut file = Self::empty();
        let rows = [0.0, 0.9, 1.1, 2.0];
        let positions = file.floats("VEC3", rows.map(|y| [-0.2, y, 0., 0.2, y, 0.]).as_flattened());
        let joints = rows.map(|y| [u8::from(y > 1.0), 0, 0, 0].repeat(2)).concat();
        let joints = file.accessor("VEC4", 5121, 8, &joints);
        let weights = file.floats("VEC4", &[1., 0., 0., 0.].repeat(8));
        let unbinds =
            [Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_Y)].map(|it| it.to_cols_array());
        let unbinds = file.floats("MAT4", unbinds.as_flattened());
        file.json["meshes"] = json!([{ "primitives": [{
            "attributes": { "POSITION": positions, "JOINTS_0": joints, "WEIGHTS_0": weights },
            "mode": 5, "material": 0,
        }]}]);
        file.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = json!([1, 0, 0, 1]);
        file.json["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": unbinds }]);
        file.json["scenes"][0]["nodes"] = json!([0, 1]);
        file.json["nodes"] = json!([
            // The place of a skinned mesh's own node counts for nothing.
            { "mesh": 0, "skin": 0, "translation": [50, 0, 0] },
            { "name": "root", "children": [2] },
            { "name": "elbow", "translation": [0, 1, 0], "children": [3] },
            { "name": "tip", "translation": [0, 1, 0] },
        ]);
        let turns = [0., 0., 0., 1., 0., 0., FRAC_1_SQRT_2, FRAC_1_SQRT_2];
        file.clip("Armature|Bend", 2, "rotation", "LINEAR", &turns);
        for (name, z) in [("idle", 1.0), ("walk", 2.0), ("swim", 3.0)] {
            file.clip(name, 1, "translation", "LINEAR", &[0., 0., z, 0., 0., z]);
        }
        file
    }

    fn empty() -> Self {
        let json = json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "buffers": [{ "byteLength": 0 }],
            "bufferViews": [], "accessors": [], "animations": [],
            "materials": [{ "pbrMetallicRoughness": { "metallicFactor": 0 } }],
        });
        Self { json, binary: Vec::new() }
    }

    /// Adds a clip with keys at 0 and 1 s.
    pub(super) fn clip(
        &mut self,
        name: &str,
        node: usize,
        path: &str,
        curve: &str,
        values: &[f32],
    ) {
        let input = self.floats("SCALAR", &[0.0, 1.0]);
        let output = self.floats(if path == "rotation" { "VEC4" } else { "VEC3" }, values);
        let clip = json!({
            "name": name,
            "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }],
            "samplers": [{ "input": input, "output": output, "interpolation": curve }],
        });
        self.push("animations", clip);
    }

    pub(super) fn textured(mut self, image: Value) -> Self {
        self.json["images"] = json!([image]);
        self.json["samplers"] = json!([{ "magFilter": 9728 }]);
        self.json["textures"] = json!([{ "source": 0, "sampler": 0 }]);
        self.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] =
            json!({ "index": 0 });
        self
    }

    /// With [`quarters`] in its binary chunk.
    pub(super) fn with_own_texture(mut self) -> Self {
        let view = self.view(&quarters());
        self.textured(json!({ "bufferView": view, "mimeType": "image/png" }))
    }

    pub(super) fn floats(&mut self, kind: &str, values: &[f32]) -> usize {
        let width = ["SCALAR", "VEC2", "VEC3", "VEC4"]
            .iter()
            .position(|it| *it == kind)
            .map_or(16, |at| at + 1);
        self.accessor(kind, 5126, values.len() / width, bytemuck::cast_slice(values))
    }

    pub(super) fn accessor(
        &mut self,
        kind: &str,
        component: u32,
        count: usize,
        bytes: &[u8],
    ) -> usize {
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({ "bufferView": view, "type": kind, "componentType": component, "count": count }),
        )
    }

    pub(super) fn view(&mut self, bytes: &[u8]) -> usize {
        let view =
            json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.binary.len().into();
        self.push("bufferViews", view)
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    /// JSON whose buffer is at `uri`.
    pub(super) fn text(&self, uri: &str) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = uri.into();
        json.to_string().into()
    }

    pub(super) fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let header = words(&[2, 28 + text.len() + self.binary.len(), text.len()]);
        [b"glTF", &*header, b"JSON", &text, &words(&[self.binary.len()]), b"BIN\0", &self.binary]
            .concat()
    }
}

/// A PNG of 2 x 2: red and green above, blue and clear black below.
pub(super) fn quarters() -> Vec<u8> {
    png(2, &[255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 0, 0, 0, 0])
}

pub(super) fn png(width: u32, rgba: &[u8]) -> Vec<u8> {
    let (mut file, height) = (Vec::new(), rgba.len() as u32 / 4 / width);
    let encoder = image::codecs::png::PngEncoder::new(&mut file);
    encoder.write_image(rgba, width, height, image::ExtendedColorType::Rgba8).unwrap();
    file
}

/// A MagicaVoxel file. Its palette's colour 1 is red and 2 is blue.
pub(super) fn vox(chunks: &[Vec<u8>]) -> Vec<u8> {
    let palette = [[255, 0, 0, 255], [0, 0, 255, 255]].repeat(128).concat();
    let body = [chunks.concat(), chunk(b"RGBA", &palette)].concat();
    [b"VOX ", &*words(&[150]), b"MAIN", &words(&[0, body.len()]), &body].concat()
}

/// A model that is full of voxels, each of the colour that `paint` gives its x.
pub(super) fn vox_block([width, depth, height]: [u8; 3], paint: impl Fn(u8) -> u8) -> Vec<u8> {
    let cells =
        (0..width).flat_map(|x| (0..depth).flat_map(move |y| (0..height).map(move |z| [x, y, z])));
    let voxels: Vec<u8> = cells.flat_map(|[x, y, z]| [x, y, z, paint(x)]).collect();
    let size = chunk(b"SIZE", &words(&[width, depth, height].map(usize::from)));
    [size, chunk(b"XYZI", &[words(&[voxels.len() / 4]), voxels].concat())].concat()
}

pub(super) fn vox_transform(own: &[(&str, &str)], child: usize, frame: &[(&str, &str)]) -> Vec<u8> {
    chunk(b"nTRN", &[words(&[0]), dict(own), words(&[child, 0, 0, 1]), dict(frame)].concat())
}

pub(super) fn vox_group(children: &[usize]) -> Vec<u8> {
    chunk(b"nGRP", &[words(&[0, 0, children.len()]), words(children)].concat())
}

pub(super) fn vox_shape(model: usize) -> Vec<u8> {
    chunk(b"nSHP", &words(&[0, 0, 1, model, 0]))
}

/// Three uses of a bar of 4 x 2 x 2: one moved, one moved and turned about z, and one hidden.
pub(super) fn vox_scene() -> Vec<u8> {
    vox(&[
        vox_block([4, 2, 2], |_| 1),
        vox_transform(&[], 1, &[("_t", "0 0 10")]),
        vox_group(&[2, 3, 4]),
        vox_transform(&[("_name", "moved")], 5, &[("_t", "20 30 0")]),
        vox_transform(&[("_name", "turned")], 5, &[("_t", "-10 0 0"), ("_r", "17")]),
        vox_transform(&[("_hidden", "1")], 5, &[("_t", "90 0 0")]),
        vox_shape(0),
    ])
}

fn chunk(id: &[u8; 4], content: &[u8]) -> Vec<u8> {
    [id, &*words(&[content.len(), 0]), content].concat()
}

fn dict(entries: &[(&str, &str)]) -> Vec<u8> {
    let texts = entries.iter().flat_map(|&(key, value)| [key, value]);
    let texts = texts.flat_map(|text| [words(&[text.len()]), text.into()].concat());
    words(&[entries.len()]).into_iter().chain(texts).collect()
}

pub(super) fn words(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u32).to_le_bytes()).collect()
}
