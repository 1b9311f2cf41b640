//! The asset service.

use std::sync::Arc;

use demesne_protocol::v1::{self, asset_service_server::AssetService};
use tokio::sync::watch;
use tonic::{Request, Response, Status};

use super::accounts::Accounts;
use crate::folder::Assets;
use crate::limits;

pub(super) struct AssetShelf {
    accounts: Arc<Accounts>,
    /// A reload replaces them.
    assets: watch::Receiver<Assets>,
}

impl AssetShelf {
    pub(super) fn new(assets: watch::Receiver<Assets>, accounts: Arc<Accounts>) -> Self {
        Self { accounts, assets }
    }
}

#[tonic::async_trait]
impl AssetService for AssetShelf {
    async fn list_assets(
        &self,
        request: Request<v1::ListAssetsRequest>,
    ) -> Result<Response<v1::ListAssetsResponse>, Status> {
        self.accounts.sessions.admit(&request)?;
        let assets = self.assets.borrow();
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
        self.accounts.sessions.admit(&request)?;
        let v1::FetchAssetRequest { hash, offset } = request.into_inner();
        let unknown =
            || Status::not_found("no file has that hash; ListAssets gives those there are");
        let assets = self.assets.borrow();
        let file = &assets.0.values().find(|asset| asset.hash == *hash).ok_or_else(unknown)?.bytes;
        let rest = usize::try_from(offset).ok().and_then(|offset| file.get(offset..));
        let past_end = || Status::out_of_range(format!("the file has only {} bytes", file.len()));
        let chunk = rest.ok_or_else(past_end)?.chunks(limits::ASSET_CHUNK_BYTES).next();
        Ok(Response::new(v1::FetchAssetResponse { bytes: chunk.unwrap_or_default().into() }))
    }
}
