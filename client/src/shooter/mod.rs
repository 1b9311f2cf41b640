//! The shooter kit's bridge.

mod arsenal;
mod cast;
mod effects;
mod hands;
mod models;
mod news;
mod readouts;
mod scores;
mod sounds;

use std::f32::consts::TAU;

use demesne_client_lib::{Action, Entity, Event, Steering};
use demesne_shooter::wire::{self, intent, select};
use glam::{DVec3, EulerRot, Quat, Vec2, Vec3};

use self::arsenal::{Arsenal, Pull, Weapon};
use self::effects::{Effects, scenery_along};
use self::models::{Gun, Models};
use self::{cast::Cast, hands::Hands, readouts::Signs};
use crate::input::Source::{Hold, Key, Mouse, Pad as P};
use crate::input::{Control, KeyCode, MouseButton, Pad, StepInput};
use crate::level::{AUTOMAP, OPERATE};
use crate::stage::is_dead;
use crate::stage::{luck, walks};
use crate::things::controls::{BELT, NEXT, PREVIOUS};
use crate::{Bridge, Hud, Play};

const FIRE: Control = Control::new(
    "fire",
    "Fire",
    &[Mouse(MouseButton::Left), Key(KeyCode::ControlLeft), P(Pad::RightTrigger), Hold],
);
const SCORES: Control = Control::new("scores", "Scores", &[Key(KeyCode::Tab), P(Pad::Select)]);
const CONTROLS: &[Control] = &[
    FIRE, SCORES, OPERATE, NEXT, PREVIOUS, BELT[0], BELT[1], BELT[2], BELT[3], BELT[4], BELT[5],
    BELT[6], BELT[7],
];

/// The bridge for the ruleset `shooter`: weapons, their effects and the readouts. A shot is seen,
/// heard and counted at once, and only its damage waits for the server.
///
/// It takes the controls of [`ThingBridge`](crate::ThingBridge), so add that
/// [`except_under`](crate::ThingBridge::except_under) the shooter.
#[derive(Default)]
pub struct ShooterBridge {
    arsenal: Arsenal,
    hands: Hands,
    cast: Cast,
    effects: Effects,
    models: Models,
    signs: Signs,
    board: wire::Scoreboard,
    is_dead: bool,
}

impl Bridge for ShooterBridge {
    fn controls(&self) -> &'static [Control] {
        CONTROLS
    }

    fn applies_to(&self, rulesets: &[&str]) -> bool {
        rulesets.contains(&wire::KIT)
    }

    fn start(&mut self, play: &mut Play<'_>) {
        sounds::define(play.audio);
        play.view.shows_hand = false;
        let [fire, open, map, scores] =
            [FIRE, OPERATE, AUTOMAP, SCORES].map(|it| play.input.hint(it));
        play.notices.tell(format!("{fire} fire  ·  {open} open  ·  {map} map  ·  {scores} scores"));
    }

    fn update(&mut self, play: &mut Play<'_>) {
        // The kit has a use key of its own, so no other bridge gets the press.
        while play.input.take(OPERATE) {
            let direction = Some(aim(play).1.mul_vec3(Vec3::NEG_Z).into());
            send(intent::Kind::Use(wire::Use { direction }), play);
        }
    }

    fn steer(&mut self, _: &StepInput, steering: &mut Steering) {
        if self.is_dead {
            *steering = Steering::new(Vec3::ZERO, None);
        }
    }

    fn event(&mut self, event: &Event, play: &mut Play<'_>) {
        self.follow(event, play);
    }

    fn step(&mut self, input: &StepInput, play: &mut Play<'_>) {
        self.arsenal.follow(play.client.replica(), play.seconds);
        if self.is_dead || !self.board.result.is_empty() {
            return;
        }
        for control in BELT.into_iter().chain([NEXT, PREVIOUS]).filter(|&it| input.is_pressed(it)) {
            let slot = BELT.iter().position(|&it| it == control);
            let accept = |weapon: &Weapon| slot.is_none_or(|at| weapon.slot as usize == at + 1);
            if let Some(name) = self.arsenal.choose(control != PREVIOUS, accept, play.seconds) {
                send(
                    intent::Kind::Select(wire::Select {
                        choice: Some(select::Choice::Weapon(name)),
                    }),
                    play,
                );
                play.audio.play("wield");
            }
        }
        match self.arsenal.pull(input.is_pressed(FIRE), input.is_held(FIRE), play.seconds) {
            Pull::Fired { number, is_held } => self.fire(number, is_held, play),
            Pull::Dry => play.audio.play("dry"),
            Pull::Nothing => {}
        }
    }

    fn draws(&self, entity: &Entity) -> bool {
        self.cast.takes(entity)
    }

    fn draw(&mut self, play: &mut Play<'_>) {
        self.is_dead = play.client.replica().character().is_some_and(is_dead);
        play.view.slump =
            if self.is_dead { (play.view.slump + play.dt * 2.5).min(1.0) } else { 0.0 };
        self.cast.draw(&mut self.models, &self.effects, play);
        self.effects.draw(play);
        self.hands.draw(self.arsenal.wielded().filter(|_| !self.is_dead), &mut self.models, play);
    }

    fn hud(&mut self, hud: &mut Hud<'_>, play: &mut Play<'_>) {
        self.signs.show(hud, play, &self.arsenal, self.is_dead);
        if self.is_dead || !self.board.result.is_empty() || play.input.level(SCORES) > 0.5 {
            let own = play.client.replica().character().and_then(Entity::name);
            scores::show(hud, &self.board, own.unwrap_or_default(), self.is_dead);
        }
    }
}

impl ShooterBridge {
    fn fire(&mut self, number: u64, held: bool, play: &mut Play<'_>) {
        let Some(weapon) = self.arsenal.wielded() else { return };
        let (eye, turn) = aim(play);
        let (origin, direction) = (Some(eye.as_vec3().into()), Some((turn * Vec3::NEG_Z).into()));
        send(intent::Kind::Fire(wire::Fire { number, direction, origin, held }), play);

        self.hands.fire();
        play.audio.play(sounds::of_shot(&weapon.name, weapon.gun, play.audio));
        let muzzle = Hands::muzzle(weapon.gun, eye, turn);
        if weapon.gun != Gun::Fists {
            self.effects.muzzle_flash(eye.midpoint(muzzle), play.seconds);
        }
        // The server scatters the rays by its own luck. These only look the same.
        for ray in (0..weapon.rays).filter(|_| weapon.gun != Gun::Launcher) {
            let aside = Vec2::from_angle(luck(number, ray) * TAU)
                * luck(number, ray + 64).sqrt()
                * weapon.spread;
            let way = turn * aside.extend(-1.0).normalize();
            let wall = scenery_along(eye, way, weapon.range, play);
            let reach = wall.map_or(weapon.range, |it| it.0);
            let body =
                play.stage.trace(play.client, eye, way, reach, |it| walks(it) && !is_dead(it));
            let end = eye + (way * body.map_or(reach, |it| it.distance)).as_dvec3();
            if weapon.gun != Gun::Fists {
                self.effects.streak(muzzle, end, play.seconds);
            }
            if let Some((_, normal, _)) =
                wall.filter(|_| body.is_none() && weapon.gun != Gun::Fists)
            {
                self.effects.impact(end, normal, play);
            }
            if ray == 0 && wall.is_some() {
                play.audio.play_at("impact", end);
            }
        }
    }
}

/// The character's eye, and the turn from there towards what the crosshair covers.
fn aim(play: &Play<'_>) -> (DVec3, Quat) {
    let turn = Quat::from_euler(EulerRot::YXZ, play.view.yaw, play.view.pitch, 0.0);
    let (camera, way) = (play.scene.camera().position, turn * Vec3::NEG_Z);
    let eye = play.view.eye(play.client, play.stage).unwrap_or(camera);
    if !play.view.shows_body() {
        return (eye, turn);
    }
    let wall = scenery_along(camera, way, 200.0, play).map_or(200.0, |it| it.0);
    let distance =
        play.stage.trace(play.client, camera, way, wall, walks).map_or(wall, |it| it.distance);
    let towards = ((camera - eye).as_vec3() + way * distance).normalize_or(way);
    (eye, Quat::from_rotation_arc(way, towards) * turn)
}

fn send(intent: intent::Kind, play: &mut Play<'_>) {
    play.act(Action::message(wire::KIT, wire::INTENT, intent.into_bytes()));
}

fn has_look(entity: &Entity) -> bool {
    entity.prop("look").or(entity.prop("model")).is_some()
}
