use std::time::Duration;

use super::place::{allow_inserts, fill_disk, free_disk, refuse_inserts};
use super::{Engine, Limits, Scene, eventually, on_both};
use crate::{Error, Journal};

on_both!(
    a_full_disk_acknowledges_nothing_and_recovers_by_itself,
    a_commit_of_several_entries_is_written_whole_or_not_at_all,
    retrying_a_commit_that_did_take_place_is_harmless,
    behind_a_stalled_commit_only_distinct_keys_count_towards_the_bound,
    closing_a_failing_store_gives_up_and_keeps_the_last_commit,
    a_failing_fold_is_reported_and_recovers_by_itself,
    a_write_that_hangs_becomes_trouble_though_it_never_fails,
    a_store_that_fails_for_ever_is_given_up_before_its_backlog_takes_all_memory,
    nothing_is_written_on_top_of_a_database_that_has_gone_back_in_time,
);

async fn started(engine: Engine, things: usize, limits: Limits) -> (Scene, Journal) {
    let scene = Scene::with_things(engine, things).await;
    let journal = scene.store.journal_with(limits).await.unwrap();
    journal.durable(journal.submit(scene.world.save(), true)).await.unwrap();
    (scene, journal)
}

async fn a_full_disk_acknowledges_nothing_and_recovers_by_itself(engine: Engine) {
    let (mut scene, journal) = started(engine, 10, Limits::default()).await;
    let before = scene.world.digest();
    scene.store.database.tamper(&fill_disk(engine)).await;
    let failed = journal.submit(scene.inflate(0, 30), true);
    eventually(async || journal.trouble().is_some()).await;
    assert!(journal.trouble().unwrap().contains("disk is full"));

    // The same row again, which the failed one must not overwrite.
    journal.submit(scene.inflate(0, 30), true);
    let last = (0..3).map(|_| journal.submit(scene.edit(), true)).max().unwrap();
    assert_eq!(scene.stored_digest().await, before);
    assert!(!journal.is_durable(failed));

    scene.store.database.tamper(free_disk(engine)).await;
    journal.durable(last).await.unwrap();
    assert_eq!(journal.trouble(), None);
    assert_eq!(scene.after_a_crash().await.digest(), scene.world.digest());
}

async fn a_commit_of_several_entries_is_written_whole_or_not_at_all(engine: Engine) {
    let mut scene = Scene::with_things(engine, 50).await;
    for index in 0..50 {
        scene.inflate(index, 60);
    }
    let refuse = refuse_inserts(engine, "journal", "new.sequence = 3");
    scene.store.database.tamper(&refuse).await;
    let journal = scene.store.journal().await.unwrap();
    let ticket = journal.submit(scene.world.save(), true);
    eventually(async || journal.trouble().is_some()).await;
    assert!(scene.store.load().await.unwrap().is_empty());

    scene.store.database.tamper(allow_inserts(engine)).await;
    journal.durable(ticket).await.unwrap();
    assert_eq!(scene.stored_digest().await, scene.world.digest());
}

async fn retrying_a_commit_that_did_take_place_is_harmless(engine: Engine) {
    let (mut scene, journal) = started(engine, 10, Limits::default()).await;
    // It reaches the journal without the writer learning so, and the writer then commits it too.
    let ambiguous = scene.edit();
    scene.append(ambiguous.clone()).await;
    journal.submit(ambiguous, true);
    journal.durable(journal.submit(scene.edit(), true)).await.unwrap();
    assert_eq!(scene.after_a_crash().await.digest(), scene.world.digest());
    assert_eq!(scene.after_a_restart().await.unwrap().digest(), scene.world.digest());
}

async fn behind_a_stalled_commit_only_distinct_keys_count_towards_the_bound(engine: Engine) {
    let limits = Limits { backlog_bytes: 100 << 10, ..Limits::default() };
    let (mut scene, journal) = started(engine, 20, limits).await;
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
    let health = journal.health();
    assert!(health.backlog_bytes > health.backlog_limit_bytes && !health.lag.is_zero());

    drop(stall);
    journal.durable(last).await.unwrap();
    assert_eq!(journal.trouble(), None);
    assert_eq!(scene.stored_digest().await, scene.world.digest());
    assert_eq!((journal.health().backlog_bytes, journal.health().lag), (0, Duration::ZERO));
    // The 1,200 KiB that were submitted went out as at most 21 rows of 10 KiB.
    assert!(scene.journal_bytes().await < 250 << 10);
}

async fn closing_a_failing_store_gives_up_and_keeps_the_last_commit(engine: Engine) {
    let limits = Limits { close_patience: Duration::from_millis(30), ..Limits::default() };
    let (mut scene, journal) = started(engine, 10, limits).await;
    let before = scene.world.digest();
    scene.store.database.tamper(&fill_disk(engine)).await;
    let ticket = journal.submit(scene.inflate(0, 30), true);

    let (waited, closed) = tokio::join!(journal.durable(ticket), journal.close());
    for result in [waited, closed] {
        assert!(matches!(result, Err(Error::Unwritten(cause)) if cause.contains("disk is full")));
    }
    assert_eq!(scene.after_a_restart().await.unwrap().digest(), before);
}

async fn a_failing_fold_is_reported_and_recovers_by_itself(engine: Engine) {
    let (mut scene, journal) =
        started(engine, 10, Limits { fold_bytes: 4096, ..Limits::default() }).await;
    let refuse = refuse_inserts(engine, "save", "TRUE");
    scene.store.database.tamper(&refuse).await;
    journal.durable(journal.submit(scene.inflate(0, 8), true)).await.unwrap();
    eventually(async || journal.trouble().is_some()).await;
    assert!(journal.trouble().unwrap().contains("injected"));

    scene.store.database.tamper(allow_inserts(engine)).await;
    eventually(async || journal.trouble().is_none()).await;
    assert_eq!(scene.journal_bytes().await, 0);
    assert_eq!(scene.stored_digest().await, scene.world.digest());
}

async fn a_write_that_hangs_becomes_trouble_though_it_never_fails(engine: Engine) {
    let limits = Limits { lag: Duration::from_millis(20), ..Limits::default() };
    let (mut scene, journal) = started(engine, 10, limits).await;
    let database = scene.store.database.clone();
    let stall = database.stall().await;
    let ticket = journal.submit(scene.edit(), true);
    eventually(async || journal.trouble().is_some_and(|it| it.contains("not answering"))).await;
    drop(stall);
    journal.durable(ticket).await.unwrap();
    assert_eq!(journal.trouble(), None);
}

async fn a_store_that_fails_for_ever_is_given_up_before_its_backlog_takes_all_memory(
    engine: Engine,
) {
    let limits = Limits { hopeless_bytes: 100 << 10, ..Limits::default() };
    let (mut scene, journal) = started(engine, 10, limits).await;
    let before = scene.world.digest();
    scene.store.database.tamper(&fill_disk(engine)).await;
    let last = (0..5).map(|index| journal.submit(scene.inflate(index, 30), true)).max().unwrap();
    let error = journal.durable(last).await.unwrap_err().to_string();
    assert!(error.contains("wait to be written, and") && error.contains("disk is full"), "{error}");
    assert_eq!(scene.after_a_restart().await.unwrap().digest(), before);
}

async fn nothing_is_written_on_top_of_a_database_that_has_gone_back_in_time(engine: Engine) {
    let (mut scene, journal) = started(engine, 10, Limits::default()).await;
    let before = scene.world.digest();
    scene.store.database.tamper("CREATE TABLE older AS SELECT * FROM zones").await;
    journal.durable(journal.submit(scene.edit(), true)).await.unwrap();
    let rewind = "DELETE FROM journal WHERE sequence = 2;
                  DELETE FROM zones; INSERT INTO zones SELECT * FROM older";
    scene.store.database.tamper(rewind).await;

    let error = journal.durable(journal.submit(scene.edit(), true)).await.unwrap_err().to_string();
    assert!(error.contains("has lost commits that it had confirmed"), "{error}");
    assert_eq!(scene.after_a_restart().await.unwrap().digest(), before);
}
