use std::time::Duration;

use super::{Limits, Scene, eventually};
use crate::{Error, Journal};

/// SQLite raises this limit to the pages in use, and then fails as it does on a full disk.
const FILL_DISK: &str = "PRAGMA max_page_count = 1";
const FREE_DISK: &str = "PRAGMA max_page_count = 1000000";

async fn started(things: usize, limits: Limits) -> (Scene, Journal) {
    let scene = Scene::with_things(things).await;
    let journal = scene.store.journal_with(limits).await.unwrap();
    journal.durable(journal.submit(scene.world.save(), true)).await.unwrap();
    (scene, journal)
}

#[tokio::test]
async fn a_full_disk_acknowledges_nothing_and_recovers_by_itself() {
    let (mut scene, journal) = started(10, Limits::default()).await;
    let before = scene.world.digest();
    scene.store.database.tamper(FILL_DISK).await;
    let failed = journal.submit(scene.inflate(0, 30), true);
    eventually(async || journal.trouble().is_some()).await;
    assert!(journal.trouble().unwrap().contains("disk is full"));

    // The same row again, which the failed one must not overwrite.
    journal.submit(scene.inflate(0, 30), true);
    let last = (0..3).map(|_| journal.submit(scene.edit(), true)).max().unwrap();
    assert_eq!(scene.stored_digest().await, before);
    assert!(!journal.is_durable(failed));

    scene.store.database.tamper(FREE_DISK).await;
    journal.durable(last).await.unwrap();
    assert_eq!(journal.trouble(), None);
    assert_eq!(scene.after_a_crash().await.digest(), scene.world.digest());
}

#[tokio::test]
async fn a_commit_of_several_entries_is_written_whole_or_not_at_all() {
    let mut scene = Scene::with_things(50).await;
    for index in 0..50 {
        scene.inflate(index, 60);
    }
    let refuse = "CREATE TRIGGER fault BEFORE INSERT ON journal WHEN new.sequence = 3
                  BEGIN SELECT raise(FAIL, 'injected'); END";
    scene.store.database.tamper(refuse).await;
    let journal = scene.store.journal().await.unwrap();
    let ticket = journal.submit(scene.world.save(), true);
    eventually(async || journal.trouble().is_some()).await;
    assert!(scene.store.load().await.unwrap().is_empty());

    scene.store.database.tamper("DROP TRIGGER fault").await;
    journal.durable(ticket).await.unwrap();
    assert_eq!(scene.stored_digest().await, scene.world.digest());
}

#[tokio::test]
async fn retrying_a_commit_that_did_take_place_is_harmless() {
    let (mut scene, journal) = started(10, Limits::default()).await;
    // It reaches the journal without the writer learning so, and the writer then commits it too.
    let ambiguous = scene.edit();
    scene.append(ambiguous.clone()).await;
    journal.submit(ambiguous, true);
    journal.durable(journal.submit(scene.edit(), true)).await.unwrap();
    assert_eq!(scene.after_a_crash().await.digest(), scene.world.digest());
    assert_eq!(scene.after_a_restart().await.unwrap().digest(), scene.world.digest());
}

#[tokio::test]
async fn behind_a_stalled_commit_only_distinct_keys_count_towards_the_bound() {
    let limits = Limits { backlog_bytes: 100 << 10, ..Limits::default() };
    let (mut scene, journal) = started(20, limits).await;
    let database = scene.store.database.clone();
    let stall = database.stall().await;

    for _ in 0..100 {
        journal.submit(scene.inflate(0, 10), true);
    }
    tokio::time::sleep(Duration::from_millis(50)).await;
    eventually(async || journal.trouble().is_none()).await;

    let last = (0..20).map(|index| journal.submit(scene.inflate(index, 10), true)).max().unwrap();
    eventually(async || journal.trouble().is_some()).await;
    assert!(journal.trouble().unwrap().contains("not keeping up"));
    assert!(!journal.is_durable(last));

    drop(stall);
    journal.durable(last).await.unwrap();
    assert_eq!(journal.trouble(), None);
    assert_eq!(scene.stored_digest().await, scene.world.digest());
    // The 1,200 KiB that were submitted went out as at most 21 rows of 10 KiB.
    assert!(scene.journal_bytes().await < 250 << 10);
}

#[tokio::test]
async fn closing_a_failing_store_gives_up_and_keeps_the_last_commit() {
    let limits = Limits { close_patience: Duration::from_millis(30), ..Limits::default() };
    let (mut scene, journal) = started(10, limits).await;
    let before = scene.world.digest();
    scene.store.database.tamper(FILL_DISK).await;
    let ticket = journal.submit(scene.inflate(0, 30), true);

    let (waited, closed) = tokio::join!(journal.durable(ticket), journal.close());
    for result in [waited, closed] {
        assert!(matches!(result, Err(Error::Unwritten(cause)) if cause.contains("disk is full")));
    }
    assert_eq!(scene.after_a_restart().await.unwrap().digest(), before);
}

#[tokio::test]
async fn a_failing_fold_is_reported_and_recovers_by_itself() {
    let (mut scene, journal) = started(10, Limits { fold_bytes: 4096, ..Limits::default() }).await;
    let refuse =
        "CREATE TRIGGER fault BEFORE INSERT ON save BEGIN SELECT raise(FAIL, 'injected'); END";
    scene.store.database.tamper(refuse).await;
    journal.durable(journal.submit(scene.inflate(0, 8), true)).await.unwrap();
    eventually(async || journal.trouble().is_some()).await;
    assert!(journal.trouble().unwrap().contains("injected"));

    scene.store.database.tamper("DROP TRIGGER fault").await;
    eventually(async || journal.trouble().is_none()).await;
    assert_eq!(scene.journal_bytes().await, 0);
    assert_eq!(scene.stored_digest().await, scene.world.digest());
}
