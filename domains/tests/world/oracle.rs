//! Sight by brute force, from the rules. It reads only parents, positions and raw properties.

use std::collections::{BTreeMap, BTreeSet};

use demesne_domains::{Entity, EntityId, State, Value};

use crate::support::everything;

pub(crate) type Views = BTreeMap<EntityId, BTreeSet<EntityId>>;

/// The ruleset that hides whatever has a higher `stealth` than the observer.
pub(crate) const STEALTH: &str = "stealth";

pub(crate) fn is_stealthier(observer: Entity<'_>, child: Entity<'_>) -> bool {
    child.number("stealth") > observer.number("stealth")
}

#[derive(Default)]
pub(crate) struct Oracle {
    /// What each observer saw when last asked.
    pub(crate) views: Views,
    /// What each saw from inside a margin when it logged out.
    kept: Views,
    /// How often history decided, each way, so that a test can tell that it met margins.
    pub(crate) margins: [u32; 2],
}

impl Oracle {
    pub(crate) fn look(&mut self, world: &State) {
        let mut before = std::mem::take(&mut self.views);
        for entity in everything(world) {
            let id = entity.id();
            if flag(entity, "__parked") {
                if let Some(mut seen) = before.remove(&id) {
                    seen.retain(|&it| world.entity(it).is_ok_and(|it| in_margin(entity, it)));
                    self.kept.insert(id, seen);
                }
            } else if flag(entity, "perceptive") {
                let history = before.remove(&id).or(self.kept.remove(&id)).unwrap_or_default();
                let top = place_of(entity).parent().unwrap_or(entity);
                let mut view = BTreeSet::from([id, top.id()]);
                for start in [top, entity] {
                    self.descend(entity, start, &history, &mut view);
                }
                self.views.insert(id, view);
            }
        }
    }

    fn descend(
        &mut self,
        observer: Entity<'_>,
        parent: Entity<'_>,
        history: &BTreeSet<EntityId>,
        view: &mut BTreeSet<EntityId>,
    ) {
        let is_holder = parent.id() == observer.id();
        for child in parent.children() {
            let unveiled = match word(child, "visibility") {
                Some("private") => false,
                Some("protected") => is_holder,
                _ => true,
            };
            let shown = match domain(parent) {
                None => true,
                Some("container") => (parent.prop("__opened-by").and_then(Value::as_list))
                    .is_some_and(|openers| openers.contains(&observer.id().into())),
                Some(_) if is_holder => true,
                Some("physical")
                    if flag(place_of(observer), "__parked") && !child.is_inside(observer) =>
                {
                    false
                }
                Some("physical") if in_margin(observer, child) => {
                    let seen = history.contains(&child.id());
                    self.margins[usize::from(seen)] += 1;
                    seen
                }
                Some("physical") => is_within(observer, child, radius(child)),
                Some("inventory") => (parent.prop("outfit").and_then(Value::as_map))
                    .is_some_and(|slots| slots.values().any(|it| *it == child.id().into())),
                Some(_) => false,
            };
            let rulesets = parent.prop("rulesets").and_then(Value::as_list).unwrap_or_default();
            let narrowed = domain(parent).is_some()
                && rulesets.contains(&STEALTH.into())
                && is_stealthier(observer, child);
            if unveiled && shown && !narrowed && !flag(child, "__parked") {
                view.insert(child.id());
                self.descend(observer, child, history, view);
            }
        }
    }
}

pub(crate) fn radius(entity: Entity<'_>) -> f32 {
    let by_size = entity.prop("bbox").and_then(Value::as_list).map(|bbox| {
        let side = |axis: usize| bbox[axis + 3].as_f64().unwrap() - bbox[axis].as_f64().unwrap();
        let diagonal = (0..3).map(|axis| side(axis) * side(axis)).sum::<f64>().sqrt();
        (57.29 * diagonal / 2.0).max(10.0) as f32
    });
    entity.number("vis-dist").or(by_size).unwrap_or(25.0)
}

fn in_margin(observer: Entity<'_>, target: Entity<'_>) -> bool {
    let radius = radius(target);
    is_within(observer, target, radius + (radius * 0.05).max(1.0))
        && !is_within(observer, target, radius)
}

/// Whether the two are at most `range` apart, in one physical domain or through some that are open.
fn is_within(observer: Entity<'_>, target: Entity<'_>, range: f32) -> bool {
    let (place, mut pos) = (place_of(observer), target.pos().unwrap_or_default());
    for holder in target.ancestors() {
        if domain(holder) != Some("physical") {
            break;
        }
        if place.parent() == Some(holder) {
            return place.pos().unwrap().distance_squared(pos) <= range * range;
        }
        if holder == observer {
            return target.parent() != Some(holder) && pos.length_squared() <= range * range;
        }
        if !flag(holder, "open-to-view") {
            break;
        }
        pos = holder.pos().unwrap_or_default() + holder.orientation() * pos;
    }
    false
}

/// The child of the nearest enclosing domain that `entity` is, or is inside.
fn place_of(entity: Entity<'_>) -> Entity<'_> {
    match entity.parent() {
        Some(parent) if domain(parent).is_none() && parent.parent().is_some() => place_of(parent),
        _ => entity,
    }
}

fn domain(entity: Entity<'_>) -> Option<&str> {
    word(entity, "domain").filter(|&name| name != "none")
}

fn word<'w>(entity: Entity<'w>, name: &str) -> Option<&'w str> {
    entity.prop(name).and_then(Value::as_str)
}

fn flag(entity: Entity<'_>, name: &str) -> bool {
    entity.prop(name) == Some(&Value::Bool(true))
}
