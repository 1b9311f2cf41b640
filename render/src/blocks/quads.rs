//! Packed faces, as `blocks.wgsl` reads them.

use glam::IVec3;

use super::{CHUNK, Surface};

/// x, y and z in sixteenths of a metre, wrapping at 4,096 m, then the paint times 8 plus the facing.
/// It is all that a shadow pass reads.
pub(crate) type Place = [u16; 4];
/// A corner's [sample](super::survey) in the low half, and which corner it is in the high.
pub(crate) type Shade = u32;

/// The two planes of a cross, after the six sides.
pub(super) const CROSSED: usize = 6;
/// For each axis, those that run across and up its faces.
pub(super) const TANGENTS: [[usize; 2]; 3] = [[2, 1], [0, 2], [0, 1]];

/// The faces of one chunk, packed for the GPU.
#[derive(Debug, Default)]
pub struct ChunkMesh {
    pub(crate) places: Box<[[Place; 4]]>,
    pub(crate) shades: Box<[[Shade; 4]]>,
    /// Where each surface's faces start, and where the last one's end.
    starts: [usize; Surface::COUNT + 1],
}

// A shadow pass reads only the place.
const _: () = assert!(size_of::<Place>() == 8 && size_of::<Shade>() == 4);

impl ChunkMesh {
    /// Its rectangles, each of which may cover many blocks' sides.
    pub fn faces(&self) -> usize {
        self.places.len()
    }

    /// The square metres of its faces of one surface.
    pub fn area(&self, surface: Surface) -> f32 {
        let areas = self.places[self.range(surface as usize)].iter().map(|[a, b, _, d]| {
            let side = |to: &Place| {
                glam::Vec3::from(std::array::from_fn(|it| {
                    (to[it].wrapping_sub(a[it]) as i16).into()
                }))
            };
            side(b).cross(side(d)).length() / 256.0
        });
        areas.sum()
    }

    pub(crate) fn range(&self, surface: usize) -> std::ops::Range<usize> {
        self.starts[surface]..self.starts[surface + 1]
    }
}

/// Collects a chunk's faces by surface.
#[derive(Debug, Default)]
pub(super) struct Quads {
    origin: [u16; 3],
    places: [Vec<[Place; 4]>; Surface::COUNT],
    shades: [Vec<[Shade; 4]>; Surface::COUNT],
}

impl Quads {
    pub(super) fn begin(&mut self, chunk: IVec3) {
        self.origin = chunk.to_array().map(|it| (it as u16).wrapping_mul(16 * CHUNK as u16));
        self.places.iter_mut().for_each(Vec::clear);
        self.shades.iter_mut().for_each(Vec::clear);
    }

    /// Adds a side of the box between two corners, which are in sixteenths within the chunk. The
    /// samples go by rows: across first, and then up.
    #[inline(always)]
    pub(super) fn push_side(
        &mut self,
        facing: usize,
        (surface, paint): (Surface, u16),
        [min, max]: [[u16; 3]; 2],
        samples: [u16; 4],
    ) {
        let (axis, [across, up]) = (facing / 2, TANGENTS[facing / 2]);
        let corners = [[min, min], [max, min], [min, max], [max, max]].map(|[u, v]| {
            let mut corner = if facing % 2 == 1 { max } else { min };
            debug_assert!(min[axis] <= max[axis]);
            (corner[across], corner[up]) = (u[across], v[up]);
            corner
        });
        self.push(facing, (surface, paint), corners, samples);
    }

    #[inline(always)]
    pub(super) fn push(
        &mut self,
        facing: usize,
        (surface, paint): (Surface, u16),
        corners: [[u16; 3]; 4],
        samples: [u16; 4],
    ) {
        let [x, y, z] = self.origin;
        let finish = paint << 3 | facing as u16;
        let places = corners.map(|it| {
            [x.wrapping_add(it[0]), y.wrapping_add(it[1]), z.wrapping_add(it[2]), finish]
        });
        let shades = [0, 1, 2, 3].map(|it| u32::from(samples[it]) | (it as u32) << 16);
        // The diagonal joins the brighter pair, so that a dark corner does not streak along it.
        let is_turned = samples[0] + samples[3] < samples[1] + samples[2];
        let order = match (matches!(facing, 1 | 3 | 4), is_turned) {
            (false, false) => [0, 1, 3, 2],
            (false, true) => [1, 3, 2, 0],
            (true, false) => [0, 2, 3, 1],
            (true, true) => [2, 3, 1, 0],
        };
        self.places[surface as usize].push(order.map(|it: usize| places[it & 3]));
        self.shades[surface as usize].push(order.map(|it: usize| shades[it & 3]));
    }

    pub(super) fn finish(&self) -> ChunkMesh {
        let mut starts = [0; Surface::COUNT + 1];
        for (surface, places) in self.places.iter().enumerate() {
            starts[surface + 1] = starts[surface] + places.len();
        }
        ChunkMesh {
            places: self.places.concat().into(),
            shades: self.shades.concat().into(),
            starts,
        }
    }
}
