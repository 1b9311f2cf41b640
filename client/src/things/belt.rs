//! The row of carried things at the foot of the screen.

use demesne_client_lib::{EntityId, HAND};
use egui::{Align2, FontId, Rect, Vec2, vec2};

use super::controls::BELT;
use crate::hud::{ACCENT, DIM, TEXT, cell};
use crate::stage::label;
use crate::{Hud, Play};

const CELL: f32 = 50.0;
const GAP: f32 = 5.0;

/// Brings the belt up to date: what the character carries and does not wear, in the order in which
/// it came.
pub(super) fn follow(belt: &mut Vec<EntityId>, play: &Play<'_>) {
    let replica = play.client.replica();
    let Some(own) = replica.character() else { return };
    let outfit = own.prop("outfit").and_then(|it| it.as_map()).into_iter().flatten();
    let worn = Vec::from_iter(outfit.filter(|it| it.0 != HAND).filter_map(|it| it.1.as_entity()));
    let carried = replica.children(own.id()).map(|it| it.id());
    let carried = Vec::from_iter(carried.filter(|id| !worn.contains(&id.0)));
    belt.retain(|id| carried.contains(id));
    for id in carried {
        if belt.len() < BELT.len() && !belt.contains(&id) {
            belt.push(id);
        }
    }
}

pub(super) fn show(hud: &mut Hud<'_>, play: &Play<'_>, belt: &[EntityId]) {
    let replica = play.client.replica();
    let wielded = replica.character().and_then(|it| replica.entity(it.wielded()?));
    let cells = Vec::from_iter(belt.iter().zip(BELT).map(|(&id, control)| {
        let amount = replica.entity(id).map_or(1, |it| it.amount());
        let key = Some(play.input.hint(control)).filter(|it| it.len() < 3).unwrap_or_default();
        (play.stage.icon(id), amount, key, wielded.is_some_and(|it| it.id() == id))
    }));
    hud.readout("belt", (cells, wielded.map(label)), |(cells, wielded), canvas| {
        let foot = canvas.screen().center_bottom() - vec2(0.0, 14.0);
        let width = cells.len() as f32 * (CELL + GAP) - GAP;
        for (at, (icon, amount, key, is_wielded)) in cells.iter().enumerate() {
            let corner = foot + vec2(at as f32 * (CELL + GAP) - width / 2.0, -CELL);
            let room = Rect::from_min_size(corner, Vec2::splat(CELL));
            let font = FontId::proportional(12.0);
            canvas.add(cell(room, *is_wielded));
            canvas.add(icon.shape(room.shrink(8.0)));
            canvas.text(room.shrink(4.0).left_top(), Align2::LEFT_TOP, key, font.clone(), DIM);
            if *amount > 1 {
                let corner = room.shrink(4.0).right_bottom();
                canvas.text(corner, Align2::RIGHT_BOTTOM, &short(*amount), font, TEXT);
            }
        }
        if let Some(name) = wielded {
            let above = foot - vec2(0.0, CELL + 6.0);
            canvas.text(above, Align2::CENTER_BOTTOM, name, FontId::proportional(15.0), ACCENT);
        }
    });
}

/// An amount in the few letters that a cell has room for.
pub(super) fn short(amount: u64) -> String {
    let units = [(1_000_000_000_000, "T"), (1_000_000_000, "G"), (1_000_000, "M"), (1000, "k")];
    let (size, unit) = units.into_iter().find(|it| amount >= 10 * it.0).unwrap_or((1, ""));
    format!("{}{unit}", amount / size)
}
