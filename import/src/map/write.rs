//! The files of the world folder around a level.

use std::collections::BTreeMap;

use demesne_level::{Level, Levels};

use super::Scale;
use super::lights::rounded;

const WORLD: &str = r#"# Imported from a Quake map. The level is in level.toml; after an edit there, run
# `world-server bake` on this folder. Lengths are in metres and angles in radians; y is up.

format = 1
tick-rate = 60
rulesets = ["level", "mechanisms", "automap"]
"#;

pub(super) fn files(level: &Level, scale: Scale) -> BTreeMap<String, String> {
    // A little narrower and surer of foot than in Quake, where a box fits a gap of just its size.
    let [half, height, step, run, swim, jump, gravity, reach] =
        [15.0, 55.0, 18.5, 320.0, 224.0, 275.0, 800.0, 80.0].map(|it| rounded(scale.metres(it)));
    let mut types = format!(
        "# Players have the size and the gait that the map was built for.\n[character]\n\
         bbox = [-{half}, 0, -{half}, {half}, {height}, {half}]\nstep-height = {step}\n\
         max-slope = 0.8\nspeed-ground = {run}\nspeed-water = {swim}\nspeed-jump = {jump}\n\
         gravity = {}\nreach = {reach}\n",
        gravity.min(100.0)
    );
    for (metal, color) in [("silver", "#c8d4e6"), ("gold", "#f0b830")] {
        let shape = |size, at| {
            format!("    {{ box = {size}, at = {at}, color = \"{color}\", glow = 0.6 }},\n")
        };
        types += &format!(
            "\n[{metal}-key]\nkey = \"{metal}\"\nbbox = [-0.2, 0, -0.2, 0.2, 0.7, 0.2]\n\
             solid = false\nportable = true\nlook.shapes = [\n{}{}{}]\n",
            shape("[0.26, 0.22, 0.05]", "[0, 0.58, 0]"),
            shape("[0.06, 0.45, 0.05]", "[0, 0.25, 0]"),
            shape("[0.14, 0.12, 0.05]", "[0.09, 0.12, 0]"),
        );
    }
    [("world.toml", WORLD.to_owned()), ("types/quake.toml", types), (Levels::FILE, level.to_toml())]
        .map(|(path, text)| (path.to_owned(), text))
        .into()
}
