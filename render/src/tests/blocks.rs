//! The mesher against a plain one that goes cell by cell, and the regions' rules.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use glam::{DVec3, IVec3, Vec2};

use super::Random;
use crate::blocks::{
    BlockLook, BlockSettings, Blocks, Cells, ChunkMesh, Mesher, Paint, Palette, Piece, Surface,
};

pub(super) const STONE: u16 = 1;
pub(super) const BRICK: u16 = 2;
pub(super) const GLASS: u16 = 3;
pub(super) const LEAVES: u16 = 4;
pub(super) const LAMP: u16 = 5;
pub(super) const WATER: u16 = 6;
const TRICKLE: u16 = 7;
const WIRE: u16 = 8;
pub(super) const DAY: u8 = 0xf0;

/// Each cube's paint has the number of its block, less one.
pub(super) fn palette() -> Palette {
    let plain = |color| Paint::new(|_, _| color);
    let cube = |surface, paint: Paint| BlockLook::Cube(surface, [(); 6].map(|()| paint.clone()), 0);
    let water = plain([20, 60, 200, 200]);
    let mut arm = Piece::new([9, 0, 7], [16, 1, 9], Surface::Solid, &water);
    arm.towards = Some(IVec3::X);
    Palette::new(&[
        BlockLook::Empty,
        cube(Surface::Solid, Paint { variation: 0.3, ..plain([150, 150, 150, 255]) }),
        cube(Surface::Solid, plain([200, 20, 20, 255])),
        cube(Surface::Cutout, Paint::new(|x, _| [20, 20, 200, if x < 8 { 255 } else { 0 }])),
        cube(Surface::Cutout, plain([20, 200, 20, 255])),
        cube(Surface::Glowing, Paint { glow: 4.0, ..plain([128, 128, 128, 255]) }),
        BlockLook::Fluid(Surface::Liquid, water.clone(), 14),
        BlockLook::Fluid(Surface::Liquid, water.clone(), 6),
        BlockLook::Pieces(vec![Piece::new([7, 0, 7], [9, 1, 9], Surface::Solid, &water), arm], 1),
    ])
    .unwrap()
}

fn cells(cell: impl FnMut(IVec3) -> (u16, u8)) -> Cells {
    let mut cells = Cells::default();
    cells.fill(cell);
    cells
}

fn mesh(block: impl Fn([i32; 3]) -> u16) -> ChunkMesh {
    Mesher::default().mesh(&palette(), &cells(|at| (block(at.into()), DAY)), IVec3::ZERO)
}

/// By cell and facing: the paint, and at each corner the open cells and the sums of both lights.
type Faces = BTreeMap<([i32; 3], usize), (u16, [[i32; 3]; 4])>;
const AXES: [[IVec3; 3]; 3] = [
    [IVec3::X, IVec3::Z, IVec3::Y],
    [IVec3::Y, IVec3::X, IVec3::Z],
    [IVec3::Z, IVec3::X, IVec3::Y],
];

fn expected_faces(cells: &Cells) -> Faces {
    let block = |at| cells.blocks[Cells::index(at)];
    let is_open = |at| ![STONE, BRICK, LAMP].contains(&block(at));
    let mut faces = Faces::new();
    for (index, facing) in (0..4096).flat_map(|index| (0..6).map(move |facing| (index, facing))) {
        let (at, [out, across, up]) =
            (IVec3::new(index % 16, index / 16 % 16, index / 256), AXES[facing / 2]);
        let front = if facing % 2 == 1 { at + out } else { at - out };
        if block(at) != 0 && is_open(front) && block(front) != block(at) {
            let corners = [(-1, -1), (1, -1), (-1, 1), (1, 1)].map(|(u, v)| {
                let mut near = vec![front, front + across * u, front + up * v];
                near.retain(|it| is_open(*it));
                near.extend(
                    Some(front + across * u + up * v).filter(|it| near.len() > 1 && is_open(*it)),
                );
                let lights = near.iter().map(|it| i32::from(cells.light[Cells::index(*it)]));
                lights.map(|it| IVec3::new(1, it / 16, it % 16)).sum::<IVec3>().into()
            });
            faces.insert((at.into(), facing), (block(at) - 1, corners));
        }
    }
    faces
}

/// Cuts each rectangle into cells, with the light that a GPU would interpolate at their corners.
fn unpacked(mesh: &ChunkMesh, chunk: IVec3) -> Faces {
    let mut faces = Faces::new();
    for (places, shades) in mesh.places.iter().zip(&mesh.shades) {
        let (paint, facing) = (places[0][3] >> 3, usize::from(places[0][3] & 7));
        let points = places.map(|[x, y, z, _]| {
            ((IVec3::new(x.into(), y.into(), z.into()) - chunk * 256) & 0xffff) / 16
        });
        let [out, across, up] = AXES[facing / 2];
        let turning = (points[1] - points[0]).cross(points[2] - points[0]).signum();
        assert_eq!(turning, if facing % 2 == 1 { out } else { -out }, "it is wound backwards");
        let corner = |which| {
            let at = shades.iter().position(|it| it >> 16 == which).unwrap();
            let sample = shades[at] as i32;
            (points[at], IVec3::new(sample >> 12 & 7, sample >> 6 & 63, sample & 63).as_vec3())
        };
        let [(low, a), (_, b), (_, c), (high, d)] = [0, 1, 2, 3].map(corner);
        let (width, height) = ((high - low).dot(across), (high - low).dot(up));
        for (u, v) in (0..width).flat_map(|u| (0..height).map(move |v| (u, v))) {
            let corners = [(u, v), (u + 1, v), (u, v + 1), (u + 1, v + 1)].map(|(u, v)| {
                let share = Vec2::new(u as f32 / width as f32, v as f32 / height as f32);
                a.lerp(b, share.x).lerp(c.lerp(d, share.x), share.y).round().as_ivec3().into()
            });
            let cell = low + across * u + up * v - out * (facing % 2) as i32;
            assert_eq!(
                faces.insert((cell.into(), facing), (paint, corners)),
                None,
                "a face is doubled"
            );
        }
    }
    faces
}

#[test]
fn merged_faces_cover_exactly_what_shows_with_its_occlusion_and_light() {
    let (mut mesher, palette, mut random) = (Mesher::default(), palette(), Random(7));
    for round in 0..12 {
        let (noise, chunk) = ([2, 8, 60][round % 3], IVec3::new(255, -1, -3000) * round as i32);
        let cells = cells(|at| {
            let ground = if at.dot(IVec3::new(round as i32 % 2, 3, 0)) < 24 { STONE } else { 0 };
            let block = if random.below(noise) == 0 { random.below(6) as u16 } else { ground };
            (block, if random.below(noise * 4) == 0 { random.below(256) as u8 } else { DAY })
        });
        let (mesh, expected) = (mesher.mesh(&palette, &cells, chunk), expected_faces(&cells));
        assert!(unpacked(&mesh, chunk) == expected, "round {round}");
        assert!(mesh.faces() < expected.len());
    }
}

#[test]
fn a_plain_floor_is_one_face_and_what_is_buried_or_unknown_is_none() {
    assert_eq!(mesh(|[_, y, _]| u16::from(y < 4)).faces(), 1);
    assert_eq!(mesh(|_| STONE).faces(), 0);
    assert_eq!(mesh(|[x, ..]| if x == 3 { 999 } else { 0 }).faces(), 0);
}

#[test]
fn a_fluid_shows_its_top_and_wherever_it_stands_above_its_neighbour() {
    let sea = mesh(|[_, y, _]| if y < 9 { WATER } else { 0 });
    assert_eq!((sea.faces(), sea.area(Surface::Liquid)), (1, 256.0));
    let spill = mesh(|at| match at {
        [4, 4, 4] => WATER,
        [5, 4, 4] => TRICKLE,
        [_, y, _] => u16::from(y < 4),
    });
    assert_eq!(spill.area(Surface::Liquid), 2.0 + (3.0 * 14.0 + 8.0 + 3.0 * 6.0) / 16.0);
}

#[test]
fn an_arm_is_drawn_only_towards_its_family() {
    let beside = |other, y| {
        mesh(|at| if at == [15, 4, 4] { WIRE } else { u16::from(at == [16, y, 4]) * other })
    };
    assert_eq!(
        [beside(WIRE, 4), beside(WIRE, 5), beside(WIRE, 6), beside(GLASS, 4)].map(|it| it.faces()),
        [12, 12, 6, 6]
    );
}

pub(super) fn blocks(budget: Duration) -> Blocks {
    Blocks::new(palette(), BlockSettings { budget, threads: 0, ..BlockSettings::default() })
}

fn floor(top: i32) -> impl FnOnce(&mut Cells) + Send {
    move |cells| cells.fill(|at| (u16::from(at.y < top), if at.y < top { 0 } else { 0x3c }))
}

#[test]
fn a_region_is_rebuilt_once_for_all_its_changes_and_dropped_when_empty() {
    let mut blocks = blocks(Duration::MAX);
    let chunks = [[0, 0, 0], [1, 0, 1], [1, 5, 0], [-1, 0, 0]].map(IVec3::from);
    for top in [3, 4] {
        chunks.iter().for_each(|chunk| blocks.set_chunk(*chunk, floor(top)));
    }
    assert_eq!((blocks.progress().pending_chunks, blocks.progress().is_idle()), (4, false));
    blocks.update(DVec3::ZERO);
    let done = blocks.progress();
    assert_eq!(
        (done.chunks_built, done.regions_built, done.faces, done.is_idle()),
        (4, 2, 4, true)
    );
    assert!(blocks.light_at(DVec3::new(3.0, 4.1, 3.0)).abs_diff_eq(Vec2::new(0.2, 0.8), 1e-3));

    blocks.set_chunk(chunks[0], floor(5));
    blocks.set_chunk(chunks[1], floor(5));
    blocks.set_chunk(chunks[3], floor(4));
    blocks.update(DVec3::ZERO);
    assert_eq!((blocks.progress().chunks_built, blocks.progress().regions_built), (7, 3));

    blocks.set_chunk(chunks[3], floor(9));
    blocks.remove_chunk(chunks[3]);
    blocks.update(DVec3::ZERO);
    let done = blocks.progress();
    assert_eq!((done.chunks_built, done.regions, done.faces, done.is_idle()), (7, 1, 3, true));
}

#[test]
fn regions_are_rebuilt_nearest_first_and_as_many_as_the_measured_rate_allows() {
    // Each of these regions is measured to take 0.6 ms.
    for (budget_us, each_frame) in [(0, 1), (2000, 3)] {
        let mut blocks = blocks(Duration::from_micros(budget_us));
        (0..200).for_each(|_| blocks.regions.observe(1, Duration::from_micros(600)));
        (0..10).for_each(|x| blocks.set_chunk(IVec3::X * x * 2, floor(3)));
        for frame in 1..=3 {
            blocks.update(DVec3::X * 1000.0);
            let mut built = Vec::from_iter(blocks.regions.built.keys().map(|it| it.x));
            built.sort_unstable();
            assert_eq!(built, Vec::from_iter(10 - each_frame * frame..10));
            assert_eq!(blocks.progress().pending_regions, 10 - built.len());
        }
    }
}

#[test]
fn chunks_are_meshed_on_other_threads_and_the_last_request_wins() {
    let mut blocks = Blocks::new(palette(), BlockSettings { threads: 3, ..Default::default() });
    let main = std::thread::current().id();
    for (top, x) in [3, 7, -5].into_iter().flat_map(|top| (0..8).map(move |x| (top, x))) {
        blocks.set_chunk(IVec3::X * x, move |cells| {
            floor(if std::thread::current().id() == main || x == 0 { 1 } else { top })(cells);
        });
    }
    let started = Instant::now();
    while !blocks.progress().is_idle() {
        assert!(started.elapsed() < Duration::from_secs(60));
        blocks.update(DVec3::ZERO);
        std::thread::yield_now();
    }
    assert_eq!(blocks.progress().faces, 1);
}
