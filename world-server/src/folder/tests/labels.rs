use demesne_domains::{Entity, Value};

use super::*;

fn named<'w>(world: &'w Harness, name: &str) -> Entity<'w> {
    let mut all = world.scan(0, usize::MAX).0;
    all.find(|entity| entity.prop("name") == Some(&name.into())).unwrap()
}

#[test]
fn a_property_may_refer_to_any_labelled_entity_before_or_after_it() {
    let world = "[terrain]\nsize = 8\n\
        [[entities]]\ntype = 'thing'\nprops = { name = 'a', owner = 'guard', \
            route = [{ at = { '$entity' = 'Key' } }, { '$entity' = 'root' }] }\n\
        [[entities]]\ntype = 'character'\nlabel = 'guard'\nprops.name = 'b'\n\
        contents = [{ type = 'thing', label = 'key', props.name = 'c' }]\n\
        [[scatter]]\ntype = 'thing'\ncount = 3\nprops.owner = 'guard'";
    let world = seeded(&sound(load_text(world, "")));
    let [a, b, c] = ["a", "b", "c"].map(|name| named(&world, name));
    let at_key = Value::Map([("at".into(), c.id().into())].into());
    assert_eq!(a.prop("route"), Some(&[at_key, world.root().id().into()].into()));
    let owned = world.root().children().filter(|it| it.prop("owner") == Some(&b.id().into()));
    assert_eq!(owned.count(), 4);
    assert!(world.scan(0, usize::MAX).0.all(|entity| entity.prop(links::MARK).is_none()));
}

#[test]
fn a_thing_is_planted_on_the_support_that_it_names() {
    let world = "[[entities]]\ntype = 'block'\npos = [0, 0]\nprops = { name = 'cup', planted-on = 'table' }\n\
        [[entities]]\ntype = 'block'\nlabel = 'table'\npos = [0.5, -1, 0]";
    let world =
        sound(load_text(world, "[block]\nmode = 'planted'\nbbox = [-1, 0, -1, 1, 0.75, 1]"));
    assert_eq!(named(&seeded(&world), "cup").pos().unwrap().y, 0.75);
}

#[test]
fn stacks_join_as_they_are_seeded_unless_they_have_a_label_or_a_reference() {
    let world = "[[entities]]\ntype = 'character'\nlabel = 'me'\nprops.name = 'a'\n\
        contents = ['coin', 'coin', { type = 'coin', label = 'lucky' }, { type = 'coin', props.owner = 'me' }]";
    let world = seeded(&sound(load_text(world, "[coin]\namount = 5")));
    let amounts: Vec<_> =
        named(&world, "a").children().filter_map(|it| it.number("amount")).collect();
    assert_eq!(amounts, [10.0, 5.0, 5.0]);
}

#[test]
fn each_misuse_of_a_label_is_reported_where_it_is() {
    let world = "[players]\nkit = [{ type = 'thing', props.owner = 'guard' }]\n\
        [[entities]]\ntype = 'thing'\nlabel = 'guard'\nprops.owner = 'gaurd'\n\
        [[entities]]\ntype = 'thing'\nlabel = 'Guard'\nprops.friends = [{ '$entity' = 'nobody' }]\n\
        [[entities]]\ntype = 'thing'\nlabel = 'loop'\nprops = { mode = 'planted', planted-on = 'loop' }\n\
        [[scatter]]\ntype = 'thing'\ncount = 1\narea = [0, 0, 9, 9]\n\
        contents = [{ type = 'thing', label = 'x' }]";
    check(
        load_text(world, "[a]\nowner = 'guard'"),
        &[
            ("a.toml:2:9", "a type cannot refer"),
            ("world.toml:2:40", "the kit cannot refer"),
            ("world.toml:6:15", "did you mean \"guard\"?"),
            ("world.toml:9:9", "the first is on line 5"),
            ("world.toml:10:32", "no entity has the label \"nobody\""),
            ("world.toml:14:42", "planted"),
            ("world.toml:19:39", "a scatter makes many"),
        ],
    );
}

#[test]
fn labels_at_the_same_place_in_a_zones_two_files_of_one_length_are_told_apart() {
    let file = |head: &str, name: &str, other: &str| {
        let props = format!("{{ name = '{name}', owner = '{other}' }}");
        format!("{head:40}\nentities = [{{ type = 'thing', label = '{name}', props = {props} }}]")
    };
    let (outer, inner) = (file("[zones.z]\nworld = 'z'", "a", "b"), file("", "b", "a"));
    assert_eq!(outer.len(), inner.len());
    let files = [("world.toml", outer), ("z/world.toml", inner)];
    let files = files.map(|(path, text)| (path.to_owned(), text.into_bytes().into()));
    let files = Files::in_memory("w", files.into());
    let world = seeded(&sound(load_part(&files, "w", Some("z"), builder())));
    let [a, b] = ["a", "b"].map(|name| named(&world, name));
    assert_eq!([a.prop("owner"), b.prop("owner")], [Some(&b.id().into()), Some(&a.id().into())]);
}
