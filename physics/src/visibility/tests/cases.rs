//! Hand-built scenes for the rules, and for paths that random worlds seldom take.

use glam::Vec3;

use super::model::Model;
use crate::visibility::{Band, Broadphase, band, margin};

#[test]
fn the_margin_is_five_percent_and_at_least_a_metre() {
    assert_eq!([0.0, 10.0, 20.0, 100.0, 1e6].map(margin), [1.0, 1.0, 1.0, 5.0, 5e4]);
}

#[test]
fn each_edge_belongs_to_the_zone_within_it() {
    let at = |height: f32| band(Vec3::Y * height, Vec3::ZERO, 100.0);
    assert_eq!(at(100.0), Band::Inside);
    assert_eq!(at(100f32.next_up()), Band::Margin);
    assert_eq!(at(105.0), Band::Margin);
    assert_eq!(at(105f32.next_up()), Band::Outside);
}

#[test]
fn the_least_possible_step_across_an_edge_is_reported() {
    let mut model = Model::default();
    model.insert(0, Vec3::ZERO, 100.0, false);
    model.insert(1, Vec3::X * 200.0, 0.0, true);
    for (x, crossings) in [(100f32.next_up(), 0), (100.0, 1), (105.0, 0), (105f32.next_up(), 1)] {
        model.move_to(1, Vec3::X * x);
        assert_eq!(model.check_update(), crossings);
    }
}

#[test]
fn a_step_smaller_than_the_rounding_of_a_distance_can_cross_an_edge() {
    let mut model = Model::default();
    model.insert(0, Vec3::ZERO, 0.0, true);
    for key in 1..100 {
        // Observing makes each a mover at first, so both the sweep and the edge cache get a turn.
        let pos = Vec3::new(30_000.0, key as f32 * 301.7, 20_000.0);
        model.insert(key, pos, pos.length() - (key % 8) as f32 * 0.002, true);
    }
    model.check_update();
    let mut crossed = 0;
    for tick in 1..40 {
        model.move_to(0, Vec3::X * (tick as f32 * 0.001));
        crossed += model.check_update();
    }
    assert!(crossed > 50);
}

#[test]
fn a_key_inserted_again_is_a_new_entry() {
    let mut model = Model::default();
    model.insert(0, Vec3::ZERO, 10.0, false);
    model.insert(1, Vec3::X, 0.0, true);
    assert_eq!(model.check_update(), 1);

    model.remove(0);
    model.insert(0, Vec3::ZERO, 10.0, false);
    assert_eq!(model.check_update(), 1);

    model.remove(0);
    model.insert(0, Vec3::X * 500.0, 10.0, false);
    assert_eq!(model.check_update(), 0);
}

#[test]
fn a_walker_meets_what_comes_goes_and_settles_on_its_way() {
    let mut model = Model::default();
    model.insert(0, Vec3::ZERO, 0.0, true);
    let mut crossed = 0;
    for tick in 1..600 {
        let walker = Vec3::X * (tick as f32 * 0.125);
        model.move_to(0, walker);
        // Each sphere has its edge a little way ahead, where the walker's cache already extends.
        let ahead = walker + Vec3::X * (30.2 + (tick % 23) as f32 * 0.25);
        model.insert(tick, ahead, 30.0, false);
        match tick % 4 {
            0 => model.remove(tick - 1),
            1 => model.move_to(tick, ahead + Vec3::Y),
            2 if tick > 4 => model.set_radius(tick - 4, 29.0),
            _ => {}
        }
        crossed += model.check_update();
    }
    assert!(crossed > 400);
}

#[test]
fn a_crowd_that_spreads_from_one_point_and_stops_is_exact() {
    let mut model = Model::default();
    let velocity =
        |key: u32| Vec3::new((key % 7) as f32 - 3.0, 0.0, (key / 7) as f32 - 3.0) * 0.125;
    for key in 0..49 {
        model.insert(key, Vec3::ZERO, 10.0, true);
    }
    assert_eq!(model.check_update(), 49 * 48);
    for tick in 1..120 {
        for key in 0..49 {
            // The first walks on alone, past the others as they come to rest.
            let ticks_walked = if key == 0 { 80 - tick } else { tick.min(40) };
            model.move_to(key, velocity(key) * ticks_walked as f32);
        }
        model.check_update();
    }
}

#[test]
#[should_panic = "has been removed"]
fn a_removed_handle_is_refused() {
    let mut broadphase = Broadphase::default();
    let handle = broadphase.insert(0, Vec3::ZERO, 10.0, false);
    broadphase.remove(handle);
    broadphase.remove(handle);
}
