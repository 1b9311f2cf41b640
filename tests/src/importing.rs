//! `world-server import atlas`, and the worlds that it makes, with the real binaries.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{TestServer, command, sample, stderr_of_failure, stdout_of};

/// A shore whose height is 2 + x / 8, with the sea at 0.
fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/atlas").join(path)
}

fn import(dump: &Path, rules: &Path, out: &Path) -> Command {
    let mut import = command("world-server");
    import.args(["import", "atlas"]).arg(dump).arg("--rules").arg(rules).arg("--out").arg(out);
    import
}

/// Imports a world, checks it, and runs it paused. Returns what the import printed too.
fn run(dump: &Path, rules: &Path) -> (TestServer, Value, TempDir) {
    let out = TempDir::new().unwrap();
    let printed = stdout_of(import(dump, rules, out.path()).arg("--json"));
    let summary: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(summary["problems"], json!([]));
    stdout_of(command("world-server").arg("check").arg(out.path()));
    (TestServer::start(&["--world", out.path().to_str().unwrap(), "--paused"]), summary, out)
}

fn find(server: &TestServer, type_name: &str) -> Vec<Value> {
    let found = server.json(&["find", "--type", type_name]);
    found.as_array().unwrap().iter().filter(|it| it["type"] == type_name).cloned().collect()
}

/// The types of all that `observer` sees.
fn types_seen(server: &TestServer, observer: &Value) -> BTreeSet<String> {
    let (all, seen) =
        (server.json(&["find"]), server.json(&["sees", observer["id"].as_str().unwrap()]));
    let is_seen = |it: &&Value| seen.as_array().unwrap().contains(&it["id"]);
    all.as_array()
        .unwrap()
        .iter()
        .filter(is_seen)
        .map(|it| it["type"].as_str().unwrap().into())
        .collect()
}

#[track_caller]
fn check_near(found: &Value, expected: &[f64], within: f64) {
    let numbers = found.as_array().map_or(std::slice::from_ref(found), Vec::as_slice);
    let is_near =
        |(found, expected): (&Value, &f64)| (found.as_f64().unwrap() - expected).abs() <= within;
    assert!(numbers.iter().zip(expected).all(is_near), "{found} is not {expected:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_imported_world_runs_with_everything_where_the_dump_had_it() {
    let (server, summary, _out) = run(&fixture("shore.xml"), &fixture("rules"));
    assert_eq!(summary["dump"], json!({"entities": 12, "up": "y"}));
    assert_eq!(server.json(&["status"])["entities"], 12);
    for (x, z, height) in [("64", "0", 10.0), ("-24", "50", -1.0), ("42", "12", 6.0)] {
        check_near(&server.json(&["ground", x, z])["height"], &[height], 1e-3);
    }

    server.json(&["step", "60"]);
    let [warden, keg, raft] = ["warden", "keg", "raft"].map(|name| find(&server, name).remove(0));
    check_near(&warden["pos"], &[16.0, 4.0, 32.0], 0.1);
    check_near(&keg["pos"], &[20.0, 4.5, 32.0], 1e-3);
    check_near(&keg["orientation"], &[0.0, 0.6, 0.0, 0.8], 1e-3);
    check_near(&raft["pos"], &[-40.0, 0.0, 32.0], 1e-3);
    check_near(&find(&server, "thing")[0]["pos"], &[40.0, 6.0, 32.0], 1e-3);
    assert_eq!(warden["props"]["name"], "Hild & co");

    // A newcomer sees what is wielded, but no penny in a pocket or a keg.
    let newcomer = server.json(&["create", "character", "--pos", "18,5,30"]);
    let seen = types_seen(&server, &newcomer);
    assert!(
        ["keg", "ocean", "spear", "warden"].iter().all(|name| seen.contains(*name)),
        "{seen:?}"
    );
    assert!(!seen.contains("penny") && types_seen(&server, &warden).contains("penny"));

    server.json(&["resume"]);
    let _ada = server.join("Ada").await;
    assert!(find(&server, "character")[1]["pos"][1].as_f64().unwrap() > 0.0);
}

#[test]
fn a_failed_import_writes_nothing_and_says_why_in_plain_text() {
    let scratch = TempDir::new().unwrap();
    let (dump, out) = (scratch.path().join("dump.xml"), scratch.path().join("a/b"));
    fs::write(&dump, "<atlas>\n<\x1b[2J/>").unwrap();
    let stderr = stderr_of_failure(&mut import(&dump, &fixture("rules"), &out));
    assert!(stderr.contains("dump.xml:2:") && !stderr.contains('\x1b'), "{stderr}");
    assert!(!scratch.path().join("a").exists());

    let stderr =
        stderr_of_failure(&mut import(&fixture("shore.xml"), &fixture("rules"), scratch.path()));
    assert!(stderr.contains("not an empty folder"), "{stderr}");
}

#[test]
#[ignore = "needs the sample files in DEMESNE_SAMPLES"]
fn the_small_sample_world_imports_runs_and_answers_sees() {
    let (server, summary, _out) =
        run(&sample("worldforge/empty_small.xml"), &sample("worldforge/rules"));
    assert!(summary["notes"][0]["subjects"][0].as_str().unwrap().contains("pew_broken.xml:1:"));
    assert_eq!(server.json(&["status"])["entities"], 8);
    check_near(&server.json(&["ground", "-64", "64"])["height"], &[20.0], 1e-3);
    let seen = types_seen(&server, &find(&server, "human")[0]);
    assert!(["coin", "knife", "pants"].iter().all(|name| seen.contains(*name)), "{seen:?}");
    assert!(!seen.contains("thing") && !seen.contains("character_creator_default"), "{seen:?}");
}

#[test]
#[ignore = "needs the sample files in DEMESNE_SAMPLES"]
fn the_demo_sample_world_imports_runs_and_answers_sees() {
    let (server, _, _out) = run(&sample("worldforge/demo.xml"), &sample("worldforge/rules"));
    server.json(&["step", "60"]);
    assert_eq!(server.json(&["status"])["entities"], 134);
    for (x, z, height) in [("0", "128", 22.0), ("-128", "128", -9.484), ("0", "0", 5.0)] {
        check_near(&server.json(&["ground", x, z])["height"], &[height], 1e-3);
    }
    let human = &find(&server, "human")[0];
    check_near(&human["pos"], &[18.9777, 5.02, 2.3176], 0.05);
    let seen = types_seen(&server, human);
    assert!(
        ["human", "ocean", "pants", "signpost"].iter().all(|name| seen.contains(*name)),
        "{seen:?}"
    );
    assert!(!seen.contains("apple") && !seen.contains("knife"), "{seen:?}");
}
