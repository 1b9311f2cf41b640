//! One egui context, and the triangles that it last gave.

use std::num::NonZeroUsize;

use egui::epaint::{ClippedShape, ImageDelta};
use egui::{ClippedPrimitive, Context, PlatformOutput, RawInput, Shape, TexturesDelta};

pub(super) struct Layer {
    pub(super) context: Context,
    pub(super) primitives: Vec<ClippedPrimitive>,
    /// What the GPU has yet to be given: changes of texture, and whether the triangles are new.
    pub(super) textures: TexturesDelta,
    pub(super) is_fresh: bool,
}

pub(super) struct Passed {
    pub(super) shapes: Vec<ClippedShape>,
    pub(super) platform: PlatformOutput,
    pub(super) repaint_after_s: f64,
    pub(super) has_new_atlas: bool,
}

impl Layer {
    pub(super) fn pass(&mut self, input: RawInput, run: impl FnMut(&Context)) -> Passed {
        let output = self.context.run_pass(input, run);
        let has_new_atlas = output.textures_delta.set.values().flatten().any(ImageDelta::is_whole);
        self.textures.append(output.textures_delta);
        let delays = output.viewport_output.values().map(|it| it.repaint_delay.as_secs_f64());
        Passed {
            repaint_after_s: delays.fold(f64::INFINITY, f64::min),
            shapes: output.shapes,
            platform: output.platform_output,
            has_new_atlas,
        }
    }

    pub(super) fn show<'a>(&mut self, shapes: impl Iterator<Item = &'a Shape>) {
        let clip_rect = self.context.viewport_rect();
        self.show_clipped(shapes.map(|it| ClippedShape::new(clip_rect, it.clone())).collect());
    }

    pub(super) fn show_clipped(&mut self, shapes: Vec<ClippedShape>) {
        self.primitives = self.context.tessellate(shapes, self.context.pixels_per_point());
        self.is_fresh = true;
    }
}

impl Default for Layer {
    fn default() -> Self {
        let context = Context::default();
        super::theme::apply(&context);
        context.options_mut(|options| {
            // A second pass would run the bridges twice in a frame.
            options.max_passes = NonZeroUsize::MIN;
            options.zoom_with_keyboard = false;
        });
        Self {
            context,
            primitives: Vec::new(),
            textures: TexturesDelta::default(),
            is_fresh: false,
        }
    }
}

impl Drop for Layer {
    /// egui asserts that no change of texture is dropped unawares.
    fn drop(&mut self) {
        self.textures.clear();
    }
}
