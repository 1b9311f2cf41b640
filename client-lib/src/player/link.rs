//! The two halves of a play stream, each behind a bounded buffer.

use demesne_protocol::v1::{Frame, Intent};
use tokio::{
    sync::mpsc::{
        self,
        error::{TryRecvError, TrySendError},
    },
    task::JoinHandle,
};
use tonic::Streaming;

use crate::Error;

/// When it is full the reader waits, and HTTP/2's flow control holds the server back.
pub(super) const FRAME_BUFFER: usize = 256;

pub(super) struct Link {
    /// `None` once the sending half is closed.
    intents: Option<mpsc::Sender<Intent>>,
    /// Frames, then one error that says how the stream ended.
    frames: mpsc::Receiver<Result<Frame, Error>>,
    reader: JoinHandle<()>,
}

impl Link {
    pub(super) fn new(intents: mpsc::Sender<Intent>, stream: Streaming<Frame>) -> Self {
        let (incoming, frames) = mpsc::channel(FRAME_BUFFER);
        Self { intents: Some(intents), frames, reader: tokio::spawn(read(stream, incoming)) }
    }

    pub(super) fn try_send(&self, intent: Intent) -> Result<(), TrySendError<()>> {
        self.intents.as_ref().ok_or(TrySendError::Closed(()))?.try_reserve()?.send(intent);
        Ok(())
    }

    /// Cancel-safe.
    pub(super) async fn receive(&mut self) -> Result<Frame, Error> {
        self.frames.recv().await.unwrap_or_else(|| Err(reader_gone()))
    }

    pub(super) fn try_receive(&mut self) -> Option<Result<Frame, Error>> {
        match self.frames.try_recv() {
            Ok(frame) => Some(frame),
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
}

impl Drop for Link {
    fn drop(&mut self) {
        self.cut();
    }
}

async fn read(mut stream: Streaming<Frame>, frames: mpsc::Sender<Result<Frame, Error>>) {
    loop {
        let next = stream.message().await.map_err(Error::from);
        let next = next.and_then(|frame| frame.ok_or(Error::Closed));
        let is_last = next.is_err();
        if frames.send(next).await.is_err() || is_last {
            return;
        }
    }
}

fn reader_gone() -> Error {
    Error::Disconnected { cause: "the tokio runtime that carried it has stopped".into() }
}
