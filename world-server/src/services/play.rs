//! The play service.

use demesne_domains::{Clearance, EntityId, Input, Op};
use demesne_protocol::v1::{self, play_service_server::PlayService};
use tonic::{Request, Response, Status, Streaming};

use super::accounts::Accounts;
use super::intents::IntentReader;
use super::sessions::Sessions;
use crate::wire;
use crate::zone::{Frames, Link, ZoneHandle};

pub(super) struct Play {
    zone: ZoneHandle,
    accounts: Accounts,
    sessions: Sessions,
}

impl Play {
    pub(super) fn new(zone: ZoneHandle, accounts: Accounts) -> Self {
        Self { zone, accounts, sessions: Sessions::default() }
    }

    async fn characters(&self, account: &str) -> Result<Vec<v1::Character>, Status> {
        let account = account.to_owned();
        let characters = self.zone.read(move |world| Ok(world.characters(&account))).await?;
        Ok(characters
            .into_iter()
            .map(|known| v1::Character { id: known.id.0, name: known.name })
            .collect())
    }
}

#[tonic::async_trait]
impl PlayService for Play {
    async fn login(
        &self,
        request: Request<v1::LoginRequest>,
    ) -> Result<Response<v1::LoginResponse>, Status> {
        let v1::LoginRequest { protocol_version, name, password } = request.into_inner();
        if protocol_version != demesne_protocol::VERSION {
            return Err(Status::failed_precondition(format!(
                "the client speaks protocol version {protocol_version}, and this server speaks {}",
                demesne_protocol::VERSION
            )));
        }
        let account = self.accounts.log_in(&name, password).await?;
        let characters = self.characters(&account).await?;
        Ok(Response::new(v1::LoginResponse { token: self.sessions.open(account)?, characters }))
    }

    async fn take_character(
        &self,
        request: Request<v1::TakeCharacterRequest>,
    ) -> Result<Response<v1::TakeCharacterResponse>, Status> {
        let session = self.sessions.admit(request.metadata())?;
        let name = Some(request.get_ref().name.trim()).filter(|name| !name.is_empty());
        let name = name.unwrap_or(&session.account).to_owned();
        let outcome = self
            .zone
            .change(Input::TakeCharacter { account: session.account.clone(), name })
            .await?;
        let id = outcome.entity.map(|entity| entity.id().0);
        let character =
            self.characters(&session.account).await?.into_iter().find(|known| Some(known.id) == id);
        let character =
            character.ok_or_else(|| Status::not_found("the character has been deleted"))?;
        session.bind(EntityId(character.id));
        Ok(Response::new(v1::TakeCharacterResponse {
            character: Some(character),
            created: outcome.created,
        }))
    }

    type PlayStream = Frames;

    async fn play(
        &self,
        request: Request<Streaming<v1::Intent>>,
    ) -> Result<Response<Frames>, Status> {
        let session = self.sessions.admit(request.metadata())?;
        let (link, frames) = Link::new();
        let reader = IntentReader::new(self.zone.clone(), session.character()?, session, link);
        tokio::spawn(reader.run(request.into_inner()));
        Ok(Response::new(frames))
    }

    async fn look(
        &self,
        request: Request<v1::LookRequest>,
    ) -> Result<Response<v1::LookResponse>, Status> {
        let character = self.sessions.admit(request.metadata())?.character()?;
        let op = Op::look(EntityId(request.get_ref().id));
        let seen = self.zone.query(Input::Act { character, number: None, op }).await?.entity;
        let seen =
            seen.ok_or_else(|| Status::not_found("it went out of sight as it was looked at"))?;
        let reader = if seen.id() == character { Clearance::Controller } else { Clearance::Anyone };
        Ok(Response::new(v1::LookResponse { entity: Some(wire::description(&seen, reader)) }))
    }

    async fn uses(
        &self,
        request: Request<v1::UsesRequest>,
    ) -> Result<Response<v1::UseList>, Status> {
        let character = self.sessions.admit(request.metadata())?.character()?;
        let target = EntityId(request.get_ref().target);
        let read = self.zone.read(move |world| {
            let actor = world.entity(character)?;
            Ok(wire::uses(actor, actor.look_at(target)?))
        });
        read.await.map(Response::new)
    }

    async fn view(
        &self,
        request: Request<v1::ViewRequest>,
    ) -> Result<Response<v1::ViewResponse>, Status> {
        let character = self.sessions.admit(request.metadata())?.character()?;
        let read = self.zone.read(move |world| {
            let view = world.entity(character)?.view().into_iter();
            let seen: Result<Vec<_>, _> = view.map(|id| Ok(world.entity(id)?.snapshot())).collect();
            Ok((world.tick(), seen?))
        });
        let (tick, seen) = read.await?;
        Ok(Response::new(v1::ViewResponse {
            tick,
            entities: seen.iter().map(wire::outline).collect(),
        }))
    }
}
