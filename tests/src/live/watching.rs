use std::io::{BufRead, BufReader};
use std::process::Stdio;

use demesne_client_lib::Event;
use serde_json::{Value, json};

use super::Folder;
use crate::support::{TestServer, await_event, command, eventually, stdout_of};

fn column(list: &Value, key: &str) -> Vec<String> {
    let text = |it: &Value| it[key].as_str().map_or(it[key].to_string(), str::to_owned);
    list.as_array().unwrap().iter().map(text).collect()
}

#[tokio::test]
async fn watch_shows_the_ops_that_pass_its_filter_and_a_scripts_error_reaches_the_log() {
    let bell =
        "return { named = { ring = function(self)\nself:say('dong')\nself:set('mass', 'x') end } }";
    let folder = Folder::with(&[("scripts/bell.luau", bell)]);
    let server = folder.serve(&[]);
    let bell = server.make("thing --pos 1,0,0", json!({ "script": "bell" }));
    let mut ada = server.join("Ada").await;
    let mut watch =
        server.cli(&["watch", "--json", "--count", "3", "--kind", "talk,error", "--for", "60s"]);
    let mut watch = watch.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(watch.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();

    ada.say("hello").await.unwrap();
    let refusal = ada.named_op("ring", Some(bell), 1.into()).await.unwrap_err().to_string();
    assert!(
        refusal.contains("a script failed at scripts/bell.luau:3") && !refusal.contains("mass")
    );
    let lines = String::from_utf8(watch.wait_with_output().unwrap().stdout).unwrap();
    let seen = Value::from_iter(lines.lines().map(|line| line.parse::<Value>().unwrap()));
    assert_eq!(column(&seen, "details"), ["hello", "dong", ""]);
    let errors = column(&seen, "error");
    assert!(errors[0] == "null" && errors[2].starts_with("scripts/bell.luau:3: property \"mass\""));
    assert!(server.log().contains("scripts/bell.luau:3: property"));
    assert!(server.refusal(&["watch", "--kind", "tlak"]).contains("did you mean \"talk\""));
}

#[tokio::test]
async fn every_admin_change_is_in_the_audit_log_with_who_made_it_and_no_password() {
    let mut server = TestServer::paused_blank();
    let admin = server.admin().await;
    admin.create_account("Ada", "SECRET").await.unwrap();
    server.run("role Ada admin");
    let ada = demesne_client_lib::Admin::with_login(admin.connection().clone(), "Ada", "SECRET");
    let rock = server.make("thing --pos 1,0,2", json!({ "name": "\u{1b}[2J" }));
    ada.await.unwrap().delete(rock).await.unwrap();
    server.refusal(&["delete", "99"]);
    for line in [
        "status",
        "tree",
        "step 2",
        "reload --dry-run",
        "reload",
        "announce hi",
        "ban Ada",
        "unban Ada",
    ] {
        server.run(line);
    }
    server.restart(&["--paused"]);
    let log = server.run("audit");
    let actions = "register role create delete delete step reload announce ban unban";
    assert_eq!(column(&log, "action").join(" "), actions);
    let details = json!({ "type": "thing", "pos": "1,0,2", "props": { "name": "\u{1b}[2J" }, "result": rock.to_string() });
    assert_eq!((&log[2]["details"], &log[2]["who"]), (&details, &json!("admin.token")));
    assert_eq!(log[4]["error"], "there is no entity 99");
    assert!(log[0]["time"].as_str().unwrap() < log[9]["time"].as_str().unwrap());
    assert_eq!(server.run("audit --who ada"), json!([log[3]]));
    assert_eq!(server.run("audit --limit 2"), json!([log[8], log[9]]));
    assert!(
        !log.to_string().contains("SECRET")
            && !stdout_of(&mut server.cli(&["audit"])).contains('\u{1b}')
    );
}

#[tokio::test]
async fn the_tree_and_long_lists_come_in_pages() {
    let server = TestServer::paused_blank();
    let chest = server.make("container", json!({ "name": "Oak chest" }));
    let ids = ["ash", "OAK", "elm"]
        .map(|name| server.make(format!("thing --in {chest}"), json!({ "name": name })));
    let [ash, oak, elm] = ids.map(|id| id.to_string());
    let tree = format!(
        "1 world\n└─ {chest} container \"Oak chest\"\n   ├─ {ash} thing \"ash\"\n   ├─ {oak} thing \"OAK\"\n   \
         └─ … of 3; go on with: tree {chest} --after {oak}\n"
    );
    assert_eq!(stdout_of(&mut server.cli(&["tree", "--limit", "2"])), tree);
    for (line, expected) in [
        (format!("find --limit 2 --after {chest}"), vec![ash, oak.clone()]),
        (format!("find --limit 2 --after {oak}"), vec![elm.clone()]),
        ("find --text oak".to_owned(), vec![chest.to_string(), oak.clone()]),
    ] {
        assert_eq!(column(&server.run(line), "id"), expected);
    }
    assert_eq!(column(&server.run(format!("tree {chest} --after {oak}"))["children"], "id"), [elm]);
    assert!(stdout_of(command("world-admin").args(["completions", "bash"])).contains("--dry-run"));
}

#[tokio::test]
async fn players_are_listed_counted_and_told() {
    let server = TestServer::blank();
    let mut ada = server.join("Ada").await;
    assert_eq!(
        server.run("players"),
        json!([{ "id": ada.id().to_string(), "account": "ada", "name": "Ada" }])
    );
    assert_eq!(server.json(&["announce", "Back soon"]), json!({ "players": 1 }));
    let root = server.admin().await.status().await.unwrap().root;
    await_event(
        &mut ada,
        Event::Saw { id: root, name: "announcement".into(), data: "Back soon".into() },
    )
    .await;
    eventually(async || {
        let last = server.run("metrics --seconds 1")[0].clone();
        last["clients"] == 1 && last["phase_ms"]["replication"].as_f64() > Some(0.0)
    })
    .await;
}
