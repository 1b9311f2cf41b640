//! Block worlds, played over gRPC against the real server.

mod survival;
mod tutorial;

use std::time::{Duration, Instant};

use demesne_client_lib::{
    Action, Client, ClientOptions, Entity, Error, Event, Steering, Vec3, yaw_towards,
};
use demesne_voxel::wire::{self, Craft, Shift, intent::Kind as Intent};
use demesne_voxel::{IVec3, Mirror, cell_at, names};

use crate::support::PATIENCE;

/// A player that knows only what its client does.
pub(crate) struct Miner {
    client: Client,
    pub(crate) mirror: Mirror,
    steering: Steering,
    replies: Vec<(u64, Result<(), Error>)>,
}

impl Miner {
    pub(crate) fn join(url: &str, name: &str) -> Self {
        let (client, (mirror, steering, replies)) =
            (Client::connect(ClientOptions::new(url, name)), Default::default());
        let mut miner = Self { client, mirror, steering, replies };
        miner.until("it has the blocks around it", |it| {
            it.client.is_live() && it.mirror.grid().column_count() >= 25
        });
        miner
    }

    pub(crate) fn frame(&mut self) {
        std::thread::sleep(Duration::from_millis(5));
        self.client.set_blocks(self.mirror.collision(self.pos()));
        self.client.update(|| self.steering).unwrap();
        for event in self.client.drain_events() {
            match event {
                Event::Message { kit, kind, bytes } => {
                    _ = self.mirror.receive(&kit, &kind, &bytes).unwrap()
                }
                Event::Replied { number, outcome } => {
                    self.replies.push((number, outcome.map(drop)))
                }
                _ => {}
            }
        }
    }

    #[track_caller]
    pub(crate) fn until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) {
        let deadline = Instant::now() + PATIENCE;
        while !holds(self) {
            assert!(Instant::now() < deadline, "it never came true that {what}, at {}", self.pos());
            self.frame();
        }
    }

    fn pos(&self) -> Vec3 {
        self.client
            .replica()
            .character()
            .and_then(|it| self.client.pose(it.id()))
            .map_or(Vec3::ZERO, |it| it.pos)
    }

    fn cell(&self) -> IVec3 {
        cell_at(self.pos() + Vec3::Y * 0.1)
    }

    pub(crate) fn name(&self, cell: IVec3) -> &str {
        self.mirror.grid().name_at(cell).unwrap_or_default()
    }

    pub(crate) fn is_on(&self, cell: IVec3) -> bool {
        self.mirror.grid().traits(cell).is_some_and(|it| it.is_on)
    }

    fn stacks(&self, item: &str) -> Vec<&Entity> {
        let replica = self.client.replica();
        let is_it = |it: &&Entity| it.prop(names::ITEM).and_then(|it| it.as_str()) == Some(item);
        replica.children(replica.character().unwrap().id()).filter(is_it).collect()
    }

    pub(crate) fn count(&self, item: &str) -> u64 {
        self.stacks(item).into_iter().map(Entity::amount).sum()
    }

    /// Returns once it is on the server's disk.
    #[track_caller]
    fn attempt(&mut self, intent: Intent) -> Result<(), Error> {
        let number =
            self.client.act(Action::message(wire::KIT, wire::INTENT, intent.into_bytes())).unwrap();
        self.until("the reply has come", |it| it.replies.last().is_some_and(|it| it.0 == number));
        self.replies.pop().unwrap().1
    }

    #[track_caller]
    fn hold(&mut self, item: &str) {
        let stack = self.stacks(item)[0];
        let (item, to) = (stack.id().0, stack.parent().unwrap().0);
        self.attempt(Intent::Shift(Shift { item, to, slot: Some(0), amount: None })).unwrap();
    }

    /// It asks until the server agrees that the time is up.
    #[track_caller]
    fn mine(&mut self, cell: IVec3) {
        self.attempt(Intent::Mine(cell.into())).unwrap();
        self.until("the block breaks", |it| it.attempt(Intent::Finish(cell.into())).is_ok());
    }

    #[track_caller]
    fn place(&mut self, item: &str, cell: IVec3) {
        self.hold(item);
        self.attempt(Intent::Place(cell.into())).unwrap();
    }

    #[track_caller]
    fn craft(&mut self, recipe: &str, times: u32) {
        let grid =
            self.mirror.catalogue().declaration().recipes[recipe].grid().map(str::to_owned).into();
        self.attempt(Intent::Craft(Craft { grid, times })).unwrap();
    }

    /// Straight there, jumping up what is in the way.
    #[track_caller]
    fn walk_to(&mut self, cell: IVec3) {
        self.until("it is there", |it| {
            let way = (cell.as_vec3() + 0.5 - it.pos()).with_y(0.0);
            let is_blocked = it
                .mirror
                .grid()
                .traits(cell_at(it.pos() + way.normalize_or_zero() * 0.6 + Vec3::Y * 0.1))
                .is_some_and(|it| it.is_solid());
            it.steering = Steering::new(
                way.clamp_length_max(1.0).with_y(is_blocked.into()),
                Some(yaw_towards(way)),
            );
            way.length() < 0.15
        });
        self.steering = Steering::default();
    }

    /// Strikes at each of that type until one that it has hit is gone.
    #[track_caller]
    fn fight(&mut self, mob: &str) {
        let mut hit = None;
        self.until("a mob is dead", |it| {
            let mobs = it.client.replica().entities().filter(|it| it.is_a(mob)).map(Entity::id);
            for id in Vec::from_iter(mobs) {
                hit = it.attempt(Intent::Attack(id.0)).map_or(hit, |()| Some(id));
            }
            hit.is_some_and(|id| !it.client.replica().contains(id))
        });
    }
}
