//! Text files as people save them.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use crate::atlas::notes::{Notes, Topic};
use crate::atlas::{Error, limits};

/// What Windows-1252 has at 0x80 to 0x9f, where it differs from Latin-1.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// The text of a plain file, with every line ending in `\n`.
pub(super) fn read(path: &Path, notes: &Notes) -> Result<String, Error> {
    let unreadable = |cause| Error::Unreadable { path: path.to_owned(), cause };
    let metadata = fs::metadata(path).map_err(unreadable)?;
    // A pipe or a device could block, or never end.
    if !metadata.is_file() {
        return Err(unreadable(io::Error::other("it is not a plain file")));
    }
    if metadata.len() > limits::BYTES {
        return Err(Error::limit(format!("{path:?}"), format!("{} MiB", limits::BYTES >> 20)));
    }
    let mut bytes = Vec::new();
    let file = File::open(path).map_err(unreadable)?;
    file.take(limits::BYTES).read_to_end(&mut bytes).map_err(unreadable)?;

    let text = match &bytes[..] {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(&bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(&bytes, u16::from_be_bytes),
        _ => {
            if str::from_utf8(&bytes).is_err() && !declares_latin(&bytes) {
                let path = path.display();
                notes.add(Topic::Repaired, format!("{path}: not UTF-8, so read as Windows-1252"));
            }
            eight_bit(&bytes)
        }
    };
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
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

fn declares_latin(bytes: &[u8]) -> bool {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(80)]).to_lowercase();
    ["8859-1", "1252", "latin"].iter().any(|name| head.contains(name))
}
