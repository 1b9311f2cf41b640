//! Makes a login hold on every server of a world with zones, and an account's changes reach them all.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use demesne_domains::EntityId;
use demesne_persistence::{SharedSession, Signal};
use http::{Request, Response, header};
use sha2::{Digest, Sha256};
use tonic::body::Body;
use tonic::{Code, Status};

use super::accounts::Accounts;
use super::before::Step;
use super::gate::Gate;
use super::sessions::Session;
use crate::limits;
use crate::listener::Peer;
use crate::realm::unreachable_store;

/// How often revisions are looked for, in case a signal was lost.
const POLL: Duration = Duration::from_secs(1);

/// Fetches the session of a token that this server does not know.
#[derive(Clone)]
pub(super) struct Adoption(pub(super) Arc<Accounts>, pub(super) Gate);

impl Step for Adoption {
    async fn take(self, request: Request<Body>) -> Result<Request<Body>, Response<Body>> {
        let Self(accounts, gate) = &self;
        let token = request
            .headers()
            .get(header::AUTHORIZATION)
            .and_then(|it| super::token_in(it.to_str().ok()?));
        let is_unknown =
            |token: &&str| !gate.is_own(token) && matches!(accounts.sessions.find(token), Ok(None));
        if let Some(token) =
            token.filter(|it| accounts.is_shared && is_unknown(it)).map(str::to_owned)
        {
            let from = request.extensions().get::<Peer>().and_then(|it| it.address);
            accounts.take_login_from(from).map_err(Status::into_http)?;
            accounts.adopt(token).await.map_err(Status::into_http)?;
        }
        Ok(request)
    }
}

impl Accounts {
    pub(super) async fn share(&self, session: &Session) -> Result<(), Status> {
        let mut shared = SharedSession::default();
        (shared.digest, shared.account, shared.opened_ms) =
            (digest(&session.token), session.key.clone(), now_ms());
        let expired_ms = shared.opened_ms - limits::SESSION_LIFE.as_millis() as i64;
        let opened =
            self.store.open_session(shared, expired_ms, limits::SESSIONS_PER_ACCOUNT as u32);
        opened.await.map_err(unreachable_store)
    }

    pub(super) async fn bind(&self, session: &Session, character: EntityId) -> Result<(), Status> {
        if self.is_shared {
            self.store
                .bind_session(digest(&session.token), character.0)
                .await
                .map_err(unreachable_store)?;
        }
        session.bind(character);
        Ok(())
    }

    /// It may have taken another character, on another server.
    pub(super) async fn character_of(&self, session: &Session) -> Result<EntityId, Status> {
        if self.is_shared {
            let shared =
                self.store.session(digest(&session.token)).await.map_err(unreachable_store)?;
            shared.into_iter().for_each(|it| session.bind(EntityId(it.character)));
        }
        session.character()
    }

    /// Has the other servers read the account again, and with `why` end its sessions but `spared`.
    pub(super) async fn revise(
        &self,
        key: &str,
        why: Option<&Status>,
        spared: Option<&Session>,
    ) -> Result<(), Status> {
        if !self.is_shared {
            return Ok(());
        }
        let why = why.map(|it| format!("{} {}", it.code() as i32, it.message()));
        let spared = spared.map(|it| digest(&it.token)).unwrap_or_default();
        self.store.revise_sessions(key, why, spared).await.map_err(unreachable_store)
    }

    /// Follows what other servers do to accounts, for ever.
    pub(super) async fn follow_revisions(self: Arc<Self>) {
        let mut last = 0;
        loop {
            let signal = self.store.signal(Signal::Sessions);
            last = self.catch_up(last).await.unwrap_or(last);
            _ = tokio::time::timeout(POLL, signal).await;
        }
    }

    async fn catch_up(&self, last: i64) -> Result<i64, Status> {
        let revised = self.store.sessions_revised_after(last).await.map_err(unreachable_store)?;
        for shared in &revised {
            // A session that is being adopted is here by then.
            let _changing = self.changing.write().await;
            let mut known = self.sessions.of_account(&shared.account).into_iter();
            if let Some(session) = known.find(|it| digest(&it.token) == shared.digest) {
                session.set_standing(self.get(&shared.account).await?.standing);
                ending(shared).into_iter().for_each(|why| session.end(why));
            }
        }
        Ok(revised.iter().map(|it| it.revision).fold(last, i64::max))
    }

    async fn adopt(&self, token: String) -> Result<(), Status> {
        let _unchanging = self.changing.read().await;
        let Some(shared) = self.store.session(digest(&token)).await.map_err(unreachable_store)?
        else {
            return Ok(());
        };
        let left = limits::SESSION_LIFE
            .saturating_sub(Duration::from_millis((now_ms() - shared.opened_ms).max(0) as u64));
        let session = self.sessions.add(
            token,
            shared.account.clone(),
            self.get(&shared.account).await?,
            Instant::now() + left,
        );
        session.bind(EntityId(shared.character));
        ending(&shared).into_iter().for_each(|why| session.end(why));
        Ok(())
    }
}

fn ending(session: &SharedSession) -> Option<Status> {
    let (code, message) = session.ended.as_ref()?.split_once(' ')?;
    Some(Status::new(code.parse().map_or(Code::Unauthenticated, Code::from_i32), message))
}

fn digest(token: &str) -> Vec<u8> {
    Sha256::digest(token).to_vec()
}

fn now_ms() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |it| it.as_millis() as i64)
}
