use super::*;

#[test]
fn the_mistakes_of_all_files_are_shown_at_once_each_at_its_place() {
    let world = "tick-rat = 30\nrulesets = ['actrs', 'nope']\n[terrain]\nsize = 64\n\
        [players]\non-leave = 'prak'\nkit = ['axx']\n\
        [[entities]]\ntype = 'barel'\nprops = { mass = -1, solid = 'true' }\n\
        [[entities]]\ntype = 'thing'\npos = [99, 0, 0]\n\
        [[entities]]\ntype = 'thing'\npos = [99, 0]\nmass = 3";
    let types = "[barrel]\n[axe]\n[keg]\nextends = 'barrell'\nmode = 'plantd'\nvis-dst = 3";
    check(
        load_text(world, types),
        &[
            ("a.toml:4:11: error", "did you mean \"barrel\""),
            ("a.toml:5:8: error", "did you mean \"planted\""),
            ("a.toml:6:1: warning", "did you mean \"vis-dist\""),
            ("world.toml:1:1: error", "did you mean \"tick-rate\""),
            ("world.toml:2:13: error", "did you mean \"actors\""),
            ("world.toml:2:22: error", "no ruleset \"nope\""),
            ("world.toml:6:12: error", "did you mean \"park\""),
            ("world.toml:7:8: error", "did you mean \"axe\""),
            ("world.toml:9:8: error", "did you mean \"barrel\""),
            ("world.toml:10:18: error", "mass"),
            ("world.toml:10:30: error", "remove the quotes"),
            ("world.toml:13:7: error", "outside the domain"),
            ("world.toml:16:7: error", "outside the domain"),
            ("world.toml:17:1: error", "goes in props"),
        ],
    );
}

#[test]
fn a_misspelt_type_in_yields_is_shown_once_where_it_is_written() {
    let world = "[[entities]]\ntype = 'oak'\n\
        [[entities]]\ntype = 'thing'\nprops = { yields = { dig = { type = 'timbr' } } }";
    let types = "[tree]\nyields.chop = { type = 'tinber' }\n[oak]\nextends = 'tree'\n\
        [bush]\nyields.cut = { type = 'Timber' }\n[timber]";
    let meant = "did you mean \"timber\"";
    check(load_text(world, types), &[("a.toml:2:", meant), ("world.toml:5:", meant)]);
}

#[test]
fn each_syntax_error_is_shown_once_and_hides_no_other_mistake() {
    let world = "name = \"Open\ntick-rate = 0\n[[entities]]\ntype = keg\npos = [1, 2\n\
        [[entities]]\ntype = 'crate'\n[[entities]]\ntype = 'nothing'";
    let types = "[keg]\nmass 12\nhull = [\n  [0, 0, 0],\n  [1 0 0],\n]\nshape = 'hull'\n\
        [crate\nmass = 1\n[lid]\nextends = 'crate'\nname = “Lid”\nsolid = 3\nsolid = true";
    check(
        load_text(world, types),
        &[
            ("a.toml:2:", "key = value"),
            ("a.toml:5:", "invalid TOML"),
            ("a.toml:8:", "a header is"),
            ("a.toml:12:", "straight quotes"),
            ("a.toml:13:", "true or false"),
            ("a.toml:14:1", "further up"),
            ("world.toml:1:", "invalid TOML"),
            ("world.toml:2:13", "1 to 240"),
            ("world.toml:4:8", "invalid TOML"),
            ("world.toml:5:", "invalid TOML"),
            ("world.toml:9:8", "no type \"nothing\""),
        ],
    );
}

#[test]
fn sound_statements_of_many_lines_are_not_blamed_for_a_broken_one() {
    let types = "[a]\ntext = '''\nkey = value\n[header]\n'''\nmap = {\n  x = 1,\n}\noops\n";
    check(load_text("", types), &[("a.toml:9:", "invalid TOML")]);
}

#[test]
fn a_faulty_terrain_does_not_make_every_position_wrong() {
    let rest = "[[entities]]\ntype = 'thing'\npos = [9, 9]\n[[scatter]]\ntype = 'thing'\ncount = 3";
    for (terrain, words) in [
        ("[terrain]\nimage = 'gone.png'", "no such file"),
        ("[terrain\nsize = 64", "invalid TOML"),
        ("[terain]\nsize = 64", "did you mean \"terrain\""),
        ("[terrain]\nimgae = 'a.png'", "did you mean \"image\""),
        ("[terrain]\nheight-range = [0, 1]", "where its heights come from"),
        ("[terrain]\nsource = 'iland'", "did you mean \"island\""),
        ("[[terrain]]\nsize = 64", "single brackets"),
    ] {
        check(load_text(&format!("{terrain}\n{rest}"), ""), &[("error", words)]);
    }
}

#[test]
fn each_mistake_in_world_toml_is_named() {
    for (world, words) in [
        ("format = 2\nwonders = true", "newer world-server"),
        ("format = 'one'", "whole number"),
        ("name = ''", "1 to 64 characters"),
        ("tick-rate = 29.5", "whole number"),
        ("tick-rate = '30'", "without quotes"),
        ("tick-rate = 30\nTick_Rate = 20", "set twice"),
        ("[players]\ntype = 'thing'", "not perceptive"),
        ("[players]\nkit = [{ type = 'thing', pos = [0, 0] }]", "no key \"pos\""),
        ("[players]\nkit = [{type='thing',slot='hand'}, {type='thing',slot='Hand'}]", "taken"),
        ("[[entities]]\npos = [0, 0]", "needs `type`"),
        ("[[entities]]\ntyp = 'thing'", "did you mean \"type\""),
        ("[[entities]]\ntype = 'thing'\npos = [1]", "[x, y, z]"),
        ("[[entities]]\ntype = 'thing'\npos = [1, nan]", "not nan"),
        ("[[entities]]\ntype = 'thing'\nyaw = 90", "radians"),
        ("[[entities]]\ntype = 'thing'\norientation = [0, 0, 0, 0]", "not a rotation"),
        ("[[entities]]\ntype = 'thing'\nyaw = 1\norientation = [0, 0, 0, 1]", "keep one"),
        ("[[entities]]\ntype = 'thing'\nprops = { shape = 'hull' }", "no points"),
        ("[[entities]]\ntype = 'thing'\ncontents = [{type='thing',slot='hand'}]", "no inventory"),
        ("[[entities]]\ntype = 'character'\ncontents = [{type='thing',pos=[0,0]}]", "no ground"),
        ("[[entities]]\ntype = 'character'\ncontents = [{type='thing',pos=[0,0,0]}]", "position"),
        ("[[scatter]]\ntype = 'thing'\ncount = 1\nmax-slope = 30", "radians"),
        ("[[scatter]]\ntype = 'thing'\ncount = 1_000_000_000", "0 to 1000000"),
        ("[[scatter]]\ntype = 'thing'\ncount = 600_000\ncontents = ['thing']", "over 1000000"),
        ("[terrain]\nsize = 100\ncell-size = 3", "whole number of 3 m cells"),
        ("[terrain]\nsource = 'island'\nsize = 16000\ncell-size = 1", "over the limit"),
        ("[terrain]\nsource = 'island'\nheight-range = [5, 9]", "shore"),
        ("[terrain]\norigin = [32000, 0]", "must lie within"),
        ("[terrain]\nsamples = 'AAAAAAAAAAAAAAAA'", "3 samples"),
        ("[terrain]\nsamples = '!'", "not base64"),
        ("[terrain]\nsamples = 'AADAfwAAAAAAAAAAAAAAAA=='", "column 0, row 0 is NaN"),
    ] {
        check(load_text(world, ""), &[("world.toml:", words)]);
    }
}

#[test]
fn each_mistake_in_a_type_is_named() {
    for (types, words) in [
        ("mass = 12", "not a type"),
        ("[a]\n[A]", "the first is at w/types/a.toml:1"),
        ("[a]\nextends = 'b'\n[b]\nextends = 'a'", "extends itself"),
        ("[a]\nextends = ['thing']", "text in quotes"),
        ("[a]\nextend = 'thing'", "did you mean \"extends\""),
        ("[a]\nborn = 1979-05-27", "keep it as text"),
        ("[a]\nsize = [1, inf]", "nan or inf"),
        ("[a]\nsize = nan", "nan or inf"),
        ("[a]\nsize = 99999999999999999999", "64 bits"),
        ("[a]\nvis-dist = 1\nvis_dist = 2", "set twice"),
        ("[a]\ngoals.wander.radius = -1", "0 to 10000"),
        ("[a]\nmax-helth = 1", "did you mean \"max-health\""),
        ("[a]\noutfit = {}", "read-only"),
        ("[world]\nrulesets = []", "world.toml sets"),
    ] {
        check(load_text("rulesets = []", types), &[("a.toml:", words)]);
    }
    let own = load_text("", "[a]\nmodel = 'a.glb'\n_mass = 1\ncolour = 'red'");
    assert!(own.is_ok());
    check(own, &[("a.toml:2:", "clients will not find")]);
}

#[test]
fn a_problem_shows_its_line_and_its_remedy_in_text_and_in_json() {
    let problems = load_text("\n\nname = 'é'\nsead = 1\n", "").err().unwrap();
    let text = problems.to_string().replace('\\', "/");
    assert!(
        text.starts_with("w/world.toml:4:1: error: world.toml has no key \"sead\"\n"),
        "{text}"
    );
    for part in ["4 | sead = 1", "^^^^", "help: did you mean \"seed\"?"] {
        assert!(text.contains(part), "{text}");
    }
    assert!(text.ends_with("1 error") && !text.contains('\x1b'), "{text}");
    let json = &problems.to_json()[0];
    assert_eq!((&json["line"], &json["column"]), (&4.into(), &1.into()));
    assert_eq!((&json["severity"], &json["excerpt"]), (&"error".into(), &"sead = 1".into()));
}

#[test]
fn an_authors_text_cannot_drive_the_terminal_or_flood_it() {
    let long = format!("[terrain]\nsamples = '{}!'", "A".repeat(100_000));
    let problems = load_folder(&[
        ("world.toml", long.as_bytes()),
        ("types/\x1b[2J.toml", "[a]\nmode = \"\\u001b[2J\"\nx = \x1b[2J \u{202e}".as_bytes()),
    ]);
    let text = problems.err().unwrap().to_string();
    assert!(!text.contains(['\x1b', '\u{202e}']) && text.len() < 2000, "{text}");

    let flood = load_text(&"oops\n".repeat(2000), "").err().unwrap();
    assert!(flood.to_string().ends_with("2000 errors (1500 not shown)"));
}

#[test]
fn no_cut_or_corruption_of_a_folder_panics() {
    let world = "name = \"é\"\n[terrain]\nsize = 8\n[[entities]]\ntype = 'a'\npos = [1, 2]\n\
        props = { b = '''\nc''' }\n[[scatter]]\ntype = 'a'\ncount = 1\n";
    for at in 0..world.len() {
        let (head, tail) = world.as_bytes().split_at(at);
        for insert in [&b"["[..], b"\"", b"\n", b"\xff", b"=", b"\\"] {
            let files =
                [("world.toml", &[head, insert, tail].concat()[..]), ("types/a.toml", head)];
            let shown =
                load_folder(&files).map_or_else(|problems| problems, |world| world.warnings);
            assert!(shown.iter().all(|problem| shown.to_string().contains(&problem.to_string())));
        }
    }
    let deep = format!("a = {}\n{}b = 1", "[".repeat(50_000), "a.".repeat(50_000));
    assert!(load_text(&deep, "").is_err());
}
