//! Takes an admin's call to its zone: here, or by way of the server that has it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use demesne_persistence::Card;
use demesne_protocol::ZONE_KEY;
use http::{HeaderMap, HeaderValue, Request, Response, header};
use tonic::Status;
use tonic::body::Body;
use tonic::transport::{Channel, Endpoint};
use tower::ServiceExt;

use super::before::Step;
use super::gate::{self, OPERATOR_KEY};
use crate::audit::Operator;
use crate::listener::pinned;
use crate::realm::{Hosted, Realm, Site};

/// The calls that any server answers by itself.
const OF_NO_ZONE: [&str; 14] = [
    "Audit",
    "Backup",
    "Ban",
    "Drain",
    "GetAccount",
    "Identify",
    "Kick",
    "ListAccounts",
    "ListZones",
    "Mute",
    "ResetPassword",
    "SetRole",
    "Unban",
    "Unmute",
];
/// A server that answers no ping for this long is given up.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub(super) struct Dispatch {
    realm: Arc<Realm>,
    /// By each server's secret, which is new with each start.
    peers: Arc<Mutex<HashMap<String, Channel>>>,
}

/// The zone that a call is about.
pub(super) fn zone_of<T>(request: &tonic::Request<T>) -> Result<Arc<Hosted>, Status> {
    request.extensions().get().cloned().ok_or_else(|| Status::internal("the call has no zone"))
}

impl Step for Dispatch {
    async fn take(self, mut request: Request<Body>) -> Result<Request<Body>, Response<Body>> {
        if gate::admin_method(request.uri().path()).is_none_or(|name| OF_NO_ZONE.contains(&name)) {
            return Ok(request);
        }
        let wanted = request.headers().get(ZONE_KEY).map(|it| it.to_str().unwrap_or_default());
        match self.realm.site(wanted).map_err(Status::into_http)? {
            Site::Here(hosted) => {
                request.extensions_mut().insert(hosted);
                Ok(request)
            }
            Site::There(card) => {
                Err(self.forward(request, &card).await.unwrap_or_else(Status::into_http))
            }
        }
    }
}

impl Dispatch {
    pub(super) fn new(realm: Arc<Realm>) -> Self {
        Self { realm, peers: Arc::default() }
    }

    async fn forward(&self, request: Request<Body>, card: &Card) -> Result<Response<Body>, Status> {
        let (parts, body) = request.into_parts();
        let operator = parts
            .extensions
            .get::<Operator>()
            .filter(|_| !parts.headers.contains_key(OPERATOR_KEY));
        let operator =
            operator.ok_or_else(|| Status::unavailable("the zone is changing hands; try again"))?;
        let value = |text: String| {
            HeaderValue::try_from(text).map_err(|it| Status::internal(it.to_string()))
        };
        let mut secret = value(format!("Bearer {}", card.secret))?;
        secret.set_sensitive(true);
        let mut headers = HeaderMap::from_iter([
            (header::CONTENT_TYPE, HeaderValue::from_static("application/grpc")),
            (header::TE, HeaderValue::from_static("trailers")),
            (header::AUTHORIZATION, secret),
        ]);
        headers.insert(OPERATOR_KEY, value(gate::spell(operator))?);
        parts
            .headers
            .get(ZONE_KEY)
            .into_iter()
            .for_each(|zone| _ = headers.insert(ZONE_KEY, zone.clone()));
        let mut onward = Request::new(body);
        (*onward.method_mut(), *onward.uri_mut(), *onward.headers_mut()) =
            (parts.method, parts.uri, headers);
        *onward.version_mut() = http::Version::HTTP_2;

        let lost = |error: &dyn std::error::Error| {
            let cause =
                std::iter::successors(Some(error), |it| it.source()).last().unwrap_or(error);
            Status::unavailable(format!(
                "the zone's server, at {}, cannot be reached: {cause}",
                card.address
            ))
        };
        let channel = self.channel(card).map_err(|it| lost(&*it))?;
        channel.oneshot(onward).await.map_err(|it| lost(&it))
    }

    fn channel(&self, card: &Card) -> Result<Channel, tonic::codegen::StdError> {
        let mut peers = self.peers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(channel) = peers.get(&card.secret) {
            return Ok(channel.clone());
        }
        let members = self.realm.members();
        peers.retain(|secret, _| members.iter().any(|it| it.card.secret == *secret));
        let endpoint = Endpoint::from_shared(card.address.clone())?
            .connect_timeout(PATIENCE)
            .tcp_nodelay(true);
        let endpoint = endpoint.http2_keep_alive_interval(PATIENCE).keep_alive_timeout(PATIENCE);
        let channel = pinned::secure(endpoint, card.certificate.as_deref())?.connect_lazy();
        Ok(peers.entry(card.secret.clone()).or_insert(channel).clone())
    }
}
