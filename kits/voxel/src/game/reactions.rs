//! What each block becomes because of those around it: liquids, circuits, and what needs support.

use glam::IVec3;

use crate::blocks::SIDES;
use crate::{Block, Circuit, Grid};

/// Doors that stand on each other, up to so many, move as one.
const DOOR_HEIGHT: i32 = 4;
/// The bit of a door's state that remembers its power, so that a hand can overrule that.
const POWERED: u8 = 2;
const FULL_POWER: u8 = 15;
const INVERTER_S: f32 = 0.1;
/// A liquid that spreads this far fills a gap between two of its sources for good.
const WELLS_UP: u32 = 7;

pub(super) enum Reaction {
    Become(Block),
    /// It has lost its support.
    Fall,
    /// It is a charge that has power.
    Light,
}

/// What is to happen to a cell, and after how many seconds.
pub(super) fn reaction(grid: &Grid, cell: IVec3) -> Option<(Reaction, f32)> {
    let (block, catalogue) = (grid.block(cell)?, grid.catalogue());
    let (declared, traits) = (catalogue.block_type(block), catalogue.traits(block));
    if cell.y < 0 || cell.y >= catalogue.declaration().generation.height as i32 {
        return None;
    } else if !grid.bears(cell, block) {
        return Some((Reaction::Fall, 0.0));
    }
    let (next, seconds) = match declared.circuit {
        _ if traits.gives_way => flow(grid, cell, block)?,
        _ if declared.blast > 0.0 => {
            return (!traits.is_on && is_powered(grid, cell)).then_some((Reaction::Light, 0.0));
        }
        Some(Circuit::Wire) => (block.in_state(wire_power(grid, cell)), 0.0),
        Some(Circuit::Lamp) => (block.in_state(is_powered(grid, cell).into()), 0.0),
        Some(Circuit::Inverter) => {
            (block.in_state((power(grid, cell, IVec3::NEG_Y) == 0).into()), INVERTER_S)
        }
        Some(Circuit::Door) => match doors(grid, cell).any(|it| is_powered(grid, it)) {
            has_power if has_power == (block.state() & POWERED != 0) => return None,
            has_power => (block.in_state(if has_power { POWERED | 1 } else { 0 }), 0.0),
        },
        _ => return None,
    };
    (next != block).then_some((Reaction::Become(next), seconds))
}

/// The cells of the door that `cell` is a part of.
pub(super) fn doors(grid: &Grid, cell: IVec3) -> impl Iterator<Item = IVec3> {
    let kind = move |cell: IVec3| grid.block(cell).map(Block::kind);
    let run = move |way: IVec3| {
        (1..DOOR_HEIGHT)
            .map(move |far| cell + way * far)
            .take_while(move |it| kind(*it) == kind(cell))
    };
    std::iter::once(cell).chain(run(IVec3::Y)).chain(run(IVec3::NEG_Y))
}

/// For a cell that gives way. A liquid never takes the place of another.
fn flow(grid: &Grid, cell: IVec3, block: Block) -> Option<(Block, f32)> {
    let catalogue = grid.catalogue();
    let is_liquid = catalogue.traits(block).is_liquid();
    if is_liquid && block.state() == 0 {
        return None;
    }
    let liquid = |cell| {
        grid.block(cell).filter(|&it| {
            catalogue.traits(it).is_liquid() && (!is_liquid || it.kind() == block.kind())
        })
    };
    // One that can fall does not spread.
    let is_held_up = |cell: IVec3| {
        let below = cell - IVec3::Y;
        below.y < 0
            || grid.traits(below).is_some_and(|it| !it.gives_way)
            || liquid(below).is_some_and(|it| it.state() == 0)
    };
    let beside = || {
        SIDES[..4].iter().filter_map(|&side| {
            liquid(cell + side).filter(|it| it.state() == 0 || is_held_up(cell + side))
        })
    };
    let wells = beside().filter(|&it| it.state() == 0 && catalogue.block_type(it).flow >= WELLS_UP);
    let well = wells.clone().nth(1).filter(|_| is_held_up(cell));
    let spread = |it: Block| {
        Some(it.state() % Block::FALLING + 1)
            .filter(|&far| u32::from(far) <= catalogue.block_type(it).flow)
            .map(|far| it.in_state(far))
    };
    let falling = || liquid(cell + IVec3::Y).map(|it| it.in_state(Block::FALLING));
    let next =
        well.or_else(falling).or_else(|| beside().filter_map(spread).min_by_key(|it| it.state()));
    let pace = catalogue.block_type(next.or(is_liquid.then_some(block))?).flow_seconds;
    Some((next.unwrap_or(Block::AIR), pace))
}

/// What the block one `step` from `cell` gives it.
fn power(grid: &Grid, cell: IVec3, step: IVec3) -> u8 {
    let Some(block) = grid.block(cell + step) else { return 0 };
    let is_on = grid.catalogue().traits(block).is_on;
    match grid.catalogue().block_type(block).circuit {
        Some(Circuit::Wire) => block.state(),
        Some(Circuit::Source | Circuit::Switch) if is_on => FULL_POWER,
        Some(Circuit::Inverter) if is_on && step != IVec3::Y => FULL_POWER,
        _ => 0,
    }
}

fn is_powered(grid: &Grid, cell: IVec3) -> bool {
    SIDES.iter().any(|&side| power(grid, cell, side) > 0)
}

fn wire_power(grid: &Grid, cell: IVec3) -> u8 {
    let is_wire = |step| {
        grid.block(cell + step)
            .is_some_and(|it| grid.catalogue().block_type(it).circuit == Some(Circuit::Wire))
    };
    let steps = SIDES.into_iter().chain(stairs().filter(|&it| is_wire(it)));
    steps
        .map(|step| power(grid, cell, step).saturating_sub(is_wire(step).into()))
        .max()
        .unwrap_or(0)
}

/// The steps to the eight cells that are one aside and one up or down.
pub(super) fn stairs() -> impl Iterator<Item = IVec3> {
    SIDES[..4].iter().flat_map(|&side| [side + IVec3::Y, side - IVec3::Y])
}
