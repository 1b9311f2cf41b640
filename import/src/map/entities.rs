//! Decides what each entity of a map becomes.

use std::collections::{BTreeMap, BTreeSet};

use demesne_domains::Value;
use demesne_level::{Level, LevelEntity, Shadow, limits};
use glam::DVec3;

use super::brushes::{Builder, Solid};
use super::keys::Keys;
use super::materials::{Liquid, Role};
use super::mechanisms::{self, Mechanism};
use super::notes::{Notes, Topic};
use super::read::Map;
use super::{Dialect, Scale, lights};

/// A player's origin is 24 units over its feet.
const START_UNITS: f64 = -23.0;
const NOT_ON_NORMAL: u32 = 0x200;
const NOT_ON_OTHER_SKILLS: u32 = 0x500;
const NOT_IN_DEATHMATCH: u32 = 0x800;
const RELAYS: [&str; 2] = ["trigger_relay", "trigger_counter"];
/// They only give others a place to name.
const PLACES: [&str; 4] = ["info_null", "info_notnull", "info_target", "info_teleport_destination"];
const SCENERY: [&str; 4] = ["worldspawn", "func_group", "func_wall", "func_illusionary"];

/// The whole map, for an entity that refers to others.
pub(super) struct Source<'a> {
    pub(super) scale: Scale,
    pub(super) dialect: Dialect,
    by_name: BTreeMap<String, Vec<&'a Keys<'a>>>,
}

struct Import<'a> {
    source: Source<'a>,
    builder: Builder<'a>,
    level: Level,
    /// Each with whether it is a door that may be linked.
    mechanisms: Vec<(bool, Mechanism)>,
    has_sky: bool,
    /// The area and the middle of the widest top of a brush.
    widest: Option<(f64, DVec3)>,
}

pub(super) fn level(map: &Map, scale: Scale, notes: &Notes) -> Level {
    let mut all = Vec::from_iter(map.entities.iter().map(|entity| Keys::new(entity, notes)));
    let has = |start: &str| all.iter().any(|keys| keys.class.starts_with(start));
    let is_deathmatch =
        has("info_player_deathmatch") && !(has("monster_") && has("info_player_start"));
    all.retain(|keys| {
        let [alone, together, _] =
            [NOT_ON_NORMAL, NOT_IN_DEATHMATCH, NOT_ON_OTHER_SKILLS].map(|it| keys.has_flag(it));
        let is_out = match is_deathmatch {
            true => together,
            false => alone || keys.class == "info_player_deathmatch",
        };
        if is_out {
            keys.note(Topic::Dropped, "it is for another mode of play");
        }
        !is_out
    });
    let mut source = Source { scale, dialect: map.dialect, by_name: BTreeMap::new() };
    for (name, keys) in all.iter().filter_map(|keys| Some((keys.name("targetname")?, keys))) {
        source.by_name.entry(name).or_default().push(keys);
    }
    let builder = Builder { scale, notes, materials: BTreeMap::new() };
    let (level, mechanisms, has_sky, widest) = Default::default();
    let mut import = Import { source, builder, level, mechanisms, has_sky, widest };
    let understood = Vec::from_iter(all.iter().filter(|keys| import.entity(keys)));

    let Import { builder, mut level, mut mechanisms, has_sky, widest, .. } = import;
    level.materials = builder.materials;
    level.sky = has_sky.then(Default::default);
    if let Some(world) = all.iter().find(|keys| keys.class == "worldspawn") {
        level.sky = lights::sky(world, has_sky);
        let least = world.number("_minlight").or_else(|| world.number("light")).unwrap_or(0.0);
        level.bake.ambient = lights::rounded((least / lights::WHITE).clamp(0.0, 4.0));
    }
    if level.lights.is_empty() && level.sky.is_none() && level.bake.ambient == 0.0 {
        notes.add(Topic::Arranged, "the map has no light, so all of it is evenly lit");
        level.bake.ambient = 0.6;
    }
    if let Some((_, top)) = widest.filter(|_| level.entities.iter().all(|it| it.kind != "start")) {
        notes.add(Topic::Arranged, "the map has no start, so one is on its widest floor");
        level.entities.push(LevelEntity::of("start").at(top.as_vec3()));
    }
    mechanisms::link(&mut mechanisms);
    level.entities.extend(mechanisms.into_iter().map(|it| it.1.into_entity()));
    understood.into_iter().for_each(Keys::list_the_rest);
    level
}

impl Import<'_> {
    /// Returns whether its class is known.
    fn entity(&mut self, keys: &Keys<'_>) -> bool {
        let (class, source) = (keys.class.as_str(), &self.source);
        let mut solids =
            Vec::from_iter(keys.entity.brushes.iter().filter_map(|it| self.builder.solid(it)));
        let placed = |kind: &str, units: f64| {
            let mut entity = LevelEntity::of(kind).at(source.place(keys, units)?.as_vec3());
            entity.yaw = Some(yaw(keys));
            Some(entity)
        };
        match class {
            _ if mechanisms::kind(class).is_some() => {
                let is_volume = class.starts_with("trigger_");
                solids.retain(|solid| is_volume || solid.brush.material.is_some());
                solids.iter_mut().for_each(|solid| solid.brush.solid |= is_volume);
                if solids.is_empty() {
                    keys.note(Topic::Dropped, "it has no brush");
                }
                let made = Mechanism::new(keys, solids, source);
                self.mechanisms.extend(made.map(|it| (class == "func_door", it)));
                return true;
            }
            "info_player_start" | "info_player_deathmatch" | "info_player_coop" => {
                self.level.entities.extend(placed("start", START_UNITS));
            }
            "item_key1" => self.level.entities.extend(placed("silver-key", 0.0)),
            "item_key2" => self.level.entities.extend(placed("gold-key", 0.0)),
            _ if class.starts_with("light") => {
                let target =
                    keys.name("target").and_then(|it| source.named(&it).next()?.vector("origin"));
                let origin =
                    source.place(keys, 0.0).map(|_| keys.vector("origin").unwrap_or_default());
                self.level
                    .lights
                    .extend(origin.and_then(|it| lights::lamp(keys, it, target, source.scale)));
            }
            "trigger_counter" => keys.note(Topic::Arranged, "the first to set it off is enough"),
            _ if RELAYS.contains(&class) || PLACES.contains(&class) => {}
            _ if SCENERY.contains(&class) || class.starts_with("func_detail") => {}
            _ => {
                let is_scenery = !(solids.is_empty()
                    || class.starts_with("trigger_")
                    || class == "func_areaportal");
                self.builder.notes.add(Topic::UnknownClass, class);
                if is_scenery {
                    keys.note(Topic::Arranged, "its brushes stand still");
                    self.scenery(keys, solids);
                }
                return false;
            }
        }
        self.scenery(keys, solids);
        true
    }

    fn scenery(&mut self, keys: &Keys<'_>, solids: Vec<Solid>) {
        let is_shadowless = keys.number("_shadow").is_some_and(|it| it < 0.0);
        for mut solid in solids {
            self.has_sky |= solid.role == Role::Sky;
            if let Role::Liquid(liquid) = solid.role {
                self.level.entities.push(pool(solid.clone(), liquid));
            }
            solid.brush.solid &= !keys.class.ends_with("illusionary");
            solid.brush.shadow = is_shadowless.then_some(Shadow::Off);
            let size = solid.max - solid.min;
            let floor = (size.x * size.z, solid.min.midpoint(solid.max).with_y(solid.max.y + 0.05));
            // Of a floor and a ceiling that are alike, the lower.
            let is_wider = |(area, top): (f64, DVec3)| (floor.0, -floor.1.y) > (area, -top.y);
            if solid.role == Role::Wall && solid.brush.solid && self.widest.is_none_or(is_wider) {
                self.widest = Some(floor);
            }
            self.level.brushes.extend(solid.brush.material.is_some().then_some(solid.brush));
        }
    }
}

impl<'a> Source<'a> {
    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = &'a Keys<'a>> + use<'a, '_> {
        self.by_name.get(name).into_iter().flatten().copied()
    }

    /// The names that an entity sets off, with those that relays pass that on to.
    pub(super) fn targets(&self, keys: &Keys<'_>) -> BTreeSet<String> {
        let (mut found, mut waiting) = (BTreeSet::new(), Vec::from_iter(keys.name("target")));
        while let Some(name) = waiting.pop().filter(|_| found.len() < 256) {
            if found.insert(name.clone()) {
                let relays =
                    self.named(&name).take(256).filter(|it| RELAYS.contains(&it.class.as_str()));
                waiting.extend(relays.filter_map(|relay| relay.name("target")));
            }
        }
        found
    }

    /// So many units above an entity's origin, if that is within a level's reach.
    pub(super) fn place(&self, keys: &Keys<'_>, units: f64) -> Option<DVec3> {
        let pos = self.scale.point(keys.vector("origin").unwrap_or_default() + DVec3::Z * units);
        let is_near = pos.abs().max_element() <= limits::EXTENT_M.into();
        if !is_near {
            keys.note(
                Topic::Dropped,
                &format!("it is over {} m from the origin", limits::EXTENT_M),
            );
        }
        is_near.then_some(pos)
    }
}

/// A map's angle of 90 faces its +y, which is -z here.
pub(super) fn yaw(keys: &Keys<'_>) -> f32 {
    lights::rounded(((keys.angles().1 + 90.0).rem_euclid(360.0) - 180.0).to_radians())
}

fn pool(solid: Solid, liquid: Liquid) -> LevelEntity {
    // Lava's own brush is what is seen of it.
    let mut brush =
        solid.moved(DVec3::NEG_Y * if liquid == Liquid::Lava { 0.05 } else { 0.0 }).brush;
    (brush.material, brush.materials, brush.solid) = (None, Vec::new(), false);
    let water = LevelEntity::of("water").with_brush(brush);
    match liquid {
        Liquid::Water => water,
        Liquid::Slime => water.with("look", Value::map([("color", "#4a7a1c".into())])),
        Liquid::Lava => water.with("look", Value::map([("color", "#e0480c".into())])),
    }
}
