//! A play service with one account, whose one character is Ada.

use demesne_protocol::{
    EncodedFrame, VERSION,
    v1::{self, play_service_server::PlayService},
};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status, Streaming};

use super::{ADA, PASSWORD, Peer, first_frame, require_token};

const TOKEN: &str = "session-secret";

type Answer<T> = Result<Response<T>, Status>;

pub(super) struct MockPlay {
    pub(super) streams: mpsc::UnboundedSender<Peer>,
}

#[tonic::async_trait]
impl PlayService for MockPlay {
    type PlayStream = ReceiverStream<Result<EncodedFrame, Status>>;
    type ReceiveFramesStream = Self::PlayStream;

    async fn login(&self, request: Request<v1::LoginRequest>) -> Answer<v1::LoginResponse> {
        let request = request.into_inner();
        assert_eq!(request.protocol_version, VERSION);
        if !["", PASSWORD].contains(&request.password.as_str()) {
            return Err(Status::unauthenticated("wrong password"));
        }
        Ok(Response::new(v1::LoginResponse { token: TOKEN.into(), characters: Vec::new() }))
    }

    async fn take_character(
        &self,
        request: Request<v1::TakeCharacterRequest>,
    ) -> Answer<v1::TakeCharacterResponse> {
        require_token(&request, TOKEN)?;
        let character = Some(v1::Character { id: ADA.0, name: request.into_inner().name });
        Ok(Response::new(v1::TakeCharacterResponse { character, created: true }))
    }

    async fn play(&self, request: Request<Streaming<v1::Intent>>) -> Answer<Self::PlayStream> {
        require_token(&request, TOKEN)?;
        let (frames, stream) = mpsc::channel(16);
        let peer = Peer { intents: request.into_inner(), frames };
        peer.send(first_frame()).await;
        self.streams.send(peer).map_err(|_| Status::unavailable("the test is over"))?;
        Ok(Response::new(stream.into()))
    }

    async fn receive_frames(
        &self,
        _: Request<v1::ReceiveFramesRequest>,
    ) -> Answer<Self::PlayStream> {
        Err(Status::unimplemented("this client streams both ways"))
    }

    async fn send_intents(
        &self,
        _: Request<v1::SendIntentsRequest>,
    ) -> Answer<v1::SendIntentsResponse> {
        Err(Status::unimplemented("this client streams both ways"))
    }

    async fn change_password(
        &self,
        request: Request<v1::ChangePasswordRequest>,
    ) -> Answer<v1::ChangePasswordResponse> {
        require_token(&request, TOKEN).map(|()| Response::new(v1::ChangePasswordResponse {}))
    }

    async fn look(&self, request: Request<v1::LookRequest>) -> Answer<v1::LookResponse> {
        require_token(&request, TOKEN)?;
        let entity = first_frame().appeared.into_iter().find(|e| e.id == request.get_ref().id);
        let entity = entity.ok_or_else(|| Status::not_found("no such entity"))?;
        Ok(Response::new(v1::LookResponse { entity: Some(entity) }))
    }

    async fn uses(&self, _: Request<v1::UsesRequest>) -> Answer<v1::UseList> {
        Ok(Response::new(v1::UseList::default()))
    }

    async fn view(&self, request: Request<v1::ViewRequest>) -> Answer<v1::ViewResponse> {
        require_token(&request, TOKEN)?;
        let v1::Frame { tick, appeared, .. } = first_frame();
        Ok(Response::new(v1::ViewResponse { tick, entities: appeared }))
    }
}
