//! Starting, stopping and restarting the real server.

use std::fs;

use demesne_client_lib::admin::Filter;
use demesne_client_lib::{Code, Vec3};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_stream::StreamExt;
use tonic::transport::Endpoint;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;
use tonic_reflection::pb::v1::{
    ServerReflectionRequest, server_reflection_request::MessageRequest,
};

use crate::support::{
    PATIENCE, RawPlayer, TestServer, command, eventually, stderr_of_failure, stdout_of,
};

#[test]
fn a_running_server_leaves_its_address_and_a_private_token() {
    let server = TestServer::blank();
    let address: Value =
        serde_json::from_slice(&fs::read(server.data().join("server.json")).unwrap()).unwrap();
    assert_eq!(address, json!({ "address": server.url }));
    assert!(server.url.starts_with("http://127.0.0.1:") && !server.url.ends_with(":0"));
    assert!(!server.log().contains(&server.admin_token()));
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let permissions = fs::metadata(server.data().join("admin.token")).unwrap().permissions();
        assert_eq!(permissions.mode() & 0o777, 0o600);
    }
}

#[test]
fn a_second_server_on_the_same_data_is_refused_and_the_first_carries_on() {
    let server = TestServer::blank();
    let mut second = command("world-server");
    let refusal =
        stderr_of_failure(second.args(["--listen", "127.0.0.1:0", "--data"]).arg(server.data()));
    assert!(
        refusal.contains("another") && refusal.contains(server.data().to_str().unwrap()),
        "{refusal}"
    );
    assert_eq!(server.json(&["status"])["entities"], 1);
}

#[test]
fn a_port_that_is_taken_is_named_with_the_remedy() {
    let (server, data) = (TestServer::blank(), TempDir::new().unwrap());
    let address = server.url.trim_start_matches("http://");
    let mut second = command("world-server");
    let refusal = stderr_of_failure(
        second.args(["--world", "blank", "--listen", address, "--data"]).arg(data.path()),
    );
    assert!(refusal.contains(address) && refusal.contains("--listen"), "{refusal}");
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn ctrl_c_and_sigterm_tell_the_players_and_save_the_very_last_step() {
    for signal in ["INT", "TERM"] {
        let mut server = TestServer::paused_blank();
        let mut player = RawPlayer::join(&server.url, "Ada").await;
        let ada = player.welcome.character.to_string();
        server.json(&["set", &ada, r#"{"propel": [1, 0, 0]}"#]);
        server.json(&["step", "7"]);
        let walked_to = server.json(&["get", &ada])["pos"].clone();

        assert!(server.signal(signal).success(), "{}", server.log());
        assert_eq!(player.end().await.unwrap_err().code(), Code::Unavailable);
        assert!(!server.data().join("server.json").exists());

        server.restart(&["--paused"]);
        let character = server.json(&["get", &ada]);
        assert_eq!(
            (&character["pos"], &character["props"]["__parked"]),
            (&walked_to, &json!(true))
        );
        assert_eq!(server.json(&["status"])["tick"], 7);
    }
}

/// The demo's creatures act only on delayed ops and random draws, and the digest covers both.
#[test]
fn after_a_kill_the_clock_the_delayed_ops_and_the_random_numbers_carry_on() {
    let (mut killed, unbroken) =
        (TestServer::start(&["--paused"]), TestServer::start(&["--paused"]));
    let before = killed.json(&["step", "100"]);
    killed.restart(&["--paused"]);
    let after = killed.json(&["status"]);
    assert_eq!((&after["tick"], &after["digest"]), (&json!(100), &before["digest"]));

    let resting = killed.json(&["find"]);
    let digest = killed.json(&["step", "300"])["digest"].clone();
    assert_ne!(killed.json(&["find"]), resting, "the creatures wander on");
    assert_eq!(digest, unbroken.json(&["step", "400"])["digest"]);
}

#[test]
fn a_world_is_seeded_once_and_its_types_are_read_at_every_start() {
    let scratch = TempDir::new().unwrap();
    let folder = scratch.path().join("cellar");
    stdout_of(command("world-server").arg("new").arg(&folder));
    fs::create_dir_all(folder.join("types")).unwrap();
    let write_types = |text: &str| fs::write(folder.join("types/barrels.toml"), text).unwrap();
    write_types("[barrel]\nmass = 12\n");
    let manifest = fs::read_to_string(folder.join("world.toml")).unwrap();
    let seed = "\n[[entities]]\ntype = \"barrel\"\npos = [1, 0, 2]\nprops = { label = \"ale\" }\n";
    fs::write(folder.join("world.toml"), manifest.clone() + seed).unwrap();
    let mut server = TestServer::start(&["--world", folder.to_str().unwrap()]);
    let barrel = server.json(&["find", "--type", "barrel"])[0]["id"].as_str().unwrap().to_owned();

    write_types("[barrel]\nmass = 20\n");
    server.restart(&[]);
    let barrels = server.json(&["find", "--type", "barrel"]);
    assert_eq!(barrels.as_array().unwrap().len(), 1);
    assert_eq!(barrels[0]["props"], json!({ "label": "ale", "mass": 20 }));

    write_types("");
    fs::write(folder.join("world.toml"), manifest).unwrap();
    server.restart(&[]);
    assert!(server.log().contains("inert"), "{}", server.log());
    assert!(server.refusal(&["set", &barrel, r#"{"label": "tar"}"#]).contains("inert"));

    write_types("[barrel]\nmass = 5\n");
    server.restart(&[]);
    assert_eq!(server.json(&["get", &barrel])["props"], json!({ "label": "ale", "mass": 5 }));
}

#[test]
fn a_world_with_mistakes_is_not_served_and_all_of_them_are_shown() {
    let scratch = TempDir::new().unwrap();
    let (folder, data) = (scratch.path().join("world"), scratch.path().join("data"));
    stdout_of(command("world-server").arg("new").arg(&folder));
    fs::create_dir_all(folder.join("types")).unwrap();
    fs::write(folder.join("types/bad.toml"), "[barrel]\nextends = \"thnig\"\nmode = \"plantd\"\n")
        .unwrap();
    let mut run = command("world-server");
    run.args(["--listen", "127.0.0.1:0", "--data"]).arg(&data).arg("--world").arg(&folder);
    for refusal in [
        stderr_of_failure(&mut run),
        stderr_of_failure(command("world-server").arg("check").arg(&folder)),
    ] {
        for expected in ["bad.toml:2", "\"thing\"", "bad.toml:3", "\"planted\""] {
            assert!(refusal.contains(expected), "{expected} is not in {refusal}");
        }
    }
    assert!(!data.exists());
}

#[tokio::test]
async fn health_and_reflection_need_no_token() {
    let server = TestServer::blank();
    let channel = Endpoint::new(server.url.clone()).unwrap().connect().await.unwrap();
    let services = ["demesne.v1.PlayService", "demesne.v1.AdminService"];
    for service in [&[""], &services[..]].concat() {
        let answer = HealthClient::new(channel.clone())
            .check(HealthCheckRequest { service: service.into() })
            .await;
        assert_eq!(answer.unwrap().into_inner().status(), ServingStatus::Serving);
    }

    let message_request = Some(MessageRequest::ListServices(String::new()));
    let request =
        tokio_stream::once(ServerReflectionRequest { host: String::new(), message_request });
    let answers = ServerReflectionClient::new(channel).server_reflection_info(request).await;
    let answer = answers.unwrap().into_inner().next().await.unwrap().unwrap();
    let Some(MessageResponse::ListServicesResponse(list)) = answer.message_response else {
        panic!("{answer:?}")
    };
    assert!(
        services.iter().all(|name| list.service.iter().any(|listed| listed.name == *name)),
        "{list:?}"
    );
}

#[tokio::test]
async fn a_first_visitor_to_the_demo_has_a_kit_and_sees_something_alive() {
    let server = TestServer::start(&[]);
    let mut visitor = server.join("Visitor").await;
    let id = visitor.id();
    assert!(visitor.replica().children(id).next().is_some());
    let creature_moves = |view: &demesne_client_lib::Replica| {
        view.entities().any(|entity| entity.id() != id && entity.velocity() != Vec3::ZERO)
    };
    visitor.wait_until(PATIENCE, creature_moves).await.unwrap();
}

#[tokio::test]
async fn the_example_clients_run_against_the_demo() {
    let server = TestServer::start(&[]);
    let printed = stdout_of(command("first_client").arg(&server.url));
    assert!(printed.contains("character") && printed.contains("world"), "{printed}");

    let admin = server.admin().await;
    stdout_of(command("bots").args([&server.url, "3", "2"]));
    eventually(async || admin.status().await.unwrap().clients == 0).await;
    let all = admin.find(Filter::default().of_type("character")).await.unwrap();
    let players: Vec<_> =
        all.iter().filter(|found| found.props.contains_key("__account")).collect();
    assert_eq!(players.len(), 4);
    assert!(players.iter().all(|player| player.props.contains_key("__parked")));
}
