//! An entity's keys. It remembers which were asked for, so that the rest can be listed.

use std::cell::RefCell;
use std::collections::BTreeSet;

use glam::DVec3;

use super::notes::{Notes, Topic};
use super::read::Entity;

/// They matter only to the editor.
const EDITORS: [&str; 4] = ["classname", "mapversion", "wad", "_generator"];

pub(super) struct Keys<'a> {
    pub(super) entity: &'a Entity,
    /// In lower case.
    pub(super) class: String,
    asked: RefCell<BTreeSet<&'static str>>,
    /// The spawn flags that were asked for.
    flags: RefCell<u32>,
    notes: &'a Notes,
}

impl<'a> Keys<'a> {
    pub(super) fn new(entity: &'a Entity, notes: &'a Notes) -> Self {
        let (class, asked, flags) = Default::default();
        let keys = Self { entity, class, asked, flags, notes };
        Self { class: keys.name("classname").unwrap_or("(none)".into()), ..keys }
    }

    /// Of two, the last counts.
    pub(super) fn text(&self, key: &'static str) -> Option<&'a str> {
        self.asked.borrow_mut().insert(key);
        let found = self.entity.pairs.iter().rfind(|pair| pair.0 == key);
        found.map(|pair| pair.1.trim()).filter(|text| !text.is_empty())
    }

    pub(super) fn name(&self, key: &'static str) -> Option<String> {
        self.text(key).map(|text| text.chars().take(64).flat_map(char::to_lowercase).collect())
    }

    pub(super) fn numbers(&self, key: &'static str, least: usize) -> Option<Vec<f64>> {
        let text = self.text(key)?;
        let number = |word: &str| word.parse().ok().filter(|it: &f64| it.abs() < 1e10);
        let numbers: Option<Vec<_>> = text.split_whitespace().map(number).collect();
        numbers.filter(|it| it.len() >= least).or_else(|| {
            let wanted = if least == 1 { "a number" } else { "three numbers" };
            self.note(Topic::Dropped, &format!("its {key} {text:?} is not {wanted}"));
            None
        })
    }

    pub(super) fn number(&self, key: &'static str) -> Option<f64> {
        self.numbers(key, 1).map(|it| it[0])
    }

    /// As in Quake, 0 stands for the default.
    pub(super) fn number_or(&self, key: &'static str, usual: f64) -> f64 {
        self.number(key).filter(|&it| it != 0.0).unwrap_or(usual)
    }

    pub(super) fn vector(&self, key: &'static str) -> Option<DVec3> {
        self.numbers(key, 3).map(|it| DVec3::from_slice(&it))
    }

    /// Pitch, which is downward, and yaw, in degrees.
    pub(super) fn angles(&self) -> (f64, f64) {
        let (angles, angle) = (self.vector("angles"), self.number("angle"));
        angles.map_or((0.0, angle.unwrap_or(0.0)), |it| (it.x, it.y))
    }

    pub(super) fn has_flag(&self, flag: u32) -> bool {
        *self.flags.borrow_mut() |= flag;
        self.number("spawnflags").is_some_and(|it| it as u32 & flag != 0)
    }

    pub(super) fn note(&self, topic: Topic, text: &str) {
        self.notes.add(topic, format!("line {}: {}: {text}", self.entity.line, self.class));
    }

    pub(super) fn list_the_rest(&self) {
        let flags = self.number("spawnflags").unwrap_or(0.0) as u32 & !*self.flags.borrow();
        for flag in (0..32).map(|bit| 1_u32 << bit).filter(|flag| flags & flag != 0) {
            self.notes.add(Topic::UnknownKey, format!("{}.spawnflags={flag}", self.class));
        }
        for (key, _) in &self.entity.pairs {
            let is_editors = key.starts_with("_tb_") || EDITORS.contains(&key.as_str());
            if !is_editors && !self.asked.borrow().contains(key.as_str()) {
                self.notes.add(Topic::UnknownKey, format!("{}.{key}", self.class));
            }
        }
    }
}

/// In the map's own frame, from degrees.
pub(super) fn direction(yaw: f64, pitch_up: f64) -> DVec3 {
    let [(sin, cos), (up, level)] = [yaw, pitch_up].map(|it| it.to_radians().sin_cos());
    DVec3::new(cos * level, sin * level, up).map(super::tidy)
}
