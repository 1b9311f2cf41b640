//! What a walker meets of an entity, for clients that predict their own steps.

use demesne_physics::{Aabb, MoverSettings, Shape};

use crate::props::Profile;
use crate::{Entity, EntityType, Rules};

/// What a walker meets of an entity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Collider<'w> {
    /// Nothing: it walks through.
    None,
    /// A static, or a rigid body.
    Solid(&'w Shape),
    /// Another walker.
    Walker(&'w MoverSettings),
    /// Water in this box, or everywhere below the entity.
    Water(Option<Aabb>),
}

impl<'w> Entity<'w> {
    /// What a walker meets of it, in a physical domain.
    pub fn collider(self) -> Collider<'w> {
        self.profile().collider()
    }
}

impl EntityType {
    /// That of an instance which changes nothing.
    pub fn collider(&self) -> Collider<'_> {
        self.profile.collider()
    }
}

impl Rules {
    /// If `shape` is one of those that [models](crate::RulesBuilder::with_model) and
    /// [colliders](crate::RulesBuilder::with_collider) give, a number that tells it from the others in these rules.
    #[doc(hidden)]
    pub fn model_number(&self, shape: &Shape) -> Option<u32> {
        let mut numbered = self.catalogue.model_shapes().zip(0..);
        numbered.find(|(known, _)| *known == shape).map(|(_, number)| number)
    }
}

impl Profile {
    pub(crate) fn collider(&self) -> Collider<'_> {
        match (&self.mover, &self.shape) {
            (Some(mover), _) => Collider::Walker(mover),
            (None, _) if self.water => Collider::Water(self.bbox),
            (None, Some(shape)) if self.solid => Collider::Solid(shape),
            (None, _) => Collider::None,
        }
    }
}
