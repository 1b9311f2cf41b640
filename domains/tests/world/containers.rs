//! Containers, owners and locks.

use demesne_domains::*;

use crate::support::*;

fn chest() -> NewEntity {
    new("container").at([1.0, 0.0, 0.0])
}

#[test]
fn nested_containers_open_one_by_one_and_close_together_out_of_reach() {
    let mut world = world();
    let chest = world.add(chest());
    let [item, casket] = ["thing", "container"].map(|name| world.add_in(chest, new(name)));
    let gem = world.add_in(casket, new("thing"));
    let ada = world.join("Ada").unwrap();
    world.take_outputs();
    world.act(ada, Op::use_as(chest, "open")).unwrap();
    assert_eq!(world.take_sightings(ada), [(item, true), (casket, true)]);
    world.act(ada, Op::use_as(casket, "open")).unwrap();
    assert_eq!(world.take_sightings(ada), [(gem, true)]);

    world.step([steer(ada, [-1.0, 0.0, 0.0])]);
    world.run(29);
    assert_eq!(world.take_sightings(ada), [(item, false), (casket, false), (gem, false)]);
    world.step([steer(ada, [1.0, 0.0, 0.0])]);
    world.run(29);
    assert_eq!(world.take_sightings(ada), []);
    world.act(ada, Op::use_as(chest, "open")).unwrap();
    assert_eq!(world.take_sightings(ada), [(item, true), (casket, true)]);
}

#[test]
fn a_container_closes_when_told_to_moved_locked_or_left() {
    for way in 0..4 {
        let mut world = world();
        let chest = world.add(chest());
        let item = world.add_in(chest, new("thing"));
        let [ada, bob] = ["Ada", "Bob"].map(|name| world.join(name).unwrap());
        world.act(ada, Op::use_as(chest, "open")).unwrap();
        assert!(world.sees(ada, item) && !world.sees(bob, item));
        match way {
            0 => world.act(ada, Op::use_as(chest, "close")).unwrap(),
            1 => world.act(ada, Op::move_to(chest, ada)).unwrap(),
            2 => world.must(Op::set(chest, "locked", true)),
            _ => [Input::Leave(ada), Input::Join(ada)]
                .into_iter()
                .for_each(|it| _ = world.input(it).unwrap()),
        }
        assert!(!world.sees(ada, item), "way {way}");
    }
}

#[test]
fn things_go_in_and_out_only_while_it_is_open_and_has_room() {
    let mut world = world();
    let chest = world.add(chest().with("capacity", 2));
    let stored = world.add_in(chest, new("thing"));
    let ada = world.join("Ada").unwrap();
    let [a, b] = [(); 2].map(|()| world.add_in(ada, new("thing")));
    world.refuses(ada, Op::move_to(a, chest), "has open");
    world.refuses(ada, Op::move_to(stored, ada), "there is no entity");
    world.act(ada, Op::use_as(chest, "open")).unwrap();
    world.act(ada, Op::move_to(a, chest)).unwrap();
    world.refuses(ada, Op::move_to(b, chest), "capacity is 2");
    world.refuses(ada, Op::move_to(chest, chest), "cycle");
    world.act(ada, Op::move_to(stored, ada)).unwrap();
    world.act(ada, Op::move_to(b, chest)).unwrap();
}

#[test]
fn a_lock_yields_to_its_owner_and_to_a_key_carried_in_any_bag() {
    let mut world = world();
    let [ada, bob] = ["Ada", "Bob"].map(|name| world.join(name).unwrap());
    let chest = world.add(chest().with("lock", "brass").with("owner", ada));
    world.act(ada, Op::use_as(chest, "lock")).unwrap();
    world.refuses(ada, Op::use_as(chest, "open"), "locked");
    world.add_in(bob, new("thing").with("key", "iron"));
    world.refuses(bob, Op::use_as(chest, "unlock"), "no key");
    let unlock = &world.get(chest).uses(world.get(bob))[1];
    assert!(
        world.get(chest).check_use(world.get(bob), unlock).unwrap_err().message.contains("no key")
    );
    world.add_in(bob, new("container").holding(new("thing").with("key", "brass")));
    world.act(bob, Op::use_as(chest, "unlock")).unwrap();
    world.act(bob, Op::use_as(chest, "open")).unwrap();
}

#[test]
fn nobody_takes_what_is_someone_elses_or_locked() {
    let mut world = world();
    let [ada, bob] = ["Ada", "Bob"].map(|name| world.join(name).unwrap());
    let ring = new("thing").with("owner", ada);
    let (loose, boxed) = (world.add(ring.clone()), world.add(chest().holding(ring)));
    let safe = world.add(chest().with("locked", true));
    world.refuses(bob, Op::move_to(loose, bob), "belongs to someone else");
    world.refuses(bob, Op::move_to(boxed, bob), "someone else's");
    world.refuses(bob, Op::move_to(safe, bob), "locked");
    world.must(Op::move_to(safe, boxed));
    world.refuses(ada, Op::move_to(boxed, ada), "something locked");
    world.must(Op::set(boxed, "owner", bob));
    world.act(bob, Op::move_to(boxed, bob)).unwrap();
    world.act(ada, Op::move_to(loose, ada)).unwrap();
}

#[test]
fn a_deleted_box_spills_into_a_full_chest() {
    let mut world = world();
    let chest = world.add(chest().with("capacity", 1));
    let casket = world.add_in(chest, new("container").holding(new("thing")).holding(new("thing")));
    world.must(Op::delete(casket));
    assert_eq!(world.get(chest).children().len(), 2);
}
