//! Names, and what was last said, over the heads of those in view.

use std::collections::HashMap;

use demesne_client_lib::{Entity, EntityId, Event};
use egui::{Align2, FontId, Pos2, Rect, pos2, vec2};
use glam::{Vec2, Vec3};

use crate::hud::{ACCENT, TEXT, one_line};
use crate::stage::{label, point, walks};
use crate::{Bridge, Hud, Play};

const MOST_NAMES: usize = 24;
const RANGE_M: f64 = 40.0;
const SPEECH_S: f64 = 6.0;
const MOST_SPEECH_LETTERS: usize = 80;

#[derive(Default)]
pub(crate) struct Names {
    /// With when it goes.
    speech: HashMap<EntityId, (String, f64)>,
}

#[derive(PartialEq)]
struct Tag {
    at: Pos2,
    name: String,
    speech: Option<String>,
}

impl Tag {
    /// About what its name covers.
    fn room(&self) -> Rect {
        Rect::from_center_size(self.at, vec2(14.0 + 7.0 * self.name.chars().count() as f32, 20.0))
    }
}

impl Bridge for Names {
    fn event(&mut self, event: &Event, play: &mut Play<'_>) {
        if let Event::Heard { speaker: Some(id), text } = event
            && play.client.replica().contains(*id)
        {
            self.speech.insert(*id, (one_line(text, MOST_SPEECH_LETTERS), play.seconds + SPEECH_S));
        }
    }

    fn hud(&mut self, hud: &mut Hud<'_>, play: &mut Play<'_>) {
        self.speech.retain(|_, (_, until)| play.seconds < *until);
        let (screen, camera, replica) = (hud.screen(), play.scene.camera(), play.client.replica());
        let own = replica.welcome().map(|it| it.character);
        let is_tagged = |it: &&Entity| {
            Some(it.id()) != own
                && (it.name().is_some() && walks(it) || self.speech.contains_key(&it.id()))
        };
        let mut near = Vec::from_iter(replica.entities().filter(is_tagged).filter_map(|entity| {
            let top = play.stage.bounds(entity.id()).map_or(0.0, |it| it.max.y);
            let head = point(&play.stage.place(entity.id())?, Vec3::Y * (top + 0.25));
            let at = camera.project(head, Vec2::new(screen.width(), screen.height()))?;
            let (at, way) = (pos2(at.x, at.y).round(), head - camera.position);
            (way.length() < RANGE_M && screen.contains(at)).then_some((way.as_vec3(), at, entity))
        }));
        near.sort_by(|a, b| a.0.length().total_cmp(&b.0.length()));
        near.truncate(MOST_NAMES);
        near.retain(|&(way, _, entity)| {
            let is_wall = |id| id != entity.id() && !replica.entity(id).is_some_and(walks);
            play.stage.clearance(play.client, camera.position, way, 0.0, is_wall)
                > way.length() - 0.3
        });
        let mut tags: Vec<Tag> = Vec::new();
        for (_, at, entity) in near {
            let speech = self.speech.get(&entity.id()).map(|it| it.0.clone());
            let tag = Tag { at, name: label(entity), speech };
            if !tags.iter().any(|nearer| nearer.room().intersects(tag.room())) {
                tags.push(tag);
            }
        }
        hud.readout("names", tags, |tags, canvas| {
            let font = FontId::proportional(14.0);
            for Tag { at, name, speech } in tags {
                let room = canvas.label(*at, Align2::CENTER_BOTTOM, name, font.clone(), ACCENT);
                if let Some(speech) = speech {
                    let above = pos2(at.x, room.top() - 6.0);
                    canvas.label(above, Align2::CENTER_BOTTOM, speech, font.clone(), TEXT);
                }
            }
        });
    }
}
