//! Sizes for things that have no bbox. WorldForge measures their meshes, which a dump does not hold.

use super::shape;
use crate::atlas::attributes::Attributes;

const ANYTHING: [f64; 3] = [0.4, 0.4, 0.4];

/// Width, height and depth in metres, for a name with a word that ends in one of these. The first
/// row that fits is taken.
const SIZES: &[(&str, [f64; 3])] = &[
    ("fence", [3.2, 1.2, 0.2]),
    ("stairs", [2.0, 0.3, 2.0]),
    ("well fountain", [2.0, 1.2, 2.0]),
    ("gate gateway entry circle", BUILDING),
    ("wall palisade", [2.5, 1.8, 0.5]),
    ("house inn smithy blacksmith temple tower castle tent stall hut barn", BUILDING),
    ("jetty bridge", [3.0, 0.3, 8.0]),
    ("boat", [1.6, 0.8, 4.0]),
    ("cart wagon vehicle", [1.6, 1.2, 2.6]),
    ("signpost sign post stake torch ladder", [0.3, 2.0, 0.3]),
    ("tombstone", [0.8, 1.1, 0.3]),
    ("column statue pedestal gallows", [0.9, 2.5, 0.9]),
    ("tree oak pine fir birch poplar willow", [0.6, 8.0, 0.6]),
    ("shrub bush fern plant", [0.5, 0.7, 0.5]),
    ("boulder rock", [1.2, 0.9, 1.2]),
    ("table bench bed pew shelf anvil", [1.8, 0.8, 0.8]),
    ("chair stool barrel", [0.6, 0.9, 0.6]),
    ("chest crate campfire", [0.9, 0.6, 0.7]),
    ("sword axe bow rod wand shovel rake scythe arrow lumber board", [0.15, 1.0, 0.05]),
    ("knife hammer tongs trowel awl saw", [0.06, 0.3, 0.03]),
    ("coin seed ring", [0.03, 0.01, 0.03]),
    ("mushroom bottle jug bowl bread ham skull potion material", [0.2, 0.2, 0.2]),
    ("garment shirt pants cloak boots hat", [0.4, 0.15, 0.4]),
    ("human settler merchant mercenary goblin skeleton", [0.6, 1.8, 0.6]),
    ("cow horse donkey deer bear", [0.9, 1.5, 0.9]),
    ("chicken duck rabbit squirrel bird fish crab", [0.3, 0.3, 0.3]),
    ("creature mobile animal dog wolf pig", [0.6, 0.8, 0.6]),
    ("structure construction", [2.0, 2.0, 2.0]),
];
const BUILDING: [f64; 3] = [8.0, 5.0, 8.0];
/// With no rule to say so, only its name tells that a thing has no body.
const BODILESS: &str = "ocean sea lake land world weather region area path forest field spawner";

/// How large the things of one type probably are.
#[derive(Clone, Copy)]
pub(in crate::atlas) struct Guess {
    size: [f64; 3],
    pub(super) is_building: bool,
    /// It is taken to have a body, though no attribute shows one.
    is_presumed: bool,
}

impl Default for Guess {
    fn default() -> Self {
        Self { size: ANYTHING, is_building: false, is_presumed: false }
    }
}

impl Guess {
    /// The guess for a type called `name` that extends this one.
    pub(in crate::atlas) fn for_subtype(self, name: &str, has_rule: bool) -> Self {
        let name = name.to_lowercase();
        let has_any = |endings: &str| {
            let mut words = name.split(|c: char| !c.is_alphabetic());
            words.any(|word| endings.split(' ').any(|ending| word.ends_with(ending)))
        };
        let size = SIZES.iter().find(|(endings, _)| has_any(endings)).map(|&(_, size)| size);
        let is_presumed = self.is_presumed || !has_rule && !has_any(BODILESS);
        let size = size.unwrap_or(self.size);
        Self { size, is_building: size == BUILDING, is_presumed }
    }

    /// WorldForge makes `mass` from `density` and the bbox, so a dump gives the volume away.
    pub(in crate::atlas) fn volume_of(entity: &Attributes) -> Option<f64> {
        let scale: f64 = shape::scale(entity).iter().product();
        let volume = entity.number("mass")? / entity.number("density")? / scale;
        (volume.is_finite() && volume > 0.0).then_some(volume)
    }

    /// With the same proportions, and the middle one of these `volumes`.
    pub(in crate::atlas) fn fitted_to(self, mut volumes: Vec<f64>) -> Self {
        volumes.sort_by(f64::total_cmp);
        let Some(volume) = volumes.get(volumes.len() / 2) else { return self };
        let factor = (volume / self.size.iter().product::<f64>()).cbrt().clamp(0.25, 4.0);
        Self { size: self.size.map(|side| side * factor), ..self }
    }

    /// Whether something with these `attributes` gets its bbox from here.
    pub(in crate::atlas) fn applies_to(&self, attributes: &Attributes) -> bool {
        let signs = ["geometry", "present", "mass", "density", "speed-ground"];
        (self.is_presumed || signs.iter().any(|sign| attributes.has(sign)))
            && shape::given(attributes).is_none()
            && !attributes.is("water-body")
            && attributes.text("domain") != Some("physical")
    }

    /// In whole centimetres, with the origin at the middle of the bottom.
    pub(super) fn bbox(&self, attributes: &Attributes) -> Option<[f64; 6]> {
        let [x, y, z] = self.size.map(|side| (side * 100.0).round().max(1.0) / 100.0);
        self.applies_to(attributes).then_some([-x / 2.0, 0.0, -z / 2.0, x / 2.0, y, z / 2.0])
    }
}
