//! The debug overlay: figures, then colliders too, then visibility spheres too.

use demesne_client_lib::NetStats;
use egui::{Align2, FontId, vec2};

use crate::hud::TEXT;
use crate::input::Control;
use crate::{Bridge, Hud, Play};

const REFRESH_S: f64 = 0.5;
const FRAMES_SHOWN: usize = 600;

#[derive(Default)]
pub(crate) struct Debugging {
    /// How many of the three show.
    level: u8,
    text: String,
    /// When the text was written, and the network's totals by then.
    last: (f64, NetStats),
}

impl Bridge for Debugging {
    fn update(&mut self, play: &mut Play<'_>) {
        while play.input.take(Control::OVERLAY) {
            self.level = (self.level + 1) % 4;
        }
        if play.seconds - self.last.0 >= REFRESH_S {
            if self.level > 0 {
                self.text = self.figures(play);
            }
            self.last = (play.seconds, play.client.stats());
        }
    }

    fn draw(&mut self, play: &mut Play<'_>) {
        if self.level > 1 {
            play.stage.draw_colliders(play.scene);
        }
        if self.level > 2 {
            play.stage.draw_spheres(play.client, play.scene);
        }
    }

    fn hud(&mut self, hud: &mut Hud<'_>, _: &mut Play<'_>) {
        if self.level > 0 && !self.text.is_empty() {
            hud.readout("debugging", self.text.clone(), |text, canvas| {
                let at = canvas.screen().left_top() + vec2(18.0, 14.0);
                canvas.label(at, Align2::LEFT_TOP, text, FontId::monospace(12.0), TEXT);
            });
        }
    }
}

impl Debugging {
    fn figures(&self, play: &Play<'_>) -> String {
        let (net, (since, before)) = (play.client.stats(), self.last);
        let replica = play.client.replica();
        let a_second = |count: u64| count as f64 / (play.seconds - since);
        let pos = replica.character().and_then(|it| it.pos()).unwrap_or_default();
        [
            play.log.report(FRAMES_SHOWN).to_string(),
            String::new(),
            format!(
                "round trip {} ms, others {} ms behind",
                net.round_trip.map_or("?".into(), |it| it.as_millis().to_string()),
                net.interpolation_delay.as_millis(),
            ),
            format!(
                "{:.1} kB/s in {:.0} frames/s, {} inputs in flight",
                a_second(net.bytes - before.bytes) / 1000.0,
                a_second(net.frames - before.frames),
                net.inputs_in_flight,
            ),
            format!("{} corrections, {:.2} m in all", net.corrections, net.corrected_m),
            format!(
                "tick {}, {} entities, {} tiles",
                replica.tick(),
                replica.entities().len(),
                replica.terrain().map_or(0, |it| it.tiles().len()),
            ),
            format!("at {:.2}, {:.2}, {:.2}, yaw {:.2}", pos.x, pos.y, pos.z, play.view.yaw),
        ]
        .into_iter()
        .chain(play.scene.blocks.as_ref().map(|blocks| {
            let done = blocks.progress();
            format!(
                "{} faces in {} regions, {} pending; {} chunks built, {} pending",
                done.faces,
                done.regions,
                done.pending_regions,
                done.chunks_built,
                done.pending_chunks,
            )
        }))
        .collect::<Vec<_>>()
        .join("\n")
    }
}
