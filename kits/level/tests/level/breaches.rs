use demesne_domains::{
    Context, Error, Flow, Harness, NewEntity, Op, Random, Rules, Ruleset, TypeDeclaration, Vec3,
    Verb,
};
use demesne_gameplay::{Build, Grids, Reach};
use demesne_level::{Cut, Level, Levels, Light, Piece, Scenery, breach};

use crate::running::{DOORWAY, knows, two_rooms, walk};
use crate::support::{baked, cuboid, shown};

/// The op `blast` breaches at its data, `[x, y, z]`, and fails if nothing is cut.
struct Blasts;

impl Ruleset for Blasts {
    fn name(&self) -> &str {
        "blasts"
    }

    fn on_op(&self, context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
        let Verb::Named { data, .. } = &op.verb else { return Ok(Flow::Continue) };
        let is_cut = breach(context, op.to, data.as_vec3().unwrap(), 1.4)?;
        Ok(if is_cut { Flow::Handled } else { Flow::Continue })
    }
}

fn walled() -> Level {
    let (mut level, mut wall) = (two_rooms(), cuboid(DOORWAY));
    wall.breakable = true;
    level.brushes.push(wall);
    level.lights.push(Light::at([2.0, 2.0, 3.0]));
    level
}

fn rules() -> (Rules, Vec<NewEntity>) {
    let (rules, seeds) =
        Levels::install(demesne_gameplay::with_rulesets(Rules::builder()), baked(&walled()));
    let world = TypeDeclaration::new("world").with("rulesets", ["level", "blasts", "actors"]);
    (rules.with_ruleset(Blasts).with_type(world).build().unwrap(), seeds)
}

fn start() -> (Harness, i64) {
    let (rules, seeds) = rules();
    let keys = seeds.iter().filter_map(|it| it.props.get("fixture")?.as_i64());
    let (key, mut world) = (keys.max().unwrap(), Harness::new(rules));
    seeds.into_iter().for_each(|seed| _ = world.create(seed).unwrap());
    (world, key)
}

fn blast(world: &mut Harness, at: impl Into<Vec3>) -> bool {
    world.admin(Op::named(world.root().id(), "blast", at.into())).is_ok()
}

#[test]
fn a_breach_opens_a_wall_to_sight_and_to_walkers_and_is_saved() {
    let (mut world, _) = start();
    let ada = world.join("Ada").unwrap();
    let enemy = world.create(NewEntity::of("character").at([9.0, 0.0, 1.0])).unwrap();
    assert!(walk(&mut world, ada, Vec3::X, 40).x < 4.61 && !knows(&world, ada, enemy));
    assert!(!blast(&mut world, [5.0, 1.0, 0.3]), "that wall is not breakable");
    assert!(blast(&mut world, [4.9, 1.0, 3.0]));
    assert!(!blast(&mut world, [4.9, 1.0, 3.0]), "nothing is left there");

    world.restart(rules().0).unwrap();
    world.join("Ada").unwrap();
    world.run(1);
    assert!(knows(&world, ada, enemy));
    assert!(walk(&mut world, ada, Vec3::X, 20).x > 6.0);
    let above = world.root().cast_ray(Vec3::new(4.0, 2.8, 3.0), Vec3::X, 9.0, |it| it.is_solid());
    assert!((above.unwrap().unwrap().distance - 0.9).abs() < 1e-3, "the lintel is left");
}

#[test]
fn pieces_fill_just_what_the_cuts_leave() {
    let (scenery, key, mut random) = (Scenery::new(walled()).unwrap(), start().1, Random::new(3));
    let volume = |cuts: &[Cut]| scenery.pieces(key, cuts).iter().map(Piece::volume).sum::<f32>();
    assert!((volume(&[]) - 0.2 * 3.0 * 2.0).abs() < 1e-5);
    for _ in 0..20 {
        let centre =
            Vec3::new(random.between(4.5, 5.5), random.between(0.0, 3.0), random.between(2.0, 4.0));
        let cut = Cut::new(centre, random.between(0.6, 1.2));
        let mut place = || {
            Vec3::new(random.between(4.9, 5.1), random.between(0.0, 3.0), random.between(2.0, 4.0))
        };
        let distances = Vec::from_iter((0..4000).map(|_| place().distance(centre) / cut.radius));
        let outside =
            |radii: f32| distances.iter().filter(|&&it| it > radii).count() as f32 / 4000.0 * 1.2;
        assert!((outside(1.15) - 0.05..outside(0.9) + 0.03).contains(&volume(&[cut])), "{cut:?}");
        assert!(
            scenery.pieces(key, &[cut]).iter().all(|it| it.brush() == walled().brushes.len() - 1)
        );
    }
}

#[test]
fn a_piece_keeps_its_light_and_only_new_faces_take_the_neutral_texel() {
    let (scenery, key) = (baked(&walled()), start().1);
    let cut = Cut::new(Vec3::new(4.9, 1.0, 3.0), 0.8);
    let [whole, breached] = [&[][..], &[cut]].map(|cuts| scenery.fixture_surfaces(key, cuts));
    let light = |surfaces, y, z| shown(&scenery, surfaces, Vec3::new(-0.1, y, z), Vec3::NEG_X);
    assert!(light(&whole, -0.5, 0.0).is_some() && light(&breached, -0.5, 0.0).is_none());
    for (y, z) in [(1.0, 0.0), (0.4, 0.7), (-1.4, -0.9)] {
        let [before, after] = [&whole, &breached].map(|it| light(it, y, z).unwrap());
        assert!(before.x > 0.1 && before.abs_diff_eq(after, 0.005), "{before} {after}");
    }
    let is_neutral = |it: &demesne_level::Vertex| it.lightmap == demesne_domains::Vec2::ONE;
    assert!(
        !whole[0].vertices.iter().any(is_neutral) && breached[0].vertices.iter().any(is_neutral)
    );
    assert!(
        breached[0].vertices.iter().filter(|it| it.normal.x.abs() == 1.0).all(|it| !is_neutral(it))
    );
}

#[test]
fn a_wall_that_is_cut_over_and_over_goes_without_a_refusal() {
    let (mut world, _) = start();
    let mut random = Random::new(5);
    let cuts = (0..400).filter(|step| {
        let x = 3.6 + *step as f32 * 0.004;
        blast(&mut world, [x, random.between(0.0, 3.0), random.between(2.0, 4.0)])
    });
    assert!((5..=32).contains(&cuts.count()));
    let left = world.root().children().find(|it| it.prop("cuts").is_some()).unwrap();
    assert!(!left.is_solid());
}

#[test]
fn actors_find_their_way_through_a_breach() {
    let (mut world, _) = start();
    let has_way = |world: &Harness| {
        let (grid, body) =
            (Grids::of(world.root()).unwrap(), Build::new(0.3, 1.8, Reach::new(4.5, 9.81, 4.0)));
        grid.route(Vec3::new(1.0, 0.0, 1.0), Vec3::new(9.0, 0.0, 1.0), &body).is_some()
    };
    assert!(!has_way(&world));
    assert!(blast(&mut world, [4.9, 1.0, 3.0]));
    assert!(has_way(&world));
}
