use std::collections::BTreeSet;

use glam::{DVec3, IVec2, UVec2, Vec2, Vec3};

use super::{assert_near, tiled};
use crate::terrain::Detail;
use crate::{Terrain, TerrainError};

fn detail(terrain: &Terrain, eye: DVec3, tolerance: f32) -> Detail {
    let mut detail = Detail::default();
    detail.choose(terrain, eye, 1000.0, tolerance);
    detail
}

#[test]
fn normals_are_those_of_the_smooth_surface_even_on_the_edges_of_tiles() {
    // Central differences are exact on a paraboloid.
    let height = |at: UVec2| 0.02 * (at.x * at.x) as f32 - 0.03 * (at.y * at.y) as f32;
    let terrain = tiled(Vec2::ZERO, UVec2::splat(12), 4, height);
    let key = IVec2::ONE;
    for at in super::grid(UVec2::splat(5)).map(|at| at.as_ivec2()) {
        let place = (at + 4).as_vec2();
        let expected = Vec3::new(-0.04 * place.x, 1.0, 0.06 * place.y).normalize();
        assert_near(terrain.normal(key, &terrain.tiles[&key], at), expected);
    }
}

#[test]
fn changing_a_tile_revises_it_and_its_neighbours_and_no_others() {
    let mut terrain = tiled(Vec2::ZERO, UVec2::splat(16), 4, |_| 0.0);
    let before = terrain.clone();
    assert!(terrain.remove_tile(UVec2::ZERO) && !terrain.remove_tile(UVec2::ZERO));
    terrain.set_tile(UVec2::new(3, 3), UVec2::splat(5), [1.0; 25]).unwrap();
    for (key, tile) in &terrain.tiles {
        let is_beside = key.max_element() <= 1 || key.min_element() >= 2;
        assert_eq!(tile.revision != before.tiles[key].revision, is_beside, "{key}");
    }
}

#[test]
fn neighbours_agree_on_the_level_of_their_common_edge() {
    let height = |at: UVec2| {
        if (at.x / 40 + at.y / 24).is_multiple_of(3) { (at.x * at.y % 5) as f32 } else { 0.0 }
    };
    let detail = detail(&tiled(Vec2::ZERO, UVec2::new(400, 100), 16, height), DVec3::ZERO, 0.002);
    let mut gaps = BTreeSet::new();
    for (&key, &level) in &detail.levels {
        for (way, own, theirs) in [(IVec2::X, 1, 0), (IVec2::Y, 3, 2)] {
            let Some(&other) = detail.levels.get(&(key + way)) else { continue };
            assert_eq!(
                [detail.edges(key)[own], detail.edges(key + way)[theirs]],
                [level.max(other); 2]
            );
            gaps.insert(level.abs_diff(other));
        }
    }
    assert!(gaps.len() > 3, "the ground is too even to show much: {gaps:?}");
}

#[test]
fn a_tile_coarsens_only_when_far_enough_for_its_error_to_be_small() {
    let level = |terrain: &Terrain, away: f64| {
        detail(terrain, DVec3::NEG_X * away, 0.002).levels[&IVec2::ZERO]
    };
    // Every coarse level misses this 1 m spike, which is 0.002 radians from 500 m.
    let spike = tiled(Vec2::ZERO, UVec2::splat(8), 8, |at| f32::from(at == UVec2::new(3, 5)));
    assert_eq!([499.0, 501.0].map(|away| level(&spike, away)), [0, 3]);
    let slope = tiled(Vec2::ZERO, UVec2::splat(8), 8, |at| at.x as f32 / 2.0);
    assert_eq!([31.0, 33.0, 65.0, 129.0].map(|away| level(&slope, away)), [0, 1, 2, 3]);
}

#[test]
fn unsound_terrain_is_refused() {
    for (cell_size, tile_cells) in [(0.0, 8), (f32::NAN, 8), (1.0, 0), (1.0, 257)] {
        assert_eq!(
            Terrain::new(Vec2::ZERO, cell_size, tile_cells).unwrap_err(),
            TerrainError::Grid
        );
    }
    let (mut terrain, two) = (Terrain::new(Vec2::ZERO, 1.0, 4).unwrap(), UVec2::splat(2));
    assert_eq!(terrain.set_tile(UVec2::MAX, two, [0.0; 4]), Err(TerrainError::Key(UVec2::MAX)));
    assert_eq!(terrain.set_tile(two, two * 3, [0.0; 36]), Err(TerrainError::Samples(two * 3)));
    assert_eq!(terrain.set_tile(two, two, std::iter::repeat(0.0)), Err(TerrainError::Heights(4)));
    assert_eq!(terrain.set_tile(two, two, [f32::NAN; 4]), Err(TerrainError::Heights(4)));
}
