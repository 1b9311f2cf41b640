//! One entity on the stage: where it is, how it moves, and how it is drawn.

use std::rc::Rc;

use demesne_client_lib::{Collider, Entity, EntityId, HAND, Value};
use demesne_render::{Bounds, Color, Material, Model, Motion, Pose, Scene, Transform, Water};
use glam::{DVec3, Mat3, Quat, Vec3, Vec3Swizzles};

use super::dress::Dress;
use super::facets::{luck, rotation};
use super::library::Library;

/// How long a deed that takes no time is acted out.
const GESTURE_S: f64 = 0.45;
/// A body that covers more metres a second than this has been put somewhere.
const FASTEST_STRIDE: f32 = 60.0;

pub(super) struct Body {
    pub(super) id: EntityId,
    pub(super) dress: Rc<Dress>,
    /// `None` while it has no place, as in an inventory.
    pub(super) place: Option<Transform>,
    pub(super) pose: Option<Pose>,
    /// Over the ground of its parent, eased.
    pub(super) speed: f32,
    pub(super) is_airborne: bool,
    pub(super) is_swimming: bool,
    /// The verb of its task, or else its property `action`.
    pub(super) action: Option<String>,
    /// What hangs on it, by slot.
    pub(super) outfit: Vec<(String, EntityId)>,
    /// The metres that it has walked.
    pub(super) walked: f64,
    pub(super) manner: Manner,
    gesture: Option<(String, f64)>,
    last_pos: Option<Vec3>,
}

/// What a bridge adds to how a body is drawn, in the body's own frame.
#[derive(Clone, Copy)]
pub(crate) struct Manner {
    pub(crate) tint: Color,
    pub(crate) turn: Quat,
    pub(crate) scale: Vec3,
}

impl Default for Manner {
    fn default() -> Self {
        Self { tint: Color::WHITE, turn: Quat::IDENTITY, scale: Vec3::ONE }
    }
}

impl Body {
    pub(super) fn new(entity: &Entity, dress: Rc<Dress>) -> Self {
        let mut body = Self {
            id: entity.id(),
            pose: dress.rig.as_ref().map(Pose::new),
            dress,
            place: None,
            speed: 0.0,
            is_airborne: false,
            is_swimming: false,
            action: None,
            outfit: Vec::new(),
            walked: 0.0,
            manner: Manner::default(),
            gesture: None,
            last_pos: None,
        };
        body.read(entity);
        body
    }

    pub(super) fn read(&mut self, entity: &Entity) {
        self.is_swimming = entity.prop("submerged").and_then(Value::as_bool) == Some(true);
        let named = || entity.prop("action")?.as_str().map(str::to_owned);
        self.action = entity.task().map(|task| task.verb).or_else(named);
        let slots = entity.prop("outfit").and_then(Value::as_map).into_iter().flatten();
        self.outfit = slots
            .filter_map(|(slot, it)| Some((slot.clone(), EntityId(it.as_entity()?))))
            .collect();
    }

    pub(super) fn gesture(&mut self, name: &str, seconds: f64) {
        self.gesture = Some((name.to_owned(), seconds + GESTURE_S));
    }

    pub(super) fn is_acting(&self) -> bool {
        self.action.is_some() || self.gesture.is_some()
    }

    /// `pos` is in its parent's frame, so that a passenger does not walk. `pitch` tilts its head.
    pub(super) fn advance(
        &mut self,
        pos: Option<Vec3>,
        pitch: f32,
        library: &mut Library,
        seconds: f64,
        dt: f32,
    ) {
        let moved = pos.zip(std::mem::replace(&mut self.last_pos, pos)).map(|(to, from)| to - from);
        if let Some(velocity) = moved.map(|it| it / dt).filter(|it| it.length() < FASTEST_STRIDE) {
            let speed = velocity.xz().length();
            self.speed += (speed - self.speed) * (1.0 - (-12.0 * dt).exp());
            self.is_airborne = velocity.y.abs() > 0.6 * speed + 0.5;
            self.walked += f64::from(speed * dt);
        }
        self.gesture.take_if(|(_, until)| seconds >= *until);
        if let (None, Some(path)) = (&self.pose, &self.dress.model_path) {
            self.pose = library.model(path).as_ref().map(Pose::new);
        }
        let is_rig = self.dress.rig.is_some();
        if let Some(pose) =
            self.pose.as_mut().filter(|it| is_rig || it.model().clips().next().is_some())
        {
            let mut motion = Motion::at_speed(self.speed);
            (motion.swimming, motion.look_pitch) = (self.is_swimming, pitch);
            motion.action =
                self.gesture.as_ref().map(|it| it.0.as_str()).or(self.action.as_deref());
            pose.follow(&motion, dt);
        }
    }

    /// The room that it takes in its own frame.
    pub(super) fn bounds(&self) -> Option<Bounds> {
        self.dress.bounds.or_else(|| {
            let Bounds { min, max } = self.pose.as_ref()?.model().bounds();
            let figure = self.figure_at(&Transform::at(DVec3::ZERO));
            let [a, b] = [min, max].map(|corner| point(&figure, corner).as_vec3());
            Some(Bounds::new(a, b))
        })
    }

    pub(super) fn draw(&self, at: &Transform, shade: Color, scene: &mut Scene) {
        let Dress { look, figure, tint, collider, .. } = &*self.dress;
        if let Some(Collider::Water(bounds)) = collider {
            scene.draw_water(water(bounds.map(|it| Bounds::new(it.min, it.max)), at, look.color));
        }
        if look.hidden {
            return;
        }
        let varied = |which| 1.0 + look.vary * (2.0 * luck(self.id.0, which) - 1.0);
        let Manner { tint: flush, turn, scale } = self.manner;
        let at = at.with_rotation(at.rotation * turn).with_scale(at.scale * scale * varied(0));
        let shade = Color::linear(shade.r * flush.r, shade.g * flush.g, shade.b * flush.b);
        let tint = Color::linear(tint.r * varied(1), tint.g * varied(2).sqrt(), tint.b);
        let tint = Color::linear(tint.r * shade.r, tint.g * shade.g, tint.b * shade.b);
        if let Some(mesh) = &figure.mesh {
            let mut material = Material::new(tint);
            // Only a collider's mesh may be open.
            material.double_sided = look.shapes.is_empty() && collider.is_some();
            scene.draw_mesh(mesh, &material, &at);
        }
        match &self.pose {
            Some(pose) if pose.model().is_placeholder() => {
                let room = self.dress.bounds.unwrap_or(Model::placeholder().bounds());
                let foot = point(&at, room.centre().with_y(room.min.y));
                let fitted = Transform { position: foot, scale: at.scale * room.size(), ..at };
                scene.draw_model(pose.model(), &fitted, Color::WHITE);
            }
            Some(pose) => scene.draw_pose(pose, &self.figure_at(&at), tint),
            None => {}
        }
    }

    /// The point on which a slot's item hangs. With no such node, only the hand's is shown.
    pub(super) fn attachment(&self, slot: &str, at: &Transform) -> Option<Transform> {
        let usual = match slot {
            HAND => "hand.right",
            "head" => "hat",
            other => other,
        };
        let node = self.dress.look.attach.get(slot).map_or(usual, String::as_str);
        let found = self.pose.as_ref().and_then(|pose| pose.attachment(node, &self.figure_at(at)));
        let beside = || {
            let room = self.bounds().filter(|_| slot == HAND)?;
            Some(Transform { position: point(at, room.centre().with_x(room.max.x)), ..*at })
        };
        found.map(|it| it.with_scale(at.scale)).or_else(beside)
    }

    /// Where it is when its grip is on `hook`.
    pub(super) fn hung_on(&self, hook: &Transform) -> Transform {
        let grip = self.dress.look.grip;
        let turned = hook.with_rotation(hook.rotation * rotation(grip.turn));
        Transform { position: point(&turned, -Vec3::from(grip.at)), ..turned }
    }

    fn figure_at(&self, at: &Transform) -> Transform {
        let Dress { look, rig, bounds, .. } = &*self.dress;
        let feet = bounds.filter(|_| rig.is_some()).map_or(0.0, |it| it.min.y);
        Transform {
            position: point(at, Vec3::from(look.at) + Vec3::Y * feet),
            rotation: at.rotation * rotation(look.turn),
            scale: at.scale * Vec3::from(look.scale),
        }
    }
}

/// Where a point of the frame `at` is in the scene.
pub(crate) fn point(at: &Transform, local: Vec3) -> DVec3 {
    at.position + (at.rotation * (at.scale * local)).as_dvec3()
}

/// A pool that is turned is drawn as the box around it.
fn water(bounds: Option<Bounds>, at: &Transform, color: Option<u32>) -> Water {
    let mut water = bounds.map_or(Water::sea(at.position.y), |bounds| {
        let reach = (Mat3::from_quat(at.rotation).abs() * bounds.size() / 2.0).as_dvec3();
        let centre = point(at, bounds.centre());
        let mut pool = Water::pool(centre - reach, centre + reach);
        pool.waves = 0.5;
        pool
    });
    water.color = color.map_or(water.color, Color::hex);
    water
}
