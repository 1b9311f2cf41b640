//! Paints for blocks, made from their colours.

use demesne_render::blocks::Paint;
use demesne_voxel::{BlockType, Circuit, Form, Pattern, Surface};
use glam::{Vec2, Vec3};

use crate::stage::luck;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Top,
    Wall,
    Bottom,
}

/// In sRGB, from 0 to 255.
pub(super) fn rgb(color: u32) -> Vec3 {
    let [_, red, green, blue] = color.to_be_bytes().map(f32::from);
    Vec3::new(red, green, blue)
}

pub(super) fn texel(color: Vec3, is_there: bool) -> [u8; 4] {
    [color.x as u8, color.y as u8, color.z as u8, if is_there { 255 } else { 0 }]
}

/// The declared one, or else what suits the rest of the declaration.
pub(super) fn pattern_of(block: &BlockType) -> Pattern {
    block.pattern.unwrap_or(match () {
        () if block.form == Form::Cross && block.accent.is_some() => Pattern::Flower,
        () if block.form == Form::Cross => Pattern::Tuft,
        () if block.form == Form::Door => Pattern::Planks,
        () if block.form != Form::Cube => Pattern::Smooth,
        () if block.slots > 0 => Pattern::Crate,
        () if block.blast > 0.0 => Pattern::Charge,
        () if block.circuit == Some(Circuit::Lamp) => Pattern::Lamp,
        () if block.surface == Surface::Cutout => Pattern::Leaves,
        () if block.accent.is_some() => Pattern::Ore,
        () if block.top.is_some() => Pattern::Turf,
        () => Pattern::Plain,
    })
}

/// One side of a block. Its `lit` colour takes the place of `color` while it is on.
pub(super) fn paint(block: &BlockType, side: Side, is_on: bool) -> Paint {
    let wall = block.lit.filter(|_| is_on).unwrap_or(block.color);
    let own = match side {
        Side::Top => block.top,
        Side::Wall => None,
        Side::Bottom => block.bottom.or(block.top.filter(|_| pattern_of(block) == Pattern::Log)),
    };
    let brush = Brush {
        pattern: pattern_of(block),
        side,
        base: rgb(own.unwrap_or(wall)),
        wall: rgb(wall),
        top: rgb(block.top.unwrap_or(wall)),
        accent: block.accent.map(rgb),
        seed: block.color.into(),
    };
    let mut paint = Paint::new(|x, y| {
        let (color, is_there) = brush.at(x.into(), y.into());
        let mut texel = texel(color, is_there);
        // Of a solid that gives light, as a furnace does, only the accent glows.
        let likeness = |to: Vec3| to.normalize_or_zero().dot(color);
        let is_dull = brush.accent.is_some_and(|accent| likeness(accent) < likeness(brush.base));
        if is_dull && block.surface == Surface::Solid {
            texel[3] = texel[3].min(128);
        }
        texel
    });
    paint.variation = block.variation;
    paint
}

struct Brush {
    pattern: Pattern,
    side: Side,
    base: Vec3,
    wall: Vec3,
    top: Vec3,
    accent: Option<Vec3>,
    seed: u64,
}

impl Brush {
    /// A texel's colour, and whether it is there at all.
    fn at(&self, x: u64, y: u64) -> (Vec3, bool) {
        let (base, is_wall) = (self.base, self.side == Side::Wall);
        let accent = |usual| self.accent.unwrap_or(rgb(usual));
        let (fleck, rim) = (self.grain(x, y), x.min(y).min(15 - x.max(y)));
        let rock = 1.0 + 0.05 * fleck + 0.09 * self.grain((x + y * 5) % 16 / 4, y / 2 + 20);
        let plain = base * (1.0 + 0.07 * fleck + 0.05 * self.grain(x / 2, y / 2 + 20));
        let boards = self.boards(x, y);
        let color = match self.pattern {
            Pattern::Smooth => base * (1.0 + 0.03 * fleck),
            Pattern::Stone => base * rock,
            Pattern::Cobble => base * (self.stones(x, y, 11) + 0.04 * fleck),
            Pattern::Turf if is_wall => match y as f32 - 2.6 - 1.4 * self.grain(x, 40) {
                ..0.0 => self.top * (0.95 + 0.08 * fleck),
                ..1.0 => plain * 0.72,
                _ => plain,
            },
            Pattern::Log if is_wall || rim == 0 => {
                let streak = self.grain(x, 40) + 0.7 * self.grain(x, (y + x * 3) % 16 / 4 + 20);
                self.wall * (1.0 + 0.14 * streak + 0.03 * fleck)
            }
            Pattern::Log => base * (if rim % 2 == 0 { 0.86 } else { 1.0 } + 0.03 * fleck),
            Pattern::Planks => base * boards,
            Pattern::Bricks => match (x + y / 4 % 2 * 4) % 16 {
                along if y % 4 == 3 || along % 8 == 7 => self.accent.unwrap_or(base * 0.4 + 95.0),
                along => base * (1.0 + 0.1 * self.grain(along / 8, y / 4 + 20) + 0.05 * fleck),
            },
            Pattern::Ore => match self.nearest(x, y, 7).0 + 0.45 * fleck {
                ..1.0 => accent(0x303030) * 1.15 + 8.0,
                ..1.6 => accent(0x303030) * 0.85,
                ..2.0 => base * rock * 0.85,
                _ => base * rock,
            },
            Pattern::Leaves => {
                let clump = self.grain(x / 2, (y + x % 2) % 16 / 2 + 20);
                return (base * (1.0 + 0.17 * clump + 0.1 * fleck), fleck + clump * 0.6 > -0.85);
            }
            Pattern::Glass => {
                let is_gleam =
                    x + y == 8 && (3..6).contains(&x) || x + y == 23 && (11..13).contains(&x);
                return (base * (1.0 + 0.06 * fleck), rim == 0 || is_gleam);
            }
            Pattern::Tuft => {
                let blade = (x as f32 - (x as f32 - 7.5) * (15 - y) as f32 / 40.0).round() as u64;
                let tip = 7.0 + 4.0 * self.grain(blade, 40) + (blade as f32 - 7.5).abs() * 0.5;
                let is_blade = (3..13).contains(&blade) && (blade % 2 == 1 || y > 12);
                return (base * (1.2 - y as f32 / 42.0 + 0.06 * fleck), is_blade && y as f32 > tip);
            }
            Pattern::Flower => {
                let (petals, stem) = self.accent.map_or((base, rgb(0x4c8a32)), |it| (it, base));
                return match Vec2::new(x as f32 - 8.0, y as f32 - 6.0).length() {
                    ..0.5 => (rgb(0xffe070), true),
                    ..2.4 => (petals * (1.0 + 0.12 * fleck), true),
                    _ if y < 9 => (petals, false),
                    _ => (stem * (1.0 + 0.1 * fleck), x == 8 || y + x.abs_diff(8) == 14 && y > 11),
                };
            }
            Pattern::Crate if is_wall && (7..9).contains(&x) && (4..8).contains(&y) => {
                accent(0xd8d0b0)
            }
            Pattern::Crate if rim == 0 || is_wall && y == 5 => base * 0.5,
            Pattern::Crate => base * boards.max(0.85),
            Pattern::Bench if self.side == Side::Top => match rim {
                0 => base * 0.55,
                _ if rim > 1 && ([2, 6, 9, 13].contains(&x) || [2, 6, 9, 13].contains(&y)) => {
                    base * 0.7
                }
                _ => base * (1.05 + 0.04 * fleck),
            },
            Pattern::Bench if is_wall && (y < 3 || !(2..14).contains(&x)) => {
                base * (0.62 + 0.04 * fleck)
            }
            Pattern::Bench => match (x, y) {
                (3..7, 5..7) | (10..12, 7..13) if is_wall => accent(0xb8bcc0),
                (4..6, 7..12) | (10..12, 5..7) if is_wall => base * 0.45,
                _ => base * boards,
            },
            Pattern::Furnace => match (x, y) {
                (4..12, 12..14) if is_wall => accent(0xf08020) * (1.0 + 0.25 * fleck),
                (4..12, 9..12) | (5..11, 8) | (4..12, 3..5) if is_wall => base * 0.22,
                _ => base * rock * if rim == 0 { 0.75 } else { 1.0 },
            },
            Pattern::Lamp if rim == 0 || x.is_multiple_of(5) && y.is_multiple_of(5) => {
                accent(0x4a3828)
            }
            Pattern::Lamp => base * (0.7 + 0.05 * rim as f32 + 0.04 * fleck),
            Pattern::Charge => match y {
                6..10 if is_wall && x % 4 == 1 && (7..9).contains(&y) => rgb(0x282828),
                6..10 if is_wall => accent(0xe8e0d0),
                _ if !is_wall && rim > 6 => rgb(0x282828),
                _ => base * [1.08, 1.0, 0.92, 0.7][x as usize % 4],
            },
            Pattern::Ribs if fleck > 0.88 => accent(0xe8e4c0),
            Pattern::Ribs => {
                base * [1.1, 1.0, 0.78, 0.95][if is_wall { x } else { rim } as usize % 4]
            }
            _ => plain,
        };
        (color, true)
    }

    /// From -1 to 1.
    fn grain(&self, x: u64, y: u64) -> f32 {
        luck(self.seed, x << 8 | y) * 2.0 - 1.0
    }

    fn boards(&self, x: u64, y: u64) -> f32 {
        let is_seam = y % 4 == 3 || x == [3, 11, 6, 14][y as usize / 4];
        let streak = 0.05 * self.grain((x + y * 3) % 16 / 4, y) + 0.05 * self.grain(y / 4, 40);
        if is_seam { 0.72 } else { 1.02 + streak }
    }

    /// The shade of round stones with dark joints.
    fn stones(&self, x: u64, y: u64, count: u64) -> f32 {
        let (near, next, which) = self.nearest(x, y, count);
        if next - near < 0.8 { 0.68 } else { 1.16 - near * 0.06 + 0.1 * self.grain(which, 50) }
    }

    /// The distances to the two nearest of some points that tile, and which is the nearer.
    fn nearest(&self, x: u64, y: u64, count: u64) -> (f32, f32, u64) {
        (0..count).fold((99.0, 99.0, 0), |(near, next, which), point| {
            let even = Vec2::new(0.755, 0.570) * point as f32 * 16.0;
            let place = even + Vec2::new(self.grain(point, 60), self.grain(point, 61)) * 1.5;
            let apart = (Vec2::new(x as f32, y as f32) - place + 8.0).rem_euclid(Vec2::splat(16.0));
            match (apart - 8.0).length() {
                far if far < near => (far, near, point),
                far => (near, far.min(next), which),
            }
        })
    }
}
