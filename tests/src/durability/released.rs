//! What released kits have stored. The fixture is never made again: a change that fails here needs a migration.

use demesne_voxel::IVec3;

use crate::support::TestServer;
use crate::voxel::Miner;
use crate::zones::next_message;

/// Ada took the relic, wrote to Bo, woke some monsters in the dungeon, and dug up one block.
const REALMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/saves/realms-format-2.backup");
const ADA: &str = "200715";

#[tokio::test(flavor = "multi_thread")]
async fn a_save_of_the_three_bundled_games_opens_whole_and_plays_on() {
    let server = TestServer::start(&["--world", "realms", "--restore", REALMS, "--paused"]);
    let count = |command: String| server.run(command).as_array().unwrap().len();
    for (zone, entities) in [("island", 653), ("dungeon", 59), ("blocks", 19)] {
        assert_eq!(server.run(format!("status --zone {zone}"))["entities"], entities);
        server.run(format!("step 120 --zone {zone}"));
        server.run(format!("resume --zone {zone}"));
    }
    let letter = next_message(&mut server.join("Bo").await).await;
    assert_eq!(letter, "Mail from Ada: Meet me among the blocks");

    let mut ada = Miner::join(&server.url, "Ada");
    assert_eq!(count(format!("find --zone blocks --type relic --in {ADA}")), 1);
    assert_eq!(["torch", "apple", "dirt"].map(|item| ada.count(item)), [8, 3, 1]);
    assert_eq!([66, 65].map(|y| ada.name(IVec3::new(1, y, 1))), ["air", "dirt"]);
    // Land that nobody has changed is generated anew, and must be as it was.
    for top in [[-24, 65, 14], [-12, 65, 7], [12, 64, -7], [24, 61, -14]].map(IVec3::from) {
        ada.until("that land has come", |it| !it.name(top).is_empty());
        assert_eq!([top, top + IVec3::Y].map(|cell| ada.name(cell)), ["grass", "air"]);
    }
    assert!(!server.log().contains("failed"), "{}", server.log());
}
