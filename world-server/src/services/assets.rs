//! The asset service.

use std::sync::Arc;

use demesne_protocol::v1::{self, asset_service_server::AssetService};
use tokio::sync::watch;
use tonic::{Request, Response, Status};

use super::accounts::Accounts;
use crate::folder::Assets;
use crate::limits;
use crate::realm::Realm;

pub(super) struct AssetShelf {
    accounts: Arc<Accounts>,
    realm: Arc<Realm>,
}

impl AssetShelf {
    pub(super) fn new(realm: Arc<Realm>, accounts: Arc<Accounts>) -> Self {
        Self { accounts, realm }
    }

    /// Those of the zone in which the caller has last played here, or else of any. A reload replaces them.
    fn shelf<T>(&self, request: &Request<T>) -> Result<watch::Receiver<Assets>, Status> {
        let last = self.accounts.sessions.admit(request)?.zone().upgrade();
        let zone = last.or_else(|| self.realm.all_hosted().into_iter().next());
        Ok(zone.ok_or_else(|| Status::unavailable("this server runs no zone"))?.reloader.assets())
    }
}

#[tonic::async_trait]
impl AssetService for AssetShelf {
    async fn list_assets(
        &self,
        request: Request<v1::ListAssetsRequest>,
    ) -> Result<Response<v1::ListAssetsResponse>, Status> {
        let shelf = self.shelf(&request)?;
        let assets = shelf.borrow();
        let listed = assets.0.iter().map(|(path, asset)| v1::Asset {
            path: path.clone(),
            hash: asset.hash.into(),
            size: asset.bytes.len() as u64,
        });
        Ok(Response::new(v1::ListAssetsResponse { assets: listed.collect() }))
    }

    async fn fetch_asset(
        &self,
        request: Request<v1::FetchAssetRequest>,
    ) -> Result<Response<v1::FetchAssetResponse>, Status> {
        let shelf = self.shelf(&request)?;
        let v1::FetchAssetRequest { hash, offset } = request.into_inner();
        let unknown =
            || Status::not_found("no file has that hash; ListAssets gives those there are");
        let assets = shelf.borrow();
        let file = &assets.0.values().find(|asset| asset.hash == *hash).ok_or_else(unknown)?.bytes;
        let rest = usize::try_from(offset).ok().and_then(|offset| file.get(offset..));
        let past_end = || Status::out_of_range(format!("the file has only {} bytes", file.len()));
        let chunk = rest.ok_or_else(past_end)?.chunks(limits::ASSET_CHUNK_BYTES).next();
        Ok(Response::new(v1::FetchAssetResponse { bytes: chunk.unwrap_or_default().into() }))
    }
}
