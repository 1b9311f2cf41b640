//! What the known properties of an entity add up to, worked out once for each write.

use demesne_physics::{Aabb, Body, MoverSettings, Shape, Vec3};
use smallvec::SmallVec;

use super::known::{self, PARKED};
use crate::domain::physical::Site;
use crate::rules::{Catalogue, DomainIndex, RulesetIndex};
use crate::{Code, Error, Value};

/// A thing is seen from as far as half its diagonal takes up one degree.
const RADIUS_PER_METRE: f32 = 57.29;
const LEAST_RADIUS_M: f32 = 10.0;
/// The most that the broadphase takes, and far more than any two places are apart.
pub(super) const GREATEST_RADIUS_M: f32 = 1e6;
const POINT_RADIUS_M: f32 = 25.0;

/// The body of a walker that has no bbox.
const SPECK: Aabb = Aabb { min: Vec3::new(-0.05, 0.0, -0.05), max: Vec3::new(0.05, 0.1, 0.05) };

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mode {
    #[default]
    Free,
    Fixed,
    Planted,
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
    pub(crate) solid: bool,
    pub(crate) spawn_point: bool,
    pub(crate) mode: Mode,
    /// How far above its support a planted entity's origin is, both offsets together.
    pub(crate) planted_offset: f32,
    pub(crate) bbox: Option<Aabb>,
    pub(crate) shape: Option<Shape>,
    /// Present for a walker.
    pub(crate) mover: Option<MoverSettings>,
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
        let number = |name| prop(name).and_then(Value::as_number).map(|number| number as f32);

        let declared_bbox = prop("bbox").and_then(Value::as_aabb);
        let shape = shape(word("shape"), declared_bbox, prop("hull"))?;
        let bbox = declared_bbox.or_else(|| shape.as_ref().map(Shape::bounds));
        let height = bbox.map_or(0.0, |bbox| bbox.size().y);
        let solid = flag("solid").unwrap_or(true);
        let mode = match word("mode") {
            Some("fixed") => Mode::Fixed,
            Some("planted") => Mode::Planted,
            _ => Mode::Free,
        };
        let mover = number("speed-ground").filter(|_| mode == Mode::Free).map(|speed| {
            let mut mover = MoverSettings::default();
            mover.body = Body::fitting(bbox.unwrap_or(SPECK));
            mover.solid = solid && bbox.is_some();
            mover.speed_ground = speed;
            mover.speed_jump = number("speed-jump").unwrap_or(0.0);
            mover.gravity = number("gravity").unwrap_or(mover.gravity);
            mover.step_height = number("step-height").unwrap_or(mover.step_height);
            mover.max_slope = number("max-slope").unwrap_or(mover.max_slope);
            mover
        });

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
            solid,
            spawn_point: flag("spawn-point").unwrap_or(false),
            mode,
            planted_offset: number("planted-offset").unwrap_or(0.0)
                + number("planted-scaled-offset").unwrap_or(0.0) * height,
            bbox,
            shape,
            mover,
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

fn shape(
    word: Option<&str>,
    bbox: Option<Aabb>,
    hull: Option<&Value>,
) -> Result<Option<Shape>, Error> {
    Ok(match (word, hull) {
        (Some("hull") | None, Some(points)) => Some(known::hull(points)?),
        (Some("hull"), None) => {
            return Err(Error::invalid("the shape is \"hull\", but there are no points")
                .with_hint("list them in `hull`, as [[x, y, z], ...]"));
        }
        (Some("ball"), _) => bbox.map(Shape::ball),
        (Some("capsule"), _) => bbox.map(Shape::capsule),
        (Some("cylinder"), _) => bbox.map(Shape::cylinder),
        _ => bbox.map(Shape::cuboid),
    })
}
