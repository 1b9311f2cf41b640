use std::fs;
use std::path::Path;

use super::*;

fn make(
    folder: &Path,
    from: impl AsRef<Path>,
    map: Option<&Heightmap>,
) -> Result<LoadedWorld, CreateError> {
    create(folder, &Source::parse(from.as_ref()).unwrap(), map, &builder)?;
    Ok(sound(load(&Source::parse(folder).unwrap(), builder())))
}

/// A raw heightmap that rises along x from black.
fn ramp(path: &Path, [columns, rows]: [u32; 2], height_range: [f32; 2]) -> Heightmap {
    fs::write(path, (0..columns * rows).map(|at| (at % columns) as u8).collect::<Vec<_>>())
        .unwrap();
    let (size, height_range) = (Some([columns, rows]), Some(height_range));
    Heightmap { path: path.into(), cell_size: Some(2.0), height_range, size }
}

#[test]
fn a_copy_differs_from_its_template_only_in_its_name() {
    let scratch = tempfile::tempdir().unwrap();
    for name in Source::bundled_names() {
        let folder = scratch.path().join(name).join("Åsa's isle");
        assert_eq!(make(&folder, name, None).unwrap().name, "Åsa's isle");
        let files = Source::parse(name).unwrap().files();
        load_files(&files, name, builder()).unwrap();
        for path in files.used() {
            let original = text::decode(&files.read(&path, u64::MAX).unwrap()).0;
            let expected = original.replace(&format!("name = \"{name}\""), "name = \"Åsa's isle\"");
            assert_eq!(text::decode(&fs::read(folder.join(path)).unwrap()).0, expected);
        }
    }
}

#[test]
fn a_heightmap_is_copied_in_and_starts_at_zero() {
    let scratch = tempfile::tempdir().unwrap();
    let map = ramp(&scratch.path().join("my 'map'.raw"), [256, 3], [-20.0, 80.0]);
    let folder = scratch.path().join("w");
    fs::create_dir(&folder).unwrap();
    let world = make(&folder, "blank", Some(&map)).unwrap();
    assert_eq!((height(&world, 0.0, 0.0), height(&world, 510.0, 4.0)), (-20.0, 80.0));
    assert_eq!(fs::read(folder.join("heightmap.raw")).unwrap(), fs::read(map.path).unwrap());
    assert!(fs::read_to_string(folder.join("world.toml")).unwrap().contains("# [players]"));
}

#[test]
fn the_demo_fits_onto_any_heightmap() {
    let scratch = tempfile::tempdir().unwrap();
    for (size, range, has_trees) in [
        ([2, 2], [0.0, 100.0], false),
        ([200, 120], [-20.0, 80.0], true),
        ([90, 90], [500.0, 900.0], false),
    ] {
        let map = ramp(&scratch.path().join("a.raw"), size, range);
        let world = make(&scratch.path().join(size[0].to_string()), "demo", Some(&map)).unwrap();
        assert_eq!(world.entities.iter().any(|entity| entity.type_name == "pine"), has_trees);
        seeded(&world).join("Ada").unwrap();
    }
}

#[test]
fn a_folder_is_copied_without_its_data_however_its_terrain_is_written() {
    let scratch = tempfile::tempdir().unwrap();
    let template = scratch.path().join("template");
    fs::create_dir_all(template.join("data")).unwrap();
    fs::write(template.join("data/admin.token"), "secret").unwrap();
    fs::write(template.join("old.r8"), [0; 4]).unwrap();
    let map = ramp(&scratch.path().join("a.raw"), [4, 4], [3.0, 9.0]);
    let forms =
        ["", "terrain = { image = 'old.r8' }", "terrain.size = 8\nseed = 1\nterrain.height = 1"];
    for (index, form) in forms.into_iter().enumerate() {
        fs::write(template.join("world.toml"), form).unwrap();
        let folder = scratch.path().join(index.to_string());
        assert_eq!(height(&make(&folder, &template, Some(&map)).unwrap(), 0.0, 6.0), 3.0);
        assert_eq!(folder.read_dir().unwrap().count(), 2);
    }
}

#[test]
fn a_failure_changes_nothing_on_disk() {
    let scratch = tempfile::tempdir().unwrap();
    let mut map = ramp(&scratch.path().join("a.raw"), [4, 3], [0.0, 1.0]);
    let folder = scratch.path().join("deep/w");
    assert!(matches!(make(scratch.path(), "blank", None), Err(CreateError::Occupied(_))));
    assert!(matches!(make(&map.path, "blank", None), Err(CreateError::Occupied(_))));
    map.cell_size = Some(30_000.0);
    assert!(matches!(make(&folder, "blank", Some(&map)), Err(CreateError::Unsound(_))));
    map.size = None;
    assert!(matches!(make(&folder, "blank", Some(&map)), Err(CreateError::Heightmap(..))));
    let unwritable = folder.join("x".repeat(300));
    assert!(matches!(make(&unwritable, "blank", None), Err(CreateError::Write(..))));
    assert_eq!(scratch.path().read_dir().unwrap().count(), 1);
}
