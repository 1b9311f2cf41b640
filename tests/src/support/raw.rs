//! A player on the bare protocol, to send what the client library would not.

use demesne_protocol::v1::play_service_client::PlayServiceClient;
use demesne_protocol::v1::{self, action, intent};
use prost::Message;
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Request, Status, Streaming};

use super::promptly;

pub(crate) struct RawPlayer {
    pub(crate) welcome: v1::Welcome,
    /// The bytes of every frame so far.
    pub(crate) received: Vec<u8>,
    intents: Option<mpsc::UnboundedSender<v1::Intent>>,
    frames: Streaming<v1::Frame>,
}

pub(crate) fn with_token<T>(token: &str, message: T) -> Request<T> {
    let mut request = Request::new(message);
    request.metadata_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
    request
}

impl RawPlayer {
    pub(crate) async fn join(url: &str, name: &str) -> Self {
        let mut client = PlayServiceClient::connect(url.to_owned()).await.unwrap();
        let login =
            v1::LoginRequest { protocol_version: 1, name: name.into(), password: String::new() };
        let token = client.login(login).await.unwrap().into_inner().token;
        client.take_character(with_token(&token, Default::default())).await.unwrap();
        let (intents, outgoing) = mpsc::unbounded_channel();
        let request = with_token(&token, UnboundedReceiverStream::new(outgoing));
        let frames = client.play(request).await.unwrap().into_inner();
        let mut player = Self {
            welcome: Default::default(),
            received: Vec::new(),
            intents: Some(intents),
            frames,
        };
        player.welcome = player.next().await.unwrap().unwrap().welcome.unwrap();
        player
    }

    pub(crate) fn send(&self, kind: Option<intent::Kind>) {
        self.intents.as_ref().unwrap().send(v1::Intent { kind }).unwrap();
    }

    pub(crate) fn send_action(&self, number: u64, kind: action::Kind) {
        self.send(Some(intent::Kind::Action(v1::Action {
            number,
            kind: Some(kind),
            seen_tick: None,
        })));
    }

    pub(crate) fn close(&mut self) {
        self.intents = None;
    }

    /// Sends an action, and returns its refusal if it gets one.
    pub(crate) async fn act(&mut self, number: u64, kind: action::Kind) -> Option<v1::Refusal> {
        self.send_action(number, kind);
        let reply = self.replies(1).await.remove(0);
        assert_eq!(reply.number, number);
        reply.refusal
    }

    pub(crate) async fn replies(&mut self, count: usize) -> Vec<v1::Reply> {
        let mut replies = Vec::new();
        while replies.len() < count {
            replies.extend(self.next().await.unwrap().expect("the stream is open").replies);
        }
        replies
    }

    /// Reads on, and returns how the stream ends.
    pub(crate) async fn end(&mut self) -> Result<(), Status> {
        while self.next().await?.is_some() {}
        Ok(())
    }

    pub(crate) async fn next(&mut self) -> Result<Option<v1::Frame>, Status> {
        let frame = promptly(self.frames.message()).await?;
        self.received.extend(frame.iter().flat_map(Message::encode_to_vec));
        Ok(frame)
    }
}
