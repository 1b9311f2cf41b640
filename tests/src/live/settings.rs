use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value;

use super::Folder;
use crate::support::{command, stderr_of_failure, stdout_of};

#[test]
fn a_flag_beats_the_environment_which_beats_the_file() {
    let settings = "\u{feff}World = 'demo'\r\ndata = 'beside'\nlisten = '127.0.0.1:1'\npaused = true\n\
                    log_format = 'JSON'\nguests = false\nallow-host = ['a.example', 'b.example']\nthreads = 1.0";
    let folder = Folder::with(&[]);
    let settings = folder.write("etc/server.toml", settings);
    let mut server = command("world-server");
    server.args(["--config", &settings, "--listen", "127.0.0.1:0", "--json"]);
    server.env("DEMESNE_WORLD", "blank").env("DEMESNE_LISTEN", "127.0.0.1:2");
    let mut server = server.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut ready = String::new();
    BufReader::new(server.stdout.take().unwrap()).read_line(&mut ready).unwrap();
    let status = command("world-admin")
        .args(["status", "--json"])
        .env("DEMESNE_DATA", folder.path("etc/beside"))
        .output();
    server.kill().unwrap();
    let log = String::from_utf8(server.wait_with_output().unwrap().stderr).unwrap();

    let status: Value = serde_json::from_slice(&status.unwrap().stdout).expect(&log);
    assert_eq!((&status["world"], &status["paused"]), (&"blank".into(), &true.into()));
    let lines = Vec::from_iter(log.lines().map(|line| line.parse::<Value>().expect(line)));
    assert!(
        lines
            .iter()
            .any(|it| it["message"] == "opened" && it["level"] == "INFO" && it["entities"] == 1)
    );
    assert!(
        stdout_of(command("world-server").args(["run", "--help"])).contains("DEMESNE_TLS_CERT")
    );
}

#[test]
fn a_mistake_in_the_settings_is_refused_with_its_line() {
    let folder = Folder::with(&[]);
    for (text, cause) in [
        ("\nlisen = ':1'", ":2: there is no setting \"lisen\"; did you mean \"listen\"?"),
        ("\n\nclient-budget = 1", ":3: `client-budget`: 1 is not in 4..="),
        ("guests = 'perhaps'", ":1: `guests`: expected on or off"),
        ("paused = 1", ":1: `paused`: expected true or false"),
        ("log = 'loud'", ":1: `log`: \"loud\" is no level"),
        ("database = 'postgres://a:SECRET@b", ":1: invalid TOML"),
        ("watch = true\nworld = 'blank'\ndata = 'data'", "--watch needs a world folder"),
    ] {
        let file = folder.write("server.toml", text);
        let refusal = stderr_of_failure(command("world-server").args(["run", "--config", &file]));
        assert!(refusal.contains(cause) && !refusal.contains("SECRET"), "{refusal}");
    }
}
