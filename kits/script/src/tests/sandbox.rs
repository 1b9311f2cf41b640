use super::*;

#[test]
fn nothing_outside_the_world_is_there() {
    let names = "io os debug coroutine loadstring load dofile getfenv setfenv collectgarbage gcinfo \
                 newproxy package math.randomseed";
    for name in names.split(' ') {
        assert_eq!(evaluate(&format!("{name} == nil")), true.into(), "{name}");
    }
}

#[test]
fn nothing_lasts_from_one_call_to_the_next_but_properties() {
    let main = "local own, shared = 0, require('./lib/count')
        return { uses = { try = function(self)
            own += 1; shared.count += 1
            self:set('seen', { own, shared.count, require('lib/Count.luau').count })
        end } }";
    let mut scene = Scene::with(&[
        ("scripts/main.luau", main),
        ("scripts/lib/count.luau", "return { count = 0 }"),
    ]);
    for _ in 0..3 {
        scene.try_it().unwrap();
        assert_eq!(scene.prop("seen"), [1, 1, 1].into());
    }
    for write in ["x = 1", "_G.x = 1", "math.pi = 3", "world.root = nil", "getmetatable('').x = 1"]
    {
        assert_fails(write, 2, "readonly");
    }
    assert_fails("rawset(string, 'x', 1)", 2, "readonly");
}

#[test]
fn a_handler_that_never_ends_is_stopped_whatever_it_catches() {
    for body in [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "pcall(function() while true do end end)",
        "local t = {} while true do table.insert(t, -#t) table.sort(t) end",
        "while true do self:set('n', math.random()) end",
    ] {
        assert_fails(body, 2, "over 200000 steps");
    }
    assert_fails("local function f() return 1 + f() end f()", 2, "overflow");
    assert_fails("actor:use(self, 'try')", 2, "a script failed");
}

#[test]
fn memory_is_limited_alike_on_a_used_machine_and_a_new_one() {
    for body in [
        "local s = string.rep('x', 9e6)",
        "pcall(string.rep, 'x', 9e6)",
        "local s = 'x' while true do s ..= s end",
    ] {
        let mut scene = Scene::trying(body);
        assert!(scene.try_it().is_err(), "{body}");
        assert!(scene.remarks()[0].ends_with("it allocated over 8 MiB of memory"), "{body}");
    }
    // More than a used machine allows: it is run again, and takes effect once.
    let mut scene = Scene::trying("actor:give('coin') print('once') pcall(string.rep, 'x', 3e6)");
    (0..3).for_each(|_| scene.try_it().unwrap());
    assert_eq!(
        (scene.count("coin"), scene.remarks()),
        (3, vec!["scripts/main.luau:2: once".to_owned(); 3])
    );
}

#[test]
fn no_address_shows() {
    assert_eq!(
        evaluate("`{ {} } {print}` .. tostring({}) .. ('%*'):format({})"),
        "table functiontabletable".into()
    );
    for walk in ["for _ in t do end", "for _ in pairs(t) do end", "for _ in next, t do end"] {
        assert_fails(&format!("local t = {{ [{{}}] = 1 }} {walk}"), 2, "no fixed order");
    }
    assert_eq!(
        evaluate("(function() for e in { [self] = 1 } do return e == self end end)()"),
        true.into()
    );
}

#[test]
fn maths_and_random_numbers_are_the_worlds() {
    assert_eq!(evaluate("math.sin(1e22)"), Value::Float(libm::sin(1e22)));
    assert_eq!(evaluate("math.pow(1.1, 7.7)"), Value::Float(libm::pow(1.1, 7.7)));
    assert_eq!(evaluate("math.log(1000, 10)"), 3.into());
    let main = "return { hooks = { created = function(self)
        self:set('dice', { math.random(6), math.random(-5, 5) })
    end } }";
    let mut world = Harness::new(rules(&[("scripts/main.luau", main)]).unwrap());
    let it = world.create(NewEntity::of("box")).unwrap();
    let mut random = demesne_domains::Random::new(world.rules().settings().seed);
    let expected = [random.below(6) as i64 + 1, random.below(11) as i64 - 5];
    assert_eq!(world.entity(it).unwrap().prop("dice"), Some(&expected.into()));
}

#[test]
fn a_mistake_that_loading_finds_has_its_file_and_line() {
    for (main, expected) in [
        ("\nlocal x = = 1", "scripts/main.luau: line 2: Expected identifier"),
        ("\n\nreturn { x = 2 ^ y }", "line 3: this `^` would differ"),
        (
            "\nworld.root()",
            "line 2: the world and its random numbers are there only inside a handler",
        ),
        ("\nwhile true do end", "line 2: it took over"),
        ("require('../../secret')", "line 1: `require` reads only from inside scripts/"),
        ("require('/etc/passwd')", "only from inside scripts/"),
        ("require('./mian')", "there is no script \"mian\"; did you mean \"main\"?"),
        ("require('./main')", "requires itself"),
        ("return { use = {} }", "did you mean \"uses\"?"),
        ("return { ops = { delet = print } }", "did you mean \"delete\"?"),
        ("return { uses = { try = 1 } }", "`uses.try` is no function"),
        ("", "what it returns is not a table"),
    ] {
        let error = rules(&[("scripts/main.luau", main)]).err().expect(main);
        assert!(error.contains(expected), "{main}: {error}");
    }
}
