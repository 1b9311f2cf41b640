use std::sync::Arc;

use glam::{UVec2, Vec3};

use super::files::Gltf;
use super::{assert_near, load};
use crate::{
    Bounds, Camera, Color, Emitter, Material, Mesh, MeshError, Particles, Pose, Scene, Texture,
    TextureOptions, Transform, Vertex,
};

#[test]
fn listing_a_frame_like_the_last_allocates_nothing() {
    let (pose, mesh, mut scene) =
        (Pose::new(&load(&Gltf::arm().glb())), Mesh::sphere(1.0), Scene::default());
    let mut list = || {
        scene.begin(Camera::default(), 0.0);
        for x in 0..100 {
            let at = Transform::at(Vec3::X * x as f32);
            scene.draw_pose(&pose, &at, Color::WHITE);
            scene.draw_mesh(&mesh, &Material::new(Color::hex(x)), &at);
            scene.draw_outline(mesh.bounds(), &at, Color::BLACK);
            scene.draw_wire_box(mesh.bounds(), &at, Color::BLACK);
        }
    };
    assert!(allocation_counter::measure(&mut list).count_total > 0);
    assert_eq!(allocation_counter::measure(&mut list).count_total, 0);
}

#[test]
fn a_scene_lets_go_of_a_mesh_that_is_no_longer_drawn() {
    let (mesh, mut scene) = (Mesh::cuboid(Vec3::ONE), Scene::default());
    scene.draw_mesh(&mesh, &Material::default(), &Transform::at(Vec3::ZERO));
    assert_eq!(Arc::strong_count(&mesh.0), 2);
    (0..2).for_each(|_| scene.begin(Camera::default(), 0.0));
    assert_eq!(Arc::strong_count(&mesh.0), 1);
}

#[test]
fn outlines_of_one_size_share_a_mesh_of_twelve_bars() {
    let mut scene = Scene::default();
    for (x, height) in [(0.0, 1.0), (5.0, 1.0), (9.0, 2.0)] {
        let bounds = Bounds::centred(Vec3::X * x, Vec3::new(1.0, height, 1.0));
        scene.draw_outline(bounds, &Transform::at(Vec3::Z * x), Color::BLACK);
    }
    let batches =
        scene.batches.list.iter().map(|batch| (batch.members.len(), batch.mesh.triangles()));
    assert_eq!(batches.collect::<Vec<_>>(), [(2, 12 * 12), (1, 12 * 12)]);
    assert_near(scene.batches.list[1].members[0].1.max, Vec3::new(9.51, 1.01, 9.51));
}

#[test]
fn ready_made_shapes_face_outwards_and_hold_their_volume() {
    use std::f32::consts::PI;
    for (mesh, expected) in [
        (Mesh::cuboid(Vec3::new(1.0, 2.0, 3.0)), 6.0),
        (Mesh::sphere(1.0), PI * 4.0 / 3.0),
        (Mesh::capsule(1.0, 4.0), PI * 4.0 / 3.0 + PI * 2.0),
        (Mesh::cylinder(1.0, 0.0, 3.0), PI),
    ] {
        let mut volume = 0.0;
        for triangle in mesh.0.indices.as_chunks::<3>().0 {
            let corners = triangle.map(|index| mesh.0.vertices[index as usize]);
            let ([a, b, c], [x, y, z, _]) =
                (corners.map(|it| it.position), corners[0].normal_and_glow);
            assert!((b - a).cross(c - a).dot(Vec3::new(x.into(), y.into(), z.into())) > -0.01);
            volume += a.dot(b.cross(c)) / 6.0;
        }
        assert!((0.95..1.001).contains(&(volume / expected)), "{volume} is not {expected}");
    }
}

#[test]
fn an_unsound_mesh_is_refused() {
    let vertices = [Vec3::X, Vec3::Y, Vec3::NAN].map(|position| Vertex::new(position, Vec3::Z));
    let error = |indices: &[u32]| Mesh::new(&vertices, indices.to_vec()).unwrap_err();
    assert_eq!(error(&[0, 1]), MeshError::IndexCount(2));
    assert_eq!(error(&[0, 1, 3]), MeshError::Index(3));
    assert_eq!(error(&[0, 1, 2]), MeshError::Position(2));
}

#[test]
fn mipmaps_average_colours_as_light_and_data_as_numbers() {
    let smallest = |is_data: bool| {
        let options = TextureOptions { is_data, ..TextureOptions::default() };
        Texture::new(UVec2::new(4, 1), [[0; 4], [200; 4]].concat().repeat(2), options)
            .unwrap()
            .0
            .levels[2]
            .clone()
    };
    assert_eq!(smallest(true), [100; 4]);
    // The root of half of 200 squared.
    assert_eq!(smallest(false), [141, 141, 141, 100]);
}

#[test]
fn particles_fly_on_a_parabola_die_on_time_and_keep_to_their_capacity() {
    let (velocity, acceleration) = (Vec3::new(2.0, 5.0, 0.0), Vec3::Y * -10.0);
    let emitter =
        Emitter { velocity, acceleration, spread: 0.0, lifetime: [1.0; 2], ..Emitter::default() };
    let mut particles = Particles::new(5);
    particles.emit(&emitter, Vec3::ZERO, 8);
    (0..5).for_each(|_| particles.advance(0.1));
    assert_eq!(particles.len(), 5);
    assert_near(particles.live[0].position.as_vec3(), Vec3::new(1.0, 1.25, 0.0));
    particles.advance(0.51);
    assert!(particles.is_empty());
}
