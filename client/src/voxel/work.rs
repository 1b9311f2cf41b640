//! What the player aims at, and does to it. Edits show at once, and are undone if they are refused.

use demesne_client_lib::{Entity, EntityId, Event};
use demesne_voxel::wire::{Eat, Stop, Toss, intent::Kind as Intent};
use demesne_voxel::{Aim, Block, PlayerType, cell_at, names};
use glam::{EulerRot, IVec3, Quat, Vec3};

use super::bag::{item_of, stack_in};
use super::land::Land;
use super::{HOTBAR, MINE, PLACE, is_dead, send};
use crate::Play;
use crate::input::{Control, StepInput};
use crate::stage::walks;
use crate::things::controls::{DROP, NEXT, PREVIOUS};

/// While a control is held, the seconds from one block to the next.
const REPEAT_S: f64 = 0.25;

#[derive(Clone, Copy)]
pub(super) enum Target {
    Block(Aim),
    Creature(EntityId),
}

#[derive(Default)]
pub(super) struct Work {
    pub(super) mining: Option<Mining>,
    /// When the arm last began a swing.
    pub(super) swung_at: Option<f64>,
    /// The slot that will be in hand once the action of this number is done.
    selecting: Option<(u64, u32)>,
    rests_until: f64,
    strikes_from: f64,
}

pub(super) struct Mining {
    pub(super) aim: Aim,
    since: f64,
    seconds: f32,
    with: Option<String>,
    action: u64,
}

/// A screen that a use has asked for.
pub(super) enum Opened {
    /// Once the action of this number is done.
    Chest(u64, IVec3),
    Bench,
}

impl Mining {
    pub(super) fn progress(&self, seconds: f64) -> f32 {
        (seconds - self.since) as f32 / self.seconds
    }
}

impl Target {
    pub(super) fn find(land: &Land, play: &Play<'_>) -> Option<Self> {
        let eye = play.view.eye(play.client, play.stage)?;
        let way =
            Quat::from_euler(EulerRot::YXZ, play.view.yaw, play.view.pitch, 0.0) * Vec3::NEG_Z;
        let reach = land.declaration().player.reach;
        let block = land.mirror.grid().aim(eye.as_vec3(), way, reach);
        // Grass is no shield.
        let is_firm = |it: &Aim| land.mirror.catalogue().traits(it.block).is_solid();
        let clear = block.filter(is_firm).map_or(reach, |it| it.distance);
        let is_foe = |it: &Entity| it.prop("health").is_some() && !is_dead(it);
        let creature = play.stage.trace(play.client, eye, way, clear, is_foe);
        creature.map(|it| Self::Creature(it.id)).or(block.map(Self::Block))
    }
}

impl Work {
    pub(super) fn slot(&self, play: &Play<'_>) -> u32 {
        let shown =
            play.client.replica().character().and_then(|it| it.prop(names::SELECTED)?.as_i64());
        self.selecting.map_or(shown.unwrap_or(0) as u32 % PlayerType::HOTBAR, |it| it.1)
    }

    pub(super) fn held(&self, play: &Play<'_>) -> Option<String> {
        item_of(stack_in(self.slot(play), play.client.replica())?).map(str::to_owned)
    }

    pub(super) fn hear(&mut self, event: &Event) {
        if let Event::Replied { number, outcome } = event {
            self.selecting.take_if(|it| it.0 == *number);
            if self.mining.take_if(|it| it.action == *number && outcome.is_err()).is_some() {
                self.rests_until += REPEAT_S;
            }
        }
    }

    pub(super) fn step(
        &mut self,
        input: &StepInput,
        land: &mut Land,
        play: &mut Play<'_>,
    ) -> Option<Opened> {
        self.choose(input, play);
        if let Some(stack) =
            stack_in(self.slot(play), play.client.replica()).filter(|_| input.is_pressed(DROP))
        {
            let amount = (!input.is_held(Control::STROLL)).then_some(1);
            self.swing(Intent::Toss(Toss { item: stack.id().0, amount }), play);
        }
        let is_rested = play.seconds >= self.rests_until;
        let wants = |control| input.is_pressed(control) || input.is_held(control) && is_rested;
        let target = Target::find(land, play);
        match target {
            Some(Target::Block(aim))
                if wants(MINE) || input.is_held(MINE) && self.mining.is_some() =>
            {
                self.mine(aim, land, play);
                return None;
            }
            Some(Target::Creature(id)) if wants(MINE) && play.seconds >= self.strikes_from => {
                // A little later than the server allows, since actions do not arrive evenly.
                self.strikes_from = play.seconds + f64::from(PlayerType::BLOW_SECONDS) + 0.05;
                self.swing(Intent::Attack(id.0), play);
                play.audio.play("attack");
            }
            None if input.is_pressed(MINE) => self.swung_at = Some(play.seconds),
            _ => {}
        }
        self.stop(play);
        wants(PLACE).then(|| self.apply(target, input, land, play)).flatten()
    }

    pub(super) fn stop(&mut self, play: &mut Play<'_>) {
        if self.mining.take().is_some() {
            send(Intent::Stop(Stop {}), play);
        }
    }

    fn choose(&mut self, input: &StepInput, play: &mut Play<'_>) {
        let turn = |control, by| if input.is_pressed(control) { by } else { 0 };
        let turned = self.slot(play) + turn(NEXT, 1) + turn(PREVIOUS, PlayerType::HOTBAR - 1);
        let named = (0..).zip(HOTBAR).find(|it| input.is_pressed(it.1));
        let slot = named.map_or(turned % PlayerType::HOTBAR, |it| it.0);
        if slot != self.slot(play) {
            self.selecting = send(Intent::Select(slot), play).map(|number| (number, slot));
        }
    }

    fn mine(&mut self, aim: Aim, land: &mut Land, play: &mut Play<'_>) {
        let (with, declared) = (self.held(play), land.mirror.catalogue().block_type(aim.block));
        let Some(seconds) = land.declaration().mining_seconds(declared, with.as_deref()) else {
            return self.stop(play);
        };
        let is_same = |it: &Mining| {
            (it.aim.cell, it.aim.block.kind(), &it.with) == (aim.cell, aim.block.kind(), &with)
        };
        match self.mining.as_mut().filter(|it| is_same(it)) {
            Some(mining) if mining.progress(play.seconds) < 1.0 => mining.aim = aim,
            None if seconds > 0.0 => {
                let (action, since) = (send(Intent::Mine(aim.cell.into()), play), play.seconds);
                self.mining = action.map(|action| Mining { aim, since, seconds, with, action });
                self.rests_until = since;
            }
            _ => {
                self.mining = None;
                if let Some(action) = self.swing(Intent::Finish(aim.cell.into()), play) {
                    land.mirror.predict(action, aim.cell, Block::AIR);
                }
            }
        }
    }

    /// Operates, places or eats. Strolling places against what would otherwise be operated.
    fn apply(
        &mut self,
        target: Option<Target>,
        input: &StepInput,
        land: &mut Land,
        play: &mut Play<'_>,
    ) -> Option<Opened> {
        let (held, catalogue) = (self.held(play).unwrap_or_default(), land.mirror.catalogue());
        let aim = if let Some(Target::Block(aim)) = target { Some(aim) } else { None };
        if let Some(aim) = aim.filter(|_| !input.is_held(Control::STROLL)) {
            let (name, declared) = (catalogue.name(aim.block), catalogue.block_type(aim.block));
            let is_bench =
                catalogue.declaration().recipes.values().any(|it| it.at.as_deref() == Some(name));
            match input.is_pressed(PLACE) {
                true if declared.is_operable() => {
                    let action = self.swing(Intent::Operate(aim.cell.into()), play)?;
                    return (declared.slots > 0).then_some(Opened::Chest(action, aim.cell));
                }
                true if is_bench => return Some(Opened::Bench),
                false if is_bench || declared.is_operable() => return None,
                _ => {}
            }
        }
        if let Some((aim, block)) = aim.zip(catalogue.block(&held)) {
            let is_blocked = catalogue.traits(block).is_solid() && holds_body(aim.before, play);
            if land.mirror.grid().admits(aim.before, block) && !is_blocked {
                let action = self.swing(Intent::Place(aim.before.into()), play)?;
                land.mirror.predict(action, aim.before, block);
            }
        } else if input.is_pressed(PLACE) && land.declaration().items.get(&held)?.heals > 0.0 {
            self.swing(Intent::Eat(Eat {}), play);
        }
        None
    }

    fn swing(&mut self, intent: Intent, play: &mut Play<'_>) -> Option<u64> {
        (self.swung_at, self.rests_until) = (Some(play.seconds), play.seconds + REPEAT_S);
        let own = play.client.replica().character()?.id();
        play.stage.gesture(own, "attack");
        send(intent, play)
    }
}

fn holds_body(cell: IVec3, play: &Play<'_>) -> bool {
    play.client.replica().entities().filter(|it| walks(it)).any(|it| {
        play.stage.place(it.id()).zip(play.stage.bounds(it.id())).is_some_and(|(at, room)| {
            let [low, high] =
                [room.min + 0.01, room.max - 0.01].map(|it| cell_at(at.position.as_vec3() + it));
            cell.cmpge(low).all() && cell.cmple(high).all()
        })
    })
}
