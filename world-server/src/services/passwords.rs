//! Hashes and checks passwords with Argon2id, away from the tick and the network.

use std::sync::Arc;

use argon2::password_hash::SaltString;
use argon2::{Argon2, PasswordHash, PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;
use tonic::Status;

use super::accounts::internal;
use crate::limits;

pub(super) struct Passwords {
    hashing: Arc<Semaphore>,
    waiting: Semaphore,
}

pub(super) fn check_length(password: &str) -> Result<(), Status> {
    let limit = limits::PASSWORD_BYTES;
    if password.len() > limit {
        return Err(Status::invalid_argument(format!(
            "the password is over the limit of {limit} bytes"
        )));
    }
    Ok(())
}

pub(super) fn check_new(password: &str) -> Result<(), Status> {
    if password.is_empty() {
        return Err(Status::invalid_argument("the new password is empty"));
    }
    check_length(password)
}

impl Passwords {
    pub(super) fn new() -> Self {
        let hashing = Arc::new(Semaphore::new(limits::HASHES_AT_ONCE));
        Self { hashing, waiting: Semaphore::new(limits::HASHES_WAITING) }
    }

    pub(super) async fn hash(&self, password: String) -> Result<String, Status> {
        self.off_thread(move || hash(&password)).await?
    }

    pub(super) async fn verify(&self, password: String, hash: String) -> Result<bool, Status> {
        self.off_thread(move || verify(&password, &hash)).await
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
