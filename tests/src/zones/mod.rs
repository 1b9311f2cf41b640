//! Worlds with zones, on one server and on several.

mod chaos;
mod one_server;
mod servers;

use std::fs;
use std::time::{Duration, Instant};

use demesne_client_lib::{Event, Player, Replica, Vec3};
use tempfile::TempDir;

use crate::support::{PATIENCE, promptly};

const ZONES: [&str; 3] = ["north", "east", "south"];

/// Three level fields. In each, a gate 2 m towards -z from the start leads to the next.
fn ring() -> TempDir {
    let zone = |at: usize| {
        let gate = format!(
            "{{ type = 'gate', pos = [0, 0, -2.5], props.portal.zone = '{}' }}",
            ZONES[(at + 1) % 3]
        );
        format!("[zones.{}]\nworld = 'field'\nentities = [{gate}]\n", ZONES[at])
    };
    let types = "
        gate = { mode = 'fixed', trigger = true, bbox = [-9, 0, -0.2, 9, 2, 0.2] }
        pebble = { portable = true, solid = false, vis-dist = 1 }
        character = { solid = false, vis-dist = 0.1 }";
    let manifest = format!("name = 'ring'\nrulesets = ['post']\n{}", [0, 1, 2].map(zone).concat());
    folder_of(&[
        ("world.toml", &manifest),
        ("field/world.toml", "players.kit = ['pebble', 'pebble']"),
        ("types/all.toml", types),
    ])
}

fn folder_of(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn zone_of(replica: &Replica) -> &str {
    &replica.welcome().unwrap().zone
}

/// Walks the way that `heading` gives until it is in another zone. Returns how long no frame came at
/// the border.
async fn cross(player: &mut Player, mut heading: impl FnMut(&Replica) -> Vec3) -> Duration {
    let (from, deadline) = (zone_of(player.replica()).to_owned(), Instant::now() + PATIENCE);
    let (mut heard_at, mut tick) = (Instant::now(), player.replica().tick());
    while zone_of(player.replica()) == from {
        assert!(
            Instant::now() < deadline,
            "it never left {from}: {:?}",
            player.replica().character().map(|it| it.pos())
        );
        // A new stream starts with no wish to move.
        player.steer(heading(player.replica()), None).unwrap();
        let has_crossed = |replica: &Replica| {
            if zone_of(replica) == from
                && std::mem::replace(&mut tick, replica.tick()) != replica.tick()
            {
                heard_at = Instant::now();
            }
            zone_of(replica) != from
        };
        _ = player.wait_until(Duration::from_millis(300), has_crossed).await;
    }
    heard_at.elapsed()
}

pub(crate) async fn next_message(player: &mut Player) -> String {
    loop {
        if let Event::Message { kit, bytes, .. } = promptly(player.next_event()).await.unwrap()
            && kit == "gameplay"
        {
            return String::from_utf8(bytes).unwrap();
        }
    }
}
