//! Who may make which call to the admin service.

use std::sync::Arc;

use demesne_persistence::Role;
use subtle::ConstantTimeEq;
use tonic::service::Interceptor;
use tonic::{Request, Status};

use super::accounts::Accounts;
use crate::listener::{CallUri, Peer};

/// What a read-only admin may call. A call that is added is refused until it is listed.
/// `Backup` changes nothing, but it holds the hashes of passwords.
const READING: &[&str] = &[
    "Find",
    "Get",
    "GetAccount",
    "Ground",
    "InBox",
    "InSphere",
    "ListAccounts",
    "Nearest",
    "Ray",
    "SeenBy",
    "Sees",
    "Status",
    "Uses",
    "Why",
];

#[derive(Clone)]
pub(super) struct Gate {
    admin_token: Arc<str>,
    accounts: Arc<Accounts>,
}

impl Gate {
    pub(super) fn new(admin_token: &str, accounts: Arc<Accounts>) -> Self {
        Self { admin_token: admin_token.into(), accounts }
    }

    fn role(&self, token: &str) -> Result<Role, Status> {
        if token.as_bytes().ct_eq(self.admin_token.as_bytes()).into() {
            return Ok(Role::Admin);
        }
        let session = self.accounts.sessions.find(token)?.ok_or_else(|| {
            Status::unauthenticated(
                "the token is wrong or has expired; use admin.token from the server's data folder, \
                 or log in as an admin",
            )
        })?;
        let role = session.standing().role;
        if role == Role::Admin { Ok(role) } else { session.charge().map(|()| role) }
    }
}

impl Interceptor for Gate {
    fn call(&mut self, request: Request<()>) -> Result<Request<()>, Status> {
        let role = self.role(super::bearer(request.metadata())?)?;
        Peer::of(&request)?.recognise();
        let uri = request.extensions().get::<CallUri>();
        let name = uri.and_then(|uri| uri.0.path().strip_prefix("/demesne.v1.AdminService/"));
        let only_reads = name.is_some_and(|name| READING.contains(&name));
        match role {
            Role::Admin => Ok(request),
            Role::ReadOnly if only_reads => Ok(request),
            Role::ReadOnly => Err(Status::permission_denied(
                "the account is read-only, and that needs the role admin",
            )),
            Role::Player => Err(Status::permission_denied(
                "the account is a player's; an admin can change that with `world-admin role`",
            )),
        }
    }
}
