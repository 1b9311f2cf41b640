//! Changing a block, with all that follows from that.

use demesne_domains::{Aabb, Context, EntityId, Error, NewEntity, Op, State};
use glam::IVec3;

use super::{drops, updates};
use crate::blocks::centre_of;
use crate::ground::Land;
use crate::names::CHEST;
use crate::{Block, Catalogue};

pub(super) fn put(
    context: &mut Context<'_>,
    catalogue: &Catalogue,
    cell: IVec3,
    block: Block,
) -> Result<(), Error> {
    let before = Land::write(context, cell, block)?;
    if before.kind() != block.kind() {
        let had_chest = catalogue.block_type(before).slots > 0 || before == Block::UNKNOWN;
        if let Some(chest) = had_chest.then(|| chest_in(context, cell)).flatten() {
            drops::spill(context, catalogue, chest, centre_of(cell))?;
            context.apply(Op::delete(chest))?;
        }
        if catalogue.block_type(block).slots > 0 {
            chest_for(context, cell, catalogue.block_type(block).slots)?;
        }
    }
    updates::wake_around(context, cell)
}

/// Drops what `block` leaves behind.
pub(super) fn yield_drops(
    context: &mut Context<'_>,
    catalogue: &Catalogue,
    cell: IVec3,
    block: Block,
) -> Result<(), Error> {
    let won = match &catalogue.block_type(block).drops {
        Some(loot) => drops::roll(context, loot),
        None => vec![(catalogue.name(block), 1)],
    };
    won.into_iter().try_for_each(|(item, amount)| {
        drops::scatter(context, catalogue, centre_of(cell), item, amount)
    })
}

/// A generated chest has none until it is opened.
pub(super) fn chest_for(
    context: &mut Context<'_>,
    cell: IVec3,
    slots: u32,
) -> Result<EntityId, Error> {
    let new = || NewEntity::of(CHEST).at(centre_of(cell)).with("capacity", i64::from(slots));
    chest_in(context, cell)
        .map_or_else(|| context.apply(Op::create(context.root().id(), new())), Ok)
}

/// Whether a solid entity is in a cell.
pub(super) fn holds_body(state: &State, cell: IVec3) -> Result<bool, Error> {
    Ok(state.root().in_box(inside(cell))?.into_iter().any(|it| it.is_solid()))
}

fn chest_in(state: &State, cell: IVec3) -> Option<EntityId> {
    state
        .root()
        .in_box(inside(cell))
        .ok()?
        .into_iter()
        .find(|it| it.entity_type().is_a(CHEST))
        .map(|it| it.id())
}

/// Without its faces, which what stands beside it touches.
fn inside(cell: IVec3) -> Aabb {
    Aabb::new(cell.as_vec3() + 0.01, cell.as_vec3() + 0.99)
}
