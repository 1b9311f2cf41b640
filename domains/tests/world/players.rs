//! A player's life: creation, joining, acting, leaving and deletion.

use std::collections::BTreeSet;

use demesne_domains::*;

use crate::support::*;

fn with_players(change: impl FnOnce(&mut PlayerSettings)) -> Harness {
    let mut settings = Settings::default();
    change(&mut settings.players);
    Harness::new(builder().with_settings(settings).build().unwrap())
}

fn take(world: &mut Harness, account: &str, name: &str) -> Result<(EntityId, bool), Error> {
    let taken = world.input(Input::TakeCharacter { account: account.into(), name: name.into() })?;
    Ok((taken.entity.unwrap().id(), taken.created))
}

#[test]
fn a_character_is_created_once_and_parked_and_its_name_is_its_accounts() {
    let mut world = world();
    let (id, created) = take(&mut world, "ada", "Robin").unwrap();
    assert!(created && world.get(id).is_parked());
    assert_eq!(world.get(id).prop("name"), Some(&"Robin".into()));
    assert_eq!(take(&mut world, "ADA", "robin"), Ok((id, false)));
    assert_eq!(code(take(&mut world, "bob", "ROBIN")), Code::Duplicate);
    for name in ["", " x", "a/b", "...", &"x".repeat(33)] {
        assert_eq!(code(take(&mut world, "bob", name)), Code::Invalid);
    }
    assert_eq!(world.entity_count(), 2);
}

#[test]
fn an_account_has_a_limited_number_of_characters() {
    let mut world = world();
    for at in 0..limits::CHARACTERS {
        take(&mut world, "ada", &format!("c{at}")).unwrap();
    }
    assert_eq!(code(take(&mut world, "ada", "more")), Code::Limit);
}

#[test]
fn a_new_character_gets_the_kit_and_a_returning_one_does_not() {
    let mut world =
        with_players(|players| players.kit = vec![new("cube").in_slot("hand"), new("crate")]);
    let ada = world.join("Ada").unwrap();
    world.input(Input::Leave(ada)).unwrap();
    world.join("Ada").unwrap();
    let kit: Vec<_> = world.get(ada).children().collect();
    assert!(kit.iter().map(|item| item.entity_type().name()).eq(["cube", "crate"]));
    assert_eq!(world.get(ada).equipped("hand"), Some(kit[0].id()));
}

#[test]
fn new_characters_are_spread_over_the_spawn_points_which_they_do_not_see() {
    let mut world = Harness::new(ground_at(5.0));
    let house = world.add(new("house"));
    let outdoors = world.add(new("spawn-point").at([30.0, 0.0, 0.0]));
    let indoors = world.add_in(house, new("spawn-point").at([-3.0, 0.0, 0.0]));
    let mut places = BTreeSet::new();
    for at in 0..20 {
        let id = world.join(&format!("p{at}")).unwrap();
        assert!(!world.sees(id, outdoors) && !world.sees(id, indoors));
        places.insert((world.parent(id), world.pos(id).as_ivec3().to_array()));
    }
    assert_eq!(places, [(world.root_id(), [30, 5, 0]), (house, [-3, 0, 0])].into());
}

#[test]
fn hooks_run_once_each_in_the_order_of_a_life() {
    let on_hook = |context: &mut Context<'_>, hook: &Hook<'_>| {
        context.emit(hook.name, hook.subject, 0);
        Ok(())
    };
    let mut world = Script { on_hook, ..Script::default() }.world();
    let ada = world.join("Ada").unwrap();
    world.step([Input::Join(ada), Input::Leave(ada), Input::Leave(ada)]);
    world.must(Op::delete(ada));
    assert_eq!(
        world.take_emitted_names().join(" "),
        "created character-created join leave deleting"
    );
}

#[test]
fn a_hook_can_refuse_a_join_but_not_a_leave() {
    let on_hook = |context: &mut Context<'_>, hook: &Hook<'_>| {
        let banned = context.entity(hook.subject)?.prop("banned").is_some();
        if banned { Err(veto()) } else { Ok(()) }
    };
    let mut world = Script { on_hook, ..Script::default() }.world();
    let ada = world.join("Ada").unwrap();
    world.must(Op::set(ada, "banned", true));
    let events = &world.step([Input::Leave(ada)]).events;
    assert!(matches!(events[..], [Event::Failed { .. }, Event::Left(_)]));
    assert_eq!(world.join("Ada"), Err(veto()));
    assert!(world.get(ada).is_parked() && world.online().is_empty());
}

#[test]
fn a_ruleset_that_handles_the_create_does_not_give_the_player_the_world() {
    let on_op = |_: &mut Context<'_>, _: &mut Op| Ok(Flow::Handled);
    let mut world = Script { on_op, ..Script::default() }.world();
    assert_eq!(code(take(&mut world, "ada", "Ada")), Code::Conflict);
    assert!(!world.root().is_parked() && world.characters("ada").is_empty());
}

#[test]
fn a_parked_character_is_out_of_the_world_and_returns_where_it_was() {
    let mut world = world();
    let ada = world.join("Ada").unwrap();
    world.must(Op::move_to(ada, [3.0, 0.0, 0.0]));
    let bob = world.join("Bob").unwrap();
    world.step([steer(ada, [0.0, 0.0, 1.0]), Input::Leave(ada), steer(bob, [1.0, 0.0, 0.0])]);
    world.run(44);
    assert_near(world.pos(bob).x, 6.0, 0.05);
    assert!(!world.sees(bob, ada) && world.get(ada).view().is_empty());
    assert_eq!(code(world.act(ada, Op::look(ada))), Code::Conflict);

    assert_eq!(world.join("Ada"), Ok(ada));
    world.run(5);
    assert_near(world.pos(ada).distance(Vec3::new(3.0, 0.0, 0.0)), 0.0, 0.01);
    assert!(world.sees(bob, ada) && world.sees(ada, bob));
}

#[test]
fn sight_inside_a_margin_is_kept_across_a_login_and_rebuilt_when_a_save_opens() {
    let mut world = world();
    let ada = world.join("Ada").unwrap();
    let [seen, _unseen] =
        [5.0, 10.5].map(|x| world.add(new("thing").with("vis-dist", 10).at([x, 0.0, 0.0])));
    world.must(Op::move_to(seen, [10.5, 0.0, 0.0]));
    world.step([Input::Leave(ada)]);
    world.run(3);
    world.join("Ada").unwrap();
    assert_eq!(world.others_seen(ada), [seen]);
    world.restart(rules()).unwrap();
    world.join("Ada").unwrap();
    assert_eq!(world.others_seen(ada), []);
}

#[test]
fn a_character_that_stays_is_seen_standing_still() {
    let mut world = with_players(|players| players.on_leave = OnLeave::Stay);
    let (ada, eye) = (world.join("Ada").unwrap(), world.add(new("eye")));
    world.step([steer(ada, [1.0, 0.0, 0.0])]);
    let left_at = world.pos(ada);
    world.step([Input::Leave(ada)]);
    world.run(10);
    assert!(world.sees(eye, ada) && world.online().is_empty());
    assert_eq!(world.pos(ada), left_at);
}

#[test]
fn a_character_with_all_the_properties_that_it_can_hold_still_leaves_and_returns() {
    let mut world = world();
    let (ada, bob) = (world.join("Ada").unwrap(), world.join("Bob").unwrap());
    // It has a name and an account already.
    world.must(Op::patch(ada, (2..limits::PROPS).map(|at| (format!("p{at}"), 1.into())).collect()));
    world.input(Input::LeaveAll).unwrap();
    assert!(world.get(ada).is_parked() && world.get(bob).is_parked());
    assert_eq!(world.join("Ada"), Ok(ada));
}

#[test]
fn an_action_number_commits_with_its_effects_and_is_never_applied_twice() {
    let mut world = world();
    let ada = world.join("Ada").unwrap();
    let act = |number, op| Input::Act { character: ada, number, op };
    let talk = || Op::talk(ada, "hi");
    world.input(act(Some(5), talk())).unwrap();
    assert_eq!(code(world.input(act(Some(6), Op::look(NOBODY)))), Code::NotFound);
    world.input(act(None, talk())).unwrap();
    world.restart(rules()).unwrap();
    world.join("Ada").unwrap();
    assert_eq!(world.last_action(ada), 5);
    for (number, refusal) in [(4, Code::Conflict), (5, Code::Duplicate)] {
        assert_eq!(code(world.input(act(Some(number), talk()))), refusal);
    }
    for number in [0, 6 + limits::ACTION_LEAP, u64::MAX] {
        assert_eq!(code(world.input(act(Some(number), talk()))), Code::Invalid);
    }
    world.input(act(Some(5 + limits::ACTION_LEAP), talk())).unwrap();
}

#[test]
fn leaving_and_joining_does_not_break_a_fall() {
    let mut world = world();
    let [ada, bob] = ["Ada", "Bob"].map(|name| world.join(name).unwrap());
    world.must(Op::move_to(ada, [0.0, 50.0, 0.0]));
    world.must(Op::move_to(bob, [5.0, 50.0, 0.0]));
    for _ in 0..5 {
        world.run(10);
        world.input(Input::Leave(ada)).unwrap();
        world.input(Input::Join(ada)).unwrap();
    }
    assert!(world.pos(bob).y < 40.0);
    assert_eq!(world.pos(ada).y, world.pos(bob).y);
}

#[test]
fn a_character_that_was_edited_out_of_a_save_can_be_made_again() {
    let mut world = world();
    let ada = world.join("Ada").unwrap();
    let mut save = Save::default();
    for Row { key, value } in world.save().rows() {
        if !key.ends_with(&ada.0.to_be_bytes()) {
            save.add_row(&key, &value.unwrap()).unwrap();
        }
    }
    let mut edited = World::open(rules(), save).unwrap();
    let take = Input::TakeCharacter { account: "Ada".into(), name: "Ada".into() };
    let outcomes = edited.apply([Input::Ids(9000..9999), Input::LeaveAll, take]).outcomes;
    assert!(outcomes[2].as_ref().unwrap().created);
    assert_eq!(Vec::from_iter(edited.characters("Ada").iter().map(|it| it.id.0)), [9000]);
}

#[test]
fn deleting_a_character_frees_its_name_and_drops_what_it_carried() {
    let mut world = with_players(|players| players.kit = vec![new("thing").in_slot("hand")]);
    let ada = world.join("Ada").unwrap();
    let item = world.get(ada).equipped("hand").unwrap();
    world.must(Op::delete(ada));
    assert!(world.online().is_empty() && world.characters("Ada").is_empty());
    assert_eq!(world.parent(item), world.root_id());
    assert!(take(&mut world, "bob", "Ada").is_ok_and(|(id, created)| created && id > item));
}

#[test]
fn only_a_players_character_can_join() {
    let mut world = world();
    let guard = world.add(new("character"));
    assert_eq!(code(world.input(Input::Join(guard))), Code::Invalid);
}
