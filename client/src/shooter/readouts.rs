//! Health, ammo, the crosshair, and the signs of what has just happened.

use demesne_client_lib::{Entity, Value};
use egui::{Align2, Color32, FontId, Mesh, Pos2, Rect, Shape, Stroke, pos2, vec2};
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use super::arsenal::{Arsenal, vitals};
use crate::hud::{ACCENT, DIM, TEXT, cell, one_line};
use crate::level::key_color;
use crate::stage::words;
use crate::{Canvas, Hud, Play};

const BLOOD: Color32 = Color32::from_rgb(235, 50, 40);
const HEALTH: Color32 = Color32::from_rgb(120, 220, 120);
const ARMOUR: Color32 = Color32::from_rgb(110, 175, 255);
const PLATE: Color32 = Color32::from_rgba_premultiplied(8, 9, 12, 160);
const MOST_ICONS: usize = 12;

/// Each share fades from 1 to 0.
#[derive(Default)]
pub(super) struct Signs {
    pub(super) hit: f32,
    pub(super) is_kill: bool,
    pub(super) pain: f32,
    /// The way to what caused the pain.
    pub(super) towards: Vec3,
    pub(super) gain: f32,
    pub(super) gained: String,
}

impl Signs {
    pub(super) fn show(
        &mut self,
        hud: &mut Hud<'_>,
        play: &Play<'_>,
        arsenal: &Arsenal,
        is_dead: bool,
    ) {
        let powers = powers(play);
        let tint = match powers.first() {
            _ if is_dead || self.pain > 0.0 => {
                BLOOD.gamma_multiply(if is_dead { 0.6 } else { self.pain * 0.7 })
            }
            _ if self.gain > 0.85 => ACCENT.gamma_multiply((self.gain - 0.85) * 2.0),
            power => {
                power.map_or(Color32::TRANSPARENT, |it| power_color(&it.0).gamma_multiply(0.3))
            }
        };
        hud.readout("vignette", tint, vignette);
        if !is_dead {
            let spread =
                arsenal.wielded().map_or(0.0, |it| it.spread) / play.scene.camera().field_of_view;
            hud.readout("crosshair", (spread, self.hit, self.is_kill), crosshair);
        }
        let way = (Quat::from_rotation_y(-play.view.yaw) * self.towards).xz().try_normalize();
        if let Some(way) = way.filter(|_| self.pain > 0.0) {
            hud.readout("pain", (way, self.pain), pain);
        }
        if self.gain > 0.0 {
            hud.readout(
                "gained",
                (self.gained.clone(), (self.gain * 4.0).min(1.0)),
                |(text, share), canvas| {
                    let at = canvas.screen().center_bottom() - vec2(0.0, 110.0);
                    canvas.text(
                        at,
                        Align2::CENTER_BOTTOM,
                        text,
                        FontId::proportional(19.0),
                        ACCENT.gamma_multiply(*share),
                    );
                },
            );
        }
        show_vitals(hud, play, powers);
        show_arsenal(hud, arsenal);
        for (share, seconds) in [(&mut self.hit, 0.3), (&mut self.pain, 0.7), (&mut self.gain, 2.2)]
        {
            *share = (*share - play.dt / seconds).max(0.0);
        }
    }
}

pub(super) fn power_color(name: &str) -> Color32 {
    match name.to_lowercase().as_str() {
        "berserk" => Color32::from_rgb(255, 70, 50),
        "invulnerability" => Color32::from_rgb(255, 225, 120),
        _ => Color32::from_rgb(170, 120, 255),
    }
}

/// Each with its seconds left.
fn powers(play: &Play<'_>) -> Vec<(String, u32)> {
    let replica = play.client.replica();
    let rate = replica.welcome().map_or(1.0, |it| f64::from(it.tick_rate));
    let left = |(name, end): (&String, &Value)| {
        let seconds = (end.as_f64()? - play.client.server_tick()) / rate;
        (seconds > 0.0).then(|| (name.clone(), seconds.ceil() as u32))
    };
    let all = vitals(replica).and_then(|it| it.prop("powers")?.as_map());
    all.into_iter().flatten().filter_map(left).take(MOST_ICONS).collect()
}

fn show_vitals(hud: &mut Hud<'_>, play: &Play<'_>, powers: Vec<(String, u32)>) {
    let replica = play.client.replica();
    let Some((character, vitals)) = replica.character().zip(vitals(replica)) else { return };
    let numbers = ["health", "max-health", "armour", "max-armour"].map(|name| {
        vitals.prop(name).and_then(Value::as_f64).unwrap_or(0.0).clamp(0.0, 9999.0).ceil() as f32
    });
    let key = |it: &Entity| Some(key_color(it.prop("key")?.as_str()?));
    let keys = Vec::from_iter(replica.children(character.id()).filter_map(key).take(MOST_ICONS));
    hud.readout(
        "vitals",
        (numbers, keys, powers),
        |([health, most, armour, most_armour], keys, powers), canvas| {
            let corner = canvas.screen().left_bottom() + vec2(16.0, -76.0);
            let color = if *health <= most * 0.25 { BLOOD } else { HEALTH };
            gauge(
                canvas,
                corner,
                "HEALTH",
                &health.to_string(),
                Some(health / most.max(1.0)),
                color,
            );
            let share = Some(armour / most_armour.max(1.0));
            gauge(canvas, corner + vec2(128.0, 0.0), "ARMOUR", &armour.to_string(), share, ARMOUR);
            for (at, &color) in keys.iter().enumerate() {
                let (bow, stroke) =
                    (corner + vec2(272.0 + 24.0 * at as f32, 20.0), Stroke::new(3.5_f32, color));
                canvas.add(Shape::circle_stroke(bow, 6.5, stroke));
                for (from, to) in [
                    (vec2(0.0, 6.0), vec2(0.0, 32.0)),
                    (vec2(0.0, 23.0), vec2(7.0, 23.0)),
                    (vec2(0.0, 30.0), vec2(8.0, 30.0)),
                ] {
                    canvas.add(Shape::line_segment([bow + from, bow + to], stroke));
                }
            }
            let mut at = canvas.screen().right_bottom() - vec2(24.0, 122.0);
            for (name, seconds) in powers {
                let text = format!("{}  {seconds}", words(name));
                at.y = canvas
                    .label(
                        at,
                        Align2::RIGHT_BOTTOM,
                        &text,
                        FontId::proportional(17.0),
                        power_color(name),
                    )
                    .top()
                    - 8.0;
            }
        },
    );
}

fn show_arsenal(hud: &mut Hud<'_>, arsenal: &Arsenal) {
    let Some(wielded) = arsenal.wielded() else { return };
    let slots = arsenal
        .weapons
        .iter()
        .take(MOST_ICONS)
        .map(|it| (it.slot, it == wielded, arsenal.can_fire(it)));
    let shows = (
        one_line(&words(&wielded.name), 18).to_uppercase(),
        arsenal.ammo(wielded),
        Vec::from_iter(slots),
    );
    hud.readout("arsenal", shows, |(name, ammo, slots), canvas| {
        let corner = canvas.screen().right_bottom() - vec2(136.0, 76.0);
        let color = if *ammo == Some(0) { BLOOD } else { ACCENT };
        gauge(canvas, corner, name, &ammo.map_or("—".into(), |it| it.to_string()), None, color);
        for (back, &(slot, is_wielded, can_fire)) in slots.iter().rev().enumerate() {
            let room = Rect::from_min_size(
                corner + vec2(94.0 - 31.3 * back as f32, -32.0),
                vec2(26.0, 26.0),
            );
            canvas.add(cell(room, is_wielded));
            let color = if can_fire { TEXT } else { BLOOD };
            canvas.text(
                room.center(),
                Align2::CENTER_CENTER,
                &slot.to_string(),
                FontId::proportional(14.0),
                color,
            );
        }
    });
}

fn gauge(
    canvas: &mut Canvas<'_>,
    corner: Pos2,
    title: &str,
    number: &str,
    share: Option<f32>,
    color: Color32,
) {
    canvas.add(Shape::rect_filled(Rect::from_min_size(corner, vec2(120.0, 60.0)), 6.0, PLATE));
    canvas.text(corner + vec2(10.0, 5.0), Align2::LEFT_TOP, title, FontId::proportional(11.0), DIM);
    canvas.text(
        corner + vec2(10.0, 15.0),
        Align2::LEFT_TOP,
        number,
        FontId::proportional(31.0),
        color,
    );
    let room = Rect::from_min_size(corner + vec2(10.0, 51.0), vec2(100.0, 3.5));
    share.into_iter().for_each(|share| canvas.bar(room, share, color));
}

fn crosshair(&(spread, hit, is_kill): &(f32, f32, bool), canvas: &mut Canvas<'_>) {
    let (centre, gap) =
        (canvas.screen().center(), (spread * canvas.screen().height() / 2.0).clamp(4.0, 40.0));
    for (width, color) in [(3.5_f32, Color32::from_black_alpha(120)), (1.6, TEXT)] {
        for way in [vec2(1.0, 0.0), vec2(-1.0, 0.0), vec2(0.0, 1.0), vec2(0.0, -1.0)] {
            canvas.add(Shape::line_segment(
                [gap, gap + 7.0].map(|it| centre + way * it),
                (width, color),
            ));
        }
        canvas.add(Shape::circle_filled(centre, width * 0.6, color));
    }
    let color = if is_kill { BLOOD } else { Color32::WHITE }.gamma_multiply(hit);
    for way in [vec2(1.0, 1.0), vec2(-1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, -1.0)] {
        canvas.add(Shape::line_segment([7.0, 14.0].map(|it| centre + way * it), (2.5_f32, color)));
    }
}

fn pain(&(way, share): &(Vec2, f32), canvas: &mut Canvas<'_>) {
    let (centre, radius) = (canvas.screen().center(), canvas.screen().height() * 0.2);
    let arc = (-4..=4).map(|step| Vec2::from_angle(step as f32 * 0.09).rotate(way) * radius);
    let arc = arc.map(|it| centre + vec2(it.x, it.y)).collect();
    canvas.add(Shape::line(arc, Stroke::new(7.0_f32, BLOOD.gamma_multiply(share.min(1.0)))));
}

/// Strong at the edges of the screen, and faint in the middle.
fn vignette(&color: &Color32, canvas: &mut Canvas<'_>) {
    const SIDES: u32 = 24;
    let (screen, mut mesh) = (canvas.screen(), Mesh::default());
    for (radius, share) in [(0.0, 0.08), (0.3, 0.12), (0.5, 0.5), (0.75, 1.0)] {
        for way in (0..SIDES)
            .map(|side| Vec2::from_angle(side as f32 / SIDES as f32 * std::f32::consts::TAU))
        {
            let at = pos2(way.x * screen.width(), way.y * screen.height()) * radius
                + screen.center().to_vec2();
            mesh.colored_vertex(at, color.gamma_multiply(share));
        }
    }
    for at in (0..3 * SIDES).filter(|_| color != Color32::TRANSPARENT) {
        let next = at / SIDES * SIDES + (at + 1) % SIDES;
        mesh.add_triangle(at, at + SIDES, next + SIDES);
        mesh.add_triangle(at, next + SIDES, next);
    }
    canvas.add(mesh);
}
