//! Blocks: their surfaces, their light, and what they cost.

use std::time::Duration;

use super::super::blocks::{BRICK, DAY, GLASS, LAMP, LEAVES, STONE, WATER, blocks};
use super::*;

/// Four chunks about `HERE`, seen from above.
fn stage(cell: fn([i32; 3]) -> (u16, u8)) -> Stage {
    let mut stage = Stage::new(at(0.0, 9.0, 0.01), at(0.0, 0.0, 0.0));
    let mut blocks = blocks(Duration::MAX);
    for chunk in [[-1, 0, -1], [-1, 0, 0], [0, 0, -1], [0, 0, 0]].map(IVec3::from) {
        blocks.set_chunk(HERE.as_ivec3() / 16 + chunk, move |cells| {
            cells.fill(|at| cell((at + chunk * 16).into()));
        });
    }
    blocks.update(HERE);
    stage.scene.blocks = Some(blocks);
    stage
}

#[test]
#[ignore = "needs a graphics adapter"]
fn each_surface_of_a_region_is_one_draw_and_looks_as_it_should() {
    let mut stage = stage(|at| match at {
        [_, ..1, _] => (BRICK, 0),
        [2, 1, 2] => (GLASS, DAY),
        [-3, 1, 2] => (LEAVES, DAY),
        [2, 1, -3] => (LAMP, 0),
        [-4..-1, 1, -4..-1] => (WATER, DAY),
        _ => (0, DAY),
    });
    let picture = stage.draw();
    // The sky is one more.
    assert_eq!((picture.stats.opaque.draws, picture.stats.transparent.draws), (3 + 1, 1));
    assert!(is_red(picture.at(at(0.0, 1.0, 0.0))));
    let [bar, hole] = [2.25, 2.58].map(|x| picture.at(at(x, 2.0, 2.3)));
    assert!(bar.z > bar.x + 80 && hole.x > hole.z, "{bar} {hole}");
    let water = picture.at(at(-2.5, 1.9, -2.5));
    let dry = picture.at(at(0.0, 1.0, 0.0));
    assert!(water.z > dry.z + 30 && water.x < dry.x, "{water} {dry}");
    // Four times a grey of 0.216.
    let lamp = light_of(picture.at(at(2.5, 2.0, -2.5)).y);
    assert!((lamp - 0.86).abs() < 0.06, "{lamp}");
    assert_eq!(stage.draw().stats.created, 0);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn blocks_of_one_merged_face_differ_in_colour_and_keep_it_as_the_eye_moves() {
    let mut stage = stage(|[_, y, _]| if y < 1 { (STONE, 0) } else { (0, DAY) });
    assert_eq!(stage.scene.blocks.as_ref().unwrap().progress().faces, 4);
    let row =
        |picture: Picture| [-2.5, -1.5, -0.5, 0.5, 1.5, 2.5].map(|x| picture.at(at(x, 1.0, 0.5)).y);
    let first = row(stage.draw());
    assert!(first.iter().max().unwrap() - first.iter().min().unwrap() > 8, "{first:?}");
    stage.scene.begin(Camera::looking_at(at(1.3, 10.0, 1.0), at(0.0, 0.0, 0.0)), 0.0);
    let second = row(stage.draw());
    assert!(first.iter().zip(second).all(|(a, b)| (a - b).abs() <= 2), "{first:?} {second:?}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_light_of_cells_falls_on_blocks_and_on_meshes_among_them() {
    let mut stage = stage(|at| match at {
        [_, ..1, _] => (STONE, 0),
        [..-1, ..] => (0, 0),
        [..2, ..] => (0, 0x0f),
        _ => (0, DAY),
    });
    for x in [-3.5, 0.5, 3.5] {
        stage.block(at(x, 1.5, 2.0), [0.8; 3], &Material::new(Color::WHITE.scaled(0.3)));
    }
    let picture = stage.draw();
    for (y, z) in [(1.0, -2.0), (1.9, 2.0)] {
        let [dark, lamplit, day] = [-3.5, 0.5, 3.5].map(|x| picture.at(at(x, y, z)));
        assert!(dark.max_element() < 30 && day.min_element() > 120, "{dark} {day}");
        assert!(lamplit.x > 120 && lamplit.x > lamplit.z + 40, "{lamplit}");
    }
}
