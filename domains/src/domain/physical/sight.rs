//! Sight by spheres, reach and earshot in a physical domain.

use demesne_physics::Vec3;
use demesne_physics::visibility::{Zone, margin, zone};

use crate::tree::Slot;
use crate::{Domain, Entity, EntityId, Verdict};

pub(crate) struct Physical;

impl Domain for Physical {
    fn name(&self) -> &str {
        "physical"
    }

    fn sees(&self, holder: Entity<'_>, observer: Entity<'_>, child: Entity<'_>) -> Verdict {
        if observer == holder {
            return Verdict::allow("a physical domain shows its contents to its holder");
        }
        let (Some(eye), Some(pos)) = (place_in(holder, observer), child.pos()) else {
            return Verdict::refuse("a physical domain shows nothing to those outside it");
        };
        let radius = child.radius();
        let verdict = match zone(eye, pos, radius) {
            Zone::Inside => Verdict::allow("the observer is inside the sphere"),
            Zone::Margin if observer.state.views.has_in_sight(observer, child) => {
                Verdict::allow("the observer came from inside the sphere, and is in its margin")
            }
            Zone::Margin | Zone::Outside => Verdict::refuse("the observer is outside the sphere"),
        };
        verdict.measuring(eye.distance(pos), radius, margin(radius))
    }

    fn reaches(&self, holder: Entity<'_>, actor: Entity<'_>, child: Entity<'_>) -> Verdict {
        let (Some(hand), Some(pos)) = (place_in(holder, actor), child.pos()) else {
            return Verdict::refuse("only those inside a physical domain reach its contents");
        };
        let distance = match &child.profile().shape {
            Some(shape) => shape.distance(pos, child.orientation(), hand),
            None => hand.distance(pos),
        };
        let verdict = if distance <= reach(actor) {
            Verdict::allow("it is within reach")
        } else {
            Verdict::refuse("it is too far away")
        };
        verdict.measuring(distance, reach(actor), 0.0)
    }

    /// The broadphase follows places and radii.
    fn sight_reads(&self, _: &str) -> bool {
        false
    }

    fn shown_to(&self, holder: Entity<'_>, observer: Entity<'_>) -> Option<Vec<EntityId>> {
        if observer == holder {
            return None;
        }
        let (state, mut shown) = (holder.state, Vec::new());
        if let (Some(eye), Some(spheres)) =
            (place_in(holder, observer), state.spaces.spheres(holder.slot))
        {
            spheres.spheres_around(eye, |slot| shown.push(state.at(Slot(slot)).id()));
        }
        Some(shown)
    }

    fn onlookers(&self, holder: Entity<'_>, child: Entity<'_>) -> Option<Vec<EntityId>> {
        let range = child.radius() + margin(child.radius());
        Some(observers_near(holder, child.pos()?, range).into_iter().map(Entity::id).collect())
    }
}

pub(crate) fn reach(actor: Entity<'_>) -> f32 {
    actor.number("reach").unwrap_or(0.0)
}

/// The observers inside `holder` that are at most `range` from `pos`.
pub(crate) fn in_earshot<'w>(holder: Entity<'w>, pos: Vec3, range: f32) -> Vec<Entity<'w>> {
    let mut near = observers_near(holder, pos, range);
    near.extend(holder.state.views.unsettled(holder.state));
    near.retain(|&near| place_in(holder, near).is_some_and(|ear| ear.distance(pos) <= range));
    near
}

/// Whether it takes history to say if `observer` sees `target`.
pub(crate) fn in_margin(observer: Entity<'_>, target: Entity<'_>) -> bool {
    let body = observer.body();
    let beside = body
        .parent()
        .is_some_and(|holder| holder.profile().site.is_some() && target.parent() == Some(holder));
    match (body.pos(), target.pos()) {
        (Some(eye), Some(pos)) if beside => matches!(zone(eye, pos, target.radius()), Zone::Margin),
        _ => false,
    }
}

/// Where `entity` is in the domain of `holder`, if that is the nearest domain around it.
fn place_in(holder: Entity<'_>, entity: Entity<'_>) -> Option<Vec3> {
    let body = entity.body();
    body.pos().filter(|_| body.node().parent == Some(holder.slot) && body.profile().is_present())
}

/// At least the observers within `range` of `pos`, as of the last commit.
fn observers_near<'w>(holder: Entity<'w>, pos: Vec3, range: f32) -> Vec<Entity<'w>> {
    let (state, mut near) = (holder.state, Vec::new());
    if let Some(spheres) = state.spaces.spheres(holder.slot) {
        spheres.observers_within(pos, range, |body| {
            near.extend(state.views.riders(Slot(body)).iter().map(|&rider| state.at(rider)));
        });
    }
    near
}
