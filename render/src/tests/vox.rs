use glam::Vec3;

use super::files::{vox, vox_block, vox_group, vox_scene, vox_shape, vox_transform, words};
use super::{assert_near, load, point_on};
use crate::{Model, ModelError, Pose, limits};

#[test]
fn a_block_of_one_colour_is_six_faces_and_stands_upright_on_the_origin() {
    let model = load(&vox(&[vox_block([4, 6, 10], |_| 1)]));
    assert_eq!(model.0.pieces[0].mesh.triangles(), 12);
    assert_near(model.bounds().min, Vec3::new(-0.2, 0.0, -0.3));
    assert_near(model.bounds().max, Vec3::new(0.2, 1.0, 0.3));
}

#[test]
fn faces_merge_within_a_colour_and_all_face_outwards() {
    let model = load(&vox(&[vox_block([4, 4, 4], |x| if x < 2 { 1 } else { 2 })]));
    let mesh = &model.0.pieces[0].mesh;
    // Each half shows five faces.
    assert_eq!(mesh.triangles(), 20);
    let mut area = 0.0;
    for triangle in mesh.0.indices.as_chunks::<3>().0 {
        let corners = triangle.map(|index| mesh.0.vertices[index as usize]);
        let [a, b, c] = corners.map(|corner| corner.position);
        let facing = (b - a).cross(c - a);
        let is_red = corners[0].color == [u16::MAX, 0, 0, u16::MAX];
        assert!(facing.dot(a + b + c) > 0.0);
        assert_eq!(is_red, (a + b + c).x < 0.0);
        area += facing.length() / 2.0;
    }
    assert!((area - 6.0 * 0.4 * 0.4).abs() < 1e-4, "{area}");
}

#[test]
fn the_scene_graph_moves_turns_names_and_hides_models() {
    let model = load(&vox_scene());
    let pose = Pose::new(&model);
    assert_eq!(model.0.pieces.len(), 2);
    assert_near(point_on(&pose, "moved", Vec3::X), Vec3::new(3.0, 1.0, -3.0));
    // Rotation 17 takes the file's x to its y, which is our -z.
    assert_near(point_on(&pose, "turned", Vec3::X), Vec3::new(-1.0, 1.0, -1.0));
    assert_near(model.bounds().min, Vec3::new(-1.1, 0.9, -3.1));
    assert_near(model.bounds().max, Vec3::new(2.2, 1.1, 0.2));
}

#[test]
fn a_graph_that_leads_back_into_itself_is_refused() {
    let file = vox(&[vox_block([1, 1, 1], |_| 1), vox_transform(&[], 1, &[]), vox_group(&[0, 1])]);
    let outcome = Model::load(&file, |_| None);
    assert!(matches!(outcome, Err(ModelError::TooLarge { limit: limits::NODES, .. })));
}

#[test]
fn what_would_crash_the_parser_is_refused_first() {
    let bad_turn =
        vox(&[vox_block([1, 1, 1], |_| 1), vox_transform(&[], 1, &[("_r", "3")]), vox_shape(0)]);
    let nests =
        (0..100_000).rev().flat_map(|depth| [b"MAIN".to_vec(), words(&[0, depth * 12])].concat());
    let deep: Vec<u8> = b"VOX \x96\0\0\0".iter().copied().chain(nests).collect();
    for (file, reason) in [(bad_turn, "rotation"), (deep, "nested")] {
        let error = Model::load(&file, |_| None).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}
