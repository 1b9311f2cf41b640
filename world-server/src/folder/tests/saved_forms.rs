use super::*;

const WORLD: &str = "name = \"Été\"\ntick-rate = 20\nrulesets = [\"actors\"]\n\
    [terrain]\nimage = \"maps/new.r8\"\ncell-size = 4.0\n[players]\non-leave = \"stay\"\n\
    [[entities]]\ntype = \"keg\"\npos = [1.0, 2.0]\n";
const TYPES: &str = "[keg]\nextends = \"thing\"\nmode = \"planted\"\nsolid = false\n\
    vis-dist = 9\nmax-health = 2\n";
const MAP: &[u8] = &[0, 50, 100, 150];

/// All that a load of the sample gives, as text.
#[track_caller]
fn meaning(files: &[(&str, &[u8])]) -> String {
    let world = sound(load_folder(files));
    let harness = seeded(&world);
    let keg = harness.root().children().next().unwrap();
    let types: Vec<_> =
        world.rules.entity_types().map(|it| it.props().collect::<Vec<_>>()).collect();
    format!("{} {:?} {types:?} {keg:?} {:?}", world.name, world.rules.settings(), keg.pos())
}

#[track_caller]
fn check_same(save: impl Fn(&str) -> Vec<u8>) {
    let of = |world: &[u8], types: &[u8]| {
        meaning(&[("world.toml", world), ("types/a.toml", types), ("maps/new.r8", MAP)])
    };
    assert_eq!(of(&save(WORLD), &save(TYPES)), of(WORLD.as_bytes(), TYPES.as_bytes()));
}

#[test]
fn encodings_and_line_endings_make_no_difference() {
    let utf16 =
        |text: String, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    check_same(|text| format!("\u{feff}{text}").into());
    check_same(|text| text.replace('\n', "\r\n").into());
    check_same(|text| text.replace('\n', "\r").into());
    check_same(|text| utf16(format!("\u{feff}{}", text.replace('\n', "\r\n")), u16::to_le_bytes));
    check_same(|text| utf16(format!("\u{feff}{text}"), u16::to_be_bytes));
    check_same(|text| utf16(text.to_owned(), u16::to_le_bytes));
}

#[test]
fn spellings_that_can_mean_only_one_thing_make_no_difference() {
    for (clean, typed) in [
        ("tick-rate = 20", "Tick_Rate = 20.0"),
        ("[terrain]", "[ TERRAIN ]"),
        ("[[entities]]", "[Entities]"),
        ("\"stay\"", "\" Stay \""),
        ("[\"actors\"]", "\"ACTORS\""),
        ("type = \"keg\"", "TYPE = \" Keg\""),
        ("4.0", "4"),
        ("[1.0, 2.0]", "[1, 2]"),
        ("maps/new.r8", "maps\\new.r8"),
        ("maps/new.r8", "maps\\\\new.r8"),
        ("maps/new.r8", ".\\Maps\\NEW.R8 "),
        ("extends", "Extends"),
        ("\"planted\"", "\"Planted\""),
        ("false", "False"),
        ("vis-dist", "vis_dist"),
        ("vis-dist", "visDist"),
        ("max-health", "MAX_HEALTH"),
    ] {
        check_same(|text| text.replace(clean, typed).into());
    }
}

#[test]
fn letter_case_of_file_names_and_litter_make_no_difference() {
    let (world, types) = (WORLD.as_bytes(), TYPES.as_bytes());
    let clean = meaning(&[("world.toml", world), ("types/a.toml", types), ("maps/new.r8", MAP)]);
    let messy = meaning(&[
        ("World.TOML", world),
        ("Types/A.Toml", types),
        ("MAPS/New.R8", MAP),
        ("Types/._A.Toml", b"\0\x05\x16\x07"),
        ("Types/A.Toml~", types),
        ("Types/#A.toml#", types),
        ("Types/.#A.toml", types),
        ("Types/notes.md", b"notes"),
    ]);
    assert_eq!(messy, clean);
}

#[test]
fn an_escape_in_a_property_called_image_is_still_an_escape() {
    let world = sound(load_text("", "[sign]\nimage = \"a\\nb\""));
    assert_eq!(world.rules.entity_type("sign").unwrap().prop("image"), Some(&"a\nb".into()));
}

#[test]
fn what_cannot_be_read_without_guessing_is_named() {
    check(load_folder(&[("world.toml", b"\nname = '\xe9t\xe9'")]), &[(":2:9", "UTF-8")]);
    check(load_folder(&[("world.toml", b"PK\x03\x04\0\0")]), &[("error", "not a text file")]);
    check(load_folder(&[("World.toml", b""), ("WORLD.toml", b"")]), &[("error", "letter case")]);
    let unread = [("world.toml", &b""[..]), ("types/a.toml.txt", b""), ("types/b/c.toml", b"")];
    check(load_folder(&unread), &[("a.toml.txt", "not read"), ("types/b", "not read")]);
}
