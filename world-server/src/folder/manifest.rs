//! `world.toml`.

use demesne_domains::limits::TICK_RATE;
use demesne_domains::{Heightfield, OnLeave, Rules, RulesError, Settings, Value, Vec2};
use demesne_physics::MAX_COORDINATE;

use super::document::{Document, Kind, Node};
use super::entities::{self, Template};
use super::files::Files;
use super::problem::{Problem, Report};
use super::scatter::{self, Scatter};
use super::table::Table;
use super::text::{Place, quote};
use super::types::Types;
use super::{GROUND, MANIFEST, limits, terrain};

const KEYS: &[&str] = &[
    "format",
    "name",
    "tick-rate",
    "seed",
    "ops-per-tick",
    "rulesets",
    "terrain",
    "terrains",
    "players",
    "entities",
    "scatter",
];

/// What was right in a `world.toml`.
pub(super) struct Manifest<'a> {
    pub(super) name: Option<String>,
    pub(super) settings: Settings,
    pub(super) rulesets: Option<(Value, &'a Node)>,
    pub(super) terrain: Option<(Heightfield, &'a Node)>,
    /// The ground of other domains than the root, by name.
    pub(super) terrains: Vec<(String, Heightfield)>,
    /// False if the terrain has a mistake, so that nothing can be said of where things are.
    pub(super) is_ground_known: bool,
    /// Where the players' type is named, or would be.
    pub(super) players_at: &'a Place,
    pub(super) kit: Vec<Template<'a>>,
    pub(super) entities: Vec<Template<'a>>,
    pub(super) scatters: Vec<Scatter<'a>>,
    start: &'a Place,
}

/// Nothing else in a file of a newer format can be judged, so this is asked first.
pub(super) fn is_of_known_format(document: &Document, report: &Report) -> bool {
    let Some(format) = document.root.entry("format").map(|entry| &entry.value) else { return true };
    match report.keep(format.whole(1..=u32::MAX.into()).map_err(|problem| problem.about("format")))
    {
        Some(newer) if newer > limits::FORMAT => {
            let message = format!(
                "the world is of format {newer}, but this release reads {}",
                limits::FORMAT
            );
            report.add(Problem::error(&format.at, message).with_help("use a newer world-server"));
            false
        }
        _ => true,
    }
}

impl<'a> Manifest<'a> {
    pub(super) fn read(document: &'a Document, files: &Files, report: &'a Report) -> Self {
        let start = &document.root.at;
        let mut manifest = Self {
            name: None,
            settings: Settings::default(),
            rulesets: None,
            terrain: None,
            terrains: Vec::new(),
            is_ground_known: false,
            players_at: start,
            kit: Vec::new(),
            entities: Vec::new(),
            scatters: Vec::new(),
            start,
        };
        let Some(table) = Table::open(&document.root, MANIFEST, KEYS, report) else {
            return manifest;
        };
        manifest.read_settings(&table);
        if let Some(node) = table.value("players") {
            manifest.read_players(node, report);
        }
        let seed = manifest.settings.seed;
        if let Some(node) = table.value("terrain") {
            manifest.terrain = terrain::read(node, seed, files, report).map(|made| (made, node));
            manifest.is_ground_known = manifest.terrain.is_some();
        } else {
            manifest.is_ground_known =
                !table.may_have_lost("terrain") && !document.has_lost("terrain");
        }
        if let Some(node) = table.value("terrains") {
            manifest.read_terrains(node, files, report);
        }
        manifest.entities = entities::read_all(table.value("entities"), report);
        manifest.scatters = scatter::read_all(table.value("scatter"), seed, report);
        manifest
    }

    /// Reports an error in the rules that is not in one of the folder's types.
    pub(super) fn explain(
        &self,
        error: &RulesError,
        rules: &Rules,
        types: &Types,
        report: &Report,
    ) {
        match error.key.as_deref() {
            // The rehearsal finds these again, and knows which item each is about.
            Some("players.kit") => {}
            Some("players.type")
                if types.is_faulty(&self.settings.players.character_type, rules) => {}
            Some("players.type") => report.add(Problem::refusal(self.players_at, &error.error)),
            _ => report.add(Problem::error(self.start, format!("in the server's kits: {error}"))),
        }
    }

    fn read_settings(&mut self, table: &Table<'a>) {
        let count =
            |key, most: u32| Some(table.read(key, |node| node.whole(1..=most.into()))? as u32);
        let settings = &mut self.settings;
        settings.tick_rate = count("tick-rate", TICK_RATE).unwrap_or(settings.tick_rate);
        settings.ops_per_tick = count("ops-per-tick", u32::MAX).unwrap_or(settings.ops_per_tick);
        settings.seed = table.read("seed", Node::seed).unwrap_or(settings.seed);
        self.name = table.read("name", name);
        self.rulesets = table.read("rulesets", |node| {
            let names = node.items().iter().map(|item| item.text().map(Value::from));
            Ok((Value::List(names.collect::<Result<_, _>>()?), node))
        });
    }

    fn read_terrains(&mut self, node: &Node, files: &Files, report: &Report) {
        if !matches!(node.kind, Kind::Table { .. }) {
            report.add(node.expected("tables such as [terrains.cave]"));
        }
        if let Some(extra) = node.entries().get(limits::TERRAINS) {
            let message = format!("there are over {} terrains", limits::TERRAINS);
            report.add(Problem::error(&extra.at, message));
        }
        for entry in node.entries().iter().take(limits::TERRAINS) {
            let name = entry.key.trim().to_lowercase();
            let is_plain = (1..=limits::NAME_CHARS).contains(&name.len())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
            if !is_plain || name == GROUND || self.terrains.iter().any(|(it, _)| *it == name) {
                let message = format!("{} cannot name this terrain", quote(&entry.key));
                let help = format!("use a-z, 0-9 and -, each name once; {GROUND:?} is [terrain]");
                report.add(Problem::error(&entry.at, message).with_help(help));
                continue;
            }
            // A stand-in, so that whatever names a terrain with a mistake is not wrong too.
            let endless = || {
                let corner = Vec2::splat(-MAX_COORDINATE);
                Heightfield::new(2, 2, 2.0 * MAX_COORDINATE, corner, vec![0.0; 4]).ok()
            };
            let terrain = terrain::read(&entry.value, self.settings.seed, files, report);
            self.terrains.extend(terrain.or_else(endless).map(|terrain| (name, terrain)));
        }
    }

    fn read_players(&mut self, node: &'a Node, report: &'a Report) {
        let Some(table) = Table::open(node, "[players]", &["type", "kit", "on-leave"], report)
        else {
            return;
        };
        let players = &mut self.settings.players;
        if let Some(name) = table.read("type", Node::text) {
            players.character_type = name.to_owned();
        }
        let choices = [("park", OnLeave::Park), ("stay", OnLeave::Stay)];
        players.on_leave =
            table.read("on-leave", |node| node.keyword(&choices)).unwrap_or(players.on_leave);
        self.players_at = table.place("type");
        self.kit = entities::read_kit(table.value("kit"), report);
        players.kit = self.kit.iter().map(Template::with_contents).collect();
    }
}

pub(super) fn name(node: &Node) -> Result<String, Problem> {
    let name = node.text()?;
    if (1..=limits::NAME_CHARS).contains(&name.chars().count()) && !name.contains(char::is_control)
    {
        return Ok(name.to_owned());
    }
    Err(node.expected(&format!("1 to {} characters, none of them a control", limits::NAME_CHARS)))
}
