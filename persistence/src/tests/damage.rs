use std::fs;

use super::place::blob;
use super::{Engine, Place, Scene, on_both};
use crate::format::entry_checksum;
use crate::{Account, Error, Export, Format};

on_both!(
    a_changed_journal_entry_is_damage,
    a_gap_at_either_end_of_the_journal_or_inside_it_is_damage,
    a_journal_that_disagrees_with_its_zone_is_damage,
    a_changed_or_missing_row_of_the_save_is_damage,
    a_row_of_the_save_that_has_gone_back_to_an_older_value_is_damage,
    a_changed_or_missing_account_setting_or_counter_is_damage,
    a_changed_account_is_never_logged_in_to,
    a_store_that_has_lost_its_world_is_not_taken_for_a_new_one,
    tables_that_no_release_made_are_left_alone,
    damage_is_never_folded_into_the_save,
    a_newer_schema_journal_entry_or_save_is_refused,
);

/// Entry 1 is folded into the save, and entries 2 to 4 are in the journal.
async fn half_folded(engine: Engine) -> Scene {
    let mut scene = Scene::with_things(engine, 10).await;
    scene.append(scene.world.save()).await;
    scene.fold_everything().await.unwrap();
    for _ in 0..3 {
        let edit = scene.edit();
        scene.append(edit).await;
    }
    scene.store.create_account("ada", Account::new("Ada", Some("hash".into()))).await.unwrap();
    scene.store.set_setting("world", "blank").await.unwrap();
    scene
}

async fn check(engine: Engine, sql: &str, words: &str) {
    let scene = half_folded(engine).await;
    scene.store.database.tamper(sql).await;
    check_scene(scene, words).await;
}

/// A start must fail with these words and change nothing, after a crash and after a clean stop.
async fn check_scene(Scene { store, place, .. }: Scene, words: &str) {
    if place.postgres.is_none() {
        let crashed = place.copy_of_files();
        assert!(crashed.file("-wal").metadata().unwrap().len() > 0);
        check_refused(&crashed, words).await;
    }
    store.close().await;
    check_refused(&place, words).await;
}

async fn check_refused(place: &Place, words: &str) {
    if let Some(database) = &place.postgres {
        // Any write would then fail, with other words.
        let name = &database.name;
        database.run(&format!("ALTER DATABASE {name} SET default_transaction_read_only = on"));
    }
    let files = || ["", "-wal"].map(|suffix| fs::read(place.file(suffix)).ok());
    let before = files();
    let message = place.world().await.err().expect("it opened").to_string();
    assert!(message.contains(words), "{message}");
    assert!(files() == before, "the files changed");
}

async fn a_changed_journal_entry_is_damage(engine: Engine) {
    let copy = "UPDATE journal SET (entry, checksum) =
                (SELECT entry, checksum FROM journal WHERE sequence = 2) WHERE sequence = 3";
    let cut = "UPDATE journal SET entry = substr(entry, 2) WHERE sequence = 3";
    for sql in [copy, cut] {
        check(engine, sql, "damaged (journal entry 3 fails its checksum").await;
    }
}

async fn a_gap_at_either_end_of_the_journal_or_inside_it_is_damage(engine: Engine) {
    for sequence in 2..=4 {
        let sql = format!("DELETE FROM journal WHERE sequence = {sequence}");
        check(engine, &sql, &format!("damaged (journal entry {sequence} is missing")).await;
    }
}

async fn a_journal_that_disagrees_with_its_zone_is_damage(engine: Engine) {
    for stray in [1, 5] {
        let sql =
            format!("INSERT INTO journal SELECT zone, {stray}, 0, entry FROM journal LIMIT 1");
        check(engine, &sql, &format!("entry {stray} is a stray")).await;
    }
    let cut = "DELETE FROM journal WHERE sequence = 4; UPDATE zones SET head = 3";
    check(engine, cut, "zone 0 fails its checksum").await;
    check(engine, "DELETE FROM zones", "zone 0 is missing").await;
}

async fn a_changed_or_missing_row_of_the_save_is_damage(engine: Engine) {
    let [c, z, zero] = ["63", "7a", "00"].map(|hex| blob(engine, hex));
    let change = |change: String| format!("UPDATE save SET {change} WHERE key = {c}");
    check(engine, &change(format!("value = {zero}")), "row c fails its checksum").await;
    check(engine, &change(format!("key = {z}")), "row z fails its checksum").await;
    // Nothing refers to this entity.
    let delete = format!("DELETE FROM save WHERE key = {}", blob(engine, "650000000000000003"));
    check(engine, &delete, "the save has 11 of its 12 rows").await;
}

async fn a_row_of_the_save_that_has_gone_back_to_an_older_value_is_damage(engine: Engine) {
    let scene = half_folded(engine).await;
    let clock = blob(engine, "63");
    let keep = format!("CREATE TABLE older AS SELECT * FROM save WHERE key = {clock}");
    scene.store.database.tamper(&keep).await;
    scene.fold_everything().await.unwrap();
    let revert =
        format!("DELETE FROM save WHERE key = {clock}; INSERT INTO save SELECT * FROM older");
    scene.store.database.tamper(&revert).await;
    check_scene(scene, "a row of the save is not the one written last").await;
}

async fn a_changed_or_missing_account_setting_or_counter_is_damage(engine: Engine) {
    for (sql, words) in [
        ("UPDATE accounts SET password_hash = NULL", r#"the account "ada" fails its checksum"#),
        ("UPDATE accounts SET key = 'eve'", r#"the account "eve" fails its checksum"#),
        (r#"UPDATE accounts SET standing = '{"role":"admin"}'"#, r#""ada" fails its checksum"#),
        ("DELETE FROM accounts", "it has 0 of its 1 accounts"),
        ("UPDATE settings SET value = 'demo'", r#"the setting "world" fails its checksum"#),
        ("DELETE FROM settings", "it has 0 of its 1 settings"),
        ("UPDATE counters SET value = 5 WHERE name = 'ids'", r#"counter "ids" fails its checksum"#),
        ("DELETE FROM counters WHERE name = 'epoch'", r#"the counter "epoch" is missing"#),
    ] {
        check(engine, sql, words).await;
    }
}

async fn a_changed_account_is_never_logged_in_to(engine: Engine) {
    let Scene { store, place: _place, .. } = half_folded(engine).await;
    store.database.tamper("UPDATE accounts SET password_hash = NULL").await;
    assert!(matches!(store.account("ada").await, Err(Error::Damaged(_))));
    let created = store.create_account("ada", Account::new("Ada", None)).await;
    assert!(matches!(created, Err(Error::Damaged(_))));
}

async fn a_store_that_has_lost_its_world_is_not_taken_for_a_new_one(engine: Engine) {
    let scene = half_folded(engine).await;
    scene.fold_everything().await.unwrap();
    scene.store.database.tamper("DELETE FROM save").await;
    check_scene(scene, "the save has 0 of its").await;
    check(engine, "DROP TABLE save", "its table save is missing").await;
}

async fn tables_that_no_release_made_are_left_alone(engine: Engine) {
    check(engine, "DROP TABLE _sqlx_migrations", "no release made its tables").await;
    let another = "UPDATE _sqlx_migrations SET version = version + 20240101";
    check(engine, another, "no release made its tables").await;
}

#[tokio::test]
async fn a_file_that_is_no_database_or_is_cut_short_is_damage() {
    let Scene { store, place, .. } = half_folded(Engine::Sqlite).await;
    let crashed = place.copy_of_files();
    store.close().await;
    let whole = fs::read(place.file("")).unwrap();
    for bytes in [&b"These are not the pages of a database.\n".repeat(50), &whole[..8192]] {
        fs::write(place.file(""), bytes).unwrap();
        check_refused(&place, "the store is damaged (sqlite:").await;
    }
    fs::remove_file(crashed.file("")).unwrap();
    check_refused(&crashed, "is missing or empty, but").await;
}

#[tokio::test]
async fn a_log_that_is_damaged_or_deleted_after_a_crash_is_noticed() {
    let scene = half_folded(Engine::Sqlite).await;
    let [damaged, deleted, emptied] = [(); 3].map(|()| scene.place.copy_of_files());
    let mut log = fs::read(damaged.file("-wal")).unwrap();
    let last = log.len() - 1;
    log[last] ^= 1;
    fs::write(damaged.file("-wal"), log).unwrap();
    for file in [deleted.file("-wal"), emptied.file("-wal"), emptied.file("")] {
        fs::remove_file(file).unwrap();
    }
    for place in [&damaged, &deleted, &emptied] {
        check_refused(place, "commits that it confirmed").await;
    }

    let mut export = Export::of(&damaged.url(), Format::JsonLines).unwrap();
    assert!(export.next().await.unwrap_err().to_string().contains("commits that it confirmed"));

    // The last commit was only a setting.
    fs::remove_file(damaged.file("-commits")).unwrap();
    assert_eq!(damaged.world().await.unwrap().digest(), scene.world.digest());
    scene.store.close().await;
    assert!(!scene.place.file("-commits").exists());
}

async fn damage_is_never_folded_into_the_save(engine: Engine) {
    for sql in [
        "UPDATE journal SET checksum = 0 WHERE sequence = 3",
        "DELETE FROM journal WHERE sequence = 3",
        "DELETE FROM journal WHERE sequence = 4",
    ] {
        let scene = half_folded(engine).await;
        scene.store.database.tamper(sql).await;
        assert!(matches!(scene.fold_everything().await, Err(Error::Damaged(_))), "{sql}");
        assert!(matches!(scene.store.load().await, Err(Error::Damaged(_))), "{sql}");
    }
}

async fn a_newer_schema_journal_entry_or_save_is_refused(engine: Engine) {
    let sql =
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
               SELECT 99, 'later', TRUE, checksum, 0 FROM _sqlx_migrations LIMIT 1";
    check(engine, sql, "newer release wrote this store (it has schema 99").await;

    // The second is format 1, with a clock of save format 99.
    for (entry, what) in [
        (&[99, 0xc0][..], "journal format 99"),
        (&[1, 0x91, 0x92, 0xc4, 1, b'c', 0xc4, 3, 0x92, 99, 0xc0], "save format 99"),
    ] {
        let hex: String = entry.iter().map(|byte| format!("{byte:02x}")).collect();
        let (bytes, checksum) = (blob(engine, &hex), entry_checksum(4, entry));
        let sql =
            format!("UPDATE journal SET entry = {bytes}, checksum = {checksum} WHERE sequence = 4");
        check(engine, &sql, &format!("newer release wrote this store (it has {what}")).await;
    }
}
