//! Stacks, which split and merge without changing their total, and the capacity that holds them.

use crate::context::Undo;
use crate::props::known;
use crate::rules::DomainIndex;
use crate::tree::Slot;
use crate::{Context, Entity, Error, Event, Value, limits};

impl Entity<'_> {
    /// How many it stands for: its `amount`, or 1.
    pub fn amount(self) -> u64 {
        self.prop(known::AMOUNT).and_then(Value::as_i64).map_or(1, |amount| amount as u64)
    }

    /// Whether it holds an inventory or a container.
    pub(crate) fn is_store(self) -> bool {
        matches!(self.profile().domain, Some(DomainIndex::INVENTORY | DomainIndex::CONTAINER))
    }

    /// Whether it is nothing but so many alike. What it held, or a timer on it, could not be shared.
    fn is_divisible(self) -> bool {
        self.prop(known::AMOUNT).is_some()
            && !self.node().has_children
            && !self.is_inert()
            && [known::ACCOUNT, known::EFFECTS].iter().all(|name| self.prop(name).is_none())
    }

    fn stacks_with(self, other: Self) -> bool {
        self != other
            && std::ptr::eq(self.entity_type(), other.entity_type())
            && other.is_divisible()
            && self.amount() + other.amount() <= limits::AMOUNT
            && self.has_props_of(other)
            && other.has_props_of(self)
    }

    /// Whether `other` agrees with each of its own properties that says what an item of it is.
    fn has_props_of(self, other: Self) -> bool {
        self.stored().iter().all(|(name, value)| match (&**name, other.base_prop(name)) {
            (name, _) if name == known::AMOUNT || known::is_mark(name) => true,
            (known::MODE, _) => self.profile().mode == other.profile().mode,
            (_, Some(&Value::Float(float))) => value.as_f64() == Some(float),
            (_, Some(&Value::Int(int))) if *value == Value::Float(int as f64) => true,
            (_, theirs) => theirs == Some(value),
        })
    }
}

pub(crate) fn check_capacity(holder: Entity<'_>) -> Result<(), Error> {
    let capacity = holder.prop(known::CAPACITY).and_then(Value::as_i64);
    match capacity.filter(|_| holder.is_store()) {
        Some(capacity) if holder.children().len() as i64 > capacity => Err(Error::conflict(
            format!("entity {} is full: its capacity is {capacity}", holder.id()),
        )),
        _ => Ok(()),
    }
}

impl Context<'_> {
    /// Takes `amount` off a stack as a new entity with no parent, or returns the stack if that is all.
    pub(crate) fn split(&mut self, slot: Slot, amount: u64) -> Result<Slot, Error> {
        let stack = self.at(slot);
        let (from, total) = (stack.id(), stack.amount());
        if amount == total {
            return Ok(slot);
        }
        if amount > total {
            return Err(Error::conflict(format!("entity {from} has only {total}, not {amount}")));
        }
        if !stack.is_divisible() {
            let message = format!("entity {from} cannot be split: it has contents or effects");
            return Err(Error::conflict(message));
        }
        let stays = |name: &str| {
            known::is_mark(name) && ![known::ACTIVE_ROTATION, known::AFLOAT].contains(&name)
        };
        let props = stack.stored().iter().filter(|(name, _)| !stays(name));
        let props: Vec<_> =
            props.map(|(name, value)| (name.clone(), Some(value.clone()))).collect();
        let (entity_type, orientation) = (self.tree.entity_type(slot).clone(), stack.orientation());

        let id = self.fresh_id()?;
        let part = self.state.tree.insert(id, entity_type);
        self.log.undo.push(Undo::Created(part));
        self.log.events.push(Event::Split { from, part: id });
        self.state.tree.set_motion(part, crate::tree::Motion { orientation, ..Default::default() });
        self.write_props(part, props)?;
        self.set_amount(part, amount)?;
        self.set_amount(slot, total - amount)?;
        Ok(part)
    }

    /// Has a stack join its like in an inventory or container. Returns the stack that it is then.
    pub(crate) fn merge(&mut self, slot: Slot) -> Result<Slot, Error> {
        let stack = self.at(slot);
        let holder = stack.parent().filter(|holder| holder.is_store() && stack.is_divisible());
        let like = holder.and_then(|it| it.children().find(|&other| stack.stacks_with(other)));
        let Some(like) = like else { return Ok(slot) };
        let event = Event::Merged { entity: stack.id(), into: like.id() };
        let (into, total) = (like.slot, like.amount() + stack.amount());
        self.set_amount(into, total)?;
        self.remove(slot)?;
        self.log.events.push(event);
        Ok(into)
    }

    fn set_amount(&mut self, slot: Slot, amount: u64) -> Result<(), Error> {
        self.write_props(slot, [(known::AMOUNT, Some(Value::Int(amount as i64)))])
    }
}
