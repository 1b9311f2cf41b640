//! What makes a server safe to expose, and playable from any language.

mod accounts;
mod any_call;
mod arbitrary;
mod authority;
mod certificates;
mod limits;
mod secrets;
mod tls;
mod web;

use std::io::{Seek, Write};
use std::process::Command;
use std::time::{Duration, Instant};

use demesne_client_lib::{Client, Code, Connection, Error, Session, Steering};
use demesne_protocol::v1::{self, action, play_service_client::PlayServiceClient};

use crate::support::{PATIENCE, TestServer, with_token};

async fn log_in(server: &TestServer, name: &str, password: &str) -> Result<Session, Error> {
    Connection::open(&server.url).await?.login(name, password).await
}

/// The token of a new session, which has the character named after its account.
async fn token_of(server: &TestServer, name: &str, password: &str) -> String {
    let mut play = PlayServiceClient::connect(server.url.clone()).await.unwrap();
    let login =
        v1::LoginRequest { protocol_version: 1, name: name.into(), password: password.into() };
    let token = play.login(login).await.unwrap().into_inner().token;
    play.take_character(with_token(&token, Default::default())).await.unwrap();
    token
}

fn with_stdin(mut command: Command, text: &str) -> Command {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(text.as_bytes()).and_then(|()| file.rewind()).unwrap();
    command.stdin(file);
    command
}

/// Runs a game loop until `is_done`, or the client ends.
fn run_until(client: &mut Client, is_done: impl Fn(&Client) -> bool) -> Result<(), Error> {
    let deadline = Instant::now() + PATIENCE;
    while !is_done(client) {
        assert!(Instant::now() < deadline, "it never came to that");
        std::thread::sleep(Duration::from_millis(10));
        client.update(Steering::default)?;
    }
    Ok(())
}

fn talk(text: &str) -> action::Kind {
    action::Kind::Talk(v1::TalkAction { text: text.into() })
}

#[track_caller]
fn refused<T>(result: Result<T, Error>, code: Code, cause: &str) {
    let error = result.err().expect(cause);
    assert!(error.code() == Some(code) && error.to_string().contains(cause), "{error}");
}
