//! What a player has chosen, and the folder that keeps it.

mod file;
#[cfg(test)]
mod tests;

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::ensure;
use demesne_render::GraphicsSettings;
use serde::{Deserialize, Serialize};

use crate::input::Bindings;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    pub(crate) name: String,
    /// The server that was last joined.
    pub(crate) address: String,
    /// In degrees, from the bottom of the screen to its top.
    pub(crate) field_of_view: f32,
    pub(crate) view_distance: f32,
    pub(crate) view_bob: bool,
    pub(crate) sensitivity: f32,
    pub(crate) invert_y: bool,
    /// Whether they show even before the screen is touched.
    pub(crate) touch_controls: bool,
    pub(crate) volume: f32,
    pub(crate) vsync: bool,
    pub(crate) graphics: GraphicsSettings,
    pub(crate) bindings: Bindings,
}

impl Settings {
    pub(crate) const FIELD_OF_VIEW: RangeInclusive<f32> = 30.0..=110.0;
    /// A server sends terrain for 256 m, whose edge should stay in the fog.
    pub(crate) const VIEW_DISTANCE: RangeInclusive<f32> = 16.0..=250.0;
    pub(crate) const SENSITIVITY: RangeInclusive<f32> = 0.05..=10.0;
    pub(crate) const VOLUME: RangeInclusive<f32> = 0.0..=1.0;
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: "Player".into(),
            address: "127.0.0.1:6767".into(),
            field_of_view: 65.0,
            view_distance: 240.0,
            view_bob: true,
            sensitivity: 1.0,
            invert_y: false,
            touch_controls: false,
            volume: 0.8,
            vsync: true,
            graphics: GraphicsSettings::desktop(),
            bindings: Bindings::new(),
        }
    }
}

/// The folder of one player's settings, save slots, fetched files and screenshots.
#[derive(Clone, Debug)]
pub(crate) struct Home(pub(crate) PathBuf);

impl Home {
    const MOST_SLOTS: usize = 256;

    /// Where this system keeps a program's data.
    pub(crate) fn usual(title: &str) -> Self {
        use etcetera::BaseStrategy;
        let data = etcetera::choose_base_strategy().map(|it| it.data_dir()).unwrap_or_default();
        Self(data.join(title.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "-")))
    }

    pub(crate) fn settings(&self) -> PathBuf {
        self.0.join("settings.toml")
    }

    pub(crate) fn cache(&self) -> PathBuf {
        self.0.join("cache")
    }

    /// The data folder of a save slot.
    pub(crate) fn slot(&self, name: &str) -> PathBuf {
        self.0.join("saves").join(name)
    }

    /// The data folder for a new save slot, whose name a player has typed.
    pub(crate) fn new_slot(&self, name: &str) -> anyhow::Result<PathBuf> {
        let (name, is_plain) = (name.trim(), |it: char| it.is_alphanumeric() || " -_".contains(it));
        ensure!(
            (1..=32).contains(&name.chars().count()) && name.chars().all(is_plain),
            "a save's name is 1 to 32 letters, digits, spaces and dashes"
        );
        ensure!(!self.slot(name).exists(), "there is a save named {name:?} already");
        Ok(self.slot(name))
    }

    /// The names of the save slots, the last played first.
    pub(crate) fn slots(&self) -> Vec<String> {
        let slot = |entry: fs::DirEntry| {
            let played = entry.metadata().ok().filter(fs::Metadata::is_dir)?.modified().ok();
            Some((played, entry.file_name().into_string().ok()?))
        };
        let entries = fs::read_dir(self.slot("")).into_iter().flatten().flatten();
        let mut slots = Vec::from_iter(entries.filter_map(slot));
        slots.sort();
        slots.into_iter().rev().take(Self::MOST_SLOTS).map(|(_, name)| name).collect()
    }

    /// A name that no screenshot has yet.
    pub(crate) fn next_screenshot(&self) -> PathBuf {
        let path = |number: u32| self.0.join("screenshots").join(format!("{number:04}.png"));
        (1..9999).map(path).find(|it| !it.exists()).unwrap_or(path(9999))
    }
}

/// Writes a file and the folders above it. A reader sees the old file, or all of the new one.
pub(crate) fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    draft.persist(path).map(drop).map_err(|error| error.error)
}
