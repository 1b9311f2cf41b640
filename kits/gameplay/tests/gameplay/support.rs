use std::sync::Arc;

use demesne_domains::{
    Aabb, Context, Entity, EntityId, Error, Event, Flow, Harness, Heightfield, NewEntity, Op,
    Perception, Rules, RulesBuilder, Ruleset, TypeDeclaration, Value, Vec2, Vec3, Verb,
};
use demesne_gameplay::{
    Actors, Build, GridSource, Grids, Lift, NavGrid, NavSettings, Reach, Solid, mechanism_types,
    with_rulesets_and,
};

pub(crate) const HUMAN: Build = Build::new(0.3, 1.8, Reach::new(4.5, 9.81, 4.0));

macro_rules! table {
    ($($key:literal = $value:expr),* $(,)?) => {
        demesne_domains::Value::map::<&str>([$(($key, $value.into())),*])
    };
}
pub(crate) use table;

type Script = fn(&mut Context<'_>, EntityId) -> Result<(), Error>;

/// Runs a test's own code inside the world, at the timer `script`.
pub(crate) struct Scripted(pub(crate) Script);

impl Ruleset for Scripted {
    fn name(&self) -> &str {
        "scripted"
    }

    fn on_op(&self, context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
        if op.verb == Verb::Tick("script".into()) {
            self.0(context, op.to)?;
        }
        Ok(Flow::Continue)
    }
}

pub(crate) fn builder_with(actors: Actors, script: Script) -> RulesBuilder {
    let names = ["actors", "health", "mechanisms", "scoring", "automap", "scripted"];
    let walker = TypeDeclaration::new("walker").with("bbox", [-0.3, 0.0, -0.3, 0.3, 1.8, 0.3]);
    let builder = with_rulesets_and(Rules::builder(), actors)
        .with_ruleset(Scripted(script))
        .with_base_type(TypeDeclaration::new("world").with("rulesets", names))
        .with_type(walker.with("speed-ground", 4).with("speed-jump", 4.5).with("health", 100))
        .with_type(TypeDeclaration::new("character").with("health", 100));
    mechanism_types().fold(builder, RulesBuilder::with_base_type)
}

pub(crate) fn builder() -> RulesBuilder {
    builder_with(Actors::default(), |_, _| Ok(()))
}

pub(crate) fn world() -> Harness {
    Harness::new(builder().build().unwrap())
}

pub(crate) fn on_terrain(builder: RulesBuilder, ground: Heightfield) -> Arc<Rules> {
    let world = TypeDeclaration::new("world").with("terrain", "ground");
    Arc::new(builder.with_terrain("ground", ground).with_type(world).build().unwrap())
}

/// 40 m square about the origin.
pub(crate) fn terrain(cell: f32, height: impl Fn(f32, f32) -> f32) -> Heightfield {
    let side = (40.0 / cell) as u32 + 1;
    let at = |sample: u32| sample as f32 * cell - 20.0;
    let heights = (0..side * side).map(|it| height(at(it % side), at(it / side))).collect();
    Heightfield::new(side, side, cell, Vec2::splat(-20.0), heights).unwrap()
}

pub(crate) fn aabb([x0, y0, z0, x1, y1, z1]: [f32; 6]) -> Aabb {
    Aabb::new(Vec3::new(x0, y0, z0), Vec3::new(x1, y1, z1))
}

pub(crate) fn grid_of(
    boxes: &[[f32; 6]],
    ground: Option<&Heightfield>,
    lifts: &[Lift],
) -> Arc<NavGrid> {
    let solids = Vec::from_iter(boxes.iter().map(|&it| Solid::cuboid(aabb(it))));
    Arc::new(NavGrid::from_solids(&solids, ground, lifts, &NavSettings::default()).unwrap())
}

pub(crate) struct Fixed(pub(crate) Arc<NavGrid>);

impl GridSource for Fixed {
    fn grid(&self, _: Entity<'_>) -> Option<Arc<NavGrid>> {
        Some(self.0.clone())
    }
}

pub(crate) fn block(type_name: &str, bbox: [f32; 6]) -> NewEntity {
    NewEntity::of(type_name).with("mode", "fixed").with("bbox", bbox).at(Vec3::ZERO)
}

/// A world of these boxes, with their grid.
pub(crate) fn level(boxes: &[[f32; 6]]) -> Harness {
    let grids = Grids::new(Fixed(grid_of(boxes, None, &[])));
    let mut world = Harness::new(builder().with_resource(grids).build().unwrap());
    boxes.iter().for_each(|&it| _ = world.create(block("thing", it)).unwrap());
    world
}

pub(crate) fn walker(world: &mut Harness, at: [f32; 3]) -> EntityId {
    world.create(NewEntity::of("walker").at(at)).unwrap()
}

pub(crate) fn player(world: &mut Harness, name: &str, at: [f32; 3]) -> EntityId {
    let id = world.join(name).unwrap();
    world.admin(Op::move_to(id, at)).unwrap()
}

pub(crate) fn pos(world: &Harness, id: EntityId) -> Vec3 {
    world.entity(id).unwrap().pos().unwrap()
}

pub(crate) fn number(world: &Harness, id: EntityId, name: &str) -> f32 {
    world.entity(id).unwrap().number(name).unwrap_or(0.0)
}

pub(crate) fn set(world: &mut Harness, id: EntityId, name: &str, value: impl Into<Value>) {
    world.admin(Op::set(id, name, value)).unwrap();
}

/// Where it is after each tick of so many seconds, in which nothing may fail.
pub(crate) fn track(world: &mut Harness, id: EntityId, seconds: f32) -> Vec<Vec3> {
    let ticks = world.ticks_in(seconds);
    let step = |_| {
        let events = &world.step([]).events;
        assert!(!events.iter().any(|it| matches!(it, Event::Failed { .. })), "{events:?}");
        pos(world, id)
    };
    (0..ticks).map(step).collect()
}

pub(crate) fn events(world: &mut Harness) -> Vec<Event> {
    world.take_outputs().into_iter().flat_map(|it| it.events).collect()
}

/// The texts that `player` has been shown.
pub(crate) fn messages(world: &mut Harness, player: EntityId) -> Vec<String> {
    let all = world.take_outputs().into_iter().flat_map(|it| it.deliveries);
    let text = |it: demesne_domains::Delivery| match it.perception {
        Perception::Message(message) if it.audience == [player] => {
            String::from_utf8(message.bytes).ok()
        }
        _ => None,
    };
    all.filter_map(text).collect()
}
