//! Carrying out the commands for accounts, and spelling what they answer.

use demesne_client_lib::{
    Admin,
    admin::{Account, Role, Sanction},
};
use serde_json::{Value as Json, json};

use crate::{
    cli::{AccountCommand as Command, RoleName},
    commands::Answer,
    password,
};

pub(crate) const HEADINGS: [&str; 6] = ["NAME", "ROLE", "LOGIN", "PLAYING", "BANNED", "MUTED"];

pub(crate) async fn run(admin: &Admin, command: Command) -> anyhow::Result<Answer> {
    let account = match command {
        Command::Accounts => return Ok(Answer::Accounts(admin.accounts().await?)),
        Command::Account(it) => admin.account(&it.name).await,
        Command::Register(it) => admin.create_account(&it.name, &ask_new().await?).await,
        Command::ResetPassword(it) => {
            // A misspelt name is better told before the password is typed.
            admin.account(&it.name).await?;
            admin.reset_password(&it.name, &ask_new().await?).await
        }
        Command::Role { name, role } => {
            let role = match role {
                RoleName::Player => Role::Player,
                RoleName::ReadOnly => Role::ReadOnly,
                RoleName::Admin => Role::Admin,
            };
            admin.set_role(&name, role).await
        }
        Command::Kick { name, reason } => admin.kick(&name, &reason.unwrap_or_default()).await,
        Command::Ban(it) => admin.ban(&it.name, &it.reason.unwrap_or_default(), it.time).await,
        Command::Unban(it) => admin.unban(&it.name).await,
        Command::Mute(it) => admin.mute(&it.name, &it.reason.unwrap_or_default(), it.time).await,
        Command::Unmute(it) => admin.unmute(&it.name).await,
    };
    Ok(Answer::Account(account?))
}

/// On another thread, so that the connection answers the server's pings meanwhile.
async fn ask_new() -> anyhow::Result<String> {
    tokio::task::spawn_blocking(password::ask_new).await?
}

pub(crate) fn json(account: &Account) -> Json {
    let sanction = |it: &Sanction| json!({ "reason": it.reason, "until": until(it) });
    json!({
        "name": account.name,
        "role": role(account),
        "guest": account.is_guest,
        "playing": account.is_playing,
        "ban": account.ban.as_ref().map(sanction),
        "mute": account.mute.as_ref().map(sanction),
    })
}

pub(crate) fn row(account: &Account) -> [String; 6] {
    let [ban, mute] = [&account.ban, &account.mute].map(|sanction| match sanction {
        None => "-".to_owned(),
        Some(it) => {
            let end = until(it).unwrap_or_else(|| "lifted".to_owned());
            if it.reason.is_empty() {
                format!("until {end}")
            } else {
                format!("until {end}: {}", it.reason)
            }
        }
    });
    let login = if account.is_guest { "guest" } else { "password" };
    let playing = if account.is_playing { "yes" } else { "no" };
    [account.name.clone(), role(account).into(), login.into(), playing.into(), ban, mute]
}

fn role(account: &Account) -> &'static str {
    match account.role {
        Role::Admin => "admin",
        Role::ReadOnly => "read-only",
        _ => "player",
    }
}

fn until(sanction: &Sanction) -> Option<String> {
    sanction.until.map(|time| humantime::format_rfc3339_seconds(time).to_string())
}
