//! The change set that takes a save back by one turn.

use crate::props::Props;
use crate::store::{Change, Changes, Edit};
use crate::{ChangeSet, Snapshot, State};

/// Of the changes that a turn is about to report. It has no clock, and unlike a turn's own change
/// set it has every motion.
pub(crate) fn undoing(state: &State, changes: &Changes) -> ChangeSet {
    let mut undo = ChangeSet::default();
    for touched in &changes.touched {
        let entity = state.at(touched.slot);
        match &touched.edit {
            Edit::None => undo.motions.push((entity.id(), touched.motion)),
            Edit::Created => undo.changes.push(Change::Deleted(entity.id())),
            Edit::Written { parent, props, .. } => undo.changes.push(Change::Written(Snapshot {
                parent: parent.map(|parent| state.at(parent).id()),
                props: props.clone(),
                shown: Props::default(),
                motion: touched.motion,
                ..entity.snapshot()
            })),
        }
    }
    let jobs = changes.jobs.iter().map(|(&key, job)| Change::Job(key, job.clone()));
    let records = changes.records.iter().map(|(key, it)| Change::Record(key.clone(), it.clone()));
    undo.changes.extend(jobs.chain(records));
    undo
}
