//! Doors, plats, buttons and triggers, with the defaults of Quake's own game code.

use std::collections::{BTreeMap, BTreeSet};

use demesne_domains::Value;
use demesne_level::LevelEntity;
use glam::DVec3;

use super::brushes::{Solid, bounds};
use super::entities::{Source, yaw};
use super::keys::{Keys, direction};
use super::notes::Topic;
use super::{Dialect, limits, tidy, upright};

const MOST_TARGETS: usize = 256;
const MESSAGE_CHARS: usize = 256;
/// A destination is this many units under the feet of whoever arrives.
const ARRIVAL_UNITS: f64 = 3.0;

pub(super) struct Mechanism {
    kind: &'static str,
    solids: Vec<Solid>,
    settings: BTreeMap<&'static str, Value>,
    tag: Option<String>,
    targets: BTreeSet<String>,
    lock: Option<&'static str>,
    link: Link,
}

/// What a door moves together with.
#[derive(PartialEq)]
enum Link {
    Nothing,
    Touching(DVec3, DVec3),
    Team(String),
}

/// The kind that a class becomes.
pub(super) fn kind(class: &str) -> Option<&'static str> {
    Some(match class {
        "func_door" | "func_door_secret" => "door",
        "func_plat" => "lift",
        "func_button" => "button",
        "trigger_once" | "trigger_multiple" | "trigger_secret" | "trigger_teleport" => "trigger",
        "trigger_changelevel" => "exit",
        _ => return None,
    })
}

impl Mechanism {
    pub(super) fn new(keys: &Keys<'_>, solids: Vec<Solid>, source: &Source<'_>) -> Option<Self> {
        let (kind, (min, max)) = (kind(&keys.class)?, bounds(&solids)?);
        let (settings, targets, tag) = (BTreeMap::new(), BTreeSet::new(), keys.name("targetname"));
        let mut it = Self { kind, solids, settings, tag, targets, lock: None, link: Link::Nothing };
        let metres = |key, usual| source.scale.metres(keys.number_or(key, usual));
        let slide = |way: DVec3, lip: f64| (way * (way.abs().dot(max - min) - lip)).map(tidy);
        match keys.class.as_str() {
            "func_door" => {
                let travel = slide(heading(keys), metres("lip", 8.0));
                let starts_open = keys.has_flag(1);
                it.shift(if starts_open { travel } else { DVec3::ZERO });
                it.moves(if starts_open { -travel } else { travel }, metres("speed", 100.0));
                if source.dialect != Dialect::Quake2 {
                    let silver = keys.has_flag(16).then_some("silver");
                    it.lock = keys.has_flag(8).then_some("gold").or(silver);
                    it.link =
                        if keys.has_flag(4) { Link::Nothing } else { Link::Touching(min, max) };
                }
                it.link = keys.name("team").map_or(it.link, Link::Team);
                it.waits(keys.number_or("wait", 3.0));
            }
            "func_door_secret" => {
                let aside = upright(direction(keys.angles().1, 0.0));
                it.moves(slide(aside, 0.0), source.scale.metres(50.0));
                it.waits(if keys.has_flag(1) { -1.0 } else { keys.number_or("wait", 5.0) });
                keys.note(Topic::Arranged, "it slides in one move, when it is used");
            }
            "func_plat" => {
                let usual = max.y - min.y - metres("lip", 8.0);
                let height = Some(metres("height", 0.0)).filter(|&it| it != 0.0).unwrap_or(usual);
                // It is drawn at the top of its travel.
                it.shift(DVec3::NEG_Y * height);
                it.moves(DVec3::Y * height, metres("speed", 150.0));
            }
            "func_button" => {
                it.moves(slide(heading(keys), metres("lip", 4.0)), metres("speed", 40.0));
                it.waits(keys.number_or("wait", 1.0));
            }
            "trigger_teleport" => {
                let destination = keys.name("target").and_then(|name| source.named(&name).next());
                let Some((to, pos)) =
                    destination.and_then(|it| Some((it, source.place(it, ARRIVAL_UNITS)?)))
                else {
                    keys.note(Topic::Dropped, "it has no destination");
                    return None;
                };
                it.settings.extend([("teleport", list(pos)), ("yaw", tidy(yaw(to).into()).into())]);
                it.waits(0.0);
                // Whoever set it off from afar would be sent.
                if it.tag.take().is_some() {
                    keys.note(Topic::Arranged, "it is always on");
                }
                return Some(it);
            }
            "trigger_multiple" => it.waits(keys.number_or("wait", 0.2)),
            "trigger_once" | "trigger_secret" => _ = it.settings.insert("once", true.into()),
            _ => {}
        }
        // A door's is what it says while it is still shut.
        if let Some(text) = (kind != "door").then(|| keys.text("message")).flatten() {
            let text = String::from_iter(text.replace("\\n", " ").chars().take(MESSAGE_CHARS));
            it.settings.insert("message", text.into());
        }
        it.targets = source.targets(keys);
        Some(it)
    }

    pub(super) fn into_entity(mut self) -> LevelEntity {
        let targets = Vec::from_iter(self.targets.into_iter().take(MOST_TARGETS).map(Value::from));
        self.settings.extend(self.tag.map(|tag| ("tag", tag.into())));
        self.settings.extend((!targets.is_empty()).then_some(("targets", Value::List(targets))));
        let mut entity = LevelEntity::of(self.kind);
        entity.brushes = self.solids.into_iter().map(|solid| solid.brush).collect();
        if let Some(lock) = self.lock {
            entity = entity.with("lock", lock).with("locked", true);
            self.settings.insert("wait", (-1.0).into());
        }
        let settings = self.settings.into_iter().map(|(key, value)| (key.to_owned(), value));
        entity.with("mechanism", Value::Map(settings.collect()))
    }

    fn shift(&mut self, by: DVec3) {
        self.solids = self.solids.drain(..).map(|solid| solid.moved(by)).collect();
    }

    fn moves(&mut self, travel: DVec3, speed: f64) {
        let travel = list(travel.clamp_length_max(4096.0));
        self.settings.extend([("travel", travel), ("speed", speed.clamp(0.01, 1000.0).into())]);
    }

    fn waits(&mut self, seconds: f64) {
        self.settings.insert("wait", seconds.clamp(-1.0, 1e6).into());
    }

    fn is_linked_to(&self, other: &Self) -> bool {
        match (&self.link, &other.link) {
            (Link::Touching(min, max), Link::Touching(from, to)) => {
                min.cmple(to + 1e-6).all() && from.cmple(max + 1e-6).all()
            }
            (Link::Team(own), Link::Team(theirs)) => own == theirs,
            _ => false,
        }
    }
}

/// Has linked doors set each other off and share a lock. Those that nothing names open for whoever
/// comes near.
pub(super) fn link(doors: &mut [(bool, Mechanism)]) {
    let mut left = Vec::from_iter((0..doors.len()).filter(|&at| doors[at].0).rev());
    while let Some(first) = left.pop() {
        let (mut group, mut done) = (vec![first], 0);
        while let Some(&at) = group.get(done).filter(|_| left.len() < limits::DOORS) {
            group.extend(left.extract_if(.., |other| doors[at].1.is_linked_to(&doors[*other].1)));
            done += 1;
        }
        let members = || group.iter().map(|&at| &doors[at].1);
        let (lock, shared) = (members().find_map(|it| it.lock), format!("linked doors {first}"));
        let is_named = members().any(|it| it.tag.is_some());
        let tags =
            BTreeSet::from_iter(members().map(|it| it.tag.clone().unwrap_or(shared.clone())));
        for &at in &group {
            let door = &mut doors[at].1;
            door.lock = lock;
            door.settings.extend((!is_named).then(|| ("auto", true.into())));
            if group.len() > 1 {
                door.tag.get_or_insert(shared.clone());
                door.targets.extend(tags.iter().take(MOST_TARGETS).cloned());
            }
        }
    }
}

/// An angle of -1 is up, and -2 down.
fn heading(keys: &Keys<'_>) -> DVec3 {
    match keys.angles() {
        (0.0, -1.0) => DVec3::Y,
        (0.0, -2.0) => DVec3::NEG_Y,
        (pitch, yaw) => upright(direction(yaw, -pitch)),
    }
}

fn list(vector: DVec3) -> Value {
    Value::List(vector.to_array().map(|it| Value::from((it * 1e5).round() / 1e5 + 0.0)).into())
}
