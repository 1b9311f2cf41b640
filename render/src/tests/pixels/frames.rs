use glam::{Quat, UVec2, Vec2, Vec3, Vec3Swizzles};
use wgpu::TextureFormat;

use super::{GPU, HERE, PLAIN, RED, SIZE, Stage, at, is_red};
use crate::tests::tiled;
use crate::{
    Antialiasing, Camera, Color, GpuError, GraphicsSettings, Material, Mesh, Offscreen, Target,
    Transform, Water,
};

/// A red cube on a green island.
fn island() -> Stage {
    let mut stage = Stage::new(at(4.0, 7.0, 14.0), at(4.0, 3.0, 4.0));
    stage.scene.terrain = Some(tiled(HERE.xz().as_vec2(), UVec2::splat(8), 4, |_| 3.0));
    stage.scene.draw_water(Water::sea(2.0));
    stage.block(at(4.0, 4.0, 4.0), [2.0; 3], &Material::new(RED));
    stage
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn each_preset_draws_and_they_can_be_changed_between_frames() {
    let mut stage = island();
    for (settings, cascades, post) in
        [(GraphicsSettings::desktop(), 4, 10), (GraphicsSettings::phone(), 2, 2)]
    {
        stage.renderer.set_settings(settings);
        let picture = stage.draw();
        assert!(is_red(picture.at(at(4.0, 4.0, 5.0))));
        assert_eq!(
            [at(6.5, 3.0, 7.0), at(-9.0, 2.0, -20.0)].map(|it| picture.at(it).max_position()),
            [1, 2]
        );
        assert_eq!(
            picture.stats.shadows.iter().rposition(|pass| pass.draws > 0),
            Some(cascades - 1)
        );
        assert_eq!(picture.stats.post.draws, post);
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn msaa_and_fxaa_each_soften_a_slanting_edge() {
    let mut stage = Stage::new(at(0.0, 0.0, 5.0), at(0.0, 0.0, 0.0));
    stage.block(at(0.0, 0.0, -3.0), [20.0, 20.0, 0.1], &Material::unlit(Color::BLACK));
    let slanted = Transform::at(at(0.0, 0.0, 0.0)).with_rotation(Quat::from_rotation_z(0.3));
    stage.scene.draw_mesh(
        &Mesh::cuboid(Vec3::splat(2.0)),
        &Material::unlit(Color::WHITE),
        &slanted,
    );
    let [off, fxaa, msaa] =
        [Antialiasing::Off, Antialiasing::Fxaa, Antialiasing::Msaa].map(|antialiasing| {
            stage.renderer.set_settings(GraphicsSettings { antialiasing, ..PLAIN });
            stage.draw().pixels().filter(|pixel| (20..210).contains(&pixel.y)).count()
        });
    assert!(off == 0 && fxaa > 60 && msaa > 60, "{off} {fxaa} {msaa}");
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn a_scaled_frame_still_fills_its_target() {
    let mut stage = island();
    let (full, offscreen) = (stage.draw(), Offscreen::new(&GPU, SIZE).unwrap());
    stage.renderer.set_settings(GraphicsSettings { pixel_ratio_cap: 1.5, ..PLAIN });
    let stats =
        stage.renderer.render(&stage.scene, Target { pixel_ratio: 3.0, ..offscreen.target() });
    let half = super::Picture { shot: offscreen.screenshot().unwrap(), camera: full.camera, stats };
    assert_eq!(stats.size, SIZE / 2);
    assert!((1..600).contains(&half.differences(&full, 25)));
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn every_format_shows_the_same_colours_and_a_png_keeps_them() {
    let (mut stage, size) = (island(), UVec2::new(50, 30));
    let [plain, other] = [TextureFormat::Rgba8Unorm, TextureFormat::Bgra8UnormSrgb]
        .map(|format| stage.draw_to(&Offscreen::with_format(&GPU, size, format).unwrap()));
    assert_eq!(plain.differences(&other, 1), 0);
    let decoded = image::load_from_memory(&plain.shot.to_png().unwrap()).unwrap();
    assert_eq!(decoded.as_bytes(), plain.shot.pixels().as_flattened());
    assert!(matches!(Offscreen::new(&GPU, UVec2::X), Err(GpuError::Size(_))));
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn a_frame_like_the_last_makes_nothing_on_the_gpu_and_reports_its_time() {
    let mut stage = island();
    let crowd = Mesh::sphere(0.1);
    for index in 0..2000 {
        stage.scene.draw_mesh(
            &crowd,
            &Material::default(),
            &Transform::at(at(0.0, 0.0, 900.0 + index as f32)),
        );
    }
    let [first, second] = [(); 2].map(|()| stage.draw().stats);
    assert!(first.created > 0 && second.created == 0);
    let has_timestamps = GPU.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
    assert_eq!(
        second.gpu_time.is_some_and(|time| !time.is_zero() && time.as_secs() < 60),
        has_timestamps
    );
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn a_millimetre_is_drawn_truly_thirty_kilometres_out() {
    let mut stage = Stage::new(at(0.0, 0.0, 0.0), at(0.0, 0.0, -1.0));
    stage.scene.begin(Camera { field_of_view: 0.0096, ..*stage.scene.camera() }, 0.0);
    stage.block(at(0.0007, 0.0, -1.0), [0.001; 3], &Material::unlit(RED));
    // A pixel is a tenth of a millimetre there.
    let picture = stage.draw();
    let columns: Vec<u32> =
        (0..SIZE.x).filter(|&x| is_red(picture.pixel(UVec2::new(x, 48)))).collect();
    assert_eq!(columns, Vec::from_iter(50..60));
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn numbers_that_make_no_sense_do_not_stop_a_frame() {
    let mut stage = island();
    let (sound, nan) = (stage.draw(), f32::NAN);
    let mut scene = crate::Scene::default();
    scene.terrain.clone_from(&stage.scene.terrain);
    scene.sky = crate::Sky { clouds: nan, haze: nan, latitude: nan, ..crate::Sky::at(nan.into()) };
    stage.renderer.set_settings(GraphicsSettings {
        render_scale: nan,
        grass_distance: 1e30,
        ..PLAIN
    });
    for position in [HERE, HERE * 1e30, HERE * f64::NAN] {
        scene.begin(
            Camera {
                field_of_view: nan,
                near: -1.0,
                view_distance: nan,
                ..Camera::new(position, Quat::NAN)
            },
            f64::INFINITY,
        );
        scene.draw_water(Water::pool(position, Vec2::NAN.extend(0.0)));
        scene.draw_light(crate::PointLight::new(position, RED, f32::INFINITY));
        stage.renderer.screenshot(&scene, UVec2::new(1, 3)).unwrap();
    }
    stage.renderer.set_settings(PLAIN);
    assert_eq!(stage.draw().differences(&sound, 0), 0);
}
