use egui::{Align2, FontId, Rect, pos2};

use super::*;

#[derive(Default)]
struct Bench {
    overlay: Overlay,
    frames: u32,
}

impl Bench {
    /// Returns the pieces that were built, of `health`, `ammo` and `bag`.
    fn frame(&mut self, health: u8, bag: Option<u8>, events: Vec<Event>) -> Vec<&'static str> {
        self.frames += 1;
        let screen_rect = Some(Rect::from_min_max(pos2(0.0, 0.0), pos2(800.0, 600.0)));
        let time = Some(f64::from(self.frames) / 60.0);
        let mut built = Vec::new();
        self.overlay.run(RawInput { screen_rect, time, events, ..RawInput::default() }, |hud| {
            for (name, count) in [("health", health), ("ammo", 6)] {
                hud.readout(name, count, |count, canvas| {
                    canvas.text(
                        pos2(9.0, 9.0),
                        Align2::LEFT_TOP,
                        &count.to_string(),
                        FontId::default(),
                        TEXT,
                    );
                    built.push(name);
                });
            }
            if let Some(bag) = bag {
                hud.panel("bag", bag, |bag, context| {
                    window("bag").show(context, |ui| ui.label(bag.to_string()));
                    built.push("bag");
                });
            }
        });
        built
    }

    fn settled(bag: Option<u8>) -> Self {
        let mut bench = Self::default();
        (0..60).for_each(|_| drop(bench.frame(1, bag, Vec::new())));
        (bench.overlay.readouts.is_fresh, bench.overlay.panels.is_fresh) = (false, false);
        bench
    }
}

#[test]
fn a_readout_is_built_only_when_what_it_shows_changes() {
    let mut bench = Bench::settled(None);
    assert!(bench.frame(1, None, vec![Event::PointerMoved(pos2(5.0, 5.0))]).is_empty());
    assert!(!bench.overlay.readouts.is_fresh && !bench.overlay.readouts.primitives.is_empty());
    assert_eq!(bench.frame(6, None, Vec::new()), ["health"]);
    assert!(bench.overlay.readouts.is_fresh && !bench.overlay.panels.is_fresh);
}

#[test]
fn a_panel_is_built_on_input_and_after_a_change_but_not_for_a_readout() {
    let mut bench = Bench::settled(Some(1));
    assert_eq!(bench.frame(6, Some(1), Vec::new()), ["health"]);
    assert_eq!(bench.frame(6, Some(1), vec![Event::PointerMoved(pos2(5.0, 5.0))]), ["bag"]);

    let mut bench = Bench::settled(Some(1));
    bench.frame(1, Some(2), Vec::new());
    assert_eq!(bench.frame(1, Some(2), Vec::new()), ["bag"]);
    (0..60).for_each(|_| drop(bench.frame(1, None, Vec::new())));
    assert!(!bench.overlay.has_panel() && bench.overlay.panels.primitives.is_empty());
}
