use glam::{UVec2, Vec2, Vec3Swizzles};

use super::{HERE, PLAIN, RED, Stage, at, is_red};
use crate::tests::{Random, grid, tiled};
use crate::{Camera, Color, GraphicsSettings, Material, Terrain, TerrainLook};

fn terrain(cells: UVec2, tile_cells: u32, height: impl Fn(UVec2) -> f32) -> Option<Terrain> {
    Some(tiled(HERE.xz().as_vec2(), cells, tile_cells, height))
}

fn bumps(at: UVec2) -> f32 {
    Random(u64::from(at.x * 7919 + at.y * 104_729).pow(2)).signed()
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn drawn_ground_meets_the_triangles_that_collide() {
    let mut stage = Stage::new(at(3.0, 9.0, 3.0), at(3.0, 0.0, 3.0));
    stage.scene.terrain = terrain(UVec2::splat(6), 4, bumps);
    // A cell's middle is on its diagonal, where the other way to split it would be far off.
    let spots = grid(UVec2::splat(6)).map(|cell| {
        let height = (bumps(cell) + bumps(cell + 1)) / 2.0;
        (cell.as_vec2() + 0.5, height)
    });
    let spots: Vec<(Vec2, f32)> = spots.collect();
    for (spot, height) in spots {
        for (lift, shows) in [(0.01, true), (-0.01, false)] {
            let eye = at(spot.x, height + 2.0, spot.y);
            let camera = Camera::looking_at(eye, at(spot.x, height, spot.y));
            stage.scene.begin(Camera { field_of_view: 0.002, ..camera }, 0.0);
            stage.block(
                at(spot.x, height + lift, spot.y),
                [0.1, 0.001, 0.1],
                &Material::unlit(RED),
            );
            let picture = stage.draw_to(&crate::Offscreen::new(&super::GPU, UVec2::ONE).unwrap());
            assert_eq!(is_red(picture.pixel(UVec2::ZERO)), shows, "{spot} lifted by {lift}");
        }
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn no_cracks_show_between_levels_of_detail() {
    // Rough tiles stay fine beside gentle ones that coarsen, and the last tiles are cut short.
    let height = |at: UVec2| {
        let is_inside_rough = (at.x / 16 + at.y / 16) % 2 == 1 && (at % 16).min_element() > 0;
        bumps(at) * if is_inside_rough { 3.0 } else { 0.45 }
    };
    let mut stage = Stage::new(at(0.0, 0.0, 0.0), at(0.0, 0.0, -1.0));
    stage.scene.terrain = terrain(UVec2::splat(170), 16, height);
    let offscreen = crate::Offscreen::new(&super::GPU, UVec2::splat(160)).unwrap();
    for (x, y, z) in
        [(-20.0, 90.0, 60.0), (190.0, 70.0, 100.0), (70.0, 130.0, 190.0), (90.0, 60.0, -10.0)]
    {
        stage.scene.begin(Camera::looking_at(at(x, y, z), at(85.0, 0.0, 85.0)), 0.0);
        // Only a crack could show this sheet, which lies under the ground and inside its rim.
        stage.block(at(85.0, -3.5, 85.0), [140.0, 0.01, 140.0], &Material::unlit(RED));
        let picture = stage.draw_to(&offscreen);
        assert!(picture.stats.opaque.draws >= 4, "two levels at least: {:?}", picture.stats);
        assert_eq!(picture.pixels().filter(|&pixel| is_red(pixel)).count(), 0);
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn a_ridge_casts_a_shadow_as_long_as_it_is_high_under_a_sun_half_way_up() {
    let mut stage = Stage::new(at(9.0, 30.0, 8.0), at(9.0, 10.0, 8.0));
    (stage.scene.sky.time_of_day, stage.scene.sky.latitude) = (9.0 / 24.0, 0.0);
    stage.scene.terrain = terrain(UVec2::splat(16), 8, |at| if at.x == 14 { 18.0 } else { 10.0 });
    let shadowed = stage.draw();
    let mut settings = PLAIN;
    settings.shadows.cascades = 0;
    stage.renderer.set_settings(settings);
    let lit = stage.draw();
    let is_darker = |x: f32| shadowed.at(at(x, 10.0, 8.0)).y < lit.at(at(x, 10.0, 8.0)).y - 20;
    assert_eq!([2.0, 5.2, 6.8, 11.0].map(is_darker), [false, false, true, true]);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn a_tile_can_be_replaced_and_removed_between_frames() {
    let mut stage = Stage::new(at(4.0, 12.0, 4.0), at(4.0, 0.0, 4.0));
    stage.scene.terrain = terrain(UVec2::splat(8), 4, |_| 0.0);
    stage.block(at(4.0, -1.0, 4.0), [8.0, 0.1, 8.0], &Material::unlit(RED));
    let mut after = |change: &dyn Fn(&mut Terrain)| {
        change(stage.scene.terrain.as_mut().unwrap());
        let picture = stage.draw();
        [2.0, 6.0].map(|x| is_red(picture.at(at(x, 0.0, 2.0))))
    };
    let level = |terrain: &mut Terrain, key, height| {
        terrain.set_tile(key, UVec2::splat(5), [height; 25]).unwrap()
    };
    assert_eq!(after(&|_| ()), [false, false]);
    assert_eq!(after(&|terrain| level(terrain, UVec2::X, -2.0)), [false, true]);
    assert_eq!(after(&|terrain| assert!(terrain.remove_tile(UVec2::ZERO))), [true, true]);
    assert_eq!(after(&|terrain| level(terrain, UVec2::ZERO, 0.0)), [false, true]);
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn the_ground_is_coloured_by_height_and_slope() {
    let mut stage = Stage::new(at(0.0, 0.0, 0.0), at(0.0, 0.0, -1.0));
    let [red, green, blue] = [0xff0000, 0x00ff00, 0x0000ff].map(Color::hex);
    let yellow = Color::hex(0xffff00);
    let look = TerrainLook {
        sand: red,
        grass: green,
        dry_grass: green,
        snow: blue,
        rock: yellow,
        ..Default::default()
    };
    for (height, slope, expected) in
        [(-5.0, 0.0, red), (20.0, 0.0, green), (120.0, 0.0, blue), (20.0, 2.0, yellow)]
    {
        stage.scene.terrain =
            terrain(UVec2::splat(4), 4, |at| height + (2.0 - at.y as f32) * slope);
        stage.scene.terrain.as_mut().unwrap().look = look;
        stage
            .scene
            .begin(Camera::looking_at(at(2.0, height + 9.0, 2.0), at(2.0, height, 2.0)), 0.0);
        let pixel = stage.draw().at(at(2.0, height, 2.0));
        assert_eq!(
            pixel.to_array().map(|it| it > 130),
            expected.rgb().to_array().map(|it| it > 0.5),
            "{pixel}"
        );
    }
}

#[test]
#[ignore = "needs a Vulkan adapter, such as Mesa's lavapipe"]
fn grass_stands_up_from_meadows_and_not_from_sand() {
    for (height, grows) in [(10.0, true), (-10.0, false)] {
        let mut stage = Stage::new(at(2.0, height + 0.05, 5.0), at(2.0, height + 0.05, 0.0));
        stage.scene.terrain = terrain(UVec2::splat(4), 4, |_| height);
        let bare = stage.draw();
        stage.renderer.set_settings(GraphicsSettings { grass_distance: 10.0, ..PLAIN });
        let changed = stage.draw().differences(&bare, 20);
        assert!(if grows { changed > 200 } else { changed == 0 }, "{changed}");
    }
}
