//! A world's models and sounds.

use std::time::Duration;

use demesne_protocol::v1::{self, asset_service_client::AssetServiceClient};
use sha2::{Digest, Sha256};

use crate::{Error, connection::AuthorisedChannel};

const MOST_BYTES: u64 = 64 << 20;
/// Each call counts against the session's rate, of which this leaves a third for its actions.
const CALL_GAP: Duration = Duration::from_millis(15);

/// Fetches the files that a world's properties name. Clones share the session that it came from.
#[derive(Clone, Debug)]
pub struct Assets(AssetServiceClient<AuthorisedChannel>);

/// One of a world's files.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Asset {
    /// Its place in the world's folder. It is the server's word, so do not use it as a file name.
    pub path: String,
    /// The SHA-256 of its bytes.
    pub hash: [u8; 32],
    /// Its length, at most 64 MiB.
    pub size: u64,
}

impl Assets {
    pub(crate) fn new(channel: AuthorisedChannel) -> Self {
        Self(AssetServiceClient::new(channel))
    }

    /// All the files, in order of path.
    pub async fn list(&self) -> Result<Vec<Asset>, Error> {
        let list = self.0.clone().list_assets(v1::ListAssetsRequest {}).await?.into_inner();
        let read = |v1::Asset { path, hash, size }| {
            (size <= MOST_BYTES).then_some(Asset { path, hash: hash.try_into().ok()?, size })
        };
        let assets: Option<_> = list.assets.into_iter().map(read).collect();
        assets.ok_or(Error::BadAnswer("lists a file with no hash, or of over 64 MiB"))
    }

    /// The bytes of one file, which have been checked against its hash.
    pub async fn fetch(&self, asset: &Asset) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        while (bytes.len() as u64) < asset.size {
            tokio::time::sleep(CALL_GAP).await;
            let (hash, offset) = (asset.hash.into(), bytes.len() as u64);
            let chunk = self.0.clone().fetch_asset(v1::FetchAssetRequest { hash, offset }).await?;
            if chunk.get_ref().bytes.is_empty() {
                break;
            }
            bytes.extend(chunk.into_inner().bytes);
        }
        asset.is(&bytes).then_some(bytes).ok_or(Error::BadAnswer("is not the file that it lists"))
    }
}

impl Asset {
    /// Whether these are its bytes.
    pub fn is(&self, bytes: &[u8]) -> bool {
        <[u8; 32]>::from(Sha256::digest(bytes)) == self.hash
    }

    /// Whether a property that says `path` means this file. Letter case, the kind of slash and
    /// spaces around it do not matter.
    pub fn is_at(&self, path: &str) -> bool {
        let plain = |path: &str| {
            let parts = path.trim().split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
            Vec::from_iter(parts.map(str::to_lowercase))
        };
        plain(&self.path) == plain(path)
    }
}
