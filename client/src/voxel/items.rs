//! What items look like: in the world, in the hand and on the screen.

use std::collections::HashMap;
use std::f32::consts::FRAC_1_SQRT_2;
use std::rc::Rc;

use demesne_render::blocks::{BlockLook, Paint};
use demesne_render::{Color, Cuboid, Material, Mesh, Texture, TextureOptions, Vertex};
use demesne_voxel::{Catalogue, Icon as Sprite, ItemType};
use egui::Color32;
use glam::{UVec2, Vec2, Vec3};

use super::patterns::{rgb, texel};
use crate::Icon;
use crate::stage::luck;

/// The origin, and the edges across and down, of the sides -x, +x, -y, +y, -z and +z of a cube.
const SIDES: [[Vec3; 3]; 6] = [
    [Vec3::new(-0.5, 0.5, -0.5), Vec3::Z, Vec3::NEG_Y],
    [Vec3::new(0.5, 0.5, 0.5), Vec3::NEG_Z, Vec3::NEG_Y],
    [Vec3::new(-0.5, -0.5, 0.5), Vec3::X, Vec3::NEG_Z],
    [Vec3::new(-0.5, 0.5, -0.5), Vec3::X, Vec3::Z],
    [Vec3::new(0.5, 0.5, -0.5), Vec3::NEG_X, Vec3::NEG_Y],
    [Vec3::new(-0.5, 0.5, 0.5), Vec3::X, Vec3::NEG_Y],
];
const SQUARE: [Vec2; 4] = [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X];

/// A metre wide about its middle: a cube, or a picture one texel thick that faces +z.
pub(super) struct ItemLook {
    pub(super) mesh: Mesh,
    pub(super) material: Material,
    pub(super) icon: Icon,
    pub(super) is_cube: bool,
}

/// Each is made when it is first wanted.
#[derive(Default)]
pub(super) struct ItemLooks(HashMap<String, Rc<ItemLook>>);

impl ItemLooks {
    /// Names that are not declared share one look, so a server cannot make this grow.
    pub(super) fn of(
        &mut self,
        name: &str,
        catalogue: &Catalogue,
        looks: &[BlockLook],
    ) -> Rc<ItemLook> {
        let name = if catalogue.declaration().has_item(name) { name } else { "" };
        if let Some(known) = self.0.get(name) {
            return known.clone();
        }
        let look = match catalogue.block(name).and_then(|it| looks.get(usize::from(it.0))) {
            Some(BlockLook::Cube(_, sides, _)) => cube(sides),
            Some(BlockLook::Fluid(_, paint, _)) => cube(&std::array::from_fn(|_| paint.clone())),
            Some(BlockLook::Cross(paint)) => flat(paint),
            Some(BlockLook::Pieces(pieces, _)) => {
                // One that lies flat is seen from above.
                let is_low = pieces.iter().all(|it| it.max.y <= 2);
                let mut view = Paint::new(|x, y| {
                    let up = |corner: glam::U8Vec3| if is_low { corner.z } else { corner.y };
                    let row =
                        if is_low || pieces.len() == 1 { 15 - y } else { 13_u8.wrapping_sub(y) };
                    let seen = pieces.iter().rfind(|it| {
                        (it.min.x..it.max.x).contains(&x) && (up(it.min)..up(it.max)).contains(&row)
                    });
                    seen.map_or([0; 4], |it| it.sides[5].texels[usize::from(y * 16 + x)])
                });
                view.glow = pieces.iter().map(|it| it.sides[5].glow).fold(0.0, f32::max) * 0.25;
                flat(&view)
            }
            _ => {
                flat(&sprite(&catalogue.declaration().items.get(name).cloned().unwrap_or_default()))
            }
        };
        self.0.entry(name.into()).or_insert(look.into()).clone()
    }
}

fn cube(sides: &[Paint; 6]) -> ItemLook {
    let mut vertices = Vec::new();
    for (side, [origin, across, down]) in SIDES.into_iter().enumerate() {
        vertices.extend(SQUARE.map(|at| {
            let mut vertex = Vertex::new(origin + across * at.x + down * at.y, down.cross(across));
            vertex.uv = (at * 0.998 + 0.001 + Vec2::Y * side as f32) / Vec2::new(1.0, 6.0);
            let is_all_aglow = sides[side].texels.iter().all(|it| it[3] == 255);
            vertex.glow = if is_all_aglow { sides[side].glow * 0.5 } else { 0.0 };
            vertex
        }));
    }
    let indices = (0..6).flat_map(|side| [0, 1, 2, 0, 2, 3].map(|it| side * 4 + it)).collect();
    let mesh = Mesh::new(&vertices, indices).expect("a cube's indices name its vertices");
    let mut options = TextureOptions::default();
    options.pixelated = true;
    let bytes = sides.iter().flat_map(|it| it.texels.as_flattened()).copied().collect();
    let mut material = Material::default();
    material.color_texture = Texture::new(UVec2::new(16, 96), bytes, options).ok();
    material.alpha = demesne_render::Alpha::Cutout(0.4);

    let slanted = |it: Vec3| Vec2::new((it.x - it.z) * 0.45, it.y * 0.55 - (it.x + it.z) * 0.225);
    let shown = [(3, 1.0), (5, 0.8), (1, 0.6)].into_iter().flat_map(|(side, shade)| {
        let [origin, across, down] = SIDES[side];
        squares(&sides[side], shade, move |at| slanted(origin + across * at.x + down * at.y))
    });
    ItemLook { mesh, material, icon: Icon::of(shown), is_cube: true }
}

fn flat(paint: &Paint) -> ItemLook {
    let there = (0_u8..=255).zip(paint.texels.iter()).filter(|it| it.1[3] > 127);
    let mesh = Mesh::boxes(there.map(|(at, &[red, green, blue, _])| {
        let centre = Vec3::new(f32::from(at % 16) - 7.5, 7.5 - f32::from(at / 16), 0.0) / 16.0;
        let color = Color::hex(u32::from_be_bytes([0, red, green, blue]));
        let mut cuboid = Cuboid::new(centre, Vec3::splat(1.0 / 16.0), color);
        cuboid.glow = paint.glow;
        cuboid
    }));
    ItemLook { mesh, material: Material::default(), icon: icon(paint), is_cube: false }
}

pub(super) fn icon(paint: &Paint) -> Icon {
    Icon::of(squares(paint, 1.0, |at| Vec2::new(at.x - 0.5, 0.5 - at.y)))
}

/// Two triangles for each texel that is there.
fn squares(
    paint: &Paint,
    shade: f32,
    place: impl Fn(Vec2) -> Vec2,
) -> impl Iterator<Item = ([Vec2; 3], Color32)> {
    let there = (0_u8..=255).zip(paint.texels.iter()).filter(|it| it.1[3] > 127);
    there.flat_map(move |(at, color)| {
        let corner = Vec2::new((at % 16).into(), (at / 16).into());
        let [a, b, c, d] = SQUARE.map(|it| place((corner + it) / 16.0));
        let [red, green, blue, _] = color.map(|it| (f32::from(it) * shade) as u8);
        [[a, b, c], [a, c, d]].map(|it| (it, Color32::from_rgb(red, green, blue)))
    })
}

fn sprite(item: &ItemType) -> Paint {
    let shape = item.icon.unwrap_or(match item.tool.as_deref() {
        Some("axe") => Sprite::Axe,
        Some("shovel" | "spade") => Sprite::Shovel,
        Some("sword") => Sprite::Sword,
        Some(_) => Sprite::Pick,
        None if item.heals > 0.0 => Sprite::Meat,
        None => Sprite::Lump,
    });
    shaded(|at| stuff_at(shape, at, item.color))
}

/// A shape's colours, lit from the top left. Places are from the middle, with y up.
pub(super) fn shaded(color_at: impl Fn(Vec2) -> Option<u32>) -> Paint {
    Paint::new(|x, y| {
        let at = Vec2::new(f32::from(x) - 7.5, 7.5 - f32::from(y));
        let Some(color) = color_at(at) else { return [0; 4] };
        let is_edge = |step: Vec2| color_at(at + step) != Some(color);
        let shade = match (is_edge(Vec2::NEG_Y), is_edge(Vec2::Y) || is_edge(Vec2::NEG_X)) {
            (true, _) => 0.68,
            (_, true) => 1.18,
            _ if is_edge(Vec2::X) => 0.8,
            _ => 0.96 + 0.08 * luck(x.into(), y.into()),
        };
        texel(rgb(color) * shade + 6.0, true)
    })
}

/// Long things lie from the bottom left to the top right.
fn stuff_at(shape: Sprite, at: Vec2, own: u32) -> Option<u32> {
    const HANDLE: u32 = 0x8a6436;
    let (along, aside) = ((at.x + at.y) * FRAC_1_SQRT_2, (at.y - at.x) * FRAC_1_SQRT_2);
    let oval = |centre: f32, length: f32, width: f32| {
        ((along - centre) / length).hypot(aside / width) < 1.0
    };
    let shaft = |end: f32| aside.abs() < 0.8 && (-9.0..end).contains(&along);
    let (is_own, other) = match shape {
        Sprite::Pick => {
            let thickness = 1.4 - (aside / 7.5).powi(2);
            (((along + 4.5).hypot(aside) - 10.0).abs() < thickness && along > 0.0, shaft(7.0))
        }
        Sprite::Axe => (
            (along - 4.2).abs() < 1.5 + aside.max(0.0) * 0.36 && (-2.2..5.2).contains(&aside),
            shaft(7.5),
        ),
        Sprite::Shovel => (oval(5.2, 4.2, 3.0), shaft(3.0)),
        Sprite::Sword => {
            let is_guard = (along + 4.2).abs() < 0.8 && aside.abs() < 3.8;
            (along > -3.4 && aside.abs() < 1.6_f32.min(10.0 - along), is_guard || shaft(0.0))
        }
        Sprite::Stick => (shaft(8.0), false),
        Sprite::Ingot => {
            ((at.y - at.x * 0.3).abs() < 2.8 && (at.x + at.y * 0.3).abs() < 6.5, false)
        }
        Sprite::Gem => {
            (at.y < 4.5 && at.x.abs() < (at.y + 6.5).min(13.0 - at.y * 2.0) * 0.75, false)
        }
        Sprite::Dust => (at.y > -5.0 && at.y < 3.5 - at.x.abs() * 1.2 + (at.x * 2.0).sin(), false),
        Sprite::Meat if !oval(2.0, 5.6, 4.2) => {
            return (shaft(0.0) || oval(-7.0, 1.5, 2.2)).then_some(0xe8e0cc);
        }
        Sprite::Meat => (true, false),
        Sprite::Fruit => (
            at.distance(Vec2::NEG_Y * 1.5) < 5.2,
            (at.x - at.y * 0.2).abs() < 0.6 && (0.0..6.5).contains(&at.y),
        ),
        _ => (at.length() < 4.9 + 0.7 * (at.to_angle() * 3.0).sin(), false),
    };
    is_own.then_some(own).or(other.then_some(HANDLE))
}
