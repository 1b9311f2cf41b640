//! Registers accounts and checks their passwords.

use std::sync::Arc;

use argon2::password_hash::SaltString;
use argon2::{Argon2, PasswordHash, PasswordHasher, PasswordVerifier};
use demesne_domains::check_player_name;
use demesne_persistence::{Account, Store};
use tokio::sync::Semaphore;
use tonic::Status;

use crate::{limits, wire};

pub(super) struct Accounts {
    store: Store,
    allow_guests: bool,
    hashing: Arc<Semaphore>,
    waiting: Semaphore,
}

impl Accounts {
    pub(super) fn new(store: Store, allow_guests: bool) -> Self {
        let hashing = Arc::new(Semaphore::new(limits::HASHES_AT_ONCE));
        Self { store, allow_guests, hashing, waiting: Semaphore::new(limits::HASHES_WAITING) }
    }

    /// Returns the account's name as it was registered. The first login under a name registers it.
    pub(super) async fn log_in(&self, name: &str, password: String) -> Result<String, Status> {
        let name = name.trim();
        let key = check_player_name(name).map_err(wire::status)?;
        if password.len() > limits::PASSWORD_BYTES {
            let limit = limits::PASSWORD_BYTES;
            return Err(Status::invalid_argument(format!(
                "the password is over the limit of {limit} bytes"
            )));
        }
        if password.is_empty() && !self.allow_guests {
            return Err(Status::permission_denied(
                "this server takes no guests; log in with a password",
            ));
        }
        let account = match self.store.account(&key).await.map_err(unavailable)? {
            Some(account) => account,
            None => {
                let secret = password.clone();
                let hash = if secret.is_empty() {
                    None
                } else {
                    Some(self.off_thread(move || hash(&secret)).await??)
                };
                let new = Account::new(name, hash);
                let (account, created) =
                    self.store.create_account(&key, new).await.map_err(unavailable)?;
                if created {
                    tracing::info!(account = ?account.name, "registered");
                    return Ok(account.name);
                }
                account
            }
        };
        let refusal = match (account.password_hash, password.is_empty()) {
            (None, true) => return Ok(account.name),
            (None, false) => {
                "that name is a guest's; log in with no password, or choose another name"
            }
            (Some(_), true) => "that name has a password; give it, or choose another name",
            (Some(hash), false) => {
                if self.off_thread(move || verify(&password, &hash)).await? {
                    return Ok(account.name);
                }
                "the password is wrong"
            }
        };
        Err(Status::unauthenticated(refusal))
    }

    /// A hash takes tens of milliseconds on purpose, so only a few run at once.
    async fn off_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Status> {
        let busy = |_| Status::resource_exhausted("too many logins are waiting; try again");
        let _place = self.waiting.try_acquire().map_err(busy)?;
        let turn = self.hashing.clone().acquire_owned().await.map_err(internal)?;
        // The turn goes with the work, which carries on even if the caller hangs up.
        let work = move || (work(), turn).0;
        tokio::task::spawn_blocking(work).await.map_err(internal)
    }
}

fn hash(password: &str) -> Result<String, Status> {
    let mut salt = [0; 16];
    getrandom::fill(&mut salt).map_err(internal)?;
    let salt = SaltString::encode_b64(&salt).map_err(internal)?;
    Ok(Argon2::default().hash_password(password.as_bytes(), &salt).map_err(internal)?.to_string())
}

fn verify(password: &str, hash: &str) -> bool {
    PasswordHash::new(hash)
        .is_ok_and(|hash| Argon2::default().verify_password(password.as_bytes(), &hash).is_ok())
}

/// The cause may name files on the server, so it goes to the log and not to the player.
fn unavailable(error: demesne_persistence::Error) -> Status {
    tracing::error!(%error, "cannot read or write an account");
    Status::unavailable("the server cannot reach its accounts; try again")
}

pub(super) fn internal(error: impl std::fmt::Display) -> Status {
    Status::internal(format!("the login could not be completed: {error}"))
}
