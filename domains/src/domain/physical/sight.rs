//! Sight by spheres, reach and earshot in a physical domain.

use demesne_physics::Vec3;
use demesne_physics::visibility::{Band, band, margin};

use crate::props::Profile;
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
        let Some((eye, pos)) = sight_line(holder, observer, child, Profile::is_present) else {
            return Verdict::refuse("a physical domain shows nothing to those outside it");
        };
        let radius = child.radius();
        let verdict = match band(eye, pos, radius) {
            Band::Inside => Verdict::allow("the observer is inside the sphere"),
            Band::Margin if observer.state.views.has_in_sight(observer, child) => {
                Verdict::allow("the observer came from inside the sphere, and is in its margin")
            }
            Band::Margin | Band::Outside => Verdict::refuse("the observer is outside the sphere"),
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
        if observer == holder || is_deck(holder) && place_in(holder, observer).is_none() {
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
        if is_deck(holder) {
            return None;
        }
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
    let holder = target.parent().filter(|holder| holder.profile().site.is_some());
    let line = holder.and_then(|holder| sight_line(holder, observer, target, |_| true));
    line.is_some_and(|(eye, pos)| band(eye, pos, target.radius()) == Band::Margin)
}

/// Whether those in the physical domain around `holder` see into its own.
pub(crate) fn is_deck(holder: Entity<'_>) -> bool {
    holder.profile().open_to_view && holder.parent().is_some_and(|it| it.profile().site.is_some())
}

/// Where `observer` and the `child` of `holder` are, in the frame of the observer's domain. `None`
/// if a domain between them is closed to view, or unless the observer's body `can_look`.
#[inline]
fn sight_line<'w>(
    mut holder: Entity<'w>,
    observer: Entity<'w>,
    child: Entity<'w>,
    can_look: impl Fn(&Profile) -> bool,
) -> Option<(Vec3, Vec3)> {
    let (body, mut pos) = (observer.body(), child.pos()?);
    loop {
        if body.node().parent == Some(holder.slot) {
            return Some((body.pos().filter(|_| can_look(body.profile()))?, pos));
        }
        let outer = holder.parent().filter(|_| is_deck(holder))?;
        pos = holder.pos()? + holder.orientation() * pos;
        if outer == observer {
            return Some((Vec3::ZERO, pos));
        }
        holder = outer;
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
