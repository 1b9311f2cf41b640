//! PNG heightmaps, of any colour type and depth.

use std::io::Cursor;

use png::{BitDepth, Decoder, Transformations};

use super::heightmap::{HeightmapError, Levels, check_size};
use crate::folder::limits;

pub(super) const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// Deflate cannot turn one byte into more than this many.
const GREATEST_INFLATION: u64 = 1032;

/// Takes the stored values as heights: alpha, gamma and colour profiles are ignored.
pub(super) fn decode(bytes: &[u8]) -> Result<Levels, HeightmapError> {
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info()?;
    let (columns, rows) = header.size();
    check_size(columns, rows, limits::SAMPLES)?;
    let stored_bytes = u64::from(columns) * u64::from(rows) * header.bits_per_pixel() as u64 / 8;
    if stored_bytes > bytes.len() as u64 * GREATEST_INFLATION {
        return Err(HeightmapError::Truncated(columns, rows));
    }

    let mut reader = decoder.read_info()?;
    // The decoder would panic on it.
    if reader.info().palette.as_ref().is_some_and(|it| it.len() % 3 != 0 || it.len() > 3 * 256) {
        return Err(HeightmapError::Palette);
    }
    let mut pixels =
        vec![0; reader.output_buffer_size().ok_or(png::DecodingError::LimitsExceeded)?];
    let frame = reader.next_frame(&mut pixels)?;
    // The first frame of an animation may be smaller than the image.
    if (frame.width, frame.height) != (columns, rows) {
        return Err(HeightmapError::Truncated(columns, rows));
    }
    let width = if frame.bit_depth == BitDepth::Sixteen { 2 } else { 1 };
    let channels = frame.color_type.samples();
    let mut is_coloured = false;
    let level = |pixel: &[u8]| {
        // A lone byte is doubled, which takes 255 to 65535.
        let channel =
            |at: usize| u16::from_be_bytes([pixel[at * width], pixel[(at + 1) * width - 1]]);
        if channels < 3 {
            return channel(0);
        }
        let [red, green, blue] = [0, 1, 2].map(|at| u32::from(channel(at)));
        is_coloured |= red.abs_diff(green).max(green.abs_diff(blue)) > 0x1000;
        ((2126 * red + 7152 * green + 722 * blue + 5000) / 10_000) as u16
    };
    let levels = pixels.chunks_exact(width * channels).map(level).collect();
    let doubt = is_coloured.then_some((
        "the heightmap is in colour, so its brightness is taken as the height",
        "if the colours encode the heights in some other way, export it as grey",
    ));
    Ok(Levels { columns, rows, levels, doubt })
}
