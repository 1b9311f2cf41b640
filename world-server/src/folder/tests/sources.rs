use std::fs;

use super::*;

#[test]
fn a_folder_or_its_world_toml_is_found_again_by_its_locator() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("demo");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("World.toml"), "").unwrap();

    let source = Source::parse(folder.join("../demo")).unwrap();
    assert_eq!(Source::parse(folder.join("World.toml")).unwrap(), source);
    assert_eq!(Source::parse(source.locator()).unwrap(), source);
    assert!(std::path::Path::new(&source.locator()).is_absolute());
    assert!(sound(load(&source, builder())).entities.is_empty());

    let bundled = Source::parse("Demo").unwrap();
    assert_ne!(bundled, source);
    assert_eq!((bundled.to_string(), bundled.locator()), ("demo".into(), "bundled:demo".into()));
}

#[test]
fn what_is_no_world_is_told_which_worlds_are_bundled() {
    let scratch = tempfile::tempdir().unwrap();
    let unknown = Source::parse("dem").unwrap_err().to_string();
    assert!(unknown.contains("did you mean \"demo\"") && unknown.contains("blank, demo"));
    let empty = Source::parse(scratch.path()).unwrap_err().to_string();
    assert!(empty.contains("holds no world.toml") && empty.contains("blank, demo"));
}

#[test]
fn no_path_leads_out_of_the_folder() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, outside) = (scratch.path().join("w"), scratch.path().join("a.raw"));
    fs::create_dir(&folder).unwrap();
    fs::write(&outside, [0; 4]).unwrap();
    let check_refused = |path: &str| {
        fs::write(folder.join("world.toml"), format!("[terrain]\nimage = '{path}'")).unwrap();
        check(load(&Source::parse(&folder).unwrap(), builder()), &[(":2:9", "outside")]);
    };
    for path in ["../a.raw", "..\\a.raw", "C:\\a.raw", outside.to_str().unwrap()] {
        check_refused(path);
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.join("link.raw")).unwrap();
        check_refused("link.raw");
    }
}

#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let scratch = tempfile::tempdir().unwrap();
    let file = fs::File::create(scratch.path().join("world.toml")).unwrap();
    file.set_len(limits::TEXT_BYTES + 1).unwrap();
    check(load(&Source::parse(scratch.path()).unwrap(), builder()), &[("error", "32 MiB")]);
}
