//! The character's domain as the mover needs it, kept up with the replica.

use std::collections::HashMap;
use std::sync::Arc;

use demesne_physics::{
    Ground, MoverSettings, MoverState, Scene, Shape, StaticHandle, Stepped, WalkerHandle,
    WaterHandle,
};
use demesne_protocol::v1::collider::Kind;

use super::colliders;
use crate::replica::TileBlock;
use crate::{Entity, EntityId, Event, Replica, Value, Vec3};

/// How far a step may look beyond where it goes.
const LOOK_AHEAD_M: f32 = 1.0;

pub(super) struct Surroundings {
    holder: EntityId,
    pub(super) scene: Scene,
    /// The tiles that the scene's ground is made of.
    window: Option<TileBlock>,
    placed: HashMap<EntityId, Placed>,
    models: HashMap<u32, Option<Shape>>,
}

enum Placed {
    Solid(StaticHandle),
    Walker(WalkerHandle, MoverSettings),
    Water(WaterHandle),
}

impl Surroundings {
    /// `None` if the character is in no physical domain.
    pub(super) fn of(replica: &Replica) -> Option<Self> {
        let terrain = replica.terrain()?;
        let floor = terrain.floor().filter(|floor| floor.is_finite()).unwrap_or_default();
        let scene = Scene::new(Ground::Flat(floor), colliders::sound(terrain.bounds())?);
        let (holder, placed, models) = (terrain.holder(), HashMap::new(), HashMap::new());
        let mut surroundings = Self { holder, scene, window: None, placed, models };
        replica.children(holder).for_each(|child| surroundings.place(replica, child.id()));
        Some(surroundings)
    }

    pub(super) fn follow(&mut self, replica: &Replica, event: &Event) {
        match event {
            Event::Appeared(entity) | Event::Disappeared(entity) => {
                self.place(replica, entity.id())
            }
            Event::Updated { id, .. } | Event::Moved { id, reparented: true, .. } => {
                self.place(replica, *id)
            }
            Event::Moved { id, .. } => self.shift(replica, *id),
            Event::Tile { key, .. } => _ = self.window.take_if(|window| window.contains(*key)),
            _ => {}
        }
    }

    pub(super) fn set_blocks(&mut self, replica: &Replica, blocks: Arc<dyn crate::Blocks>) {
        let is_root = replica.entity(self.holder).is_none_or(|holder| holder.parent().is_none());
        self.scene.set_blocks(is_root.then_some(blocks));
    }

    pub(super) fn is_walker(&self, id: EntityId) -> bool {
        matches!(self.placed.get(&id), Some(Placed::Walker(..)))
    }

    /// `None` if the entity is no walker here, or the ground that it would tread has not arrived.
    pub(super) fn step(
        &mut self,
        replica: &Replica,
        id: EntityId,
        state: &MoverState,
        propel: Vec3,
        dt: f32,
    ) -> Option<Stepped> {
        let &Placed::Walker(handle, settings) = self.placed.get(&id)? else { return None };
        let speed = settings.speed_ground.max(settings.speed_water).max(settings.speed_flight);
        self.lay_ground(replica, state.pos, speed * dt + LOOK_AHEAD_M)?;
        if self.scene.awaits_blocks(state.pos) {
            return None;
        }
        self.scene.move_walker(handle, state.pos);
        Some(self.scene.step_walker(handle, state, &settings, propel, dt))
    }

    fn lay_ground(&mut self, replica: &Replica, pos: Vec3, reach: f32) -> Option<()> {
        let terrain = replica.terrain()?;
        let Some(needed) = terrain.tiles_around(pos, reach) else { return Some(()) };
        if !self.window.is_some_and(|window| window.encloses(needed)) {
            // With room to spare if it can be had, so that it is seldom laid again.
            let mut choices = [terrain.tiles_around(pos, 8.0 * reach)?, needed].into_iter();
            let (window, ground) = choices.find_map(|it| Some((it, terrain.heightfield(it)?)))?;
            self.scene.set_ground(Ground::Terrain(Arc::new(ground)), self.scene.bounds());
            self.window = Some(window);
        }
        Some(())
    }

    fn shift(&mut self, replica: &Replica, id: EntityId) {
        let pose = replica.entity(id).and_then(|it| Some((it.pos()?, it.orientation())));
        match (self.placed.get(&id), pose) {
            (Some(&Placed::Solid(handle)), Some((pos, turn))) => {
                self.scene.move_static(handle, pos, turn)
            }
            (Some(&Placed::Walker(handle, _)), Some((pos, _))) => {
                self.scene.move_walker(handle, pos)
            }
            _ => self.place(replica, id),
        }
    }

    fn place(&mut self, replica: &Replica, id: EntityId) {
        match self.placed.remove(&id) {
            Some(Placed::Solid(handle)) => self.scene.remove_static(handle),
            Some(Placed::Walker(handle, _)) => self.scene.remove_walker(handle),
            Some(Placed::Water(handle)) => self.scene.remove_water(handle),
            None => {}
        }
        let entity = replica.entity(id).filter(|it| it.parent() == Some(self.holder));
        let is_planted = |it: &&Entity| it.prop("mode").and_then(Value::as_str) == Some("planted");
        let base = entity.filter(is_planted).and_then(|it| it.prop("planted-on")?.as_entity());
        self.scene.set_base(id.0, base);
        if let Some(placed) = entity.and_then(|entity| self.insert(replica, entity)) {
            self.placed.insert(id, placed);
        }
    }

    fn insert(&mut self, replica: &Replica, entity: &Entity) -> Option<Placed> {
        let (id, pos, orientation) = (entity.id().0, entity.pos()?, entity.orientation());
        let shape = match entity.collider()? {
            Kind::Solid(shape) => colliders::shape(shape)?,
            Kind::Model(number) => {
                let build = || colliders::shape(replica.model(*number)?);
                self.models.entry(*number).or_insert_with(build).clone()?
            }
            Kind::Walker(walker) => {
                let settings = colliders::walker(walker)?;
                return Some(Placed::Walker(
                    self.scene.insert_walker(id, pos, &settings),
                    settings,
                ));
            }
            Kind::Water(water) => {
                let bbox = water.bounds.map_or(Some(None), |it| colliders::bounds(it).map(Some))?;
                return Some(Placed::Water(self.scene.insert_water(id, bbox, pos, orientation)));
            }
            _ => return None,
        };
        Some(Placed::Solid(self.scene.insert_static(id, shape, pos, orientation)))
    }
}
