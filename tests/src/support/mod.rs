//! Runs the real binaries, each server on a free loopback port with a data folder of its own.

mod binaries;
mod postgres;
mod proxy;
mod raw;
mod server;
mod tutorial;

use std::path::PathBuf;
use std::time::Duration;

use demesne_client_lib::{Event, Player, Replica};
use demesne_domains::{Entity, State};

pub(crate) use binaries::{cargo, command, stderr_of_failure, stdout_of};
pub(crate) use postgres::OwnPostgres;
pub(crate) use proxy::Proxy;
pub(crate) use raw::{RawPlayer, with_token};
pub(crate) use server::TestServer;
pub(crate) use tutorial::follow_tutorial;

/// How long to wait for what should happen at once. It only bounds a test that is failing.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// A file among the samples that `DEMESNE_SAMPLES` points to.
pub(crate) fn sample(path: &str) -> PathBuf {
    let samples =
        std::env::var_os("DEMESNE_SAMPLES").expect("DEMESNE_SAMPLES names the sample folder");
    PathBuf::from(samples).join(path)
}

/// Every entity, in order of id.
pub(crate) fn everything(world: &State) -> Vec<Entity<'_>> {
    let mut all = vec![world.root()];
    let mut visited = 0;
    while let Some(&parent) = all.get(visited) {
        all.extend(parent.children());
        visited += 1;
    }
    all.sort_unstable_by_key(|entity| entity.id());
    all
}

/// Fails the test if `future` hangs.
pub(crate) async fn promptly<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, future).await.expect("it ends in time")
}

/// Applies frames until the replica shows this.
pub(crate) async fn until(player: &mut Player, holds: impl FnMut(&Replica) -> bool) {
    player.wait_until(PATIENCE, holds).await.unwrap();
}

/// Reads events up to this one.
pub(crate) async fn await_event(player: &mut Player, expected: Event) {
    let reading = async { while player.next_event().await.unwrap() != expected {} };
    assert!(tokio::time::timeout(PATIENCE, reading).await.is_ok(), "{expected:?} never came");
}

/// Compares a JSON list of numbers.
#[track_caller]
pub(crate) fn assert_near<const N: usize>(found: &serde_json::Value, expected: [f64; N]) {
    let is_near = |(at, expected): (usize, &f64)| {
        found[at].as_f64().is_some_and(|it| (it - expected).abs() < 1e-4)
    };
    assert!(expected.iter().enumerate().all(is_near), "{found} is not {expected:?}");
}

/// Asks until the answer is yes.
pub(crate) async fn eventually(mut holds: impl AsyncFnMut() -> bool) {
    promptly(async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await;
}
