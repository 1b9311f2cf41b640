//! Turns "go there next" into a wish to move: walking, jumping, landing, and getting on and off lifts.

use demesne_domains::{Aabb, Entity, EntityId, Vec3};
use demesne_physics::WalkerBody;

use super::Course;
use crate::mechanisms::{MECHANISM, can_open};
use crate::nav::{Hop, NavGrid};

/// Any positive y of a wish jumps, and a small one takes little from the run.
const JUMP: f32 = 0.05;
/// A walker that makes less than this share of its wish is held up.
const HINDERED: f32 = 0.35;
/// A rider steps off when the lift is this near the height of its landing.
const LEVEL_M: f32 = 0.3;
/// An actor that is held up tries the doors this near.
const DOOR_REACH_M: f32 = 0.6;

/// An actor at the end of a tick.
#[derive(Clone, Copy)]
pub(super) struct Walker<'w> {
    pub(super) entity: Entity<'w>,
    pub(super) holder: Entity<'w>,
    pub(super) course: Course,
    pub(super) feet: Vec3,
    pub(super) is_grounded: bool,
}

/// What an actor does next.
#[derive(Clone, Copy, Default)]
pub(super) struct Move {
    pub(super) propel: Vec3,
    pub(super) landing: Option<Vec3>,
    pub(super) is_riding: bool,
    pub(super) opens: Option<EntityId>,
}

pub(super) fn across(vector: Vec3) -> Vec3 {
    vector.with_y(0.0)
}

impl<'w> Walker<'w> {
    pub(super) fn radius(&self) -> f32 {
        WalkerBody::fitting(self.entity.bbox().unwrap_or_default()).radius
    }

    /// How far it gets at full speed before it next steers.
    pub(super) fn stride(&self) -> f32 {
        let world = self.entity.world();
        let seconds = world.ticks_in(super::drive::STEER_S) as f32 * world.dt();
        self.entity.number("speed-ground").unwrap_or(0.0) * seconds
    }

    /// The move of one that is in the middle of a jump, a drop or a ride.
    pub(super) fn carry_on(&self) -> Option<Move> {
        let landing = self.course.landing?;
        if !self.course.is_riding {
            let flight =
                Move { propel: self.towards(landing), landing: Some(landing), ..Move::default() };
            return (!self.is_grounded).then_some(flight);
        }
        let platform = self.platform_at(self.feet, self.radius())?;
        let gap = across(platform.clamp(landing) - landing).length();
        let is_level = (self.feet.y - landing.y).abs() <= LEVEL_M && gap <= 1.5;
        if is_level && across(landing - self.feet).length() <= 0.2f32.max(self.stride()) {
            return None;
        }
        let propel = self.towards(if is_level { landing } else { platform.centre() });
        Some(Move { propel, landing: Some(landing), is_riding: true, opens: None })
    }

    /// The move of one that is on the floor `from`, where a link to `to` starts.
    pub(super) fn leap(&self, grid: &NavGrid, from: Vec3, to: Vec3, hop: Hop) -> Move {
        let way = across(to - from).normalize_or_zero();
        // The body must be clear of the edge before it falls, and well on the floor as it lands.
        let landing = to + way * if hop == Hop::Drop { self.radius() } else { 0.1 };
        let mut next =
            Move { propel: across(landing - self.feet).normalize_or_zero(), ..Move::default() };
        let is_at_edge = (self.feet - from).dot(way) >= -self.stride() || self.is_hindered();
        match hop {
            Hop::Ride => return Move { landing: Some(to), is_riding: true, ..Move::default() },
            Hop::Jump if !is_at_edge && to.y - from.y <= grid.step_height() => return next,
            Hop::Jump => next.propel.y = JUMP,
            _ => {}
        }
        Move { landing: Some(landing), ..next }
    }

    /// The move of one that walks towards `point`.
    pub(super) fn walk(&self, grid: Option<&NavGrid>, point: Vec3) -> Move {
        let way = across(point - self.feet).normalize_or_zero();
        let mut next = Move { propel: way * self.course.pace, ..Move::default() };
        if let Some(propel) = grid.and_then(|grid| self.wait_for_lift(grid, way)) {
            return Move { propel, ..next };
        }
        if self.is_grounded && self.is_hindered() {
            let (door, is_at_door) = self.door_ahead(way);
            next.opens = door;
            if !is_at_door {
                next.propel = self.veer(grid, way) * self.course.pace;
            }
        }
        next
    }

    /// A wish that ends at `point`, and does not pass it.
    pub(super) fn towards(&self, point: Vec3) -> Vec3 {
        let way = across(point - self.feet);
        if way.length() < 0.02 {
            Vec3::ZERO
        } else {
            (way / self.stride().max(1e-3)).clamp_length_max(1.0)
        }
    }

    fn is_hindered(&self) -> bool {
        let (wish, velocity) = (across(self.entity.propel()), across(self.entity.velocity()));
        let speed = self.entity.number("speed-ground").unwrap_or(0.0);
        velocity.dot(wish) < HINDERED * speed * wish.length_squared()
    }

    /// Turns aside from what the grid does not have, such as a crate or another walker. It keeps to
    /// one side for a while, and never steps off an edge.
    fn veer(&self, grid: Option<&NavGrid>, way: Vec3) -> Vec3 {
        let world = self.entity.world();
        let spell = (world.tick() / world.ticks_in(4.0)).wrapping_add(self.entity.id().0);
        let side = Vec3::new(way.z, 0.0, -way.x) * if spell.is_multiple_of(2) { 1.0 } else { -1.0 };
        let is_safe =
            |it: &Vec3| grid.is_none_or(|grid| grid.bears(self.feet + *it * grid.cell_size()));
        [side, -side]
            .map(|it| (it + way * 0.2).normalize_or_zero())
            .into_iter()
            .find(is_safe)
            .unwrap_or(way)
    }

    /// A door that it can open, and whether there is any mechanism in its way.
    fn door_ahead(&self, way: Vec3) -> (Option<EntityId>, bool) {
        if self.entity.world().having(MECHANISM).next().is_none() {
            return (None, false);
        }
        let (knee, reach) = (self.feet + Vec3::Y * 0.5, self.radius() + DOOR_REACH_M);
        let hit = self.holder.cast_ray(knee, way, reach, is_machinery).ok().flatten();
        let door = hit.and_then(|it| self.entity.world().entity(it.entity?).ok());
        (door.filter(|&it| can_open(self.entity, it)).map(Entity::id), door.is_some())
    }

    /// Keeps it out of a shaft whose lift is away, where it would fall or keep the lift from coming back.
    fn wait_for_lift(&self, grid: &NavGrid, way: Vec3) -> Option<Vec3> {
        let lifts = grid.lifts_near(self.feet).iter().map(|it| it.platform);
        let rest = lifts
            .filter(|it| (it.max.y - self.feet.y).abs() <= 2.0 * grid.step_height())
            .find(|it| {
                [0.0, 0.5, 1.0].into_iter().any(|share| {
                    let ahead = self.feet + way * (self.radius() + 0.6) * share;
                    it.contains(ahead.with_y(it.max.y))
                })
            })?;
        let deck = rest.centre().with_y(rest.max.y);
        let is_aboard = self.platform_at(self.feet, 0.05).is_some();
        if is_aboard
            || self.platform_at(deck, 0.05).is_some_and(|it| (it.max.y - deck.y).abs() < 0.1)
        {
            return None;
        }
        let is_in_the_way =
            across(rest.clamp(self.feet) - self.feet).length() < self.radius() + 0.1;
        Some(if is_in_the_way {
            across(self.feet - deck).normalize_or(Vec3::X)
        } else {
            Vec3::ZERO
        })
    }

    /// The box of the mechanism that is within `metres` of `point`.
    fn platform_at(&self, point: Vec3, metres: f32) -> Option<Aabb> {
        let (lift, _) = self.holder.nearest(point, metres + 0.05, is_machinery).ok()??;
        Some(lift.shape()?.bounds_at(lift.pos()?, lift.orientation()))
    }
}

fn is_machinery(entity: Entity<'_>) -> bool {
    entity.is_solid() && entity.prop(MECHANISM).is_some()
}
