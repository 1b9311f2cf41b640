//! The rule of the spheres, by brute force and in double precision.

use anyhow::{Result, bail};
use demesne_domains::{EntityId, Vec3};

use super::Placed;
use crate::crowd::scene::KEEP_SIGHT_M;
use crate::landscape::SIGHT_M;

/// The world measures in single precision, so this close to an edge either answer is right.
const DOUBT_M: f64 = 5e-5;

/// Remembers who is in sight of one centre. All radii are equal, so it serves both for what an
/// observer sees and for who sees a target.
#[derive(Default)]
pub(super) struct Oracle {
    /// In order of id.
    in_sight: Vec<EntityId>,
}

impl Oracle {
    /// Moves on a tick, and fails unless `claimed` is just those of `others` that are now in sight.
    /// Both are in order of id.
    pub(super) fn check(
        &mut self,
        centre: Vec3,
        others: impl Iterator<Item = Placed>,
        claimed: &[EntityId],
    ) -> Result<()> {
        let mut in_sight = Vec::with_capacity(self.in_sight.len());
        for (id, pos) in others {
            let distance = pos.as_dvec3().distance(centre.as_dvec3());
            if distance > f64::from(KEEP_SIGHT_M) + DOUBT_M {
                continue;
            }
            let was_in_sight = self.in_sight.binary_search(&id).is_ok();
            let edge = f64::from(if was_in_sight { KEEP_SIGHT_M } else { SIGHT_M });
            let is_claimed = claimed.binary_search(&id).is_ok();
            if (distance - edge).abs() > DOUBT_M && is_claimed != (distance <= edge) {
                let fault = if is_claimed { "has" } else { "lacks" };
                bail!("it {fault} entity {id}, at {distance:.4} m with the edge at {edge:.1} m");
            }
            in_sight.extend(is_claimed.then_some(id));
        }
        if in_sight != claimed {
            match claimed.iter().find(|id| !in_sight.contains(id)) {
                Some(id) => bail!("it has entity {id}, which is beyond the margin"),
                None => bail!("it repeats an entity"),
            }
        }
        self.in_sight = in_sight;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assert_fails;

    /// Each step is a distance, and how many times the target is claimed to be in sight.
    fn follow(steps: &[(f32, usize)]) -> Result<()> {
        let (mut oracle, id) = (Oracle::default(), EntityId(7));
        steps.iter().try_for_each(|&(distance, claims)| {
            oracle.check(Vec3::ZERO, [(id, Vec3::Y * distance)].into_iter(), &vec![id; claims])
        })
    }

    #[test]
    fn sight_must_start_at_the_radius_and_end_beyond_the_margin() {
        follow(&[(64.001, 0), (63.999, 1), (67.199, 1), (67.201, 0), (65.0, 0)]).unwrap();
        assert_fails(follow(&[(64.001, 1)]), "has entity 7");
        assert_fails(follow(&[(63.999, 0)]), "lacks entity 7");
        assert_fails(follow(&[(60.0, 1), (67.199, 0)]), "lacks entity 7");
        assert_fails(follow(&[(60.0, 1), (67.201, 1)]), "beyond the margin");
        assert_fails(follow(&[(60.0, 2)]), "repeats");
    }
}
