//! A night in a block world, at a real window.

use std::fs;

use demesne_client_lib::{Description, Vec3};
use demesne_voxel::{IVec3, cell_at};
use tempfile::TempDir;

use super::desktop::Desktop;
use super::turn_to_draw;
use super::watch::{Watch, look_down};
use crate::support::TestServer;
use crate::voxel::Miner;

const WOOD: &str = "
graphics.view-radius = 2
world = { hour = 22, day-length = 0 }
player.kit = ['switch', 'lamp']
items.pick = { tool = 'pick', speed = 10, damage = 5 }
recipes = { pick = { shape = ['pp', 'p.'], key.p = 'planks' }, planks = { from = 'log', amount = 4 } }
mobs.ghoul = { goals = 'hunt', damage = 0.1, look.biped.shirt = '#f0f' }
[generation]
hills = 0
biomes.wood = { trees = 0.01, trunk = 'log', leaves = 'leaves' }
[blocks]
stone = { hardness = 5, tool = 'pick', tier = 1 }
log = { color = '#6b5031', hardness = 0.5 }
leaves = { color = '#3f8a33', surface = 'cutout' }
planks.color = '#b8945f'
switch = { circuit = 'switch', form = 'post' }
lamp = { circuit = 'lamp', surface = 'glowing', light = 15, lit = '#ffe2a0' }";

fn stack(watch: &Watch, item: &str) -> Option<Description> {
    let ada = Some(watch.ada().id);
    watch
        .all("item")
        .into_iter()
        .find(|it| it.parent == ada && it.prop("item").and_then(|it| it.as_str()) == Some(item))
}

fn hold(watch: &Watch, desktop: &mut Desktop, item: &str) {
    desktop.until("she has it", |_| stack(watch, item).is_some());
    let stack = stack(watch, item).unwrap();
    desktop.send(&format!("key {}", stack.prop("slot").unwrap().as_i64().unwrap() + 1));
    desktop.until("it is in her hand", |_| watch.ada().equipped("hand") == Some(stack.id));
    // And so she knows of it.
    desktop.send("sleep 0.3");
}

/// Holds a button until the other player's client shows what it was for.
#[track_caller]
fn press(desktop: &mut Desktop, button: u8, bo: &mut Miner, is_done: impl Fn(&Miner) -> bool) {
    desktop.xdotool(&if button == 1 {
        "mousedown 1".to_owned()
    } else {
        format!("click {button}")
    });
    desktop.until("the watcher sees it", |_| {
        bo.frame();
        is_done(bo)
    });
    desktop.send("mouseup 1");
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan adapter"]
fn a_player_chops_a_tree_crafts_a_pick_digs_builds_lights_a_lamp_and_fights_while_another_watches()
{
    let (_turn, folder) = (turn_to_draw(), TempDir::new().unwrap());
    fs::write(folder.path().join("world.toml"), "tick-rate = 60\nrulesets = ['voxel']").unwrap();
    fs::write(folder.path().join("voxel.toml"), WOOD).unwrap();
    let server = TestServer::start(&["--world", folder.path().to_str().unwrap()]);
    let (watch, mut desktop) =
        Watch::arrive_when(&server, |it| it.count(|[red, green, _]| red > 200 && green < 60) > 200);
    let (ada, home) = (watch.ada().id, cell_at(watch.pos() + Vec3::Y * 0.1));
    let mut bo = Miner::join(&server.url, "Bo");
    let bo_id = watch.all("character")[1].id;
    server.run(format!(r#"set {bo_id} {{"speed-flight": 1}}"#));
    server.run(format!("move {bo_id} --pos {},{},{}", home.x, home.y + 20, home.z));
    let around = (0..31 * 31).map(|it| home + IVec3::new(it % 31 - 15, 0, it / 31 - 15));
    let tree = around
        .filter(|&it| bo.name(it) == "log")
        .min_by_key(|it| it.distance_squared(home))
        .unwrap();
    // She stands in the middle of a cell, and faces -z.
    let stand = |desktop: &mut Desktop, cell: IVec3| {
        let [x, y, z] = (cell.as_vec3() + Vec3::new(0.5, 0.01, 0.5)).to_array();
        server.run(format!("move {ada} --pos {x},{y},{z} --orientation 0,0,0,1"));
        desktop.send("sleep 0.3");
        watch.face(desktop, Vec3::NEG_Z);
    };

    stand(&mut desktop, tree + IVec3::Z);
    look_down(&mut desktop, 1.0);
    press(&mut desktop, 1, &mut bo, |it| it.name(tree) == "air");
    desktop.until("she has the log", |_| stack(&watch, "log").is_some());
    desktop.send("key e sleep 0.3");
    for (recipe_x, item) in [(141, "planks"), (107, "pick")] {
        for events in
            [&format!("mousemove {recipe_x} 67"), "click 1", "mousemove 464 101", "click 1"]
        {
            desktop.send(events);
        }
        desktop.until("she has made it", |_| stack(&watch, item).is_some());
    }
    desktop.send("key Escape");

    // From her eyes, the ground two cells ahead is 0.68 rad below level, and the next 1.02.
    stand(&mut desktop, tree + IVec3::Z * 2);
    hold(&watch, &mut desktop, "lamp");
    look_down(&mut desktop, 0.68);
    press(&mut desktop, 3, &mut bo, |it| it.name(tree) == "lamp");
    hold(&watch, &mut desktop, "switch");
    look_down(&mut desktop, 1.02);
    press(&mut desktop, 3, &mut bo, |it| it.name(tree + IVec3::Z) == "switch");
    let is_bright = |[red, green, _]: [u8; 3]| red > 110 && green > 90;
    let dark = desktop.count(is_bright);
    press(&mut desktop, 3, &mut bo, |it| it.is_on(tree));
    desktop.until("its light shows", |it| it.count(is_bright) > dark + 10_000);

    let hole = tree + IVec3::new(1, -1, 1);
    stand(&mut desktop, tree + IVec3::new(1, 0, 2));
    hold(&watch, &mut desktop, "pick");
    press(&mut desktop, 1, &mut bo, |it| it.name(hole) == "air");
    desktop.until("she has the stone", |_| stack(&watch, "stone").is_some());
    stand(&mut desktop, tree + IVec3::new(-1, 0, 2));
    hold(&watch, &mut desktop, "stone");
    press(&mut desktop, 3, &mut bo, |it| it.name(tree + IVec3::new(-1, 0, 1)) == "stone");

    stand(&mut desktop, tree + IVec3::new(-2, 0, 2));
    hold(&watch, &mut desktop, "pick");
    look_down(&mut desktop, 0.3);
    server.run(format!("create ghoul --pos {},{},{}", tree.x as f32 - 1.5, tree.y, tree.z));
    desktop.xdotool("mousedown 1");
    desktop.until("the ghoul is dead", |_| {
        watch.all("ghoul").iter().all(|it| it.prop("dead").is_some())
    });
}
