//! Two players who strafe and shoot, 150 ms from the server and back.

use std::fs;
use std::time::Duration;

use demesne_client_lib::{Steering, Vec3};
use demesne_shooter::wire::event::Kind;
use serde_json::Value;
use tempfile::TempDir;

use super::Fighter;
use crate::support::{Proxy, TestServer, command, stdout_of};

const VOLLEY: u64 = 8;
const MOST_VOLLEYS: u32 = 20;
const WORLD: &str = "
tick-rate = 60
rulesets = ['actors', 'health', 'shooter']
terrain = { source = 'flat', size = 256 }";
const ROSTER: &str = "
game.mode = 'deathmatch'
player = { health = 1000, weapons = ['pistol'] }
weapons.pistol = { damage = 1, rate = 4 }";

#[test]
fn two_lagging_players_hit_what_they_aim_at_and_their_fight_replays() {
    let folder = TempDir::new().unwrap();
    let [world, record] = ["world.toml", "duel.rec"].map(|it| folder.path().join(it));
    fs::write(&world, WORLD).unwrap();
    fs::write(folder.path().join("shooter.toml"), ROSTER).unwrap();
    let [world, record] = [&world, &record].map(|it| it.to_str().unwrap());
    let mut server = TestServer::start(&["--world", world, "--record", record]);
    let proxy = Proxy::to(&server.url);
    let mut both = ["Ada", "Bo"].map(|name| Fighter::join(&proxy.url, name));
    server.run(format!("move {} --pos 0,0,-12", both[1].me().id()));

    // At 4 m/s, each has left the place where it is seen by more than its own width.
    for (fighter, way) in both.iter_mut().zip([Vec3::X, Vec3::NEG_X]) {
        fighter.steering = Steering::new(way, None);
    }
    // A machine that stalls puts a shot beyond the 250 ms that the server looks back.
    let (mut best, mut lags) = ([0; 2], Vec::new());
    for _ in 0..MOST_VOLLEYS {
        let scored = volley(&mut both, &mut lags);
        best = [0, 1].map(|it| best[it].max(scored[it]));
        if best == [VOLLEY; 2] {
            break;
        }
    }
    assert_eq!(best, [VOLLEY; 2], "with round trips {lags:?}");
    assert!(lags.iter().all(|it| it.as_millis() >= 120), "{lags:?}");

    both.into_iter().for_each(|it| it.client.leave());
    let end = server.run("pause");
    assert!(server.signal("TERM").success());
    let replay = stdout_of(command("world-server").args(["replay", record, "--json"]));
    let replay: Value = serde_json::from_str(&replay).unwrap();
    assert_eq!((&replay["digest"], &replay["diverged_at"]), (&end["digest"], &Value::Null));
}

/// Both fire while they strafe to and fro. It gives the hits of each.
fn volley(both: &mut [Fighter; 2], lags: &mut Vec<Duration>) -> [u64; 2] {
    let (ids, last) = (both.each_ref().map(|it| it.me().id()), both[0].shots + VOLLEY);
    both.iter_mut().for_each(|it| it.news.clear());
    let is_done = |it: &Fighter| {
        it.carried().any(|it| it.prop("last-shot").and_then(|it| it.as_f64()) == Some(last as f64))
    };
    let [ada, bo] = both;
    ada.until("all shots are in", |ada| {
        bo.frame();
        for (fighter, other) in [(&mut *ada, ids[1]), (&mut *bo, ids[0])] {
            let x = fighter.pos().x;
            if x.abs() > 5.0 {
                fighter.steering = Steering::new(Vec3::X * -x.signum(), None);
            }
            let Some(chest) = fighter.chest(other) else { continue };
            if fighter.shots < last && fighter.fire_at(chest) {
                lags.extend(fighter.client.stats().round_trip);
            }
        }
        is_done(ada) && is_done(bo)
    });
    [ada, bo].map(|fighter| {
        let id = fighter.me().id().0;
        let is_own =
            |it: &&Kind| matches!(it, Kind::Hit(hit) if hit.by == id && hit.zone == "body");
        fighter.news.iter().filter(is_own).count() as u64
    })
}
