//! A world of several zones. Each is a world folder of its own, to which the outer one adds its types,
//! scripts, models and sounds, its `rulesets`, and the `entities` that it gives that zone.

use demesne_domains::{RulesBuilder, Value};

use super::document::{Document, Entry, Kind, Node};
use super::entities::{self, Template};
use super::files::{Files, is_litter};
use super::manifest::{self, Manifest};
use super::problem::{Problem, Problems, Report};
use super::table::Table;
use super::text::{Place, quote};
use super::types::Types;
use super::{LoadedWorld, MANIFEST, Source, limits, load_files};

/// The files by which a zone knows its world. No file on a disk has such a path.
const OUTER: &str = "/world.toml";
const OWN_NAME: &str = "/zone";
const SHARED: [&str; 4] = ["types", "scripts", "models", "sounds"];

/// What a zone's world says.
pub(super) struct Outer {
    document: Document,
    zone: String,
}

/// Reads the zone that is `wanted`, or else all of them, and returns the first.
pub(super) fn load(
    files: &Files,
    document: &Document,
    default_name: &str,
    wanted: Option<&str>,
    builder: &RulesBuilder,
) -> Result<LoadedWorld, Problems> {
    let report = Report::default();
    let table = Table::open(
        &document.root,
        "a world with zones",
        &["format", "name", "rulesets", "zones"],
        &report,
    );
    let name = table
        .as_ref()
        .and_then(|it| it.read("name", manifest::name))
        .unwrap_or_else(|| default_name.to_owned());
    let zones = declared(document, &report);
    if let Some(wanted) = wanted.filter(|&wanted| zones.iter().all(|it| it.0 != wanted)) {
        report
            .add(Problem::error(&document.root.at, format!("there is no zone {}", quote(wanted))));
    }
    let (shared, mut first) = (shared_files(files, &report), None);
    for (zone, entry) in zones.iter().filter(|it| wanted.is_none_or(|wanted| it.0 == wanted)) {
        let table = Table::open(&entry.value, "a zone", &["world", "entities"], &report);
        let Some((mut own, folder)) =
            table.and_then(|it| it.require("world", "\"demo\"", |node| folder_of(node, files)))
        else {
            continue;
        };
        own.add(OUTER, files.show(MANIFEST), document.root.at.file.text.clone().into_bytes());
        own.add(OWN_NAME, String::new(), zone.clone().into_bytes());
        shared.iter().for_each(|(path, bytes)| own.add(path, files.show(path), bytes.clone()));
        let own = if files.is_copying() { own.copying() } else { own };
        match load_files(&own, zone, builder.clone()) {
            Ok(mut loaded) => {
                report.merge(std::mem::take(&mut loaded.warnings));
                first.get_or_insert(loaded);
            }
            Err(problems) => report.merge(problems),
        }
        folder.iter().for_each(|folder| {
            own.used().iter().for_each(|path| files.keep(format!("{folder}/{path}")))
        });
    }
    let (warnings, zones) = (report.finish(), zones.into_iter().map(|it| it.0).collect());
    match first.filter(|_| warnings.error_count() == 0) {
        Some(first) => Ok(LoadedWorld { name, zones, warnings, paths: files.used(), ..first }),
        None => Err(warnings),
    }
}

fn declared<'a>(document: &'a Document, report: &Report) -> Vec<(String, &'a Entry)> {
    let mut zones: Vec<(String, &Entry)> = Vec::new();
    let Some(Entry { value: node, .. }) = document.root.entry("zones") else { return zones };
    if !matches!(node.kind, Kind::Table { .. })
        || !(1..=limits::ZONES).contains(&node.entries().len())
    {
        report.add(node.expected(&format!("1 to {} tables such as [zones.island]", limits::ZONES)));
    }
    for entry in node.entries().iter().take(limits::ZONES) {
        let name = entry.key.trim().to_lowercase();
        let is_plain = (1..=32).contains(&name.len())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        if is_plain && zones.iter().all(|it| it.0 != name) {
            zones.push((name, entry));
        } else {
            let problem =
                Problem::error(&entry.at, format!("{} cannot name this zone", quote(&entry.key)));
            report.add(problem.with_help("use up to 32 of a-z, 0-9 and -, each name once"));
        }
    }
    zones
}

/// A folder inside the world's, with its path, or else a bundled world.
fn folder_of(node: &Node, files: &Files) -> Result<(Files, Option<String>), Problem> {
    let written = node.text()?;
    let folder = files
        .find_inside(written)
        .ok()
        .filter(|it| !it.is_empty() && files.find(&format!("{it}/{MANIFEST}")).is_ok());
    match (folder, Source::bundled(written)) {
        (Some(folder), _) => Ok((files.inside(&folder), Some(folder))),
        (None, Some(bundled)) => Ok((bundled.files(), None)),
        (None, None) => {
            let bundled = Vec::from_iter(Source::bundled_names()).join(", ");
            let help = format!(
                "give a folder inside this one that holds a world.toml, or a bundled world: {bundled}"
            );
            Err(Problem::error(&node.at, format!("there is no world {}", quote(written)))
                .with_help(help))
        }
    }
}

fn shared_files(files: &Files, report: &Report) -> Vec<(String, Vec<u8>)> {
    let mut waiting = Vec::from_iter(
        SHARED.iter().filter_map(|it| Some((files.find(it).ok()?, (*it).to_owned()))),
    );
    let (mut shared, mut room) = (Vec::new(), limits::SHARED_FILES);
    while let Some((path, name)) = waiting.pop() {
        let fail =
            |cause: String| report.add(Problem::error(&Place::whole(files.show(&path)), cause));
        let Some(left) = room.checked_sub(1) else {
            fail(format!("zones share at most {} files and folders", limits::SHARED_FILES));
            break;
        };
        room = left;
        match files.list(&path) {
            Ok(inside) if files.is_on_disk() || !inside.is_empty() => {
                let inside = inside.iter().filter(|it| !is_litter(it));
                waiting.extend(inside.map(|it| (format!("{path}/{it}"), format!("{name}/{it}"))));
            }
            _ => match files
                .find_inside(&path)
                .and_then(|path| files.read(&path, limits::SHARED_FILE_BYTES))
            {
                Ok(bytes) => shared.push((name, bytes.into_owned())),
                Err(error) => fail(format!("cannot read the file: {error}")),
            },
        }
    }
    shared
}

impl Outer {
    /// `None` unless these are the files of a zone.
    pub(super) fn of(files: &Files) -> Option<Self> {
        let zone = String::from_utf8_lossy(&files.read_added(OWN_NAME)?).into_owned();
        // Its mistakes have been reported with its world's.
        let document =
            Document::parse(files.show(OUTER), &files.read_added(OUTER)?, &Report::default());
        Some(Self { document, zone })
    }

    pub(super) fn add_to<'a>(&'a self, manifest: &mut Manifest<'a>, report: &'a Report) {
        let own =
            declared(&self.document, &Report::default()).into_iter().find(|it| it.0 == self.zone);
        let entities = own.and_then(|it| it.1.value.entry("entities")).map(|it| &it.value);
        manifest.entities.extend(entities::read_all(entities, report));
        let Some(Entry { value: node, .. }) = self.document.root.entry("rulesets") else { return };
        let own = manifest.rulesets.take().map(|it| it.0);
        let mut names = own.as_ref().and_then(Value::as_list).unwrap_or_default().to_vec();
        for name in node.items().iter().filter_map(|it| report.keep(it.text())).map(Value::from) {
            names.extend((!names.contains(&name)).then_some(name));
        }
        manifest.rulesets = Some((Value::List(names), node));
    }

    /// Each portal and edge must lead to a zone that there is.
    pub(super) fn check_ways(&self, manifest: &Manifest<'_>, types: &Types, report: &Report) {
        let zones =
            Vec::from_iter(declared(&self.document, &Report::default()).into_iter().map(|it| it.0));
        for (name, prop) in Template::flatten(&manifest.entities)
            .into_iter()
            .flat_map(|it| &it.props)
            .chain(types.props())
        {
            let leads = |key: &&String| {
                name == "edges" || name == "portal" && key.eq_ignore_ascii_case("zone")
            };
            let named = prop
                .value
                .as_map()
                .into_iter()
                .flatten()
                .filter(|it| leads(&it.0))
                .filter_map(|it| it.1.as_str());
            for zone in named.filter(|it| !zones.contains(&it.trim().to_lowercase())) {
                let problem =
                    Problem::error(&prop.node.at, format!("there is no zone {}", quote(zone)));
                report.add(problem.with_help(format!("the zones are {}", zones.join(", "))));
            }
        }
    }
}
