//! An entity's place in a physical domain at one moment, and the room that it takes there.

use std::sync::Arc;

use demesne_physics::{Aabb, Posed, Quat, Shape, Vec3};

use super::Site;
use crate::props::Profile;
use crate::tree::{Image, Slot, Tree};

#[derive(Clone)]
pub(crate) struct Stance {
    pub(crate) holder: Slot,
    pub(crate) pos: Vec3,
    pub(crate) orientation: Quat,
    pub(crate) profile: Arc<Profile>,
}

impl Stance {
    /// `None` unless the entity is present in a physical domain.
    pub(crate) fn now(tree: &Tree, slot: Slot) -> Option<Self> {
        let (node, motion) = (tree.node(slot), tree.motion(slot));
        Self::new(tree, node.parent?, motion.pos?, motion.orientation, &node.profile)
    }

    /// `None` unless the entity was present in a physical domain that is still there.
    pub(crate) fn then(tree: &Tree, image: &Image) -> Option<Self> {
        Self::new(tree, image.parent?, image.motion.pos?, image.motion.orientation, &image.profile)
    }

    fn new(
        tree: &Tree,
        holder: Slot,
        pos: Vec3,
        orientation: Quat,
        profile: &Arc<Profile>,
    ) -> Option<Self> {
        let node = tree.node(holder);
        (node.alive && node.profile.site.is_some() && profile.is_present()).then(|| Self {
            holder,
            pos,
            orientation,
            profile: profile.clone(),
        })
    }

    /// A walker turns with no write, so nothing here may depend on which way it faces.
    pub(crate) fn posed(&self) -> Posed<'_> {
        let Self { pos, orientation, profile, .. } = self;
        match &profile.cylinder {
            None => Posed { shape: profile.shape.as_ref(), pos: *pos, orientation: *orientation },
            shape => Posed { shape: shape.as_ref(), pos: *pos, orientation: Quat::IDENTITY },
        }
    }

    /// The point that decides whether it is submerged.
    pub(crate) fn centre(&self) -> Vec3 {
        match &self.profile.mover {
            Some(mover) => self.pos + Vec3::Y * (mover.body.feet_offset + mover.body.height / 2.0),
            None => self.pos + self.orientation * self.profile.bbox.unwrap_or_default().centre(),
        }
    }

    /// A box around it. Water with no bbox is everything below it.
    pub(crate) fn bounds(&self) -> Aabb {
        match self.profile.bbox {
            _ if !self.profile.water => self.posed().bounds(),
            Some(bbox) => Shape::cuboid(bbox).bounds_at(self.pos, self.orientation),
            None => Aabb::new(Site::ANYWHERE.min, Site::ANYWHERE.max.with_y(self.pos.y)),
        }
    }

    /// Where its water may differ from that of `other`, one of which is water. For an endless sea
    /// that is only the layer between the two levels, so that a tide costs little.
    pub(crate) fn flooding(a: Option<&Self>, b: Option<&Self>) -> Vec<(Slot, Aabb)> {
        let (a, b) = (a.filter(|it| it.profile.water), b.filter(|it| it.profile.water));
        match (a, b) {
            (Some(a), Some(b))
                if a.holder == b.holder && a.profile.bbox.or(b.profile.bbox).is_none() =>
            {
                let (low, high) = if a.pos.y < b.pos.y { (a, b) } else { (b, a) };
                let layer = Aabb::new(Site::ANYWHERE.min.with_y(low.pos.y), high.bounds().max);
                vec![(a.holder, layer)]
            }
            _ => a.into_iter().chain(b).map(|it| (it.holder, it.bounds())).collect(),
        }
    }

    pub(crate) fn has_pose_of(&self, other: &Self) -> bool {
        (self.holder, self.pos, self.orientation) == (other.holder, other.pos, other.orientation)
    }
}
