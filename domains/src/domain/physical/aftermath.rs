//! Finds, among all that the step has moved, the few that a transaction must follow up.

use super::Stance;
use crate::tree::Slot;
use crate::{Context, Error, State};

impl State {
    /// Whether the plain motion of the entity in `slot` has taken it into or out of water or a trigger.
    #[inline]
    pub(crate) fn has_news(&self, slot: Slot) -> bool {
        !self.scenes.is_plain() && self.at(slot).senses_news()
    }
}

impl Context<'_> {
    /// Follows up the plain motion of an entity. If others follow it, `before` is how it stood.
    pub(crate) fn follow_motion(
        &mut self,
        slot: Slot,
        before: Option<Stance>,
    ) -> Result<(), Error> {
        let written = self.log.undo.len();
        if before.is_some() {
            self.spread(slot, before, true)?;
        }
        self.sense(slot)?;
        // What it has carried is saved at once, and a crash must not part the two.
        if self.log.undo.len() > written {
            self.touch(slot);
        }
        Ok(())
    }
}
