//! A level world of stone, whose top is at y = 8, with Ada on it.

use std::ops::{Deref, DerefMut};

use demesne_domains::{
    Entity, EntityId, Error, Event, Harness, NewEntity, Op, Rules, RulesBuilder, Settings, Value,
    Vec3,
};
use demesne_voxel::wire::intent::Kind as Intent;
use demesne_voxel::{Block, Declaration, Generation, Grid, IVec3, Voxel, names};

pub(crate) struct Game {
    world: Harness,
    pub(crate) declaration: Declaration,
    pub(crate) ada: EntityId,
}

pub(crate) fn level(more: &str) -> Declaration {
    let mut declaration = Declaration::classic();
    declaration.generation = Generation::default();
    declaration.mobs.values_mut().for_each(|it| it.spawn = None);
    let level = "generation = { height = 32, ground = 8, hills = 0, floor = 'bedrock' }\ngraphics.view-radius = 2\nplayer.regeneration = 0";
    declaration.extend(level).unwrap().extend(more).unwrap()
}

pub(crate) fn builder(declaration: &Declaration) -> RulesBuilder {
    let mut settings = Settings::default();
    (settings.tick_rate, settings.seed) = (60, 3);
    Voxel::install(Rules::builder().with_settings(settings), declaration.clone()).unwrap()
}

impl Game {
    pub(crate) fn new(more: &str) -> Self {
        let declaration = level(more);
        Self::under(builder(&declaration), declaration)
    }

    pub(crate) fn under(rules: RulesBuilder, declaration: Declaration) -> Self {
        let mut world = Harness::new(rules.build().unwrap());
        let ada = world.join("Ada").unwrap();
        world.load_blocks();
        world.run(2);
        Self { world, declaration, ada }
    }

    /// As after a crash, under what `declaration` is now.
    pub(crate) fn restart(&mut self) {
        self.world.restart(builder(&self.declaration).build().unwrap()).unwrap();
        self.world.join("Ada").unwrap();
        self.world.load_blocks();
    }

    /// No system may fail meanwhile.
    pub(crate) fn wait(&mut self, seconds: f32) {
        for _ in 0..(seconds * 60.0).round() as u32 {
            let is_failure = |it: &&Event| {
                matches!(it, Event::Failed { .. })
                    || matches!(it, Event::Named { name, .. } if name == "voxel-failed")
            };
            assert_eq!(self.world.step([]).events.iter().find(is_failure), None);
        }
    }

    pub(crate) fn send(&mut self, intent: Intent) -> Result<(), Error> {
        self.world.act(self.ada, Op::message(self.ada, intent.into_message()))
    }

    #[track_caller]
    pub(crate) fn refusal(&mut self, intent: Intent) -> String {
        let before = self.digest();
        let message = self.send(intent).unwrap_err().message;
        assert_eq!(self.digest(), before, "{message}");
        message
    }

    pub(crate) fn grid(&self) -> &Grid {
        Voxel::grid(&self.world).unwrap()
    }

    pub(crate) fn name(&self, cell: [i32; 3]) -> &str {
        self.grid().name_at(cell.into()).unwrap()
    }

    pub(crate) fn block(&self, cell: [i32; 3]) -> Block {
        self.grid().block(cell.into()).unwrap()
    }

    pub(crate) fn set(&mut self, cell: [i32; 3], block: &str) {
        self.command(
            names::SET_BLOCK,
            [("cell", IVec3::from(cell).as_vec3().into()), ("block", block.into())],
        );
    }

    pub(crate) fn fill(&mut self, low: [i32; 3], high: [i32; 3], block: &str) {
        for (x, z) in (low[0]..=high[0]).flat_map(|x| (low[2]..=high[2]).map(move |z| (x, z))) {
            (low[1]..=high[1]).for_each(|y| self.set([x, y, z], block));
        }
    }

    pub(crate) fn command(&mut self, name: &str, data: [(&str, Value); 2]) {
        self.world.admin(Op::named(self.world.root().id(), name, Value::map(data))).unwrap();
    }

    pub(crate) fn give(&mut self, item: &str, amount: i64) {
        self.world
            .admin(Op::named(
                self.ada,
                names::GIVE,
                Value::map([("item", item.into()), ("amount", amount.into())]),
            ))
            .unwrap();
    }

    pub(crate) fn put(&mut self, pos: [f32; 3]) {
        self.world.admin(Op::move_to(self.ada, pos)).unwrap();
    }

    pub(crate) fn spawn(&mut self, mob: &str, pos: [f32; 3]) -> EntityId {
        self.world.create(NewEntity::of(mob).at(pos)).unwrap()
    }

    pub(crate) fn get(&self, id: EntityId) -> Entity<'_> {
        self.world.entity(id).unwrap()
    }

    pub(crate) fn pos(&self, id: EntityId) -> Vec3 {
        self.get(id).pos().unwrap()
    }

    pub(crate) fn health(&self, id: EntityId) -> f32 {
        self.get(id).number("health").unwrap()
    }

    pub(crate) fn carried(&self, item: &str) -> u64 {
        Voxel::count(self.get(self.ada), item)
    }

    pub(crate) fn lying(&self, item: &str) -> u64 {
        Voxel::count(self.world.root(), item)
    }

    pub(crate) fn all(&self, type_name: &str) -> Vec<EntityId> {
        self.world
            .root()
            .children()
            .filter(|it| it.entity_type().is_a(type_name))
            .map(Entity::id)
            .collect()
    }

    /// The stack in a slot, with its item and amount.
    pub(crate) fn slot(&self, holder: EntityId, slot: i64) -> Option<(u64, &str, u64)> {
        let stack =
            self.get(holder).children().find(|it| it.prop(names::SLOT) == Some(&slot.into()))?;
        Some((stack.id().0, stack.prop(names::ITEM)?.as_str()?, stack.amount()))
    }
}

pub(crate) fn cell(cell: [i32; 3]) -> demesne_voxel::wire::Cell {
    IVec3::from(cell).into()
}

impl Deref for Game {
    type Target = Harness;

    fn deref(&self) -> &Harness {
        &self.world
    }
}

impl DerefMut for Game {
    fn deref_mut(&mut self) -> &mut Harness {
        &mut self.world
    }
}
