//! The queue of block updates. It is kept in records, so it is saved, and a tick takes only so much.

use demesne_domains::{Context, Error, Record, State};
use demesne_physics::Blocks;
use glam::IVec3;

use super::reactions::{Reaction, reaction, stairs};
use super::{apart, blasts, edits, grid};
use crate::blocks::{SIDES, centre_of};
use crate::names::RULESET;
use crate::{Block, Catalogue, column_of};

/// Then `TICK/JOB`. A job is `X,Y,Z`, with [`FUSE`] after it for a charge that goes off.
const DUE: &str = "due/";
const FUSE: &str = "!";
/// Then `X,Z/JOB`, for a job whose blocks were not loaded; and `X,Z`, for a column that has any.
const PARKED: &str = "parked/";
const ASLEEP: &str = "asleep/";
pub(super) const FUSE_S: f32 = 2.0;

/// Queues each cell that has something to do now that `cell` has changed.
pub(super) fn wake_around(context: &mut Context<'_>, cell: IVec3) -> Result<(), Error> {
    let (grid, cells) = (
        grid(context)?,
        [IVec3::ZERO].into_iter().chain(SIDES).chain(stairs()).map(|step| cell + step),
    );
    let woken = Vec::from_iter(cells.filter_map(|it| Some((it, reaction(grid, it)?.1))));
    woken.into_iter().try_for_each(|(cell, seconds)| queue(context, &job(cell, ""), seconds))
}

pub(super) fn light(
    context: &mut Context<'_>,
    catalogue: &Catalogue,
    cell: IVec3,
    charge: Block,
    seconds: f32,
) -> Result<(), Error> {
    edits::put(context, catalogue, cell, charge.in_state(1))?;
    queue(context, &job(cell, FUSE), seconds)
}

pub(super) fn run(context: &mut Context<'_>, catalogue: &Catalogue) -> Result<(), Error> {
    let mut budget = catalogue.declaration().world.updates_per_tick as usize;
    if context.tick().is_multiple_of(context.ticks_in(0.5)) {
        resume(context, budget)?;
    }
    let later = format!("{DUE}{:016}", context.tick() + 1);
    let next = |state: &State| {
        state.records(RULESET, DUE).next().filter(|it| *it.0 < *later).map(|it| it.0.to_owned())
    };
    while let Some(key) = next(context).filter(|_| budget > 0) {
        context.remove_record(&key);
        let job = key.rsplit('/').next().unwrap_or_default();
        budget = budget.saturating_sub(
            apart(context, context.holder(), |it| work(it, catalogue, job)).unwrap_or(1),
        );
    }
    Ok(())
}

/// Returns how much of the budget it has used.
fn work(context: &mut Context<'_>, catalogue: &Catalogue, job: &str) -> Result<usize, Error> {
    let (Some(cell), grid) = (cell_of(job), grid(context)?) else { return Ok(1) };
    let Some(block) =
        grid.block(cell).filter(|_| (grid as &dyn Blocks).is_present_around(centre_of(cell)))
    else {
        let [x, z] = column_of(cell);
        mark(context, &format!("{PARKED}{x},{z}/{job}"))?;
        return mark(context, &format!("{ASLEEP}{x},{z}")).map(|()| 1);
    };
    let radius = catalogue.block_type(block).blast;
    match reaction(grid, cell).map(|it| it.0) {
        _ if job.ends_with(FUSE) && radius > 0.0 && catalogue.traits(block).is_on => {
            edits::put(context, catalogue, cell, Block::AIR)?;
            return blasts::explode(context, catalogue, centre_of(cell), radius, None)
                .map(|cells| 1 + cells);
        }
        Some(Reaction::Become(next)) => edits::put(context, catalogue, cell, next)?,
        Some(Reaction::Light) => light(context, catalogue, cell, block, FUSE_S)?,
        Some(Reaction::Fall) => {
            edits::put(context, catalogue, cell, Block::AIR)?;
            edits::yield_drops(context, catalogue, cell, block)?;
        }
        None => {}
    }
    Ok(1)
}

/// Queues again at most so many of the jobs whose columns are back, with all around them.
fn resume(context: &mut Context<'_>, mut most: usize) -> Result<(), Error> {
    let grid = grid(context)?;
    let is_back = |column: &&str| {
        let at = column
            .split_once(',')
            .and_then(|(x, z)| Some([x.parse::<i16>().ok()?, z.parse().ok()?]));
        at.is_some_and(|[x, z]| {
            (0..9).all(|it| {
                grid.column([i32::from(x) + it % 3 - 1, i32::from(z) + it / 3 - 1]).is_some()
            })
        })
    };
    let columns = context.records(RULESET, ASLEEP).map(|it| &it.0[ASLEEP.len()..]).filter(is_back);
    for column in Vec::from_iter(columns.take(most).map(str::to_owned)) {
        let prefix = format!("{PARKED}{column}/");
        let keys =
            Vec::from_iter(context.records(RULESET, &prefix).take(most).map(|it| it.0.to_owned()));
        if keys.len() < most {
            context.remove_record(&format!("{ASLEEP}{column}"));
        }
        most -= keys.len();
        for key in keys {
            context.remove_record(&key);
            queue(context, &key[prefix.len()..], 0.0)?;
        }
    }
    Ok(())
}

fn queue(context: &mut Context<'_>, job: &str, seconds: f32) -> Result<(), Error> {
    mark(context, &format!("{DUE}{:016}/{job}", context.tick() + context.ticks_in(seconds)))
}

fn mark(context: &mut Context<'_>, key: &str) -> Result<(), Error> {
    context.put_record(key, Record::encode(1, &())?)
}

fn job(IVec3 { x, y, z }: IVec3, suffix: &str) -> String {
    format!("{x},{y},{z}{suffix}")
}

fn cell_of(job: &str) -> Option<IVec3> {
    let mut numbers =
        job.trim_end_matches(FUSE).split(',').map(|it| it.parse::<i16>().ok().map(i32::from));
    Some(IVec3::new(numbers.next()??, numbers.next()??, numbers.next()??))
}
