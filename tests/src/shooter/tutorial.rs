//! Carries out docs/shooter-tutorial.md.

use std::fs;

use demesne_client_lib::Steering;
use tempfile::TempDir;

use super::Fighter;
use crate::support::{TestServer, command};

/// Takes the nail gun, kills the warden, and leaves with the key that it drops.
fn play(server: &TestServer) {
    let mut ada = Fighter::join(&server.url, "Ada");
    ada.until("she has the gun", |it| {
        it.head_for([0.0, 4.0]) && it.carried().any(|it| it.is_a("nail-gun"))
    });
    ada.wield("nail-gun");
    let key = |it: &Fighter| it.client.replica().entities().find(|it| it.is_a("red-key"))?.pos();
    ada.until("the warden has dropped its key", |it| {
        it.steering = Steering::default();
        it.target().map(|target| it.fire_at(target));
        key(it).is_some()
    });
    let key = key(&ada).unwrap();
    for place in [[key.x, key.z], [0.0, -6.0]] {
        ada.until("she is there", |it| it.head_for(place));
    }
    ada.until("she is out", |it| {
        it.head_for([0.0, -11.0]);
        it.result().is_some()
    });
    assert_eq!(ada.result().unwrap().statistics["kills"], 1);
}

#[test]
fn every_step_of_the_tutorial_does_what_the_page_says() {
    let (page, here) = (include_str!("../../../docs/shooter-tutorial.md"), TempDir::new().unwrap());
    let blocks = page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    let (mut printed, mut played) = (String::new(), 0);
    for (kind, text) in blocks {
        match kind {
            "text" => text
                .lines()
                .for_each(|line| assert!(printed.contains(line), "{line}\nis not in\n{printed}")),
            "toml" => {
                let (heading, body) = text.split_once('\n').unwrap();
                let path = here.path().join(heading.rsplit(' ').next().unwrap());
                let before = if heading.starts_with("# Add to") {
                    fs::read_to_string(&path).unwrap()
                } else {
                    String::new()
                };
                fs::write(path, before + body).unwrap();
            }
            _ => {}
        }
        for line in text.lines().filter(|_| kind == "sh") {
            match &Vec::from_iter(line.split(' '))[..] {
                ["world-server", args @ ..] => {
                    let output =
                        command("world-server").args(args).current_dir(&here).output().unwrap();
                    printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
                }
                ["world-client", "--host", world, "--data", _] => {
                    play(&TestServer::start(&[
                        "--world",
                        here.path().join(world).to_str().unwrap(),
                    ]));
                    played += 1;
                }
                other => panic!("{other:?} is not carried out"),
            }
        }
    }
    assert_eq!(played, 1);
}
