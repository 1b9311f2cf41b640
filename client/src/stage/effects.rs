//! What bodies give off: light, particles and sound.

use demesne_protocol::look::Plume;
use demesne_render::{Color, Emitter, Particles, PointLight, Scene, Transform};
use glam::{DVec3, Vec3};

use super::body::{Body, point};
use super::facets::luck;
use crate::sound::{Audio, EARSHOT_M};

const PLUME_RANGE_M: f64 = 120.0;
const PACE_M: f64 = 1.3;
/// As the main arm of a rig strikes.
const BLOWS_A_SECOND: f64 = 2.0;

pub(super) struct Effects<'a> {
    pub(super) scene: &'a mut Scene,
    pub(super) particles: &'a mut Particles,
    pub(super) audio: &'a mut Audio,
    pub(super) seconds: f64,
    pub(super) dt: f32,
}

impl Effects<'_> {
    pub(super) fn of(&mut self, body: &Body, at: &Transform) {
        let (look, own) = (&body.dress.look, f64::from(luck(body.id.0, 9)));
        if let Some(light) = look.light {
            let wave = |rate: f64| ((self.seconds + own * 9.0) * rate).sin() as f32;
            let flicker = 1.0 + light.flicker * (0.6 * wave(11.0) + 0.4 * wave(27.0));
            // The eye adapts to the day, beside which flames give little light.
            let dark = (1.0 - self.scene.sky.sun().y * 2.5).clamp(0.15, 1.0);
            let color = Color::hex(light.color).scaled(light.strength * flicker * dark);
            self.scene.draw_light(PointLight::new(point(at, light.at.into()), color, light.range));
        }
        let distance = at.position.distance(self.scene.camera().position);
        if let Some(plume) = look.plume.filter(|_| distance < PLUME_RANGE_M) {
            for (emitter, height, a_second) in emitters(plume) {
                let (source, count) = (point(at, look.plume_at.into()), self.beats(a_second, own));
                self.particles.emit(&emitter, source + DVec3::Y * height, count);
            }
        }
        if distance < EARSHOT_M.into() {
            self.sounds(body, at.position, own);
        }
    }

    fn sounds(&mut self, body: &Body, place: DVec3, own: f64) {
        let (look, every) = (&body.dress.look, f64::from(body.dress.look.sound_every_s));
        match &look.sound {
            Some(name) if every == 0.0 => self.audio.keep_playing(body.id.0, name, place),
            Some(name) if self.beats(1.0 / (every * (0.7 + 0.6 * own)), own) > 0 => {
                self.audio.play_at(name, place)
            }
            _ => {}
        }
        if let Some(verb) = body.action.as_ref().filter(|_| self.beats(BLOWS_A_SECOND, own) > 0) {
            self.audio.play_at(verb, place);
        }
        // Small feet are not heard.
        let is_heavy = body.pose.is_some() && body.dress.bounds.is_some_and(|it| it.size().y > 1.0);
        let has_stepped = body.walked % PACE_M < f64::from(body.speed * self.dt);
        if is_heavy && has_stepped && body.speed > 0.2 && !body.is_airborne {
            self.audio.play_at(if body.is_swimming { "swim" } else { "step" }, place);
        }
    }

    /// How many beats of a steady rhythm fall in this frame.
    fn beats(&self, a_second: f64, phase: f64) -> usize {
        let count = |seconds: f64| (seconds * a_second + phase).floor();
        (count(self.seconds) - count(self.seconds - f64::from(self.dt.min(0.25)))) as usize
    }
}

pub(super) fn splash() -> Emitter {
    let mut spray = Emitter::default();
    (spray.radius, spray.velocity, spray.spread) = (0.4, Vec3::Y * 2.2, 1.6);
    (spray.acceleration, spray.size) = (Vec3::NEG_Y * 9.8, [0.1, 0.04]);
    spray
}

/// Each with its height and its rate.
fn emitters(plume: Plume) -> Vec<(Emitter, f64, f64)> {
    let [mut flames, mut sparks, mut smoke] = [Emitter::default(); 3];
    (flames.glows, flames.radius, flames.spread) = (true, 0.2, 0.2);
    (flames.acceleration, flames.lifetime, flames.size) = (Vec3::Y * 3.0, [0.4, 0.8], [0.38, 0.06]);
    flames.color = [Color::linear(1.5, 0.5, 0.07), Color::linear(1.2, 0.1, 0.01).with_alpha(0.5)];
    (sparks.glows, sparks.velocity, sparks.size) = (true, Vec3::Y * 1.5, [0.035, 0.015]);
    sparks.color = [Color::linear(9.0, 3.0, 0.4); 2];
    (smoke.velocity, smoke.spread, smoke.lifetime) = (Vec3::new(0.25, 0.9, 0.1), 0.2, [3.0, 4.5]);
    (smoke.size, smoke.color) =
        ([0.35, 1.8], [0.16, 0.0].map(|it| Color::hex(0x9a9aa0).with_alpha(it)));
    match plume {
        Plume::Fire => vec![(flames, 0.0, 70.0), (sparks, 0.2, 10.0), (smoke, 0.9, 10.0)],
        Plume::Smoke => vec![(smoke, 0.0, 10.0)],
        Plume::Sparks => vec![(sparks, 0.0, 25.0)],
        _ => Vec::new(),
    }
}
