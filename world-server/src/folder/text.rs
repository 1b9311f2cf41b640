//! Text as people save it, places in it, and showing it safely in a terminal.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::sync::Arc;

/// A decoded file, whose lines end in `\n`.
#[derive(Debug)]
pub(super) struct TextFile {
    /// What messages call it.
    pub(super) name: String,
    pub(super) text: String,
    /// Of its name and text.
    pub(super) fingerprint: i64,
    line_starts: Vec<usize>,
}

/// Some bytes of a file.
#[derive(Clone, Debug)]
pub(super) struct Place {
    pub(super) file: Arc<TextFile>,
    pub(super) span: Range<usize>,
}

impl TextFile {
    pub(super) fn new(name: String, text: String) -> Arc<Self> {
        let later = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = std::iter::once(0).chain(later).collect();
        let fingerprint = BuildHasherDefault::<DefaultHasher>::new().hash_one((&name, &text));
        Arc::new(Self { name, text, fingerprint: fingerprint.cast_signed(), line_starts })
    }

    pub(super) fn place(self: &Arc<Self>, span: Range<usize>) -> Place {
        let start = self.text.floor_char_boundary(span.start);
        let end = self.text.ceil_char_boundary(span.end.max(start));
        Place { file: self.clone(), span: start..end }
    }

    /// The line of this number, counted from 1, without its indent.
    pub(super) fn line(self: &Arc<Self>, number: usize) -> Place {
        let start = self.line_starts[number.clamp(1, self.line_starts.len()) - 1];
        let (_, line) = self.line_at(start);
        self.place(line.end - self.text[line.clone()].trim_start().len()..line.end)
    }

    /// The index of the line that holds `offset`, and its bytes without the line break.
    pub(super) fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let index = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let end = self.line_starts.get(index + 1).map_or(self.text.len(), |next| next - 1);
        (index, self.line_starts[index]..end)
    }
}

impl Place {
    /// Stands for a whole file that has no text to show.
    pub(super) fn whole(name: String) -> Self {
        TextFile::new(name, String::new()).place(0..0)
    }

    pub(super) fn text(&self) -> &str {
        &self.file.text[self.span.clone()]
    }

    /// Counted from 1.
    pub(super) fn line(&self) -> usize {
        self.file.line_at(self.span.start).0 + 1
    }

    /// In characters, counted from 1.
    pub(super) fn column(&self) -> usize {
        let (_, line) = self.file.line_at(self.span.start);
        self.file.text[line.start..self.span.start].chars().count() + 1
    }
}

/// Decodes UTF-8 or UTF-16 and makes every line end in `\n`. Also returns the offset of the first
/// bytes that were neither, which are replaced.
pub fn decode(bytes: &[u8]) -> (String, Option<usize>) {
    let (text, is_exact) = match bytes {
        [0xff, 0xfe, rest @ ..] => decode_utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => decode_utf16(rest, u16::from_be_bytes),
        // TOML starts with an ASCII character and holds no NUL, so these need no mark.
        [1..=0x7f, 0, ..] => decode_utf16(bytes, u16::from_le_bytes),
        [0, 1..=0x7f, ..] => decode_utf16(bytes, u16::from_be_bytes),
        _ => (String::from_utf8_lossy(bytes).into_owned(), str::from_utf8(bytes).is_ok()),
    };
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let fault = if is_exact { None } else { text.find(char::REPLACEMENT_CHARACTER) };
    (text, fault)
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (String, bool) {
    let (pairs, odd) = bytes.as_chunks();
    let mut units: Vec<u16> = pairs.iter().copied().map(unit).collect();
    if !odd.is_empty() {
        // Half a unit is as faulty as a lone surrogate.
        units.push(0xdc00);
    }
    (String::from_utf16_lossy(&units), String::from_utf16(&units).is_ok())
}

/// Whether two keys or keywords differ only in letter case and in how their words are joined.
pub(super) fn same_word(written: &str, known: &str) -> bool {
    fn letters(word: &str) -> impl Iterator<Item = char> {
        let word = word.trim();
        // Leading underscores say who may read a property, so they count.
        let (privacy, name) = word.split_at(word.len() - word.trim_start_matches('_').len());
        let name = name.chars().filter(|c| !matches!(c, '-' | '_' | ' '));
        privacy.chars().chain(name).map(|c| c.to_ascii_lowercase())
    }
    letters(written).eq(letters(known))
}

/// Someone's text for a message: quoted, and cut short.
pub(super) fn quote(text: &str) -> String {
    match text.char_indices().nth(64) {
        Some((cut, _)) => format!("{:?}...", &text[..cut]),
        None => format!("{text:?}"),
    }
}

/// Spells out the characters that can drive a terminal, break a line, reorder it, or hide in it.
pub(crate) fn escape(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(
            c,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        );
        if c.is_control() || reorders || matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}
