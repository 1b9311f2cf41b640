//! Heightmap files, whatever their format.

use demesne_domains::Heightfield;

use super::{png, raw};

/// Pixels, row by row.
pub(in crate::folder) struct Levels {
    pub(in crate::folder) columns: u32,
    pub(in crate::folder) rows: u32,
    /// From black at 0 to white at `u16::MAX`.
    pub(super) levels: Vec<u16>,
    /// Why this may not be what its author meant, and what to do about that.
    pub(super) doubt: Option<(&'static str, &'static str)>,
}

/// What an author has said of the shape of a grid.
#[derive(Clone, Copy, Default)]
pub(in crate::folder) struct Layout {
    pub(in crate::folder) columns: Option<u32>,
    pub(in crate::folder) rows: Option<u32>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum HeightmapError {
    #[error("it is neither a PNG nor a .raw, .r16 or .r8 file")]
    Format,
    #[error("it is a damaged PNG: {0}")]
    Png(#[from] ::png::DecodingError),
    #[error("it is a damaged PNG: its palette is not up to 256 colours of 3 bytes")]
    Palette,
    #[error("it claims {0} x {1} pixels, but is far too short to hold them")]
    Truncated(u32, u32),
    #[error("a side must have 2 to {max} samples, but it has {0} x {1}", max = Heightfield::MAX_SIDE)]
    Side(u32, u32),
    #[error("{0} x {1} samples are over the limit of {2} in all")]
    TooMany(u32, u32, u64),
    #[error("it has {0} x {1} pixels, which is not the size given")]
    OtherSize(u32, u32),
    #[error("its {0} bytes do not make a square")]
    NotSquare(usize),
    #[error("its {0} bytes do not make a grid of the size given")]
    Length(usize),
    #[error("its {0} bytes could be 8-bit or 16-bit samples")]
    Ambiguous(usize),
}

impl HeightmapError {
    /// The remedy, for someone who gives a grid's size with `size_words`.
    pub(in crate::folder) fn help(&self, size_words: &str) -> Option<String> {
        Some(match self {
            Self::Format | Self::Png(_) | Self::Palette | Self::Truncated(..) => {
                "export it again, as a 16-bit grey PNG".to_owned()
            }
            Self::Side(..) | Self::TooMany(..) => "resize it".to_owned(),
            Self::OtherSize(..) => format!("a PNG knows its own size, so leave {size_words} out"),
            Self::NotSquare(_) | Self::Length(_) | Self::Ambiguous(_) => {
                format!("a raw file does not record its size, so give the right {size_words}")
            }
        })
    }
}

/// Decodes the file `name`. A PNG is known by its contents, and a raw file by its extension.
pub(in crate::folder) fn decode(
    name: &str,
    bytes: &[u8],
    layout: Layout,
) -> Result<Levels, HeightmapError> {
    if bytes.starts_with(png::SIGNATURE) {
        let map = png::decode(bytes)?;
        let agrees = layout.columns.is_none_or(|columns| columns == map.columns)
            && layout.rows.is_none_or(|rows| rows == map.rows);
        return if agrees {
            Ok(map)
        } else {
            Err(HeightmapError::OtherSize(map.columns, map.rows))
        };
    }
    match name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).as_deref() {
        Some("r16") => raw::decode(bytes, &[2], layout),
        Some("r8") => raw::decode(bytes, &[1], layout),
        Some("raw") => raw::decode(bytes, &[2, 1], layout),
        _ => Err(HeightmapError::Format),
    }
}

/// Asked before anything is allocated.
pub(super) fn check_size(columns: u32, rows: u32, limit: u64) -> Result<(), HeightmapError> {
    if ![columns, rows].iter().all(|side| (2..=Heightfield::MAX_SIDE).contains(side)) {
        return Err(HeightmapError::Side(columns, rows));
    }
    if u64::from(columns) * u64::from(rows) > limit {
        return Err(HeightmapError::TooMany(columns, rows, limit));
    }
    Ok(())
}

impl Layout {
    /// The columns and rows that `count` samples fill exactly. With neither given, they are equal.
    pub(super) fn fit(self, count: u64) -> Option<(u32, u32)> {
        let (columns, rows) = match (self.columns.map(u64::from), self.rows.map(u64::from)) {
            (Some(columns), Some(rows)) => (columns, rows),
            (Some(columns), None) => (columns, count.checked_div(columns)?),
            (None, Some(rows)) => (count.checked_div(rows)?, rows),
            (None, None) => (count.isqrt(), count.isqrt()),
        };
        (columns * rows == count).then_some((columns.try_into().ok()?, rows.try_into().ok()?))
    }
}
