//! The level kit's bridge, and that of the mechanisms in a level.

mod chart;
mod mechanisms;
mod patterns;
mod set;
mod sight;

use std::collections::HashMap;
use std::task::Poll;

use demesne_client_lib::{Entity, EntityId, Event, Value};
use demesne_level::{Cut, Falloff, Level, limits};
use demesne_render::{Color, Emitter, PointLight, Scene, Terrain, Transform};
use egui::Color32;
use glam::{DVec3, Vec3};

pub use self::mechanisms::MechanismBridge;
pub(crate) use self::mechanisms::OPERATE;
use self::set::{Pieces, Set};
use self::sight::Sight;
use crate::input::{Control, KeyCode, Pad, Source};
use crate::{Bridge, Hud, Loading, Play};

pub(crate) const AUTOMAP: Control =
    Control::new("automap", "Map", &[Source::Key(KeyCode::KeyM), Source::Pad(Pad::Up)])
        .with_button();
/// With no bake, this stands in for light that has bounced.
const UNBAKED_AMBIENT: f32 = 0.07;

/// The bridge for the ruleset `level`. It draws the level's surfaces, fixtures and light, and the
/// automap.
#[derive(Default)]
pub struct LevelBridge {
    /// The domain's holder and the asset that were last asked for.
    wanted: Option<(EntityId, String)>,
    loading: Option<Loading<anyhow::Result<Set>>>,
    set: Option<Set>,
    sight: Sight,
    fixtures: HashMap<EntityId, Pieces>,
    /// The stage's ground, while it is kept out of a frame.
    hidden_ground: Option<Terrain>,
    shows_map: bool,
}

impl Bridge for LevelBridge {
    fn controls(&self) -> &'static [Control] {
        &[AUTOMAP]
    }

    fn applies_to(&self, rulesets: &[&str]) -> bool {
        rulesets.contains(&"level")
    }

    fn dismiss(&mut self, _: &mut Play<'_>) -> bool {
        std::mem::take(&mut self.shows_map)
    }

    fn update(&mut self, play: &mut Play<'_>) {
        if let Some(ground) = self.hidden_ground.take() {
            play.scene.terrain = Some(ground);
        }
        while play.input.take(AUTOMAP) {
            self.shows_map ^= true;
        }
    }

    fn event(&mut self, event: &Event, play: &mut Play<'_>) {
        match event {
            Event::Disappeared(entity) => _ = self.fixtures.remove(&entity.id()),
            Event::Updated { id, names }
                if names.iter().any(|it| it == "cuts" || it == "fixture") =>
            {
                self.fixtures.remove(id);
                let cuts = play.client.replica().entity(*id).map(cuts_of).unwrap_or_default();
                cuts.last().into_iter().for_each(|cut| crumble(cut, play));
            }
            Event::Missed { .. } | Event::StreamLost(_) => {
                self.fixtures.clear();
                self.wanted.take_if(|_| self.set.is_none());
            }
            _ => {}
        }
    }

    fn draw(&mut self, play: &mut Play<'_>) {
        self.fetch(play);
        let holder =
            self.wanted.as_ref().map(|it| it.0).filter(|&it| Some(it) == play.stage.anchor());
        let set = holder.and(self.set.as_ref());
        play.scene.baked = set.and_then(|set| set.baked.clone());
        let Some(set) = set else { return };

        let (replica, eye) = (play.client.replica(), play.scene.camera().position.as_vec3());
        let open = holder.and_then(|id| replica.entity(id)?.prop("level-open")?.as_bytes());
        let visibility = set.scenery.visibility().zip(open.or(Some(&[])));
        let seen = visibility.map(|(cells, open)| self.sight.from(eye, open, cells, play.seconds));
        for (_, pieces) in set.regions.iter().filter(|it| seen.is_none_or(|seen| seen.holds(&it.0)))
        {
            draw(pieces, &Transform::at(DVec3::ZERO), play.scene);
        }
        for (entity, key) in
            replica.entities().filter_map(|it| Some((it, it.prop("fixture")?.as_i64()?)))
        {
            let pieces = self
                .fixtures
                .entry(entity.id())
                .or_insert_with(|| set.fixture(key, &cuts_of(entity)));
            play.stage.place(entity.id()).into_iter().for_each(|at| draw(pieces, &at, play.scene));
        }
        let level = set.scenery.level();
        let has_terrain = replica.terrain().is_some_and(|it| it.tiling().is_some());
        light(level, set.baked.is_some(), has_terrain && level.heightfield.is_none(), play.scene);
        if level.heightfield.is_some() || seen.is_some_and(|it| !it.holds_outside()) {
            self.hidden_ground = play.scene.terrain.take();
        }
    }

    fn hud(&mut self, hud: &mut Hud<'_>, play: &mut Play<'_>) {
        if let Some(set) = self.set.as_ref().filter(|_| self.shows_map) {
            set.floors.show(hud, play, format!("{} closes the map", play.input.hint(AUTOMAP)));
        }
    }
}

impl LevelBridge {
    /// The last level is drawn until the next has loaded.
    fn fetch(&mut self, play: &mut Play<'_>) {
        let holder = play.stage.anchor().and_then(|id| play.client.replica().entity(id));
        let named = holder.and_then(|it| Some((it.id(), it.prop("level")?.as_str()?.to_owned())));
        if let Some((_, path)) = named.clone().filter(|_| named != self.wanted) {
            self.loading = play.stage.load(move |files| Set::load(&path, files));
            self.wanted = named.filter(|_| self.loading.is_some()).or(self.wanted.take());
        }
        let Some(Poll::Ready(loaded)) = self.loading.as_mut().map(Loading::poll) else { return };
        self.loading = None;
        match loaded {
            Some(Ok(mut set)) => {
                set.warnings.drain(..).for_each(|warning| play.notices.warn(warning));
                (self.set, self.sight, self.fixtures) =
                    (Some(set), Sight::default(), HashMap::new());
            }
            Some(Err(error)) => {
                self.set = None;
                play.notices.warn(format!("the level cannot be drawn: {error:#}"));
            }
            None => self.set = None,
        }
    }
}

fn draw(pieces: &Pieces, at: &Transform, scene: &mut Scene) {
    pieces.iter().for_each(|(mesh, material)| scene.draw_mesh(mesh, material, at));
}

/// A level with no sky that stands on the world's own terrain leaves the sky to the world.
fn light(level: &Level, is_baked: bool, is_in_a_world: bool, scene: &mut Scene) {
    let ambient = Color::WHITE.scaled(level.bake.ambient + UNBAKED_AMBIENT);
    match level.sky {
        Some(sky) => {
            let sun = if sky.towards_sun().y > 0.0 { sky.sun } else { 0.0 };
            scene.sky.sunlight = Some(Color::hex(sky.sun_color).scaled(sun));
            scene.sky.skylight = Some(Color::hex(sky.color));
        }
        None if is_in_a_world => {}
        None => (scene.sky.sunlight, scene.sky.skylight) = (Some(Color::BLACK), Some(ambient)),
    }
    for lamp in level.lights.iter().filter(|_| !is_baked) {
        // The renderer's lamps fade by the square, so the two are matched a third of the way out.
        let matched = (1.0 + (lamp.range.min(30.0) / 3.0).powi(2)) * 0.66;
        let strength = lamp.strength * if lamp.falloff == Falloff::Linear { matched } else { 1.0 };
        scene.draw_light(PointLight::new(
            lamp.pos,
            Color::hex(lamp.color).scaled(strength),
            lamp.range,
        ));
    }
}

fn cuts_of(entity: &Entity) -> Vec<Cut> {
    let cut = |it: &Value| {
        Cut::from_numbers(&Vec::from_iter(it.as_list()?.iter().filter_map(Value::as_f64)))
    };
    let listed = entity.prop("cuts").and_then(Value::as_list).unwrap_or_default();
    listed.iter().take(limits::CUTS).filter_map(cut).collect()
}

fn crumble(cut: &Cut, play: &mut Play<'_>) {
    let [mut rubble, mut dust] = [Emitter::default(); 2];
    (rubble.radius, rubble.spread, rubble.acceleration) =
        (cut.radius * 0.7, 4.0, Vec3::NEG_Y * 9.8);
    (rubble.size, rubble.color) = ([0.22, 0.14], [Color::hex(0x6a6058); 2]);
    (dust.radius, dust.spread, dust.drag, dust.lifetime) = (cut.radius * 0.7, 1.5, 1.5, [1.2, 2.4]);
    (dust.size, dust.color) =
        ([0.8, 2.2], [0.3, 0.0].map(|it| Color::hex(0xa89c8c).with_alpha(it)));
    play.stage.particles.emit(&rubble, cut.centre, 30);
    play.stage.particles.emit(&dust, cut.centre, 10);
}

/// That of a mechanism.
fn kind_of(entity: &Entity) -> Option<&str> {
    setting(entity, "kind")?.as_str()
}

fn setting<'a>(entity: &'a Entity, key: &str) -> Option<&'a Value> {
    let mut settings = entity.prop("mechanism")?.as_map()?.iter();
    settings.find(|it| it.0.trim().eq_ignore_ascii_case(key)).map(|it| it.1)
}

fn is_locked(entity: &Entity) -> bool {
    entity.prop("locked").and_then(Value::as_bool) == Some(true)
}

/// The colour that a key's name suggests.
pub(crate) fn key_color(name: &str) -> Color32 {
    let named = [
        ("red", [240, 80, 70]),
        ("blue", [90, 140, 255]),
        ("green", [90, 220, 110]),
        ("silver", [205, 215, 230]),
    ];
    let found = named.into_iter().find(|it| name.to_lowercase().contains(it.0));
    let [r, g, b] = found.map_or([250, 200, 60], |it| it.1);
    Color32::from_rgb(r, g, b)
}
