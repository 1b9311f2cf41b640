//! Shows and sounds what the server says has happened.

use demesne_client_lib::{Entity, EntityId, Event, Value};
use demesne_shooter::wire::{self, event::Kind};
use glam::{DVec3, Vec3};

use super::arsenal::Weapon;
use super::models::Gun;
use super::{ShooterBridge, effects, sounds};
use crate::Play;
use crate::hud::one_line;

const MOST_IMPACTS: usize = 64;

impl ShooterBridge {
    pub(super) fn follow(&mut self, event: &Event, play: &mut Play<'_>) {
        match event {
            Event::Message { kit, kind, bytes } => {
                Kind::read(kit, kind, bytes).into_iter().for_each(|news| self.hear(news, play));
            }
            Event::Updated { id, names } if names.iter().any(|it| it == "cuts") => {
                self.effects.forget_marks_on(*id);
            }
            Event::Updated { id, names } if names.iter().any(|it| it == "state") => {
                let state = play.client.replica().entity(*id).and_then(|it| it.prop("state"));
                if state.and_then(Value::as_str) == Some("alert") {
                    sound_at("alert", id.0, play);
                }
            }
            _ => {}
        }
    }

    fn hear(&mut self, news: Kind, play: &mut Play<'_>) {
        let own = play.client.replica().character().map_or(u64::MAX, |it| it.id().0);
        match news {
            // One's own was shown as it was fired.
            Kind::Shot(shot) if shot.shooter != own => self.show_shot(&shot, play),
            Kind::Hit(hit) if hit.target != own => {
                let drops = if hit.zone == "head" { 14 } else { 7 };
                play.stage.particles.emit(&effects::blood(), place(hit.pos), drops);
            }
            Kind::Hurt(hurt) if hurt.target != own => {
                self.cast.hurt(EntityId(hurt.target), play.seconds);
                sound_at("pain", hurt.target, play);
                if hurt.by == own {
                    (self.signs.hit, self.signs.is_kill) = (1.0, false);
                    play.audio.play("hit");
                }
            }
            Kind::Died(died) => {
                self.cast.died(EntityId(died.target), play.seconds);
                sound_at("death", died.target, play);
                if died.by == own && died.target != own {
                    (self.signs.hit, self.signs.is_kill) = (1.0, true);
                    play.audio.play("kill");
                }
            }
            Kind::DamageTaken(damage) => {
                self.signs.pain =
                    (self.signs.pain + 0.4 + (damage.health + damage.armour).max(0.0) / 50.0)
                        .min(1.0);
                self.signs.towards = vector(damage.towards);
                play.audio.play("pain");
            }
            Kind::Detonation(blast) => {
                self.effects.blast(
                    place(blast.pos),
                    vector(blast.normal),
                    blast.radius.max(0.0),
                    play,
                );
                play.audio.play_at(
                    if blast.radius > 0.0 { "explosion" } else { "impact" },
                    place(blast.pos),
                );
            }
            Kind::Used(used) if used.outcome == "locked" => play.audio.play("refused"),
            Kind::Notice(notice) => play.notices.tell(notice.text),
            Kind::PickedUp(gift) => {
                (self.signs.gain, self.signs.gained) = (1.0, one_line(&gift.text, 80));
                play.audio.play("pickup");
            }
            Kind::Respawned(wire::Respawned { yaw }) if yaw.is_finite() => {
                (play.view.yaw, play.view.pitch, self.signs) = (yaw, 0.0, Default::default());
                play.audio.play("respawn");
            }
            Kind::Scoreboard(board) => {
                if self.board.result.is_empty() && !board.result.is_empty() {
                    play.audio.play("round-over");
                }
                self.board = board;
            }
            _ => {}
        }
    }

    fn show_shot(&mut self, shot: &wire::Shot, play: &mut Play<'_>) {
        let (replica, shooter) = (play.client.replica(), EntityId(shot.shooter));
        let wielded =
            replica.entity(shooter).and_then(Entity::wielded).and_then(|id| replica.entity(id));
        let known = wielded.and_then(Weapon::of).filter(|it| it.name == shot.weapon);
        let gun = known.map_or(Gun::guess(&shot.weapon), |it| it.gun);
        // It is drawn a little in the past, so the shot leaves from where it is seen.
        let (way, drawn) = (vector(shot.direction), play.stage.place(shooter));
        let from = drawn.map_or(place(shot.origin), |at| at.position.with_y(place(shot.origin).y));
        let muzzle = from + (way * 0.7 + way.cross(Vec3::Y) * 0.25 - Vec3::Y * 0.4).as_dvec3();
        play.stage.gesture(shooter, "attack");
        play.audio.play_at(sounds::of_shot(&shot.weapon, gun, play.audio), muzzle);
        if gun != Gun::Fists {
            self.effects.flame(muzzle, play);
            for impact in shot.impacts.iter().take(MOST_IMPACTS) {
                self.effects.streak(muzzle, place(impact.pos), play.seconds);
                self.effects.impact(place(impact.pos), vector(impact.normal), play);
            }
        }
    }
}

fn sound_at(name: &str, id: u64, play: &mut Play<'_>) {
    play.stage.place(EntityId(id)).into_iter().for_each(|at| play.audio.play_at(name, at.position));
}

fn vector(sent: Option<wire::Vec3>) -> Vec3 {
    sent.map(Vec3::from).filter(|it| it.abs().cmplt(Vec3::splat(1e6)).all()).unwrap_or_default()
}

fn place(sent: Option<wire::Vec3>) -> DVec3 {
    vector(sent).as_dvec3()
}
