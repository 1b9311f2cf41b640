//! Textures that are worked out, so that a level looks built with no image at all.

use demesne_render::{Texture, TextureOptions};
use glam::{UVec2, Vec2, Vec3};

use crate::stage::luck;

const SIDE: u32 = 384;
/// The side of one repeat.
pub(super) const REPEAT_M: f32 = 2.0;

#[derive(Clone)]
pub(super) struct Painted {
    pub(super) color: Texture,
    pub(super) normal: Texture,
    /// Gives the texture a mean of 1, so that a wall has the colour that its bounced light has.
    pub(super) gain: f32,
}

/// One point of a pattern: its colour, and how far it stands out in metres.
pub(super) type Paint = fn(Vec2) -> (Vec3, f32);

pub(super) fn painted(paint: Paint) -> Option<Painted> {
    let places = (0..SIDE * SIDE).map(|at| UVec2::new(at % SIDE, at / SIDE));
    let points = Vec::from_iter(places.clone().map(|at| paint((at.as_vec2() + 0.5) / SIDE as f32)));
    let height = |x: u32, y: u32| points[(y % SIDE * SIDE + x % SIDE) as usize].1;
    let normals = places.map(|UVec2 { x, y }| {
        let across = height(x + SIDE - 1, y) - height(x + 1, y);
        let up = height(x, y + 1) - height(x, y + SIDE - 1);
        Vec3::new(across, up, 2.0 * REPEAT_M / SIDE as f32).normalize() * 0.5 + 0.5
    });
    let colors = points.iter().map(|it| (it.0 * 0.7).clamp(Vec3::ZERO, Vec3::ONE));
    let mean = colors.clone().map(|it| it.element_sum() / 3.0).sum::<f32>() / points.len() as f32;
    Some(Painted {
        color: texture(colors.map(|it| it.powf(1.0 / 2.2)), false)?,
        normal: texture(normals, true)?,
        gain: 1.0 / mean,
    })
}

fn texture(values: impl Iterator<Item = Vec3>, is_data: bool) -> Option<Texture> {
    let bytes = values.flat_map(|it| it.extend(1.0).to_array().map(|it| (it * 255.0 + 0.5) as u8));
    let mut options = TextureOptions::default();
    options.is_data = is_data;
    Texture::new(UVec2::splat(SIDE), bytes.collect(), options).ok()
}

pub(super) fn bricks(at: Vec2) -> (Vec3, f32) {
    let (broad, fine) = (cloud(at, 6, 1), cloud(at, 48, 2));
    let block = Block::at(at, [4, 10], |row| row as f32 * 0.5 + luck(row, 3) * 0.12);
    let face = ramp(0.005, 0.022, block.inset + fine * 0.012);
    let fired = block.tint(0.3, 0.1) * (1.0 + fine * 0.35 + broad * 0.35);
    let color = Vec3::splat(0.34 + fine * 0.15).lerp(fired, face);
    (color, face * (0.01 + block.luck(5) * 0.006) + fine * 0.005)
}

pub(super) fn stone(at: Vec2) -> (Vec3, f32) {
    let (broad, fine) = (cloud(at, 8, 3), cloud(at, 40, 4));
    // Courses and blocks vary in size, and no joint is quite straight.
    let wobble = Vec2::new(noise(at, [3, 1], 5) * 0.09, noise(at, [1, 3], 6) * 0.06);
    let block = Block::at(at + wobble, [3, 5], |row| row as f32 * 0.41 + luck(row, 7) * 0.25);
    let inset = block.inset + broad * 0.022 + fine * 0.01;
    let crack = ramp(0.02, 0.0, (cloud(at, 5, 8) + block.luck(9) - 0.5).abs()) * block.luck(4);
    let hewn = block.tint(0.26, 0.05) * (1.0 + broad * 0.55 + fine * 0.35 - crack * 0.4);
    let color = hewn * (0.22 + 0.58 * ramp(0.003, 0.02, inset) + 0.2 * ramp(0.0, 0.08, inset));
    (color, ramp(0.0, 0.05, inset) * 0.022 + broad * 0.022 + fine * 0.006 - crack * 0.003)
}

pub(super) fn planks(at: Vec2) -> (Vec3, f32) {
    let block = Block::at(at, [1, 8], |row| row as f32 * 0.375);
    let own = at + Vec2::new(block.luck(1), block.luck(2));
    let rings = ((noise(own, [3, 20], 9) * 7.0).rem_euclid(1.0) - 0.5).abs();
    let grain = noise(own, [8, 160], 10) * 0.45 + (rings - 0.25) * 0.6;
    let to_end = block.size.x / 2.0 - block.from_middle.x.abs();
    let nail =
        ramp(0.012, 0.007, Vec2::new(to_end - 0.05, block.from_middle.y.abs() - 0.06).length());
    let face = ramp(0.001, 0.011, block.inset);
    let wood = block.tint(0.25, 0.08) * (1.0 + grain + cloud(at, 4, 11) * 0.3);
    (wood * (0.15 + 0.85 * face) * (1.0 - 0.75 * nail), face * 0.007 + grain * 0.0016)
}

pub(super) fn tiles(at: Vec2) -> (Vec3, f32) {
    let block = Block::at(at, [4, 4], |_| 0.0);
    let own = at + Vec2::new(block.luck(1), block.luck(2));
    let (broad, fine) = (cloud(own, 6, 12), cloud(at, 64, 13));
    let vein = ramp(0.035, 0.0, broad.abs()) * block.luck(3);
    let face = ramp(0.004, 0.016, block.inset + fine * 0.006);
    let glaze = block.tint(0.2, 0.03) * (1.0 + broad * 0.35 + fine * 0.15 - vein * 0.22);
    let tilt = block.from_middle.dot(Vec2::new(block.luck(4), block.luck(5)) - 0.5) * 0.04;
    (Vec3::splat(0.25).lerp(glaze, face), face * (0.007 + tilt) + fine * 0.0012)
}

pub(super) fn metal(at: Vec2) -> (Vec3, f32) {
    let block = Block::at(at, [2, 2], |_| 0.0);
    let along = block.from_middle.abs();
    let (near, far) = (along.min_element(), along.max_element());
    let to_rivet = Vec2::new(far - 0.44, (near + 0.11).rem_euclid(0.22) - 0.11).length();
    let rivet = (1.0 - (to_rivet / 0.02).powi(2)).max(0.0).sqrt();
    let (seam, rim) = (ramp(0.002, 0.012, block.inset), ramp(0.13, 0.115, block.inset));
    let (broad, brushed) = (cloud(at, 5, 14), noise(at, [6, 190], 15));
    let rust = ramp(0.1, 0.45, broad + cloud(at, 32, 16) * 0.5 + rim * 0.1);
    let plate = block.tint(0.1, 0.02) * (1.0 + brushed * 0.16 - rim * 0.15 + rivet * 0.4);
    let color = plate.lerp(Vec3::new(0.7, 0.42, 0.26), rust * 0.6);
    let shade = (0.15 + 0.85 * seam) * (0.6 + 0.4 * ramp(0.0, 0.008, (to_rivet - 0.022).abs()));
    (color * shade, seam * 0.006 + rim * 0.005 + rivet * 0.01 + rust * 0.0006)
}

/// The block of a wall that holds a point. Lengths are in metres.
struct Block {
    id: u64,
    size: Vec2,
    from_middle: Vec2,
    /// From its nearest edge, with the corners rounded.
    inset: f32,
}

impl Block {
    /// `shift` gives how far along a row starts, in blocks.
    fn at(at: Vec2, [columns, rows]: [u32; 2], shift: fn(u64) -> f32) -> Self {
        let counts = Vec2::new(columns as f32, rows as f32);
        let down = (at.y * counts.y).rem_euclid(counts.y);
        let across = (at.x * counts.x + shift(down as u64)).rem_euclid(counts.x);
        let size = REPEAT_M / counts;
        let from_middle = (Vec2::new(across, down).fract() - 0.5) * size;
        let past = from_middle.abs() - size / 2.0 + 0.02;
        let inset = 0.02 - past.max(Vec2::ZERO).length() - past.max_element().min(0.0);
        Self { id: down as u64 * 64 + across as u64, size, from_middle, inset }
    }

    fn luck(&self, which: u64) -> f32 {
        luck(self.id * 31 + 7, which + 20)
    }

    /// About white: lighter or darker, and warmer or cooler, by at most these shares.
    fn tint(&self, shade: f32, warmth: f32) -> Vec3 {
        let [light, warm] = [10, 11].map(|which| self.luck(which) * 2.0 - 1.0);
        (Vec3::ONE + Vec3::new(1.0, 0.0, -1.0) * warm * warmth) * (1.0 + light * shade)
    }
}

/// Three octaves, from about -0.5 to 0.5.
fn cloud(at: Vec2, cells: u32, seed: u64) -> f32 {
    let octave = |times: u32| noise(at, [cells * times; 2], seed * 8 + u64::from(times));
    octave(1) * 0.6 + octave(2) * 0.35 + octave(4) * 0.2
}

/// From -0.5 to 0.5, with so many cells across and down one repeat.
fn noise(at: Vec2, [columns, rows]: [u32; 2], seed: u64) -> f32 {
    let [x, y] = [(at.x + 1.0) * columns as f32, (at.y + 1.0) * rows as f32];
    let corner = |right: u32, down: u32| {
        let cell = (y as u32 + down) % rows * 1024 + (x as u32 + right) % columns;
        luck(u64::from(cell) + (seed << 20), 0)
    };
    let [right, down] = [x, y].map(|it| ramp(0.0, 1.0, it.fract()));
    let row = |down| corner(0, down) * (1.0 - right) + corner(1, down) * right;
    row(0) * (1.0 - down) + row(1) * down - 0.5
}

fn ramp(from: f32, to: f32, at: f32) -> f32 {
    let share = ((at - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_meets_itself_at_its_edges() {
        for paint in [bricks, stone, planks, tiles, metal] {
            for along in (0..40).map(|step| step as f32 / 40.0 + 0.0113) {
                for (at, repeat) in
                    [(Vec2::new(0.03, along), Vec2::X), (Vec2::new(along, 0.03), Vec2::Y)]
                {
                    assert!(paint(at).0.abs_diff_eq(paint(at + repeat).0, 0.01), "{at}");
                }
            }
        }
    }
}
