use std::fs;

use tempfile::TempDir;

use super::{DATABASE_FILE, Scene, reopen};
use crate::format::{entry_checksum, row_checksum};
use crate::{Error, Store};

/// Entry 1 is folded into the save, and entries 2 to 4 are in the journal.
async fn half_folded() -> Scene {
    let mut scene = Scene::with_things(10).await;
    scene.append(scene.world.save()).await;
    scene.fold_everything().await.unwrap();
    for _ in 0..3 {
        let edit = scene.edit();
        scene.append(edit).await;
    }
    scene
}

/// After `sql`, a start must fail with these words and leave the file as it was.
async fn check(sql: &str, words: &str) {
    let scene = half_folded().await;
    scene.store.database.tamper(sql).await;
    scene.store.close().await;
    check_refused(&scene.folder, words).await;
}

async fn check_refused(folder: &TempDir, words: &str) {
    let file = folder.path().join(DATABASE_FILE);
    let before = fs::read(&file).unwrap();
    let message = reopen(folder.path()).await.err().expect("it opened").to_string();
    assert!(message.contains(words), "{message}");
    assert!(fs::read(&file).unwrap() == before, "the file changed");
}

#[tokio::test]
async fn a_changed_journal_entry_is_damage() {
    let copy = "UPDATE journal SET (entry, checksum) =
                (SELECT entry, checksum FROM journal WHERE sequence = 2) WHERE sequence = 3";
    let cut = "UPDATE journal SET entry = substr(entry, 2) WHERE sequence = 3";
    for sql in [copy, cut] {
        check(sql, "damaged (journal entry 3 fails its checksum").await;
    }
}

#[tokio::test]
async fn a_gap_at_either_end_of_the_journal_or_inside_it_is_damage() {
    for sequence in 2..=4 {
        let sql = format!("DELETE FROM journal WHERE sequence = {sequence}");
        check(&sql, &format!("damaged (journal entry {sequence} is missing")).await;
    }
}

#[tokio::test]
async fn a_journal_that_disagrees_with_its_extent_is_damage() {
    check("UPDATE zones SET head = 3", "entry 4 is a stray").await;
    check("UPDATE zones SET folded = 2", "entry 2 is a stray").await;
    check("UPDATE zones SET folded = 9", "damaged").await;
    check("DELETE FROM zones", "damaged").await;
}

#[tokio::test]
async fn a_changed_row_of_the_save_is_damage() {
    check("UPDATE save SET value = x'00' WHERE key = x'63'", "row c fails its checksum").await;
    check("UPDATE save SET key = x'7a' WHERE key = x'63'", "row z fails its checksum").await;
}

#[tokio::test]
async fn a_store_that_has_lost_its_world_is_not_taken_for_a_new_one() {
    let sql = "DELETE FROM save; DELETE FROM journal; UPDATE zones SET folded = head";
    check(sql, "has held a world").await;
}

#[tokio::test]
async fn a_file_that_is_no_database_or_is_cut_short_is_damage() {
    let scene = half_folded().await;
    scene.store.close().await;
    let file = scene.folder.path().join(DATABASE_FILE);
    let whole = fs::read(&file).unwrap();
    for bytes in [&b"These are not the pages of a database.\n".repeat(50), &whole[..8192]] {
        fs::write(&file, bytes).unwrap();
        check_refused(&scene.folder, "damaged (world.db").await;
    }
}

#[tokio::test]
async fn damage_is_never_folded_into_the_save() {
    for sql in [
        "UPDATE journal SET checksum = 0 WHERE sequence = 3",
        "DELETE FROM journal WHERE sequence = 3",
        "DELETE FROM journal WHERE sequence = 4",
    ] {
        let scene = half_folded().await;
        scene.store.database.tamper(sql).await;
        assert!(matches!(scene.fold_everything().await, Err(Error::Damaged(_))), "{sql}");
        assert!(matches!(scene.store.load().await, Err(Error::Damaged(_))), "{sql}");
    }
}

#[tokio::test]
async fn a_newer_schema_is_refused_at_open() {
    let scene = half_folded().await;
    let sql =
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
               VALUES (99, 'later', TRUE, x'00', 0)";
    scene.store.database.tamper(sql).await;
    scene.store.close().await;
    assert!(matches!(Store::open(scene.folder.path()).await, Err(Error::Newer(_))));
    check_refused(&scene.folder, "schema 99").await;
}

#[tokio::test]
async fn a_newer_journal_entry_or_save_is_refused() {
    let checksum = entry_checksum(4, &[99, 0xc0]);
    let sql =
        format!("UPDATE journal SET entry = x'63c0', checksum = {checksum} WHERE sequence = 4");
    check(&sql, "newer release wrote this store (it has journal format 99").await;

    let checksum = row_checksum(b"c", &[0x92, 99, 0xc0]);
    let sql = format!(
        "DELETE FROM journal; UPDATE zones SET folded = head;
         UPDATE save SET value = x'9263c0', checksum = {checksum} WHERE key = x'63'"
    );
    check(&sql, "newer release wrote this store (it has save format 99").await;
}
