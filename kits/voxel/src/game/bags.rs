//! The slots of bags and chests. Each stack is a child that knows its slot.

use demesne_domains::{Code, Context, Entity, EntityId, Error, NewEntity, Op, Value, Vec3};

use super::{drops, refuse, set};
use crate::names::{CHEST, ITEM, SELECTED, SLOT};
use crate::{Catalogue, PlayerType, limits};

#[derive(Clone)]
pub(super) struct Stack {
    pub(super) item: String,
    pub(super) amount: u64,
}

/// A holder's slots. What is written to it is written to the world.
pub(super) struct Bag<'a> {
    catalogue: &'a Catalogue,
    holder: EntityId,
    slots: Vec<Option<(EntityId, Stack)>>,
}

pub(crate) fn item_of(stack: Entity<'_>) -> Option<&str> {
    stack.prop(ITEM)?.as_str().filter(|_| stack.entity_type().is_a(ITEM))
}

pub(super) fn selected(character: Entity<'_>) -> usize {
    character
        .prop(SELECTED)
        .and_then(Value::as_i64)
        .unwrap_or(0)
        .rem_euclid(PlayerType::HOTBAR.into()) as usize
}

pub(super) fn held(character: Entity<'_>) -> Option<&str> {
    item_of(character.world().entity(character.equipped("hand")?).ok()?)
}

impl<'a> Bag<'a> {
    /// Whatever is neither a character nor a chest has no slots.
    pub(super) fn of(catalogue: &'a Catalogue, holder: Entity<'_>) -> Self {
        let count = match holder.prop("capacity").and_then(Value::as_i64) {
            Some(capacity) if holder.entity_type().is_a(CHEST) => {
                capacity.clamp(0, limits::SLOTS.into()) as u32
            }
            _ if holder.is_player() => catalogue.declaration().player.slots,
            _ => 0,
        };
        let mut slots = vec![None; count as usize];
        for stack in holder.children().take_while(|_| count > 0) {
            let slot = stack
                .prop(SLOT)
                .and_then(Value::as_i64)
                .and_then(|at| slots.get_mut(usize::try_from(at).ok()?));
            if let (Some(slot @ None), Some(item)) = (slot, item_of(stack)) {
                *slot = Some((stack.id(), Stack { item: item.to_owned(), amount: stack.amount() }));
            }
        }
        Self { catalogue, holder: holder.id(), slots }
    }

    pub(super) fn len(&self) -> usize {
        self.slots.len()
    }

    pub(super) fn get(&self, slot: usize) -> Option<&Stack> {
        self.slots.get(slot)?.as_ref().map(|it| &it.1)
    }

    pub(super) fn slot_of(&self, stack: EntityId) -> Option<usize> {
        self.slots.iter().position(|it| it.as_ref().is_some_and(|it| it.0 == stack))
    }

    /// Adds as many as one slot has room for, and returns how many that is.
    pub(super) fn add_at(
        &mut self,
        context: &mut Context<'_>,
        slot: usize,
        item: &str,
        amount: u64,
    ) -> Result<u64, Error> {
        let most = u64::from(self.catalogue.declaration().stack_of(item));
        let (has, room) = self.get(slot).map_or((0, most), |it| {
            (it.amount, if it.item == item { most.saturating_sub(it.amount) } else { 0 })
        });
        let added = amount.min(room);
        if added > 0 {
            self.write(context, slot, item, has + added)?;
        }
        Ok(added)
    }

    /// Fills its like first, and then empty slots. Returns how many had room.
    pub(super) fn add(
        &mut self,
        context: &mut Context<'_>,
        item: &str,
        amount: u64,
    ) -> Result<u64, Error> {
        let (filled, empty): (Vec<_>, Vec<_>) =
            (0..self.len()).partition(|&it| self.get(it).is_some());
        filled.into_iter().chain(empty).try_fold(0, |added, slot| {
            Ok(added + self.add_at(context, slot, item, amount - added)?)
        })
    }

    /// Takes at most so many from one slot.
    pub(super) fn take_at(
        &mut self,
        context: &mut Context<'_>,
        slot: usize,
        most: u64,
    ) -> Result<Stack, Error> {
        let Some(Stack { item, amount }) = self.get(slot).cloned() else {
            return refuse(Code::Conflict, "that slot is empty");
        };
        self.write(context, slot, &item, amount.saturating_sub(most))?;
        Ok(Stack { item, amount: amount.min(most) })
    }

    /// Takes so many from anywhere, the hotbar last, or refuses.
    pub(super) fn take(
        &mut self,
        context: &mut Context<'_>,
        item: &str,
        amount: u64,
    ) -> Result<(), Error> {
        let mut owed = amount;
        for slot in (0..self.len()).rev() {
            if owed > 0 && self.get(slot).is_some_and(|it| it.item == item) {
                owed -= self.take_at(context, slot, owed)?.amount;
            }
        }
        if owed == 0 {
            Ok(())
        } else {
            refuse(Code::Conflict, format!("that takes {owed} more {item}"))
        }
    }

    /// A slot that is filled must hold this item.
    pub(super) fn write(
        &mut self,
        context: &mut Context<'_>,
        slot: usize,
        item: &str,
        amount: u64,
    ) -> Result<(), Error> {
        let id = match (self.slots[slot].take(), amount) {
            (None, 0) => return Ok(()),
            (Some((id, _)), 0) => return context.apply(Op::delete(id)).map(drop),
            (Some((id, _)), _) => context.apply(Op::set(id, "amount", amount as i64))?,
            (None, _) => {
                let stack = NewEntity::of(ITEM)
                    .with(ITEM, item)
                    .with("amount", amount as i64)
                    .with(SLOT, slot as i64);
                context.apply(Op::create(self.holder, stack))?
            }
        };
        self.slots[slot] = Some((id, Stack { item: item.to_owned(), amount }));
        self.wield(context)
    }

    /// Has a character hold what is in its selected slot.
    pub(super) fn wield(&self, context: &mut Context<'_>) -> Result<(), Error> {
        let holder = context.entity(self.holder)?;
        let stack = self.slots.get(selected(holder)).and_then(|it| Some(it.as_ref()?.0));
        if holder.is_player() && holder.equipped("hand") != stack {
            context.apply(Op::wield(self.holder, "hand", stack))?;
        }
        Ok(())
    }
}

pub(super) fn give_or_drop(
    context: &mut Context<'_>,
    catalogue: &Catalogue,
    holder: EntityId,
    item: &str,
    amount: u64,
) -> Result<(), Error> {
    let entity = context.entity(holder)?;
    let (mut bag, pos) = (Bag::of(catalogue, entity), entity.body().pos().unwrap_or_default());
    let left = amount - bag.add(context, item, amount)?;
    drops::scatter(context, catalogue, pos + Vec3::Y, item, left)
}

/// Finds slots for the stacks that have none of their own, such as an admin's, while there are any.
pub(super) fn tidy(
    context: &mut Context<'_>,
    catalogue: &Catalogue,
    holder: EntityId,
) -> Result<(), Error> {
    let bag = Bag::of(catalogue, context.entity(holder)?);
    if bag.len() == 0 {
        return Ok(());
    }
    let is_stray = |it: &Entity<'_>| item_of(*it).is_some() && bag.slot_of(it.id()).is_none();
    let strays =
        Vec::from_iter(context.entity(holder)?.children().filter(is_stray).map(Entity::id));
    for (stray, slot) in strays.into_iter().zip((0..bag.len()).filter(|&it| bag.get(it).is_none()))
    {
        set(context, stray, SLOT, slot as i64)?;
    }
    Bag::of(catalogue, context.entity(holder)?).wield(context)
}
