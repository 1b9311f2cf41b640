//! The lines of text at the corner of the screen.

use std::collections::VecDeque;

use demesne_client_lib::Error;
use egui::{Align2, Color32, FontId, vec2};

use crate::Hud;
use crate::hud::{DIM, TEXT, TROUBLE, one_line};

const MOST_LINES: usize = 12;
const MOST_LETTERS: usize = 1100;
const SHOWN_S: f64 = 10.0;

/// The newest twelve lines of chat, news and trouble. Each shows for ten seconds, and again while
/// the player chats.
#[derive(Debug, Default)]
pub struct Notices {
    pub(crate) seconds: f64,
    pub(crate) shows_all: bool,
    lines: VecDeque<(String, Color32, f64)>,
}

impl Notices {
    /// Adds what someone has said.
    pub fn quote(&mut self, speaker: &str, text: &str) {
        self.add(&format!("{}: {text}", one_line(speaker, 40)), TEXT);
    }

    /// Adds what the server's operators have to say, in a colour that no speech has.
    pub(crate) fn announce(&mut self, text: &str) {
        self.add(text, crate::hud::ACCENT);
    }

    /// Adds a piece of news.
    pub fn tell(&mut self, text: impl AsRef<str>) {
        self.add(text.as_ref(), DIM);
    }

    /// Adds something that is wrong with the world, and logs it.
    pub fn warn(&mut self, text: impl AsRef<str>) {
        tracing::warn!("{}", one_line(text.as_ref(), MOST_LETTERS));
        self.add(text.as_ref(), TROUBLE);
    }

    /// Adds why an action was not done.
    pub fn refuse(&mut self, error: &Error) {
        let text = match error {
            Error::Refused { message, .. } => message.clone(),
            other => other.to_string(),
        };
        self.lines.pop_back_if(|(last, ..)| *last == text);
        self.add(&text, TROUBLE);
    }

    /// The lines, oldest first.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().map(|(text, ..)| text.as_str())
    }

    pub(crate) fn show(&self, hud: &mut Hud<'_>) {
        let fresh = self.lines.iter().filter(|it| self.shows_all || self.seconds - it.2 < SHOWN_S);
        let lines = Vec::from_iter(fresh.map(|(text, color, _)| (text.clone(), *color)));
        hud.readout("notices", (lines, self.shows_all), |(lines, shows_all), canvas| {
            let mut at = canvas.screen().left_bottom() + vec2(20.0, -116.0);
            for (text, color) in lines.iter().rev() {
                let font = FontId::proportional(15.0);
                at.y = canvas.label(at, Align2::LEFT_BOTTOM, text, font, *color).top() - 5.0;
                // In play they keep to the lower half.
                if !shows_all && at.y < canvas.screen().center().y + 40.0 {
                    break;
                }
            }
        });
    }

    fn add(&mut self, text: &str, color: Color32) {
        self.lines.drain(..(self.lines.len() + 1).saturating_sub(MOST_LINES));
        self.lines.push_back((one_line(text, MOST_LETTERS), color, self.seconds));
    }
}
