//! Carries out docs/tutorial.md.

use std::fs;
use std::process::Command;

use demesne_client_lib::{Player, Vec3, admin::Destination};
use tempfile::TempDir;

use crate::support::{TestServer, command, stdout_of, until};

/// Ada walks up to an acorn and plants it, and sees the oak that is the `count`th.
async fn plant(server: &TestServer, ada: &mut Player, count: usize) {
    until(ada, |it| it.entities().any(|it| it.is_a("acorn"))).await;
    let acorn = ada.replica().entities().find(|it| it.is_a("acorn")).unwrap().clone();
    let beside = Destination::default().at(acorn.pos().unwrap() + Vec3::X);
    server.admin().await.move_entity(ada.id(), beside).await.unwrap();
    ada.use_entity(acorn.id(), "plant").await.unwrap();
    until(ada, |it| it.entities().filter(|it| it.name() == Some("A young oak")).count() == count)
        .await;
    assert!(!ada.replica().contains(acorn.id()));
}

#[tokio::test]
async fn every_step_of_the_tutorial_does_what_the_page_says() {
    let (page, here) = (include_str!("../../../docs/tutorial.md"), TempDir::new().unwrap());
    let blocks = page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    let (mut playing, mut printed, mut planted) = (None, String::new(), 0);
    for (kind, text) in blocks {
        if kind == "text" {
            text.lines()
                .for_each(|line| assert!(printed.contains(line), "{line}\nis not in\n{printed}"));
            if text.contains("grow-time") || text.contains("error") {
                let (server, ada) = playing.as_mut().unwrap();
                planted += 1;
                plant(server, ada, planted).await;
            }
        } else if kind != "sh" {
            let path = text.lines().next().unwrap().split_once(' ').unwrap().1;
            fs::write(here.path().join(path), text).unwrap();
        }
        for line in text.lines().filter(|_| kind == "sh") {
            match &Vec::from_iter(line.split(' '))[..] {
                ["world-server", "--world", world, "--data", "my-data"] => {
                    let server =
                        TestServer::start(&["--world", here.path().join(world).to_str().unwrap()]);
                    let ada = server.join("Ada").await;
                    playing = Some((server, ada));
                }
                ["world-server", args @ ..] => {
                    stdout_of(command("world-server").args(args).current_dir(&here));
                }
                ["world-admin", "--data", "my-data", args @ ..] => {
                    let output =
                        playing.as_ref().unwrap().0.cli(args).current_dir(&here).output().unwrap();
                    printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
                }
                _ => drop(stdout_of(Command::new("sh").args(["-c", line]).current_dir(&here))),
            }
        }
    }
    assert_eq!(planted, 2);
}
