//! Looks as the mesher and the shaders read them.

use std::sync::Arc;

use glam::{IVec3, U8Vec3, UVec2};
use rustc_hash::FxHashMap;

use super::{BlockLook, Paint, Surface};
use crate::geometry::within;
use crate::{Texture, TextureOptions};

/// The paints in a row of the atlas, as in `blocks.wgsl`.
const ATLAS_COLUMNS: usize = 64;
const MAX_GLOW: f32 = 64.0;

/// The classes of cell, a bit each.
pub(super) const OPAQUE: u8 = 1;
pub(super) const CLEAR: u8 = 2;
pub(super) const FLUID: u8 = 4;
pub(super) const SHAPED: u8 = 8;

/// The look of each number that a cell may hold. Clones share it.
#[derive(Clone, Debug)]
pub struct Palette(pub(crate) Arc<PaletteData>);

#[derive(Debug)]
pub(crate) struct PaletteData {
    pub(super) classes: Vec<u8>,
    pub(super) forms: Vec<Form>,
    pub(crate) atlas: Texture,
    /// The variation and the glow of each paint.
    pub(crate) finishes: Vec<[f32; 2]>,
}

/// A look with its paints numbered.
#[derive(Debug)]
pub(super) struct Form {
    pub(super) surface: Surface,
    pub(super) paints: [u16; 6],
    pub(super) height: u8,
    pub(super) family: u8,
    /// Of a shaped block, `None` is a cross.
    pub(super) pieces: Option<Vec<FormPiece>>,
}

#[derive(Debug)]
pub(super) struct FormPiece {
    pub(super) corners: [[u8; 3]; 2],
    pub(super) surface: Surface,
    pub(super) paints: [u16; 6],
    pub(super) towards: Option<IVec3>,
}

/// The looks have more different paints than a vertex can number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the blocks have {0} different paints, and the most is {most}", most = Palette::MAX_PAINTS)]
pub struct TooManyPaints(usize);

impl Palette {
    /// The most different paints.
    pub const MAX_PAINTS: usize = 8192;

    /// A cell that holds `n` has the `n`th look. One past the last is empty.
    ///
    /// # Errors
    /// If there are more than [`MAX_PAINTS`](Self::MAX_PAINTS).
    pub fn new(looks: &[BlockLook]) -> Result<Self, TooManyPaints> {
        let mut paints = Paints::default();
        let (classes, forms) = looks.iter().map(|look| paints.form(look)).unzip();
        if paints.listed.len() > Self::MAX_PAINTS {
            return Err(TooManyPaints(paints.listed.len()));
        }
        let finish = |it: &&Paint| [within(it.variation, 0.0, 1.0), within(it.glow, 0.0, MAX_GLOW)];
        let finishes = paints.listed.iter().map(finish).collect();
        Ok(Self(Arc::new(PaletteData { classes, forms, atlas: atlas(&paints.listed), finishes })))
    }
}

#[derive(Default)]
struct Paints<'a> {
    listed: Vec<&'a Paint>,
    numbers: FxHashMap<(&'a [u8], [u32; 2]), u16>,
}

impl<'a> Paints<'a> {
    fn form(&mut self, look: &'a BlockLook) -> (u8, Form) {
        let form = |surface, paints| Form { surface, paints, height: 16, family: 0, pieces: None };
        match look {
            BlockLook::Empty => (0, form(Surface::Solid, [0; 6])),
            BlockLook::Cube(surface, sides, family) => {
                let is_opaque = matches!(surface, Surface::Solid | Surface::Glowing);
                let paints = sides.each_ref().map(|it| self.number(it));
                (
                    if is_opaque { OPAQUE } else { CLEAR },
                    Form { family: *family, ..form(*surface, paints) },
                )
            }
            BlockLook::Fluid(surface, paint, height) => {
                let height = (*height).clamp(1, 16);
                (FLUID, Form { height, ..form(*surface, [self.number(paint); 6]) })
            }
            BlockLook::Cross(paint) => (SHAPED, form(Surface::Cutout, [self.number(paint); 6])),
            BlockLook::Pieces(pieces, family) => {
                let pieces = pieces.iter().map(|it| FormPiece {
                    corners: [it.min.min(it.max), it.min.max(it.max)]
                        .map(|corner| corner.min(U8Vec3::splat(16)).into()),
                    surface: it.surface,
                    paints: it.sides.each_ref().map(|it| self.number(it)),
                    towards: it.towards.map(|way| way.signum().with_y(0)),
                });
                let pieces = Some(pieces.collect());
                (SHAPED, Form { family: *family, pieces, ..form(Surface::Solid, [0; 6]) })
            }
        }
    }

    fn number(&mut self, paint: &'a Paint) -> u16 {
        let key = (paint.texels.as_flattened(), [paint.variation, paint.glow].map(f32::to_bits));
        *self.numbers.entry(key).or_insert_with(|| {
            self.listed.push(paint);
            (self.listed.len() - 1) as u16
        })
    }
}

/// Paints lie on multiples of their size, so none bleeds into another in the first five levels.
fn atlas(paints: &[&Paint]) -> Texture {
    let side = usize::from(Paint::SIDE);
    let (width, height) =
        (ATLAS_COLUMNS * side, paints.len().div_ceil(ATLAS_COLUMNS).max(1) * side);
    let mut texels = vec![[0; 4]; width * height];
    for (number, paint) in paints.iter().enumerate() {
        let corner = (number / ATLAS_COLUMNS * width + number % ATLAS_COLUMNS) * side;
        for (row, line) in paint.texels.chunks(side).enumerate() {
            texels[corner + row * width..][..side].copy_from_slice(line);
        }
    }
    let size = UVec2::new(width as u32, height as u32);
    Texture::with_mipmaps(size, texels.into_flattened(), TextureOptions::default())
}
