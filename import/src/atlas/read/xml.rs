//! Atlas XML: `map`, `list`, `string`, `int`, `float` and `none`, inside `atlas`.

use std::path::Path;

use demesne_domains::Value;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::atlas::values::Map;
use crate::atlas::{Error, limits};

/// An element whose end has not been read.
struct Open {
    name: Option<String>,
    content: Content,
}

enum Content {
    Atlas,
    Map(Map),
    List(Vec<Value>),
    Text(String),
    Number { digits: String, is_float: bool },
    None,
}

#[derive(Default)]
struct Parser {
    open: Vec<Open>,
    top: Vec<Value>,
    has_atlas: bool,
}

/// The values directly inside `<atlas>`.
pub(super) fn parse(text: &str, path: &Path) -> Result<Vec<Value>, Error> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut parser = Parser::default();
    let (offset, cause) = loop {
        let start = reader.buffer_position() as usize;
        let taken = match reader.read_event() {
            Ok(Event::Eof) if !parser.open.is_empty() => Err("the file is cut short".to_owned()),
            Ok(Event::Eof) if !parser.has_atlas => Err("there is no <atlas>".to_owned()),
            Ok(Event::Eof) => return Ok(parser.top),
            Ok(event) => parser.take(event),
            Err(error) => break (reader.error_position() as usize, error.to_string()),
        };
        if let Err(cause) = taken {
            let rest = text.get(start..).unwrap_or_default();
            break (start + rest.len() - rest.trim_start().len(), cause);
        }
    };
    let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    Err(Error::Malformed { path: path.to_owned(), line, cause: excerpt(&cause, 200).to_owned() })
}

impl Parser {
    fn take(&mut self, event: Event<'_>) -> Result<(), String> {
        match event {
            Event::Start(tag) => self.start(&tag),
            Event::End(_) => self.end(),
            Event::Text(text) => self.text(&text),
            Event::CData(text) => self.text(&text),
            Event::GeneralRef(entity) => self.text(character(&entity)?.encode_utf8(&mut [0; 4])),
            _ => Ok(()),
        }
    }

    fn start(&mut self, tag: &BytesStart<'_>) -> Result<(), String> {
        let kind = tag.local_name().into_inner().to_ascii_lowercase();
        let shown = excerpt(&kind, 40);
        let number = |is_float| Content::Number { digits: String::new(), is_float };
        let content = match (self.open.last().map(|outer| &outer.content), kind.as_str()) {
            (None, "atlas") => Content::Atlas,
            (None, _) => return Err(format!("expected <atlas>, not <{shown}>")),
            (Some(Content::Text(_) | Content::Number { .. } | Content::None), _) => {
                return Err(format!("only a map or a list can hold <{shown}>"));
            }
            (_, "map") => Content::Map(Map::new()),
            (_, "list") => Content::List(Vec::new()),
            (_, "string") => Content::Text(String::new()),
            (_, "int") => number(false),
            (_, "float") => number(true),
            (_, "none") => Content::None,
            _ => return Err(format!("Atlas has no <{shown}>")),
        };
        if self.open.len() >= limits::XML_DEPTH {
            return Err(format!("elements nest deeper than the limit of {}", limits::XML_DEPTH));
        }
        let name = tag.try_get_attribute("name").map_err(|error| error.to_string())?;
        let name = name.map(|name| name.normalized_value(XmlVersion::Explicit1_0));
        let name = name.transpose().map_err(|error| error.to_string())?.map(String::from);
        if let (None, Some(Open { content: Content::Map(_), .. })) = (&name, self.open.last()) {
            return Err(format!("a <{shown}> in a map needs a name"));
        }
        self.has_atlas = true;
        self.open.push(Open { name, content });
        Ok(())
    }

    fn end(&mut self) -> Result<(), String> {
        let Some(Open { name, content }) = self.open.pop() else { return Ok(()) };
        let value = match content {
            // A world folder has no null, and in Atlas one means that there is no value.
            Content::Atlas | Content::None => return Ok(()),
            Content::Map(entries) => Value::Map(entries),
            Content::List(items) => Value::List(items),
            Content::Text(text) => Value::String(text),
            Content::Number { digits, is_float } => number(digits.trim(), is_float)?,
        };
        match self.open.last_mut().map(|outer| &mut outer.content) {
            Some(Content::Map(entries)) => drop(entries.insert(name.unwrap_or_default(), value)),
            Some(Content::List(items)) => items.push(value),
            _ => self.top.push(value),
        }
        Ok(())
    }

    fn text(&mut self, more: &str) -> Result<(), String> {
        // DOS editors end a file with ^Z, and an interrupted write with NULs.
        let stray = more.trim_matches(|c: char| c.is_whitespace() || "\0\x1a\u{feff}".contains(c));
        match self.open.last_mut().map(|open| &mut open.content) {
            Some(Content::Text(text) | Content::Number { digits: text, .. }) => *text += more,
            None if !stray.is_empty() => {
                return Err(format!("expected <atlas>, not {:?}", excerpt(stray, 20)));
            }
            // WorldForge ignores text between elements too, and rule files have some.
            _ => {}
        }
        Ok(())
    }
}

/// Rule files are typed by hand, so an `int` may hold a fraction, or nothing.
fn number(digits: &str, is_float: bool) -> Result<Value, String> {
    let digits = if digits.is_empty() { "0" } else { digits };
    let whole = digits.parse().ok().filter(|_| !is_float).map(Value::Int);
    whole
        .or_else(|| digits.parse().ok().map(Value::Float))
        .ok_or_else(|| format!("{:?} is not a number", excerpt(digits, 40)))
}

fn character(entity: &BytesRef<'_>) -> Result<char, String> {
    Ok(match &**entity {
        "amp" => '&',
        "apos" => '\'',
        "gt" => '>',
        "lt" => '<',
        "quot" => '"',
        name => (entity.resolve_char_ref().ok().flatten())
            .ok_or_else(|| format!("&{}; stands for no character in XML", excerpt(name, 40)))?,
    })
}

fn excerpt(text: &str, chars: usize) -> &str {
    text.char_indices().nth(chars).map_or(text, |(cut, _)| &text[..cut])
}
