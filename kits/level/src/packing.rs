//! The form of a bake on disk, and of a level on its way to clients: a mark, a version, and then
//! MessagePack in zlib, whose checksum exposes damage.

use serde::Serialize;
use serde::de::DeserializeOwned;

const VERSION: u32 = 1;
const UNPACKED_BYTES: usize = 256 << 20;

/// Why some bytes are not what they should be.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UnpackError {
    /// They start with no such mark.
    #[error("it is some other kind of file")]
    Foreign,
    /// A later release made them.
    #[error("it is of version {0}, but this release reads {VERSION}")]
    Newer(u32),
    /// They are cut short, altered or inconsistent.
    #[error("it is damaged: {0}")]
    Damaged(String),
}

pub(crate) fn pack(mark: &[u8; 8], value: &impl Serialize, effort: u8) -> Vec<u8> {
    let plain = rmp_serde::to_vec_named(value).expect("plain data can be written to memory");
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(&plain, effort);
    [mark, &VERSION.to_le_bytes()[..], &packed].concat()
}

pub(crate) fn unpack<T: DeserializeOwned>(mark: &[u8; 8], bytes: &[u8]) -> Result<T, UnpackError> {
    let marked = bytes.strip_prefix(mark).and_then(<[u8]>::split_first_chunk);
    let (version, packed) = marked.ok_or(UnpackError::Foreign)?;
    if u32::from_le_bytes(*version) > VERSION {
        return Err(UnpackError::Newer(u32::from_le_bytes(*version)));
    }
    let plain = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(packed, UNPACKED_BYTES);
    let plain = plain.map_err(|error| UnpackError::Damaged(error.to_string()))?;
    let mut reader = rmp_serde::Deserializer::from_read_ref(&plain);
    reader.set_max_depth(64);
    T::deserialize(&mut reader).map_err(|error| UnpackError::Damaged(error.to_string()))
}
