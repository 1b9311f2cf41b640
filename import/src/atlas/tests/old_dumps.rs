use super::*;

const WORLD: &str =
    "id = '0', parents = ['world'], terrain.points = { a = [0, 0, 1], b = [0, 1, 7] }";

#[test]
fn a_flat_dump_is_linked_by_loc_or_by_contains_in_any_order() {
    let folder = import_list(
        &format!(
            "{{ id = '3', parents = ['gem'], loc = '2' }}, {{ id = '2', parents = ['box'], contains = [4] }},
             {{ {WORLD}, contains = ['2'] }}, {{ id = 4, parents = ['gem'] }}"
        ),
        "",
    );
    assert_eq!(["2", "3", "4"].map(|label| folder.find(label).0), ["root", "2", "2"]);
}

#[test]
fn z_up_becomes_y_up_in_poses_sizes_and_the_ground() {
    let tree = "id = '1', parents = ['oak'], loc = '0', pos = [10, 20, 3], orientation = [0, 0, 0.6, 0.8], \
        bbox = [-1, -2, 0, 3, 4, 12], \
        terrainmod = { type = 'adjustmod', height = 1, shape.points = [[0, 0], [2, 0], [0, 3]] }";
    let folder = import_list(&format!("{{ {WORLD} }}, {{ {tree} }}"), "");
    assert_eq!(folder.summary.up, Up::Z);
    folder.check(
        "1",
        "pos = [10, 3, -20], orientation = [0, 0.6, 0, 0.8], bbox = [-1, 0, -4, 3, 12, 2]",
    );
    folder.check(
        "1",
        "terrain-mod = { type = 'adjust', height = 1, polygon = [[0, 0], [2, 0], [0, -3]] }",
    );
    let expected = toml("{ origin = [0, -64], spacing = 64, points = [[7, 7], [1, 1]] }");
    assert!(same(&folder.world["terrain"], &expected), "{}", folder.world["terrain"]);
}

#[test]
fn old_rules_are_turned_and_new_ones_are_not() {
    let rule = |id, parent| {
        format!(
            "{{ id = '{id}', {parent}, attributes.bbox = {{ default = [0, 0, 0, 1, 2, 3], visibility = 'public' }} }}"
        )
    };
    let rules =
        format!("{}, {}", rule("old", "parents = ['thing']"), rule("new", "parent = 'thing'"));
    let folder =
        import_list("{ id = '1', parents = ['old'] }, { id = '2', parents = ['new'] }", &rules);
    folder.check("1", "bbox = [0, 0, -2, 1, 3, 0]");
    folder.check("2", "bbox = [0, 0, 0, 1, 2, 3]");
}

#[test]
fn a_flat_dump_whose_things_turn_about_y_and_spread_along_z_is_y_up() {
    let thing = |id, z| {
        format!(
            "{{ id = '{id}', parent = 'thing', pos = [0, 1, {z}], orientation = [0, 1, 0, 0] }}"
        )
    };
    let folder = import_list(&format!("{}, {}", thing(1, 40), thing(2, -7)), "");
    folder.check("1", "pos = [0, 1, 40]");
}

#[test]
fn an_outfit_and_a_wielded_tool_fill_slots() {
    let folder = import_list(
        "{ id = '1', parents = ['character'], mode = 'standing', outfit = { chest = '2', legs = '' }, right_hand_wield = '3' },
         { id = '2', parents = ['shirt'], loc = '1', pos = [0, 0, 0] }, { id = '3', parents = ['axe'], loc = '1' }",
        "",
    );
    folder.check("1", "type = 'character', mode = 'free', outfit = ''");
    folder.check("2", "slot = 'chest', pos = ''");
    folder.check("3", "slot = 'hand'");
}

#[test]
fn no_entity_is_lost_to_a_cycle_a_missing_holder_or_a_repeated_id() {
    let folder = import_list(
        "{ id = '1', parent = 'thing', loc = '2' }, { id = '2', parent = 'thing', loc = '1' },
         { id = '3', parent = 'thing', loc = '3' }, { id = '4', parent = 'thing', loc = '99' },
         { id = '4', parent = 'thing' }, { parent = 'thing', loc = '4' }, { id = 'Root' }",
        "",
    );
    assert_eq!(folder.entities().len(), 7);
    assert_eq!(
        ["1", "2", "3", "4", "no-id-5"].map(|it| folder.find(it).0),
        ["root", "1", "root", "root", "4"]
    );
    for words in ["1 was inside itself", "in 99, which is missing", "id 4 is used again", "no type"]
    {
        folder.check_note("repaired", words);
    }
}

#[test]
fn entities_may_follow_each_other_with_no_list_and_bring_their_own_rules() {
    let dump = xml("{ id = '0', parents = ['world'] }, { id = '1', parents = ['imp'], loc = '0' },
         { id = 'imp', objtype = 'class', parents = ['thing'], attributes.mass.default = 3 }");
    let rules = xml("{ id = 'imp', attributes.mass.default = 9 }");
    import_files(dump.as_bytes(), &[("imp.xml", rules.as_bytes())]).unwrap().check("1", "mass = 3");
}
