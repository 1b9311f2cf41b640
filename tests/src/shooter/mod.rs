//! The shooter, played over gRPC against the real server.

mod campaign;
mod duel;
mod tutorial;

use std::time::{Duration, Instant};

use demesne_client_lib::{
    Action, Client, ClientOptions, Entity, EntityId, Event, Posed, Quat, Steering, Value, Vec3,
    yaw_towards,
};
use demesne_shooter::wire::{self, event::Kind, intent, select};

use crate::support::PATIENCE;

/// A player that knows only what its client does.
struct Fighter {
    client: Client,
    steering: Steering,
    news: Vec<Kind>,
    shots: u64,
    ready: Instant,
}

impl Fighter {
    fn join(url: &str, name: &str) -> Self {
        let client = Client::connect(ClientOptions::new(url, name));
        let (steering, ready) = (Steering::default(), Instant::now());
        let mut fighter = Self { client, steering, news: Vec::new(), shots: 0, ready };
        fighter.until("it has a weapon", |it| {
            it.weapon().is_some() && it.client.replica().first_view_pending() == 0
        });
        fighter
    }

    fn frame(&mut self) {
        std::thread::sleep(Duration::from_millis(5));
        self.client.update(|| self.steering).unwrap();
        for event in self.client.drain_events() {
            if let Event::Message { kit, kind, bytes } = event {
                self.news.extend(Kind::read(&kit, &kind, &bytes));
            }
        }
    }

    #[track_caller]
    fn until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) {
        let deadline = Instant::now() + PATIENCE;
        while !holds(self) {
            assert!(Instant::now() < deadline, "it never came true that {what}, at {}", self.pos());
            self.frame();
        }
    }

    fn me(&self) -> &Entity {
        self.client.replica().character().unwrap()
    }

    fn pos(&self) -> Vec3 {
        self.client.pose(self.me().id()).unwrap().pos
    }

    fn eye(&self) -> Vec3 {
        self.pos() + Vec3::Y * 1.8 * demesne_shooter::EYE_SHARE
    }

    fn carried(&self) -> impl Iterator<Item = &Entity> {
        self.client.replica().children(self.me().id())
    }

    fn weapon(&self) -> Option<&Entity> {
        let replica = self.client.replica();
        replica.entity(replica.character()?.wielded()?)
    }

    fn ammo(&self, kind: &str) -> f64 {
        self.carried().find_map(|it| number(it.prop("ammo")?, kind)).unwrap_or(0.0)
    }

    fn send(&mut self, intent: intent::Kind) {
        self.client.act(Action::message(wire::KIT, wire::INTENT, intent.into_bytes())).unwrap();
    }

    fn wield(&mut self, name: &str) {
        let choice = Some(select::Choice::Weapon(name.to_owned()));
        self.send(intent::Kind::Select(wire::Select { choice }));
        self.until("it wields that", |it| {
            it.weapon().is_some_and(|it| it.is_a(name)) || is_dead(it.me())
        });
    }

    /// Fires if its weapon has cooled, and says whether it did.
    fn fire_at(&mut self, point: Vec3) -> bool {
        let rate = self.weapon().and_then(|it| number(it.prop("weapon")?, "rate"));
        let Some(rate) = rate.filter(|_| self.ready <= Instant::now()) else { return false };
        (self.shots, self.ready) =
            (self.shots + 1, Instant::now() + Duration::from_secs_f64(1.1 / rate));
        let (origin, direction) = (Some(self.eye().into()), Some((point - self.eye()).into()));
        self.send(intent::Kind::Fire(wire::Fire {
            number: self.shots,
            direction,
            origin,
            held: false,
        }));
        true
    }

    /// The upper chest of a walker, as it is drawn now.
    fn chest(&self, id: EntityId) -> Option<Vec3> {
        let height = self.client.replica().entity(id)?.prop("bbox")?.as_list()?.get(4)?.as_f64()?;
        Some(self.client.pose(id)?.pos + Vec3::Y * height as f32 * 0.7)
    }

    /// The nearest living monster that nothing hides.
    fn target(&self) -> Option<Vec3> {
        let (eye, replica) = (self.eye(), self.client.replica());
        let ray = Posed { shape: None, pos: eye, orientation: Quat::IDENTITY };
        let hides = |id| replica.entity(id).is_some_and(|it| it.prop("speed-ground").is_none());
        let is_open = |at: &Vec3| {
            self.client.cast(ray, (at - eye).normalize(), at.distance(eye), hides).is_none()
        };
        let living = replica.entities().filter(|it| it.is_a("monster") && !is_dead(it));
        living
            .filter_map(|it| self.chest(it.id()))
            .filter(is_open)
            .min_by_key(|it| it.distance(eye).to_bits())
    }

    /// Steers towards a place on the map, and says whether it is there.
    fn head_for(&mut self, [x, z]: [f32; 2]) -> bool {
        let way = (Vec3::new(x, 0.0, z) - self.pos()).with_y(0.0);
        let is_there = way.length() < 0.4;
        let propel = if is_there { Vec3::ZERO } else { way.clamp_length_max(1.0) };
        self.steering = Steering::new(propel, Some(yaw_towards(way)));
        is_there
    }

    fn result(&self) -> Option<&wire::Scoreboard> {
        self.news.iter().find_map(|it| match it {
            Kind::Scoreboard(board) if !board.result.is_empty() => Some(board),
            _ => None,
        })
    }
}

fn number(table: &Value, key: &str) -> Option<f64> {
    table.as_map()?.get(key)?.as_f64()
}

fn is_dead(entity: &Entity) -> bool {
    entity.prop("dead").and_then(Value::as_bool) == Some(true)
}
