//! Accepts connections within the limits, and closes those that do not log in.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::sync::Notify;
use tokio::sync::futures::OwnedNotified;
use tokio::time::{Sleep, sleep};
use tokio_stream::Stream;
use tonic::transport::server::{Connected, TcpIncoming};
use tonic::{Request, Status};

use super::census::{Address, Census, Place};
use crate::{Exposure, limits};

/// With no file left to open, accepting again at once would take a whole core.
const ACCEPT_RETRY: Duration = Duration::from_millis(50);
/// A flood of connections must not become a flood in the log.
const WARNING_GAP: Duration = Duration::from_secs(10);

pub(crate) struct Connections {
    port: TcpIncoming,
    census: Census,
    login_timeout: Duration,
    retry: Option<Pin<Box<Sleep>>>,
    warned_at: Option<Instant>,
}

/// It lies beneath TLS and HTTP, so its deadline covers their handshakes too.
pub(crate) struct Connection {
    socket: TcpStream,
    peer: Peer,
    /// `None` once the peer is known.
    probation: Option<Probation>,
    _place: Place,
}

struct Probation {
    deadline: Pin<Box<Sleep>>,
    recognised: Pin<Box<OwnedNotified>>,
    /// After these it is not read, so that a stranger's unfinished calls cannot fill the memory.
    bytes_left: usize,
}

/// The other end of a call's connection.
#[derive(Clone)]
pub(crate) struct Peer {
    /// `None` is loopback.
    pub(crate) address: Option<Address>,
    recognised: Arc<Notify>,
}

impl Peer {
    pub(crate) fn of<T>(request: &Request<T>) -> Result<&Self, Status> {
        request.extensions().get().ok_or_else(|| Status::internal("the call has no connection"))
    }

    /// It has logged in or shown a token, so its connection may stay.
    pub(crate) fn recognise(&self) {
        self.recognised.notify_one();
    }
}

impl Connections {
    pub(super) fn new(port: TcpIncoming, exposure: &Exposure) -> Self {
        let most = make_room(exposure.max_connections);
        let census = Census::new(most, exposure.max_connections_per_address);
        Self { port, census, login_timeout: exposure.login_timeout, retry: None, warned_at: None }
    }

    fn admit(&mut self, socket: TcpStream) -> Option<Connection> {
        let ip = socket.peer_addr().ok()?.ip();
        let address = Address::of(ip);
        let refuse = |flag| format!("{ip} is past {flag}");
        let place = self.census.admit(address).map_err(|flag| self.warn(&refuse(flag))).ok()?;
        let peer = Peer { address, recognised: Arc::default() };
        let probation = Some(Probation {
            deadline: Box::pin(sleep(self.login_timeout)),
            recognised: Box::pin(peer.recognised.clone().notified_owned()),
            bytes_left: limits::BYTES_BEFORE_LOGIN,
        });
        Some(Connection { socket, peer, probation, _place: place })
    }

    fn warn(&mut self, cause: &str) {
        if self.warned_at.is_none_or(|at| at.elapsed() > WARNING_GAP) {
            self.warned_at = Some(Instant::now());
            tracing::warn!(cause, "refusing connections");
        }
    }
}

/// Raises the limit on open files, and returns how many connections fit within it.
fn make_room(wanted: u32) -> u32 {
    let others = u64::from(limits::SPARE_CONNECTIONS + limits::OTHER_FILES);
    let needed = u64::from(wanted) + others;
    match rlimit::increase_nofile_limit(needed) {
        Ok(files) if files < needed => {
            let most = files.saturating_sub(others) as u32;
            tracing::warn!(
                most,
                "the limit on open files allows fewer than --max-connections; raise `ulimit -Hn`"
            );
            most
        }
        Ok(_) => wanted,
        Err(error) => {
            tracing::warn!(%error, "cannot raise the limit on open files");
            wanted
        }
    }
}

impl Stream for Connections {
    type Item = io::Result<Connection>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        loop {
            if let Some(retry) = &mut self.retry {
                ready!(retry.as_mut().poll(context));
                self.retry = None;
            }
            match ready!(Pin::new(&mut self.port).poll_next(context)) {
                Some(Ok(socket)) => {
                    if let Some(connection) = self.admit(socket) {
                        return Poll::Ready(Some(Ok(connection)));
                    }
                }
                Some(Err(error)) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                Some(Err(error)) => {
                    self.warn(&error.to_string());
                    self.retry = Some(Box::pin(sleep(ACCEPT_RETRY)));
                }
                None => return Poll::Ready(None),
            }
        }
    }
}

impl Connection {
    /// The socket, unless the time to log in is up. The task is woken then, or at a login.
    fn in_time(&mut self, context: &mut Context<'_>) -> io::Result<Pin<&mut TcpStream>> {
        if let Some(Probation { deadline, recognised, .. }) = &mut self.probation {
            if recognised.as_mut().poll(context).is_ready() {
                self.probation = None;
            } else if deadline.as_mut().poll(context).is_ready() {
                return Err(io::Error::new(io::ErrorKind::TimedOut, "it did not log in"));
            }
        }
        Ok(Pin::new(&mut self.socket))
    }
}

impl Connected for Connection {
    type ConnectInfo = Peer;

    fn connect_info(&self) -> Peer {
        self.peer.clone()
    }
}

impl AsyncRead for Connection {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.in_time(context)?;
        let Self { socket, probation, .. } = &mut *self;
        if probation.as_ref().is_some_and(|it| it.bytes_left == 0) {
            return Poll::Pending;
        }
        let room = buffer.remaining();
        ready!(Pin::new(socket).poll_read(context, buffer))?;
        if let Some(Probation { bytes_left, .. }) = probation {
            *bytes_left = bytes_left.saturating_sub(room - buffer.remaining());
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Connection {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.in_time(context)?.poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.in_time(context)?.poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.socket.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.in_time(context)?.poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}
