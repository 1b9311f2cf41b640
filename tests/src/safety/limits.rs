//! The limits on connections, time to log in, sizes and rates.

use std::time::{Duration, Instant};

use demesne_client_lib::admin::NewEntity;
use demesne_protocol::v1::{self, intent::Kind, play_service_client::PlayServiceClient};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tonic::Code;
use tonic::transport::Endpoint;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use super::certificates::Certificates;
use super::{log_in, talk, token_of};
use crate::bad_input::check;
use crate::support::{RawPlayer, TestServer, eventually, promptly, with_token};

const HTTP2_PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";

async fn connect(server: &TestServer) -> TcpStream {
    TcpStream::connect(server.url.rsplit('/').next().unwrap()).await.unwrap()
}

async fn closed(mut socket: TcpStream) {
    _ = promptly(socket.read_to_end(&mut Vec::new())).await;
}

#[tokio::test]
async fn a_connection_that_does_not_log_in_or_finish_its_handshake_is_closed_and_others_stay() {
    let args = ["--world", "blank", "--paused", "--login-timeout", "3"];
    let (plain, secure) = (TestServer::start(&args), Certificates::new().serve("loopback", &args));
    let mut player = RawPlayer::join(&plain.url, "Ada").await;
    let started = Instant::now();
    let mut sockets = Vec::new();
    for (server, bytes) in [
        (&plain, &b""[..]),
        (&plain, b"POST / HTTP/1.1\r\n"),
        (&plain, HTTP2_PREFACE),
        (&secure, b""),
        (&secure, b"\x16\x03\x01\x02\0"),
    ] {
        let mut socket = connect(server).await;
        socket.write_all(bytes).await.unwrap();
        sockets.push(tokio::spawn(async move {
            closed(socket).await;
            started.elapsed()
        }));
    }
    for socket in sockets {
        // Pings and HTTP's own timeout would take 30 s.
        let after = socket.await.unwrap();
        assert!((Duration::from_secs(3)..Duration::from_secs(25)).contains(&after), "{after:?}");
    }
    assert_eq!(player.act(1, talk("still here")).await, None);
}

#[tokio::test]
async fn a_connection_past_the_limit_is_closed_until_another_leaves() {
    let server = TestServer::start(&[
        "--world",
        "blank",
        "--max-connections",
        "2",
        "--max-connections-per-address",
        "1",
        "--login-timeout",
        "600",
    ]);
    // Loopback has 8 to spare, and no limit as an address.
    let mut sessions = Vec::new();
    for _ in 0..2 + 8 {
        sessions.push(log_in(&server, "Ada", "").await.unwrap());
    }
    closed(connect(&server).await).await;
    assert!(server.log().contains("past --max-connections"));
    sessions.pop();
    eventually(async || log_in(&server, "Ada", "").await.is_ok()).await;
}

#[cfg(target_os = "linux")]
#[test]
fn a_low_limit_on_open_files_is_raised_to_fit_the_connections() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let data = tempfile::TempDir::new().unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"ulimit -Sn 256 && exec "$@""#, "sh"]);
    shell.arg(crate::support::command("world-server").get_program());
    shell.args(["--world", "blank", "--listen", "127.0.0.1:0", "--max-connections", "800"]);
    let mut server = shell
        .arg("--data")
        .arg(data.path())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut greeting = BufReader::new(server.stdout.take().unwrap());
    greeting.read_line(&mut String::new()).unwrap();
    let limits = std::fs::read_to_string(format!("/proc/{}/limits", server.id()));
    server.kill().and_then(|()| server.wait()).unwrap();
    let limits = limits.unwrap();
    let files = limits.lines().find_map(|line| line.strip_prefix("Max open files")).unwrap();
    assert!(files.split_whitespace().next().unwrap().parse::<u32>().unwrap() > 800, "{files}");
}

#[tokio::test]
async fn a_flood_of_steers_or_pings_or_an_oversized_message_ends_the_stream_with_the_limit() {
    let server = TestServer::paused_blank();
    let steers = |batch: u64| {
        let steers =
            (1..=1000).map(|at| v1::Steer { number: batch * 1000 + at, ..Default::default() });
        Kind::Steers(v1::SteerBatch { steers: steers.collect() })
    };
    let speech = v1::Action { number: 1, kind: Some(talk(&"a".repeat(200_000))), seen_tick: None };
    for (intents, code, cause) in [
        (Vec::from_iter((0..40).map(steers)), Code::ResourceExhausted, "1000 intents a second"),
        (vec![Kind::Ping(1); 40_000], Code::ResourceExhausted, "1000 intents a second"),
        (vec![Kind::Action(speech)], Code::OutOfRange, "131072 bytes"),
    ] {
        let mut player = RawPlayer::join(&server.url, "Ada").await;
        intents.into_iter().for_each(|kind| player.send(Some(kind)));
        check(player.end().await, code, cause);
    }
}

#[tokio::test]
async fn a_stranger_is_read_only_so_far() {
    let server = TestServer::start(&["--world", "blank", "--login-timeout", "4"]);
    let channel = Endpoint::new(server.url.clone()).unwrap().connect().await.unwrap();
    let huge = HealthCheckRequest { service: "a".repeat(5000) };
    check(HealthClient::new(channel).check(huge).await, Code::OutOfRange, "4096 bytes");

    let mut play = PlayServiceClient::connect(server.url.clone()).await.unwrap();
    let login =
        v1::LoginRequest { protocol_version: 1, name: "Ada".into(), password: "a".repeat(100_000) };
    for is_read in [true, true, false] {
        let refusal = promptly(play.login(login.clone())).await.unwrap_err();
        assert_eq!(refusal.code() == Code::InvalidArgument, is_read, "{refusal}");
    }
}

#[tokio::test]
async fn the_views_of_an_account_take_turns_across_its_sessions() {
    let server = TestServer::paused_blank();
    let admin = server.admin().await;
    let _player = RawPlayer::join(&server.url, "Ada").await;
    let mut calls = JoinSet::new();
    for _ in 0..198 {
        let admin = admin.clone();
        calls.spawn(async move { drop(admin.create(NewEntity::of("thing")).await.unwrap()) });
    }
    calls.join_all().await;
    let play = PlayServiceClient::connect(server.url.clone()).await.unwrap();
    let tokens = [token_of(&server, "Ada", "").await, token_of(&server, "Ada", "").await];
    let (started, mut calls) = (Instant::now(), JoinSet::new());
    for token in tokens.iter().cycle().take(101) {
        let (mut play, request) = (play.clone(), with_token(token, v1::ViewRequest {}));
        calls.spawn(async move { play.view(request).await.unwrap().into_inner().entities.len() });
    }
    assert_eq!(calls.join_all().await, [200; 101]);
    assert!(started.elapsed() >= Duration::from_secs(1), "20,000 entities take a second");
}
