use demesne_domains::{Rules, Value};
use demesne_shooter::{Behaviour, Monster, Roster, Shooter, Weapon};

use crate::support::*;

fn faults(text: &str) -> Vec<String> {
    let (roster, mut faults) = Roster::read(&value_of(text));
    faults.extend(Shooter::default().install(Rules::builder(), roster).err().unwrap_or_default());
    faults.iter().map(ToString::to_string).collect()
}

#[test]
fn impossible_numbers_and_unknown_names_are_refused_each_at_its_place() {
    let sound = include_str!("roster.toml");
    for (right, wrong, expected) in [
        (
            "rate = 1.4",
            "rate = 0",
            "weapons.shotgun.rate: expected a number from 0.01 to 60, not 0",
        ),
        ("damage = 11", "damage = -11", "weapons.shotgun.damage: expected a number from 0"),
        ("rays = 8", "rays = 0", "weapons.shotgun.rays"),
        ("rays = 8", "rays = 1.5", "weapons.shotgun.rays: expected a whole number"),
        ("rays = 8", "rayz = 8", "did you mean \"rays\""),
        ("damage = 11", "", "weapons.shotgun: this needs `damage`"),
        (
            "falloff-end = 26",
            "falloff-end = 5",
            "weapons.shotgun.falloff-end: it is before `falloff-start`",
        ),
        ("min-fraction = 0.2", "min-fraction = 2", "weapons.shotgun.min-fraction"),
        (
            "ammo = \"shells\"",
            "ammo = \"shels\"",
            "weapons.shotgun.ammo: there is no ammo \"shels\"; did you mean",
        ),
        ("blast-radius = 4", "", "weapons.launcher.blast-damage"),
        ("pain-chance = 0.15", "pain-chance = 15", "monsters.tank.pain-chance"),
        ("health = 45", "health = 0", "monsters.runner.health"),
        ("attack = \"spit\"", "attack = \"spat\"", "monsters.spitter.attack"),
        ("shells = 2,", "shells = 21,", "player.ammo.shells: expected a number from 0 to 20"),
        ("\"rifle\",", "\"rifel\",", "player.weapons.3"),
        ("gift = \"health\"", "gift = \"helth\"", "pickups.medkit.gift"),
        (", of = \"red\"", "", "pickups.red-key.of"),
        ("medkit =", "Runner =", "pickups.runner: there is another type of this name"),
    ] {
        let faults = faults(&sound.replacen(right, wrong, 1));
        assert!(faults.len() == 1 && faults[0].contains(expected), "{wrong}: {faults:?}");
    }
}

#[test]
fn spellings_that_can_mean_only_one_thing_make_no_difference() {
    let typed = [
        ("[weapons", "[Weapons"),
        (".shotgun]", ".ShotGun]"),
        ("falloff-start", "Falloff_Start"),
        ("\"melee\"", "\" Melee\""),
        ("rays = 8", "rays = 8.0"),
        ("\"claws\"", "\"Claws \""),
    ];
    let text = typed.iter().fold(include_str!("roster.toml").to_owned(), |text, (clean, typed)| {
        text.replace(clean, typed)
    });
    assert_eq!(Roster::read(&value_of(&text)), (roster(), vec![]));
}

#[test]
fn a_roster_in_rust_is_checked_like_one_in_a_file_and_so_is_a_pickup_in_a_level() {
    let mut made = Roster::default();
    made.weapons.insert("zap".into(), Weapon::new(Behaviour::Hitscan, f32::NAN, 1.0));
    made.monsters.insert("Imp".into(), Monster::new(10.0, "zap"));
    let faults = Shooter::default().install(Rules::builder(), made).err().unwrap();
    assert_eq!(
        Vec::from_iter(faults.iter().map(|it| it.at.to_string())),
        ["weapons.zap.damage", "monsters.Imp"]
    );

    let rules = builder(&Shooter::default(), roster()).build().unwrap();
    let error = rules
        .check_property("gift", &Value::map([("kind", "ammo".into()), ("of", "nails".into())]))
        .unwrap_err();
    assert!(error.message.contains("of: there is no ammo \"nails\""), "{error}");
}
