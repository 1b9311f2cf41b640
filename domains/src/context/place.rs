//! The built-in handler of Move: a new parent, a new place, or both.

use demesne_physics::{Quat, Vec3};

use crate::domain::physical::{Site, seated};
use crate::tree::{Motion, Slot};
use crate::{Context, Destination, Entity, Error, Event, limits};

impl Context<'_> {
    pub(crate) fn relocate(&mut self, slot: Slot, to: Destination) -> Result<(), Error> {
        if slot == self.root {
            return Err(Error::invalid("the root cannot be moved"));
        }
        let entity = self.at(slot);
        let parent = match to.parent {
            Some(id) => self.entity(id)?,
            None => entity.parent().expect("a new entity is given a parent"),
        };
        let same_parent = entity.parent() == Some(parent);
        if !same_parent {
            check_parent(entity, parent)?;
        }
        to.pos.map_or(Ok(()), |pos| check_pos(parent, pos))?;
        // Something that comes out of a bag lands where the bag's carrier stands.
        let beside = |body: &Entity<'_>| body.parent().is_none_or(|above| above == parent);
        let pos = to
            .pos
            .or_else(|| std::iter::once(entity).chain(entity.ancestors()).find(beside)?.pos());

        if same_parent {
            self.put(slot, pos, to.orientation);
            return Ok(());
        }
        self.reparent(slot, parent.slot)?;
        self.put(slot, pos, to.orientation);
        self.admit(slot)
    }

    /// Changes the parent, with no check. `put` must follow.
    pub(super) fn reparent(&mut self, slot: Slot, parent: Slot) -> Result<(), Error> {
        self.unequip(slot)?;
        self.touch(slot);
        let entity = self.at(slot);
        if let Some(from) = entity.parent() {
            let event = Event::Reparented {
                entity: entity.id(),
                from: from.id(),
                to: self.at(parent).id(),
            };
            let left =
                Motion { pos: None, gait: entity.motion().gait.stilled(), ..*entity.motion() };
            self.log.events.push(event);
            self.state.tree.set_motion(slot, left);
        }
        self.state.tree.set_parent(slot, Some(parent));
        self.unsettle(slot);
        Ok(())
    }

    /// Puts an entity as near to `wish` as its parent and its mode allow.
    pub(super) fn put(&mut self, slot: Slot, wish: Option<Vec3>, orientation: Option<Quat>) {
        let entity = self.at(slot);
        let before = *entity.motion();
        let pos = seated(entity, wish);
        let undisturbed = pos == before.pos && entity.profile().mover.is_some();
        let motion = Motion {
            pos,
            orientation: orientation.map_or(before.orientation, unit),
            gait: if undisturbed { before.gait } else { before.gait.stilled() },
        };
        if motion != before {
            self.touch(slot);
            self.state.tree.set_motion(slot, motion);
            self.unsettle(slot);
        }
    }

    /// Asks the domain of its new parent whether an entity may stay.
    pub(super) fn admit(&self, slot: Slot) -> Result<(), Error> {
        let child = self.at(slot);
        let Some(holder) = child.parent() else { return Ok(()) };
        holder.domain().map_or(Ok(()), |domain| domain.admits(holder, child))
    }
}

/// A rotation that is one already is kept to the bit, so that it reads back as it was sent.
fn unit(orientation: Quat) -> Quat {
    if (orientation.length_squared() - 1.0).abs() < 1e-6 {
        orientation
    } else {
        orientation.normalize()
    }
}

fn check_parent(entity: Entity<'_>, parent: Entity<'_>) -> Result<(), Error> {
    if parent == entity || parent.ancestors().any(|ancestor| ancestor == entity) {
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

fn check_pos(parent: Entity<'_>, pos: Vec3) -> Result<(), Error> {
    match (parent.bounds(), parent.domain()) {
        (None, Some(domain)) => {
            let (id, kind) = (parent.id(), domain.name());
            Err(Error::invalid(format!("nothing has a position in the {kind} domain of {id}"))
                .with_hint("leave the position out"))
        }
        (bounds, _) => Site::check_inside(bounds.unwrap_or(Site::ANYWHERE), pos),
    }
}
