//! Who may read the console and the metrics.

use http_body_util::{BodyExt, Full};
use hyper::body::Bytes;
use hyper::{HeaderMap, Request};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;

use crate::support::{TestServer, eventually, promptly};

/// A `host` among the headers replaces the server's own. A path under `/demesne` gets an empty message.
async fn fetch(
    server: &TestServer,
    path: &str,
    headers: &[(&'static str, &str)],
) -> (u16, HeaderMap, String) {
    let host = server.url.trim_start_matches("http://");
    let socket = TokioIo::new(TcpStream::connect(host).await.unwrap());
    let (mut sender, connection) = hyper::client::conn::http1::handshake(socket).await.unwrap();
    tokio::spawn(connection);
    let request = Request::builder().uri(path).header("host", host);
    let mut request = match path.starts_with("/demesne") {
        true => request.method("POST").header("content-type", "application/grpc-web").body(Full::<
            Bytes,
        >::from(
            vec![0; 5],
        )),
        false => request.body(Full::default()),
    }
    .unwrap();
    headers
        .iter()
        .for_each(|&(name, value)| _ = request.headers_mut().insert(name, value.parse().unwrap()));
    let (head, body) = promptly(sender.send_request(request)).await.unwrap().into_parts();
    let body = body.collect().await.unwrap().to_bytes();
    (head.status.as_u16(), head.headers, String::from_utf8_lossy(&body).into_owned())
}

#[tokio::test]
async fn the_console_answers_only_its_own_origin_under_its_own_names() {
    let server = TestServer::start(&[
        "--world",
        "blank",
        "--allow-host",
        "ops.example",
        "--allow-origin",
        "*",
    ]);
    let (status, headers, page) = fetch(&server, "/", &[]).await;
    let policy = headers["content-security-policy"].to_str().unwrap();
    assert!(status == 200 && page.contains("console/main.js"));
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
    assert_eq!(fetch(&server, "/console/../Cargo.toml", &[]).await.0, 404);

    let token = format!("Bearer {}", server.admin_token());
    for (host, origin, is_allowed) in [
        ("localhost:1", "http://localhost:1", true),
        ("ops.example", "https://ops.example", true),
        ("localhost:1", "http://localhost:2", false),
        ("rebound.example", "http://rebound.example", false),
    ] {
        let headers = [("host", host), ("origin", origin), ("authorization", &token)];
        assert_eq!(
            fetch(&server, "/console/main.js", &headers).await.0,
            if is_allowed { 200 } else { 403 }
        );
        for call in ["/demesne.v1.AdminService/Status", "/demesne.v1.OperationsService/Identify"] {
            let refusal = fetch(&server, call, &headers).await.1.get("grpc-status").cloned();
            assert_eq!(refusal.is_none(), is_allowed, "{host} {origin} {refusal:?}");
        }
    }
    assert_eq!(fetch(&server, "/", &[("host", "rebound.example")]).await.0, 403);
}

#[tokio::test]
async fn metrics_are_open_on_loopback_and_take_a_token_through_a_proxy() {
    let server = TestServer::paused_blank();
    server.run("step 7");
    let _ada = server.join("Ada").await;
    let lines = [
        "demesne_tick 7",
        "demesne_clients 1",
        "demesne_paused 1",
        "demesne_tick_seconds_bucket{le=\"+Inf\"} 7",
    ];
    eventually(async || {
        let text = fetch(&server, "/metrics", &[]).await.2;
        lines.iter().all(|expected| text.lines().any(|line| line == *expected))
    })
    .await;
    let (token, proxied) =
        (format!("Bearer {}", server.admin_token()), ("x-forwarded-for", "192.0.2.1"));
    for (authorization, expected) in [("", 401), ("Bearer wrong", 401), (&token, 200)] {
        assert_eq!(
            fetch(&server, "/metrics", &[proxied, ("authorization", authorization)]).await.0,
            expected
        );
    }
}
