//! The built-in handler of Move: a new parent, a new place, or both.

use demesne_physics::{Quat, Vec3};

use crate::domain::physical::{Pick, Site, Wish};
use crate::things::check_capacity;
use crate::tree::{Motion, Slot};
use crate::{Context, Destination, Entity, Error, Event, limits};

impl Context<'_> {
    /// Returns what the entity has become: itself, a part of it, or the stack that it joined.
    pub(crate) fn relocate(&mut self, slot: Slot, to: Destination) -> Result<Slot, Error> {
        let entity = self.at(slot);
        let Some(from) = entity.parent() else {
            return Err(Error::invalid("the root cannot be moved"));
        };
        let parent = to.parent.map_or(Ok(from), |id| self.entity(id))?;
        let stays = parent == from;
        check_pos(parent, to.pos)?;
        // Something that comes out of a bag lands where the bag's carrier stands.
        let beside = |body: &Entity<'_>| body.parent() == Some(parent);
        let lineage = || std::iter::once(entity).chain(entity.ancestors());
        let (pos, parent) = (to.pos.or_else(|| lineage().find(beside)?.pos()), parent.slot);

        let part = to.amount.map_or(Ok(slot), |amount| self.split(slot, amount))?;
        if stays && part == slot {
            let (before, stay) = (self.tree.image(slot), Wish::of(self.at(slot)));
            let orientation = to.orientation.unwrap_or(stay.orientation);
            let pick = if to.pos.is_some() { Pick::Anew } else { Pick::Keep };
            self.settle(slot, &before, Wish { pos, orientation, pick, ..stay })?;
            return if to.parent.is_some() { self.merge(slot) } else { Ok(slot) };
        }
        if part != slot && parent == slot {
            return Err(Error::invalid("a part of a stack cannot be moved into that stack"));
        }
        self.transfer(part, parent, pos, to.orientation)?;
        if stays { self.admit(part).map(|()| part) } else { self.take_in(part) }
    }

    /// Gives an entity another parent, or its first, and a place there. It refuses a cycle, and
    /// a tree that is too deep.
    pub(crate) fn transfer(
        &mut self,
        slot: Slot,
        parent: Slot,
        pos: Option<Vec3>,
        orientation: Option<Quat>,
    ) -> Result<(), Error> {
        check_parent(self.at(slot), self.at(parent))?;
        let before = self.tree.image(slot);
        self.unequip(slot)?;
        self.close(slot, |_| true)?;
        self.touch(slot);
        let entity = self.at(slot);
        let is_named = entity.parent().is_none() && entity.planted_on().is_some();
        let wish = Wish {
            pos,
            orientation: orientation.unwrap_or(entity.orientation()),
            pick: if is_named { Pick::Named } else { Pick::Anew },
            carried: false,
        };
        let left = Motion { pos: None, gait: entity.motion().gait.stilled(), ..*entity.motion() };
        let to = self.at(parent).id();
        let event =
            entity.parent().map(|it| Event::Reparented { entity: entity.id(), from: it.id(), to });
        self.log.events.extend(event);
        self.state.tree.set_motion(slot, left);
        self.state.tree.set_parent(slot, Some(parent));
        self.unsettle(slot);
        self.settle(slot, &before, wish)
    }

    /// Has a new arrival join a stack, or else asks whether it may stay. Returns what it has become.
    pub(super) fn take_in(&mut self, slot: Slot) -> Result<Slot, Error> {
        match self.merge(slot)? {
            alone if alone == slot => self.admit(slot).map(|()| slot),
            stack => Ok(stack),
        }
    }

    /// Asks its new parent, and that one's domain, whether an entity may stay.
    pub(super) fn admit(&self, slot: Slot) -> Result<(), Error> {
        self.at(slot).parent().map_or(Ok(()), check_capacity)?;
        self.ask_domain(slot)
    }

    pub(super) fn ask_domain(&self, slot: Slot) -> Result<(), Error> {
        let child = self.at(slot);
        let Some(holder) = child.parent() else { return Ok(()) };
        holder.domain().map_or(Ok(()), |domain| domain.admits(holder, child))
    }
}

fn check_parent(entity: Entity<'_>, parent: Entity<'_>) -> Result<(), Error> {
    if entity.is_inside(parent) {
        return Ok(());
    }
    if parent == entity || parent.is_inside(entity) {
        let (id, to) = (entity.id(), parent.id());
        let place =
            if id == to { "itself".to_owned() } else { format!("{to}, which is inside it") };
        return Err(Error::invalid(format!("moving {id} into {place} would make a cycle")));
    }
    parent.check_not_inert()?;
    let depth = parent.ancestors().count() + 1;
    if depth > entity.ancestors().count() && depth + height(entity) > limits::TREE_DEPTH {
        return Err(Error::limit("the depth of the tree", limits::TREE_DEPTH, "levels"));
    }
    Ok(())
}

fn height(entity: Entity<'_>) -> usize {
    entity.children().map(|child| 1 + height(child)).max().unwrap_or(0)
}

/// For a position that was asked for. One that is only inherited is made to fit instead.
pub(super) fn check_pos(parent: Entity<'_>, pos: Option<Vec3>) -> Result<(), Error> {
    let Some(pos) = pos else { return Ok(()) };
    match (parent.bounds(), parent.domain()) {
        (None, Some(domain)) => {
            let (id, kind) = (parent.id(), domain.name());
            Err(Error::invalid(format!("nothing has a position in the {kind} domain of {id}"))
                .with_hint("leave the position out"))
        }
        (bounds, _) => Site::check_inside(bounds.unwrap_or(Site::ANYWHERE), pos),
    }
}
