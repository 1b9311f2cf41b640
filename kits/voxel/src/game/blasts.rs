//! Explosions.

use demesne_domains::{Context, Entity, EntityId, Error, Value, Vec3};
use demesne_gameplay::{Damage, announce, hurt};

use super::{edits, grid, lives, updates};
use crate::blocks::{cells_in, centre_of};
use crate::{Block, Catalogue, cell_at, names};

/// At the middle, for each metre of the radius.
const DAMAGE: f32 = 6.0;
/// The share of the broken blocks that drop anything.
const SALVAGE: f32 = 0.25;

/// Returns how many blocks it has changed.
pub(super) fn explode(
    context: &mut Context<'_>,
    catalogue: &Catalogue,
    pos: Vec3,
    radius: f32,
    by: Option<EntityId>,
) -> Result<usize, Error> {
    let blocks = grid(context)?;
    let cells = cells_in(cell_at(pos - radius), cell_at(pos + radius))
        .filter(|&it| centre_of(it).distance(pos) <= radius);
    let broken = cells.filter_map(|cell| {
        Some((cell, blocks.block(cell).filter(|&it| catalogue.block_type(it).can_break())?))
    });
    let broken = Vec::from_iter(broken);
    for &(cell, block) in &broken {
        if catalogue.block_type(block).blast > 0.0 {
            let seconds = context.random().between(0.2, 0.6);
            updates::light(context, catalogue, cell, block, seconds)?;
            continue;
        }
        edits::put(context, catalogue, cell, Block::AIR)?;
        if context.random().fraction() < SALVAGE {
            edits::yield_drops(context, catalogue, cell, block)?;
        }
    }

    let blocks = grid(context)?;
    let share = |it: Entity<'_>| {
        let middle = it.pos()? + it.bbox()?.centre();
        let share = 1.0 - middle.distance(pos) / (2.0 * radius);
        (share > 0.0 && it.prop("health").is_some() && blocks.is_clear(pos, middle))
            .then_some((it.id(), share))
    };
    for (id, share) in
        Vec::from_iter(context.root().in_sphere(pos, 2.0 * radius)?.into_iter().filter_map(share))
    {
        let mut damage = Damage::new(DAMAGE * radius * share).of_kind("blast");
        damage.by = by;
        if context.entity(id).is_ok() && hurt(context, id, damage)?.is_some() {
            lives::toss_up(context, id, 10.0 * share)?;
        }
    }
    let data = Value::map([("pos", pos.into()), ("radius", radius.into())]);
    announce(context, names::EXPLOSION, context.root().id(), data).map(|()| broken.len())
}
