//! Bots carry pebbles round the ring while servers and the database fail. With `--nocapture` it prints
//! its figures.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use demesne_client_lib::admin::Filter;
use demesne_client_lib::{Entity, EntityId, Error, Player, Replica, Vec3};
use demesne_domains::Random;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::servers::Cluster;
use super::{ZONES, cross};
use crate::support::{eventually, promptly};

const BOTS: u64 = 200;

#[derive(Default)]
struct Shared {
    is_over: AtomicBool,
    journeys: AtomicU64,
}

struct Bot {
    player: Player,
    /// By the replies that it has had.
    pebbles: BTreeSet<EntityId>,
    /// When each hand-over ended, and how long it took.
    crossings: Vec<(Instant, Duration)>,
}

impl Bot {
    /// It ends with a journey that began after all faults.
    async fn roam(mut self, shared: Arc<Shared>) -> Self {
        let mut random = Random::new(self.player.id().0);
        loop {
            let rest = Duration::from_secs_f32(random.between(0.5, 5.0));
            assert!(matches!(
                self.player.wait_until(rest, |_| false).await,
                Err(Error::Timeout { .. })
            ));
            let is_last = shared.is_over.load(Relaxed);
            self.swap(random.below(2) == 0).await;
            // One that a gate has turned back must step right out of it before it tries again.
            let mut way = Vec3::NEG_Z;
            let to_and_fro = |replica: &Replica| {
                match replica.character().and_then(Entity::pos).map(|it| it.z) {
                    Some(..-4.0) => way = Vec3::Z,
                    Some(-1.0..) => way = Vec3::NEG_Z,
                    _ => {}
                }
                way
            };
            let took = cross(&mut self.player, to_and_fro).await;
            self.crossings.push((Instant::now(), took));
            shared.journeys.fetch_add(1, Relaxed);
            if is_last {
                return self;
            }
        }
    }

    /// Another may be quicker, or the database away. A refusal changes nothing.
    async fn swap(&mut self, gives: bool) {
        let (replica, id) = (self.player.replica(), self.player.id());
        let pebble = replica
            .entities()
            .find(|it| it.is_a("pebble") && (it.parent() == Some(id)) == gives)
            .map(Entity::id);
        let Some(pebble) = pebble else { return };
        let outcome = if gives {
            promptly(self.player.put_down(pebble, None)).await
        } else {
            promptly(self.player.pick_up(pebble)).await
        };
        match outcome {
            Ok(_) if gives => assert!(self.pebbles.remove(&pebble)),
            Ok(_) => assert!(self.pebbles.insert(pebble)),
            Err(error) => assert!(matches!(error, Error::Refused { .. }), "{error}"),
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "starts a PostgreSQL server of its own, with .ci/postgres"]
async fn no_pebble_or_character_is_lost_or_doubled_while_servers_die_and_freeze_and_the_database_restarts()
 {
    let (mut cluster, shared) = (Cluster::of(3).await, Arc::new(Shared::default()));
    let (mut bots, mut all_pebbles) = (JoinSet::new(), BTreeSet::new());
    let mut waiting = Vec::new();
    for number in 0..BOTS {
        let player = cluster.servers[number as usize % 3].join(&format!("Bot {number}")).await;
        let pebbles = BTreeSet::from_iter(player.replica().children(player.id()).map(Entity::id));
        all_pebbles.extend(pebbles.iter().copied());
        waiting.push(Bot { player, pebbles, crossings: Vec::new() });
    }
    assert_eq!(all_pebbles.len() as u64, 2 * BOTS);
    waiting.into_iter().for_each(|bot| _ = bots.spawn(bot.roam(shared.clone())));
    let travel = async |journeys: u64| {
        let goal = shared.journeys.load(Relaxed) + journeys;
        eventually(async || shared.journeys.load(Relaxed) >= goal).await;
    };

    travel(BOTS).await;
    let began = Instant::now();
    travel(3 * BOTS).await;
    let calm = began..Instant::now();
    for zone in cluster.zones(0).await {
        println!(
            "{}: {} clients, {:.0} commits and {:.0} kB a second",
            zone.zone,
            zone.clients,
            zone.commits_per_s,
            zone.written_bytes_per_s / 1e3
        );
    }

    for (server, fault) in [(0, "KILL"), (1, "STOP")] {
        let began = Instant::now();
        cluster.servers[server].send(fault);
        cluster.until_without(server).await;
        println!("failover after {fault}: {:.1} s", began.elapsed().as_secs_f32());
        travel(BOTS / 2).await;
        if fault == "KILL" {
            cluster.restart(server);
        } else {
            cluster.servers[server].send("CONT");
            eventually(async || cluster.servers[server].log().contains("lost its lease")).await;
        }
        cluster.until_shared().await;
    }
    cluster.postgres.control("stop --mode immediate");
    sleep(Duration::from_secs(2)).await;
    // It dies with all that it could not write.
    cluster.servers[2].kill();
    cluster.postgres.control("start");
    cluster.restart(2);
    travel(BOTS / 2).await;
    cluster.until_shared().await;

    shared.is_over.store(true, Relaxed);
    let bots = bots.join_all().await;
    let (admin, mut found) = (cluster.servers[0].admin().await, Vec::new());
    for zone in ZONES {
        found.extend(admin.in_zone(zone).find(Filter::default()).await.unwrap());
    }
    let ids = |type_name: &str, holder: Option<EntityId>| {
        let mut ids = Vec::from_iter(
            found
                .iter()
                .filter(|it| it.type_name == type_name && (holder.is_none() || it.parent == holder))
                .map(|it| it.id),
        );
        ids.sort_unstable();
        ids
    };
    assert_eq!(ids("pebble", None), Vec::from_iter(all_pebbles));
    assert_eq!(
        ids("character", None),
        Vec::from_iter(BTreeSet::from_iter(bots.iter().map(|it| it.player.id())))
    );
    for bot in &bots {
        assert_eq!(
            ids("pebble", Some(bot.player.id())),
            Vec::from_iter(bot.pebbles.iter().copied())
        );
    }

    let mut times = Vec::from_iter(
        bots.iter().flat_map(|it| &it.crossings).filter(|it| calm.contains(&it.0)).map(|it| it.1),
    );
    times.sort_unstable();
    let ([p50, p99], rate) = (
        [50, 99].map(|it| times[times.len() * it / 100]),
        times.len() as f32 / (calm.end - calm.start).as_secs_f32(),
    );
    println!(
        "{} hand-overs at {rate:.0} a second: p50 {p50:.0?}, p99 {p99:.0?}; {} in all",
        times.len(),
        shared.journeys.load(Relaxed)
    );
}
