//! Goes back in time.
//!
//! A checkpoint is rows, and a residue that rows do not hold. Each turn leaves the rows that undo it,
//! and every so often the residue is kept too. Going back undoes rows as far as such a landmark,
//! restores there, and plays forward. So keeping the buffer costs only as much as the world is busy.

use std::collections::{BTreeMap, VecDeque};

use super::Turn;
use crate::store::{Clock, Residue};
use crate::{ChangeSet, Error, Row, Save, TickOutput, World, limits};

/// Turns from one landmark to the next.
const STRETCH: usize = 30;

/// A bounded buffer of a world's latest ticks, to go back to any of them.
pub struct Rewind {
    ticks: u64,
    stretches: VecDeque<Stretch>,
    /// The rows, inputs and residues that the stretches hold.
    weight: usize,
    /// Of the world as this left it.
    digest: u64,
}

struct Stretch {
    clock: Clock,
    residue: Residue,
    turns: Vec<Played>,
}

struct Played {
    turn: Turn,
    /// The world's tick and digest before it.
    before: (u64, u64),
    undo: ChangeSet,
}

impl Rewind {
    /// A buffer that keeps the last `ticks` ticks, or as many of them as fit in
    /// [`limits::REWIND_CHANGES`].
    pub fn new(ticks: u64) -> Self {
        Self { ticks, stretches: VecDeque::new(), weight: 0, digest: 0 }
    }

    /// Plays a turn in `world`, and keeps it. If the world has changed in any other way since the
    /// last call, the buffer starts afresh. So it does after a reload, which cannot be undone.
    pub fn play(&mut self, world: &mut World, turn: Turn) -> TickOutput {
        if matches!(turn, Turn::Reload(_)) {
            *self = Self::new(self.ticks);
            return world.play(turn);
        }
        if world.digest() != self.digest {
            *self = Self::new(self.ticks);
        }
        let open = self.stretches.pop_back_if(|last| last.turns.len() < STRETCH);
        let mut stretch = open.unwrap_or_else(|| {
            let stretch = Stretch::starting_at(world);
            self.weight += stretch.weight();
            stretch
        });
        let before = (world.tick(), world.digest());
        world.watching.undo = true;
        let mut output = world.play(turn.clone());
        let played = Played { turn, before, undo: output.undo.take().unwrap_or_default() };
        (self.weight, self.digest) = (self.weight + played.weight(), world.digest());
        stretch.turns.push(played);
        self.stretches.push_back(stretch);
        self.drop_oldest(world.tick());
        output
    }

    /// How many ticks `world` can go back.
    pub fn reach(&self, world: &World) -> u64 {
        let oldest = self.stretches.front().filter(|_| world.digest() == self.digest);
        oldest.map_or(0, |oldest| (world.tick() - oldest.clock.tick).min(self.ticks))
    }

    /// Puts `world` back as it was before its last `ticks` ticks, and returns the turns that this
    /// undoes. Played again, they give the same digests. This walks every entity.
    ///
    /// The world's next change set takes a save back too. Ids that were handed out meanwhile will be
    /// handed out again, and no sightings tell observers of the jump: start their replicas afresh.
    ///
    /// # Errors
    ///
    /// If `ticks` is beyond its [`reach`](Self::reach), or if the world does not come out as it was,
    /// because a ruleset keeps state outside it. Then nothing has changed.
    pub fn go_back(&mut self, world: &mut World, ticks: u64) -> Result<Vec<Turn>, Error> {
        let reach = self.reach(world);
        if ticks > reach {
            return Err(Error::limit(format!("going back {ticks} ticks"), reach as usize, "ticks"));
        }
        let target = world.tick() - ticks;
        let undoes = |it: &Played| it.before.0 == target && matches!(it.turn, Turn::Step(_));
        let found =
            self.stretches.iter().enumerate().find_map(|(stretch, it)| {
                it.turns.iter().position(undoes).map(|turn| (stretch, turn))
            });
        let Some((stretch, turn)) = found else { return Ok(Vec::new()) };

        let mut earlier = self.restore(world, stretch)?;
        let turns = &self.stretches[stretch].turns;
        turns[..turn].iter().for_each(|played| drop(earlier.play(played.turn.clone())));
        if earlier.digest() != turns[turn].before.1 {
            return Err(otherwise(format!("tick {target} came out otherwise the second time")));
        }

        let mut undone = self.stretches[stretch].turns.split_off(turn);
        undone.extend(self.stretches.drain(stretch + 1..).flat_map(|later| later.turns));
        self.weight = self.stretches.iter().map(Stretch::weight).sum();
        self.digest = earlier.digest();
        world.give_way_to(earlier, undone.iter().map(|played| &played.undo));
        Ok(undone.into_iter().map(|played| played.turn).collect())
    }

    /// The world at the landmark that starts a stretch.
    fn restore(&self, world: &World, stretch: usize) -> Result<World, Error> {
        let Stretch { clock, residue, .. } = &self.stretches[stretch];
        let clock = ChangeSet { clock: Some(clock.clone()), ..ChangeSet::default() };
        let played = self.stretches.range(stretch..).flat_map(|it| &it.turns);
        // The earliest undoing of a row has the last word.
        let undoings = played.rev().map(|played| &played.undo).chain([&clock]);
        let mut undone: BTreeMap<_, _> =
            undoings.flat_map(ChangeSet::rows).map(|row| (row.key, row.value)).collect();

        let mut save = Save::default();
        let mut add = |key: &[u8], value: Option<Vec<u8>>| {
            value.map_or(Ok(()), |value| save.add_row(key, &value))
        };
        let added = world
            .save()
            .rows()
            .try_for_each(|Row { key, value }| add(&key, undone.remove(&key).unwrap_or(value)));
        added
            .and_then(|()| undone.into_iter().try_for_each(|(key, value)| add(&key, value)))
            .and_then(|()| residue.clone().over(save, world.rules().clone()))
            .map(World::around)
            .map_err(|error| otherwise(error.to_string()))
    }

    fn drop_oldest(&mut self, now: u64) {
        while let Some(second) = self.stretches.get(1)
            && (now - second.clock.tick > self.ticks || self.weight > limits::REWIND_CHANGES)
            && let Some(oldest) = self.stretches.pop_front()
        {
            self.weight -= oldest.weight();
        }
    }
}

impl Stretch {
    fn starting_at(world: &World) -> Self {
        Self { clock: world.clock.clone(), residue: Residue::of(world), turns: Vec::new() }
    }

    fn weight(&self) -> usize {
        self.residue.weight() + self.turns.iter().map(Played::weight).sum::<usize>()
    }
}

impl Played {
    fn weight(&self) -> usize {
        self.undo.size_hint() + self.turn.inputs().len()
    }
}

fn otherwise(cause: String) -> Error {
    Error::conflict(format!("the world cannot go back: {cause}"))
        .with_hint("a ruleset must keep all its state in properties and records")
}
