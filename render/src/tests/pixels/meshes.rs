use glam::{Quat, UVec2, Vec3};

use super::{BLUE, RED, Stage, at, is_red};
use crate::rig::{Quadruped, Rigs};
use crate::tests::files::Gltf;
use crate::tests::load;
use crate::{
    Alpha, Bounds, Color, Cuboid, Emitter, Material, Mesh, Motion, Particles, Playback, Pose,
    Texture, TextureOptions, Transform,
};

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn a_skinned_mesh_bends_while_another_of_its_model_stays_straight() {
    let mut stage = Stage::new(at(0.0, 1.0, 5.0), at(0.0, 1.0, 0.0));
    let straight = Pose::new(&load(&Gltf::arm().glb()));
    let mut bent = straight.clone();
    bent.play("bend", Playback { looping: false, fade: 0.0, ..Playback::default() });
    bent.advance(1.0);
    stage.scene.draw_pose(&straight, &Transform::at(at(1.5, 0.0, 0.0)), Color::WHITE);
    stage.scene.draw_pose(&bent, &Transform::at(at(-1.0, 0.0, 0.0)), Color::WHITE);
    let picture = stage.draw();
    let shows = |x: f32| {
        [(0.0, 0.4), (0.0, 1.8), (-0.8, 1.0)].map(|(dx, y)| is_red(picture.at(at(x + dx, y, 0.0))))
    };
    assert_eq!((shows(1.5), shows(-1.0)), ([true, true, false], [true, false, true]));
    assert_eq!(picture.stats.opaque.draws, 2, "the arms and the sky");
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn a_texture_is_the_right_way_up_and_a_cutout_has_holes_even_when_mirrored() {
    let mut stage = Stage::new(at(0.0, 0.5, 2.5), at(0.0, 0.5, 0.0));
    let mut file = Gltf::square().with_own_texture();
    file.json["materials"][0]["alphaMode"] = "MASK".into();
    let (model, sky) = (load(&file.glb()), stage.draw());
    for side in [1.0, -1.0] {
        let place = Transform::at(at(0.0, 0.0, 0.0)).with_scale(Vec3::new(side, 1.0, 1.0));
        stage.scene.draw_model(&model, &place, Color::WHITE);
    }
    let picture = stage.draw();
    for side in [1.0, -1.0] {
        let colours = [(0.25, 0.75), (0.75, 0.75), (0.25, 0.25)]
            .map(|(x, y)| picture.at(at(x * side, y, 0.0)));
        assert_eq!(colours.map(|pixel| pixel.max_position()), [0, 1, 2]);
        assert!(
            colours.iter().all(|pixel| pixel.max_element() > 200),
            "lit from the front: {colours:?}"
        );
        assert_eq!(picture.at(at(0.75 * side, 0.25, 0.0)), sky.at(at(0.75 * side, 0.25, 0.0)));
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn a_normal_map_tilts_a_face_towards_or_away_from_the_sun() {
    let mut stage = Stage::new(at(0.0, 0.0, 3.0), at(0.0, 0.0, 0.0));
    // The sun is up and to the right, in the plane of the face.
    (stage.scene.sky.time_of_day, stage.scene.sky.latitude) = (9.0 / 24.0, 0.05);
    let [right, left, up, down] = [[218, 128], [38, 128], [128, 218], [128, 38]].map(|[x, y]| {
        let options = TextureOptions { is_data: true, ..TextureOptions::default() };
        let normal_texture = Texture::new(UVec2::ONE, vec![x, y, 218, 255], options).ok();
        stage.clear();
        stage.block(
            at(0.0, 0.0, 0.0),
            [1.0; 3],
            &Material { normal_texture, ..Material::default() },
        );
        stage.draw().at(at(0.0, 0.0, 0.5)).x
    });
    assert!(right > left + 50 && up > down + 50, "{right} {left} {up} {down}");
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn a_thousand_creatures_of_one_species_take_as_many_draws_as_one() {
    let mut stage = Stage::new(at(0.0, 9.0, 0.0), at(0.0, 0.0, 0.0));
    let mut rigs = Rigs::default();
    let [one, thousand] = [1, 1000].map(|count| {
        stage.clear();
        for index in 0..count {
            let mut pose = Pose::new(&rigs.quadruped(&Quadruped::default()));
            pose.follow(&Motion::at_speed(1.0), index as f32 / 1000.0);
            let place = at((index % 32) as f32 / 10.0, 0.0, (index / 32) as f32 / 10.0);
            let tint = Color::hex(index * 9973);
            stage.scene.draw_pose(&pose, &Transform::at(place).with_scale(Vec3::splat(0.1)), tint);
        }
        stage.draw().stats
    });
    assert_eq!(thousand.draws(), one.draws());
    // Four shapes for seven parts, and the sky.
    assert_eq!((thousand.opaque.draws, thousand.opaque.instances), (5, 7001));
    assert_eq!(thousand.shadows[1].draws, 4);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn only_what_touches_the_view_is_drawn() {
    let mut stage = Stage::new(at(0.0, 0.0, 0.0), at(0.0, 0.0, -1.0));
    // At 10 m the picture reaches 5.77 m each way.
    let unseen = [
        [0.0, 0.0, 10.0],
        [7.0, 0.0, -10.0],
        [0.0, -7.0, -10.0],
        [0.0, 0.0, -403.0],
        [f32::NAN; 3],
    ];
    for [x, y, z] in unseen.into_iter().chain([[0.0, 0.0, -10.0], [-6.1, 0.0, -10.0]]) {
        stage.block(at(x, y, z), [1.0; 3], &Material::unlit(RED));
    }
    let picture = stage.draw();
    assert_eq!(picture.stats.opaque.instances, 2 + 1);
    assert!(is_red(picture.at(at(-5.7, 0.0, -10.0))));
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn many_boxes_are_one_draw_and_so_is_an_outline() {
    let mut stage = Stage::new(at(0.0, 0.0, 1.0), at(0.0, 0.0, 0.0));
    let boxes = (0..300)
        .map(|index| Cuboid::new(Vec3::new(0.0, -3.0, -6.0 - index as f32), Vec3::splat(0.5), RED));
    stage.scene.draw_mesh(
        &Mesh::boxes(boxes),
        &Material::default(),
        &Transform::at(at(0.0, 0.0, 0.0)),
    );
    let turned =
        Transform::at(at(0.0, 0.0, 0.0)).with_rotation(Quat::from_rotation_z(90_f32.to_radians()));
    stage.scene.draw_outline(Bounds::centred(Vec3::ZERO, Vec3::new(0.4, 0.8, 0.2)), &turned, RED);
    let picture = stage.draw();
    assert_eq!(
        (picture.stats.opaque.draws, picture.stats.opaque.triangles),
        (3, (300 + 12) * 12 + 1)
    );
    let spots = [at(0.0, -3.0, -6.0), at(0.4, 0.0, 0.1), at(0.0, 0.2, 0.1), at(0.1, 0.1, 0.1)];
    assert_eq!(spots.map(|spot| is_red(picture.at(spot))), [true, true, true, false]);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn blended_meshes_are_laid_from_far_to_near_in_whatever_order_they_are_listed() {
    let mut stage = Stage::new(at(0.0, 0.0, 5.0), at(0.0, 0.0, 0.0));
    stage.block(at(0.0, 0.0, -3.0), [9.0, 9.0, 0.1], &Material::unlit(Color::BLACK));
    for (z, color) in [(0.0, RED), (-1.0, BLUE)] {
        let glass = Material { alpha: Alpha::Blend, ..Material::unlit(color.with_alpha(0.5)) };
        stage.block(at(0.0, 0.0, z), [1.0, 1.0, 0.1], &glass);
    }
    let light = stage.draw().at(at(0.0, 0.0, 0.0)).to_array().map(super::light_of);
    assert!(Vec3::from(light).abs_diff_eq(Vec3::new(0.5, 0.0, 0.25), 0.03), "{light:?}");
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn particles_and_lines_are_one_draw_each_and_walls_hide_them() {
    let mut stage = Stage::new(at(0.0, 0.0, 5.0), at(0.0, 0.0, 0.0));
    stage.block(at(0.0, 0.0, -3.0), [20.0, 20.0, 0.1], &Material::unlit(Color::BLACK));
    stage.block(at(5.0, 0.0, 1.0), [10.0, 20.0, 0.1], &Material::unlit(Color::BLACK));
    let mut particles = Particles::new(9);
    for (x, y, glows) in [(-1.0, 1.0, true), (-1.0, 0.0, false), (1.0, 1.0, true)] {
        particles.emit(
            &Emitter { glows, color: [RED; 2], size: [0.8; 2], ..Emitter::default() },
            at(x, y, 0.0),
            1,
        );
    }
    stage.scene.draw_particles(&particles);
    stage.scene.draw_line(at(-2.0, -1.0, 0.0), at(2.0, -1.0, 0.0), RED);
    stage.scene.draw_wire_sphere(at(0.0, 0.0, 50.0), 1.0, RED);
    let picture = stage.draw();
    let red = |x: f32, y: f32| picture.at(at(x, y, 0.0)).x;
    assert_eq!(picture.stats.transparent.draws, 2);
    assert!(red(-1.0, 1.0) > 200 && red(-1.0, 0.0) > 200 && red(1.0, 1.0) < 5);
    assert!(red(-1.0, -1.0) > 200 && (50..140).contains(&red(1.0, -1.0)));
}
