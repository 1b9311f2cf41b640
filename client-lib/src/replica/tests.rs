use demesne_protocol::motion::{Motion, Turn};
use demesne_protocol::v1::{EntityUpdate, Frame};

use super::*;
use crate::{
    Props, Quat, Value,
    mock::{ADA, AXE, ROCK, ROOT, entity, first_frame, record, reparent},
};

const STRANGER: EntityId = EntityId(77);

fn welcomed() -> Replica {
    let mut replica = Replica::default();
    replica.apply(first_frame()).unwrap();
    replica
}

fn updates(updated: Vec<EntityUpdate>) -> Frame {
    Frame { updated, ..Default::default() }
}

fn set(id: EntityId, name: &str, value: impl Into<Value>) -> EntityUpdate {
    EntityUpdate { id: id.0, props: [(name.into(), value.into())].into(), ..Default::default() }
}

fn children(replica: &Replica, parent: EntityId) -> Vec<EntityId> {
    replica.children(parent).map(Entity::id).collect()
}

#[test]
fn the_first_frame_is_the_whole_view_though_its_top_has_an_unseen_parent() {
    let replica = welcomed();
    assert_eq!(replica.entities().map(Entity::id).collect::<Vec<_>>(), [ROOT, ADA, ROCK, AXE]);
    assert_eq!(children(&replica, ROOT), [ADA, ROCK, AXE]);
    assert!(!replica.contains(replica.entity(ROOT).unwrap().parent().unwrap()));
    assert_eq!((replica.character().unwrap().id(), replica.tick()), (ADA, 100));
}

#[test]
fn an_entity_is_its_type_and_all_that_it_extends() {
    let replica = welcomed();
    let axe = replica.entity(AXE).unwrap();
    assert_eq!(
        ["axe", "tool", "thing", "character"].map(|t| axe.is_a(t)),
        [true, true, true, false]
    );
}

#[test]
fn a_property_hides_the_default_until_it_is_removed() {
    let mut replica = welcomed();
    let events = replica.apply(updates(vec![set(AXE, "mass", 5)])).unwrap();
    assert_eq!(events, [Event::Updated { id: AXE, names: vec!["mass".into()] }]);
    let props: Vec<_> = replica.entity(AXE).unwrap().props().collect();
    assert_eq!(props, [("mass", &5.into()), ("portable", &true.into())]);

    let update = EntityUpdate { removed: vec!["mass".into()], ..set(AXE, "name", "Biter\n") };
    let events = replica.apply(updates(vec![update])).unwrap();
    assert_eq!(events, [Event::Updated { id: AXE, names: vec!["mass".into(), "name".into()] }]);
    assert_eq!(replica.entity(AXE).unwrap().prop("mass"), Some(&2.into()));
    assert_eq!(replica.entity(AXE).unwrap().to_string(), r#"axe 4 "Biter\n""#);
}

#[test]
fn private_properties_arrive_as_an_update_in_the_frame_of_the_appearance() {
    let mut replica = Replica::default();
    replica.apply(Frame { updated: vec![set(ADA, "_gold", 9)], ..first_frame() }).unwrap();
    assert_eq!(replica.character().unwrap().prop("_gold"), Some(&9.into()));
}

#[test]
fn a_type_that_is_sent_again_gives_its_instances_the_new_defaults() {
    let mut replica = welcomed();
    let props = [("mass".into(), 3.into())].into();
    let types = vec![v1::EntityType { name: "axe".into(), props, ..Default::default() }];
    replica.apply(Frame { types, ..Default::default() }).unwrap();
    assert_eq!(replica.entity(AXE).unwrap().prop("mass"), Some(&3.into()));
    assert_eq!(replica.entity(ROCK).unwrap().prop("mass"), None);
}

#[test]
fn an_item_that_is_picked_up_and_wielded_has_no_place_and_is_in_the_hand() {
    let mut replica = welcomed();
    let outfit = Props::from([("hand".into(), AXE.into())]);
    let events = replica.apply(updates(vec![reparent(AXE, ADA), set(ADA, "outfit", outfit)]));
    assert_eq!(events.unwrap()[0], Event::Moved { id: AXE, reparented: true, teleported: true });
    assert_eq!((children(&replica, ROOT), children(&replica, ADA)), (vec![ADA, ROCK], vec![AXE]));
    assert_eq!(replica.entity(AXE).unwrap().pos(), None);
    let ada = replica.character().unwrap();
    assert_eq!((ada.wielded(), ada.equipped("head")), (Some(AXE), None));
}

#[test]
fn motion_is_in_the_steps_of_the_protocol_and_turns_only_with_a_yaw() {
    let mut replica = welcomed();
    let placed =
        record(ADA, Motion { steps: [1024, -1, 0], turn: Some(Turn::Yaw(16_384)), stopped: false });
    replica.apply(Frame { tick: 110, placed, ..Default::default() }).unwrap();
    assert_eq!(replica.character().unwrap().velocity().x, 3.0, "a metre in ten ticks");
    let moved = record(ADA, Motion { steps: [512, 0, -2048], ..Motion::default() });
    replica.apply(Frame { tick: 120, moved, ..Default::default() }).unwrap();

    let ada = replica.character().unwrap();
    assert_eq!(ada.pos(), Some(Vec3::new(1.5, -1.0 / 1024.0, -2.0)));
    assert_eq!(ada.velocity(), Vec3::new(15.0, 0.0, -60.0));
    assert!((ada.orientation() * Vec3::NEG_Z).abs_diff_eq(Vec3::NEG_X, 1e-6));
    assert_eq!(replica.entity(AXE).unwrap().orientation(), Quat::IDENTITY);
}

#[test]
fn the_mover_and_the_tick_hold_through_a_frame_without_them() {
    let mut replica = welcomed();
    assert_eq!((replica.last_input(), replica.mover()), (0, None));
    let mover = Some(v1::Mover { last_input: 8, grounded: true, ..Default::default() });
    replica.apply(Frame { tick: 101, mover, ..Default::default() }).unwrap();
    replica.apply(Frame::default()).unwrap();
    assert_eq!((replica.tick(), replica.last_input()), (101, 8));
    assert!(replica.mover().unwrap().grounded);
}

#[test]
fn a_disappearance_carries_the_last_state_and_precedes_an_appearance() {
    let mut replica = welcomed();
    let appeared = vec![entity(AXE, "axe", ADA, None)];
    let events = replica.apply(Frame { disappeared: vec![AXE.0], appeared, ..Default::default() });
    let [Event::Disappeared(before), Event::Appeared(after)] = &events.unwrap()[..] else {
        panic!("expected a disappearance and an appearance");
    };
    assert_eq!((before.pos(), after.pos()), (Some(Vec3::X), None));
    assert_eq!(children(&replica, ROOT), [ADA, ROCK]);
}

#[test]
fn perceptions_become_events_and_unknown_kinds_are_skipped() {
    use v1::perception::Kind;
    let kinds = [
        Some(Kind::Sound(v1::Sound { speaker: Some(ADA.0), text: "Hi".into() })),
        None,
        Some(Kind::Sight(v1::Sight { entity: ADA.0, name: "wave".into(), data: None })),
    ];
    let perceptions = kinds.map(|kind| v1::Perception { kind }).into();
    let expected = vec![
        Event::Heard { speaker: Some(ADA), text: "Hi".into() },
        Event::Saw { id: ADA, name: "wave".into(), data: Value::NULL },
    ];
    assert_eq!(welcomed().apply(Frame { perceptions, ..Default::default() }), Ok(expected));
}

#[test]
fn a_second_welcome_forgets_the_first_stream() {
    let mut replica = welcomed();
    let mut frame = Frame { tick: 90, ..first_frame() };
    frame.appeared.truncate(2);
    let events = replica.apply(frame).unwrap();
    assert_eq!(events.iter().filter(|event| matches!(event, Event::Disappeared(_))).count(), 4);
    assert_eq!((children(&replica, ROOT), replica.tick()), (vec![ADA], 90));
}

#[test]
fn a_parent_and_its_child_may_swap_places_in_one_frame() {
    let mut replica = welcomed();
    replica.apply(updates(vec![reparent(AXE, ROCK)])).unwrap();
    replica.apply(updates(vec![reparent(ROCK, AXE), reparent(AXE, ROOT)])).unwrap();
    assert_eq!(children(&replica, AXE), [ROCK]);
}

#[test]
fn a_contradictory_frame_is_an_error_and_changes_nothing() {
    let unknown = |id, change| FrameError::UnknownEntity { id, change };
    let gone = |ids: &[u64]| Frame { disappeared: ids.into(), ..Default::default() };
    let arrives = |id, kind| Frame { appeared: vec![entity(id, kind, ROOT, None)], ..gone(&[]) };
    let moved = record(AXE, Motion::default());
    let unsent = |id, name: &str| FrameError::UnknownType { id, type_name: name.into() };

    for (frame, error) in [
        (gone(&[AXE.0, STRANGER.0]), unknown(STRANGER, "disappeared")),
        (gone(&[AXE.0, AXE.0]), unknown(AXE, "disappeared")),
        (updates(vec![set(AXE, "a", 1), set(STRANGER, "a", 1)]), unknown(STRANGER, "was updated")),
        (Frame { moved, ..gone(&[AXE.0]) }, unknown(AXE, "moved")),
        (Frame { placed: vec![4, 9], ..gone(&[]) }, FrameError::BadMotion),
        (arrives(AXE, "axe"), FrameError::AlreadyVisible(AXE)),
        (arrives(STRANGER, "ghost"), unsent(STRANGER, "ghost")),
        (Frame { types: Vec::new(), ..first_frame() }, unsent(ROOT, "thing")),
        (updates(vec![reparent(AXE, AXE)]), FrameError::Cycle(AXE)),
        (updates(vec![reparent(ROOT, AXE)]), FrameError::Cycle(ROOT)),
    ] {
        let mut replica = welcomed();
        assert_eq!(replica.apply(Frame { tick: 101, ..frame }), Err(error));
        assert_eq!(format!("{replica:?}"), format!("{:?}", welcomed()));
    }
}
