//! Getting past TOML syntax errors.
//!
//! The parser's own recovery reports several errors for one slip, and invents values. So a faulty
//! file is taken a statement at a time: each broken one is reported once, and blanked. Every edit
//! keeps the length of the text, so that spans still point into the file as it was saved.

use std::ops::Range;
use std::sync::Arc;

use toml::de::{DeTable, Error};

use super::problem::{Problem, Report};
use super::text::{Place, TextFile, same_word};

/// How many lines that look like statements may lie inside one multi-line string or inline table.
const INNER_STATEMENTS: usize = 64;

/// A file with its broken statements blanked.
#[derive(Default)]
pub(super) struct Salvage {
    pub(super) text: String,
    /// The header lines, in order, of the tables that lost a statement. The top level's is `0..0`.
    pub(super) damaged: Vec<Range<usize>>,
    /// What the broken headers seem to name. Their tables are blanked whole.
    pub(super) lost_tables: Vec<String>,
}

/// Takes the backslashes in `image = "maps\new.png"` as Windows means them, and not as escapes.
pub(super) fn with_literal_paths(text: &str) -> String {
    let mut mended = String::with_capacity(text.len());
    let mut table = "";
    for line in text.split_inclusive('\n') {
        table = header_name(line).unwrap_or(table);
        let is_path = line.split_once('=').is_some_and(|(key, value)| {
            let (table, key) =
                key.split_once('.').filter(|_| table.is_empty()).unwrap_or((table, key));
            same_word(table, "terrain")
                && same_word(key, "image")
                && value.trim_start().starts_with('"')
                && value.split('"').nth(1).is_some_and(has_separators)
        });
        mended += &if is_path { line.replacen('"', "'", 2) } else { line.to_owned() };
    }
    mended
}

fn has_separators(path: &str) -> bool {
    let is_unicode = |rest: &str| {
        let digits = rest.strip_prefix(['u', 'U']).and_then(|rest| rest.get(..4));
        digits.is_some_and(|digits| digits.chars().all(|c| c.is_ascii_hexdigit()))
    };
    path.contains('\\') && !path.contains('\'') && !path.split('\\').skip(1).any(is_unicode)
}

/// Reports each broken statement of `text`, in which the parser found `errors`.
pub(super) fn salvage(
    file: &Arc<TextFile>,
    mut text: String,
    errors: &[Error],
    report: &Report,
) -> Salvage {
    for span in errors.iter().filter_map(Error::span) {
        let is_bool = |word: &&mut str| same_word(word, "true") || same_word(word, "false");
        if let Some(word) = text.get_mut(span).filter(is_bool) {
            word.make_ascii_lowercase();
        }
    }

    let mut salvage = Salvage::default();
    let (mut start, mut header, mut is_lost) = (0, 0..0, false);
    while start < text.len() {
        let (length, error) = statement(&text[start..]);
        let written = &text[start..start + length];
        let table = header_name(written);
        if let Some(name) = table {
            header = start..start + length;
            // The sub-tables of a lost table would attach themselves to the one before it.
            is_lost = error.is_some() || (is_lost && name.contains('.'));
            salvage.lost_tables.extend(error.is_some().then(|| name.to_owned()));
        }
        if let Some(error) = &error {
            let span = error.span().unwrap_or(0..length);
            // What is missing at the very end is missing from the last line that has anything.
            let last = written.trim_end().len();
            let at = file.place(start + span.start.min(last)..start + span.end.min(last));
            report.add(describe(&at, error, written));
            salvage.damaged.push(header.clone());
        }
        if is_lost || error.is_some() {
            salvage.text.extend(written.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        } else {
            salvage.text += written;
        }
        start += length;
    }
    salvage
}

/// The length of the statement at the start of `text`, and its first error.
fn statement(text: &str) -> (usize, Option<Error>) {
    let mut lines = text.split_inclusive('\n');
    let first = lines.next().unwrap_or_default();
    let Some(error) = first_error(first) else { return (first.len(), None) };
    let value = first.split_once('=').map_or("", |(_, value)| value.trim_start());
    if !["[", "{", "\"\"\"", "'''"].iter().any(|opening| value.starts_with(opening)) {
        return (first.len(), Some(error));
    }

    // It may go on for more lines: up to one of those that look like the start of another.
    let mut ends = Vec::new();
    let (mut end, mut tries, mut may_be_closed) = (first.len(), 0, false);
    for line in lines {
        if tries == INNER_STATEMENTS {
            break;
        }
        if may_be_closed || starts_statement(line) {
            if first_error(&text[..end]).is_none() {
                return (end, None);
            }
            tries += 1;
            ends.extend(starts_statement(line).then(|| (end, indent(line))));
        }
        let code = line.split('#').next().unwrap_or_default().trim_end();
        may_be_closed = ["]", "}", "\"\"\"", "'''"].iter().any(|closing| code.ends_with(closing));
        end += line.len();
    }
    if first_error(&text[..end]).is_none() {
        return (end, None);
    }
    let level = ends.iter().find(|&&(_, depth)| depth <= indent(first));
    let end = level.or(ends.first()).map_or(end, |&(end, _)| end);
    (end, first_error(&text[..end]))
}

fn first_error(text: &str) -> Option<Error> {
    let (_, errors) = DeTable::parse_recoverable(text);
    errors.into_iter().min_by_key(|error| error.span().map_or(usize::MAX, |span| span.start))
}

fn starts_statement(line: &str) -> bool {
    let is_key = |key: &str| {
        key.trim_start().starts_with(|c: char| c.is_alphabetic() || "_\"'".contains(c))
            && key.chars().all(|c| c.is_alphanumeric() || "_-.\"' \t".contains(c))
    };
    header_name(line).is_some_and(is_key)
        || line.split_once('=').is_some_and(|(key, _)| is_key(key))
}

fn header_name(line: &str) -> Option<&str> {
    let inside = line.trim_start().strip_prefix('[')?.trim_start_matches('[');
    inside.split([']', '#', '\n']).next().map(|name| name.trim().trim_matches(['"', '\'']))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn describe(at: &Place, error: &Error, statement: &str) -> Problem {
    let code = statement.split('#').next().unwrap_or_default();
    let help = if code.contains(['“', '”', '‘', '’']) {
        "use straight quotes, \" or ', and not curly ones"
    } else if code.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
        "the line holds a non-breaking or other unusual space; type a plain one"
    } else if header_name(code).is_some() {
        "a header is [name] or [[name]], alone on its line; quote a name that has spaces"
    } else if !code.contains('=') {
        "write it as key = value, or start a comment with #"
    } else if code.contains('\\') {
        "write a backslash as \\\\, or put the text in 'single quotes'"
    } else {
        "values look like \"text\", 12, 0.5, true, [1, 2] or { key = 1 }"
    };
    Problem::error(at, format!("invalid TOML: {}", error.message())).with_help(help)
}
