//! Runs with no window, for a simulated display.
//!
//! Each frame is one period of that display later than the last, however long it takes to draw. So
//! judder is that of the client's own motion, and the frame times are what the work took.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use demesne_render::{Gpu, Offscreen};
use egui::{Pos2, RawInput, Rect, vec2};
use glam::UVec2;

use crate::screen::Screen;
use crate::script::Script;
use crate::shell::{Clock, Shell, Trip};

pub(crate) fn run(
    mut shell: Shell,
    mut script: Script,
    trip: Option<Trip>,
    size: UVec2,
    display_hz: u32,
) -> Result<()> {
    let gpu = Gpu::headless().map_err(|error| anyhow::anyhow!("{error}"))?;
    let picture = Offscreen::new(&gpu, size)?;
    let format = picture.target().view.texture().format();
    let mut screen = Screen::new(&gpu, format, &mut shell);
    trip.into_iter().for_each(|trip| shell.go(trip));

    let (period, mut now) = (Duration::from_secs(1) / display_hz, Duration::ZERO);
    let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(size.x as f32, size.y as f32)));
    // As behind a window, the GPU draws one frame while the next is made.
    let mut in_flight = None;
    loop {
        let started = Instant::now();
        now += period;
        let input = RawInput { screen_rect, time: Some(now.as_secs_f64()), ..RawInput::default() };
        shell.frame(Clock::Simulated(now), input);
        shell.take_failure()?;
        if script.needs_drawing() {
            let stats = screen.draw(&mut shell, picture.target())?;
            if let Some(earlier) = in_flight.replace(gpu.queue.submit([])) {
                let wait = wgpu::PollType::Wait { submission_index: Some(earlier), timeout: None };
                gpu.device.poll(wait).context("the graphics adapter stopped answering")?;
            }
            // What the GPU does during the sleep below would otherwise go uncounted.
            shell.record(started.elapsed().max(stats.gpu_time.unwrap_or_default()), &stats);
        }
        if script.advance(&mut shell) {
            break;
        }
        // The server keeps real time, so the display must not run ahead of that.
        thread::sleep(period.saturating_sub(started.elapsed()));
    }
    script.finish(&mut shell, &mut screen)?;
    shell.leave()
}
