//! What a store needs to know of rows that it does not otherwise read.

use crate::store::Clock;
use crate::store::rows::CLOCK;
use crate::store::save::decode;
use crate::{EntityId, LoadError, Rules, Save};

/// The main facts of a save that holds a whole world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outline {
    /// The tick that it was saved at.
    pub tick: u64,
    /// No entity in it has a higher id.
    pub highest_id: EntityId,
}

impl Outline {
    /// Fails if [`World::open`](crate::World::open) would, which does not depend on the rules.
    pub fn of(save: Save) -> Result<Self, LoadError> {
        let rules = Rules::builder().build().expect("the default rules are sound");
        let state = save.into_state(rules.into())?;
        let highest_id = state.living().map(|entity| entity.id()).max();
        Ok(Self { tick: state.tick(), highest_id: highest_id.unwrap_or(EntityId(0)) })
    }
}

/// The tick of a save, if this is the row that has it.
pub fn tick_in_row(key: &[u8], value: &[u8]) -> Option<u64> {
    let (_, clock): (u32, Clock) = (key == [CLOCK]).then(|| decode(value).ok())??;
    Some(clock.tick)
}
