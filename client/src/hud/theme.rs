//! The HUD's colours and sizes.

use egui::{
    Align2, Color32, Context, CornerRadius, FontId, Margin, Rect, Shape, Stroke, StrokeKind,
    TextStyle, Theme, vec2,
};

pub(crate) const TEXT: Color32 = Color32::from_rgb(242, 236, 222);
pub(crate) const DIM: Color32 = Color32::from_rgb(190, 186, 176);
pub(crate) const ACCENT: Color32 = Color32::from_rgb(255, 208, 120);
pub(crate) const TROUBLE: Color32 = Color32::from_rgb(255, 150, 130);
pub(super) const PLATE: Color32 = Color32::from_rgba_premultiplied(10, 12, 16, 150);

pub(super) fn apply(context: &Context) {
    context.set_theme(Theme::Dark);
    context.all_styles_mut(|style| {
        for (text, size) in
            [(TextStyle::Body, 15.0), (TextStyle::Button, 15.0), (TextStyle::Heading, 20.0)]
        {
            style.text_styles.insert(text, FontId::proportional(size));
        }
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(8.0, 7.0);
        style.spacing.button_padding = vec2(12.0, 5.0);
        style.spacing.window_margin = Margin::same(14);
        style.spacing.interact_size.y = 27.0;
        style.spacing.slider_width = 170.0;
        let visuals = &mut style.visuals;
        visuals.window_fill = Color32::from_rgba_unmultiplied(22, 25, 31, 238);
        visuals.window_stroke = Stroke::new(1.0_f32, Color32::from_gray(70));
        visuals.window_corner_radius = CornerRadius::same(8);
        visuals.selection.bg_fill = Color32::from_rgb(122, 92, 40);
        visuals.selection.stroke.color = TEXT;
        visuals.widgets.noninteractive.fg_stroke.color = DIM;
        visuals.widgets.inactive.fg_stroke.color = TEXT;
    });
}

/// A window in the middle of the screen, as large as what it holds.
pub(crate) fn window<'a>(id: &'static str) -> egui::Window<'a> {
    let window = egui::Window::new(id).title_bar(false).resizable(false).fade_in(false);
    window.anchor(Align2::CENTER_CENTER, [0.0; 2])
}

/// The plate behind a thing's icon.
pub(crate) fn cell(room: Rect, is_lit: bool) -> Shape {
    let edge = if is_lit {
        Stroke::new(2.0_f32, ACCENT)
    } else {
        Stroke::new(1.0_f32, Color32::from_white_alpha(40))
    };
    let fill = Color32::from_rgba_unmultiplied(52, 57, 66, 190);
    egui::epaint::RectShape::new(room, 6.0, fill, edge, StrokeKind::Inside).into()
}
