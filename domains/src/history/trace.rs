//! The digests of a run, to compare with those of another.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Footprint;
use crate::{EntityId, TickOutput, World};

/// The digest after each turn of a run, with enough beside it to say where another run differs.
/// It can be serialised, to compare runs on two machines with one release.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trace(Vec<Footprint>);

/// The first thing on which two runs disagree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// The tick at whose end they disagree.
    pub tick: u64,
    /// Of the entities that differ, the one with the lowest id.
    pub entity: Option<EntityId>,
    /// One of its properties, or `type` (also when only one run has it), `parent`, `pos`,
    /// `orientation`, `velocity`, `footing` or `a queued op`. With no entity, it is what else differs,
    /// such as `the record wander/route` or `the random state`.
    pub property: String,
}

impl Trace {
    /// Starts at `world` as it is. This walks every entity.
    pub fn start(world: &mut World) -> Self {
        world.watching.footprints = true;
        Self(vec![Footprint::of_whole(world, world.digest())])
    }

    /// Adds a turn. Give it every output of the world, in order.
    ///
    /// # Panics
    ///
    /// If the output is of a world on which no trace was started.
    pub fn add(&mut self, output: &TickOutput) {
        self.0.push(output.footprint.clone().expect("a trace was started on this output's world"));
    }

    /// The tick and the digest at the start, and after each turn.
    pub fn digests(&self) -> impl Iterator<Item = (u64, u64)> {
        self.0.iter().map(|footprint| (footprint.tick, footprint.digest))
    }

    /// Where the two first disagree, among the turns that both have.
    pub fn divergence_from(&self, other: &Self) -> Option<Divergence> {
        self.0.iter().zip(&other.0).find_map(|(ours, theirs)| ours.divergence_from(theirs))
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (tick, property) = (self.tick, self.property.escape_debug());
        match self.entity {
            Some(entity) => write!(f, "at tick {tick}, entity {entity} differs in {property}"),
            None => write!(f, "at tick {tick}, {property} differs"),
        }
    }
}
