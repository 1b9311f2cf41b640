//! `world-bench store` starts its own binary as the server, so it is tested as a binary.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

fn run(dir: &Path, flags: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_world-bench"));
    command.args(["store", "--dir"]).arg(dir).args(flags.split_whitespace()).output().unwrap()
}

#[test]
fn a_tiny_run_passes_reports_every_promised_field_and_leaves_no_files() {
    let dir = tempfile::tempdir().unwrap();
    let flags = "--statics 200 --walkers 5 --ticks 30 --pace 1000 --callers 3 --seconds 1 \
                 --entities 500 --starts 1 --json";
    let output = run(dir.path(), flags);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let json: Value = serde_json::from_slice(&output.stdout).unwrap();
    let number = |path| json.pointer(path).and_then(Value::as_f64).expect(path);
    for path in ["/ticks/saving_ms/p99", "/ticks/plain_ms/p99", "/ticks/p99_ratio", "/start/ratio"]
    {
        assert!(number(path) > 0.0, "{path}");
    }
    assert!(number("/actions/per_s") <= number("/actions/verified"));
    assert_eq!([number("/start/small/entities"), number("/start/large/entities")], [50.0, 500.0]);
    assert_eq!(json["start"]["large"]["peak_rss_mib"].is_number(), cfg!(target_os = "linux"));
    assert_eq!(dir.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_folder_that_is_missing_is_refused_with_the_remedy() {
    let output = run(&tempfile::tempdir().unwrap().path().join("missing"), "--only ticks");
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("name another --dir"));
}
