//! The form of a bake on disk, and of a level on its way to clients: a mark, a version, and then
//! MessagePack in zlib, whose checksum exposes damage.

use std::io::{self, BufReader, Read};

use miniz_oxide::inflate::stream::{InflateState, inflate};
use miniz_oxide::{DataFormat, MZFlush, MZStatus};
use serde::Serialize;
use serde::de::DeserializeOwned;

const VERSION: u32 = 1;
const UNPACKED_BYTES: u64 = 256 << 20;
/// A value takes a read or two, and in memory many times its one or two bytes. So a small file is held
/// to few values, however well they would deflate. Real ones take a few reads for each packed byte.
const FREE_READS: usize = 4 << 20;
const READS_PER_PACKED_BYTE: usize = 32;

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
    let damaged = |cause: &dyn std::fmt::Display| UnpackError::Damaged(cause.to_string());
    let inflating = Inflating { packed, state: InflateState::new_boxed(DataFormat::Zlib) };
    let mut plain = Rationed {
        source: BufReader::new(inflating.take(UNPACKED_BYTES)),
        reads_left: FREE_READS + READS_PER_PACKED_BYTE * packed.len(),
    };
    let mut reader = rmp_serde::Deserializer::new(&mut plain);
    reader.set_max_depth(64);
    let value = T::deserialize(&mut reader).map_err(|error| damaged(&error))?;
    // The checksum comes last.
    match plain.source.read(&mut [0]).map_err(|error| damaged(&error))? {
        0 => Ok(value),
        _ => Err(damaged(&"more follows its end")),
    }
}

struct Inflating<'a> {
    packed: &'a [u8],
    state: Box<InflateState>,
}

impl Read for Inflating<'_> {
    fn read(&mut self, plain: &mut [u8]) -> io::Result<usize> {
        let step = inflate(&mut self.state, self.packed, plain, MZFlush::None);
        self.packed = &self.packed[step.bytes_consumed..];
        match (step.status, step.bytes_written) {
            (Ok(MZStatus::StreamEnd), written) | (Ok(_), written @ 1..) => Ok(written),
            _ => Err(io::Error::other("it is cut short, or fails its checksum")),
        }
    }
}

struct Rationed<R> {
    source: R,
    reads_left: usize,
}

impl<R: Read> Read for Rationed<R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let too_many = || io::Error::other("it holds too many values for its size");
        self.reads_left = self.reads_left.checked_sub(1).ok_or_else(too_many)?;
        self.source.read(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MARK: &[u8; 8] = b"TESTTEST";

    #[test]
    fn a_small_file_may_hold_many_bytes_but_not_many_values() {
        let bytes = serde_bytes::ByteBuf::from(vec![0; 2 * FREE_READS]);
        assert!(unpack(MARK, &pack(MARK, &bytes, 1)) == Ok(bytes.clone()));
        let refusal = unpack::<Vec<u8>>(MARK, &pack(MARK, &bytes.into_vec(), 6)).err().unwrap();
        assert!(refusal.to_string().contains("too many values"), "{refusal}");
    }

    #[test]
    fn no_cut_and_no_change_to_the_checksum_goes_unnoticed() {
        let mut file = pack(MARK, &"text", 6);
        assert!((0..file.len()).all(|end| unpack::<String>(MARK, &file[..end]).is_err()));
        *file.last_mut().unwrap() ^= 1;
        assert!(unpack::<String>(MARK, &file).is_err());
    }
}
