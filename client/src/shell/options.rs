//! The menu's page of settings. Each change shows at once.

use std::ops::RangeInclusive;

use demesne_render::{Antialiasing, GraphicsSettings};
use egui::{Grid, ScrollArea, Slider, Ui};

use super::Seat;
use crate::input::{Control, KeyCode, Source};
use crate::settings::Settings;

#[derive(Default)]
pub(super) struct OptionsPage {
    tab: Tab,
    /// The control that is waiting to hear what it is to be bound to.
    rebinding: Option<Control>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    General,
    Graphics,
    Controls,
}

impl OptionsPage {
    pub(super) fn show(&mut self, ui: &mut Ui, seat: &mut Seat) {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.tab, Tab::General, "General");
            ui.selectable_value(&mut self.tab, Tab::Graphics, "Graphics");
            ui.selectable_value(&mut self.tab, Tab::Controls, "Controls");
        });
        ui.separator();
        self.rebind(seat);
        let height = (ui.ctx().content_rect().height() - 170.0).clamp(60.0, 380.0);
        // The usual bar shows only under the pointer, which hides that there is more.
        ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
        let rows = ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false);
        rows.max_height(height).min_scrolled_height(height).show(ui, |ui| {
            Grid::new("settings").num_columns(2).min_col_width(130.0).show(ui, |ui| {
                match self.tab {
                    Tab::General => general(ui, &mut seat.settings),
                    Tab::Graphics => graphics(ui, &mut seat.settings),
                    Tab::Controls => self.controls(ui, seat),
                }
            });
        });
    }

    pub(super) fn close(&mut self, seat: &mut Seat) {
        self.rebinding = None;
        seat.input.listen(false);
    }

    /// What was pressed replaces the control's bindings on that device. Escape changes nothing.
    fn rebind(&mut self, seat: &mut Seat) {
        let (Some(control), Some(source)) = (self.rebinding, seat.input.heard()) else { return };
        if source != Source::Key(KeyCode::Escape) {
            seat.input.rebind(control, source);
            seat.settings.bindings.clone_from(&seat.input.bindings);
        }
        self.close(seat);
    }

    fn controls(&mut self, ui: &mut Ui, Seat { input, settings, .. }: &mut Seat) {
        for control in input.controls.clone() {
            let names = Vec::from_iter(input.sources(control).iter().map(Source::to_string));
            let text = match self.rebinding {
                Some(it) if it == control => "Press a key or a button…".to_owned(),
                _ if names.is_empty() => "unbound".to_owned(),
                _ => names.join(", "),
            };
            row(ui, control.label, |ui| {
                if ui.button(text).clicked() {
                    self.rebinding = Some(control);
                    input.listen(true);
                }
            });
        }
        row(ui, "", |ui| {
            if ui.button("Back to the defaults").clicked() {
                input.bindings.clear();
                settings.bindings.clear();
            }
        });
    }
}

fn general(ui: &mut Ui, settings: &mut Settings) {
    slider(ui, "Volume", &mut settings.volume, Settings::VOLUME);
    slider(ui, "Field of view", &mut settings.field_of_view, Settings::FIELD_OF_VIEW);
    let sensitivity = Slider::new(&mut settings.sensitivity, Settings::SENSITIVITY);
    row(ui, "Sensitivity", |ui| ui.add(sensitivity.logarithmic(true)));
    row(ui, "Invert looking", |ui| ui.checkbox(&mut settings.invert_y, ""));
    row(ui, "View bob", |ui| ui.checkbox(&mut settings.view_bob, ""));
    row(ui, "On-screen controls", |ui| ui.checkbox(&mut settings.touch_controls, ""));
}

fn graphics(ui: &mut Ui, Settings { graphics, view_distance, vsync, .. }: &mut Settings) {
    let presets = [("Desktop", GraphicsSettings::desktop()), ("Phone", GraphicsSettings::phone())];
    choice(ui, "Preset", graphics, &presets);
    slider(ui, "View distance", view_distance, Settings::VIEW_DISTANCE);
    slider(ui, "Render scale", &mut graphics.render_scale, 0.25..=2.0);
    slider(ui, "Pixel ratio cap", &mut graphics.pixel_ratio_cap, 0.5..=4.0);
    let ways =
        [("Off", Antialiasing::Off), ("FXAA", Antialiasing::Fxaa), ("MSAA", Antialiasing::Msaa)];
    choice(ui, "Antialiasing", &mut graphics.antialiasing, &ways);
    let shadows = &mut graphics.shadows;
    let cascades = [("Off", 0), ("1", 1), ("2", 2), ("3", 3), ("4", 4)];
    choice(ui, "Shadow cascades", &mut shadows.cascades, &cascades);
    let sizes = [("512", 512), ("1024", 1024), ("2048", 2048), ("4096", 4096)];
    choice(ui, "Shadow size", &mut shadows.resolution, &sizes);
    slider(ui, "Shadow distance", &mut shadows.distance, 16.0..=250.0);
    slider(ui, "Grass distance", &mut graphics.grass_distance, 0.0..=100.0);
    row(ui, "Bloom", |ui| ui.checkbox(&mut graphics.bloom, ""));
    row(ui, "Water reflections", |ui| ui.checkbox(&mut graphics.water_reflections, ""));
    row(ui, "Wait for the display", |ui| ui.checkbox(vsync, ""));
}

fn row<R>(ui: &mut Ui, label: &str, add: impl FnOnce(&mut Ui) -> R) {
    ui.label(label);
    ui.horizontal(add);
    ui.end_row();
}

/// A value from the file that is beyond the slider stays until the slider is moved.
fn slider(ui: &mut Ui, label: &str, value: &mut f32, range: RangeInclusive<f32>) {
    row(ui, label, |ui| ui.add(Slider::new(value, range).clamping(egui::SliderClamping::Edits)));
}

fn choice<T: Copy + PartialEq>(ui: &mut Ui, label: &str, value: &mut T, choices: &[(&str, T)]) {
    row(ui, label, |ui| {
        for &(name, choice) in choices {
            ui.selectable_value(value, choice, name);
        }
    });
}
