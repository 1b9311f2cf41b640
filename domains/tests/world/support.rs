//! The types, rulesets and questions that many tests share.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;

use demesne_domains::*;

pub(crate) const CUBE: [f64; 6] = [-1.0, -1.0, -1.0, 1.0, 1.0, 1.0];
pub(crate) const NOBODY: EntityId = EntityId(u64::MAX - 1);

/// A crate is 2 x 1 x 2 with its origin at the bottom centre; a cube has side 2 and is centred.
pub(crate) fn builder() -> RulesBuilder {
    let house = [-20, 0, -20, 20, 10, 20];
    Rules::builder()
        .with_type(TypeDeclaration::new("crate").with("bbox", [-1, 0, -1, 1, 1, 1]))
        .with_type(TypeDeclaration::new("cube").with("bbox", CUBE))
        .with_type(TypeDeclaration::new("eye").with("perceptive", true))
        .with_type(
            TypeDeclaration::new("house")
                .with("domain", "physical")
                .with("bbox", house)
                .with("solid", false),
        )
}

pub(crate) fn rules() -> Arc<Rules> {
    builder().build().unwrap().into()
}

pub(crate) fn world() -> Harness {
    Harness::new(rules())
}

/// Rules whose root stands on level ground at `height`, from -100 to 100 each way.
pub(crate) fn ground_at(height: f32) -> Rules {
    let terrain =
        Heightfield::new(101, 101, 2.0, Vec2::splat(-100.0), vec![height; 101 * 101]).unwrap();
    let root = TypeDeclaration::new("world").with("terrain", "land");
    builder().with_terrain("land", terrain).with_type(root).build().unwrap()
}

pub(crate) fn new(type_name: &str) -> NewEntity {
    NewEntity::of(type_name)
}

pub(crate) fn map<const N: usize>(entries: [(&str, Value); N]) -> Patch {
    entries.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

pub(crate) fn veto() -> Error {
    Error::new(Code::Forbidden, "vetoed")
}

pub(crate) fn steer(entity: EntityId, propel: [f32; 3]) -> Input {
    Input::Steer { entity, propel: propel.into(), yaw: None }
}

#[track_caller]
pub(crate) fn code<T: Debug>(result: Result<T, Error>) -> Code {
    result.unwrap_err().code
}

#[track_caller]
pub(crate) fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}

#[track_caller]
pub(crate) fn assert_close(found: Vec3, expected: [f32; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-4), "{found} is not {expected:?}");
}

#[track_caller]
pub(crate) fn assert_turn(found: Quat, expected: Quat) {
    let same = found.abs_diff_eq(expected, 1e-5) || found.abs_diff_eq(-expected, 1e-5);
    assert!(same, "{found} is not {expected}");
}

/// A value from JSON, as an admin would type it.
#[track_caller]
pub(crate) fn json(text: &str) -> Value {
    fn convert(json: serde_json::Value) -> Value {
        match json {
            serde_json::Value::Null => Value::Null,
            serde_json::Value::Bool(value) => value.into(),
            serde_json::Value::Number(it) => {
                it.as_i64().map_or(it.as_f64().unwrap().into(), Value::Int)
            }
            serde_json::Value::String(text) => text.into(),
            serde_json::Value::Array(items) => {
                Value::List(items.into_iter().map(convert).collect())
            }
            serde_json::Value::Object(entries) => {
                Value::map(entries.into_iter().map(|(key, it)| (key, convert(it))))
            }
        }
    }
    convert(serde_json::from_str(text).unwrap())
}

pub(crate) type System = fn(&mut Context<'_>) -> Result<(), Error>;

/// A ruleset made of plain functions.
#[derive(Clone)]
pub(crate) struct Script {
    pub(crate) name: &'static str,
    pub(crate) on_op: fn(&mut Context<'_>, &mut Op) -> Result<Flow, Error>,
    pub(crate) on_hook: fn(&mut Context<'_>, &Hook<'_>) -> Result<(), Error>,
    pub(crate) hides: Option<fn(Entity<'_>, Entity<'_>) -> bool>,
    pub(crate) systems: Vec<(Phase, System)>,
}

impl Default for Script {
    fn default() -> Self {
        Self {
            name: "script",
            on_op: |_, _| Ok(Flow::Continue),
            on_hook: |_, _| Ok(()),
            hides: None,
            systems: Vec::new(),
        }
    }
}

impl Script {
    /// Rules that run it in the root.
    pub(crate) fn builder(self) -> RulesBuilder {
        let root = TypeDeclaration::new("world").with("rulesets", [self.name]);
        builder().with_ruleset(self).with_type(root)
    }

    pub(crate) fn world(self) -> Harness {
        Harness::new(self.builder().build().unwrap())
    }

    /// Answers a named op by queueing a timer of that name, `data` ticks on. Emits each timer.
    pub(crate) fn timers() -> Self {
        Self {
            on_op: |context, op| {
                match &op.verb {
                    Verb::Named { name, data, .. } => {
                        let ticks = data.as_i64().unwrap() as u64;
                        context.send_after(ticks, Op::tick(op.to, name))?;
                    }
                    Verb::Tick(name) => context.emit(name, op.to, Value::Null),
                    _ => return Ok(Flow::Continue),
                }
                Ok(Flow::Handled)
            },
            ..Self::default()
        }
    }
}

impl Ruleset for Script {
    fn name(&self) -> &str {
        self.name
    }

    fn schedule(&self, schedule: &mut Schedule) {
        self.systems.iter().for_each(|&(phase, system)| schedule.add(phase, system));
    }

    fn on_op(&self, context: &mut Context<'_>, op: &mut Op) -> Result<Flow, Error> {
        (self.on_op)(context, op)
    }

    fn on_hook(&self, context: &mut Context<'_>, hook: &Hook<'_>) -> Result<(), Error> {
        (self.on_hook)(context, hook)
    }

    fn narrows_sight(&self) -> bool {
        self.hides.is_some()
    }

    fn hides(&self, observer: Entity<'_>, child: Entity<'_>) -> bool {
        self.hides.is_some_and(|hides| hides(observer, child))
    }
}

/// Short forms that panic where a test's set-up is wrong.
pub(crate) trait Shorthand {
    fn add(&mut self, entity: NewEntity) -> EntityId;
    fn add_in(&mut self, parent: EntityId, entity: NewEntity) -> EntityId;
    fn must(&mut self, op: Op);
    fn root_id(&self) -> EntityId;
    fn get(&self, id: EntityId) -> Entity<'_>;
    fn pos(&self, id: EntityId) -> Vec3;
    fn parent(&self, id: EntityId) -> EntityId;
    fn sees(&self, observer: EntityId, target: EntityId) -> bool;
    /// The view of `observer`, less itself and the holder of its domain.
    fn others_seen(&self, observer: EntityId) -> Vec<EntityId>;
    /// What has appeared to `observer` (true) or disappeared, since the outputs were last taken.
    fn take_sightings(&mut self, observer: EntityId) -> Vec<(EntityId, bool)>;
    fn take_events(&mut self) -> Vec<Event>;
    /// The tick and name of each event that a ruleset has emitted.
    fn take_emitted(&mut self) -> Vec<(u64, String)>;
    fn take_emitted_names(&mut self) -> Vec<String>;
    /// The names of the sights that `observer` has been shown.
    fn take_sights(&mut self, observer: EntityId) -> Vec<String>;
    /// Crashes, and starts again under the same rules.
    fn crash(&mut self);
    /// Has a player's op refused with a message that holds `words`, and expects nothing to change.
    fn refuses(&mut self, character: EntityId, op: Op, words: &str);
}

impl Shorthand for Harness {
    #[track_caller]
    fn add(&mut self, entity: NewEntity) -> EntityId {
        self.create(entity).unwrap()
    }

    #[track_caller]
    fn add_in(&mut self, parent: EntityId, entity: NewEntity) -> EntityId {
        self.admin(Op::create(parent, entity)).unwrap()
    }

    #[track_caller]
    fn must(&mut self, op: Op) {
        self.admin(op).unwrap();
    }

    fn root_id(&self) -> EntityId {
        self.root().id()
    }

    #[track_caller]
    fn get(&self, id: EntityId) -> Entity<'_> {
        self.entity(id).unwrap()
    }

    #[track_caller]
    fn pos(&self, id: EntityId) -> Vec3 {
        self.get(id).pos().unwrap()
    }

    #[track_caller]
    fn parent(&self, id: EntityId) -> EntityId {
        self.get(id).parent().unwrap().id()
    }

    #[track_caller]
    fn sees(&self, observer: EntityId, target: EntityId) -> bool {
        let sees = self.get(observer).sees(self.get(target));
        assert_eq!(self.get(observer).view().contains(&target), sees, "the view is stale");
        sees
    }

    fn others_seen(&self, observer: EntityId) -> Vec<EntityId> {
        let observer = self.get(observer);
        let mut view = observer.view();
        view.retain(|&id| id != observer.id() && id != observer.holder().id());
        view
    }

    fn take_sightings(&mut self, observer: EntityId) -> Vec<(EntityId, bool)> {
        let all = self.take_outputs().into_iter().flat_map(|output| output.sightings);
        all.filter(|it| it.observer == observer).map(|it| (it.entity, it.appeared)).collect()
    }

    fn take_events(&mut self) -> Vec<Event> {
        self.take_outputs().into_iter().flat_map(|output| output.events).collect()
    }

    fn take_emitted(&mut self) -> Vec<(u64, String)> {
        let mut emitted = Vec::new();
        for output in self.take_outputs() {
            for event in output.events {
                if let Event::Named { name, .. } = event {
                    emitted.push((output.tick, name));
                }
            }
        }
        emitted
    }

    fn take_emitted_names(&mut self) -> Vec<String> {
        self.take_emitted().into_iter().map(|(_, name)| name).collect()
    }

    fn take_sights(&mut self, observer: EntityId) -> Vec<String> {
        let all = self.take_outputs().into_iter().flat_map(|output| output.deliveries);
        let shown = all.filter(|it| it.audience.contains(&observer));
        shown
            .filter_map(|it| match it.perception {
                Perception::Sight { name, .. } => Some(name),
                _ => None,
            })
            .collect()
    }

    fn crash(&mut self) {
        self.restart(self.rules().clone()).unwrap();
    }

    #[track_caller]
    fn refuses(&mut self, character: EntityId, op: Op, words: &str) {
        let digest = self.digest();
        let error = self.act(character, op).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
        assert_eq!(self.digest(), digest);
    }
}

/// The rows that a store would hold.
#[derive(Clone, Default)]
pub(crate) struct Rows(pub(crate) BTreeMap<Vec<u8>, Vec<u8>>);

impl Rows {
    pub(crate) fn of(world: &World) -> Self {
        let mut rows = Self::default();
        rows.journal(&world.save());
        rows
    }

    pub(crate) fn journal(&mut self, changes: &ChangeSet) {
        for Row { key, value } in changes.rows() {
            match value {
                Some(value) => self.0.insert(key, value),
                None => self.0.remove(&key),
            };
        }
    }

    pub(crate) fn open(&self, rules: &Arc<Rules>) -> Result<World, LoadError> {
        let mut save = Save::default();
        self.0.iter().try_for_each(|(key, value)| save.add_row(key, value))?;
        World::open(rules.clone(), save)
    }

    /// Opening them gives `world`, with nothing seated anew.
    #[track_caller]
    pub(crate) fn assert_opens_as(&self, world: &World) {
        let opened = self.open(world.rules()).unwrap();
        if opened.digest() != world.digest() {
            let describe = |it: Entity<'_>| format!("{:?}", it.snapshot());
            let pairs = everything(world).into_iter().zip(everything(&opened));
            let differing = pairs.map(|(a, b)| [a, b].map(describe)).find(|[a, b]| a != b);
            panic!("the digests differ, and so do {differing:#?}");
        }
    }
}

pub(crate) fn pick<T: Clone>(random: &mut Random, choices: &[T]) -> T {
    choices[random.below(choices.len() as u64) as usize].clone()
}

/// Every entity, in order of id.
pub(crate) fn everything(world: &State) -> Vec<Entity<'_>> {
    let (mut all, mut next) = (vec![world.root()], 0);
    while let Some(&entity) = all.get(next) {
        all.extend(entity.children());
        next += 1;
    }
    all.sort_by_key(|entity| entity.id());
    all
}

/// The seeds of a randomised test: `usual` of them, or as many as `DEMESNE_SEEDS` says.
#[allow(clippy::disallowed_methods, reason = "it chooses the worlds to run, and reaches no step")]
pub(crate) fn seeds(usual: u64) -> impl Iterator<Item = u64> {
    let count = std::env::var("DEMESNE_SEEDS").map_or(usual, |count| count.parse().unwrap());
    // The runner shows a test's output only if it fails, and then the last line names the seed.
    (0..count).inspect(|seed| println!("seed {seed}"))
}

/// Overwrites the first `old` in `bytes`.
#[track_caller]
pub(crate) fn overwrite<const N: usize>(bytes: &mut [u8], old: [u8; N], new: [u8; N]) {
    let at = bytes.windows(N).position(|window| window == old).expect("the bytes hold it");
    bytes[at..at + N].copy_from_slice(&new);
}

/// Whether it has nothing to tell of any entity.
pub(crate) fn is_quiet(output: &TickOutput) -> bool {
    output.updates.is_empty() && output.moved.is_empty()
}
