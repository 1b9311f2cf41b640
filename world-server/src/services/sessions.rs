//! Who each bearer token stands for. Sessions live in memory, so a restart ends them, unless
//! they are [shared](super::sharing).

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Instant;

use dashmap::DashMap;
use demesne_domains::EntityId;
use demesne_persistence::{Account, Standing};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use tokio::sync::watch;
use tonic::{Request, Status};

use super::accounts::internal;
use crate::data_folder::new_token;
use crate::limits;
use crate::listener::Peer;
use crate::realm::Hosted;

#[derive(Default)]
pub(super) struct Sessions {
    by_token: DashMap<String, Arc<Session>>,
    index: Mutex<Index>,
}

#[derive(Default)]
struct Index {
    /// The same sessions as in `by_token`, by number.
    by_age: BTreeMap<u64, Arc<Session>>,
    /// Oldest first. A stream outlives its token, and a kick must still find it.
    by_account: HashMap<String, Vec<Weak<Session>>>,
    opened: u64,
}

pub(super) struct Session {
    pub(super) token: String,
    /// The account's name as it was registered, and what it is stored under.
    pub(super) account: String,
    pub(super) key: String,
    number: u64,
    expires: Instant,
    /// Where its last stream was opened.
    zone: Mutex<Weak<Hosted>>,
    standing: Mutex<Standing>,
    /// Why it was ended. Each of its streams has a receiver.
    ended: watch::Sender<Option<Status>>,
    /// 0 until a character is taken.
    character: AtomicU64,
    /// When the account may next list a view. Its sessions share it.
    pub(super) next_view: Arc<tokio::sync::Mutex<Instant>>,
    calls: DefaultDirectRateLimiter,
    intents: DefaultDirectRateLimiter,
}

impl Sessions {
    pub(super) fn open(&self, key: String, account: Account) -> Result<Arc<Session>, Status> {
        Ok(self.add(
            new_token().map_err(internal)?,
            key,
            account,
            Instant::now() + limits::SESSION_LIFE,
        ))
    }

    /// Past a limit the oldest token expires; its stream goes on.
    pub(super) fn add(
        &self,
        token: String,
        key: String,
        account: Account,
        expires: Instant,
    ) -> Arc<Session> {
        let limiter = |rate, burst| RateLimiter::direct(Quota::per_second(rate).allow_burst(burst));
        let Index { by_age, by_account, opened } = &mut *lock(&self.index);
        // Two calls may have fetched it at once.
        if let Some(known) = self.by_token.get(&token) {
            return known.clone();
        }
        *opened += 1;
        let siblings = by_account.entry(key.clone()).or_default();
        let next_view = siblings.iter().find_map(Weak::upgrade).map(|it| it.next_view.clone());
        let session = Arc::new(Session {
            token: token.clone(),
            account: account.name,
            key,
            number: *opened,
            expires,
            zone: Mutex::default(),
            standing: Mutex::new(account.standing),
            ended: watch::Sender::new(None),
            character: AtomicU64::new(0),
            next_view: next_view.unwrap_or_else(|| Arc::new(Instant::now().into())),
            calls: limiter(limits::CALLS_PER_S, limits::CALLS_IN_A_BURST),
            intents: limiter(limits::INTENTS_PER_S, limits::INTENTS_IN_A_BURST),
        });
        self.by_token.insert(token, session.clone());
        by_age.insert(session.number, session.clone());

        siblings.retain(|sibling| sibling.strong_count() > 0);
        siblings.push(Arc::downgrade(&session));
        for old in
            siblings.iter().rev().skip(limits::SESSIONS_PER_ACCOUNT).filter_map(Weak::upgrade)
        {
            by_age.remove(&old.number);
            self.by_token.remove(&old.token);
        }
        while let Some((&number, oldest)) = by_age.first_key_value()
            && (by_age.len() > limits::SESSIONS || oldest.has_expired())
        {
            self.by_token.remove(&oldest.token);
            by_age.remove(&number);
        }
        if opened.is_multiple_of(limits::SESSIONS as u64) {
            by_account.retain(|_, sessions| sessions.iter().any(|it| it.strong_count() > 0));
        }
        session
    }

    /// The caller's session, charged for one call.
    pub(super) fn admit<T>(&self, request: &Request<T>) -> Result<Arc<Session>, Status> {
        let session = self.identify(request)?;
        session.charge()?;
        Ok(session)
    }

    pub(super) fn identify<T>(&self, request: &Request<T>) -> Result<Arc<Session>, Status> {
        let session = self.find(super::bearer(request.metadata())?)?.ok_or_else(|| {
            Status::unauthenticated("the token is wrong or has expired; log in again")
        })?;
        Peer::of(request)?.recognise();
        Ok(session)
    }

    /// The error is why the session was ended, so that a kicked client does not just log in again.
    pub(super) fn find(&self, token: &str) -> Result<Option<Arc<Session>>, Status> {
        let session = self.by_token.get(token).map(|session| session.clone());
        let session = session.filter(|session| !session.has_expired());
        let ended = session.as_ref().and_then(|session| session.ended.borrow().clone());
        ended.map_or(Ok(session), Err)
    }

    pub(super) fn of_account(&self, key: &str) -> Vec<Arc<Session>> {
        let index = lock(&self.index);
        index.by_account.get(key).into_iter().flatten().filter_map(Weak::upgrade).collect()
    }
}

impl Session {
    pub(super) fn charge(&self) -> Result<(), Status> {
        self.calls.check().map_err(|_| too_fast(limits::CALLS_PER_S, "actions and calls"))
    }

    /// For at least one.
    pub(super) fn charge_intents(&self, count: usize) -> Result<(), Status> {
        let count = NonZeroU32::new(count.try_into().unwrap_or(u32::MAX));
        match self.intents.check_n(count.unwrap_or(NonZeroU32::MIN)) {
            Ok(Ok(())) => Ok(()),
            _ => Err(too_fast(limits::INTENTS_PER_S, "intents")),
        }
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

    pub(super) fn zone(&self) -> MutexGuard<'_, Weak<Hosted>> {
        lock(&self.zone)
    }

    pub(super) fn standing(&self) -> MutexGuard<'_, Standing> {
        lock(&self.standing)
    }

    pub(super) fn set_standing(&self, standing: Standing) {
        *self.standing() = standing;
    }

    /// Its streams end with `why`, and its later calls get it.
    pub(super) fn end(&self, why: Status) {
        self.ended.send_replace(Some(why));
    }

    /// For its streams to wait on.
    pub(super) async fn ended(&self) -> Status {
        let mut ended = self.ended.subscribe();
        let why = ended.wait_for(Option::is_some).await.ok().and_then(|why| why.clone());
        why.expect("the session holds the sender")
    }

    pub(super) fn is_playing(&self) -> bool {
        self.ended.receiver_count() > 0 && self.ended.borrow().is_none()
    }

    fn has_expired(&self) -> bool {
        Instant::now() >= self.expires
    }
}

fn too_fast(rate: NonZeroU32, what: &str) -> Status {
    Status::resource_exhausted(format!("that is over the limit of {rate} {what} a second"))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_accounts_oldest_token_expires_but_a_kick_still_finds_its_stream() {
        let sessions = Sessions::default();
        let open = |name: &str| sessions.open(name.into(), Account::new(name, None)).unwrap();
        let is_valid = |session: &Session| sessions.find(&session.token).unwrap().is_some();
        let (other, streaming) = (open("bo"), open("ada"));
        (1..limits::SESSIONS_PER_ACCOUNT).for_each(|_| drop(open("ada")));
        assert!(is_valid(&streaming));
        (0..100).for_each(|_| drop(open("ada")));
        assert!(!is_valid(&streaming) && is_valid(&other));
        let found = sessions.of_account("ada");
        assert_eq!(found.len(), limits::SESSIONS_PER_ACCOUNT + 1);
        assert!(Arc::ptr_eq(&found[0], &streaming));
    }
}
