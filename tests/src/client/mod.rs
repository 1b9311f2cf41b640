//! The real `world-client`.

mod assets;
#[cfg(target_os = "linux")]
mod blocks;
#[cfg(target_os = "linux")]
mod desktop;
mod headless;
#[cfg(target_os = "linux")]
mod watch;
#[cfg(target_os = "linux")]
mod window;

use std::fs;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempDir;

use crate::support::{command, stderr_of_failure};

/// As little as a software adapter can be asked to draw.
const FRUGAL: &str = "
view-distance = 60
[graphics]
antialiasing = 'off'
shadows.cascades = 0
bloom = false
water-reflections = false
grass-distance = 0
";

/// A folder of settings and saves.
struct Home(TempDir);

impl Home {
    fn new(settings: &str) -> Self {
        let home = TempDir::new().unwrap();
        fs::write(home.path().join("settings.toml"), settings).unwrap();
        Self(home)
    }

    /// `world-client` with these words, and with no display unless it is given one.
    fn client(&self, words: &str) -> Command {
        let mut client = command("world-client");
        client.args(words.split_whitespace()).current_dir(self.0.path());
        client.env("DEMESNE_HOME", self.0.path()).env("XDG_RUNTIME_DIR", self.0.path());
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "DEMESNE_PASSWORD"] {
            client.env_remove(name);
        }
        client
    }
}

/// A software adapter takes every core, so two at once would only slow each other.
fn turn_to_draw() -> MutexGuard<'static, ()> {
    static DRAWING: Mutex<()> = Mutex::new(());
    DRAWING.lock().unwrap_or_else(PoisonError::into_inner)
}

#[test]
fn a_mistake_on_the_command_line_or_in_the_settings_is_named() {
    for (settings, words, expected) in [
        ("", "--size 0x9", "1920x1080"),
        ("", "--headless", "--frames"),
        ("", "--frames 0", "--frames"),
        ("", "--connect here --host demo", "cannot be used with"),
        ("", "--turn nan", "from -100 to 100"),
        ("", "--hold forwards", "no control \"forwards\", only forward,"),
        ("\nvolume = 11", "", "settings.toml:2: volume is a number from 0 to 1"),
    ] {
        let stderr = stderr_of_failure(&mut Home::new(settings).client(words));
        assert!(stderr.contains(expected), "{words}: {stderr}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_graphics_adapter_or_no_display_it_says_what_to_do() {
    let home = Home::new("");
    let mut client = home.client("--headless --frames 1");
    let nothing = home.0.path().join("no-driver.json");
    client.env("VK_DRIVER_FILES", &nothing).env("VK_ICD_FILENAMES", &nothing);
    let stderr = stderr_of_failure(&mut client);
    assert!(
        stderr.contains("no graphics adapter was found") && stderr.contains("mesa"),
        "{stderr}"
    );
    let stderr = stderr_of_failure(&mut home.client(""));
    assert!(stderr.contains("cannot open a window") && stderr.contains("--headless"), "{stderr}");
}
