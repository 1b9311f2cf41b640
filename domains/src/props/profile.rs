//! What the known properties of an entity add up to, worked out once for each write.

use demesne_physics::{
    Aabb, BodySettings, GroundMod, MoverSettings, Quat, Shape, Vec3, WalkerBody,
};
use smallvec::SmallVec;

use super::known::{MODE, PARKED, TRANSFORMS};
use super::{Outside, fields, shapes, terrain_mod};
use crate::domain::physical::Site;
use crate::rules::{Catalogue, DomainIndex, RulesetIndex};
use crate::{Code, Error, Value};

/// A thing is seen from as far as half its diagonal takes up one degree.
const RADIUS_PER_METRE: f32 = 57.29;
const LEAST_RADIUS_M: f32 = 10.0;
/// The most that the broadphase takes, and far more than any two places are apart.
pub(super) const GREATEST_RADIUS_M: f32 = 1e6;
const POINT_RADIUS_M: f32 = 25.0;
const SHOVE_MASS_KG: f32 = 100.0;
pub(crate) const TALK_RANGE_M: f32 = 30.0;

/// The body of a walker that has no bbox.
const SPECK: Aabb = Aabb { min: Vec3::new(-0.05, 0.0, -0.05), max: Vec3::new(0.05, 0.1, 0.05) };

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mode {
    #[default]
    Free,
    Fixed,
    Planted,
    Projectile,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Visibility {
    #[default]
    Public,
    Protected,
    Private,
}

/// The step reads this and never a property. Instances that override none of the properties in it
/// share their type's.
#[derive(Default)]
pub(crate) struct Profile {
    pub(crate) radius: f32,
    pub(crate) visibility: Visibility,
    pub(crate) domain: Option<DomainIndex>,
    pub(crate) perceptive: bool,
    pub(crate) parked: bool,
    /// The rules no longer have its type, or something else that it names.
    pub(crate) inert: bool,
    /// One of `rulesets` narrows sight.
    pub(crate) narrows_sight: bool,
    /// Those outside its physical domain may see in.
    pub(crate) open_to_view: bool,
    /// It has a shape, and others collide with that.
    pub(crate) solid: bool,
    pub(crate) water: bool,
    pub(crate) trigger: bool,
    pub(crate) floats: Option<bool>,
    pub(crate) spawn_point: bool,
    pub(crate) mode: Mode,
    /// How far above its support a planted entity's origin is, both offsets together.
    pub(crate) planted_offset: f32,
    pub(crate) planted_rotation: Option<Quat>,
    /// Present while it is planted.
    pub(crate) terrain_mod: Option<Box<GroundMod>>,
    pub(crate) outside: Outside,
    pub(crate) gravity: f32,
    pub(crate) shove_mass: f32,
    pub(crate) bbox: Option<Aabb>,
    pub(crate) shape: Option<Shape>,
    /// Present for a walker.
    pub(crate) mover: Option<MoverSettings>,
    /// A walker's cylinder, which stands for its shape wherever it meets something.
    pub(crate) cylinder: Option<Shape>,
    /// Present for a rigid body.
    pub(crate) body: Option<BodySettings>,
    /// Present for the holder of a physical domain.
    pub(crate) site: Option<Box<Site>>,
    pub(crate) rulesets: SmallVec<[RulesetIndex; 4]>,
}

impl Profile {
    /// Reads the properties that `prop` gives, each of which has passed its own check.
    pub(crate) fn of<'a>(
        catalogue: &Catalogue,
        prop: impl Fn(&str) -> Option<&'a Value>,
    ) -> Result<Self, Error> {
        let flag = |name| prop(name).and_then(Value::as_bool);
        let word = |name| prop(name).and_then(Value::as_str);
        let number = |name| prop(name).and_then(Value::as_f64).map(|number| number as f32);

        let shape = shapes::of(catalogue, &prop)?;
        let bbox = prop("bbox").map(fields::bbox).transpose()?;
        let bbox = bbox.or_else(|| shape.as_ref().map(Shape::bounds));
        let size = bbox.map_or(Vec3::ZERO, |bbox| bbox.size());
        let mode = match word(MODE) {
            Some("fixed") => Mode::Fixed,
            Some("planted") => Mode::Planted,
            Some("projectile") => Mode::Projectile,
            _ => Mode::Free,
        };
        let (water, trigger) = (flag("water-body") == Some(true), flag("trigger") == Some(true));
        let tangible = shape.is_some() && !water && !trigger && mode != Mode::Projectile;
        let solid = tangible && flag("solid").unwrap_or(true);
        let gravity = number("gravity").unwrap_or(MoverSettings::default().gravity);
        let mover = number("speed-ground").filter(|_| mode == Mode::Free && !water).map(|speed| {
            let mut mover = MoverSettings::default();
            mover.body = WalkerBody::fitting(bbox.unwrap_or(SPECK));
            (mover.solid, mover.gravity, mover.speed_ground) = (solid, gravity, speed);
            mover.speed_jump = number("speed-jump").unwrap_or(0.0);
            mover.speed_water = number("speed-water").unwrap_or(speed / 2.0);
            mover.speed_flight = number("speed-flight").unwrap_or(0.0);
            mover.step_height = number("step-height").unwrap_or(mover.step_height);
            mover.max_slope = number("max-slope").unwrap_or(mover.max_slope);
            mover
        });
        let is_loose = mode == Mode::Free && mover.is_none() && shape.is_some() && !water;
        let body = number("mass").filter(|&mass| is_loose && mass > 0.0).map(|mass| {
            let mut body = BodySettings::default();
            (body.mass, body.solid, body.gravity) = (mass, solid, gravity);
            body.friction = number("friction").unwrap_or(body.friction);
            body.restitution = number("restitution").unwrap_or(body.restitution);
            body.floats = flag("floats") == Some(true);
            body
        });
        let terrain_mod = prop("terrain-mod").filter(|_| mode == Mode::Planted);
        let outside = prop(TRANSFORMS).map(|transforms| Outside::of(transforms, size));

        let domain = word("domain").filter(|&name| name != "none");
        let domain = domain.map(|name| named("domain", name, catalogue.domain_named(name)));
        let domain = domain.transpose()?;
        let terrain = word("terrain").map(|name| named("terrain", name, catalogue.terrain(name)));
        let terrain = terrain.transpose()?;
        let site = (domain == Some(DomainIndex::PHYSICAL)).then(|| Site::new(terrain, bbox));
        let names = prop("rulesets").and_then(Value::as_list).unwrap_or_default();
        let rulesets: SmallVec<_> = (names.iter().filter_map(Value::as_str))
            .filter(|_| domain.is_some())
            .map(|name| named("ruleset", name, catalogue.ruleset_named(name)))
            .collect::<Result<_, _>>()?;

        Ok(Self {
            radius: number("vis-dist").unwrap_or_else(|| radius(bbox)),
            visibility: match word("visibility") {
                Some("protected") => Visibility::Protected,
                Some("private") => Visibility::Private,
                _ => Visibility::Public,
            },
            domain,
            perceptive: flag("perceptive").unwrap_or(false),
            parked: flag(PARKED).unwrap_or(false),
            inert: false,
            narrows_sight: rulesets.iter().any(|&at| catalogue.ruleset(at).narrows_sight()),
            open_to_view: site.is_some() && flag("open-to-view") == Some(true),
            solid,
            water,
            trigger: trigger && shape.is_some(),
            floats: flag("floats"),
            spawn_point: flag("spawn-point").unwrap_or(false),
            mode,
            planted_offset: number("planted-offset").unwrap_or(0.0)
                + number("planted-scaled-offset").unwrap_or(0.0) * size.y,
            planted_rotation: prop("planted-rotation").map(fields::rotation).transpose()?,
            terrain_mod: terrain_mod.map(terrain_mod::read).transpose()?.map(Box::new),
            outside: outside.transpose()?.unwrap_or_default(),
            gravity,
            shove_mass: number("shove-mass").unwrap_or(SHOVE_MASS_KG),
            bbox,
            shape,
            cylinder: mover.map(|MoverSettings { body, .. }| {
                let low = Vec3::new(-body.radius, body.feet_offset, -body.radius);
                Shape::cylinder(Aabb::new(low, (-low).with_y(body.feet_offset + body.height)))
            }),
            mover,
            body,
            site: site.transpose()?.map(Box::new),
            rulesets,
        })
    }

    /// Stays exactly where it is, does nothing, and keeps its contents to itself.
    pub(crate) fn inert() -> Self {
        Self { inert: true, mode: Mode::Fixed, domain: Some(DomainIndex::VOID), ..Self::default() }
    }

    /// Whether it takes part in the world at all.
    pub(crate) fn is_present(&self) -> bool {
        !self.parked && !self.inert
    }

    /// Whether the step moves it: a walker, a rigid body or a projectile.
    pub(crate) fn is_mobile(&self) -> bool {
        self.mover.is_some() || self.body.is_some() || self.mode == Mode::Projectile
    }

    pub(crate) fn is_observer(&self) -> bool {
        self.perceptive && self.is_present()
    }
}

fn named<T>(what: &str, name: &str, found: Option<T>) -> Result<T, Error> {
    found.ok_or_else(|| Error::unknown(Code::Invalid, what, name, []))
}

fn radius(bbox: Option<Aabb>) -> f32 {
    bbox.map_or(POINT_RADIUS_M, |bbox| {
        (RADIUS_PER_METRE * 0.5 * bbox.size().length()).clamp(LEAST_RADIUS_M, GREATEST_RADIUS_M)
    })
}

/// What a number counts as in an entity that does not have it. `prop` gives those that it has.
pub(crate) fn default_number<'a>(name: &str, prop: impl Fn(&str) -> Option<&'a Value>) -> f32 {
    let (mover, body) = (MoverSettings::default(), BodySettings::default());
    match name {
        "friction" => body.friction,
        "gravity" => mover.gravity,
        "max-slope" => mover.max_slope,
        "shove-mass" => SHOVE_MASS_KG,
        "speed-water" => prop("speed-ground").and_then(Value::as_f64).unwrap_or(0.0) as f32 / 2.0,
        "step-height" => mover.step_height,
        "talk-range" => TALK_RANGE_M,
        "vis-dist" => radius(prop("bbox").and_then(|bbox| fields::bbox(bbox).ok())),
        _ => 0.0,
    }
}
