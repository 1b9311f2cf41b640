//! What the tick thread shares with one play stream: its movement inputs in, and its frames out.

use std::pin::Pin;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll, ready};

use demesne_protocol::{EncodedFrame, v1};
use tokio::sync::{Notify, mpsc};
use tokio_stream::Stream;
use tonic::Status;

use super::pacing::{JitterBuffer, Steer};
use crate::limits;

/// What a queued frame costs beyond its bytes, so that tiny ones are bounded too.
const FRAME_OVERHEAD: usize = 128;

enum Outgoing {
    Frame(EncodedFrame),
    End(Result<(), Status>),
}

/// One play stream. Links are equal if they are the same stream.
#[derive(Clone)]
pub(crate) struct Link {
    outgoing: mpsc::UnboundedSender<Outgoing>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    unread_bytes: AtomicUsize,
    steers: Mutex<JitterBuffer>,
    /// The latest that has not been answered, or 0.
    ping: AtomicU32,
    /// A client that reads nothing never comes to the end that is queued for it.
    ending: Notify,
}

/// The response of a Play call.
pub(crate) struct Frames {
    outgoing: mpsc::UnboundedReceiver<Outgoing>,
    shared: Arc<Shared>,
    ended: bool,
}

impl Link {
    pub(crate) fn new() -> (Self, Frames) {
        let ((sender, receiver), shared) = (mpsc::unbounded_channel(), Arc::<Shared>::default());
        (
            Self { outgoing: sender, shared: shared.clone() },
            Frames { outgoing: receiver, shared, ended: false },
        )
    }

    pub(super) fn push_steer(&self, steer: Steer) {
        self.shared.steers.lock().unwrap_or_else(PoisonError::into_inner).push(steer);
    }

    /// Never waits: an input that is being pushed this very moment is for the next tick.
    pub(super) fn pop_steer(&self) -> Option<(Steer, usize)> {
        self.shared.steers.try_lock().ok()?.pop()
    }

    pub(super) fn ping(&self, ping: u32) {
        self.shared.ping.store(ping, Ordering::Relaxed);
    }

    pub(super) fn take_ping(&self) -> Option<u32> {
        Some(self.shared.ping.swap(0, Ordering::Relaxed)).filter(|&ping| ping != 0)
    }

    /// Queues a frame, unless the client has gone.
    pub(super) fn send(&self, frame: EncodedFrame) -> Result<(), Status> {
        self.shared.unread_bytes.fetch_add(cost(&frame), Ordering::Relaxed);
        self.outgoing
            .send(Outgoing::Frame(frame))
            .map_err(|_| Status::cancelled("the client has gone"))
    }

    /// Queues replies that need no frame of the world, or says why the stream must end instead.
    pub(crate) fn send_replies(&self, replies: Vec<v1::Reply>) -> Result<(), Status> {
        let most = 2 * limits::UNREAD_BYTES + limits::REPLIES_WAITING * 2 * FRAME_OVERHEAD;
        if self.shared.unread_bytes.load(Ordering::Relaxed) > most {
            return Err(unread("thousands of replies"));
        }
        self.send((&v1::Frame { replies, ..Default::default() }).into())
    }

    /// Whether the client has read enough to be sent another frame.
    pub(super) fn keeps_up(&self) -> bool {
        self.shared.unread_bytes.load(Ordering::Relaxed) <= limits::UNREAD_BYTES
    }

    /// Ends the stream, behind the frames that are queued.
    pub(super) fn end(&self, how: Result<(), Status>) {
        _ = self.outgoing.send(Outgoing::End(how));
        self.shared.ending.notify_one();
    }

    /// Ready once the stream has ended, from either side.
    pub(crate) async fn ended(&self) {
        tokio::select! {
            () = self.outgoing.closed() => {}
            () = self.shared.ending.notified() => {}
        }
    }
}

impl PartialEq for Link {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
    }
}

impl Stream for Frames {
    type Item = Result<EncodedFrame, Status>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        if self.ended {
            return Poll::Ready(None);
        }
        let how = match ready!(self.outgoing.poll_recv(context)) {
            Some(Outgoing::Frame(frame)) => {
                self.shared.unread_bytes.fetch_sub(cost(&frame), Ordering::Relaxed);
                return Poll::Ready(Some(Ok(frame)));
            }
            Some(Outgoing::End(how)) => how,
            None => Err(super::stopping()),
        };
        self.ended = true;
        self.outgoing.close();
        Poll::Ready(how.err().map(Err))
    }
}

pub(super) fn unread(what: impl std::fmt::Display) -> Status {
    Status::resource_exhausted(format!("the client left {what} unread; read frames as they come"))
}

/// A frame with a model in it may be any size, and must not use up the room for replies.
fn cost(frame: &EncodedFrame) -> usize {
    (frame.0.len() + FRAME_OVERHEAD).min(limits::UNREAD_BYTES + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_client_that_reads_no_replies_is_refused_in_the_end() {
        let (link, _frames) = Link::new();
        let send = || link.send_replies(vec![v1::Reply::default()]);
        let sent = (0..100_000).take_while(|_| send().is_ok()).count();
        assert!((limits::REPLIES_WAITING..100_000).contains(&sent));
        assert_eq!(send().unwrap_err().code(), tonic::Code::ResourceExhausted);
    }
}
