//! Finds the binaries of other packages, which cargo does not tell a test about.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use serde_json::Value;

/// Asking cargo to build them also makes sure that none is stale.
static BUILT: LazyLock<BTreeMap<String, PathBuf>> = LazyLock::new(|| {
    let mut build = cargo();
    build.args(["build", "--workspace", "--bins", "--examples", "--message-format=json"]);
    build.args((!cfg!(debug_assertions)).then_some("--release"));
    let artifact = |line: &str| {
        let message: Value = serde_json::from_str(line).ok()?;
        Some((
            message["target"]["name"].as_str()?.to_owned(),
            message["executable"].as_str()?.into(),
        ))
    };
    stdout_of(&mut build).lines().filter_map(artifact).collect()
});

/// One of the workspace's binaries or examples: from the folder `DEMESNE_BIN`, if that is set.
pub(crate) fn command(name: &str) -> Command {
    let mut command = Command::new(
        std::env::var_os("DEMESNE_BIN")
            .map_or_else(|| BUILT[name].clone(), |it| PathBuf::from(it).join(name)),
    );
    command.stdin(Stdio::null()).env_remove("RUST_LOG").env_remove("DEMESNE_DATABASE");
    command
}

pub(crate) fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(env!("CARGO_MANIFEST_DIR"));
    // Build scripts that watch these would otherwise run again.
    for (name, _) in std::env::vars()
        .filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        cargo.env_remove(name);
    }
    cargo
}

#[track_caller]
pub(crate) fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// The command must fail with an exit code of its own: neither a panic's nor a signal.
#[track_caller]
pub(crate) fn stderr_of_failure(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(
        matches!(output.status.code(), Some(1 | 2)),
        "{command:?} gave {}: {stderr}",
        output.status
    );
    stderr
}
