use super::*;

#[test]
fn a_type_keeps_its_name_and_parent_and_writes_only_what_is_its_own() {
    let folder = import_land(
        "{ id = 'a', parent = 'oak' }",
        "{ id = 'oak', parent = 'tree', attributes = { rings.default = 9, kind.default = 'wood' } },
         { id = 'tree', parent = 'game_entity', attributes.kind.default = 'wood' },
         { id = 'chop', objtype = 'op_definition', parent = 'action' }",
    );
    assert!(same(&folder.types["oak"], &toml("{ extends = 'tree', rings = 9 }")));
    assert!(folder.types.get("chop").is_none());
    folder.check_note("unused-rules", "op_definition");
}

#[test]
fn a_value_combines_with_the_inherited_one_as_its_key_asks() {
    let folder = import_land(
        "{ id = 'a', parent = 'b', 'goals!append' = ['z'], 'power!subtract' = 5, 'tags!append'.y = 2 }",
        "{ id = 'a', attributes = { goals.default = ['m'], power.default = 10, tags.default.x = 1 } },
         { id = 'b', parent = 'a', attributes = { goals.prepend = ['a'], power.add_fraction = 0.5 } }",
    );
    folder.check("a", "goals = ['a', 'm', 'z'], power = 10, tags = { x = 1, y = 2 }");
}

#[test]
fn a_rule_for_a_built_in_name_reaches_its_subtypes_and_instances_but_not_the_built_in_type() {
    let folder = import_land(
        "{ id = 'a', parent = 'thing' }, { id = 'b', parent = 'rock' }, { id = 'c', parent = 'water' }",
        "{ id = 'thing', attributes.mode.default = 'planted' }, { id = 'rock', parent = 'thing' },
         { id = 'water', parent = 'thing', attributes.mass.default = 1 }",
    );
    assert!(folder.types.get("thing").is_none() && folder.types.get("water").is_none());
    folder.check("a", "type = 'thing', mode = 'planted'");
    folder.check("b", "mode = 'planted'");
    folder.check("c", "type = 'water', water-body = false, mass = 1");
}

#[test]
fn of_two_names_that_differ_only_in_case_the_one_in_use_is_kept() {
    let folder = import_land(
        "{ id = 'a', parent = 'oak' }, { id = 'b', parent = 'ELM' }, { id = 'c', parent = 'Ash' }, { id = 'd', parent = 'ash' }",
        "{ id = 'Oak', attributes.n.default = 1 }, { id = 'oak', attributes.n.default = 2 }, { id = 'elm' }",
    );
    folder.check("a", "type = 'oak', n = 2");
    folder.check("b", "type = 'elm'");
    folder.check("d", "type = 'Ash'");
    folder.check_note("changed-type", "Oak is called Oak-2");
}

#[test]
fn cycles_unknown_parents_and_endless_ancestry_still_give_types() {
    let chain = (1..100).map(|at| format!("{{ id = 't{at}', parent = 't{}' }}", at - 1));
    let folder = import_land(
        "{ id = 'a', parent = 'hen' }, { id = 'b', parent = 'orphan' }, { id = 'c', parent = 't99' }",
        &format!(
            "{{ id = 'hen', parent = 'egg' }}, {{ id = 'egg', parent = 'hen', attributes.n.default = 1 }},
             {{ id = 'orphan', parent = 'lost' }}, {{ id = 't0', attributes.n.default = 7 }}, {}",
            chain.collect::<Vec<_>>().join(", ")
        ),
    );
    folder.check("a", "type = 'hen', n = 1");
    folder.check("c", "type = 't99', n = 7");
    folder.check_note("changed-type", "extends itself");
    folder.check_note("unknown-type", "lost");
}

#[test]
fn an_archetype_used_as_a_type_extends_that_of_its_first_entity() {
    let folder = import_land(
        "{ id = 'a', parent = 'settler' }",
        "{ id = 'human', attributes.reach.default = 1 },
         { id = 'settler', objtype = 'archetype', parent = 'archetype', entities = [{ parent = 'human', level = 2 }] }",
    );
    folder.check("a", "type = 'settler', reach = 1, level = 2");
}

#[test]
fn a_malformed_rule_file_is_named_with_its_line_and_is_an_error_only_if_it_is_needed() {
    let broken = "<atlas>\n<map>\n<string name=\"id\">pew</string>\n</list>";
    let rules = xml("{ id = 'long_pew', parent = 'pew' }");
    let rules = [("seats/all.xml", broken.as_bytes()), ("b.xml", rules.as_bytes())];
    let with =
        |name| import_files(xml(&format!("{{ id = '1', parent = '{name}' }}")).as_bytes(), &rules);
    with("thing").unwrap().check_note("skipped-file", "all.xml:4:");
    for needed in ["pew", "long_pew"] {
        let error = with(needed).unwrap_err().to_string();
        assert!(
            error.contains("needs the type \"pew\"") && error.contains("all.xml:4:"),
            "{error}"
        );
    }
}
