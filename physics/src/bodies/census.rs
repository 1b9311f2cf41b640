//! The limit on how many awake bodies share a place.
//!
//! A thousand bodies on one point would be half a million contacts. Instead they enter a few at a
//! time, as those before them move out.

use glam::IVec3;

use super::body::Body;
use crate::Lookup;

const MAX_PER_CELL: usize = 4;

/// Counts centres in cells so small that two bodies in one must overlap.
#[derive(Default)]
pub(super) struct Census(Lookup<(u32, IVec3), usize>);

impl Census {
    /// Whether `body`, one of `queued`, may join the `awake` ones, in which case it is counted.
    pub(super) fn admits<'a>(
        &mut self,
        body: &Body,
        queued: usize,
        awake: impl Iterator<Item = &'a Body>,
    ) -> bool {
        // Most steps admit a few bodies at most, and are spared the count.
        if queued <= MAX_PER_CELL || !body.settings.solid {
            return true;
        }
        if self.0.is_empty() {
            awake.filter(|body| body.settings.solid).for_each(|body| *self.count(body) += 1);
        }
        let count = self.count(body);
        let has_room = *count < MAX_PER_CELL;
        *count += usize::from(has_room);
        has_room
    }

    fn count(&mut self, body: &Body) -> &mut usize {
        // Clearing the mantissa rounds down to a power of two.
        let width = body.form.half_size.min_element().to_bits() & 0x7F80_0000;
        let cell = (body.centre() / f32::from_bits(width)).round().as_ivec3();
        self.0.get_or_insert_with((width, cell), || 0)
    }
}
