//! A damaged save or checkpoint is refused, or opens into a world that runs. It never panics.

use std::sync::Arc;

use demesne_domains::*;

use crate::support::*;

/// A world with a row of every kind, and a cube whose numbers are easy to find in its row.
fn furnished() -> (Harness, Arc<Rules>, EntityId) {
    let mut world = Script::timers().world();
    let cube = new("cube").with("vis-dist", 77.5).with("talk-range", 66.5).at([12.5, 1.0, 0.0]);
    let cube = world.add(cube);
    let ada = world.join("Ada").unwrap();
    world.add_in(ada, new("thing").in_slot("hand"));
    world
        .add(new("house").with("bbox", [-9.5, 0.0, -9.5, 9.5, 5.0, 9.5]).holding(new("character")));
    world.must(Op::named(cube, "bell", 5));
    world.step([steer(ada, [1.0, 1.0, 0.0])]);
    let rules = world.rules().clone();
    (world, rules, cube)
}

fn key(id: EntityId) -> Vec<u8> {
    [&b"e"[..], &id.0.to_be_bytes()].concat()
}

fn damage(random: &mut Random, bytes: &mut Vec<u8>) {
    let at = random.below(bytes.len() as u64) as usize;
    match random.below(8) {
        0 => bytes.truncate(at),
        1 => bytes[at] = random.bits() as u8,
        2 | 3 => bytes[at] = pick(random, &[0x00, 0x7f, 0xff, 0xc0]),
        _ => bytes[at] ^= 1 << random.below(8),
    }
}

/// Uses a world that opened, and expects it to be as sound as any other.
fn exercise(mut world: World, rules: &Arc<Rules>) {
    let ids: Vec<_> = everything(&world).iter().map(|it| it.id()).collect();
    let create = Input::Admin(Op::create(world.root().id(), new("eye")));
    world.step([Input::Ids(1 << 40..1 << 41), create]);
    assert!(world.ids_left() < u64::MAX);
    world.step(ids.iter().map(|&id| Input::Admin(Op::talk(id, "hello"))));
    world.step([Input::LeaveAll]);
    world.step(ids.iter().rev().take(3).map(|&id| Input::Admin(Op::delete(id))));
    assert_eq!(Rows::of(&world).open(rules).unwrap().entity_count(), world.entity_count());
}

#[test]
fn rows_with_random_damage_are_refused_or_open_into_a_world_that_runs() {
    let (world, rules, _) = furnished();
    let whole = Rows::of(&world);
    let keys: Vec<_> = whole.0.keys().cloned().collect();
    let mut refused = 0;
    for seed in seeds(15) {
        let random = &mut Random::new(seed);
        for _ in 0..100 {
            let (mut rows, mut key) = (whole.clone(), pick(random, &keys));
            let mut value = rows.0.remove(&key).unwrap();
            let part = if random.below(8) == 0 { &mut key } else { &mut value };
            damage(random, part);
            rows.0.insert(key, value);
            rows.open(&rules).map_or_else(|_| refused += 1, |world| exercise(world, &rules));
        }
    }
    assert!(refused > 100);
}

#[test]
fn a_checkpoint_with_random_damage_is_refused_or_restores_a_world_that_runs() {
    let (world, rules, _) = furnished();
    let (whole, mut refused) = (world.checkpoint(), 0);
    for seed in seeds(8) {
        let random = &mut Random::new(seed);
        for _ in 0..100 {
            let mut bytes = whole.as_bytes().to_vec();
            damage(random, &mut bytes);
            World::restore(rules.clone(), &Checkpoint::from_bytes(bytes))
                .map_or_else(|_| refused += 1, |world| exercise(world, &rules));
        }
    }
    assert!(refused > 100);
}

#[test]
fn a_checkpoint_whose_block_of_ids_runs_backwards_is_refused() {
    let world = World::new(rules(), 0x7000_0000..0x7100_0000).unwrap();
    let mut bytes = world.checkpoint().as_bytes().to_vec();
    overwrite(&mut bytes, 0x7100_0000_u32.to_be_bytes(), 0x6000_0000_u32.to_be_bytes());
    let restored = World::restore(rules(), &Checkpoint::from_bytes(bytes));
    assert!(matches!(restored.err(), Some(LoadError::Damaged(_))));
}

#[test]
fn a_checkpoint_with_a_rigid_body_that_is_no_entity_is_refused() {
    let mut world = World::new(rules(), 0x7000_0000..0x7100_0000).unwrap();
    let cube = new("cube").with("mode", "free").with("mass", 5).at([0.0, 20.0, 0.0]);
    let create = Input::Admin(Op::create(world.root().id(), cube));
    let id = world.step([create]).outcomes.remove(0).unwrap().entity.unwrap().id();
    let (whole, id) = (world.checkpoint().as_bytes().to_vec(), (id.0 as u32).to_be_bytes());
    let places = Vec::from_iter((0..whole.len()).filter(|&at| whole[at..].starts_with(&id)));
    let mut causes = String::new();
    // Its id is changed at one place, or at all from there on.
    for changed in (0..places.len()).flat_map(|from| [&places[from..=from], &places[from..]]) {
        let mut bytes = whole.clone();
        changed.iter().for_each(|at| bytes[at + 1] = 0x55);
        match World::restore(rules(), &Checkpoint::from_bytes(bytes)) {
            Ok(world) => exercise(world, &rules()),
            Err(error) => causes += &error.to_string(),
        }
    }
    assert!(causes.contains("two lists") && causes.contains("does not hold"), "{causes}");
}

#[test]
fn a_place_that_no_world_holds_is_damage() {
    let (world, rules, cube) = furnished();
    for x in [f32::NAN, f32::INFINITY, 40_000.0, -1e30] {
        let mut rows = Rows::of(&world);
        overwrite(rows.0.get_mut(&key(cube)).unwrap(), 12.5_f32.to_be_bytes(), x.to_be_bytes());
        assert!(matches!(rows.open(&rules).err(), Some(LoadError::Damaged(_))), "{x}");
    }
}

#[test]
fn a_stored_property_that_a_write_would_refuse_makes_its_entity_inert_until_it_is_mended() {
    let (world, rules, cube) = furnished();
    for (name, old) in [("vis-dist", 77.5_f64), ("talk-range", 66.5)] {
        for bad in [f64::NAN, -5.0, 1e300] {
            let mut rows = Rows::of(&world);
            overwrite(rows.0.get_mut(&key(cube)).unwrap(), old.to_be_bytes(), bad.to_be_bytes());
            let mut world = rows.open(&rules).unwrap();
            world.apply([Input::Admin(Op::set(cube, "solid", false))]);
            assert!(world.entity(cube).unwrap().is_inert(), "{name} {bad}");
            world.apply([Input::Admin(Op::set(cube, name, 20))]);
            assert!(!world.entity(cube).unwrap().is_inert(), "{name} {bad}");
        }
    }
}

#[test]
fn a_save_without_its_clock_or_its_root_is_damaged() {
    let (world, rules, _) = furnished();
    for lost in [b"c".to_vec(), key(world.root_id())] {
        let mut rows = Rows::of(&world);
        rows.0.remove(&lost);
        assert!(matches!(rows.open(&rules).err(), Some(LoadError::Damaged(_))));
    }
}

#[test]
fn a_clock_about_to_overflow_or_behind_its_queue_is_damage() {
    let (world, rules, _) = furnished();
    for (tick, arrivals) in [(u64::MAX, 9), (1, u64::MAX), (1, 0)] {
        let mut rows = Rows::of(&world);
        let clock = rmp_serde::to_vec(&(SAVE_FORMAT, (tick, 0, arrivals))).unwrap();
        rows.0.insert(b"c".to_vec(), clock);
        assert!(
            matches!(rows.open(&rules).err(), Some(LoadError::Damaged(_))),
            "{tick} {arrivals}"
        );
    }
}

#[test]
fn a_save_from_a_later_release_is_refused_by_its_version() {
    let clock = rmp_serde::to_vec(&(SAVE_FORMAT + 1, "another layout")).unwrap();
    assert_eq!(Save::default().add_row(b"c", &clock), Err(LoadError::Newer(SAVE_FORMAT + 1)));
}
