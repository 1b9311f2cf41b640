//! The one rule for sight: a walk down the tree, in which every domain is asked about its child.

use crate::props::Visibility;
use crate::{Code, Entity, EntityId, Error, Verdict};

/// Why an observer does or does not see a target.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The answer.
    pub visible: bool,
    /// From the top of the walk down, ending at the target or at the refusal.
    pub steps: Vec<SightStep>,
}

/// One question on the walk down the tree.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SightStep {
    /// The entity that was asked about.
    pub entity: EntityId,
    /// The holder and the kind of the domain that answered, if one did.
    pub domain: Option<(EntityId, String)>,
    /// The answer.
    pub verdict: Verdict,
}

impl<'w> Entity<'w> {
    /// Whether it sees `target`, right now. Look, broadcasts, replication and admin queries all
    /// come down to this.
    pub fn sees(self, target: Entity<'w>) -> bool {
        walk(self, target, |_, _, _| {})
    }

    /// The same answer as [`sees`](Self::sees), with the reasons.
    pub fn why(self, target: Entity<'w>) -> Explanation {
        let mut steps = Vec::new();
        let visible = walk(self, target, |entity, holder, verdict| {
            let domain =
                holder.and_then(|holder| Some((holder.id(), holder.domain()?.name().into())));
            steps.push(SightStep { entity: entity.id(), domain, verdict });
        });
        Explanation { visible, steps }
    }

    /// The entity `id`, if it sees it. A hidden entity and a missing one give the same error.
    pub fn look_at(self, id: EntityId) -> Result<Entity<'w>, Error> {
        let target = self.state.entity(id)?;
        if self.sees(target) { Ok(target) } else { Err(Error::no_entity(id)) }
    }

    /// The entity `id`, if it sees it and every domain on the way lets it reach it.
    pub fn reach_for(self, id: EntityId) -> Result<Entity<'w>, Error> {
        self.reach_within(id, None)
    }

    /// As [`reach_for`](Self::reach_for), with `reach` in place of its own wherever distance decides.
    pub(crate) fn reach_within(
        self,
        id: EntityId,
        reach: Option<f32>,
    ) -> Result<Entity<'w>, Error> {
        let target = self.look_at(id)?;
        for (holder, child) in descent(self, target).into_iter().flatten() {
            let mut verdict = holder.domain().map(|domain| domain.reaches(holder, self, child));
            if let (Some(reach), Some(Verdict { allowed, rule, measure: Some(measure) })) =
                (reach, &mut verdict)
            {
                (*allowed, *rule, measure.limit) =
                    (measure.distance <= reach, "it is too far away", reach);
            }
            if let Some(Verdict { allowed: false, rule, measure }) = verdict {
                let numbers = measure.map_or(String::new(), |measure| {
                    format!(" ({:.2} m, with a reach of {} m)", measure.distance, measure.limit)
                });
                let message = format!("entity {id} is out of reach: {rule}{numbers}");
                return Err(Error::new(Code::OutOfReach, message));
            }
        }
        Ok(target)
    }
}

/// Tells `note` each verdict: on which entity, and by which holder's domain.
#[inline]
fn walk<'w>(
    observer: Entity<'w>,
    target: Entity<'w>,
    mut note: impl FnMut(Entity<'w>, Option<Entity<'w>>, Verdict),
) -> bool {
    let mut decide = |entity, holder, verdict: Verdict| {
        note(entity, holder, verdict);
        verdict.allowed
    };
    if !observer.is_observer() {
        let rule = "the observer is not perceptive, or is parked or inert";
        return decide(observer, None, Verdict::refuse(rule));
    }
    if observer == target {
        return decide(target, None, Verdict::allow("an observer sees itself"));
    }
    let Some(descent) = descent(observer, target) else {
        let rule = "it is outside the nearest domain around the observer";
        return decide(target, None, Verdict::refuse(rule));
    };
    if descent.len() == 0 {
        return decide(target, None, Verdict::allow("an observer sees the holder of its domain"));
    }
    for (holder, child) in descent {
        if let Some(rule) = veil(holder, observer, child) {
            return decide(child, None, Verdict::refuse(rule));
        }
        let Some(domain) = holder.domain() else {
            decide(
                child,
                None,
                Verdict::allow("its parent has no domain, so it shares its answer"),
            );
            continue;
        };
        if !decide(child, Some(holder), domain.sees(holder, observer, child)) {
            return false;
        }
        if holder.profile().narrows_sight && narrowed(holder, observer, child) {
            return decide(
                child,
                Some(holder),
                Verdict::refuse("a ruleset of the domain hides it"),
            );
        }
    }
    true
}

/// Each parent and child on the way down to `target`, from the observer itself if the target is
/// inside it, and otherwise from the holder of its domain. `None` if the target is under neither.
#[inline]
fn descent<'w>(
    observer: Entity<'w>,
    target: Entity<'w>,
) -> Option<impl ExactSizeIterator<Item = (Entity<'w>, Entity<'w>)>> {
    let (state, top) = (observer.state, observer.holder().slot);
    let parent_of = |slot| state.tree.node(slot).parent;
    let (mut depth, mut child) = (0_usize, target.slot);
    while child != top && child != observer.slot {
        (depth, child) = (depth + 1, parent_of(child)?);
    }
    // Nearly every way is a step or two, so climbing again for each beats keeping a list.
    let above = move |steps| (0..steps).fold(target.slot, |it, _| parent_of(it).unwrap_or(it));
    Some((0..depth).rev().map(move |steps| (state.at(above(steps + 1)), state.at(above(steps)))))
}

/// The rule by which `child` hides itself and its subtree, whatever its domain says.
fn veil(parent: Entity<'_>, observer: Entity<'_>, child: Entity<'_>) -> Option<&'static str> {
    let profile = child.profile();
    match profile.visibility {
        _ if profile.inert => Some("it is inert: the rules no longer have something that it names"),
        _ if profile.parked => Some("it is parked: its player is logged out"),
        Visibility::Private => Some("its visibility is private"),
        Visibility::Protected if observer != parent => Some("its visibility is protected"),
        Visibility::Public | Visibility::Protected => None,
    }
}

fn narrowed(holder: Entity<'_>, observer: Entity<'_>, child: Entity<'_>) -> bool {
    let catalogue = &holder.state.rules.catalogue;
    let mut rulesets = holder.profile().rulesets.iter().map(|&index| catalogue.ruleset(index));
    rulesets.any(|ruleset| ruleset.narrows_sight() && ruleset.hides(observer, child))
}
