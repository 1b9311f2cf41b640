//! Who each bearer token stands for. Sessions live in memory, so a restart ends them.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use dashmap::DashMap;
use demesne_domains::EntityId;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use tonic::Status;
use tonic::metadata::MetadataMap;

use super::accounts::internal;
use crate::data_folder::new_token;
use crate::limits;

#[derive(Default)]
pub(super) struct Sessions {
    by_token: DashMap<String, Arc<Session>>,
    /// Oldest first.
    tokens: Mutex<VecDeque<(Instant, String)>>,
}

pub(super) struct Session {
    pub(super) account: String,
    opened: Instant,
    /// 0 until a character is taken.
    character: AtomicU64,
    calls: DefaultDirectRateLimiter,
}

impl Sessions {
    /// Returns the new session's token. Past the limit the oldest session ends; its stream goes on.
    pub(super) fn open(&self, account: String) -> Result<String, Status> {
        let (token, opened) = (new_token().map_err(internal)?, Instant::now());
        let calls = RateLimiter::direct(
            Quota::per_second(limits::CALLS_PER_S).allow_burst(limits::CALLS_IN_A_BURST),
        );
        let session = Session { account, opened, character: AtomicU64::new(0), calls };
        self.by_token.insert(token.clone(), Arc::new(session));

        let mut tokens = self.tokens.lock().unwrap_or_else(PoisonError::into_inner);
        tokens.push_back((opened, token.clone()));
        while let Some((opened, oldest)) = tokens.front()
            && (tokens.len() > limits::SESSIONS || opened.elapsed() > limits::SESSION_LIFE)
        {
            self.by_token.remove(oldest);
            tokens.pop_front();
        }
        Ok(token)
    }

    /// The caller's session, charged for one call.
    pub(super) fn admit(&self, metadata: &MetadataMap) -> Result<Arc<Session>, Status> {
        let session = self.by_token.get(super::bearer(metadata)?).map(|session| session.clone());
        let session = session.filter(|session| session.opened.elapsed() <= limits::SESSION_LIFE);
        let session = session.ok_or_else(|| {
            Status::unauthenticated("the token is wrong or has expired; log in again")
        })?;
        session.charge()?;
        Ok(session)
    }
}

impl Session {
    pub(super) fn charge(&self) -> Result<(), Status> {
        self.calls.check().map_err(|_| {
            let rate = limits::CALLS_PER_S;
            Status::resource_exhausted(format!(
                "that is over the limit of {rate} actions and calls a second"
            ))
        })
    }

    pub(super) fn bind(&self, character: EntityId) {
        self.character.store(character.0, Ordering::Relaxed);
    }

    pub(super) fn character(&self) -> Result<EntityId, Status> {
        match self.character.load(Ordering::Relaxed) {
            0 => Err(Status::failed_precondition(
                "the session has no character; call TakeCharacter first",
            )),
            id => Ok(EntityId(id)),
        }
    }
}
