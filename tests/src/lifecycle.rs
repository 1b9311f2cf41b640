//! The whole job: a world from a heightmap, two players, an item, and a crash.

use std::fs::File;
use std::path::Path;

use demesne_client_lib::admin::{Destination, NewEntity};
use demesne_client_lib::{Admin, EntityId, Event, Player, Props, Vec3};
use tempfile::TempDir;

use crate::support::{PATIENCE, TestServer, command, promptly, sample, stdout_of};

/// The length of the strip that the players walk along.
const STRIP_M: u16 = 12;

#[tokio::test]
async fn a_world_from_a_heightmap_is_played_and_survives_a_kill() {
    let scratch = TempDir::new().unwrap();
    let heightmap = scratch.path().join("slope.png");
    let level = |column: u16, row: u16| 10_000 + 100 * column + 40 * row;
    let mut encoder = png::Encoder::new(File::create(&heightmap).unwrap(), 48, 32);
    encoder.set_depth(png::BitDepth::Sixteen);
    let pixels =
        (0..32).flat_map(|row| (0..48).flat_map(move |column| level(column, row).to_be_bytes()));
    encoder.write_header().unwrap().write_image_data(&pixels.collect::<Vec<_>>()).unwrap();

    let height = |column, row| f32::from(level(column, row)) / 65535.0 * 100.0;
    check(
        &heightmap,
        &[(0.0, 0.0, height(0, 0)), (47.0, 3.0, height(47, 3)), (5.0, 31.0, height(5, 31))],
    )
    .await;
}

/// The heights are those of worked example 22.
#[tokio::test]
#[ignore = "needs the sample files in DEMESNE_SAMPLES"]
async fn a_world_from_a_real_heightmap_is_played_and_survives_a_kill() {
    let heights = [(10.0, 20.0, 25.954), (10.5, 20.5, 26.231), (10.75, 20.25, 26.853)];
    check(&sample("heightmaps/heightmap_16bit.png"), &heights).await;
}

async fn check(heightmap: &Path, heights: &[(f32, f32, f32)]) {
    let scratch = TempDir::new().unwrap();
    let folder = scratch.path().join("hills");
    let options = ["--cell-size", "1", "--height-range", "0,100", "--heightmap"];
    stdout_of(command("world-server").arg("new").arg(&folder).args(options).arg(heightmap));
    stdout_of(command("world-server").arg("check").arg(&folder));
    let mut server = TestServer::start(&["--world", folder.to_str().unwrap()]);
    let admin = server.admin().await;
    for &(x, z, height) in heights {
        let ground = admin.ground(x, z, None).await.unwrap().height;
        assert!(
            (ground - height).abs() < 0.001,
            "the ground at {x}, {z} is at {ground}, not {height}"
        );
    }

    let start = gentle_strip(&admin).await;
    let along = |metres: f32| start + Vec3::X * metres;
    let (mut ada, mut bo) = (server.join("Ada").await, server.join("Bo").await);
    for (player, metres) in [(&ada, 0.0), (&bo, 11.0)] {
        admin.set(player.id(), Props::from([("vis-dist".into(), 6.into())])).await.unwrap();
        admin.move_entity(player.id(), Destination::default().at(along(metres))).await.unwrap();
    }
    let axe =
        admin.create(NewEntity::of("thing").at(along(5.0)).with("name", "axe")).await.unwrap().id;
    let (ada_id, bo_id) = (ada.id(), bo.id());
    for (player, other) in [(&mut ada, bo_id), (&mut bo, ada_id)] {
        player
            .wait_until(PATIENCE, |view| view.contains(axe) && !view.contains(other))
            .await
            .unwrap();
        player.drain_events();
    }

    // They walk into each other's spheres, and out again past the margin.
    ada.walk_to(along(4.0), 0.3, PATIENCE).await.unwrap();
    bo.walk_to(along(8.0), 0.3, PATIENCE).await.unwrap();
    assert!(next_sighting(&mut ada, bo_id).await && next_sighting(&mut bo, ada_id).await);
    ada.walk_to(along(0.0), 0.3, PATIENCE).await.unwrap();
    assert!(!next_sighting(&mut ada, bo_id).await && !next_sighting(&mut bo, ada_id).await);
    ada.walk_to(along(4.0), 0.3, PATIENCE).await.unwrap();
    assert!(next_sighting(&mut ada, bo_id).await && next_sighting(&mut bo, ada_id).await);

    // Bo loses sight of the axe in Ada's inventory, and sees it again in her hand.
    promptly(ada.pick_up(axe)).await.unwrap();
    assert!(!next_sighting(&mut bo, axe).await);
    promptly(ada.wield(axe)).await.unwrap();
    assert!(next_sighting(&mut bo, axe).await);

    // Plain motion may be a second old on disk, so that second has to pass.
    let stopped_at = admin.status().await.unwrap().tick;
    crate::support::eventually(async || admin.status().await.unwrap().tick > stopped_at + 30).await;
    promptly(ada.say("all saved?")).await.unwrap();
    let places = [&ada, &bo].map(|player| player.replica().character().unwrap().pos());
    server.restart(&["--world", folder.to_str().unwrap()]);

    let (mut ada, mut bo) = (server.join("ada").await, server.join("Bo").await);
    assert_eq!((ada.id(), bo.id()), (ada_id, bo_id));
    assert!(ada.replica().tick() > stopped_at + 30, "the clock carries on");
    ada.wait_until(PATIENCE, |view| view.contains(bo_id)).await.unwrap();
    bo.wait_until(PATIENCE, |view| view.contains(axe)).await.unwrap();
    for view in [ada.replica(), bo.replica()] {
        assert_eq!([ada_id, bo_id].map(|id| view.entity(id).unwrap().pos()), places);
        assert_eq!(view.entity(ada_id).unwrap().wielded(), Some(axe));
        assert_eq!(view.entity(axe).unwrap().parent(), Some(ada_id));
        assert_eq!(view.entity(axe).unwrap().name(), Some("axe"));
    }
    assert_eq!(
        server.admin().await.status().await.unwrap().entities,
        4,
        "the root, two characters, one axe"
    );
}

/// Whether `entity` next appears to the player, or disappears.
async fn next_sighting(player: &mut Player, entity: EntityId) -> bool {
    loop {
        match promptly(player.next_event()).await.unwrap() {
            Event::Appeared(seen) if seen.id() == entity => return true,
            Event::Disappeared(seen) if seen.id() == entity => return false,
            _ => {}
        }
    }
}

/// The start of a strip along x that is flat enough to walk.
async fn gentle_strip(admin: &Admin) -> Vec3 {
    for z in (4..250_u16).step_by(3).map(|row| f32::from(row) + 0.5) {
        let mut length = 0;
        for x in (2..250_u16).map(f32::from) {
            let (Ok(first), Ok(second)) =
                (admin.ground(x + 0.25, z, None).await, admin.ground(x + 0.75, z, None).await)
            else {
                break;
            };
            length = if first.slope().max(second.slope()) < 0.35 { length + 1 } else { 0 };
            if length > STRIP_M + 1 {
                return Vec3::new(x - f32::from(STRIP_M), 0.0, z);
            }
        }
    }
    panic!("the heightmap has no gentle strip");
}
