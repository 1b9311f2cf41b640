//! A reload gives what a restart under the new rules would, and its outputs say all that changed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use demesne_domains::{
    Code, EntityId, Input, NewEntity, Op, Reload, Reloaded, Rename, Rules, Save, TickOutput,
    TypeDeclaration, Value, World,
};

use crate::support::json;

/// The types, with one default of `post` or of `charm` replaced.
fn rules(change: (&str, &str, &str)) -> Arc<Rules> {
    let post =
        TypeDeclaration::new("post").with("mode", "planted").with("vis-dist", 20).with("paint", 1);
    let charm = TypeDeclaration::new("charm").with("modifiers", json(r#"{"reach": {"add": 1}}"#));
    let character = TypeDeclaration::new("character");
    let types = [post, charm, character].into_iter().filter(|it| change != (&*it.name, "", ""));
    let changed =
        types.map(|it| if it.name == change.0 { it.with(change.1, json(change.2)) } else { it });
    Arc::new(changed.fold(Rules::builder(), |rules, it| rules.with_type(it)).build().unwrap())
}

const AS_IT_WAS: (&str, &str, &str) = ("", "", "");

/// A world, with the store and the views that its outputs have built.
struct Followed {
    world: World,
    rows: BTreeMap<Vec<u8>, Vec<u8>>,
    views: BTreeSet<(EntityId, EntityId)>,
}

impl Followed {
    fn new() -> Self {
        let world = World::new(rules(AS_IT_WAS), 1..1000).unwrap();
        let rows = world.save().rows().map(|row| (row.key, row.value.unwrap())).collect();
        let mut it = Self { world, rows, views: BTreeSet::new() };
        let walker = NewEntity::of("character").holding(NewEntity::of("charm").in_slot("neck"));
        let posts = [5.0, 15.0, 30.0].map(|x| NewEntity::of("post").at([x, 0.0, 0.0]));
        let all = posts.into_iter().chain([walker.with("propel", [0, 0, 1])]);
        let output = it.world.step(all.map(|new| Input::Admin(Op::create(EntityId(1), new))));
        it.follow(output);
        for _ in 0..4 {
            let output = it.world.step([]);
            it.follow(output);
        }
        it
    }

    fn follow(&mut self, output: TickOutput) -> Option<Reloaded> {
        output.outcomes.iter().for_each(|outcome| assert!(outcome.is_ok(), "{outcome:?}"));
        for row in output.changes.rows() {
            match row.value {
                Some(value) => self.rows.insert(row.key, value),
                None => self.rows.remove(&row.key),
            };
        }
        for seen in output.sightings {
            let pair = (seen.observer, seen.entity);
            assert!(if seen.appeared { self.views.insert(pair) } else { self.views.remove(&pair) });
        }
        output.reloaded
    }

    fn reload(&mut self, reload: &Reload) -> Option<Reloaded> {
        let output = self.world.reload(reload);
        self.follow(output)
    }

    /// Once its motion is saved too.
    fn restarted(&mut self, rules: Arc<Rules>) -> World {
        let output = self.world.apply([]);
        self.follow(output);
        let mut save = Save::default();
        self.rows.iter().for_each(|(key, value)| save.add_row(key, value).unwrap());
        World::open(rules, save).unwrap()
    }
}

#[test]
fn a_reload_comes_out_as_a_restart_would() {
    let (walker, quick) = (EntityId(5), |name: &str| Reloaded::Types(vec![name.to_owned()]));
    for (change, expected) in [
        (("post", "paint", "2"), quick("post")),
        (("post", "vis-dist", "40"), Reloaded::Everything),
        (("post", "vis-dist", "10"), Reloaded::Everything),
        (("post", "planted-offset", "2"), Reloaded::Everything),
        (("post", "", ""), Reloaded::Everything),
        (("charm", "modifiers", r#"{"reach": {"add": 5}}"#), Reloaded::Everything),
        (("character", "reach", "3"), Reloaded::Everything),
    ] {
        let mut it = Followed::new();
        let mut restarted = Followed::new().restarted(rules(change));
        assert_eq!(it.reload(&Reload::new(rules(change))), Some(expected), "{change:?}");
        for _ in 0..2 {
            let seen = |world: &World| {
                let props = |id, name| world.entity(id).unwrap().prop(name).cloned();
                let view = world.entity(walker).unwrap().view();
                (world.digest(), view, props(walker, "reach"), props(EntityId(2), "paint"))
            };
            assert_eq!(seen(&it.world), seen(&restarted), "{change:?}");
            assert_eq!(Vec::from_iter(it.views.iter().map(|it| it.1)), seen(&restarted).1);
            let output = it.world.step([]);
            it.follow(output);
            restarted.step([]);
        }
        assert_eq!(it.restarted(rules(change)).digest(), it.world.digest(), "{change:?}");
        it.reload(&Reload::new(rules(AS_IT_WAS)));
        assert_eq!(it.world.entity(EntityId(2)).unwrap().prop("paint"), Some(&Value::Int(1)));
    }
}

#[test]
fn a_rename_is_saved_and_one_that_is_refused_changes_nothing() {
    let mut it = Followed::new();
    let rename =
        |old: &str, new: &str| Rename::Property { old: old.into(), new: new.into(), on: None };
    let sets = [(2, "a"), (3, "a"), (3, "b")]
        .map(|(id, name)| Input::Admin(Op::set(EntityId(id), name, 5)));
    let output = it.world.apply(sets);
    it.follow(output);
    let (digest, old_rules) = (it.world.digest(), it.world.rules().clone());
    let refused =
        it.world.reload(&Reload::new(rules(("post", "paint", "2"))).renaming(rename("a", "b")));
    assert_eq!(refused.outcomes[0].as_ref().unwrap_err().code, Code::Conflict);
    assert!(it.world.digest() == digest && Arc::ptr_eq(it.world.rules(), &old_rules));

    it.reload(&Reload::new(rules(AS_IT_WAS)).renaming(rename("a", "planted-offset")));
    let restarted = it.restarted(rules(AS_IT_WAS));
    let post = restarted.entity(EntityId(2)).unwrap();
    assert_eq!(
        (post.prop("a"), post.pos().unwrap().y, restarted.digest()),
        (None, 5.0, it.world.digest())
    );
}
