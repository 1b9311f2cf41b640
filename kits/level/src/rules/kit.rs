//! Reads `level.toml` and `level.bake` from a world's folder into its rules.

use std::sync::Arc;

use demesne_domains::kit::{Fault, Folder, Kit, Spot};
use demesne_domains::{Aabb, NewEntity, Rules, RulesBuilder, TypeDeclaration, Value, Vec3};
use demesne_gameplay::{Grids, mechanism_types};
use demesne_physics::math::yaw_rotation;

use super::fixtures::{Plan, SOLID, collider_name};
use super::navigation::LevelGrids;
use super::{Installed, LevelRules, NAME};
use crate::{Bake, Level, LevelEntity, Probe, Scenery, limits};

/// With no heightfield, the domain's floor is this far under the level, clear of its grass.
const FLOOR_DEPTH_M: f32 = 0.35;
/// And the domain reaches this far to each side, and above.
const MARGIN_M: f32 = 128.0;
const REBAKE: &str = "run `world-server bake` on the world's folder";

/// The kit of brush levels. A world that has a `level.toml` gets the ruleset `level`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Levels;

impl Levels {
    /// The level's file in a world's folder.
    pub const FILE: &str = "level.toml";
    /// Its bake's.
    pub const BAKE_FILE: &str = "level.bake";

    /// The level that `rules` have, if any.
    pub fn scenery(rules: &Rules) -> Option<&Arc<Scenery>> {
        rules.resource::<Arc<Installed>>().map(|it| &it.scenery)
    }

    /// Adds a level to `rules`, for a game that has no folder. Returns the entities that are to seed
    /// the root, in order. The root's `rulesets` must name `level`.
    pub fn install(rules: RulesBuilder, scenery: Scenery) -> (RulesBuilder, Vec<NewEntity>) {
        let (rules, seeds) = install(rules, Arc::new(scenery), false);
        (rules, seeds.into_iter().map(|(entity, _)| entity).collect())
    }
}

impl Kit for Levels {
    fn load(&self, folder: &mut dyn Folder, rules: RulesBuilder) -> RulesBuilder {
        let Some(document) = folder.toml(Self::FILE) else {
            let is_unreadable = folder.has(Self::FILE);
            return if is_unreadable { stand_in(rules) } else { rules };
        };
        let (level, mut faults) = Level::read(&document);
        check_against_types(folder, &level);
        serve_textures(folder, &level);
        let scenery = Scenery::new(level).map_err(|more| faults.extend(more));
        let scenery = scenery.ok().filter(|_| faults.is_empty());
        faults.into_iter().for_each(|fault| folder.report(fault.in_file(Self::FILE)));
        let Some(scenery) = scenery else { return stand_in(rules) };

        let has_ground = folder.ground().is_some();
        if has_ground && scenery.land.is_some() {
            let at = Spot::file(Self::FILE).key("heightfield");
            folder.report(at.fault("world.toml has a [terrain] too").with_help("keep one of them"));
        }
        let scenery = Arc::new(with_bake(scenery, folder));
        let file = scenery.to_bytes();
        let path = format!("level/{:016x}", xxhash_rust::xxh3::xxh3_64(&file));
        folder.serve(&path, file);
        let (rules, seeds) = install(rules, scenery, has_ground);
        for (entity, mut at) in seeds {
            at.file = Some(Self::FILE.to_owned());
            folder.seed(entity, at);
        }
        rules.with_base_type(TypeDeclaration::new("world").with(NAME, path))
    }
}

/// So that what names the ruleset or its types is not wrong too.
fn stand_in(rules: RulesBuilder) -> RulesBuilder {
    match Scenery::new(Level::default()) {
        Ok(empty) => install(rules, Arc::new(empty), true).0,
        Err(_) => rules,
    }
}

fn install(
    mut rules: RulesBuilder,
    scenery: Arc<Scenery>,
    has_ground: bool,
) -> (RulesBuilder, Vec<(NewEntity, Spot)>) {
    let (plan, mut world) = (Plan::of(&scenery), TypeDeclaration::new("world"));
    if let Some(land) = &scenery.land {
        (rules, world) = (rules.with_terrain(NAME, land.clone()), world.with("terrain", NAME));
    } else if !has_ground {
        world = world.with("bbox", extent(&scenery));
    }
    if !has_ground || scenery.level().sky.is_some() {
        let (hour, latitude) = scenery.level().sky.map_or((0.0, 0.6), |it| (it.hour, it.latitude));
        let sky = [("day-length", 0.into()), ("hour", hour.into()), ("latitude", latitude.into())];
        world = world.with("sky", Value::map(sky));
    }
    let types = [
        world,
        TypeDeclaration::new(SOLID).with("mode", "fixed"),
        TypeDeclaration::new("start").extending("spawn-point").with("mode", "fixed"),
    ];
    rules = types.into_iter().chain(mechanism_types()).fold(rules, RulesBuilder::with_base_type);

    let mut seeds = Vec::new();
    for (&key, planned) in &plan.fixtures {
        if let Some(shape) = &planned.collider {
            rules = rules.with_collider(&collider_name(key), shape.clone());
        }
        seeds.push((planned.entity.clone(), planned.at.clone()));
    }
    let placed = scenery.level().entities.iter().enumerate().filter(|(_, it)| !it.is(Probe::KIND));
    seeds.extend(
        placed.filter_map(|(index, it)| {
            Some((seed(it)?, Spot::default().key("entities").item(index)))
        }),
    );
    let (lookouts, last_grid) = Default::default();
    let installed = Arc::new(Installed { scenery, plan, lookouts, last_grid });
    let rules = rules.with_resource(Grids::new(LevelGrids(installed.clone())));
    (rules.with_resource(installed.clone()).with_ruleset(LevelRules(installed)), seeds)
}

fn seed(declared: &LevelEntity) -> Option<NewEntity> {
    let mut entity = NewEntity::of(declared.kind.trim()).at(declared.pos?);
    (entity.orientation, entity.props) = (declared.yaw.map(yaw_rotation), declared.props.clone());
    Some(entity)
}

fn extent(scenery: &Scenery) -> Value {
    let points = scenery.level().entities.iter().filter_map(|it| it.pos);
    let Aabb { min, max } = points.fold(scenery.bounds(), |all, it| all.union(&Aabb::new(it, it)));
    let (min, max) = (min - Vec3::new(MARGIN_M, FLOOR_DEPTH_M, MARGIN_M), max + MARGIN_M);
    [min.x, min.y, min.z, max.x, max.y, max.z].into()
}

fn with_bake(scenery: Scenery, folder: &mut dyn Folder) -> Scenery {
    let at = Spot::file(Levels::BAKE_FILE);
    let (scenery, fault) =
        match folder.bytes(Levels::BAKE_FILE, limits::PACKED_BYTES).map(|it| Bake::from_bytes(&it))
        {
            Some(Ok(bake)) => (scenery.with_bake(bake), "the bake is stale".to_owned()),
            Some(Err(error)) => (scenery, format!("the bake cannot be read, as {error}")),
            None => (scenery, "the level is not baked".to_owned()),
        };
    let lacks = match (scenery.light(), scenery.visibility()) {
        (Some(_), Some(_)) => return scenery,
        (None, Some(_)) => "its light casts no shadows",
        (Some(_), None) => "its walls hide nothing from clients",
        (None, None) => "its light casts no shadows, and its walls hide nothing from clients",
    };
    folder.report(at.warning(format!("{fault}, so {lacks}")).with_help(REBAKE));
    scenery
}

fn serve_textures(folder: &mut dyn Folder, level: &Level) {
    for (name, path) in
        level.materials.iter().filter_map(|(name, it)| Some((name, it.texture.as_ref()?)))
    {
        let at = Spot::file(Levels::FILE).key("materials").key(name).key("texture");
        // Nothing else is handed out, so that a level cannot name an author's private files.
        let is_image = [".png", ".jpg", ".jpeg"].iter().any(|it| path.to_lowercase().ends_with(it));
        match is_image.then(|| folder.bytes(path, limits::TEXTURE_BYTES)) {
            Some(Some(bytes)) => folder.serve(path, bytes),
            Some(None) => folder.report(at.warning("clients will not find this file")),
            None => folder.report(at.fault("a texture is a .png or .jpg file")),
        }
    }
}

fn check_against_types(folder: &mut dyn Folder, level: &Level) {
    let kinds = level.entities.iter().map(|it| LevelEntity::of(&it.kind)).collect();
    let level = Level { entities: kinds, ..Level::default() };
    folder.check_later(Box::new(move |rules| {
        let faults = level.unknown_kinds(&Vec::from_iter(rules.entity_types().map(|it| it.name())));
        let faults = faults.into_iter().chain(check_that_it_runs(rules)).chain(prepare_grid(rules));
        faults.map(|fault| fault.in_file(Levels::FILE)).collect()
    }));
}

fn check_that_it_runs(rules: &Rules) -> Option<Fault> {
    let warning = Spot::default().warning("the world does not run the ruleset \"level\"");
    (!runs(rules, NAME)).then(|| warning.with_help("add it to `rulesets` in world.toml"))
}

/// So that no tick has to wait for it.
fn prepare_grid(rules: &Rules) -> Option<Fault> {
    let level = rules.resource::<Arc<Installed>>().filter(|it| !it.scenery.parts.is_empty())?;
    let settings = rules.entity_type("world").ok()?.prop("navigation").cloned();
    let error = runs(rules, "actors").then(|| level.grid(rules, (settings, Vec::new())))?.err()?;
    Some(Spot::default().warning(format!("actors cannot find their way in it: {error}")))
}

fn runs(rules: &Rules, ruleset: &str) -> bool {
    let names = rules.entity_type("world").ok().and_then(|it| it.prop("rulesets")?.as_list());
    names.unwrap_or_default().contains(&ruleset.into())
}
