//! The one port: connections, TLS, HTTP and gRPC-web, up to where a call reaches its service.

mod census;
mod connections;
mod hosts;
mod origins;
mod pages;
pub(crate) mod pinned;
mod tls;

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use tonic::body::Body;
use tonic::service::{InterceptorLayer, Routes};
use tonic::transport::Server;
use tonic::transport::server::{TcpIncoming, TlsConnectInfo};
use tonic_web::GrpcWebLayer;
use tower::util::MapRequestLayer;

pub(crate) use self::census::Address;
pub(crate) use self::connections::{Connections, Peer};
use self::hosts::Hosts;
use self::origins::Origins;
pub(crate) use self::pages::Backstage;
use self::pages::Pages;
use crate::{Error, Exposure, limits};

/// A peer that answers no ping for this long has gone, and its character leaves.
const KEEPALIVE: Duration = Duration::from_secs(15);
/// HTTP/1.1 has no pings, so TCP probes too, this many times within that.
const PROBES: u32 = 3;

/// Settings that have been checked, and files that have been read.
pub(crate) struct Listener {
    address: SocketAddr,
    exposure: Exposure,
    origins: Origins,
    server: Server,
    /// The server's own, as PEM, if it speaks TLS.
    pub(crate) certificate: Option<String>,
}

/// Whose logins are taken.
#[derive(Clone, Copy)]
pub(crate) struct Admission {
    pub(crate) guests: bool,
    pub(crate) newcomers: bool,
}

/// Where a call was sent, which tonic does not tell an interceptor.
#[derive(Clone)]
pub(crate) struct CallUri(pub(crate) http::Uri);

impl Listener {
    pub(crate) fn prepare(address: SocketAddr, exposure: &Exposure) -> Result<Self, Error> {
        let (server, certificate) = match &exposure.tls {
            Some(files) => tls::secure(files).map(|(server, pem)| (server, Some(pem)))?,
            None if is_loopback(address) => (Server::builder(), None),
            None if exposure.allow_plaintext => {
                tracing::warn!(
                    "listening beyond loopback with no TLS: passwords and tokens travel in clear"
                );
                (Server::builder(), None)
            }
            None => return Err(Error::Plaintext(address)),
        };
        let hosts = Hosts::new(address.ip(), &exposure.hosts, certificate.as_deref())?;
        let origins = Origins::parse(&exposure.origins, hosts)?;
        Ok(Self { address, exposure: exposure.clone(), origins, server, certificate })
    }

    pub(crate) fn admission(&self) -> Admission {
        let guests = self.exposure.guests.unwrap_or(is_loopback(self.address));
        Admission { guests, newcomers: self.exposure.registration }
    }

    /// Also returns the URL for clients on this machine.
    pub(crate) fn bind(&self) -> Result<(Connections, String), Error> {
        let refused = |source| Error::Listen { address: self.address, source };
        let port = TcpIncoming::bind(self.address)
            .map_err(refused)?
            .with_nodelay(Some(true))
            .with_keepalive(Some(KEEPALIVE))
            .with_keepalive_interval(Some(KEEPALIVE / PROBES))
            .with_keepalive_retries(Some(PROBES));
        let scheme = if self.certificate.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://{}", reachable(port.local_addr().map_err(refused)?));
        Ok((Connections::new(port, &self.exposure), url))
    }

    /// Until `stop` is ready and the connections have closed.
    pub(crate) async fn serve(
        self,
        connections: Connections,
        routes: Routes,
        backstage: Arc<dyn Backstage>,
        stop: impl Future<Output = ()>,
    ) {
        let (hosts, is_on_loopback) = (self.origins.hosts.clone(), is_loopback(self.address));
        let pages = move |inner| Pages {
            inner,
            hosts: hosts.clone(),
            backstage: backstage.clone(),
            is_on_loopback,
        };
        let serving = self
            .server
            .accept_http1(true)
            .http2_keepalive_interval(Some(KEEPALIVE))
            .http2_keepalive_timeout(Some(KEEPALIVE))
            .http2_max_header_list_size(limits::HEADER_BYTES)
            .max_concurrent_streams(limits::STREAMS_PER_CONNECTION)
            .trace_fn(|request| tracing::debug_span!("call", path = ?request.uri().path()))
            .layer(MapRequestLayer::new(label))
            .layer(tower::layer::layer_fn(pages))
            .layer(self.origins.cors())
            .layer(GrpcWebLayer::new())
            .layer(InterceptorLayer::new(self.origins))
            .add_routes(routes)
            .serve_with_incoming_shutdown(connections, stop);
        serving.await.unwrap_or_else(|error| tracing::error!(%error, "no longer listening"));
    }
}

/// Gives every call its [`Peer`] and its [`CallUri`], and keeps its token out of `Debug` output.
fn label(mut request: http::Request<Body>) -> http::Request<Body> {
    if let Some(token) = request.headers_mut().get_mut(http::header::AUTHORIZATION) {
        token.set_sensitive(true);
    }
    let uri = CallUri(request.uri().clone());
    let extensions = request.extensions_mut();
    extensions.insert(uri);
    if let Some(peer) = extensions.get::<TlsConnectInfo<Peer>>().map(|tls| tls.get_ref().clone()) {
        extensions.insert(peer);
    }
    request
}

fn is_loopback(address: SocketAddr) -> bool {
    address.ip().to_canonical().is_loopback()
}

/// "Every address" is not one that a client can connect to.
fn reachable(mut bound: SocketAddr) -> SocketAddr {
    if bound.ip().is_unspecified() {
        bound.set_ip(if bound.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    bound
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guests_are_taken_only_on_loopback_unless_the_operator_says() {
        for (address, guests, expected) in [
            ("127.0.0.1:0", None, true),
            ("[::1]:0", None, true),
            ("0.0.0.0:0", None, false),
            ("127.0.0.1:0", Some(false), false),
            ("0.0.0.0:0", Some(true), true),
        ] {
            let exposure = Exposure { guests, allow_plaintext: true, ..Exposure::default() };
            let unbound = Listener::prepare(address.parse().unwrap(), &exposure).unwrap();
            assert_eq!(unbound.admission().guests, expected, "{address}, {guests:?}");
        }
    }
}
