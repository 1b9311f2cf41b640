//! Each brush as a solid, and the fixtures: the brushes that are entities of their own.

use std::collections::BTreeMap;
use std::ops::Range;

use demesne_domains::{Aabb, Value, Vec3};
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use crate::convex::{Face, Solid};
use crate::fingerprint::Fingerprint;
use crate::{Brush, Level, LevelEntity, Material, Shadow};

pub(crate) struct Part {
    pub(crate) solid: Solid,
    /// Its entity's index, if it has one, and its own in that or in the level.
    pub(crate) entity: Option<usize>,
    brush: usize,
    pub(crate) fixture: Option<i64>,
    pub(crate) shadow: Shadow,
    pub(crate) is_solid: bool,
    pub(crate) is_breakable: bool,
    /// How many of its faces are of a material that is not hidden.
    visible: usize,
}

/// An entity of brushes, or one breakable brush.
pub(crate) struct Fixture {
    pub(crate) parts: Range<usize>,
    pub(crate) entity: Option<usize>,
    /// At rest.
    pub(crate) bounds: Aabb,
    pub(crate) origin: Vec3,
    /// Whether it stops sight for as long as it is whole and at rest.
    pub(crate) is_shutter: bool,
}

/// Of a level that has no faults.
pub(super) fn of(level: &Level) -> (Vec<Part>, BTreeMap<i64, Fixture>) {
    let (mut parts, mut fixtures) = (Vec::new(), BTreeMap::new());
    for (index, brush) in level.brushes.iter().enumerate() {
        parts.extend(Part::new(level, brush, None, index));
        if parts.last().is_some_and(|part| part.is_breakable) {
            add_fixture(&mut fixtures, &mut parts, index, "breakable", true);
        }
    }
    for (owner, entity) in level.entities.iter().enumerate().filter(|it| !it.1.brushes.is_empty()) {
        let (first, brushes) = (parts.len(), entity.brushes.iter().enumerate());
        parts.extend(brushes.filter_map(|(index, it)| Part::new(level, it, Some(owner), index)));
        if entity.is_volume() {
            parts[first..].iter_mut().for_each(|part| part.visible = 0);
        }
        let kind = entity.kind.trim().to_lowercase();
        add_fixture(&mut fixtures, &mut parts, first, &kind, role(entity) == Some("door"));
    }
    (parts, fixtures)
}

/// `door` or `lift`, as far as the level itself says.
pub(super) fn role(entity: &LevelEntity) -> Option<&'static str> {
    let kind = mechanism(entity, "kind").and_then(Value::as_str).unwrap_or(&entity.kind);
    ["door", "lift"].into_iter().find(|role| kind.trim().eq_ignore_ascii_case(role))
}

fn mechanism<'a>(entity: &'a LevelEntity, key: &str) -> Option<&'a Value> {
    let mut entries = entity.props.get("mechanism")?.as_map()?.iter();
    entries.find(|it| it.0.trim().eq_ignore_ascii_case(key)).map(|it| it.1)
}

/// Its key follows from its kind and its shape alone, so an edit elsewhere leaves it the same.
fn add_fixture(
    fixtures: &mut BTreeMap<i64, Fixture>,
    parts: &mut [Part],
    first: usize,
    kind: &str,
    is_shutter: bool,
) {
    let (range, own) = (first..parts.len(), &mut parts[first..]);
    let Some(bounds) = own.iter().map(|it| it.solid.bounds()).reduce(|a, b| a.union(&b)) else {
        return;
    };
    let mut print = Fingerprint::default();
    own.iter().fold(print.text(kind), |print, part| print.solid(&part.solid));
    // Every reader of JSON keeps 53 bits.
    let mut key = (print.finish() >> 12) as i64;
    while fixtures.contains_key(&key) {
        key += 1;
    }
    own.iter_mut().for_each(|part| part.fixture = Some(key));
    let origin = (bounds.centre() * 16.0).round() / 16.0;
    fixtures
        .insert(key, Fixture { parts: range, entity: own[0].entity, bounds, origin, is_shutter });
}

impl Part {
    fn new(level: &Level, brush: &Brush, entity: Option<usize>, index: usize) -> Option<Self> {
        let is_breakable = brush.breakable || level.material(brush.material.as_deref()).breakable;
        let mut part = Self {
            solid: brush.form.solid().ok()?,
            entity,
            brush: index,
            fixture: None,
            shadow: brush.shadow.unwrap_or(Shadow::On),
            is_solid: brush.solid,
            is_breakable: is_breakable && entity.is_none() && brush.solid,
            visible: 0,
        };
        part.visible = part.materials(level).filter(|it| !it.hidden).count();
        Some(part)
    }

    pub(crate) fn material_name<'a>(&self, level: &'a Level, face: &Face) -> Option<&'a str> {
        let brush =
            &self.entity.map_or(&level.brushes, |it| &level.entities[it].brushes)[self.brush];
        match face.side {
            Some(side) => brush.material_name(side.into(), face.plane.normal),
            None => brush.material.as_deref().or(brush.materials.first().map(String::as_str)),
        }
    }

    /// One for each face.
    pub(crate) fn materials<'a>(&'a self, level: &'a Level) -> impl Iterator<Item = &'a Material> {
        self.solid.faces.iter().map(|face| level.material(self.material_name(level, face)))
    }

    /// Whether the renderer gets any of it, if only for its shadow.
    pub(crate) fn is_shown(&self) -> bool {
        self.visible > 0
    }

    /// Whether nothing behind it shows, from any side.
    pub(crate) fn is_opaque(&self) -> bool {
        self.visible == self.solid.faces.len() && self.shadow != Shadow::ShadowsOnly
    }

    /// What moves casts no baked shadow, which would stay behind.
    pub(crate) fn stops_light(&self) -> bool {
        self.is_shown() && self.shadow != Shadow::Off && self.entity.is_none()
    }
}

/// Finds boxes by place.
pub(crate) struct PartIndex(pub(crate) Bvh);

impl PartIndex {
    /// Each is known by its place in `boxes`.
    pub(crate) fn new(boxes: impl Iterator<Item = Aabb>) -> Self {
        Self(Bvh::from_leaves(BvhBuildStrategy::Binned, &Vec::from_iter(boxes.map(to_parry))))
    }

    /// In order.
    pub(crate) fn touching(&self, bounds: Aabb) -> Vec<usize> {
        let bounds = to_parry(bounds.grown(2e-3));
        let mut found = Vec::from_iter(self.0.intersect_aabb(&bounds).map(|it| it as usize));
        found.sort_unstable();
        found
    }
}

fn to_parry(Aabb { min, max }: Aabb) -> parry3d::bounding_volume::Aabb {
    parry3d::bounding_volume::Aabb::new(min, max)
}
