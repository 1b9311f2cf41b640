use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;

use super::{Exporter, Importer, Line};
use crate::store::rows::encode;
use crate::{
    EntityId, Input, NewEntity, Offered, Op, Quat, Random, Record, Row, Rules, Save, TradeStep,
    Value, Vec3, World,
};

type Rows = BTreeMap<Vec<u8>, Vec<u8>>;

fn export(rows: &Rows) -> Vec<String> {
    let mut exporter = Exporter::default();
    rows.iter().for_each(|(key, value)| exporter.preview(key, value).unwrap());
    let lines = rows.iter().filter_map(|(key, value)| exporter.line(key, value).unwrap());
    lines.map(|line| serde_json::to_string(&line).unwrap()).collect()
}

fn import(lines: &[String]) -> Result<Rows, String> {
    let (mut importer, mut rows) = (Importer::default(), Rows::new());
    for (text, number) in lines.iter().zip(1..) {
        let line: Line = serde_json::from_str(text).map_err(|error| error.to_string())?;
        let row = importer.row(line, number).map_err(|error| format!("{number}: {error}"))?;
        rows.insert(row.key, row.value.unwrap());
    }
    importer.finish().map_err(|(number, error)| format!("{number}: {error}"))?;
    Ok(rows)
}

/// The one row must be this line, and the line that row.
#[track_caller]
fn check(key: &[u8], value: &impl Serialize, expected: serde_json::Value) {
    let rows = Rows::from([(key.to_vec(), encode(value))]);
    let lines = export(&rows);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&lines[0]).unwrap(), expected);
    assert_eq!(import(&lines), Ok(rows));
}

#[track_caller]
fn check_op(op: Op, verb: serde_json::Value) {
    let key = [&b"j"[..], &40_u64.to_be_bytes(), &3_u64.to_be_bytes()].concat();
    let line = json!({
        "kind": "op", "due": 40, "arrival": 3, "depth": 1, "from": null, "to": "2", "verb": verb,
    });
    check(&key, &crate::queue::Job::Op { op, depth: 1 }, line);
}

#[track_caller]
fn check_record(value: &impl Serialize, field: &str, expected: serde_json::Value) {
    let line =
        json!({"kind": "record", "owner": "farm", "key": "a/b", "version": 7, field: expected});
    check(b"rfarm/a/b", &Record::encode(7, value).unwrap(), line);
}

#[test]
fn every_kind_of_value_is_spelt_as_an_admin_would_and_comes_back_the_same() {
    let id = |text: &str| Value::map([("$entity", text.into())]);
    for (value, spelling) in [
        (Value::Null, json!(null)),
        (12.into(), json!(12)),
        (12.0.into(), json!(12.0)),
        ((0.1 + 0.2).into(), json!(0.300_000_000_000_000_04)),
        (i64::MIN.into(), json!({"$int": "-9223372036854775808"})),
        ("12".into(), json!("12")),
        (Value::Bytes(vec![1, 2, 3]), json!({"$bytes": "AQID"})),
        (EntityId(u64::MAX).into(), json!({"$entity": "18446744073709551615"})),
        (id("12"), json!({"$$entity": "12"})),
        (Value::map([("$$x", [id("a")].into())]), json!({"$$$x": [{"$$entity": "a"}]})),
        (Value::Map(BTreeMap::new()), json!({})),
    ] {
        check_op(Op::hit(EntityId(2), value), json!({ "hit": spelling }));
    }
}

#[test]
fn a_delayed_op_has_its_verb_and_arguments_by_name() {
    let to = EntityId(2);
    check_op(Op::delete(to), json!("delete"));
    check_op(Op::set(to, "$lit", false), json!({"set": {"$lit": false}}));
    check_op(Op::wield(to, "hand", Some(to)), json!({"wield": {"slot": "hand", "item": "2"}}));
    let offer = TradeStep::Offer(vec![Offered::new(to, None)]);
    check_op(Op::trade(to, offer), json!({"trade": {"offer": [{"item": "2", "amount": null}]}}));
    let place =
        json!({"parent": null, "pos": [0.1, 0.0, 3.0], "orientation": null, "amount": null});
    check_op(Op::move_to(to, [0.1, 0.0, 3.0]), json!({ "move": place }));
}

#[test]
fn a_record_is_readable_unless_that_would_change_its_bytes() {
    #[derive(Serialize)]
    struct Crop {
        sown: u64,
        seed: u64,
        height: f32,
        yields: (i32, f64),
    }
    let crop = Crop { sown: 300, seed: u64::MAX, height: 0.6, yields: (-200, 2.0) };
    let (seed, height) = (json!({"$int": u64::MAX.to_string()}), json!({"$f32": 0.6}));
    let readable = json!({"sown": 300, "seed": seed, "height": height, "yields": [-200, 2.0]});
    check_record(&crop, "value", readable);
    check_record(&(), "value", json!(null));
    check_record(&BTreeMap::from([(1, 2)]), "packed", json!({"$bytes": "gQEC"}));
    check_record(&f32::INFINITY, "packed", json!({"$bytes": "yn+AAAA="}));
}

#[test]
fn any_finite_f32_keeps_its_bits() {
    let mut random = Random::new(1);
    // Narrowing the double nearest to the last one's shortest decimal gives its neighbour.
    let awkward = [-0.0, f32::MIN_POSITIVE / 2.0, f32::MAX, 7.038_531e-26];
    let drawn = (0..3000).map(|_| f32::from_bits(random.bits() as u32));
    let floats: Vec<f32> = drawn.chain(awkward).filter(|float| float.is_finite()).collect();
    let rows = Rows::from([(b"ra/b".to_vec(), encode(&Record::encode(1, &floats).unwrap()))]);
    let lines = export(&rows);
    assert!(lines[0].contains("$f32") && import(&lines) == Ok(rows));
}

#[test]
fn a_world_in_motion_comes_back_with_one_line_an_entity_and_the_same_digest() {
    let mut world = World::new(Rules::builder().build().unwrap(), 1..100).unwrap();
    let holder = NewEntity::of("character").facing(Quat::from_xyzw(0.0, 0.6, 0.0, 0.8));
    let create = Op::create(EntityId(1), holder.holding(NewEntity::of("thing").with("amount", 3)));
    world.apply([Input::Admin(create)]);
    let mut sets = vec![world.save()];
    let steer = Input::Steer { entity: EntityId(2), propel: Vec3::new(0.3, 1.0, 0.7), yaw: None };
    sets.extend((0..7).map(|_| world.step([steer.clone()]).changes));
    sets.push(world.apply([]).changes);
    let mut rows = Rows::new();
    for Row { key, value } in sets.iter().flat_map(|set| set.rows()) {
        rows.remove(&key);
        rows.extend(value.map(|value| (key, value)));
    }
    assert!(rows.keys().any(|key| key[0] == b'm'));

    let mut lines = export(&rows);
    assert_eq!(lines.len(), 1 + world.entity_count());
    lines.reverse();
    let mut save = Save::default();
    import(&lines).unwrap().iter().for_each(|(key, value)| save.add_row(key, value).unwrap());
    assert_eq!(World::open(world.rules().clone(), save).unwrap().digest(), world.digest());
}

#[test]
fn other_spellings_of_the_same_numbers_give_the_same_rows() {
    let read = |line: serde_json::Value| import(&[line.to_string()]).unwrap();
    let clean = json!({
        "kind": "entity", "id": "1", "type": "world", "parent": null, "pos": [1.0, 2.0, 3.0],
        "orientation": [0.0, 0.0, 0.0, 1.0], "props": {},
    });
    let typed = json!({
        "props": {"gone": null}, "pos": [1, 2, 3], "type": "world", "id": 1.0, "kind": "entity",
        "orientation": [0, 0, 0, 2],
    });
    assert_eq!(read(typed), read(clean));
}

#[test]
fn a_mistake_is_named_by_its_line_and_field() {
    let root = json!({"kind": "entity", "id": "1", "type": "world"});
    let clock = json!({"kind": "clock", "tick": 0, "random": "0", "arrivals": 0});
    let entity = |field: &str, value: serde_json::Value| {
        let mut line = json!({"kind": "entity", "id": "2", "type": "thing", "parent": "1"});
        line[field] = value;
        line
    };
    let op = |verb| json!({"kind": "op", "due": 1, "arrival": 0, "to": "1", "verb": verb});
    for (line, words) in [
        (json!([1]), "a line is an object"),
        (json!({"id": "2"}), "field kind: it is missing"),
        (json!({"kind": "entity", "id": "2"}), "field type: it is missing"),
        (entity("id", json!("1")), "field id: line 1 is entity 1 too"),
        (entity("id", json!("0")), "field id: an id is from 1"),
        (entity("id", json!(1e17)), "field id: expected a whole number"),
        (entity("parent", json!("9")), "field parent: no line is entity 9"),
        (entity("parent", json!(null)), "field parent: only the root has none"),
        (entity("position", json!([])), "field position: there is no such field"),
        (entity("pos", json!([1, 2, 3, 4])), "field pos: expected a list of 3"),
        (entity("pos", json!([1, "2", 3])), "field pos[1]: expected a number"),
        (entity("pos", json!([1e9, 0, 0])), "field pos: the place or motion of 2"),
        (entity("orientation", json!([0, 0, 0, 0])), "field orientation: "),
        (entity("props", json!({"a": [{"$entity": "x"}]})), "field props.a[0].$entity: expected"),
        (entity("props", json!({"a": {"$entiy": "2"}})), "field props.a.$entiy: only $entity"),
        (entity("props", json!({"a": {"$bytes": "!"}})), "field props.a.$bytes: bad base64"),
        (entity("props", json!({"a": u64::MAX})), "field props.a: expected a whole number"),
        (entity("props", json!({"a": "x".repeat(70_000)})), "field props: "),
        (op(json!("explode")), "field verb: expected one of create, delete"),
        (op(json!({"talk": " "})), "field verb: the text is empty"),
        (op(json!("delete")), "field arrival: it must be below"),
        (json!({"kind": "record", "owner": "a", "key": "b", "version": 1}), "a record has either"),
        (clock.clone(), "it repeats line 2"),
    ] {
        let error = import(&[&root, &clock, &line].map(ToString::to_string)).unwrap_err();
        assert!(error.starts_with(&format!("3: {words}")), "{error}");
    }
    let twice = import(&[r#"{"kind": "entity", "id": "1", "id": "2"}"#.to_owned()]);
    assert!(twice.unwrap_err().contains(r#"the field "id" comes twice"#));
}
