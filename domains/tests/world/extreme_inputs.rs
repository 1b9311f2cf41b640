//! Nothing that an input can carry panics the world, or leaves it in a state that will not save.

use demesne_domains::*;

use crate::support::*;

const NUMBERS: [f32; 18] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    1e-45,
    1e-7,
    100.0,
    1000.0,
    32767.9,
    32768.0,
    -32768.0,
    1e6,
    1e19,
    f32::MAX,
    f32::MIN,
    f32::INFINITY,
    f32::NAN,
];

#[test]
fn extreme_numbers_are_applied_or_refused_whole() {
    let mut applied = 0;
    for seed in seeds(12) {
        let random = &mut Random::new(seed);
        let rules = if seed % 2 == 0 { rules() } else { ground_at(30_000.0).into() };
        let mut world = Harness::new(rules.clone());
        for name in ["Ada", "Bob"] {
            world.join(name).unwrap();
        }
        for _ in 0..250 {
            let ids: Vec<_> = everything(&world).iter().map(|it| it.id()).collect();
            let input = input(random, &[&ids[..], &ids, &[EntityId(0), NOBODY]].concat());
            let before = world.digest();
            match world.input(input.clone()) {
                Ok(Outcome { subtree: Some(subtree), .. }) => {
                    drop(world.input(Input::Attach(subtree, destination(random, &ids))));
                }
                Ok(_) => applied += 1,
                Err(error) => assert_eq!(world.digest(), before, "{input:?} gave {error}"),
            }
            world.run(1);
            for entity in everything(&world) {
                let pos = entity.pos().unwrap_or_default();
                assert!(pos.abs().max_element() <= 32768.0, "{entity:?} at {pos}: {input:?}");
                assert!(pos.is_finite() && entity.velocity().is_finite(), "{input:?}");
                assert!(entity.orientation().is_normalized(), "{input:?}");
            }
        }
        Rows::of(&world).assert_opens_as(&world);
    }
    assert!(applied > 500, "only {applied} inputs were applied");
}

#[test]
fn the_largest_thing_has_a_sphere_within_the_largest_vis_dist_and_is_seen_from_everywhere() {
    let mut world = world();
    let all = new("thing").with("bbox", CUBE.map(|edge| edge * 32768.0)).with("mode", "fixed");
    let all = world.add(all.at(Vec3::splat(-32768.0)));
    let eye = world.add(new("eye").at(Vec3::splat(32768.0)));
    assert!(world.sees(eye, all));
    assert_eq!(world.get(all).radius(), 1e6);
}

fn input(random: &mut Random, ids: &[EntityId]) -> Input {
    let id = pick(random, ids);
    let whole = [0, 1, 1 << 40, u64::MAX - 1, u64::MAX];
    match random.below(20) {
        0 => Input::Ids(pick(random, &whole)..pick(random, &whole)),
        1 => Input::TakeCharacter { account: text(random), name: text(random) },
        2 => pick(random, &[Input::Join(id), Input::Join(id), Input::Leave(id), Input::LeaveAll]),
        3 => Input::Detach(id),
        4..=6 => Input::Steer { entity: id, propel: vector(random), yaw: Some(number(random)) },
        7 | 8 => {
            let number = Some(pick(random, &whole));
            Input::Act { character: id, number, op: op(random, ids) }
        }
        _ => Input::Admin(op(random, ids)),
    }
}

fn op(random: &mut Random, ids: &[EntityId]) -> Op {
    let (id, other) = (pick(random, ids), pick(random, ids));
    let (name, value) = property(random);
    let op = match random.below(16) {
        0..=2 => {
            let types = ["character", "character", "crate", "house", "eye", "world", "spawn-point"];
            let mut entity = new(pick(random, &types)).with(name, value);
            entity.pos = destination(random, ids).pos;
            Op::create(pick(random, &[ids[0], id]), entity)
        }
        3 => Op::delete(id),
        4..=6 => Op::move_to(id, destination(random, ids)),
        7 => Op::talk(id, text(random)),
        8 => Op::wield(id, text(random), Some(other)),
        9 => pick(random, &[Op::look(id), Op::hit(id, value), Op::use_as(id, name)]),
        _ => Op::set(id, name, value),
    };
    if random.below(4) == 0 { op.by(other) } else { op }
}

fn property(random: &mut Random) -> (&'static str, Value) {
    let names: Vec<_> = known_properties().chain(["bbox", "mass", "mode"].repeat(6)).collect();
    let name = pick(random, &names);
    let value = match name {
        _ if random.below(8) == 0 => {
            pick(random, &[Value::Null, i64::MIN.into(), f64::MAX.into(), NOBODY.into()])
        }
        "bbox" => {
            let (a, b) = (vector(random), vector(random));
            let (min, max) = (a.min(b), a.max(b));
            [min.x, min.y, min.z, max.x, max.y, max.z].into()
        }
        "hull" => [(); 5].map(|()| vector(random)).into(),
        "propel" | "velocity" | "spin" | "entrance" | "exit" => vector(random).into(),
        "planted-rotation" => [(); 4].map(|()| number(random)).into(),
        "planted-on" | "owner" | "launched-by" => (random.below(12) as i64).into(),
        "transforms" => {
            let key = pick(random, &["translate", "translate-scaled"]);
            Value::map([(pick(random, &["own", "a"]), Value::map([(key, vector(random).into())]))])
        }
        "terrain-mod" => {
            let [height, disc] = [(); 2].map(|()| number(random).into());
            Value::map([("type", "adjust".into()), ("height", height), ("disc", disc)])
        }
        "modifiers" => {
            let change =
                Value::map([(pick(random, &["add", "add-fraction"]), number(random).into())]);
            Value::map([(pick(random, &["mass", "speed-ground", "vis-dist"]), change)])
        }
        "domain" => pick(random, &["physical", "inventory", "void", "container", "none"]).into(),
        "mode" => pick(random, &["free", "fixed", "planted", "projectile"]).into(),
        "shape" => pick(random, &["box", "ball", "capsule", "cylinder", "hull"]).into(),
        "terrain" => "land".into(),
        "perceptive" | "portable" | "solid" | "spawn-point" | "floats" | "trigger"
        | "water-body" | "open-to-view" => (random.below(2) == 0).into(),
        _ => number(random).into(),
    };
    (name, value)
}

fn destination(random: &mut Random, ids: &[EntityId]) -> Destination {
    let mut to = Destination::default();
    to.parent = (random.below(3) == 0).then(|| pick(random, ids));
    to.pos = (random.below(3) > 0).then(|| vector(random));
    to.orientation =
        (random.below(3) == 0).then(|| Quat::from_array([(); 4].map(|()| number(random))));
    to.amount = (random.below(8) == 0).then(|| pick(random, &[0, 1, u64::MAX]));
    to
}

fn text(random: &mut Random) -> String {
    pick(random, &["", " ", "Ada", "İß", "a/b", "\0", "hand"])
        .repeat(pick(random, &[1, 1, 16, 9999]))
}

fn vector(random: &mut Random) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| number(random)))
}

/// Mostly in range, or few vectors would get past the first check.
fn number(random: &mut Random) -> f32 {
    let count = if random.below(4) == 0 { NUMBERS.len() } else { 12 };
    pick(random, &NUMBERS[..count])
}
