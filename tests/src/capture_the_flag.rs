//! The example game, through its own server.

use demesne_client_lib::{Action, Event, Player, Vec3};
use demesne_ctf::wire::{Board, Tag};
use prost::Message;
use tempfile::TempDir;

use crate::support::{PATIENCE, TestServer, command, promptly, stdout_of};

async fn hear(player: &mut Player, news: &str) -> Board {
    loop {
        if let Event::Message { bytes, .. } = promptly(player.next_event()).await.unwrap()
            && let board = Board::decode(&*bytes).unwrap()
            && board.news == news
        {
            return board;
        }
    }
}

#[tokio::test]
async fn a_game_of_its_own_is_served_played_administered_and_replayed() {
    let records = TempDir::new().unwrap();
    let recording = records.path().join("match.rec");
    let args = ["--record", recording.to_str().unwrap()];
    let mut server = TestServer::of("ctf-server", TempDir::new().unwrap(), &args);
    let (mut ada, mut bo) = (server.join("Ada").await, server.join("Bo").await);
    hear(&mut bo, "Bo joins blue").await;

    server.run(format!("move {} --pos 0,0,-24", ada.id()));
    ada.wait_until(PATIENCE, |it| it.character().unwrap().pos().unwrap().z < 0.0).await.unwrap();
    ada.steer(Vec3::NEG_Z, None).unwrap();
    hear(&mut bo, "Ada has the blue flag").await;
    ada.stop().unwrap();
    server.run(format!("move {} --pos 0,0,28", ada.id()));
    assert_eq!(hear(&mut bo, "Ada scores for red").await.sides[0].captures, 1);

    let tag = Action::message("ctf", "tag", Tag { target: ada.id().0 }.encode_to_vec());
    assert!(bo.act(tag).await.is_err());
    assert!(server.signal("TERM").success());
    let replayed = stdout_of(command("ctf-server").args(["replay", "--json"]).arg(&recording));
    assert!(replayed.contains(r#""diverged_at": null"#), "{replayed}");
}

#[test]
fn the_help_of_a_games_programs_names_them_and_its_world() {
    for (program, words) in [("ctf-server", "the world ctf"), ("ctf-client", "--host ctf")] {
        let help = stdout_of(command(program).arg("--help"));
        let is_ours = help.contains("world-server") || help.contains("world-client");
        assert!(help.contains(words) && !is_ours, "{help}");
    }
}
