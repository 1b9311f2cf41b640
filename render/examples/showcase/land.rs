//! A lake among mountains, with its woods and boulders.

use demesne_render::glam::{DVec3, Quat, UVec2, Vec2, Vec3};
use demesne_render::{Color, Mesh, MeshError, Terrain, TerrainError, Transform, Vertex};

const CELL: f32 = 2.0;
const TILE_CELLS: u32 = 32;
const TILES: u32 = 16;
const ORIGIN: Vec2 = Vec2::new(-640.0, -512.0);

pub(crate) fn terrain() -> Result<Terrain, TerrainError> {
    let mut terrain = Terrain::new(ORIGIN, CELL, TILE_CELLS)?;
    let grid =
        |side: u32| (0..side * side).map(move |index| UVec2::new(index % side, index / side));
    for key in grid(TILES) {
        let places =
            grid(TILE_CELLS + 1).map(|at| ORIGIN + (key * TILE_CELLS + at).as_vec2() * CELL);
        terrain.set_tile(key, UVec2::splat(TILE_CELLS + 1), places.map(height))?;
    }
    Ok(terrain)
}

pub(crate) fn on_ground(x: f64, z: f64) -> DVec3 {
    DVec3::new(x, height(Vec2::new(x as f32, z as f32)).into(), z)
}

fn height(at: Vec2) -> f32 {
    let (x, z) = (at.x, at.y);
    let from_lake = (x + 105.0).hypot((z + 30.0) * 0.9) + noise(x / 45.0, z / 45.0) * 22.0;
    let basin = -7.0 + 10.0 * ease(55.0, 112.0, from_lake);
    let hills = (noise(x / 60.0 + 9.0, z / 60.0) + 0.6) * 14.0 * ease(110.0, 210.0, from_lake);
    let mut ridges = 0.0;
    for (metres, weight) in [(210.0, 1.0), (95.0, 0.45), (41.0, 0.17), (17.0, 0.055), (7.0, 0.016)]
    {
        ridges += weight
            * (1.0 - noise((x + z * 0.6) / metres, (z - x * 0.6) / metres + 4.0).abs()).powi(2);
    }
    // A valley to the west lets the evening sun in.
    let valley = 1.0 - 0.9 * (1.0 - ease(10.0, 150.0, (z - 25.0).abs())) * ease(100.0, 200.0, -x);
    let wild = basin
        + hills
        + ridges * 115.0 * valley * ease(170.0, 420.0, from_lake)
        + noise(x / 9.0, z / 9.0) * 0.35;
    wild + (2.0 - wild) * (1.0 - ease(7.0, 18.0, x.hypot(z)))
}

/// Places and tints for things scattered on gentle ground, away from the camp.
pub(crate) fn scatter(
    seed: i32,
    tries: i32,
    clearing: f32,
    lowest: f32,
) -> Vec<(Transform, Color)> {
    let place = |index: i32| {
        let luck = |which: i32| random(index, seed * 16 + which);
        let at = Vec2::from_angle(luck(0) * std::f32::consts::TAU)
            * (clearing + luck(1).powf(1.2) * 380.0);
        let y = height(at);
        let slope = (height(at + Vec2::X) - y).hypot(height(at + Vec2::Y) - y);
        let in_wood = noise(at.x / 50.0 + seed as f32 * 7.0, at.y / 50.0) > luck(2) * 0.7 - 0.4;
        (in_wood && slope < 0.6 && (lowest..55.0).contains(&y)).then(|| {
            let at = Transform::at(Vec3::new(at.x, y - 0.15, at.y))
                .with_rotation(Quat::from_rotation_y(luck(3) * 6.0))
                .with_scale(Vec3::new(1.0, 0.85 + luck(4) * 0.4, 1.0) * (0.65 + luck(5) * 0.7));
            (at, Color::linear(0.7 + luck(6) * 0.7, 0.85 + luck(7) * 0.3, 0.9))
        })
    };
    (0..tries).filter_map(place).collect()
}

pub(crate) fn pine() -> Result<Mesh, MeshError> {
    let mut facets = Facets::default();
    facets.lump(Vec3::ZERO, &[(0.26, 0.0), (0.16, 2.5)], Color::hex(0x5a4030));
    for tier in 0..6 {
        let (radius, y) = (2.1 - tier as f32 * 0.31, 1.5 + tier as f32 * 1.05);
        let color = Color::hex(0x2f5a35).scaled(0.8 + tier as f32 * 0.1);
        facets.lump(
            Vec3::Y * y,
            &[(0.0, 0.4), (radius, 0.0), (radius * 0.45, 0.95), (0.0, 2.0)],
            color,
        );
    }
    facets.mesh()
}

pub(crate) fn oak() -> Result<Mesh, MeshError> {
    let mut facets = Facets::default();
    facets.lump(Vec3::ZERO, &[(0.42, 0.0), (0.26, 0.6), (0.2, 3.4)], Color::hex(0x66503c));
    for bough in 0..8 {
        let out = Vec2::from_angle(bough as f32 * 2.4) * (1.7 - bough as f32 * 0.2);
        let color = Color::hex(0x557f2e).scaled(0.75 + bough as f32 * 0.06);
        facets.ball(
            Vec3::new(out.x, 3.3 + bough as f32 * 0.3, out.y),
            1.2 + random(bough, 1) * 0.4,
            color,
        );
    }
    facets.mesh()
}

pub(crate) fn boulder() -> Result<Mesh, MeshError> {
    let mut facets = Facets::default();
    facets.ball(Vec3::Y * 0.2, 0.7, Color::hex(0x7d7a78));
    facets.ball(Vec3::new(0.7, 0.1, 0.3), 0.4, Color::hex(0x716e6c));
    facets.mesh()
}

/// Flat-shaded triangles.
#[derive(Default)]
struct Facets(Vec<Vertex>);

impl Facets {
    fn ball(&mut self, centre: Vec3, radius: f32, color: Color) {
        let rings = [(0.0, -0.8), (0.75, -0.55), (1.0, 0.0), (0.7, 0.6), (0.0, 0.85)];
        self.lump(centre, &rings.map(|(out, up)| (out * radius, up * radius)), color);
    }

    /// Uneven rings, each a radius and a height, joined from the bottom up.
    fn lump(&mut self, centre: Vec3, rings: &[(f32, f32)], color: Color) {
        const SIDES: usize = 8;
        let seed = self.0.len() as i32;
        let corner = |ring: usize, side: usize| {
            let (radius, y) = rings[ring];
            let luck = random(seed + (side % SIDES) as i32, ring as i32) - 0.5;
            let turn = ((side % SIDES) as f32 + ring as f32 * 0.5) / SIDES as f32;
            let out = Vec2::from_angle(turn * std::f32::consts::TAU + seed as f32)
                * radius
                * (1.0 + luck * 0.35);
            centre + Vec3::new(out.y, y - luck * radius * 0.25, out.x)
        };
        for (ring, side) in
            (1..rings.len()).flat_map(|ring| (0..SIDES).map(move |side| (ring, side)))
        {
            let (a, b) = (corner(ring - 1, side), corner(ring - 1, side + 1));
            let (c, d) = (corner(ring, side), corner(ring, side + 1));
            for [a, b, c] in [[a, b, c], [b, d, c]] {
                let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
                self.0.extend([a, b, c].map(|position| {
                    let mut vertex = Vertex::new(position, normal);
                    vertex.color = color;
                    vertex
                }));
            }
        }
    }

    fn mesh(self) -> Result<Mesh, MeshError> {
        Mesh::new(&self.0, (0..self.0.len() as u32).collect())
    }
}

fn ease(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Smooth, from -1 to 1.
fn noise(x: f32, z: f32) -> f32 {
    let (column, row) = (x.floor(), z.floor());
    let (u, v) = (ease(0.0, 1.0, x - column), ease(0.0, 1.0, z - row));
    let along =
        |row: i32| random(column as i32, row) * (1.0 - u) + random(column as i32 + 1, row) * u;
    (along(row as i32) * (1.0 - v) + along(row as i32 + 1) * v) * 2.0 - 1.0
}

/// From 0 to 1.
pub(crate) fn random(a: i32, b: i32) -> f32 {
    let bits = (a as u32).wrapping_mul(0x9e37_79b1) ^ (b as u32).wrapping_mul(0x85eb_ca6b);
    let bits = (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d);
    ((bits ^ bits >> 13).wrapping_mul(0x297a_2d39) >> 8) as f32 / (1 << 24) as f32
}
