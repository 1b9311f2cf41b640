//! The title screen, and the menu over a world.

use demesne_client_lib::ClientOptions;
use demesne_domains::check_player_name;
use egui::{Align2, Button, FontId, Key, RichText, ScrollArea, TextEdit, Ui, vec2};

use super::options::OptionsPage;
use super::{Seat, Trip};
use crate::host::{SHARED_PORT, Save};
use crate::hud::{ACCENT, TEXT, TROUBLE, one_line, window};
use crate::settings::Settings;
use crate::{App, Hud};

const WIDTH: f32 = 300.0;
const MOST_NAME_LETTERS: usize = 32;

pub(super) struct Menu {
    /// What went wrong last.
    pub(super) trouble: Option<String>,
    title: String,
    page: Page,
    /// Over a world. With none, the menu always shows.
    is_open: bool,
    options: OptionsPage,
    slots: Vec<String>,
    new_slot: String,
    /// For a new save. `None` if this client hosts no worlds.
    world: Option<String>,
    world_choices: Vec<String>,
    is_shared: bool,
    password: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Page {
    First,
    Host,
    Join,
    Options,
}

#[derive(Clone, PartialEq)]
pub(super) enum Situation {
    Title,
    /// For this.
    Waiting(String),
    /// With how others join, if the world is hosted here.
    Playing(Option<String>),
}

pub(super) enum Choice {
    Go(Box<Trip>),
    Leave,
    Quit,
}

impl Menu {
    pub(super) fn new(app: &App) -> Self {
        Self {
            trouble: None,
            title: app.title.clone(),
            page: Page::First,
            is_open: false,
            options: OptionsPage::default(),
            slots: Vec::new(),
            new_slot: String::new(),
            world: app.hosting.as_ref().map(|it| it.world.to_string_lossy().into_owned()),
            world_choices: app.world_choices.clone(),
            is_shared: false,
            password: String::new(),
        }
    }

    pub(super) fn is_open(&self) -> bool {
        self.is_open
    }

    pub(super) fn open(&mut self) {
        (self.is_open, self.page) = (true, Page::First);
    }

    /// Goes back one page, or to the world.
    pub(super) fn back(&mut self, seat: &mut Seat) {
        self.is_open &= self.page != Page::First;
        if std::mem::replace(&mut self.page, Page::First) == Page::Options {
            self.options.close(seat);
            self.save_settings(seat);
        }
    }

    pub(super) fn list_slots(&mut self, seat: &Seat) {
        self.slots = seat.home.slots();
        let mut names = (1..).map(|number| format!("Save {number}"));
        if seat.home.new_slot(&self.new_slot).is_err() {
            self.new_slot = names.find(|it| !seat.home.slot(it).exists()).unwrap_or_default();
        }
    }

    pub(super) fn close(&mut self, seat: &mut Seat) {
        self.back(seat);
        self.is_open = false;
    }

    pub(super) fn show(
        &mut self,
        hud: &mut Hud<'_>,
        situation: &Situation,
        seat: &mut Seat,
    ) -> Option<Choice> {
        let is_playing = matches!(situation, Situation::Playing(_));
        if is_playing && !self.is_open {
            return None;
        }
        if !is_playing && self.page == Page::First {
            hud.readout("title", self.title.to_uppercase(), |title, canvas| {
                let at = canvas.screen().lerp_inside([0.5, 0.17]);
                let font = FontId::proportional((canvas.screen().height() / 9.0).clamp(16.0, 84.0));
                canvas.text(at, Align2::CENTER_CENTER, title, font, TEXT);
            });
        }
        let mut choice = None;
        let shows = (situation.clone(), self.page, self.trouble.clone(), seat.input.heard());
        hud.panel("menu", shows, |&(_, page, ..), context| {
            let room = context.content_rect().height() - 60.0;
            // Each page has a size and a focus of its own.
            let first = if is_playing { "playing" } else { "title" };
            let id = [first, "host", "join", "options"][page as usize];
            window(id).show(context, |ui| {
                ui.set_width(if page == Page::Options { 440.0 } else { WIDTH });
                ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(ui, |ui| {
                    choice = self.page(ui, situation, seat);
                });
            });
        });
        choice
    }

    fn page(&mut self, ui: &mut Ui, situation: &Situation, seat: &mut Seat) -> Option<Choice> {
        if let Situation::Waiting(what) = situation {
            ui.label(one_line(what, 100));
            return wide(ui, "Cancel").then_some(Choice::Leave);
        }
        let choice = match self.page {
            Page::First => self.first_page(ui, situation, seat),
            Page::Host => self.host_page(ui, seat).map(|save| self.set_out(Some(save), seat)),
            Page::Join => self.join_page(ui, seat).then(|| self.set_out(None, seat)),
            Page::Options => {
                self.options.show(ui, seat);
                None
            }
        };
        if self.page != Page::First && wide(ui, "Back") {
            self.back(seat);
        }
        for line in self.trouble.iter().flat_map(|it| it.lines().take(12)) {
            ui.colored_label(TROUBLE, one_line(line, 600));
        }
        choice
    }

    fn first_page(&mut self, ui: &mut Ui, situation: &Situation, seat: &Seat) -> Option<Choice> {
        let mut choice = None;
        if let Situation::Playing(hosting) = situation {
            hosting.iter().for_each(|it| _ = ui.label(it));
            self.is_open = !wide(ui, "Resume");
            choice = wide(ui, "Leave this world").then_some(Choice::Leave);
        } else {
            if self.world.is_some() && wide(ui, "Host a world") {
                (self.page, self.trouble) = (Page::Host, None);
                self.list_slots(seat);
            }
            if wide(ui, "Join a server") {
                self.page = Page::Join;
            }
        }
        if wide(ui, "Settings") {
            self.page = Page::Options;
        }
        wide(ui, "Quit").then_some(Choice::Quit).or(choice)
    }

    fn host_page(&mut self, ui: &mut Ui, seat: &mut Seat) -> Option<Save> {
        ui.heading(RichText::new("Host a world").color(ACCENT));
        field(ui, "Your name", TextEdit::singleline(&mut seat.settings.name));
        let risk = format!("On port {SHARED_PORT}, with no password and no encryption");
        ui.checkbox(&mut self.is_shared, "Let others on the network join").on_hover_text(risk);
        ui.separator();
        let (mut chosen, is_shared) = (None, self.is_shared);
        for slot in &self.slots {
            if wide(ui, &format!("Continue {}", one_line(slot, MOST_NAME_LETTERS))) {
                chosen = Some(Save { world: None, data: seat.home.slot(slot), is_shared });
            }
        }
        field(ui, "New save", TextEdit::singleline(&mut self.new_slot));
        let world = self.world.as_mut()?;
        field(ui, "World", TextEdit::singleline(world).hint_text("a bundled name, or a folder"));
        if !self.world_choices.is_empty() {
            ui.horizontal_wrapped(|ui| {
                self.world_choices
                    .iter()
                    .for_each(|it| _ = ui.selectable_value(world, it.clone(), it));
            });
        }
        if wide(ui, "Start") {
            // A name that the server would refuse must leave no save behind.
            let named = check_player_name(seat.settings.name.trim()).map_err(anyhow::Error::from);
            match named.and_then(|_| seat.home.new_slot(&self.new_slot)) {
                Ok(data) => {
                    chosen = Some(Save { world: Some(world.trim().into()), data, is_shared })
                }
                Err(error) => self.trouble = Some(error.to_string()),
            }
        }
        chosen
    }

    fn join_page(&mut self, ui: &mut Ui, seat: &mut Seat) -> bool {
        ui.heading(RichText::new("Join a server").color(ACCENT));
        let address = seat.settings.address.clone();
        let password = TextEdit::singleline(&mut self.password).password(true);
        let entered = [
            field(ui, "Address", TextEdit::singleline(&mut seat.settings.address)),
            field(ui, "Your name", TextEdit::singleline(&mut seat.settings.name)),
            field(ui, "Password", password.hint_text("none, for a guest")),
        ];
        if seat.settings.address != address {
            // It was for another server.
            self.password.clear();
        }
        wide(ui, "Join") || entered.contains(&true)
    }

    fn set_out(&mut self, save: Option<Save>, seat: &Seat) -> Choice {
        self.save_settings(seat);
        let mut login = ClientOptions::new(seat.settings.address.trim(), seat.settings.name.trim());
        if save.is_none() {
            login.password.clone_from(&self.password);
        }
        Choice::Go(Box::new(Trip { login, save }))
    }

    fn save_settings(&mut self, seat: &Seat) {
        let (path, mut settings) = (seat.home.settings(), seat.settings.clone());
        let stored = Settings::load(&path, &seat.input.controls).unwrap_or_default();
        if seat.lent_graphics == Some(settings.graphics) {
            settings.graphics = stored.graphics;
        }
        // Writing it drops the player's comments.
        if settings != stored
            && let Err(error) = settings.save(&path)
        {
            tracing::warn!("{error:#}");
            self.trouble = Some(format!("{error:#}"));
        }
    }
}

fn wide(ui: &mut Ui, text: &str) -> bool {
    ui.add_sized(vec2(ui.available_width(), 34.0), Button::new(text)).clicked()
}

/// Returns whether Enter was pressed in it.
fn field(ui: &mut Ui, label: &str, edit: TextEdit<'_>) -> bool {
    let row = ui.horizontal(|ui| {
        let start = ui.cursor().left();
        ui.label(label);
        ui.add_space(start + 90.0 - ui.cursor().left());
        ui.add(edit.char_limit(1024).desired_width(f32::INFINITY))
    });
    row.inner.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
}
