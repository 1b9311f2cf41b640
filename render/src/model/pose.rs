//! One model's limbs at one moment.

use glam::{Affine3A, Quat, Vec3};

use super::{Local, Model};
use crate::Transform;
use crate::geometry::{smoothstep, within};
use crate::rig::Stride;

/// How one creature or thing holds its [`Model`]. The owner places and turns the body, and the
/// pose moves the nodes within it. Only [`Pose::new`] allocates.
#[derive(Clone, Debug)]
pub struct Pose {
    model: Model,
    playing: Playing,
    stride: Stride,
    locals: Box<[Local]>,
    /// Where the nodes were when the clip last changed.
    fading: Box<[Local]>,
    /// The owner's own turns, on top of the rest.
    turns: Box<[Quat]>,
    pub(crate) places: Box<[Affine3A]>,
}

/// What a body is doing, for [`Pose::follow`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Motion<'a> {
    /// How fast it travels, in metres a second.
    pub speed: f32,
    /// Whether it is afloat.
    pub swimming: bool,
    /// What it is busy with, such as `chop`.
    pub action: Option<&'a str>,
    /// How far a rig's head turns to the left of its body, in radians.
    pub look_yaw: f32,
    /// How far a rig's head tilts up, in radians.
    pub look_pitch: f32,
}

/// How a clip is played.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Playback {
    /// Whether it starts again at its end. Otherwise it holds its last frame.
    pub looping: bool,
    /// Seconds of the clip to each second.
    pub speed: f32,
    /// The seconds over which it takes over from the pose before.
    pub fade: f32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Playing {
    clip: Option<usize>,
    playback: Playback,
    time: f32,
    fade_left: f32,
}

impl Motion<'_> {
    /// Travelling over the ground at this speed, or standing at 0.
    pub fn at_speed(speed: f32) -> Self {
        Self { speed, ..Self::default() }
    }
}

impl Default for Playback {
    /// Looping at its own pace, after a fade of 0.2 s.
    fn default() -> Self {
        Self { looping: true, speed: 1.0, fade: 0.2 }
    }
}

impl Pose {
    /// The model at rest.
    pub fn new(model: &Model) -> Self {
        let locals: Box<[Local]> = model.0.nodes.iter().map(|node| node.rest).collect();
        Self {
            model: model.clone(),
            playing: Playing::default(),
            stride: Stride::default(),
            fading: locals.clone(),
            turns: vec![Quat::IDENTITY; locals.len()].into(),
            locals,
            places: model.0.rest.clone().into(),
        }
    }

    /// The model that it poses.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Moves on by `dt` seconds of `motion`.
    ///
    /// A rig moves by its gait. A model from a file fades to the first clip that it has of: the
    /// action, `swim` if swimming, `run` from 4 m/s, `walk` from 0.1 m/s, and `idle`.
    pub fn follow(&mut self, motion: &Motion<'_>, dt: f32) {
        if let Some(gait) = &self.model.0.gait {
            self.stride.advance(gait, motion, within(dt, 0.0, 1.0));
        }
        let wanted = [
            motion.action,
            motion.swimming.then_some("swim"),
            (motion.speed >= 4.0).then_some("run"),
            (motion.speed >= 0.1).then_some("walk"),
            Some("idle"),
        ];
        let clip = wanted.into_iter().flatten().find_map(|name| self.find_clip(name));
        if clip != self.playing.clip {
            self.start(clip, Playback::default());
        }
        self.advance(dt);
    }

    /// Starts a clip from its beginning, and says whether the model has it. Case is ignored, and
    /// so is a prefix such as `Armature|`.
    pub fn play(&mut self, clip: &str, playback: Playback) -> bool {
        let clip = self.find_clip(clip);
        if clip.is_some() {
            self.start(clip, playback);
        }
        clip.is_some()
    }

    /// Moves the present clip on by `dt` seconds.
    pub fn advance(&mut self, dt: f32) {
        let (model, playing) = (&*self.model.0, &mut self.playing);
        let dt = within(dt, 0.0, f32::MAX);
        for (local, node) in self.locals.iter_mut().zip(&model.nodes) {
            *local = match &model.gait {
                Some(gait) => self.stride.moved(gait, node.role, node.rest),
                None => node.rest,
            };
        }
        if let Some(clip) = playing.clip.map(|clip| &model.clips[clip]) {
            let time = playing.time + dt * playing.playback.speed;
            let time = if playing.playback.looping { time.rem_euclid(clip.duration) } else { time };
            playing.time = within(time, 0.0, clip.duration);
            clip.apply(playing.time, &mut self.locals);
        }
        playing.fade_left = (playing.fade_left - dt).max(0.0);
        if playing.fade_left > 0.0 {
            let share = smoothstep(playing.playback.fade, 0.0, playing.fade_left);
            for (local, from) in self.locals.iter_mut().zip(&self.fading) {
                *local = from.lerp(*local, share);
            }
        }
        self.place_nodes();
    }

    /// The name of the clip that is playing. One that does not loop has none once it has ended.
    pub fn clip(&self) -> Option<&str> {
        let clip = &self.model.0.clips[self.playing.clip?];
        (self.playing.playback.looping || self.playing.time < clip.duration).then_some(&clip.name)
    }

    /// Turns a node about its pivot, on top of its clip or gait, until it is turned again. Says
    /// whether the model has that node.
    pub fn turn(&mut self, node: &str, rotation: Quat) -> bool {
        let Some(node) = self.find_node(node) else { return false };
        self.turns[node] = rotation;
        self.place_nodes();
        true
    }

    /// Where to draw something that hangs on a node, when the model is drawn at `body`. It takes
    /// the body's scale and not the node's, which in many skeletons is a hundredth.
    pub fn attachment(&self, node: &str, body: &Transform) -> Option<Transform> {
        let Local { translation, rotation, .. } = Local::of(self.places[self.find_node(node)?]);
        let offset: Vec3 = body.rotation * (body.scale * translation);
        let position = body.position + offset.as_dvec3();
        Some(Transform { position, rotation: body.rotation * rotation, scale: body.scale })
    }

    fn start(&mut self, clip: Option<usize>, playback: Playback) {
        self.fading.copy_from_slice(&self.locals);
        self.playing = Playing { clip, playback, time: 0.0, fade_left: playback.fade };
    }

    fn place_nodes(&mut self) {
        let locals = self.locals.iter().zip(&self.turns);
        let turned =
            locals.map(|(&local, &turn)| Local { rotation: local.rotation * turn, ..local });
        self.model.0.place_nodes(turned, &mut self.places);
    }

    fn find_clip(&self, name: &str) -> Option<usize> {
        self.model.0.clips.iter().position(|clip| clip.is_named(name))
    }

    fn find_node(&self, name: &str) -> Option<usize> {
        self.model.0.nodes.iter().position(|node| node.name == name)
    }
}
