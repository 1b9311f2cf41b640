//! Accounts: roles, passwords, kicks, bans and mutes.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use demesne_protocol::v1;

use super::Admin;
use crate::Error;

/// The end of the year 9999, which every platform's clock and every date format can hold.
const LAST_SECOND: u64 = 253_402_300_799;

/// Somebody's login.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Account {
    /// As its owner first spelled it.
    pub name: String,
    /// Its rights over the world.
    pub role: Role,
    /// It has no password.
    pub is_guest: bool,
    /// It has a play stream open.
    pub is_playing: bool,
    /// Why it may not log in now.
    pub ban: Option<Sanction>,
    /// Why it may not talk now.
    pub mute: Option<Sanction>,
}

/// What an account may do with the admin service. Every role may play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Nothing.
    Player,
    /// Inspect everything, but neither change anything nor take a backup.
    ReadOnly,
    /// Everything.
    Admin,
}

/// A ban or a mute.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sanction {
    /// What the player is told.
    pub reason: String,
    /// `None` is until it is lifted.
    pub until: Option<SystemTime>,
}

impl Admin {
    /// Every account, in order of name.
    pub async fn accounts(&self) -> Result<Vec<Account>, Error> {
        let (mut request, mut all) = (v1::ListAccountsRequest::default(), Vec::new());
        loop {
            let page = self.client().list_accounts(request.clone()).await?.into_inner();
            all.extend(page.accounts.into_iter().map(Account::from));
            match page.next_page {
                Some(next) if next == request.page => {
                    return Err(Error::BadAnswer("names its own page as the next"));
                }
                Some(next) => request.page = next,
                None => return Ok(all),
            }
        }
    }

    /// Describes an account.
    pub async fn account(&self, name: &str) -> Result<Account, Error> {
        Ok(self.client().get_account(named(name)).await?.into_inner().into())
    }

    /// Registers a new account.
    pub async fn create_account(&self, name: &str, password: &str) -> Result<Account, Error> {
        self.set_password(name, password, true).await
    }

    /// Gives an account a new password, and ends its sessions and streams.
    pub async fn reset_password(&self, name: &str, password: &str) -> Result<Account, Error> {
        self.set_password(name, password, false).await
    }

    /// Gives an account a role, which holds at once. A guest can only be a player.
    pub async fn set_role(&self, name: &str, role: Role) -> Result<Account, Error> {
        let role = match role {
            Role::Player => v1::Role::Player,
            Role::ReadOnly => v1::Role::ReadOnly,
            Role::Admin => v1::Role::Admin,
        };
        let request = v1::SetRoleRequest { name: name.into(), role: role.into() };
        Ok(self.client().set_role(request).await?.into_inner().into())
    }

    /// Ends an account's sessions and streams. It may log in again.
    pub async fn kick(&self, name: &str, reason: &str) -> Result<Account, Error> {
        let request = v1::KickRequest { name: name.into(), reason: reason.into() };
        Ok(self.client().kick(request).await?.into_inner().into())
    }

    /// Kicks an account and refuses its logins, for a time or until [`unban`](Self::unban).
    pub async fn ban(
        &self,
        name: &str,
        reason: &str,
        time: Option<Duration>,
    ) -> Result<Account, Error> {
        Ok(self.client().ban(sanction(name, reason, time)).await?.into_inner().into())
    }

    /// Lifts an account's ban, if it has one.
    pub async fn unban(&self, name: &str) -> Result<Account, Error> {
        Ok(self.client().unban(named(name)).await?.into_inner().into())
    }

    /// Refuses an account's talk, for a time or until [`unmute`](Self::unmute).
    pub async fn mute(
        &self,
        name: &str,
        reason: &str,
        time: Option<Duration>,
    ) -> Result<Account, Error> {
        Ok(self.client().mute(sanction(name, reason, time)).await?.into_inner().into())
    }

    /// Lifts an account's mute, if it has one.
    pub async fn unmute(&self, name: &str) -> Result<Account, Error> {
        Ok(self.client().unmute(named(name)).await?.into_inner().into())
    }

    async fn set_password(
        &self,
        name: &str,
        password: &str,
        create: bool,
    ) -> Result<Account, Error> {
        let request =
            v1::ResetPasswordRequest { name: name.into(), password: password.into(), create };
        Ok(self.client().reset_password(request).await?.into_inner().into())
    }
}

fn named(name: &str) -> v1::AccountRequest {
    v1::AccountRequest { name: name.into() }
}

fn sanction(name: &str, reason: &str, time: Option<Duration>) -> v1::SanctionRequest {
    let duration_s = time.map(|time| time.as_secs());
    v1::SanctionRequest { name: name.into(), reason: reason.into(), duration_s }
}

impl From<v1::Account> for Account {
    fn from(account: v1::Account) -> Self {
        let role = match account.role() {
            v1::Role::ReadOnly => Role::ReadOnly,
            v1::Role::Admin => Role::Admin,
            _ => Role::Player,
        };
        let time = |seconds: u64| UNIX_EPOCH + Duration::from_secs(seconds.min(LAST_SECOND));
        let [ban, mute] = [account.ban, account.mute].map(|sanction| {
            sanction.map(|it| Sanction { reason: it.reason, until: it.until.map(time) })
        });
        let v1::Account { name, guest: is_guest, playing: is_playing, .. } = account;
        Self { name, role, is_guest, is_playing, ban, mute }
    }
}
