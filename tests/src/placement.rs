//! The worked examples of placement and stacks, through `world-admin`, and again after a SIGKILL.

use std::f64::consts::FRAC_1_SQRT_2;

use demesne_client_lib::EntityId;
use serde_json::{Value, json};

use crate::support::{TestServer, assert_near};

#[test]
fn the_worked_examples_hold_and_survive_a_kill() {
    let mut server = TestServer::field(10, &["--paused"]);
    let rotated = a_planted_rotation_is_applied_once(&server);
    translations_add_up_and_a_move_reads_back(&server);
    an_orientation_reads_back_through_two_rotations(&server);
    what_floats_is_planted_on_water_unless_the_ground_is_higher(&server);
    slabs_stack_and_close_a_gap(&server);
    a_base_carries_what_is_planted_on_it(&server);
    let leveller = a_terrain_modifier_follows_its_owner(&server);
    a_part_of_a_stack_joins_its_like(&server);

    let before = server.run("find");
    server.restart(&["--paused"]);
    assert_eq!(server.run("find"), before);

    let freed = server.run(format!(r#"set {rotated} {{"mode": "free"}}"#));
    assert_near(&freed["orientation"], QUARTER_ABOUT_Y);
    assert_near(&freed["props"]["active-rotation"], [0.0, 0.0, 0.0, 1.0]);
    assert_eq!(heights(&server), [10.0, 5.0]);
    server.run(format!(r#"set {leveller} {{"mode": "free"}}"#));
    assert_eq!(heights(&server), [10.0, 10.0]);
}

const QUARTER_ABOUT_X: [f64; 4] = [FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2];
const QUARTER_ABOUT_Y: [f64; 4] = [0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2];
const TURNED: &str = "--orientation 0,0.70710678,0,0.70710678";

fn a_planted_rotation_is_applied_once(server: &TestServer) -> EntityId {
    let id = server.make(
        format!("thing --in {} {TURNED}", room(server)),
        json!({ "planted-rotation": QUARTER_ABOUT_X }),
    );
    for _ in 0..2 {
        let planted = server.run(format!(r#"set {id} {{"mode": "planted"}}"#));
        assert_near(&planted["orientation"], [0.5, 0.5, -0.5, 0.5]);
    }
    id
}

fn translations_add_up_and_a_move_reads_back(server: &TestServer) {
    let id = server.make(
        format!("thing --in {} --pos 1,2,3", room(server)),
        json!({ "bbox": [-1, 0, -1, 1, 4, 1] }),
    );
    let set = |lift: Value, sink: Value| {
        server.run(format!("set {id} {}", json!({ "transforms": { "lift": lift, "sink": sink } })))
    };
    let both = set(json!({ "translate": [0, 1, 0] }), json!({ "translate-scaled": [0, -0.5, 0] }));
    assert_near(&both["pos"], [1.0, 1.0, 3.0]);
    assert_near(&server.run(format!("move {id} --pos 10,5,10"))["pos"], [10.0, 5.0, 10.0]);
    assert_near(&set(Value::Null, Value::Null)["pos"], [10.0, 6.0, 10.0]);
}

fn an_orientation_reads_back_through_two_rotations(server: &TestServer) {
    let transforms =
        json!({ "a": { "rotate": QUARTER_ABOUT_X }, "b": { "rotate": QUARTER_ABOUT_Y } });
    let id = server.make("thing --pos -50,10,-50", json!({ "transforms": transforms }));
    let moved = server.run(format!("move {id} --orientation 0,0,0.6,0.8"));
    assert_near(&moved["orientation"], [0.0, 0.0, 0.6, 0.8]);
}

fn what_floats_is_planted_on_water_unless_the_ground_is_higher(server: &TestServer) {
    for (x, height) in [(60, -15), (90, -7)] {
        let level = json!({ "type": "level", "height": height, "disc": 12 });
        server.make(
            format!("thing --pos {x},10,-60"),
            json!({ "mode": "planted", "terrain-mod": level }),
        );
    }
    let sea = server.make("water --pos 0,0,0", json!({}));
    // The ground is now at -5 around x = 60, and at 3 around x = 90.
    for (x, mut props, y, is_on_water) in [
        (54.0, json!({ "mode": "planted", "floats": true }), 0.0, true),
        (57.0, json!({ "mode": "planted" }), -5.0, false),
        (93.0, json!({ "mode": "planted", "floats": true }), 3.0, false),
        (63.0, json!({ "floats": true }), 0.0, true),
    ] {
        props["bbox"] = json!([-1, 0, -1, 1, 1, 1]);
        let made = server.run(format!("create thing --pos {x},-2,-60 --props {props}"));
        assert_near(&made["pos"], [x, y, -60.0]);
        let support = is_on_water.then(|| json!({ "$entity": sea.to_string() }));
        assert_eq!(made["props"].get("planted-on"), support.as_ref());
        assert_eq!(made["props"]["mode"], "planted");
    }
}

fn slabs_stack_and_close_a_gap(server: &TestServer) {
    let (room, slab) = (room(server), json!({ "mode": "planted", "bbox": [-2, 0, -2, 2, 1, 2] }));
    let slabs =
        [1, 2, 4, 6].map(|y| server.make(format!("thing --in {room} --pos 0,{y},0"), slab.clone()));
    assert_eq!(slabs.map(|id| pos(server, id)[1].clone()), [0.0, 1.0, 2.0, 3.0]);
    server.run(format!("delete {}", slabs[2]));
    assert_near(&pos(server, slabs[3]), [0.0, 2.0, 0.0]);
}

fn a_base_carries_what_is_planted_on_it(server: &TestServer) {
    let room = room(server);
    let base = server.make(
        format!("thing --in {room} --pos 0,0,0"),
        json!({ "mode": "fixed", "bbox": [-2, -1, -2, 2, 1, 2] }),
    );
    let rider = server.make(format!("thing --in {room} --pos 1,1,0"), json!({ "mode": "planted" }));
    server.run(format!("move {base} --pos 10,10,10"));
    assert_near(&pos(server, rider), [11.0, 11.0, 10.0]);
    server.run(format!("move {base} {TURNED}"));
    assert_near(&pos(server, rider), [10.0, 11.0, 9.0]);
}

fn a_terrain_modifier_follows_its_owner(server: &TestServer) -> EntityId {
    let level = json!({ "type": "level", "height": -5, "box": [-10, -10, 10, 10] });
    let owner =
        server.make("thing --pos 32,10,32", json!({ "mode": "planted", "terrain-mod": level }));
    assert_eq!(heights(server), [5.0, 10.0]);
    server.run(format!("move {owner} --pos 10,10,10"));
    assert_eq!(heights(server), [10.0, 5.0]);
    owner
}

fn a_part_of_a_stack_joins_its_like(server: &TestServer) {
    let holder = server.make("character --pos -60,10,60", json!({}));
    let pile = server.make("thing --pos -70,10,60", json!({ "amount": 10 }));
    let purse = server.make(format!("thing --in {holder}"), json!({ "amount": 5 }));
    let joined = server.run(format!("move {pile} --to {holder} --amount 3"));
    assert_eq!((&joined["id"], &joined["props"]["amount"]), (&json!(purse.to_string()), &json!(8)));
    assert_eq!(server.run(format!("get {pile}"))["props"]["amount"], 7);
    assert!(server.refusal(&["move", &pile.to_string(), "--amount", "8"]).contains("only 7"));
}

/// A physical domain of its own, with its floor at 0.
fn room(server: &TestServer) -> EntityId {
    let props = json!({ "domain": "physical", "mode": "fixed", "bbox": [-20, 0, -20, 20, 30, 20] });
    server.make("thing --pos -90,100,-90", props)
}

fn pos(server: &TestServer, id: EntityId) -> Value {
    server.run(format!("get {id}"))["pos"].take()
}

fn heights(server: &TestServer) -> [Value; 2] {
    [32, 10].map(|at| server.run(format!("ground {at} {at}"))["height"].take())
}
