//! The ready-made beast.

use glam::Vec3;

use super::{Gait, Part, Role, block, pair};
use crate::Color;

/// The look of a four-legged animal. Lengths are in metres.
///
/// Its parts are `body`, `head`, `tail`, and `leg.front` and `leg.hind` each with `.left` and
/// `.right`. `mouth` and `back` are attachment points.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quadruped {
    /// From the ground to its back.
    pub height: f32,
    /// From chest to rump.
    pub length: f32,
    /// Across its body.
    pub width: f32,
    /// The share of its height that is leg.
    pub legginess: f32,
    /// How far its head is carried above its back.
    pub neck: f32,
    /// The length of its tail.
    pub tail: f32,
    /// The length of its horns, or 0 for none.
    pub horns: f32,
    /// Most of it.
    pub coat: Color,
    /// Its muzzle, belly and the tip of its tail.
    pub markings: Color,
}

impl Default for Quadruped {
    /// Something like a deer.
    fn default() -> Self {
        Self {
            height: 1.0,
            length: 1.1,
            width: 0.4,
            legginess: 0.58,
            neck: 0.28,
            tail: 0.2,
            horns: 0.0,
            coat: Color::hex(0x96643a),
            markings: Color::hex(0xe3d3b8),
        }
    }
}

impl Quadruped {
    /// Its parts, to add to before [building](super::Rigs::build).
    pub fn parts(&self) -> Vec<Part> {
        let Self { height, length, width, tail, coat, markings, .. } = *self;
        let leg = height * self.legginess;
        let (depth, thick) = (height - leg, width * 0.26);
        let at = Vec3::new;
        let rump = at(0.0, depth * 0.85, length / 2.0 + thick * 0.3);
        let mut parts = vec![
            Part::new("body", None, Vec3::Y * leg, Role::Body).with_boxes([
                block([0.0, depth * 0.5, -length * 0.22], [width, depth, length * 0.56], coat),
                block(
                    [0.0, depth * 0.53, length * 0.26],
                    [width * 0.92, depth * 0.86, length * 0.48],
                    coat,
                ),
                block([0.0, depth * 0.1, 0.0], [width * 0.7, depth * 0.26, length * 0.6], markings),
            ]),
            Part::new("back", Some("body"), Vec3::Y * depth, Role::Fixed),
            Part::new("tail", Some("body"), rump, Role::Tail).with_boxes([
                block([0.0, -tail * 0.35, 0.0], [thick * 0.7, tail * 0.7, thick * 0.7], coat),
                block([0.0, -tail * 0.85, 0.0], [thick * 0.9, tail * 0.3, thick * 0.9], markings),
            ]),
        ];
        parts.extend(self.head(depth));
        // Diagonal pairs move together, as in a trot.
        for (name, x, z, phase) in [
            ("leg.front.left", -1.0, -1.0, 0.0),
            ("leg.front.right", 1.0, -1.0, 0.5),
            ("leg.hind.left", -1.0, 1.0, 0.5),
            ("leg.hind.right", 1.0, 1.0, 0.0),
        ] {
            let pivot = at(x * width * 0.28, 0.0, z * (length / 2.0 - thick));
            parts.push(Part::new(name, Some("body"), pivot, Role::Leg(phase)).with_boxes([
                block([0.0, -leg * 0.1, 0.0], [thick * 1.2, leg * 0.6, thick * 1.5], coat),
                block(
                    [0.0, -leg * 0.64, 0.0],
                    [thick * 0.8, leg * 0.48, thick * 0.85],
                    coat.scaled(0.8),
                ),
                block([0.0, -leg * 0.94, 0.0], [thick * 0.9, leg * 0.12, thick], coat.scaled(0.2)),
            ]));
        }
        parts
    }

    /// A trot to suit its legs.
    pub fn gait(&self) -> Gait {
        let leg = self.height * self.legginess;
        let (stride, bob) = (leg * 2.3, leg * 0.06);
        Gait { stride, bob, full_speed: 1.5, swim_lean: -0.2, action_nod: 1.2, ..Gait::default() }
    }

    /// The head turns about the foot of the neck, so that it can reach down.
    fn head(&self, depth: f32) -> [Part; 2] {
        let Self { coat, markings, horns, .. } = *self;
        let side = self.width * 0.6;
        let (y, z) = (depth * 0.4 + self.neck, -side * 0.55);
        let scaled = |size: [f32; 3]| size.map(|share| share * side);
        let near = |[x, up, back]: [f32; 3]| [x * side, y + up * side, z + back * side];
        let pivot = Vec3::new(0.0, depth * 0.6, -self.length * 0.45);
        let mut head = Part::new("head", Some("body"), pivot, Role::Head)
            .with_boxes([
                block(
                    [0.0, y / 2.0 - side * 0.1, -side * 0.2],
                    [side * 0.75, y, side * 0.85],
                    coat,
                ),
                block(near([0.0, 0.0, 0.0]), scaled([1.0, 0.9, 1.2]), coat),
                block(near([0.0, -0.18, -0.85]), scaled([0.6, 0.5, 0.6]), markings),
                block(near([0.0, -0.02, -1.12]), scaled([0.3, 0.2, 0.12]), coat.scaled(0.08)),
            ])
            .with_boxes(pair(
                near([0.42, 0.18, -0.52]),
                scaled([0.2, 0.16, 0.2]),
                Color::hex(0x141210),
            ))
            .with_boxes(pair(
                near([0.55, 0.52, 0.35]),
                scaled([0.34, 0.42, 0.12]),
                coat.scaled(0.7),
            ));
        if horns > 0.0 {
            let (bone, thin) = (Color::hex(0xd8cbb0), side * 0.13);
            let up = |share: f32, x: f32| near([x, 0.45 + share * horns / side, 0.05]);
            head = head
                .with_boxes(pair(up(0.3, 0.26), [thin, horns * 0.6, thin], bone))
                .with_boxes(pair(up(0.55, 0.42), [side * 0.4, thin * 0.9, thin * 0.9], bone))
                .with_boxes(pair(up(0.75, 0.6), [thin * 0.8, horns * 0.5, thin * 0.8], bone));
        }
        [head, Part::new("mouth", Some("head"), near([0.0, -0.35, -1.0]).into(), Role::Fixed)]
    }
}
