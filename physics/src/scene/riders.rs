//! Things that are fastened to others, and so must not get in their way.

use std::collections::BTreeMap;

use super::Scene;

/// The base of each rider, by id.
#[derive(Clone, Debug, Default)]
pub(super) struct Bases(BTreeMap<u64, u64>);

impl Scene {
    /// Says what `rider` is fastened to, if anything. A walker or a rigid body passes through the
    /// statics that ride on it, by way of any number of others. The caller moves them along.
    pub fn set_base(&mut self, rider: u64, base: Option<u64>) {
        let Bases(bases) = &mut **self.bases.get_or_insert_default();
        match base {
            Some(base) => bases.insert(rider, base),
            None => bases.remove(&rider),
        };
        self.bases.take_if(|bases| bases.0.is_empty());
    }

    /// The last in the chain of bases under `rider`, if it has a base.
    #[inline]
    pub(crate) fn carrier(&self, rider: u64) -> Option<u64> {
        let Bases(bases) = self.bases.as_deref()?;
        let below = |id: &u64| bases.get(id).copied();
        // The count ends a cycle.
        std::iter::successors(below(&rider), below).take(bases.len()).last()
    }
}
