use demesne_domains::{NewEntity, Op};

use super::{Engine, Limits, Scene, on_both};
use crate::journal::Fold;

on_both!(
    a_crash_between_any_two_steps_of_folding_loses_nothing,
    a_fold_that_was_cut_short_anywhere_can_start_again,
    rows_are_removed_whether_or_not_the_save_has_them,
    the_rows_to_load_and_the_space_on_disk_level_off_under_endless_edits,
);

async fn a_crash_between_any_two_steps_of_folding_loses_nothing(engine: Engine) {
    let mut scene = Scene::with_things(engine, 30).await;
    scene.append(scene.world.save()).await;
    // Large entries, so that reading and trimming take several steps too.
    for index in 0..12 {
        let (edit, inflation) = (scene.edit(), scene.inflate(index % 2, 60));
        scene.append(edit).await;
        scene.append(inflation).await;
    }
    let limits = Limits { fold_bytes: 200 << 10, fold_step_rows: 8, ..Limits::default() };
    let mut fold = Fold::new(scene.store.database.clone(), limits).await.unwrap();
    fold.fold_everything();

    let mut steps = 0;
    while fold.has_work() {
        fold.step().await.unwrap();
        assert_eq!(scene.after_a_crash().await.digest(), scene.world.digest(), "step {steps}");
        steps += 1;
        if steps < 10 {
            let edit = scene.edit();
            scene.append(edit).await;
        }
    }
    assert!(steps > 15);
    assert_eq!(scene.journal_bytes().await, 0);
}

async fn a_fold_that_was_cut_short_anywhere_can_start_again(engine: Engine) {
    let mut scene = Scene::with_things(engine, 20).await;
    scene.append(scene.world.save()).await;
    let limits = Limits { fold_step_rows: 4, ..Limits::default() };
    for steps in 1..10 {
        for _ in 0..12 {
            let edit = scene.edit();
            scene.append(edit).await;
        }
        let mut fold = Fold::new(scene.store.database.clone(), limits).await.unwrap();
        for _ in 0..steps {
            fold.step().await.unwrap();
        }
        scene.fold_everything().await.unwrap();
        assert_eq!(scene.stored_digest().await, scene.world.digest());
    }
}

async fn rows_are_removed_whether_or_not_the_save_has_them(engine: Engine) {
    let mut scene = Scene::with_things(engine, 600).await;
    scene.append(scene.world.save()).await;
    scene.fold_everything().await.unwrap();

    let journal = scene.store.journal().await.unwrap();
    journal.submit(scene.create(NewEntity::of("thing")), false);
    for thing in std::mem::take(&mut scene.things) {
        journal.submit(scene.admin(Op::delete(thing)), false);
    }
    let reopened = scene.after_a_restart().await.unwrap();
    assert_eq!((reopened.entity_count(), reopened.digest()), (1, scene.world.digest()));
}

/// A start reads the journal and the save, so its time levels off as they do.
async fn the_rows_to_load_and_the_space_on_disk_level_off_under_endless_edits(engine: Engine) {
    const FOLD_BYTES: usize = 64 << 10;
    const ROUNDS: usize = 1000;
    let mut scene = Scene::with_things(engine, 10).await;
    let limits = Limits { fold_bytes: FOLD_BYTES, ..Limits::default() };
    let journal = scene.store.journal_with(limits).await.unwrap();
    journal.submit(scene.world.save(), false);
    // With no pause between commits for the fold to use.
    for index in 0..ROUNDS {
        journal.submit(scene.edit(), false);
        journal.durable(journal.submit(scene.inflate(index % 5, 8), true)).await.unwrap();
        assert!(scene.journal_bytes().await < 4 * FOLD_BYTES);
    }
    let (sender, reports) = std::sync::mpsc::channel();
    scene.store.load_with_progress(move |progress| sender.send(progress).unwrap()).await.unwrap();
    let last = reports.into_iter().last().unwrap();
    assert!(last.done == last.total && (12..100).contains(&last.total), "{last:?}");

    // Neither database shrinks its files, so this is the most that they ever held.
    let (size, bound) = match engine {
        Engine::Sqlite => (
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
            8 * FOLD_BYTES,
        ),
        // A vacuum runs beside the commits, and so may be some rounds behind them.
        Engine::Postgres => (
            "SELECT pg_total_relation_size('journal') + pg_total_relation_size('save')",
            ROUNDS << 12,
        ),
    };
    let size = scene.store.database.peek(size).await;
    assert!(size < bound as i64, "{size}");
    assert_eq!(scene.after_a_restart().await.unwrap().digest(), scene.world.digest());
}
