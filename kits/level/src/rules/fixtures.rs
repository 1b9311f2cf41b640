//! The entities that a level's brushes are, and keeping a saved world's in step with the level.

use std::collections::BTreeMap;

use demesne_domains::kit::Spot;
use demesne_domains::{Aabb, Context, Error, NewEntity, Op, Quat, Shape, Value, Vec3};

use super::{FIXTURE, key_of};
use crate::Scenery;
use crate::fingerprint::Fingerprint;
use crate::scenery::Part;

/// The type of the brushes that belong to no entity.
pub(super) const SOLID: &str = "level-solid";
/// Marks a fixture that stops sight while it is shut.
pub(super) const SHUTTER: &str = "__shutter";
/// On a fixture, a hash of how it was declared; on the root, of all of those.
const DECLARED: &str = "__level-declared";
/// Few enough for rigid bodies to load in passing, and enough that the entities are few.
const CHUNK_BRUSHES: usize = 64;

/// All the fixtures that there should be, by key.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) fixtures: BTreeMap<i64, Planned>,
    hash: i64,
}

pub(super) struct Planned {
    pub(super) entity: NewEntity,
    pub(super) collider: Option<Shape>,
    pub(super) at: Spot,
    hash: i64,
}

impl Plan {
    pub(super) fn of(scenery: &Scenery) -> Self {
        let (mut plan, root) = (Self::default(), Spot::default());
        for (&key, fixture) in &scenery.fixtures {
            let (mut entity, at) = match fixture.entity {
                Some(index) => {
                    let declared = &scenery.level().entities[index];
                    let mut entity = NewEntity::of(declared.kind.trim());
                    entity.props = declared.props.clone();
                    (entity, root.key("entities").item(index))
                }
                None => (NewEntity::of(SOLID), root.key("brushes").item(fixture.parts.start)),
            };
            entity.props.extend(fixture.is_shutter.then(|| (SHUTTER.to_owned(), true.into())));
            let parts = Vec::from_iter(&scenery.parts[fixture.parts.clone()]);
            plan.add(key, entity.at(fixture.origin), &parts, at);
        }
        let still = scenery.parts.iter().filter(|part| part.fixture.is_none() && part.is_solid);
        plan.add_chunks(&mut Vec::from_iter(still));
        plan.hash = plan.fixtures.values().fold(0, |sum, it| sum ^ it.hash);
        plan
    }

    /// Makes the world's fixtures those of the level, if that has changed since the last time.
    /// Those that are declared as before keep their state.
    pub(super) fn carry_out(&self, context: &mut Context<'_>) -> Result<(), Error> {
        let root = context.root();
        if root.prop(DECLARED) == Some(&Value::Int(self.hash)) || context.holder() != root.id() {
            return Ok(());
        }
        let (root, mut missing, mut stale) =
            (root.id(), BTreeMap::from_iter(&self.fixtures), Vec::new());
        for entity in context.having(FIXTURE) {
            let hash = entity.prop(DECLARED).and_then(Value::as_i64);
            match key_of(entity)
                .filter(|key| missing.get(key).is_some_and(|it| Some(it.hash) == hash))
            {
                Some(key) => _ = missing.remove(&key),
                None => stale.extend(hash.map(|_| entity.id())),
            }
        }
        // In this order, what stands on an old floor finds the new one.
        let new = missing.into_values().map(|it| Op::create(root, it.entity.clone()));
        for op in new.chain(stale.into_iter().map(Op::delete)) {
            context.apply(op)?;
        }
        context.apply(Op::set(root, DECLARED, self.hash)).map(drop)
    }

    fn add_chunks(&mut self, parts: &mut [&Part]) {
        let centres = parts.iter().map(|part| part.solid.min.midpoint(part.solid.max));
        let (min, max) = crate::convex::extent(centres);
        if parts.len() > CHUNK_BRUSHES {
            let axis = (max - min).max_position();
            let along = |part: &Part| part.solid.min[axis] + part.solid.max[axis];
            parts.sort_by(|a, b| along(a).total_cmp(&along(b)));
            let (low, high) = parts.split_at_mut(parts.len() / 2);
            self.add_chunks(low);
            self.add_chunks(high);
        } else if !parts.is_empty() {
            let mut print = Fingerprint::default();
            parts.iter().fold(&mut print, |print, part| print.solid(&part.solid));
            // Below zero, apart from the keys of what clients draw.
            let keys = (1..).map(|more| -((print.finish() >> 12) as i64) - more);
            let key = keys.into_iter().find(|key| !self.fixtures.contains_key(key)).unwrap_or(0);
            let origin = min.midpoint(max).round().as_vec3();
            self.add(key, NewEntity::of(SOLID).at(origin), parts, Spot::default().key("brushes"));
        }
    }

    fn add(&mut self, key: i64, mut entity: NewEntity, parts: &[&Part], at: Spot) {
        let origin = entity.pos.unwrap_or_default();
        let solids = parts.iter().filter(|part| part.is_solid);
        let mut shapes = Vec::from_iter(solids.filter_map(|part| part.solid.shape(origin)));
        let collider = match shapes.len() {
            0 | 1 => shapes.pop(),
            _ => {
                Shape::compound(shapes.into_iter().map(|it| (it, Vec3::ZERO, Quat::IDENTITY))).ok()
            }
        };
        let boxes = parts.iter().map(|part| part.solid.bounds());
        let Aabb { min, max } = boxes.reduce(|a, b| a.union(&b)).unwrap_or_default();
        let bbox = [min - origin, max - origin].map(|it| it.to_array()).concat();
        let mut look =
            entity.props.remove("look").and_then(|it| it.as_map().cloned()).unwrap_or_default();
        look.insert("hidden".to_owned(), true.into());
        let shape = match collider {
            Some(_) => ("collider", collider_name(key).into()),
            None => ("solid", false.into()),
        };
        let own = [
            (FIXTURE, Value::Int(key)),
            ("bbox", Value::List(bbox.into_iter().map(Value::from).collect())),
            ("look", look.into()),
            ("mode", "fixed".into()),
            ("vis-dist", 16_384.into()),
            shape,
        ];
        entity.props.extend(own.map(|(name, value)| (name.to_owned(), value)));
        let written = rmp_serde::to_vec(&(&entity.type_name, &entity.props)).unwrap_or_default();
        let hash = (xxhash_rust::xxh3::xxh3_64(&written) >> 12) as i64;
        self.fixtures
            .insert(key, Planned { entity: entity.with(DECLARED, hash), collider, at, hash });
    }
}

pub(super) fn collider_name(key: i64) -> String {
    format!("level-{key:x}")
}
