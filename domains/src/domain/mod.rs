//! Domains: the rules for who sees and reaches what an entity holds.

pub(crate) mod container;
pub(crate) mod inventory;
pub(crate) mod physical;
pub(crate) mod void;

use crate::{Entity, EntityId, Error};

/// A kind of domain. An entity holds one by naming it in its `domain` property, and the domain is
/// then asked about that entity's direct children.
///
/// A domain has no state of its own, and nothing points to one: it answers from the properties of
/// the holder and of the child. So a domain can be removed, or left, at any time.
pub trait Domain: Send + Sync {
    /// What the `domain` property calls it: lower-case letters, digits and `-`.
    fn name(&self) -> &str;

    /// Whether `observer`, who sees `holder` or is it, also sees its direct `child`.
    fn sees(&self, holder: Entity<'_>, observer: Entity<'_>, child: Entity<'_>) -> Verdict;

    /// Whether `actor`, who sees `child`, can also lay hands on it.
    fn reaches(&self, holder: Entity<'_>, actor: Entity<'_>, child: Entity<'_>) -> Verdict;

    /// Whether `child`, which has just been put in `holder`, may stay. An error undoes the op.
    fn admits(&self, _holder: Entity<'_>, _child: Entity<'_>) -> Result<(), Error> {
        Ok(())
    }

    /// Whether [`sees`](Self::sees) reads this property of the holder or of the child. A change in
    /// one that it reads has sight worked out again.
    fn sight_reads(&self, _property: &str) -> bool {
        true
    }

    /// A short cut: a list that has every child which `observer` sees. `None` has all children asked.
    fn shown_to(&self, _holder: Entity<'_>, _observer: Entity<'_>) -> Option<Vec<EntityId>> {
        None
    }

    /// A short cut: a list that has every observer, the holder aside, who sees `child`. `None` has
    /// all who see the holder asked.
    fn onlookers(&self, _holder: Entity<'_>, _child: Entity<'_>) -> Option<Vec<EntityId>> {
        None
    }
}

/// A domain's answer, with its reason.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// Yes or no.
    pub allowed: bool,
    /// The rule that decided, for a person to read.
    pub rule: &'static str,
    /// The numbers, where a distance decided.
    pub measure: Option<Measure>,
}

/// The numbers behind a [`Verdict`], in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measure {
    /// How far apart the two are.
    pub distance: f32,
    /// The child's radius, or the actor's reach.
    pub limit: f32,
    /// How far past the limit an entity that is already seen stays seen.
    pub margin: f32,
}

impl Verdict {
    /// Yes, by this rule.
    pub fn allow(rule: &'static str) -> Self {
        Self { allowed: true, rule, measure: None }
    }

    /// No, by this rule.
    pub fn refuse(rule: &'static str) -> Self {
        Self { allowed: false, rule, measure: None }
    }

    /// Adds the numbers that decided.
    #[must_use]
    pub fn measuring(mut self, distance: f32, limit: f32, margin: f32) -> Self {
        self.measure = Some(Measure { distance, limit, margin });
        self
    }
}
