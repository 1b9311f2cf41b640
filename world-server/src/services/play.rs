//! The play service.

use std::sync::Arc;
use std::time::{Duration, Instant};

use dashmap::DashMap;
use demesne_domains::{Clearance, EntityId, Input, Op};
use demesne_protocol::v1::{self, play_service_server::PlayService};
use tokio::sync::mpsc;
use tokio_stream::{StreamExt, wrappers::ReceiverStream};
use tonic::metadata::MetadataMap;
use tonic::{Request, Response, Status, Streaming};

use super::accounts::Accounts;
use super::intents::{IntentReader, Messages};
use super::names;
use super::sessions::Session;
use crate::listener::Peer;
use crate::realm::{Hosted, Realm};
use crate::zone::{Frames, Link};
use crate::{limits, wire};

pub(super) struct Play {
    realm: Arc<Realm>,
    accounts: Arc<Accounts>,
    /// By token, for as long as its `ReceiveFrames` is open: even if the token expires meanwhile.
    mailboxes: Arc<DashMap<String, Mailbox>>,
}

/// Where `SendIntents` puts them.
#[derive(Clone)]
struct Mailbox {
    session: Arc<Session>,
    intents: mpsc::Sender<v1::Intent>,
}

impl Play {
    pub(super) fn new(realm: Arc<Realm>, accounts: Arc<Accounts>) -> Self {
        Self { realm, accounts, mailboxes: Arc::default() }
    }

    fn admit<T>(&self, request: &Request<T>) -> Result<Arc<Session>, Status> {
        self.accounts.sessions.admit(request)
    }

    /// Also returns the work of reading its intents.
    async fn open_stream<M: Messages + Send + 'static>(
        &self,
        session: Arc<Session>,
        metadata: &MetadataMap,
        messages: M,
    ) -> Result<(Frames, impl Future<Output = ()> + use<M>), Status> {
        let key = demesne_protocol::CLAIM_KEY;
        let claim = metadata.get(key).map(|claim| {
            let number = claim.to_str().ok().and_then(|text| text.trim().parse().ok());
            number.ok_or_else(|| Status::invalid_argument(format!("{key} is no decimal number")))
        });
        let (character, (link, frames)) =
            (self.accounts.character_of(&session).await?, Link::new());
        let hosted = self.realm.locate(character).await?;
        *session.zone() = Arc::downgrade(&hosted);
        let reader = IntentReader::new(hosted.zone.clone(), character, session, link);
        Ok((frames, reader.run(messages, claim.transpose()?)))
    }

    /// The caller's character, and the zone that it is in.
    async fn whereabouts(&self, session: &Session) -> Result<(EntityId, Arc<Hosted>), Status> {
        let (character, last) = (session.character()?, session.zone().upgrade());
        match last.filter(|_| session.is_playing()) {
            Some(hosted) => Ok((character, hosted)),
            None => Ok((character, self.realm.locate(character).await?)),
        }
    }

    /// So that a client knows where else to turn.
    fn with_servers<T>(&self, message: T) -> Response<T> {
        let mut response = Response::new(message);
        if let (true, Ok(list)) = (self.realm.has_zones(), self.realm.addresses().join(",").parse())
        {
            response.metadata_mut().insert(demesne_protocol::SERVERS_KEY, list);
        }
        response
    }
}

#[tonic::async_trait]
impl PlayService for Play {
    async fn login(
        &self,
        request: Request<v1::LoginRequest>,
    ) -> Result<Response<v1::LoginResponse>, Status> {
        let peer = Peer::of(&request)?.clone();
        let may_register = !request.metadata().contains_key(demesne_protocol::NO_REGISTRATION_KEY);
        let v1::LoginRequest { protocol_version, name, password } = request.into_inner();
        if protocol_version != demesne_protocol::VERSION {
            return Err(Status::failed_precondition(format!(
                "the client speaks protocol version {protocol_version}, and this server speaks {}; \
                 use a client and a server of the same release",
                demesne_protocol::VERSION
            )));
        }
        let is_free = async {
            match may_register {
                true => names::check_for_account(&self.realm, &name).await,
                false => Err(Status::unauthenticated("there is no such account")),
            }
        };
        let session = self.accounts.log_in(&name, password, peer.address, is_free).await?;
        peer.recognise();
        let characters = self.realm.characters(&session.key).await?;
        Ok(self.with_servers(v1::LoginResponse { token: session.token.clone(), characters }))
    }

    async fn change_password(
        &self,
        request: Request<v1::ChangePasswordRequest>,
    ) -> Result<Response<v1::ChangePasswordResponse>, Status> {
        let (session, from) = (self.admit(&request)?, Peer::of(&request)?.address);
        let v1::ChangePasswordRequest { old_password, new_password } = request.into_inner();
        self.accounts.change_password(session.clone(), old_password, new_password, from).await?;
        tracing::info!(account = ?session.account, "changed its password");
        Ok(Response::new(v1::ChangePasswordResponse {}))
    }

    async fn take_character(
        &self,
        request: Request<v1::TakeCharacterRequest>,
    ) -> Result<Response<v1::TakeCharacterResponse>, Status> {
        let session = self.admit(&request)?;
        let name = Some(request.get_ref().name.trim()).filter(|name| !name.is_empty());
        let name = name.unwrap_or(&session.account).to_owned();
        names::check_for_character(&self.realm, &self.accounts, &session.key, &name).await?;
        let (character, created) = self.realm.take_character(&session.account, &name).await?;
        self.accounts.bind(&session, EntityId(character.id)).await?;
        Ok(Response::new(v1::TakeCharacterResponse { character: Some(character), created }))
    }

    type PlayStream = Frames;

    async fn play(
        &self,
        request: Request<Streaming<v1::Intent>>,
    ) -> Result<Response<Frames>, Status> {
        let session = self.admit(&request)?;
        let (metadata, _, messages) = request.into_parts();
        let (frames, reading) = self.open_stream(session, &metadata, messages).await?;
        tokio::spawn(reading);
        Ok(self.with_servers(frames))
    }

    type ReceiveFramesStream = Frames;

    async fn receive_frames(
        &self,
        request: Request<v1::ReceiveFramesRequest>,
    ) -> Result<Response<Frames>, Status> {
        let session = self.admit(&request)?;
        let first = request.get_ref().preferences.map(v1::intent::Kind::Preferences);
        let first = tokio_stream::iter(first.map(|kind| v1::Intent { kind: Some(kind) }));
        let (intents, posted) = mpsc::channel(limits::INTENTS_PER_CALL);
        let messages = first.chain(ReceiverStream::new(posted)).map(Ok);
        let (frames, reading) =
            self.open_stream(session.clone(), request.metadata(), messages).await?;
        let (token, mailboxes) = (session.token.clone(), self.mailboxes.clone());
        mailboxes.insert(token.clone(), Mailbox { session, intents });
        tokio::spawn(async move {
            reading.await;
            mailboxes.remove_if(&token, |_, mailbox| mailbox.intents.is_closed());
        });
        Ok(self.with_servers(frames))
    }

    async fn send_intents(
        &self,
        request: Request<v1::SendIntentsRequest>,
    ) -> Result<Response<v1::SendIntentsResponse>, Status> {
        let no_stream = || {
            Status::failed_precondition("the session has no open stream; call ReceiveFrames first")
        };
        let open = self.mailboxes.get(super::bearer(request.metadata())?).map(|it| it.clone());
        let Some(Mailbox { session, intents: mailbox }) = open else {
            return self.accounts.sessions.identify(&request).and_then(|_| Err(no_stream()));
        };
        Peer::of(&request)?.recognise();
        // There may be one a tick, which is more than the rate for calls allows.
        session.charge_intents(1)?;
        let v1::SendIntentsRequest { intents, close } = request.into_inner();
        let limit = limits::INTENTS_PER_CALL;
        if intents.len() > limit {
            return Err(Status::resource_exhausted(format!(
                "that is over the limit of {limit} intents in one call"
            )));
        }
        if close {
            self.mailboxes.remove(&session.token);
        }
        // Room for all is found first, so that a call that is cancelled has queued none.
        let places = mailbox.reserve_many(intents.len()).await.map_err(|_| no_stream())?;
        places.zip(intents).for_each(|(place, intent)| place.send(intent));
        Ok(Response::new(v1::SendIntentsResponse {}))
    }

    async fn look(
        &self,
        request: Request<v1::LookRequest>,
    ) -> Result<Response<v1::LookResponse>, Status> {
        let (character, hosted) = self.whereabouts(&*self.admit(&request)?).await?;
        let op = Op::look(EntityId(request.get_ref().id));
        let seen = hosted.zone.query(Input::Act { character, number: None, op }).await?.entity;
        let seen =
            seen.ok_or_else(|| Status::not_found("it went out of sight as it was looked at"))?;
        let reader = if seen.id() == character { Clearance::Controller } else { Clearance::Anyone };
        Ok(Response::new(v1::LookResponse { entity: Some(wire::description(&seen, reader)) }))
    }

    async fn uses(
        &self,
        request: Request<v1::UsesRequest>,
    ) -> Result<Response<v1::UseList>, Status> {
        let (character, hosted) = self.whereabouts(&*self.admit(&request)?).await?;
        let target = EntityId(request.get_ref().target);
        let read = hosted.zone.read(move |world| {
            let actor = world.entity(character)?;
            Ok(wire::uses(actor, actor.look_at(target)?))
        });
        read.await.map(Response::new)
    }

    async fn view(
        &self,
        request: Request<v1::ViewRequest>,
    ) -> Result<Response<v1::ViewResponse>, Status> {
        let session = self.admit(&request)?;
        let (character, hosted) = self.whereabouts(&session).await?;
        let mut next_view = session.next_view.clone().lock_owned().await;
        tokio::time::sleep_until((*next_view).into()).await;
        // It is charged on the tick thread, so that a caller who hangs up has paid too.
        let read = hosted.zone.read(move |world| {
            let view = world.entity(character)?.view().into_iter();
            let cost = Duration::from_secs(view.len() as u64) / limits::VIEWED_PER_S;
            *next_view = Instant::now() + cost;
            let seen: Result<Vec<_>, _> =
                view.map(|id| world.entity(id).map(|it| it.snapshot())).collect();
            Ok((world.tick(), seen?))
        });
        let (tick, seen) = read.await?;
        Ok(Response::new(v1::ViewResponse {
            tick,
            entities: seen.iter().map(wire::outline).collect(),
        }))
    }
}
