//! The bytes of a recording: [`MAGIC`], the format's version, and then frames.
//!
//! A frame is a length, a hash of the length, a hash of the contents, and the contents. The first is
//! a [`Heading`] and the second a checkpoint. Then come a turn and its footprint, over and over,
//! and an empty frame ends it. Numbers are little-endian, and hashes are xxh3.

use std::io::{self, Read};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::ReplayError;
use crate::rules::Fingerprint;

pub(super) const MAGIC: &[u8] = b"demesne recording\n";
pub(super) const FORMAT: u32 = 1;

/// Five bytes of length, three of its hash, and eight of the hash of the contents.
const FRAME_HEAD: usize = 16;
const LENGTH_BITS: u32 = 40;

/// The release comes first, so that any other can read that much.
#[derive(Serialize, Deserialize)]
pub(super) struct Heading {
    pub(super) release: String,
    pub(super) label: String,
    pub(super) rules: Fingerprint,
    pub(super) digest: u64,
}

pub(super) fn write_frame(tape: &mut Vec<u8>, contents: &[u8]) {
    tape.extend(sealed(contents.len() as u64).to_le_bytes());
    tape.extend(xxh3_64(contents).to_le_bytes());
    tape.extend(contents);
}

/// With a hash in its high bits, so that a damaged length is not taken for a file that was cut.
fn sealed(length: u64) -> u64 {
    length | xxh3_64(&length.to_le_bytes()) << LENGTH_BITS
}

pub(super) struct Reader<R> {
    source: R,
    offset: u64,
    frame_offset: u64,
}

impl<R: Read> Reader<R> {
    pub(super) fn open(source: R) -> Result<Self, ReplayError> {
        let mut reader = Self { source, offset: 0, frame_offset: 0 };
        let start = reader.read(MAGIC.len() as u64 + 4)?;
        let Some(&[a, b, c, d]) = start.strip_prefix(MAGIC) else {
            let is_cut = !start.is_empty() && start.iter().zip(MAGIC).all(|(a, b)| a == b);
            return Err(if is_cut { ReplayError::NoStart } else { ReplayError::NotARecording });
        };
        match u32::from_le_bytes([a, b, c, d]) {
            FORMAT => Ok(reader),
            other => Err(ReplayError::OtherRelease(format!("with recording format {other}"))),
        }
    }

    /// `None` where the recording was cut.
    pub(super) fn frame(&mut self) -> Result<Option<Vec<u8>>, ReplayError> {
        self.frame_offset = self.offset;
        let head = self.read(FRAME_HEAD as u64)?;
        let (&[length, hash], _) = head.as_chunks() else { return Ok(None) };
        let [sealed_length, hash] = [length, hash].map(u64::from_le_bytes);
        let length = sealed_length & ((1 << LENGTH_BITS) - 1);
        if sealed(length) != sealed_length {
            return self.torn(&head);
        }
        match self.read(length)? {
            contents if (contents.len() as u64) < length => Ok(None),
            contents if xxh3_64(&contents) == hash => Ok(Some(contents)),
            contents => self.torn(if contents.is_empty() { &head } else { &contents }),
        }
    }

    /// What follows the end would go unchecked.
    pub(super) fn end(&mut self) -> Result<(), ReplayError> {
        self.frame_offset = self.offset;
        if self.read(1)?.is_empty() { Ok(()) } else { Err(self.damage("it goes on after its end")) }
    }

    /// An error about the last frame.
    pub(super) fn damage(&self, cause: impl Into<String>) -> ReplayError {
        ReplayError::Damaged { offset: self.frame_offset, cause: cause.into() }
    }

    /// After a power cut, a file system may give zeros for the end of a file. All else is damage.
    fn torn(&mut self, bad: &[u8]) -> Result<Option<Vec<u8>>, ReplayError> {
        let mut zeros = bad.last() == Some(&0);
        while zeros {
            let more = self.read(1 << 16)?;
            if more.is_empty() {
                return Ok(None);
            }
            zeros = more.iter().all(|&byte| byte == 0);
        }
        Err(self.damage("a checksum fails"))
    }

    /// Memory follows the bytes that there are, whatever `length` claims.
    fn read(&mut self, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.offset += (&mut self.source).take(length).read_to_end(&mut bytes)? as u64;
        Ok(bytes)
    }
}
