//! Rays against the brushes and the ground that walkers collide with, as far as they stop light.

use std::sync::Arc;

use demesne_domains::Vec3;
use demesne_physics::Ground;
use glam::Vec4;
use parry3d::partitioning::BvhNode;

use crate::Scenery;
use crate::scenery::PartIndex;

/// Solids are this much larger to a ray, in metres, so that none slips between two that touch.
const SEAL_M: f32 = 0.001;

pub(super) struct Tracer {
    index: PartIndex,
    solids: Vec<Blocker>,
    ground: Option<Ground>,
}

struct Blocker {
    part: usize,
    /// One for each face.
    planes: Vec<Vec4>,
    /// What it covers shows once it is breached, so light gets out of it.
    is_breakable: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Met {
    /// Indices of a part and of its face, and the distance.
    Face(usize, usize, f32),
    Ground(f32),
    /// The ray starts inside a solid.
    Buried,
}

impl Tracer {
    pub(super) fn new(scenery: &Scenery) -> Self {
        let parts = || scenery.parts.iter().enumerate().filter(|(_, part)| part.stops_light());
        let solids = parts().map(|(at, part)| {
            let planes = part.solid.planes();
            let planes =
                planes.map(|(it, _)| it.normal.as_vec3().extend(it.offset as f32 + SEAL_M));
            Blocker { part: at, planes: planes.collect(), is_breakable: part.is_breakable }
        });
        Self {
            index: PartIndex::new(parts().map(|(_, part)| part.solid.bounds().grown(2.0 * SEAL_M))),
            solids: solids.collect(),
            ground: scenery.land.clone().map(|land| Ground::Terrain(Arc::new(land))),
        }
    }

    /// What a ray of unit `direction` meets first.
    pub(super) fn cast(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<Met> {
        let ground = self.cast_at_ground(origin, direction, reach);
        let reach = ground.unwrap_or(reach);
        let first =
            self.search(origin, direction, reach, |it| Some(it.entry(origin, direction)?.0));
        let Some(solid) = first else { return ground.map(Met::Ground) };
        Some(match solid.entry(origin, direction)? {
            (distance, Some(face)) => Met::Face(solid.part, face, distance),
            (_, None) => Met::Buried,
        })
    }

    pub(super) fn is_clear(&self, origin: Vec3, direction: Vec3, reach: f32) -> bool {
        // Nothing is nearer than 0, so the first that is met ends the search.
        let stops =
            |it: &Blocker| it.entry(origin, direction).filter(|it| it.0 < reach).map(|_| 0.0);
        self.search(origin, direction, reach, stops).is_none()
            && self.cast_at_ground(origin, direction, reach).is_none()
    }

    pub(super) fn is_clear_between(&self, from: Vec3, to: Vec3) -> bool {
        let distance = from.distance(to);
        distance < 1e-6 || self.is_clear(from, (to - from) / distance, distance)
    }

    pub(super) fn is_buried(&self, point: Vec3) -> bool {
        !self.is_clear(point, Vec3::Y, 1e-4)
    }

    #[inline]
    fn search(
        &self,
        origin: Vec3,
        direction: Vec3,
        reach: f32,
        distance: impl Fn(&Blocker) -> Option<f32>,
    ) -> Option<&Blocker> {
        let inverse = direction.map(|it| if it.abs() < 1e-12 { 1e12 } else { it.recip() });
        let to_box = |node: &BvhNode, _| {
            let (a, b) = ((node.mins() - origin) * inverse, (node.maxs() - origin) * inverse);
            let (enters, leaves) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
            if enters <= leaves { enters } else { f32::MAX }
        };
        let found =
            self.index.0.find_best(reach, to_box, |at, _| distance(&self.solids[at as usize]));
        found.map(|(at, _)| &self.solids[at as usize])
    }

    /// Past its edges the ground goes on for a walker's sake, but is not drawn.
    #[inline]
    fn cast_at_ground(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<f32> {
        let ground = self.ground.as_ref()?;
        let distance = ground.cast_ray(origin, direction, reach)?.distance;
        let point = origin + direction * distance;
        ground.terrain()?.height(point.x, point.z).map(|_| distance)
    }
}

impl Blocker {
    /// How far along a ray it begins, and at which face unless the ray starts inside it.
    #[inline]
    fn entry(&self, origin: Vec3, direction: Vec3) -> Option<(f32, Option<usize>)> {
        let (mut enters, mut leaves, mut face) = (0.0, f32::MAX, None);
        for (at, plane) in self.planes.iter().enumerate() {
            let normal = plane.truncate();
            let (height, rate) = (normal.dot(origin) - plane.w, normal.dot(direction));
            if rate >= 0.0 && height > 0.0 {
                return None;
            }
            let distance = -height / rate;
            if rate < 0.0 && distance > enters {
                (enters, face) = (distance, Some(at));
            } else if rate > 0.0 && distance < leaves {
                leaves = distance;
            }
        }
        (enters <= leaves && (face.is_some() || !self.is_breakable)).then_some((enters, face))
    }
}
