//! Plays by itself for a counted number of frames, and reports on them.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::input::Control;
use crate::screen::Screen;
use crate::shell::Shell;
use crate::stats::MOST_FRAMES;
use crate::{FrameLog, FrameReport};

/// A world that is still arriving after this long is shown as it is.
const LOADING_PATIENCE: Duration = Duration::from_secs(60);
/// For the camera and the character to get up to speed.
const SETTLING_S: f64 = 0.75;
/// The first frames that are drawn put the world on the GPU.
const WARMING_FRAMES: u32 = 2;

#[derive(clap::Args)]
#[command(next_help_heading = "Measuring")]
pub(crate) struct ScriptArgs {
    /// Quit after so many frames, counted from when the world has loaded
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MOST_FRAMES as u64))]
    frames: Option<u64>,
    /// Save the last frame as a PNG file
    #[arg(long, value_name = "FILE.png", requires = "frames")]
    screenshot: Option<PathBuf>,
    /// At the end, print the frame report as JSON
    #[arg(long)]
    json: bool,
    /// Hold a control throughout, such as forward
    #[arg(long, value_name = "CONTROL", value_delimiter = ',')]
    hold: Vec<String>,
    /// Press a control once at the start, such as view, overlay or inventory
    #[arg(long, value_name = "CONTROL", value_delimiter = ',')]
    press: Vec<String>,
    /// Turn steadily to the left, in radians a second
    #[arg(long, value_name = "RATE", allow_negative_numbers = true, value_parser = rate)]
    turn: Option<f32>,
}

pub(crate) struct Script {
    args: ScriptArgs,
    hold: Vec<Control>,
    press: Vec<Control>,
    phase: Phase,
}

#[derive(Clone, Copy)]
enum Phase {
    Loading { since: Option<Instant> },
    Settling { until_s: f64 },
    Warming { frames_left: u32 },
    Counting { frames: u64 },
}

#[derive(Serialize)]
struct Printed<'a> {
    adapter: &'a str,
    size: [u32; 2],
    #[serde(flatten)]
    report: FrameReport,
}

impl Script {
    pub(crate) fn new(args: ScriptArgs, controls: &[Control]) -> Result<Self> {
        let find = |name: &String| {
            let written = name.trim().replace('_', "-");
            let found = controls.iter().find(|it| it.name.eq_ignore_ascii_case(&written));
            found.copied().with_context(|| {
                let names = Vec::from_iter(controls.iter().map(|it| it.name)).join(", ");
                format!("there is no control {name:?}, only {names}")
            })
        };
        let hold = args.hold.iter().map(find).collect::<Result<_>>()?;
        let press = args.press.iter().map(find).collect::<Result<_>>()?;
        Ok(Self { args, hold, press, phase: Phase::Loading { since: None } })
    }

    /// Whether it ends by itself, so that nobody is there to read of a failure on screen.
    pub(crate) fn is_unattended(&self) -> bool {
        self.args.frames.is_some()
    }

    /// Whether this frame matters, with nobody watching.
    pub(crate) fn needs_drawing(&self) -> bool {
        matches!(self.phase, Phase::Warming { .. } | Phase::Counting { .. })
    }

    /// Follows a frame, and returns whether that was the last.
    pub(crate) fn advance(&mut self, shell: &mut Shell) -> bool {
        self.phase = match self.phase {
            Phase::Loading { since } => {
                let since = since.or_else(|| shell.has_arrived().then(Instant::now));
                let is_late = since.is_some_and(|it| it.elapsed() > LOADING_PATIENCE);
                if is_late {
                    tracing::warn!("the world has not all arrived after a minute");
                }
                if is_late || shell.is_loaded() {
                    let input = &mut shell.seat.input;
                    self.hold.iter().for_each(|&control| input.hold(control, 1.0));
                    self.press.iter().for_each(|&control| input.press(control));
                    input.set_turn(self.args.turn.unwrap_or(0.0), 0.0);
                    Phase::Settling { until_s: shell.seconds() + SETTLING_S }
                } else {
                    Phase::Loading { since }
                }
            }
            Phase::Settling { until_s } if shell.seconds() < until_s => self.phase,
            Phase::Settling { .. } => Phase::Warming { frames_left: WARMING_FRAMES },
            Phase::Warming { frames_left: 1 } => {
                shell.seat.log = FrameLog::following(&shell.seat.log);
                Phase::Counting { frames: 0 }
            }
            Phase::Warming { frames_left } => Phase::Warming { frames_left: frames_left - 1 },
            Phase::Counting { frames } => Phase::Counting { frames: frames + 1 },
        };
        matches!(self.phase, Phase::Counting { frames } if Some(frames) == self.args.frames)
    }

    /// Writes the screenshot and the report, if they were asked for.
    pub(crate) fn finish(&self, shell: &mut Shell, screen: &mut Screen) -> Result<()> {
        if let Some(path) = &self.args.screenshot {
            screen.save(shell, path)?;
        }
        let (adapter, report) = (&screen.adapter_name(), shell.seat.log.report(MOST_FRAMES));
        let size = screen.size();
        if self.args.json {
            let printed = serde_json::to_string(&Printed { adapter, size: size.into(), report })?;
            writeln!(io::stdout(), "{printed}").context("cannot print the report")?;
        } else if self.is_unattended() {
            _ = writeln!(io::stdout(), "{adapter}, {} x {}\n{report}", size.x, size.y);
        }
        Ok(())
    }
}

fn rate(text: &str) -> Result<f32, &'static str> {
    let rate = text.trim().parse().ok().filter(|it: &f32| it.abs() <= 100.0);
    rate.ok_or("it is a number from -100 to 100")
}
