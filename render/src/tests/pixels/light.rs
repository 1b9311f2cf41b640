use glam::{DVec3, Vec3};

use super::{PLAIN, RED, Stage, at, is_red, light_of};
use crate::{Camera, Color, Material, PointLight, ShadowCasting, Sky};

/// At 9 o'clock with no lean the sun is 45 degrees up towards +x, so a shadow lies as far towards
/// -x as its caster is high.
fn morning(stage: &mut Stage) {
    stage.scene.sky = Sky { time_of_day: 9.0 / 24.0, latitude: 0.0, ..stage.scene.sky };
    stage.floor(0.0);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn a_shadow_falls_where_it_should_in_each_cascade_from_a_caster_out_of_view() {
    for height in [8.0, 30.0] {
        let mut stage = Stage::new(at(0.0, height, 0.0), at(0.0, 0.0, 0.0));
        morning(&mut stage);
        let half = height / 6.0;
        stage.block(at(50.0, 50.0, half), [half * 2.0, 0.01, half * 2.0], &Material::default());
        let picture = stage.draw();
        let ground = |x: f32, z: f32| picture.at(at(x * half, 0.0, half + z * half)).y;
        let lit = ground(0.0, -3.0);
        for (x, z) in [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)] {
            assert!(ground(x * 0.7, z * 0.7) < lit - 40, "inside {x} {z} from {height}");
            assert!((ground(x * 1.3, z * 1.3) - lit).abs() < 5, "outside {x} {z} from {height}");
        }
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn lit_ground_has_no_speckles_and_shadows_can_be_turned_off() {
    let mut stage = Stage::new(at(0.0, 3.0, 9.0), at(0.0, 0.0, 0.0));
    morning(&mut stage);
    let caster = |shadow| Material { shadow, ..Material::default() };
    stage.block(at(20.0, 20.0, 0.0), [3.0; 3], &caster(ShadowCasting::Off));
    let without_caster = stage.draw();
    stage.block(at(20.0, 20.0, 0.0), [3.0; 3], &caster(ShadowCasting::On));
    let shadowed = stage.draw();
    let mut settings = PLAIN;
    settings.shadows.cascades = 0;
    stage.renderer.set_settings(settings);
    let without_maps = stage.draw();
    assert!(shadowed.differences(&without_maps, 30) > 100);
    assert_eq!(without_caster.differences(&without_maps, 2), 0);
    assert_eq!(without_maps.stats.shadows[0].draws, 0);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn fog_is_linear_over_its_band_and_full_at_the_edge() {
    let mut stage = Stage::new(at(0.0, 0.0, 0.0), at(0.0, 1.0, -3.0));
    stage.scene.sky.clouds = 0.5;
    let camera = Camera { view_distance: 100.0, ..*stage.scene.camera() };
    let ahead = |metres: f64| camera.position + DVec3::new(0.0, 1.0, -3.0).normalize() * metres;
    let mut with_wall = |metres: f64| {
        stage.scene.begin(camera, 0.0);
        let place = crate::Transform::at(ahead(metres)).with_rotation(camera.rotation);
        stage.scene.draw_mesh(
            &crate::Mesh::cuboid(Vec3::new(60.0, 60.0, 0.01)),
            &Material::unlit(Color::BLACK),
            &place,
        );
        stage.draw()
    };
    let (sky, at_edge) = (with_wall(500.0), with_wall(100.1));
    assert_eq!(at_edge.stats.opaque.draws, sky.stats.opaque.draws + 1);
    assert_eq!(at_edge.differences(&sky, 2), 0);
    let full = light_of(sky.at(ahead(1.0)).y);
    for (metres, share) in [(89.0, 0.0), (92.5, 0.25), (95.0, 0.5), (97.5, 0.75)] {
        let found = light_of(with_wall(metres).at(ahead(1.0)).y) / full;
        assert!((found - share).abs() < 0.05, "{found} at {metres} m");
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn the_sky_is_blue_at_noon_red_towards_the_sunset_and_starry_at_night() {
    let mut stage = Stage::new(at(0.0, 0.0, 0.0), at(-10.0, 4.0, 0.0));
    let low = at(-10.0, 0.3, 1.5);
    let [noon, dusk, night] = [0.5, 0.75, 0.0].map(|time| {
        stage.scene.sky.time_of_day = time;
        stage.draw()
    });
    assert!(noon.at(low).z > noon.at(low).x + 20);
    assert!(dusk.at(low).x > dusk.at(low).z + 40);
    assert!(night.at(low).max_element() < 90);
    assert!((1..200).contains(&night.pixels().filter(|pixel| pixel.x > 70).count()));
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn a_lamp_lights_by_the_stated_falloff_and_not_past_its_range() {
    let mut stage = Stage::new(at(0.0, 14.0, 0.0), at(0.0, 0.0, 0.0));
    stage.scene.sky.time_of_day = 0.0;
    stage.floor(0.0);
    let dark = stage.draw();
    stage.scene.draw_light(PointLight::new(at(-3.0, 1.0, 2.0), RED.scaled(3.0), 4.0));
    let lit = stage.draw();
    let added = |x: f32| light_of(lit.at(at(x, 0.0, 2.0)).x) - light_of(dark.at(at(x, 0.0, 2.0)).x);
    // Albedo 0.3, by 3 / (1 + 1) from straight above.
    assert!((added(-3.0) - 0.45).abs() < 0.06, "{}", added(-3.0));
    assert!(added(-5.0) > 0.03 && added(-1.0) > 0.03);
    assert_eq!(added(1.2), 0.0);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn of_too_many_lamps_the_nearest_are_kept() {
    let mut stage = Stage::new(at(0.0, 2.0, 0.0), at(0.0, 0.0, -6.0));
    stage.scene.sky.time_of_day = 0.0;
    stage.floor(0.0);
    for index in 0..200 {
        stage.scene.draw_light(PointLight::new(
            at(0.0, 1.0, -30.0 - index as f32),
            Color::WHITE,
            2.0,
        ));
    }
    stage.scene.draw_light(PointLight::new(at(0.0, 1.0, -4.0), RED.scaled(5.0), 3.0));
    let picture = stage.draw();
    assert_eq!(picture.stats.lights, 128);
    assert!(is_red(picture.at(at(0.0, 0.0, -4.0))));
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn each_shadow_mode_shows_and_shades_as_it_says() {
    use ShadowCasting::{DoubleSided, Off, On, ShadowsOnly};
    let mut stage = Stage::new(at(0.0, 14.0, 0.0), at(0.0, 0.0, 0.0));
    let corners = [(-1.0, 1.0), (1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)]
        .map(|(x, z)| crate::Vertex::new(Vec3::new(x, 0.0, z), Vec3::Y));
    let [up, down] = [[0, 1, 2, 0, 2, 3], [0, 2, 1, 0, 3, 2]]
        .map(|indices| crate::Mesh::new(&corners, indices.into()).unwrap());
    for (shadow, sheet, shows, shades) in [
        (On, &up, true, true),
        (On, &down, false, false),
        (Off, &up, true, false),
        (DoubleSided, &down, false, true),
        (ShadowsOnly, &up, false, true),
    ] {
        stage.clear();
        morning(&mut stage);
        let material = Material { shadow, ..Material::new(RED) };
        stage.scene.draw_mesh(sheet, &material, &crate::Transform::at(at(2.0, 4.0, 0.0)));
        let picture = stage.draw();
        let is_shaded = picture.at(at(-2.0, 0.0, 0.0)).y < picture.at(at(-2.0, 0.0, 4.0)).y - 40;
        assert_eq!(
            (is_red(picture.at(at(2.0, 4.0, 0.0))), is_shaded),
            (shows, shades),
            "{shadow:?}"
        );
    }
}
