//! The whole client but for its window and its GPU, against a real server in this process.

mod camera;
mod dialogs;
mod menu;
mod models;
mod things;

use std::fs;
use std::time::Instant;

use demesne_client_lib::{Admin, Entity, EntityId, Value};
use demesne_domains::Rules;
use demesne_gameplay::Harvest;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, pos2};
use tempfile::TempDir;

use super::*;
use crate::input::{KeyCode, Source};
use crate::{Play, ThingBridge};

/// It only bounds a test that is failing.
const PATIENCE: Duration = Duration::from_secs(60);
const PERIOD: Duration = Duration::from_nanos(1_000_000_000 / 120);
const SCREEN: Rect = Rect::from_min_max(Pos2::ZERO, pos2(800.0, 600.0));

/// A client on a simulated display of 120 Hz.
struct Bench {
    shell: Shell,
    folder: TempDir,
}

impl Bench {
    fn at_menu() -> Self {
        let folder = TempDir::new().unwrap();
        let app = App::new("Test").with_hosting("blank", || {
            Rules::builder().with_ruleset(Harvest).with_kit(demesne_script::Scripts)
        });
        let shell = Shell::new(
            app.with_bridge(ThingBridge::default).with_bridge(crate::DialogBridge::default),
            Home(folder.path().into()),
        );
        Self { shell: shell.unwrap(), folder }
    }

    /// At the origin of a level field, facing -z. `world` is the rest of its `world.toml`.
    fn in_field(world: &str, files: &[(&str, &[u8])]) -> Self {
        let mut bench = Self::at_menu();
        let world = format!("{world}\n[terrain]\nsource = 'flat'\nsize = 128");
        for (path, bytes) in [("world.toml", world.as_bytes())].iter().chain(files) {
            crate::settings::replace_file(&bench.folder.path().join("field").join(path), bytes)
                .unwrap();
        }
        bench.host_field();
        bench
    }

    fn host_field(&mut self) {
        let [world, data] = ["field", "data"].map(|it| self.folder.path().join(it));
        let save = Save { world: Some(world.into()), data, is_shared: false };
        self.shell.go(Trip { login: ClientOptions::new("", "Ada"), save: Some(save) });
        self.until("the world has loaded", |it| it.shell.has_arrived() && it.shell.is_loaded());
    }

    fn frame(&mut self, events: Vec<Event>) {
        let now = self.shell.now + PERIOD;
        let (screen_rect, time) = (Some(SCREEN), Some(now.as_secs_f64()));
        let input = RawInput { screen_rect, time, events, ..RawInput::default() };
        self.shell.frame(Clock::Simulated(now), input);
        self.shell.record(PERIOD, &FrameStats::default());
        std::thread::sleep(PERIOD);
        // On a busy machine the display waits for the server, as a test cannot assume its pace.
        let deadline = Instant::now() + PATIENCE;
        while self.shell.has_arrived() && self.play().client.stats().inputs_in_flight > 1 {
            assert!(Instant::now() < deadline, "the server takes no inputs");
            if self.play().client.update_at(now, || unreachable!("no time has passed")).is_err()
                || !self.play().client.is_live()
            {
                break;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    fn run(&mut self, frames: usize) {
        (0..frames).for_each(|_| self.frame(Vec::new()));
    }

    #[track_caller]
    fn until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) {
        let deadline = Instant::now() + PATIENCE;
        while !holds(self) {
            let trouble = &self.shell.menu.trouble;
            assert!(Instant::now() < deadline, "it never came true that {what}: {trouble:?}");
            self.run(1);
        }
    }

    fn play(&mut self) -> Play<'_> {
        self.shell.visit.as_mut().unwrap().play(&mut self.shell.seat)
    }

    /// The first of a type that is in sight.
    fn find(&mut self, type_name: &str) -> Option<Entity> {
        self.play().client.replica().entities().find(|it| it.type_name() == type_name).cloned()
    }

    fn id(&mut self, type_name: &str) -> EntityId {
        self.find(type_name).unwrap().id()
    }

    fn has_notice(&mut self, words: &str) -> bool {
        self.play().notices.lines().any(|line| line.contains(words))
    }

    fn set(&mut self, id: EntityId, name: &str, value: impl Into<Value>) {
        let patch = [(name.to_owned(), value.into())].into();
        let setting = async {
            Admin::from_data_folder(self.folder.path().join("data")).await?.set(id, patch).await
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime.unwrap().block_on(setting).unwrap();
    }

    /// For the controls.
    fn press(&mut self, key: KeyCode) {
        self.shell.seat.input.pulse(Source::Key(key));
        self.run(6);
    }

    /// For the panels.
    fn type_keys(&mut self, keys: &[Key]) {
        for &key in keys {
            let (physical_key, repeat, modifiers) = (None, false, Modifiers::NONE);
            let event = |pressed| Event::Key { key, physical_key, pressed, repeat, modifiers };
            self.frame([true, false].map(event).into());
            self.run(3);
        }
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
        let click = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers };
        let [start, middle, end] = [from, from.lerp(to, 0.5), to].map(Event::PointerMoved);
        for event in [start, click(from, true), middle, end, click(to, false)] {
            self.frame(vec![event]);
        }
    }
}

#[test]
fn what_is_typed_in_the_chat_is_heard() {
    let mut bench = Bench::in_field("", &[]);
    bench.press(KeyCode::Enter);
    assert!(bench.shell.overlay.is_typing());
    bench.frame(vec![Event::Text("Hello there".into())]);
    bench.type_keys(&[Key::Enter]);
    bench.until("she is heard", |it| it.has_notice("Ada: Hello there"));
    assert!(!bench.shell.overlay.has_panel());
}
