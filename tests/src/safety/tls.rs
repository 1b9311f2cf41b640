//! TLS on the server and in clients.

use demesne_client_lib::{Client, ClientOptions, Connection, Error};

use super::certificates::Certificates;
use super::run_until;
use crate::support::{TestServer, command, stderr_of_failure, stdout_of};

#[tokio::test]
async fn clients_play_and_administer_over_tls_with_a_ca_file() {
    let tls = Certificates::new();
    let server = tls.serve("loopback", &["--world", "blank"]);
    assert!(server.url.starts_with("https://127.0.0.1:"));
    let connection = Connection::open_trusting(&server.url, tls.file("ca.pem")).await.unwrap();
    let mut session = connection.another().await.unwrap().login("Ada", "secret").await.unwrap();
    session.play().await.unwrap().say("hello").await.unwrap();

    let mut options = ClientOptions::new(&server.url, "Bo");
    options.ca_file = Some(tls.file("ca.pem").into());
    run_until(&mut Client::connect(options), |client| client.is_live()).unwrap();

    let mut admin = command("world-admin");
    admin.args(["accounts", "--server", &server.url, "--token-file"]);
    admin.arg(server.data().join("admin.token"));
    let refusal = stderr_of_failure(&mut admin);
    assert!(refusal.contains("UnknownIssuer") && refusal.contains("--ca-file"), "{refusal}");
    assert!(stdout_of(admin.args(["--ca-file", &tls.file("ca.pem")])).contains("Ada"));
}

#[tokio::test]
async fn a_certificate_for_another_name_is_refused_yet_the_data_folder_finds_its_server() {
    let tls = Certificates::new();
    let server = tls.serve("elsewhere", &["--world", "blank"]);
    for (trusted, cause) in [("ca.pem", "not valid for name"), ("loopback.pem", "UnknownIssuer")] {
        let error = Connection::open_trusting(&server.url, tls.file(trusted)).await.unwrap_err();
        assert!(matches!(error, Error::Tls { .. }) && error.to_string().contains(cause), "{error}");
    }
    Connection::open_trusting(&server.url, tls.file("elsewhere.pem")).await.unwrap();
    assert_eq!(server.run("load --bots 2 --seconds 1")["connected"], 2);
}

#[tokio::test]
async fn a_client_and_a_server_that_disagree_about_tls_get_the_cause() {
    let tls = Certificates::new();
    let (plain, secure) =
        (TestServer::paused_blank(), tls.serve("loopback", &["--world", "blank"]));
    let in_clear = async {
        Connection::open(&secure.url.replace("https", "http")).await?.login_as_guest("Ada").await
    };
    for (error, cause) in [
        (in_clear.await.unwrap_err(), "https://"),
        (Connection::open(&plain.url.replace("http", "https")).await.unwrap_err(), "has TLS"),
        (Connection::open_trusting(&plain.url, tls.file("ca.pem")).await.unwrap_err(), "not https"),
        (
            Connection::open_trusting(&secure.url, tls.file("loopback.key")).await.unwrap_err(),
            "PEM",
        ),
    ] {
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_server_that_would_be_unsafe_or_has_unusable_files_does_not_start() {
    let tls = Certificates::new();
    for (line, cause) in [
        ("--listen 0.0.0.0:0", "--allow-plaintext"),
        ("--tls-cert loopback.pem", "--tls-key"),
        ("--tls-cert absent.pem --tls-key loopback.key", "cannot use absent.pem"),
        ("--tls-cert loopback.key --tls-key loopback.key", "no certificate"),
        ("--tls-cert loopback.pem --tls-key loopback.pem", "no key"),
        ("--tls-cert loopback.pem --tls-key elsewhere.key", "does not go with loopback.pem"),
        ("--allow-origin example.com/game", "is no origin"),
    ] {
        let mut server = command("world-server");
        // The backup is missing, so that nothing listens even if the refusal does not come.
        server.current_dir(tls.file("")).args(["--restore", "absent", "--data", "data"]);
        let refusal = stderr_of_failure(server.args(line.split(' ')));
        assert!(refusal.contains(cause), "{line}: {refusal}");
    }
    assert!(!std::path::Path::new(&tls.file("data")).exists());
}
