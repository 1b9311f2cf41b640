//! The gRPC services. They check who is calling and translate; the world decides the rest.

mod accounts;
mod admin;
mod assets;
mod backups;
mod gate;
mod intents;
mod moderation;
mod names;
mod passwords;
mod play;
mod queries;
mod sessions;
mod throttle;

use std::sync::Arc;

use demesne_persistence::{Journal, Store};
use demesne_protocol::FILE_DESCRIPTOR_SET;
use demesne_protocol::v1::admin_service_server::{self, AdminServiceServer};
use demesne_protocol::v1::asset_service_server::AssetServiceServer;
use demesne_protocol::v1::play_service_server::{self, PlayServiceServer};
use tonic::Status;
use tonic::metadata::MetadataMap;
use tonic::service::Routes;
use tonic::service::interceptor::InterceptedService;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use crate::folder::Assets;
use crate::limits;
use crate::listener::Admission;
use crate::zone::ZoneHandle;

/// The empty name is the server as a whole.
const HEALTH_NAMES: [&str; 3] =
    ["", play_service_server::SERVICE_NAME, admin_service_server::SERVICE_NAME];

pub(crate) async fn routes(
    zone: &ZoneHandle,
    store: &Store,
    journal: &Journal,
    assets: Assets,
    admin_token: &str,
    admission: Admission,
) -> (Routes, HealthReporter) {
    let accounts = Arc::new(accounts::Accounts::new(store.clone(), admission));
    let play = PlayServiceServer::new(play::Play::new(zone.clone(), accounts.clone()))
        .max_decoding_message_size(limits::PLAY_MESSAGE_BYTES);
    let assets = AssetServiceServer::new(assets::AssetShelf::new(assets, accounts.clone()))
        .max_decoding_message_size(limits::PLAY_MESSAGE_BYTES);
    let admin = admin::Admin::new(zone.clone(), store.clone(), journal.clone(), accounts.clone());
    let admin =
        AdminServiceServer::new(admin).max_decoding_message_size(limits::ADMIN_MESSAGE_BYTES);
    let admin = InterceptedService::new(admin, gate::Gate::new(admin_token, accounts));

    let (reporter, health) = tonic_health::server::health_reporter();
    report(&reporter, ServingStatus::Serving).await;
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let small = limits::PUBLIC_MESSAGE_BYTES;
    const SOUND: &str = "the descriptors were built with the server";
    let routes = Routes::new(play)
        .add_service(assets)
        .add_service(admin)
        .add_service(health.max_decoding_message_size(small))
        .add_service(reflection().build_v1().expect(SOUND).max_decoding_message_size(small))
        .add_service(reflection().build_v1alpha().expect(SOUND).max_decoding_message_size(small));
    (routes, reporter)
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
    match value.and_then(|value| value.trim().split_once(' ')) {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => Ok(token.trim()),
        _ => Err(Status::unauthenticated(
            "the call has no token; send `authorization: Bearer TOKEN`",
        )),
    }
}
