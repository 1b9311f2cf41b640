//! What a readout is painted on.

use egui::{Align2, Color32, Context, FontId, Pos2, Rect, Shape, vec2};

use super::theme::PLATE;

/// Collects the shapes of one [readout](super::Hud::readout). Places are in points.
pub struct Canvas<'a> {
    pub(super) context: &'a Context,
    pub(super) shapes: Vec<Shape>,
}

impl Canvas<'_> {
    /// The whole screen.
    pub fn screen(&self) -> Rect {
        self.context.content_rect()
    }

    /// Paints any shape.
    pub fn add(&mut self, shape: impl Into<Shape>) {
        self.shapes.push(shape.into());
    }

    /// Writes text with a shadow, wrapped to at most 520 points, and returns the room that it takes.
    pub fn text(
        &mut self,
        at: Pos2,
        anchor: Align2,
        text: &str,
        font: FontId,
        color: Color32,
    ) -> Rect {
        let width = (self.screen().width() - 40.0).clamp(40.0, 520.0);
        let galley = self.context.fonts_mut(|fonts| fonts.layout(text.into(), font, color, width));
        let (room, shade) =
            (anchor.anchor_size(at, galley.size()), Color32::from_black_alpha(color.a()));
        self.add(Shape::galley_with_override_text_color(
            room.min + vec2(1.0, 1.0),
            galley.clone(),
            shade,
        ));
        self.add(Shape::galley(room.min, galley, color));
        room
    }

    /// As [`text`](Self::text), on a dark plate.
    pub fn label(
        &mut self,
        at: Pos2,
        anchor: Align2,
        text: &str,
        font: FontId,
        color: Color32,
    ) -> Rect {
        let below = self.shapes.len();
        let room = self.text(at, anchor, text, font, color).expand2(vec2(7.0, 3.0));
        self.shapes.insert(below, Shape::rect_filled(room, 4.0, PLATE));
        room
    }

    /// A bar that is filled from the left by a share from 0 to 1.
    pub fn bar(&mut self, room: Rect, share: f32, color: Color32) {
        self.add(Shape::rect_filled(room.expand(2.0), 4.0, PLATE));
        let filled = room.with_max_x(room.left() + room.width() * share.clamp(0.0, 1.0));
        self.add(Shape::rect_filled(filled, 3.0, color));
    }
}
