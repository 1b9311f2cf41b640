use super::{PLAIN, RED, Stage, at, is_red};
use crate::{Antialiasing, GraphicsSettings, Material, Water};

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn water_shows_what_is_shallow_and_hides_what_is_deep_with_or_without_msaa() {
    let mut stage = Stage::new(at(0.0, 10.0, 0.0), at(0.0, 0.0, 0.0));
    stage.block(at(-50.0, -1.1, 0.0), [100.0, 1.0, 100.0], &Material::unlit(RED));
    stage.block(at(50.0, -30.0, 0.0), [100.0, 1.0, 100.0], &Material::unlit(RED));
    let dry = stage.draw();
    stage.scene.draw_water(Water::sea(0.0));
    for antialiasing in [Antialiasing::Off, Antialiasing::Msaa] {
        stage.renderer.set_settings(GraphicsSettings { antialiasing, ..PLAIN });
        let (wet, shallow, deep) = (stage.draw(), at(-3.0, 0.0, 0.0), at(3.0, 0.0, 0.0));
        assert!(is_red(wet.at(shallow)) && wet.at(shallow).z > dry.at(shallow).z + 10);
        assert!(is_red(dry.at(deep)) && wet.at(deep).z > wet.at(deep).x + 30);
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn water_moves_with_the_clock_and_does_not_jump_when_the_hour_turns() {
    let mut stage = Stage::new(at(0.0, 2.0, 0.0), at(0.0, 0.0, -5.0));
    let [before, after, later] = [3599.999, 3600.001, 3601.0].map(|seconds| {
        stage.scene.begin(*stage.scene.camera(), seconds);
        stage.scene.draw_water(Water::sea(0.0));
        stage.draw()
    });
    assert!(before.differences(&after, 3) < 10);
    assert!(after.differences(&later, 3) > 500);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn a_pool_ends_at_its_sides() {
    let mut stage = Stage::new(at(0.0, 10.0, 0.0), at(0.0, 0.0, 0.0));
    stage.block(at(0.0, -9.0, 0.0), [100.0, 1.0, 100.0], &Material::unlit(RED));
    stage.scene.draw_water(Water::pool(at(0.0, -9.0, -2.0), at(4.0, 0.0, 2.0)));
    let picture = stage.draw();
    let spots = [(2.0, 0.0), (-0.4, 0.0), (4.4, 0.0), (2.0, 2.4)];
    assert_eq!(spots.map(|(x, z)| is_red(picture.at(at(x, 0.0, z)))), [false, true, true, true]);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn from_under_water_near_things_show_and_far_ones_are_lost_in_its_colour() {
    let mut stage = Stage::new(at(0.0, -3.0, 0.0), at(0.0, -3.0, -1.0));
    let (near, far) = (at(-0.3, -3.0, -1.0), at(12.0, -5.0, -40.0));
    stage.block(near, [0.2; 3], &Material::unlit(RED));
    stage.block(far, [6.0; 3], &Material::unlit(RED));
    stage.scene.draw_water(Water::sea(0.0));
    let picture = stage.draw();
    assert!(is_red(picture.at(near)));
    assert!(picture.at(far).z > picture.at(far).x + 50);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn still_water_mirrors_what_stands_over_it_if_the_settings_say_so() {
    let mut stage = Stage::new(at(0.0, 1.0, 0.0), at(0.0, 0.0, -20.0));
    let mut still = Water::sea(0.0);
    still.waves = 0.0;
    stage.scene.draw_water(still);
    stage.block(at(0.0, 2.0, -20.0), [4.0, 4.0, 0.1], &Material::unlit(RED));
    for water_reflections in [false, true] {
        stage.renderer.set_settings(GraphicsSettings { water_reflections, ..PLAIN });
        let picture = stage.draw();
        assert_eq!(
            [0.0, 4.0].map(|x| is_red(picture.at(at(x, -1.5, -20.0)))),
            [water_reflections, false]
        );
    }
}
