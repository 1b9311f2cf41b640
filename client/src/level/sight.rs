//! What of a level may be seen from the eye.

use std::collections::VecDeque;

use demesne_client_lib::Aabb;
use demesne_level::{Cells, InSight, Visibility};
use glam::Vec3;

/// The server says that a door has shut before it is drawn so.
const LINGER_S: f64 = 0.6;
/// More than the near plane reaches.
const EYE_M: f32 = 0.15;

#[derive(Default)]
pub(super) struct Sight {
    /// What the open shutters have been, each with when that was last so.
    recent: VecDeque<(Vec<u8>, f64)>,
    /// With the eye's cells and the shutters that it is for.
    seen: Option<(InSight, Cells, Vec<u8>)>,
}

impl Sight {
    pub(super) fn from(
        &mut self,
        eye: Vec3,
        open: &[u8],
        visibility: &Visibility,
        now: f64,
    ) -> &InSight {
        self.recent.retain(|(bits, last)| bits != open && now - last < LINGER_S);
        let mut lately = open.to_vec();
        for (bits, _) in &self.recent {
            lately.iter_mut().zip(bits).for_each(|(all, own)| *all |= own);
        }
        self.recent.push_back((open.to_vec(), now));
        let cells = visibility.cells_touching(Aabb::new(eye - EYE_M, eye + EYE_M));
        self.seen.take_if(|seen| seen.1 != cells || seen.2 != lately);
        &self.seen.get_or_insert_with(|| (visibility.seen_from(&cells, &lately), cells, lately)).0
    }
}
