//! Real worlds on real databases. The oracle is the digest of the world that was never stored.

mod backups;
mod crossings;
mod damage;
mod faults;
mod fixture;
mod folding;
mod place;
mod postgres;
mod registry;
mod reopening;
mod support;
mod urls;

use std::time::Duration;

use demesne_domains::{
    ChangeSet, Context, EntityId, Flow, Input, NewEntity, Op, Record, Rules, Ruleset,
    TypeDeclaration, Verb, World,
};

use place::Place;
use support::{Engine, ScratchDatabase, on_both};

use crate::url::DATABASE_FILE;
use crate::{Error, Limits, Store};

/// Ticks from lighting a thing until it goes out.
const BURN_TICKS: u64 = 40;

/// Gives a world delayed ops, records and random draws.
struct Lamps;

impl Ruleset for Lamps {
    fn name(&self) -> &str {
        "lamps"
    }

    fn on_op(
        &self,
        context: &mut Context<'_>,
        op: &mut Op,
    ) -> Result<Flow, demesne_domains::Error> {
        if op.verb != Verb::Use("light".into()) {
            return Ok(Flow::Continue);
        }
        context.apply(Op::set(op.to, "lit", true))?;
        context.send_after(BURN_TICKS, Op::set(op.to, "lit", false))?;
        context.random().bits();
        context.put_record("last-lit", Record::encode(1, &op.to.0)?)?;
        Ok(Flow::Handled)
    }
}

fn rules() -> Rules {
    Rules::builder()
        .with_ruleset(Lamps)
        .with_type(TypeDeclaration::new("world").with("rulesets", ["lamps"]))
        .build()
        .unwrap()
}

/// A world, and a store that does not hold it yet.
struct Scene {
    world: World,
    things: Vec<EntityId>,
    edits: usize,
    store: Store,
    place: Place,
}

impl Scene {
    async fn with_things(engine: Engine, count: usize) -> Self {
        let place = Place::new(engine);
        Self::in_store(place.open().await.unwrap(), place, count).await
    }

    async fn in_store(store: Store, place: Place, count: usize) -> Self {
        let world = World::new(rules(), store.reserve_ids(1 << 24).await.unwrap()).unwrap();
        let mut scene = Self { world, things: Vec::new(), edits: 0, store, place };
        for _ in 0..count {
            scene.create(NewEntity::of("thing"));
        }
        scene
    }

    fn create(&mut self, thing: NewEntity) -> ChangeSet {
        let index = self.things.len();
        let thing = thing.at([(index % 1000) as f32, 0.0, (index / 1000) as f32]);
        let mut output =
            self.world.apply([Input::Admin(Op::create(self.world.root().id(), thing))]);
        self.things.push(output.outcomes.remove(0).unwrap().entity.unwrap().id());
        output.changes
    }

    /// Applies an admin's op, which must succeed.
    fn admin(&mut self, op: Op) -> ChangeSet {
        let mut output = self.world.apply([Input::Admin(op)]);
        output.outcomes.remove(0).unwrap();
        output.changes
    }

    /// One tick that rewrites a thing, deletes one, creates one or lights one, in turn.
    fn edit(&mut self) -> ChangeSet {
        self.edits += 1;
        let index = self.edits * 7 % self.things.len();
        let thing = self.things[index];
        let op = match self.edits % 4 {
            0 => Op::set(thing, "note", format!("{:>200}", self.edits)),
            1 => Op::delete(self.things.swap_remove(index)),
            2 => return self.create(NewEntity::of("thing")),
            _ => Op::use_as(thing, "light"),
        };
        self.world.step([Input::Admin(op)]).changes
    }

    /// Rewrites a thing with `kib` KiB that it did not hold before.
    fn inflate(&mut self, index: usize, kib: usize) -> ChangeSet {
        let note = format!("{:016x}", self.world.digest()).repeat(kib << 6);
        self.admin(Op::set(self.things[index], "note", note))
    }

    /// Commits one change set with no writer, so that nothing folds it.
    async fn append(&self, changes: ChangeSet) {
        let mut batch = crate::batch::Batch::default();
        changes.rows().for_each(|row| batch.insert(row));
        self.store.database.append(&batch, &[]).await.unwrap();
    }

    async fn fold_everything(&self) -> Result<(), Error> {
        let database = self.store.database.clone();
        let mut fold = crate::journal::Fold::new(database, Limits::default()).await?;
        fold.fold_everything();
        while fold.has_work() {
            fold.step().await?;
        }
        Ok(())
    }

    async fn journal_bytes(&self) -> usize {
        self.store.database.measure_journal().await.unwrap().1
    }

    /// The world that a server would find if this process were killed now. Nothing may be writing.
    async fn after_a_crash(&self) -> World {
        match self.place.postgres {
            // It outlives this process, and shows another connection only what is committed.
            Some(_) => World::open(rules(), self.store.load().await.unwrap()).unwrap(),
            None => self.place.copy_of_files().world().await.unwrap(),
        }
    }

    async fn after_a_restart(&self) -> Result<World, Error> {
        self.store.clone().close().await;
        self.place.world().await
    }

    async fn stored_digest(&self) -> u64 {
        World::open(rules(), self.store.load().await.unwrap()).unwrap().digest()
    }
}

/// Waits for another thread. The deadline only keeps a failing test from hanging.
async fn eventually(mut condition: impl AsyncFnMut() -> bool) {
    let poll = async {
        while !condition().await {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(120), poll).await.expect("it never came true");
}
