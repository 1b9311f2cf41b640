//! Containers, locks, stacks, trades, tasks and modifiers, as gRPC clients meet them.

use demesne_client_lib::{Code, EntityId, Event, Player, Replica, Value, Vec3};
use serde_json::json;

use crate::support::{PATIENCE, TestServer, await_event, promptly, until};

#[tokio::test]
async fn what_players_do_with_things_reaches_observers_and_survives_a_kill() {
    let mut server = TestServer::field(0, &[]);
    let (mut ada, mut bo) = (server.join("Ada").await, server.join("Bo").await);
    server.run(format!("move {} --pos 0,0,1", bo.id()));
    promptly(nested_containers_close_when_their_opener_walks_off(&server, &mut ada, &bo)).await;
    let safe = promptly(a_lock_yields_to_its_key(&server, &mut ada)).await;
    let coins = promptly(stacks_split_and_merge(&server, &mut ada, safe)).await;
    let gem = promptly(a_trade_needs_both_to_confirm(&server, &mut ada, &mut bo, coins)).await;
    promptly(a_worn_item_changes_its_holders_numbers(&server, &mut ada, &mut bo)).await;
    let vault = promptly(a_task_takes_a_tool_and_time(&server, &mut ada, &mut bo)).await;

    server.run("pause");
    promptly(ada.use_entity(safe, "lock")).await.unwrap();
    promptly(ada.open(vault)).await.unwrap();
    server.restart(&["--paused"]);

    let mut ada = server.join("Ada").await;
    let me = ada.replica().character().unwrap();
    assert_eq!(
        (number(ada.replica(), ada.id(), "speed-ground"), me.task().unwrap().target),
        (Some(5.0), vault)
    );
    assert_eq!(ada.replica().entity(gem).unwrap().parent(), Some(ada.id()));
    assert_eq!(ada.replica().entity(coins).unwrap().amount(), 2);
    assert_eq!(verbs(&ada, safe).await, [("open".into(), false), ("unlock".into(), true)]);
    server.run("resume");
    let done = Event::TaskDone { id: ada.id(), verb: "open".into() };
    await_event(&mut ada, done).await;
}

async fn nested_containers_close_when_their_opener_walks_off(
    server: &TestServer,
    ada: &mut Player,
    bo: &Player,
) {
    let chest = server.make("container --pos 1,0,0", json!({}));
    let [item, casket] =
        ["thing", "container"].map(|it| server.make(format!("{it} --in {chest}"), json!({})));
    let gem = server.make(format!("thing --in {casket}"), json!({}));
    let seen = |player: &Player| [item, casket, gem].map(|id| player.replica().contains(id));

    ada.open(chest).await.unwrap();
    assert_eq!(seen(ada), [true, true, false]);
    ada.open(casket).await.unwrap();
    assert_eq!(seen(ada), [true; 3]);
    let [hidden, missing] = [bo.uses(casket).await, bo.uses(EntityId(99_999)).await]
        .map(|it| it.unwrap_err().to_string());
    assert_eq!(hidden.replace(&casket.to_string(), "99999"), missing);

    for place in [Vec3::X * -3.0, Vec3::ZERO] {
        ada.walk_to(place, 0.2, PATIENCE).await.unwrap();
        assert_eq!(seen(ada), [false; 3]);
    }
    ada.open(chest).await.unwrap();
    assert_eq!(seen(ada), [true, true, false]);
    ada.close(chest).await.unwrap();
    assert_eq!(seen(ada), [false; 3]);
}

async fn a_lock_yields_to_its_key(server: &TestServer, ada: &mut Player) -> EntityId {
    let safe = server.make("container --pos 0,0,-1", json!({ "lock": "iron", "locked": true }));
    let key = server.make("thing --pos -1,0,0", json!({ "key": "iron" }));
    assert_eq!(ada.open(safe).await.unwrap_err().code(), Some(Code::PermissionDenied));
    assert!(ada.use_entity(safe, "unlock").await.unwrap_err().to_string().contains("no key"));
    assert_eq!(ada.pick_up(key).await, Ok(Some(key)));
    ada.use_entity(safe, "unlock").await.unwrap();
    assert_eq!(verbs(ada, safe).await, [("lock".into(), true), ("open".into(), true)]);
    ada.open(safe).await.unwrap();
    safe
}

/// Leaves Ada with 6 coins.
async fn stacks_split_and_merge(server: &TestServer, ada: &mut Player, safe: EntityId) -> EntityId {
    let hoard = server.make(format!("thing --in {safe}"), json!({ "name": "coin", "amount": 10 }));
    let purse = ada.take(hoard, 3).await.unwrap().unwrap();
    assert_ne!(purse, hoard);
    assert_eq!(ada.take(hoard, 4).await, Ok(Some(purse)));
    assert_eq!(ada.put_in(purse, safe, Some(1)).await, Ok(Some(hoard)));
    assert_eq!([hoard, purse].map(|id| ada.replica().entity(id).unwrap().amount()), [4, 6]);
    purse
}

async fn a_trade_needs_both_to_confirm(
    server: &TestServer,
    ada: &mut Player,
    bo: &mut Player,
    coins: EntityId,
) -> EntityId {
    let gem = server.make(format!("thing --in {}", bo.id()), json!({ "name": "gem" }));
    ada.offer(bo.id(), &[]).await.unwrap();
    bo.cancel_trade(ada.id()).await.unwrap();
    await_event(ada, Event::TradeEnded { partner: bo.id() }).await;

    ada.offer(bo.id(), &[(coins, Some(4))]).await.unwrap();
    let outdated = ada.replica().trade(bo.id()).unwrap().revision;
    bo.offer(ada.id(), &[(gem, None)]).await.unwrap();
    assert_eq!(
        ada.confirm_trade(bo.id(), outdated).await.unwrap_err().code(),
        Some(Code::FailedPrecondition)
    );

    let trade = ada.replica().trade(bo.id()).unwrap();
    assert_eq!((&trade.give[..], &trade.get[0].props["name"]), (&[(coins, 4)][..], &"gem".into()));
    assert!(!ada.replica().contains(gem));
    ada.confirm_trade(bo.id(), trade.revision).await.unwrap();
    until(bo, |view| view.trades().any(|it| it.partner_confirmed && !it.confirmed)).await;
    bo.confirm_trade(ada.id(), trade.revision).await.unwrap();

    await_event(ada, Event::Traded { partner: bo.id() }).await;
    assert_eq!(ada.replica().trades().count(), 0);
    assert_eq!(
        Vec::from_iter(bo.replica().children(bo.id()).map(|it| (it.name(), it.amount()))),
        [(Some("coin"), 4)]
    );
    gem
}

async fn a_worn_item_changes_its_holders_numbers(
    server: &TestServer,
    ada: &mut Player,
    bo: &mut Player,
) {
    let (id, modifiers) =
        (ada.id(), json!({ "speed-ground": { "add-fraction": 0.25 }, "_luck": { "add": 2 } }));
    let boots = server.make(format!("thing --in {id}"), json!({ "modifiers": modifiers }));
    let numbers = |view: &Replica| ["speed-ground", "_luck"].map(|name| number(view, id, name));
    ada.equip("feet", boots).await.unwrap();
    assert_eq!(numbers(ada.replica()), [Some(5.0), Some(2.0)]);
    until(bo, |view| numbers(view) == [Some(5.0), None]).await;
    assert_eq!(ada.look(id).await.unwrap().prop("__base"), None);

    ada.unequip("feet").await.unwrap();
    assert_eq!(numbers(ada.replica()), [Some(4.0), None]);
    ada.equip("feet", boots).await.unwrap();
}

/// Returns a container that takes a second to open.
async fn a_task_takes_a_tool_and_time(
    server: &TestServer,
    ada: &mut Player,
    bo: &mut Player,
) -> EntityId {
    let (id, verb) = (ada.id(), "open".to_owned());
    let terms = json!({ "uses": { "open": { "duration": 1, "tool": "thing" } } });
    let vault = server.make("container --pos 1,0,-1", terms);
    let loot = server.make(format!("thing --in {vault}"), json!({}));
    let open = ada.uses(vault).await.unwrap().remove(0);
    assert_eq!((open.duration_s, open.tool.as_deref()), (1.0, Some("thing")));
    assert_eq!(open.refusal, ada.open(vault).await.err());
    ada.wield(server.make(format!("thing --in {id}"), json!({}))).await.unwrap();

    let now = server.run("pause")["tick"].as_u64().unwrap();
    ada.open(vault).await.unwrap();
    until(bo, |view| view.entity(id).unwrap().task().is_some_and(|task| task.until == now + 30))
        .await;
    ada.use_entity(id, "stop").await.unwrap();
    await_event(bo, Event::TaskEnded { id, verb: verb.clone() }).await;

    ada.open(vault).await.unwrap();
    assert!(!ada.replica().contains(loot));
    server.run("resume");
    await_event(bo, Event::TaskDone { id, verb: verb.clone() }).await;
    until(ada, |view| view.contains(loot)).await;
    ada.close(vault).await.unwrap();
    vault
}

async fn verbs(player: &Player, target: EntityId) -> Vec<(String, bool)> {
    let uses = player.uses(target).await.unwrap();
    uses.into_iter().map(|it| (it.verb, it.refusal.is_none())).collect()
}

fn number(view: &Replica, id: EntityId, name: &str) -> Option<f64> {
    view.entity(id)?.prop(name).and_then(Value::as_f64)
}
