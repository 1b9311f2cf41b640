//! A store that is slow, full, lost or taken over, under a running server.

use std::process::Command;
use std::time::Duration;

use demesne_client_lib::admin::{Filter, NewEntity, WorldStatus};
use demesne_client_lib::{Admin, Code, Connection, Props};
use serde_json::json;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, raw_sql};
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::{Engine, Network, Storage, on_both};
use crate::support::{OwnPostgres, TestServer, eventually, promptly, stdout_of};

on_both!(
    with_half_a_second_a_commit_ticks_go_on_and_the_backlog_is_bounded_and_reported,
    a_failing_store_acknowledges_nothing_says_why_and_is_carried_on_with,
);

const SYNC: Duration = Duration::from_millis(500);

async fn with_half_a_second_a_commit_ticks_go_on_and_the_backlog_is_bounded_and_reported(
    engine: Engine,
) {
    const NOTE_BYTES: u64 = 50_000;
    let mut storage = Storage::new(engine);
    let proxy = storage.proxy();
    let mut server = storage.start(&["--world", "blank"]);
    let (admin, scroll) = (server.admin().await, server.make("thing", json!({})));
    let mut obstacle = JoinSet::new();
    match &proxy {
        Some(proxy) => proxy.set(Network::SlowCommits(SYNC)),
        None => _ = obstacle.spawn(hog_write_lock(server.data().join("world.db"))),
    }

    // A hundred ticks each rewrite the note, and none waits for the reply to the one before.
    let (mut writes, mut samples) = (JoinSet::new(), vec![admin.status().await.unwrap()]);
    let note = |index: u64| format!("{index:010}").repeat(NOTE_BYTES as usize / 10);
    for index in 0..100 {
        let (writer, patch) = (admin.clone(), Props::from([("note".into(), note(index).into())]));
        writes.spawn(async move { writer.set(scroll, patch).await.map(drop) });
        let tick = samples.last().unwrap().tick;
        eventually(async || admin.status().await.unwrap().tick > tick).await;
        samples.push(admin.status().await.unwrap());
    }
    let ran_behind_one_commit = |run: &[WorldStatus]| {
        run[0].store.lag_ms > 0.0 && run.is_sorted_by(|a, b| a.store.lag_ms < b.store.lag_ms)
    };
    assert!(samples.windows(4).any(ran_behind_one_commit), "{samples:?}");
    // One note is being committed, one waits, and one may be on its way to join that.
    let most = samples.iter().map(|it| it.store.backlog_bytes).max().unwrap();
    assert!((NOTE_BYTES..4 * NOTE_BYTES).contains(&most), "{most}");

    promptly(writes.join_all()).await.into_iter().for_each(Result::unwrap);
    let last = admin.get(scroll).await.unwrap().props;
    obstacle.shutdown().await;
    server.restart(&storage.args(&[]));
    assert!(server.admin().await.get(scroll).await.unwrap().props == last);
}

/// Lets go only for as long as SQLite's busy handler needs to notice.
async fn hog_write_lock(file: std::path::PathBuf) {
    let mut connection = SqliteConnectOptions::new().filename(file).connect().await.unwrap();
    loop {
        raw_sql("BEGIN IMMEDIATE").execute(&mut connection).await.unwrap();
        sleep(SYNC).await;
        raw_sql("ROLLBACK").execute(&mut connection).await.unwrap();
        sleep(Duration::from_millis(110)).await;
    }
}

async fn a_failing_store_acknowledges_nothing_says_why_and_is_carried_on_with(engine: Engine) {
    let mut storage = Storage::new(engine);
    let proxy = storage.proxy();
    let server = storage.start(&["--world", "blank", "--paused"]);
    let (pid, log) = (server.pid().to_string(), server.data().join("world.db-wal"));
    let set_failing = |is_failing: bool| match &proxy {
        Some(proxy) => proxy.set(if is_failing { Network::Down } else { Network::Sound }),
        // No file of the server's may grow beyond the size that SQLite's log has now.
        None => {
            let bytes = log.metadata().unwrap().len().to_string();
            let limit = format!("--fsize={}:", if is_failing { &bytes } else { "unlimited" });
            stdout_of(Command::new("prlimit").args(["--pid", &pid, &limit]));
        }
    };
    let words = if proxy.is_some() { "check that PostgreSQL runs" } else { "check the free space" };
    check_outage(server, &storage.args(&[]), set_failing, words).await;
}

#[tokio::test]
#[ignore = "starts a PostgreSQL server of its own, with .ci/postgres"]
async fn a_server_carries_on_after_postgres_crashes_and_restarts() {
    let mut postgres = OwnPostgres::start();
    let url = postgres.url.clone();
    let server = TestServer::start(&["--world", "blank", "--paused", "--database", &url]);
    let set_failing =
        |is_failing| postgres.control(if is_failing { "stop --mode immediate" } else { "start" });
    check_outage(server, &["--database", &url], set_failing, "PostgreSQL runs").await;
}

/// The server is paused.
async fn check_outage(
    mut server: TestServer,
    args: &[&str],
    mut set_failing: impl FnMut(bool),
    words: &str,
) {
    let (admin, mut ada) = (server.admin().await, server.join("Ada").await);
    let connection = Connection::open(&server.url).await.unwrap();
    let mut newcomer = connection.login_as_guest("Bo").await.unwrap();
    let mut acknowledged = vec![admin.create(NewEntity::of("thing")).await.unwrap().id];
    let trouble = async |admin: &Admin| admin.status().await.unwrap().store.trouble;

    set_failing(true);
    let caller = admin.clone();
    let caught = tokio::spawn(async move { caller.create(NewEntity::of("thing")).await });
    eventually(async || trouble(&admin).await.is_some_and(|it| it.contains(words))).await;
    let refusals = [
        admin.create(NewEntity::of("thing")).await.err(),
        ada.say("hello?").await.err(),
        newcomer.take_character("Bo").await.err(),
    ];
    assert!(refusals.iter().all(|it| it.as_ref().unwrap().code() == Some(Code::Unavailable)));
    // The cause is for admins alone.
    assert_eq!(refusals.map(|it| it.unwrap().to_string().contains(words)), [true, false, false]);
    assert!(stdout_of(&mut server.cli(&["status"])).contains("Changes are refused: cannot"));
    assert!(server.run("status")["store"]["trouble"].is_string() && server.log().contains(words));

    let tick = admin.resume().await.unwrap().tick;
    eventually(async || admin.status().await.unwrap().tick > tick + 20).await;
    assert!(admin.status().await.unwrap().store.backlog_bytes > 0);
    // It was refused if the server had noticed already. Otherwise it is still waiting.
    let was_answered = caught.is_finished();

    set_failing(false);
    let caught = promptly(caught).await.unwrap();
    assert_eq!(caught.is_err(), was_answered, "{caught:?}");
    acknowledged.extend(caught.map(|thing| thing.id));
    eventually(async || trouble(&admin).await.is_none()).await;
    promptly(ada.say("hello")).await.unwrap();
    acknowledged.push(admin.create(NewEntity::of("thing")).await.unwrap().id);

    server.restart(args);
    let world = server.admin().await.find(Filter::default()).await.unwrap();
    let things = world.iter().filter(|it| it.type_name == "thing").map(|it| it.id);
    assert_eq!(Vec::from_iter(things), acknowledged);
}

#[tokio::test]
#[ignore = "needs the PostgreSQL server in DEMESNE_TEST_POSTGRES"]
async fn a_server_whose_database_was_taken_over_writes_nothing_says_so_and_stops() {
    let mut storage = Storage::new(Engine::Postgres);
    let direct = storage.url.clone().unwrap();
    let proxy = storage.proxy().unwrap();
    let mut old = storage.start(&["--world", "blank"]);
    let thing = old.make("thing", json!({ "keeper": "old" }));

    proxy.set(Network::Down);
    let mut new = TestServer::start(&["--database", &direct, "--paused"]);
    new.run(format!(r#"set {thing} {{"keeper": "new"}}"#));
    let digest = new.run("status")["digest"].clone();
    proxy.set(Network::Sound);
    assert_eq!(old.wait().code(), Some(1));
    assert!(old.log().contains("another server has taken over the database"), "{}", old.log());

    new.restart(&["--database", &direct, "--paused"]);
    assert_eq!(new.run("status")["digest"], digest);
}
