//! Takes a subtree out of a world, and puts one in.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::place::check_pos;
use super::{Undo, checked_profile_for};
use crate::domain::physical::Stance;
use crate::op::check_pose;
use crate::props::{Profile, check_name, known};
use crate::queue::Job;
use crate::subtree::Branch;
use crate::tree::Slot;
use crate::{Code, Context, Destination, EntityId, EntityType, Error, Event, Subtree, players};

/// What becomes of the parts of a subtree that these rules do not know.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Terms {
    /// The whole is refused.
    Strict,
    /// They are kept, inert, unless they are its top or a player's character.
    Guest,
    /// They are all kept, and no domain is asked whether they may stay.
    Native,
}

impl Context<'_> {
    pub(crate) fn detach(&mut self, id: EntityId) -> Result<Subtree, Error> {
        let top = self.entity(id)?;
        if top.slot == self.root {
            return Err(Error::invalid("the root cannot be detached"));
        }
        let inside =
            |id| self.entity(id).is_ok_and(|it| it == top || it.ancestors().any(|a| a == top));
        // Leave hooks may change anything, so they run before the copy is made.
        let travellers: Vec<_> = self.online().into_iter().filter(|&id| inside(id)).collect();
        travellers.into_iter().try_for_each(|character| players::leave(self, character))?;

        let slot = self.entity(id)?.slot;
        self.unequip(slot)?;
        let mut ids = BTreeSet::new();
        let before = Stance::now(&self.tree, slot);
        let top = self.cut(slot, &mut ids)?;
        self.spread(slot, before, false)?;
        self.sense(slot)?;
        let waiting = self.queue.iter().filter_map(|(&key, job)| match &**job {
            Job::Op { op, .. } if ids.contains(&op.to) => Some((key, op.clone())),
            _ => None,
        });
        let mut ops = Vec::new();
        for (key, op) in waiting.collect::<Vec<_>>() {
            self.log.undo.push(Undo::Job(key, self.state.queue.remove(&key)));
            ops.push((key.due.saturating_sub(self.tick()), op));
        }
        self.log.events.push(Event::Detached(id));
        Ok(Subtree { top, ops })
    }

    pub(crate) fn attach(
        &mut self,
        subtree: Subtree,
        to: Destination,
        terms: Terms,
    ) -> Result<EntityId, Error> {
        check_pose(to.pos, to.orientation)?;
        let Subtree { mut top, ops } = subtree;
        let id = top.id;
        // Its old place meant something only in its old domain.
        (top.motion.pos, top.motion.gait) = Default::default();
        let mut grafted = Vec::new();
        let slot = self.graft(top, None, terms, &mut grafted)?;
        let parent = to.parent.map_or(Ok(self.root()), |id| self.entity(id))?;
        check_pos(parent, to.pos)?;
        let parent = parent.slot;
        let arrival = (terms != Terms::Strict).then_some(true.into());
        let marks =
            [(known::PLANTED_ON, None), (known::INSIDE, None), (known::ARRIVED_IN, arrival)];
        self.mark(slot, marks)?;
        self.transfer(slot, parent, to.pos, to.orientation)?;
        // Only now that all are there, since each may wear or stand on another.
        for slot in grafted {
            self.write_props(slot, None::<(&str, _)>)?;
            if self.at(slot).parent().is_some_and(|it| !it.is_inert()) {
                self.resettle(slot)?;
                self.unsettle(slot);
                if terms != Terms::Native {
                    self.admit(slot)?;
                }
            }
        }
        for (ticks, op) in ops {
            let op = self.retime(op, ticks)?;
            self.send_after(ticks, op)?;
        }
        self.log.events.push(Event::Attached(id));
        Ok(id)
    }

    fn cut(&mut self, slot: Slot, ids: &mut BTreeSet<EntityId>) -> Result<Branch, Error> {
        let is_inner = !ids.is_empty();
        ids.insert(self.at(slot).id());
        let children: Vec<Slot> = self.tree.children(slot).collect();
        let children =
            children.into_iter().map(|child| self.cut(child, ids)).collect::<Result<_, _>>()?;
        let entity = self.at(slot).snapshot();
        let ownership = players::disown(self, entity.id)?;
        self.touch(slot);
        self.state.tree.kill(slot);
        if is_inner {
            self.state.scenes.sync(&self.state.tree, slot);
        }
        let type_name = entity.entity_type.name().to_owned();
        Ok(Branch {
            id: entity.id,
            type_name,
            props: entity.props,
            motion: entity.motion,
            ownership,
            children,
        })
    }

    fn graft(
        &mut self,
        branch: Branch,
        parent: Option<Slot>,
        terms: Terms,
        grafted: &mut Vec<Slot>,
    ) -> Result<Slot, Error> {
        let Branch { id, type_name, mut props, motion, ownership, children } = branch;
        if self.tree.has_slot_for(id) {
            return Err(Error::new(
                Code::Duplicate,
                format!("entity {id} is in this world already"),
            ));
        }
        if self.ids.holds(id) {
            let message = format!("the id {id} is one that this world has yet to give out");
            let hint = "let both worlds draw their ids from one store";
            return Err(Error::new(Code::Duplicate, message).with_hint(hint));
        }
        // It was written under other rules, and has been through other hands since.
        motion.check(id)?;
        props.check_size()?;
        let may_be_inert = terms == Terms::Native
            || terms == Terms::Guest && parent.is_some() && ownership.is_none();
        for (name, value) in props.iter() {
            check_name("property", name)?;
            let mut rulesets = self.rules.catalogue.rulesets().filter(|_| !may_be_inert);
            let checked = rulesets.try_for_each(|ruleset| ruleset.check_property(name, value));
            checked.map_err(|error| error.about_property(name))?;
        }
        let entity_type = match self.rules.entity_type(&type_name) {
            Err(_) if may_be_inert => {
                Arc::new(EntityType::missing(self.state.names.intern(&type_name)))
            }
            known => known?.clone(),
        };
        let profile = match checked_profile_for(&self.rules, &entity_type, &props) {
            Err(_) if may_be_inert => Arc::new(Profile::inert()),
            checked => checked?,
        };
        props.intern_names(&mut self.state.names);
        let slot = self.state.tree.insert(id, entity_type);
        self.log.undo.push(Undo::Created(slot));
        self.state.tree.set_props(slot, props.clone(), props, profile);
        self.state.tree.set_motion(slot, motion);
        self.state.tree.set_parent(slot, parent);
        self.state.scenes.sync(&self.state.tree, slot);
        grafted.push(slot);
        ownership.map_or(Ok(()), |ownership| players::own(self, id, ownership))?;
        children
            .into_iter()
            .try_for_each(|child| self.graft(child, Some(slot), terms, grafted).map(drop))?;
        Ok(slot)
    }
}
