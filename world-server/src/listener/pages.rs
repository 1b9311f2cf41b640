//! What the port serves that is no gRPC: the console's files, and the metrics.

use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::Bytes;
use http::{HeaderValue, Method, Request, Response, StatusCode, header};
use http_body_util::Full;
use include_dir::{Dir, include_dir};
use tonic::body::Body;
use tonic::codegen::BoxFuture;
use tower::Service;

use super::Peer;
use super::hosts::{self, Hosts};

static SITE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/console/site");

const TEXT: &str = "text/plain; charset=utf-8";
const KINDS: [(&str, &str); 4] = [
    (".html", "text/html; charset=utf-8"),
    (".js", "text/javascript; charset=utf-8"),
    (".css", "text/css; charset=utf-8"),
    (".svg", "image/svg+xml"),
];
const HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'",
    ),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-cache"),
];

/// What the services give the pages.
pub(crate) trait Backstage: Send + Sync {
    /// Whether this `Authorization` is an admin's, read-only or not.
    fn admits(&self, authorization: &str) -> bool;
    fn metrics(&self) -> String;
}

/// Answers GET and HEAD, and passes the rest on.
#[derive(Clone)]
pub(super) struct Pages<S> {
    pub(super) inner: S,
    pub(super) hosts: Hosts,
    pub(super) backstage: Arc<dyn Backstage>,
    pub(super) is_on_loopback: bool,
}

type Page = (StatusCode, &'static str, Bytes);

impl<S> Service<Request<Body>> for Pages<S>
where
    S: Service<Request<Body>, Response = Response<Body>, Future: Send + 'static>,
    S::Error: Send + 'static,
{
    type Response = Response<Body>;
    type Error = S::Error;
    type Future = BoxFuture<Self::Response, Self::Error>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        if !matches!(*request.method(), Method::GET | Method::HEAD) {
            return Box::pin(self.inner.call(request));
        }
        let (status, kind, bytes) = self.page(&request);
        let bytes = if request.method() == Method::HEAD { Bytes::new() } else { bytes };
        let mut response = Response::new(Body::new(Full::new(bytes)));
        *response.status_mut() = status;
        let challenge =
            (status == StatusCode::UNAUTHORIZED).then_some(("www-authenticate", "Bearer"));
        for (name, value) in HEADERS.into_iter().chain([("content-type", kind)]).chain(challenge) {
            response.headers_mut().insert(name, HeaderValue::from_static(value));
        }
        Box::pin(std::future::ready(Ok(response)))
    }
}

impl<S> Pages<S> {
    fn page(&self, request: &Request<Body>) -> Page {
        let (path, headers) = (request.uri().path(), request.headers());
        let value = |name| headers.get(name).map(HeaderValue::as_bytes);
        let host = hosts::host_of(request.uri(), value(header::HOST));
        if value(header::ORIGIN).is_some_and(|origin| !hosts::is_own(origin, host)) {
            return refusal(StatusCode::FORBIDDEN, "pages from another origin may not read this\n");
        }
        let token = headers.get(header::AUTHORIZATION).and_then(|it| it.to_str().ok());
        // A scraper has a token, and may use any name.
        if path == "/metrics" && token.is_some_and(|token| self.backstage.admits(token)) {
            return self.metrics(request);
        }
        let is_proxied =
            ["forwarded", "x-forwarded-for"].iter().any(|it| headers.contains_key(*it));
        if path == "/metrics" && (is_proxied || !self.is_on_loopback) {
            let remedy = "send `Authorization: Bearer TOKEN`, with the token from admin.token\n";
            return refusal(StatusCode::UNAUTHORIZED, remedy);
        }
        if !self.hosts.expects(host) {
            let remedy =
                "this server does not answer to that name; start it with --allow-host NAME\n";
            return refusal(StatusCode::FORBIDDEN, remedy);
        }
        let name = match path {
            "/metrics" => return self.metrics(request),
            "/console/descriptors.bin" => {
                let descriptors = Bytes::from_static(demesne_protocol::FILE_DESCRIPTOR_SET);
                return (StatusCode::OK, "application/octet-stream", descriptors);
            }
            "/" | "/console" => "index.html",
            _ => path.strip_prefix("/console/").unwrap_or_default(),
        };
        let kind = KINDS.iter().find(|(ending, _)| name.ends_with(ending));
        match kind.zip(SITE.get_file(name)) {
            Some(((_, kind), file)) => (StatusCode::OK, kind, file.contents().into()),
            None => refusal(StatusCode::NOT_FOUND, "there is no such page; the console is at /\n"),
        }
    }

    fn metrics(&self, request: &Request<Body>) -> Page {
        request.extensions().get::<Peer>().into_iter().for_each(Peer::recognise);
        let kind = "text/plain; version=0.0.4; charset=utf-8";
        (StatusCode::OK, kind, self.backstage.metrics().into())
    }
}

fn refusal(status: StatusCode, cause: &'static str) -> Page {
    (status, TEXT, cause.into())
}
