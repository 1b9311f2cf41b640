use std::sync::Arc;

use demesne_domains::{Code, Random, Vec3};
use demesne_gameplay::{Build, Hop, NavGrid, NavSettings, Reach, Solid};

use crate::support::*;

fn hops(grid: &NavGrid, from: [f32; 3], to: [f32; 3], build: &Build) -> Option<Vec<Hop>> {
    let mut hops =
        Vec::from_iter(grid.route(from.into(), to.into(), build)?.iter().map(|it| it.hop));
    hops.retain(|&it| it != Hop::Walk);
    Some(hops)
}

#[test]
fn a_reach_clears_what_the_formulas_say() {
    let reach = Reach::new(5.0, 10.0, 4.0);
    assert_eq!(reach.ledge(), 1.25);
    assert_eq!(
        [0.0, 0.8, 1.25, -1.2, 1.3].map(|it| reach.gap(it)),
        [Some(4.0), Some(3.2), Some(2.0), Some(4.8), None]
    );
}

#[test]
fn every_uphill_move_on_a_slope_of_one_in_five_is_allowed_at_any_cell_size() {
    for cell in [2.0, 0.5] {
        let slope = terrain(cell, |x, _| x / 5.0);
        let grid = NavGrid::from_heightfield(&slope, &NavSettings::default(), |_| true).unwrap();
        assert!((grid.step_height() - 0.8389 * cell * 1.001).abs() < 1e-3);
        let cells = (40.0 / cell) as usize;
        assert_eq!((grid.node_count(), grid.link_count()), (cells * cells, 0));
        let at = |x: usize, z: usize| {
            let [x, z] = [x, z].map(|it| (it as f32 + 0.5) * cell - 20.0);
            Vec3::new(x, x / 5.0, z)
        };
        for (x, z) in (0..cells - 1).flat_map(|x| (1..cells - 1).map(move |z| (x, z))) {
            assert!((z - 1..=z + 1).all(|to| grid.is_straight(at(x, z), at(x + 1, to), &HUMAN)));
        }
    }
}

#[test]
fn steep_ground_and_masked_ground_are_blocked() {
    let bake = |gradient: f32, mask: fn(Vec3) -> bool| {
        NavGrid::from_heightfield(&terrain(1.0, |x, _| x * gradient), &NavSettings::default(), mask)
            .unwrap()
    };
    assert_eq!([0.83, 0.85].map(|it| bake(it, |_| true).node_count()), [1600, 0]);
    let moat = bake(0.0, |at| at.x.abs() > 5.0);
    assert_eq!(moat.node_count(), 1200);
    assert_eq!(hops(&moat, [-10.0, 0.0, 0.0], [10.0, 0.0, 0.0], &HUMAN), None);
}

#[test]
fn floors_above_floors_are_joined_by_their_stairs_alone() {
    let mut boxes = vec![[0.0, -1.0, 0.0, 20.0, 0.0, 10.0], [0.0, 2.6, 0.0, 10.0, 2.8, 10.0]];
    let (below, above) = ([2.2, 0.0, 8.2], [2.2, 2.8, 8.2]);
    let bare = grid_of(&boxes, None, &[]);
    assert_eq!([below, above].map(|it| bare.floor_at(it.into()).unwrap().y), [0.0, 2.8]);
    assert_eq!(hops(&bare, below, above, &HUMAN), None);
    assert_eq!(hops(&bare, above, below, &HUMAN), Some(vec![Hop::Drop]));

    boxes.extend(
        (0..6).map(|it| it as f32).map(|it| [10.0 + it, 0.0, 0.0, 11.0 + it, 2.4 - 0.4 * it, 2.0]),
    );
    let lame = Build::new(0.3, 1.8, Reach::new(0.0, 9.81, 4.0));
    assert_eq!(hops(&grid_of(&boxes, None, &[]), below, above, &lame), Some(vec![]));
}

#[test]
fn a_body_keeps_the_gaps_and_ledges_that_it_can_make_with_its_width_added() {
    // At 4 m/s, a jump of 4.5 m/s carries 3.67 m on the level and rises 1.03 m.
    for (gap, rise, radius, makes_it) in [
        (3.0, 0.0, 0.3, true),
        (3.0, 0.0, 0.4, false),
        (3.5, 0.0, 0.3, false),
        (0.0, 1.0, 0.3, true),
        (0.0, 1.1, 0.3, false),
        (2.0, 1.0, 0.3, false),
    ] {
        let grid = grid_of(
            &[[0.0, -1.0, 0.0, 5.0, 0.0, 4.0], [5.0 + gap, -1.0, 0.0, 15.0, rise, 4.0]],
            None,
            &[],
        );
        let (from, to, build) =
            ([1.0, 0.0, 2.0], [13.0, rise, 2.0], Build::new(radius, 1.8, HUMAN.reach));
        assert_eq!(
            hops(&grid, from, to, &build),
            makes_it.then(|| vec![Hop::Jump]),
            "{gap} {rise} {radius}"
        );
        assert_eq!(
            grid.flow_field(to.into(), &build).unwrap().next(from.into()).is_some(),
            makes_it
        );
    }
}

#[test]
fn a_short_detour_is_walked_and_a_long_one_is_jumped() {
    for (bridge_at, expected) in [(1.5, vec![]), (15.0, vec![Hop::Jump])] {
        let bridge = [5.0, -1.0, bridge_at, 6.0, 0.0, bridge_at + 2.0];
        let grid = grid_of(
            &[[0.0, -1.0, 0.0, 5.0, 0.0, 20.0], [6.0, -1.0, 0.0, 11.0, 0.0, 20.0], bridge],
            None,
            &[],
        );
        assert_eq!(hops(&grid, [1.0, 0.0, 1.2], [10.0, 0.0, 1.2], &HUMAN), Some(expected));
    }
}

#[test]
fn thin_walls_narrow_doors_and_low_lintels_stop_the_bodies_that_they_should() {
    for shift in [0.0, 0.1, 0.2, 0.3, 0.4] {
        for (width, lintel, passes) in
            [(0.0, 3.0, false), (0.55, 3.0, false), (1.0, 3.0, true), (1.0, 1.5, false)]
        {
            let (x, z) = (5.0 + shift, 2.0 + shift);
            let walls = [
                [x, 0.0, 0.0, x + 0.05, 4.0, z],
                [x, 0.0, z + width, x + 0.05, 4.0, 6.0],
                [x, lintel, 0.0, x + 0.05, 4.0, 6.0],
            ];
            let grid =
                grid_of(&[&walls[..], &[[0.0, -1.0, 0.0, 10.0, 0.0, 6.0]]].concat(), None, &[]);
            assert_eq!(
                hops(&grid, [1.0, 0.0, 1.0], [9.0, 0.0, 1.0], &HUMAN).is_some(),
                passes,
                "{shift} {width} {lintel}"
            );
        }
    }
}

#[test]
fn searches_and_flow_fields_agree_on_what_can_be_reached_in_random_mazes() {
    let mut outcomes = [0; 2];
    for seed in 0..12 {
        let mut random = Random::new(seed);
        let mut boxes = vec![[0.0, -1.0, 0.0, 16.0, 0.0, 16.0]];
        for _ in 0..30 {
            let [x, z, width, depth, height] =
                [14.0, 14.0, 3.0, 3.0, 3.0].map(|it| random.between(0.1, it));
            boxes.push([x, 0.0, z, x + width, height, z + depth]);
        }
        let grid: Arc<NavGrid> = grid_of(&boxes, None, &[]);
        for _ in 0..10 {
            let [from, to] = [(); 2]
                .map(|()| Vec3::new(random.between(0.0, 16.0), 9.0, random.between(0.0, 16.0)));
            let Some(field) = grid.flow_field(to, &HUMAN) else { continue };
            let mut flow =
                std::iter::successors(field.next(from), |it| field.next(it.1.pos)).take(2000);
            let end = flow.find(|it| it.0 == it.1.pos).map(|it| it.0);
            assert_eq!(
                grid.route(from, to, &HUMAN).map(|it| it[it.len() - 1].pos),
                end,
                "{seed} {from} {to}"
            );
            outcomes[usize::from(end.is_some())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&it| it > 10), "{outcomes:?}");
}

#[test]
fn a_grid_that_is_too_large_is_refused_and_an_empty_one_has_no_floors() {
    let vast = [Solid::cuboid(aabb([0.0, 0.0, 0.0, 3000.0, 1.0, 3000.0]))];
    assert_eq!(
        NavGrid::from_solids(&vast, None, &[], &NavSettings::default()).unwrap_err().code,
        Code::Limit
    );
    let empty = grid_of(&[], None, &[]);
    assert!(
        empty.route(Vec3::ZERO, Vec3::NAN, &HUMAN).is_none()
            && empty.flow_field(Vec3::MAX, &HUMAN).is_none()
    );
}
