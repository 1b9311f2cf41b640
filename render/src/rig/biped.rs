//! The ready-made person.

use glam::Vec3;

use super::{Gait, Part, Role, block, pair};
use crate::Color;

/// The look of a person.
///
/// Its parts are `body`, `head`, and `arm`, `leg`, `shin` and `hand` each with `.left` and
/// `.right`. The hands, `hat` and `back` are attachment points.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Biped {
    /// From sole to crown, in metres.
    pub height: f32,
    /// How stout it is, where 1 is usual.
    pub girth: f32,
    /// Its face and hands.
    pub skin: Color,
    /// Its hair.
    pub hair: Color,
    /// Its body and sleeves.
    pub shirt: Color,
    /// Its legs.
    pub trousers: Color,
}

/// The height at which the parts are written.
const HEIGHT: f32 = 1.8;

impl Default for Biped {
    fn default() -> Self {
        Self {
            height: HEIGHT,
            girth: 1.0,
            skin: Color::hex(0xd9a47f),
            hair: Color::hex(0x4a3020),
            shirt: Color::hex(0x3d6b9e),
            trousers: Color::hex(0x5a4a3a),
        }
    }
}

impl Biped {
    /// Its parts, to add to before [building](super::Rigs::build).
    pub fn parts(&self) -> Vec<Part> {
        let leather = Color::hex(0x3a2a1e);
        let at = Vec3::new;
        let mut parts = vec![
            Part::new("body", None, at(0.0, 0.88, 0.0), Role::Body).with_boxes([
                block([0.0, 0.39, 0.0], [0.44, 0.36, 0.25], self.shirt),
                block([0.0, 0.09, 0.0], [0.40, 0.26, 0.23], self.shirt),
                block([0.0, 0.10, 0.0], [0.42, 0.06, 0.25], leather),
                block([0.0, 0.10, -0.125], [0.07, 0.07, 0.02], Color::hex(0xc9a544)),
                block([0.0, 0.58, 0.0], [0.13, 0.08, 0.13], self.skin),
            ]),
            self.head(),
            Part::new("hat", Some("head"), at(0.0, 0.32, 0.0), Role::Fixed),
            Part::new("back", Some("body"), at(0.0, 0.38, 0.13), Role::Fixed),
        ];
        for (side, x, phase) in [("left", -1.0, 0.0), ("right", 1.0, 0.5)] {
            let [arm, hand, leg, shin] =
                ["arm", "hand", "leg", "shin"].map(|it| format!("{it}.{side}"));
            let role = if x > 0.0 { Role::MainArm(phase + 0.5) } else { Role::Arm(phase + 0.5) };
            parts.extend([
                Part::new(&arm, Some("body"), at(0.29 * x, 0.5, 0.0), role).with_boxes([
                    block([0.0, -0.12, 0.0], [0.14, 0.36, 0.16], self.shirt),
                    block([0.0, -0.45, 0.0], [0.11, 0.30, 0.12], self.skin),
                ]),
                Part::new(&hand, Some(&arm), at(0.0, -0.54, 0.0), Role::Fixed),
                Part::new(&leg, Some("body"), at(0.105 * x, 0.0, 0.0), Role::Leg(phase))
                    .with_boxes([block([0.0, -0.22, 0.0], [0.18, 0.48, 0.19], self.trousers)]),
                Part::new(&shin, Some(&leg), at(0.0, -0.44, 0.0), Role::Shin(phase)).with_boxes([
                    block([0.0, -0.08, 0.0], [0.155, 0.20, 0.165], self.trousers),
                    block([0.0, -0.26, 0.0], [0.17, 0.18, 0.18], leather),
                    block([0.0, -0.395, -0.04], [0.17, 0.09, 0.26], leather),
                ]),
            ]);
        }
        let scale = Vec3::new(self.girth, 1.0, self.girth) * (self.height / HEIGHT);
        parts.into_iter().map(|part| part.scaled(scale)).collect()
    }

    /// A walk to suit its height.
    pub fn gait(&self) -> Gait {
        let (usual, scale) = (Gait::default(), self.height / HEIGHT);
        let (stride, bob) = (usual.stride * scale, usual.bob * scale);
        Gait { stride, bob, ..usual }
    }

    fn head(&self) -> Part {
        Part::new("head", Some("body"), Vec3::Y * 0.6, Role::Head)
            .with_boxes([
                block([0.0, 0.14, 0.0], [0.27, 0.28, 0.27], self.skin),
                block([0.0, 0.11, -0.145], [0.045, 0.06, 0.03], self.skin.scaled(0.85)),
                block([0.0, 0.28, 0.0], [0.30, 0.08, 0.30], self.hair),
                block([0.0, 0.16, 0.085], [0.30, 0.16, 0.13], self.hair),
            ])
            .with_boxes(pair([0.068, 0.165, -0.135], [0.06, 0.04, 0.01], Color::hex(0xf0ece4)))
            .with_boxes(pair([0.058, 0.165, -0.138], [0.03, 0.042, 0.01], Color::hex(0x1e2430)))
    }
}
