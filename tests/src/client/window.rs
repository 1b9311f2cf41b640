//! A player at a real window. What she does is read back from the server, and what she sees from
//! the X server's screen.

use std::time::{Duration, Instant};

use demesne_client_lib::{Event, Value, Vec3};
use serde_json::json;
use tempfile::TempDir;

use super::turn_to_draw;
use super::watch::{Watch, is_plate, look_down};
use crate::support::{TestServer, command, promptly, sample, stdout_of};

fn is_magenta([red, green, blue]: [u8; 3]) -> bool {
    red > 70 && blue > 70 && green < red.min(blue) / 3 * 2
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan adapter"]
fn in_the_demo_a_player_walks_takes_and_wields_an_axe_opens_the_chest_sees_another_and_swims() {
    let (_turn, server) = (turn_to_draw(), TestServer::start(&["--world", "demo"]));
    // Nothing is to wander into her way.
    for sheep in server
        .json(&["find", "--type", "creature", "--near", "-90,8,100", "--within", "60"])
        .as_array()
        .unwrap()
    {
        server.json(&["delete", sheep["id"].as_str().unwrap()]);
    }
    let (watch, mut desktop) = Watch::arrive(&server);
    let (ada, axe) = (watch.ada().id, watch.all("axe").remove(0));
    let parent = |id| watch.get(id).parent;

    // The axe is at (-89, 103), and is reached from two metres.
    watch.put(ada, [-89.0, 104.5], 1.0);
    watch.face(&mut desktop, Vec3::NEG_Z);
    look_down(&mut desktop, 0.8);
    desktop.send("key e");
    desktop.until("she has the axe", |_| parent(axe.id) == Some(ada));
    // It is the third on her belt, once her client has heard of it.
    desktop.until("it is in her hand", |desktop| {
        desktop.send("key 3");
        let retry_at = Instant::now() + Duration::from_secs(5);
        let is_wielded = || watch.ada().equipped("hand") == Some(axe.id);
        desktop.until("the server answers", |_| is_wielded() || Instant::now() > retry_at);
        is_wielded()
    });

    // She walks until the chest, at (-92, 97), stops her.
    watch.put(ada, [-92.0, 100.0], 0.5);
    watch.face(&mut desktop, Vec3::NEG_Z);
    desktop.xdotool("keydown w");
    desktop.until("she is at the chest", |_| watch.pos().z < 97.7);
    desktop.send("keyup w");
    look_down(&mut desktop, 1.0);
    desktop.send("click 1");
    let (chest, coins) = (watch.all("chest")[0].id, watch.all("coin")[0].id);
    desktop.until("it is open", |_| watch.get(chest).prop("__opened-by").is_some());
    desktop.until("its panel shows", |it| it.count(is_plate) > 40_000);
    for events in
        ["mousemove 358 104", "mousedown 1", "mousemove 300 150", "mousemove 225 190", "mouseup 1"]
    {
        desktop.send(events);
    }
    desktop.until("she has the coins", |_| parent(coins) == Some(ada));
    desktop.send("key Escape");
    desktop.until("it is closed", |_| watch.get(chest).prop("__opened-by").is_none());

    look_down(&mut desktop, 0.0);
    let before = desktop.count(is_magenta);
    let mut bob = watch.runtime.block_on(server.join("Bob"));
    let bob_id = bob.replica().character().unwrap().id();
    server.run(format!("set {bob_id} {}", json!({"look": {"biped": {"shirt": "#f0f"}}})));
    watch.put(bob_id, [-92.0, 94.5], 3.0);
    desktop.until("she sees Bob's shirt", |it| it.count(is_magenta) > before + 500);

    // Typed before the chat has opened, Q would drop the axe and I open the inventory.
    desktop.send("key --delay 1 t q u i c k Return");
    let heard = watch.runtime.block_on(promptly(async {
        loop {
            if let Event::Heard { text, speaker } = bob.next_event().await.unwrap()
                && speaker == Some(ada)
            {
                break text;
            }
        }
    }));
    assert_eq!((heard.as_str(), parent(axe.id)), ("quick", Some(ada)));

    // The lake is about (-68, 116).
    watch.put(ada, [-77.0, 118.0], 0.0);
    watch.face(&mut desktop, Vec3::X);
    desktop.xdotool("keydown w");
    let swims = || watch.ada().prop("submerged") == Some(&Value::from(true));
    desktop.until("she swims", |_| swims());
    let entered = watch.pos();
    desktop.until("she has swum on", |_| watch.pos().x > entered.x + 2.0 && swims());

    // "Quit" is the last button of the menu.
    desktop.send("keyup w key Escape");
    desktop.send("mousemove 320 242");
    desktop.xdotool("click 1");
    assert!(desktop.ends_well());
}

#[test]
#[ignore = "needs Xvfb, xdotool, a Vulkan adapter and the sample files in DEMESNE_SAMPLES"]
fn the_imported_worldforge_demo_is_walked() {
    let (_turn, world) = (turn_to_draw(), TempDir::new().unwrap());
    let mut import = command("world-server");
    import.args(["import", "atlas"]).arg(sample("worldforge/demo.xml"));
    stdout_of(import.arg("--rules").arg(sample("worldforge/rules")).arg("--out").arg(world.path()));
    let server = TestServer::start(&["--world", world.path().to_str().unwrap()]);
    let (watch, mut desktop) = Watch::arrive(&server);

    let start = watch.pos();
    watch.face(&mut desktop, Vec3::NEG_X);
    desktop.xdotool("keydown w");
    desktop.until("she has walked", |_| watch.pos().x < start.x - 5.0);
    assert!((watch.pos().y - 5.0).abs() < 0.1, "{}", watch.pos());
    let [grass, sky] =
        [1, 2].map(|at| desktop.count(|it| it.iter().max() == Some(&it[at]) && it[at] > 70));
    assert!(grass > 60_000 && sky > 60_000, "{grass} {sky}");
}
