//! A game and a simulated server, with a lagging network between them and a clock of their own.

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use demesne_client_lib::{self as client, Game, Pose, Steering};
use demesne_domains::{
    Aabb, EntityId, Heightfield, Input, NewEntity, Op, Quat, Random, Rules, RulesBuilder, Shape,
    TypeDeclaration, Value, Vec2, Vec3,
};
use demesne_protocol::v1;
use demesne_server::{SimulatedStore, SimulatedStream, Simulator};

/// The game is drawn at 120 Hz, and the server ticks on every fourth frame.
pub(super) const FRAME: Duration = Duration::from_nanos(8_333_333);

pub(super) struct Rig {
    pub(super) server: Simulator,
    pub(super) game: Game,
    pub(super) ada: EntityId,
    /// Each way, in milliseconds: the least delay, and how much more at most.
    pub(super) delay_ms: (u64, u64),
    /// Changes each frame on its way.
    pub(super) tamper: Box<dyn FnMut(&mut v1::Frame)>,
    /// How fast the game's clock runs beside the server's.
    pub(super) clock_rate: f64,
    pub(super) stream: SimulatedStream,
    frames: u32,
    up: VecDeque<(Duration, v1::Intent)>,
    down: VecDeque<(Duration, v1::Frame)>,
    random: Random,
}

/// Hills of 200 m square, with a pond, and things of every kind of shape to run into.
pub(super) fn builder() -> RulesBuilder {
    let height =
        |at: u32| 2.0 * (at as f32 % 201.0 * 0.11).sin() * ((at / 201) as f32 * 0.13).cos();
    let heights = (0..201 * 201).map(height).collect();
    let hills = Heightfield::new(201, 201, 1.0, Vec2::splat(-100.0), heights).unwrap();
    let corners = [[-2., -1., -2.], [2., -1., -2.], [0., -1., 2.], [0., 2., 0.]].map(Vec3::from);
    let tent = Shape::mesh(&corners, &[[0, 1, 3], [1, 2, 3], [2, 0, 3]]).unwrap();
    let post = Shape::cylinder(Aabb::new(Vec3::splat(-0.4), Vec3::new(0.4, 2.0, 0.4)));
    let posts = [-1.0, 1.0].map(|x| (post.clone(), Vec3::X * x, Quat::from_rotation_z(0.1)));
    let planted = |name: &str, shape: &str| {
        TypeDeclaration::new(name).with("mode", "planted").with("shape", shape).with("vis-dist", 40)
    };
    let fitted = |shape| planted(shape, shape).with("bbox", [-0.9, -0.5, -0.7, 0.9, 1.5, 0.7]);
    let types = ["box", "ball", "capsule", "cylinder"].map(fitted).into_iter().chain([
        planted("hull", "hull").with("hull", Value::from(corners)),
        planted("mesh", "mesh").with("model", "tent"),
        planted("compound", "compound").with("model", "tent"),
        TypeDeclaration::new("world").with("terrain", "hills"),
    ]);
    let builder = Rules::builder().with_terrain("hills", hills);
    let builder = builder.with_model("tent", tent, Shape::compound(posts).unwrap());
    types.fold(builder, RulesBuilder::with_type)
}

pub(super) fn scenery(random: &mut Random) -> Vec<NewEntity> {
    let types = ["box", "ball", "capsule", "cylinder", "hull", "mesh", "compound"];
    let mut all = vec![NewEntity::of("water").at([0.0, -0.6, 0.0]).with("vis-dist", 999)];
    all.extend(types.iter().cycle().take(140).enumerate().map(|(at, name)| {
        let pos = [random.between(-30.0, 30.0), 0.0, random.between(3.0, 40.0)];
        let new =
            NewEntity::of(*name).at(pos).facing(Quat::from_rotation_y(random.between(0.0, 6.0)));
        if at % 5 == 0 { new.with("bbox", [-1.3, -1.0, -0.4, 1.3, 0.3, 0.4]) } else { new }
    }));
    all
}

impl Rig {
    /// Returns once Ada stands still, with all her view. The round trip is 150 ms, give or take 30.
    pub(super) fn new(rules: RulesBuilder, seed: u64, entities: Vec<NewEntity>) -> Self {
        let rules = Arc::new(rules.build().unwrap());
        let mut server = Simulator::start(rules, SimulatedStore::default()).unwrap();
        for new in entities {
            server.call(Input::Admin(Op::create(server.root().id(), new)));
        }
        server.call(Input::TakeCharacter { account: "Ada".into(), name: "Ada".into() });
        server.step();
        let ada = server.characters("Ada")[0].id;
        let mut rig = Self {
            stream: server.connect(ada),
            server,
            game: Game::default(),
            ada,
            delay_ms: (60, 30),
            tamper: Box::new(|_| {}),
            clock_rate: 1.0,
            frames: 0,
            up: VecDeque::new(),
            down: VecDeque::new(),
            random: Random::new(seed),
        };
        rig.run(2.0, Steering::default());
        rig
    }

    pub(super) fn run(&mut self, seconds: f32, steering: Steering) {
        (0..(seconds * 120.0) as u32).for_each(|_| self.frame(steering));
    }

    pub(super) fn frame(&mut self, steering: Steering) {
        self.frames += 1;
        let now = FRAME * self.frames;
        while let Some((_, intent)) = self.up.pop_front_if(|(due, _)| *due <= now) {
            self.server.send(&mut self.stream, intent);
        }
        if self.frames.is_multiple_of(4) {
            self.server.step();
            self.server.store().write(usize::MAX);
        }
        while let Poll::Ready(Some(Ok(mut frame))) = self.stream.receive() {
            (self.tamper)(&mut frame);
            let due = now + self.delay();
            self.down.push_back((due, frame));
        }
        let game_time = now.mul_f64(self.clock_rate);
        while let Some((_, frame)) = self.down.pop_front_if(|(due, _)| *due <= now) {
            self.game.receive(frame, game_time).unwrap();
        }
        self.game.update(game_time, || steering);
        for intent in self.game.take_intents() {
            let due = now + self.delay();
            self.up.push_back((due, intent));
        }
    }

    /// All that is on its way is lost. With `crash`, so is what the server has not written.
    pub(super) fn reconnect(&mut self, crash: bool) {
        if crash {
            self.server =
                Simulator::start(self.server.rules().clone(), self.server.store().clone()).unwrap();
        }
        self.up.clear();
        self.down.clear();
        self.game.lose_stream(client::Error::Closed);
        self.stream = self.server.connect(self.ada);
    }

    pub(super) fn admin(&mut self, op: Op) {
        self.server.call(Input::Admin(op));
    }

    /// Returns the entity that the next tick makes.
    pub(super) fn create(&mut self, new: NewEntity) -> EntityId {
        let mut call = self.server.call(Input::Admin(Op::create(self.server.root().id(), new)));
        (0..4).for_each(|_| self.frame(Steering::default()));
        self.server.answer(&mut call).unwrap().unwrap().entity.unwrap().id()
    }

    pub(super) fn drawn(&self, id: EntityId) -> Pose {
        self.game.pose(client::EntityId(id.0)).unwrap()
    }

    pub(super) fn truth(&self, id: EntityId) -> Vec3 {
        self.server.entity(id).unwrap().pos().unwrap()
    }

    fn delay(&mut self) -> Duration {
        Duration::from_millis(self.delay_ms.0 + self.random.below(self.delay_ms.1 + 1))
    }
}

pub(super) fn heading(propel: [f32; 3]) -> Steering {
    Steering::new(propel.into(), Some(client::yaw_towards(propel.into())))
}
