//! The ops and broadcasts that wait for their tick.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Delivery, Op};

/// Orders jobs by due tick, then by arrival.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct JobKey {
    pub(crate) due: u64,
    pub(crate) arrival: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Job {
    /// `depth` counts the ops that led to this one without a tick between them.
    Op {
        op: Op,
        depth: u32,
    },
    Deliver(Delivery),
}

pub(crate) type Queue = BTreeMap<JobKey, Arc<Job>>;
