//! Reads a declaration or a property, and goes on past each mistake.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use demesne_physics::Vec3;

use super::{Fault, Spot};
use crate::error::Quoted;
use crate::{Error, Value, closest};

/// A value that knows its place. Whatever is wrong with it is noted there, and gives `None`.
///
/// Keys and words match in any letter case, and with `_`, `-` or a space between their parts.
#[derive(Clone)]
pub struct Field<'a> {
    value: &'a Value,
    at: Spot,
    faults: &'a RefCell<Vec<Fault>>,
}

impl<'a> Field<'a> {
    /// What `read` makes of `value`, with every mistake that it met.
    pub fn read<T>(value: &Value, read: impl FnOnce(Field<'_>) -> T) -> (T, Vec<Fault>) {
        let faults = RefCell::default();
        (read(Field { value, at: Spot::default(), faults: &faults }), faults.into_inner())
    }

    /// What `read` makes of a property, or else its first mistake.
    pub fn check<T>(value: &Value, read: impl FnOnce(Field<'_>) -> T) -> Result<T, Error> {
        let (made, faults) = Self::read(value, read);
        faults.into_iter().find(|it| !it.is_warning).map_or(Ok(made), |first| Err(first.into()))
    }

    /// The value as it was written.
    pub fn value(&self) -> &'a Value {
        self.value
    }

    /// Its place.
    pub fn at(&self) -> &Spot {
        &self.at
    }

    /// Notes a mistake.
    pub fn report(&self, fault: Fault) {
        self.faults.borrow_mut().push(fault);
    }

    /// Notes that it is not `what` it should be.
    pub fn expected<T>(&self, what: &str) -> Option<T> {
        let found = match self.value {
            Value::String(text) => format!("the text {}", Quoted(text)),
            Value::Int(number) => number.to_string(),
            Value::Float(number) => format!("{number:?}"),
            Value::List(items) => format!("a list of {}", items.len()),
            other => other.kind().to_owned(),
        };
        self.report(self.at.fault(format!("expected {what}, not {found}")));
        None
    }

    /// Checks that it is a table with no other keys than these, each at most once.
    pub fn table(&self, keys: &[&str]) -> Option<&Self> {
        let Some(entries) = self.value.as_map() else {
            return self.expected(&format!("a table with the keys {}", keys.join(", ")));
        };
        let mut seen = Vec::new();
        for written in entries.keys() {
            let at = || self.at.key(written);
            match keys.iter().find(|key| same_word(written, key)) {
                Some(key) if seen.contains(&key) => self.report(at().fault("this is set twice")),
                Some(key) => seen.push(key),
                None => {
                    let help = match closest(written.trim(), keys.iter().copied()) {
                        Some(key) => format!("did you mean {key:?}?"),
                        None => format!("the keys here are {}", keys.join(", ")),
                    };
                    self.report(at().fault("there is no such key").with_help(help));
                }
            }
        }
        Some(self)
    }

    /// The value under `key`, if it is a table that has one.
    pub fn get(&self, key: &str) -> Option<Self> {
        let (written, value) = self.value.as_map()?.iter().find(|it| same_word(it.0, key))?;
        Some(self.inner(value, self.at.key(written)))
    }

    /// As [`get`](Self::get), and it is a mistake if a table lacks it.
    pub fn need(&self, key: &str) -> Option<Self> {
        let found = self.get(key);
        if found.is_none() && self.value.as_map().is_some() {
            self.report(self.at.fault(format!("this needs `{key}`")));
        }
        found
    }

    /// Replaces `slot` with what `read` makes of the value under `key`, if that is there and right.
    pub fn fill<T>(&self, key: &str, slot: &mut T, read: impl FnOnce(&Self) -> Option<T>) {
        if let Some(value) = self.get(key).as_ref().and_then(read) {
            *slot = value;
        }
    }

    /// The entries of a table whose keys are its author's own, in order of key.
    pub fn entries(&self) -> Vec<(&'a str, Self)> {
        let entries = self.value.as_map().or_else(|| self.expected("a table")).into_iter();
        let entry =
            |(key, value): (&'a String, _)| (key.trim(), self.inner(value, self.at.key(key)));
        entries.flatten().map(entry).collect()
    }

    /// The items of a list, of which there may be `most`. Anything else is a list of one.
    pub fn items(&self, most: usize) -> Vec<Self> {
        let Some(items) = self.value.as_list() else { return vec![self.clone()] };
        if items.len() > most {
            let message = format!("there are {}, which is over the limit of {most}", items.len());
            self.report(self.at.fault(message));
        }
        let items = items.iter().take(most).enumerate();
        items.map(|(index, item)| self.inner(item, self.at.item(index))).collect()
    }

    /// Text, without the spaces around it.
    pub fn text(&self) -> Option<&'a str> {
        self.value.as_str().map(str::trim).or_else(|| self.expected("text in quotes"))
    }

    /// The meaning of one of some words. The mistake lists them all.
    pub fn word<T: Copy>(&self, choices: &[(&str, T)]) -> Option<T> {
        let is_it = |word| self.value.as_str().is_some_and(|written| same_word(written, word));
        choices.iter().find(|(word, _)| is_it(word)).map(|&(_, meaning)| meaning).or_else(|| {
            let words = Vec::from_iter(choices.iter().map(|&(word, _)| word));
            self.expected(&format!("one of {}", words.join(", ")))
        })
    }

    /// True or false.
    pub fn flag(&self) -> Option<bool> {
        self.value.as_bool().or_else(|| self.expected("true or false"))
    }

    /// Any number.
    pub fn number(&self) -> Option<f32> {
        self.value.as_f64().map(|it| it as f32).or_else(|| self.expected("a number"))
    }

    /// A number in `range`.
    pub fn within(&self, range: RangeInclusive<f32>) -> Option<f32> {
        let number = self.value.as_f64().map(|it| it as f32).filter(|it| range.contains(it));
        number.or_else(|| {
            self.expected(&format!("a number from {} to {}", range.start(), range.end()))
        })
    }

    /// A whole number, 0 or more.
    pub fn whole(&self) -> Option<u32> {
        let fits = |it: &f64| it.fract() == 0.0 && (0.0..=u32::MAX.into()).contains(it);
        let number = self.value.as_f64().filter(fits).map(|it| it as u32);
        number.or_else(|| self.expected("a whole number, 0 or more"))
    }

    /// A list of `N` numbers, which the mistake shows as `form`.
    pub fn numbers<const N: usize>(&self, form: &str) -> Option<[f64; N]> {
        let read =
            |items: &[Value]| -> Option<Vec<f64>> { items.iter().map(Value::as_f64).collect() };
        let numbers = self.value.as_list().and_then(read).and_then(|it| it.try_into().ok());
        numbers.or_else(|| self.expected(form))
    }

    /// `[x, y, z]`.
    pub fn point(&self) -> Option<Vec3> {
        self.numbers("[x, y, z]").map(|it| Vec3::from_array(it.map(|it| it as f32)))
    }

    /// `"#rgb"` or `"#rrggbb"`, as `0xrrggbb`.
    pub fn color(&self) -> Option<u32> {
        let read = |text: &str| {
            let digits = text.trim().strip_prefix('#')?.chars().map(|it| it.to_digit(16));
            match digits.collect::<Option<Vec<u32>>>()? {
                short if short.len() == 3 => {
                    Some(short.iter().fold(0, |sum, it| sum * 256 + it * 17))
                }
                long if long.len() == 6 => Some(long.iter().fold(0, |sum, it| sum * 16 + it)),
                _ => None,
            }
        };
        self.value.as_str().and_then(read).or_else(|| self.expected("a colour such as \"#c08040\""))
    }

    fn inner(&self, value: &'a Value, at: Spot) -> Self {
        Self { value, at, faults: self.faults }
    }
}

fn same_word(written: &str, known: &str) -> bool {
    // A leading sign tells "-x" from "+x", and from "x".
    fn letters(word: &str) -> impl Iterator<Item = u8> {
        let is_joint = |&(at, byte): &(usize, u8)| at > 0 && matches!(byte, b'-' | b'_' | b' ');
        let bytes = word.trim().bytes().enumerate().filter(move |it| !is_joint(it));
        bytes.map(|(_, byte)| byte.to_ascii_lowercase())
    }
    letters(written).eq(letters(known))
}
