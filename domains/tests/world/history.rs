//! Traces name where runs part, recordings play again, and a world goes back in time.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use demesne_domains::*;

use crate::support::*;

const WALKER: EntityId = EntityId(2);
const BOX: EntityId = EntityId(3);

/// A walker, and three boxes that fall on each other.
fn busy(rules: impl Into<Arc<Rules>>) -> World {
    let mut world = World::new(rules, 1..1000).unwrap();
    let boxes = [2.0, 4.0, 6.0].map(|y| new("cube").with("mass", 9).at([5.0 + y * 0.2, y, 0.0]));
    let all = [new("character")].into_iter().chain(boxes);
    let root = world.root().id();
    let made = world.apply(all.map(|it| Input::Admin(Op::create(root, it))));
    assert!(made.outcomes.iter().all(Result::is_ok));
    world
}

fn turn(tick: u64) -> Turn {
    Turn::Step(match tick % 10 {
        1 => vec![steer(WALKER, [1.0, 0.0, (tick % 3) as f32 - 1.0])],
        4 => vec![Input::Admin(Op::create(EntityId(1), new("crate").at([-9.0, 0.0, tick as f32])))],
        7 => vec![Input::Admin(Op::set(BOX, "count", tick as i64))],
        _ => Vec::new(),
    })
}

fn trace_with(at: u64, extra: Option<Input>) -> Trace {
    let mut world = busy(Script::timers().builder().build().unwrap());
    let mut trace = Trace::start(&mut world);
    for tick in 1..=20 {
        let inputs = turn(tick).inputs().to_vec();
        trace.add(&world.step(inputs.into_iter().chain(extra.clone().filter(|_| tick == at))));
    }
    trace
}

#[test]
fn a_trace_names_the_first_tick_entity_and_property_that_differ() {
    let plain = trace_with(0, None);
    assert_eq!(plain.divergence_from(&trace_with(0, None)), None);
    assert_eq!(plain.digests().map(|(tick, _)| tick).collect::<Vec<_>>(), Vec::from_iter(0..=20));

    let check = |at, extra: Input, entity: Option<u64>, property: &str| {
        let other = trace_with(at, Some(extra));
        let found = plain.divergence_from(&other).unwrap();
        assert_eq!(
            (found.tick, found.entity, &*found.property),
            (at, entity.map(EntityId), property)
        );
        assert_eq!(other.divergence_from(&plain), Some(found));
    };
    check(7, Input::Admin(Op::set(BOX, "count", 8)), Some(3), "count");
    check(9, Input::Admin(Op::set(BOX, "count", Value::Null)), Some(3), "count");
    check(5, steer(WALKER, [0.0, 0.0, 1.0]), Some(2), "pos");
    check(6, Input::Admin(Op::delete(EntityId(6))), Some(6), "type");
    check(6, Input::Admin(Op::move_to(EntityId(6), WALKER)), Some(6), "parent");
    check(3, Input::Admin(Op::named(WALKER, "later", 100)), Some(2), "a queued op");
}

#[test]
fn a_trace_sees_what_differs_from_the_start() {
    let [mut a, mut b] = [(); 2].map(|()| busy(rules()));
    b.apply([Input::Admin(Op::set(BOX, "colour", "red"))]);
    let found = Trace::start(&mut a).divergence_from(&Trace::start(&mut b)).unwrap();
    assert_eq!(found.to_string(), "at tick 0, entity 3 differs in colour");
}

/// A recording of `ticks` ticks, with its length and the digest after each.
fn record(rules: impl Into<Arc<Rules>>, ticks: u64) -> (Vec<u8>, Vec<(usize, u64)>) {
    let mut world = busy(rules);
    let mut recorder = Recorder::start(&mut world, "a label");
    let mut bytes = recorder.take_bytes();
    let mut marks = vec![(bytes.len(), world.digest())];
    for tick in 1..=ticks {
        recorder.play(&mut world, turn(tick));
        bytes.extend(recorder.take_bytes());
        marks.push((bytes.len(), world.digest()));
    }
    bytes.extend(recorder.finish());
    (bytes, marks)
}

/// How it ends, and the last digest that agrees.
pub(crate) fn replay(bytes: &[u8], rules: Arc<Rules>) -> Result<(Ending, u64), ReplayError> {
    let mut replay = Replay::open(bytes)?;
    let mut world = replay.start(rules)?;
    let mut digest = world.digest();
    while let Some(turn) = replay.next_turn()? {
        if replay.check(&world.play(turn))? {
            digest = world.digest();
        }
    }
    Ok((replay.ending().unwrap().clone(), digest))
}

#[test]
fn a_recording_plays_up_to_wherever_it_is_cut() {
    let (rules, (bytes, marks)) = (rules(), record(rules(), 8));
    assert_eq!(Replay::open(&bytes[..]).unwrap().label(), "a label");
    assert_eq!(replay(&bytes, rules.clone()).unwrap(), (Ending::Complete, marks[8].1));
    for length in (1..bytes.len()).step_by(7) {
        let whole = marks.iter().rfind(|&&(end, _)| end <= length);
        match (replay(&bytes[..length], rules.clone()), whole) {
            (Ok(found), Some(&(_, digest))) => assert_eq!(found, (Ending::Cut, digest), "{length}"),
            (Err(ReplayError::NoStart), None) => {}
            other => panic!("{other:?} at {length}"),
        }
    }
}

#[test]
fn zeros_at_the_end_are_a_cut_and_any_other_change_is_damage() {
    let (rules, (bytes, marks)) = (rules(), record(rules(), 8));
    for (at, expected) in [(marks[5].0, 5), (marks[5].0 + 3, 5), (marks[6].0 - 9, 5)] {
        let mut torn = bytes.clone();
        torn[at..].fill(0);
        assert_eq!(replay(&torn, rules.clone()).unwrap(), (Ending::Cut, marks[expected].1));
    }
    for at in (Recorder::MAGIC.len() + 4..bytes.len()).step_by(11) {
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x10;
        let found = replay(&damaged, rules.clone());
        let is_named = |offset: u64| offset <= at as u64;
        assert!(
            matches!(found, Err(ReplayError::Damaged { offset, .. }) if is_named(offset)),
            "{at}"
        );
    }
    for other in [&b""[..], b"SQLite format 3\0 and much more of it"] {
        assert!(matches!(replay(other, rules.clone()), Err(ReplayError::NotARecording)));
    }
}

#[test]
fn a_recording_from_other_rules_says_what_differs() {
    let (bytes, _) = record(ground_at(0.0), 1);
    let complaint = |rules: Rules| replay(&bytes, rules.into()).unwrap_err().to_string();
    assert_eq!(
        complaint(ground_at(0.5)),
        "it was made under other rules: the terrain \"land\" changed"
    );
    let mut settings = Settings::default();
    settings.tick_rate = 20;
    let other = builder().with_settings(settings).with_ruleset(Script::default());
    assert_eq!(
        complaint(other.build().unwrap()),
        "it was made under other rules: the settings changed, the terrain \"land\" went missing, \
         the type \"world\" changed, and 1 more"
    );
}

#[test]
fn a_recording_from_another_release_says_so() {
    let (mut bytes, _) = record(rules(), 1);
    // The heading's frame is sealed again around another version.
    let frame = Recorder::MAGIC.len() + 4;
    let length = usize::from(u16::from_le_bytes([bytes[frame], bytes[frame + 1]]));
    let (head, contents) = bytes[frame + 8..][..8 + length].split_at_mut(8);
    contents[2] = b'9';
    head.copy_from_slice(&xxhash_rust::xxh3::xxh3_64(contents).to_le_bytes());
    let error = replay(&bytes, rules()).unwrap_err().to_string();
    assert!(error.starts_with("it was made by another release (9"), "{error}");

    bytes[Recorder::MAGIC.len()] = 2;
    assert!(matches!(replay(&bytes, rules()), Err(ReplayError::OtherRelease(_))));
}

/// Rules with a ruleset that breaks its promise: it counts the ticks in a variable of its own.
fn impure(calls_so_far: u64) -> Arc<Rules> {
    struct Impure(Arc<AtomicU64>);
    impl Ruleset for Impure {
        fn name(&self) -> &str {
            "impure"
        }

        fn schedule(&self, schedule: &mut Schedule) {
            let calls = self.0.clone();
            schedule.add(Phase::Rulesets, move |context| {
                let tens = calls.fetch_add(1, Ordering::Relaxed) / 10;
                context.apply(Op::set(WALKER, "tens", tens as i64)).map(drop)
            });
        }
    }
    let root = TypeDeclaration::new("world").with("rulesets", ["impure"]);
    let ruleset = Impure(Arc::new(calls_so_far.into()));
    builder().with_ruleset(ruleset).with_type(root).build().unwrap().into()
}

#[test]
fn a_replay_that_comes_out_otherwise_says_where() {
    let (bytes, marks) = record(impure(0), 20);
    let (Ending::Diverged(found), digest) = replay(&bytes, impure(3)).unwrap() else { panic!() };
    assert_eq!(found.to_string(), "at tick 8, entity 2 differs in tens");
    assert_eq!(digest, marks[7].1);
}

#[test]
fn going_back_and_running_on_gives_the_same_digests() {
    let (mut world, mut rewind) = (busy(rules()), Rewind::new(70));
    let mut digests = vec![world.digest()];
    for tick in 1..=100 {
        rewind.play(&mut world, turn(tick));
        digests.push(world.digest());
    }
    for ticks in [0, 1, 9, 10, 11, 40, 70] {
        let undone = rewind.go_back(&mut world, ticks).unwrap();
        assert_eq!(undone, Vec::from_iter((101 - ticks..=100).map(turn)));
        assert_eq!((world.tick(), world.digest()), (100 - ticks, digests[100 - ticks as usize]));
        for turn in undone {
            rewind.play(&mut world, turn);
            assert_eq!(world.digest(), digests[world.tick() as usize]);
        }
    }
}

#[test]
fn a_rewind_buffer_reaches_no_further_than_its_bound() {
    let (mut world, mut rewind) = (busy(rules()), Rewind::new(40));
    for tick in 1..=200 {
        rewind.play(&mut world, turn(tick));
        assert_eq!(rewind.reach(&world), tick.min(40));
    }
    let error = rewind.go_back(&mut world, 41).unwrap_err();
    assert_eq!(error.to_string(), "going back 41 ticks is over the limit of 40 ticks");
    // What it has dropped does not come back into reach.
    rewind.go_back(&mut world, 40).unwrap();
    assert!(rewind.reach(&world) <= 30);

    world.step([]);
    assert_eq!(rewind.reach(&world), 0, "a tick that it did not see");
}

#[test]
fn going_back_is_refused_if_a_ruleset_keeps_state_of_its_own() {
    let (mut world, mut rewind) = (busy(impure(0)), Rewind::new(20));
    (1..=20).for_each(|tick| drop(rewind.play(&mut world, turn(tick))));
    let digest = world.digest();
    assert_eq!(code(rewind.go_back(&mut world, 5)), Code::Conflict);
    assert_eq!(world.digest(), digest);
}

#[test]
fn two_threads_give_the_outputs_of_one() {
    let run = |threads| {
        let (mut world, mut random) = (World::new(ground_at(1.0), 1..999).unwrap(), Random::new(3));
        world.set_threads(NonZeroUsize::new(threads).unwrap()).unwrap();
        let mut spot =
            |range: f32| [random.between(-range, range), 0.0, random.between(-range, range)];
        let walker =
            |_| new("character").with("vis-dist", 12).at(spot(15.0)).with("propel", spot(1.0));
        world.apply((0..300).map(walker).map(|it| Input::Admin(Op::create(EntityId(1), it))));
        let outputs = (0..20).map(|_| (world.step([]), world.digest()));
        Vec::from_iter(outputs.map(|(output, digest)| (output.moved, output.sightings, digest)))
    };
    let alone = run(1);
    assert!(alone.iter().all(|(moved, ..)| moved.len() > 250));
    assert!(alone.iter().any(|(_, sightings, _)| sightings.len() > 150), "too few to share");
    assert!(alone == run(2));
    let too_many = NonZeroUsize::new(limits::THREADS + 1).unwrap();
    assert_eq!(code(busy(rules()).set_threads(too_many)), Code::Limit);
}
