use std::f32::consts::FRAC_PI_2;

use demesne_protocol::v1::{Frame, action::Kind};
use tokio::{join, time::timeout};
use tonic::{Code, Status};

use super::*;
use crate::{
    FrameError, HAND, Value,
    mock::{self, A_MOMENT, ADA, AXE, LAST_ACTION, MockServer, PATIENCE, ROOT, speech},
};

fn heard(text: &str) -> Event {
    Event::Heard { speaker: None, text: text.into() }
}

#[tokio::test]
async fn an_account_takes_a_character_and_starts_with_its_whole_view() {
    let server = MockServer::start();
    let connection = Connection::open(&server.url).await.unwrap();
    let refusal = connection.login("Ada", "guess").await.unwrap_err();
    assert_eq!(refusal.code(), Some(Code::Unauthenticated));

    let mut session = connection.login("Ada", mock::PASSWORD).await.unwrap();
    let character = session.take_character("Ada the Bold").await.unwrap();
    assert_eq!((character.id, character.name.as_str()), (ADA, "Ada the Bold"));
    assert_eq!(session.characters(), [character]);

    let mut player = session.play().await.unwrap();
    assert_eq!((player.id(), player.replica().entities().len()), (ADA, 4));
    assert!(matches!(player.next_event().await, Ok(Event::Appeared(first)) if first.id() == ROOT));
}

#[tokio::test]
async fn an_action_returns_with_its_effects_shown_and_the_events_kept() {
    let (mut player, mut peer) = mock::join().await;
    let (outcome, ()) = join!(player.pick_up(AXE), async {
        let action = peer.next_action().await;
        assert_eq!(action.number, LAST_ACTION + 1);
        peer.send(speech("Mine!")).await;
        let replies = vec![v1::Reply { number: action.number, refusal: None, entity: Some(AXE.0) }];
        let updated = vec![mock::reparent(AXE, ADA)];
        peer.send(Frame { updated, replies, ..Default::default() }).await;
    });
    assert_eq!(outcome, Ok(Some(AXE)));
    assert_eq!(player.replica().entity(AXE).unwrap().parent(), Some(ADA));
    assert_eq!(
        player.drain_events(),
        [heard("Mine!"), Event::Moved { id: AXE, reparented: true, teleported: true }]
    );
}

#[tokio::test]
async fn each_action_is_sent_as_the_protocol_spells_it() {
    let (mut player, mut peer) = mock::join().await;
    let acting = async {
        player.pick_up(AXE).await?;
        player.put_down(AXE, Some(Vec3::X)).await?;
        player.wield(AXE).await?;
        player.equip("belt", AXE).await?;
        player.unequip(HAND).await?;
        player.say("Hi").await?;
        player.use_entity(AXE, "hone").await?;
        player.named_op("wave", None, 3.into()).await
    };
    let wield = |slot: &str, item| Kind::Wield(v1::WieldAction { slot: slot.into(), item });
    let expected = [
        Kind::Move(v1::MoveAction { entity: 4, to: 2, pos: None, amount: None }),
        Kind::Move(v1::MoveAction {
            entity: 4,
            to: 1,
            pos: Some([1.0, 0.0, 0.0].into()),
            amount: None,
        }),
        wield("hand", Some(4)),
        wield("belt", Some(4)),
        wield("hand", None),
        Kind::Talk(v1::TalkAction { text: "Hi".into() }),
        Kind::Use(v1::UseAction { target: 4, verb: "hone".into() }),
        Kind::Named(v1::NamedAction { target: None, name: "wave".into(), data: Some(3.into()) }),
    ];
    let (outcome, ()) = join!(acting, async {
        for (number, kind) in (LAST_ACTION + 1..).zip(expected) {
            assert_eq!(
                peer.next_action().await,
                v1::Action { number, kind: Some(kind), seen_tick: None }
            );
            peer.reply(number, None).await;
        }
    });
    assert_eq!(outcome, Ok(()));
}

#[tokio::test]
async fn a_refusal_is_typed_and_leaves_the_stream_open() {
    let (mut player, peer) = mock::join().await;
    peer.reply(LAST_ACTION + 1, Some(v1::Refusal { code: 9, message: "too far".into() })).await;
    peer.reply(LAST_ACTION + 2, None).await;
    let refusal = Error::Refused { code: Code::FailedPrecondition, message: "too far".into() };
    assert_eq!(player.pick_up(AXE).await, Err(refusal));
    assert_eq!(player.say("Oh").await, Ok(()));
}

#[tokio::test]
async fn the_reply_to_an_abandoned_action_is_not_taken_for_the_next() {
    let (mut player, peer) = mock::join().await;
    assert!(timeout(A_MOMENT, player.pick_up(AXE)).await.is_err());
    peer.reply(LAST_ACTION + 1, Some(v1::Refusal { code: 5, message: "gone".into() })).await;
    peer.reply(LAST_ACTION + 2, None).await;
    assert_eq!(player.say("Oh").await, Ok(()));
}

#[tokio::test]
async fn cancelled_waits_and_a_full_buffer_lose_no_event() {
    let (mut player, peer) = mock::join().await;
    assert!(timeout(A_MOMENT, player.next_event()).await.is_err());
    let count = 3 * link::FRAME_BUFFER;
    tokio::spawn(async move {
        for number in 0..count {
            peer.send(speech(&number.to_string())).await;
        }
    });
    tokio::time::sleep(A_MOMENT).await;
    for number in 0..count {
        assert_eq!(player.next_event().await, Ok(heard(&number.to_string())));
    }
    assert_eq!(player.next_event().await, Err(Error::Closed));
}

#[tokio::test]
async fn the_replica_holds_still_until_it_is_polled() {
    let (mut player, peer) = mock::join().await;
    peer.send(Frame { disappeared: vec![AXE.0], ..Default::default() }).await;
    tokio::time::sleep(A_MOMENT).await;
    assert!(player.replica().contains(AXE));
    while player.replica().contains(AXE) {
        player.poll().unwrap();
        tokio::task::yield_now().await;
    }
    assert_eq!(player.drain_events().len(), 1);
}

#[tokio::test]
async fn a_wait_that_times_out_can_be_tried_again() {
    let (mut player, peer) = mock::join().await;
    let gone = |replica: &Replica| !replica.contains(AXE);
    assert!(matches!(player.wait_until(A_MOMENT, gone).await, Err(Error::Timeout { .. })));
    peer.send(Frame { disappeared: vec![AXE.0], ..Default::default() }).await;
    assert_eq!(player.wait_until(PATIENCE, gone).await, Ok(()));
}

#[tokio::test]
async fn a_frame_beyond_the_default_limit_of_grpc_decodes() {
    let (mut player, peer) = mock::join().await;
    let saga = "a".repeat(5 << 20);
    peer.send(speech(&saga)).await;
    assert!(player.next_event().await == Ok(heard(&saga)));
}

#[tokio::test]
async fn inputs_are_numbered_and_those_not_sent_take_no_number() {
    let (mut player, mut peer) = mock::join().await;
    assert_eq!(player.steer(Vec3::X, Some(1.5)), Ok(1));
    assert!(matches!(player.steer(Vec3::NAN, None), Err(Error::NotFinite(_))));
    assert_eq!(player.stop(), Ok(2));
    assert_eq!(player.inputs_in_flight(), 2);

    let first =
        v1::Steer { number: 1, propel: Some([1.0, 0.0, 0.0].into()), yaw: Some(1.5), paced: false };
    assert_eq!(peer.next_intent().await, Some(intent::Kind::Steer(first)));
}

#[tokio::test]
async fn intents_beyond_the_buffer_are_refused() {
    let (mut player, _peer) = mock::join().await;
    for _ in 0..crate::route::INTENT_BUFFER {
        player.stop().unwrap();
    }
    assert_eq!(player.stop(), Err(Error::Backlog));
}

#[tokio::test]
async fn a_walk_ends_standing_at_the_point_whatever_its_height() {
    let (mut player, peer) = mock::join().await;
    tokio::spawn(peer.simulate());
    player.walk_to(Vec3::new(3.0, 50.0, -4.0), 0.1, PATIENCE).await.unwrap();

    let pos = |replica: &Replica| replica.character().unwrap().pos().unwrap();
    let arrival = pos(player.replica());
    assert!(arrival.distance(Vec3::new(3.0, 0.0, -4.0)) <= 0.1, "{arrival}");
    assert!(player.wait_until(A_MOMENT, |replica| pos(replica) != arrival).await.is_err());
}

#[tokio::test]
async fn a_walk_that_times_out_stops_the_character() {
    let (mut player, mut peer) = mock::join().await;
    let outcome = player.walk_to(Vec3::new(-9.0, 0.0, 0.0), 0.5, A_MOMENT).await;
    assert!(matches!(outcome, Err(Error::Timeout { .. })));
    // Facing -z, a quarter turn about +y faces -x.
    for (number, x, yaw) in [(1, -1.0, Some(FRAC_PI_2)), (2, 0.0, None)] {
        let steer = v1::Steer { number, propel: Some([x, 0.0, 0.0].into()), yaw, paced: false };
        assert_eq!(peer.next_intent().await, Some(intent::Kind::Steer(steer)));
    }
}

#[tokio::test]
async fn look_and_view_ask_the_server() {
    let (player, _peer) = mock::join().await;
    assert_eq!(player.look(AXE).await.unwrap().pos, Some(Vec3::X));
    assert_eq!(player.look(EntityId(77)).await.unwrap_err().code(), Some(Code::NotFound));
    let view = player.view().await.unwrap();
    assert_eq!((view.tick, view.entities.len()), (100, 4));
}

#[tokio::test]
async fn leaving_sends_what_is_queued_and_waits_for_the_server() {
    let (mut player, mut peer) = mock::join().await;
    player.stop().unwrap();
    let leaving = tokio::spawn(player.leave());
    assert!(peer.next_intent().await.is_some());
    assert_eq!(peer.next_intent().await, None);
    tokio::time::sleep(A_MOMENT).await;
    assert!(!leaving.is_finished());
    drop(peer);
    assert_eq!(leaving.await.unwrap(), Ok(()));
}

#[tokio::test]
async fn dropping_a_player_ends_its_stream() {
    let (player, mut peer) = mock::join().await;
    drop(player);
    assert_eq!(peer.next_intent().await, None);
}

#[tokio::test]
async fn the_reason_for_the_end_follows_the_last_events_and_then_answers_every_call() {
    let (mut player, peer) = mock::join().await;
    peer.send(speech("Bye")).await;
    peer.end_with(Status::aborted("taken over")).await;

    let end = Error::Refused { code: Code::Aborted, message: "taken over".into() };
    assert_eq!(player.named_op("wave", None, Value::NULL).await, Err(end.clone()));
    assert_eq!(player.next_event().await, Ok(heard("Bye")));
    assert_eq!(player.next_event().await, Err(end.clone()));
    assert_eq!(player.poll(), Err(end.clone()));
    assert_eq!(player.stop(), Err(end.clone()));
    assert_eq!(player.leave().await, Err(end));
}

#[tokio::test]
async fn a_contradictory_frame_ends_the_stream() {
    let (mut player, mut peer) = mock::join().await;
    peer.send(Frame { disappeared: vec![77], ..Default::default() }).await;
    let fault = FrameError::UnknownEntity { id: EntityId(77), change: "disappeared" };
    assert_eq!(player.next_event().await, Err(Error::BadFrame(fault)));
    assert_eq!(peer.next_intent().await, None);
}

#[tokio::test]
async fn a_server_that_dies_is_a_lost_connection_and_not_a_refusal() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let server = runtime.spawn(async { MockServer::start() }).await.unwrap();
    let mut player = Player::join_as_guest(&server.url, "Ada").await.unwrap();
    runtime.shutdown_background();
    let outcome = player.wait_until(PATIENCE, |_| false).await;
    assert!(matches!(outcome, Err(Error::Disconnected { .. })), "{outcome:?}");
}
