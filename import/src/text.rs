//! Text files as people save them.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

/// What Windows-1252 has at 0x80 to 0x9f, where it differs from Latin-1.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// The bytes of a plain file of at most `limit`.
pub(crate) fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    // A pipe or a device could block, or never end.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    if metadata.len() > limit {
        let message = format!("it is over the limit of {} MiB", limit >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(limit).read_to_end(&mut bytes).map(|_| bytes)
}

/// From UTF-8, UTF-16 or Windows-1252, with every line ending in `\n`.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let text = utf16_unit(bytes).map_or_else(|| eight_bit(bytes), |unit| utf16(bytes, unit));
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

pub(crate) fn is_unicode(bytes: &[u8]) -> bool {
    utf16_unit(bytes).is_some() || str::from_utf8(bytes).is_ok()
}

fn utf16_unit(bytes: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
}

/// Old servers wrote whatever bytes their clients sent, so one file may mix both encodings.
fn eight_bit(bytes: &[u8]) -> String {
    let western = |&byte: &u8| {
        WINDOWS_1252.chars().nth(usize::from(byte.wrapping_sub(0x80))).unwrap_or(char::from(byte))
    };
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(western));
    }
    text
}
