use serde_json::{Value, json};

use super::Folder;
use crate::support::{TestServer, assert_near};

const TYPES: &str = "[coin]\namount = 1\n[well]\nmode = 'planted'\n[sheep]\nspeed-ground = 1";
const VILLAGE: &str = "\u{feff}Group = 'Village'\r
[[entities]]
key = 'well'
type = 'well'
pos = [10, 20]
props = { name = 'Old well', depth = { a = 1, b = 2 }, keeper = { '$entity' = 'Dolly' } }

[[entities]]
key = 'chest'
type = 'container'
pos = [0, 1]
contents = [{ type = 'coin', props = { amount = 40 } }, 'coin', { key = 'gem', type = 'thing' }]

[[entities]]
key = 'dolly'
type = 'sheep'
pos = [5, 5]
";

/// Each change as one line, and the ids of their entities.
fn apply(server: &TestServer, file: &str, flags: &[&str]) -> (Vec<String>, Vec<Value>) {
    let done = server.json(&[&["apply", file], flags].concat());
    let line =
        |it: &Value| format!("{} {} {}", it["change"], it["key"], it["fields"]).replace('"', "");
    done["changes"].as_array().unwrap().iter().map(|it| (line(it), it["id"].clone())).unzip()
}

#[tokio::test]
async fn applying_a_file_again_changes_only_what_differs() {
    let folder = Folder::with(&[("types/a.toml", TYPES)]);
    let (mut server, file) = (folder.serve(&["--paused"]), folder.write("village.txt", VILLAGE));
    let empty = server.world_status();
    let keys = ["well", "chest", "chest/coin-1", "chest/coin-2", "gem", "dolly"];
    let added = Vec::from(keys.map(|key| format!("added {key} []")));
    assert_eq!(apply(&server, &file, &["--dry-run"]), (added.clone(), vec![Value::Null; 6]));
    assert_eq!(server.world_status(), empty);

    let (changes, ids) = apply(&server, &file, &[]);
    let [well, _, coins, _, gem, dolly] = [0, 1, 2, 3, 4, 5].map(|at| ids[at].as_str().unwrap());
    assert_eq!(changes, added);
    assert_eq!(server.run(format!("get {well}"))["props"]["keeper"], json!({ "$entity": dolly }));
    server.restart(&["--paused"]);
    let placed = server.world_status();
    assert_eq!((apply(&server, &file, &[]).0, server.world_status()), (vec![], placed));

    // Play goes on: the sheep strays, the gem is taken, the well is tampered with.
    let ada = server.join("Ada").await.id();
    server.run(format!("move {dolly} --pos 9,0,9"));
    server.run(format!("move {gem} --to {ada}"));
    server.run(format!("move {well} --pos 0,0,9"));
    server.run(format!("set {well} {}", json!({ "name": "Mine", "note": 1 })));
    server.run(format!("delete {coins}"));
    let edited =
        VILLAGE.replace(", b = 2", "").replace(" 'coin', { key = 'gem', type = 'thing' }", "");
    folder.write("village.txt", &edited);
    let expected =
        ["changed well [pos,depth,name]", "added chest/coin-1 []", "removed chest/coin-2 []"];
    assert_eq!(apply(&server, &file, &[]).0, expected);
    let well = server.run(format!("get {well}"));
    assert_near(&well["pos"], [10.0, 0.0, 20.0]);
    assert_eq!([&well["props"]["depth"], &well["props"]["note"]], [&json!({ "a": 1 }), &json!(1)]);
    assert_near(&server.run(format!("get {dolly}"))["pos"], [9.0, 0.0, 9.0]);
    assert_eq!(server.run(format!("get {gem}"))["parent"], ada.to_string());
}

#[test]
fn a_file_with_a_mistake_places_nothing_and_names_its_line() {
    let folder = Folder::with(&[("types/a.toml", TYPES)]);
    let server = folder.serve(&["--paused"]);
    let empty = server.world_status();
    for (from, to, place, cause) in [
        ("type = 'sheep'", "type = 'shep'", ":16:", "did you mean \"sheep\""),
        ("pos = [5, 5]", "pos = [5000, 5]", ":14:", "5000"),
        ("key = 'chest'", "", ":8:", "needs `key`"),
        ("key = 'chest'", "key = 'WELL'", ":9:", "is taken"),
        ("'Dolly'", "'Polly'", ":6:", "did you mean \"dolly\""),
        ("Group = 'Village'", "", ":1:", "needs `group`"),
    ] {
        let file = folder.write("village.txt", &VILLAGE.replace(from, to));
        let refusal = server.refusal(&["apply", &file]);
        assert!(
            refusal.contains(&format!("village.txt{place}")) && refusal.contains(cause),
            "{refusal}"
        );
    }
    assert_eq!(server.world_status(), empty);
}
