//! Entities as they now are, for clients that are owed them. Each is encoded when the first client
//! needs it, on whichever thread builds that frame, and is then shared.

use std::sync::Arc;

use dashmap::DashMap;
use demesne_domains::{Entity, EntityId, EntityType, Rules, Shape};

use super::debts::Owed;
use super::news::News;
use super::parts::{self, Part};

#[derive(Default)]
pub(super) struct States {
    /// Good for one turn.
    entities: DashMap<(EntityId, Owed), Arc<Payment>>,
    types: DashMap<String, Arc<Part>>,
    models: DashMap<u32, Arc<Part>>,
}

/// What settles a debt.
pub(super) enum Payment {
    Part(Part),
    /// A record of `placed`.
    Motion(Vec<u8>),
}

impl States {
    pub(super) fn forget_entities(&mut self) {
        if !self.entities.is_empty() {
            self.entities = DashMap::new();
        }
    }

    pub(super) fn payment(&self, entity: Entity<'_>, owed: Owed, news: &News) -> Arc<Payment> {
        let encode = || match owed {
            Owed::Appearance => Payment::Part(parts::appearance(entity)),
            Owed::Refresh | Owed::Jump => Payment::Part(parts::refresh(entity, owed == Owed::Jump)),
            Owed::Place => {
                let mut bytes = Vec::new();
                match parts::motion(entity, Default::default(), true) {
                    Some((motion, is_exact)) if is_exact || news.is_rounded(entity.id()) => {
                        motion.write(&mut bytes);
                        Payment::Motion(bytes)
                    }
                    _ => {
                        parts::update(entity, None, Some(false), &mut bytes);
                        Payment::Part(bytes)
                    }
                }
            }
        };
        self.entities.entry((entity.id(), owed)).or_insert_with(|| encode().into()).clone()
    }

    pub(super) fn entity_type(&self, entity_type: &EntityType, rules: &Rules) -> Arc<Part> {
        let part = self.types.entry(entity_type.name().to_owned());
        part.or_insert_with(|| parts::entity_type(entity_type, rules).into()).clone()
    }

    pub(super) fn model(&self, number: u32, shape: &Shape) -> Arc<Part> {
        self.models.entry(number).or_insert_with(|| parts::model(number, shape).into()).clone()
    }
}
