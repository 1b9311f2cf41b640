//! The exact state of the bodies, as bytes.
//!
//! Nothing here is generic, so rapier's serialisers are compiled once, in this crate.

use super::Bodies;
use super::shapes::Shapes;

/// Several times what rapier's state needs, and far less than overflows a stack.
const MAX_DEPTH: usize = 64;

/// Bytes that [`Bodies::to_bytes`] of this release did not write.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the rigid bodies cannot be read: {0}")]
pub struct DamagedBodies(String);

impl Bodies {
    /// Its exact state, contacts included, in a form that is tied to this release.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Self { roster, vacated, simulation, shapes: _ } = self;
        rmp_serde::to_vec(&(roster, vacated, simulation))
            .expect("every shape that a body can have encodes, and a Vec takes every write")
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave. The result runs on bit for bit.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DamagedBodies> {
        let mut reader = rmp_serde::Deserializer::from_read_ref(bytes);
        reader.set_max_depth(MAX_DEPTH);
        let (roster, vacated, simulation) = serde::Deserialize::deserialize(&mut reader)
            .map_err(|error| DamagedBodies(error.to_string()))?;
        let bodies = Self { roster, vacated, simulation, shapes: Shapes::default() };
        match bodies.roster.awake_ids().eq(bodies.simulation.iter().flat_map(|it| it.ids())) {
            true => Ok(bodies),
            false => Err(DamagedBodies("its two lists of those that are awake differ".into())),
        }
    }
}
