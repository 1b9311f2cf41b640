//! Players and admins who keep a server busy, and keep their own books of what it acknowledged.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use demesne_client_lib::admin::{Destination, Filter, NewEntity};
use demesne_client_lib::{Admin, Description, EntityId, Error, Player, Replica, Value, Vec3};
use demesne_domains::Random;

use crate::support::PATIENCE;

const GOODS: [&str; 2] = ["coin", "gem"];
/// What each holder starts with, of each.
const STOCK: u64 = 1000;
/// The things that the maker keeps before it deletes the oldest.
const SHELF: u64 = 5;

/// How many things of each name each holder has.
type Holdings = BTreeMap<(EntityId, String), u64>;

/// Each worker has holders of its own and does one thing at a time, so it knows exactly what they
/// hold, but for the one action that has had no reply.
pub(super) struct Worker {
    holders: Vec<EntityId>,
    acknowledged: Holdings,
    unanswered: Option<Holdings>,
    /// Acknowledged so far. It can be read while the worker works.
    pub(super) actions: Arc<AtomicU64>,
    job: Job,
    random: Random,
}

#[derive(Clone, Copy)]
enum Job {
    /// Two players and a chest. They take, put back and trade.
    Pair(usize),
    /// An admin who moves parts of stacks between three chests.
    Porter,
    /// An admin who creates and deletes large things, so that the journal gets folded.
    Maker,
}

pub(super) async fn hire(admin: &Admin, url: &str, random: &mut Random) -> Vec<Worker> {
    let mut workers = Vec::new();
    let jobs = [Job::Pair(0), Job::Pair(1), Job::Porter, Job::Porter, Job::Maker];
    for (job, x) in jobs.into_iter().zip((1..).map(|site| site as f32 * 200.0)) {
        let chest = async |z| {
            admin.create(NewEntity::of("container").at(Vec3::new(x, 0.0, z))).await.unwrap().id
        };
        let mut holders = vec![chest(0.0).await];
        match job {
            Job::Pair(pair) => {
                for (name, z) in names(pair).iter().zip([-0.5, 0.5]) {
                    let player = Player::join_as_guest(url, name).await.unwrap();
                    let place = Destination::default().at(Vec3::new(x - 1.2, 0.0, z));
                    holders.push(admin.move_entity(player.id(), place).await.unwrap().id);
                }
            }
            Job::Porter => holders.extend([chest(3.0).await, chest(6.0).await]),
            Job::Maker => {}
        }
        let mut acknowledged = Holdings::new();
        for &holder in holders.iter().filter(|_| !matches!(job, Job::Maker)) {
            for name in GOODS {
                let stack = thing_in(holder, name).with("amount", STOCK as i64);
                admin.create(stack).await.unwrap();
                acknowledged.insert((holder, name.to_owned()), STOCK);
            }
        }
        let random = Random::new(random.bits());
        workers.push(Worker {
            holders,
            acknowledged,
            unanswered: None,
            actions: Arc::default(),
            job,
            random,
        });
    }
    workers
}

/// No coin or gem has been made or lost, wherever they all are.
pub(super) fn check_totals(world: &[Description]) {
    for name in GOODS {
        let total: u64 = world.iter().filter(|it| name_of(it) == name).map(amount_of).sum();
        assert_eq!(total, 12 * STOCK, "the total of {name}");
    }
}

impl Worker {
    /// Works until a call fails.
    pub(super) async fn work(&mut self, admin: &Admin, url: &str) -> Result<(), Error> {
        match self.job {
            Job::Pair(pair) => self.play(url, pair).await,
            Job::Porter => self.carry(admin).await,
            Job::Maker => self.make(admin).await,
        }
    }

    /// The world must be as acknowledged, or else have the whole of the unanswered action too.
    /// Returns whether it has.
    pub(super) fn audit(&mut self, world: &[Description]) -> bool {
        let mut found = Holdings::new();
        for thing in world {
            if let Some(holder) = thing.parent.filter(|parent| self.holders.contains(parent)) {
                *found.entry((holder, name_of(thing).to_owned())).or_default() += amount_of(thing);
            }
        }
        let has_unanswered = self.unanswered.take().is_some_and(|it| it == found);
        if !has_unanswered {
            assert_eq!(
                found, self.acknowledged,
                "on the left what is there, on the right the books"
            );
        }
        self.acknowledged = found;
        has_unanswered
    }

    async fn play(&mut self, url: &str, pair: usize) -> Result<(), Error> {
        let (chest, [first, second]) = (self.holders[0], names(pair));
        let mut players =
            [Player::join_as_guest(url, &first).await?, Player::join_as_guest(url, &second).await?];
        for player in &mut players {
            player.open(chest).await?;
        }
        loop {
            players.rotate_left(self.random.below(2) as usize);
            let [one, other] = &mut players;
            let [name, other_name] = self.goods();
            let (me, partner) = (one.id(), other.id());
            match self.random.below(3) {
                0 => {
                    let (stack, amount) = self.part_seen_by(one, chest, name).await?;
                    self.record(&[(chest, me, name, amount)], one.take(stack, amount)).await?;
                }
                1 => {
                    let (stack, amount) = self.part_seen_by(one, me, name).await?;
                    let put = one.put_in(stack, chest, Some(amount));
                    self.record(&[(me, chest, name, amount)], put).await?;
                }
                _ => {
                    let (mine, given) = self.part_seen_by(one, me, name).await?;
                    let (theirs, got) = self.part_seen_by(other, partner, other_name).await?;
                    one.offer(partner, &[(mine, Some(given))]).await?;
                    other.offer(me, &[(theirs, Some(got))]).await?;
                    let revision = other.replica().trade(me).unwrap().revision;
                    one.confirm_trade(partner, revision).await?;
                    let moves = [(me, partner, name, given), (partner, me, other_name, got)];
                    self.record(&moves, other.confirm_trade(me, revision)).await?;
                }
            }
        }
    }

    async fn carry(&mut self, admin: &Admin) -> Result<(), Error> {
        loop {
            self.holders.rotate_left(self.random.below(3) as usize);
            let (from, to, [name, _]) = (self.holders[0], self.holders[1], self.goods());
            let stacks = children(admin, from).await?;
            let Some(stack) = stacks.iter().find(|it| name_of(it) == name) else { continue };
            // Now and then the whole stack, which then merges and is gone.
            let amount = (1 + self.random.below(1500)).min(amount_of(stack));
            let mut place = Destination::default();
            (place.parent, place.amount) = (Some(to), Some(amount));
            self.record(&[(from, to, name, amount)], admin.move_entity(stack.id, place)).await?;
        }
    }

    async fn make(&mut self, admin: &Admin) -> Result<(), Error> {
        let shelf = self.holders[0];
        let mut made = children(admin, shelf).await?;
        loop {
            let mut after = self.acknowledged.clone();
            if made.len() as u64 > SHELF {
                let oldest = made.remove(0);
                after.remove(&(shelf, name_of(&oldest).to_owned()));
                self.enter(after, admin.delete(oldest.id)).await?;
            } else {
                let name = format!("{:016x}", self.random.bits());
                let pages = ["a", "b", "c", "d"].into_iter();
                let book =
                    pages.fold(thing_in(shelf, &name), |it, page| it.with(page, name.repeat(3800)));
                after.insert((shelf, name), 1);
                made.push(self.enter(after, admin.create(book)).await?);
            }
        }
    }

    fn goods(&mut self) -> [&'static str; 2] {
        let first = self.random.below(2) as usize;
        [GOODS[first], GOODS[1 - first]]
    }

    /// A stack, once the player sees it as the books have it, and a part of it that leaves some.
    async fn part_seen_by(
        &mut self,
        player: &mut Player,
        holder: EntityId,
        name: &str,
    ) -> Result<(EntityId, u64), Error> {
        let held = self.acknowledged[&(holder, name.to_owned())];
        let find = |view: &Replica| {
            let mut stacks = view.children(holder);
            stacks.find(|it| it.name() == Some(name) && it.amount() == held).map(|it| it.id())
        };
        player.wait_until(PATIENCE, |view| find(view).is_some()).await?;
        Ok((find(player.replica()).unwrap(), 1 + self.random.below(held / 200)))
    }

    /// Each move is from a holder, to a holder, of so many things of a name.
    async fn record<T>(
        &mut self,
        moves: &[(EntityId, EntityId, &str, u64)],
        action: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let mut after = self.acknowledged.clone();
        for &(from, to, name, amount) in moves {
            *after.get_mut(&(from, name.to_owned())).unwrap() -= amount;
            *after.entry((to, name.to_owned())).or_default() += amount;
        }
        after.retain(|_, amount| *amount > 0);
        self.enter(after, action).await
    }

    async fn enter<T>(
        &mut self,
        after: Holdings,
        action: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        self.unanswered = Some(after);
        let reply = action.await?;
        self.acknowledged = self.unanswered.take().unwrap();
        self.actions.fetch_add(1, Ordering::Relaxed);
        Ok(reply)
    }
}

fn names(pair: usize) -> [String; 2] {
    ["Ada", "Bo"].map(|name| format!("{name} {pair}"))
}

fn thing_in(holder: EntityId, name: &str) -> NewEntity {
    let mut thing = NewEntity::of("thing").with("name", name);
    thing.parent = Some(holder);
    thing
}

async fn children(admin: &Admin, holder: EntityId) -> Result<Vec<Description>, Error> {
    let mut filter = Filter::default();
    filter.parent = Some(holder);
    admin.find(filter).await
}

fn name_of(thing: &Description) -> &str {
    thing.prop("name").and_then(Value::as_str).unwrap_or_default()
}

fn amount_of(thing: &Description) -> u64 {
    thing.prop("amount").and_then(Value::as_f64).map_or(1, |amount| amount as u64)
}
