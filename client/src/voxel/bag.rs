//! Stacks, as the replica has them.

use demesne_client_lib::{Entity, EntityId, Replica};
use demesne_voxel::{PlayerType, limits, names};

use super::land::Land;
use crate::Icon;

#[derive(Clone, PartialEq)]
pub(super) struct Stack {
    pub(super) id: EntityId,
    pub(super) item: String,
    pub(super) amount: u32,
    pub(super) icon: Icon,
}

/// The slots of a bag or a chest.
#[derive(Clone, PartialEq)]
pub(super) struct Shelf {
    pub(super) holder: EntityId,
    pub(super) slots: Vec<Option<Stack>>,
}

impl Shelf {
    pub(super) fn of_character(replica: &Replica, land: &mut Land) -> Option<Self> {
        let slots = land.declaration().player.slots.max(PlayerType::HOTBAR);
        Some(Self::read(replica.character()?, slots.into(), replica, land))
    }

    pub(super) fn of_chest(chest: EntityId, replica: &Replica, land: &mut Land) -> Option<Self> {
        let chest = replica.entity(chest)?;
        Some(Self::read(chest, chest.prop("capacity")?.as_i64()?, replica, land))
    }

    fn read(holder: &Entity, slots: i64, replica: &Replica, land: &mut Land) -> Self {
        let mut slots = vec![None; slots.clamp(0, limits::SLOTS.into()) as usize];
        for stack in replica.children(holder.id()) {
            let slot = slot_of(stack).and_then(|at| slots.get_mut(at));
            if let Some((slot, item)) = slot.zip(item_of(stack)) {
                let (amount, icon) =
                    (stack.amount().try_into().unwrap_or(u32::MAX), land.item(item).icon.clone());
                *slot = Some(Stack { id: stack.id(), item: item.into(), amount, icon });
            }
        }
        Self { holder: holder.id(), slots }
    }

    pub(super) fn count(&self, item: &str) -> u32 {
        let stacks = self.slots.iter().flatten().filter(|it| it.item == item);
        stacks.fold(0, |sum, it| sum.saturating_add(it.amount))
    }
}

pub(super) fn item_of(stack: &Entity) -> Option<&str> {
    stack.prop(names::ITEM)?.as_str()
}

/// The character's stack in a slot.
pub(super) fn stack_in(slot: u32, replica: &Replica) -> Option<&Entity> {
    replica.children(replica.character()?.id()).find(|it| slot_of(it) == Some(slot as usize))
}

fn slot_of(stack: &Entity) -> Option<usize> {
    stack.prop(names::SLOT)?.as_i64()?.try_into().ok()
}
