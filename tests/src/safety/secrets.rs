//! Passwords, their hashes, tokens and keys reach neither the log nor a recording.

use std::fs::{self, File};
use std::process::{Child, Stdio};

use demesne_client_lib::Admin;
use demesne_protocol::v1::{self, play_service_client::PlayServiceClient};
use tempfile::TempDir;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};

use super::certificates::Certificates;
use crate::support::{command, eventually, with_token};

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[tokio::test]
async fn no_secret_is_in_the_log_at_trace_level_or_in_the_recording() {
    let (scratch, tls) = (TempDir::new().unwrap(), Certificates::new());
    let file = |name| tls.file(name);
    let [data, log, recording] = ["data", "log", "recording"].map(|name| scratch.path().join(name));
    let mut server = command("world-server");
    server.args(["--world", "blank", "--paused", "--listen", "127.0.0.1:0"]);
    server.args(["--tls-cert", &file("loopback.pem"), "--tls-key", &file("loopback.key")]);
    server.arg("--data").arg(&data).arg("--record").arg(&recording).env("RUST_LOG", "trace");
    let _server =
        Running(server.stdout(Stdio::null()).stderr(File::create(&log).unwrap()).spawn().unwrap());
    eventually(async || data.join("server.json").exists()).await;
    let text =
        |path: &std::path::Path| String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
    let announced: serde_json::Value =
        serde_json::from_str(&text(&data.join("server.json"))).unwrap();

    let ca = Certificate::from_pem(fs::read(file("ca.pem")).unwrap());
    let endpoint =
        Endpoint::from_shared(announced["address"].as_str().unwrap().to_owned()).unwrap();
    let endpoint = endpoint.tls_config(ClientTlsConfig::new().ca_certificate(ca)).unwrap();
    let mut play = PlayServiceClient::new(endpoint.connect().await.unwrap());
    let login = |password: &str| v1::LoginRequest {
        protocol_version: 1,
        name: "Adalind".into(),
        password: password.into(),
    };
    let token = play.login(login("SECRET first")).await.unwrap().into_inner().token;
    play.login(login("SECRET wrong")).await.unwrap_err();
    play.view(with_token("SECRET-token", v1::ViewRequest {})).await.unwrap_err();
    let change = v1::ChangePasswordRequest {
        old_password: "SECRET first".into(),
        new_password: "SECRET second".into(),
    };
    play.change_password(with_token(&token, change)).await.unwrap();
    play.take_character(with_token(&token, Default::default())).await.unwrap();
    let admin = Admin::from_data_folder(&data).await.unwrap();
    admin.reset_password("Adalind", "SECRET third").await.unwrap();
    admin.create_account("Bo", "SECRET fourth").await.unwrap();
    admin.step(60).await.unwrap();
    eventually(async || text(&recording).contains("Adalind")).await;

    let (admin_token, key) = (text(&data.join("admin.token")), text(file("loopback.key").as_ref()));
    let log = text(&log);
    assert!(log.contains("TRACE") && log.contains("Adalind"));
    for secret in ["SECRET", "$argon2", &token, admin_token.trim(), key.lines().nth(2).unwrap()] {
        let as_numbers = format!("{:?}", secret.as_bytes());
        for form in [secret, as_numbers.trim_matches(['[', ']'])] {
            assert_eq!(log.lines().find(|line| line.contains(form)), None);
            assert!(!text(&recording).contains(form), "{form}");
        }
    }
}
