//! Flies projectiles. Each sweeps its whole path, so it passes through nothing.

use demesne_physics::{Scene, Vec3};

use super::Stance;
use crate::props::known;
use crate::store::Changes;
use crate::tree::Slot;
use crate::{Context, Entity, EntityId, Error, Event, Op, State, Value, limits};

/// What a projectile has met.
pub(crate) struct Contact {
    /// A solid, or the holder for the ground and the edge.
    other: EntityId,
    normal: Vec3,
}

impl State {
    pub(crate) fn projectiles(&self) -> Vec<EntityId> {
        self.spaces.projectiles.keys().copied().collect()
    }

    /// Moves a projectile by one tick, or up to its first contact. Returns how it stood before, or
    /// `None` if it is no projectile any more.
    pub(crate) fn fly(
        &mut self,
        id: EntityId,
        changes: &mut Changes,
    ) -> Option<(Slot, Stance, Option<Contact>)> {
        let (slot, dt) = (*self.spaces.projectiles.get(&id)?, self.dt());
        let (before, stance) = (*self.tree.motion(slot), Stance::now(&self.tree, slot)?);
        let mut after = before;
        let falling = before.gait.velocity + Vec3::NEG_Y * (stance.profile.gravity * dt);
        after.gait.velocity = falling.clamp_length_max(limits::SPEED);
        // The mean speed gives the same arc at any tick rate.
        let path = (before.gait.velocity + after.gait.velocity) * (0.5 * dt);
        let scene = self.scenes.get(stance.holder)?;
        if scene.awaits_blocks(stance.pos) || scene.awaits_blocks(stance.pos + path) {
            return Some((slot, stance, None));
        }
        let (pos, contact) = sweep(self.at(slot), &stance, scene, path);
        after.pos = Some(scene.bounds().clamp(pos));
        if after != before {
            changes.note_motion(slot, &before);
            self.tree.set_motion(slot, after);
            self.scenes.follow(&self.tree, slot);
            self.spaces.follow(&self.tree, [slot]);
        }
        Some((slot, stance, contact))
    }
}

/// Where the projectile ends up along `path`, and what stops it there.
fn sweep(entity: Entity<'_>, from: &Stance, scene: &Scene, path: Vec3) -> (Vec3, Option<Contact>) {
    let (direction, length) = (path.normalize_or(Vec3::NEG_Y), path.length());
    let launcher = entity.prop("launched-by").and_then(Value::as_entity);
    let stops = |id| {
        Some(EntityId(id)) != launcher
            && entity.state.entity(EntityId(id)).is_ok_and(Entity::is_solid)
    };
    // Something may have stepped into its way since the last tick.
    if let Some(id) = scene.overlapping(from.posed()).into_iter().find(|&id| stops(id)) {
        return (from.pos, Some(Contact { other: EntityId(id), normal: -direction }));
    }

    let holder = entity.holder().id();
    let solid = scene.cast(from.posed(), direction, length, stops);
    let solid = solid.map(|(id, impact)| (impact.distance, EntityId(id), impact.normal));
    // One that is thrown from the ground starts on it, and must not meet it at once.
    let lifted = from.pos + Vec3::Y * 1e-3;
    let ground = scene.cast_at_ground(lifted, direction, length);
    let ground = ground.map(|impact| (impact.distance, holder, impact.normal));
    let bounds = scene.bounds();
    let edges = Vec3::AXES.into_iter().flat_map(|axis| [(axis, bounds.min), (-axis, bounds.max)]);
    let edges = edges.filter_map(|(normal, corner)| {
        let (room, closing) = (normal.dot(from.pos - corner), -normal.dot(direction));
        (closing > 0.0 && closing * length > room)
            .then(|| (room.max(0.0) / closing, holder, normal))
    });
    match solid.into_iter().chain(ground).chain(edges).min_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((distance, other, normal)) => {
            (from.pos + direction * distance, Some(Contact { other, normal }))
        }
        None => (from.pos + path, None),
    }
}

impl Context<'_> {
    /// Stops a projectile, and sends both Hits. Each may fail by itself.
    pub(crate) fn strike(&mut self, slot: Slot, contact: Contact) -> Result<(), Error> {
        let (entity, Contact { other, normal }) = (self.at(slot), contact);
        let (id, is_solid) = (entity.id(), other != entity.holder().id());
        let data = Value::map([
            ("pos", entity.pos().unwrap_or_default().into()),
            ("normal", normal.into()),
            ("velocity", entity.velocity().into()),
        ]);
        let stop = [(known::MODE, "free".into()), (known::VELOCITY, Vec3::ZERO.into())];
        self.patch(slot, stop.map(|(name, value)| (name.to_owned(), value)).into())?;
        let hits = &[(id, other), (other, id)][usize::from(!is_solid)..];
        // First, since either may be gone once it has been hit.
        hits.iter().try_for_each(|&(_, to)| self.broadcast(0, to, "hit", data.clone()))?;
        for &(from, to) in hits {
            if self.entity(to).is_ok()
                && let Err(error) = self.apply(Op::hit(to, data.clone()).by(from))
            {
                self.log.events.push(Event::Failed { subject: to, error });
            }
        }
        Ok(())
    }
}
