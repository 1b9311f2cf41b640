//! The crosshair, the hotbar, health and breath.

use demesne_client_lib::Value;
use demesne_voxel::{PlayerType, names};
use egui::{Align2, Color32, FontId, Rect, Shape, Vec2, vec2};

use super::bag::Shelf;
use super::items::{icon, shaded};
use super::land::Land;
use crate::hud::{TEXT, TROUBLE, cell};
use crate::stage::words;
use crate::{Hud, Icon, Play};

/// Hearts or bubbles in a full row.
const PIPS: u8 = 10;
const FLASH_S: f64 = 0.4;

pub(super) struct Readouts {
    /// Empty, half and full.
    hearts: [Icon; 3],
    bubble: Icon,
    /// The health in the last frame, and when it last fell.
    health: f64,
    hurt_at: f64,
}

impl Default for Readouts {
    fn default() -> Self {
        let is_heart = |at: glam::Vec2, more: f32| {
            let lobe = glam::vec2(at.x.abs() - 3.0, at.y - 2.5).length() < 3.6 + more;
            lobe || at.y < 2.0 && at.x.abs() < at.y + 6.6 + more * 1.4 && at.x.abs() < 6.0 + more
        };
        let hearts = [-9.0, 0.0, 9.0].map(|filled_to| {
            icon(&shaded(|at| match is_heart(at, 0.0) {
                true => Some(if at.x < filled_to { 0xe02a2a } else { 0x40343a }),
                false => is_heart(at, 1.1).then_some(0x140c0c),
            }))
        });
        let bubble = icon(&shaded(|at| match at.length() {
            _ if at.distance(glam::vec2(-2.0, 2.0)) < 1.5 => Some(0xffffff),
            ..5.5 => Some(0x78b8f0),
            far => (far < 6.6).then_some(0x1c3c70),
        }));
        Self { hearts, bubble, health: 0.0, hurt_at: f64::MIN }
    }
}

impl Readouts {
    pub(super) fn show(&mut self, hud: &mut Hud<'_>, slot: u32, land: &mut Land, play: &Play<'_>) {
        let replica = play.client.replica();
        let Some((own, mut bag)) = replica.character().zip(Shelf::of_character(replica, land))
        else {
            return;
        };
        let number = |name| own.prop(name).and_then(Value::as_f64);
        let health = number("health").unwrap_or(0.0);
        if health < std::mem::replace(&mut self.health, health) {
            self.hurt_at = play.seconds;
        }
        let is_dead = super::is_dead(own);
        let red = if is_dead { 1.0 } else { 0.6 - 0.6 * (play.seconds - self.hurt_at) / FLASH_S };
        hud.readout("pain", ((red * 110.0) as u8, is_dead), |&(alpha, is_dead), canvas| {
            let screen = canvas.screen();
            if alpha > 0 {
                canvas.add(Shape::rect_filled(
                    screen,
                    0.0,
                    Color32::from_rgba_unmultiplied(150, 0, 0, alpha),
                ));
            }
            if is_dead {
                canvas.text(
                    screen.center(),
                    Align2::CENTER_CENTER,
                    "You died",
                    FontId::proportional(44.0),
                    TROUBLE,
                );
                return;
            }
            for (color, more) in [(Color32::from_black_alpha(90), 2.0), (TEXT, 0.0)] {
                for arm in [vec2(14.0, 2.0), vec2(2.0, 14.0)] {
                    canvas.add(Shape::rect_filled(
                        Rect::from_center_size(screen.center(), arm + Vec2::splat(more)),
                        0.0,
                        color,
                    ));
                }
            }
        });

        let halves =
            (health / number("max-health").unwrap_or(health) * f64::from(PIPS * 2)).ceil() as u8;
        let breath =
            number(names::BREATH).map(|it| it / f64::from(land.declaration().player.breath));
        let bubbles = (breath.unwrap_or(0.0).min(1.0) * f64::from(PIPS)).ceil() as u8;
        bag.slots.truncate(PlayerType::HOTBAR as usize);
        hud.readout("hotbar", (bag, slot, halves, bubbles), |(bag, ..), canvas| {
            let pitch =
                (canvas.screen().height() / 10.0).min(canvas.screen().width() / 10.0).min(54.0);
            let corner = canvas.screen().center_bottom() - vec2(4.5 * pitch, pitch + 8.0);
            for (at, stack) in (0..).zip(&bag.slots) {
                let room =
                    Rect::from_min_size(corner + vec2(at as f32 * pitch, 0.0), Vec2::splat(pitch))
                        .shrink(1.5);
                canvas.add(cell(room, at == slot));
                let Some(stack) = stack else { continue };
                canvas.add(stack.icon.shape(room.shrink(pitch * 0.13)));
                if stack.amount > 1 {
                    let (foot, font) =
                        (room.max - vec2(4.0, 1.0), FontId::proportional(pitch * 0.29));
                    canvas.text(foot, Align2::RIGHT_BOTTOM, &stack.amount.to_string(), font, TEXT);
                }
                if at == slot {
                    let above = corner + vec2(4.5, -0.55) * pitch;
                    canvas.text(
                        above,
                        Align2::CENTER_BOTTOM,
                        &words(&stack.item),
                        FontId::proportional(16.0),
                        TEXT,
                    );
                }
            }
            let pip = |along: f32| {
                Rect::from_center_size(
                    corner + vec2(along, -0.26) * pitch,
                    Vec2::splat(pitch * 0.41),
                )
            };
            for at in 0..PIPS {
                let heart = &self.hearts[usize::from(halves.saturating_sub(at * 2).min(2))];
                canvas.add(heart.shape(pip(0.22 + f32::from(at) * 0.39)));
            }
            (0..bubbles)
                .for_each(|at| canvas.add(self.bubble.shape(pip(8.78 - f32::from(at) * 0.39))));
        });
    }
}
