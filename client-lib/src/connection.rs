//! Reaching a server, and showing it a token.

use std::{path::Path, time::Duration};

use tonic::{
    Request, Status,
    metadata::AsciiMetadataValue,
    service::{Interceptor, interceptor::InterceptedService},
    transport::{Channel, Endpoint},
};

use crate::{Error, Session, error::root_cause, tls, tls::Trust};

/// Where `world-server` listens unless told otherwise.
pub const DEFAULT_URL: &str = "http://127.0.0.1:6767";

/// A first view or a page of entities can be far larger than tonic's default of 4 MiB.
pub(crate) const MAX_MESSAGE_BYTES: usize = 256 << 20;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

// A quiet world sends no frames, so only pings tell it from a dead connection.
const PING_INTERVAL: Duration = Duration::from_secs(5);
const PING_TIMEOUT: Duration = Duration::from_secs(15);

/// What is in this window is already stale when a client that has stalled gets to it.
const STREAM_WINDOW_BYTES: u32 = 256 << 10;

/// An open connection to a server.
///
/// Open one for each player: those who share one share its flow control, so a few that stop
/// reading would stall the rest.
#[derive(Clone, Debug)]
pub struct Connection {
    pub(crate) channel: Channel,
    endpoint: Endpoint,
    trust: Option<Trust>,
}

impl Connection {
    /// Connects to `HOST:PORT`, `http://HOST:PORT` or `https://HOST:PORT`, giving up after 10
    /// seconds. With https, a public authority must have signed the server's certificate.
    pub async fn open(address: &str) -> Result<Self, Error> {
        Self::open_with(address, None).await
    }

    /// Connects to an https address, and believes only the PEM certificates in `ca_file`: those of
    /// authorities, or the server's very own, whose names and dates then do not matter.
    pub async fn open_trusting(address: &str, ca_file: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_with(address, Some(Trust::from_file(ca_file.as_ref())?)).await
    }

    pub(crate) async fn open_with(address: &str, trust: Option<Trust>) -> Result<Self, Error> {
        let bad = |cause| Error::BadAddress { address: address.into(), cause };
        let mut endpoint = parse_address(address)?;
        if endpoint.uri().scheme_str() == Some("https") {
            endpoint = tls::secure(endpoint, trust.clone()).map_err(bad)?;
        } else if trust.is_some() {
            return Err(bad("certificates were given to trust, and it is not https".into()));
        }
        let endpoint = endpoint
            .tcp_nodelay(true)
            .http2_keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PING_TIMEOUT)
            .initial_stream_window_size(STREAM_WINDOW_BYTES);
        Self::connect(endpoint, trust).await
    }

    /// Opens another connection to the same server, in the same way.
    pub async fn another(&self) -> Result<Self, Error> {
        Self::connect(self.endpoint.clone(), self.trust.clone()).await
    }

    /// Opens one to another server of the same world, on the same trust.
    pub(crate) async fn beside(&self, url: &str) -> Result<Self, Error> {
        let is_secure = |endpoint: &Endpoint| endpoint.uri().scheme_str() == Some("https");
        if is_secure(&self.endpoint) && !is_secure(&parse_address(url)?) {
            let cause = "a server with TLS has sent the client on to one without".into();
            return Err(Error::BadAddress { address: url.into(), cause });
        }
        Self::open_with(url, self.trust.clone()).await
    }

    pub(crate) fn is_to(&self, url: &str) -> bool {
        parse_address(url).is_ok_and(|it| it.uri() == self.endpoint.uri())
    }

    async fn connect(endpoint: Endpoint, trust: Option<Trust>) -> Result<Self, Error> {
        let url = endpoint.uri().to_string().trim_end_matches('/').to_owned();
        let cause = match tokio::time::timeout(CONNECT_TIMEOUT, endpoint.connect()).await {
            Ok(Ok(channel)) => return Ok(Self { channel, endpoint, trust }),
            Ok(Err(error)) if tls::is_cause_of(&error) => {
                return Err(Error::Tls { url, cause: root_cause(&error) });
            }
            Ok(Err(error)) => root_cause(&error),
            Err(_) => format!("no answer in {CONNECT_TIMEOUT:?}"),
        };
        Err(Error::Unreachable { url, cause })
    }

    /// Logs in. The first login under a name registers it with that password.
    pub async fn login(&self, name: &str, password: &str) -> Result<Session, Error> {
        Session::open(self, name, password).await
    }

    /// Logs in with no password, which by default only a server on loopback accepts.
    pub async fn login_as_guest(&self, name: &str) -> Result<Session, Error> {
        self.login(name, "").await
    }

    pub(crate) fn authorised(&self, bearer: Bearer) -> AuthorisedChannel {
        InterceptedService::new(self.channel.clone(), bearer)
    }
}

pub(crate) type AuthorisedChannel = InterceptedService<Channel, Bearer>;

/// What every call carries: a token, and for an admin perhaps a zone.
#[derive(Clone, Debug)]
pub(crate) struct Bearer {
    header: AsciiMetadataValue,
    pub(crate) zone: Option<AsciiMetadataValue>,
}

impl Bearer {
    pub(crate) fn new(token: &str) -> Result<Self, Error> {
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::BadToken);
        }
        let mut header: AsciiMetadataValue =
            format!("Bearer {token}").parse().map_err(|_| Error::BadToken)?;
        // Keeps the token out of `Debug` output and of HTTP/2's compression tables.
        header.set_sensitive(true);
        Ok(Self { header, zone: None })
    }
}

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        request.metadata_mut().insert("authorization", self.header.clone());
        if let Some(zone) = &self.zone {
            request.metadata_mut().insert(demesne_protocol::ZONE_KEY, zone.clone());
        }
        Ok(request)
    }
}

fn parse_address(address: &str) -> Result<Endpoint, Error> {
    let bad = |cause: &str| Error::BadAddress { address: address.into(), cause: cause.into() };
    let text = address.trim();
    let (scheme, rest) = text.split_once("://").unwrap_or(("http", text));
    let scheme = scheme.to_ascii_lowercase();
    if scheme != "http" && scheme != "https" {
        return Err(bad("its scheme is neither http nor https"));
    }
    let authority = rest.trim_end_matches('/');
    let parts = authority.rsplit_once(':').filter(|_| !authority.ends_with(']'));
    let usual = (scheme == "https").then_some((authority, "443"));
    let (host, port) = parts.or(usual).ok_or_else(|| bad("it has no port"))?;
    if host.is_empty() {
        return Err(bad("it has no host"));
    }
    if authority.contains(['/', '?', '#', '@']) {
        return Err(bad("it has more than a host and a port"));
    }
    if !port.parse::<u16>().is_ok_and(|port| port != 0) {
        return Err(bad("its port is not a number from 1 to 65535"));
    }
    Endpoint::from_shared(format!("{scheme}://{host}:{port}"))
        .map_err(|error| bad(&root_cause(&error)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mock::DeadPort;

    #[test]
    fn an_address_is_a_host_and_port_with_or_without_http() {
        for (address, url) in [
            ("localhost:6767", "http://localhost:6767/"),
            (" HTTP://127.0.0.1:80/ ", "http://127.0.0.1:80/"),
            ("https://localhost", "https://localhost:443/"),
            ("[::1]:6767", "http://[::1]:6767/"),
        ] {
            assert_eq!(parse_address(address).unwrap().uri().to_string(), url);
        }
    }

    #[test]
    fn a_bad_address_is_told_what_is_wrong_with_it() {
        for (address, cause) in [
            ("", "no port"),
            ("localhost", "no port"),
            (":6767", "no host"),
            ("localhost:70000", "1 to 65535"),
            ("localhost:6767/play", "more than a host"),
            ("ftp://localhost:6767", "scheme"),
            ("local host:6767", "invalid"),
        ] {
            let message = parse_address(address).unwrap_err().to_string();
            assert!(message.contains(cause), "{address}: {message}");
        }
    }

    #[tokio::test]
    async fn a_server_that_is_not_there_is_named_with_the_remedy() {
        let port = DeadPort::reserve();
        let message = Connection::open(&port.url).await.unwrap_err().to_string();
        for expected in [port.url.as_str(), "refused", "world-server"] {
            assert!(message.contains(expected), "{message}");
        }
    }
}
