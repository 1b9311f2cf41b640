//! Bad amounts, uses, trades and queries get a status that names the cause, and change nothing.

use demesne_protocol::v1::admin_service_client::AdminServiceClient;
use demesne_protocol::v1::play_service_client::PlayServiceClient;
use demesne_protocol::v1::trade_action::Step;
use demesne_protocol::v1::{self, action};
use serde_json::json;
use tonic::Code::{self, FailedPrecondition, InvalidArgument, NotFound, OutOfRange};
use tonic::Status;

use crate::bad_input::check;
use crate::support::{RawPlayer, TestServer, with_token};

const NAN: f32 = f32::NAN;

#[tokio::test]
async fn a_bad_query_use_or_amount_from_an_admin_is_refused() {
    let server = TestServer::field(0, &["--paused"]);
    let actor = server.make("character", json!({})).0;
    let coins = server.make("thing --pos 1,0,0", json!({ "amount": 5 })).0;
    let (before, token) = (server.world_status(), server.admin_token());
    let mut admin = AdminServiceClient::connect(server.url.clone()).await.unwrap();
    let at = |x: f32| Some([x, 0.0, 0.0].into());

    let ray = v1::RayRequest { origin: at(0.0), direction: at(1.0), ..Default::default() };
    for (request, code, cause) in [
        (v1::RayRequest { origin: None, ..ray.clone() }, InvalidArgument, "no origin"),
        (v1::RayRequest { origin: at(1e30), ..ray.clone() }, InvalidArgument, "not within"),
        (v1::RayRequest { direction: at(0.0), ..ray.clone() }, InvalidArgument, "no length"),
        (v1::RayRequest { direction: at(NAN), ..ray.clone() }, InvalidArgument, "not finite"),
        (v1::RayRequest { max_distance: Some(-1.0), ..ray.clone() }, InvalidArgument, "negative"),
        (v1::RayRequest { r#type: Some("thnig".into()), ..ray.clone() }, NotFound, "\"thing\"?"),
        (v1::RayRequest { domain: Some(999), ..ray.clone() }, NotFound, "no entity 999"),
        (v1::RayRequest { domain: Some(coins), ..ray }, FailedPrecondition, "no physical domain"),
    ] {
        check(admin.ray(with_token(&token, request)).await, code, cause);
    }
    for (point, distance, cause) in [
        (None, 1.0, "has no"),
        (at(NAN), 1.0, "not finite"),
        (at(0.0), NAN, "not a number"),
        (at(0.0), -1.0, "negative"),
    ] {
        let sphere = v1::SphereRequest { domain: None, centre: point, radius: distance };
        check(admin.in_sphere(with_token(&token, sphere)).await, InvalidArgument, cause);
        let nearest = v1::NearestRequest { point, within: Some(distance), ..Default::default() };
        check(admin.nearest(with_token(&token, nearest)).await, InvalidArgument, cause);
    }
    for (min, cause) in [(None, "no min"), (at(NAN), "not finite"), (at(2.0), "above its max")] {
        let request = v1::BoxRequest { domain: None, min, max: at(1.0) };
        check(admin.in_box(with_token(&token, request)).await, InvalidArgument, cause);
    }
    for (actor, target, verb, code, cause) in [
        (999, coins, "open", NotFound, "no entity 999"),
        (actor, 999, "open", NotFound, "no entity 999"),
        (actor, coins, "", InvalidArgument, "verb"),
        (actor, coins, "open", FailedPrecondition, "does not respond"),
    ] {
        let request = v1::UseRequest { actor, target, verb: verb.into() };
        check(admin.r#use(with_token(&token, request)).await, code, cause);
    }
    check(
        admin.uses(with_token(&token, v1::ActorUsesRequest { actor, target: 0 })).await,
        NotFound,
        "no entity 0",
    );
    for (amount, code, cause) in
        [(0, InvalidArgument, "is 0"), (u64::MAX, FailedPrecondition, "only 5")]
    {
        let request = v1::MoveRequest {
            id: coins,
            to: Some(actor),
            amount: Some(amount),
            ..Default::default()
        };
        check(admin.r#move(with_token(&token, request)).await, code, cause);
    }
    assert_eq!(server.world_status(), before);
}

#[tokio::test]
async fn a_bad_trade_or_amount_from_a_player_is_refused() {
    let server = TestServer::field(0, &["--paused"]);
    let mut player = RawPlayer::join(&server.url, "Ada").await;
    let ada = player.welcome.character;
    let [near, far, unseen] = [1, 10, 120]
        .map(|x| server.make(format!("character --pos {x},0,0"), json!({ "vis-dist": 50 })).0);
    let [coins, theirs] =
        [ada, near].map(|id| server.make(format!("thing --in {id}"), json!({ "amount": 5 })).0);
    let before = server.world_status();

    let trade = |partner, step| action::Kind::Trade(v1::TradeAction { partner, step });
    let offer = |partner, items: &[(u64, u64)]| {
        let items =
            items.iter().map(|&(item, amount)| v1::OfferedItem { item, amount: Some(amount) });
        trade(partner, Some(Step::Offer(v1::TradeOffer { items: items.collect() })))
    };
    let drop = |amount| {
        action::Kind::Move(v1::MoveAction { entity: coins, to: 1, pos: None, amount: Some(amount) })
    };
    let cases = [
        (drop(0), InvalidArgument, "is 0"),
        (drop(u64::MAX), FailedPrecondition, "only 5"),
        (offer(ada, &[]), InvalidArgument, "itself"),
        (offer(far, &[]), OutOfRange, "out of reach"),
        (offer(unseen, &[]), NotFound, "no entity"),
        (offer(near, &[(theirs, 1)]), NotFound, "no entity"),
        (offer(near, &[(coins, 0)]), InvalidArgument, "is 0"),
        (offer(near, &[(coins, u64::MAX)]), FailedPrecondition, "only 5"),
        (offer(near, &[(coins, 1); 2]), InvalidArgument, "twice"),
        (offer(near, &[(coins, 1); 65]), Code::ResourceExhausted, "64 things"),
        (trade(near, Some(Step::Confirm(1))), FailedPrecondition, "no trade"),
        (trade(near, Some(Step::Cancel(v1::TradeCancel {}))), FailedPrecondition, "no trade"),
    ];
    for ((kind, code, cause), number) in cases.into_iter().zip(1..) {
        let refusal = player.act(number, kind).await.expect(cause);
        check::<()>(Err(Status::new(refusal.code.into(), refusal.message)), code, cause);
    }
    let mut play = PlayServiceClient::connect(server.url.clone()).await.unwrap();
    check(play.uses(v1::UsesRequest { target: near }).await, Code::Unauthenticated, "no token");
    assert_eq!(server.world_status(), before);

    player.send_action(99, trade(near, None));
    check(player.end().await, InvalidArgument, "no known kind");
}
