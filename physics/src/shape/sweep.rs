//! How a walker's cylinder meets one convex piece.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::faces;
use super::placed::{Core, Placed, TOUCH};
use crate::collision::SLACK;
use crate::{Contact, Cylinder, Hit, SKIN};

/// A path that stays this far from a solid passes it. Being less than [`SKIN`], it lets a walker
/// cross the seams of a floor or wall made of many solids.
const GRAZE: f64 = SKIN / 2.0;
/// Triangles in one plane give gaps and fractions within this of each other.
const TIE: f64 = 1e-8;
const MAX_ADVANCES: usize = 24;

impl Placed<'_> {
    /// Advances from one separating plane to the next. The solid is convex, so no advance can pass
    /// through it, however long the motion. It may leave out a hit that is no earlier than `rival`.
    pub(super) fn sweep(&self, body: &Cylinder, motion: DVec3, rival: Option<Hit>) -> Option<Hit> {
        let stop = |advanced: f64, gap: f64, normal: DVec3| {
            let closing = -normal.dot(motion);
            let fraction = advanced + (gap - SKIN) / closing;
            (closing > (gap * 0.25).clamp(TOUCH * 0.01, SLACK) && fraction < 1.0)
                .then(|| Hit::new(fraction.max(0.0), normal))
        };
        if let Some((gap, normal)) = self.face_separation(body) {
            let soonest = stop(0.0, gap, normal)?.fraction;
            if rival.is_some_and(|rival| rival.fraction <= soonest + TIE) {
                return None;
            }
        }
        let mut advanced = 0.0;
        let mut hit = None;
        for _ in 0..MAX_ADVANCES {
            let moved = body.at(body.feet + motion * advanced);
            let rest = motion * (1.0 - advanced);
            let Contact::Apart { gap, normal } = self.separation(&moved, rest) else { break };
            if gap <= GRAZE + SLACK {
                // A triangle's edge is most often a seam, whose own normal would trip the walker.
                let (gap, normal) = self.face_separation(&moved).unwrap_or((gap, normal));
                return stop(advanced, gap, normal);
            }
            hit = Some(stop(advanced, gap, normal)?);
            advanced += (gap - GRAZE) / -normal.dot(motion);
        }
        hit
    }

    /// How `body` lies against it, if they are within [`SKIN`]. It may leave out a contact that is
    /// no closer than `rival`.
    pub(super) fn contact(&self, body: &Cylinder, rival: Option<Contact>) -> Option<Contact> {
        let limit = rival.map_or(SKIN, |rival| rival.gap() - TIE);
        if self.face_separation(body).is_some_and(|(gap, _)| gap >= limit) {
            return None;
        }
        Some(self.separation(body, DVec3::ZERO)).filter(|contact| contact.gap() < SKIN)
    }

    /// The gap to a triangle's plane, and its normal, if all of `body` is on one side of it.
    #[inline]
    fn face_separation(&self, body: &Cylinder) -> Option<(f64, DVec3)> {
        let Core::Triangle { normal, .. } = self.core else { return None };
        let half_height = body.height * 0.5;
        let rise = (body.feet + DVec3::Y * half_height - self.centre).dot(normal);
        let gap = rise.abs() - half_height * normal.y.abs() - body.radius * normal.xz().length();
        (gap >= -TOUCH).then(|| (gap.max(0.0), normal * rise.signum()))
    }

    /// If some plane keeps `body` a [`SKIN`] away throughout `motion`, it may give just that one.
    #[inline(always)]
    fn separation(&self, body: &Cylinder, motion: DVec3) -> Contact {
        let offset = (body.feet - self.centre).xz();
        match self.core {
            Core::Cuboid { half_size } if self.upright && self.rounding == 0.0 => {
                let (right, back) = (self.axes.x_axis.xz(), self.axes.z_axis.xz());
                let local = DVec2::new(offset.dot(right), offset.dot(back));
                let beyond = (local.abs() - half_size.xz()).max(DVec2::ZERO).copysign(local);
                self.prism_separation(body, right * beyond.x + back * beyond.y, 0.0, half_size.y)
            }
            Core::Cylinder { radius, half_height } if self.upright => {
                self.prism_separation(body, offset, radius, half_height)
            }
            _ => self.curved_separation(body, motion),
        }
    }

    #[inline(never)]
    fn curved_separation(&self, body: &Cylinder, motion: DVec3) -> Contact {
        let stays_clear = |gap: f64, normal: DVec3| gap + normal.dot(motion).min(0.0) > SKIN + TIE;
        let standoff = match self.core {
            Core::Hull { faces, points, .. } => {
                faces::standoff(faces, points, &body.at(body.feet - self.centre), stays_clear)
            }
            _ => None,
        };
        match standoff {
            Some(it) if it.is_exact || stays_clear(it.gap, it.normal) => contact(it.gap, it.normal),
            _ => (self.gap_that(
                &Placed::cylinder(body),
                DVec3::ZERO,
                standoff.map(|it| it.normal),
                stays_clear,
            ))
            .or_else(|| self.face_separation(body))
            .map_or(Contact::Overlap, |(gap, normal)| contact(gap, normal)),
        }
    }

    /// Two upright prisms are parted by a level plane or a vertical one. `outwards` runs from the
    /// nearest point of this one's outline, less `radius`, to the body's axis.
    fn prism_separation(
        &self,
        body: &Cylinder,
        outwards: DVec2,
        radius: f64,
        half_height: f64,
    ) -> Contact {
        let rise = body.feet.y + body.height * 0.5 - self.centre.y;
        let vertical = rise.abs() - body.height * 0.5 - half_height;
        let distance = outwards.length();
        let sideways = distance - radius - body.radius;
        if sideways > vertical && distance > 0.0 {
            contact(sideways, DVec3::new(outwards.x, 0.0, outwards.y) / distance)
        } else {
            contact(vertical, DVec3::new(0.0, 1.0_f64.copysign(rise), 0.0))
        }
    }
}

fn contact(gap: f64, normal: DVec3) -> Contact {
    if gap < -TOUCH { Contact::Overlap } else { Contact::Apart { gap: gap.max(0.0), normal } }
}
