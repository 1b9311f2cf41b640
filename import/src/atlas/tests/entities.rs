use super::*;

#[test]
fn the_root_takes_over_from_the_land_and_what_was_beside_it_stays_out_of_sight() {
    let land =
        format!("{{ {LAND}, '~contains' = [{{ id = 'a', parent = 'thing', pos = [1, 5, 2] }}] }}");
    let limbo = "{ id = 'limbo', parent = 'thing', domain = 'void' }";
    let root =
        format!("{{ id = '0', parent = 'world', name = 'All', '~contains' = [{limbo}, {land}] }}");
    let folder =
        import_list(&root, "{ id = 'land', attributes = { domain.default = 'physical' } }");
    assert_eq!((folder.summary.entities, folder.entities().len()), (4, 3));
    assert_eq!(["a", "land", "limbo"].map(|label| folder.find(label).0), ["root"; 3]);
    assert_eq!(folder.types["world"]["name"].as_str(), Some("All"));
    folder.check("a", "pos = [1, 5, 2]");
    folder.check("land", "type = 'land', domain = 'none', solid = false");
    folder.check("limbo", "domain = 'void', visibility = 'private'");
}

#[test]
fn base_points_are_rows_along_z_and_the_ground_grows_to_lie_under_every_entity() {
    let points = "{ a = [0, 0, 1], b = [1, 0, 2], c = [0, 1, 3], d = [1, 1, 4, 1.25, 0.25] }";
    let far = "{ id = 'far', parent = 'thing', pos = [-10, 0, 3] }";
    let root = format!(
        "{{ id = '0', parent = 'world', terrain_points = {points}, '~contains' = [{far}] }}"
    );
    let expected = toml("{ origin = [-64, 0], spacing = 64, points = [[1, 1, 2], [3, 3, 4]] }");
    assert!(same(&import_list(&root, "").world["terrain"], &expected));
}

#[test]
fn a_second_land_keeps_its_children_and_gets_a_terrain_of_its_own() {
    let thing = |id| format!("{{ id = '{id}', parent = 'thing', pos = [1, 5, 1] }}");
    let cave = format!(
        "{{ id = 'cave', parent = 'land', terrain_points = [[0, 0, -9]], '~contains' = [{}] }}",
        thing("bat")
    );
    let land = format!("{{ {LAND}, '~contains' = [{}, {}] }}", thing("a"), thing("b"));
    let folder = import_list(
        &format!("{{ id = '0', parent = 'world', '~contains' = [{cave}, {land}] }}"),
        "",
    );
    assert_eq!(["bat", "a"].map(|label| folder.find(label).0), ["cave", "root"]);
    folder.check("cave", "domain = 'physical', terrain = 'land-1', vis-dist = 0");
    assert!(same(&folder.world["terrains"]["land-1"]["points"], &toml("[[-9, -9], [-9, -9]]")));
}

#[test]
fn equipment_fills_slots_and_nothing_in_an_inventory_has_a_position() {
    let items =
        "{ id = 'axe', parent = 'thing', pos = [1, 2, 3] }, { id = 'hat', parent = 'thing' }";
    let slots = "attached_hand_primary.'$eid' = 'axe', attached_head.'$eid' = 'hat', attached_feet.'$eid' = 'gone'";
    let folder = import_land(
        &format!("{{ id = 'a', parent = 'thing', {slots}, '~contains' = [{items}] }}"),
        "",
    );
    folder.check("axe", "slot = 'hand', pos = ''");
    folder.check("hat", "slot = 'head'");
    folder.check("a", "domain = 'inventory', attached_head = ''");
    folder.check_note("repaired", "slot feet");
}

#[test]
fn a_thing_on_a_table_stays_as_far_above_it_as_it_was() {
    let folder = import_land(
        "{ id = 'cup', parent = 'thing', mode = 'planted', pos = [3, 5.75, 3], mode_data.'$eid' = 'table' },
         { id = 'table', parent = 'thing', mode = 'planted', pos = [3, 5, 3], bbox = [-1, 0, -1, 1, 1, 1], mode_data.'$eid' = 'land' }",
        "",
    );
    folder.check("cup", "planted-on.'$entity' = 'table', planted-offset = -0.25");
    folder.check("table", "planted-on = '', mode_data = ''");
}

#[test]
fn things_planted_on_each_other_lose_one_link() {
    let on = |id, base| {
        format!(
            "{{ id = '{id}', parent = 'thing', mode = 'planted', pos = [9, 5, 9], bbox = [1, 1, 1], planted_on = '{base}' }}"
        )
    };
    let folder = import_land(&format!("{}, {}", on("a", "b"), on("b", "a")), "");
    let linked = ["a", "b"].into_iter().filter(|label| folder.get(label, "planted-on").is_some());
    assert_eq!(linked.count(), 1);
    folder.check_note("set-aside", "planted-on");
}

#[test]
fn references_become_labels_unless_their_entity_is_missing() {
    let folder = import_land(
        "{ id = 'a', parent = 'thing', owner = 'b', friends = [{ '$eid' = '0' }], foe.'$eid' = 'x' },
         { id = 'b', parent = 'thing', home = { '$eid' = 'a', pos = [1, 2, 3] }, odd.'$entity' = 'a' }",
        "",
    );
    folder
        .check("a", "owner.'$entity' = 'b', friends = [{ '$entity' = 'root' }], foe.'$eid' = 'x'");
    folder.check(
        "b",
        "home = { '$eid'.'$entity' = 'a', pos = [1, 2, 3] }, odd.'atlas-$entity' = 'a'",
    );
}

#[test]
fn a_physical_domain_grows_around_what_it_holds() {
    let inside = "{ id = 'b', parent = 'thing', pos = [4, 0, 0] }";
    let hut = format!(
        "{{ id = 'a', parent = 'thing', domain = 'physical', bbox = [-1, 0, -1, 1, 2, 1], '~contains' = [{inside}] }}"
    );
    let folder = import_land(&hut, "");
    folder.check("a", "bbox = [-1, 0, -1, 4.01, 2, 1]");
    folder.check("b", "pos = [4, 0, 0]");
}

#[test]
fn a_spawn_point_under_water_gives_way_to_one_on_dry_ground() {
    // The ground is x / 8 - 2, so the shore is at x = 16.
    let points = "[[-1, -1, -10], [0, -1, -2], [1, -1, 6], [-1, 1, -10], [0, 1, -2], [1, 1, 6]]";
    let inside = "{ id = 'sea', parent = 'ocean', water_body = 1, pos = [0, 0, 0] },
        { id = 'old', parent = 'thing', __spawn = {}, pos = [-20, 0, 0] }";
    let folder = import_list(
        &format!(
            "{{ id = '0', parent = 'world', terrain_points = {points}, '~contains' = [{inside}] }}"
        ),
        "",
    );
    folder.check("old", "spawn-point = false");
    let added = folder.entities()[2].1;
    assert_eq!(added["type"].as_str(), Some("spawn-point"));
    assert!((17..25).contains(&added["pos"][0].as_integer().unwrap()), "{added}");
}

#[test]
fn a_pose_that_is_none_costs_an_entity_nothing_else() {
    let folder = import_land(
        "{ id = 'a', parent = 'thing', name = 'A', pos = [1e30, 0, nan], orientation = [0, 0, 0, 0], size = inf }",
        "",
    );
    folder.check("a", "name = 'A', pos = '', orientation = '', size = ''");
    folder.check_note("repaired", "entity a has a position");
    folder.check_note("dropped", "size of entity a");
}
