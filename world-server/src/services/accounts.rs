//! Registers accounts, logs them in, and keeps their sessions in step with what is stored.

use std::hash::Hash;
use std::sync::Arc;
use std::time::Instant;

use demesne_domains::check_player_name;
use demesne_persistence::{Account, Store};
use tokio::sync::RwLock;
use tonic::Status;

use super::moderation;
use super::passwords::{self, Passwords};
use super::sessions::{Session, Sessions};
use super::throttle::Throttle;
use crate::listener::{Address, Admission};
use crate::{limits, wire};

pub(super) struct Accounts {
    pub(super) store: Store,
    pub(super) sessions: Sessions,
    /// Whether other servers have sessions of them too.
    pub(super) is_shared: bool,
    passwords: Passwords,
    admission: Admission,
    /// No session opens while an account changes, or a login could slip past a ban or a reset.
    pub(super) changing: RwLock<()>,
    logins_by_address: Throttle<Address>,
    tries_by_address: Throttle<Address>,
    tries_by_account: Throttle<String>,
}

impl Accounts {
    pub(super) fn new(store: Store, admission: Admission, is_shared: bool) -> Self {
        Self {
            store,
            is_shared,
            sessions: Sessions::default(),
            passwords: Passwords::new(),
            admission,
            changing: RwLock::default(),
            logins_by_address: Throttle::new(limits::LOGINS_PER_ADDRESS),
            tries_by_address: Throttle::new(limits::TRIES_PER_ADDRESS),
            tries_by_account: Throttle::new(limits::TRIES_PER_ACCOUNT),
        }
    }

    /// The first login under a name registers it, if that is allowed and the name `is_free`.
    pub(super) async fn log_in(
        &self,
        name: &str,
        password: String,
        from: Option<Address>,
        is_free: impl Future<Output = Result<(), Status>>,
    ) -> Result<Arc<Session>, Status> {
        self.take_login_from(from)?;
        let key = key_of(name)?;
        passwords::check_length(&password)?;
        if password.is_empty() && !self.admission.guests {
            return Err(Status::permission_denied(
                "this server takes no guests; log in with a password",
            ));
        }
        let (checked, is_new) = match self.store.account(&key).await.map_err(unavailable)? {
            Some(account) => (account, false),
            None if self.admission.newcomers => {
                is_free.await?;
                self.register(name, password.clone(), from).await?
            }
            None => {
                return Err(Status::permission_denied(
                    "there is no such account, and only this server's admins can register one",
                ));
            }
        };
        if !is_new {
            self.check_password(&key, &checked, password, from).await?;
        }
        let _unchanging = self.changing.read().await;
        let current = async || {
            let account = self.get(&key).await?;
            if account.password_hash != checked.password_hash {
                return Err(Status::unauthenticated("the password has just been changed"));
            }
            moderation::refusal("banned", &account.standing.ban).map_or(Ok(account), Err)
        };
        let session = self.sessions.open(key.clone(), current().await?)?;
        if self.is_shared {
            // A change on another server either finds the session, or is found here.
            self.share(&session).await?;
            session.set_standing(current().await?.standing);
        }
        Ok(session)
    }

    pub(super) fn take_login_from(&self, from: Option<Address>) -> Result<(), Status> {
        take(&self.logins_by_address, from.as_ref(), "logins from this address")
    }

    /// Also returns whether it is new. If not, the account is the one that was there first.
    pub(super) async fn register(
        &self,
        name: &str,
        password: String,
        from: Option<Address>,
    ) -> Result<(Account, bool), Status> {
        let key = key_of(name)?;
        let mut new = Account::new(name.trim(), None);
        if !password.is_empty() {
            self.take_try_from(from)?;
            new.password_hash = Some(self.passwords.hash(password).await?);
        }
        let (account, is_new) = self.store.create_account(&key, new).await.map_err(unavailable)?;
        if is_new {
            tracing::info!(account = ?account.name, "registered");
        }
        Ok((account, is_new))
    }

    pub(super) async fn change_password(
        self: &Arc<Self>,
        session: Arc<Session>,
        old: String,
        new: String,
        from: Option<Address>,
    ) -> Result<(), Status> {
        passwords::check_length(&old)?;
        passwords::check_new(&new)?;
        let key = session.key.clone();
        let checked = self.get(&key).await?;
        self.check_password(&key, &checked, old, from).await?;
        self.take_try_at(&key, from)?;
        let hash = Some(self.passwords.hash(new).await?);
        let [stored, wanted] = [hash.clone(), hash.clone()];
        // An admin's reset since the check must stand.
        let change = move |account: &mut Account| {
            if account.password_hash == checked.password_hash {
                account.password_hash = hash;
            }
        };
        let end = move |account: &Account| (account.password_hash == stored).then(password_changed);
        if self.change(key, change, end, Some(session)).await?.password_hash != wanted {
            return Err(password_changed());
        }
        Ok(())
    }

    pub(super) async fn reset_password(
        self: &Arc<Self>,
        key: String,
        password: String,
    ) -> Result<Account, Status> {
        self.get(&key).await?;
        let hash = Some(self.passwords.hash(password).await?);
        let reset = self.change(
            key.clone(),
            |it| it.password_hash = hash,
            |_| Some(password_changed()),
            None,
        );
        reset.await.inspect(|_| self.tries_by_account.forgive(&key))
    }

    pub(super) async fn get(&self, key: &str) -> Result<Account, Status> {
        self.store.account(key).await.map_err(unavailable)?.ok_or_else(|| missing(key))
    }

    /// Stores a change, and ends the account's sessions but `spared` if `end` gives a reason.
    pub(super) async fn change(
        self: &Arc<Self>,
        key: String,
        change: impl FnOnce(&mut Account) + Send + 'static,
        end: impl FnOnce(&Account) -> Option<Status> + Send + 'static,
        spared: Option<Arc<Session>>,
    ) -> Result<Account, Status> {
        let this = self.clone();
        // A task of its own, so that a caller who hangs up cannot leave it half done.
        let task = tokio::spawn(async move {
            let _changing = this.changing.write().await;
            let changed = this.store.update_account(&key, change).await.map_err(unavailable)?;
            let account = changed.ok_or_else(|| missing(&key))?;
            let why = end(&account);
            for session in this.sessions.of_account(&key) {
                session.set_standing(account.standing.clone());
                let is_spared = spared.as_ref().is_some_and(|it| Arc::ptr_eq(it, &session));
                why.iter().filter(|_| !is_spared).for_each(|why| session.end(why.clone()));
            }
            this.revise(&key, why.as_ref(), spared.as_deref()).await.map(|()| account)
        });
        task.await.map_err(internal)?
    }

    async fn check_password(
        &self,
        key: &String,
        account: &Account,
        password: String,
        from: Option<Address>,
    ) -> Result<(), Status> {
        let refusal = match (account.password_hash.clone(), password.is_empty()) {
            (None, true) => return Ok(()),
            (None, false) => {
                "that name is a guest's; log in with no password, or choose another name"
            }
            (Some(_), true) => "that name has a password; give it, or choose another name",
            (Some(hash), false) => {
                // Taken before the check, so that guesses made all at once count too.
                self.take_try_at(key, from)?;
                let verdict = self.passwords.verify(password, hash).await;
                if !matches!(verdict, Ok(false)) {
                    self.tries_by_account.give_back(key);
                    from.iter().for_each(|from| self.tries_by_address.give_back(from));
                    return verdict.map(drop);
                }
                tracing::info!(account = ?account.name, ?from, "a wrong password");
                "the password is wrong"
            }
        };
        Err(Status::unauthenticated(refusal))
    }

    fn take_try_at(&self, key: &String, from: Option<Address>) -> Result<(), Status> {
        self.take_try_from(from)?;
        take(&self.tries_by_account, Some(key), "passwords tried for this account")
    }

    fn take_try_from(&self, from: Option<Address>) -> Result<(), Status> {
        take(&self.tries_by_address, from.as_ref(), "passwords tried from this address")
    }
}

/// What an account is stored under.
pub(super) fn key_of(name: &str) -> Result<String, Status> {
    check_player_name(name.trim()).map_err(wire::status)
}

fn take<K: Eq + Hash + Clone>(
    throttle: &Throttle<K>,
    key: Option<&K>,
    what: &str,
) -> Result<(), Status> {
    key.map_or(Ok(()), |key| throttle.take(key, Instant::now())).map_err(|wait| {
        let seconds = wait.as_secs() + 1;
        Status::resource_exhausted(format!("too many {what}; try again in {seconds} s"))
    })
}

fn password_changed() -> Status {
    Status::unauthenticated("the account's password has been changed; log in with the new one")
}

fn missing(key: &str) -> Status {
    Status::not_found(format!("there is no account {key:?}; `world-admin accounts` lists them"))
}

/// The cause may name files on the server, so it goes to the log and not to the player.
pub(super) fn unavailable(error: demesne_persistence::Error) -> Status {
    tracing::error!(%error, "cannot read or write an account");
    Status::unavailable("the server cannot reach its accounts; try again")
}

pub(super) fn internal(error: impl std::fmt::Display) -> Status {
    Status::internal(format!("the call could not be completed: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_address_that_has_used_up_its_attempts_is_refused_and_others_are_not() {
        let folder = tempfile::TempDir::new().unwrap();
        let admission = Admission { guests: true, newcomers: true };
        let mut accounts =
            Accounts::new(Store::open(folder.path()).await.unwrap(), admission, false);
        let hour = std::time::Duration::from_secs(3600);
        accounts.tries_by_address = Throttle::new((2, hour));
        accounts.logins_by_address = Throttle::new((6, hour));
        for (ip, name, password, expected) in [
            ("192.0.2.1", "Ada", "right", "in"),
            ("192.0.2.1", "Ada", "right", "in"),
            ("192.0.2.1", "Ada", "wrong", "the password is wrong"),
            ("192.0.2.1", "Ada", "right", "too many passwords tried from this address"),
            ("192.0.2.1", "Bo", "new", "too many passwords tried from this address"),
            ("192.0.2.1", "Guest", "", "in"),
            ("192.0.2.1", "Guest", "", "too many logins from this address"),
            ("192.0.2.2", "Ada", "right", "in"),
        ] {
            let from = Address::of(ip.parse().unwrap());
            let refusal =
                accounts.log_in(name, password.into(), from, async { Ok(()) }).await.err();
            let outcome = refusal.as_ref().map_or("in", Status::message);
            assert!(outcome.starts_with(expected), "{outcome}, not {expected}");
        }
    }
}
