//! Raw heightmaps: bare samples of one byte, or of two with the low one first.

use super::heightmap::{HeightmapError, Layout, Levels, check_size};
use crate::folder::limits;

/// Fewer samples than this say too little about what they are.
const TELLING_SAMPLES: usize = 256;

/// Decodes samples of whichever of `widths`, in bytes, fits `layout`.
pub(super) fn decode(
    bytes: &[u8],
    widths: &[usize],
    layout: Layout,
) -> Result<Levels, HeightmapError> {
    let length = bytes.len();
    if length == 0 {
        check_size(0, 0, limits::SAMPLES)?;
    }
    let is_unsized = layout.columns.is_none() && layout.rows.is_none();
    let mut fitting = (widths.iter().filter(|&&width| length.is_multiple_of(width)))
        .filter_map(|&width| Some((width, layout.fit((length / width) as u64)?)));
    let (width, (columns, rows)) = match (fitting.next(), fitting.next()) {
        (Some(only), None) => only,
        (Some(_), Some(_)) => return Err(HeightmapError::Ambiguous(length)),
        (None, _) if is_unsized => return Err(HeightmapError::NotSquare(length)),
        (None, _) => return Err(HeightmapError::Length(length)),
    };
    check_size(columns, rows, limits::SAMPLES)?;
    // A lone byte is doubled, which takes 255 to 65535.
    let level = |sample: &[u8]| u16::from_le_bytes([sample[0], sample[width - 1]]);
    let levels: Vec<u16> = bytes.chunks_exact(width).map(level).collect();

    let is_noisy = levels.len() >= TELLING_SAMPLES && roughness(&levels, 1) > 0x2000;
    // A square of bytes is as long as a 2:1 grid of 16-bit samples, in which bytes are more like
    // their second neighbours than their first.
    let is_depth_guessed = is_unsized && widths.len() > 1 && width == 1;
    if is_depth_guessed && is_noisy && roughness(&levels, 2) < roughness(&levels, 1) {
        return Err(HeightmapError::Ambiguous(length));
    }
    let doubt = is_noisy.then_some((
        "the heightmap looks like noise",
        "check its size, and that it was exported in little-endian (PC or Windows) byte order",
    ));
    Ok(Levels { columns, rows, levels, doubt })
}

/// The mean difference between samples that are `stride` apart.
fn roughness(levels: &[u16], stride: usize) -> u64 {
    let steps = levels.iter().zip(&levels[stride..]).map(|(a, b)| u64::from(a.abs_diff(*b)));
    steps.sum::<u64>() / levels.len() as u64
}
