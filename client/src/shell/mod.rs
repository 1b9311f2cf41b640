//! The client apart from its window and its GPU: the menu, or a visit to a world.

mod backdrop;
mod menu;
mod options;
#[cfg(test)]
mod tests;
mod visit;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Error, Result, anyhow};
use demesne_client_lib::ClientOptions;
use demesne_render::{FrameStats, GraphicsSettings, Scene};
use egui::{PlatformOutput, RawInput};

use self::backdrop::Backdrop;
use self::menu::{Choice, Menu, Situation};
use self::visit::Visit;
use crate::host::{Host, SHARED_PORT, Save};
use crate::hud::Overlay;
use crate::input::{Control, Input};
use crate::settings::{Home, Settings};
use crate::sound::Audio;
use crate::stats::Work;
use crate::{App, FrameLog};

pub(crate) struct Shell {
    pub(crate) app: App,
    pub(crate) seat: Seat,
    pub(crate) overlay: Overlay,
    pub(crate) ca_file: Option<PathBuf>,
    pub(crate) wants_to_quit: bool,
    /// Whether the graphics settings are from a file or the command line.
    pub(crate) has_own_graphics: bool,
    menu: Menu,
    backdrop: Backdrop,
    /// Before the host, so that it is dropped first.
    visit: Option<Visit>,
    host: Option<Host>,
    /// Who is to join the hosted world, once that is ready.
    waiting: Option<ClientOptions>,
    /// What ended the last trip, until it is taken.
    failure: Option<Error>,
    now: Duration,
    work: Work,
}

/// What stays with the player from one world to the next.
pub(crate) struct Seat {
    pub(crate) settings: Settings,
    /// From the command line. Unless they are changed, they are not saved.
    pub(crate) lent_graphics: Option<GraphicsSettings>,
    pub(crate) home: Home,
    pub(crate) input: Input,
    pub(crate) audio: Audio,
    pub(crate) scene: Scene,
    pub(crate) log: FrameLog,
}

/// A world to go to. With a save, the address is that of the server which is started for it.
pub(crate) struct Trip {
    pub(crate) login: ClientOptions,
    pub(crate) save: Option<Save>,
}

/// The time of a frame.
#[derive(Clone, Copy)]
pub(crate) enum Clock {
    Real(Duration),
    Simulated(Duration),
}

impl Shell {
    pub(crate) fn new(app: App, home: Home) -> Result<Self> {
        let controls = app.controls();
        let settings = Settings::load(&home.settings(), &controls)?;
        let input = Input::new(controls, settings.bindings.clone());
        let (audio, scene, log) = Default::default();
        Ok(Self {
            menu: Menu::new(&app),
            has_own_graphics: home.settings().exists(),
            app,
            seat: Seat { settings, lent_graphics: None, home, input, audio, scene, log },
            overlay: Overlay::default(),
            ca_file: None,
            wants_to_quit: false,
            backdrop: Backdrop::default(),
            visit: None,
            host: None,
            waiting: None,
            failure: None,
            now: Duration::ZERO,
            work: Work::default(),
        })
    }

    /// Sets out, from the menu.
    pub(crate) fn go(&mut self, Trip { mut login, save }: Trip) {
        self.menu.trouble = None;
        login.ca_file = self.ca_file.clone().filter(|_| save.is_none());
        let Some(save) = save else { return self.join(login) };
        let rules = self.app.hosting.as_ref().map(|it| it.rules);
        let rules = rules.ok_or_else(|| anyhow!("this client hosts no worlds; use --connect"));
        match rules.and_then(|rules| Host::start(save, rules)) {
            Ok(host) => (self.host, self.waiting) = (Some(host), Some(login)),
            Err(error) => self.fail(error),
        }
    }

    /// Goes back to the menu, once a hosted world is saved.
    pub(crate) fn leave(&mut self) -> Result<()> {
        self.menu.close(&mut self.seat);
        self.end_trip()
    }

    /// Makes a frame's scene and HUD, and returns what egui asks of the window.
    pub(crate) fn frame(&mut self, clock: Clock, input: RawInput) -> Option<PlatformOutput> {
        let (Clock::Real(now) | Clock::Simulated(now)) = clock;
        let dt = now.saturating_sub(std::mem::replace(&mut self.now, now));
        self.work = Work { dt, step: None };
        self.follow_host();
        self.seat.input.age_touches(now.as_secs_f64());
        self.seat.audio.volume = self.seat.settings.volume;
        while self.seat.input.take(Control::MENU) {
            self.back_out();
        }
        if let Some(visit) = &mut self.visit {
            match visit.advance(&self.app, &mut self.seat, clock, dt, self.menu.is_open()) {
                Ok(step) => self.work.step = step,
                Err(error) => self.fail(error),
            }
        }
        if self.has_arrived() {
            self.backdrop.is_shown = false;
        } else {
            self.backdrop.draw(&mut self.seat.scene, now.as_secs_f64());
            self.seat.input.forget_presses();
        }
        self.seat.audio.listen_from(*self.seat.scene.camera());

        let (situation, mut choice) = (self.situation(), None);
        let Self { overlay, visit, menu, seat, .. } = self;
        let output = overlay.run(input, |hud| {
            visit.iter_mut().for_each(|visit| visit.hud(hud, seat));
            choice = menu.show(hud, &situation, seat);
        });
        match choice {
            Some(Choice::Go(trip)) => self.go(*trip),
            Some(Choice::Leave) => self.leave().unwrap_or_else(|error| self.fail(error)),
            Some(Choice::Quit) => self.wants_to_quit = true,
            None => {}
        }
        output
    }

    /// Logs the last frame, which has been drawn.
    pub(crate) fn record(&mut self, took: Duration, drawn: &FrameStats) {
        self.seat.log.push(took, self.work, *self.seat.scene.camera(), drawn);
    }

    /// Why the last trip has just ended, if it has. The menu shows that too.
    pub(crate) fn take_failure(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.now.as_secs_f64()
    }

    /// Whether a world is shown.
    pub(crate) fn has_arrived(&self) -> bool {
        self.visit.as_ref().is_some_and(Visit::has_arrived)
    }

    /// Whether nothing is on its way: no world, and none of its ground, entities or files.
    pub(crate) fn is_loaded(&self) -> bool {
        self.waiting.is_none() && self.visit.as_ref().is_none_or(Visit::is_loaded)
    }

    /// Shows a line of news, if a world is shown.
    pub(crate) fn tell(&mut self, text: &str) {
        self.visit.iter_mut().for_each(|visit| visit.tell(text));
    }

    fn join(&mut self, login: ClientOptions) {
        self.visit = Some(Visit::new(login, self.app.bridges(), &mut self.seat));
    }

    fn end_trip(&mut self) -> Result<()> {
        self.waiting = None;
        self.visit.take().into_iter().for_each(Visit::leave);
        self.host.take().map_or(Ok(()), |mut host| host.stop())
    }

    fn follow_host(&mut self) {
        let Some(host) = &mut self.host else { return };
        if host.has_ended() {
            let cause = host.stop().err().unwrap_or_else(|| anyhow!("it has stopped"));
            self.fail(cause.context("cannot host the world"));
        } else if let Some(address) = host.address()
            && let Some(mut login) = self.waiting.take()
        {
            tracing::info!("hosting at {address}");
            login.address = address.to_owned();
            self.join(login);
        }
    }

    fn back_out(&mut self) {
        let is_playing = self.has_arrived() && !self.menu.is_open();
        if !is_playing {
            self.menu.back(&mut self.seat);
        } else if !self.visit.as_mut().is_some_and(|visit| visit.dismiss(&mut self.seat)) {
            self.menu.open();
        }
    }

    fn fail(&mut self, error: Error) {
        // The player stays on the page that they set out from, to mend what they typed.
        let ended = if self.has_arrived() { self.leave() } else { self.end_trip() };
        ended.unwrap_or_else(|error| tracing::error!("{error:#}"));
        self.menu.list_slots(&self.seat);
        (self.menu.trouble, self.failure) = (Some(format!("{error:#}")), Some(error));
    }

    fn situation(&self) -> Situation {
        match (&self.visit, &self.host) {
            (Some(visit), host) if visit.has_arrived() => {
                Situation::Playing(host.as_ref().and_then(|host| {
                    let here = host.address().map(|it| format!("Hosting at {it}"));
                    let shared = format!("Others can join this computer on port {SHARED_PORT}");
                    if host.is_shared { Some(shared) } else { here }
                }))
            }
            (_, Some(_)) => Situation::Waiting("Starting the world…".into()),
            (Some(visit), None) => Situation::Waiting(format!("Joining {}…", visit.address)),
            (None, None) => Situation::Title,
        }
    }
}
