//! The kit's blocks as the renderer's.
//!
//! A look has its block's number. The kit gives doors and posts no facing, so their spare bits of
//! state take one that is worked out from their neighbours.

use demesne_render::Bounds;
use demesne_render::blocks::{BlockLook, CHUNK, Cells, Paint, Piece, Surface};
use demesne_voxel::{Block, BlockType, Catalogue, Circuit, Form, Matter, Traits, Vicinity};
use glam::{IVec3, U8Vec3, Vec3};

use super::patterns::{Side, paint, rgb, texel};

/// The walls that a post may lean on, from its facing 1.
const WALLS: [IVec3; 4] = [IVec3::NEG_X, IVec3::X, IVec3::NEG_Z, IVec3::Z];
/// The bits of a door's facing.
const ALONG_Z: u8 = 1;
const UPPER: u8 = 2;
const CIRCUITS: u8 = 1;
/// Of a liquid that gives no light, up to 255.
const MURK: u32 = 150;
const WOOD: u32 = 0x7a5a32;

pub(super) fn looks(catalogue: &Catalogue) -> Vec<BlockLook> {
    let mut looks = vec![BlockLook::Empty; 16];
    for (kind, (_, declared)) in (0..).zip(catalogue.types()).skip(1) {
        let traits = |state| catalogue.traits(Block(kind * 16).in_state(state));
        let paints = [0, 1].map(|state| paints(declared, traits(state)));
        looks.extend((0..16).map(|state| {
            look(declared, traits(state), &paints[usize::from(traits(state).is_on)], state >> 1)
        }));
    }
    looks
}

/// Fills the mesher's cells, off the main thread.
pub(super) fn fill(vicinity: &Vicinity, catalogue: &Catalogue, cells: &mut Cells) {
    let padded = vicinity.unpack();
    cells.blocks.iter_mut().zip(&padded.blocks).for_each(|(to, from)| *to = from.0);
    cells.light.iter_mut().zip(&padded.light).for_each(|(to, from)| *to = from.0);
    let side = CHUNK as i32;
    for cell in (0..side.pow(3)).map(|at| IVec3::new(at % side, at / side / side, at / side % side))
    {
        let around = |step| padded.blocks[Cells::index(cell + step)];
        cells.blocks[Cells::index(cell)] = faced(catalogue, around).0;
    }
}

/// The block at no step, with its facing.
pub(super) fn faced(catalogue: &Catalogue, around: impl Fn(IVec3) -> Block) -> Block {
    let (block, is_solid) = (around(IVec3::ZERO), |step| catalogue.traits(around(step)).is_solid());
    let declared = catalogue.block_type(block);
    let facing = match declared.form {
        _ if declared.surface == demesne_voxel::Surface::Liquid => return block,
        _ if declared.circuit == Some(Circuit::Wire) => return block,
        Form::Post if is_solid(IVec3::NEG_Y) => 0,
        Form::Post => (1..).zip(WALLS).find(|it| is_solid(it.1)).map_or(0, |it| it.0),
        Form::Door => {
            let is_door = |step| around(step).kind() == block.kind();
            // Both halves go by the walls beside the lower one.
            let foot = if is_door(IVec3::NEG_Y) { IVec3::NEG_Y } else { IVec3::ZERO };
            let is_jamb = |step| u8::from(is_solid(foot + step) || is_door(foot + step));
            let [west, east, north, south] = WALLS.map(is_jamb);
            u8::from(north + south > west + east) * ALONG_Z + u8::from(foot.y < 0) * UPPER
        }
        _ => return block,
    };
    block.in_state(block.state() & 1 | facing << 1)
}

/// The room that a look takes in its cell.
pub(super) fn extent(look: &BlockLook) -> Bounds {
    match look {
        BlockLook::Cross(_) => Bounds::new(Vec3::new(0.15, 0.0, 0.15), Vec3::splat(0.85)),
        BlockLook::Pieces(pieces, _) => {
            let own = || pieces.iter().filter(|it| it.towards.is_none());
            let min = own().fold(U8Vec3::MAX, |least, it| least.min(it.min));
            let max = own().fold(U8Vec3::ZERO, |most, it| most.max(it.max));
            Bounds::new(min.as_vec3() / 16.0, max.as_vec3() / 16.0)
        }
        _ => Bounds::new(Vec3::ZERO, Vec3::ONE),
    }
}

/// For the walls, the bottom and the top.
fn paints(declared: &BlockType, traits: Traits) -> [Paint; 3] {
    let is_glowing = declared.surface == demesne_voxel::Surface::Glowing;
    let shines = traits.light > 0 || is_glowing && (declared.circuit.is_none() || traits.is_on);
    [Side::Wall, Side::Bottom, Side::Top].map(|side| {
        let mut paint = paint(declared, side, traits.is_on);
        paint.glow = if shines { declared.glow } else { 0.0 };
        if traits.is_on && !shines && declared.lit.is_some() {
            paint.glow = 0.8;
        }
        paint
    })
}

fn look(declared: &BlockType, traits: Traits, paints: &[Paint; 3], facing: u8) -> BlockLook {
    let [wall, ..] = paints;
    let family = if declared.circuit.is_some() { CIRCUITS } else { 0 };
    let surface = match declared.surface {
        demesne_voxel::Surface::Cutout => Surface::Cutout,
        demesne_voxel::Surface::Glowing | demesne_voxel::Surface::Liquid if wall.glow > 0.0 => {
            Surface::Glowing
        }
        _ => Surface::Solid,
    };
    if let Matter::Liquid(fill) = traits.matter {
        let height = (fill * 16.0).round() as u8;
        let clear = Paint::new(|_, _| (declared.color << 8 | MURK).to_be_bytes());
        return match surface {
            Surface::Glowing => BlockLook::Fluid(surface, wall.clone(), height),
            _ => BlockLook::Fluid(Surface::Liquid, clear, height),
        };
    }
    match declared.form {
        Form::Cube if declared.circuit == Some(Circuit::Door) && traits.is_on => {
            BlockLook::Pieces(vec![Piece::new([0; 3], [16, 1, 16], surface, wall)], family)
        }
        Form::Cross => BlockLook::Cross(wall.clone()),
        Form::Plate if declared.circuit == Some(Circuit::Wire) => {
            BlockLook::Pieces(wire(wall), family)
        }
        Form::Plate => {
            BlockLook::Pieces(vec![Piece::new([1, 0, 1], [15, 1, 15], surface, wall)], family)
        }
        Form::Post => BlockLook::Pieces(post(declared, traits, wall, surface, facing), family),
        Form::Door => BlockLook::Pieces(vec![door(wall, traits.is_on, facing)], family),
        _ => BlockLook::Cube(surface, [0, 0, 1, 2, 0, 0].map(|it| paints[it].clone()), family),
    }
}

fn wire(paint: &Paint) -> Vec<Piece> {
    let arms = [([0, 7], [6, 9]), ([10, 7], [16, 9]), ([7, 0], [9, 6]), ([7, 10], [9, 16])];
    let arms = arms.into_iter().zip(WALLS).map(|(([west, north], [east, south]), way)| {
        let mut arm = Piece::new([west, 0, north], [east, 1, south], Surface::Solid, paint);
        arm.towards = Some(way);
        arm
    });
    arms.chain([Piece::new([6, 0, 6], [10, 1, 10], Surface::Solid, paint)]).collect()
}

/// A stick with a head, which is a torch's flame or a lever's knob.
fn post(
    declared: &BlockType,
    traits: Traits,
    own: &Paint,
    surface: Surface,
    facing: u8,
) -> Vec<Piece> {
    let plain = |color| {
        let mut block = BlockType::default();
        block.color = color;
        paint(&block, Side::Wall, false)
    };
    let mut head = declared.accent.map_or(own.clone(), plain);
    head.glow = own.glow;
    let (stick, stone) =
        (plain(if declared.accent.is_some() { declared.color } else { WOOD }), plain(0x777777));
    let solid = |min, max, paint| Piece::new(min, max, Surface::Solid, paint);
    let mut pieces = if declared.circuit == Some(Circuit::Switch) {
        let [low, high] = if traits.is_on { [8, 9] } else { [6, 4] };
        vec![
            solid([4, 0, 4], [12, 2, 12], &stone),
            solid([low, 2, 7], [low + 2, 7, 9], &stick),
            Piece::new([high, 6, 6], [high + 3, 9, 10], surface, &head),
        ]
    } else {
        vec![solid([7, 0, 7], [9, 8, 9], &stick), Piece::new([7, 8, 7], [9, 11, 9], surface, &head)]
    };
    if let Some(wall) = usize::from(facing).checked_sub(1).and_then(|it| WALLS.get(it)) {
        let gap = if declared.circuit == Some(Circuit::Switch) { 4 } else { 7 };
        for piece in &mut pieces {
            [piece.min, piece.max] = [piece.min, piece.max]
                .map(|it| (it.as_ivec3() + wall.with_y(0) * gap + IVec3::Y * 4).as_u8vec3());
        }
    }
    pieces
}

/// Closed, it stands across the middle of its cell. Open, it lies along one side.
fn door(boards: &Paint, is_open: bool, facing: u8) -> Piece {
    let leaf = Paint::new(|x, y| {
        let [red, green, blue, _] = boards.texels[usize::from(x * 16 + y)].map(f32::from);
        let (color, is_upper) = (Vec3::new(red, green, blue), facing & UPPER != 0);
        match (x, y) {
            (3..=6 | 9..=12, 3..=6 | 8..=11) if is_upper => texel(color, false),
            (12 | 13, 1 | 2) if !is_upper => texel(rgb(0xc8c8c0), true),
            (0 | 15, _) => texel(color * 0.7, true),
            _ => texel(color, true),
        }
    });
    let (near, far) = if is_open { (0, 2) } else { (7, 9) };
    match (facing & ALONG_Z != 0) != is_open {
        true => Piece::new([near, 0, 0], [far, 16, 16], Surface::Cutout, &leaf),
        false => Piece::new([0, 0, near], [16, 16, far], Surface::Cutout, &leaf),
    }
}
