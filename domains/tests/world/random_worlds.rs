//! Under random inputs, sight equals the oracle's, and saves, checkpoints, replays and rewinds equal
//! the world.

use std::collections::BTreeSet;
use std::sync::Arc;

use demesne_domains::*;

use crate::oracle::{self, Oracle, STEALTH, Views};
use crate::support::*;

const TICKS: u64 = 120;

#[test]
fn sight_saves_and_checkpoints_are_exact_whatever_happens() {
    let mut tally = Tally::default();
    seeds(8).for_each(|seed| run(seed, &mut tally));
    let Tally { applied, refused, walked, margins: [unseen, seen] } = tally;
    assert!([applied, refused, walked, unseen, seen].iter().all(|&n| n > 100), "{tally:?}");
}

#[test]
fn replays_and_rewinds_are_exact_whatever_happens() {
    for seed in seeds(6) {
        let mut random = Random::new(!seed);
        let rules = random_rules(&mut random);
        let [mut world, mut twin] =
            [(); 2].map(|()| World::new(rules.clone(), 1..1_000_000).unwrap());
        let (mut recorder, mut rewind) = (Recorder::start(&mut world, ""), Rewind::new(50));
        let (mut rows, mut digests) = (Rows::of(&twin), Vec::new());
        for round in 0..TICKS {
            let turn = random_turn(&mut random, &world, round);
            if round == TICKS / 3 {
                recorder = Recorder::start(&mut world, "");
            }
            recorder.play(&mut world, turn.clone());
            digests.push(world.digest());
            rows.journal(&rewind.play(&mut twin, turn).changes);
            if random.below(12) == 0 {
                let ticks = random.below(rewind.reach(&twin) + 1);
                let undone = rewind.go_back(&mut twin, ticks).unwrap();
                let expected = &digests[digests.len() - undone.len()..];
                for (turn, &expected) in undone.into_iter().zip(expected) {
                    rows.journal(&rewind.play(&mut twin, turn).changes);
                    assert_eq!(twin.digest(), expected, "round {round}, back {ticks}");
                }
            }
        }
        let replayed = crate::history::replay(&recorder.finish(), rules).unwrap();
        assert_eq!(replayed, (Ending::Complete, world.digest()));

        // Going back takes the save back too.
        let ticks = rewind.reach(&twin).min(1 + random.below(30));
        rewind.go_back(&mut twin, ticks).unwrap();
        rows.journal(&twin.apply([]).changes);
        rows.assert_opens_as(&twin);
    }
}

fn random_turn(random: &mut Random, world: &World, round: u64) -> Turn {
    let mut dice = Dice { random, all: everything(world), world };
    let inputs = match round {
        0 => (0..24).map(|_| Input::Admin(dice.creation(world.root().id()))).collect(),
        _ => (0..dice.random.below(7)).map(|_| dice.input()).collect(),
    };
    if random.below(8) == 0 { Turn::Apply(inputs) } else { Turn::Step(inputs) }
}

/// How often each thing happened, lest the test pass by doing nothing.
#[derive(Debug, Default)]
struct Tally {
    applied: usize,
    refused: usize,
    walked: usize,
    margins: [usize; 2],
}

fn run(seed: u64, tally: &mut Tally) {
    let mut random = Random::new(seed);
    let rules = random_rules(&mut random);
    let mut world = World::new(rules.clone(), 1..1_000_000).unwrap();
    let mut rows = Rows::of(&world);
    let (mut oracle, mut told) = (Oracle::default(), Views::new());
    let (mut twin, fork_at) = (None::<World>, 1 + random.below(TICKS / 2));

    for round in 0..TICKS {
        if round == fork_at {
            let bytes = world.checkpoint().as_bytes().to_vec();
            twin = Some(World::restore(rules.clone(), &Checkpoint::from_bytes(bytes)).unwrap());
        }
        let turn = random_turn(&mut random, &world, round);
        let advance = |world: &mut World| world.play(turn.clone());
        let context = format!("round {round}: {turn:?}");
        let output = advance(&mut world);

        oracle.look(&world);
        follow_sightings(&world, &output, &mut told);
        let (found, expected) = (pairs(&told), pairs(&oracle.views));
        let (extra, missing) = (&found - &expected, &expected - &found);
        assert!(found == expected, "extra {extra:?}, missing {missing:?} in {context}");
        check_queries(&world, &output, &oracle.views);

        rows.journal(&output.changes);
        if matches!(turn, Turn::Apply(_)) {
            rows.assert_opens_as(&world);
        }
        if let Some(twin) = &mut twin {
            assert_eq!(transcript(&advance(twin)), transcript(&output), "{context}");
            assert_eq!(twin.digest(), world.digest(), "{context}");
        }
        tally.applied += output.outcomes.iter().filter(|outcome| outcome.is_ok()).count();
        tally.refused += output.outcomes.iter().filter(|outcome| outcome.is_err()).count();
        tally.walked += output.moved.len();
    }
    rows.journal(&world.apply([]).changes);
    rows.assert_opens_as(&world);
    tally.margins = [0, 1].map(|way| tally.margins[way] + oracle.margins[way] as usize);
}

fn pairs(views: &Views) -> BTreeSet<(EntityId, EntityId)> {
    views.iter().flat_map(|(&id, view)| view.iter().map(move |&seen| (id, seen))).collect()
}

/// Keeps views as a replica would, from Appearances and Disappearances alone.
fn follow_sightings(world: &World, output: &TickOutput, told: &mut Views) {
    for (at, sighting) in output.sightings.iter().enumerate() {
        let view = told.entry(sighting.observer).or_default();
        if !sighting.appeared {
            assert!(view.remove(&sighting.entity), "{sighting:?} of what was not seen");
            continue;
        }
        assert!(view.insert(sighting.entity), "{sighting:?} came twice");
        let parent = world.entity(sighting.entity).unwrap().parent().map(Entity::id);
        let mut later =
            output.sightings[at..].iter().take_while(|it| it.observer == sighting.observer);
        assert!(later.all(|it| it.appeared && Some(it.entity) != parent), "{sighting:?} is early");
    }
    told.retain(|_, view| !view.is_empty());
}

fn check_queries(world: &World, output: &TickOutput, views: &Views) {
    let watchers = |target: EntityId| -> Vec<EntityId> {
        views.iter().filter(|(_, view)| view.contains(&target)).map(|(&id, _)| id).collect()
    };
    let (all, nothing) = (everything(world), BTreeSet::new());
    for &entity in &all {
        let view = views.get(&entity.id()).unwrap_or(&nothing);
        assert!(entity.view().iter().eq(view), "the view of {entity:?}");
        assert_eq!(entity.seen_by(), watchers(entity.id()), "who sees {entity:?}");
        for &target in &all {
            let expected = view.contains(&target.id());
            assert_eq!(entity.sees(target), expected, "{entity:?} looks at {target:?}");
            if !view.is_empty() {
                let why = entity.why(target);
                let last = why.steps.last().unwrap().verdict.allowed;
                assert_eq!((why.visible, last), (expected, expected), "{why:?}");
            }
        }
    }
    for update in &output.updates {
        assert_eq!(output.update_audience(update), watchers(update.entity));
    }
    for moved in &output.moved {
        assert_eq!(output.moved_audience(moved), watchers(moved.entity));
    }
    let updated = output.updates.iter().map(|update| update.entity);
    let reported: Vec<_> = updated.chain(output.moved.iter().map(|moved| moved.entity)).collect();
    assert_eq!(reported.iter().collect::<BTreeSet<_>>().len(), reported.len(), "one update each");
}

fn transcript(output: &TickOutput) -> impl PartialEq + std::fmt::Debug + use<> {
    let errors: Vec<_> = output.outcomes.iter().map(|it| it.as_ref().err().cloned()).collect();
    let TickOutput { events, sightings, updates, moved, deliveries, .. } = output;
    (errors, events.clone(), sightings.clone(), updates.clone(), moved.clone(), deliveries.clone())
}

fn random_rules(random: &mut Random) -> Arc<Rules> {
    let heights = (0..81).map(|_| random.between(0.0, 6.0)).collect();
    let hills = Heightfield::new(9, 9, 25.0, Vec2::splat(-100.0), heights).unwrap();
    let mut root = TypeDeclaration::new("world").with("rulesets", ["script"]);
    if random.below(2) == 0 {
        root = root.with("terrain", "hills");
    }
    let stealth = Script { name: STEALTH, hides: Some(oracle::is_stealthier), ..Script::default() };
    let builder = builder()
        .with_terrain("hills", hills)
        .with_type(root)
        .with_type(TypeDeclaration::new("character").with("vis-dist", 14).with("reach", 30))
        .with_type(TypeDeclaration::new("deck").extending("house").with("open-to-view", true))
        .with_type(TypeDeclaration::new("barrel").extending("crate").with("mass", 10))
        .with_ruleset(Script { on_op: run_batch, ..Script::default() })
        .with_ruleset(stealth);
    builder.build().unwrap().into()
}

/// Applies several ops in one transaction, where no index has followed them yet.
fn run_batch(context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
    let Verb::Named { data: Value::Bytes(bytes), .. } = &op.verb else { return Ok(Flow::Continue) };
    for op in rmp_serde::from_slice::<Vec<Op>>(bytes).unwrap() {
        match context.random().below(5) {
            0 => {
                let ticks = context.random().below(9);
                context.send_after(ticks, op)?;
            }
            1 => drop(context.apply(op)?),
            _ => drop(context.apply(op)),
        }
    }
    let all = everything(context);
    for &target in &all {
        let watchers = all.iter().filter(|it| it.sees(target)).map(|it| it.id());
        assert_eq!(target.seen_by(), watchers.collect::<Vec<_>>(), "{target:?}, before the commit");
    }
    context.broadcast(3, op.to, "batch", 0)?;
    if context.random().below(4) == 0 { Err(veto()) } else { Ok(Flow::Handled) }
}

struct Dice<'a> {
    random: &'a mut Random,
    world: &'a World,
    all: Vec<Entity<'a>>,
}

impl<'a> Dice<'a> {
    fn input(&mut self) -> Input {
        let name = pick(self.random, &["Ada", "Bob", "Cy"]);
        let character = self.world.characters(name).first().map(|character| character.id);
        match (self.random.below(20), character) {
            (0..=3, None) => Input::TakeCharacter { account: name.into(), name: name.into() },
            (0 | 1, Some(id)) => Input::Join(id),
            (2, Some(id)) => Input::Leave(id),
            (3, Some(character)) => Input::Act { character, number: None, op: self.op() },
            (4..=6, _) => {
                let entity = self.such_that(|it| it.mover_state().is_some()).id();
                let propel = pick(self.random, &[0.0, 0.1, 1.0]) * self.spot(1.0);
                Input::Steer { entity, propel, yaw: Some(self.random.between(-4.0, 4.0)) }
            }
            (7 | 8, _) => {
                let ops: Vec<Op> = (0..4).map(|_| self.op()).collect();
                let bytes = Value::Bytes(rmp_serde::to_vec(&ops).unwrap());
                Input::Admin(Op::named(self.any().id(), "batch", bytes))
            }
            _ => Input::Admin(self.op()),
        }
    }

    fn op(&mut self) -> Op {
        let (entity, other, root) = (self.any(), self.any().id(), self.world.root().id());
        let id = entity.id();
        match self.random.below(25) {
            0 | 1 => {
                let parent = pick(self.random, &[root, other]);
                self.creation(parent)
            }
            2 => Op::delete(id),
            3 | 4 => Op::move_to(id, other),
            5 => Op::move_to(id, self.such_that(|it| it.bounds().is_some()).id()),
            6 => Op::move_to(id, Destination::from(root).at(self.spot(25.0))),
            7 => {
                let range = pick(self.random, &[15.0, 90.0, 30_000.0]);
                Op::move_to(id, self.spot(range))
            }
            8 | 9 => Op::move_to(id, entity.pos().unwrap_or_default() + self.spot(1.0)),
            10..=12 => self.approach(entity),
            13 | 14 => {
                let item = self.such_that(|it| it.parent().is_some_and(is_inventory));
                let holder = item.parent().map_or(root, Entity::id);
                let slot = pick(self.random, &["hand", "head"]);
                Op::wield(holder, slot, (self.random.below(4) > 0).then_some(item.id()))
            }
            15 => Op::talk(id, "hello"),
            16 | 17 => {
                let target =
                    self.such_that(|it| it.domain().is_some_and(|it| it.name() == "container"));
                let actor = self.such_that(|it| it.is_observer() && it.holder() == target.holder());
                Op::use_as(target.id(), pick(self.random, &["open", "open", "close"]))
                    .by(actor.id())
            }
            18 => {
                let turn = demesne_physics::math::yaw_rotation(self.random.between(-3.0, 3.0));
                Op::move_to(id, Destination::default().facing(turn))
            }
            19 => Op::move_to(
                id,
                self.such_that(Entity::is_solid).pos().unwrap_or_default() + Vec3::Y * 3.0,
            ),
            _ => {
                let (name, value) = self.property();
                // The root's own domain changes seldom, or few worlds would have spheres for long.
                let spared = id == root && name != "perceptive" && self.random.below(3) > 0;
                Op::set(if spared { other } else { id }, name, value)
            }
        }
    }

    /// Takes an observer to about the edge of the sphere of `target`.
    fn approach(&mut self, target: Entity<'a>) -> Op {
        let observer = self.such_that(|it| it.is_observer() && it.holder() == target.holder());
        let direction = self.spot(1.0).with_y(0.0).normalize_or(Vec3::X);
        let distance = oracle::radius(target) + self.random.between(-0.5, 1.3);
        Op::move_to(observer.body().id(), target.pos().unwrap_or_default() + direction * distance)
    }

    fn creation(&mut self, parent: EntityId) -> Op {
        let types = [
            "thing",
            "eye",
            "eye",
            "character",
            "character",
            "house",
            "deck",
            "crate",
            "barrel",
            "container",
            "water",
        ];
        let mut entity = new(pick(self.random, &types));
        if self.world.entity(parent).unwrap().bounds().is_some() {
            entity = entity.at(self.spot(19.0));
        }
        for _ in 0..self.random.below(3) {
            let (name, value) = self.property();
            entity = entity.with(name, value);
        }
        if self.random.below(4) == 0 {
            entity = entity.holding(new(pick(self.random, &types)));
        }
        Op::create(parent, entity)
    }

    fn property(&mut self) -> (&'static str, Value) {
        let side = pick(self.random, &[0.1, 0.3, 2.0, 22.0]);
        let (name, values): (_, Vec<Value>) = match self.random.below(17) {
            0 | 1 => ("vis-dist", [10, 11, 17, 40, 100_000].map(Value::from).into()),
            2 => ("bbox", vec![CUBE.map(|edge| edge * side).into()]),
            3 | 4 => (
                "domain",
                ["physical", "inventory", "void", "container", "none"].map(Value::from).into(),
            ),
            5 => ("visibility", ["public", "protected", "private"].map(Value::from).into()),
            6 => ("perceptive", vec![true.into(), true.into(), false.into()]),
            7 => (
                "mode",
                ["free", "fixed", "planted", "planted", "projectile", "nonsense"]
                    .map(Value::from)
                    .into(),
            ),
            8 => ("stealth", vec![1.into(), 2.into()]),
            9 => ("open-to-view", vec![true.into(), false.into()]),
            10 => ("floats", vec![true.into(), true.into(), false.into()]),
            11 => ("planted-on", vec![self.any().id().into()]),
            12 => ("terrain-mod", vec![json(r#"{"type": "adjust", "height": 2, "disc": 30}"#)]),
            13 => ("trigger", vec![true.into()]),
            14 => ("modifiers", vec![json(r#"{"vis-dist": {"add": 5}, "stealth": {"add": 1}}"#)]),
            15 => (
                "effects",
                vec![json(r#"{"glow": {"seconds": 0.3, "modifiers": {"vis-dist": {"add": 9}}}}"#)],
            ),
            _ => ("rulesets", vec![["script", STEALTH].into()]),
        };
        (name, if self.random.below(6) == 0 { Value::Null } else { pick(self.random, &values) })
    }

    fn spot(&mut self, range: f32) -> Vec3 {
        let [x, z] = [(); 2].map(|()| self.random.between(-range, range));
        Vec3::new(x, self.random.between(-0.5, 1.0).max(0.0), z)
    }

    fn any(&mut self) -> Entity<'a> {
        pick(self.random, &self.all)
    }

    fn such_that(&mut self, wanted: impl Fn(Entity<'a>) -> bool) -> Entity<'a> {
        let found: Vec<_> = self.all.iter().copied().filter(|&it| wanted(it)).collect();
        if found.is_empty() { self.any() } else { pick(self.random, &found) }
    }
}

fn is_inventory(entity: Entity<'_>) -> bool {
    entity.domain().is_some_and(|domain| domain.name() == "inventory")
}
