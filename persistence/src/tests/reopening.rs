use std::time::Duration;

use demesne_domains::{ChangeSet, Input, NewEntity, Op, Vec3};

use super::{BURN_TICKS, Engine, Limits, Scene, eventually, on_both};
use crate::Error;

on_both!(
    a_new_store_is_empty,
    what_is_acknowledged_survives_a_crash,
    closing_writes_and_folds_all_that_was_submitted,
    the_clock_and_delayed_ops_carry_on,
    motion_is_written_though_nobody_waits_for_it,
    only_unawaited_motion_waits_for_company,
    a_thread_with_no_runtime_can_submit,
    an_empty_change_set_is_durable_and_leaves_a_new_store_new,
    a_closed_journal_acknowledges_nothing_more,
    a_store_that_is_dropped_writes_the_rest_and_frees_its_folder,
    a_first_change_set_of_many_journal_entries_is_stored,
);

async fn a_new_store_is_empty(engine: Engine) {
    assert!(Scene::with_things(engine, 0).await.store.load().await.unwrap().is_empty());
}

async fn what_is_acknowledged_survives_a_crash(engine: Engine) {
    let mut scene = Scene::with_things(engine, 20).await;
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

async fn closing_writes_and_folds_all_that_was_submitted(engine: Engine) {
    let mut scene = Scene::with_things(engine, 20).await;
    let journal = scene.store.journal().await.unwrap();
    journal.submit(scene.world.save(), false);
    for _ in 0..100 {
        journal.submit(scene.edit(), false);
    }
    journal.close().await.unwrap();
    assert_eq!(scene.journal_bytes().await, 0);
    assert_eq!(scene.after_a_restart().await.unwrap().digest(), scene.world.digest());
}

async fn the_clock_and_delayed_ops_carry_on(engine: Engine) {
    let mut scene = Scene::with_things(engine, 1).await;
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

async fn motion_is_written_though_nobody_waits_for_it(engine: Engine) {
    let mut scene = Scene::with_things(engine, 0).await;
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

async fn only_unawaited_motion_waits_for_company(engine: Engine) {
    let mut scene = Scene::with_things(engine, 5).await;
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

async fn a_thread_with_no_runtime_can_submit(engine: Engine) {
    let scene = Scene::with_things(engine, 5).await;
    let (journal, changes) = (scene.store.journal().await.unwrap(), scene.world.save());
    let submitter = journal.clone();
    let ticket = std::thread::spawn(move || submitter.submit(changes, true)).join().unwrap();
    journal.durable(ticket).await.unwrap();
    assert_eq!(scene.stored_digest().await, scene.world.digest());
}

async fn an_empty_change_set_is_durable_and_leaves_a_new_store_new(engine: Engine) {
    let scene = Scene::with_things(engine, 0).await;
    let journal = scene.store.journal().await.unwrap();
    journal.durable(journal.submit(ChangeSet::default(), true)).await.unwrap();
    assert!(scene.store.load().await.unwrap().is_empty());
}

async fn a_closed_journal_acknowledges_nothing_more(engine: Engine) {
    let mut scene = Scene::with_things(engine, 5).await;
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

async fn a_store_that_is_dropped_writes_the_rest_and_frees_its_folder(engine: Engine) {
    let Scene { world, store, place, .. } = Scene::with_things(engine, 5).await;
    store.journal().await.unwrap().submit(world.save(), false);
    drop(store);
    eventually(async || match place.world().await {
        Err(Error::InUse(_) | Error::DatabaseInUse) => false,
        reopened => reopened.unwrap().digest() == world.digest(),
    })
    .await;
}

async fn a_first_change_set_of_many_journal_entries_is_stored(engine: Engine) {
    let scene = Scene::with_things(engine, 30_000).await;
    let limits = Limits { fold_bytes: 256 << 10, ..Limits::default() };
    let journal = scene.store.journal_with(limits).await.unwrap();
    journal.durable(journal.submit(scene.world.save(), true)).await.unwrap();
    assert!(scene.store.database.measure_journal().await.unwrap().0.head > 1);
    // The fold is under way meanwhile.
    assert_eq!(scene.stored_digest().await, scene.world.digest());
    assert_eq!(scene.after_a_restart().await.unwrap().digest(), scene.world.digest());
}
