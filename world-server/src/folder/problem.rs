//! What is wrong with a world folder, and where.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::io::{self, IsTerminal, Write};

use demesne_domains::Error;
use serde_json::json;

use super::text::Place;
use super::{limits, render};

/// Whether a [`Problem`] stops a world from loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// It does.
    Error,
    /// It does not.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

/// One mistake, or one likely mistake. It displays as one line, `file:line:column: error: cause`.
#[derive(Clone)]
pub struct Problem {
    severity: Severity,
    pub(super) at: Place,
    message: String,
    help: Option<String>,
    /// Text to put at its place that makes it go away.
    pub(super) fix: Option<String>,
}

impl Problem {
    /// Whether it stops the world from loading.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The path of its file.
    pub fn file(&self) -> &str {
        &self.at.file.name
    }

    /// Its line, counted from 1.
    pub fn line(&self) -> usize {
        self.at.line()
    }

    /// Its column in characters, counted from 1.
    pub fn column(&self) -> usize {
        self.at.column()
    }

    /// The cause. It may quote the file, so escape it before it goes to a terminal.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The remedy, where the cause does not imply it.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    pub(super) fn error(at: &Place, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { severity: Severity::Error, at: at.clone(), message, help: None, fix: None }
    }

    pub(super) fn warning(at: &Place, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(at, message) }
    }

    /// The world's own refusal of what is written at `at`.
    pub(super) fn refusal(at: &Place, error: &Error) -> Self {
        Self { help: error.hint.clone(), ..Self::error(at, &error.message) }
    }

    pub(super) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Adds `help` if there is some, and it has none yet.
    pub(super) fn or_help(self, help: Option<impl Into<String>>) -> Self {
        Self { help: self.help.or(help.map(Into::into)), ..self }
    }

    /// Says which key's value it is about.
    pub(super) fn about(self, key: &str) -> Self {
        Self { message: format!("`{key}`: {}", self.message), ..self }
    }

    fn to_json(&self) -> serde_json::Value {
        json!({
            "severity": self.severity.to_string(),
            "file": self.file(),
            "line": self.line(),
            "column": self.column(),
            "message": self.message,
            "help": self.help,
            "excerpt": render::Excerpt::of(&self.at).text,
        })
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&render::headline(self, false))
    }
}

impl fmt::Debug for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// All that is wrong with a world folder, in order of file and line.
///
/// It displays as plain text that is safe for a terminal: each problem with an excerpt of its file,
/// and then the totals.
#[derive(Clone, Debug, Default, thiserror::Error)]
#[error("{}", render::report(self, false))]
pub struct Problems {
    listed: Vec<Problem>,
    errors: usize,
    warnings: usize,
}

impl Problems {
    /// The problems. Of a flood, only the first few hundred are kept.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Problem> {
        self.listed.iter()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    /// How many are errors.
    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// How many are warnings.
    pub fn warning_count(&self) -> usize {
        self.warnings
    }

    /// A list of `{"severity", "file", "line", "column", "message", "help", "excerpt"}`.
    pub fn to_json(&self) -> serde_json::Value {
        self.iter().map(Problem::to_json).collect()
    }

    /// Writes them, if there are any, to stderr: in colour on a terminal, unless `NO_COLOR` is set.
    pub fn print(&self) {
        if self.is_empty() {
            return;
        }
        let unwanted = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let text = render::report(self, io::stderr().is_terminal() && !unwanted);
        // With stderr gone, there is nowhere left to complain.
        let _ = writeln!(io::stderr(), "{text}");
    }
}

/// Gathers the problems of one load.
#[derive(Default)]
pub(super) struct Report {
    listed: RefCell<Vec<Problem>>,
    errors: Cell<usize>,
    warnings: Cell<usize>,
}

impl Report {
    pub(super) fn add(&self, problem: Problem) {
        let count = match problem.severity {
            Severity::Error => &self.errors,
            Severity::Warning => &self.warnings,
        };
        count.set(count.get() + 1);
        if count.get() <= limits::PROBLEMS {
            self.listed.borrow_mut().push(problem);
        }
    }

    /// Adds those of another report that this one lacks, as when zones share a faulty file.
    pub(super) fn merge(&self, other: Problems) {
        for problem in other.listed {
            let is_same = |it: &Problem| {
                (it.file(), it.line(), it.message())
                    == (problem.file(), problem.line(), problem.message())
            };
            if !self.listed.borrow().iter().any(is_same) {
                self.add(problem);
            }
        }
    }

    /// The value, or nothing once its problem is noted.
    pub(super) fn keep<T>(&self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.add(problem)).ok()
    }

    pub(super) fn error_count(&self) -> usize {
        self.errors.get()
    }

    pub(super) fn finish(&self) -> Problems {
        let mut listed = self.listed.take();
        listed.sort_by(|a, b| (a.file(), a.at.span.start).cmp(&(b.file(), b.at.span.start)));
        Problems { listed, errors: self.errors.get(), warnings: self.warnings.get() }
    }
}
