//! Flying: moving any way, and sliding along whatever is met.

use glam::{DVec3, Vec3Swizzles};

use super::crowd::Fence;
use super::{MAX_STRIDE, Probe, Progress};
use crate::collision::SLACK;
use crate::{Collision, Hit, SKIN};

/// The most surfaces that one stride meets.
const MAX_BUMPS: usize = 6;

impl<W: Collision> Probe<'_, W> {
    /// Flies by `motion` over `dt` seconds.
    pub(super) fn soar(&self, start: DVec3, motion: DVec3, fences: &[Fence], dt: f64) -> Progress {
        let strides = (motion.length() / MAX_STRIDE) as u32 + 1;
        let stride = motion / f64::from(strides);
        let feet = (0..strides).fold(start, |feet, _| self.glide(feet, stride, fences));
        if motion.y <= 0.0
            && let Some(hit) = self.sweep(feet, DVec3::NEG_Y * SKIN * 0.5)
            && self.is_walkable(hit.normal)
        {
            return Progress::standing(feet, hit.normal);
        }
        Progress { feet, footing: None, climb: (feet.y - start.y) / dt }
    }

    fn glide(&self, mut feet: DVec3, mut wish: DVec3, fences: &[Fence]) -> DVec3 {
        let mut faces = [DVec3::ZERO; MAX_BUMPS];
        for met in 0..MAX_BUMPS {
            let motion = nearest_allowed(wish, &faces[..met]);
            if motion.length_squared() < SLACK * SLACK {
                break;
            }
            let fences = fences.iter().map(|fence| fence.sweep(feet.xz(), motion.xz()));
            let Some(hit) = fences.fold(self.sweep(feet, motion), Hit::earlier) else {
                return feet + motion;
            };
            feet += motion * hit.fraction;
            wish *= 1.0 - hit.fraction;
            faces[met] = hit.normal;
        }
        feet
    }
}

/// The nearest motion to `wish` that enters none of `faces`: along one, or the crease of two.
fn nearest_allowed(wish: DVec3, faces: &[DVec3]) -> DVec3 {
    let allowed = |motion: &DVec3| faces.iter().all(|face| face.dot(*motion) >= -SLACK * 0.01);
    if allowed(&wish) {
        return wish;
    }
    let along_faces = faces.iter().map(|&face| wish.reject_from_normalized(face));
    let creases = (1..faces.len()).flat_map(|i| {
        faces[..i].iter().filter_map(move |face| face.cross(faces[i]).try_normalize())
    });
    along_faces
        .chain(creases.map(|crease| wish.project_onto_normalized(crease)))
        .filter(allowed)
        .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
        .unwrap_or(DVec3::ZERO)
}
