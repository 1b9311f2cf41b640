//! The crosshair, what can be done with what is under it, and the progress of a task.

use demesne_client_lib::Value;
use egui::{Align2, Color32, FontId, Rect, Shape, vec2};

use super::controls::{OTHER_USE, USE};
use super::deeds::{self, Target};
use crate::hud::{ACCENT, DIM, TEXT};
use crate::stage::words;
use crate::{Hud, Play};

const BAR_POINTS: f32 = 160.0;

pub(super) fn show(hud: &mut Hud<'_>, play: &Play<'_>, target: Option<&Target>) {
    hud.readout("crosshair", (), |(), canvas| {
        let centre = canvas.screen().center();
        canvas.add(Shape::circle_filled(centre, 3.2, Color32::from_black_alpha(110)));
        canvas.add(Shape::circle_filled(centre, 1.9, TEXT));
    });
    if let Some(task) = task(play) {
        hud.readout("task", task, |(verb, points), canvas| {
            let at = canvas.screen().center() + vec2(0.0, 48.0);
            canvas.text(at, Align2::CENTER_BOTTOM, verb, FontId::proportional(15.0), TEXT);
            let room = Rect::from_center_size(at + vec2(0.0, 12.0), vec2(BAR_POINTS, 7.0));
            canvas.bar(room, points / BAR_POINTS, ACCENT);
        });
    } else if let Some(target) = target {
        let offers = target.offers.iter().zip([USE, OTHER_USE]).map(|(offer, control)| {
            (format!("[{}]  {}", play.input.hint(control), offer.text), offer.is_ready)
        });
        let shows = (target.name.clone(), Vec::from_iter(offers));
        hud.readout("prompt", shows, |(name, offers), canvas| {
            let (mut at, font) = (canvas.screen().center() + vec2(0.0, 44.0), FontId::proportional);
            at.y = canvas.text(at, Align2::CENTER_TOP, name, font(19.0), ACCENT).bottom() + 7.0;
            for (text, is_ready) in offers {
                let color = if *is_ready { TEXT } else { DIM };
                at.y = canvas.label(at, Align2::CENTER_TOP, text, font(15.0), color).bottom() + 6.0;
            }
        });
    }
}

/// Its verb, and how many whole points of the bar are filled.
fn task(play: &Play<'_>) -> Option<(String, f32)> {
    let replica = play.client.replica();
    let task = replica.character()?.task()?;
    let duration = deeds::term(replica.entity(task.target)?, &task.verb, "duration");
    let ticks = duration.and_then(Value::as_f64)? * f64::from(replica.welcome()?.tick_rate);
    let share = 1.0 - (task.until as f64 - play.client.server_tick()) / ticks.max(1.0);
    Some((words(&task.verb), (share.clamp(0.0, 1.0) as f32 * BAR_POINTS).round()))
}
