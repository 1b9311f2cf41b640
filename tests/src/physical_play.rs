//! Ground, water, bodies, projectiles, triggers and nested domains, as gRPC clients meet them.

use demesne_client_lib::{EntityId, Event, Player, Replica, TileChange, TileKey, Vec3};
use serde_json::json;

use crate::support::{PATIENCE, TestServer, await_event, promptly, until};

#[tokio::test]
async fn the_physical_world_reaches_clients_and_survives_a_kill() {
    let mut server = TestServer::field(0, &[]);
    let mut ada = server.join("Ada").await;
    changed_ground_is_sent_again(&server, &mut ada).await;
    a_character_swims(&server, &mut ada).await;
    let shoved = a_character_shoves_a_crate(&server, &mut ada).await;
    let arrow = a_projectile_stops_at_what_it_hits(&server, &mut ada).await;
    a_trigger_notices_who_passes(&server, &mut ada).await;
    let house = a_house_has_its_own_floor_and_view(&server, &mut ada).await;

    server.run("pause");
    let before = [shoved, arrow].map(|id| server.run(format!("get {id}")));
    server.restart(&["--paused"]);
    assert_eq!([shoved, arrow].map(|id| server.run(format!("get {id}"))), before);

    let mut ada = server.join("Ada").await;
    assert_eq!(ada.replica().terrain().map(|it| it.holder()), Some(house));
    promptly(ada.use_entity(house, "exit")).await.unwrap();
    until(&mut ada, |view| view.terrain().is_some_and(|it| it.pending() == 0)).await;
    assert_eq!(ada.replica().terrain().unwrap().tiles().len(), 64);
    assert_eq!(height(ada.replica(), 40.0, 40.0), Some(-4.0));
    assert!(ada.replica().contains(shoved));
}

#[tokio::test]
async fn a_paused_server_sends_all_the_terrain_in_range() {
    let server = TestServer::start(&["--paused"]);
    let (admin, mut ada) = (server.admin().await, server.join("Ada").await);
    let start = pos(ada.replica(), ada.id());
    assert!(
        ada.replica().ground(start.x, start.z).is_some(),
        "the first frame has what is underfoot"
    );
    until(&mut ada, |view| view.terrain().unwrap().pending() == 0).await;
    for step in 0..20_u8 {
        let Vec3 { x, z, .. } = start.lerp(Vec3::ZERO, f32::from(step) / 20.0);
        let (ours, theirs) =
            (ada.replica().ground(x, z).unwrap(), admin.ground(x, z, None).await.unwrap());
        assert_eq!((ours.height, ours.normal), (theirs.height, theirs.normal));
    }
}

/// Digs a pit 4 m deep around (40, 40).
async fn changed_ground_is_sent_again(server: &TestServer, ada: &mut Player) {
    until(ada, |view| height(view, 40.0, 40.0) == Some(0.0)).await;
    let pit = json!({ "type": "level", "height": -4, "disc": 6 });
    server.make("thing --pos 40,0,40", json!({ "mode": "planted", "terrain-mod": pit }));
    // 168 m from the field's corner, in tiles of 32 m.
    let key = TileKey { column: 5, row: 5 };
    await_event(ada, Event::Tile { key, change: TileChange::Changed }).await;
    assert_eq!([40.0, 50.0].map(|x| height(ada.replica(), x, 40.0)), [Some(-4.0), Some(0.0)]);
}

async fn a_character_swims(server: &TestServer, ada: &mut Player) {
    let id = ada.id();
    server.make("water --pos 40,-0.5,40", json!({ "bbox": [-8, -4, -8, 8, 0, 8] }));
    server.run(format!("move {id} --pos 40,-4,40"));
    until(ada, |view| view.character().unwrap().prop("submerged") == Some(&true.into())).await;
    ada.steer(Vec3::Y, None).unwrap();
    until(ada, |view| pos(view, id).y > -2.0).await;
    ada.steer(Vec3::X, None).unwrap();
    until(ada, |view| (view.character().unwrap().velocity().x - 2.0).abs() < 0.01).await;
    assert!(!ada.replica().mover().unwrap().grounded && pos(ada.replica(), id).y < -0.5);
    ada.stop().unwrap();
}

async fn a_character_shoves_a_crate(server: &TestServer, ada: &mut Player) -> EntityId {
    server.run(format!("move {} --pos 0,0,0", ada.id()));
    let id = server
        .make("thing --pos 2,1,0", json!({ "mass": 10, "bbox": [-0.5, 0, -0.5, 0.5, 1, 0.5] }));
    until(ada, |view| view.contains(id) && pos(view, id).y < 0.05).await;
    ada.steer(Vec3::X * 0.5, None).unwrap();
    until(ada, |view| pos(view, id).x > 3.0).await;
    ada.stop().unwrap();
    until(ada, |view| view.entity(id).unwrap().velocity() == Vec3::ZERO).await;
    id
}

async fn a_projectile_stops_at_what_it_hits(server: &TestServer, ada: &mut Player) -> EntityId {
    server.make("thing --pos 10,0,-8", json!({ "mode": "fixed", "bbox": [0, 0, -1, 0.1, 3, 1] }));
    let id = server.make(
        "thing --pos 0,1,-8",
        json!({ "mode": "projectile", "gravity": 0, "velocity": [30, 0, 0] }),
    );
    until(ada, |view| view.contains(id) && (1.0..9.0).contains(&pos(view, id).x)).await;
    assert_eq!(ada.replica().entity(id).unwrap().velocity(), Vec3::X * 30.0);
    until(ada, |view| view.entity(id).unwrap().prop("mode") == Some(&"free".into())).await;
    assert!(pos(ada.replica(), id).distance(Vec3::new(10.0, 1.0, -8.0)) < 0.05);
    id
}

async fn a_trigger_notices_who_passes(server: &TestServer, ada: &mut Player) {
    let id = ada.id();
    server.run(format!("move {id} --pos 0,0,5"));
    let volume = json!({ "mode": "fixed", "trigger": true, "bbox": [-0.5, 0, -1, 0.5, 2, 1] });
    let trigger = server.make("thing --pos -1.5,0,5", volume);
    ada.walk_to(Vec3::new(-3.0, 0.0, 5.0), 0.2, PATIENCE).await.unwrap();
    await_event(ada, Event::Entered { id, trigger }).await;
    await_event(ada, Event::Left { id, trigger }).await;
}

async fn a_house_has_its_own_floor_and_view(server: &TestServer, ada: &mut Player) -> EntityId {
    let walls = json!({ "domain": "physical", "mode": "fixed", "bbox": [-2, 0.25, -2, 2, 3, 2], "entrance": [0, 0.25, -1] });
    let house = server.make("thing --pos -3,0,8", walls);
    let stool = server.make(format!("thing --in {house}"), json!({}));
    ada.drain_events();
    promptly(ada.use_entity(house, "enter")).await.unwrap();

    let seen = Vec::from_iter(ada.replica().entities().map(|it| it.id()));
    assert_eq!(seen, [ada.id(), house, stool]);
    assert!(ada.drain_events().contains(&Event::TerrainReset));
    let terrain = ada.replica().terrain().unwrap();
    assert_eq!((terrain.holder(), terrain.floor(), terrain.tiles().len()), (house, Some(0.25), 0));
    assert_eq!([1.0, 3.0].map(|x| height(ada.replica(), x, 0.0)), [Some(0.25), None]);
    house
}

fn pos(view: &Replica, id: EntityId) -> Vec3 {
    view.entity(id).unwrap().pos().unwrap()
}

fn height(view: &Replica, x: f32, z: f32) -> Option<f32> {
    view.ground(x, z).map(|ground| ground.height)
}
