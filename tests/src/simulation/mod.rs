//! Bots trade, split stacks, open chests and change domains, while the server crashes, its store lags
//! and fails, and connections drop. A seed decides all of it.
//!
//! `DEMESNE_SEEDS=2000` runs that many seeds, and `DEMESNE_SEED=17` that one.

mod bot;
mod checks;
mod game;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use demesne_domains::{ChangeSet, EntityId, Input, NewEntity, Op, Random, Rules};
use demesne_server::{SimulatedCall, SimulatedStore, Simulator};

use self::bot::Bot;
use self::checks::Essence;
use self::game::Post;
use crate::oracle::Oracle;

const ROUNDS: u64 = 240;
const USUAL_SEEDS: u64 = 12;
/// Each must have happened and been acknowledged, lest the test pass by doing nothing.
const MUST_HAPPEN: [&str; 13] = [
    "crash",
    "crash that loses ticks",
    "disconnect",
    "enter",
    "exit",
    "mail",
    "open",
    "refused by the store",
    "replica checked",
    "sent twice",
    "split",
    "stamp",
    "traded",
];

#[test]
fn nothing_is_lost_or_doubled_whatever_fails() {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let only = number("DEMESNE_SEED");
    let seeds = only.map_or(0..number("DEMESNE_SEEDS").unwrap_or(USUAL_SEEDS), |it| it..it + 1);
    let mut tally = Tally::default();
    for seed in seeds {
        if let Err(failure) = run(seed, None, &mut tally) {
            panic!("seed {seed} fails; run it again with DEMESNE_SEED={seed}\n{failure}");
        }
    }
    println!("{:#?}", tally.0);
    let missing = Vec::from_iter(MUST_HAPPEN.iter().filter(|&&it| !tally.0.contains_key(it)));
    assert!(missing.is_empty() || only.is_some(), "{missing:?} never happened");
}

#[test]
fn a_seed_gives_the_same_run_every_time() {
    let [first, again, other] =
        [5, 5, 6].map(|seed| run(seed, None, &mut Tally::default()).unwrap());
    assert_eq!(first, again);
    assert_ne!(first, other);
}

#[test]
fn planted_bugs_are_caught() {
    for (bug, checker) in [
        (Bug::PostDuplicates, "totals are conserved"),
        (Bug::StoreForgets, "acknowledged, and yet lost"),
    ] {
        let failure =
            (0..USUAL_SEEDS).find_map(|it| run(it, Some(bug), &mut Tally::default()).err());
        assert!(failure.as_ref().is_some_and(|it| it.contains(checker)), "{failure:?}");
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Bug {
    PostDuplicates,
    /// The store says that a write is durable one round before it is.
    StoreForgets,
}

/// How often each thing has happened.
#[derive(Default)]
struct Tally(BTreeMap<String, u64>);

impl Tally {
    fn add(&mut self, what: &str) {
        *self.0.entry(what.to_owned()).or_default() += 1;
    }
}

/// The last digest, or what a checker found.
fn run(seed: u64, bug: Option<Bug>, tally: &mut Tally) -> Result<u64, String> {
    let rounds = AssertUnwindSafe(|| {
        let mut simulation = Simulation::new(seed, bug);
        (0..ROUNDS).for_each(|_| simulation.round(tally));
        simulation.crash(tally);
        simulation.server.digest()
    });
    catch_unwind(rounds)
        .map_err(|panic| panic.downcast::<String>().map_or_else(|_| String::new(), |it| *it))
}

struct Simulation {
    random: Random,
    rules: Arc<Rules>,
    server: Simulator,
    oracle: Oracle,
    bots: Vec<Bot>,
    /// An admin's creations: those that wait for an answer, and those that had one.
    calls: Vec<SimulatedCall>,
    tokens: Vec<EntityId>,
    /// By tick.
    history: BTreeMap<u64, (Essence, ChangeSet)>,
    /// The store writes in one round of so many.
    slowness: u64,
    /// Under [`Bug::StoreForgets`], what a crash would leave.
    truly_written: Option<SimulatedStore>,
}

impl Simulation {
    fn new(seed: u64, bug: Option<Bug>) -> Self {
        let mut random = Random::new(seed);
        let post = Post { duplicates: bug == Some(Bug::PostDuplicates) };
        let rules = Arc::new(game::rules(post, seed));
        let mut server = Simulator::start(rules.clone(), SimulatedStore::default()).unwrap();
        for new in game::scenery() {
            server.call(Input::Admin(Op::create(server.root().id(), new)));
        }
        server.step();
        server.store().write(1);
        Self {
            bots: (0..2 + random.below(4)).map(|at| Bot::new(format!("bot {at}"))).collect(),
            history: BTreeMap::from([(server.tick(), (Essence::of(&server), server.save()))]),
            truly_written: (bug == Some(Bug::StoreForgets)).then(|| server.store().clone()),
            oracle: Oracle::default(),
            calls: Vec::new(),
            tokens: Vec::new(),
            slowness: 1,
            random,
            rules,
            server,
        }
    }

    fn round(&mut self, tally: &mut Tally) {
        let Self { random, server, bots, oracle, .. } = self;
        bots.iter_mut().for_each(|bot| bot.play(server, random, tally));
        if random.below(20) == 0 {
            let token = NewEntity::of("thing").with("visibility", "private");
            self.calls.push(server.call(Input::Admin(Op::create(server.root().id(), token))));
        }
        server.step();
        oracle.look(server);
        self.history.insert(server.tick(), (Essence::of(server), server.save()));
        checks::each_entity_has_one_parent(server);
        checks::totals_are_conserved(server);
        checks::views_equal_the_oracle(server, oracle);

        for bot in bots {
            if random.below(3) > 0 && bot.read(tally) && random.below(3) == 0 {
                checks::the_replica_equals_the_oracle(server, oracle, bot);
                tally.add("replica checked");
            }
        }
        self.calls.retain_mut(|call| {
            let Some(answer) = server.answer(call) else { return true };
            self.tokens.extend(answer.ok().map(|made| made.entity.unwrap().id()));
            false
        });
        self.trouble(tally);
    }

    fn trouble(&mut self, tally: &mut Tally) {
        match self.random.below(120) {
            0..3 => return self.crash(tally),
            3 | 4 => self.server.store().set_fault(Some("the disk is full")),
            5..25 => self.server.store().set_fault(None),
            25..30 => self.slowness = [1, 1, 2, 8][self.random.below(4) as usize],
            _ => {}
        }
        if self.random.below(self.slowness) == 0 {
            if let Some(truly_written) = &mut self.truly_written {
                *truly_written = self.server.store().clone();
            }
            self.server.store().write(1 + self.random.below(3 * self.slowness) as usize);
        }
    }

    fn crash(&mut self, tally: &mut Tally) {
        // What the server had sent may still arrive.
        self.bots.iter_mut().for_each(|bot| _ = bot.read(tally));
        self.bots.iter_mut().for_each(Bot::lose_link);
        self.calls.clear();
        let store = self.truly_written.clone().unwrap_or_else(|| self.server.store().clone());
        self.server = Simulator::start(self.rules.clone(), store).unwrap();
        self.oracle = Oracle::default();

        let tick = self.server.tick();
        let lost = self.history.split_off(&(tick + 1));
        tally.add(if lost.is_empty() { "crash" } else { "crash that loses ticks" });
        checks::acknowledged_means_present(&self.server, &self.bots, &self.tokens);
        let (essence, saved) = &self.history[&tick];
        assert_eq!(Essence::of(&self.server), *essence, "as at the end of tick {tick}");
        checks::is_restarted_from(&self.server, saved);
    }
}
