//! What can go wrong between a client and a server.

use std::{error::Error as _, path::PathBuf, time::Duration};

use demesne_protocol::{ELSEWHERE_KEY, HERE, v1};
use tonic::{Code, Status};

use crate::FrameError;

/// Why a call failed. Each message is whole: it names the cause and, where there is one, the remedy.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The server's address makes no sense.
    #[error(
        "cannot use {address:?} as an address: {cause}; write HOST:PORT or http://HOST:PORT, or https://HOST:PORT for TLS"
    )]
    BadAddress {
        /// The address as it was given.
        address: String,
        /// What is wrong with it.
        cause: String,
    },
    /// Nothing answered at the address.
    #[error(
        "cannot connect to {url}: {cause}; check the address, and that world-server runs there"
    )]
    Unreachable {
        /// Where the server was expected.
        url: String,
        /// What the network said.
        cause: String,
    },
    /// Something answered, but not with TLS and a certificate that the client believes.
    #[error(
        "cannot make a secure connection to {url}: {cause}; check that the server has TLS and a \
         certificate for that name, and give the CA file if no public authority signed it"
    )]
    Tls {
        /// The server.
        url: String,
        /// What the handshake said.
        cause: String,
    },
    /// The file of certificates to trust is unusable.
    #[error("cannot trust {}: {cause}; it should hold PEM certificates", path.display())]
    BadCertificates {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The server refused a call or an action, or ended the play stream for a reason.
    #[error("{message} ({code:?})")]
    Refused {
        /// The kind of refusal.
        code: Code,
        /// The cause, in the server's words. It may quote what players wrote.
        message: String,
    },
    /// The connection broke. A change that was under way may or may not have been applied.
    #[error(
        "the connection failed: {cause}; check that world-server runs at that address, and whether it needs https://"
    )]
    Disconnected {
        /// What the network said.
        cause: String,
    },
    /// The character has gone to another zone. A [`Player`](crate::Player) and a
    /// [`Client`](crate::Client) follow it by themselves.
    #[error("the character has gone to another zone; play again to follow it")]
    Elsewhere {
        /// The server to ask next, unless it is the same.
        url: Option<String>,
    },
    /// The server ended the play stream without an error.
    #[error("the server ended the play stream; connect again to go on")]
    Closed,
    /// A frame contradicted the replica, which ends the play stream.
    #[error("the server sent a faulty frame: {0}; connect again for a fresh view")]
    BadFrame(FrameError),
    /// An answer broke the protocol.
    #[error("the server's answer {0}; check that the client and the server are the same release")]
    BadAnswer(&'static str),
    /// What was awaited did not happen in time. The player is still usable.
    #[error("gave up after {after:?} waiting for {waiting_for}")]
    Timeout {
        /// What was awaited.
        waiting_for: &'static str,
        /// The time allowed.
        after: Duration,
    },
    /// Too many intents are waiting to be sent, so this one was not.
    #[error("the server is not taking intents as fast as they are made; send at most one a tick")]
    Backlog,
    /// A number was NaN or infinite, so nothing was sent.
    #[error("{0} must be finite, not NaN or infinity")]
    NotFinite(&'static str),
    /// The character has no place in a physical domain, as when it is carried.
    #[error("the character is not standing in a physical domain")]
    NoPlace,
    /// The token cannot be sent in a header.
    #[error("the token is empty or not printable ASCII; use the one in the server's admin.token")]
    BadToken,
    /// A data folder has no `server.json`.
    #[error(
        "no server is running on the data folder {}: it has no server.json; \
         start world-server, or name the folder that it uses",
        folder.display()
    )]
    NoServer {
        /// The data folder.
        folder: PathBuf,
    },
    /// A data folder's `server.json` names an address at which nothing answers.
    #[error(
        "no server is running at {url}: {cause}; {} is left from one that has stopped, \
         so start world-server again",
        path.display()
    )]
    StaleServerFile {
        /// The file.
        path: PathBuf,
        /// The address in it.
        url: String,
        /// What the network said.
        cause: String,
    },
    /// `server.json` or a token file cannot be read or understood.
    #[error(
        "cannot use {}: {cause}; it should be a file that world-server wrote in its data folder",
        path.display()
    )]
    BadFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A backup cannot be written. What was at that path is as it was.
    #[error("cannot write {}: {cause}; the backup was not taken", path.display())]
    CannotWrite {
        /// The file.
        path: PathBuf,
        /// What stands in the way.
        cause: String,
    },
}

impl Error {
    /// The gRPC code, if this is the server's refusal.
    pub fn code(&self) -> Option<Code> {
        match self {
            Self::Refused { code, .. } => Some(*code),
            _ => None,
        }
    }

    /// Whether trying again could help. It must not take a character back from another login.
    pub(crate) fn may_pass(&self) -> bool {
        use Code::{Cancelled, Internal, ResourceExhausted, Unavailable, Unknown};
        matches!(
            self,
            Self::Unreachable { .. }
                | Self::Disconnected { .. }
                | Self::Timeout { .. }
                | Self::Elsewhere { .. }
                | Self::Refused {
                    code: Unavailable | ResourceExhausted | Cancelled | Unknown | Internal,
                    ..
                }
        )
    }
}

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        if let Some(url) = status.metadata().get(ELSEWHERE_KEY).and_then(|it| it.to_str().ok()) {
            return Self::Elsewhere { url: (url != HERE).then(|| url.to_owned()) };
        }
        // tonic reports a broken transport as a status too, but only then does it have a source.
        match status.source() {
            Some(source) => Self::Disconnected { cause: root_cause(source) },
            None => Self::Refused { code: status.code(), message: status.message().to_owned() },
        }
    }
}

impl From<v1::Refusal> for Error {
    fn from(v1::Refusal { code, message }: v1::Refusal) -> Self {
        Self::Refused { code: Code::from_i32(code), message }
    }
}

/// The innermost message, since the outer ones say no more than "transport error".
pub(crate) fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
