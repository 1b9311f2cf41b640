//! What frames cost, and who gets what when not all fits.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::task::Poll;

use demesne_client_lib::{self as client, Replica};
use demesne_domains::{EntityId, Input, NewEntity, Op, Random, Rules, TypeDeclaration, Vec3};
use demesne_protocol::{motion, v1};
use demesne_server::Harness;
use prost::Message;

use super::rig::{Rig, builder};

fn server() -> Harness {
    let pebble = TypeDeclaration::new("pebble").with("mode", "fixed").with("vis-dist", 500);
    let ball = TypeDeclaration::new("football").with("shape", "ball").with("mass", 1);
    let ball = ball.with("bbox", [-0.5, -0.5, -0.5, 0.5, 0.5, 0.5]).with("vis-dist", 500);
    let ghost = TypeDeclaration::new("ghost").with("speed-ground", 6).with("vis-dist", 500);
    Harness::new(builder().with_type(pebble).with_type(ball).with_type(ghost).build().unwrap())
}

fn create(server: &mut Harness, all: impl IntoIterator<Item = NewEntity>) -> Vec<EntityId> {
    let root = server.root().id();
    let made = server.step(all.into_iter().map(|new| Input::Admin(Op::create(root, new))));
    made.outcomes.into_iter().map(|it| it.unwrap().entity.unwrap().id()).collect()
}

fn scattered(name: &str, count: usize, range: f32) -> impl Iterator<Item = NewEntity> {
    let mut random = Random::new(count as u64);
    (0..count).map(move |_| {
        NewEntity::of(name).at([random.between(-range, range), 3.0, random.between(-range, range)])
    })
}

/// An observer at the origin that has all its view.
fn watch(server: &mut Harness) -> (EntityId, Replica) {
    let eye = create(server, [NewEntity::of("pebble").with("perceptive", true)])[0];
    let mut replica = Replica::default();
    server.connect(eye);
    while server.owes_any() {
        server.idle();
    }
    server.take_frames(eye).into_iter().for_each(|frame| drop(replica.apply(frame).unwrap()));
    (eye, replica)
}

fn turns(walkers: &[EntityId], tick: u32) -> Vec<Input> {
    let turn = |(&entity, at): (&EntityId, u32)| {
        let yaw = (at + tick) as f32 * 0.3;
        Input::Steer { entity, propel: Vec3::new(yaw.sin(), 0.0, yaw.cos()), yaw: Some(yaw) }
    };
    walkers.iter().zip(0..).map(turn).collect()
}

#[test]
fn motion_costs_at_most_ten_bytes_and_rest_costs_nothing() {
    let mut server = server();
    let walkers = create(&mut server, scattered("ghost", 50, 40.0));
    let throw = |it: NewEntity| it.with("velocity", [3, 2, 1]).with("spin", [1, 2, 3]);
    let balls = create(&mut server, scattered("football", 20, 40.0).map(throw));
    let (eye, _) = watch(&mut server);
    for tick in 0..20 {
        server.step(turns(&walkers, tick));
        let [frame] = &server.take_frames(eye)[..] else { panic!("one frame a tick") };
        assert_eq!(motion::read(&frame.moved).unwrap().len(), 70);
        assert!(frame.encoded_len() <= 70 * 10, "{} bytes", frame.encoded_len());
    }
    server.step(walkers.iter().map(|&entity| Input::Steer {
        entity,
        propel: Vec3::ZERO,
        yaw: None,
    }));
    server.step(balls.iter().map(|&id| Input::Admin(Op::set(id, "mode", "fixed"))));
    (0..60).for_each(|_| drop(server.step([])));
    server.take_frames(eye);
    server.step([]);
    assert_eq!(server.take_frames(eye), []);
}

#[test]
fn a_first_view_of_twenty_thousand_streams_in_nearest_first_within_the_budget() {
    let mut server = server();
    let holding = |it: NewEntity| it.holding(NewEntity::of("pebble"));
    create(&mut server, scattered("pebble", 10_000, 99.0).map(holding));
    let eye = create(&mut server, [NewEntity::of("pebble").with("perceptive", true)])[0];
    server.connect(eye);
    let (mut replica, mut bytes, mut furthest, mut types) = (Replica::default(), 0, 0.0_f32, 0);
    let here = server.entity(eye).unwrap().pos().unwrap();
    for tick in 1.. {
        for frame in server.take_frames(eye) {
            (bytes, types) = (bytes + frame.encoded_len(), types + frame.types.len());
            let mut arrived = Vec::new();
            for entity in &frame.appeared {
                let is_held = |id| replica.contains(client::EntityId(id)) || arrived.contains(&id);
                assert!(entity.parent.is_none_or(is_held), "parents arrive before children");
                arrived.push(entity.id);
                if let Some(pos) =
                    entity.pos.filter(|_| entity.parent == Some(server.root().id().0))
                {
                    let distance = Vec3::from_array(pos.into()).distance(here);
                    assert!(distance > furthest - 0.001, "{distance} m after {furthest} m");
                    furthest = distance;
                }
            }
            replica.apply(frame).unwrap();
        }
        // A quarter of a second's burst, and one tile and one entity that go whole.
        assert!(bytes <= 256 * 1024 * tick / 30 + 64 * 1024 + 4500, "{bytes} bytes by tick {tick}");
        assert_eq!(replica.first_view_pending() as usize + replica.entities().len(), 20_002);
        if replica.first_view_pending() == 0 {
            assert!(tick < 120, "it took {tick} ticks");
            break;
        }
        server.step([]);
    }
    assert_eq!(types, 2, "types are sent once");
}

#[test]
fn over_budget_the_near_are_told_most_often_and_nothing_starves() {
    let mut server = server();
    let walkers = create(&mut server, scattered("ghost", 300, 90.0));
    let near = create(&mut server, [NewEntity::of("ghost").at([1.0, 0.0, 1.0])])[0];
    server.set_budget(12_000);
    let (eye, mut replica) = watch(&mut server);
    let (all, mut told, mut bytes) = ([walkers, vec![near]].concat(), BTreeMap::new(), 0);
    for tick in 0..150 {
        server.step(turns(&all, tick));
        for frame in server.take_frames(eye) {
            bytes += frame.encoded_len();
            for event in replica.apply(frame).unwrap() {
                if let client::Event::Moved { id, .. } = event {
                    *told.entry(EntityId(id.0)).or_insert(0) += 1;
                    assert_eq!(
                        replica.entity(id).unwrap().pos(),
                        server.entity(EntityId(id.0)).unwrap().pos()
                    );
                }
            }
        }
    }
    assert!((55_000..=63_100).contains(&bytes), "{bytes} bytes in five seconds");
    assert_eq!((told.len(), told[&near]), (301, 150));
    assert!(told.values().all(|&times| times >= 2) && told.values().any(|&times| times < 20));
}

#[test]
fn frames_are_the_same_on_two_threads() {
    let run = |threads| {
        let mut server = server();
        server.set_threads(NonZeroUsize::new(threads).unwrap()).unwrap();
        server.set_budget(20_000);
        let seeing = |it: NewEntity| it.with("perceptive", true).with("vis-dist", 30);
        let walkers = create(&mut server, scattered("ghost", 130, 60.0).map(seeing));
        walkers.iter().for_each(|&walker| server.connect(walker));
        (0..10).for_each(|tick| drop(server.step(turns(&walkers, tick))));
        Vec::from_iter(walkers.iter().map(|&walker| server.take_frames(walker)))
    };
    assert!(run(1) == run(2));
}

#[test]
fn a_stalled_reader_gets_coalesced_state_and_is_dropped_in_the_end() {
    let mut rig = Rig::new(Rules::builder(), 1, Vec::new());
    let sign = rig.create(NewEntity::of("thing"));
    rig.run(0.5, Default::default());
    let mut replica = rig.game.replica().clone();
    let mut stall = |ticks: u32| {
        for tick in 0..ticks {
            rig.admin(Op::set(sign, "text", format!("{tick:1000}")));
            rig.server.step();
        }
        let mut bytes = 0;
        for _ in 0..2 {
            while let Poll::Ready(Some(frame)) = rig.stream.receive() {
                let frame: v1::Frame = frame?;
                bytes += frame.encoded_len();
                replica.apply(frame).unwrap();
            }
            rig.server.step();
        }
        let text = replica.entity(client::EntityId(sign.0)).unwrap().prop("text").unwrap();
        Ok::<_, tonic::Status>((bytes, text.as_str().unwrap().trim().to_owned()))
    };
    let (bytes, text) = stall(800).unwrap();
    assert!(bytes < 70_000 && text == "799", "{bytes} bytes, and {text}");
    let reason = stall(1000).unwrap_err();
    assert_eq!(reason.code(), tonic::Code::ResourceExhausted);
    assert!(reason.message().contains("left 30 s of frames unread"), "{reason}");
    assert!(rig.server.entity(rig.ada).unwrap().is_parked());
}
