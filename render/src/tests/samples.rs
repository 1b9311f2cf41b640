//! Models that other people made, from the folder that `DEMESNE_SAMPLES` names.

use std::path::Path;

use glam::Vec3;

use super::{assert_near, fuzz};
use crate::Model;

fn read(name: &str) -> Option<Vec<u8>> {
    let folder = std::env::var("DEMESNE_SAMPLES").expect("DEMESNE_SAMPLES names a folder");
    std::fs::read(Path::new(&folder).join("models").join(name)).ok()
}

#[test]
#[ignore = "needs the sample files, in the folder that DEMESNE_SAMPLES names"]
fn sample_glb_files_have_the_triangles_and_textures_that_their_json_states() {
    for name in ["box.glb", "blaster.glb", "enemy-flying.glb"] {
        let file = read(name).unwrap();
        let model = Model::load(&file, read).unwrap();
        let stated = gltf::Gltf::from_slice(&file).unwrap();
        let primitives =
            stated.nodes().filter_map(|node| node.mesh()).flat_map(|mesh| mesh.primitives());
        let expected =
            primitives.map(|it| (it.indices().unwrap().count() / 3, stated.images().len() > 0));
        let found = model
            .0
            .pieces
            .iter()
            .map(|it| (it.mesh.triangles(), it.material.color_texture.is_some()));
        assert_eq!(found.collect::<Vec<_>>(), expected.collect::<Vec<_>>(), "{name}");
    }
    assert_near(
        Model::load(&read("box.glb").unwrap(), read).unwrap().bounds().size(),
        Vec3::splat(2.0),
    );
}

#[test]
#[ignore = "needs the sample files, in the folder that DEMESNE_SAMPLES names"]
fn the_faces_of_sample_vox_files_enclose_the_volume_of_their_voxels() {
    for name in ["axes.vox", "placeholder.vox"] {
        let file = read(name).unwrap();
        let stated = dot_vox::load_bytes(&file).unwrap();
        for piece in &Model::load(&file, read).unwrap().0.pieces {
            let corners = piece.mesh.0.indices.as_chunks::<3>().0.iter();
            let corners = corners
                .map(|three| three.map(|at| piece.mesh.0.vertices[at as usize].position * 10.0));
            let voxels =
                corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum::<f32>().round() as usize;
            assert!(
                stated.models.iter().any(|model| model.voxels.len() == voxels),
                "{name}: {voxels}"
            );
        }
    }
}

#[test]
#[ignore = "needs the sample files, in the folder that DEMESNE_SAMPLES names"]
fn damaged_sample_files_never_panic_or_take_much_memory() {
    for name in ["blaster.glb", "axes.vox"] {
        let sound = read(name).unwrap();
        fuzz::check(150, 16 << 20, |random| fuzz::mutate_bytes(&sound, random));
    }
}
