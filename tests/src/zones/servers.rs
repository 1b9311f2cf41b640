//! Several servers on one PostgreSQL.

use std::time::{Duration, Instant};

use demesne_client_lib::protocol::v1::ZoneStatus;
use demesne_client_lib::{Client, ClientOptions, Code, Event, Steering, Vec3};
use tempfile::TempDir;

use super::{cross, next_message, ring, zone_of};
use crate::support::{OwnPostgres, PATIENCE, TestServer, eventually, promptly, until};

pub(super) struct Cluster {
    pub(super) servers: Vec<TestServer>,
    pub(super) postgres: OwnPostgres,
    _world: TempDir,
    args: [String; 4],
}

impl Cluster {
    /// Returns once each server has a zone.
    pub(super) async fn of(count: usize) -> Self {
        let (postgres, world) = (OwnPostgres::start(), ring());
        let args = ["--database", &postgres.url, "--world", world.path().to_str().unwrap()]
            .map(str::to_owned);
        let servers =
            (0..count).map(|_| TestServer::start(&args.each_ref().map(String::as_str))).collect();
        let cluster = Self { servers, postgres, _world: world, args };
        cluster.until_shared().await;
        cluster
    }

    pub(super) fn restart(&mut self, server: usize) {
        self.servers[server].restart(&self.args.each_ref().map(String::as_str));
    }

    /// As one server has them.
    pub(super) async fn zones(&self, server: usize) -> Vec<ZoneStatus> {
        self.servers[server].admin().await.zones().await.unwrap().zones
    }

    pub(super) async fn until_shared(&self) {
        eventually(async || {
            let zones = self.zones(0).await;
            zones.iter().all(|it| it.running)
                && self
                    .servers
                    .iter()
                    .all(|server| zones.iter().any(|it| it.server.as_ref() == Some(&server.url)))
        })
        .await;
    }

    /// Waits until all zones run on other servers than this one.
    pub(super) async fn until_without(&self, server: usize) {
        let is_elsewhere =
            |it: &ZoneStatus| it.running && it.server.as_ref() != Some(&self.servers[server].url);
        eventually(async || {
            self.zones((server + 1) % self.servers.len()).await.iter().all(is_elsewhere)
        })
        .await;
    }

    async fn owner(&self, zone: usize) -> usize {
        let url = self.zones(0).await.remove(zone).server.unwrap();
        self.servers.iter().position(|it| it.url == url).unwrap()
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "starts a PostgreSQL server of its own, with .ci/postgres"]
async fn any_server_serves_players_and_admins_and_a_drain_moves_nobody() {
    let mut cluster = Cluster::of(3).await;
    let [north, east, south] =
        [cluster.owner(0).await, cluster.owner(1).await, cluster.owner(2).await];
    let far = &cluster.servers[south];
    let (mut ada, mut bo) = (far.join("Ada").await, far.join("Bo").await);
    cross(&mut ada, |_| Vec3::NEG_Z).await;
    bo.say("/all Hello").await.unwrap();
    assert_eq!(next_message(&mut ada).await, "Bo, to all: Hello");
    far.run(format!("move {} --pos 5,0,5", ada.id()));
    far.run("ban Bo");
    assert_eq!(
        promptly(bo.wait_until(PATIENCE, |_| false)).await.unwrap_err().code(),
        Some(Code::PermissionDenied)
    );

    let (backup, epoch) = (far.data().join("all.backup"), ada.replica().welcome().unwrap().epoch);
    far.json(&["backup", backup.to_str().unwrap()]);
    let restored =
        TestServer::start(&["--world", &cluster.args[3], "--restore", backup.to_str().unwrap()]);
    assert_eq!(restored.run(format!("get {}", ada.id()))["pos"][0], 5.0);

    far.run(format!("drain {}", cluster.servers[east].url));
    assert!(cluster.servers[east].signal("TERM").success());
    until(&mut ada, |it| it.welcome().unwrap().epoch > epoch).await;
    promptly(ada.say("Still here")).await.unwrap();
    assert_eq!(
        (zone_of(ada.replica()), ada.replica().character().unwrap().pos()),
        ("east", Some(Vec3::new(5.0, 0.0, 5.0)))
    );
    assert!(cluster.zones(north).await.iter().all(|it| it.running));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "starts a PostgreSQL server of its own, with .ci/postgres"]
async fn a_game_client_is_turned_back_from_a_frozen_zone_and_follows_its_own_to_another_server() {
    let cluster = Cluster::of(3).await;
    let [north, east] = [cluster.owner(0).await, cluster.owner(1).await];
    let mut client = Client::connect(ClientOptions::new(&cluster.servers[north].url, "Ada"));
    let mut play = |propel: Vec3, is_done: &dyn Fn(&Client, &[Event]) -> bool| {
        let deadline = Instant::now() + PATIENCE;
        loop {
            client.update(|| Steering::new(propel, None)).unwrap();
            let events = client.drain_events();
            if is_done(&client, &events) {
                return client.replica().welcome().unwrap().clone();
            }
            assert!(Instant::now() < deadline);
            std::thread::sleep(Duration::from_millis(10));
        }
    };
    play(Vec3::ZERO, &|it, _| it.is_live());
    cluster.servers[east].send("STOP");
    let told = play(Vec3::NEG_Z, &|_, events| {
        events.iter().any(|it| matches!(it, Event::Saw { name, .. } if name == "turned-back"))
    });
    assert_eq!(told.zone, "north");
    cluster.until_without(east).await;
    cluster.servers[east].send("CONT");
    eventually(async || cluster.servers[east].log().contains("lost its lease")).await;
    cluster.until_shared().await;

    let north = cluster.owner(0).await;
    let before = play(Vec3::ZERO, &|it, _| it.is_live());
    cluster.servers[north].send("STOP");
    let after = play(Vec3::ZERO, &|it, _| {
        it.is_live() && it.replica().welcome().unwrap().epoch > before.epoch
    });
    assert_eq!(after.character, before.character);
}
