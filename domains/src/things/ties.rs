//! Ends what holds only within reach: open containers, tasks and trades.

use crate::props::known;
use crate::rules::DomainIndex;
use crate::tree::Slot;
use crate::{Context, Entity, EntityId, Error};

impl Entity<'_> {
    /// Whether it is an open container, or has a task or a trade.
    pub(crate) fn has_ties(self) -> bool {
        let stored = self.stored();
        self.node().alive
            && self.profile().is_present()
            && [known::OPENED_BY, known::TASK, known::TRADES]
                .iter()
                .any(|it| stored.get(it).is_some())
    }

    /// Whether [`Context::cut_loose_ties`] has anything to do.
    pub(crate) fn has_loose_ties(self) -> bool {
        self.has_lost_task()
            || self.lost_openers().next().is_some()
            || self.lost_partners().next().is_some()
    }

    /// Whether it is in the world and, if it is a player's, played.
    pub(super) fn is_attending(self) -> bool {
        self.is_observer()
            && (self.prop(known::ACCOUNT).is_none() || self.state.is_online(self.id()))
    }

    fn lost_openers(self) -> impl Iterator<Item = EntityId> {
        let stays_open = self.profile().domain == Some(DomainIndex::CONTAINER) && !self.is_locked();
        let reaches = move |opener: Entity<'_>| {
            let reach = self.find_use(opener, "open").map(|terms| terms.reach);
            opener.is_attending() && opener.reach_within(self.id(), reach).is_ok()
        };
        self.openers().filter(move |&id| !(stays_open && self.state.entity(id).is_ok_and(reaches)))
    }

    fn lost_partners(self) -> impl Iterator<Item = EntityId> {
        let is_near = move |partner: Entity<'_>| {
            self.is_attending()
                && partner.is_attending()
                && partner.trades_with(self.id())
                && (self.reach_for(partner.id()).is_ok() || partner.reach_for(self.id()).is_ok())
        };
        self.trade_partners().filter(move |&id| !self.state.entity(id).is_ok_and(is_near))
    }
}

impl Context<'_> {
    pub(crate) fn cut_loose_ties(&mut self, slot: Slot) -> Result<(), Error> {
        let entity = self.at(slot);
        let (openers, partners): (Vec<_>, Vec<_>) =
            (entity.lost_openers().collect(), entity.lost_partners().collect());
        if entity.has_lost_task() {
            self.end_task(slot)?;
        }
        self.close(slot, |opener| openers.contains(&opener))?;
        partners.into_iter().try_for_each(|partner| self.end_trade(slot, partner, "trade-ended"))
    }

    /// Ends the trades of a character that logs out.
    pub(crate) fn end_trades(&mut self, slot: Slot) -> Result<(), Error> {
        let partners: Vec<_> = self.at(slot).trade_partners().collect();
        partners.into_iter().try_for_each(|partner| self.end_trade(slot, partner, "trade-ended"))
    }
}
