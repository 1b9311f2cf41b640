//! A bot plays the bundled dungeon from its gate to its exit.

use demesne_client_lib::{Steering, Vec3};
use demesne_shooter::wire::{self, event::Kind, intent};
use serde_json::{Value, json};

use super::{Fighter, is_dead};
use crate::support::{Proxy, TestServer};

const CRACKED_WALL: Vec3 = Vec3::new(15.0, 1.2, -20.0);

impl Fighter {
    /// Walks from place to place, and stands to shoot at whatever it meets.
    #[track_caller]
    fn fight_along(&mut self, places: &[[f32; 2]]) {
        for &place in places {
            self.until(&format!("it is at {place:?}"), |it| {
                assert!(!is_dead(it.me()), "it has died at {}", it.pos());
                let Some(target) = it.target() else {
                    return it.head_for(place) || it.result().is_some();
                };
                let is_close = target.distance(it.eye()) < 9.0 && it.ammo("shells") > 0.0;
                let best = if is_close && it.has("shotgun") { "shotgun" } else { "pistol" };
                if !it.weapon().unwrap().is_a(best) {
                    it.wield(best);
                }
                it.steering = Steering::default();
                it.fire_at(target);
                false
            });
        }
    }

    fn has(&self, type_name: &str) -> bool {
        self.carried().any(|it| it.is_a(type_name))
    }

    fn try_the_red_door(&mut self, expected: &str) {
        self.news.clear();
        self.send(intent::Kind::Use(wire::Use { direction: Some(Vec3::X.into()) }));
        self.until(expected, |it| {
            it.news.iter().any(|it| matches!(it, Kind::Used(it) if it.outcome == expected))
        });
    }
}

/// The ammo, the red door, the holes in the walls, and who is dead.
fn lasting(server: &TestServer) -> Value {
    let all = |kind: &str, pointer: &str| {
        let found = server.run(format!("find --type {kind}"));
        Vec::from_iter(
            found
                .as_array()
                .unwrap()
                .iter()
                .filter_map(|it| Some(json!([it["id"], it.pointer(pointer)?]))),
        )
    };
    let doors = server.run("find --type door");
    let red = doors.as_array().unwrap().iter().find(|it| it["props"]["lock"] == "red").unwrap();
    json!({
        "ammo": all("vitals", "/props/ammo"),
        "door": [red["pos"], red["props"]["locked"]],
        "cuts": all("level-solid", "/props/cuts"),
        "dead": all("monster", "/props/dead"),
    })
}

#[test]
fn a_bot_finishes_the_dungeon_and_a_crash_on_the_way_keeps_ammo_doors_breaches_and_the_dead() {
    let mut server = TestServer::start(&["--world", "shooter"]);
    let root = server.run("status")["root"].as_str().unwrap().to_owned();
    // It never dodges.
    server.run(format!(
        r#"set {root} {{"difficulty": {{"preset": "normal", "damage-taken": 0.2}}}}"#
    ));
    let proxy = Proxy::to(&server.url);
    let mut bot = Fighter::join(&proxy.url, "Ada");
    assert!(!bot.client.replica().entities().any(|it| it.is_a("monster")), "it sees through walls");

    bot.fight_along(&[
        [-3.0, 2.0],
        [3.0, 2.0],
        [0.0, 1.5],
        [0.0, -8.0],
        [0.0, -14.0],
        [8.0, -14.2],
    ]);
    bot.try_the_red_door("locked");
    bot.fight_along(&[[1.2, -13.0], [-2.5, -20.5], [-5.0, -20.5], [-7.5, -20.5]]);
    bot.until("the lift is up", |it| it.pos().y > 3.4);
    bot.fight_along(&[
        [-7.5, -17.0],
        [-7.5, -8.0],
        [-4.5, -8.0],
        [-2.0, -8.5],
        [2.5, -12.0],
        [8.0, -14.2],
    ]);
    bot.try_the_red_door("activated");
    bot.fight_along(&[[11.0, -14.2], [18.0, -11.0], [15.0, -10.0], [15.0, -13.0]]);
    bot.wield("launcher");
    bot.until("it has fired", |it| it.fire_at(CRACKED_WALL));
    bot.until("the wall is open", |it| {
        it.news.iter().any(|it| matches!(it, Kind::Detonation(it) if it.breached))
    });

    // It returns once the world is on disk.
    server.run(format!(r#"set {root} {{"name": "The dungeon"}}"#));
    let before = lasting(&server);
    assert_eq!(
        ["cuts", "dead"].map(|key| before[key].as_array().unwrap().len()),
        [1, 6],
        "{before}"
    );
    assert_eq!((&before["ammo"][0][1]["rockets"], &before["door"][1]), (&json!(6), &json!(false)));
    server.restart(&["--paused"]);
    assert_eq!(lasting(&server), before);
    server.run("resume");
    proxy.cut_and_lead_to(&server.url);
    bot.until("its stream is lost", |it| !it.client.is_live());
    bot.until("it is back", |it| it.client.is_live() && it.weapon().is_some());

    bot.fight_along(&[[15.0, -19.0], [15.0, -23.0], [15.0, -32.5]]);
    bot.until("the round is over", |it| it.result().is_some());
    let board = bot.result().unwrap();
    assert_eq!((&*board.result, board.statistics["kills"]), ("Ada found the exit", 8));
    assert_eq!((board.standings[0].kills, board.standings[0].deaths), (8, 0));
}
