//! Moving up and down: jumps, ceilings, falls and steep faces.

use glam::DVec3;

use super::{Probe, Progress, TERMINAL_SPEED};
use crate::Collision;
use crate::collision::SLACK;

/// The most surfaces that one rise or descent meets.
const MAX_BUMPS: usize = 6;
/// An overhang whose normal points down by more than this ends a jump; a steeper one deflects it.
const CEILING_NORMAL_Y: f64 = -0.5;

impl<W: Collision> Probe<'_, W> {
    /// Rises or falls for `dt` seconds, starting at the upward speed `climb`.
    pub(super) fn fly(&self, feet: DVec3, climb: f64, dt: f64) -> Progress {
        let final_climb = (climb - self.gravity * dt).max(-TERMINAL_SPEED);
        // The mean speed gives the same arc at any tick rate.
        let rise = (climb + final_climb) * 0.5 * dt;
        if rise > 0.0 {
            let (feet, bumped) = self.ascend(feet, rise);
            let climb = if bumped { final_climb.min(0.0) } else { final_climb };
            return Progress { feet, footing: None, climb };
        }
        match self.descend(feet, -rise) {
            (feet, Some(normal)) => Progress::standing(feet, normal),
            (feet, None) => Progress { feet, footing: None, climb: final_climb },
        }
    }

    /// Rises by up to `rise`, and tells whether a ceiling stopped it.
    pub(super) fn ascend(&self, mut feet: DVec3, rise: f64) -> (DVec3, bool) {
        let mut motion = DVec3::Y * rise;
        for _ in 0..MAX_BUMPS {
            let Some(hit) = self.sweep(feet, motion) else { return (feet + motion, false) };
            feet += motion * hit.fraction;
            if hit.normal.y < CEILING_NORMAL_Y {
                break;
            }
            motion = (motion * (1.0 - hit.fraction)).reject_from_normalized(hit.normal);
        }
        (feet, true)
    }

    /// Drops by up to `depth`, slipping down steep faces, and gives the normal of what bears it.
    ///
    /// Steep faces that hold the walker between them bear it as a floor would, so it can walk along
    /// the bottom of a V, or jump out.
    pub(super) fn descend(&self, start: DVec3, depth: f64) -> (DVec3, Option<DVec3>) {
        let mut feet = start;
        let mut pull = DVec3::NEG_Y * depth;
        let mut motion = pull;
        let mut faces = [DVec3::ZERO; MAX_BUMPS];
        for met in 0..MAX_BUMPS {
            let Some(hit) = self.sweep(feet, motion) else { return (feet + motion, None) };
            feet += motion * hit.fraction;
            if self.is_walkable(hit.normal) {
                return (feet, Some(hit.normal));
            }
            pull *= 1.0 - hit.fraction;
            motion = match self.slip(pull, hit.normal, &faces[..met]) {
                Slip::Along(motion) => motion,
                Slip::Held(normal) => return (feet, Some(normal)),
            };
            faces[met] = hit.normal;
        }
        (feet, (start.y - feet.y < SLACK).then_some(DVec3::Y))
    }

    /// Where `pull` takes a body that lies against `face` and the `earlier` faces.
    fn slip(&self, pull: DVec3, face: DVec3, earlier: &[DVec3]) -> Slip {
        let enters = |other: DVec3, motion: DVec3| other.dot(motion) < -1e-6 * motion.length();
        let is_free = |motion: DVec3| !earlier.iter().any(|&other| enters(other, motion));
        let down_face = pull.reject_from_normalized(face);
        if is_free(down_face) {
            return Slip::Along(down_face);
        }
        for &other in earlier.iter().rev().filter(|&&other| enters(other, down_face)) {
            let Some(crease) = face.cross(other).try_normalize() else { continue };
            let down_crease = pull.project_onto_normalized(crease);
            if is_free(down_crease) {
                let floor = DVec3::Y.reject_from_normalized(crease).normalize_or_zero();
                return if self.is_walkable(floor) {
                    Slip::Held(floor)
                } else {
                    Slip::Along(down_crease)
                };
            }
        }
        Slip::Held(DVec3::Y)
    }
}

enum Slip {
    /// It slips by this motion.
    Along(DVec3),
    /// It is held, as if by a floor with this normal.
    Held(DVec3),
}
