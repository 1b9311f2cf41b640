//! What a game's client is made of.

use std::ffi::OsString;
use std::process::ExitCode;

use demesne_domains::RulesBuilder;

use crate::input::Control;
use crate::{Bridge, cli, pieces};

/// A whole client: the command line, the window, the menu, and the bridges that it is given.
pub struct App {
    pub(crate) title: String,
    pub(crate) hosting: Option<Hosting>,
    pub(crate) world_choices: Vec<String>,
    bridges: Vec<Box<dyn Fn() -> Box<dyn Bridge>>>,
}

pub(crate) struct Hosting {
    /// The one that the menu offers for a new save.
    pub(crate) world: OsString,
    pub(crate) rules: fn() -> RulesBuilder,
}

impl App {
    /// A client that can join a server, walk, and chat. The title names its window, and the folder
    /// of its settings and saves.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), hosting: None, world_choices: Vec::new(), bridges: Vec::new() }
            .with_bridge(pieces::Names::default)
            .with_bridge(pieces::Chat::default)
            .with_bridge(pieces::Debugging::default)
    }

    /// Adds a bridge, which `make` gives afresh for each visit to a world.
    #[must_use]
    pub fn with_bridge<B: Bridge + 'static>(mut self, make: impl Fn() -> B + 'static) -> Self {
        self.bridges.push(Box::new(move || Box::new(make())));
        self
    }

    /// Lets players host worlds under the rulesets in `rules`. The menu offers `world`, a bundled
    /// name or a folder, for a new save.
    #[must_use]
    pub fn with_hosting(mut self, world: impl Into<OsString>, rules: fn() -> RulesBuilder) -> Self {
        self.hosting = Some(Hosting { world: world.into(), rules });
        self
    }

    /// Gives the menu a button for each of these worlds, so that a new save's need not be typed.
    #[must_use]
    pub fn with_world_choices(
        mut self,
        worlds: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.world_choices = worlds.into_iter().map(Into::into).collect();
        self
    }

    /// Reads the command line, and runs until the player quits. Call it from the main thread.
    pub fn main(self) -> ExitCode {
        cli::main(self)
    }

    pub(crate) fn bridges(&self) -> Vec<Box<dyn Bridge>> {
        self.bridges.iter().map(|make| make()).collect()
    }

    /// Of two with one name, the first counts.
    pub(crate) fn controls(&self) -> Vec<Control> {
        let mut controls = Control::BUILT_IN.to_vec();
        for control in self.bridges().iter().flat_map(|bridge| bridge.controls()) {
            if controls.iter().all(|known| known.name != control.name) {
                controls.push(*control);
            }
        }
        controls
    }
}
