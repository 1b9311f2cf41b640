//! What the commits of one tick have touched, with how each thing was when the tick began.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::props::{Profile, Props};
use crate::queue::{Job, JobKey};
use crate::tree::{Column, Image, Motion, Slot};
use crate::{Record, Reshaped};

#[derive(Default)]
pub(crate) struct Changes {
    pub(crate) touched: Vec<Touched>,
    /// One more than an entity's place in `touched`, or 0.
    places: Column<u32>,
    pub(crate) jobs: BTreeMap<JobKey, Option<Arc<Job>>>,
    pub(crate) records: BTreeMap<String, Option<Record>>,
    pub(crate) reshaped: Vec<Reshaped>,
    pub(crate) blocks: Vec<demesne_physics::IVec3>,
}

pub(crate) struct Touched {
    pub(crate) slot: Slot,
    pub(crate) motion: Motion,
    pub(crate) edit: Edit,
}

pub(crate) enum Edit {
    /// Nothing but plain motion.
    None,
    Created,
    Written {
        parent: Option<Slot>,
        props: Props,
        shown: Props,
        profile: Arc<Profile>,
    },
}

impl Changes {
    pub(crate) fn note_creation(&mut self, slot: Slot) {
        self.note_motion(slot, &Motion::default()).edit = Edit::Created;
    }

    pub(crate) fn note_edit(&mut self, slot: Slot, before: &Image) {
        let touched = self.note_motion(slot, &before.motion);
        if matches!(touched.edit, Edit::None) {
            let Image { parent, props, shown, profile, .. } = before.clone();
            touched.edit = Edit::Written { parent, props, shown, profile };
        }
    }

    #[inline]
    pub(crate) fn note_motion(&mut self, slot: Slot, before: &Motion) -> &mut Touched {
        let place = self.places.at_mut(slot);
        if *place == 0 {
            self.touched.push(Touched { slot, motion: *before, edit: Edit::None });
            *place = self.touched.len() as u32;
        }
        &mut self.touched[*place as usize - 1]
    }

    pub(crate) fn note_job(&mut self, key: JobKey, before: Option<Arc<Job>>) {
        self.jobs.entry(key).or_insert(before);
    }

    pub(crate) fn note_record(&mut self, key: String, before: Option<Record>) {
        self.records.entry(key).or_insert(before);
    }

    /// The touched entities, in the order in which they were first touched.
    pub(crate) fn take_touched(&mut self) -> Vec<Touched> {
        self.touched.iter().for_each(|touched| *self.places.at_mut(touched.slot) = 0);
        std::mem::take(&mut self.touched)
    }

    /// Keeps the memory of what was taken for the next tick, unless it is far more than was used.
    pub(crate) fn recycle(&mut self, mut touched: Vec<Touched>) {
        touched.shrink_to(2 * touched.len());
        touched.clear();
        self.touched = touched;
    }
}
