//! World folders: `world.toml`, `types/*.toml` and what they name, read into rules and entities.
//!
//! Reading never stops at a mistake. Each part reports what is wrong with it and hands on what was
//! right, and a check that rests on a faulty part is skipped, so that one mistake is shown once.

mod assets;
mod create;
mod document;
mod entities;
mod files;
mod group;
mod kits;
mod limits;
mod links;
mod manifest;
mod models;
mod problem;
mod props;
mod rehearsal;
mod render;
mod scatter;
mod source;
mod syntax;
mod table;
mod terrain;
#[cfg(test)]
mod tests;
mod text;
mod types;
mod zones;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use demesne_domains::{NewEntity, Rules, RulesBuilder};

pub(crate) use assets::Assets;
pub(crate) use create::{CreateError, Created, Heightmap, create, create_from};
pub(crate) use files::is_litter;
pub(crate) use group::read_group;
pub use links::Links;
pub use problem::{Problem, Problems, Severity};
pub use source::{Source, SourceError, bundle};
#[doc(hidden)]
pub use text::decode as decode_text;
pub(crate) use text::escape;

use document::Document;
use files::Files;
use kits::KitFiles;
use manifest::Manifest;
use problem::Report;
use rehearsal::Rehearsal;
use types::Types;

const MANIFEST: &str = "world.toml";
/// What the root's `terrain` property calls the ground of `[terrain]`.
pub(crate) const GROUND: &str = "ground";

/// A world folder with no mistakes in it.
#[non_exhaustive]
pub struct LoadedWorld {
    /// What the world is called.
    pub name: String,
    /// The names of its zones, if it declares any. The rest of this is then of the one that was
    /// [asked for](Source::zone), or else of the first.
    pub zones: Vec<String>,
    /// Its settings, types and terrain, which take effect at every start.
    pub rules: Arc<Rules>,
    /// The children of the root, in order. They seed an empty store, once.
    pub entities: Vec<NewEntity>,
    /// The references between them, which are made once they all exist.
    pub links: Links,
    /// What is allowed, but was probably not meant.
    pub warnings: Problems,
    pub(crate) assets: Assets,
    /// The files that it was read from.
    pub(crate) paths: BTreeSet<String>,
    /// Their bytes, if those were asked for.
    pub(crate) copy: Option<Copies>,
}

/// The files of a world, by path.
pub(crate) type Copies = BTreeMap<String, Vec<u8>>;

/// Reads a world, adding its settings, types and terrain to a `builder` that has the kits already.
///
/// # Errors
/// Every mistake in every file, with the warnings among them.
pub fn load(source: &Source, builder: RulesBuilder) -> Result<LoadedWorld, Problems> {
    load_copying(source, builder, false)
}

/// As [`load`]. If it `copies`, it keeps the very bytes that it has read.
pub(crate) fn load_copying(
    source: &Source,
    builder: RulesBuilder,
    copies: bool,
) -> Result<LoadedWorld, Problems> {
    let files = if copies { source.files().copying() } else { source.files() };
    load_part(&files, &source.name(), source.1.as_deref(), builder)
}

pub(crate) fn load_copy(copy: Copies, builder: RulesBuilder) -> Result<LoadedWorld, Problems> {
    let contents = copy.into_iter().map(|(path, bytes)| (path, bytes.into())).collect();
    load_files(&Files::in_memory("recorded", contents), "recorded", builder)
}

fn load_files(
    files: &Files,
    default_name: &str,
    builder: RulesBuilder,
) -> Result<LoadedWorld, Problems> {
    load_part(files, default_name, None, builder)
}

fn load_part(
    files: &Files,
    default_name: &str,
    zone: Option<&str>,
    builder: RulesBuilder,
) -> Result<LoadedWorld, Problems> {
    let report = Report::default();
    let document = Document::read(files, MANIFEST, &report);
    if !manifest::is_of_known_format(&document, &report) {
        return Err(report.finish());
    }
    // Among a zone's own keys, `zones` is reported as unknown.
    let outer = zones::Outer::of(files);
    if outer.is_none() && (zone.is_some() || document.root.entry("zones").is_some()) {
        return match report.error_count() {
            0 => zones::load(files, &document, default_name, zone, &builder),
            _ => Err(report.finish()),
        };
    }
    let mut manifest = Manifest::read(&document, files, &report);
    let mut types = Types::read(files, &report);
    if let Some(outer) = &outer {
        outer.add_to(&mut manifest, &report);
        outer.check_ways(&manifest, &types, &report);
    }

    let (builder, broken_models) = models::declare(files, builder, &report);
    let mut builder = builder.with_settings(manifest.settings.clone());
    let ground = manifest.terrain.take().map(|(terrain, node)| (Arc::new(terrain), node));
    let mut kits = KitFiles::new(files, ground.as_ref().map(|it| it.0.clone()), &report);
    builder = kits.load(builder);
    if let Some((terrain, node)) = ground {
        builder = builder.with_terrain(GROUND, terrain);
        types.give_root("terrain", GROUND.into(), node, &report);
    }
    for (name, terrain) in manifest.terrains.drain(..) {
        builder = builder.with_terrain(&name, terrain);
    }
    if let Some((rulesets, node)) = manifest.rulesets.take() {
        types.give_root("rulesets", rulesets, node, &report);
    }
    let (rules, errors) = types.declare(builder).build_partial();
    for error in errors {
        if !types.explain(&error, &rules, &report) {
            manifest.explain(&error, &rules, &types, &report);
        }
    }
    types.check_types(&rules, &report);
    kits.run_checks(&rules);

    let rules = Arc::new(rules);
    let (entities, links) = Rehearsal::new(&rules, &types, &report).run(&manifest, &mut kits);
    let is_sound = report.error_count() == 0;
    models::report_broken(broken_models, files, &rules, &entities, &report);
    let mut assets = Assets::read(files, &report);
    kits.served.into_iter().for_each(|(path, bytes)| assets.add(path, bytes, files, &report));
    // A missing model that something collides with has had its error.
    for (name, prop) in types.props().filter(|_| is_sound) {
        assets.check_named(name, prop, files, &report);
    }
    let problems = report.finish();
    if problems.error_count() > 0 {
        return Err(problems);
    }
    let name = manifest.name.unwrap_or_else(|| default_name.to_owned());
    let (paths, copy) = (files.used(), files.take_copy());
    Ok(LoadedWorld {
        name,
        zones: Vec::new(),
        rules,
        entities,
        links,
        warnings: problems,
        assets,
        paths,
        copy,
    })
}
