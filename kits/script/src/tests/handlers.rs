use demesne_domains::{Input, Rewind, Turn};

use super::*;

/// Each of its handlers adds a word to its `log`.
const LOGGING: &str = "
local function note(word)
    return function(self, other, data)
        local log = self:get('log') or {}
        local about = if type(other) == 'userdata' then ' ' .. other.name else ''
        table.insert(log, word .. about .. (if type(data) == 'number' then ` {data}` else ''))
        self:set('log', log)
    end
end
return {
    uses = { try = function(self) self:after(1, 'ring') end },
    timers = { ring = note('rang') },
    named = { enter = note('was told to enter by') },
    ops = { enter = note('entered by'), leave = note('left by'), hit = note('hit by') },
    hooks = {
        created = note('created'), join = note('joined'), died = note('died'),
        appeared = note('saw'), disappeared = note('lost'),
    },
}";

#[track_caller]
fn assert_log(scene: &mut Scene, of: EntityId, expected: &[&str]) {
    let log =
        scene.world.entity(of).unwrap().prop("log").and_then(Value::as_list).unwrap_or_default();
    assert_eq!(Vec::from_iter(log.iter().filter_map(Value::as_str)), expected);
    scene.world.admin(Op::set(of, "log", Value::Null)).unwrap();
}

#[test]
fn a_type_has_handlers_for_uses_timers_ops_overlaps_joins_and_any_hook() {
    let mut scene = Scene::of(LOGGING);
    let Scene { ada, it, .. } = scene;
    scene.try_it().unwrap();
    scene.world.run(28);
    assert_log(&mut scene, it, &["created"]);
    scene.world.restart(rules(&[("scripts/main.luau", LOGGING)]).unwrap()).unwrap();
    scene.world.run(3);
    assert_log(&mut scene, it, &["rang"]);

    scene.world.join("Ada").unwrap();
    scene.world.act(ada, Op::named(it, "enter", 7)).unwrap();
    scene.world.admin(Op::hit(it, 3).by(ada)).unwrap();
    assert_log(&mut scene, it, &["was told to enter by Ada 7", "hit by Ada 3"]);

    let gate = NewEntity::of("box").with("trigger", true).with("bbox", [-1, 0, -1, 1, 2, 1]);
    let gate = scene.world.create(gate.at([9.0, 0.0, 0.0])).unwrap();
    for x in [9.0, 0.0] {
        scene.world.admin(Op::move_to(ada, [x, 0.0, 0.0])).unwrap();
    }
    assert_log(&mut scene, gate, &["created", "entered by Ada", "left by Ada"]);

    scene.world.admin(Op::set(ada, "script", "main")).unwrap();
    scene.world.input(Input::Leave(ada)).unwrap();
    scene.world.input(Input::Join(ada)).unwrap();
    assert_log(&mut scene, ada, &["joined"]);
}

#[test]
fn an_observer_is_told_what_appears_and_disappears() {
    let mut scene = Scene::of(LOGGING);
    let guard = NewEntity::of("box").with("perceptive", true).at([500.0, 0.0, 0.0]);
    let guard = scene.world.create(guard).unwrap();
    for x in [499.0, 0.0] {
        scene.world.admin(Op::move_to(scene.ada, [x, 0.0, 0.0])).unwrap();
        scene.world.run(2);
    }
    assert_log(&mut scene, guard, &["created", "saw world", "saw Ada", "lost Ada"]);
}

#[test]
fn values_go_there_and_back_and_a_set_replaces() {
    assert_eq!(evaluate("{ 1, 1.5, 'é', true, vector.create(1, 2, 3) }"), {
        let items = [1.into(), 1.5.into(), "é".into(), true.into(), [1.0, 2.0, 3.0].into()];
        Value::List(items.into())
    });
    let mut scene = Scene::trying(
        "self:set('map', { b = actor }) self:set('same', self:get('map').b == actor)",
    );
    scene.world.admin(Op::set(scene.it, "map", Value::map([("a", 1.into())]))).unwrap();
    scene.try_it().unwrap();
    assert_eq!(
        [scene.prop("map"), scene.prop("same")],
        [Value::map([("b", scene.ada.into())]), true.into()]
    );
}

#[test]
fn a_script_queries_and_changes_the_world() {
    for (expression, expected) in [
        ("self:distance(actor)", 1.into()),
        ("self.pos.x + self:ground(3, 4)", 1.into()),
        ("self:nearby(5, 'character')[1].name", "Ada".into()),
        ("actor:sees(self) and actor.is_player and self.parent == world.root()", true.into()),
        ("self:ray(vector.create(1, 1, 0), vector.create(-1, 0, 0)).entity == actor", true.into()),
        (
            "world.create('pie', { parent = actor, props = { name = 'Plum' } }):move(world.root()).name",
            "Plum".into(),
        ),
        ("#world.players() + #actor:children()", 1.into()),
    ] {
        assert_eq!(evaluate(expression), expected, "{expression}");
    }
    let mut scene = Scene::trying(
        "actor:give('coin', 5) actor:give('pie', 2) assert(actor:take('coin', 2) and not actor:take('pie', 3))",
    );
    scene.try_it().unwrap();
    assert_eq!([scene.count("coin"), scene.count("pie")], [3, 2]);
}

#[test]
fn a_mistake_drops_the_handlers_changes_and_names_its_line() {
    assert_fails("\n\nlocal x = nil + 1", 4, "arithmetic");
    assert_fails("\nerror({})", 3, "");
    assert_fails("self.get('x')", 2, "call it with a colon");
    assert_fails("self:set('mass', 'heavy')", 2, "property \"mass\"");
    assert_fails("actor:give('pye')", 2, "did you mean \"pie\"?");
    assert_fails("local x = self.health", 2, ":get(\"health\")");
    assert_fails("self:after('soon', 'x')", 2, "argument 1 of `after` must be a finite number");
    assert_fails("local t = {} t[1] = t self:set('t', t)", 2, "holds itself");
    assert_fails("self:set('t', { 1, a = 2 })", 2, "either a list");
    assert_fails("self:move({ position = 1 })", 2, "no such key");
}

#[test]
fn a_refusal_reaches_the_player_and_is_no_error() {
    let mut scene = Scene::trying("actor:give('pie') refuse('Not today.')");
    assert_eq!(scene.try_it(), Err(Error::new(Code::Forbidden, "Not today.")));
    assert_eq!((scene.count("pie"), scene.remarks()), (0, vec![]));
    // A use that the type does not declare has no terms, so no handler gets it.
    scene.world.admin(Op::set(scene.it, "uses", Value::map([("try", Value::Null)]))).unwrap();
    assert!(scene.try_it().unwrap_err().message.contains("does not respond"));
}

#[test]
fn an_op_can_be_vetoed_or_replaced_and_a_broken_hook_stops_nothing() {
    let mut scene = Scene::of(
        "return {
            ops = { delete = function(self) self:set('spared', true) return true end,
                    move = function(_, _, to) if to.pos[1] > 5 then refuse('too far') end end },
            hooks = { created = function(self) self:set('half', true) error('broken') end },
        }",
    );
    assert_eq!(
        (scene.prop("half"), scene.remarks()),
        (Value::Null, vec!["scripts/main.luau:4: broken".into()])
    );
    scene.world.admin(Op::delete(scene.it)).unwrap();
    assert_eq!(scene.prop("spared"), true.into());
    let moves = [4.0, 6.0].map(|x| scene.world.admin(Op::move_to(scene.it, [x, 0.0, 0.0])).is_ok());
    assert_eq!(moves, [true, false]);
}

#[test]
fn scripts_come_out_the_same_after_a_rewind() {
    let main = "local calls = 0
        local function stir(self)
            calls += 1
            local bag = {}
            for at = 1, 20 do bag[`k{math.random(50)}`] = at end
            self:set('first', { calls, (next(bag)), string.rep('x', math.random(9)) })
            self:after(math.random() / 5, 'stir')
        end
        return { hooks = { created = stir }, timers = { stir = stir } }";
    let mut world =
        demesne_domains::World::new(rules(&[("scripts/main.luau", main)]).unwrap(), 1..99).unwrap();
    let root = world.root().id();
    world.step((0..5).map(|_| Input::Admin(Op::create(root, NewEntity::of("box")))));
    let mut rewind = Rewind::new(60);
    let run = |rewind: &mut Rewind, world: &mut _| {
        (0..50).map(|_| rewind.play(world, Turn::Step(Vec::new())).updates.len()).sum::<usize>()
    };
    let (updates, digest) = (run(&mut rewind, &mut world), world.digest());
    rewind.go_back(&mut world, 50).unwrap();
    assert_eq!((run(&mut rewind, &mut world), world.digest()), (updates, digest));
    assert!(updates > 50);
}
