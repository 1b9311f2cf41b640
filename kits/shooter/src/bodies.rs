//! Who is in the fight, whose side they are on, and what stands between them.

use demesne_domains::{Entity, EntityId, State, Vec3};
use demesne_gameplay::{governed, is_dead};
use demesne_physics::WalkerBody;

use crate::names::{FIGHTER, MONSTER, NAME};
use crate::{Game, Mode};

/// The share of a walker's height at which its eye is.
pub const EYE_SHARE: f32 = 0.9;
/// Where monsters and bots aim.
const CHEST: f32 = 0.6;

/// Where a walker sees and shoots from.
pub fn eye(walker: Entity<'_>) -> Option<Vec3> {
    Figure::of(walker).map(|it| it.at(EYE_SHARE))
}

/// The upright cylinder of a walker.
#[derive(Clone, Copy)]
pub(crate) struct Figure {
    pub(crate) id: EntityId,
    pub(crate) domain: EntityId,
    pub(crate) feet: Vec3,
    pub(crate) radius: f32,
    pub(crate) height: f32,
}

impl Figure {
    pub(crate) fn of(entity: Entity<'_>) -> Option<Self> {
        let WalkerBody { radius, height, feet_offset, .. } =
            WalkerBody::fitting(entity.bbox().unwrap_or_default());
        let feet = entity.pos()? + Vec3::Y * feet_offset;
        Some(Self { id: entity.id(), domain: entity.parent()?.id(), feet, radius, height })
    }

    /// The living players and bots.
    pub(crate) fn fighters(state: &State, holder: EntityId) -> Vec<Self> {
        governed(state, holder, NAME, FIGHTER)
            .filter(|&it| !is_dead(it))
            .filter_map(Self::of)
            .collect()
    }

    /// The point on its axis at this share of its height.
    pub(crate) fn at(&self, share: f32) -> Vec3 {
        self.feet + Vec3::Y * self.height * share
    }

    pub(crate) fn chest(&self) -> Vec3 {
        self.at(CHEST)
    }

    /// From `point` to its surface; 0 inside.
    pub(crate) fn distance(&self, point: Vec3) -> f32 {
        let offset = point - self.feet;
        let across = (offset.with_y(0.0).length() - self.radius).max(0.0);
        Vec3::new(across, (offset.y - self.height).max(-offset.y).max(0.0), 0.0).length()
    }

    /// How far a ray goes before it meets the cylinder, once that has grown by `padding`.
    pub(crate) fn meet(&self, origin: Vec3, direction: Vec3, padding: f32) -> Option<f32> {
        let (offset, radius) = (origin - self.feet, self.radius + padding);
        let (flat, way) = (offset.with_y(0.0), direction.with_y(0.0));
        let (a, b, c) =
            (way.length_squared(), flat.dot(way), flat.length_squared() - radius * radius);
        let (mut first, mut last) = (0.0f32, f32::MAX);
        if a > 1e-12 {
            let root = Some(b * b - a * c).filter(|&it| it >= 0.0)?.sqrt();
            (first, last) = (first.max((-b - root) / a), (-b + root) / a);
        } else if c > 0.0 {
            return None;
        }
        let (low, high) = (-padding - offset.y, self.height + padding - offset.y);
        if direction.y.abs() > 1e-6 {
            let (a, b) = (low / direction.y, high / direction.y);
            (first, last) = (first.max(a.min(b)), last.min(a.max(b)));
        } else if low > 0.0 || high < 0.0 {
            return None;
        }
        (first <= last).then_some(first)
    }

    /// Whether its eye has a line to the chest of `other`, or with `keenly` to its eye too.
    pub(crate) fn sees(&self, state: &State, other: &Self, keenly: bool) -> Option<Vec3> {
        let holder = state.entity(self.domain).ok().filter(|_| self.domain == other.domain)?;
        let points = [other.chest(), other.at(EYE_SHARE)].into_iter().take(1 + usize::from(keenly));
        points.into_iter().find(|&it| is_clear(holder, self.at(EYE_SHARE), it, other.id))
    }
}

/// Whether no solid but walkers and `except` lies between two points.
pub(crate) fn is_clear(holder: Entity<'_>, from: Vec3, to: Vec3, except: EntityId) -> bool {
    let stops = |it: Entity<'_>| it.id() != except && is_scenery(it);
    from.distance(to) < 1e-3
        || holder.cast_ray(from, to - from, from.distance(to), stops).is_ok_and(|it| it.is_none())
}

pub(crate) fn is_scenery(entity: Entity<'_>) -> bool {
    entity.is_solid() && entity.mover_state().is_none()
}

pub(crate) fn is_fighter(entity: Entity<'_>) -> bool {
    entity.prop(FIGHTER).is_some()
}

pub(crate) fn is_monster(entity: Entity<'_>) -> bool {
    entity.prop(MONSTER).is_some()
}

impl Game {
    /// Whether the two are on one side, so that neither harms the other. Nobody is its own ally.
    pub(crate) fn are_allies(&self, a: Entity<'_>, b: Entity<'_>) -> bool {
        let is_peace = self.mode == Mode::Coop && !self.friendly_fire;
        a != b && (is_monster(a) && is_monster(b) || is_peace && is_fighter(a) && is_fighter(b))
    }
}
