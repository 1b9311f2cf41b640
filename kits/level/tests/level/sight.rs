use demesne_domains::{Quat, Random, Shape, Vec3};
use demesne_level::{Brush, Form, Level, Scenery};

use crate::support::{baked, cuboid, point, room};

fn sees(scenery: &Scenery, from: impl Into<Vec3>, to: impl Into<Vec3>) -> bool {
    let cells = scenery.visibility().unwrap();
    cells.seen_from(&cells.cells_touching(point(from)), &[]).holds(&cells.cells_touching(point(to)))
}

fn unlit(mut level: Level) -> Level {
    (level.bake.texel_size, level.bake.samples, level.bake.bounces) = (16.0, 1, 0);
    level
}

/// Walls on a lattice, some with a window, and slabs at odd angles.
fn maze(random: &mut Random) -> Level {
    let mut level = unlit(room([0.0, 0.0, 0.0, 24.0, 5.0, 24.0]));
    level.bake.cell_size = [2.0, 3.0, 4.0][random.below(3) as usize];
    if random.below(2) == 0 {
        level.brushes.remove(4);
    }
    for _ in 0..30 {
        let [x, z] = [(); 2].map(|()| random.below(6) as f64 * 4.1);
        let (dx, dz) = if random.below(2) == 0 { (8.3, 0.1) } else { (0.1, 8.3) };
        let sill = if random.below(4) == 0 { 2.0 } else { 2.2 };
        level.brushes.push(cuboid([x, 0.0, z, x + dx, sill, z + dz]));
        level.brushes.push(cuboid([x, 2.2, z, x + dx, 5.0, z + dz]));
    }
    for _ in 0..12 {
        let centre = Vec3::new(random.between(0.0, 24.0), 2.0, random.between(0.0, 24.0));
        let corner = |_| {
            (centre + Vec3::from([(); 3].map(|()| random.between(-3.0, 3.0)))).as_dvec3().into()
        };
        level.brushes.push(Brush::new(Form::Points((0..6).map(corner).collect())));
    }
    level
}

#[test]
fn nothing_is_hidden_that_a_ray_reaches_and_much_else_is() {
    for seed in 0..4 {
        let mut random = Random::new(seed);
        let level = maze(&mut random);
        let hull = |brush: &Brush| {
            Vec::from_iter(brush.form.corners().unwrap().iter().map(|it| it.as_vec3()))
        };
        let solids = Vec::from_iter(level.brushes.iter().map(|it| Shape::hull(&hull(it)).unwrap()));
        let scenery = baked(&level);
        let mut place = || {
            Vec3::new(
                random.between(-3.0, 30.0),
                random.between(0.0, 6.0),
                random.between(0.0, 24.0),
            )
        };
        let is_open =
            |at: &Vec3| solids.iter().all(|it| it.distance(Vec3::ZERO, Quat::IDENTITY, *at) > 0.01);
        let places = Vec::from_iter(std::iter::repeat_with(&mut place).filter(is_open).take(70));
        let (mut clear, mut blocked, mut hidden) = (0, 0, 0);
        for (&from, &to) in places
            .iter()
            .flat_map(|from| places.iter().map(move |to| (from, to)))
            .filter(|it| it.0.x < it.1.x)
        {
            let stops = |it: &Shape| {
                it.cast_ray(
                    Vec3::ZERO,
                    Quat::IDENTITY,
                    from,
                    (to - from).normalize(),
                    from.distance(to),
                )
            };
            if solids.iter().any(|it| stops(it).is_some()) {
                (blocked, hidden) = (blocked + 1, hidden + usize::from(!sees(&scenery, from, to)));
            } else {
                assert!(
                    sees(&scenery, from, to) && sees(&scenery, to, from),
                    "seed {seed}: {from} to {to}"
                );
                clear += 1;
            }
        }
        assert!(
            clear > 100 && hidden * 4 > blocked,
            "seed {seed}: {clear} clear, {hidden} of {blocked}"
        );
    }
}

#[test]
fn a_thin_slanting_wall_closes_a_room_off_unless_it_has_a_crack() {
    for (top, is_seen) in [(3.0, false), (2.99, true)] {
        let mut level = unlit(room([0.0, 0.0, 0.0, 3.5, 3.0, 3.5]));
        let sides = [[1.0, 0.0, 0.3, 2.21], [-1.0, 0.0, -0.3, -2.2], [0.0, 1.0, 0.0, top]];
        let rest = [[0.0, -1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 3.5], [0.0, 0.0, -1.0, 0.0]];
        level.brushes.push(Brush::new(Form::Planes([sides, rest].concat())));
        let scenery = baked(&level);
        assert_eq!(sees(&scenery, [1.0, 1.0, 1.0], [2.5, 1.0, 1.0]), is_seen);
        assert!(sees(&scenery, [1.0, 1.0, 1.0], [0.2, 2.0, 3.0]));
        assert!(!sees(&scenery, [1.0, 1.0, 1.0], [1.0, 50.0, 1.0]));
    }
}

#[test]
fn a_corridor_hides_what_is_far_round_its_corner() {
    let mut level = unlit(room([0.0, 0.0, 0.0, 32.0, 3.0, 32.0]));
    level.brushes.push(cuboid([0.0, 0.0, 3.0, 29.0, 3.0, 32.0]));
    let scenery = baked(&level);
    assert!(sees(&scenery, [1.0, 1.0, 1.0], [31.0, 1.0, 2.0]));
    assert!(!sees(&scenery, [1.0, 1.0, 1.0], [31.0, 1.0, 16.0]));

    let cells = scenery.visibility().unwrap();
    let in_sight = cells.seen_from(&cells.cells_touching(point([1.0, 1.0, 1.0])), &[]);
    let is_drawn = |at: Vec3| {
        scenery.regions().iter().any(|it| it.bounds.contains(at) && in_sight.holds(&it.cells))
    };
    assert!(is_drawn(Vec3::new(20.0, 0.0, 1.0)) && !is_drawn(Vec3::new(31.0, 0.0, 30.0)));
}
