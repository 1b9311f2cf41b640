//! Images for materials.

use std::fmt;
use std::io::Cursor;
use std::sync::Arc;

use glam::UVec2;

use crate::id;

/// An image with its mipmaps. Clones share it. It is uploaded when first drawn, and leaves the GPU
/// once the last clone is dropped.
#[derive(Clone)]
pub struct Texture(pub(crate) Arc<TextureData>);

pub(crate) struct TextureData {
    pub(crate) id: u64,
    pub(crate) size: UVec2,
    pub(crate) options: TextureOptions,
    /// RGBA, each half the size of the last.
    pub(crate) levels: Vec<Vec<u8>>,
}

/// How a texture is read. The default is a smooth, repeating picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TextureOptions {
    /// Whether it holds numbers, such as normals, and not sRGB colours.
    pub is_data: bool,
    /// Whether its pixels are sharp squares from close by.
    pub pixelated: bool,
    /// What lies past its edges, across and down.
    pub wrap: [Wrap; 2],
}

/// What lies past a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// Its mirror image.
    Mirror,
    /// More of the edge.
    Clamp,
}

/// Why there is no texture.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TextureError {
    /// A side is zero or too long.
    #[error("an image of {0} is not from 1 to {max} pixels a side", max = Texture::MAX_SIDE)]
    Size(UVec2),
    /// The bytes do not fill the size.
    #[error("the image needs {expected} bytes, and has {found}")]
    Length {
        /// Four for each pixel.
        expected: usize,
        /// Those given.
        found: usize,
    },
    /// The file is not a sound PNG or JPEG.
    #[error("the image cannot be decoded: {0}")]
    Decode(String),
}

impl Texture {
    /// The most pixels along a side.
    pub const MAX_SIDE: u32 = 4096;

    /// A texture from RGBA bytes, row by row from the top.
    ///
    /// # Errors
    /// If a side is out of range, or the bytes do not fill the size.
    pub fn new(size: UVec2, rgba: Vec<u8>, options: TextureOptions) -> Result<Self, TextureError> {
        let expected = checked(size)?.element_product() as usize * 4;
        if rgba.len() != expected {
            return Err(TextureError::Length { expected, found: rgba.len() });
        }
        Ok(Self::with_mipmaps(size, rgba, options))
    }

    /// A texture from a PNG or JPEG file.
    ///
    /// # Errors
    /// If the file is broken, or a side is too long.
    pub fn decode(file: &[u8], options: TextureOptions) -> Result<Self, TextureError> {
        let size = Self::measure(file)?;
        check_palette(file)?;
        let image = reader(file)?.decode().map_err(undecodable)?;
        Self::new(size, image.into_rgba8().into_raw(), options)
    }

    /// Its width and height.
    pub fn size(&self) -> UVec2 {
        self.0.size
    }

    /// The size that a file's header states.
    pub(crate) fn measure(file: &[u8]) -> Result<UVec2, TextureError> {
        checked(reader(file)?.into_dimensions().map_err(undecodable)?.into())
    }

    pub(crate) fn with_mipmaps(size: UVec2, rgba: Vec<u8>, options: TextureOptions) -> Self {
        let mut levels = vec![rgba];
        for level in 0..size.max_element().ilog2() {
            let from = (size >> level).max(UVec2::ONE);
            levels.push(halved(&levels[level as usize], from, options.is_data));
        }
        Self(Arc::new(TextureData { id: id::unique(), size, options, levels }))
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Texture").field("size", &self.0.size).finish_non_exhaustive()
    }
}

/// The PNG decoder panics on one that is not up to 256 colours of 3 bytes.
fn check_palette(file: &[u8]) -> Result<(), TextureError> {
    let header = png::Decoder::new(Cursor::new(file)).read_info().ok();
    match header.and_then(|it| Some(it.info().palette.as_ref()?.len())) {
        Some(bytes) if bytes % 3 != 0 || bytes > 3 * 256 => {
            Err(undecodable("its palette is damaged"))
        }
        _ => Ok(()),
    }
}

fn checked(size: UVec2) -> Result<UVec2, TextureError> {
    let fits = size.min_element() > 0 && size.max_element() <= Texture::MAX_SIDE;
    if fits { Ok(size) } else { Err(TextureError::Size(size)) }
}

fn reader(file: &[u8]) -> Result<image::ImageReader<Cursor<&[u8]>>, TextureError> {
    let mut limits = image::Limits::default();
    // Enough for the largest image at 16 bits a channel, and the decoder's own rows.
    limits.max_alloc = Some(u64::from(Texture::MAX_SIDE).pow(2) * 9);
    let mut reader =
        image::ImageReader::new(Cursor::new(file)).with_guessed_format().map_err(undecodable)?;
    reader.limits(limits);
    Ok(reader)
}

fn undecodable(error: impl fmt::Display) -> TextureError {
    TextureError::Decode(error.to_string())
}

fn halved(rgba: &[u8], size: UVec2, is_data: bool) -> Vec<u8> {
    let (width, height) = (size.x as usize, size.y as usize);
    let mut half = Vec::with_capacity((width / 2).max(1) * (height / 2).max(1) * 4);
    for y in 0..(height / 2).max(1) {
        let (top, bottom) = (2 * y * width, (2 * y + 1).min(height - 1) * width);
        for x in 0..(width / 2).max(1) {
            let (left, right) = (2 * x, (2 * x + 1).min(width - 1));
            for channel in 0..4 {
                let at = |pixel: usize| f32::from(rgba[pixel * 4 + channel]);
                let (a, b) = (at(top + left), at(top + right));
                let (c, d) = (at(bottom + left), at(bottom + right));
                // Squares are near enough to linear light that detail does not darken far off.
                let mean = if is_data || channel == 3 {
                    (a + b + c + d) / 4.0
                } else {
                    (a * a + b * b + c * c + d * d).sqrt() / 2.0
                };
                half.push((mean + 0.5) as u8);
            }
        }
    }
    half
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_png_with_part_of_a_colour_in_its_palette_is_refused() {
        let decode = |palette_bytes| {
            let mut file = Vec::new();
            let mut encoder = png::Encoder::new(&mut file, 1, 1);
            encoder.set_color(png::ColorType::Indexed);
            encoder.set_palette(vec![0; palette_bytes]);
            encoder.write_header().unwrap().write_image_data(&[0]).unwrap();
            Texture::decode(&file, TextureOptions::default()).is_ok()
        };
        assert_eq!([3, 4, 768, 771].map(decode), [true, false, true, false]);
    }
}
