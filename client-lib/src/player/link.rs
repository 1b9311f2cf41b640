//! The two halves of a play stream, each behind a bounded buffer. In a world with zones, another
//! stream follows one that is lost.

use std::time::{Duration, Instant};

use demesne_protocol::v1::{Frame, Intent};
use tokio::{
    sync::mpsc::{
        self,
        error::{TryRecvError, TrySendError},
    },
    task::JoinHandle,
};

use crate::Error;
use crate::route::{Frames, PlayClient, Route};

/// When it is full the reader waits, and HTTP/2's flow control holds the server back.
pub(super) const FRAME_BUFFER: usize = 256;
/// How long a zone is waited for.
const PATIENCE: Duration = Duration::from_secs(120);

pub(super) struct Link {
    /// At the server of the present stream.
    pub(super) client: PlayClient,
    /// `None` once the sending half is closed.
    intents: Option<mpsc::Sender<Intent>>,
    /// Frames, then one error that says how the last stream ended.
    frames: mpsc::Receiver<Result<Arrival, Error>>,
    reader: JoinHandle<()>,
}

/// The first frame of a later stream comes with its other half.
type Arrival = (Frame, Option<Box<(mpsc::Sender<Intent>, PlayClient)>>);

impl Link {
    pub(super) fn new(route: Route, intents: mpsc::Sender<Intent>, stream: Frames) -> Self {
        let (client, (incoming, frames)) = (route.client(), mpsc::channel(FRAME_BUFFER));
        let reader = tokio::spawn(async move {
            let end = read(route, stream, &incoming).await;
            _ = incoming.send(Err(end)).await;
        });
        Self { client, intents: Some(intents), frames, reader }
    }

    pub(super) fn try_send(&self, intent: Intent) -> Result<(), TrySendError<()>> {
        self.intents.as_ref().ok_or(TrySendError::Closed(()))?.try_reserve()?.send(intent);
        Ok(())
    }

    /// Cancel-safe.
    pub(super) async fn receive(&mut self) -> Result<Frame, Error> {
        let next = self.frames.recv().await.unwrap_or_else(|| Err(reader_gone()));
        next.map(|it| self.unpack(it))
    }

    pub(super) fn try_receive(&mut self) -> Option<Result<Frame, Error>> {
        match self.frames.try_recv() {
            Ok(next) => Some(next.map(|it| self.unpack(it))),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(reader_gone())),
        }
    }

    /// Closes the sending half behind what is queued, and returns how the server ends the other.
    pub(super) async fn close(mut self) -> Error {
        self.intents = None;
        loop {
            if let Err(end) = self.receive().await {
                return end;
            }
        }
    }

    /// Drops both halves without waiting for the server.
    pub(super) fn cut(&mut self) {
        self.intents = None;
        self.reader.abort();
    }

    fn unpack(&mut self, (frame, opening): Arrival) -> Frame {
        if let Some((intents, client)) = opening.map(|it| *it) {
            (self.intents, self.client) = (self.intents.is_some().then_some(intents), client);
        }
        frame
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.cut();
    }
}

/// Returns why there will be no more frames.
async fn read(
    mut route: Route,
    first: Frames,
    frames: &mpsc::Sender<Result<Arrival, Error>>,
) -> Error {
    let (mut stream, mut claim, mut lost_at) = (Ok((None, first)), None, Instant::now());
    loop {
        let mut was_heard = false;
        let cause = match stream {
            Err(cause) => cause,
            Ok((mut opening, mut stream)) => loop {
                let frame = match stream.next().await {
                    Ok(frame) => frame,
                    Err(cause) => break cause,
                };
                let welcome = frame.welcome.as_ref().filter(|it| !it.zone.is_empty());
                (claim, was_heard) = (welcome.map(|it| it.claim).or(claim), true);
                if frames.send(Ok((frame, opening.take()))).await.is_err() {
                    return Error::Closed;
                }
            },
        };
        if was_heard {
            lost_at = Instant::now();
        }
        let has_zones = claim.is_some() || matches!(cause, Error::Elsewhere { .. });
        if !has_zones || !cause.may_pass() || lost_at.elapsed() > PATIENCE {
            return cause;
        }
        route.pause(&cause, was_heard).await;
        let opened = route.open_stream(None, claim).await;
        stream =
            opened.map(|(intents, stream)| (Some(Box::new((intents, route.client()))), stream));
    }
}

fn reader_gone() -> Error {
    Error::Disconnected { cause: "the tokio runtime that carried it has stopped".into() }
}
