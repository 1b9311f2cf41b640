//! All that stands and moves on the land.

use std::f32::consts::{FRAC_PI_2, PI};

use demesne_render::glam::{DVec3, Quat, Vec2, Vec3};
use demesne_render::rig::{Biped, Quadruped, Rigs};
use demesne_render::{
    Camera, Color, Cuboid, Emitter, Material, Mesh, MeshError, Model, Motion, Particles,
    PointLight, Pose, Scene, Transform, Water,
};

use crate::land::{self, on_ground, random};

pub(crate) struct Camp {
    pub(crate) exhibits: Vec<Model>,
    props: Vec<(Mesh, Vec<(Transform, Color)>)>,
    rigs: Rigs,
    people: Vec<Creature>,
    herd: Vec<Creature>,
    axe: Mesh,
    particles: Particles,
    seconds: f64,
}

struct Creature {
    pose: Pose,
    place: Vec2,
    yaw: f32,
    motion: Motion<'static>,
}

const LAMPS: [(f64, f64); 2] = [(-7.5, -3.4), (2.6, -5.6)];

impl Camp {
    pub(crate) fn new() -> Result<Self, MeshError> {
        let placed = |x, z, yaw| {
            (Transform::at(on_ground(x, z)).with_rotation(Quat::from_rotation_y(yaw)), Color::WHITE)
        };
        let hearth = (0..9).map(|stone| {
            let out = Vec2::from_angle(stone as f32 * 0.7).as_dvec2() * 0.7;
            (placed(out.x, out.y, stone as f32 * 2.0).0.with_scale(Vec3::splat(0.3)), Color::WHITE)
        });
        let boulders =
            land::scatter(3, 700, 13.0, -4.0).into_iter().map(|(at, _)| (at, Color::WHITE));
        let mut camp = Self {
            exhibits: Vec::new(),
            props: vec![
                (land::pine()?, land::scatter(1, 5000, 22.0, 2.2)),
                (land::oak()?, land::scatter(2, 500, 17.0, 1.8)),
                (land::boulder()?, boulders.chain(hearth).collect()),
                (cabin(), vec![placed(-0.5, -9.0, 0.15)]),
                (jetty(), vec![(Transform::at(DVec3::new(-19.0, 0.0, -3.0)), Color::WHITE)]),
                (lamp(), LAMPS.map(|(x, z)| placed(x, z, 0.0)).to_vec()),
            ],
            rigs: Rigs::default(),
            people: Vec::new(),
            herd: Vec::new(),
            axe: Mesh::boxes([
                block([0.0, 0.0, -0.22], [0.04, 0.04, 0.7], 0x7a5a38),
                block([0.0, -0.06, -0.5], [0.03, 0.22, 0.13], 0xaab0b8),
            ]),
            particles: Particles::new(2000),
            seconds: 0.0,
        };
        camp.add_people();
        camp.set_herd(24);
        (0..250).for_each(|_| camp.advance(1.0 / 60.0));
        Ok(camp)
    }

    pub(crate) fn set_herd(&mut self, count: i32) {
        let mut stag = Quadruped::default();
        stag.horns = 0.45;
        let species = [self.rigs.quadruped(&stag), self.rigs.quadruped(&Quadruped::default())];
        let animal = |index: i32| {
            let grazes = index % 3 == 1;
            let mut motion = Motion::at_speed(if grazes { 0.0 } else { 1.2 });
            motion.action = grazes.then_some("graze");
            let spread = (count as f32).sqrt() * 3.5;
            let place =
                Vec2::new(-7.0, 6.5) + Vec2::new(random(index, 1), random(index, 2)) * spread;
            let pose = Pose::new(&species[index as usize % 2]);
            Creature { pose, place, yaw: random(index, 3) * 6.0, motion }
        };
        self.herd = (0..count).map(animal).collect();
    }

    pub(crate) fn advance(&mut self, dt: f32) {
        self.seconds += f64::from(dt);
        for creature in self.people.iter_mut().chain(&mut self.herd) {
            creature.pose.follow(&creature.motion, dt);
        }
        let fire = on_ground(0.0, 0.0) + DVec3::Y * 0.2;
        for (emitter, height, a_second) in fire_emitters() {
            let due = |seconds: f64| (seconds * a_second) as usize;
            let count = due(self.seconds) - due(self.seconds - f64::from(dt));
            self.particles.emit(&emitter, fire + DVec3::Y * height, count);
        }
        self.particles.advance(dt);
    }

    pub(crate) fn draw(&self, scene: &mut Scene, camera: Camera) {
        scene.begin(camera, self.seconds);
        scene.draw_water(Water::sea(0.0));
        for (mesh, places) in &self.props {
            places.iter().for_each(|(at, tint)| scene.draw_mesh(mesh, &Material::new(*tint), at));
        }
        for Creature { pose, place, yaw, motion } in self.people.iter().chain(&self.herd) {
            let at = Transform::at(on_ground(place.x.into(), place.y.into()));
            let at = at.with_rotation(Quat::from_rotation_y(*yaw));
            scene.draw_pose(pose, &at, Color::WHITE);
            if let Some(hand) = motion.action.and_then(|_| pose.attachment("hand.right", &at)) {
                scene.draw_mesh(&self.axe, &Material::default(), &hand);
            }
        }
        for (index, model) in self.exhibits.iter().enumerate() {
            let scale = 1.0 / model.bounds().size().max_element();
            let foot = model.bounds().centre().with_y(model.bounds().min.y) * scale;
            let place =
                on_ground(-2.5 + index as f64 * 1.3, 2.5) + (Vec3::Y * 1.2 - foot).as_dvec3();
            let at = Transform::at(place).with_scale(Vec3::splat(scale));
            scene.draw_model(model, &at, Color::WHITE);
            scene.draw_outline(model.bounds(), &at, Color::hex(0xffe9a0));
        }
        scene.draw_particles(&self.particles);
        // The eye adapts to the day, beside which flames give little light.
        let dark = (1.0 - scene.sky.sun().y * 2.5).clamp(0.15, 1.0);
        let flame = Color::linear(1.0, 0.42, 0.12).scaled(dark);
        scene.draw_light(PointLight::new(
            on_ground(0.0, 0.0) + DVec3::Y * 0.9,
            flame.scaled(16.0),
            14.0,
        ));
        for (x, z) in LAMPS {
            let color = Color::linear(1.0, 0.62, 0.28).scaled(8.0 * dark);
            scene.draw_light(PointLight::new(on_ground(x, z) + DVec3::Y * 2.3, color, 10.0));
        }
    }

    fn add_people(&mut self) {
        for (shirt, place, yaw, speed, action) in [
            (0x3d6b9e, Vec2::new(-1.6, 0.9), -1.2, 0.0, None),
            (0xa8433a, Vec2::new(0.4, -2.2), PI + 0.6, 0.0, Some("chop")),
            (0xc9a03c, Vec2::new(3.0, 3.6), -FRAC_PI_2 + 0.9, 2.2, None),
        ] {
            let mut look = Biped::default();
            look.shirt = Color::hex(shirt);
            let mut motion = Motion::at_speed(speed);
            motion.action = action;
            self.people.push(Creature {
                pose: Pose::new(&self.rigs.biped(&look)),
                place,
                yaw,
                motion,
            });
        }
    }
}

/// Flames, sparks and smoke, each with its height and its rate.
fn fire_emitters() -> [(Emitter, f64, f64); 3] {
    let [mut flames, mut sparks, mut smoke] = [Emitter::default(); 3];
    (flames.glows, flames.radius, flames.spread, flames.size) = (true, 0.25, 0.2, [0.42, 0.08]);
    (flames.acceleration, flames.lifetime) = (Vec3::Y * 3.2, [0.45, 0.85]);
    flames.color = [Color::linear(1.5, 0.5, 0.07), Color::linear(1.2, 0.1, 0.01).with_alpha(0.5)];
    (sparks.glows, sparks.velocity, sparks.size) = (true, Vec3::Y * 1.6, [0.04, 0.02]);
    (sparks.color, sparks.lifetime) = ([Color::linear(9.0, 3.0, 0.4); 2], [0.8, 1.8]);
    (smoke.velocity, smoke.spread, smoke.size) = (Vec3::new(0.25, 1.0, 0.1), 0.22, [0.4, 1.7]);
    (smoke.color, smoke.lifetime) =
        ([0.16, 0.0].map(|it| Color::hex(0x8a8a90).with_alpha(it)), [3.0, 4.0]);
    [(flames, 0.0, 80.0), (sparks, 0.2, 12.0), (smoke, 1.0, 14.0)]
}

fn cabin() -> Mesh {
    let mut boxes = vec![
        block([0.0, -0.55, 0.0], [5.4, 2.0, 4.4], 0x77736e),
        block([-0.9, 1.35, 2.1], [1.0, 1.9, 0.16], 0x3f2c1e),
        block([1.6, 4.0, -0.6], [0.6, 2.0, 0.6], 0x6d6862),
    ];
    for log in 0..8 {
        let (y, color) = (0.6 + log as f32 * 0.29, [0x80593a, 0x734f33][log % 2]);
        boxes.extend(
            [-2.0, 2.0]
                .map(|z| block([0.0, y, z], [5.5, 0.29, 0.2 + log as f32 % 2.0 * 0.06], color)),
        );
        boxes.extend([-2.5, 2.5].map(|x| {
            block([x, y + 0.02, 0.0], [0.26 - log as f32 % 2.0 * 0.06, 0.29, 4.5], color)
        }));
    }
    for course in 0..9 {
        let (y, half) = (2.8 + course as f32 * 0.19, 2.5 - course as f32 * 0.29);
        boxes.push(block([0.0, y, 0.0], [5.1, 0.19, half * 2.0 - 0.2], 0x734f33));
        boxes.extend(
            [-half, half].map(|z| {
                block([0.0, y + 0.03, z], [6.1, 0.2, 0.5], [0x8c4635, 0x7c3c2e][course % 2])
            }),
        );
    }
    for centre in [[1.2, 1.75, 2.1], [2.6, 1.75, 0.0], [-2.6, 1.75, 0.0]] {
        let size = |wide: f32, tall: f32, deep: f32| {
            if centre[2] > 0.0 { [wide, tall, deep] } else { [deep, tall, wide] }
        };
        boxes.push(glowing(block(centre, size(0.8, 0.7, 0.14), 0xffb860), 1.6));
        boxes.extend(
            [size(0.06, 0.8, 0.2), size(0.9, 0.06, 0.19)].map(|size| block(centre, size, 0x3f2c1e)),
        );
    }
    Mesh::boxes(boxes)
}

fn jetty() -> Mesh {
    let planks = (0..34).map(|at| {
        block([4.0 - at as f32 * 0.36, 0.7, 0.0], [0.32, 0.07, 1.8], [0x8a6d4c, 0x7a5f42][at % 2])
    });
    let posts = (0..10).map(|at| {
        block(
            [4.0 - (at / 2) as f32 * 2.95, -1.9, at as f32 % 2.0 * 1.8 - 0.9],
            [0.18, 6.2, 0.18],
            0x54402e,
        )
    });
    Mesh::boxes(planks.chain(posts))
}

fn lamp() -> Mesh {
    Mesh::boxes([
        block([0.0, 1.0, 0.0], [0.1, 2.3, 0.1], 0x3a2c22),
        glowing(block([0.0, 2.3, 0.0], [0.2, 0.28, 0.2], 0xffc070), 7.0),
        block([0.0, 2.47, 0.0], [0.32, 0.06, 0.32], 0x26221e),
    ])
}

fn block(centre: [f32; 3], size: [f32; 3], color: u32) -> Cuboid {
    Cuboid::new(centre.into(), size.into(), Color::hex(color))
}

fn glowing(mut block: Cuboid, glow: f32) -> Cuboid {
    block.glow = glow;
    block
}
