use std::time::Duration;

use demesne_domains::{ChangeSet, Input, NewEntity, Op, Vec3};

use super::{BURN_TICKS, Limits, Scene, eventually};
use crate::Error;

#[tokio::test]
async fn a_new_store_is_empty() {
    assert!(Scene::with_things(0).await.store.load().await.unwrap().is_empty());
}

#[tokio::test]
async fn what_is_acknowledged_survives_a_crash() {
    let mut scene = Scene::with_things(20).await;
    let journal = scene.store.journal().await.unwrap();
    journal.submit(scene.world.save(), false);
    for _ in 0..5 {
        let tickets: Vec<_> = (0..15).map(|_| journal.submit(scene.edit(), true)).collect();
        journal.durable(tickets[14]).await.unwrap();
        assert!(tickets.is_sorted() && tickets.iter().all(|&ticket| journal.is_durable(ticket)));
        assert_eq!(scene.after_a_crash().await.digest(), scene.world.digest());
    }
    assert_eq!(journal.trouble(), None);
}

#[tokio::test]
async fn closing_writes_and_folds_all_that_was_submitted() {
    let mut scene = Scene::with_things(20).await;
    let journal = scene.store.journal().await.unwrap();
    journal.submit(scene.world.save(), false);
    for _ in 0..100 {
        journal.submit(scene.edit(), false);
    }
    journal.close().await.unwrap();
    assert_eq!(scene.journal_bytes().await, 0);
    assert_eq!(scene.after_a_restart().await.unwrap().digest(), scene.world.digest());
}

#[tokio::test]
async fn the_clock_and_delayed_ops_carry_on() {
    let mut scene = Scene::with_things(1).await;
    let lamp = scene.things[0];
    let journal = scene.store.journal().await.unwrap();
    journal.submit(scene.world.save(), false);
    journal.submit(scene.admin(Op::use_as(lamp, "light")), false);
    for _ in 0..10 {
        journal.submit(scene.world.step([]).changes, false);
    }

    let mut reopened = scene.after_a_restart().await.unwrap();
    assert_eq!(reopened.tick(), 10);
    assert_eq!(reopened.entity(lamp).unwrap().prop("lit"), Some(&true.into()));
    for _ in 0..BURN_TICKS {
        scene.world.step([]);
        reopened.step([]);
        assert_eq!(reopened.digest(), scene.world.digest());
    }
    assert_eq!(reopened.entity(lamp).unwrap().prop("lit"), Some(&false.into()));
}

#[tokio::test]
async fn motion_is_written_though_nobody_waits_for_it() {
    let mut scene = Scene::with_things(0).await;
    scene.create(NewEntity::of("character"));
    let journal = scene.store.journal().await.unwrap();
    journal.durable(journal.submit(scene.world.save(), true)).await.unwrap();

    let steer = Input::Steer { entity: scene.things[0], propel: Vec3::X, yaw: None };
    for _ in 0..5 {
        journal.submit(scene.world.step([steer.clone()]).changes, false);
    }
    let motion = scene.world.apply([]).changes;
    assert!(motion.is_only_motion() && motion.size_hint() > 1);
    let ticket = journal.submit(motion, false);
    eventually(async || journal.is_durable(ticket)).await;
    assert_eq!(scene.after_a_crash().await.digest(), scene.world.digest());
}

#[tokio::test]
async fn only_unawaited_motion_waits_for_company() {
    let mut scene = Scene::with_things(5).await;
    let limits = Limits { motion_delay: Duration::from_secs(3600), ..Limits::default() };
    let journal = scene.store.journal_with(limits).await.unwrap();
    let first = journal.submit(scene.world.save(), false);
    eventually(async || journal.is_durable(first)).await;

    let lazy = journal.submit(scene.world.step([]).changes, false);
    tokio::time::sleep(Duration::from_millis(30)).await;
    assert!(!journal.is_durable(lazy));
    let awaited = journal.submit(scene.world.step([]).changes, true);
    eventually(async || journal.is_durable(awaited)).await;
    assert_eq!(scene.store.database.measure_journal().await.unwrap().0.head, 2);
}

#[tokio::test]
async fn a_thread_with_no_runtime_can_submit() {
    let scene = Scene::with_things(5).await;
    let (journal, changes) = (scene.store.journal().await.unwrap(), scene.world.save());
    let submitter = journal.clone();
    let ticket = std::thread::spawn(move || submitter.submit(changes, true)).join().unwrap();
    journal.durable(ticket).await.unwrap();
    assert_eq!(scene.stored_digest().await, scene.world.digest());
}

#[tokio::test]
async fn an_empty_change_set_is_durable_and_leaves_a_new_store_new() {
    let scene = Scene::with_things(0).await;
    let journal = scene.store.journal().await.unwrap();
    journal.durable(journal.submit(ChangeSet::default(), true)).await.unwrap();
    assert!(scene.store.load().await.unwrap().is_empty());
}

#[tokio::test]
async fn a_closed_journal_acknowledges_nothing_more() {
    let mut scene = Scene::with_things(5).await;
    let journal = scene.store.journal().await.unwrap();
    let early = journal.submit(scene.world.save(), false);
    journal.close().await.unwrap();

    let late = journal.submit(scene.edit(), true);
    assert!(matches!(journal.durable(late).await, Err(Error::Unwritten(_))));
    assert!(journal.trouble().is_some());
    journal.durable(early).await.unwrap();
    journal.close().await.unwrap();
    assert!(matches!(scene.store.journal().await, Err(Error::JournalStarted)));
}

#[tokio::test]
async fn a_store_that_is_dropped_writes_the_rest_and_frees_its_folder() {
    let Scene { world, store, folder, .. } = Scene::with_things(5).await;
    store.journal().await.unwrap().submit(world.save(), false);
    drop(store);
    eventually(async || match super::reopen(folder.path()).await {
        Err(Error::InUse(_)) => false,
        reopened => reopened.unwrap().digest() == world.digest(),
    })
    .await;
}

#[tokio::test]
#[ignore = "takes a minute in a debug build"]
async fn a_first_change_set_of_many_journal_entries_is_stored() {
    let scene = Scene::with_things(300_000).await;
    let journal = scene.store.journal().await.unwrap();
    journal.durable(journal.submit(scene.world.save(), true)).await.unwrap();
    // The fold is under way meanwhile.
    assert_eq!(scene.stored_digest().await, scene.world.digest());
    assert_eq!(scene.after_a_restart().await.unwrap().digest(), scene.world.digest());
}
