//! The shapes of weapons and gifts that have no look of their own. A gun's grip is at the origin,
//! and it points along -z.

use std::collections::HashMap;
use std::f32::consts::FRAC_PI_2;

use demesne_protocol::look::{Form, Solid};
use demesne_render::{Color, Material, Mesh, Scene, ShadowCasting, Transform};
use glam::Vec3;

use crate::stage::mesh_of;

const STEEL: u32 = 0x7d848e;
const DARK: u32 = 0x33373e;
const BORE: u32 = 0x08080a;
const WOOD: u32 = 0x7c4a26;
const BRASS: u32 = 0xd8a840;
const OLIVE: u32 = 0x59653e;
const SKIN: u32 = 0xd09a76;
const GLOVE: u32 = 0x4a3a2e;
const SLEEVE: u32 = 0x49563f;
const WHITE: u32 = 0xffffff;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Gun {
    Fists,
    Pistol,
    Rifle,
    Shotgun,
    Launcher,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Gun(Gun),
    /// A fist at the origin, with its arm behind it.
    Arm,
    Flash,
    Rocket,
    Medkit,
    Armour,
    Ammo,
    Key,
    Orb,
}

#[derive(Default)]
pub(super) struct Models(HashMap<Shape, Option<Mesh>>);

impl Models {
    pub(super) fn draw(&mut self, shape: Shape, at: &Transform, tint: Color, scene: &mut Scene) {
        let mut material = Material::new(tint);
        if shape != Shape::Arm {
            (material.roughness, material.metallic) = (0.42, 0.25);
        }
        // What is in the player's hands is drawn small and near, where its shadow would be wrong.
        if at.scale.x < 0.5 {
            material.shadow = ShadowCasting::Off;
        }
        if let Some(mesh) = self.0.entry(shape).or_insert_with(|| mesh_of(&solids(shape))) {
            scene.draw_mesh(mesh, &material, at);
        }
    }
}

impl Gun {
    /// For a weapon of which only the name is known.
    pub(super) fn guess(name: &str) -> Self {
        let words = [
            (Self::Shotgun, &["shot", "scatter"][..]),
            (Self::Launcher, &["rocket", "launch", "grenade", "cannon", "fire", "plasma"]),
            (Self::Rifle, &["rifle", "chain", "machine", "nail"]),
            (Self::Fists, &["fist", "claw", "bite", "axe", "sword", "slam", "punch"]),
        ];
        let name = name.to_lowercase();
        words
            .iter()
            .find(|it| it.1.iter().any(|word| name.contains(word)))
            .map_or(Self::Pistol, |it| it.0)
    }

    pub(super) fn muzzle(self) -> Vec3 {
        match self {
            Self::Fists => Vec3::ZERO,
            Self::Pistol => Vec3::new(0.0, 0.085, -0.22),
            Self::Rifle => Vec3::new(0.0, 0.085, -0.6),
            Self::Shotgun => Vec3::new(0.0, 0.09, -0.7),
            Self::Launcher => Vec3::new(0.0, 0.12, -0.62),
        }
    }

    /// Where the other hand holds it.
    pub(super) fn fore_grip(self) -> Option<Vec3> {
        matches!(self, Self::Rifle | Self::Shotgun | Self::Launcher)
            .then_some(Vec3::new(-0.012, 0.005, -0.36))
    }
}

fn solids(shape: Shape) -> Vec<Solid> {
    let grip =
        |color| block([0.034, 0.125, 0.05], [0.0, -0.005, 0.005], color).turned([-0.25, 0.0, 0.0]);
    let parts = match shape {
        Shape::Gun(Gun::Fists) => vec![],
        Shape::Gun(Gun::Pistol) => vec![
            grip(WOOD),
            block([0.036, 0.04, 0.235], [0.0, 0.085, -0.085], STEEL).tapered(0.86),
            block([0.034, 0.026, 0.2], [0.0, 0.054, -0.075], DARK),
            block([0.003, 0.014, 0.05], [0.0165, 0.092, -0.07], BORE).twin(),
            block([0.038, 0.026, 0.004], [0.0, 0.083, 0.002], DARK),
            block([0.038, 0.026, 0.004], [0.0, 0.083, -0.008], DARK),
            block([0.038, 0.026, 0.004], [0.0, 0.083, -0.018], DARK),
            block([0.008, 0.012, 0.008], [0.009, 0.11, 0.008], DARK).twin(),
            block([0.005, 0.012, 0.012], [0.0, 0.11, -0.175], 0xff7030).glowing(1.5),
            block([0.01, 0.006, 0.06], [0.0, 0.012, -0.05], DARK),
            tube(0.02, 0.03, [0.0, 0.085, -0.205], DARK),
        ],
        Shape::Gun(Gun::Rifle) => vec![
            grip(DARK),
            block([0.05, 0.075, 0.34], [0.0, 0.08, -0.08], DARK),
            tube(0.06, 0.24, [0.0, 0.078, -0.36], OLIVE),
            tube(0.022, 0.16, [0.0, 0.085, -0.52], STEEL),
            block([0.03, 0.15, 0.06], [0.0, -0.02, -0.15], STEEL).turned([0.2, 0.0, 0.0]),
            block([0.02, 0.014, 0.26], [0.0, 0.124, -0.1], STEEL),
            block([0.006, 0.04, 0.012], [0.0, 0.12, -0.47], 0x60ff90).glowing(1.0),
            block([0.04, 0.09, 0.22], [0.0, 0.06, 0.2], OLIVE),
        ],
        Shape::Gun(Gun::Shotgun) => vec![
            grip(WOOD),
            tube(0.036, 0.56, [0.0185, 0.09, -0.42], STEEL).twin(),
            tube(0.026, 0.004, [0.0185, 0.09, -0.7], BORE).twin(),
            block([0.012, 0.008, 0.56], [0.0, 0.108, -0.42], DARK),
            block([0.008, 0.012, 0.01], [0.0, 0.117, -0.68], BRASS).glowing(0.4),
            block([0.08, 0.046, 0.012], [0.0, 0.088, -0.52], DARK),
            block([0.08, 0.045, 0.27], [0.0, 0.056, -0.34], WOOD),
            block([0.078, 0.075, 0.17], [0.0, 0.074, -0.07], DARK).tapered(0.85),
            block([0.004, 0.03, 0.1], [0.037, 0.07, -0.07], BRASS).twin(),
            block([0.01, 0.03, 0.012], [0.018, 0.117, -0.005], STEEL)
                .turned([0.5, 0.0, 0.0])
                .twin(),
            block([0.048, 0.075, 0.3], [0.0, 0.035, 0.16], WOOD).turned([0.16, 0.0, 0.0]),
        ],
        Shape::Gun(Gun::Launcher) => vec![
            grip(DARK),
            tube(0.115, 0.86, [0.0, 0.12, -0.13], OLIVE),
            tube(0.15, 0.1, [0.0, 0.12, -0.57], DARK),
            tube(0.11, 0.004, [0.0, 0.12, -0.62], BORE),
            tube(0.122, 0.03, [0.0, 0.12, -0.48], 0xe0a020),
            tube(0.132, 0.035, [0.0, 0.12, -0.28], STEEL),
            tube(0.132, 0.035, [0.0, 0.12, -0.02], STEEL),
            block([0.036, 0.05, 0.13], [-0.066, 0.165, -0.17], DARK),
            block([0.024, 0.026, 0.004], [-0.066, 0.17, -0.104], 0xff4020).glowing(3.0),
            block([0.03, 0.1, 0.04], [0.0, 0.02, -0.36], DARK),
        ],
        Shape::Arm => {
            let finger =
                |x: f32| block([0.018, 0.06, 0.04], [x, -0.005, -0.042], SKIN).tapered(0.9);
            let mut arm = Vec::from([-0.031, -0.0105, 0.0105, 0.031].map(finger));
            arm.extend([
                block([0.086, 0.068, 0.085], [0.0, 0.002, 0.005], GLOVE).tapered(0.92),
                block([0.022, 0.026, 0.06], [-0.048, -0.012, -0.018], SKIN)
                    .turned([0.0, -0.3, 0.0]),
                tube(0.074, 0.04, [0.0, 0.0, 0.06], GLOVE),
                tube(0.08, 0.12, [0.0, 0.0, 0.13], SKIN).tapered(0.8),
                tube(0.125, 0.55, [0.0, 0.0, 0.44], SLEEVE).tapered(0.75),
            ]);
            arm
        }
        Shape::Flash => {
            let spike = |length: f32, turn: [f32; 3]| {
                let at = crate::stage::rotation(turn) * Vec3::Y * length / 2.0;
                part(
                    Form::Cone,
                    [0.16 * length + 0.02, length, 0.16 * length + 0.02],
                    at.into(),
                    0xffa040,
                )
                .turned(turn)
            };
            let mut flash = Vec::from_iter(
                (0..6)
                    .map(|at| spike(0.1 + 0.05 * (at % 2) as f32, [-0.5, 0.0, at as f32 * 1.047])),
            );
            flash.push(spike(0.3, [-FRAC_PI_2, 0.0, 0.0]));
            flash.push(part(Form::Ball, [0.075; 3], [0.0, 0.0, -0.02], 0xffe0a0));
            flash.into_iter().map(|it| it.glowing(7.0)).collect()
        }
        Shape::Rocket => vec![
            tube(0.1, 0.34, [0.0; 3], STEEL),
            tube(0.1, 0.14, [0.0, 0.0, -0.24], 0xc03020).tapered(0.1),
            part(Form::Ball, [0.13, 0.13, 0.3], [0.0, 0.0, 0.26], 0xffa040).glowing(9.0),
        ],
        Shape::Medkit => vec![
            block([0.46, 0.32, 0.2], [0.0; 3], 0xe8e6de),
            block([0.16, 0.04, 0.04], [0.0, 0.18, 0.0], DARK),
            block([0.22, 0.07, 0.21], [0.0; 3], 0x20d050).glowing(1.2),
            block([0.07, 0.22, 0.21], [0.0; 3], 0x20d050).glowing(1.2),
        ],
        Shape::Armour => vec![
            block([0.36, 0.42, 0.2], [0.0; 3], 0x3a68b8).tapered(1.25),
            block([0.16, 0.1, 0.27], [0.2, 0.22, 0.0], STEEL).turned([0.0, 0.0, -0.35]).twin(),
            block([0.38, 0.06, 0.22], [0.0, -0.2, 0.0], DARK),
            block([0.1, 0.1, 0.26], [0.0, 0.06, 0.0], 0x70c8ff)
                .turned([0.0, 0.0, 0.785])
                .glowing(1.5),
        ],
        Shape::Ammo => {
            let round = |x: f32| {
                part(Form::Cylinder, [0.06, 0.16, 0.06], [x, 0.14, 0.0], BRASS)
                    .tapered(0.6)
                    .glowing(0.3)
                    .twin()
            };
            let band = block([0.41, 0.05, 0.23], [0.0; 3], 0xe0a020).glowing(0.5);
            vec![block([0.4, 0.2, 0.22], [0.0; 3], OLIVE), band, round(0.045), round(0.13)]
        }
        Shape::Key => [
            block([0.05, 0.2, 0.04], [0.09, 0.2, 0.0], WHITE).twin(),
            block([0.2, 0.05, 0.04], [0.0, 0.3, 0.0], WHITE),
            block([0.2, 0.05, 0.04], [0.0, 0.1, 0.0], WHITE),
            block([0.05, 0.38, 0.04], [0.0, -0.1, 0.0], WHITE),
            block([0.1, 0.04, 0.04], [0.07, -0.26, 0.0], WHITE),
            block([0.08, 0.04, 0.04], [0.06, -0.17, 0.0], WHITE),
        ]
        .map(|it| it.glowing(1.2))
        .into(),
        Shape::Orb => vec![part(Form::Ball, [0.36; 3], [0.0; 3], WHITE).glowing(2.5)],
    };
    parts.into_iter().map(|it| it.0).collect()
}

struct Part(Solid);

/// Each gives off a little, so that it is never lost in the dark.
fn part(form: Form, size: [f32; 3], at: [f32; 3], color: u32) -> Part {
    Part(Solid::new(form, size, at, color)).glowing(0.07)
}

fn block(size: [f32; 3], at: [f32; 3], color: u32) -> Part {
    part(Form::Box, size, at, color)
}

/// Along z, with its top towards -z.
fn tube(width: f32, length: f32, at: [f32; 3], color: u32) -> Part {
    part(Form::Cylinder, [width, length, width], at, color).turned([-FRAC_PI_2, 0.0, 0.0])
}

impl Part {
    fn turned(mut self, turn: [f32; 3]) -> Self {
        self.0.turn = turn;
        self
    }

    fn tapered(mut self, taper: f32) -> Self {
        self.0.taper = taper;
        self
    }

    fn glowing(mut self, glow: f32) -> Self {
        self.0.glow = glow;
        self
    }

    fn twin(mut self) -> Self {
        self.0.mirror = true;
        self
    }
}
