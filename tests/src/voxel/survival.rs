//! A first day and night.

use std::fs;

use demesne_voxel::IVec3;
use demesne_voxel::wire::intent::Kind as Intent;
use serde_json::Value;
use tempfile::TempDir;

use super::Miner;
use crate::support::{Proxy, TestServer, command, stdout_of};

/// The classic game as a level wood, in which trees come down sooner.
const WOOD: &str = "
extends = 'classic'
graphics.view-radius = 2
world = { hour = 22, day-length = 0 }
blocks.log.hardness = 0.4
player.kit = ['switch', 'wire', 'lamp']
[mobs]
zombie = { health = 6, speed = 6, sight = 40, spawn = { on = 'grass', most = 1, every = 0.5 }, damage = 0.1 }
skeleton = false
puffball = false
[generation]
hills = 0
caves = 0
biomes = { plains = false, desert = false, highlands = false, peaks = false, forest.plants = { tall-grass = 0, poppy = 0 } }";

#[test]
fn a_lagging_player_chops_crafts_digs_wires_and_fights_while_another_watches_and_a_kill_loses_nothing()
 {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("world.toml"), "tick-rate = 60\nrulesets = ['voxel']").unwrap();
    fs::write(folder.path().join("voxel.toml"), WOOD).unwrap();
    let record = folder.path().join("night.rec");
    let mut server = TestServer::start(&[
        "--world",
        folder.path().to_str().unwrap(),
        "--record",
        record.to_str().unwrap(),
    ]);
    let mut bo = Miner::join(&server.url, "Bo");
    let home = bo.cell();
    server.run(format!(
        "move {} --pos {},{},{}",
        bo.client.replica().character().unwrap().id(),
        home.x,
        home.y + 30,
        home.z
    ));
    server.run(format!(
        r#"set {} {{"speed-flight": 1}}"#,
        bo.client.replica().character().unwrap().id()
    ));
    let proxy = Proxy::to(&server.url);
    let mut ada = Miner::join(&proxy.url, "Ada");

    let around = (0..25 * 25).map(|it| home + IVec3::new(it % 25 - 12, 0, it / 25 - 12));
    let tree = around
        .filter(|&it| ada.name(it) == "log")
        .min_by_key(|it| it.distance_squared(home))
        .unwrap();
    ada.walk_to(tree + (home - tree).signum());
    (0..3).for_each(|up| ada.mine(tree + IVec3::Y * up));
    ada.walk_to(tree);
    ada.until("she has the logs", |it| it.count("log") == 3);
    [("planks", 3), ("stick", 1), ("wood-pick", 1)]
        .into_iter()
        .for_each(|(recipe, times)| ada.craft(recipe, times));
    let [hole, wall, switch, wire, lamp] =
        [[1, -1, 0], [-1, 0, 0], [-1, 0, 1], [0, 0, 1], [1, 0, 1]].map(|it| tree + IVec3::from(it));
    ada.mine(hole);
    ada.until("she has the dirt", |it| it.count("dirt") == 1);
    for (item, cell) in [("switch", switch), ("wire", wire), ("lamp", lamp), ("planks", wall)] {
        ada.hold(item);
        // The zombie may stand there.
        while ada.attempt(Intent::Place(cell.into())).is_err() {
            ada.fight("zombie");
        }
    }
    ada.attempt(Intent::Operate(switch.into())).unwrap();
    bo.until("he sees the lamp shine", |it| {
        it.is_on(lamp) && it.mirror.light(lamp + IVec3::Y).unwrap().block() == 14
    });
    ada.hold("wood-pick");
    ada.fight("zombie");

    let end = server.run("pause");
    ada.attempt(Intent::Select(3)).unwrap();
    let scene = |it: &Miner| {
        (
            [tree, hole, wall, switch, wire, lamp].map(|cell| it.name(cell).to_owned()),
            it.is_on(lamp),
        )
    };
    let expected = (["air", "air", "planks", "switch", "wire", "lamp"].map(str::to_owned), true);
    assert_eq!([scene(&ada), scene(&bo)], [expected.clone(), expected.clone()]);
    drop((ada, bo));
    server.restart(&[]);
    let ada = Miner::join(&server.url, "Ada");
    assert_eq!(scene(&ada), expected);
    assert_eq!(
        ["log", "planks", "stick", "wood-pick", "dirt", "lamp"].map(|it| ada.count(it)),
        [0, 6, 2, 1, 1, 0]
    );

    let replay: Value = serde_json::from_str(&stdout_of(
        command("world-server").args(["replay", "--json"]).arg(record),
    ))
    .unwrap();
    assert!(
        replay["diverged_at"].is_null()
            && replay["ticks"].as_u64().unwrap() + 120 >= end["tick"].as_u64().unwrap(),
        "{replay}"
    );
}
