//! What only a database across a network can do to a store.

use std::time::Duration;

use tempfile::TempDir;

use super::support::{Network, Proxy};
use super::{Engine, Limits, Place, Scene, eventually};
use crate::{Account, DatabaseUrl, Error, Journal, Store};

/// A world that is stored through a proxy.
async fn started(limits: Limits) -> (Scene, Journal, Proxy) {
    let place = Place::new(Engine::Postgres);
    let proxy = Proxy::before(place.postgres.as_ref().unwrap());
    let store = Store::open_with(place.folder.path(), &proxy.url.parse().unwrap(), limits).await;
    let scene = Scene::in_store(store.unwrap(), place, 10).await;
    let journal = scene.store.journal_with(limits).await.unwrap();
    journal.durable(journal.submit(scene.world.save(), true)).await.unwrap();
    (scene, journal, proxy)
}

async fn trouble(journal: &Journal, words: &str) {
    eventually(async || journal.trouble().is_some_and(|it| it.contains(words))).await;
}

async fn second_server(place: &Place) -> (Result<Store, Error>, TempDir) {
    let folder = TempDir::new().unwrap();
    (Store::open_at(folder.path(), &place.url()).await, folder)
}

#[tokio::test]
#[ignore = "needs the PostgreSQL server in DEMESNE_TEST_POSTGRES"]
async fn a_database_that_is_lost_or_hangs_acknowledges_nothing_until_it_returns() {
    let limits = Limits { timeout: Duration::from_secs(3), ..Limits::default() };
    let (mut scene, journal, proxy) = started(limits).await;
    proxy.set(Network::SlowCommits(Duration::from_millis(50)));
    journal.durable(journal.submit(scene.edit(), true)).await.unwrap();
    for (network, words) in [(Network::Down, "PostgreSQL runs"), (Network::Silent, "no answer in")]
    {
        assert_eq!(scene.store.account("ada").await.unwrap(), None);
        proxy.set(network);
        let ticket = journal.submit(scene.edit(), true);
        trouble(&journal, words).await;
        assert!(!journal.is_durable(ticket));
        assert!(matches!(scene.store.next_epoch().await, Err(Error::Database { .. })));

        // After the silence, PostgreSQL still has the old session and its lock.
        proxy.set(Network::Sound);
        journal.durable(ticket).await.unwrap();
        assert_eq!(journal.trouble(), None);
        assert_eq!(scene.stored_digest().await, scene.world.digest());
    }
}

#[tokio::test]
#[ignore = "needs the PostgreSQL server in DEMESNE_TEST_POSTGRES"]
async fn a_commit_whose_reply_is_lost_is_neither_doubled_nor_stuck() {
    let (mut scene, journal, proxy) = started(Limits::default()).await;
    let commits = proxy.commits();
    proxy.set(Network::LosesReplyToCommit);
    journal.durable(journal.submit(scene.edit(), true)).await.unwrap();
    assert_eq!(proxy.commits(), commits + 2);
    assert_eq!(scene.stored_digest().await, scene.world.digest());

    // A block of ids that nobody learnt of is skipped, and an account is there at the next login.
    let next = scene.store.reserve_ids(0).await.unwrap().start;
    proxy.set(Network::LosesReplyToCommit);
    scene.store.reserve_ids(10).await.unwrap_err();
    assert!([next, next + 10].contains(&scene.store.reserve_ids(1).await.unwrap().start));
    let ada = Account::new("Ada", None);
    proxy.set(Network::LosesReplyToCommit);
    scene.store.create_account("ada", ada.clone()).await.unwrap_err();
    assert_eq!(scene.store.create_account("ada", ada.clone()).await.unwrap().0, ada);
    assert_eq!(scene.after_a_restart().await.unwrap().digest(), scene.world.digest());
}

#[tokio::test]
#[ignore = "needs the PostgreSQL server in DEMESNE_TEST_POSTGRES"]
async fn a_fold_that_loses_the_reply_to_each_of_its_commits_still_adds_up() {
    let (mut scene, journal, proxy) = started(Limits::default()).await;
    journal.close().await.unwrap();
    for _ in 0..12 {
        let edit = scene.edit();
        scene.append(edit).await;
    }
    let limits = Limits { fold_step_rows: 4, ..Limits::default() };
    let mut fold = crate::journal::Fold::new(scene.store.database.clone(), limits).await.unwrap();
    fold.fold_everything();
    let mut lost = 0;
    while fold.has_work() {
        proxy.set(Network::LosesReplyToCommit);
        if fold.step().await.is_err() {
            lost += 1;
            fold.step().await.unwrap();
        }
        assert_eq!(scene.stored_digest().await, scene.world.digest());
    }
    assert!(lost > 2);
}

#[tokio::test]
#[ignore = "needs the PostgreSQL server in DEMESNE_TEST_POSTGRES"]
async fn a_server_that_returns_after_another_took_over_writes_nothing_and_says_so() {
    for other_has_stopped in [false, true] {
        let (mut scene, journal, proxy) = started(Limits::default()).await;
        let before = scene.world.digest();
        proxy.set(Network::Down);
        let (other, _folder) = second_server(&scene.place).await;
        let other = other.unwrap();
        other.next_epoch().await.unwrap();
        if other_has_stopped {
            other.clone().close().await;
        }
        let ticket = journal.submit(scene.edit(), true);
        proxy.set(Network::Sound);

        let error = journal.durable(ticket).await.unwrap_err().to_string();
        assert!(error.contains("another server has taken over"), "{error}");
        assert!(matches!(scene.store.reserve_ids(1).await, Err(Error::Superseded)));
        other.close().await;
        assert_eq!(scene.after_a_restart().await.unwrap().digest(), before);
    }
}

#[tokio::test]
#[ignore = "needs the PostgreSQL server in DEMESNE_TEST_POSTGRES"]
async fn an_idle_store_notices_a_lost_database_and_takes_its_lock_again() {
    let (scene, journal, proxy) = started(Limits::default()).await;
    proxy.set(Network::Down);
    trouble(&journal, "cannot reach the database").await;
    proxy.set(Network::Sound);
    eventually(async || journal.trouble().is_none()).await;
    assert!(matches!(second_server(&scene.place).await.0, Err(Error::DatabaseInUse)));
}

#[tokio::test]
#[ignore = "needs the PostgreSQL server in DEMESNE_TEST_POSTGRES"]
async fn commits_wait_for_the_disk_whatever_the_database_is_set_to() {
    let place = Place::new(Engine::Postgres);
    let database = place.postgres.as_ref().unwrap();
    for (theirs, ours) in [
        ("off", "SELECT count(*) WHERE current_setting('synchronous_commit') = 'on'"),
        ("remote_apply", "SELECT count(*) WHERE current_setting('synchronous_commit') ~ 'apply'"),
    ] {
        database
            .run(&format!("ALTER DATABASE {} SET synchronous_commit = {theirs}", database.name));
        let store = place.open().await.unwrap();
        assert_eq!(store.database.peek(ours).await, 1);
        store.close().await;
    }
}

#[tokio::test]
#[ignore = "needs the PostgreSQL server in DEMESNE_TEST_POSTGRES"]
async fn a_database_that_will_not_open_is_named_with_the_remedy_and_without_the_password() {
    let place = Place::new(Engine::Postgres);
    let database = place.postgres.as_ref().unwrap();
    let proxy = Proxy::before(database);
    proxy.set(Network::Down);
    for (url, words) in [
        (format!("{}&password=hunter2", database.url()), "check the user and the password"),
        (format!("{}&dbname=absent", database.url()), "does not exist): create it first"),
        (format!("{}&password=hunter2", proxy.url), "check that PostgreSQL runs"),
    ] {
        let url: DatabaseUrl = url.parse().unwrap();
        let error = Store::open_at(place.folder.path(), &url).await.unwrap_err();
        let error = format!("{error} {error:?}");
        assert!(error.contains(words) && error.contains(&url.to_string()), "{error}");
        assert!(!error.contains("hunter2"), "{error}");
    }
}
