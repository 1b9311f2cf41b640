use demesne_domains::{
    EntityId, Event, Harness, Input, NewEntity, Op, Perception, Rules, RulesBuilder, Settings,
    TickOutput, TypeDeclaration, Value, Vec3,
};
use demesne_gameplay::{Happenings, Vitals, with_rulesets};
use demesne_shooter::wire::{self, event::Kind, intent};
use demesne_shooter::{Arsenal, Roster, Shooter, eye};

pub(crate) const RULESETS: [&str; 5] = ["actors", "health", "mechanisms", "scoring", "shooter"];

pub(crate) fn value_of(text: &str) -> Value {
    fn convert(value: toml::Value) -> Value {
        match value {
            toml::Value::String(it) => it.into(),
            toml::Value::Integer(it) => it.into(),
            toml::Value::Float(it) => it.into(),
            toml::Value::Boolean(it) => it.into(),
            toml::Value::Array(all) => Value::List(all.into_iter().map(convert).collect()),
            toml::Value::Table(all) => {
                Value::map(all.into_iter().map(|(key, it)| (key, convert(it))))
            }
            toml::Value::Datetime(_) => Value::Null,
        }
    }
    convert(toml::Value::Table(text.parse().unwrap()))
}

pub(crate) fn roster() -> Roster {
    let (roster, faults) = Roster::read(&value_of(include_str!("roster.toml")));
    assert_eq!(faults, []);
    roster
}

pub(crate) fn builder(kit: &Shooter, roster: Roster) -> RulesBuilder {
    let mut settings = Settings::default();
    settings.tick_rate = 60;
    let rules =
        kit.install(with_rulesets(Rules::builder()), roster).unwrap().with_settings(settings);
    rules.with_base_type(TypeDeclaration::new("world").with("rulesets", RULESETS))
}

/// A world at 60 Hz, with Ada at its origin.
pub(crate) struct Game {
    pub(crate) world: Harness,
    pub(crate) ada: EntityId,
}

impl Game {
    pub(crate) fn new() -> Self {
        Self::with(|_| {})
    }

    pub(crate) fn with(change: impl FnOnce(&mut Roster)) -> Self {
        let mut roster = roster();
        change(&mut roster);
        Self::of(builder(&Shooter::default(), roster))
    }

    pub(crate) fn of(rules: RulesBuilder) -> Self {
        let mut world = Harness::new(rules.build().unwrap());
        Self { ada: world.join("Ada").unwrap(), world }
    }

    pub(crate) fn put(&mut self, type_name: &str, at: [f32; 3]) -> EntityId {
        self.world.create(NewEntity::of(type_name).at(at)).unwrap()
    }

    pub(crate) fn block(&mut self, type_name: &str, bbox: [f32; 6]) -> EntityId {
        self.world
            .create(
                NewEntity::of(type_name).with("mode", "fixed").with("bbox", bbox).at(Vec3::ZERO),
            )
            .unwrap()
    }

    pub(crate) fn join(&mut self, name: &str, at: [f32; 3]) -> EntityId {
        let id = self.world.join(name).unwrap();
        self.world.admin(Op::move_to(id, at)).unwrap()
    }

    pub(crate) fn set(&mut self, id: EntityId, name: &str, value: impl Into<Value>) {
        self.world.admin(Op::set(id, name, value)).unwrap();
    }

    pub(crate) fn hurt(&mut self, id: EntityId, by: EntityId, damage: f32) {
        self.world.admin(Op::hit(id, Value::map([("damage", damage.into())])).by(by)).unwrap();
    }

    /// One tick, in which nothing may fail.
    pub(crate) fn step(&mut self, inputs: impl IntoIterator<Item = Input>) -> &TickOutput {
        let output = self.world.step(inputs);
        let has_failed = output.events.iter().any(|it| matches!(it, Event::Failed { .. }));
        assert!(!has_failed && !output.events.happened("shooter-failed"), "{:?}", output.events);
        assert!(output.outcomes.iter().all(Result::is_ok), "{:?}", output.outcomes);
        output
    }

    pub(crate) fn run(&mut self, ticks: u64) {
        (0..ticks).for_each(|_| _ = self.step([]));
    }

    pub(crate) fn select(&mut self, weapon: &str) {
        let choice = Some(wire::select::Choice::Weapon(weapon.into()));
        self.step([ask(self.ada, intent::Kind::Select(wire::Select { choice }))]);
    }

    pub(crate) fn aim(&self, by: EntityId, at: [f32; 3]) -> wire::Fire {
        let direction = Vec3::from(at) - eye(self.world.entity(by).unwrap()).unwrap();
        wire::Fire {
            number: self.world.tick() + 1,
            direction: Some(direction.into()),
            origin: None,
            held: false,
        }
    }

    pub(crate) fn shot_at(&self, at: [f32; 3]) -> Input {
        ask(self.ada, intent::Kind::Fire(self.aim(self.ada, at)))
    }

    /// Ada fires, and a second passes.
    pub(crate) fn shoot(&mut self, at: [f32; 3]) {
        self.step([self.shot_at(at)]);
        self.run(60);
    }

    pub(crate) fn health(&self, id: EntityId) -> f32 {
        (Vitals::of(self.world.entity(id).unwrap()).unwrap().health * 100.0).round() / 100.0
    }

    pub(crate) fn pos(&self, id: EntityId) -> Vec3 {
        self.world.entity(id).unwrap().pos().unwrap()
    }

    pub(crate) fn arsenal(&self) -> Arsenal<'_> {
        Arsenal::of(self.world.entity(self.ada).unwrap()).unwrap()
    }

    pub(crate) fn state(&self, id: EntityId) -> String {
        self.world.entity(id).unwrap().prop("state").and_then(Value::as_str).unwrap().to_owned()
    }

    pub(crate) fn sees(&self, observer: EntityId, id: EntityId) -> bool {
        self.world.entity(observer).unwrap().sees(self.world.entity(id).unwrap())
    }

    /// What each of these has been told since the last call.
    pub(crate) fn news<const N: usize>(&mut self, players: [EntityId; N]) -> [Vec<Kind>; N] {
        let all =
            Vec::from_iter(self.world.take_outputs().into_iter().flat_map(|it| it.deliveries));
        players.map(|player| {
            let read = |it: &demesne_domains::Delivery| match &it.perception {
                Perception::Message(it) => Kind::read(&it.kit, &it.kind, &it.bytes),
                _ => None,
            };
            all.iter().filter(|it| it.audience.contains(&player)).filter_map(read).collect()
        })
    }

    pub(crate) fn restart(&mut self) {
        self.world.restart(self.world.rules().clone()).unwrap();
        self.world.join("Ada").unwrap();
    }
}

pub(crate) fn ask(character: EntityId, intent: intent::Kind) -> Input {
    Input::Act { character, number: None, op: Op::message(character, intent.into_message()) }
}

/// The kinds of these events, but for scoreboards.
pub(crate) fn kinds(events: &[Kind]) -> Vec<String> {
    let name = |it: &Kind| format!("{it:?}").split('(').next().unwrap().to_owned();
    events.iter().map(name).filter(|it| it != "Scoreboard").collect()
}
