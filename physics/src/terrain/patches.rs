//! Changed samples, laid over a heightfield's own in squares that copies of it share.

use std::sync::Arc;

use glam::UVec2;

/// The samples along a side of a patch.
pub(crate) const PATCH_SIDE: u32 = 32;

/// A patch's samples, row by row. Those beyond the heightfield's edge repeat the edge.
pub(crate) type Samples = [[f32; PATCH_SIDE as usize]; PATCH_SIDE as usize];

/// A change copies one row of pointers at most. No list ends in a gap, so that equal patches make
/// equal values whatever came and went before.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Patches(Vec<Option<Arc<Row>>>);

#[derive(Clone, Default, PartialEq)]
struct Row {
    patches: Vec<Option<Arc<Patch>>>,
    range: Option<(f32, f32)>,
}

#[derive(PartialEq)]
pub(super) struct Patch {
    pub(super) samples: Samples,
    range: (f32, f32),
}

impl Patch {
    pub(super) fn new(samples: &Samples) -> Self {
        let heights = samples.as_flattened().iter().map(|&height| (height, height));
        Self { samples: *samples, range: span(heights).unwrap_or_default() }
    }
}

impl Patches {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub(super) fn patch(&self, key: UVec2) -> Option<&Arc<Patch>> {
        self.0.get(key.y as usize)?.as_ref()?.patches.get(key.x as usize)?.as_ref()
    }

    pub(super) fn set(&mut self, key: UVec2, patch: Option<Arc<Patch>>) {
        let mut shared = self.0.get_mut(key.y as usize).and_then(Option::take).unwrap_or_default();
        let row = Arc::make_mut(&mut shared);
        put(&mut row.patches, key.x as usize, patch);
        row.range = span(row.patches.iter().flatten().map(|patch| patch.range));
        put(&mut self.0, key.y as usize, Some(shared).filter(|row| row.range.is_some()));
    }

    /// The least and the greatest sample.
    pub(super) fn range(&self) -> Option<(f32, f32)> {
        span(self.0.iter().flatten().filter_map(|row| row.range))
    }
}

fn put<T: Clone>(list: &mut Vec<Option<T>>, index: usize, value: Option<T>) {
    list.resize(list.len().max(index + 1), None);
    list[index] = value;
    while list.pop_if(|last| last.is_none()).is_some() {}
}

pub(super) fn span(ranges: impl Iterator<Item = (f32, f32)>) -> Option<(f32, f32)> {
    ranges.reduce(|a, b| (if b.0 < a.0 { b.0 } else { a.0 }, if b.1 > a.1 { b.1 } else { a.1 }))
}
