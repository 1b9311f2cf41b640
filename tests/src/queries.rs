//! Spatial queries and uses, through `world-admin`.

use demesne_client_lib::EntityId;
use serde_json::{Value, json};

use crate::support::{TestServer, assert_near, stdout_of};

#[test]
fn rays_spheres_boxes_and_the_nearest_go_by_shapes() {
    let server = TestServer::field(0, &["--paused"]);
    let cube = json!([-1, 0, -1, 1, 2, 1]);
    let mist = server.make("thing --pos -5,0,0", json!({ "bbox": cube, "solid": false }));
    let wall = server.make("thing --pos -10,0,0", json!({ "bbox": cube, "domain": "physical" }));
    let chest = server.make("container --pos -20,0,0", json!({ "bbox": cube }));
    let inside = server.make(format!("thing --in {wall} --pos 0.5,0,0"), json!({}));

    for (options, id, x) in
        [("", wall, -9.0), ("--all", mist, -4.0), ("--type container", chest, -19.0)]
    {
        let hit = server.run(format!("ray 0,1,0 -3,0,0 {options}"));
        assert_eq!(hit["entity"], id.to_string());
        assert_near(&json!([hit["distance"]]), [-x]);
        assert_near(&hit["pos"], [x, 1.0, 0.0]);
        assert_near(&hit["normal"], [1.0, 0.0, 0.0]);
    }
    let down = server.run("ray 3,7,3 0,-1,0");
    assert_eq!((&down["entity"], &down["distance"]), (&Value::Null, &json!(7.0)));
    assert_eq!(server.run("ray 0,1,0 -1,0,0 --max 8.5"), Value::Null);

    assert_eq!(server.run("sphere 0,1,0 3.9"), ids([]));
    assert_eq!(server.run("sphere 0,1,0 9.1"), ids([mist, wall]));
    assert_eq!(server.run("box -30,0,-1 -10.5,1,1"), ids([wall, chest]));
    assert_eq!(server.run(format!("sphere 0,0,0 1 --in {wall}")), ids([inside]));

    let found =
        |id: EntityId, distance: f64| json!({ "entity": id.to_string(), "distance": distance });
    assert_eq!(server.run("nearest 0,1,0"), found(mist, 4.0));
    assert_eq!(server.run("nearest 0,1,0 --type container"), found(chest, 19.0));
    assert_eq!(server.run("nearest 0,1,0 --within 3"), Value::Null);
    assert!(stdout_of(&mut server.cli(&["sphere", "-20,0,0", "2"])).contains("container"));
}

#[test]
fn an_admin_lists_and_uses_verbs_on_a_players_terms() {
    let server = TestServer::field(0, &["--paused"]);
    let actor = server.make("character", json!({}));
    let open = json!({ "reach": 3, "duration": 1, "cooldown": 2 });
    let chest = server.make("container --pos 10,0,0", json!({ "uses": { "open": open } }));
    let gem = server.make(format!("container --in {chest}"), json!({}));
    let uses = |target| server.run(format!("uses {actor} {target}"));
    let refusal = |target: EntityId| {
        server.refusal(&["use", &actor.to_string(), &target.to_string(), "open"])
    };

    assert!(uses(chest)[0]["why_not"].as_str().unwrap().contains("out of reach"));
    assert!(refusal(chest).contains("out of reach"));
    assert!(uses(gem)[0]["why_not"].as_str().unwrap().contains("does not see"));
    assert!(refusal(gem).contains("does not see"));

    server.run(format!("move {actor} --pos 7.5,0,0"));
    let expected = json!([{
        "verb": "open", "reach": 3.0, "duration": 1.0, "cooldown": 2.0, "tool": null,
        "usable": true, "why_not": null,
    }]);
    assert_eq!(uses(chest), expected);
    assert_eq!(server.run(format!("use {actor} {chest} open"))["props"]["task"]["until"], 30);
    server.run("step 29");
    assert_eq!(server.run(format!("seen-by {gem}")), ids([]));
    server.run("step 1");
    assert_eq!(server.run(format!("seen-by {gem}")), ids([actor]));
    assert!(refusal(chest).contains("ready again in 2.0 s"));
}

fn ids<const N: usize>(ids: [EntityId; N]) -> Value {
    ids.iter().map(ToString::to_string).collect()
}
