//! What shots leave behind: flashes, streaks, sparks, marks and blasts.

use std::collections::VecDeque;
use std::f32::consts::TAU;

use demesne_client_lib::{EntityId, Posed};
use demesne_render::{Alpha, Color, Emitter, Material, Mesh, PointLight, Scene, Transform, Vertex};
use glam::{DVec3, Quat, Vec2, Vec3};

use crate::Play;
use crate::stage::{point, walks};

const MOST_MARKS: usize = 256;
const MOST_FLASHES: usize = 64;
const MOST_STREAKS: usize = 256;
const MARK_S: f64 = 40.0;
const STREAK_SPEED: f32 = 160.0;
const FIRE: Color = Color::linear(1.0, 0.55, 0.2);

pub(super) struct Effects {
    /// A disc of radius 1 that faces +z, and fades towards its edge.
    blot: Option<Mesh>,
    bar: Mesh,
    marks: VecDeque<Mark>,
    /// Each with when it began, and how long it lasts.
    flashes: VecDeque<(PointLight, f64, f32)>,
    /// From, to and when.
    streaks: VecDeque<(DVec3, DVec3, f64)>,
}

/// In the frame of what it is on, so that it goes along with a door or a crate.
struct Mark {
    on: Option<EntityId>,
    at: Transform,
    made: f64,
}

impl Default for Effects {
    fn default() -> Self {
        const SIDES: u32 = 14;
        let corner = |at: u32| {
            let (radius, alpha) =
                [(0.0, 1.0), (0.45, 0.85), (0.7, 0.35), (1.0, 0.0)][(at / SIDES) as usize];
            let way = Vec2::from_angle(at as f32 / SIDES as f32 * TAU);
            let mut vertex = Vertex::new((way * radius).extend(0.0), Vec3::Z);
            vertex.color = Color::WHITE.with_alpha(alpha);
            vertex
        };
        let quads = (0..3 * SIDES).flat_map(|at| {
            let next = at / SIDES * SIDES + (at + 1) % SIDES;
            [at, at + SIDES, next + SIDES, at, next + SIDES, next]
        });
        let blot = Mesh::new(&Vec::from_iter((0..4 * SIDES).map(corner)), quads.collect()).ok();
        let (marks, flashes, streaks) = Default::default();
        Self { blot, bar: Mesh::cuboid(Vec3::ONE), marks, flashes, streaks }
    }
}

impl Effects {
    pub(super) fn muzzle_flash(&mut self, at: DVec3, now: f64) {
        push(
            &mut self.flashes,
            (PointLight::new(at, FIRE.scaled(5.0), 9.0), now, 0.09),
            MOST_FLASHES,
        );
    }

    /// The flame of a gun that is not the player's own.
    pub(super) fn flame(&mut self, at: DVec3, play: &mut Play<'_>) {
        self.muzzle_flash(at, play.seconds);
        play.stage.particles.emit(&fire(0.4, 1.5, [0.05, 0.09]), at, 4);
    }

    pub(super) fn streak(&mut self, from: DVec3, to: DVec3, now: f64) {
        push(&mut self.streaks, (from, to, now), MOST_STREAKS);
    }

    pub(super) fn impact(&mut self, at: DVec3, normal: Vec3, play: &mut Play<'_>) {
        let mut dust = smoke(0.35, 0.5, [0.4, 0.9]);
        dust.velocity = normal * 0.9;
        let outside = at + (normal * 0.06).as_dvec3();
        play.stage.particles.emit(&dust, outside, 2);
        play.stage.particles.emit(&sparks(normal * 2.5, 3.0), outside, 5);
        self.mark(at, normal, 0.06, play);
    }

    pub(super) fn blast(&mut self, at: DVec3, normal: Vec3, radius: f32, play: &mut Play<'_>) {
        let size = (radius / 3.0).clamp(0.2, 4.0);
        let centre = at + (normal * 0.4 * size).as_dvec3();
        let (mut ball, mut cloud) =
            (fire(1.7 * size, 7.0 * size, [0.25, 0.6]), smoke(2.6 * size, 3.0 * size, [0.9, 2.2]));
        (ball.radius, cloud.radius, cloud.acceleration) = (0.35 * size, 0.6 * size, Vec3::Y * 1.2);
        cloud.color = [0.4, 0.0].map(|it| Color::hex(0x4a4642).with_alpha(it));
        play.stage.particles.emit(&cloud, centre, 12);
        play.stage.particles.emit(&ball, centre, 26);
        play.stage.particles.emit(
            &sparks(normal * 3.0, 11.0 * size),
            centre,
            (50.0 * size) as usize,
        );
        let light = PointLight::new(centre, FIRE.scaled(36.0 * size * size), 6.0 + 9.0 * size);
        push(&mut self.flashes, (light, play.seconds, 0.5), MOST_FLASHES);
        self.mark(at, normal, size.min(1.0), play);
    }

    /// Removes those on something that has changed its shape.
    pub(super) fn forget_marks_on(&mut self, id: EntityId) {
        self.marks.retain(|mark| mark.on != Some(id));
    }

    /// A soft shadow on the floor, which a lightmap does not get from what moves.
    pub(super) fn shade(&self, feet: DVec3, radius: f32, scene: &mut Scene) {
        let flat =
            Transform::at(feet + DVec3::Y * 0.015).with_rotation(Quat::from_rotation_x(-TAU / 4.0));
        self.blot(&flat.with_scale(Vec3::splat(radius)), 0.6, scene);
    }

    pub(super) fn draw(&mut self, play: &mut Play<'_>) {
        let now = play.seconds;
        self.marks.retain(|mark| now - mark.made < MARK_S);
        for Mark { on, at, made } in &self.marks {
            let Some(frame) =
                on.map_or(Some(Transform::at(DVec3::ZERO)), |id| play.stage.place(id))
            else {
                continue;
            };
            let position = point(&frame, at.position.as_vec3());
            let place = Transform { position, rotation: frame.rotation * at.rotation, ..*at };
            self.blot(&place, ((MARK_S - (now - made)) as f32 / 5.0).min(0.95), play.scene);
        }
        self.flashes.retain(|&(mut light, began, lasts)| {
            let left = 1.0 - (now - began) as f32 / lasts;
            light.color = light.color.scaled(left * left);
            (left > 0.0).then(|| play.scene.draw_light(light)).is_some()
        });
        self.streaks.retain(|&(from, to, began)| {
            let (way, length) = (to - from).as_vec3().normalize_and_length();
            let tail = (now - began) as f32 * STREAK_SPEED + 0.6;
            let head = (tail + 3.0).min(length);
            let middle = Transform::at(from + (way * (tail + head) / 2.0).as_dvec3());
            let place = middle.with_rotation(Quat::from_rotation_arc(Vec3::Z, way));
            let place = place.with_scale(Vec3::new(0.007, 0.007, head - tail));
            (tail < length)
                .then(|| {
                    play.scene.draw_mesh(&self.bar, &Material::unlit(FIRE.scaled(4.0)), &place)
                })
                .is_some()
        });
    }

    fn mark(&mut self, at: DVec3, normal: Vec3, radius: f32, play: &Play<'_>) {
        let Some(normal) = normal.try_normalize() else { return };
        let on = scenery_along(at + (normal * 0.1).as_dvec3(), -normal, 0.5, play);
        let Some((distance, _, on)) = on else { return };
        let frame = on.and_then(|id| play.stage.place(id)).unwrap_or(Transform::at(DVec3::ZERO));
        let lifted = (at - frame.position).as_vec3() + normal * (0.106 - distance);
        let turn = Quat::from_rotation_arc(Vec3::Z, frame.rotation.inverse() * normal);
        let at = Transform::at(frame.rotation.inverse() * lifted)
            .with_rotation(turn)
            .with_scale(Vec3::splat(radius));
        push(&mut self.marks, Mark { on, at, made: play.seconds }, MOST_MARKS);
    }

    fn blot(&self, at: &Transform, opacity: f32, scene: &mut Scene) {
        let mut material = Material::unlit(Color::BLACK.with_alpha(opacity));
        material.alpha = Alpha::Blend;
        self.blot.iter().for_each(|mesh| scene.draw_mesh(mesh, &material, at));
    }
}

/// The distance to the first solid or ground along a ray, its normal, and the solid.
pub(super) fn scenery_along(
    from: DVec3,
    way: Vec3,
    range: f32,
    play: &Play<'_>,
) -> Option<(f32, Vec3, Option<EntityId>)> {
    let is_still = |id| !play.client.replica().entity(id).is_some_and(walks);
    let ray = Posed { shape: None, pos: from.as_vec3(), orientation: Quat::IDENTITY };
    let solid = play
        .client
        .cast(ray, way, range, is_still)
        .map(|(id, it)| (it.distance, it.normal, Some(id)));
    let reach = solid.map_or(range, |it| it.0);
    let ground = play.stage.clearance(play.client, from, way * reach, 0.0, |_| false);
    let met = from.as_vec3() + way * ground;
    let surface = play.client.replica().ground(met.x, met.z).filter(|_| ground < reach - 1e-2);
    surface.map(|it| (ground, it.normal, None)).or(solid)
}

pub(super) fn blood() -> Emitter {
    let mut drops = Emitter::default();
    (drops.radius, drops.velocity, drops.spread) = (0.08, Vec3::Y, 2.4);
    (drops.acceleration, drops.lifetime, drops.size) =
        (Vec3::NEG_Y * 9.8, [0.3, 0.6], [0.16, 0.06]);
    drops.color = [Color::linear(0.9, 0.02, 0.02); 2];
    drops
}

pub(super) fn fire(size: f32, spread: f32, lifetime: [f32; 2]) -> Emitter {
    let mut fire = Emitter::default();
    (fire.glows, fire.spread, fire.drag, fire.lifetime) = (true, spread, 5.0, lifetime);
    fire.size = [size * 0.6, size];
    fire.color = [Color::linear(2.6, 1.0, 0.2), Color::linear(0.9, 0.1, 0.01).with_alpha(0.0)];
    fire
}

pub(super) fn smoke(size: f32, spread: f32, lifetime: [f32; 2]) -> Emitter {
    let mut smoke = Emitter::default();
    (smoke.spread, smoke.drag, smoke.lifetime, smoke.size) =
        (spread, 2.5, lifetime, [size * 0.35, size]);
    smoke.color = [0.35, 0.0].map(|it| Color::hex(0xb0a898).with_alpha(it));
    smoke
}

fn sparks(velocity: Vec3, spread: f32) -> Emitter {
    let mut sparks = Emitter::default();
    (sparks.glows, sparks.velocity, sparks.spread) = (true, velocity, spread);
    (sparks.acceleration, sparks.lifetime, sparks.size) =
        (Vec3::NEG_Y * 9.8, [0.15, 0.55], [0.055, 0.02]);
    sparks.color = [Color::linear(9.0, 4.0, 0.8), Color::linear(4.0, 0.8, 0.1)];
    sparks
}

fn push<T>(all: &mut VecDeque<T>, item: T, most: usize) {
    all.drain(..(all.len() + 1).saturating_sub(most));
    all.push_back(item);
}
