//! Naming a database, and the stores that a server will not start on.

use std::fs;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use super::{Engine, Storage};
use crate::support::{TestServer, command, stderr_of_failure, stdout_of};

fn server_on(data: &std::path::Path) -> Command {
    let mut server = command("world-server");
    server.args(["--listen", "127.0.0.1:0", "--data"]).arg(data);
    server
}

#[test]
fn a_sqlite_file_elsewhere_has_one_server_and_is_not_forgotten() {
    let scratch = TempDir::new().unwrap();
    let url = format!("sqlite:{}", scratch.path().join("stores/isle.db").display());
    let mut server = TestServer::start(&["--world", "blank", "--database", &url]);
    let thing = server.make("thing", json!({}));
    assert!(!server.data().join("world.db").exists());

    let second =
        stderr_of_failure(server_on(&scratch.path().join("b")).env("DEMESNE_DATABASE", &url));
    assert!(second.contains("the database is in use by another server"), "{second}");

    server.kill();
    let forgotten = stderr_of_failure(&mut server_on(&server.data()));
    assert!(forgotten.contains(&format!("last served from {url}")), "{forgotten}");
    server.restart(&["--database", &url]);
    server.run(format!("get {thing}"));
}

#[test]
fn a_folder_that_has_served_a_world_does_not_start_a_new_one_on_an_empty_database() {
    let scratch = TempDir::new().unwrap();
    let url = |name| format!("sqlite:{}", scratch.path().join(name).display());
    let elsewhere = TestServer::start(&["--world", "blank", "--database", &url("first.db")]);
    for mut server in [TestServer::blank(), elsewhere] {
        server.kill();
        let refusal =
            stderr_of_failure(server_on(&server.data()).args(["--database", &url("empty.db")]));
        assert!(refusal.contains("the database holds no world"), "{refusal}");
    }
}

#[test]
fn a_store_that_was_damaged_after_a_crash_is_refused_and_left_byte_for_byte() {
    let mut server = TestServer::paused_blank();
    server.make("thing", json!({ "name": "a-needle-in-the-store" }));
    assert!(server.signal("TERM").success());
    server.restart(&["--paused"]);
    server.kill();

    let [file, log] = ["world.db", "world.db-wal"].map(|name| server.data().join(name));
    let mut bytes = fs::read(&file).unwrap();
    let needles: Vec<_> =
        (0..bytes.len()).filter(|&at| bytes[at..].starts_with(b"a-needle")).collect();
    needles.into_iter().for_each(|at| bytes[at] = b'A');
    fs::write(&file, &bytes).unwrap();
    let logged = fs::read(&log).unwrap();

    let refusal = stderr_of_failure(&mut server_on(&server.data()));
    assert!(refusal.contains("the store is damaged") && refusal.contains("checksum"), "{refusal}");
    assert!(!logged.is_empty() && fs::read(&log).unwrap() == logged);
    assert!(fs::read(&file).unwrap() == bytes);
}

#[test]
fn a_bad_url_is_refused_and_neither_the_error_nor_the_help_shows_its_password() {
    let scratch = TempDir::new().unwrap();
    let (url, data) = ("postgres://ada:hunter2/x@127.0.0.1/isle", scratch.path().join("data"));
    let refusal = stderr_of_failure(server_on(&data).args(["--database", url]));
    assert!(refusal.contains("cannot use the database URL") && !data.exists(), "{refusal}");
    let help = stdout_of(command("world-server").arg("--help").env("DEMESNE_DATABASE", url));
    assert!(help.contains("DEMESNE_DATABASE") && !format!("{refusal}{help}").contains("hunter2"));
}

#[test]
#[ignore = "needs the PostgreSQL server in DEMESNE_TEST_POSTGRES"]
fn no_password_for_postgres_reaches_a_log_an_error_or_the_data_folder() {
    let storage = Storage::new(Engine::Postgres);
    let url = storage.url.as_ref().unwrap();
    let password = url.split([':', '@']).nth(2).unwrap();
    let server = storage.start(&["--world", "blank"]);
    let mut shown = server.log() + &fs::read_to_string(server.data().join("database.url")).unwrap();

    let scratch = TempDir::new().unwrap();
    for (url, words) in [
        (url.clone(), "in use by another server"),
        (url.replacen(password, &format!("{password}x"), 1), "check the user and the password"),
    ] {
        let mut second = server_on(scratch.path());
        shown += &stderr_of_failure(second.env("DEMESNE_DATABASE", url).env("RUST_LOG", "trace"));
        assert!(shown.contains(words), "{shown}");
    }
    assert!(!shown.contains(password), "{shown}");
}
