//! What a texture's name and a face's flags say of it.

use demesne_level::Pattern::{Bricks, Metal, Planks, Stone, Tiles};
use demesne_level::{Material, Pattern};

use super::read::Face;

/// What a face makes of its brush. The greatest of a brush's counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// Tells the compiler to pass it over.
    Skip,
    /// Solid and not drawn.
    Clip,
    Wall,
    /// Drawn and not solid.
    Mist,
    Sky,
    Liquid(Liquid),
    /// Marks out something for the compiler or the game.
    Marker,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Liquid {
    Water,
    Slime,
    Lava,
}

/// By a part of the name. The first that fits counts.
const LOOKS: &[(&[&str], u32, Option<Pattern>)] = &[
    (&["lava"], 0xff5a14, Some(Stone)),
    (&["tele"], 0x7a6cff, None),
    (&["light", "lite", "lamp"], 0xffe9c4, Some(Tiles)),
    (&["brick", "bric"], 0xa8705a, Some(Bricks)),
    (&["wood", "plank", "crate", "board", "beam"], 0xa07c52, Some(Planks)),
    (&["cop"], 0x6f9482, Some(Metal)),
    (&["rust", "door", "dr0", "dr1"], 0x94694c, Some(Metal)),
    (
        &[
            "met", "tech", "comp", "plat", "steel", "iron", "pipe", "grate", "butt", "switch",
            "base",
        ],
        0x858a90,
        Some(Metal),
    ),
    (&["floor", "flr", "tile", "ceil", "marble"], 0x9a9284, Some(Tiles)),
    (&["grass", "moss", "leaf"], 0x5f8040, None),
    (&["dirt", "mud", "sand", "ground"], 0x96805c, None),
    (&["snow", "ice"], 0xdfe8f0, None),
    (&["wiz", "swamp"], 0x80866a, Some(Stone)),
    (&["city", "wall"], 0x9c8468, Some(Bricks)),
    (&["rock", "stone", "cliff", "column"], 0x8f8a80, Some(Stone)),
];
const PLAIN: [u32; 6] = [0x968c7c, 0x878c90, 0xa08c70, 0x848a74, 0x967a68, 0x7c8690];

pub(super) fn role(face: &Face) -> Role {
    let name = face.texture.rsplit(['/', '\\']).next().unwrap_or_default();
    let name = name.strip_prefix("tools").unwrap_or(name);
    let (contains, flags) = (|bits| face.contents & bits != 0, |bits| face.flags & bits != 0);
    // Quake marks a liquid with a star, which a file's name cannot hold, and Half-Life with `!`.
    let is_liquid = name.starts_with(['*', '#', '!']) || contains(0x38);
    let markers = ["hint", "hintskip", "origin", "trigger", "aaatrigger", "areaportal"];
    match name {
        _ if markers.contains(&name) || flags(0x100) || contains(0x100_8000) => Role::Marker,
        _ if is_liquid && name.contains("tele") => Role::Mist,
        _ if is_liquid && (name.contains("lava") || contains(8)) => Role::Liquid(Liquid::Lava),
        _ if is_liquid && (name.contains("slime") || contains(16)) => Role::Liquid(Liquid::Slime),
        _ if is_liquid => Role::Liquid(Liquid::Water),
        _ if name.starts_with("sky") || flags(4) => Role::Sky,
        _ if name == "skip" || flags(0x200) => Role::Skip,
        _ if name.starts_with("clip") || name.ends_with("clip") || contains(0x3_0000) => Role::Clip,
        _ if ["caulk", "nodraw", "null"].contains(&name) || flags(0x80) => Role::Clip,
        _ if contains(0x40) => Role::Mist,
        _ => Role::Wall,
    }
}

/// Without the marks of a liquid, a fence or an animation's frame.
pub(super) fn name(face: &Face) -> String {
    let texture = match face.texture.strip_prefix('+') {
        Some(frame) => frame.get(1..).unwrap_or(frame),
        None => face.texture.trim_start_matches(['*', '#', '!', '{']),
    };
    let name = String::from_iter(texture.trim().chars().filter(|it| !it.is_control()).take(56));
    match (name.is_empty(), glow(face)) {
        (true, _) => "plain".into(),
        (false, Some(_)) => name + "-lit",
        (false, None) => name,
    }
}

pub(super) fn guess(face: &Face) -> Material {
    let name = name(face);
    let own = name.rsplit('/').next().unwrap_or_default();
    let hash =
        name.bytes().fold(7_usize, |sum, it| sum.wrapping_mul(31) ^ usize::from(it)) & 0xffff;
    let known = LOOKS.iter().find(|look| look.0.iter().any(|part| own.contains(part)));
    let (color, pattern) =
        known.map_or((PLAIN[hash % PLAIN.len()], Some(Stone)), |it| (it.1, it.2));
    // Namesakes such as metal1 and metal2 differ in shade, so that trim still shows.
    let [_, r, g, b] =
        color.to_be_bytes().map(|it| (usize::from(it) * (82 + hash % 19) / 100) as u8);
    let mut material = Material::new(u32::from_be_bytes([0, r, g, b]));
    material.pattern = pattern;
    (material.roughness, material.metallic) = match pattern {
        Some(Metal) => (0.5, 0.4),
        Some(Tiles) => (0.55, 0.0),
        _ => (material.roughness, 0.0),
    };
    let shines = known.is_some_and(|look| ["lava", "tele", "light"].contains(&look.0[0]));
    material.glow = glow(face).unwrap_or(if shines { 1.5 } else { 0.0 });
    material
}

pub(super) fn hidden() -> Material {
    let mut material = Material::default();
    material.hidden = true;
    material
}

/// Quake 2's faces may be lamps.
fn glow(face: &Face) -> Option<f32> {
    let is_lamp = face.flags & 1 != 0 && face.value > 0.0;
    is_lamp.then(|| (face.value / 500.0).clamp(0.5, 16.0) as f32)
}
