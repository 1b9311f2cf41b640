//! A player changes only what it may, and learns only what it sees.

use std::sync::{Arc, Mutex};

use demesne_client_lib::EntityId;
use demesne_protocol::v1::play_service_client::PlayServiceClient;
use demesne_protocol::v1::{self, action::Kind, trade_action::Step};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tonic::Code::{self, NotFound, OutOfRange, PermissionDenied};

use super::{talk, token_of};
use crate::support::{RawPlayer, TestServer, with_token};

fn moving(entity: u64, to: u64, pos: Option<[f32; 3]>) -> Kind {
    Kind::Move(v1::MoveAction { entity, to, pos: pos.map(Into::into), amount: None })
}

fn using(target: u64, verb: &str) -> Kind {
    Kind::Use(v1::UseAction { target, verb: verb.into() })
}

fn named(target: u64, name: &str) -> Kind {
    let data = v1::Value::from(std::collections::BTreeMap::from([(
        "speed".to_owned(),
        v1::Value::from(99),
    )]));
    Kind::Named(v1::NamedAction { target: Some(target), name: name.into(), data: Some(data) })
}

fn wielding(item: u64) -> Kind {
    Kind::Wield(v1::WieldAction { slot: "hand".into(), item: Some(item) })
}

fn offering(partner: u64, items: &[u64]) -> Kind {
    let items = items.iter().map(|&item| v1::OfferedItem { item, amount: None }).collect();
    Kind::Trade(v1::TradeAction { partner, step: Some(Step::Offer(v1::TradeOffer { items })) })
}

/// Things in another player's bag, in a closed chest and out of range.
fn hide(server: &TestServer, other: u64, name: &str) -> [EntityId; 3] {
    let chest = server.make("container --pos 1,0,1", json!({}));
    [format!("--in {other}"), format!("--in {chest}"), "--pos 900,0,0".into()]
        .map(|place| server.make(format!("thing {place}"), json!({ "name": name })))
}

#[tokio::test]
async fn a_player_cannot_create_set_teleport_or_act_through_what_is_not_its_own() {
    let server = TestServer::paused_blank();
    let other = RawPlayer::join(&server.url, "Bo").await;
    let mut player = RawPlayer::join(&server.url, "Ada").await;
    let (ada, bo) = (player.welcome.character, other.welcome.character);
    let own = server.make(format!("thing --in {ada}"), json!({})).0;
    let his = server.make("thing --pos 1,0,0", json!({ "owner": { "$entity": bo.to_string() } })).0;
    let chest = server.make("container --pos 0,0,1", json!({})).0;
    let far = server.make("container --pos 9,0,0", json!({})).0;
    let mut play = PlayServiceClient::connect(server.url.clone()).await.unwrap();
    let token = token_of(&server, "Ada", "").await;
    let before = server.run("status");

    let mut cases = vec![
        (moving(ada, 1, Some([1.0, 0.0, 0.0])), PermissionDenied),
        (moving(ada, chest, None), PermissionDenied),
        (moving(bo, 1, Some([1.0, 0.0, 0.0])), PermissionDenied),
        (moving(bo, ada, None), PermissionDenied),
        (moving(his, ada, None), PermissionDenied),
        (moving(own, bo, None), PermissionDenied),
        (moving(own, chest, None), PermissionDenied),
        (moving(own, 1, Some([9.0, 0.0, 0.0])), OutOfRange),
        (moving(far, ada, None), OutOfRange),
        (using(far, "open"), OutOfRange),
        (named(far, "poke"), OutOfRange),
        (wielding(his), Code::FailedPrecondition),
    ];
    // No action is a create, a set or a delete, and an op that is only named so is none.
    let impostors =
        ["create", "set", "delete", "move"].map(|name| [named(ada, name), using(ada, name)]);
    cases.extend(impostors.into_iter().flatten().map(|kind| (kind, Code::FailedPrecondition)));
    for ((kind, code), number) in cases.into_iter().zip(1..) {
        let refusal = player.act(number, kind.clone()).await;
        assert_eq!(refusal.as_ref().map(|it| it.code.into()), Some(code), "{kind:?}: {refusal:?}");
    }
    let theft =
        play.take_character(with_token(&token, v1::TakeCharacterRequest { name: "Bo".into() }));
    assert_eq!(theft.await.unwrap_err().code(), Code::AlreadyExists);
    assert_eq!(server.run("status"), before);
    assert_eq!(player.act(99, using(chest, "open")).await, None);
}

#[tokio::test]
async fn a_hidden_entity_and_a_missing_one_give_the_same_error_on_every_path() {
    let server = TestServer::paused_blank();
    let other = RawPlayer::join(&server.url, "Bo").await;
    let mut player = RawPlayer::join(&server.url, "Ada").await;
    let (ada, bo) = (player.welcome.character, other.welcome.character);
    let own = server.make(format!("thing --in {ada}"), json!({})).0;
    let hidden = hide(&server, bo, "hidden");
    let mut play = PlayServiceClient::connect(server.url.clone()).await.unwrap();
    let (token, mut number) = (token_of(&server, "Ada", "").await, 0);

    let mut errors_about = async |id: u64| {
        let mut errors = Vec::new();
        let actions = [
            moving(id, ada, None),
            moving(own, id, None),
            using(id, "open"),
            named(id, "poke"),
            wielding(id),
            offering(id, &[]),
            offering(bo, &[id]),
        ];
        for kind in actions {
            number += 1;
            let refusal = player.act(number, kind).await.expect("it is refused");
            errors.push((Code::from(refusal.code), refusal.message));
        }
        let look = play.look(with_token(&token, v1::LookRequest { id })).await.unwrap_err();
        let uses = play.uses(with_token(&token, v1::UsesRequest { target: id })).await.unwrap_err();
        errors.extend([look, uses].map(|status| (status.code(), status.message().to_owned())));
        Vec::from_iter(
            errors.into_iter().map(|(code, it)| (code, it.replace(&id.to_string(), "ID"))),
        )
    };
    let missing = errors_about(987_654).await;
    assert!(missing.iter().all(|(code, _)| *code == NotFound), "{missing:?}");
    for id in hidden {
        assert_eq!(errors_about(id.0).await, missing);
    }
}

/// Passes one connection on to the server, and keeps every byte that comes back.
async fn tap(server: &TestServer) -> (String, Arc<Mutex<Vec<u8>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let upstream = TcpStream::connect(server.url.trim_start_matches("http://")).await.unwrap();
    let received = Arc::<Mutex<Vec<u8>>>::default();
    let kept = received.clone();
    tokio::spawn(async move {
        let (mut from_client, mut to_client) = listener.accept().await.unwrap().0.into_split();
        let (mut from_server, mut to_server) = upstream.into_split();
        tokio::spawn(async move { tokio::io::copy(&mut from_client, &mut to_server).await });
        let mut buffer = [0; 4096];
        while let Ok(count @ 1..) = from_server.read(&mut buffer).await {
            kept.lock().unwrap().extend(&buffer[..count]);
            _ = to_client.write_all(&buffer[..count]).await;
        }
    });
    (url, received)
}

#[tokio::test]
async fn a_marker_in_a_bag_a_chest_a_private_property_or_out_of_range_never_reaches_an_observer() {
    let server = TestServer::paused_blank();
    let other = RawPlayer::join(&server.url, "Bo").await;
    let bo = other.welcome.character;
    let set_private =
        |text| server.run(format!("set {bo} {}", json!({ "_mine": text, "__ours": text })));
    let early = hide(&server, bo, "MARKER early");
    set_private("MARKER early");
    let later_chest = server.make("container --pos 2,0,2", json!({ "name": "PUBLIC early" }));
    server.run("step 30");

    let (url, received) = tap(&server).await;
    let mut observer = RawPlayer::join(&url, "Ada").await;
    server.run("step 30");
    observer.act(1, talk("settled")).await;
    let mut frames = &observer.received[..];
    let so_far = <v1::Frame as prost::Message>::decode(&mut frames).unwrap();
    let mut seen: Vec<_> = so_far.appeared.iter().map(|entity| EntityId(entity.id)).collect();
    assert!(seen.contains(&later_chest));
    seen.retain(|id| early.contains(id));
    assert_eq!(seen, []);

    set_private("MARKER late");
    for place in [format!("--in {bo}"), format!("--in {later_chest}"), "--pos 900,0,9".into()] {
        server.make(format!("thing {place}"), json!({ "name": "MARKER new" }));
    }
    server.run(format!("move {} --pos 800,0,0", early[2]));
    for id in early {
        server.run(format!(r#"set {id} {{"name": "MARKER late"}}"#));
        server.run("step 2");
        server.run(format!("delete {id}"));
    }
    let public = server.make("thing --pos 3,0,0", json!({ "name": "PUBLIC late" }));
    // It is the very next message, so none came about anything else.
    let next = observer.next().await.unwrap().unwrap();
    assert_eq!(Vec::from_iter(next.appeared.iter().map(|entity| entity.id)), [public.0]);
    let rest = v1::Frame { tick: 0, appeared: Vec::new(), types: Vec::new(), ..next };
    assert_eq!(rest, v1::Frame::default());

    let received = String::from_utf8_lossy(&received.lock().unwrap()).into_owned();
    assert!(received.contains("PUBLIC early") && received.contains("PUBLIC late"));
    assert!(!received.contains("MARKER"), "{received:?}");
}
