//! The command line.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{CommandFactory, FromArgMatches, Parser};
use demesne_client_lib::ClientOptions;
use demesne_render::GraphicsSettings;
use glam::UVec2;
use tracing_subscriber::EnvFilter;

use crate::host::Save;
use crate::script::{Script, ScriptArgs};
use crate::settings::Home;
use crate::shell::{Shell, Trip};
use crate::{App, headless, window};

const LONGEST_SIDE: u32 = 8192;
const EXAMPLES: &str = "\
Examples:
  world-client
  world-client --host demo --data my-save --name Ada
  world-client --connect 127.0.0.1:6767 --name Bob
  world-client --host demo --headless --frames 10 --screenshot demo.png
  world-client --host demo --headless --frames 1200 --hold forward --turn 0.5 --json

DEMESNE_PASSWORD is the account's password for --connect; without it, you join as a guest.
RUST_LOG sets how much is logged.";

/// Walk about in a world. With no arguments it shows a menu
#[derive(Parser)]
#[command(name = "world-client", version)]
struct Args {
    /// Join the server at this address
    #[arg(long, value_name = "URL", conflicts_with_all = ["host", "data", "share"])]
    connect: Option<String>,
    /// Host a bundled world or a world folder, and play in it
    #[arg(long, value_name = "NAME|DIR", group = "hosted")]
    host: Option<OsString>,
    /// The folder that the hosted world is saved in [default: the save slot named for the world]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Let anyone on the network join the hosted world, on port 6767, as a guest and in clear
    #[arg(long, requires = "hosted")]
    share: bool,
    /// The name of your account and character [default: the one that you last used]
    #[arg(long)]
    name: Option<String>,
    /// Trust the PEM certificates in this file, in place of the public authorities
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// The folder of settings, save slots, fetched files and screenshots [default: one in your
    /// system's place for such data]
    #[arg(long, value_name = "DIR", env = "DEMESNE_HOME")]
    home: Option<PathBuf>,
    /// Use these graphics settings in place of your own
    #[arg(long, value_parser = ["desktop", "phone"], ignore_case = true)]
    preset: Option<String>,
    /// The size of the window or the picture, in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<UVec2>,
    /// Draw offscreen, for a simulated display
    #[arg(long, requires = "frames")]
    headless: bool,
    /// The frames a second of that display
    #[arg(long, value_name = "HZ", default_value_t = 120, requires = "headless")]
    #[arg(value_parser = clap::value_parser!(u32).range(4..=1000))]
    display_hz: u32,
    #[command(flatten)]
    script: ScriptArgs,
}

pub(crate) fn main(app: App) -> ExitCode {
    let program = std::env::args_os().next().map(PathBuf::from).unwrap_or_default();
    let program = program.file_stem().map_or("world-client".into(), |it| it.to_string_lossy());
    let world = app.hosting.as_ref().map_or("my-world".into(), |it| it.world.to_string_lossy());
    let examples = EXAMPLES.replace("world-client", &program).replace("demo", &world);
    let matches = Args::command().after_help(examples).get_matches();
    let args = Args::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let usual = "warn,demesne_client=info,sqlx=error,wgpu_hal=off,egui_wgpu=error,winit=error";
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| usual.into());
    let logger = tracing_subscriber::fmt().with_env_filter(filter).with_target(false);
    // A game's own binary may have installed a logger already.
    _ = logger.with_writer(io::stderr).with_ansi(io::stderr().is_terminal()).try_init();
    match run(app, args) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let lines = format!("{error:#}").replace(|it: char| it.is_control() && it != '\n', " ");
            _ = writeln!(io::stderr(), "error: {lines}");
            ExitCode::FAILURE
        }
    }
}

fn run(app: App, args: Args) -> Result<()> {
    let home = args.home.map_or_else(|| Home::usual(&app.title), Home);
    let script = Script::new(args.script, &app.controls())?;
    let mut shell = Shell::new(app, home.clone())?;
    let preset = args.preset.and_then(|name| GraphicsSettings::preset(&name.to_lowercase()));
    shell.has_own_graphics |= preset.is_some();
    shell.seat.lent_graphics = preset;
    let settings = &mut shell.seat.settings;
    settings.graphics = preset.unwrap_or(settings.graphics);
    settings.name = args.name.unwrap_or_else(|| settings.name.clone());
    shell.ca_file = args.ca_file;

    let mut login = ClientOptions::new("", &settings.name);
    let trip = if let Some(address) = args.connect {
        (login.address, login.password) = (address, password()?);
        Some(Trip { login, save: None })
    } else {
        if let Some(data) = args.data.as_ref().filter(|_| args.host.is_none()) {
            ensure!(data.is_dir(), "there is no save in {data:?}; start one with --host");
        }
        let data = args.data.or_else(|| Some(home.slot(&slot_name(args.host.as_ref()?))));
        let save = data.map(|data| Save { world: args.host, data, is_shared: args.share });
        save.map(|save| Trip { login, save: Some(save) })
    };
    if args.headless {
        let size = args.size.unwrap_or(UVec2::new(1280, 720));
        headless::run(shell, script, trip, size, args.display_hz)
    } else {
        window::run(shell, script, trip, args.size)
    }
}

fn password() -> Result<String> {
    let password = std::env::var_os("DEMESNE_PASSWORD").unwrap_or_default();
    password.into_string().ok().context("DEMESNE_PASSWORD is not Unicode text")
}

/// That of a bundled world, or of a world's folder with a mark of where that is.
fn slot_name(world: &OsString) -> String {
    let Ok(path) = Path::new(world).canonicalize() else {
        let name = Path::new(world).file_name().unwrap_or("world".as_ref()).to_string_lossy();
        return name.trim_start_matches("bundled:").to_lowercase();
    };
    let folder = path.parent().filter(|_| path.is_file()).unwrap_or(&path);
    let name = folder.file_name().unwrap_or("world".as_ref()).to_string_lossy().to_lowercase();
    // FNV-1a, since the standard hashers may change and the slot must not.
    let bytes = folder.to_string_lossy().into_owned().into_bytes().into_iter();
    let mark =
        bytes.fold(0x811c_9dc5_u32, |sum, it| (sum ^ u32::from(it)).wrapping_mul(0x0100_0193));
    format!("{name}-{mark:08x}")
}

fn size(text: &str) -> Result<UVec2, String> {
    let side = |it: &str| it.trim().parse().ok().filter(|it| (1..=LONGEST_SIDE).contains(it));
    let sides = text.split_once(['x', 'X', '×']);
    let size = sides.and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or(format!("write it as 1920x1080, with each side from 1 to {LONGEST_SIDE}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_has_one_slot_however_it_is_named_and_its_namesake_has_another() {
        let home = tempfile::TempDir::new().unwrap();
        let [first, again, other] = ["a/mine", "a/../a/mine/", "b/mine"].map(|path| {
            std::fs::create_dir_all(home.path().join(path)).unwrap();
            slot_name(&home.path().join(path).into())
        });
        assert!(first == again && first != other && other.starts_with("mine-"), "{first} {other}");
        assert_eq!(slot_name(&"bundled:Demo".into()), "demo");
    }
}
