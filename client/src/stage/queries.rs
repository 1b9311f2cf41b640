//! What a line through the scene meets.

use demesne_client_lib::{Aabb, Entity, EntityId, Game, Posed, Shape};
use demesne_render::{Bounds, Transform};
use glam::{DVec3, Quat, Vec3};

use super::Stage;

/// Small things are aimed at as if they were this large, in metres.
const LEAST_TARGET_M: f32 = 0.45;
/// The ground is sampled this often along a line, or in so many steps if that is fewer.
const GROUND_STEP_M: f32 = 0.2;
const MOST_GROUND_STEPS: f32 = 256.0;

/// The entity in the middle of the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Aim {
    /// The entity.
    pub id: EntityId,
    /// From the camera to its box.
    pub distance: f32,
}

impl Stage {
    /// The nearest accepted entity whose box the camera points at, within so many metres and not
    /// behind anything solid. It goes by where things were last drawn.
    pub fn aim(
        &self,
        game: &Game,
        within: f32,
        accept: impl FnMut(&Entity) -> bool,
    ) -> Option<Aim> {
        self.trace(game, self.camera.position, self.camera.rotation * Vec3::NEG_Z, within, accept)
    }

    /// As [`aim`](Self::aim), along any ray. `direction` has a length of 1.
    pub fn trace(
        &self,
        game: &Game,
        from: DVec3,
        direction: Vec3,
        within: f32,
        mut accept: impl FnMut(&Entity) -> bool,
    ) -> Option<Aim> {
        let own = game.replica().character()?;
        let others =
            self.bodies.values().filter(|it| it.id != own.id() && Some(it.id) != own.parent());
        let met = others.filter_map(|body| {
            let distance = entry(body.bounds()?, body.place.as_ref()?, from, direction)
                .filter(|&it| it <= within)?;
            accept(game.replica().entity(body.id)?).then_some(Aim { id: body.id, distance })
        });
        let aim = met.min_by(|a, b| a.distance.total_cmp(&b.distance))?;
        let clear = self.clearance(game, from, direction * aim.distance, 0.0, |id| id != aim.id);
        (clear >= aim.distance - 0.1).then_some(aim)
    }

    /// How far a ball can go along `path` before it meets the ground or an accepted solid or walker,
    /// other than the character. With a radius of 0 it is a ray.
    pub fn clearance(
        &self,
        game: &Game,
        from: DVec3,
        path: Vec3,
        radius: f32,
        mut accept: impl FnMut(EntityId) -> bool,
    ) -> f32 {
        let (frame, length) = (self.domain(game), path.length());
        let from = frame.rotation.inverse() * (from - frame.position).as_vec3();
        let direction = frame.rotation.inverse() * path / length;
        if !(from.is_finite() && direction.is_finite() && length.is_finite()) {
            return 0.0;
        }
        let ball = (radius > 0.0)
            .then(|| Shape::ball(Aabb::new(Vec3::splat(-radius), Vec3::splat(radius))));
        let moving = Posed { shape: ball.as_ref(), pos: from, orientation: Quat::IDENTITY };
        let own = game.replica().welcome().map(|it| it.character);
        let met = game.cast(moving, direction, length, |id| Some(id) != own && accept(id));
        let length = met.map_or(length, |(_, impact)| impact.distance);

        let headroom = |along: f32| {
            let at = from + direction * along;
            game.replica()
                .ground(at.x, at.z)
                .map_or(f32::MAX, |ground| at.y - radius - ground.height)
        };
        let steps = (length / GROUND_STEP_M).ceil().clamp(1.0, MOST_GROUND_STEPS);
        let mut last = (0.0, headroom(0.0).max(0.0));
        for along in (1..=steps as u32).map(|step| length * step as f32 / steps) {
            let above = headroom(along);
            if above < 0.0 {
                return last.0 + (along - last.0) * (last.1 / (last.1 - above));
            }
            last = (along, above);
        }
        length
    }
}

/// Where a ray from outside enters a box.
fn entry(bounds: Bounds, at: &Transform, from: DVec3, direction: Vec3) -> Option<f32> {
    let from = at.rotation.inverse() * (from - at.position).as_vec3() - bounds.centre();
    let (direction, half) =
        (at.rotation.inverse() * direction, bounds.size().max(Vec3::splat(LEAST_TARGET_M)) / 2.0);
    let (a, b) = ((-half - from) / direction, (half - from) / direction);
    let (enters, leaves) = (a.min(b).max_element(), a.max(b).min_element());
    (enters >= 0.0 && enters <= leaves).then_some(enters)
}
