//! Which web pages may call the server.

use std::sync::Arc;
use std::time::Duration;

use http::{HeaderName, Method, Uri};
use tonic::service::Interceptor;
use tonic::{Request, Status};
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::CallUri;
use super::hosts::{self, Hosts};
use crate::Error;
use crate::services::admin_method;

const ANY: &str = "*";
/// Without this, a browser asks leave before nearly every `SendIntents`.
const PREFLIGHT_LIFE: Duration = Duration::from_secs(2 * 60 * 60);
const SENT: [&str; 7] = [
    "authorization",
    "content-type",
    "grpc-timeout",
    demesne_protocol::CLAIM_KEY,
    demesne_protocol::ZONE_KEY,
    "x-grpc-web",
    "x-user-agent",
];
const READ: [&str; 4] =
    ["grpc-status", "grpc-message", demesne_protocol::ELSEWHERE_KEY, demesne_protocol::SERVERS_KEY];

#[derive(Clone)]
pub(super) struct Origins {
    /// Each is spelled as a browser sends it.
    allowed: Arc<[String]>,
    /// The console's own pages are from these.
    pub(super) hosts: Hosts,
}

impl Origins {
    pub(super) fn parse(origins: &[String], hosts: Hosts) -> Result<Self, Error> {
        let parse = |text: &String| as_sent(text).ok_or_else(|| Error::Origin(text.clone()));
        Ok(Self { allowed: origins.iter().map(parse).collect::<Result<_, _>>()?, hosts })
    }

    pub(super) fn cors(&self) -> CorsLayer {
        let origins = self.clone();
        CorsLayer::new()
            .allow_origin(AllowOrigin::predicate(move |origin, call| {
                origins.allow(origin.as_bytes(), call.uri.path())
            }))
            .allow_methods([Method::POST])
            .allow_headers(SENT.map(HeaderName::from_static))
            .expose_headers(READ.map(HeaderName::from_static))
            .max_age(PREFLIGHT_LIFE)
    }

    /// A game's own pages may be anywhere, but those that administer it must be named.
    fn allow(&self, origin: &[u8], path: &str) -> bool {
        let is_open = |allowed: &str| allowed == ANY && admin_method(path).is_none();
        self.allowed.iter().any(|allowed| is_open(allowed) || allowed.as_bytes() == origin)
    }
}

/// CORS is not enough: a page whose own name has been pointed at this server needs no leave.
impl Interceptor for Origins {
    fn call(&mut self, request: Request<()>) -> Result<Request<()>, Status> {
        let header = |name| request.metadata().get(name).map(|value| value.as_encoded_bytes());
        let (Some(origin), Some(CallUri(uri))) = (header("origin"), request.extensions().get())
        else {
            return Ok(request);
        };
        let host = hosts::host_of(uri, header("host"));
        if self.allow(origin, uri.path()) || hosts::is_own(origin, host) && self.hosts.expects(host)
        {
            return Ok(request);
        }
        Err(Status::permission_denied(
            "pages from that origin may not call this server; start it with --allow-origin",
        ))
    }
}

fn as_sent(text: &str) -> Option<String> {
    let text = text.trim().to_ascii_lowercase();
    if text == ANY {
        return Some(text);
    }
    let uri: Uri = text.parse().ok()?;
    let (scheme, authority) = (uri.scheme_str()?, uri.authority()?.as_str());
    let usual_port = if scheme == "https" { ":443" } else { ":80" };
    let is_bare = text.trim_end_matches('/').ends_with(authority) && uri.path() == "/";
    (is_bare && !authority.contains(['@', '*']))
        .then(|| format!("{scheme}://{}", authority.strip_suffix(usual_port).unwrap_or(authority)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_spelled_as_a_browser_would_and_anything_more_is_refused() {
        for (text, expected) in [
            ("HTTPS://Play.Example.com:443/", Some("https://play.example.com")),
            ("http://localhost:8080", Some("http://localhost:8080")),
            ("example.com", None),
            ("https://example.com/game", None),
            ("https://example.com?a", None),
            ("https://*.example.com", None),
            ("", None),
        ] {
            assert_eq!(as_sent(text).as_deref(), expected, "{text}");
        }
    }
}
