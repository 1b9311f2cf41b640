//! Two players who strafe and shoot, 150 ms from the server and back.

use std::fs;

use demesne_client_lib::{Steering, Vec3};
use demesne_shooter::wire::event::Kind;
use serde_json::Value;
use tempfile::TempDir;

use super::Fighter;
use crate::support::{Proxy, TestServer, command, stdout_of};

const SHOTS: u64 = 12;
const WORLD: &str = "
tick-rate = 60
rulesets = ['actors', 'health', 'shooter']
terrain = { source = 'flat', size = 256 }";
const ROSTER: &str = "
game.mode = 'deathmatch'
player = { health = 1000, weapons = ['pistol'] }
weapons.pistol = { damage = 10, rate = 4 }";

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
    let ids = both.each_ref().map(|it| it.me().id());
    server.run(format!("move {} --pos 0,0,-12", ids[1]));

    // At 4 m/s, each has left the place where it is seen by more than its own width.
    for (fighter, way) in both.iter_mut().zip([Vec3::X, Vec3::NEG_X]) {
        fighter.steering = Steering::new(way, None);
    }
    let hits = |fighter: &Fighter, by: u64| {
        fighter
            .news
            .iter()
            .filter(|it| matches!(it, Kind::Hit(hit) if hit.by == by && hit.zone == "body"))
            .count() as u64
    };
    let is_done = |it: &Fighter| {
        it.carried().any(|it| it.prop("last-shot").and_then(|it| it.as_f64()) == Some(SHOTS as f64))
    };
    let ([ada, bo], mut lags) = (&mut both, Vec::new());
    ada.until("all shots are in", |ada| {
        bo.frame();
        for (fighter, other) in [(&mut *ada, ids[1]), (&mut *bo, ids[0])] {
            let Some(chest) = fighter.chest(other) else { continue };
            if fighter.shots < SHOTS
                && (chest - fighter.pos()).x.abs() > 4.0
                && fighter.fire_at(chest)
            {
                lags.extend(fighter.client.stats().round_trip);
            }
        }
        is_done(ada) && is_done(bo)
    });
    let scored = [hits(ada, ids[0].0), hits(bo, ids[1].0)];
    // A machine that stalls puts a shot beyond the 250 ms that the server looks back.
    assert!(
        scored.iter().all(|&it| it >= SHOTS - 3),
        "{scored:?} of {SHOTS}, with round trips {lags:?}"
    );
    assert!(lags.iter().all(|it| it.as_millis() >= 120), "{lags:?}");

    both.into_iter().for_each(|it| it.client.leave());
    let end = server.run("pause");
    assert!(server.signal("TERM").success());
    let replay = stdout_of(command("world-server").args(["replay", record, "--json"]));
    let replay: Value = serde_json::from_str(&replay).unwrap();
    assert_eq!((&replay["digest"], &replay["diverged_at"]), (&end["digest"], &Value::Null));
}
