//! What is wrong with a line, and where in it.

use std::fmt::{self, Display};

/// A mistake in a line. It shows as `field props.name: cause`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineError {
    /// Such as `.props.tags[2]`.
    path: String,
    cause: String,
}

impl LineError {
    /// A mistake in the line as a whole.
    pub fn new(cause: impl Display) -> Self {
        Self { path: String::new(), cause: cause.to_string() }
    }

    /// Places it inside this field.
    #[must_use]
    pub fn within(mut self, field: &str) -> Self {
        self.path = format!(".{}{}", field.escape_debug(), self.path);
        self
    }

    pub(super) fn at(mut self, index: usize) -> Self {
        self.path = format!("[{index}]{}", self.path);
        self
    }
}

impl Display for LineError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.strip_prefix('.') {
            Some(path) => write!(formatter, "field {path}: {}", self.cause),
            None => formatter.write_str(&self.cause),
        }
    }
}

impl std::error::Error for LineError {}

impl serde::ser::Error for LineError {
    fn custom<T: Display>(cause: T) -> Self {
        Self::new(cause)
    }
}

impl serde::de::Error for LineError {
    fn custom<T: Display>(cause: T) -> Self {
        Self::new(cause)
    }

    fn missing_field(field: &'static str) -> Self {
        Self::new("it is missing").within(field)
    }
}
