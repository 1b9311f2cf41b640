//! Each crate depends only on what docs/architecture.md allows it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::{cargo, stdout_of};

const ANYTHING: &[&str] = &["*"];

/// A crate that is added must be given its place here.
const MAY_USE: &[(&str, &[&str])] = &[
    ("protocol", &[]),
    ("physics", &[]),
    ("domains", &["physics"]),
    ("gameplay", &["domains", "physics"]),
    ("level", &["gameplay", "domains", "physics"]),
    ("shooter", &["level", "gameplay", "domains", "physics"]),
    ("voxel", &["gameplay", "domains", "physics"]),
    ("script", &["domains", "physics"]),
    ("import", &["level", "gameplay", "domains", "physics"]),
    ("persistence", &["domains"]),
    (
        "server",
        &[
            "protocol",
            "physics",
            "domains",
            "gameplay",
            "level",
            "shooter",
            "voxel",
            "script",
            "import",
            "persistence",
        ],
    ),
    ("client-lib", &["protocol", "physics"]),
    ("admin", &["client-lib"]),
    ("render", &[]),
    ("client", ANYTHING),
    ("ctf", ANYTHING),
    ("bench", ANYTHING),
    ("fuzz", ANYTHING),
    ("tests", ANYTHING),
];

#[test]
fn each_crate_uses_only_the_crates_below_it() {
    let metadata = stdout_of(cargo().args(["metadata", "--format-version=1", "--no-deps"]));
    let metadata: Value = serde_json::from_str(&metadata).unwrap();
    let allowed = BTreeMap::from_iter(MAY_USE.iter().copied());
    let ours = |package: &Value| {
        package["name"].as_str().unwrap().strip_prefix("demesne-").map(str::to_owned)
    };

    let packages = metadata["packages"].as_array().unwrap();
    assert_eq!(packages.len(), allowed.len());
    for package in packages {
        let name = ours(package).unwrap();
        let may_use = allowed[name.as_str()];
        for used in package["dependencies"].as_array().unwrap().iter().filter_map(ours) {
            assert!(
                may_use == ANYTHING || may_use.contains(&used.as_str()),
                "{name} may not use {used}"
            );
        }
    }
}

#[test]
fn the_simulation_pulls_in_nothing_that_does_io() {
    for name in
        ["physics", "domains", "gameplay", "level", "shooter", "voxel", "script", "protocol"]
    {
        let all = dependencies_of(name);
        for banned in ["tokio", "tonic", "sqlx", "wgpu", "getrandom"] {
            assert!(!all.contains(banned), "{name} depends on {banned}");
        }
    }
}

#[test]
fn a_client_does_not_pull_in_the_server() {
    let all = dependencies_of("client-lib");
    assert!(all.contains("tonic"));
    for banned in ["demesne-domains", "rapier3d", "sqlx", "wgpu"] {
        assert!(!all.contains(banned), "the client library depends on {banned}");
    }
}

/// All that is linked into the crate when it is built by itself.
fn dependencies_of(name: &str) -> BTreeSet<String> {
    let tree = stdout_of(cargo().args([
        "tree",
        "--edges=normal",
        "--prefix=none",
        "-p",
        &format!("demesne-{name}"),
    ]));
    tree.lines().filter_map(|line| line.split(' ').next()).map(str::to_owned).collect()
}
