//! `world-admin backup`, `world-server export` and `--restore`.

use std::fs;
use std::path::Path;

use demesne_client_lib::admin::{BackupFormat, Filter, NewEntity};
use demesne_client_lib::{Code, Connection};
use demesne_domains::Random;
use serde_json::json;
use tempfile::TempDir;
use tokio::task::JoinSet;

use super::load::{check_totals, hire};
use super::{Engine, Storage, on_both};
use crate::support::{TestServer, command, stderr_of_failure, stdout_of};

on_both!(
    a_paused_worlds_backup_restores_to_the_same_digest_with_its_accounts,
    backups_under_load_are_consistent_and_hold_all_that_was_acknowledged,
    a_stopped_store_is_exported_edited_by_hand_and_restored,
);

fn file_in(folder: &TempDir, name: &str) -> String {
    folder.path().join(name).to_str().unwrap().to_owned()
}

fn refusal_to_start(data: &Path, args: &[&str]) -> String {
    let mut server = command("world-server");
    stderr_of_failure(server.args(["--listen", "127.0.0.1:0", "--data"]).arg(data).args(args))
}

async fn a_paused_worlds_backup_restores_to_the_same_digest_with_its_accounts(engine: Engine) {
    let (scratch, storage) = (TempDir::new().unwrap(), Storage::new(engine));
    let server = storage.start(&["--world", "demo", "--paused"]);
    let connection = Connection::open(&server.url).await.unwrap();
    let ada = connection.login("Ada", "secret").await.unwrap().play().await.unwrap();
    let character = ada.id();
    server.run("step 40");
    ada.leave().await.unwrap();
    // This also runs what her leaving has set off.
    let status = server.run("pause");

    for (name, to) in [("world.backup", Engine::Sqlite), ("world.jsonl", engine)] {
        let file = file_in(&scratch, name);
        fs::write(&file, "an older backup").unwrap();
        assert_eq!(server.json(&["backup", &file]), json!({ "tick": 40 }));
        assert_eq!(fs::read(&file).unwrap()[0] == b'{', name.ends_with("jsonl"));
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
        }

        let target = Storage::new(to);
        let copy = target.start(&["--restore", &file, "--paused"]);
        let restored = copy.run("status");
        for field in ["world", "tick", "entities", "digest"] {
            assert_eq!(restored[field], status[field], "{name}: {field}");
        }
        let connection = Connection::open(&copy.url).await.unwrap();
        let refusal = connection.login("Ada", "guess").await.unwrap_err();
        assert_eq!(refusal.code(), Some(Code::Unauthenticated));
        let ada = connection.login("ada", "secret").await.unwrap().play().await.unwrap();
        assert_eq!(ada.id(), character);
    }
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 2);
}

async fn backups_under_load_are_consistent_and_hold_all_that_was_acknowledged(engine: Engine) {
    let (scratch, storage) = (TempDir::new().unwrap(), Storage::new(engine));
    let server = storage.start(&["--world", "blank", "--paused"]);
    let (admin, mut load) = (server.admin().await, JoinSet::new());
    for mut worker in hire(&admin, &server.url, &mut Random::new(1)).await {
        let (admin, url) = (admin.clone(), server.url.clone());
        load.spawn(async move { worker.work(&admin, &url).await });
    }
    admin.resume().await.unwrap();

    let mut taken = Vec::new();
    for format in [BackupFormat::Binary, BackupFormat::JsonLines].repeat(2) {
        let mut marker = None;
        for _ in 0..10 {
            marker = Some(admin.create(NewEntity::of("thing")).await.unwrap().id);
        }
        let file = file_in(&scratch, &taken.len().to_string());
        let tick = admin.backup(&file, format, drop).await.unwrap();
        taken.push((file, tick, marker.unwrap()));
    }
    assert!(load.try_join_next().is_none(), "the load stopped");
    load.shutdown().await;

    for (file, tick, marker) in taken {
        let copy = TestServer::start(&["--restore", &file, "--paused"]);
        let admin = copy.admin().await;
        assert_eq!(admin.status().await.unwrap().tick, tick);
        admin.get(marker).await.unwrap();
        check_totals(&admin.find(Filter::default()).await.unwrap());
    }
}

async fn a_stopped_store_is_exported_edited_by_hand_and_restored(engine: Engine) {
    let (scratch, storage) = (TempDir::new().unwrap(), Storage::new(engine));
    let mut server = storage.start(&["--world", "blank", "--paused"]);
    let rock = server.make("thing --pos 1.5,0,-2", json!({ "name": "rock" }));
    server.run("step 3");
    server.kill();

    let (file, data) = (file_in(&scratch, "world.jsonl"), server.data());
    let mut export = command("world-server");
    export.args(["export", &file, "--json", "--data"]).arg(&data).args(storage.args(&[]));
    assert_eq!(stdout_of(&mut export).trim(), r#"{"tick":3}"#);
    let text = fs::read_to_string(&file).unwrap();
    let line =
        format!(r#"{{"kind":"entity","id":"{rock}","type":"thing","parent":"1","pos":[1.5,"#);
    let number = 1 + text.lines().position(|it| it.starts_with(&line)).expect(&text);

    let refusal = refusal_to_start(&data, &storage.args(&["--restore", &file]));
    assert!(refusal.contains("holds a world or accounts already"), "{refusal}");

    let (target, new_data) = (Storage::new(engine), scratch.path().join("data"));
    for (edited, words) in [
        (text.replace("[1.5,", r#"["east","#), format!("line {number}: field pos[0]: expected")),
        (text[..text.len() - 20].to_owned(), "cut short".to_owned()),
    ] {
        fs::write(&file, edited).unwrap();
        let refusal = refusal_to_start(&new_data, &target.args(&["--restore", &file]));
        assert!(refusal.contains(&file) && refusal.contains(&words), "{refusal}");
        assert!(!new_data.exists());
    }
    fs::write(&file, text.replace(r#""rock""#, r#""ruby""#)).unwrap();
    let copy = target.start(&["--restore", &file]);
    assert_eq!(copy.run(format!("get {rock}"))["props"]["name"], "ruby");
}

#[test]
fn a_backup_never_replaces_a_folder_or_a_database() {
    let server = TestServer::paused_blank();
    for (name, words) in [
        ("world.db", "it is a database"),
        ("world.db-wal", "it is a database"),
        (".", "it is a folder"),
        ("absent/a", "its folder: "),
    ] {
        let file = server.data().join(name);
        let mut export = command("world-server");
        export.arg("export").arg(&file).arg("--data").arg(server.data());
        for refusal in
            [server.refusal(&["backup", file.to_str().unwrap()]), stderr_of_failure(&mut export)]
        {
            assert!(refusal.contains(words), "{refusal}");
        }
    }
}
