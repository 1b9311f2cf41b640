//! What frames cost, and how evenly the view moves.

use std::collections::VecDeque;
use std::fmt;
use std::time::Duration;

use demesne_render::{Camera, FrameStats};
use serde::Serialize;

pub(crate) const MOST_FRAMES: usize = 1 << 18;
/// The travel of the eye, in metres, that counts as much as a turn of one radian.
const METRES_A_RADIAN: f64 = 10.0;

/// The newest 262,144 frames.
#[derive(Debug, Default)]
pub struct FrameLog {
    samples: VecDeque<Sample>,
    camera: Option<Camera>,
}

/// Times are in milliseconds.
#[derive(Clone, Copy, Debug)]
struct Sample {
    frame: f64,
    step: Option<f64>,
    encode: f64,
    gpu: Option<f64>,
    draws: f64,
    /// In radians, with the seconds for which the frame before was shown.
    movement: Option<(f64, f64)>,
}

/// What the client did for one frame, apart from drawing it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    /// By the clock that moves the world, which may be a simulated display's.
    pub(crate) dt: Duration,
    /// For one step, if there was any.
    pub(crate) step: Option<Duration>,
}

/// Figures over some frames. One that nothing was measured for is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FrameReport {
    /// How many frames.
    pub frames: usize,
    /// The real time that a whole frame takes.
    pub frame_ms: Option<Spread>,
    /// The time for one step: applying what has arrived, predicting, and the bridges' work.
    pub step_ms: Option<Spread>,
    /// The processor's time to cull and encode.
    pub encode_ms: Option<Spread>,
    /// The GPU's time, by its own timestamps.
    pub gpu_ms: Option<Spread>,
    /// Draw calls, the HUD's aside.
    pub draws: Option<Spread>,
    /// Frames that took over twice the median.
    pub hitches: usize,
    /// Frames in which the view moved under a quarter of the mean. A frame's movement is its turn
    /// plus the eye's travel over 10 m.
    pub still_frames: usize,
    /// The root mean square of each frame's view speed over the mean, minus one. It is 0 for a view
    /// that never moves.
    pub judder: f64,
}

/// How some numbers are spread. Percentiles are by nearest rank.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Spread {
    pub mean: f64,
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
    pub max: f64,
}

impl FrameLog {
    /// Figures over the newest so many frames, or all if there are fewer.
    pub fn report(&self, frames: usize) -> FrameReport {
        let samples = || self.samples.iter().rev().take(frames);
        let spread =
            |of: fn(&Sample) -> Option<f64>| Spread::of(samples().filter_map(of).collect());
        let frame_ms = spread(|it| Some(it.frame));
        let moves = || samples().filter_map(|it| it.movement);
        let mean_movement = mean(moves().map(|it| it.0));
        let mean_speed = mean(moves().map(|(movement, dt)| movement / dt));
        let errors = moves().map(|(movement, dt)| (movement / dt / mean_speed - 1.0).powi(2));
        FrameReport {
            frames: samples().len(),
            frame_ms,
            step_ms: spread(|it| it.step),
            encode_ms: spread(|it| Some(it.encode)),
            gpu_ms: spread(|it| it.gpu),
            draws: spread(|it| Some(it.draws)),
            hitches: samples()
                .filter(|it| frame_ms.is_some_and(|ms| it.frame > 2.0 * ms.p50))
                .count(),
            still_frames: moves().filter(|it| it.0 < mean_movement / 4.0).count(),
            judder: if mean_speed > 0.0 { mean(errors).sqrt() } else { 0.0 },
        }
    }

    /// An empty log, whose first frame comes after the last of `earlier`.
    pub(crate) fn following(earlier: &Self) -> Self {
        Self { samples: VecDeque::new(), camera: earlier.camera }
    }

    pub(crate) fn push(&mut self, took: Duration, work: Work, camera: Camera, drawn: &FrameStats) {
        let ms = |time: Duration| time.as_secs_f64() * 1000.0;
        let last = self.camera.replace(camera).filter(|_| !work.dt.is_zero());
        self.samples.drain(..(self.samples.len() + 1).saturating_sub(MOST_FRAMES));
        self.samples.push_back(Sample {
            frame: ms(took),
            step: work.step.map(ms),
            encode: ms(drawn.encode_time),
            gpu: drawn.gpu_time.map(ms),
            draws: drawn.draws().into(),
            movement: last.map(|last| (movement(&last, &camera), work.dt.as_secs_f64())),
        });
    }
}

fn movement(from: &Camera, to: &Camera) -> f64 {
    // An arc cosine would lose a small turn in rounding.
    let turn = from.rotation.as_dquat().conjugate() * to.rotation.as_dquat();
    let angle = 2.0 * turn.xyz().length().atan2(turn.w.abs());
    let movement = angle + from.position.distance(to.position) / METRES_A_RADIAN;
    if movement < 1e-9 { 0.0 } else { movement }
}

fn mean(numbers: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = numbers.fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
    sum / f64::max(count, 1.0)
}

impl Spread {
    fn of(mut numbers: Vec<f64>) -> Option<Self> {
        numbers.sort_unstable_by(f64::total_cmp);
        let max = *numbers.last()?;
        let [p50, p95, p99] =
            [50, 95, 99].map(|it| numbers[(numbers.len() * it).div_ceil(100) - 1]);
        Some(Self { mean: mean(numbers.into_iter()), p50, p95, p99, max })
    }
}

/// A table of a few lines, for a font of fixed width.
impl fmt::Display for FrameReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:<10}{:>8}{:>8}{:>8}{:>8}", "", "p50", "p95", "p99", "max")?;
        for (name, spread) in [
            ("frame ms", self.frame_ms),
            ("step ms", self.step_ms),
            ("encode ms", self.encode_ms),
            ("GPU ms", self.gpu_ms),
            ("draws", self.draws),
        ] {
            if let Some(Spread { p50, p95, p99, max, .. }) = spread {
                let digits = if name == "draws" { 0 } else { 2 };
                write!(f, "{name:<10}")?;
                [p50, p95, p99, max].iter().try_for_each(|it| write!(f, "{it:>8.digits$}"))?;
                writeln!(f)?;
            }
        }
        let Self { frames, hitches, still_frames, judder, .. } = self;
        write!(f, "{frames} frames: {hitches} hitches, {still_frames} still, judder {judder:.3}")
    }
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, Quat};

    use super::*;

    /// Frames that are shown for 10 ms each, with the time that each took and where it looked from.
    fn report(frame: impl Fn(u32) -> (u64, f64, f32)) -> FrameReport {
        let mut log = FrameLog::default();
        for (ms, x, yaw) in (0..=100).map(frame) {
            let work = Work { dt: Duration::from_millis(10), step: None };
            let camera = Camera::new(DVec3::X * x, Quat::from_rotation_y(yaw));
            log.push(Duration::from_millis(ms), work, camera, &FrameStats::default());
        }
        log.report(100)
    }

    #[test]
    fn a_view_that_moves_only_on_every_fourth_frame_has_a_judder_of_root_three() {
        let stepped = report(|frame| (1, f64::from(frame / 4), 0.0));
        assert_eq!(stepped.still_frames, 75);
        assert!((stepped.judder - 3_f64.sqrt()).abs() < 1e-9, "{stepped}");
    }

    #[test]
    fn ten_metres_of_travel_count_as_a_radian_of_turn() {
        let by_turns = |at: u32| (1, f64::from(at / 2) * 0.1, at.div_ceil(2) as f32 * 0.01);
        let even = report(by_turns);
        assert!(even.judder < 1e-4 && even.still_frames == 0, "{even}");
    }

    #[test]
    fn percentiles_go_by_rank_and_a_hitch_is_over_twice_the_median() {
        let rising = report(|frame| (if frame == 100 { 101 } else { frame.into() }, 0.0, 0.0));
        let Spread { p50, p95, p99, max, .. } = rising.frame_ms.unwrap();
        assert_eq!([p50, p95, p99, max], [50.0, 95.0, 99.0, 101.0]);
        assert_eq!((rising.hitches, rising.gpu_ms, rising.judder), (1, None, 0.0));
    }
}
