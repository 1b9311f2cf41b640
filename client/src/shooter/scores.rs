//! The scoreboard, which also tells of a death and of the end of a round.

use demesne_shooter::wire::Scoreboard;
use egui::{Align2, Color32, FontId, Rect, Shape, pos2, vec2};

use crate::Hud;
use crate::hud::{ACCENT, DIM, TEXT, TROUBLE, one_line};
use crate::stage::words;

const ROW: f32 = 23.0;
const MOST_STATISTICS: usize = 8;

pub(super) fn show(hud: &mut Hud<'_>, board: &Scoreboard, own: &str, is_dead: bool) {
    hud.readout(
        "scoreboard",
        (board.clone(), own.to_owned(), is_dead),
        |(board, own, is_dead), canvas| {
            let (screen, font) = (canvas.screen(), FontId::proportional);
            let (title, color) = match board.result.as_str() {
                "" if *is_dead => ("You died".into(), TROUBLE),
                "" => (if board.deathmatch { "Deathmatch" } else { "Co-operative" }.into(), TEXT),
                result => (one_line(result, 36), ACCENT),
            };
            let statistics = Vec::from_iter(board.statistics.iter().take(MOST_STATISTICS));
            let fixed = 104.0 + statistics.len().div_ceil(2) as f32 * ROW;
            let fits = (((screen.height() - 40.0 - fixed) / ROW) as usize).max(1);
            // One's own row is there even if its place is not.
            let mut rows = Vec::from_iter(board.standings.iter().zip(1..));
            if let Some(at) = rows.iter().position(|it| it.0.name == *own).filter(|&at| at >= fits)
            {
                rows.swap(at, fits - 1);
            }
            rows.truncate(fits);
            let size = vec2(screen.width().min(460.0), fixed + rows.len() as f32 * ROW);
            let plate = Rect::from_center_size(screen.center(), size);
            canvas.add(Shape::rect_filled(
                plate,
                8.0,
                Color32::from_rgba_unmultiplied(14, 16, 21, 225),
            ));
            canvas.text(
                plate.center_top() + vec2(0.0, 12.0),
                Align2::CENTER_TOP,
                &title,
                font(25.0),
                color,
            );

            let (room, mut y) = (plate.shrink(22.0), plate.top() + 54.0);
            let mut row = |name: &str, numbers: [String; 3], size, color| {
                canvas.text(pos2(room.left(), y), Align2::LEFT_TOP, name, font(size), color);
                for (text, back) in numbers.iter().zip([140.0, 70.0, 0.0]) {
                    canvas.text(
                        pos2(room.right() - back, y),
                        Align2::RIGHT_TOP,
                        text,
                        font(size),
                        color,
                    );
                }
                y += ROW;
            };
            row("", ["KILLS", "DEATHS", "SCORE"].map(str::to_owned), 12.0, DIM);
            for (it, place) in rows {
                let name = format!(
                    "{place}.  {}{}",
                    one_line(&it.name, 18),
                    if it.bot { "  (bot)" } else { "" }
                );
                let color = if it.name == *own && !it.bot { ACCENT } else { TEXT };
                row(&name, [it.kills, it.deaths, it.score].map(|it| it.to_string()), 16.0, color);
            }
            for (at, (name, count)) in statistics.into_iter().enumerate() {
                let left = pos2(
                    room.left() + (at % 2) as f32 * room.width() * 0.55,
                    y + 12.0 + (at / 2) as f32 * ROW,
                );
                canvas.text(left, Align2::LEFT_TOP, &one_line(&words(name), 18), font(14.0), DIM);
                canvas.text(
                    left + vec2(room.width() * 0.45, 0.0),
                    Align2::RIGHT_TOP,
                    &count.to_string(),
                    font(14.0),
                    TEXT,
                );
            }
        },
    );
}
