//! Making other people's text safe to show in a terminal.

const MAX_CELL_CHARS: usize = 160;
const MAX_MESSAGE_CHARS: usize = 2000;

/// Text for one cell of a table.
pub(crate) fn cell(text: &str) -> String {
    escape(text, MAX_CELL_CHARS)
}

/// Text for one line of an error.
pub(crate) fn message(text: &str) -> String {
    escape(text, MAX_MESSAGE_CHARS)
}

fn escape(text: &str, max_chars: usize) -> String {
    let mut shown = String::new();
    let mut width = 0;
    for (offset, c) in text.char_indices() {
        if width >= max_chars {
            return format!("{shown}... ({} more bytes)", text.len() - offset);
        }
        if is_unsafe(c) {
            width += c.escape_default().len();
            shown.extend(c.escape_default());
        } else {
            width += 1;
            shown.push(c);
        }
    }
    shown
}

/// Whether a character can drive the terminal, break the line, reorder it, or hide in it.
/// The joiners that scripts and emoji need are let through.
fn is_unsafe(c: char) -> bool {
    let reorders = matches!(
        c,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    );
    let hides = matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}');
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') || reorders || hides
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_text_in_any_script_is_left_alone() {
        let text = r#"Åsa's "axe" \ 斧 فأس 🪓"#;
        assert_eq!(cell(text), text);
    }

    #[test]
    fn controls_and_overrides_are_spelled_out() {
        assert_eq!(cell("a\n\t\x1b\x7f\u{85}\u{202e}b"), r"a\n\t\u{1b}\u{7f}\u{85}\u{202e}b");
    }

    #[test]
    fn long_text_is_cut_between_characters_and_says_how_much_is_missing() {
        let fits = "é".repeat(MAX_CELL_CHARS);
        assert_eq!(cell(&fits), fits);
        assert_eq!(cell(&format!("{fits}éé")), format!("{fits}... (4 more bytes)"));
    }
}
