//! Problems as text for a terminal.

use std::ops::Range;

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError,
    MietteSpanContents, SourceCode, SourceSpan, SpanContents,
};

use super::text::{Place, escape};
use super::{Problem, Problems, Severity};

/// How much of a long line is shown before, within and after the place of a problem.
const CONTEXT_CHARS: usize = 60;

pub(super) fn report(problems: &Problems, colour: bool) -> String {
    let theme = if colour { GraphicalTheme::unicode() } else { GraphicalTheme::none() };
    let handler = GraphicalReportHandler::new_themed(theme)
        .with_wrap_lines(false)
        .without_primary_span_start();
    let mut text = String::new();
    for problem in problems.iter() {
        let mut drawn = String::new();
        let detail = Detail { excerpt: Excerpt::of(&problem.at), help: problem.help().map(escape) };
        text += &headline(problem, colour);
        text.push('\n');
        // miette's own first line is indented and names no place, so no editor could follow it.
        if handler.render_report(&mut drawn, &detail).is_ok() {
            text += drawn.split_once('\n').map_or("", |(_, rest)| rest);
        }
        text.push('\n');
    }
    text + &totals(problems)
}

pub(super) fn headline(problem: &Problem, colour: bool) -> String {
    let (start, end) = match problem.severity() {
        _ if !colour => ("", ""),
        Severity::Error => ("\x1b[1;31m", "\x1b[0m"),
        Severity::Warning => ("\x1b[1;33m", "\x1b[0m"),
    };
    let (file, line, column) = (escape(problem.file()), problem.line(), problem.column());
    let (severity, message) = (problem.severity(), escape(problem.message()));
    format!("{file}:{line}:{column}: {start}{severity}{end}: {message}")
}

fn totals(problems: &Problems) -> String {
    let counts = [(problems.error_count(), "error"), (problems.warning_count(), "warning")];
    let parts: Vec<String> = (counts.iter().filter(|&&(count, _)| count > 0))
        .map(|&(count, what)| format!("{count} {what}{}", if count == 1 { "" } else { "s" }))
        .collect();
    match problems.error_count() + problems.warning_count() - problems.iter().len() {
        0 => parts.join(", "),
        hidden => format!("{} ({hidden} not shown)", parts.join(", ")),
    }
}

/// The line of a place: escaped, and cut down if it is long.
#[derive(Debug)]
pub(super) struct Excerpt {
    pub(super) text: String,
    marked: Range<usize>,
    line_index: usize,
}

impl Excerpt {
    pub(super) fn of(place: &Place) -> Self {
        let (line_index, line) = place.file.line_at(place.span.start);
        let (all, start, end) = (&place.file.text, place.span.start, place.span.end.min(line.end));
        let show = |part: &str| escape(&part.replace('\t', " "));
        let head = |part: &str| match part.char_indices().nth(CONTEXT_CHARS) {
            Some((cut, _)) => show(&part[..cut]) + "...",
            None => show(part),
        };
        let before = &all[line.start..start];
        let mut text = match before.char_indices().nth_back(CONTEXT_CHARS) {
            Some((cut, _)) => format!("...{}", show(&before[cut..])),
            None => show(before),
        };
        let from = text.len();
        text += &head(&all[start..end]);
        let marked = from..text.len();
        text += &head(&all[end..line.end]);
        Self { text, marked, line_index }
    }
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        _span: &SourceSpan,
        _lines_before: usize,
        _lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let whole = (0..self.text.len()).into();
        Ok(Box::new(MietteSpanContents::new(self.text.as_bytes(), whole, self.line_index, 0, 1)))
    }
}

/// What goes under a headline.
#[derive(Debug, thiserror::Error)]
#[error("")]
struct Detail {
    excerpt: Excerpt,
    help: Option<String>,
}

impl Diagnostic for Detail {
    fn help<'a>(&'a self) -> Option<Box<dyn std::fmt::Display + 'a>> {
        Some(Box::new(self.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        (!self.excerpt.text.is_empty()).then_some(&self.excerpt)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(std::iter::once(LabeledSpan::underline(self.excerpt.marked.clone()))))
    }
}
