//! The character mover that the server and predicting clients share.
//!
//! A step frees the body if it is stuck, bends its wish around other walkers, moves it across and
//! then up or down, and rounds the result.

mod afloat;
mod crowd;
mod escape;
mod fall;
mod flight;
mod open;
mod probe;
mod state;
mod swim;
mod walk;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use self::crowd::{Crowd, Fence};
use self::probe::Probe;
pub use self::state::{MoverSettings, MoverState, Stepped, WalkerBody};
use crate::collision::SLACK;
use crate::quantise::{round_normal, round_position, round_propel, round_velocity};
use crate::{Collision, SKIN};

/// The fastest that a walker walks, jumps, swims or flies, in m/s.
const MAX_SPEED: f32 = 128.0;
/// The fastest that a walker falls, in m/s.
const TERMINAL_SPEED: f64 = 100.0;
/// How long before landing a jump may be asked for.
const JUMP_BUFFER_S: f64 = 0.15;
/// A longer step is cut to this, which bounds its work.
const MAX_STEP_S: f32 = 1.0;
/// A longer move is split, so that it follows the ground, or the arc of a jump.
const MAX_STRIDE: f64 = 0.5;
/// A walker that gets no further than this, in metres, stays exactly where it was. Otherwise
/// rounding would make it tremble in corners and creep along creases.
const DEAD_BAND: f64 = 0.004;

/// Moves a walker through `world` for `dt` seconds (one at most).
///
/// `propel` is its wish in world space, cut to length 1: x and z are a share of its ground speed,
/// and a positive y jumps. While it swims or flies, all three are a share of that speed.
///
/// The state is rounded to what the wire carries, so a client that starts
/// from a received state, with the same propel and colliders, gets the server's bits.
pub fn step_mover(
    state: &MoverState,
    settings: &MoverSettings,
    propel: Vec3,
    dt: f32,
    world: &impl Collision,
) -> Stepped {
    if dt.is_nan() || dt <= 0.0 {
        return Stepped { state: *state, at_rest: false };
    }
    let propel = round_propel(propel);
    let dt = f64::from(dt.min(MAX_STEP_S));
    let wish = propel.xz().as_dvec2() * (limit(settings.speed_ground, MAX_SPEED) * dt);
    let probe = Probe::new(world, settings);

    let strolling =
        state.grounded && state.velocity.y <= 0.0 && propel.y <= 0.0 && state.jump_buffer == 0;
    if strolling
        && !flies(settings)
        && probe.water_over(state.pos).is_none()
        && let Some(next) = probe.cross_open_ground(state.pos, wish, dt)
        && (!settings.solid || crowd::is_alone(world, &settings.body.at(state.pos), wish))
    {
        return Stepped { state: next, at_rest: false };
    }
    let next = advance(&probe, state, settings, wish, propel, dt);
    Stepped { state: next, at_rest: propel == Vec3::ZERO && next == *state }
}

#[inline(never)]
fn advance(
    probe: &Probe<'_, impl Collision>,
    state: &MoverState,
    settings: &MoverSettings,
    wish: DVec2,
    propel: Vec3,
    dt: f64,
) -> MoverState {
    let placed = probe.confine(round_position(state.pos));
    let Some(freed) = probe.free(placed) else { return MoverState::at(placed) };

    let surface = probe.water_over(freed.pos);
    if surface.is_some() || flies(settings) {
        return probe.advance_afloat(&freed, state, settings, propel, surface, dt);
    }

    let jump = propel.y > 0.0;
    let mut start = Progress::resume(freed.feet, state);
    let mut jump_buffer = state.jump_buffer.saturating_sub(1);
    if jump {
        jump_buffer = (JUMP_BUFFER_S / dt + 0.5) as u8;
    }
    let speed_jump = limit(settings.speed_jump, MAX_SPEED);
    if start.footing.is_some() && (jump || state.jump_buffer > 0) {
        jump_buffer = 0;
        if speed_jump > 0.0 {
            start = Progress { footing: None, climb: speed_jump, ..start };
        }
    }

    let end = probe.steer(start.feet, state, settings, wish, dt, |motion, fences| {
        probe.travel(start, motion, fences, dt)
    });

    let mut pos = probe.confine(probe.origin(end.feet));
    let mut across = (end.feet - start.feet).xz();
    let standing = start.footing.is_some() && end.footing.is_some();
    if (standing && only_trembled(end.feet - probe.feet(freed.pos), wish)) || probe.overlaps(pos) {
        (pos, across) = (freed.pos, DVec2::ZERO);
    }
    end.state(pos, across / dt, jump_buffer)
}

/// Whether `shift` is too small to keep, for a walker that is idle or blocked.
fn only_trembled(shift: DVec3, wish: DVec2) -> bool {
    let across_squared = shift.xz().length_squared();
    across_squared > 0.0
        && across_squared < DEAD_BAND * DEAD_BAND
        && shift.y.abs() < 2.0 * SKIN
        && (wish == DVec2::ZERO || across_squared * 16.0 < wish.length_squared())
}

/// A walker part of the way through a step.
#[derive(Clone, Copy)]
struct Progress {
    feet: DVec3,
    /// The normal of what it stands on.
    footing: Option<DVec3>,
    /// Its upward speed.
    climb: f64,
}

impl Progress {
    fn resume(feet: DVec3, state: &MoverState) -> Self {
        let climb = f64::from(round_velocity(state.velocity).y.min(MAX_SPEED));
        if state.grounded && climb <= 0.0 {
            Self::standing(feet, round_normal(state.ground_normal).as_dvec3())
        } else {
            Self { feet, footing: None, climb: climb.max(-TERMINAL_SPEED) }
        }
    }

    fn standing(feet: DVec3, normal: DVec3) -> Self {
        Self { feet, footing: Some(normal), climb: 0.0 }
    }

    /// The state of a walker that ends its step so, at `pos`, having crossed the map at `velocity`.
    fn state(&self, pos: Vec3, velocity: DVec2, jump_buffer: u8) -> MoverState {
        MoverState {
            pos,
            velocity: round_velocity(DVec3::new(velocity.x, self.climb, velocity.y).as_vec3()),
            grounded: self.footing.is_some(),
            ground_normal: self.footing.map_or(Vec3::Y, |normal| round_normal(normal.as_vec3())),
            jump_buffer,
        }
    }
}

impl<W: Collision> Probe<'_, W> {
    /// Bends `wish` around other walkers, and has `travel` carry it out from `feet`.
    #[inline]
    fn steer(
        &self,
        feet: DVec3,
        state: &MoverState,
        settings: &MoverSettings,
        wish: DVec2,
        dt: f64,
        travel: impl Fn(DVec2, &[Fence]) -> Progress,
    ) -> Progress {
        let mut crowd = Crowd::default();
        if settings.solid {
            crowd.survey(self.world, &self.body.at(feet), wish, state.velocity.xz().as_dvec2(), dt);
        }
        let mut end = travel(wish + crowd.push, &crowd.fences);
        let shift = |walker: &Progress| (walker.feet - feet).xz();
        for detour in crowd.detours(shift(&end)).into_iter().flatten() {
            let other = travel(detour, &[]);
            if shift(&other).length() > shift(&end).length() + SLACK {
                end = other;
            }
        }
        end
    }

    /// Moves by `motion` across the map over `dt` seconds, on foot or through the air.
    fn travel(&self, mut walker: Progress, motion: DVec2, fences: &[Fence], dt: f64) -> Progress {
        let strides = (motion.length() / MAX_STRIDE) as u32 + 1;
        let share = 1.0 / f64::from(strides);
        for _ in 0..strides {
            walker = match walker.footing {
                Some(normal) => self.walk(walker.feet, normal, motion * share, fences),
                None => {
                    let feet = self.slide(walker.feet, DVec3::Y, motion * share, fences).feet;
                    self.fly(feet, walker.climb, dt * share)
                }
            };
        }
        walker
    }
}

#[inline]
fn flies(settings: &MoverSettings) -> bool {
    settings.speed_flight > 0.0
}

/// A setting brought within zero and `max`; NaN counts as zero.
#[inline]
fn limit(setting: f32, max: f32) -> f64 {
    if setting > 0.0 { f64::from(setting.min(max)) } else { 0.0 }
}
