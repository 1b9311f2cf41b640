//! Bad input gets a gRPC status that names the cause, and leaves the world as it was.

use demesne_protocol::v1::admin_service_client::AdminServiceClient;
use demesne_protocol::v1::play_service_client::PlayServiceClient;
use demesne_protocol::v1::{self, Value, action, intent};
use tonic::{Code, Status};

use crate::support::{RawPlayer, TestServer, with_token};

#[tokio::test]
async fn the_admin_service_refuses_bad_input_and_changes_nothing() {
    let server = TestServer::paused_blank();
    let outer: u64 = server.create(&["thing"]).parse().unwrap();
    let inner: u64 = server.create(&["thing", "--in", &outer.to_string()]).parse().unwrap();
    let (before, token) = (server.world_status(), server.admin_token());
    let mut admin = AdminServiceClient::connect(server.url.clone()).await.unwrap();

    let thing = v1::CreateRequest { r#type: "thing".into(), ..Default::default() };
    let at = |pos: [f32; 3]| v1::CreateRequest { pos: Some(pos.into()), ..thing.clone() };
    let facing =
        |turn: [f32; 4]| v1::CreateRequest { orientation: Some(turn.into()), ..thing.clone() };
    let with = |name: &str, value: Value| v1::CreateRequest {
        props: [(name.into(), value)].into(),
        ..thing.clone()
    };
    let nested = |depth| (0..depth).fold(Value::NULL, |inner, _| vec![inner].into());
    let creations = [
        (at([f32::NAN, 0.0, 0.0]), Code::InvalidArgument, "not finite"),
        (at([0.0, f32::INFINITY, 0.0]), Code::InvalidArgument, "not finite"),
        (at([1024.5, 0.0, 0.0]), Code::InvalidArgument, "outside the domain"),
        (facing([0.0; 4]), Code::InvalidArgument, "not a rotation"),
        (facing([f32::NAN; 4]), Code::InvalidArgument, "not finite"),
        (
            v1::CreateRequest { r#type: "thnig".into(), ..thing.clone() },
            Code::NotFound,
            "\"thing\"?",
        ),
        (v1::CreateRequest { parent: Some(999), ..thing.clone() }, Code::NotFound, "no entity 999"),
        (with("weight", f64::NAN.into()), Code::InvalidArgument, "\"weight\": NaN"),
        (with("bbox", "big".into()), Code::InvalidArgument, "\"bbox\": expected six numbers"),
        (with("vis-dist", (-1).into()), Code::InvalidArgument, "\"vis-dist\""),
        (with("mode", "plantd".into()), Code::InvalidArgument, "\"planted\"?"),
        (with("__parked", true.into()), Code::InvalidArgument, "read-only"),
        (with("text", "x".repeat(70_000).into()), Code::ResourceExhausted, "65536 bytes"),
        (with("text", "x".repeat(5_000_000).into()), Code::OutOfRange, "too large"),
        (with("tower", nested(17)), Code::ResourceExhausted, "16 levels"),
        (with("tower", nested(200)), Code::InvalidArgument, "too deep"),
    ];
    for (request, code, cause) in creations {
        check(admin.create(with_token(&token, request)).await, code, cause);
    }

    let moving =
        |id, to| with_token(&token, v1::MoveRequest { id, to: Some(to), ..Default::default() });
    check(admin.r#move(moving(outer, outer)).await, Code::InvalidArgument, "cycle");
    check(admin.r#move(moving(outer, inner)).await, Code::InvalidArgument, "cycle");
    check(admin.r#move(moving(1, outer)).await, Code::InvalidArgument, "root");
    check(
        admin.delete(with_token(&token, v1::DeleteRequest { id: 1 })).await,
        Code::InvalidArgument,
        "root",
    );
    check(
        admin.get(with_token(&token, v1::GetRequest { id: u64::MAX })).await,
        Code::NotFound,
        "no entity",
    );

    // The good half of a patch is not applied either.
    let patch = [("name".into(), "half".into()), ("solid".into(), 3.into())].into();
    check(
        admin.set(with_token(&token, v1::SetRequest { id: outer, patch })).await,
        Code::InvalidArgument,
        "\"solid\"",
    );
    let equip = v1::EquipRequest { id: outer, slot: "hand".into(), item: Some(inner) };
    check(admin.equip(with_token(&token, equip)).await, Code::FailedPrecondition, "no inventory");
    for (x, cause) in [(f32::NAN, "not finite"), (2000.0, "outside the domain")] {
        let request = with_token(&token, v1::GroundRequest { x, z: 0.0, domain: None });
        check(admin.ground(request).await, Code::InvalidArgument, cause);
    }
    let find =
        v1::FindRequest { near: Some([0.0; 3].into()), within: f32::NAN, ..Default::default() };
    check(admin.find(with_token(&token, find)).await, Code::InvalidArgument, "not finite");
    check(
        admin.step(with_token(&token, v1::StepRequest { ticks: u64::MAX })).await,
        Code::InvalidArgument,
        "1000000",
    );

    check(
        admin.create(with_token("0123456789abcdef", thing.clone())).await,
        Code::Unauthenticated,
        "token is wrong",
    );
    check(admin.create(thing).await, Code::Unauthenticated, "no token");
    assert_eq!(server.world_status(), before);
}

#[tokio::test]
async fn a_token_opens_only_its_own_service() {
    let server = TestServer::paused_blank();
    let mut play = PlayServiceClient::connect(server.url.clone()).await.unwrap();
    let login = |protocol_version, name: &str| v1::LoginRequest {
        protocol_version,
        name: name.into(),
        password: String::new(),
    };
    check(play.login(login(2, "Ada")).await, Code::FailedPrecondition, "version 2");
    check(
        play.login(login(1, "Ada\u{1b}[0m")).await,
        Code::InvalidArgument,
        "cannot be a player's name",
    );
    let token = play.login(login(1, "Ada")).await.unwrap().into_inner().token;

    check(
        play.view(with_token(&token, v1::ViewRequest {})).await,
        Code::FailedPrecondition,
        "TakeCharacter",
    );
    check(
        play.view(with_token(&server.admin_token(), v1::ViewRequest {})).await,
        Code::Unauthenticated,
        "log in",
    );
    let mut admin = AdminServiceClient::connect(server.url.clone()).await.unwrap();
    check(
        admin.status(with_token(&token, v1::StatusRequest {})).await,
        Code::PermissionDenied,
        "is a player's",
    );
}

#[tokio::test]
async fn a_malformed_intent_ends_the_stream_with_its_cause() {
    let server = TestServer::blank();
    let steer = |number, x, yaw| {
        Some(intent::Kind::Steer(v1::Steer {
            number,
            propel: Some([x, 0.0, 0.0].into()),
            yaw,
            paced: false,
        }))
    };
    let cases = [
        (steer(1, f32::NAN, None), "not finite"),
        (steer(1, 0.0, Some(f32::INFINITY)), "not finite"),
        (steer(0, 1.0, None), "not above 0"),
        (
            Some(intent::Kind::Action(v1::Action { number: 1, kind: None, seen_tick: None })),
            "no known kind",
        ),
        (None, "no known kind"),
    ];
    for (intent, cause) in cases {
        let mut player = RawPlayer::join(&server.url, "Ada").await;
        player.send(intent);
        check(player.end().await, Code::InvalidArgument, cause);
        let pos = server.json(&["get", &player.welcome.character.to_string()])["pos"].to_string();
        assert_eq!(pos, "[0.0,0.0,0.0]");
    }
}

#[tokio::test]
async fn a_bad_action_is_refused_in_its_reply_and_changes_nothing() {
    let server = TestServer::paused_blank();
    let mut player = RawPlayer::join(&server.url, "Ada").await;
    let ada = player.welcome.character;
    let id = |args: &[&str]| server.create(args).parse::<u64>().unwrap();
    let carried = id(&["thing", "--in", &ada.to_string()]);
    let (distant, unseen) = (id(&["thing", "--pos", "10,0,0"]), id(&["thing", "--pos", "500,0,0"]));
    let tree = id(&["thing", "--pos", "1,0,0", "--props", r#"{"mode": "planted"}"#]);
    let before = server.world_status();

    let moving = |entity, to, pos: Option<[f32; 3]>| {
        action::Kind::Move(v1::MoveAction { entity, to, pos: pos.map(Into::into), amount: None })
    };
    let cases = [
        (moving(carried, 1, Some([f32::NAN, 0.0, 0.0])), Code::InvalidArgument, "not finite"),
        (moving(carried, 1, Some([50.0, 0.0, 0.0])), Code::OutOfRange, "out of reach"),
        (moving(distant, ada, None), Code::OutOfRange, "out of reach"),
        (moving(unseen, ada, None), Code::NotFound, "no entity"),
        (moving(tree, ada, None), Code::PermissionDenied, "not portable"),
        (moving(ada, 1, Some([1.0, 0.0, 1.0])), Code::PermissionDenied, "not portable"),
        (
            action::Kind::Wield(v1::WieldAction { slot: "hand".into(), item: Some(tree) }),
            Code::FailedPrecondition,
            "not in the inventory",
        ),
        (
            action::Kind::Talk(v1::TalkAction { text: "a".repeat(2000) }),
            Code::ResourceExhausted,
            "1024 bytes",
        ),
        (
            action::Kind::Use(v1::UseAction { target: tree, verb: "chop".into() }),
            Code::FailedPrecondition,
            "\"chop\"",
        ),
    ];
    for ((kind, code, cause), number) in cases.into_iter().zip(1..) {
        let refusal = player.act(number, kind).await.expect("it is refused");
        check::<()>(Err(Status::new(refusal.code.into(), refusal.message)), code, cause);
    }
    assert_eq!(server.world_status(), before);
}

#[track_caller]
pub(crate) fn check<T: std::fmt::Debug>(result: Result<T, Status>, code: Code, cause: &str) {
    let status = result.expect_err(cause);
    assert!(
        status.code() == code && status.message().contains(cause),
        "expected {code:?} with {cause}: {status}"
    );
}
