//! Sky light and block light.
//!
//! Light loses one of its 15 levels with each step between cells that are not opaque. Full sunlight
//! loses nothing on its way straight down, until something dims it.

mod field;
mod probe;

pub(crate) use field::{LightChunk, LightField};

/// The light in one cell: the sky's in the upper four bits, and that of blocks in the lower.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Light(pub u8);

impl Light {
    /// Under the open sky, with no lamp near.
    pub const OPEN: Self = Self(0xf0);

    /// How much of the sky reaches it, from 0 to 15, whatever the time of day.
    pub fn sky(self) -> u8 {
        self.0 >> 4
    }

    /// How much blocks give it, from 0 to 15.
    pub fn block(self) -> u8 {
        self.0 & 15
    }

    /// How bright it is at this hour, from 0 to 15. The open sky gives 15 by day and 4 by night.
    pub(crate) fn at_hour(self, hour: f32) -> u8 {
        let dusk = ((hour - 12.0).abs() - 5.5).clamp(0.0, 1.0);
        self.sky().saturating_sub((dusk * 11.0) as u8).max(self.block())
    }
}
