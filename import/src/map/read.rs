//! The text of a map, in any dialect, as entities and brushes that know their lines.
//!
//! The quake-map crate keeps no lines, and refuses escaped quotes, brackets that touch a number and
//! any file with a patch in it, all of which editors write.

use glam::DVec3;

use super::notes::{Notes, Topic};
use super::{Dialect, limits};

pub(super) struct Map {
    pub(super) entities: Vec<Entity>,
    pub(super) dialect: Dialect,
}

pub(super) struct Entity {
    pub(super) line: usize,
    /// Keys are in lower case.
    pub(super) pairs: Vec<(String, String)>,
    pub(super) brushes: Vec<Brush>,
}

pub(super) struct Brush {
    pub(super) line: usize,
    pub(super) faces: Vec<Face>,
}

pub(super) struct Face {
    /// Clockwise, seen from outside.
    pub(super) points: [DVec3; 3],
    /// In lower case.
    pub(super) texture: String,
    /// These three are Quake 2's, and otherwise 0.
    pub(super) contents: u32,
    pub(super) flags: u32,
    pub(super) value: f64,
}

/// A line, and what is wrong there.
pub(super) type Mistake = (usize, String);

struct Reader<'a> {
    rest: &'a str,
    line: usize,
    dialect: Dialect,
    faces: usize,
    notes: &'a Notes,
}

/// Every line of `text` ends in `\n`.
pub(super) fn map(text: &str, notes: &Notes) -> Result<Map, Mistake> {
    // DOS editors ended a file with Ctrl-Z, and some tools with a zero.
    let rest = text.trim_end_matches(['\u{1a}', '\0', '\n']);
    let mut reader = Reader { rest, line: 1, dialect: Dialect::Standard, faces: 0, notes };
    let mut entities = Vec::new();
    while reader.peek().is_some() {
        reader.within(entities.len(), limits::ENTITIES, "entities")?;
        entities.push(reader.entity()?);
    }
    Ok(Map { entities, dialect: reader.dialect })
}

impl<'a> Reader<'a> {
    fn entity(&mut self) -> Result<Entity, Mistake> {
        self.expect('{', "`{` to start an entity")?;
        let mut entity = Entity { line: self.line, pairs: Vec::new(), brushes: Vec::new() };
        loop {
            if self.peek() == Some('"') {
                self.within(entity.pairs.len(), limits::KEYS, "keys in an entity")?;
                let key = self.quoted()?.trim().to_lowercase();
                entity.pairs.push((key, self.quoted()?));
            } else if self.take('{') {
                entity.brushes.extend(self.brush()?);
            } else {
                return self.expect('}', "a key in quotes, a brush or `}`").map(|()| entity);
            }
        }
    }

    fn brush(&mut self) -> Result<Option<Brush>, Mistake> {
        let mut brush = Brush { line: self.line, faces: Vec::new() };
        if self.peek().is_some_and(char::is_alphabetic) {
            let kind = self.word(|it| it == '{');
            self.notes.add(Topic::SkippedBrush, format!("line {}: it is a {kind}", brush.line));
            return self.skip_block().map(|()| None);
        }
        while self.peek() == Some('(') {
            self.within(self.faces, limits::FACES, "faces")?;
            self.faces += 1;
            brush.faces.push(self.face()?);
        }
        self.expect('}', "a face or `}`").map(|()| Some(brush))
    }

    fn face(&mut self) -> Result<Face, Mistake> {
        let mut points = [DVec3::ZERO; 3];
        for point in &mut points {
            *point = self.bracketed('(', ')')?.into();
        }
        // A name may start with a brace or a star, and a face may have none.
        let texture = match self.peek() {
            Some('"') => self.quoted()?,
            Some('[') => String::new(),
            _ => self.word(|_| false).to_owned(),
        };
        let is_valve = self.peek() == Some('[');
        for _ in 0..2 * usize::from(is_valve) {
            self.bracketed::<4>('[', ']')?;
        }
        let mut numbers = Vec::new();
        while !matches!(self.peek(), Some('(' | '}') | None) && numbers.len() < 16 {
            numbers.push(self.number()?);
        }
        // Hexen 2 has one more number, and Daikatana a colour after Quake 2's three.
        let extra = numbers.get(if is_valve { 3 } else { 5 }..).and_then(<[f64]>::first_chunk);
        self.dialect = self.dialect.max(match extra {
            Some(_) => Dialect::Quake2,
            None if is_valve => Dialect::Valve220,
            None => Dialect::Standard,
        });
        let [contents, flags, value] = extra.copied().unwrap_or_default();
        let [contents, flags] = [contents, flags].map(|bits| bits as i64 as u32);
        Ok(Face { points, texture: texture.to_lowercase(), contents, flags, value })
    }

    fn bracketed<const N: usize>(&mut self, open: char, close: char) -> Result<[f64; N], Mistake> {
        self.expect(open, &format!("`{open}`"))?;
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.number()?;
        }
        self.expect(close, &format!("`{close}`")).map(|()| numbers)
    }

    fn number(&mut self) -> Result<f64, Mistake> {
        self.peek();
        let start = self.rest;
        let word = self.word(|it| "()[]}/".contains(it));
        // Old Windows tools printed a broken texture axis as `-1.#IND`.
        word.parse().or(if word.contains(".#") { Ok(f64::NAN) } else { Err(()) }).map_err(|()| {
            self.rest = start;
            self.unexpected("a number")
        })
    }

    fn quoted(&mut self) -> Result<String, Mistake> {
        self.expect('"', "a value in quotes")?;
        let mut quotes = self.rest.match_indices('"').map(|(at, _)| at).peekable();
        while let Some(at) = quotes.next() {
            // A backslash escapes a quote, unless it only ends a path, as in "C:\quake\".
            let has_more = quotes.peek().is_some_and(|&next| !self.rest[at..next].contains('\n'));
            if !(self.rest[..at].ends_with('\\') && has_more) {
                return Ok(self.advance(at + 1)[..at].replace("\\\"", "\""));
            }
        }
        Err((self.line, "the quote is never closed".into()))
    }

    fn skip_block(&mut self) -> Result<(), Mistake> {
        let mut depth = 1_usize;
        while depth > 0 {
            match self.peek() {
                None => return Err(self.unexpected("`}`")),
                Some(_) => match self.word(|_| false) {
                    "{" => depth += 1,
                    "}" => depth -= 1,
                    _ => {}
                },
            }
        }
        Ok(())
    }

    fn word(&mut self, ends: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|it: char| it.is_whitespace() || ends(it));
        self.advance(end.unwrap_or(self.rest.len()))
    }

    /// The next character that is neither space nor in a comment.
    fn peek(&mut self) -> Option<char> {
        loop {
            self.advance(self.rest.len() - self.rest.trim_start().len());
            if !self.rest.starts_with("//") && !self.rest.starts_with(';') {
                return self.rest.chars().next();
            }
            self.advance(self.rest.find('\n').unwrap_or(self.rest.len()));
        }
    }

    fn advance(&mut self, bytes: usize) -> &'a str {
        let passed;
        (passed, self.rest) = self.rest.split_at(bytes);
        self.line += passed.bytes().filter(|&byte| byte == b'\n').count();
        passed
    }

    fn take(&mut self, mark: char) -> bool {
        self.peek() == Some(mark) && !self.advance(1).is_empty()
    }

    fn expect(&mut self, mark: char, wanted: &str) -> Result<(), Mistake> {
        if self.take(mark) { Ok(()) } else { Err(self.unexpected(wanted)) }
    }

    fn unexpected(&self, wanted: &str) -> Mistake {
        let found = match self.rest.split_whitespace().next() {
            Some(word) => format!("{:?}", String::from_iter(word.chars().take(24))),
            None => "the end of the file".into(),
        };
        (self.line, format!("expected {wanted}, and found {found}"))
    }

    fn within(&self, count: usize, limit: usize, what: &str) -> Result<(), Mistake> {
        if count < limit {
            Ok(())
        } else {
            Err((self.line, format!("there are over {limit} {what}")))
        }
    }
}
