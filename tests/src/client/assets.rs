//! The asset service.

use std::fs;

use demesne_client_lib::{Code, Connection};
use demesne_protocol::v1::{self, asset_service_client::AssetServiceClient};
use tempfile::TempDir;

use crate::support::{TestServer, with_token};

#[tokio::test]
async fn a_player_fetches_a_file_of_several_chunks_and_nobody_else_does() {
    let world = TempDir::new().unwrap();
    let bell = Vec::from_iter((0..600_000_u32).map(|at| (at % 251) as u8));
    fs::create_dir(world.path().join("sounds")).unwrap();
    fs::write(world.path().join("world.toml"), "").unwrap();
    fs::write(world.path().join("sounds/bell.wav"), &bell).unwrap();
    let server = TestServer::start(&["--world", world.path().to_str().unwrap()]);

    let session = Connection::open(&server.url).await.unwrap().login("Ada", "").await.unwrap();
    let [asset] = &session.assets().list().await.unwrap()[..] else { panic!("there is one file") };
    assert!(asset.is_at("Sounds\\Bell.wav") && asset.size == 600_000);
    assert!(session.assets().fetch(asset).await.unwrap() == bell);
    let mut unknown = asset.clone();
    unknown.hash[0] ^= 1;
    assert_eq!(session.assets().fetch(&unknown).await.unwrap_err().code(), Some(Code::NotFound));

    let mut stranger = AssetServiceClient::connect(server.url.clone()).await.unwrap();
    let request = v1::FetchAssetRequest { hash: asset.hash.into(), offset: 0 };
    let fetched = stranger.fetch_asset(with_token("guess", request)).await;
    let listed = stranger.list_assets(v1::ListAssetsRequest {}).await;
    assert_eq!(
        [fetched.unwrap_err().code(), listed.unwrap_err().code()],
        [Code::Unauthenticated; 2]
    );
}
