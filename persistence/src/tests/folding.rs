use demesne_domains::{NewEntity, Op};

use super::{DATABASE_FILE, Limits, Scene};
use crate::journal::Fold;

#[tokio::test]
async fn a_crash_between_any_two_steps_of_folding_loses_nothing() {
    let mut scene = Scene::with_things(30).await;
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

#[tokio::test]
async fn a_fold_that_was_cut_short_anywhere_can_start_again() {
    let mut scene = Scene::with_things(20).await;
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

#[tokio::test]
async fn rows_are_removed_whether_or_not_the_save_has_them() {
    let mut scene = Scene::with_things(600).await;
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

#[tokio::test]
async fn the_journal_and_the_file_level_off_under_endless_edits() {
    const FOLD_BYTES: usize = 64 << 10;
    let mut scene = Scene::with_things(10).await;
    let limits = Limits { fold_bytes: FOLD_BYTES, ..Limits::default() };
    let journal = scene.store.journal_with(limits).await.unwrap();
    journal.submit(scene.world.save(), false);
    // Forty times the bound, with no pause between commits for the fold to use.
    for index in 0..320 {
        journal.submit(scene.edit(), false);
        journal.durable(journal.submit(scene.inflate(index % 5, 8), true)).await.unwrap();
        assert!(scene.journal_bytes().await < 4 * FOLD_BYTES);
    }
    assert_eq!(scene.after_a_restart().await.unwrap().digest(), scene.world.digest());
    // The file never shrinks, so this is the most that it ever held.
    let file_bytes = scene.folder.path().join(DATABASE_FILE).metadata().unwrap().len();
    assert!(file_bytes < 8 * FOLD_BYTES as u64, "{file_bytes}");
}
