//! Times the crowd's tick with the real journal behind it, and with none.

use std::ops::Range;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use demesne_domains::{EntityId, Input, Op, Random};
use demesne_persistence::Journal;
use tokio::runtime::Runtime;

use super::Options;
use super::scratch::Scratch;
use crate::crowd::{Plan, Scene, Stage};
use crate::landscape::BOX_TYPE;
use crate::progress;
use crate::timings::Timings;

const WARM_UP_TICKS: u32 = 60;
/// How long a side's turn is, unless a fold makes it longer.
const TURN_TICKS: u32 = 15;
/// Boxes that each tick writes to, so that every tick is a synced commit.
pub(super) const WRITES_PER_TICK: usize = 50;

#[derive(Default)]
pub(super) struct Measured {
    pub(super) saving: Timings,
    pub(super) plain: Timings,
    /// Those of `saving` that began while the journal was being folded.
    pub(super) folding: Timings,
}

/// One of two equal worlds.
struct Side<'a> {
    scene: &'a Scene,
    stage: Stage,
    boxes: Vec<EntityId>,
    random: Random,
    period: Duration,
    due: Instant,
}

pub(super) fn measure(options: &Options, runtime: &Runtime) -> Result<Measured> {
    progress::stage("Building the crowd's world twice, and storing one");
    let data = Scratch::inside(&options.dir)?;
    let scene = Scene::generate(&Plan::of_scene(options.statics, options.walkers, options.seed))?;
    let (mut saving, mut plain) = (Side::build(&scene, options)?, Side::build(&scene, options)?);
    let (store, journal) = runtime.block_on(data.begin(&saving.stage.world))?;

    let mut measured = Measured::default();
    let (end, mut turn) = (WARM_UP_TICKS + options.ticks, 0..0);
    for tick in progress::ticks("Timing the step with saving and without", end) {
        let is_folding = journal.health().is_folding;
        let time = saving.tick(tick, Some(&journal))?;
        if tick >= WARM_UP_TICKS {
            measured.saving.push(time);
            measured.folding.extend(is_folding.then_some(time));
        }
        turn.end = tick + 1;
        if turn.end == end || turn.len() >= TURN_TICKS as usize && saving.finds_idle(&journal) {
            measured.plain.extend(plain.catch_up(turn.clone())?);
            turn.start = turn.end;
        }
    }

    progress::stage("Checking the store");
    let world = &mut saving.stage.world;
    journal.submit(world.apply([]).changes, true);
    runtime.block_on(journal.close())?;
    runtime.block_on(store.close());
    let stored = runtime.block_on(data.reopen(world.rules().clone()))?;
    ensure!(stored.digest() == world.digest(), "the store does not hold the world that was saved");
    ensure!(plain.stage.world.digest() == world.digest(), "the two sides did different work");
    Ok(measured)
}

impl Measured {
    pub(super) fn p99_ratio(&self) -> f64 {
        self.saving.percentile_ms(99) / self.plain.percentile_ms(99)
    }
}

impl<'a> Side<'a> {
    fn build(scene: &'a Scene, options: &Options) -> Result<Self> {
        let stage = Stage::build(scene)?;
        let boxes = stage.world.root().children().filter(|it| it.entity_type().name() == BOX_TYPE);
        let boxes = boxes.map(|it| it.id()).collect();
        let (random, period) = (Random::new(options.seed), Duration::from_secs(1) / options.pace);
        Ok(Self { scene, stage, boxes, random, period, due: Instant::now() })
    }

    /// Whether the store has nothing left to do when the next tick is due. Only then may the other
    /// side have its turn, or it would share the cost of saving.
    fn finds_idle(&self, journal: &Journal) -> bool {
        self.wait();
        let health = journal.health();
        health.backlog_bytes == 0 && !health.is_folding
    }

    /// Runs these ticks with no journal, and returns the times of those after the warm-up.
    fn catch_up(&mut self, ticks: Range<u32>) -> Result<Vec<Duration>> {
        let untimed = WARM_UP_TICKS.saturating_sub(ticks.start) as usize;
        let times = ticks.map(|tick| self.tick(tick, None)).collect::<Result<Vec<_>>>()?;
        self.wait();
        Ok(times.into_iter().skip(untimed).collect())
    }

    /// How long it takes to step, to hand the changes to `journal`, and to drop the output.
    fn tick(&mut self, tick: u32, journal: Option<&Journal>) -> Result<Duration> {
        let mut inputs = self.stage.inputs(self.scene, tick);
        for _ in 0..WRITES_PER_TICK {
            let target = self.boxes[self.random.below(self.boxes.len() as u64) as usize];
            inputs.push(Input::Admin(Op::set(target, "wear", i64::from(tick))));
        }
        self.wait();
        let started = Instant::now();
        self.due = started + self.period;

        let mut output = self.stage.world.step(inputs);
        if let Some(journal) = journal {
            journal.submit(std::mem::take(&mut output.changes), true);
            if let Some(cause) = journal.trouble() {
                bail!("the store is in trouble, so the times are void: {cause}");
            }
        }
        output.outcomes.drain(..).try_for_each(|outcome| outcome.map(drop))?;
        drop(output);
        Ok(started.elapsed())
    }

    fn wait(&self) {
        thread::sleep(self.due.saturating_duration_since(Instant::now()));
    }
}
