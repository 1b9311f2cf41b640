//! The asset service.

use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use demesne_protocol::v1::{self, asset_service_server::AssetService};
use tonic::{Request, Response, Status};

use super::accounts::Accounts;
use crate::folder::Assets;
use crate::limits;

pub(super) struct AssetShelf {
    accounts: Arc<Accounts>,
    list: Vec<v1::Asset>,
    by_hash: HashMap<Vec<u8>, Bytes>,
}

impl AssetShelf {
    pub(super) fn new(assets: Assets, accounts: Arc<Accounts>) -> Self {
        let (mut list, mut by_hash) = (Vec::new(), HashMap::new());
        for (path, asset) in assets.0 {
            list.push(v1::Asset { path, hash: asset.hash.into(), size: asset.bytes.len() as u64 });
            by_hash.insert(asset.hash.into(), asset.bytes);
        }
        Self { accounts, list, by_hash }
    }
}

#[tonic::async_trait]
impl AssetService for AssetShelf {
    async fn list_assets(
        &self,
        request: Request<v1::ListAssetsRequest>,
    ) -> Result<Response<v1::ListAssetsResponse>, Status> {
        self.accounts.sessions.admit(&request)?;
        Ok(Response::new(v1::ListAssetsResponse { assets: self.list.clone() }))
    }

    async fn fetch_asset(
        &self,
        request: Request<v1::FetchAssetRequest>,
    ) -> Result<Response<v1::FetchAssetResponse>, Status> {
        self.accounts.sessions.admit(&request)?;
        let v1::FetchAssetRequest { hash, offset } = request.into_inner();
        let unknown =
            || Status::not_found("no file has that hash; ListAssets gives those there are");
        let file = self.by_hash.get(&hash).ok_or_else(unknown)?;
        let rest = usize::try_from(offset).ok().and_then(|offset| file.get(offset..));
        let past_end = || Status::out_of_range(format!("the file has only {} bytes", file.len()));
        let chunk = rest.ok_or_else(past_end)?.chunks(limits::ASSET_CHUNK_BYTES).next();
        Ok(Response::new(v1::FetchAssetResponse { bytes: chunk.unwrap_or_default().into() }))
    }
}
