//! Who may make which call to the admin service and the operations service.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use demesne_persistence::Role;
use demesne_protocol::v1;
use subtle::ConstantTimeEq;
use tonic::service::Interceptor;
use tonic::{Request, Status};

use super::accounts::Accounts;
use crate::audit::Operator;
use crate::listener::{CallUri, Peer};

/// What a read-only admin may call. A call that is added is refused until it is listed.
/// `Backup` changes nothing, but it holds the hashes of passwords.
const READING: &[&str] = &[
    "Audit",
    "Find",
    "Get",
    "GetAccount",
    "Ground",
    "History",
    "Identify",
    "InBox",
    "InSphere",
    "ListAccounts",
    "ListChildren",
    "ListPlayers",
    "ListTypes",
    "ListZones",
    "Map",
    "Nearest",
    "Outline",
    "Ray",
    "Relief",
    "SeenBy",
    "Sees",
    "Status",
    "Tail",
    "Uses",
    "Why",
];

/// The metadata in which another server says whose call it passes on.
pub(super) const OPERATOR_KEY: &str = "demesne-operator";

#[derive(Clone)]
pub(super) struct Gate {
    admin_token: Arc<str>,
    /// What the other servers of this world show.
    secret: Arc<str>,
    accounts: Arc<Accounts>,
}

impl Gate {
    pub(super) fn new(admin_token: &str, secret: &str, accounts: Arc<Accounts>) -> Self {
        Self { admin_token: admin_token.into(), secret: secret.into(), accounts }
    }

    /// Whether it is one of this server's own, and so no session's.
    pub(super) fn is_own(&self, token: &str) -> bool {
        is(token, &self.admin_token) || is(token, &self.secret)
    }

    /// The name and the role of the caller.
    pub(super) fn identify(&self, token: &str) -> Result<(String, Role), Status> {
        if is(token, &self.admin_token) {
            return Ok(("admin.token".to_owned(), Role::Admin));
        }
        let session = self.accounts.sessions.find(token)?.ok_or_else(|| {
            Status::unauthenticated(
                "the token is wrong or has expired; use admin.token from the server's data folder, \
                 or log in as an admin",
            )
        })?;
        let role = session.standing().role;
        if role != Role::Admin {
            session.charge()?;
        }
        Ok((session.account.clone(), role))
    }
}

impl Interceptor for Gate {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        let (token, peer) = (super::bearer(request.metadata())?, Peer::of(&request)?);
        let passed_on = request.metadata().get(OPERATOR_KEY).filter(|_| is(token, &self.secret));
        let (name, from, role) = match passed_on.and_then(|it| read(it.as_bytes())) {
            Some(operator) => operator,
            None => {
                let (name, role) = self.identify(token)?;
                (name, peer.address.map_or_else(|| "local".to_owned(), |it| it.to_string()), role)
            }
        };
        peer.recognise();
        let shown = if role == Role::Admin { v1::Role::Admin } else { v1::Role::ReadOnly };
        request.extensions_mut().insert(Operator { name, from, role: shown });
        let uri = request.extensions().get::<CallUri>();
        let name = uri.and_then(|uri| admin_method(uri.0.path()));
        let only_reads = name.is_some_and(|name| READING.contains(&name));
        match role {
            Role::Admin => Ok(request),
            Role::ReadOnly if only_reads => Ok(request),
            Role::ReadOnly => Err(Status::permission_denied(
                "the account is read-only, and that needs the role admin",
            )),
            _ => Err(Status::permission_denied(
                "the account is a player's; an admin can change that with `world-admin role`",
            )),
        }
    }
}

fn is(token: &str, secret: &str) -> bool {
    token.as_bytes().ct_eq(secret.as_bytes()).into()
}

/// For [`OPERATOR_KEY`].
pub(super) fn spell(Operator { name, from, role }: &Operator) -> String {
    STANDARD.encode(serde_json::json!([name, from, *role == v1::Role::Admin]).to_string())
}

fn read(spelt: &[u8]) -> Option<(String, String, Role)> {
    let (name, from, is_admin) = serde_json::from_slice(&STANDARD.decode(spelt).ok()?).ok()?;
    Some((name, from, if is_admin { Role::Admin } else { Role::ReadOnly }))
}

/// The method that `path` calls, if it is of a service for admins.
pub(crate) fn admin_method(path: &str) -> Option<&str> {
    let services = ["/demesne.v1.AdminService/", "/demesne.v1.OperationsService/"];
    services.into_iter().find_map(|service| path.strip_prefix(service))
}
