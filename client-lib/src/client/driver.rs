//! The thread that keeps a [`Client`](super::Client) connected.

use std::time::{Duration, Instant};

use demesne_protocol::v1;
use tokio::sync::mpsc;

use super::ClientOptions;
use crate::route::Frames;
use crate::{Assets, Code, Connection, Error, Session};

/// A login may have to queue for its password to be checked.
const ATTEMPT_PATIENCE: Duration = Duration::from_secs(30);

pub(super) enum Message {
    /// A stream has begun, and takes these intents.
    Opened(mpsc::Sender<v1::Intent>, Option<Box<Assets>>),
    Frame(Box<v1::Frame>, Instant),
    /// Another will be tried.
    Lost(Error),
    Ended(Error),
}

pub(super) struct Driver {
    options: ClientOptions,
    messages: mpsc::Sender<Message>,
    session: Option<Session>,
    /// When the last frame came.
    heard_at: Option<Instant>,
    /// Of the last welcome.
    claim: Option<u64>,
}

impl Driver {
    pub(super) fn new(options: ClientOptions, messages: mpsc::Sender<Message>) -> Self {
        Self { options, messages, session: None, heard_at: None, claim: None }
    }

    /// Until there can be no more streams, or the client is dropped.
    pub(super) fn run(mut self) {
        let messages = self.messages.clone();
        match tokio::runtime::Builder::new_current_thread().enable_all().build() {
            Ok(runtime) => runtime.block_on(async {
                tokio::select! {
                    end = self.play() => drop(messages.send(Message::Ended(end)).await),
                    () = messages.closed() => {}
                }
            }),
            Err(error) => {
                _ = messages
                    .try_send(Message::Ended(Error::Disconnected { cause: error.to_string() }));
            }
        }
    }

    async fn play(&mut self) -> Error {
        let mut lost_at = Instant::now();
        loop {
            let attempted_at = Instant::now();
            let cause = self.stream().await;
            let was_heard = self.heard_at.is_some_and(|at| at >= attempted_at);
            if was_heard {
                lost_at = Instant::now();
            }
            let is_moving = matches!(cause, Error::Elsewhere { .. });
            // A first attempt that fails is more likely a wrong address than a restart.
            let may_retry = self.heard_at.is_some()
                && cause.may_pass()
                && lost_at.elapsed() < self.options.reconnect_for;
            let Some(session) = self.session.as_mut().filter(|_| may_retry || is_moving) else {
                return cause;
            };
            _ = self.messages.send(Message::Lost(cause.clone())).await;
            session.route.pause(&cause, was_heard).await;
        }
    }

    /// Runs one stream, and returns why it ended.
    async fn stream(&mut self) -> Error {
        let too_late =
            Error::Timeout { waiting_for: "the server to let it in", after: ATTEMPT_PATIENCE };
        let opened = tokio::time::timeout(ATTEMPT_PATIENCE, self.open()).await;
        let (intents, mut frames) = match opened.unwrap_or(Err(too_late)) {
            Ok(halves) => halves,
            Err(error) => return error,
        };
        let assets = self.session.as_ref().map(|session| session.assets().clone().into());
        _ = self.messages.send(Message::Opened(intents, assets)).await;
        loop {
            match frames.next().await {
                Ok(frame) => {
                    self.claim = frame.welcome.as_ref().map(|it| it.claim).or(self.claim);
                    let arrival = *self.heard_at.insert(Instant::now());
                    _ = self.messages.send(Message::Frame(frame.into(), arrival)).await;
                }
                Err(end) => return end,
            }
        }
    }

    async fn open(&mut self) -> Result<(mpsc::Sender<v1::Intent>, Frames), Error> {
        let first = Some(self.options.preferences);
        if let Some(session) = &mut self.session {
            match session.open_stream(first, self.claim).await {
                // Its token has expired, or the server has restarted.
                Err(error) if error.code() == Some(Code::Unauthenticated) => {}
                opened => return opened,
            }
        }
        let ClientOptions { address, ca_file, name, password, character, .. } = &self.options;
        let connection = match ca_file {
            Some(path) => Connection::open_trusting(address, path).await?,
            None => Connection::open(address).await?,
        };
        let mut session = connection.login(name, password).await?;
        session.take_character(character).await?;
        self.session.insert(session).open_stream(first, self.claim).await
    }
}
