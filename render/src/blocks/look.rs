//! What each kind of block looks like.

use std::sync::Arc;

use glam::{IVec3, U8Vec3};

/// A picture of 16 x 16 texels that covers one side of a block. Clones share it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Paint {
    /// In sRGB with alpha, row by row from the top. Where a cutout's alpha is under a half, there
    /// is a hole. A liquid's says how murky it is. On what is lit, the glow fades in from a half.
    pub texels: Arc<[[u8; 4]; 256]>,
    /// The share by which one block's brightness may differ from the usual.
    pub variation: f32,
    /// The light that it gives off, as a multiple of its colours. It may pass 1.
    pub glow: f32,
}

impl Paint {
    /// The texels along a side, which are also the units of a [`Piece`].
    pub const SIDE: u8 = 16;

    /// From the texel at each column and row.
    pub fn new(mut texel: impl FnMut(u8, u8) -> [u8; 4]) -> Self {
        let texels = std::array::from_fn(|at| texel(at as u8 % Self::SIDE, at as u8 / Self::SIDE));
        Self { texels: Arc::new(texels), variation: 0.0, glow: 0.0 }
    }
}

/// The paints that face -x, +x, -y, +y, -z and +z.
pub type Sides = [Paint; 6];

/// How a face is drawn. A region is one draw for each that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Surface {
    /// Opaque, and lit.
    Solid,
    /// Lit, with holes, and seen from both sides.
    Cutout,
    /// Rippling and clear, with reflections. It casts no shadow.
    Liquid,
    /// Opaque, and shows only its own glow.
    Glowing,
}

impl Surface {
    pub(crate) const COUNT: usize = 4;
}

/// One kind of block.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum BlockLook {
    /// Nothing, as air is.
    #[default]
    Empty,
    /// The whole cell. A solid or glowing one hides its neighbours' faces and darkens their corners.
    /// The number is its family, as that of `Pieces`.
    Cube(Surface, Sides, u8),
    /// So many sixteenths of the cell, or all of it under more fluid.
    Fluid(Surface, Paint, u8),
    /// Two cutouts that cross at the middle and sway, as a plant.
    Cross(Paint),
    /// Boxes. The number is the family that their arms reach for, or 0 for none.
    Pieces(Vec<Piece>, u8),
}

/// A box within a cell. Its sides show the parts of their paints that a cube would have there.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Piece {
    /// Its least corner, in sixteenths.
    pub min: U8Vec3,
    /// Its greatest corner, up to 16.
    pub max: U8Vec3,
    /// How it is drawn.
    pub surface: Surface,
    /// What it is painted with.
    pub sides: Sides,
    /// Makes it an arm, as of a wire or a fence. That is drawn only if the next cell this way, or
    /// the one above or below that, is of its family.
    pub towards: Option<IVec3>,
}

impl Piece {
    /// A box with one paint all over.
    pub fn new(min: [u8; 3], max: [u8; 3], surface: Surface, paint: &Paint) -> Self {
        let sides = std::array::from_fn(|_| paint.clone());
        Self { min: min.into(), max: max.into(), surface, sides, towards: None }
    }
}
