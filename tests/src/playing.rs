//! A player's life over gRPC.

use demesne_client_lib::admin::{Destination, NewEntity};
use demesne_client_lib::{Code, Connection, EntityId, Event, Player, Props, Value, Vec3};
use demesne_protocol::v1::{self, action, intent};

use crate::support::{PATIENCE, RawPlayer, TestServer, eventually, promptly};

#[tokio::test]
async fn a_password_guards_an_account_and_its_characters_across_a_restart() {
    let mut server = TestServer::blank();
    let mut session =
        Connection::open(&server.url).await.unwrap().login("Ada", "s3cret words").await.unwrap();
    let knight = session.take_character("Dame Ada").await.unwrap();
    assert!(!server.log().contains("s3cret"));

    server.restart(&[]);
    let connection = Connection::open(&server.url).await.unwrap();
    for password in ["wrong", ""] {
        assert_eq!(
            connection.login("ada", password).await.unwrap_err().code(),
            Some(Code::Unauthenticated)
        );
    }
    assert_eq!(connection.login("ADA", "s3cret words").await.unwrap().characters(), [knight]);
    let mut other = connection.login_as_guest("Bo").await.unwrap();
    assert_eq!(
        other.take_character("dame ada").await.unwrap_err().code(),
        Some(Code::AlreadyExists)
    );
}

#[tokio::test]
async fn a_character_is_parked_when_its_player_goes_and_returns_where_it_was() {
    let server = TestServer::blank();
    let (mut ada, mut bo) = (server.join("Ada").await, server.join("Bo").await);
    let id = ada.id();
    ada.walk_to(Vec3::new(3.0, 0.0, 2.0), 0.3, PATIENCE).await.unwrap();
    let pos = ada.replica().character().unwrap().pos();
    promptly(ada.leave()).await.unwrap();
    bo.wait_until(PATIENCE, |view| !view.contains(id)).await.unwrap();
    assert_eq!(bo.look(id).await.unwrap_err().code(), Some(Code::NotFound));

    let ada = server.join("Ada").await;
    assert_eq!((ada.id(), ada.replica().character().unwrap().pos()), (id, pos));
    bo.wait_until(PATIENCE, |view| view.contains(id)).await.unwrap();
    drop(ada);
    bo.wait_until(PATIENCE, |view| !view.contains(id)).await.unwrap();
}

#[tokio::test]
async fn a_second_login_takes_the_character_over() {
    let server = TestServer::blank();
    let mut first = RawPlayer::join(&server.url, "Ada").await;
    let mut second = server.join("Ada").await;
    assert_eq!(first.end().await.unwrap_err().code(), Code::Aborted);
    drop(first);
    second.walk_to(Vec3::X, 0.3, PATIENCE).await.unwrap();
    assert_eq!(server.admin().await.status().await.unwrap().clients, 1);
}

#[tokio::test]
async fn deleting_a_character_ends_its_stream_and_frees_its_name() {
    let server = TestServer::blank();
    let mut player = RawPlayer::join(&server.url, "Ada").await;
    let id = EntityId(player.welcome.character);
    server.admin().await.delete(id).await.unwrap();
    assert_eq!(player.end().await.unwrap_err().code(), Code::NotFound);
    assert_ne!(server.join("Ada").await.id(), id);
}

#[tokio::test]
async fn an_action_number_is_applied_once_even_across_a_kill() {
    let mut server = TestServer::blank();
    let mut player = RawPlayer::join(&server.url, "Ada").await;
    assert_eq!(player.act(5, talk("once")).await, None);
    let epoch = player.welcome.epoch;

    server.restart(&[]);
    let mut player = RawPlayer::join(&server.url, "Ada").await;
    assert_eq!((player.welcome.last_action, player.welcome.epoch), (5, epoch + 1));
    assert_eq!(player.act(5, talk("twice")).await.unwrap().code, Code::AlreadyExists as i32);
}

#[tokio::test]
async fn a_client_that_sends_all_and_closes_gets_its_replies_before_the_end() {
    let server = TestServer::blank();
    let mut player = RawPlayer::join(&server.url, "Ada").await;
    (1..=3).for_each(|number| player.send_action(number, talk("bye")));
    player.close();
    let replies = player.replies(3).await;
    assert_eq!(
        replies,
        [1, 2, 3].map(|number| v1::Reply {
            number,
            refusal: None,
            entity: Some(player.welcome.character)
        })
    );
    player.end().await.unwrap();
}

#[tokio::test]
async fn actions_past_the_rate_are_refused_and_the_stream_stays_open() {
    let server = TestServer::blank();
    let mut player = RawPlayer::join(&server.url, "Ada").await;
    (1..=5000).for_each(|number| player.send_action(number, talk("spam")));
    let refusals: Vec<_> =
        player.replies(5000).await.into_iter().filter_map(|reply| reply.refusal).collect();
    assert!(
        !refusals.is_empty()
            && refusals.iter().all(|refusal| refusal.message.contains("100 actions"))
    );
    assert!(refusals.len() < 4600, "a burst of some hundreds is allowed");
}

#[tokio::test]
async fn a_flood_of_movement_inputs_moves_no_faster() {
    let server = TestServer::paused_blank();
    let mut player = RawPlayer::join(&server.url, "Ada").await;
    for number in 1..=500 {
        let steer =
            v1::Steer { number, propel: Some([100.0, 0.0, 0.0].into()), yaw: None, paced: false };
        player.send(Some(intent::Kind::Steer(steer)));
    }
    // Intents are read in order, so the reply shows that all the inputs have arrived.
    player.act(1, talk("go")).await;
    let admin = server.admin().await;
    admin.step(30).await.unwrap();
    let x = admin.get(EntityId(player.welcome.character)).await.unwrap().pos.unwrap().x;
    assert!((x - 4.0).abs() < 0.05, "a second at 4 m/s is not {x} m");
    while player.next().await.unwrap().unwrap().mover.is_none_or(|mover| mover.last_input < 500) {}
}

#[tokio::test]
async fn a_resting_world_sends_no_frames() {
    let server = TestServer::paused_blank();
    let (mut player, admin) = (RawPlayer::join(&server.url, "Ada").await, server.admin().await);
    admin.step(10).await.unwrap();
    player.act(1, talk("settled")).await;
    admin.step(100).await.unwrap();
    let marker = admin.create(NewEntity::of("thing")).await.unwrap().id;
    assert_eq!(
        player.next().await.unwrap().unwrap().appeared.first().map(|entity| entity.id),
        Some(marker.0)
    );
}

#[tokio::test]
async fn talk_carries_as_far_as_its_range() {
    let server = TestServer::blank();
    let admin = server.admin().await;
    let (mut speaker, mut near, mut far) =
        (server.join("Ada").await, server.join("Bo").await, server.join("Cy").await);
    for (player, x) in [(&speaker, 0.0), (&near, 29.0), (&far, -31.0)] {
        admin.move_entity(player.id(), Destination::default().at(Vec3::X * x)).await.unwrap();
    }
    promptly(speaker.say("hello")).await.unwrap();
    promptly(far.say("anyone?")).await.unwrap();
    assert_eq!(next_heard(&mut near).await, (Some(speaker.id()), "hello".to_owned()));
    assert_eq!(next_heard(&mut far).await, (Some(far.id()), "anyone?".to_owned()));
}

#[tokio::test]
async fn private_properties_reach_only_the_controller_on_every_path() {
    let server = TestServer::blank();
    let (admin, mut ada) = (server.admin().await, server.join("Ada").await);
    let secrets = |when: &str| {
        let marked =
            |name: &str, marker| (name.to_owned(), Value::from(format!("{marker} {when}")));
        Props::from([
            marked("_mine", "PRIVATE"),
            marked("__admins", "PRIVATE"),
            marked("open", "PUBLIC"),
        ])
    };
    admin.set(ada.id(), secrets("early")).await.unwrap();
    admin
        .create(NewEntity::of("thing").inside(ada.id()).with("name", "PRIVATE in a bag"))
        .await
        .unwrap();
    admin
        .create(NewEntity::of("thing").at(Vec3::X * 900.0).with("name", "PRIVATE far away"))
        .await
        .unwrap();
    let mut bo = RawPlayer::join(&server.url, "Bo").await;
    admin.set(ada.id(), secrets("late")).await.unwrap();
    let made = admin
        .create(NewEntity::of("thing").with("_made", "PRIVATE").with("name", "PUBLIC made"))
        .await
        .unwrap();
    bo.act(1, talk("done")).await;

    let received = String::from_utf8_lossy(&bo.received);
    assert!(
        ["PUBLIC early", "PUBLIC late", "PUBLIC made"]
            .iter()
            .all(|marker| received.contains(marker))
    );
    assert!(!received.contains("PRIVATE") && !received.contains("__account"), "{received}");

    ada.wait_until(PATIENCE, |view| view.contains(made.id)).await.unwrap();
    let (me, looked) =
        (ada.replica().character().unwrap(), ada.look(ada.id()).await.unwrap().props);
    assert_eq!(me.prop("_mine"), Some(&"PRIVATE late".into()));
    assert_eq!(looked.get("_mine"), me.prop("_mine"));
    assert_eq!((me.prop("__admins"), looked.get("__admins")), (None, None));
    assert_eq!(ada.look(made.id).await.unwrap().props.get("_made"), None);
}

#[tokio::test]
async fn what_do_i_see_agrees_with_the_replica_and_the_admin() {
    let server = TestServer::start(&["--paused"]);
    let (admin, ada) = (server.admin().await, server.join("Ada").await);
    let replica: Vec<EntityId> = ada.replica().entities().map(|entity| entity.id()).collect();
    assert!(replica.len() > 10);
    assert_eq!(
        ada.view().await.unwrap().entities.iter().map(|entity| entity.id).collect::<Vec<_>>(),
        replica
    );
    assert_eq!(admin.sees(ada.id()).await.unwrap(), replica);
}

#[tokio::test]
async fn of_two_who_reach_for_one_item_exactly_one_gets_it() {
    let server = TestServer::blank();
    let (admin, mut ada, mut bo) =
        (server.admin().await, server.join("Ada").await, server.join("Bo").await);
    let coin = admin.create(NewEntity::of("thing")).await.unwrap().id;
    let taken = promptly(async { tokio::join!(ada.pick_up(coin), bo.pick_up(coin)) }).await;
    assert_ne!(taken.0.is_ok(), taken.1.is_ok(), "{taken:?}");
    let winner = if taken.0.is_ok() { ada.id() } else { bo.id() };
    assert_eq!(admin.get(coin).await.unwrap().parent, Some(winner));
}

#[tokio::test]
async fn a_client_that_stops_reading_is_dropped_with_the_reason() {
    let server = TestServer::paused_blank();
    let (admin, mut stalled) = (server.admin().await, RawPlayer::join(&server.url, "Ada").await);
    let sign = admin.create(NewEntity::of("thing")).await.unwrap().id;
    let mut round = 0;
    eventually(async || {
        for name in ["a", "b", "c"] {
            round += 1;
            let text = format!("{round} {}", "x".repeat(60_000));
            admin.set(sign, Props::from([(name.into(), text.into())])).await.unwrap();
        }
        admin.step(60).await.unwrap().clients == 0
    })
    .await;
    assert_eq!(stalled.end().await.unwrap_err().code(), Code::ResourceExhausted);
}

fn talk(text: &str) -> action::Kind {
    action::Kind::Talk(v1::TalkAction { text: text.into() })
}

async fn next_heard(player: &mut Player) -> (Option<EntityId>, String) {
    loop {
        if let Event::Heard { speaker, text, .. } = promptly(player.next_event()).await.unwrap() {
            return (speaker, text);
        }
    }
}
