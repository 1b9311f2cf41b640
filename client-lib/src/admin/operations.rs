//! Watching a live world, and changing its rules and content. These calls speak in the
//! [protocol's own messages](v1), which `operations.proto` describes.

use demesne_protocol::v1::{self, operations_service_client::OperationsServiceClient};

use super::{Admin, Filter};
use crate::{Description, EntityId, Error, connection::AuthorisedChannel};

impl Admin {
    /// The `limit` entities with the lowest ids that pass the filter, in order: at most 10,000.
    /// For the next page, give the last as [`Filter::after`].
    pub async fn find_first(&self, filter: Filter, limit: u32) -> Result<Vec<Description>, Error> {
        let request = v1::FindRequest { limit: Some(limit), ..filter.into_request() };
        let found = self.client().find(request).await?.into_inner().entities;
        Ok(found.into_iter().map(Description::from).collect())
    }

    /// Every type, in order of name.
    pub async fn types(&self) -> Result<Vec<v1::TypeOutline>, Error> {
        Ok(self.operations().list_types(v1::ListTypesRequest {}).await?.into_inner().types)
    }

    /// The characters that are in the world.
    pub async fn players(&self) -> Result<Vec<v1::PlayingCharacter>, Error> {
        Ok(self.operations().list_players(v1::ListPlayersRequest {}).await?.into_inner().players)
    }

    /// A little about each of at most 5,000 entities. Those that are gone are left out.
    pub async fn outlines(&self, ids: &[EntityId]) -> Result<Vec<v1::EntityOutline>, Error> {
        let request = v1::OutlineRequest { ids: ids.iter().map(|id| id.0).collect() };
        Ok(self.operations().outline(request).await?.into_inner().entities)
    }

    /// One page of an entity's children.
    pub async fn children(&self, request: v1::ListChildrenRequest) -> Result<v1::Outlines, Error> {
        Ok(self.operations().list_children(request).await?.into_inner())
    }

    /// What has happened since the last call. Ops are kept only while this is called every few seconds.
    pub async fn tail(&self, request: v1::TailRequest) -> Result<v1::TailResponse, Error> {
        Ok(self.operations().tail(request).await?.into_inner())
    }

    /// Tick times, clients, bandwidth and the store's lag, for each second of the last ten minutes.
    pub async fn history(&self) -> Result<v1::HistoryResponse, Error> {
        Ok(self.operations().history(v1::HistoryRequest::default()).await?.into_inner())
    }

    /// One page of the audit log, newest first.
    pub async fn audit(&self, request: v1::AuditRequest) -> Result<v1::AuditResponse, Error> {
        Ok(self.operations().audit(request).await?.into_inner())
    }

    /// Tells every player, and returns how many there are.
    pub async fn announce(&self, text: &str) -> Result<u64, Error> {
        let request = v1::AnnounceRequest { text: text.to_owned() };
        Ok(self.operations().announce(request).await?.into_inner().players)
    }

    /// Has the server read its world folder again. Mistakes in the folder are no `Err`: they are the
    /// answer's `problems`, and then it is not `applied`.
    pub async fn reload(&self, request: v1::ReloadRequest) -> Result<v1::ReloadResponse, Error> {
        Ok(self.operations().reload(request).await?.into_inner())
    }

    /// Places a group of entities. Mistakes in the file come as they do from [`reload`](Self::reload).
    pub async fn apply(&self, request: v1::ApplyRequest) -> Result<v1::ApplyResponse, Error> {
        Ok(self.operations().apply(request).await?.into_inner())
    }

    pub(super) fn operations(&self) -> OperationsServiceClient<AuthorisedChannel> {
        self.operations.clone()
    }
}
