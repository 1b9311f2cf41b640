//! The replica as a scene: each entity by its `look` and `model`, on the ground and under the sky.

mod body;
mod dress;
mod effects;
mod facets;
mod figures;
mod follow;
mod hand;
mod labels;
mod land;
mod library;
mod queries;
mod wires;

use std::collections::BTreeMap;
use std::path::PathBuf;

use demesne_client_lib::{Collider, Entity, EntityId, Game, HAND};
use demesne_render::{Bounds, Camera, Color, Particles, Pose, Scene, Transform};
use glam::{DVec3, Quat};

pub(crate) use self::facets::{Facet, luck, mesh_of, rotation};
pub use self::library::{Files, Loading};
pub use self::queries::Aim;
use self::{
    body::Body, dress::Wardrobe, effects::Effects, hand::Hand, land::Land, library::Library,
};
pub(crate) use self::{
    body::{Manner, point},
    dress::walks,
    labels::{label, words},
};
use crate::sound::Audio;
use crate::{Icon, Notices, View};

const MOST_PARTICLES: usize = 8192;
/// As the server's limit on the depth of the tree. It also ends a circle of parents.
const DEEPEST: usize = 32;

/// The entities as they are drawn, between the steps. Places are in the scene's frame, which is that
/// of the character's domain, or of the domain around a vehicle that it has boarded.
pub struct Stage {
    /// The stage moves and draws these, and a bridge may add to them. There is room for 8,192.
    pub particles: Particles,
    bodies: BTreeMap<EntityId, Body>,
    /// On board, nothing outside is sent. This is what stood still there when the character boarded.
    backdrop: Vec<Body>,
    wardrobe: Wardrobe,
    land: Land,
    hand: Hand,
    /// Of the present stream.
    library: Option<Library>,
    cache: PathBuf,
    camera: Camera,
    seconds: f64,
    dt: f32,
}

impl Stage {
    pub(crate) fn new(cache: PathBuf) -> Self {
        Self {
            particles: Particles::new(MOST_PARTICLES),
            bodies: BTreeMap::new(),
            backdrop: Vec::new(),
            wardrobe: Wardrobe::default(),
            land: Land::default(),
            hand: Hand::default(),
            library: None,
            cache,
            camera: Camera::default(),
            seconds: 0.0,
            dt: 0.0,
        }
    }

    /// Where an entity is drawn. `None` if it is out of sight or has no place of its own.
    pub fn place(&self, id: EntityId) -> Option<Transform> {
        self.bodies.get(&id)?.place
    }

    /// The room that an entity takes, in its own frame.
    pub fn bounds(&self, id: EntityId) -> Option<Bounds> {
        self.bodies.get(&id)?.bounds()
    }

    /// How an entity holds its rig or its model, once that has loaded.
    pub fn pose(&self, id: EntityId) -> Option<&Pose> {
        self.bodies.get(&id)?.pose.as_ref()
    }

    /// A picture of an entity, which is empty if that is out of sight.
    pub fn icon(&self, id: EntityId) -> Icon {
        self.bodies.get(&id).map(|it| it.dress.icon().clone()).unwrap_or_default()
    }

    /// The slot of an outfit that an entity's look says it is for.
    pub fn slot(&self, id: EntityId) -> Option<&str> {
        self.bodies.get(&id)?.dress.look.slot.as_deref()
    }

    /// Has an entity act out a deed for a moment: with the clip of that name, or with a rig's arm.
    pub fn gesture(&mut self, id: EntityId, name: &str) {
        self.bodies.get_mut(&id).into_iter().for_each(|body| body.gesture(name, self.seconds));
    }

    /// Draws an entity's look somewhere else, or tinted, for a bridge that [draws](crate::Bridge::draws) it.
    pub fn draw_entity(&self, id: EntityId, at: &Transform, tint: Color, scene: &mut Scene) {
        self.bodies.get(&id).into_iter().for_each(|body| body.draw(at, tint, scene));
    }

    /// Has `make` run off the main thread, with the server's files. Until it has, the stage is not
    /// [loaded](Self::is_loaded). `None` while there is no connection.
    pub fn load<T: Send + 'static>(
        &mut self,
        make: impl FnOnce(&mut Files<'_>) -> T + Send + 'static,
    ) -> Option<Loading<T>> {
        Some(self.library.as_mut()?.load(make))
    }

    /// Whether every model, sound and other file that is wanted so far has loaded or failed.
    pub fn is_loaded(&self) -> bool {
        self.library.as_ref().is_some_and(|it| it.pending == 0)
    }

    /// The holder of the domain whose frame the scene is in.
    pub fn anchor(&self) -> Option<EntityId> {
        self.land.anchor
    }

    /// The frame of the character's own domain.
    pub(crate) fn domain(&self, game: &Game) -> Transform {
        let holder = game.replica().terrain().and_then(|it| self.place(it.holder()));
        holder.unwrap_or(Transform::at(DVec3::ZERO))
    }

    /// It holds until it is set again, or the entity's look changes.
    pub(crate) fn set_manner(&mut self, id: EntityId, manner: Manner) {
        self.bodies.get_mut(&id).into_iter().for_each(|body| body.manner = manner);
    }

    /// How fast an entity walks on something.
    pub(crate) fn pace(&self, id: EntityId) -> f32 {
        self.bodies
            .get(&id)
            .filter(|it| !it.is_airborne && !it.is_swimming)
            .map_or(0.0, |it| it.speed)
    }

    /// Brings every body to this frame. The character faces the way of the view.
    pub(crate) fn advance(
        &mut self,
        game: &Game,
        view: &View,
        audio: &mut Audio,
        notices: &mut Notices,
        seconds: f64,
    ) {
        let dt = (seconds - self.seconds) as f32;
        (self.seconds, self.dt) = (seconds, dt);
        self.particles.advance(dt.min(0.25));
        let Some(library) = &mut self.library else { return };
        library.collect(audio, notices);
        let own = game.replica().welcome().map(|it| it.character);
        for body in self.bodies.values_mut() {
            let (mut pose, is_own) = (game.pose(body.id), Some(body.id) == own);
            pose.iter_mut()
                .filter(|_| is_own)
                .for_each(|it| it.orientation = Quat::from_rotation_y(view.yaw));
            body.place = locate(game, body.id, pose, self.land.anchor);
            body.advance(
                pose.map(|it| it.pos),
                if is_own { view.pitch } else { 0.0 },
                library,
                seconds,
                dt,
            );
        }
    }

    /// Draws all but what is `left_out`, into a scene that has been begun.
    pub(crate) fn draw(
        &mut self,
        game: &Game,
        view: &View,
        scene: &mut Scene,
        audio: &mut Audio,
        left_out: impl Fn(&Entity) -> bool,
    ) {
        self.camera = *scene.camera();
        let placed =
            || self.bodies.values().chain(&self.backdrop).filter_map(|it| Some((it, it.place?)));
        let seas = placed().filter(|it| matches!(it.0.dress.collider, Some(Collider::Water(None))));
        self.land.show(game, seas.map(|it| it.1.position.y as f32).reduce(f32::max), scene);

        let own = game.replica().welcome().map(|it| it.character);
        let is_wanted = |id| game.replica().entity(id).is_none_or(|it| !left_out(it));
        let mut effects = Effects {
            scene,
            particles: &mut self.particles,
            audio,
            seconds: self.seconds,
            dt: self.dt,
        };
        for (body, at) in placed().filter(|it| is_wanted(it.0.id)) {
            let is_seen = Some(body.id) != own || view.shows_body();
            let mut show = |body: &Body, at: &Transform| {
                if is_seen {
                    body.draw(at, Color::WHITE, effects.scene);
                }
                effects.of(body, at);
            };
            show(body, &at);
            let mut wielded = None;
            for (slot, id) in body.outfit.iter().filter(|it| is_wanted(it.1)) {
                let Some(item) = self.bodies.get(id) else { continue };
                wielded = wielded.or((slot == HAND).then_some(item));
                body.attachment(slot, &at)
                    .into_iter()
                    .for_each(|hook| show(item, &item.hung_on(&hook)));
            }
            if !is_seen && view.shows_hand {
                self.hand.draw(body, wielded, view.sway(), effects.scene, self.dt);
            }
        }
    }
}

/// Carries a pose up through its parents, into the frame of `anchor`.
fn locate(
    game: &Game,
    id: EntityId,
    pose: Option<demesne_client_lib::Pose>,
    anchor: Option<EntityId>,
) -> Option<Transform> {
    let parent_of = |id| game.replica().entity(id)?.parent();
    let mut parent = parent_of(id)?;
    if Some(id) == anchor {
        return Some(Transform::at(DVec3::ZERO));
    }
    let mut place = pose.map(|it| Transform::at(it.pos).with_rotation(it.orientation))?;
    for _ in 0..DEEPEST {
        if Some(parent) == anchor {
            return Some(place).filter(|it| it.position.is_finite() && it.rotation.is_finite());
        }
        let outer = game.pose(parent)?;
        place.position = outer.pos.as_dvec3() + outer.orientation.as_dquat() * place.position;
        (place.rotation, parent) = (outer.orientation * place.rotation, parent_of(parent)?);
    }
    None
}

/// As the gameplay kit's health has it.
pub(crate) fn is_dead(entity: &demesne_client_lib::Entity) -> bool {
    entity.prop("dead").and_then(|it| it.as_bool()) == Some(true)
}
