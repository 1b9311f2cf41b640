//! The gRPC services. They check who is calling and translate; the world decides the rest.

mod accounts;
mod admin;
mod assets;
mod backups;
mod before;
mod deeds;
mod dispatch;
mod gate;
mod intents;
mod moderation;
mod names;
mod operations;
mod passwords;
mod play;
mod queries;
mod sessions;
mod sharing;
mod throttle;

use std::sync::Arc;

use demesne_persistence::Role;
use demesne_protocol::FILE_DESCRIPTOR_SET;
use demesne_protocol::v1::admin_service_server::{self, AdminServiceServer};
use demesne_protocol::v1::asset_service_server::AssetServiceServer;
use demesne_protocol::v1::operations_service_server::OperationsServiceServer;
use demesne_protocol::v1::play_service_server::{self, PlayServiceServer};
use tokio::task::JoinSet;
use tonic::Status;
use tonic::metadata::MetadataMap;
use tonic::service::Routes;
use tonic::service::interceptor::InterceptedService;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use self::before::Before;
pub(crate) use self::gate::admin_method;
use crate::audit::Audit;
use crate::limits;
use crate::listener::{Admission, Backstage};
use crate::metrics;
use crate::realm::Realm;

/// The empty name is the server as a whole.
const HEALTH_NAMES: [&str; 3] =
    ["", play_service_server::SERVICE_NAME, admin_service_server::SERVICE_NAME];

struct Scraping(gate::Gate, Arc<Realm>);

/// What they must keep doing goes into `chores`.
pub(crate) async fn routes(
    realm: &Arc<Realm>,
    audit: Audit,
    admin_token: &str,
    admission: Admission,
    chores: &mut JoinSet<()>,
) -> (Routes, HealthReporter, Arc<dyn Backstage>) {
    let accounts =
        Arc::new(accounts::Accounts::new(realm.store.clone(), admission, realm.has_zones()));
    if realm.has_zones() {
        chores.spawn(accounts.clone().follow_revisions());
    }
    let gate = gate::Gate::new(admin_token, &realm.card.secret, accounts.clone());
    let (adoption, dispatch) =
        (sharing::Adoption(accounts.clone(), gate.clone()), dispatch::Dispatch::new(realm.clone()));
    let backstage = Arc::new(Scraping(gate.clone(), realm.clone()));
    let play = PlayServiceServer::new(play::Play::new(realm.clone(), accounts.clone()))
        .max_decoding_message_size(limits::PLAY_MESSAGE_BYTES);
    let assets = AssetServiceServer::new(assets::AssetShelf::new(realm.clone(), accounts.clone()))
        .max_decoding_message_size(limits::PLAY_MESSAGE_BYTES);
    let admin = AdminServiceServer::new(admin::Admin::new(realm.clone(), accounts, audit.clone()))
        .max_decoding_message_size(limits::ADMIN_MESSAGE_BYTES);
    let admin = InterceptedService::new(Before(admin, dispatch.clone()), gate.clone());
    let operations =
        OperationsServiceServer::new(operations::Operations { realm: realm.clone(), audit })
            .max_decoding_message_size(limits::ADMIN_MESSAGE_BYTES);
    let operations = InterceptedService::new(Before(operations, dispatch), gate);

    let (reporter, health) = tonic_health::server::health_reporter();
    report(&reporter, ServingStatus::Serving).await;
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let small = limits::PUBLIC_MESSAGE_BYTES;
    const SOUND: &str = "the descriptors were built with the server";
    let routes = Routes::new(Before(play, adoption.clone()))
        .add_service(Before(assets, adoption.clone()))
        .add_service(Before(admin, adoption.clone()))
        .add_service(Before(operations, adoption))
        .add_service(health.max_decoding_message_size(small))
        .add_service(reflection().build_v1().expect(SOUND).max_decoding_message_size(small))
        .add_service(reflection().build_v1alpha().expect(SOUND).max_decoding_message_size(small));
    (routes, reporter, backstage)
}

impl Backstage for Scraping {
    fn admits(&self, authorization: &str) -> bool {
        let caller = token_in(authorization).and_then(|token| self.0.identify(token).ok());
        caller.is_some_and(|(_, role)| role != Role::Player)
    }

    fn metrics(&self) -> String {
        metrics::exposition(&self.1.all_hosted())
    }
}

pub(crate) async fn report_stopping(reporter: &HealthReporter) {
    report(reporter, ServingStatus::NotServing).await;
}

async fn report(reporter: &HealthReporter, status: ServingStatus) {
    for name in HEALTH_NAMES {
        reporter.set_service_status(name, status).await;
    }
}

fn bearer(metadata: &MetadataMap) -> Result<&str, Status> {
    let value = metadata.get("authorization").and_then(|value| value.to_str().ok());
    value.and_then(token_in).ok_or_else(|| {
        Status::unauthenticated("the call has no token; send `authorization: Bearer TOKEN`")
    })
}

fn token_in(authorization: &str) -> Option<&str> {
    let (scheme, token) = authorization.trim().split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
