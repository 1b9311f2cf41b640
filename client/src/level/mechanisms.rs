//! Using doors, lifts, buttons and exits, and what they say and sound like.

use demesne_client_lib::{Action, Entity, EntityId, Event, Value};
use egui::{Align2, FontId, vec2};

use super::{is_locked, key_color, kind_of, setting};
use crate::hud::{TEXT, one_line};
use crate::input::{Control, KeyCode, Pad, Source, StepInput};
use crate::sound::Wave::{Noise, Saw, Sine};
use crate::sound::{Clip, Tone};
use crate::things::is_in_reach;
use crate::{Bridge, Hud, Play};

pub(crate) const OPERATE: Control = Control::new(
    "operate",
    "Open or press",
    &[Source::Key(KeyCode::KeyE), Source::Pad(Pad::West), Source::Tap],
);
/// From the camera, which may be on its boom.
const AIM_M: f32 = 12.0;
const MESSAGE_S: f64 = 3.5;

/// The stage plays these where a mechanism is seen to do so.
const SOUNDS: [(&str, &[Tone]); 3] = [
    (
        "opening",
        &[Tone::new(Noise, [220.0, 520.0], 1.0, 0.5), Tone::new(Saw, [48.0, 70.0], 1.0, 0.16)],
    ),
    (
        "closing",
        &[Tone::new(Noise, [520.0, 220.0], 1.0, 0.5), Tone::new(Saw, [70.0, 48.0], 1.0, 0.16)],
    ),
    (
        "stopped",
        &[Tone::new(Sine, [110.0, 45.0], 0.25, 0.7), Tone::new(Noise, [900.0, 200.0], 0.12, 0.4)],
    ),
];

/// The bridge for the ruleset `mechanisms`: the prompt on what is aimed at, its sounds, and the
/// gameplay kit's messages.
#[derive(Default)]
pub struct MechanismBridge {
    target: Option<EntityId>,
    /// With when it goes.
    message: Option<(String, f64)>,
}

impl Bridge for MechanismBridge {
    fn controls(&self) -> &'static [Control] {
        &[OPERATE]
    }

    fn applies_to(&self, rulesets: &[&str]) -> bool {
        rulesets.contains(&"mechanisms")
    }

    fn start(&mut self, play: &mut Play<'_>) {
        SOUNDS.iter().for_each(|(name, tones)| play.audio.define(name, Clip::synthesise(tones)));
    }

    fn event(&mut self, event: &Event, play: &mut Play<'_>) {
        if let Event::Message { kit, kind, bytes } = event
            && (kit == demesne_gameplay::KIT && kind == "message")
        {
            let text = one_line(&String::from_utf8_lossy(bytes), 300);
            self.message = Some((text, play.seconds + MESSAGE_S));
        }
    }

    fn step(&mut self, input: &StepInput, play: &mut Play<'_>) {
        if let Some(target) = self.target.filter(|_| input.is_pressed(OPERATE)) {
            play.act(Action::use_entity(target, "use"));
        }
    }

    fn draw(&mut self, play: &mut Play<'_>) {
        let is_usable = |it: &Entity| deed(it).is_some() && is_in_reach(it, "use", play);
        self.target = play.stage.aim(play.client, AIM_M, is_usable).map(|aim| aim.id);
    }

    fn hud(&mut self, hud: &mut Hud<'_>, play: &mut Play<'_>) {
        self.message.take_if(|(_, until)| play.seconds > *until);
        if let Some((text, _)) = &self.message {
            hud.readout("message", text.clone(), |text, canvas| {
                let at = canvas.screen().center() - vec2(0.0, canvas.screen().height() * 0.22);
                canvas.label(at, Align2::CENTER_CENTER, text, FontId::proportional(20.0), TEXT);
            });
        }
        let target = self.target.and_then(|id| play.client.replica().entity(id));
        let Some((entity, deed)) = target.zip(target.and_then(deed)) else { return };
        let lock = entity.prop("lock").and_then(Value::as_str).filter(|_| is_locked(entity));
        let needs = lock.map(|key| format!(" ({} key)", one_line(key, 40))).unwrap_or_default();
        let text = format!("[{}]  {deed}{needs}", play.input.hint(OPERATE));
        hud.readout("mechanism", (text, lock.map_or(TEXT, key_color)), |(text, color), canvas| {
            let at = canvas.screen().center() + vec2(0.0, 52.0);
            canvas.label(at, Align2::CENTER_TOP, text, FontId::proportional(15.0), *color);
        });
    }
}

/// What using a mechanism is called, if that can do anything.
fn deed(entity: &Entity) -> Option<&'static str> {
    let is_auto = || setting(entity, "auto").and_then(Value::as_bool) == Some(true);
    let is_remote = || setting(entity, "tag").is_some() && !is_auto();
    match kind_of(entity)?.to_lowercase().as_str() {
        "door" if is_locked(entity) => Some("Unlock"),
        "door" if !is_remote() || entity.prop("lock").is_some() => Some("Open"),
        "lift" => Some("Start the lift"),
        "button" => Some("Press"),
        "exit" => Some("Leave"),
        _ => None,
    }
}
