//! The settings for who may reach a server, and on what terms.

use std::path::PathBuf;
use std::time::Duration;

use crate::limits;

/// Who may reach a server, and on what terms.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exposure {
    /// With these, every connection is TLS.
    pub tls: Option<TlsFiles>,
    /// Whether it may listen beyond loopback with no TLS.
    pub allow_plaintext: bool,
    /// Whether it takes logins with no password. `None` is only if it listens on loopback.
    pub guests: Option<bool>,
    /// Whether the first login under a name registers it. If not, only admins make accounts.
    pub registration: bool,
    /// The origins whose pages may call it, such as `https://play.example.com`, or `*` for all.
    pub origins: Vec<String>,
    /// The names under which the console answers, beside `localhost`, its own address and the names
    /// in its certificate.
    pub hosts: Vec<String>,
    /// The most connections at once.
    pub max_connections: u32,
    /// The most from one address beyond loopback.
    pub max_connections_per_address: u32,
    /// A connection that has neither logged in nor shown a token after this long is closed.
    pub login_timeout: Duration,
}

/// A server's TLS identity. Both are read once, at the start.
#[derive(Clone, Debug)]
pub struct TlsFiles {
    /// Its certificate, then any intermediate ones, as PEM.
    pub certificate: PathBuf,
    /// The private key, as PEM.
    pub key: PathBuf,
}

impl Default for Exposure {
    fn default() -> Self {
        Self {
            tls: None,
            allow_plaintext: false,
            guests: None,
            registration: true,
            origins: Vec::new(),
            hosts: Vec::new(),
            max_connections: limits::CONNECTIONS,
            max_connections_per_address: limits::CONNECTIONS_PER_ADDRESS,
            login_timeout: Duration::from_secs(limits::LOGIN_S),
        }
    }
}
