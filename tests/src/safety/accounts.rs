//! Roles, passwords, throttling, kicks, bans and mutes.

use demesne_client_lib::Code::{
    AlreadyExists, InvalidArgument, PermissionDenied, ResourceExhausted, Unauthenticated,
};
use demesne_client_lib::{Client, ClientOptions, Error, Player};
use serde_json::{Value, json};

use super::any_call::{Caller, methods};
use super::{log_in, refused, run_until, talk, token_of, with_stdin};
use crate::support::{
    RawPlayer, TestServer, command, eventually, promptly, stderr_of_failure, stdout_of,
};

async fn end_of(player: &mut Player) -> Result<(), Error> {
    loop {
        promptly(player.next_event()).await?;
    }
}

#[tokio::test]
async fn a_role_decides_which_admin_calls_a_session_may_make_from_its_next_call() {
    let server = TestServer::paused_blank();
    let mut caller = Caller::new(&server, token_of(&server, "Ada", "secret").await).await;
    let all: Vec<_> = methods().into_iter().filter(|it| it.is_for_admins()).collect();
    let mut denied_to = async |role: &str| {
        assert_eq!(server.json(&["role", "ada", role])["role"], role);
        let mut denied = Vec::new();
        for method in &all {
            let outcome = caller.call(method, vec![Vec::new()]).await;
            if outcome.is_err_and(|status| status.code() == PermissionDenied) {
                denied.push(method.name());
            }
        }
        denied
    };
    let changing = "Create Set Move Delete Equip Use Pause Resume Step Backup SetRole ResetPassword \
                    Kick Ban Unban Mute Unmute Announce Reload Apply Drain Travel";
    assert_eq!(denied_to("read-only").await.join(" "), changing);
    assert_eq!(denied_to("admin").await.join(" "), "");
    assert_eq!(denied_to("player").await.len(), all.len());
}

#[tokio::test]
async fn an_admin_logs_in_with_a_password_from_stdin_and_a_guest_cannot_be_one() {
    let mut server = TestServer::paused_blank();
    stdout_of(&mut with_stdin(server.cli(&["register", "Ada"]), "two words\r\n"));
    server.run("role Ada read-only");
    server.restart(&["--paused"]);
    let as_ada = |line: &str, stdin| {
        let mut admin = command("world-admin");
        admin.args(["--server", &server.url, "--login", "Ada"]).args(line.split(' '));
        with_stdin(admin, stdin)
    };
    assert!(stdout_of(&mut as_ada("accounts", "two words")).contains("read-only"));
    for (mut command, cause) in [
        (as_ada("role Ada admin", "two words"), "is read-only"),
        (as_ada("status", "two"), "password is wrong"),
        (as_ada("status", ""), "no password was given"),
        (with_stdin(server.cli(&["register", "ADA"]), "other"), "exists already"),
        (with_stdin(server.cli(&["reset-password", "Adda"]), "other"), "no account"),
        (server.cli(&["ban", "Ada", "--for", "200y"]), "100 years"),
        (server.cli(&["kick", "Ada", "--reason", "a\x1b[2J"]), "one line"),
    ] {
        let refusal = stderr_of_failure(&mut command);
        assert!(refusal.contains(cause), "{refusal}");
    }
    log_in(&server, "Bo", "").await.unwrap();
    assert!(server.refusal(&["role", "Bo", "admin"]).contains("give it a password"));
    let bo = json!({"name": "Bo", "role": "player", "guest": true, "playing": false, "ban": null, "mute": null});
    assert_eq!(server.run("accounts")[1], bo);
}

#[tokio::test]
async fn a_change_of_password_ends_the_other_sessions_and_a_reset_ends_all() {
    let server = TestServer::blank();
    let mut other = log_in(&server, "Ada", "first").await.unwrap();
    let mut others_player = other.play().await.unwrap();
    let mut own = log_in(&server, "Ada", "first").await.unwrap();
    own.take_character("Second self").await.unwrap();
    let mut own_player = own.play().await.unwrap();

    refused(own.change_password("guess", "second").await, Unauthenticated, "is wrong");
    own.change_password("first", "second").await.unwrap();
    refused(end_of(&mut others_player).await, Unauthenticated, "has been changed");
    refused(other.play().await, Unauthenticated, "has been changed");
    refused(log_in(&server, "Ada", "first").await, Unauthenticated, "is wrong");
    log_in(&server, "Ada", "second").await.unwrap();
    own_player.say("still here").await.unwrap();

    stdout_of(&mut with_stdin(server.cli(&["reset-password", "Ada"]), "third\n"));
    refused(end_of(&mut own_player).await, Unauthenticated, "has been changed");
    refused(log_in(&server, "Ada", "second").await, Unauthenticated, "is wrong");
    log_in(&server, "Ada", "third").await.unwrap();
}

#[tokio::test]
async fn guessing_at_one_account_is_throttled_until_an_admin_resets_it() {
    let server = TestServer::paused_blank();
    for _ in 0..12 {
        log_in(&server, "Ada", "right").await.unwrap();
    }
    let mut guesses = 0;
    while log_in(&server, "ADA", "guess").await.unwrap_err().code() == Some(Unauthenticated) {
        guesses += 1;
        assert!(guesses < 20, "it is never throttled");
    }
    assert!(guesses >= 10);
    refused(log_in(&server, "Ada", "right").await, ResourceExhausted, "try again in");
    log_in(&server, "Bo", "his own").await.unwrap();
    server.admin().await.reset_password("Ada", "new").await.unwrap();
    log_in(&server, "Ada", "new").await.unwrap();
}

#[tokio::test]
async fn a_kicked_client_is_told_why_and_does_not_come_back_by_itself() {
    let server = TestServer::blank();
    let mut client = Client::connect(ClientOptions::new(&server.url, "Ada"));
    run_until(&mut client, |it| it.is_live()).unwrap();
    assert_eq!(server.run("account ada")["playing"], true);
    assert_eq!(server.run("kick ada --reason idling")["playing"], false);
    refused(run_until(&mut client, |_| false), PermissionDenied, r#"kicked: "idling""#);
    assert_eq!(server.run("status")["clients"], 0);
    server.join("Ada").await.say("back").await.unwrap();
}

#[tokio::test]
async fn a_ban_ends_the_stream_and_outlasts_a_restart_until_it_is_lifted_or_over() {
    let mut server = TestServer::blank();
    let mut session = log_in(&server, "Ada", "secret").await.unwrap();
    let mut player = session.play().await.unwrap();
    let ban = server.run("ban Ada --reason cheating --for 7d")["ban"].clone();
    let told = format!(r#"banned until {}: "cheating""#, ban["until"].as_str().unwrap());
    refused(end_of(&mut player).await, PermissionDenied, &told);
    refused(session.play().await, PermissionDenied, &told);

    server.restart(&[]);
    refused(log_in(&server, "ada", "secret").await, PermissionDenied, &told);
    refused(log_in(&server, "ada", "guess").await, Unauthenticated, "is wrong");
    server.run("unban Ada");
    log_in(&server, "Ada", "secret").await.unwrap();

    server.run("ban Ada --for 1s");
    eventually(async || log_in(&server, "Ada", "secret").await.is_ok()).await;
    assert_eq!(server.run("account Ada")["ban"], Value::Null);
}

#[tokio::test]
async fn a_muted_player_plays_on_unheard_even_after_logging_in_again() {
    let server = TestServer::paused_blank();
    let mut listener = RawPlayer::join(&server.url, "Bo").await;
    let mut ada = RawPlayer::join(&server.url, "Ada").await;
    assert_eq!(
        server.run("mute Ada --reason spam")["mute"],
        json!({"reason": "spam", "until": null})
    );
    let refusal = ada.act(1, talk("SPAM")).await.unwrap();
    assert_eq!(refusal.message, r#"the account is muted: "spam""#);
    let mut ada = RawPlayer::join(&server.url, "Ada").await;
    assert_eq!(ada.act(2, talk("SPAM")).await, Some(refusal));

    server.run("unmute Ada");
    assert_eq!(ada.act(3, talk("SORRY")).await, None);
    listener.act(1, talk("done")).await;
    let heard = String::from_utf8_lossy(&listener.received);
    assert!(heard.contains("SORRY") && !heard.contains("SPAM"));

    server.run("mute Ada");
    assert_eq!(ada.act(3, talk("SORRY")).await.unwrap().code, AlreadyExists as i32);
}

#[tokio::test]
async fn guests_can_be_turned_off_and_a_guest_can_take_a_password() {
    let mut server = TestServer::paused_blank();
    log_in(&server, "Ada", "").await.unwrap().change_password("", "mine").await.unwrap();
    refused(log_in(&server, "Ada", "").await, Unauthenticated, "has a password");
    server.restart(&["--guests", "off"]);
    refused(log_in(&server, "Bo", "").await, PermissionDenied, "no guests");
    log_in(&server, "Ada", "mine").await.unwrap();
}

#[tokio::test]
async fn the_name_that_players_see_leads_to_one_account() {
    let server = TestServer::paused_blank();
    log_in(&server, "Eve", "").await.unwrap();
    let mut mal = log_in(&server, "Mal", "").await.unwrap();
    refused(mal.take_character("EVE").await, AlreadyExists, "another account");
    refused(mal.take_character("Ev\u{435}").await, InvalidArgument, "could pass for");
    refused(log_in(&server, "Eve\u{3164}", "").await, InvalidArgument, "could pass for");
    mal.take_character("Imp").await.unwrap();
    refused(log_in(&server, "imp", "").await, AlreadyExists, "another account's character");
    assert_eq!(server.run("ban Imp")["name"], "Mal");
    assert!(server.refusal(&["role", "Imp", "player"]).contains("no account"));
}

#[tokio::test]
async fn with_registration_off_only_admins_make_accounts() {
    let server = TestServer::start(&["--world", "blank", "--registration", "off"]);
    for password in ["", "secret"] {
        refused(log_in(&server, "Ada", password).await, PermissionDenied, "no such account");
    }
    server.admin().await.create_account("Ada", "secret").await.unwrap();
    log_in(&server, "Ada", "secret").await.unwrap();
}
