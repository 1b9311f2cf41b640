//! SIGKILL at seeded moments. `DEMESNE_KILLS` says how many, and `DEMESNE_SEED` which.

use std::cell::Cell;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use demesne_client_lib::admin::{Destination, Filter};
use demesne_client_lib::{Admin, EntityId, Vec3};
use demesne_domains::Random;
use serde_json::json;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::load::{Worker, check_totals, hire};
use super::{Engine, Storage, on_both};
use crate::support::{TestServer, command, eventually, promptly};

on_both!(a_server_that_is_killed_under_load_loses_and_doubles_nothing);

/// What the walker covers in a second.
const STRIDE_M: f32 = 4.0;

async fn a_server_that_is_killed_under_load_loses_and_doubles_nothing(engine: Engine) {
    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (kills, seed) = (setting("DEMESNE_KILLS", 20), setting("DEMESNE_SEED", 1));
    let (storage, mut random) = (Storage::new(engine), Random::new(seed));
    let mut server = storage.start(&["--world", "blank", "--paused"]);
    let mut workers = hire(&server.admin().await, &server.url, &mut random).await;
    let walker = server.make("character --pos 0,0,-500", json!({ "propel": [1, 0, 0] }));

    let (mut unanswered, mut most_lost_m, mut lost_when_quiet_m) = (0, 0.0_f32, Vec::new());
    for kill in 1..=kills {
        println!("kill {kill} of seed {seed}");
        let admin = server.admin().await;
        let start = Destination::default().at(Vec3::new(0.0, 0.0, -500.0));
        admin.move_entity(walker, start).await.unwrap();
        admin.resume().await.unwrap();

        // In some rounds nobody acts, so that no action carries the motion to disk.
        let mut ms = |below| Duration::from_millis(random.below(below));
        let (busy, early) = (ms(800), ms(150));
        let quiet =
            if kill % 10 == 0 { Duration::from_millis(1200) + ms(500) } else { Duration::ZERO };
        let (is_killed, seen_m) = (Arc::new(AtomicBool::new(false)), Cell::new(Seen::default()));
        let mut load = JoinSet::new();
        let resting = if quiet.is_zero() { Vec::new() } else { std::mem::take(&mut workers) };
        let counts = Vec::from_iter(workers.iter().map(|it| it.actions.clone()));
        let read_counts = || counts.iter().map(|count| count.load(Ordering::Relaxed));
        let before = Vec::from_iter(read_counts());
        for worker in workers {
            load.spawn(work_until_killed(
                worker,
                admin.clone(),
                server.url.clone(),
                is_killed.clone(),
            ));
        }
        let moment = async {
            // Every fifth kill may meet the logins. The rest wait for all to be at work, however
            // slow the machine is.
            let all_at_work = async || read_counts().zip(&before).all(|(now, then)| now > *then);
            if kill % 5 != 3 {
                eventually(all_at_work).await;
            }
            sleep(busy.max(quiet)).await;
        };
        tokio::select! {
            () = moment => {}
            () = watch(&admin, walker, &seen_m) => {}
        }
        is_killed.store(true, Ordering::Relaxed);
        server.kill();
        workers = promptly(load.join_all()).await;
        workers.extend(resting);

        if kill % 4 == 0 {
            kill_while_it_starts(&server, &storage, early).await;
        }
        server.restart(&storage.args(&["--paused"]));
        let admin = server.admin().await;
        let world = admin.find(Filter::default()).await.unwrap();
        check_totals(&world);
        unanswered += workers.iter_mut().map(|it| u64::from(it.audit(&world))).sum::<u64>();
        let (seen, kept_m) = (seen_m.get(), admin.get(walker).await.unwrap().pos.unwrap().x);
        let lost_m = seen.while_disk_kept_up - kept_m;
        assert!(lost_m <= STRIDE_M, "the walker went back {lost_m} m");
        most_lost_m = most_lost_m.max(seen.last - kept_m);
        lost_when_quiet_m.extend((!quiet.is_zero()).then_some(seen.last - kept_m));
    }
    // A slow disk may excuse some quiet rounds, but a journal that holds motion back fails them all.
    let least_m = lost_when_quiet_m.into_iter().reduce(f32::min).unwrap_or_default();
    assert!(least_m <= STRIDE_M, "the walker went back {least_m} m or more in every quiet round");
    println!(
        "{kills} kills on {engine:?}: {} actions acknowledged and kept, {unanswered} kept though \
         unanswered, motion at most {:.2} s old",
        workers.iter().map(|it| it.actions.load(Ordering::Relaxed)).sum::<u64>(),
        most_lost_m / STRIDE_M
    );
}

async fn work_until_killed(
    mut worker: Worker,
    admin: Admin,
    url: String,
    is_killed: Arc<AtomicBool>,
) -> Worker {
    let error = worker.work(&admin, &url).await.unwrap_err();
    assert!(is_killed.load(Ordering::Relaxed), "a call failed before the kill: {error}");
    worker
}

/// How far the walker was seen to get.
#[derive(Clone, Copy, Default)]
struct Seen {
    last: f32,
    /// A busy machine's disk may itself fall behind.
    while_disk_kept_up: f32,
}

async fn watch(admin: &Admin, walker: EntityId, seen_m: &Cell<Seen>) {
    loop {
        let x = admin.get(walker).await.unwrap().pos.unwrap().x;
        seen_m.set(Seen { last: x, ..seen_m.get() });
        if admin.status().await.unwrap().store.lag_ms < 300.0 {
            seen_m.set(Seen { last: x, while_disk_kept_up: x });
        }
        sleep(Duration::from_millis(15)).await;
    }
}

async fn kill_while_it_starts(server: &TestServer, storage: &Storage, after: Duration) {
    let mut start = command("world-server");
    start.args(storage.args(&["--paused", "--listen", "127.0.0.1:0", "--data"])).arg(server.data());
    let mut process = start.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    sleep(after).await;
    process.kill().unwrap();
    assert_eq!(process.wait().unwrap().code(), None, "it ended by itself");
}
