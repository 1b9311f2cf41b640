//! What one mob wants at one glance. This only reads the world.

use std::f32::consts::TAU;

use demesne_domains::{Entity, EntityId, Random, Vec3};
use demesne_physics::math::{sin_cos, yaw_rotation};
use glam::IVec3;

use super::paths::Ways;
use super::{Memory, Prey};
use crate::{Gait, Goal, MobType, cell_at};

const FLEE_S: f32 = 5.0;
const FUSE_S: f32 = 1.2;
/// Between its body and a player's middle: for a blow, for a fuse, and while it follows.
const ARM_M: f32 = 1.0;
const FUSE_M: f32 = 2.0;
const HEEL_M: f32 = 2.2;
/// Of a player.
const CHEST_M: f32 = 1.2;
/// A wanderer keeps to one heading, or rests, for this long.
const LEG_S: f32 = 3.0;
const STROLL: f32 = 0.5;
/// A route serves for at least this long, and until its goal has moved so far.
const REPLAN_S: f32 = 0.6;
const MOVED_M: f32 = 1.5;
/// A goal that could not be reached and stays where it is is tried again this often.
const RETRY_S: f32 = 3.0;

pub(super) struct Thinker<'a> {
    pub(super) entity: Entity<'a>,
    pub(super) mob: &'a MobType,
    pub(super) feet: Vec3,
    pub(super) ways: Ways<'a>,
    pub(super) memory: Memory,
    /// The cell that it follows a route to, and whether it needs a new one.
    pub(super) goal: Option<IVec3>,
    pub(super) wants_route: bool,
}

#[derive(Default)]
pub(super) struct Intention {
    pub(super) propel: Vec3,
    /// If not the way that it goes.
    pub(super) facing: Option<Vec3>,
    pub(super) deed: Option<Deed>,
}

pub(super) enum Deed {
    Strike(EntityId),
    Shoot { from: Vec3, at: Vec3 },
    Hiss,
    Explode,
}

impl Thinker<'_> {
    pub(super) fn decide(&mut self, players: &[Prey]) -> Intention {
        if let Some(fuse) = self.memory.fuse {
            return Intention {
                deed: (fuse <= self.tick()).then_some(Deed::Explode),
                ..Intention::default()
            };
        }
        let mob = self.mob;
        mob.goals.iter().find_map(|&goal| self.pursue(goal, players)).unwrap_or_default()
    }

    /// `None` if the goal does not apply.
    fn pursue(&mut self, goal: Goal, players: &[Prey]) -> Option<Intention> {
        let going = |propel| Some(Intention { propel, ..Intention::default() });
        match goal {
            Goal::Wander => return going(self.wander()),
            Goal::Flee
                if self.memory.hurt.is_none_or(|it| it + self.ticks(FLEE_S) < self.tick()) =>
            {
                return None;
            }
            _ => {}
        }
        let is_noticed =
            |it: &&Prey| it.is_alive && (goal != Goal::Follow || it.held == self.mob.lure);
        let near = players.iter().filter(is_noticed).map(|it| (it, it.feet.distance(self.feet)));
        let (prey, distance) =
            near.filter(|it| it.1 <= self.mob.sight).min_by(|a, b| a.1.total_cmp(&b.1))?;
        let (from, at) =
            (self.feet + Vec3::Y * self.mob.size[1] * 0.85, prey.feet + Vec3::Y * CHEST_M);
        let range = match goal {
            Goal::Flee => {
                return going(self.veer((self.feet - prey.feet).with_y(0.0).normalize_or(Vec3::X)));
            }
            Goal::Hunt => ARM_M,
            Goal::Explode => FUSE_M,
            Goal::Shoot => self.mob.sight * 0.75,
            _ => HEEL_M,
        };
        let gap = distance.min(from.distance(at)) - self.mob.size[0] / 2.0;
        if gap > range || !self.ways.grid.is_clear(from, at) {
            return going(self.approach(prey.feet));
        }
        let deed = match goal {
            Goal::Explode => {
                self.memory.fuse = Some(self.tick() + self.ticks(FUSE_S));
                Some(Deed::Hiss)
            }
            Goal::Hunt | Goal::Shoot if self.memory.ready <= self.tick() => {
                self.memory.ready = self.tick() + self.ticks(self.mob.every);
                Some(if goal == Goal::Hunt {
                    Deed::Strike(prey.id)
                } else {
                    Deed::Shoot { from, at }
                })
            }
            _ => None,
        };
        Some(Intention { propel: Vec3::ZERO, facing: Some(at - from), deed })
    }

    /// Its id and the time decide, so strolling writes nothing.
    fn wander(&self) -> Vec3 {
        let own = Random::new(self.entity.id().0).bits();
        let mut random = Random::new(own ^ ((self.tick() + own % 4096) / self.ticks(LEG_S)));
        let (sin, cos) = sin_cos(random.between(0.0, TAU));
        let heading = Vec3::new(
            sin,
            if self.mob.gait == Gait::Fly { random.between(-0.35, 0.3) } else { 0.0 },
            cos,
        );
        if random.fraction() < 0.4 {
            Vec3::ZERO
        } else {
            self.head(heading).unwrap_or_default() * Vec3::new(STROLL, 1.0, STROLL)
        }
    }

    fn approach(&mut self, to: Vec3) -> Vec3 {
        if self.mob.gait == Gait::Fly {
            return self.head((to + Vec3::Y - self.feet).normalize_or_zero()).unwrap_or_default();
        }
        let (here, goal) = (self.cell(), cell_at(to + Vec3::Y * 0.1));
        let Memory { planned, blocked, ref route, .. } = self.memory;
        let is_here = |it: &[i32; 3]| {
            (it[0] - here.x).abs().max((it[2] - here.z).abs()) <= 1 && (it[1] - here.y).abs() <= 2
        };
        let is_under = |it: &[i32; 3]| (it[0], it[2]) == (here.x, here.z) && is_here(it);
        // One that has been jostled off its route makes for the nearest of it.
        let next = route
            .iter()
            .rposition(is_under)
            .map(|it| it + 1)
            .or_else(|| route.iter().position(is_here));
        let next = next.and_then(|it| route.get(it)).map(|&it| IVec3::from(it));
        let (age, has_moved) = (
            self.tick().saturating_sub(planned),
            IVec3::from(self.memory.goal).as_vec3().distance(goal.as_vec3()) >= MOVED_M,
        );
        let is_stale = age >= self.ticks(RETRY_S)
            || age >= self.ticks(REPLAN_S) && (has_moved || next.is_none() && !blocked);
        (self.goal, self.wants_route) = (Some(goal), is_stale || planned == 0);
        match next {
            Some(next) => {
                let heading = (next.as_vec3() + 0.5 - self.feet).with_y(0.0).normalize_or_zero();
                self.stride(heading, next.y > here.y)
            }
            None => self.head((to - self.feet).with_y(0.0).normalize_or_zero()).unwrap_or_default(),
        }
    }

    /// As near to `heading` as there is a way.
    fn veer(&self, heading: Vec3) -> Vec3 {
        [0.0, 0.8, -0.8, 1.6, -1.6]
            .into_iter()
            .find_map(|turn| self.head(yaw_rotation(turn) * heading))
            .unwrap_or_default()
    }

    /// The wish to go this way, unless a wall, a drop or harm lies just ahead.
    fn head(&self, heading: Vec3) -> Option<Vec3> {
        let (here, ahead) = (
            self.cell(),
            cell_at(self.feet + Vec3::Y * 0.1 + heading * (self.mob.size[0] / 2.0 + 0.45)),
        );
        let step = (ahead - here).with_y(0).signum();
        match self.mob.gait {
            Gait::Fly => Some(if self.ways.fits(ahead) { heading } else { heading.with_y(1.0) }),
            _ if step == IVec3::ZERO
                || self
                    .entity
                    .mover_state()
                    .is_some_and(|it| it.velocity.y != 0.0 && !self.is_wet()) =>
            {
                Some(self.stride(heading, false))
            }
            _ => self.ways.landing(here, step).map(|it| self.stride(heading, it.y > here.y)),
        }
    }

    fn stride(&self, heading: Vec3, must_climb: bool) -> Vec3 {
        heading.with_y(f32::from(must_climb || self.mob.gait == Gait::Hop))
    }

    /// Of its feet, or for a swimmer the highest of the liquid that it is in.
    fn cell(&self) -> IVec3 {
        let feet = cell_at(self.feet + Vec3::Y * 0.1);
        let is_liquid = |it: &IVec3| self.ways.grid.traits(*it).is_some_and(|it| it.is_liquid());
        (0..=self.ways.tall)
            .map(|up| feet + IVec3::Y * up)
            .take_while(is_liquid)
            .last()
            .unwrap_or(feet)
    }

    fn is_wet(&self) -> bool {
        self.ways.grid.liquid_at(self.feet + Vec3::Y * 0.1).is_some()
    }

    fn tick(&self) -> u64 {
        self.entity.world().tick()
    }

    fn ticks(&self, seconds: f32) -> u64 {
        self.entity.world().ticks_in(seconds)
    }
}
