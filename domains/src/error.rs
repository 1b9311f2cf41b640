//! Why an op, an input or a rule was refused.

use std::fmt;

use crate::EntityId;

/// A refusal, with its cause. Whatever was refused has changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct Error {
    /// The kind of refusal, for programs.
    pub code: Code,
    /// The cause, for people.
    pub message: String,
    /// What to do about it, where that is known.
    pub hint: Option<String>,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Code {
    /// The request is wrong whatever state the world is in.
    Invalid,
    /// There is no such entity or type, or the asker cannot see it.
    NotFound,
    /// The asker may not do that.
    Forbidden,
    /// The target is seen, but too far away or in someone else's hands.
    OutOfReach,
    /// The world is not in a state that allows it.
    Conflict,
    /// It exists or was done already.
    Duplicate,
    /// It would pass one of the [`limits`](crate::limits).
    Limit,
}

impl Error {
    /// A refusal of this kind and cause.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None }
    }

    /// Adds the remedy.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::Invalid, message)
    }

    pub(crate) fn conflict(message: impl Into<String>) -> Self {
        Self::new(Code::Conflict, message)
    }

    pub(crate) fn forbidden(message: impl Into<String>) -> Self {
        Self::new(Code::Forbidden, message)
    }

    /// A hidden entity must give this very error too.
    pub(crate) fn no_entity(id: EntityId) -> Self {
        Self::new(Code::NotFound, format!("there is no entity {id}"))
    }

    pub(crate) fn limit(what: impl fmt::Display, limit: usize, unit: &str) -> Self {
        Self::new(Code::Limit, format!("{what} is over the limit of {limit} {unit}"))
    }

    /// `name` is not one of `choices`: suggests the closest, or lists them if they are few.
    pub(crate) fn unknown<'a>(
        code: Code,
        what: &str,
        name: &str,
        choices: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        const FEW: usize = 12;
        let error = Self::new(code, format!("there is no {what} {}", Quoted(name)));
        let choices: Vec<&str> = choices.into_iter().collect();
        match closest(name, choices.iter().copied()) {
            Some(choice) => error.with_hint(format!("did you mean {choice:?}?")),
            None if choices.is_empty() || choices.len() > FEW => error,
            None => error.with_hint(format!("use one of: {}", choices.join(", "))),
        }
    }

    pub(crate) fn about_property(mut self, name: &str) -> Self {
        self.message = format!("property {}: {}", Quoted(name), self.message);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.hint.as_ref().map_or(Ok(()), |hint| write!(f, "; {hint}"))
    }
}

/// The choice that `name` is most likely a misspelling of, if any is near enough.
pub fn closest<'a>(name: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > crate::limits::NAME_BYTES {
        return None;
    }
    let name = name.to_lowercase();
    let tolerated = (name.chars().count() / 3).max(1);
    choices
        .into_iter()
        .map(|choice| (strsim::osa_distance(&name, &choice.to_lowercase()), choice))
        .filter(|&(distance, _)| distance <= tolerated)
        .min()
        .map(|(_, choice)| choice)
}

/// Shows someone's text in a message: quoted, escaped and cut short.
pub(crate) struct Quoted<'a>(pub(crate) &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.char_indices().nth(48) {
            Some((cut, _)) => write!(f, "{:?}...", &self.0[..cut]),
            None => write!(f, "{:?}", self.0),
        }
    }
}
