//! Entity ids, and the pool that hands them out.

use std::collections::VecDeque;
use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Code, Error};

/// Names one entity for ever: ids are never reused, and 0 is never one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct EntityId(pub u64);

impl fmt::Display for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The blocks of ids that the store has reserved for this world and that are not used yet.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct IdPool {
    blocks: VecDeque<Range<u64>>,
    /// No id above this one has been in use or in a block.
    highest: u64,
}

impl IdPool {
    pub(crate) fn above(highest: EntityId) -> Self {
        Self { blocks: VecDeque::new(), highest: highest.0 }
    }

    pub(crate) fn grant(&mut self, block: Range<u64>) -> Result<(), Error> {
        if block.is_empty() || block.start <= self.highest {
            let message = format!("id block {block:?} is empty, or not above {}", self.highest);
            return Err(Error::invalid(message));
        }
        self.highest = block.end - 1;
        self.blocks.push_back(block);
        Ok(())
    }

    pub(crate) fn take(&mut self) -> Result<EntityId, Error> {
        let Some(block) = self.blocks.front_mut() else {
            let error = Error::new(Code::Limit, "the world has used all the ids reserved for it");
            return Err(error.with_hint("try again once the store has reserved more"));
        };
        let id = EntityId(block.start);
        block.start += 1;
        if block.is_empty() {
            self.blocks.pop_front();
        }
        Ok(id)
    }

    /// Undoes the last `take`.
    pub(crate) fn put_back(&mut self, id: EntityId) {
        match self.blocks.front_mut() {
            Some(block) if block.start == id.0 + 1 => block.start = id.0,
            _ => self.blocks.push_front(id.0..id.0 + 1),
        }
    }

    /// Whether `id` is still to be handed out.
    pub(crate) fn holds(&self, id: EntityId) -> bool {
        self.blocks.iter().any(|block| block.contains(&id.0))
    }

    /// Whether grants could have made this pool, which was decoded.
    pub(crate) fn is_sound(&self) -> bool {
        let mut regranted = Self::default();
        self.blocks.iter().all(|block| regranted.grant(block.clone()).is_ok())
            && regranted.highest <= self.highest
    }

    pub(crate) fn left(&self) -> u64 {
        self.blocks.iter().map(|block| block.end - block.start).sum()
    }
}
