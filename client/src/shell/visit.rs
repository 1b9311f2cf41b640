//! One stay in a world, frame by frame.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use demesne_client_lib::{Client, ClientOptions, Entity, Error, Event, Value};
use demesne_render::Scene;
use egui::{Align2, FontId, vec2};
use glam::Vec2;

use super::{Clock, Seat};
use crate::hud::TROUBLE;
use crate::input::{Control, StepInput};
use crate::{App, Bridge, Hud, Notices, Play, Stage, View, pieces, view};

pub(super) struct Visit {
    pub(super) address: String,
    parts: Parts,
    /// In the order in which they were added, each with whether it has been started.
    bridges: Vec<(Box<dyn Bridge>, bool)>,
    /// The one that they, the stage and the view are for.
    zone: Option<String>,
    /// The stream has ended only because the character has gone to another zone.
    is_travelling: bool,
}

struct Parts {
    client: Client,
    view: View,
    stage: Stage,
    notices: Notices,
    seconds: f64,
    dt: f32,
}

impl Visit {
    pub(super) fn new(
        login: ClientOptions,
        bridges: Vec<Box<dyn Bridge>>,
        seat: &mut Seat,
    ) -> Self {
        seat.audio.reset();
        let address = login.address.clone();
        let parts = Parts {
            client: Client::connect(login),
            view: View::new(),
            stage: Stage::new(seat.home.cache()),
            notices: Notices::default(),
            seconds: 0.0,
            dt: 0.0,
        };
        Self { address, parts, bridges: unstarted(bridges), zone: None, is_travelling: false }
    }

    #[cfg(test)]
    pub(super) fn play<'a>(&'a mut self, seat: &'a mut Seat) -> Play<'a> {
        self.parts.play(seat)
    }

    pub(super) fn leave(self) {
        self.parts.client.leave();
    }

    pub(super) fn has_arrived(&self) -> bool {
        self.parts.client.replica().welcome().is_some()
    }

    pub(super) fn is_loaded(&self) -> bool {
        let replica = self.parts.client.replica();
        self.parts.stage.is_loaded()
            && self.bridges.iter().all(|it| !it.1 || it.0.is_loaded())
            && replica.first_view_pending() == 0
            && replica.terrain().is_none_or(|it| it.pending() == 0)
    }

    pub(super) fn tell(&mut self, text: &str) {
        self.parts.notices.tell(text);
    }

    /// Whether a bridge had something to close.
    pub(super) fn dismiss(&mut self, seat: &mut Seat) -> bool {
        let mut play = self.parts.play(seat);
        started(&mut self.bridges).any(|bridge| bridge.dismiss(&mut play))
    }

    /// Makes the scene, and returns the time that a step took, if there was one. The player of an
    /// idle character is in the menu.
    pub(super) fn advance(
        &mut self,
        app: &App,
        seat: &mut Seat,
        clock: Clock,
        dt: Duration,
        is_idle: bool,
    ) -> Result<Option<Duration>> {
        let (Clock::Real(now) | Clock::Simulated(now)) = clock;
        (self.parts.seconds, self.parts.dt) = (now.as_secs_f64(), dt.as_secs_f32().min(0.25));
        self.parts.notices.seconds = self.parts.seconds;
        if is_idle || !self.parts.client.is_live() {
            seat.input.forget_presses();
        }
        self.start_bridges(seat);
        self.each(seat, |bridge, play| bridge.update(play));
        self.look(seat, is_idle);

        let began = Instant::now();
        let steps = self.take_steps(seat, clock, is_idle).map_err(|error| {
            let doing = if self.has_arrived() { "lost the connection to" } else { "cannot join" };
            match error {
                Error::Unreachable { .. } | Error::BadAddress { .. } if !self.has_arrived() => {
                    anyhow!("{error}")
                }
                _ => anyhow!("{doing} {}: {error}", self.address),
            }
        })?;
        if !self.has_arrived() {
            return Ok(None);
        }
        self.follow_zone(app, seat);
        self.follow_events(seat);
        for step in &steps {
            self.each(seat, |bridge, play| bridge.step(step, play));
        }
        let took = began.elapsed().checked_div(steps.len() as u32);
        self.draw(seat);
        Ok(took)
    }

    pub(super) fn hud(&mut self, hud: &mut Hud<'_>, seat: &mut Seat) {
        if !self.has_arrived() {
            return;
        }
        self.each(seat, |bridge, play| bridge.hud(hud, play));
        self.parts.notices.show(hud);
        pieces::touch_controls(hud, &mut seat.input, seat.settings.touch_controls);
        if !self.parts.client.is_live() && !self.is_travelling {
            hud.readout("reconnecting", (), |(), canvas| {
                let at = canvas.screen().center_top() + vec2(0.0, 60.0);
                let text = "The connection was lost. Trying again…";
                canvas.label(at, Align2::CENTER_TOP, text, FontId::proportional(20.0), TROUBLE);
            });
        }
    }

    /// Another zone may be another game, so all but the connection and the notices start afresh.
    fn follow_zone(&mut self, app: &App, seat: &mut Seat) {
        let zone = self.parts.client.replica().welcome().map(|it| &it.zone);
        if zone == self.zone.as_ref() || std::mem::replace(&mut self.zone, zone.cloned()).is_none()
        {
            return;
        }
        seat.audio.reset();
        seat.scene = Scene::default();
        (self.parts.view, self.parts.stage) = (View::new(), Stage::new(seat.home.cache()));
        self.bridges = unstarted(app.bridges());
    }

    fn start_bridges(&mut self, seat: &mut Seat) {
        for (bridge, is_started) in self.bridges.iter_mut().filter(|it| !it.1) {
            let replica = self.parts.client.replica();
            let Some(character) = replica.character() else { return };
            let domain = character.parent().and_then(|id| replica.entity(id));
            let names = domain.and_then(|it| it.prop("rulesets")?.as_list()).unwrap_or_default();
            if bridge.applies_to(&Vec::from_iter(names.iter().filter_map(Value::as_str))) {
                *is_started = true;
                bridge.start(&mut self.parts.play(seat));
            }
        }
    }

    fn look(&mut self, Seat { input, settings, .. }: &mut Seat, is_idle: bool) {
        let up = if settings.invert_y { -1.0 } else { 1.0 };
        let turn = input.take_look(self.parts.dt, Vec2::new(1.0, up) * settings.sensitivity);
        self.parts.view.turn(if is_idle { Vec2::ZERO } else { turn });
        while input.take(Control::VIEW) {
            self.parts.view.is_third_person ^= true;
        }
    }

    fn take_steps(
        &mut self,
        seat: &mut Seat,
        clock: Clock,
        is_idle: bool,
    ) -> Result<Vec<StepInput>, Error> {
        let Parts { client, view, .. } = &mut self.parts;
        let is_buoyant = client.replica().character().is_some_and(view::is_buoyant);
        let mut steps = Vec::new();
        let steer = || {
            let step = if is_idle { StepInput::default() } else { seat.input.take_step() };
            let mut steering = view.steering(&step, is_buoyant);
            started(&mut self.bridges).for_each(|bridge| bridge.steer(&step, &mut steering));
            steps.push(step);
            steering
        };
        match clock {
            Clock::Real(_) => client.update(steer),
            Clock::Simulated(now) => client.update_at(now, steer),
        }?;
        Ok(steps)
    }

    fn follow_events(&mut self, seat: &mut Seat) {
        let Parts { client, view, stage, notices, seconds, .. } = &mut self.parts;
        let events = client.drain_events();
        stage.follow(client, &events, &mut seat.scene, &mut seat.audio, notices);
        view.follow(client, &events);
        stage.advance(client, view, &mut seat.audio, notices, *seconds);
        self.start_bridges(seat);
        for event in &events {
            match event {
                Event::Replied { outcome: Err(error), .. } => {
                    self.parts.notices.refuse(error);
                    seat.audio.play("refused");
                }
                Event::StreamLost(error) => {
                    self.is_travelling = matches!(error, Error::Elsewhere { .. });
                    if !self.is_travelling {
                        // The screen says so already, and the cause is not for a player to mend.
                        tracing::warn!(cause = ?error.to_string(), "the connection was lost");
                    }
                }
                _ => {}
            }
            self.each(seat, |bridge, play| bridge.event(event, play));
        }
    }

    fn draw(&mut self, seat: &mut Seat) {
        let Parts { client, view, stage, seconds, dt, .. } = &mut self.parts;
        seat.scene.begin(view.camera(client, stage, &seat.settings, *dt), *seconds);
        let is_theirs = |entity: &Entity| self.bridges.iter().any(|it| it.1 && it.0.draws(entity));
        stage.draw(client, view, &mut seat.scene, &mut seat.audio, is_theirs);
        self.each(seat, |bridge, play| bridge.draw(play));
        seat.scene.draw_particles(&self.parts.stage.particles);
    }

    fn each(&mut self, seat: &mut Seat, mut call: impl FnMut(&mut dyn Bridge, &mut Play<'_>)) {
        let mut play = self.parts.play(seat);
        started(&mut self.bridges).for_each(|bridge| call(bridge.as_mut(), &mut play));
    }
}

impl Parts {
    fn play<'a>(&'a mut self, Seat { input, audio, scene, log, .. }: &'a mut Seat) -> Play<'a> {
        let Self { client, view, stage, notices, seconds, dt } = self;
        Play { client, input, view, stage, scene, audio, notices, log, seconds: *seconds, dt: *dt }
    }
}

fn unstarted(bridges: Vec<Box<dyn Bridge>>) -> Vec<(Box<dyn Bridge>, bool)> {
    bridges.into_iter().map(|it| (it, false)).collect()
}

fn started(bridges: &mut [(Box<dyn Bridge>, bool)]) -> impl Iterator<Item = &mut Box<dyn Bridge>> {
    bridges.iter_mut().filter(|it| it.1).map(|it| &mut it.0)
}
