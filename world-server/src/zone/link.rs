//! What the tick thread shares with one play stream: its movement inputs in, and its frames out.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll, ready};

use demesne_domains::Vec3;
use demesne_protocol::EncodedFrame;
use tokio::sync::mpsc;
use tokio_stream::Stream;
use tonic::Status;

use crate::limits;

/// What a queued frame costs beyond its bytes, so that tiny ones are bounded too.
const FRAME_OVERHEAD: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Steer {
    pub(super) number: u64,
    pub(super) propel: Vec3,
    pub(super) yaw: Option<f32>,
}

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
    /// The jitter buffer.
    steers: Mutex<VecDeque<Steer>>,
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

    /// When the buffer is full its oldest input goes, so a client that sends too fast moves no faster.
    pub(super) fn push_steer(&self, steer: Steer) {
        let mut steers = self.shared.steers.lock().unwrap_or_else(PoisonError::into_inner);
        if steers.len() == limits::STEERS_WAITING {
            steers.pop_front();
        }
        steers.push_back(steer);
    }

    /// Never waits: an input that is being pushed this very moment is for the next tick.
    pub(super) fn pop_steer(&self) -> Option<Steer> {
        self.shared.steers.try_lock().ok()?.pop_front()
    }

    /// Queues a frame, or says why the stream must end instead.
    pub(crate) fn send(&self, frame: EncodedFrame) -> Result<(), Status> {
        let cost = cost(&frame);
        if self.shared.unread_bytes.fetch_add(cost, Ordering::Relaxed) > limits::UNREAD_BYTES {
            let limit = limits::UNREAD_BYTES;
            return Err(Status::resource_exhausted(format!(
                "the client left more than {limit} bytes of frames unread; read them as they come"
            )));
        }
        self.outgoing
            .send(Outgoing::Frame(frame))
            .map_err(|_| Status::cancelled("the client has gone"))
    }

    /// Whether the client has read enough to be sent what could wait.
    pub(super) fn keeps_up(&self) -> bool {
        self.shared.unread_bytes.load(Ordering::Relaxed) <= limits::UNREAD_BYTES_FOR_TERRAIN
    }

    /// Ends the stream, behind the frames that are queued.
    pub(super) fn end(&self, how: Result<(), Status>) {
        _ = self.outgoing.send(Outgoing::End(how));
    }

    /// Ready once the stream has ended, from either side.
    pub(crate) async fn ended(&self) {
        self.outgoing.closed().await;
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

/// No one frame uses up the limit, because a first view may be larger than that by itself.
fn cost(frame: &EncodedFrame) -> usize {
    (frame.0.len() + FRAME_OVERHEAD).min(limits::UNREAD_BYTES / 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steer(number: u64) -> Steer {
        Steer { number, propel: Vec3::X, yaw: None }
    }

    #[test]
    fn a_full_jitter_buffer_drops_its_oldest_input() {
        let (link, _frames) = Link::new();
        (1..=10).for_each(|number| link.push_steer(steer(number)));
        let kept: Vec<u64> =
            std::iter::from_fn(|| link.pop_steer()).map(|steer| steer.number).collect();
        assert_eq!(kept, [7, 8, 9, 10]);
    }

    #[test]
    fn a_client_that_reads_nothing_is_refused_at_the_limit() {
        let (link, _frames) = Link::new();
        let frame = EncodedFrame(vec![0; 64 * 1024 - FRAME_OVERHEAD].into());
        let sent = std::iter::repeat_n(frame.clone(), 1000)
            .take_while(|frame| link.send(frame.clone()).is_ok());
        assert_eq!(sent.count(), 65);
        assert_eq!(link.send(frame).unwrap_err().code(), tonic::Code::ResourceExhausted);
    }

    #[test]
    fn a_first_view_larger_than_the_limit_does_not_end_the_stream() {
        let (link, _frames) = Link::new();
        link.send(EncodedFrame(vec![0; 3 * limits::UNREAD_BYTES].into())).unwrap();
        link.send(EncodedFrame(vec![0; 100].into())).unwrap();
    }
}
