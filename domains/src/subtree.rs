//! A subtree as a value, to carry from one world to another.

use serde::{Deserialize, Serialize};

use crate::players::Ownership;
use crate::props::Props;
use crate::tree::Motion;
use crate::{EntityId, Op, Passport};

/// An entity and all inside it, out of any world: ids, properties, the ops that were queued for
/// them, and who owns the characters among them.
///
/// [`Input::Detach`](crate::Input::Detach) makes one, and [`Input::Attach`](crate::Input::Attach)
/// puts it in a world that draws its ids from the same store.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subtree {
    pub(crate) top: Branch,
    /// Each with the ticks that it had left to wait, in the order in which they would have run.
    pub(crate) ops: Vec<(u64, Op)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Branch {
    pub(crate) id: EntityId,
    pub(crate) type_name: String,
    pub(crate) props: Props,
    pub(crate) motion: Motion,
    pub(crate) ownership: Option<Ownership>,
    pub(crate) children: Vec<Branch>,
}

impl Subtree {
    /// The id of the entity that holds the rest.
    pub fn top(&self) -> EntityId {
        self.top.id
    }

    /// Counts a journey to `zone` for each character in it.
    pub(crate) fn stamp(&mut self, zone: &str) -> Vec<Passport> {
        let (mut branches, mut passports) = (vec![&mut self.top], Vec::new());
        while let Some(Branch { id, ownership, children, .. }) = branches.pop() {
            passports.extend(ownership.as_mut().map(|it| it.stamp(*id, Some(zone))));
            branches.extend(children);
        }
        passports
    }
}
