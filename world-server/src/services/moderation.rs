//! What admins do to accounts: roles, resets, kicks, bans and mutes.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use demesne_persistence::{Account, Role, Sanction};
use demesne_protocol::v1;
use tonic::Status;

use super::accounts::{Accounts, key_of, unavailable};
use super::{names, passwords};
use crate::limits;
use crate::realm::Realm;

/// The end of the year 9999, past which a date cannot be written.
const LAST_SECOND: u64 = 253_402_300_799;

pub(super) struct Moderation(pub(super) Arc<Accounts>, pub(super) Arc<Realm>);

impl Moderation {
    pub(super) async fn list(&self, page: &str) -> Result<v1::ListAccountsResponse, Status> {
        if page.contains('\0') {
            return Err(Status::invalid_argument("the page is not one that the server named"));
        }
        let size = limits::ACCOUNTS_PER_PAGE;
        let found = self.0.store.accounts(page, size).await.map_err(unavailable)?;
        let next_page = found.get(size as usize - 1).map(|(key, _)| key.clone());
        let accounts = found.into_iter().map(|(key, it)| self.describe(&key, it)).collect();
        Ok(v1::ListAccountsResponse { accounts, next_page })
    }

    pub(super) async fn get(&self, name: &str) -> Result<v1::Account, Status> {
        let key = self.resolve(name).await?;
        Ok(self.describe(&key, self.0.get(&key).await?))
    }

    pub(super) async fn set_role(
        &self,
        request: v1::SetRoleRequest,
    ) -> Result<v1::Account, Status> {
        let role = match request.role() {
            v1::Role::Player => Role::Player,
            v1::Role::ReadOnly => Role::ReadOnly,
            v1::Role::Admin => Role::Admin,
            _ => {
                return Err(Status::invalid_argument("the role is of no known kind"));
            }
        };
        let key = key_of(&request.name)?;
        // An account never loses its password, so this cannot go stale.
        if role != Role::Player && self.0.get(&key).await?.password_hash.is_none() {
            return Err(Status::failed_precondition(
                "anyone can log in to a guest's account; first give it a password with \
                 `world-admin reset-password`",
            ));
        }
        self.change(key, "set a role", move |it| it.standing.role = role, None).await
    }

    pub(super) async fn reset_password(
        &self,
        request: v1::ResetPasswordRequest,
    ) -> Result<v1::Account, Status> {
        let v1::ResetPasswordRequest { name, password, create } = request;
        let key = key_of(&name)?;
        passwords::check_new(&password)?;
        if create {
            names::check_for_account(&self.1, &name).await?;
            return match self.0.register(&name, password, None).await? {
                (account, true) => Ok(self.describe(&key, account)),
                (_, false) => {
                    Err(Status::already_exists(format!("the account {key:?} exists already")))
                }
            };
        }
        let account = self.0.reset_password(key.clone(), password).await?;
        tracing::info!(account = ?account.name, "reset a password");
        Ok(self.describe(&key, account))
    }

    /// On this server it works while the store does not.
    pub(super) async fn kick(&self, request: v1::KickRequest) -> Result<v1::Account, Status> {
        let (key, reason) = (self.resolve(&request.name).await?, checked(request.reason)?);
        let why = Status::permission_denied(format!("the account was kicked{}", because(&reason)));
        self.0.sessions.of_account(&key).iter().for_each(|session| session.end(why.clone()));
        self.0.revise(&key, Some(&why), None).await?;
        let account = self.describe(&key, self.0.get(&key).await?);
        tracing::info!(account = ?account.name, ?reason, "kicked");
        Ok(account)
    }

    pub(super) async fn ban(&self, request: v1::SanctionRequest) -> Result<v1::Account, Status> {
        let ban = Some(sanction(request.reason, request.duration_s)?);
        let why = refusal("banned", &ban);
        self.change(self.resolve(&request.name).await?, "banned", |it| it.standing.ban = ban, why)
            .await
    }

    pub(super) async fn unban(&self, name: &str) -> Result<v1::Account, Status> {
        self.change(self.resolve(name).await?, "lifted a ban", |it| it.standing.ban = None, None)
            .await
    }

    pub(super) async fn mute(&self, request: v1::SanctionRequest) -> Result<v1::Account, Status> {
        let mute = Some(sanction(request.reason, request.duration_s)?);
        self.change(self.resolve(&request.name).await?, "muted", |it| it.standing.mute = mute, None)
            .await
    }

    pub(super) async fn unmute(&self, name: &str) -> Result<v1::Account, Status> {
        self.change(self.resolve(name).await?, "lifted a mute", |it| it.standing.mute = None, None)
            .await
    }

    /// A character's name will do, except to give a role or a password.
    async fn resolve(&self, name: &str) -> Result<String, Status> {
        names::resolve(&self.1, &self.0, name).await
    }

    async fn change(
        &self,
        key: String,
        done: &str,
        change: impl FnOnce(&mut Account) + Send + 'static,
        end: Option<Status>,
    ) -> Result<v1::Account, Status> {
        let account = self.0.change(key.clone(), change, move |_| end, None).await?;
        tracing::info!(account = ?account.name, standing = ?account.standing, "{done}");
        Ok(self.describe(&key, account))
    }

    fn describe(&self, key: &str, account: Account) -> v1::Account {
        let Account { name, password_hash, standing, .. } = account;
        let role = match standing.role {
            Role::Admin => v1::Role::Admin,
            Role::ReadOnly => v1::Role::ReadOnly,
            _ => v1::Role::Player,
        };
        let [ban, mute] = [standing.ban, standing.mute].map(|sanction| {
            sanction
                .filter(is_in_force)
                .map(|it| v1::Sanction { reason: it.reason, until: it.until })
        });
        let playing = self.0.sessions.of_account(key).iter().any(|session| session.is_playing());
        v1::Account { name, role: role.into(), guest: password_hash.is_none(), playing, ban, mute }
    }
}

/// What a player is told, if the sanction is in force. `state` is such as "banned".
pub(super) fn refusal(state: &str, sanction: &Option<Sanction>) -> Option<Status> {
    let Sanction { reason, until, .. } = sanction.as_ref().filter(|it| is_in_force(it))?;
    let until = until.map(|until| UNIX_EPOCH + Duration::from_secs(until.min(LAST_SECOND)));
    let until = until.map(|until| format!(" until {}", humantime::format_rfc3339_seconds(until)));
    let (until, reason) = (until.unwrap_or_default(), because(reason));
    Some(Status::permission_denied(format!("the account is {state}{until}{reason}")))
}

fn is_in_force(sanction: &Sanction) -> bool {
    sanction.until.is_none_or(|until| now_s() < until)
}

fn sanction(reason: String, duration_s: Option<u64>) -> Result<Sanction, Status> {
    if duration_s.is_some_and(|seconds| !(1..=limits::SANCTION_S).contains(&seconds)) {
        return Err(Status::invalid_argument(
            "a duration is from 1 s to 100 years; leave it out for no end",
        ));
    }
    // Rounded up, so that it is never shorter than was asked.
    Ok(Sanction::new(checked(reason)?, duration_s.map(|it| now_s() + 1 + it)))
}

fn checked(reason: String) -> Result<String, Status> {
    let limit = limits::REASON_BYTES;
    if reason.len() > limit || reason.contains(char::is_control) {
        return Err(Status::invalid_argument(format!(
            "a reason is one line of at most {limit} bytes"
        )));
    }
    Ok(reason)
}

fn because(reason: &str) -> String {
    if reason.is_empty() { String::new() } else { format!(": {reason:?}") }
}

fn now_s() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs())
}
