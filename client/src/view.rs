//! Where the player looks, and from where.

use std::f32::consts::{PI, TAU};

use demesne_client_lib::{Entity, EntityId, Event, Game, Steering, Value};
use demesne_render::Camera;
use glam::{DVec3, EulerRot, Quat, Vec2, Vec3};

use crate::Stage;
use crate::input::{Control, StepInput};
use crate::settings::Settings;
use crate::stage::{point, walks};

const STEEPEST_PITCH: f32 = 1.55;
/// A swimmer who looks less steeply than this keeps level.
const DIVING_PITCH: f32 = 0.45;
const STROLL: f32 = 0.4;
/// Any upward wish jumps, and a small one leaves the length of the vector to walking.
const JUMP_WISH: f32 = 0.1;
/// The eye's share of the character's height.
const EYE_HEIGHT: f32 = 0.91;
/// In third person, from the eye of a character 1.8 m tall: to the right, up and back.
const BOOM: Vec3 = Vec3::new(0.65, 0.3, 4.2);
/// The room that the camera keeps from walls, which is more than its near plane needs.
const CAMERA_RADIUS: f32 = 0.18;
/// Two paces.
const STRIDE_M: f32 = 3.2;
/// Sideways and up, in metres.
const BOB: Vec2 = Vec2::new(0.022, 0.024);

/// The camera. It turns once in each frame, and the character faces its way at the next step.
#[derive(Clone, Debug)]
pub struct View {
    /// To the left of -z, in the frame of the character's domain.
    pub yaw: f32,
    /// Up from level. It is kept just short of vertical.
    pub pitch: f32,
    /// Whether the camera is behind the character.
    pub is_third_person: bool,
    /// Whether the hand and what it wields are drawn in first person.
    pub shows_hand: bool,
    /// How far the eye has sunk to the ground and tipped over, from 0 to 1, as in death.
    pub slump: f32,
    /// The view ends here, in metres, if the player's settings do not end it sooner.
    pub horizon: f32,
    /// The share of the view's distance at which fog begins, if that is not the usual.
    pub fog_start: Option<f32>,
    /// The way that the character was last known to face, once the server has said.
    heading: Option<f32>,
    /// To the left, in this frame.
    turned: f32,
    /// The share of the boom that is out.
    boom: f32,
    /// The phase of the bob, and the share of its full size.
    stride: f32,
    bobbing: f32,
    position: DVec3,
}

impl View {
    pub(crate) fn new() -> Self {
        Self {
            yaw: 0.0,
            pitch: 0.0,
            is_third_person: false,
            shows_hand: true,
            slump: 0.0,
            horizon: f32::INFINITY,
            fog_start: None,
            heading: None,
            turned: 0.0,
            boom: 0.0,
            stride: 0.0,
            bobbing: 0.0,
            position: DVec3::ZERO,
        }
    }

    /// To the left and up.
    pub(crate) fn turn(&mut self, by: Vec2) {
        let turned = Vec2::new(self.yaw, self.pitch) + by;
        let Vec2 { x: yaw, y: pitch } = if turned.is_finite() { turned } else { Vec2::ZERO };
        self.yaw = if yaw.abs() > PI { (yaw + PI).rem_euclid(TAU) - PI } else { yaw };
        self.turned = by.x;
        self.pitch = pitch.clamp(-STEEPEST_PITCH, STEEPEST_PITCH);
    }

    /// Faces the character's way when it arrives, or is put somewhere.
    pub(crate) fn follow(&mut self, game: &Game, events: &[Event]) {
        let Some(character) = game.replica().character() else { return };
        let is_put = |event: &Event| matches!(*event, Event::Moved { id, teleported: true, .. } if id == character.id());
        if self.heading.is_none() || events.iter().any(is_put) {
            let yaw = character.orientation().to_euler(EulerRot::YXZ).0;
            (self.heading, self.yaw) = (Some(yaw), yaw + self.turned);
        }
    }

    /// `is_buoyant` is whether the character moves along all three axes.
    pub(crate) fn steering(&mut self, input: &StepInput, is_buoyant: bool) -> Steering {
        let axis = |more, less| input.level(more) - input.level(less);
        let (right, back) =
            (axis(Control::RIGHT, Control::LEFT), axis(Control::BACK, Control::FORWARD));
        let pitch = if is_buoyant && self.pitch.abs() > DIVING_PITCH { self.pitch } else { 0.0 };
        let pace = if input.is_held(Control::STROLL) { STROLL } else { 1.0 };
        let mut propel = Quat::from_euler(EulerRot::YXZ, self.yaw, pitch, 0.0)
            * Vec3::new(right, 0.0, back).clamp_length_max(1.0)
            * pace;
        if is_buoyant {
            propel.y += axis(Control::JUMP, Control::DIVE);
        } else if input.is_held(Control::JUMP) {
            propel.y = JUMP_WISH;
        }
        // One who stands still must not undo a turn of the server's that has only just arrived.
        let last = self.heading.as_mut().map(|it| std::mem::replace(it, self.yaw));
        let is_turning = last.is_some_and(|last| last != self.yaw || propel != Vec3::ZERO);
        Steering::new(propel, is_turning.then_some(self.yaw))
    }

    /// Where the character's eye is drawn, if it has a place.
    pub fn eye(&self, game: &Game, stage: &Stage) -> Option<DVec3> {
        let id = game.replica().welcome()?.character;
        let (feet, height) = stage.bounds(id).map_or((0.0, 1.8), |it| (it.min.y, it.size().y));
        let share = EYE_HEIGHT * (1.0 - 0.8 * self.slump);
        Some(point(&stage.place(id)?, Vec3::Y * (feet + height * share)))
    }

    /// This frame's camera. While the character has no place, it stays where it was.
    pub(crate) fn camera(
        &mut self,
        game: &Game,
        stage: &Stage,
        settings: &Settings,
        dt: f32,
    ) -> Camera {
        let turn = Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.5 * self.slump);
        let rotation = stage.domain(game).rotation * turn;
        let own = game.replica().welcome().map(|it| it.character);
        if let Some((id, eye)) = own.zip(self.eye(game, stage)) {
            let height = stage.bounds(id).map_or(1.8, |it| it.size().y);
            let boom = rotation * BOOM * (height / 1.8).clamp(0.1, 10.0);
            self.extend_boom(game, stage, eye, boom, dt);
            self.bob(if settings.view_bob { stage.pace(id) } else { 0.0 }, dt);
            let sway = rotation * self.sway().extend(0.0) * (1.0 - self.boom);
            self.position = eye + (boom * self.boom + sway).as_dvec3();
        }
        let mut camera = Camera::new(self.position, rotation);
        camera.field_of_view = settings.field_of_view.to_radians();
        camera.view_distance = settings.view_distance.min(self.horizon);
        camera.fog_start = self.fog_start;
        camera
    }

    /// Whether the camera is far enough out not to be inside the character's head.
    pub(crate) fn shows_body(&self) -> bool {
        self.boom > 0.15
    }

    /// To the right and up, in metres.
    pub(crate) fn sway(&self) -> Vec2 {
        Vec2::new(self.stride.sin(), (2.0 * self.stride).sin()) * BOB * self.bobbing
    }

    /// It comes in at once, so that no frame is seen from inside a wall, and goes out gently.
    fn extend_boom(&mut self, game: &Game, stage: &Stage, eye: DVec3, boom: Vec3, dt: f32) {
        let wanted = f32::from(self.is_third_person);
        self.boom += (wanted - self.boom) * ease(10.0, dt);
        if (self.boom - wanted).abs() < 1e-3 {
            self.boom = wanted;
        }
        if self.boom > 0.0 {
            let is_wall = |id: EntityId| !game.replica().entity(id).is_some_and(walks);
            let room = stage.clearance(game, eye, boom, CAMERA_RADIUS, is_wall);
            self.boom = self.boom.min(room / boom.length());
        }
    }

    fn bob(&mut self, pace: f32, dt: f32) {
        self.stride = (self.stride + pace * dt / STRIDE_M * TAU) % TAU;
        self.bobbing += ((pace / 4.0).min(1.0) - self.bobbing) * ease(8.0, dt);
    }
}

/// Whether a character swims or flies.
pub(crate) fn is_buoyant(character: &Entity) -> bool {
    character.prop("submerged").and_then(Value::as_bool) == Some(true)
        || character.prop("speed-flight").and_then(Value::as_f64).is_some_and(|it| it > 0.0)
}

fn ease(rate: f32, dt: f32) -> f32 {
    1.0 - (-rate * dt).exp()
}
