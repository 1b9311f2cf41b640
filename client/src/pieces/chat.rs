//! Hearing and saying things.

use demesne_client_lib::{Action, Event};
use egui::{Align2, Key, TextEdit};

use crate::hud::window;
use crate::input::Control;
use crate::stage::label;
use crate::{Bridge, Hud, Play};

/// So many letters of four bytes are the most that one Talk holds.
const MOST_LETTERS: usize = 256;

#[derive(Default)]
pub(crate) struct Chat {
    /// `None` while the player is not typing.
    draft: Option<String>,
}

impl Bridge for Chat {
    fn dismiss(&mut self, _: &mut Play<'_>) -> bool {
        self.draft.take().is_some()
    }

    fn update(&mut self, play: &mut Play<'_>) {
        while play.input.take(Control::CHAT) {
            self.draft.get_or_insert_default();
        }
        play.notices.shows_all = self.draft.is_some();
    }

    fn event(&mut self, event: &Event, play: &mut Play<'_>) {
        if let Event::Heard { speaker, text } = event {
            let speaker = speaker.and_then(|id| play.client.replica().entity(id));
            play.notices.quote(&speaker.map_or("Someone".into(), label), text);
            play.audio.play("chat");
        } else if let Event::Saw { name, data, .. } = event
            && let Some(text) = data.as_str()
        {
            if name == demesne_protocol::ANNOUNCEMENT {
                play.notices.announce(text);
                play.audio.play("chat");
            } else if name == demesne_protocol::TURNED_BACK {
                play.notices.warn(format!("you cannot go that way: {text}"));
            }
        } else if let Event::Message { kit, kind, bytes } = event
            && (kit == demesne_gameplay::KIT && kind == "message")
        {
            let text = String::from_utf8_lossy(bytes);
            if play.notices.lines().last() != Some(&text) {
                play.notices.tell(&text);
            }
            play.audio.play("chat");
        }
    }

    fn hud(&mut self, hud: &mut Hud<'_>, play: &mut Play<'_>) {
        let Some(draft) = &mut self.draft else { return };
        let mut is_done = false;
        hud.panel("chat", (), |(), context| {
            let width = (context.content_rect().width() - 60.0).clamp(60.0, 480.0);
            window("chat").anchor(Align2::LEFT_BOTTOM, [13.0, -24.0]).show(context, |ui| {
                let edit = TextEdit::singleline(draft).char_limit(MOST_LETTERS);
                let line = ui.add(edit.desired_width(width).hint_text("Say something"));
                is_done = ui.input(|input| input.key_pressed(Key::Enter));
                if !line.has_focus() {
                    line.request_focus();
                }
            });
        });
        if let Some(text) = self.draft.take_if(|_| is_done).filter(|it| !it.trim().is_empty()) {
            play.act(Action::say(text.trim()));
        }
    }
}
