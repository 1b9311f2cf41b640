//! World folders, as their authors meet them.

mod bundled;
mod contents;
mod creating;
mod demo;
mod grounds;
mod heightmaps;
mod labels;
mod levels;
mod looks;
mod mistakes;
mod models;
mod saved_forms;
mod sources;

use demesne_domains::Harness;

use super::*;

fn builder() -> RulesBuilder {
    demesne_gameplay::with_rulesets(Rules::builder())
        .with_kit(demesne_level::Levels)
        .with_kit(demesne_shooter::Shooter::default())
        .with_kit(demesne_voxel::Voxel)
        .with_kit(demesne_script::Scripts)
}

/// Loads the folder `w`, which holds these paths and contents.
fn load_folder(files: &[(&str, &[u8])]) -> Result<LoadedWorld, Problems> {
    let contents = files.iter().map(|&(path, bytes)| (path.to_owned(), bytes.to_vec().into()));
    load_files(&Files::in_memory("w", contents.collect()), "w", builder())
}

fn load_text(world: &str, types: &str) -> Result<LoadedWorld, Problems> {
    load_folder(&[("world.toml", world.as_bytes()), ("types/a.toml", types.as_bytes())])
}

#[track_caller]
fn sound(result: Result<LoadedWorld, Problems>) -> LoadedWorld {
    let world = result.unwrap_or_else(|problems| panic!("{problems}"));
    assert!(world.warnings.is_empty(), "{}", world.warnings);
    world
}

/// There is one problem for each of `expected`: where it starts, and a part of its message or help.
#[track_caller]
fn check(result: Result<LoadedWorld, Problems>, expected: &[(&str, &str)]) {
    let problems = result.map_or_else(|problems| problems, |world| world.warnings);
    assert_eq!(problems.iter().len(), expected.len(), "{problems}");
    for (problem, (place, words)) in problems.iter().zip(expected) {
        let line = format!("{problem}; {}", problem.help().unwrap_or_default()).replace('\\', "/");
        assert!(line.contains(place) && line.contains(words), "{place} {words}\n{problems}");
    }
}

fn seeded(world: &LoadedWorld) -> Harness {
    let mut harness = Harness::new(world.rules.clone());
    for entity in &world.entities {
        harness.create(entity.clone()).unwrap();
    }
    for op in world.links.ops(&harness) {
        harness.admin(op).unwrap();
    }
    harness
}

#[track_caller]
fn height(world: &LoadedWorld, x: f32, z: f32) -> f32 {
    world.rules.terrain(GROUND).unwrap().height(x, z).unwrap()
}
