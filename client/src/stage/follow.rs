//! Keeps the stage up with the replica's events.

use demesne_client_lib::{Client, Collider, EntityId, Event, Game};
use demesne_render::Scene;
use glam::DVec3;

use super::{Body, Library, Stage, Wardrobe, dress, effects};
use crate::Notices;
use crate::sound::Audio;

impl Stage {
    pub(crate) fn follow(
        &mut self,
        client: &Client,
        events: &[Event],
        scene: &mut Scene,
        audio: &mut Audio,
        notices: &mut Notices,
    ) {
        let replica = client.replica();
        if events.iter().any(|event| matches!(event, Event::StreamLost(_))) {
            self.library = None;
        }
        // The server may have restarted with other files and types.
        let is_new_stream = self.library.is_none() && client.is_live();
        if let Some(assets) = client.assets().filter(|_| is_new_stream) {
            self.library = Some(Library::new(assets.clone(), self.cache.clone()));
            self.wardrobe = Wardrobe::default();
            self.land.sounds.clear();
        }
        let is_afresh = is_new_stream || events.iter().any(|it| matches!(it, Event::Missed { .. }));
        let is_reset = is_afresh || events.contains(&Event::TerrainReset);
        let has_boarded = is_reset && self.board(client);
        if is_afresh {
            self.bodies.clear();
            replica.entities().for_each(|entity| self.dress(entity.id(), client, notices));
        }
        let mut has_anchor_changed = is_reset;
        for event in events {
            match event {
                Event::Appeared(entity) | Event::Disappeared(entity) if !is_afresh => {
                    has_anchor_changed |= Some(entity.id()) == self.land.anchor;
                    self.dress(entity.id(), client, notices);
                }
                Event::Updated { id, names } => {
                    has_anchor_changed |= Some(*id) == self.land.anchor;
                    self.update(*id, names, client, audio, notices);
                }
                Event::Tile { key, .. } if !is_reset => self.land.follow_tile(*key, replica, scene),
                Event::Saw { id, name, .. } => {
                    self.gesture(*id, name);
                    self.place(*id).into_iter().for_each(|at| audio.play_at(name, at.position));
                }
                _ => {}
            }
        }
        if is_reset && !has_boarded {
            let holder = replica.terrain().and_then(|it| self.bodies.get(&it.holder()));
            let has_own_floor = holder.is_some_and(|it| {
                it.dress.model_path.is_some() || !it.dress.look.shapes.is_empty()
            });
            self.backdrop.clear();
            self.land.reset(replica, has_own_floor, scene);
        }
        if let Some(library) = self.library.as_mut().filter(|_| has_anchor_changed) {
            self.land.read(replica, library, notices);
        }
    }

    /// If the character is now on the deck of something that is open to view in the domain that is
    /// shown, this keeps that domain's scenery.
    fn board(&mut self, game: &Game) -> bool {
        let replica = game.replica();
        let vehicle = replica
            .terrain()
            .filter(|it| it.floor().is_some())
            .and_then(|it| replica.entity(it.holder()));
        let is_open = vehicle.and_then(|it| it.prop("open-to-view")?.as_bool()) == Some(true);
        if !is_open
            || self.land.anchor.is_none()
            || vehicle.and_then(|it| it.parent()) != self.land.anchor
        {
            return false;
        }
        let gone = self.bodies.extract_if(.., |id, _| !replica.contains(*id)).map(|(_, body)| body);
        self.backdrop
            .extend(gone.filter(|it| !matches!(it.dress.collider, Some(Collider::Walker(_)))));
        true
    }

    fn dress(&mut self, id: EntityId, game: &Game, notices: &mut Notices) {
        match game.replica().entity(id) {
            Some(entity) => self
                .bodies
                .insert(id, Body::new(entity, self.wardrobe.dress(entity, game, notices))),
            None => self.bodies.remove(&id),
        };
    }

    fn update(
        &mut self,
        id: EntityId,
        names: &[String],
        game: &Game,
        audio: &mut Audio,
        notices: &mut Notices,
    ) {
        if names.iter().any(|name| dress::PROPERTIES.contains(&name.as_str())) {
            return self.dress(id, game, notices);
        }
        let (Some(body), Some(entity)) = (self.bodies.get_mut(&id), game.replica().entity(id))
        else {
            return;
        };
        let was_swimming = body.is_swimming;
        body.read(entity);
        if let Some((at, room)) =
            body.place.zip(body.bounds()).filter(|_| body.is_swimming && !was_swimming)
        {
            let surface = at.position + DVec3::Y * f64::from(room.centre().y);
            self.particles.emit(&effects::splash(), surface, 40);
            audio.play_at("splash", surface);
        }
    }
}
