use super::*;

/// One entity, with this XML for its name.
fn named(name: &str) -> String {
    format!(
        "<atlas>\n<map>\n<string name='parent'>thing</string><string name='id'>a</string>\n\
         <string name='name'>{name}</string>\n</map>\n</atlas>\n"
    )
}

#[track_caller]
fn refusal(dump: impl AsRef<[u8]>) -> String {
    import_files(dump.as_ref(), &[]).unwrap_err().to_string()
}

#[test]
fn a_dump_reads_the_same_however_it_was_saved() {
    let text = named("Café\n€");
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let marked = format!("\u{feff}{text}");
    let (before, after) = text.split_once("é\n€").unwrap();
    let forms: [Vec<u8>; 8] = [
        marked.replace('\n', "\r\n").into(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(&text, u16::to_le_bytes),
        [before.as_bytes(), b"\xe9\n\x80", after.as_bytes(), b"\x1a"].concat(),
        named("C<!-- <a> -->af&#233;&#xA;<![CDATA[€]]>").into(),
        format!("<?xml version='1.0'?>\n<!DOCTYPE atlas>\n<!-- Saved today -->\n{text}").into(),
        text.replace("atlas>", "ATLAS>").replace("<map>", "<map ><none name='x'/>").into(),
    ];
    for form in forms {
        import_files(&form, &[]).unwrap().check("a", "name = \"Café\\n€\"");
    }
}

#[test]
fn any_text_survives_as_a_name_or_a_value() {
    let odd = r#""a.b \"'''\\ ]#\u001b\n""#;
    let folder =
        import_land(&format!("{{ id = 'a', parent = {odd}, note = {odd}, map.{odd} = 1 }}"), "");
    folder.check("a", &format!("note = {odd}"));
    folder.check("a", r#"type = "a.b \"'''\\ ]#_""#);
}

#[test]
fn an_int_may_hold_a_fraction_and_a_float_a_whole_number() {
    let numbers =
        "</string><int name='reach'> 0.5 </int><float name='amount'>3</float><string name='x'>";
    let folder = import_files(named(numbers).as_bytes(), &[]).unwrap();
    folder.check("a", "reach = 0.5");
    assert_eq!(folder.get("a", "amount"), Some(&Toml::Integer(3)));
}

#[test]
fn a_malformed_dump_is_refused_with_its_line() {
    for (dump, words) in [
        (
            named("</string><int name='n'>ten</int><string name='x'>"),
            "dump.xml:4: \"ten\" is not a number",
        ),
        (named("&nbsp;"), "dump.xml:4: &nbsp;"),
        (named("a").replace("</map>", "</list>"), "dump.xml:5:"),
        (named("a").replace("</atlas>", ""), "cut short"),
        ("{\"entities\": []}".to_owned(), "dump.xml:1: expected <atlas>"),
        (String::new(), "there is no <atlas>"),
        (xml("{ id = 'oak', objtype = 'class' }"), "holds no entities"),
    ] {
        assert!(refusal(&dump).contains(words), "{}", refusal(&dump));
    }
}

#[test]
fn a_dump_over_a_limit_is_refused() {
    assert!(refusal(format!("<atlas>{}", "<list>".repeat(100_000))).contains("limit of 128"));
    let entity = |id: usize, loc: usize| {
        format!("<map><int name='id'>{id}</int><int name='loc'>{loc}</int></map>")
    };
    let all = |entities: String| format!("<atlas>{entities}</atlas>");
    assert!(refusal(all((0..40).map(|id| entity(id, id + 1)).collect())).contains("limit of 31"));
    assert!(refusal(all((0..50_001).map(|id| entity(id, 0)).collect())).contains("limit of 50000"));
}

#[test]
fn no_value_in_any_attribute_stops_an_import() {
    let names = "pos orientation bbox scale geometry mode mode_data domain amount transforms modify \
        terrainmod terrain terrain_points usages outfit attached_hand step_factor density owner __spawn \
        hull parts loc contains uses modifiers capacity entrance";
    let values = [
        "0",
        "-1e308",
        "''",
        "'physical'",
        "[]",
        "[0, 0, 0]",
        "[1e308, 1e308, 1e308]",
        "{}",
        "[[1e9, 0, 0], 'a', {}]",
        "{ points = [[]], type = 'compound', shapes = [], '$eid' = 'a' }",
    ];
    for value in values {
        for (ours, parent) in [(true, "parent"), (false, "parents")] {
            let own = |name| {
                format!("{{ id = '{name}', {parent} = 'r{name}', present = 1, {name} = {value} }}")
            };
            let rule = |name| {
                format!(
                    "{{ id = 'r{name}', {parent} = 'thing', attributes.{name}.default = {value} }}"
                )
            };
            let entities: Vec<_> = names.split_whitespace().map(own).collect();
            let rules: Vec<_> = names.split_whitespace().map(rule).collect();
            let import = if ours { import_land } else { import_list };
            assert!(
                import(&entities.join(","), &rules.join(",")).entities().len() >= entities.len()
            );
        }
    }
}
