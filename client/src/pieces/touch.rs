//! The on-screen stick and buttons.

use egui::{Align2, Color32, FontId, Shape, Stroke, pos2};
use glam::Vec2;

use crate::Hud;
use crate::hud::TEXT;
use crate::input::{Device, Input, TouchLayout};

/// They show once the screen has been touched, or always if they are `wanted`.
pub(crate) fn touch_controls(hud: &mut Hud<'_>, input: &mut Input, is_wanted: bool) {
    let screen = Vec2::new(hud.screen().width(), hud.screen().height());
    if !is_wanted && input.device != Device::Touch {
        return input.set_touch_layout(TouchLayout::default());
    }
    input.set_touch_layout(TouchLayout::new(screen, input.controls.iter().copied()));
    let (layout, tilt) = input.on_screen();
    hud.readout("touch", (layout.clone(), tilt), |(layout, tilt), canvas| {
        let mut disc = |at: Vec2, radius: f32, text: &str| {
            let at = pos2(at.x, at.y);
            canvas.add(Shape::circle_filled(at, radius, Color32::from_black_alpha(90)));
            canvas.add(Shape::circle_stroke(
                at,
                radius,
                Stroke::new(1.5_f32, TEXT.gamma_multiply(0.5)),
            ));
            canvas.text(at, Align2::CENTER_CENTER, text, FontId::proportional(12.0), TEXT);
        };
        if let Some(stick) = layout.stick {
            disc(stick, TouchLayout::STICK_RADIUS, "");
            disc(stick + *tilt * TouchLayout::STICK_RADIUS, 22.0, "");
        }
        for (control, at) in &layout.buttons {
            disc(*at, TouchLayout::BUTTON_RADIUS, control.label);
        }
    });
}
